"""Gives the marks that store a note's group, and that label a group's answers."""

from collections.abc import Sequence

from rubricate.core.claims import GroupClaim
from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion
from rubricate.grading.notes import Note
from rubricate.runs.marks import Mark
from rubricate.store import results
from rubricate.store.connection import Connection


@readonly
class CreatedCriterion:
    is_new: bool
    """Some test lacked the criterion until now."""
    labelled: int
    """This many answers were marked as missing it."""


def group_marks(notes: Sequence[Note]) -> list[Mark]:
    """Give the marks that store the group that each of these notes carries."""
    places = {note.id: note for note in notes}.values()
    return [Mark(n.result_id, n.answer_id, GroupClaim(n.claim), n.group) for n in places]


def labels(db: Connection, notes: Sequence[Note], criterion: Criterion, grader: str) -> list[Mark]:
    """Mark each noted answer as missing the criterion, unless the grader has given a verdict."""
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
                mark = Mark(result_id, verdict.answer.id, verdict.claim, verdict.bad_outcome)
                marks[verdict.id] = mark
    return list(marks.values())
