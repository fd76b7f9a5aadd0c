"""Records what a person says. It can't be had again, so each write reaches the disk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from itertools import groupby
from typing import Any, Protocol, TypeVar

from rubricate.core.claims import Claim, CriterionClaim
from rubricate.core.errors import NotSaved, UserError
from rubricate.core.ids import new_id, now
from rubricate.core.opinions import How, Opinion, Source
from rubricate.core.readonly import readonly
from rubricate.core.suite import CriterionRef
from rubricate.grading.opinions import is_bulk, standing_people
from rubricate.grading.verdicts import Verdict
from rubricate.runs.workspace import Workspace
from rubricate.store import results, writes
from rubricate.store.connection import Connection, StoreError
from rubricate.store.turns import Progress, unwatched

T = TypeVar("T")


class Keep(Enum):
    KEEP = "as it stands"


KEEP = Keep.KEEP
NO_ANSWER = "There is no finished answer to grade here yet."


@readonly
class Mark:
    """Changes what the grader holds about one claim. A value of None clears it."""

    result_id: str
    answer_id: str
    claim: Claim[Any]
    value: Any = KEEP
    note: str | Keep | None = KEEP
    how: How = How.IN_VIEW


@readonly
class Marked:
    """Holds what one key press stored, by result id."""

    opinions: Sequence[tuple[str, Opinion[Any]]]

    def store(self, db: Connection) -> "Marked":
        if not results.are_shown(db, {result_id for result_id, _ in self.opinions}):
            raise StoreError("Another program has deleted the session.")
        writes.append_opinions(db, self.opinions)
        return self

    async def undo(self, workspace: Workspace) -> None:
        taken_back = [(result_id, each.taken_back()) for result_id, each in self.opinions]
        await save(workspace, Marked(taken_back).store)


class Change(Protocol):
    """Stands for what a person stored, which they can undo."""

    async def undo(self, workspace: Workspace) -> None: ...


async def record(workspace: Workspace, marks: Sequence[Mark]) -> Marked:
    """Store all of the marks, or none."""
    return await save(workspace, lambda db: as_opinions(db, workspace.grader, marks).store(db))


def as_opinions(db: Connection, grader: str, marks: Sequence[Mark]) -> Marked:
    """Work out what the marks would store, each on top of what the grader said before."""
    written = []
    for result_id, run in groupby(marks, lambda mark: mark.result_id):
        groups = results.get(db, result_id).opinions.groups
        said = {place: list(given) for place, given in groups.items()}
        for mark in run:
            earlier = said.setdefault((mark.answer_id, mark.claim), [])
            earlier.append(_opinion(earlier, grader, mark))
            written.append((result_id, earlier[-1]))
    return Marked(written)


def has_word(people: Sequence[Opinion[Any]]) -> bool:
    """Say whether anyone has given a value, even one that another grader's ties with."""
    return any(person.value is not None for person in people)


def is_own_word(said: Opinion[Any] | None, machine: object) -> bool:
    """Say whether accepting must leave this as it is. Only a like accept in bulk gives way."""
    if said is None or said.value is None:
        return False
    return said.value != machine or not is_bulk(said)


def _opinion(earlier: Sequence[Opinion[Any]], grader: str, mark: Mark) -> Opinion[Any]:
    people = standing_people(earlier)
    blank: Opinion[Any] = Opinion(
        answer_id=mark.answer_id,
        claim=mark.claim,
        source=Source.PERSON,
        author=grader,
        how=How.IN_VIEW,
    )
    before = next((opinion for opinion in people if opinion.author == grader), blank)
    # A note alone leaves the verdict, and the way that it was given, as they were.
    if mark.value is not KEEP:
        before = replace(before, value=mark.value, how=mark.how, detail=None)
    return replace(
        before,
        id=new_id(),
        reason=before.reason if mark.note is KEEP else mark.note,
        supersedes=None if before.id == blank.id else before.id,
        created_at=now(),
    )


async def save(
    workspace: Workspace, change: Callable[[Connection], T], progress: Progress = unwatched
) -> T:
    try:
        return await workspace.db.write(change, progress=progress)
    except StoreError as error:
        raise NotSaved(f"Not saved. {error}") from error


def criterion_ref(verdict: Verdict | None) -> CriterionRef:
    if verdict is None or not isinstance(verdict.claim, CriterionClaim):
        raise UserError("Only the suite's own criteria can be voided or reworded.")
    return verdict.claim.criterion


def require_gradable(verdict: Verdict, *, clearing: bool = False) -> None:
    """Apply the one rule for whether a person's verdict may be stored."""
    if not verdict.answer.usable:
        raise NotSaved(NO_ANSWER)
    if verdict.void and not clearing:
        raise NotSaved("This criterion is void, so a verdict would not count. Restore it first.")
