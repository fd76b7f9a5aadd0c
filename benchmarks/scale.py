"""Every key of every screen, in a session of 5,000 tests, 4 models and 3 judges.

`python -m benchmarks.scale DATABASE [SCREEN...]` keeps the session in that file for the next
time, works on a copy, and lists every key. The screens are named as in `tui/keymap.py`.
"""

import asyncio
import math
import os
import shutil
import sys
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, chdir, closing
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from textual.binding import Binding
from textual.events import Key
from textual.keys import key_to_character
from textual.screen import Screen

from benchmarks.large_session import JUDGES, MODELS, TESTS, large_database, store_large_session
from benchmarks.report import Row, show
from benchmarks.rig import write_suite
from docs.make_reference import SCREENS
from rubricate.cli.main import tune_interpreter
from rubricate.project.project import Project
from rubricate.tui.app import Rubricate
from rubricate.tui.collecting import only_when_idle
from rubricate.tui.screens.progress import ProgressDialog
from tests.support.scripts import model_and_judge
from tests.support.server import ScriptedServer

LONGEST = 0.2
_PATIENCE_SECONDS = 900
_WATCHED_SECONDS = 1.5
"""Work that shows progress, and a job that a key starts, are stopped after this."""
_SESSION = "/ orders enter enter"
_ROUTES = {
    "Grading": _SESSION,
    "Notes": f"{_SESSION} N",
    "Criteria": f"{_SESSION} F",
    "Fixes": f"{_SESSION} f",
    "Audit": f"{_SESSION} B",
    "Agreement": f"{_SESSION} J",
    "Settling": f"{_SESSION} J S",
    "Workbench": f"{_SESSION} O",
    "Summary": f"{_SESSION} R",
    "Compare": f"{_SESSION} M",
    "Trends": f"{_SESSION} h",
    "Voting": f"{_SESSION} v",
    "New session": "ctrl+n",
    "Home": "/ orders enter",
}
"""The keys that lead to each screen from Home. A word that names no key is typed."""
_NAMED = {"enter", "escape", "down", "tab", "ctrl+n", "ctrl+s", "ctrl+u"}
_STATES = ("missed", "unreviewed", "tied", "overridden", "noted")
_ANSWERS = {
    ("Grading", "own-score"): ["3 enter"],
    ("Grading", "search"): [
        *(f"{state} enter ] escape" for state in _STATES),
        *(f"4999 {'down ' * place} enter escape" for place in range(3)),
    ],
    ("Grading", "list"): ["L"],
    ("Grading", "whole-screen"): ["z"],
    ("Grading", "pane"): ["escape"],
    ("Grading", "note"): ["Vague enter"],
    ("Grading", "add-criterion"): ["Rhymes enter"],
    ("Grading", "void"): ["Unfair enter u"],
    ("Grading", "reword"): ["r enter u"],
    ("Grading", "try-prompt"): ["Hello enter"],
    ("Grading", "follow-up"): ["Hello enter"],
    ("Grading", "add-to-suite"): ["enter"],
    ("Grading", "export"): [f"ctrl+u a.{end} enter" for end in ("html", "json", "csv", "yaml")],
    ("Notes", "search"): ["date enter escape"],
    ("Notes", "group"): ["Dates enter"],
    ("Notes", "propose"): ["enter"],
    ("Notes", "make-criterion"): ["enter"],
    ("Criteria", "add-criterion"): ["Rhymes enter"],
    ("Criteria", "reword"): ["r enter"],
    ("Criteria", "void"): ["Unfair enter"],
    ("Fixes", "set-aside"): ["enter"],
    ("Fixes", "note"): ["Vague enter"],
    ("Fixes", "verb"): ["enter"],
    ("Fixes", "severity"): ["enter"],
    ("Fixes", "verify"): ["enter"],
    ("Fixes", "group"): ["j a x u g"],
    ("Audit", "prompt"): ["m escape"],
    ("Audit", "note"): ["Vague enter"],
    ("Audit", "target-width"): ["enter"],
    ("Workbench", "edit"): ["draft enter ctrl+s"],
    ("Workbench", "promote"): ["enter"],
    ("Workbench", "save"): ["enter"],
    ("Grading", "export-rows"): ["enter"],
    ("Home", "search"): ["enter"],
    ("Home", "run-again"): ["down enter"],
    ("Home", "add"): ["elm enter"],
    ("Home", "rename"): ["enter"],
    ("Home", "export"): ["enter"],
    ("Home", "delete"): ["down enter"],
}
"""What is typed after a key, so that the work behind its dialog is done. Each is one trial."""


