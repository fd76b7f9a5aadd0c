"""Scorecards from 1 to 10: asking for them, summing them up and exporting them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.records import JudgeVersion
from rubricate.core.sessions import SessionInfo, Settings
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.project.exports.overwriting import require_not_a_source, require_replaceable
from rubricate.render.blocks import Block
from rubricate.rubric.scorecards import report
from rubricate.rubric.scorecards.files import spare_source as spare_source
from rubricate.rubric.scorecards.files import start_file, write_rows
from rubricate.rubric.scorecards.jobs import require_scorable as require_scorable
from rubricate.rubric.scorecards.jobs import score_one, score_with
from rubricate.runs.runner import Job, Runner
from rubricate.runs.start import model_names
from rubricate.runs.workspace import Workspace
from rubricate.store import ratings, results

_NO_JUDGE = "Name a judge with -j, such as -j local:smollm2."


def start_scoring(
    workspace: Workspace,
    path: Path,
    settings: Settings,
    columns: Sequence[str],
    tell: Callable[[str], None],
) -> SessionInfo:
    """`tell` gets a line for each row that is skipped, and for each guess at a column."""
    from rubricate.project.importing import Import

    if not (scorers := model_names(workspace, settings.scorers)):
        raise UserError(_NO_JUDGE)
    if path.is_fifo() or path.is_char_device():
        raise UserError(f"{path} can be read only once. Save it to a file, and score that.")
    if (importing := Import(workspace, path, str(path))).is_export():
        return importing.run()[0]
    return start_file(workspace, path, replace(settings, scorers=scorers), columns, tell)


def score_session(
    workspace: Workspace,
    session: SessionInfo,
    judges: Sequence[str],
    budget: int | None,
    concurrency: int | None,
) -> Job:
    """The job that gives the cards that are missing. With no judges, the session's own score."""
    require_scorable(session)
    if not (names := model_names(workspace, judges) or session.settings.scorers):
        raise UserError(_NO_JUDGE)
    return partial(score_with, names=names, budget=budget, concurrency=concurrency)


def require_answer(graded: Graded) -> GradedTurn:
    if (turn := graded.last_answered) is None:
        raise UserError("There is no finished answer to score here yet.")
    return turn


def score_answer(runner: Runner, graded: Graded, judges: Sequence[str]) -> None:
    runner.start(partial(score_one, result_id=graded.result.id, names=judges))


def judge_version(workspace: Workspace, version: str) -> JudgeVersion:
    return results.judge_version(workspace.db.reader, version)


def overview(workspace: Workspace, session: SessionInfo) -> list[Block]:
    """It is empty for a session that nobody has asked to score."""
    db = workspace.db.reader
    is_scored = session.settings.scorers or ratings.states(db, session.id)
    return report.overview(db, session) if is_scored else []


def require_writable(workspace: Workspace, path: Path) -> None:
    require_replaceable(workspace.db.reader, path, "scored rows")


def export_rows(
    workspace: Workspace, session: SessionInfo, path: Path, result_ids: Iterable[str] | None = None
) -> None:
    """Write the given conversations with their scores, or all of them."""
    require_not_a_source(db := workspace.db.reader, path)
    write_rows(db, session, results.ids(db, session.id) if result_ids is None else result_ids, path)


def skipped_rows(workspace: Workspace, session: SessionInfo) -> int:
    return report.progress(workspace.db.reader, session).skipped
