import asyncio
import json
import threading

import pytest

from rubricate.rubric import changes
from tests.support.scripts import SUITE, criteria_in
from tests.support.server import Status, stall


@pytest.fixture
def notes(cli):
    return lambda *fields: [tuple(n[f] for f in fields) for n in cli("notes", "--json").json]


@pytest.fixture
def rates(cli):
    return lambda: {
        row["text"]: (row["passed"], row["missed"], row["undecided"])
        for row in cli("criteria", "--json").json
    }


async def write_three_notes(app):
    for keys, text in ((["n"], "Too damp"), (["n", "down"], "Dull"), (["]", "n"], "Also dull")):
        await app.press(*keys)
        await app.type(text)


async def test_notes_are_searched_and_lead_back_to_their_places(graded, open_app, notes):
    async with open_app(size=(80, 24)) as app:
        await write_three_notes(app)
        await app.press("[", "N", "slash")
        await app.type("DULL chat")
        assert "Also dull" in app.text
        assert "Too damp" not in app.text
        await app.press("j", "enter")
        assert "Remember the word quince" in app.text
    assert notes("text", "criterion") == [
        ("Too damp", "Mentions rain"),
        ("Dull", None),
        ("Also dull", "Agrees to remember"),
    ]


async def test_a_note_is_not_replaced_unseen_when_its_place_is_chosen_late(graded, open_app, notes):
    async with open_app() as app:
        await app.press("n", "down", *"Old", "enter", "n", *"New", "down", "enter")
    assert notes("text") == [("Old New",)]


async def test_notes_grouped_by_hand_become_a_judged_criterion(graded, open_app, notes, rates):
    async with open_app() as app:
        await write_three_notes(app)
        await app.press("N", "j", "space", "space", "g")
        await app.type("Dullness")
        await app.press("g")
        await app.type("dul")
        assert notes("group") == [("Dullness",)] * 3
        await app.press("u", *"kkkkk", "G", "enter")
        await app.sees("marked 2 answers as missing it")
        await app.settle()
        await app.press("F")
        assert app.text.index("Is free of this failure: Dullness") < app.text.index("thunder")
    assert notes("group") == [(None,), ("Dullness",), ("Dullness",)]
    assert rates()["Is free of this failure: Dullness"] == (0, 2, 0)


async def test_a_proposal_is_stored_only_as_far_as_it_is_accepted(graded, open_app, server, notes):
    groups = [
        {"name": "Dull", "criterion": "Is lively", "notes": [2, 3, 9]},
        {"name": "Damp", "criterion": "Is dry", "notes": [1]},
    ]
    server.respond = lambda body: json.dumps({"groups": groups})
    async with open_app() as app:
        await write_three_notes(app)
        await app.press("N", "l", "enter")
        await app.sees("3 notes marked ? are only proposed")
        assert "Is lively" in app.text
        assert notes("group") == [(None,)] * 3
        await app.press("j", "x", "e")
        await app.type("Lifeless")
        await app.press("G")
        assert "Is lively" in app.text
    assert notes("text", "group") == [("Too damp", None), ("Dull", None), ("Also dull", "Lifeless")]


@pytest.mark.parametrize("reply", [Status(400, "No."), "I grouped them nicely."])
async def test_a_failed_proposal_moves_no_note(graded, open_app, server, notes, reply):
    server.respond = lambda body: reply
    async with open_app() as app:
        await app.press("n", *"Hm", "enter", "N", "l", "enter")
        await app.sees("No note was moved")
    assert notes("text", "group") == [("Hm", None)]


async def test_escape_gives_up_on_a_model_that_stalls(graded, open_app, server):
    server.respond = lambda body: stall()
    async with open_app() as app:
        await app.press("n", *"Hm", "enter", "N", "l", "enter")
        await app.sees("Asking openai:j")
        await app.press("escape")
        await app.sees("Cancelled")
        assert "In no group" in app.text


