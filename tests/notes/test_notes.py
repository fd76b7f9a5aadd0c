import asyncio
import json
from contextlib import closing

import pytest

from rubricate.core.claims import Group
from rubricate.core.errors import UserError
from rubricate.core.suite import Criterion
from rubricate.grading.labels import Basis, labels_of
from rubricate.grading.loose_json import UnreadableReply
from rubricate.project.project import Project
from rubricate.rubric.notes.proposal import read_proposal
from rubricate.store import results


@pytest.fixture
def project(graded):
    with closing(Project(grader="ada")) as opened:
        yield opened


def result_at(project, position=0):
    ids = results.of_test(project.db.reader, project.session().id, position)
    return project.session().verdicts.result(ids[0])


def write(project, text, position=0, turn=0, step=None):
    graded = result_at(project, position)
    return asyncio.run(project.session().notes.write(graded, graded.turns[turn].answer, text, step))


def listed(project):
    return project.session().notes.stored()


def test_notes_on_answers_steps_and_criteria_are_listed_in_order(project, cli, criteria):
    write(project, "Forgot it", position=1, turn=1)
    write(project, "Too wet")
    write(project, "Weak opening", step=0)
    cli("mark", criteria()[1]["id"], "not-met", "--note", "No storm", "--grader", "bo")
    assert [(n.text, n.test, n.turn, n.step, n.about, n.author) for n in listed(project)] == [
        ("Weak opening", "haiku", 0, 0, None, "ada"),
        ("No storm", "haiku", 0, None, "Mentions thunder", "bo"),
        ("Too wet", "haiku", 0, None, None, "ada"),
        ("Forgot it", "chat", 1, None, None, "ada"),
    ]


def test_a_note_is_edited_removed_and_undone_without_moving_a_score(project):
    before = result_at(project).tally()
    write(project, "First")
    write(project, "Second")
    removed = write(project, "  ")
    assert listed(project) == []
    asyncio.run(removed.undo(project))
    assert [note.text for note in listed(project)] == ["Second"]
    assert result_at(project).tally() == before


def test_a_note_needs_a_step_that_is_there(project):
    with pytest.raises(UserError, match="no step 4"):
        write(project, "Where?", step=3)


@pytest.mark.parametrize("form", ["json", "csv", "markdown", "html", "junit"])
def test_every_export_has_the_notes_as_text(project, cli, form):
    write(project, "Soggy <b>ending", step=0)
    out = cli("export", "--format", form).out
    assert (
        "Soggy <b>ending" if form in ("json", "csv", "markdown") else "Soggy &lt;b&gt;ending"
    ) in out


def test_a_group_becomes_a_criterion_with_picked_labels_and_travels(project, cli, tmp_path):
    session = project.session()
    for place in ({}, {"step": 0}, {"position": 1, "turn": 1}):
        write(project, "Dull", **place)
    asyncio.run(session.notes.move(listed(project)[:1], "Dull  words"))
    asyncio.run(session.notes.move(listed(project)[1:], "dull words", listed(project)))
    made = asyncio.run(session.notes.make_criterion(listed(project), Criterion("Is dull", -1)))
    assert (made.is_new, made.labelled) == (True, 2)
    row = cli("criteria", "--json").json[0]
    assert (row["text"], row["missed"], row["undecided"]) == ("Is dull", 2, 1)
    labels = [*labels_of(result_at(project), {})]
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


def test_a_proposal_cannot_lose_double_or_invent_a_note(project):
    for place in ({}, {"step": 0}, {"position": 1}):
        write(project, "Dull", **place)
    first, second, _ = known = listed(project)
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
