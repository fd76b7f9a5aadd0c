"""A seeded monkey. It presses every screen's keys in bursts while the judges answer late.

It fails on a crash, a screen that takes no key, or a verdict on a claim that was not in view.
The seed fixes its choices and the judges' verdicts, but not the moments at which they arrive.
"""

import asyncio
import os
import random
import re
import threading
from collections import Counter, deque
from contextlib import ExitStack, chdir, closing
from dataclasses import dataclass, field
from unittest import mock

from textual.binding import Binding
from textual.events import Key, MouseDown, MouseUp
from textual.keys import key_to_character

from rubricate.core.claims import CriterionClaim, OverallClaim
from rubricate.core.errors import UserError
from rubricate.core.opinions import How
from rubricate.core.sessions import Settings
from rubricate.host.config import Config
from rubricate.project.project import Project
from rubricate.project.runs import finish
from rubricate.runs import marks
from rubricate.runs.start import open_suite
from rubricate.store import results
from rubricate.tui.app import Rubricate
from rubricate.tui.page import Page
from rubricate.tui.widgets.base import Canvas
from rubricate.tui.widgets.rows import Rows
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer, Status

SUITE = """\
name: orchard
tests:
  - {id: one, category: Fruit, prompt: Name a fruit., reference: A pear.,
     criteria: [Apple is named, Birch is named, Shared by all]}
  - id: two
    turns:
      - {prompt: Name a tree., criteria: [Cedar is named]}
      - {prompt: And another?, criteria: [Damson is named, Shared by all]}
  - {id: three, category: Fruit, prompt: Say anything., criteria: []}
  - {id: four, prompt: Name a bush., criteria: [Elder is named, Fig is named, Shared by all]}
"""
ANSWER = "# Orchard\n\n| a | b |\n|---|---|\n| $x^2$ | pear |\n\n```python\nprint(1)\n```\n"
_GRADING_KEYS = ("accept", "override", "met", "not-met", "next", "previous", "open")
_IN_DIALOGS = ("enter", "enter", "enter", "escape", "down", "pagedown", "tab", "ctrl+s", *"ey3 ")
_SIZES = ((80, 24), (120, 40), (200, 50), (40, 10))
_PATIENCE_SECONDS = 60


@dataclass
class Outcome:
    keys: int = 0
    verdicts: int = 0
    screens: Counter = field(default_factory=Counter)
    astray: list = field(default_factory=list)


class LateJudges:
    """One judge answers at once, and finds a critical error. Two outvote it when they are let."""

    def __init__(self, seed):
        self._seed, self._gate = seed, threading.Event()

    def respond(self, body):
        chance = random.Random(f"{self._seed} {body['model']} {body['messages']}")
        if not criteria_in(body):
            return f"{ANSWER}From {body['model']}."
        if late := body["model"] != "quick":
            self._gate.wait(_PATIENCE_SECONDS)
        if chance.random() < 0.1:
            return Status(400, {"error": "not now"})
        met = 0.5 if late else 0.9
        return verdicts(body, lambda _: chance.random() < met, "pear", critical_error=not late)

    def let_answer(self):
        """Those that have been asked by now."""
        gate, self._gate = self._gate, threading.Event()
        gate.set()


def _letters(text):
    return re.sub(r"\W", "", text).casefold()


