"""Has judges give scorecards. Each job asks only for what is missing."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.sessions import SessionInfo
from rubricate.rubric.scorecards.files import store_missing
from rubricate.runs.judging import judge_turn
from rubricate.runs.panel import Panel, load_judges
from rubricate.runs.runner import Runner, sweep
from rubricate.store import results


def require_scorable(session: SessionInfo) -> None:
    if session.settings.review:
        raise UserError("A review has no conversations to score.")
    if session.settings.sample:
        raise UserError("The sample is replayed, so no judge can score it. Start a session first.")


async def score_one(runner: Runner, result_id: str, names: Sequence[str]) -> None:
    await _score(runner, Panel(await load_judges(runner, names, scoring=True)), result_id)


async def score_all(
    runner: Runner, names: Sequence[str], chosen: Callable[[], Iterable[str]] | None = None
) -> None:
    """`chosen` gives the results to score, once a file's rows are stored. The default is all."""
    panel = Panel(await load_judges(runner, names, scoring=True))
    await store_missing(runner)
    every = results.ids(runner.db.reader, runner.session.id)
    queue = await asyncio.to_thread(chosen) if chosen else every
    width = runner.width(judge.model for judge in panel.judges)
    await sweep(queue, partial(_score, runner, panel), width)


async def _score(runner: Runner, panel: Panel, result_id: str) -> None:
    async with runner.working_on(result_id) as graded:
        for turn in graded.turns:
            await judge_turn(runner, panel, graded, turn)