async def test_a_criterion_is_added_where_it_is_asked_for(graded, open_app, server, criteria):
    async with open_app(size=(80, 24)) as app:
        await app.press("G", *"Has thunder", "up", "tab", "x", "enter")
        assert "A weight is a number" in app.text
        await app.type("-2")
        await app.sees("Added to 1 test")
        await app.settle()
    added = [(c["weight"], c["met"]) for c in criteria() if c["text"] == "Has thunder"]
    assert added == [(-2, False)]
    assert list(criteria_in(server.requests[-1]).values()) == ["Has thunder"]


async def test_slow_adding_shows_progress_and_can_be_given_up(graded, open_app, rates, monkeypatch):
    released, before = threading.Event(), rates()
    monkeypatch.setattr(changes, "_to_restore", lambda *given: released.wait(30) and [])
    async with open_app() as app:
        app.burst("G", *"Rhymes", "enter")
        await app.sees("Adding the criterion")
        await app.give_up()
        released.set()
        await app.sees("Nothing was changed")
    assert rates() == before


async def test_a_slow_undo_that_is_given_up_can_be_tried_again(
    run_suite, suite, open_app, rates, monkeypatch
):
    suite.write_text("criteria: [Is brief]\n" + SUITE)
    await asyncio.to_thread(run_suite)
    released, undo = asyncio.Event(), changes.AmendedEverywhere.undo

    async def slowly(change, workspace, progress):
        await released.wait()
        progress(0.5)
        await undo(change, workspace, progress)

    monkeypatch.setattr(changes.AmendedEverywhere, "undo", slowly)
    async with open_app() as app:
        await app.press(*"jjj", "delete", "down", "enter")
        await app.sees("Voided on 2 tests")
        app.burst("u")
        await app.sees("Undoing")
        await app.give_up()
        released.set()
        await app.sees("Nothing was changed")
        assert "Is brief" not in rates()
        await app.press("u")
        await app.settle()
    assert "Is brief" in rates()


async def test_a_shared_criterion_is_amended_here_or_everywhere(run_suite, suite, open_app, rates):
    suite.write_text("criteria: [Is brief]\n" + SUITE)
    await asyncio.to_thread(run_suite)
    async with open_app() as app:
        await app.press(*"jjj", "e", "down")
        await app.type("Is thunderous")
        await app.sees("Reworded on 2 tests")
        await app.settle()
        assert ("Is brief" in rates(), rates()["Is thunderous"]) == (False, (0, 3, 0))
        await app.press("u", "delete", "enter")
        assert rates()["Is brief"] == (2, 0, 0)
        await app.press("delete", "delete", "down", "enter")
        await app.sees("Voided on 2 tests")
        assert "Is brief" not in rates()
        await app.press("delete", "down", "enter")
        await app.sees("Restored on 2 tests")
    assert rates()["Is brief"] == (3, 0, 0)


async def test_enter_on_the_table_shows_the_misses(run_suite, open_app):
    await asyncio.to_thread(run_suite, models=("a", "b"))
    async with open_app(size=(80, 24)) as app:
        await app.press("]", "F")
        assert "0 passed, 1 missed" in app.text
        await app.press("enter")
        await app.sees("[missed, one criterion]")
        assert "Write a haiku" in app.text
        await app.press("escape", "delete", "enter")
        await app.sees("4 criteria")


async def test_a_tried_prompt_keeps_the_system_prompt_and_goes_back_to_its_suite(
    run_suite, suite, open_app, server
):
    suite.write_text("system: Be terse.\n" + SUITE)
    await asyncio.to_thread(run_suite)
    async with open_app() as app:
        await app.chat("T", "Hi")
        await app.press("palette:add-to-suite", "enter")
    assert [m["content"] for m in server.requests[-1]["messages"]] == ["Be terse.", "Hi"]
    assert suite.read_text().endswith("  - id: try-1\n    name: Hi\n    prompt: Hi\n")


@pytest.fixture
def run_twice(run_suite):
    assert run_suite("--repeat", "2").code == 0


async def test_a_criterions_fix_prompt_is_copied_from_the_table(run_twice, open_app, cli, home):
    async with open_app() as app:
        await app.press("F", "y")
        await app.sees("Fix prompt:")
        (failure,) = cli("fixes", "--grouped", "--json").json
        assert (home / "clipboard.md").read_text().strip() == failure["prompt"].strip()
        await app.press("j", "y")
        assert "there is nothing to fix" in app.text