class WatchedApp(Rubricate):
    """Knows, from what was painted, what the person had in view as they pressed each key."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.in_view, self.last_seen = "", None
        self.trail = deque(maxlen=40)

    def selected_text(self):
        """The highlighted rows, or where a screen has no list, all of its lines."""
        page = self.page
        widgets = [w for w in page.query(Canvas) if all(n.display for n in w.ancestors_with_self)]
        painted = [row for widget in widgets for row in widget._painted]
        if page.query(Rows):
            painted = [row for row in painted if row[1] == "selected"]
        return _letters("".join(text for line, _ in painted for text, _ in line))

    async def _take_input(self, event):
        if isinstance(event, Key):
            self.trail.append(f"{type(self.screen).__name__}:{event.key}")
            # A person reads, and only then presses: the screen may have changed in between.
            page, text = self.last_seen or (None, "")
            had_a_claim = page is self.page and re.search("named|shared|critical", text)
            self.in_view = text if had_a_claim else self.selected_text()
        self.last_seen = None
        await super()._take_input(event)

    def look(self):
        self.last_seen = (self.page, self.selected_text())


def _watch_verdicts(app, outcome):
    as_opinions = marks.as_opinions

    def watched(db, grader, given):
        for mark in given:
            on_criterion = isinstance(mark.claim, CriterionClaim | OverallClaim)
            if on_criterion and isinstance(mark.value, bool) and mark.how is not How.BULK:
                verdict = results.get(db, mark.result_id).find(mark.answer_id, mark.claim)
                wording = verdict.criterion.text
                # A row may be cut to 8 characters, and a finding has its own words for an error.
                signs = [_letters(wording[:8]), *(["criticalerror"] if verdict.quality else [])]
                outcome.verdicts += 1
                if not any(sign in app.in_view for sign in signs):
                    outcome.astray.append((wording, app.in_view, list(app.trail)[-8:]))
        return as_opinions(db, grader, given)

    return mock.patch.object(marks, "as_opinions", watched)


def _only_on(server):
    """Whatever the monkey picks in a dialog, no other server or program is called."""
    model = Config.model

    def fenced(config, name):
        if not name.endswith(f"@{server.url}"):
            raise UserError("The monkey has no such model.")
        return model(config, name)

    return mock.patch.object(Config, "model", fenced)


def _choose(chance, app):
    if not isinstance(page := app.screen, Page):
        return chance.choice(_IN_DIALOGS)
    bindings = [b for b in Binding.make_bindings(page.BINDINGS) if b.id != "quit"]
    if len(app.screen_stack) > 2 and chance.random() < (0.15 if page.query(Rows) else 0.5):
        return "escape"
    # While verdicts are still arriving is when a key can go astray.
    eagerness = 25 if any(session.busy for session in app.project.opened.values()) else 4
    weights = [eagerness if binding.id in _GRADING_KEYS else 1 for binding in bindings]
    return chance.choices([*(binding.key for binding in bindings), "ctrl+p"], [*weights, 1])[0]


def _press(app, names):
    for key in names:
        app.post_message(Key(key, key if len(key) == 1 else key_to_character(key)))
    return len(names)


def _burst(chance, app):
    """Chosen for the screen in view, so the later keys of a burst may meet another."""
    count = _press(app, [_choose(chance, app) for _ in range(chance.choice((1, 1, 1, 2, 3, 6)))])
    if chance.random() < 0.08:
        x, y = chance.randrange(app.size.width), chance.randrange(app.size.height - 1)
        for event in (MouseDown, MouseUp):
            app.post_message(event(None, x, y, 0, 0, 1, False, False, False))
    return count


async def _taken(app):
    async with asyncio.timeout(_PATIENCE_SECONDS):
        while app.message_queue_size and app.return_code is None:
            await asyncio.sleep(0.001)
        await app.inputs.done()


async def _play(app, judges, seed, presses, outcome):
    chance = random.Random(seed)
    async with app.run_test(size=chance.choice(_SIZES[:2])) as pilot:
        await asyncio.sleep(0.5)
        while outcome.keys < presses and app.return_code is None:
            outcome.keys += _burst(chance, app)
            await _taken(app)
            if app.return_code is not None:
                break
            assert app.page, "no screen is left to take a key"
            outcome.screens[type(app.screen).__name__] += 1
            app.look()
            # Mostly at the worst moment: between reading a row that they outvote, and a key.
            if chance.random() < (0.8 if "critical" in app.last_seen[1] else 0.03):
                judges.let_answer()
                await asyncio.sleep(0.5)
                outcome.keys += _press(app, [chance.choice("ox")])
                await _taken(app)
            if chance.random() < 0.02:
                await pilot.resize_terminal(*chance.choice(_SIZES))


def run_monkey(folder, seed, presses):
    """`folder` is an empty one, which takes the home folder and any file that it writes."""
    outcome, judges = Outcome(), LateJudges(seed)
    (folder / "orchard.yaml").write_text(SUITE)
    variables = {"RUBRICATE_HOME": str(folder / "home"), "VISUAL": "true", "EDITOR": "true"}
    with ExitStack() as stack:
        server = stack.enter_context(ScriptedServer(judges.respond))
        stack.callback(judges.let_answer)
        for context in (
            chdir(folder),
            mock.patch.dict(os.environ, variables),
            mock.patch("rubricate.host.clipboard.copy", return_value="Copied."),
            _only_on(server),
        ):
            stack.enter_context(context)
        project = stack.enter_context(closing(Project()))
        named = [f"openai:{name}@{server.url}" for name in ("a", "b", "quick", "slow", "slower")]
        settings = Settings(models=tuple(named[:2]), judges=tuple(named[2:]), concurrency=32)
        session = project.start.run(open_suite("orchard.yaml"), settings)
        app = WatchedApp(project, lambda app: app.open_session(session, finish))
        stack.enter_context(_watch_verdicts(app, outcome))
        try:
            asyncio.run(_play(app, judges, seed, presses, outcome))
        except BaseException as error:
            error.add_note(f"Seed {seed}. The last keys: {' '.join(app.trail)}")
            raise
    return outcome
