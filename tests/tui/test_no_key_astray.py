"""Keys that arrive in bursts, early, or while the screen changes under them."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest
from textual.events import MouseDown, MouseUp

from rubricate.core.errors import UserError
from rubricate.project.runs import finish
from rubricate.store import connection
from rubricate.tui.page import Page
from rubricate.tui.screens import criterion_changes
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.pickers import choose_model
from rubricate.tui.widgets.rows import Rows
from tests.scorecards.cards import reply
from tests.support.labelled import matrix
from tests.support.repository import THREE_ENGINES
from tests.support.scripts import HAIKU, criteria_in, verdicts
from tests.support.server import Status
from tests.support.terminal import RUBRICATE, Terminal


def people(criteria):
    return [[(p["met"], p["note"]) for p in criterion["humans"]] for criterion in criteria()]


@pytest.fixture
def late_judges(run_suite, server):
    """One judge has found a critical error. Two more will outvote it once this is set."""
    release = threading.Event()

    def first(body):
        if not criteria_in(body):
            return HAIKU
        if body["model"] != "quick":
            return Status(400, {"error": "later"})
        return verdicts(body, lambda _: True, critical_error=True)

    def then(body):
        release.wait(30)
        return verdicts(body, lambda _: True, critical_error=False)

    server.respond = first
    run_suite(judges=["quick", "slow", "slower"])
    server.respond = then
    yield release
    release.set()


async def test_a_claim_that_is_outvoted_stays_selected(late_judges, open_app, criteria, exported):
    async with open_app(job=finish) as app:
        app.burst(*"jjj")
        await app.sees("│ openai:quick NOT MET")
        late_judges.set()
        await app.settle()
        await app.press("x")
        said = [o for o in exported()[0]["history"]["opinions"] if o["source"] == "person"]
        assert [(o["claim"], o["value"]) for o in said] == [("no-critical-error", False)]


class Fruit(Page):
    BINDINGS = [("j", "move(1)"), ("x", "eat")]  # noqa: RUF012

    def __init__(self):
        super().__init__()
        self.rows, self.eaten = Rows(), []

    def body(self):
        yield self.rows

    def title_row(self, width):
        return []

    def offer(self, *names):
        self.names = names
        self.rows.show(len(names), lambda index, *_: [[(names[index], "")]], ids=names)

    def action_move(self, step):
        self.rows.select(self.rows.cursor + step)

    def action_eat(self):
        self.eaten.append(self.names[self.rows.cursor])

    def on_rows_clicked(self):
        raise UserError("Hands off.")


async def test_any_list_follows_its_item_and_refuses_keys_once_it_has_gone(open_app):
    async with open_app(lambda app: app.push_screen(Fruit())) as app:
        page = app.app.page
        page.offer("fig", "plum")
        page.offer("date", "fig", "plum")
        await app.press("x")
        page.offer("date", "plum", "sloe")
        await app.press("x", "x")
        assert "has left the list" in page.message
        await app.press("j", "x")
        assert page.eaten == ["fig", "sloe"]
        await app.pilot.click(Rows, offset=(2, 1))
        await app.sees("Hands off.")


@pytest.mark.parametrize("opener", ["n", "S", "slash", "ctrl+p"])
async def test_repeated_enters_close_a_dialog_once(graded, open_app, criteria, opener):
    async with open_app() as app:
        app.burst(opener, *("next test" if opener == "ctrl+p" else ""), "enter", "enter", "enter")
        await app.settle()
        assert isinstance(app.app.screen, GradingScreen)
        assert not any(met for said in people(criteria) for met, _ in said)


async def test_typing_ahead_crosses_dialogs_and_screens(graded, open_app, criteria):
    async with open_app(home=True) as app:
        app.burst("enter", *"jxk", "n", *"a quiet storm", "enter", "j")
        app.burst("ctrl+p", "pagedown", "escape", "ctrl+p", *"mark not met", "enter")
        await app.settle()
        assert people(criteria)[:3] == [[], [(False, "a quiet storm")], [(False, None)]]


async def test_keys_and_clicks_before_the_first_paint_wait_for_it(graded, open_app, criteria):
    def opening(app):
        for event in (MouseDown, MouseUp):
            app.post_message(event(None, 60, 1, 0, 0, 1, False, False, False))
        app.simulate_key("x")
        app.open_session(app.project.session())

    async with open_app(opening) as app:
        await app.settle()
        assert people(criteria)[0] == [(False, None)]


async def test_a_note_on_a_voided_criterions_finding_ends_nothing(graded, open_app):
    async with open_app() as app:
        app.burst("delete", "enter", "f", "n", *"the key is wrong", "enter")
        await app.settle()
        assert app.app.return_code is None
        assert "Findings" in app.text


@pytest.fixture
def unjudged(run_suite):
    run_suite(judges=())


async def test_accept_moves_on_from_a_verdict_of_ones_own(unjudged, open_app):
    async with open_app() as app:
        await app.press("m", "k", "a")
        assert app.app.page.verdict.criterion.text == "Mentions thunder"


async def test_it_says_that_it_waits_for_another_writer(graded, open_app, criteria):
    async with open_app() as app:
        with closing(sqlite3.connect(app.app.project.db.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            app.burst("m", "x")
            for _ in range(500):  # the pilot's own waits would wait for the key
                if "Waiting for another program" in app.text:
                    break
                await asyncio.sleep(0.02)
            assert "Waiting for another program" in app.text
        await app.sees("2/5 reviewed")
        assert people(criteria)[:2] == [[(True, None)], [(False, None)]]


def test_one_write_to_a_real_terminal_loses_no_key(graded, criteria):
    with Terminal(*RUBRICATE, "open") as terminal:
        terminal.wait_for("Mentions rain")
        terminal.send("nIn one write\r\r\rx\x10\x1b[6~next test\rmq")
        assert terminal.wait() == 0
    assert people(criteria) == [[(False, "In one write")], [], [], [(True, None)], []]


async def test_moving_on_keeps_an_override(graded, open_app, criteria):
    async with open_app() as app:
        await app.press("o", "enter")
        assert app.app.page.verdict.criterion.text == "Mentions thunder"
        await app.press("k", ">")
    assert people(criteria)[:2] == [[(False, None)], [(False, None)]]


async def test_moving_on_keeps_a_rejected_finding_rejected(review, open_app, cli):
    await asyncio.to_thread(review, THREE_ENGINES)
    async with open_app() as app:
        await app.press("x", "k", "enter")
    assert [each["accepted"] for each in cli("fixes", "--json").json].count(False) == 1


async def test_moving_on_keeps_a_typed_score(load, cli, server, open_app, exported):
    load(matrix(1, 0, 0, 0))
    server.respond = lambda body: reply()
    await asyncio.to_thread(cli, "score", "-j", server.name("j"))
    async with open_app() as app:
        await app.app.run_action("scorecard", app.app.page)
        await app.settle()
        await app.press("1", "enter")
    assert [each["value"] for each in exported()[0]["scorecard"]["humans"]] == [1]


async def test_keys_behind_a_verdict_that_is_not_saved_are_dropped(
    graded, open_app, criteria, monkeypatch
):
    monkeypatch.setattr(connection, "BUSY_SECONDS", 0.3)
    async with open_app() as app:
        with closing(sqlite3.connect(app.app.project.db.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            app.burst(*"x]x")
            await app.sees("Not saved")
        await app.settle()
        assert "Ignored 2 keys" in app.app.page.message
        assert app.app.page.verdict.criterion.text == "Mentions rain"
    assert not any(people(criteria))


async def test_text_typed_while_a_dialog_is_on_its_way_reaches_it(
    unjudged, open_app, server, cli, monkeypatch
):
    async def slowly(*arguments, **options):
        await asyncio.sleep(0.3)
        return await choose_model(*arguments, **options)

    monkeypatch.setattr(criterion_changes, "choose_model", slowly)
    async with open_app() as app:
        app.burst("G", *"Is polite", "enter", *server.name("j"), "enter")
        await app.sees("Judging the answers")
    assert cli("sessions", "--json").json[0]["judges"] == [server.name("j")]


async def test_escape_gives_up_a_dialog_that_never_comes(unjudged, open_app, criteria, monkeypatch):
    monkeypatch.setattr(criterion_changes, "choose_model", lambda *_, **__: asyncio.sleep(600))
    async with open_app() as app:
        app.burst("G", *"Is polite", "enter", *"xxx", "escape")
        await app.settle()
        await app.press("m")
    assert [said for said in people(criteria) if said] == [[(True, None)]]
