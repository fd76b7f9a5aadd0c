import asyncio
import json
from contextlib import closing

import pytest

from rubricate.core.claims import Group
from rubricate.core.errors import UserError
from rubricate.core.suite import Criterion
from rubricate.grading.labels import Basis, labels_of
from rubricate.grading.loose_json import UnreadableReply
from rubricate.project import notes, verdicts
from rubricate.project.runs import new_runner
from rubricate.project.sessions import find_session, open_workspace
from rubricate.rubric.notes.proposal import read_proposal
from rubricate.store import results


@pytest.fixture
def workspace(graded):
    with closing(open_workspace(grader="ada")) as opened:
        yield opened


def result_at(workspace, position=0):
    ids = results.of_test(workspace.db.reader, find_session(workspace).id, position)
    return verdicts.result(workspace, ids[0])


def write(workspace, text, position=0, turn=0, step=None):
    graded = result_at(workspace, position)
    return asyncio.run(notes.write_note(workspace, graded, graded.turns[turn].answer, text, step))


def listed(workspace):
    return notes.list_notes(workspace, find_session(workspace))


def test_notes_on_answers_steps_and_criteria_are_listed_in_order(workspace, cli, criteria):
    write(workspace, "Forgot it", position=1, turn=1)
    write(workspace, "Too wet")
    write(workspace, "Weak opening", step=0)
    cli("mark", criteria()[1]["id"], "not-met", "--note", "No storm", "--grader", "bo")
    assert [(n.text, n.test, n.turn, n.step, n.about, n.author) for n in listed(workspace)] == [
        ("Weak opening", "haiku", 0, 0, None, "ada"),
        ("No storm", "haiku", 0, None, "Mentions thunder", "bo"),
        ("Too wet", "haiku", 0, None, None, "ada"),
        ("Forgot it", "chat", 1, None, None, "ada"),
    ]


def test_a_note_is_edited_removed_and_undone_without_moving_a_score(workspace):
    before = result_at(workspace).tally()
    write(workspace, "First")
    write(workspace, "Second")
    removed = write(workspace, "  ")
    assert listed(workspace) == []
    asyncio.run(removed.undo(workspace))
    assert [note.text for note in listed(workspace)] == ["Second"]
    assert result_at(workspace).tally() == before


def test_a_note_needs_a_step_that_is_there(workspace):
    with pytest.raises(UserError, match="no step 4"):
        write(workspace, "Where?", step=3)


@pytest.mark.parametrize("form", ["json", "csv", "markdown", "html", "junit"])
def test_every_export_has_the_notes_as_text(workspace, cli, form):
    write(workspace, "Soggy <b>ending", step=0)
    out = cli("export", "--format", form).out
    assert ("Soggy <b>ending" if form in ("json", "csv") else "Soggy &lt;b&gt;ending") in out


def test_a_group_becomes_a_criterion_with_picked_labels_and_travels(workspace, cli, tmp_path):
    runner = new_runner(workspace, find_session(workspace))
    for place in ({}, {"step": 0}, {"position": 1, "turn": 1}):
        write(workspace, "Dull", **place)
    asyncio.run(notes.move(runner, listed(workspace)[:1], "Dull  words"))
    asyncio.run(notes.move(runner, listed(workspace)[1:], "dull words", listed(workspace)))
    made = asyncio.run(notes.make_criterion(runner, listed(workspace), Criterion("Is dull", -1)))
    assert (made.is_new, made.labelled) == (True, 2)
    row = cli("criteria", "--json").json[0]
    assert (row["text"], row["missed"], row["undecided"]) == ("Is dull", 2, 1)
    labels = [*labels_of(result_at(workspace), {})]
    assert [(label.basis, label.truth) for label in labels] == [(Basis.PICKED, True)]

    exported, copy = tmp_path / "all.json", tmp_path / "copy.db"
    cli("export", "-o", exported)
    assert cli("import", exported, "--db", copy).code == 0
    theirs = cli("notes", "--json", "--db", copy).json
    assert theirs == cli("notes", "--json").json
    assert [(note["step"], note["group"]) for note in theirs] == [
        (step, "Dull words") for step in (1, None, None)
    ]
    assert "Criterion: Is dull" in cli("notes", "--db", copy).out


def test_a_proposal_cannot_lose_double_or_invent_a_note(workspace):
    for place in ({}, {"step": 0}, {"position": 1}):
        write(workspace, "Dull", **place)
    first, second, _ = known = listed(workspace)
    groups = [
        {"name": "A", "criterion": "Is not A", "notes": [1, 0, -1, 99, "Made up", True, [3]]},
        {"name": "...", "notes": [3]},
        "junk",
        {"name": "b", "notes": [1, "2"]},
    ]
    proposal = read_proposal(json.dumps({"groups": groups}), known, [Group("B")])
    assert proposal == {first.id: Group("A", "Is not A"), second.id: Group("B")}
    with pytest.raises(UnreadableReply):
        read_proposal('{"groups": [{"name": "A", "notes": [7]}]}', known, [])
