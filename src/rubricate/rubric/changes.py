"""Adds a criterion to many tests, or amends it on one test or on all of them."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.ids import new_id, now
from rubricate.core.readonly import readonly
from rubricate.core.records import AddedCriterion, Amendment
from rubricate.core.suite import Per
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.rubric import queries
from rubricate.runs.marks import criterion_ref, save
from rubricate.runs.workspace import Workspace
from rubricate.store import criteria, results, sessions, writes
from rubricate.store.connection import Connection
from rubricate.store.writes import Progress, unwatched


@readonly
class AmendedEverywhere:
    """Records a change to a criterion for every model, on one test or on many."""

    session_id: str
    before: Sequence[tuple[int, Amendment]]
    """It says how the criterion stood on each test, by position."""

    @property
    def tests(self) -> int:
        return len({position for position, _ in self.before})

    async def undo(self, workspace: Workspace, progress: Progress = unwatched) -> None:
        restored = [(at, _renewed(was, workspace.grader)) for at, was in self.before]
        await save(workspace, lambda db: writes.amend_many(db, self.session_id, restored), progress)


async def add(
    workspace: Workspace,
    session_id: str,
    added: AddedCriterion,
    progress: Progress,
    *,
    chose_per: bool = False,
) -> bool:
    """Say whether any test lacked the criterion. Where it had been voided, it is restored.

    A wording that the session has already keeps its `per`, unless the person `chose_per` and that
    makes a difference, which it does not to a test of one turn.
    """
    added = await asyncio.to_thread(
        lambda: _as_known(workspace.db.reader, session_id, added, chose_per)
    )
    restored = await asyncio.to_thread(lambda: _to_restore(workspace.db.reader, session_id, added))
    if restored is None:
        return False

    def store(db: Connection) -> None:
        progress(0)  # the last moment at which the person can give it up
        writes.amend_many(db, session_id, restored)
        writes.add_criteria(db, session_id, [added])

    await save(workspace, store, progress)
    return True


def _as_known(
    db: Connection, session_id: str, added: AddedCriterion, chose_per: bool
) -> AddedCriterion:
    if not chose_per and sessions.find(db, session_id).settings.sample:
        return replace(added, criterion=replace(added.criterion, per=Per.TURN))  # as recorded
    other = Per.TURN if added.criterion.per is Per.CONVERSATION else Per.CONVERSATION
    twin = replace(added.criterion, per=other)
    if criteria.id_of(db, session_id, added.criterion) or not criteria.id_of(db, session_id, twin):
        return added
    positions = results.positions(db, session_id, added.position, added.category)
    reached = results.first_of_each(db, session_id, positions)
    differs = chose_per and any(len(graded.turns) > 1 for graded in reached)
    return added if differs else replace(added, criterion=twin)


def _to_restore(
    db: Connection, session_id: str, added: AddedCriterion
) -> list[tuple[int, Amendment]] | None:
    """Give the amendments that restore it where it is void, or None if every test has it."""
    if (wanted := criteria.id_of(db, session_id, added.criterion)) is None:
        return []
    positions = results.positions(db, session_id, added.position, added.category)
    if all(_has(graded, wanted) for graded in results.first_of_each(db, session_id, positions)):
        return None
    voided = sorted(set(positions) & queries.with_voids(db, session_id))
    restored = [
        (graded.result.position, _renewed(amendment, added.author, void=False, note=None))
        for graded in results.first_of_each(db, session_id, voided)
        for verdict in _worded(graded, wanted)
        if (amendment := verdict.amendment) and amendment.void
    ]
    each = results.first_of_each(db, session_id, positions)
    if not restored and all(_was_written_with(graded, wanted) for graded in each):
        raise UserError("That criterion is here already, and was reworded. Reword it back instead.")
    return restored


async def amend(
    workspace: Workspace,
    session_id: str,
    chosen: Callable[[], Iterable[tuple[Graded, Verdict]]],
    progress: Progress = unwatched,
    **changes: Any,
) -> AmendedEverywhere:
    """Change `void`, `text` or `note` for every model, on the criteria that are `chosen`."""
    before, after, author = [], [], workspace.grader

    def plan() -> None:
        for graded, verdict in chosen():
            ref, turn, result = criterion_ref(verdict), verdict.answer.turn, graded.result
            # One that was never amended has an amendment of no effect.
            was = verdict.amendment or Amendment(turn=turn, criterion=ref, author=author)
            new = _renewed(was, author, **changes)
            if new.text and new.text.split() == result.criteria(turn)[ref].text.split():
                new = replace(new, text=None)
            before.append((result.position, was))
            after.append((result.position, new))

    await asyncio.to_thread(plan)
    await save(workspace, lambda db: writes.amend_many(db, session_id, after), progress)
    return AmendedEverywhere(session_id, before)


async def amend_everywhere(
    workspace: Workspace, session_id: str, criterion_id: str, progress: Progress, **changes: Any
) -> AmendedEverywhere:
    """Void, restore or reword a criterion on every test where it now has this wording."""
    # A rewording must not bring it back where it is void.
    is_void = "text" not in changes and not changes["void"]

    def chosen() -> Iterator[tuple[Graded, Verdict]]:
        db = workspace.db.reader
        positions = results.positions(db, session_id)
        for done, graded in enumerate(results.first_of_each(db, session_id, positions)):
            progress(done / len(positions) / 2)
            yield from ((graded, v) for v in _worded(graded, criterion_id) if v.void == is_void)

    return await amend(
        workspace, session_id, chosen, lambda share: progress((1 + share) / 2), **changes
    )


def is_shared(db: Connection, graded: Graded, verdict: Verdict) -> bool:
    """Say whether another test has this wording, live or void as it is here."""
    session_id, here = graded.result.session_id, graded.result.position
    if not verdict.void:
        return queries.is_live_elsewhere(db, session_id, verdict.criterion.id, here)
    others = sorted(queries.with_voids(db, session_id) - {here})
    return any(
        other.void
        for each in results.first_of_each(db, session_id, others)
        for other in _worded(each, verdict.criterion.id)
    )


def _worded(graded: Graded, criterion_id: str) -> list[Verdict]:
    return [v for turn in graded.turns for v in turn.criteria if v.criterion.id == criterion_id]


def _has(graded: Graded, criterion_id: str) -> bool:
    found = [v for v in _worded(graded, criterion_id) if not v.void]
    turns = {verdict.answer.turn for verdict in found}
    return len(turns) == len(graded.turns) or any(verdict.spans_turns for verdict in found)


def _was_written_with(graded: Graded, criterion_id: str) -> bool:
    written = (graded.result.criteria(turn).values() for turn in range(len(graded.turns)))
    found = [[each for each in own if each.id == criterion_id] for own in written]
    return all(found) or any(each.per is Per.CONVERSATION for each in found[-1])


def _renewed(amendment: Amendment, author: str, **changes: Any) -> Amendment:
    return replace(amendment, id=new_id(), author=author, created_at=now(), **changes)
