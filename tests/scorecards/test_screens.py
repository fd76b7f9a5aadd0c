from contextlib import asynccontextmanager

import pytest

from rubricate.cli.main import run
from rubricate.rubric.scorecards import queries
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


def listed(person):
    page = person.app.screen
    return [queries.line(page.workspace.db.reader, result_id).test_id for result_id in page.in_view]


def value(person, field):
    return person.app.screen.card.entries[field].value


@pytest.fixture
def opened(open_app):
    @asynccontextmanager
    async def settled(size=(80, 24)):
        async with open_app(size=size) as person:
            await person.settle()
            yield person

    return settled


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
async def test_the_overview_shows_distributions_flags_and_rows(opened, scored, size):
    async with opened(size) as person:
        screen = person.text
    for text in ("3/3 scored", "Quality mean 6.3", "Unmapped ?too-chatty 1", "[b]task[/b]"):
        assert text in screen
    assert "? three" in screen


async def test_the_overview_filters_and_sorts(opened, scored):
    async with opened() as person:
        await person.press("slash", *"quality>5", "enter")
        assert listed(person) == ["one", "three"]
        await person.press("s", *"quality, high", "enter")
        assert listed(person) == ["three", "one"]
        await person.press("escape")
        assert listed(person) == ["three", "one", "two"]
        await person.press("f", *"chatty", "enter")
        assert listed(person) == ["two"]
        await person.press("slash", "x", "enter")
        assert "Did you mean 'too-chatty'?" in person.text
        assert listed(person) == ["two"]


async def test_the_rows_in_view_are_exported(opened, scored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened() as person:
        await person.press("slash", *"has-bug", "enter", "e")
        await person.press("enter")
        [path] = tmp_path.glob("scored-*.jsonl")
        await person.press("escape", "e")
        await person.press("enter")
        assert "exists" in person.text
        await person.press("enter")
    [row] = read_lines(path)
    assert row.pop("scorecard")["flags"] == ["has-bug"]
    assert row == ROWS[1]


async def test_a_card_shows_bars_its_anchor_flags_and_confidence(opened, scored):
    async with opened() as person:
        await person.press("enter")
        for text in ("7 ■■■■■■■···", "advanced: system design", "+clean-code", "confidence 0.80"):
            assert text in person.text
        await person.press("right_square_bracket", "right_square_bracket")
        assert "! Doubtful" in person.text
        await person.press("i")
        assert "▶ ? three" in person.text


async def test_thinking_folds(opened, scored):
    async with opened() as person:
        await person.press("enter")
        assert "Carry the one." not in person.text
        await person.press("t")
        assert "Carry the one." in person.text


async def test_a_person_accepts_types_and_toggles(opened, scored, exported):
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


async def test_undo_goes_back_to_the_change(opened, scored):
    async with opened() as person:
        await person.press("enter", "2")
        assert "✎ was 7" in person.text
        await person.press("right_square_bracket", "u")
        assert value(person, "complexity.overall") == 7


async def test_accepting_the_rest_spares_a_change_and_moves_on(opened, scored, exported):
    async with opened() as person:
        await person.press("enter", "2", "A")
        assert "Second task" in person.text
    card = exported()[0]["scorecard"]
    assert card["complexity"]["overall"] == 2
    assert {said["how"] for said in card["humans"] if said["value"] == 7} == {"bulk"}


async def test_a_split_median_needs_a_typed_score(opened, split_panel):
    async with opened() as person:
        await person.press("enter", "a")
        assert "judges are split" in person.text
        assert "7–8" in person.text
        assert not person.app.screen.card.reviewed


async def test_a_person_can_read_what_the_judge_was_sent(opened, scored):
    async with opened((120, 50)) as person:
        await person.press("enter", "J")
        for text in ("thinking_mode: slow", "[COT]", "Its reply", "You score the assistant"):
            assert text in person.text


async def test_the_grading_screen_has_its_judges_score_one_answer(opened, judged_suite, exported):
    async with opened() as person:
        await person.press("C")
        await person.press("i")
        assert "1/2 scored" in person.text
    assert [bool(result["scorecard"]) for result in exported()] == [True, False]


async def test_with_no_judge_the_person_picks_one(opened, unjudged_suite, judge, exported):
    async with opened() as person:
        await person.press("C")
        person.app.screen.query_one("Input").value = judge(reply(5))[1]
        await person.settle()
        await person.press("enter")
    assert exported()[0]["scorecard"]["quality"]["overall"] == 5
