"""Running a job from a command: in the app where there is a terminal, and otherwise headless."""

import asyncio
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import aclosing

from rubricate.cli.common import EXIT_ERRORS_LEFT, has_terminal, say, show_app, show_blocks
from rubricate.core.ids import short
from rubricate.core.text import visible
from rubricate.project.session import Job, Session
from rubricate.render.blocks import Block, download_line
from rubricate.runs.events import Changed, Downloading, Event, Notice

_TICK_SECONDS, _LOG_SECONDS = 0.25, 5


class _Progress:
    """One row that is rewritten on a terminal, and an occasional line anywhere else."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._live = sys.stderr.isatty()
        self._due = 0.0
        self._last = ""
        self._lines = 0
        self._reasons: set[str] = set()

    def __call__(self, event: Event) -> None:
        if isinstance(event, Notice):
            self.clear()
            say(event.text)
        elif isinstance(event, Downloading) and time.monotonic() >= self._due:
            self._show(download_line(event.model, event.done, event.total))
        elif isinstance(event, Changed) and time.monotonic() >= self._due:
            self._show(self._status())

    async def count_down(self) -> None:
        """No events come while calls are held back. Each kind of wait is told when it first is."""
        was_waiting, judged = False, ""
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            reasons = {wait.reason for wait in self._session.waits.values()}
            has_news = reasons or was_waiting or self._session.judged != judged
            is_due = has_news and time.monotonic() >= self._due
            if is_due or reasons - self._reasons:
                self._show(self._status())
                self._reasons |= reasons
                was_waiting, judged = bool(reasons), self._session.judged

    def _status(self) -> str:
        session = self._session
        parts = (*map(str, session.waits.values()), session.judged, session.runs.status())
        return " · ".join(filter(None, parts))

    def _show(self, text: str) -> None:
        self._due = time.monotonic() + (0.1 if self._live else _LOG_SECONDS)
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
    session: Session,
    job: Job,
    *,
    headless: bool,
    report: Callable[[Session], list[Block]] | None = None,
) -> int:
    """Run a job, show its `report` or else the session's outcome, and give the exit code."""
    carry_on = f"Stopped. `rubricate resume {short(session.id)}` carries on."
    if has_terminal() and not headless:
        show_app(session.project, lambda app: app.open_session(session, job))
        say(f"Session {short(session.id)}: {session.runs.status()}")
        if session.runs.is_unfinished():
            say(carry_on)
    else:
        try:
            run_headless(session, job)
        except KeyboardInterrupt:
            say(carry_on)
            raise
        show_blocks(report(session) if report else session.runs.outcome())
    return EXIT_ERRORS_LEFT if session.runs.has_errors_left() else 0


def run_headless(session: Session, job: Job) -> None:
    session.project.db.may_block_loop = True
    asyncio.run(_headless(session, job))


async def _headless(session: Session, job: Job) -> None:
    progress = _Progress(session)
    session.listeners.append(progress)
    counting = asyncio.create_task(progress.count_down())
    async with aclosing(session):
        try:
            await session.run(job)
            progress.finish()
        finally:
            counting.cancel()
            progress.clear()


def falls_short(session: Session, least: float | None, *, min_rates: bool = False) -> bool:
    """Say whether any model is under --fail-under or a `min_rate`, and tell the person why."""
    reasons = [] if least is None else session.runs.shortfalls(least)
    reasons += session.runs.under_min_rates() if min_rates else []
    for reason in reasons:
        say(reason)
    return bool(reasons)
