from contextlib import asynccontextmanager, closing

import pytest

from rubricate.cli.main import run
from rubricate.project.sessions import open_workspace
from rubricate.rubric.scorecards import queries
from rubricate.store import sessions
from rubricate.tui.app import Rubricate
from tests.scorecards.cards import chat, read_lines, reply, sent, write_lines

ROWS = [
    chat("First [b]task[/b]", "<think>Carry the one.</think>4", id="one"),
    chat("Second task", id="two"),
    chat("Third task", id="three"),
]
REPLIES = {
    "First": reply(7, flags=["clean-code"]),
    "Second": reply(3, flags=["has-bug", "too-chatty"], confidence=0.3),
    "Third": reply(9, {"quality.correctness": 4}),
}


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def settle(self):
        await self.pilot.pause()
        if self.app.screen is self.app.page:  # a worker waits for as long as its dialog is open
            await self.app.workers.wait_for_complete()
        await self.app.jobs_done()
        await self.pilot.pause()

    def sees(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    def listed(self):
        page = self.app.screen
        return [
            queries.line(page.workspace.db.reader, result_id).test_id for result_id in page.in_view
        ]

    def value(self, field):
        return self.app.screen.card.entries[field].value


@asynccontextmanager
async def opened(size=(80, 24)):
    with closing(open_workspace(grader="me")) as workspace:
        session = sessions.find(workspace.db.reader)
        app = Rubricate(workspace, lambda app: app.open_session(session))
        async with app.run_test(size=size) as pilot:
            person = Person(pilot)
            await person.settle()
            yield person


@pytest.fixture
def scored(tmp_path, judge):
    _, name = judge(lambda body: next(text for key, text in REPLIES.items() if key in sent(body)))
    assert run(["score", str(write_lines(tmp_path / "rows.jsonl", *ROWS)), "-j", name]) == 0


@pytest.fixture
def split_panel(scored, judge):
    assert run(["score", "-j", judge(reply(8))[1]]) == 0


@pytest.fixture
def judged_suite(suite, judge):
    assert run(["run", suite, "-m", judge("4")[1], "-j", judge(reply(6))[1]]) == 0


@pytest.fixture
def unjudged_suite(suite, judge):
    assert run(["run", suite, "-m", judge("4")[1]]) == 0


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_the_overview_shows_distributions_flags_and_rows(scored, size):
    async with opened(size) as person:
        screen = person.sees()
    for text in ("3/3 scored", "Quality mean 6.3", "Unmapped ?too-chatty 1", "[b]task[/b]"):
        assert text in screen
    assert "? three" in screen


async def test_the_overview_filters_and_sorts(scored):
    async with opened() as person:
        await person.press("slash", *"quality>5", "enter")
        assert person.listed() == ["one", "three"]
        await person.press("s", *"quality, high", "enter")
        assert person.listed() == ["three", "one"]
        await person.press("escape")
        assert person.listed() == ["three", "one", "two"]
        await person.press("f", *"chatty", "enter")
        assert person.listed() == ["two"]
        await person.press("slash", "x", "enter")
        assert "Did you mean 'too-chatty'?" in person.sees()
        assert person.listed() == ["two"]


async def test_the_rows_in_view_are_exported(scored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened() as person:
        await person.press("slash", *"has-bug", "enter", "e")
        await person.press("enter")
        [path] = tmp_path.glob("scored-*.jsonl")
        await person.press("escape", "e")
        await person.press("enter")
        assert "exists" in person.sees()
        await person.press("enter")
    [row] = read_lines(path)
    assert row.pop("scorecard")["flags"] == ["has-bug"]
    assert row == ROWS[1]


async def test_a_card_shows_bars_its_anchor_flags_and_confidence(scored):
    async with opened() as person:
        await person.press("enter")
        for text in ("7 ■■■■■■■···", "advanced: system design", "+clean-code", "confidence 0.80"):
            assert text in person.sees()
        await person.press("right_square_bracket", "right_square_bracket")
        assert "! Doubtful" in person.sees()
        await person.press("i")
        assert "▶ ? three" in person.sees()


async def test_thinking_folds(scored):
    async with opened() as person:
        await person.press("enter")
        assert "Carry the one." not in person.sees()
        await person.press("t")
        assert "Carry the one." in person.sees()


async def test_a_person_accepts_types_and_toggles(scored, exported):
    async with opened() as person:
        await person.press("enter", "a", "0", "j", "o", "2", "enter", *"j" * 12, "space")
        page = person.app.screen
        assert queries.reviewed(page.workspace.db.reader, page.session.id) == [
            page.graded.result.id
        ]
    card = exported()[0]["scorecard"]
    assert {said["field"]: said["value"] for said in card["humans"]} == {
        "complexity.overall": 7,
        "complexity.instruction": 10,
        "complexity.reasoning": 2,
        "flag.has-bug": True,
    }
    assert card["flags"] == ["clean-code", "has-bug"]
    assert card["judges"][0]["scorecard"]["complexity"]["instruction"] == 7


async def test_undo_goes_back_to_the_change(scored):
    async with opened() as person:
        await person.press("enter", "2")
        assert "✎ was 7" in person.sees()
        await person.press("right_square_bracket", "u")
        assert person.value("complexity.overall") == 7


async def test_accepting_the_rest_spares_a_change_and_moves_on(scored, exported):
    async with opened() as person:
        await person.press("enter", "2", "A")
        assert "Second task" in person.sees()
    card = exported()[0]["scorecard"]
    assert card["complexity"]["overall"] == 2
    assert {said["how"] for said in card["humans"] if said["value"] == 7} == {"bulk"}


async def test_a_split_median_needs_a_typed_score(split_panel):
    async with opened() as person:
        await person.press("enter", "a")
        assert "judges are split" in person.sees()
        assert "7–8" in person.sees()
        assert not person.app.screen.card.reviewed


async def test_a_person_can_read_what_the_judge_was_sent(scored):
    async with opened((120, 50)) as person:
        await person.press("enter", "J")
        for text in ("thinking_mode: slow", "[COT]", "Its reply", "You score the assistant"):
            assert text in person.sees()


async def test_the_grading_screen_has_its_judges_score_one_answer(judged_suite, exported):
    async with opened() as person:
        await person.press("C")
        await person.press("i")
        assert "1/2 scored" in person.sees()
    assert [bool(result["scorecard"]) for result in exported()] == [True, False]


async def test_with_no_judge_the_person_picks_one(unjudged_suite, judge, exported):
    async with opened() as person:
        await person.press("C")
        person.app.screen.query_one("Input").value = judge(reply(5))[1]
        await person.settle()
        await person.press("enter")
    assert exported()[0]["scorecard"]["quality"]["overall"] == 5
