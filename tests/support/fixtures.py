"""The product as a user meets it: a command line, an app, and a server to point them at."""

import asyncio
import io
import json
import sys
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

import pytest
from textual.events import Key
from textual.keys import key_to_character

from rubricate.cli.main import run
from rubricate.project.project import Project
from rubricate.tui.app import Rubricate
from rubricate.tui.session_page import SessionPage
from tests.support.labelled import write
from tests.support.repository import engines, plant
from tests.support.scripts import SUITE, model_and_judge
from tests.support.server import ScriptedServer

_PATIENCE_SECONDS = 30


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli():
    def invoke(*arguments, stdin=""):
        streams = [
            io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin.encode(), b"", b"")
        ]
        with pytest.MonkeyPatch.context() as patch:
            for name, stream in zip(("stdin", "stdout", "stderr"), streams, strict=True):
                patch.setattr(sys, name, stream)
            code = run([str(argument) for argument in arguments])
        return Ran(code, *(stream.detach().getvalue().decode() for stream in streams[1:]))

    return invoke


@pytest.fixture
def server():
    """Assign to `respond` to change its script. `name(model)` is how to reach it."""
    with ScriptedServer(model_and_judge) as scripted:
        scripted.name = lambda model: f"openai:{model}@{scripted.url}"
        yield scripted


@pytest.fixture
def suite(tmp_path):
    path = tmp_path / "small.yaml"
    path.write_text(SUITE)
    return path


@pytest.fixture
def run_suite(cli, server, suite):
    def start(*options, models=("m",), judges=("j",), path=suite):
        named = [("-m", model) for model in models] + [("-j", judge) for judge in judges]
        flags = [word for flag, model in named for word in (flag, server.name(model))]
        return cli("run", path, *flags, *options)

    return start


@pytest.fixture
def graded(run_suite):
    """The small suite, answered and judged."""
    assert run_suite().code == 0


@pytest.fixture
def exported(cli):
    """The latest session's results."""
    return lambda *session: cli("export", *session).json["results"]


@pytest.fixture
def criteria(exported):
    """The latest session's criteria, in order."""
    return lambda *session: [
        criterion
        for result in exported(*session)
        for turn in result["turns"]
        for criterion in turn["criteria"]
    ]


class Driver:
    def __init__(self, pilot, in_threads):
        self.pilot, self.app, self._in_threads = pilot, pilot.app, in_threads

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    def burst(self, *keys):
        """Keys that arrive in one write, as a lagging link sends them."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else key_to_character(key)))

    async def type(self, text):
        self.burst("ctrl+u", *text, "enter")
        await self.settle()

    async def chat(self, key, prompt):
        """From the grading screen: ask in the chat that this key opens, and go on to grade."""
        await self.press(key)
        await self.type(prompt)
        await self.type("/grade")

    async def give_up(self):
        """Escape from a progress dialog, without waiting for the work behind it."""
        dialog = self.app.screen.task
        self.burst("escape")
        await asyncio.wait_for(dialog, _PATIENCE_SECONDS)

    async def settle(self):
        """Wait for what the app does by itself. Nothing here makes it draw."""
        quiet_rounds = 0
        async with asyncio.timeout(_PATIENCE_SECONDS):
            while quiet_rounds < 2:  # a paint can start more work, such as a scroll
                await self.app.inputs.done()
                await self.app.jobs_done()
                await self.pilot.pause()
                quiet_rounds += 1
                if self._is_working:
                    quiet_rounds = 0
                    await asyncio.sleep(0.005)

    @property
    def _is_working(self):
        is_behind = isinstance(page := self.app.page, SessionPage) and page.is_behind
        has_job = any(session.busy for session in self.app.project.opened.values())
        return is_behind or has_job or bool(self._in_threads)

    async def sees(self, text):
        """Wait for something that a job or a worker will put on screen."""
        for _ in range(1500):
            if text in self.text:
                return
            await self.pilot.pause(0.02)
        raise AssertionError(f"{text!r} never appeared in:\n{self.text}")

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def underlined(self):
        strips = self.app.screen._compositor.render_strips()
        return "".join(s.text for strip in strips for s in strip if s.style and s.style.underline)


@pytest.fixture
def open_app(monkeypatch, prompt_pilot, in_threads):
    """Opens the latest session, or with `home=True` the home screen.

    Only with `watching` does it look for other processes' writes. That timer redraws the screen,
    which would hide a key that fails to.
    """
    notice = SessionPage._notice_other_processes

    @asynccontextmanager
    async def opened(opening=None, *, home=False, size=(120, 40), job=None, watching=False):
        timer = notice if watching else lambda page: None
        monkeypatch.setattr(SessionPage, "_notice_other_processes", timer)
        with closing(Project()) as project:

            def latest(app):
                app.open_session(project.session(), job)

            app = Rubricate(project, None if home else opening or latest)
            async with app.run_test(size=size) as pilot:
                await pilot.pause()
                yield Driver(pilot, in_threads)

    return opened


@pytest.fixture
def repository(tmp_path, monkeypatch):
    folder = plant(tmp_path / "shop")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def review(cli, server, repository):
    def start(findings, *options, confirmed=True):
        server.respond = engines(findings, confirmed)
        return cli("review", *options, *(f"-j{server.name(name)}" for name in findings))

    return start


@pytest.fixture
def builtin(builtin_models_dir, home):
    (home / "models").symlink_to(builtin_models_dir)
    return "local:smollm2"


@pytest.fixture
def load(cli, tmp_path):
    """Import labelled rows."""
    return lambda rows: cli("import", write(tmp_path / "labelled.jsonl", rows))