@dataclass
class Timing:
    name: str
    stall: float = 0
    """The longest that the loop went without a turn."""
    cpu: float = 0
    """The most CPU time that the process used in one stall, which a busy machine does not raise."""
    silence: float = 0
    """The longest that later keys waited with no sign of work."""
    silent_cpu: float = 0
    showed_progress: bool = False
    said: str = ""


class Threads(ThreadPoolExecutor):
    """Knows whether reading is still going on, which would be charged to the next key."""

    def __init__(self) -> None:
        super().__init__()
        self.running: set[Future] = set()

    def submit(self, *arguments):
        self.running.add(future := super().submit(*arguments))
        future.add_done_callback(self.running.discard)
        return future


class Person:
    def __init__(self, app: Rubricate) -> None:
        self.app, self.timing, self._threads = app, Timing(""), Threads()
        self._pressed_at: tuple[float, float] | None = None
        asyncio.get_running_loop().set_default_executor(self._threads)

    async def watch(self) -> None:
        while True:
            began, cpu, timing = time.perf_counter(), time.process_time(), self.timing
            await asyncio.sleep(0.005)
            now, used = time.perf_counter(), time.process_time()
            timing.stall = max(timing.stall, now - began)
            timing.cpu = max(timing.cpu, used - cpu)
            if self._pressed_at:
                timing.silence = max(timing.silence, now - self._pressed_at[0])
                timing.silent_cpu = max(timing.silent_cpu, used - self._pressed_at[1])
            if self.app.is_waiting or isinstance(self.app.screen, ProgressDialog):
                timing.showed_progress, self._pressed_at = True, None

    async def press(self, key: str) -> None:
        self._pressed_at = time.perf_counter(), time.process_time()
        self.app.post_message(Key(key, key if len(key) == 1 else key_to_character(key)))
        while self.app.message_queue_size:
            await asyncio.sleep(0.001)
        await self.app.inputs.done()
        self._pressed_at = None

    async def type(self, words: str) -> None:
        for word in words.split():
            for key in [word] if word in _NAMED else word:
                await self.press({"/": "slash", "]": "right_square_bracket"}.get(key, key))
            await self.settle()

    async def settle(self) -> None:
        """Watch what a key has started, stop what goes on for long, and wait for the rest."""
        app, until = self.app, time.perf_counter() + _WATCHED_SECONDS
        await asyncio.sleep(0.02)
        while self._is_working() or getattr(app.screen, "is_behind", False):
            if time.perf_counter() > until:
                if isinstance(app.screen, ProgressDialog):
                    await self.press("escape")
                for session in app.project.opened.values():
                    session.stop_jobs()
            await asyncio.sleep(0.02)
        await app.project.db.write(lambda db: None, durable=False)

    def _is_working(self) -> bool:
        jobs = any(session.busy for session in self.app.project.opened.values())
        return jobs or bool(self._threads.running) or isinstance(self.app.screen, ProgressDialog)

    async def go_home(self) -> None:
        """Straight there, since each screen on the way would read the whole session again."""
        self.app.go_home()
        await self.settle()

    async def leave_for(self, screen: Screen) -> bool:
        while screen in self.app.screen_stack and self.app.screen is not screen:
            await self.press("escape")
            await self.settle()
        return self.app.screen is screen


def _trials(screen: str) -> Iterator[tuple[str, str, str]]:
    """Each key's id, its key, and what is typed after it."""
    for binding in SCREENS[screen].BINDINGS:
        assert isinstance(binding, Binding)
        # The tabs' keys are timed once each, on the way to their screens.
        if binding.id and binding.id != "quit" and not binding.action.startswith("show("):
            for answer in _ANSWERS.get((screen, binding.id), [""]):
                yield binding.id, binding.key.split(",")[0], answer


