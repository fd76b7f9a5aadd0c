"""Scorecards from 1 to 10: asking for them, changing them, listing them and exporting them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rubricate.core.errors import NotSaved, UserError
from rubricate.core.opinions import How
from rubricate.core.records import JudgeVersion, Result
from rubricate.core.sessions import SessionInfo, Settings
from rubricate.grading.graded import Graded
from rubricate.project.exports.overwriting import require_not_a_source, require_replaceable
from rubricate.render.blocks import Block
from rubricate.rubric.scorecards import queries, report
from rubricate.rubric.scorecards.card import Entry, Scorecard, scorecard
from rubricate.rubric.scorecards.files import spare_source as spare_source
from rubricate.rubric.scorecards.files import start_file, write_rows
from rubricate.rubric.scorecards.jobs import require_scorable as require_scorable
from rubricate.rubric.scorecards.jobs import score_one, score_with
from rubricate.rubric.scorecards.rubric import HIGHEST, LOWEST, SCALE
from rubricate.rubric.scorecards.selection import CardLine, Filter, Order
from rubricate.runs.marks import Change, Mark, has_word, is_own_word, record
from rubricate.runs.runner import Job, Runner
from rubricate.runs.start import model_names
from rubricate.runs.workspace import Workspace
from rubricate.store import results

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


def score_answer(runner: Runner, graded: Graded, judges: Sequence[str]) -> None:
    if set(judges) <= {opinion.author for opinion in card_of(graded).cards}:
        raise UserError("Every judge has already given this answer a card.")
    runner.start(partial(score_one, result_id=graded.result.id, names=judges))


def card_of(graded: Graded) -> Scorecard:
    if (card := scorecard(graded)) is None:
        raise UserError("There is no finished answer to score here yet.")
    return card


def same_model(workspace: Workspace, result: Result) -> list[str]:
    """The ids of all the results of this one's model, in test order."""
    return list(results.ids(workspace.db.reader, result.session_id, [result.model]))


def judge_version(workspace: Workspace, version: str) -> JudgeVersion:
    return results.judge_version(workspace.db.reader, version)


async def accept(workspace: Workspace, graded: Graded, entry: Entry) -> Change | None:
    """Take the judges' value, unless the grader has given one of their own."""
    if is_own_word(entry.said_by(workspace.grader), entry.machine):
        return None
    if not entry.acceptable:
        cause = "The judges are split here." if entry.votes else "No judge has scored this."
        raise NotSaved(f"{cause} {'Type a score.' if entry.is_score else 'o toggles it.'}")
    return await record(workspace, [_mark(graded, entry, value=entry.machine)])


async def accept_rest(workspace: Workspace, graded: Graded) -> tuple[Change | None, list[Entry]]:
    """Accept what nobody has reviewed. Also gives the entries that had nothing to accept."""
    rest = [entry for entry in card_of(graded).entries.values() if not has_word(entry.people)]
    marks = [_mark(graded, e, value=e.machine, how=How.BULK) for e in rest if e.acceptable]
    change = await record(workspace, marks) if marks else None
    return change, [entry for entry in rest if not entry.acceptable]


async def give_score(workspace: Workspace, graded: Graded, entry: Entry, text: str) -> Change:
    """A score as it was typed. An empty one clears the person's own."""
    if not entry.is_score:
        raise UserError("This is not a score. o toggles it.")
    if text not in ("", *map(str, SCALE)):
        raise UserError(f"A score is a whole number from {LOWEST} to {HIGHEST}.")
    return await record(workspace, [_mark(graded, entry, value=int(text) if text else None)])


async def toggle(workspace: Workspace, graded: Graded, entry: Entry) -> Change:
    return await record(workspace, [_mark(graded, entry, value=not entry.value)])


async def note(workspace: Workspace, graded: Graded, entry: Entry, text: str) -> Change:
    return await record(workspace, [_mark(graded, entry, note=text or None)])


def _mark(graded: Graded, entry: Entry, **change: Any) -> Mark:
    return Mark(graded.result.id, card_of(graded).answer.id, entry.claim, **change)


def figures(workspace: Workspace, session: SessionInfo) -> report.Figures:
    return report.figures(workspace.db.reader, session)


def overview(workspace: Workspace, session: SessionInfo) -> list[Block]:
    return report.overview(workspace.db.reader, session)


def select(workspace: Workspace, session: SessionInfo, wanted: Filter, order: Order) -> list[str]:
    return queries.selected(workspace.db.reader, session.id, wanted, order)


def line(workspace: Workspace, result_id: str) -> CardLine:
    return queries.line(workspace.db.reader, result_id)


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
