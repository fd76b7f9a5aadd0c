import re
from contextlib import asynccontextmanager

import pytest

from rubricate.cli.main import run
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
    tests = person.app.screen.browser.tests
    return [tests.line_at(position).test_id for position in tests.positions]


def value(person, field):
    return person.app.screen.graded.card.ratings[field].value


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


@pytest.mark.parametrize("size", [(80, 25), (200, 50)])
async def test_the_overview_shows_distributions_and_flags(opened, scored, size):
    async with opened(size) as person:
        await person.press("enter", "R")
        assert "3/3 scored" in person.text
        await person.press("enter", "escape")
        for text in ("3/3 scored", "6.3", "has-bug"):
            assert text in person.text


async def test_the_list_gives_each_conversations_scores_and_state(opened, scored):
    async with opened((200, 50)) as person:
        await person.press("enter")
        assert "[b]task[/b]" in person.text
        assert re.search(r"\? Third task +9 9 9", person.text)


async def test_typed_terms_filter_and_sort(opened, scored):
    async with opened() as person:
        await person.press("slash", *"has-bugs", "enter")
        assert "Did you mean 'has-bug'?" in person.text
        await person.press("slash", *"quality>5", "enter")
        assert listed(person) == ["one", "three"]
        await person.press("slash", *"sort:-quality", "enter")
        assert listed(person) == ["three", "one"]
        await person.press("left_square_bracket")
        assert "Third task" in person.text
        await person.press("escape", "slash", *"qualty>3", "enter")
        assert "Did you mean 'quality'?" in person.text
        await person.press("slash", *"too-chatty", "enter")
        assert listed(person) == ["two"]


async def test_the_rows_in_view_are_exported(opened, scored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with opened() as person:
        await person.press("slash", *"has-bug", "enter")
        await person.press("palette:export-rows", "enter")
        [path] = tmp_path.glob("scored-*.jsonl")
        await person.press("escape", "enter", "palette:export-rows", "enter")
        assert "Replace this file?" in person.text
        await person.press("enter")
    [row] = read_lines(path)
    assert row.pop("scorecard")["flags"] == ["has-bug"]
    assert row == ROWS[1]


async def test_a_card_shows_bars_its_anchor_flags_and_confidence(opened, scored):
    async with opened() as person:
        await person.press("enter")
        for text in ("7 ■■■■", "advanced: system", "Flags: clean-code", "confidence 0.80"):
            assert text in person.text
        await person.press("right_square_bracket", "right_square_bracket")
        assert "! Doubtful" in person.text


async def test_a_value_of_the_wrong_kind_is_refused(opened, scored):
    async with opened() as person:
        await person.press("enter", "m")
        assert "from 1 to 10" in person.text
        await person.press("o", "1", "1", "enter")
        assert "from 1 to 10" in person.text
        await person.press(*"j" * 14, "1")
        assert "Mark it MET" in person.text
        assert not person.app.screen.graded.card.reviewed


async def test_thinking_folds(opened, scored):
    async with opened() as person:
        await person.press("enter")
        assert "Carry the one." not in person.text
        await person.press("t")
        assert "Carry the one." in person.text


async def test_a_person_accepts_types_and_toggles(opened, scored, exported):
    async with opened() as person:
        await person.press("enter", "a", "0", "j", "o", "2", "enter", *"j" * 12, "o")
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
        assert "2 from you" in person.text
        await person.press("right_square_bracket", "u")
        assert value(person, "complexity.overall") == 7


async def test_accepting_the_rest_spares_a_change_and_moves_on(opened, scored, exported):
    async with opened() as person:
        await person.press("enter", "2", ">")
        assert "Second task" in person.text
    card = exported()[0]["scorecard"]
    assert card["complexity"]["overall"] == 2
    assert {said["how"] for said in card["humans"] if said["value"] == 7} == {"bulk"}


async def test_a_split_median_needs_a_typed_score(opened, split_panel):
    async with opened() as person:
        await person.press("enter", "a")
        assert "judges are split" in person.text
        assert "7.5" in person.text
        assert not person.app.screen.graded.card.reviewed


async def test_a_person_can_read_what_the_judge_was_sent(opened, scored):
    async with opened((120, 50)) as person:
        await person.press("enter", "palette:raw-replies")
        for text in ("thinking_mode: slow", "[COT]", '"complexity"', "You score the assistant"):
            assert text in person.text


async def test_the_grading_screen_has_its_judges_score_one_answer(opened, judged_suite, exported):
    async with opened() as person:
        await person.press("C")
        await person.press("R", "pagedown")
        assert "1/2 scored" in person.text
    assert [bool(result["scorecard"]) for result in exported()] == [True, False]


async def test_with_no_judge_the_person_picks_one(opened, unjudged_suite, judge, exported):
    async with opened() as person:
        await person.press("C")
        person.app.screen.query_one("Input").value = judge(reply(5))[1]
        await person.settle()
        await person.press("enter")
    assert exported()[0]["scorecard"]["quality"]["overall"] == 5


@pytest.fixture
def scored_criteria(tmp_path, judge):
    tests = [{"id": name, "prompt": name, "criteria": ["Is kind"]} for name in ("a", "b")]
    path = write_lines(tmp_path / "kind.yaml", {"tests": tests})
    assert run(["run", str(path), "-m", judge("4")[1]]) == 0
    assert run(["score", "-j", judge(reply(6))[1]]) == 0


@pytest.mark.parametrize("then", [(), ("left_square_bracket", ">")])
async def test_grading_criteria_passes_over_the_card(opened, scored_criteria, exported, then):
    async with opened() as person:
        browser = person.app.screen.browser
        assert browser.graded.card
        await person.press("m", *then)
        assert browser.graded.result.position == 1
    assert exported()[0]["scorecard"]["humans"] == []


async def test_the_scored_file_is_not_saved_over(opened, scored, tmp_path):
    source = tmp_path / "rows.jsonl"
    async with opened() as person:
        await person.press("enter", "palette:export-rows")
        person.app.screen.query_one("Input").value = str(source)
        await person.press("enter", "down", "enter")
        assert "a session uses" in " ".join(person.text.split())
    assert read_lines(source) == ROWS
