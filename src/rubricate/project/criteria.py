"""A session's criteria: how each fares, adding one, and amending one on every test."""

from collections.abc import Sequence
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.records import AddedCriterion
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for
from rubricate.grading.graded import Graded
from rubricate.grading.rates import CriterionRates
from rubricate.grading.verdicts import Verdict
from rubricate.measure.audit import criterion_rates
from rubricate.render.blocks import Block
from rubricate.rubric import changes, queries
from rubricate.rubric.adding import (
    EVERY_TEST,
    Reach,
    one_category,
    one_test,
    require_criteria,
    typed_criterion,
)
from rubricate.rubric.changes import AmendedEverywhere as AmendedEverywhere
from rubricate.rubric.report import criteria_report
from rubricate.runs import jobs
from rubricate.runs.recording import recording
from rubricate.runs.runner import Runner
from rubricate.runs.workspace import Workspace
from rubricate.store import results
from rubricate.store.writes import Progress as Progress
from rubricate.store.writes import unwatched


def rates(workspace: Workspace, session: SessionInfo) -> list[CriterionRates]:
    """Worst first. It reads every verdict, so a screen calls it off the loop."""
    require_criteria(session)
    return criterion_rates(workspace.db.reader, session)


def report(workspace: Workspace, session: SessionInfo) -> list[Block]:
    return criteria_report(workspace.db.reader, session, rates(workspace, session))


def first_miss(workspace: Workspace, session: SessionInfo, criterion_id: str) -> queries.Placed:
    for placed in queries.places(workspace.db.reader, session.id, criterion_id):
        if placed.outcome == "missed":
            return placed
    raise UserError("No answer misses this criterion, so there is nothing to fix.")


def named_reach(
    workspace: Workspace, session: SessionInfo, test_id: str | None, category: str | None
) -> Reach:
    db = workspace.db.reader
    if test_id is not None and category is not None:
        raise UserError("Name a test or a category, not both.")
    if test_id is not None:
        return one_test(test_id, queries.test_ids(db, session.id))
    if category is not None:
        return one_category(category, queries.categories(db, session.id))
    return EVERY_TEST


def count_tests(workspace: Workspace, session: SessionInfo, reach: Reach) -> int:
    return len(results.positions(workspace.db.reader, session.id, reach.position, reach.category))


async def add(
    workspace: Workspace,
    session: SessionInfo,
    criterion: Criterion,
    reach: Reach = EVERY_TEST,
    progress: Progress = unwatched,
) -> bool:
    """Whether any test lacked it. It is stored for every turn, and nothing is judged yet."""
    require_criteria(session)
    added = AddedCriterion(
        criterion=criterion,
        position=reach.position,
        category=reach.category,
        author=workspace.grader,
    )
    return await changes.add(workspace, session.id, added, progress)


def can_judge(session: SessionInfo, criterion: Criterion | None = None) -> bool:
    """Whether the session has a live judge, or else code or a recording decides this criterion."""
    if session.settings.judges and not session.settings.sample:
        return True
    return criterion is not None and (
        criterion.text == recorded_wording(session) or bool(check_for(criterion, ""))
    )


def recorded_wording(session: SessionInfo) -> str:
    """The criterion that the sample has verdicts for, once it is added. Empty in other sessions."""
    return recording().criterion if session.settings.sample else ""


async def judge_stored(
    runner: Runner, reach: Reach = EVERY_TEST, judges: Sequence[str] = ()
) -> None:
    """Start judging what the stored answers lack. Any `judges` join the session's panel first."""
    await jobs.add_judges(runner, judges)
    if reach.position is None:
        runner.start(jobs.judge_session)
    else:
        runner.start(partial(jobs.judge_test, position=reach.position))


def is_shared(workspace: Workspace, graded: Graded, verdict: Verdict) -> bool:
    return changes.is_shared(workspace.db.reader, graded, verdict)


async def void_everywhere(
    runner: Runner, criterion_id: str, why: str, progress: Progress = unwatched
) -> AmendedEverywhere:
    return await _amend(runner, criterion_id, progress, void=True, note=why or None)


async def restore_everywhere(
    runner: Runner, criterion_id: str, progress: Progress = unwatched
) -> AmendedEverywhere:
    return await _amend(runner, criterion_id, progress, void=False)


async def reword_everywhere(
    runner: Runner, criterion_id: str, text: str, progress: Progress = unwatched
) -> AmendedEverywhere:
    """The new wording is judged at once. The verdicts on the old one are kept."""
    text = typed_criterion(text).text
    change = await _amend(runner, criterion_id, progress, void=False, text=text)
    await judge_stored(runner)
    return change


async def _amend(
    runner: Runner, criterion_id: str, progress: Progress, *, void: bool, **given: str | None
) -> AmendedEverywhere:
    return await changes.amend_everywhere(
        runner.workspace, runner.session.id, criterion_id, progress, void=void, **given
    )
