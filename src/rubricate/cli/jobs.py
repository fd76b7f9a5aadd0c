"""Running a job from a command: in the app where there is a terminal, and otherwise headless."""

import asyncio
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import aclosing

from rubricate.cli.common import EXIT_ERRORS_LEFT, has_terminal, say, show_app, show_blocks
from rubricate.core.ids import short
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import visible
from rubricate.project import runs
from rubricate.render.blocks import Block
from rubricate.runs.runner import Changed, Downloading, Event, Job, Notice, Runner
from rubricate.runs.workspace import Workspace

_TICK_SECONDS = 0.25


class _Progress:
    """One row that is rewritten on a terminal, and an occasional line anywhere else."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._live = sys.stderr.isatty()
        self._due = 0.0
        self._last = ""
        self._lines = 0
        self._reasons: set[str] = set()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.clear()
            say(event.text)
        elif isinstance(event, Changed | Downloading) and time.monotonic() >= self._due:
            self._show(event.text if isinstance(event, Downloading) else self._status())

    async def count_down(self) -> None:
        """No events come while calls are held back. Each kind of wait is told when it first is."""
        was_waiting = False
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            reasons = {wait.reason for wait in self._runner.waits.values()}
            is_due = (reasons or was_waiting) and time.monotonic() >= self._due
            if is_due or reasons - self._reasons:
                self._show(self._status())
                self._reasons |= reasons
                was_waiting = bool(reasons)

    def _status(self) -> str:
        status = runs.status(self._runner.workspace, self._runner.session)
        return " · ".join([*map(str, self._runner.waits.values()), status])

    def _show(self, text: str) -> None:
        self._due = time.monotonic() + (0.1 if self._live else 5)
        if self._live:
            text = text[: shutil.get_terminal_size().columns - 1]  # a folded row can't be rewritten
            print(f"\r{visible(text).ljust(len(self._last))}", end="", file=sys.stderr, flush=True)
        elif text != self._last:
            say(text)
            self._lines += 1
        self._last = text

    def finish(self) -> None:
        """In a log, a line from the middle of the run would be taken for how it ended."""
        if self._lines > 1 and not self._live:
            self._show(self._status())

    def clear(self) -> None:
        if self._live:
            print(f"\r{' ' * len(self._last)}\r", end="", file=sys.stderr)


def run_job(
    workspace: Workspace,
    session: SessionInfo,
    job: Job,
    *,
    headless: bool,
    report: Callable[[Workspace, SessionInfo], list[Block]] = runs.outcome,
) -> int:
    """Gives the exit code."""
    carry_on = f"Stopped. `rubricate resume {short(session.id)}` carries on."
    if has_terminal() and not headless:
        runner = show_app(workspace, lambda app: app.open_session(session, job)).runners[session.id]
        say(f"Session {short(session.id)}: {runs.status(workspace, runner.session)}")
        if runs.is_unfinished(workspace, session):
            say(carry_on)
    else:
        runner = runs.new_runner(workspace, session, headless=True)
        try:
            run_headless(runner, job)
        except KeyboardInterrupt:
            say(carry_on)
            raise
        show_blocks(report(workspace, runner.session))
    return EXIT_ERRORS_LEFT if runs.has_errors_left(runner) else 0


def run_headless(runner: Runner, job: Job) -> None:
    asyncio.run(_headless(runner, job))


async def _headless(runner: Runner, job: Job) -> None:
    progress = _Progress(runner)
    runner.listeners.append(progress)
    counting = asyncio.create_task(progress.count_down())
    async with aclosing(runner):
        try:
            await runner.run(job)
            progress.finish()
        finally:
            counting.cancel()
            progress.clear()


def falls_short(workspace: Workspace, session: SessionInfo, least: float | None) -> bool:
    """Whether any model is under --fail-under. Says why."""
    reasons = [] if least is None else runs.shortfalls(workspace, session, least)
    for reason in reasons:
        say(reason)
    return bool(reasons)