async def _press_keys_of(screen: str, person: Person) -> AsyncIterator[Timing]:
    app, page = person.app, None
    for name, key, answer in _trials(screen):
        if page is None or screen == "Home" or not await person.leave_for(page):
            await person.go_home()
            person.timing = way = Timing(f"{screen}: the way there")
            await person.type(f"escape {_ROUTES[screen]}")
            if page is None:  # the first visit also loads the screen's code
                yield way
            page = app.screen
            bindings = Binding.make_bindings(page.BINDINGS)
            if all(binding.id != name for binding in bindings):
                yield Timing(f"{screen} was not reached: {app.page.message}", stall=math.inf)
                return
        person.timing = timing = Timing(f"{screen}: {name} {answer}".strip())
        await person.press(key)
        await person.settle()
        await person.type(answer)
        timing.said = app.page.message
        await person.leave_for(page)
        person.timing = Timing("")
        yield timing


async def _press_all(app: Rubricate, screens: Sequence[str], *, listing: bool) -> list[Timing]:
    timings = []
    async with app.run_test(size=(120, 40)), asyncio.timeout(_PATIENCE_SECONDS):
        person = Person(app)
        watching = asyncio.create_task(person.watch())
        for screen in screens:
            async for timing in _press_keys_of(screen, person):
                timings.append(timing)
                if listing:
                    print(_described(timing), timing.said[:60], file=sys.stderr, flush=True)
        watching.cancel()
    return timings


def _described(timing: Timing) -> str:
    stall = f"stall {timing.stall:.2f} s, CPU {timing.cpu:.2f}"
    wait = f"keys waited {timing.silence:.2f} s, CPU {timing.silent_cpu:.2f}"
    shown = ", then progress" if timing.showed_progress else ""
    return f"{timing.name} ({stall}; {wait}{shown})"


def _timings(stored: Path, screens: Sequence[str], *, listing: bool = False) -> list[Timing]:
    tune_interpreter()
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(ScriptedServer(model_and_judge))
        shutil.copy(stored, home / "rubricate.db")
        aliases = (
            f'[models.{n}]\nmodel = "openai:{n}@{server.url}"\n' for n in (*MODELS, *JUDGES, "elm")
        )
        (home / "config.toml").write_text("".join(aliases))
        write_suite(home / "orders.yaml", TESTS)
        stack.enter_context(chdir(home))
        variables = {"RUBRICATE_HOME": str(home), "VISUAL": "true", "EDITOR": "true"}
        stack.enter_context(mock.patch.dict(os.environ, variables))
        stack.enter_context(mock.patch("rubricate.host.clipboard.copy", return_value="Copied."))
        stack.enter_context(only_when_idle())
        app = Rubricate(stack.enter_context(closing(Project())))
        return asyncio.run(_press_all(app, screens, listing=listing))


def _rows(timings: Sequence[Timing]) -> list[Row]:
    rows = []
    for measured, seconds in (
        ("Longest stall of the screen", attrgetter("stall")),
        ("Longest wait with no sign of work", attrgetter("silence")),
    ):
        slowest = sorted(timings, key=seconds, reverse=True)[:5]
        name = f"{measured}, in seconds, over {len(timings)} keys"
        detail = "; ".join(f"{each.name} {seconds(each):.2f}" for each in slowest)
        rows.append(Row(name, seconds(slowest[0]), LONGEST, detail))
    return rows


def measure() -> list[Row]:
    # A chat takes letters as text, and its other keys are those of voting.
    assert {*_ROUTES, "Chat"} == set(SCREENS), "every screen needs a route"
    with TemporaryDirectory() as folder:
        return _rows(_timings(large_database(Path(folder)), list(_ROUTES)))


if __name__ == "__main__":
    if not sys.argv[1:]:
        show(measure())
    if not (kept := Path(sys.argv[1]).absolute()).exists():
        store_large_session(kept)
    show(_rows(_timings(kept, sys.argv[2:] or list(_ROUTES), listing=True)))
