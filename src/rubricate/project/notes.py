"""Leaving notes on answers and steps, grouping them, and making criteria of the groups."""

from collections.abc import Sequence
from dataclasses import replace

from rubricate.core.claims import NoteClaim
from rubricate.core.errors import UserError
from rubricate.core.records import AddedCriterion, Answer
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.grading.notes import Note, notes_on
from rubricate.rubric.adding import require_criteria
from rubricate.rubric.notes import changes, queries
from rubricate.rubric.notes.changes import Made as Made
from rubricate.rubric.notes.groups import group_named
from rubricate.rubric.notes.jobs import propose as propose
from rubricate.runs.marks import Change, Mark, record
from rubricate.runs.runner import Runner
from rubricate.runs.workspace import Workspace
from rubricate.store.writes import Progress, unwatched


def list_notes(workspace: Workspace, session: SessionInfo) -> list[Note]:
    return queries.of_session(workspace.db.reader, session.id)


def own_note(workspace: Workspace, graded: Graded, answer: Answer, step: int | None = None) -> str:
    """What the grader has written on an answer or one of its steps, to edit."""
    _require_place(graded, answer, step)
    own = (n for n in notes_on(graded, answer.id) if n.author == workspace.grader)
    return next((note.text for note in own if note.claim == NoteClaim(step)), "")


async def write_note(
    workspace: Workspace, graded: Graded, answer: Answer, text: str, step: int | None = None
) -> Change:
    """It takes the place of the grader's earlier note there. An empty one removes that."""
    _require_place(graded, answer, step)
    mark = Mark(graded.result.id, answer.id, NoteClaim(step), text.strip() or None)
    return await record(workspace, [mark])


def _require_place(graded: Graded, answer: Answer, step: int | None) -> None:
    if all(stored.id != answer.id for stored in graded.result.answers):
        raise UserError("There is no answer to leave a note on yet.")
    if step is not None and not 0 <= step < len(answer.steps):
        raise UserError(f"This answer has no step {step + 1}.")


async def move(
    runner: Runner, notes: Sequence[Note], name: str | None, known: Sequence[Note] = ()
) -> Change:
    """Put notes in the group of that name among the `known` notes, in a new one, or in none."""
    group = None if name is None else group_named(name, known)
    return await store_groups(runner, [replace(note, group=group) for note in notes])


async def rename(runner: Runner, notes: Sequence[Note], name: str) -> Change:
    """Rename the group that these notes make up. The name of another group merges the two."""
    own = {note.id for note in notes}
    others = [n for n in list_notes(runner.workspace, runner.session) if n.id not in own]
    group = group_named(name, others)
    if notes[0].group and all(other.group != group for other in others):
        group = replace(notes[0].group, name=group.name)
    return await store_groups(runner, [replace(note, group=group) for note in notes])


async def store_groups(runner: Runner, notes: Sequence[Note]) -> Change:
    """Store the group that each note carries, as when a proposal is accepted."""
    return await record(runner.workspace, changes.group_marks(notes))


async def make_criterion(
    runner: Runner, notes: Sequence[Note], criterion: Criterion, progress: Progress = unwatched
) -> Made:
    """It is for the whole session. `notes` make up a group, and their answers are labelled."""
    session = runner.session
    require_criteria(session)
    added = AddedCriterion(criterion=criterion, author=runner.workspace.grader)
    return await changes.make_criterion(runner.workspace, session.id, notes, added, progress)
