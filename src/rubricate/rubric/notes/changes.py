"""Stores a note's group, and makes a criterion of a group."""

from collections.abc import Sequence
from dataclasses import replace

from rubricate.core.claims import Group, GroupClaim
from rubricate.core.readonly import readonly
from rubricate.core.records import AddedCriterion
from rubricate.core.suite import Criterion
from rubricate.grading.notes import Note
from rubricate.rubric import changes as criteria
from rubricate.runs.marks import Mark, record
from rubricate.runs.workspace import Workspace
from rubricate.store import results
from rubricate.store.connection import Connection
from rubricate.store.writes import Progress


@readonly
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
    labels = _labels(workspace.db.reader, notes, added.criterion, added.author)
    regrouped = [
        replace(note, group=Group(note.group.name, added.criterion.text, made=True))
        for note in notes
        if note.group
    ]
    await record(workspace, [*labels, *group_marks(regrouped)])
    return CreatedCriterion(is_new, len(labels))


def _labels(db: Connection, notes: Sequence[Note], criterion: Criterion, grader: str) -> list[Mark]:
    """A verdict that the grader has given already stands."""
    marks = {}
    for result_id, answer_id in dict.fromkeys((n.result_id, n.answer_id) for n in notes):
        graded = results.get(db, result_id)
        noted = graded.attempt(graded.result.answer(answer_id))
        is_current = noted.answer == graded.turns[noted.answer.turn].answer
        on_whole = [v for v in graded.turns[-1].live if v.spans_turns and is_current]
        for verdict in (*noted.live, *on_whole):
            said = verdict.said_by(grader)
            is_it = verdict.criterion.version_per(criterion.per) == criterion.version
            if is_it and verdict.answer.usable and (said is None or said.value is None):
                marks[verdict.id] = Mark(
                    result_id, verdict.answer.id, verdict.claim, verdict.bad_outcome
                )
    return list(marks.values())
