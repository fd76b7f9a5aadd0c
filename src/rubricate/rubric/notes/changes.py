"""Stores a note's group, and makes a criterion of a group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rubricate.core.claims import Group, GroupClaim
from rubricate.core.records import AddedCriterion
from rubricate.core.suite import Criterion
from rubricate.grading.notes import Note
from rubricate.rubric import changes as criteria
from rubricate.runs.marks import Mark, record
from rubricate.runs.workspace import Workspace
from rubricate.store import results
from rubricate.store.connection import Connection
from rubricate.store.writes import Progress


@dataclass(frozen=True, slots=True)
class CreatedCriterion:
    is_new: bool
    """Some test lacked the criterion until now."""
    labelled: int
    """Answers that were marked as missing it."""


def group_marks(notes: Sequence[Note]) -> list[Mark]:
    """What stores the group that each of these notes carries."""
    places = {note.id: note for note in notes}.values()
    return [Mark(n.result_id, n.answer_id, GroupClaim(n.claim), n.group) for n in places]


async def make_criterion(
    workspace: Workspace,
    session_id: str,
    notes: Sequence[Note],
    added: AddedCriterion,
    progress: Progress,
) -> CreatedCriterion:
    """Add the criterion, and mark each answer that is noted in the group as missing it."""
    is_new = await criteria.add(workspace, session_id, added, progress)
    labels = list(_labels(workspace.db.reader, notes, added.criterion, added.author))
    regrouped = [
        replace(note, group=Group(note.group.name, added.criterion.text, made=True))
        for note in notes
        if note.group
    ]
    await record(workspace, [*labels, *group_marks(regrouped)])
    return CreatedCriterion(is_new, len(labels))


def _labels(
    db: Connection, notes: Sequence[Note], criterion: Criterion, grader: str
) -> Iterator[Mark]:
    """A verdict that the grader has given already stands."""
    for result_id, answer_id in dict.fromkeys((n.result_id, n.answer_id) for n in notes):
        graded = results.get(db, result_id)
        answer = graded.result.answer(answer_id)
        for verdict in graded.attempt(answer).live if answer.usable else ():
            said = verdict.said_by(grader)
            if verdict.criterion.id == criterion.id and (said is None or said.value is None):
                yield Mark(result_id, answer_id, verdict.claim, verdict.bad_outcome)
