"""The jobs that have judges give scorecards. Each asks only for what is missing."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rubricate.core.claims import CardClaim
from rubricate.core.errors import UserError
from rubricate.core.opinions import Shortened
from rubricate.core.records import Answer, JudgeCall, Purpose, Result
from rubricate.core.sessions import SessionInfo
from rubricate.core.templates import render
from rubricate.masking.results import secrets_of
from rubricate.rubric.scorecards.files import store_missing
from rubricate.runs.events import Notice
from rubricate.runs.judge_call import Judge, ask, load_judge, report_failure
from rubricate.runs.runner import Runner, sweep, together
from rubricate.runs.scorecards.card import CARD_SCHEMA, read_card
from rubricate.runs.scorecards.conversations import tags_of, transcript
from rubricate.runs.scorecards.prompt import DEFAULT_BUDGET, LEAST_BUDGET, scoring_message
from rubricate.store import results


def require_scorable(session: SessionInfo) -> None:
    if session.settings.review:
        raise UserError("A review has no conversations to score.")
    if session.settings.sample:
        raise UserError("The sample is replayed, so no judge can score it. Start a session first.")


async def score_missing(runner: Runner) -> None:
    await _score_all(runner, runner.session.settings.scorers)


async def score_with(
    runner: Runner,
    names: Sequence[str],
    budget: int | None,
    concurrency: int | None,
    chosen: Callable[[], Iterable[str]] | None = None,
) -> None:
    """The judges join the session's scorers, so `resume` finishes what they leave.

    `chosen` gives the results to score, once a file's rows are stored. The default is all.
    """
    settings = runner.session.settings
    await runner.change_settings(
        scorers=tuple(dict.fromkeys((*settings.scorers, *names))),
        budget=budget or settings.budget,
        concurrency=concurrency or settings.concurrency,
    )
    await _score_all(runner, names, chosen)


async def score_one(runner: Runner, result_id: str, names: Sequence[str]) -> None:
    await _Scoring(runner, await _load_judges(runner, names)).score(result_id)


async def _score_all(
    runner: Runner, names: Sequence[str], chosen: Callable[[], Iterable[str]] | None = None
) -> None:
    judges = await _load_judges(runner, names)
    await store_missing(runner)
    every = results.ids(runner.db.reader, runner.session.id)
    queue = await asyncio.to_thread(chosen) if chosen else every
    width = runner.width(judge.model for judge in judges)
    await sweep(queue, _Scoring(runner, judges).score, width)


async def _load_judges(runner: Runner, names: Iterable[str]) -> list[Judge]:
    instructions = render("scorecard.md", runner.workspace.config.templates.get("scorecard"))
    return [await load_judge(runner, name, instructions) for name in names]


class _Scoring:
    def __init__(self, runner: Runner, judges: Sequence[Judge]) -> None:
        self._runner = runner
        self._judges = judges
        self._budget = runner.session.settings.budget or DEFAULT_BUDGET
        self._cramped: set[str] = set()

    async def score(self, result_id: str) -> None:
        async with self._runner.working_on(result_id) as graded:
            if turn := graded.last_answered:
                heard = turn.card.cards if turn.card else {}
                # After a wrong key, say, every further row would only store the same failure.
                able = [j for j in self._judges if not self._runner.has_given_up(j.model)]
                due = [judge for judge in able if judge.name not in heard]
                await together(self._ask_judge(judge, graded.result, turn.answer) for judge in due)

    async def _ask_judge(self, judge: Judge, result: Result, answer: Answer) -> None:
        """Ask, and ask again with half as much for as long as the judge's context is too small."""
        secrets = secrets_of(self._runner.masking, result)
        message_within = partial(
            scoring_message,
            secrets.masked(transcript(result, answer)),
            tags_of(result.test),
            tools=result.test.tools or (),
        )
        budget = min(self._budget, judge.room(LEAST_BUDGET) or self._budget)
        calls: list[JudgeCall] = []
        while True:
            message = message_within(budget)
            asked = await ask(
                self._runner,
                judge,
                result_id=result.id,
                answer_id=answer.id,
                purpose=Purpose.SCORECARD,
                message=message,
                schema=CARD_SCHEMA,
                read=read_card,
                secrets=secrets,
            )
            calls += asked.calls
            if not asked.too_long or min(budget, len(message)) <= LEAST_BUDGET:
                break
            budget = max(LEAST_BUDGET, min(budget, len(message)) // 2)
        cramped = budget < self._budget and message != message_within(self._budget)
        detail = Shortened(budget) if cramped else None
        opinion = judge.opinion(
            answer.id, CardClaim(), value=asked.value, error=asked.error, detail=detail
        )
        await self._runner.save(result, [*calls, opinion])
        if asked.error:
            report_failure(self._runner, judge, asked.error)
        elif cramped:
            self._tell_cramped(judge)

    def _tell_cramped(self, judge: Judge) -> None:
        if judge.name not in self._cramped:
            self._cramped.add(judge.name)
            text = (
                f"{judge.name} has too small a context for a budget of {self._budget:,} "
                "characters, so long conversations get a smaller one. Their cards say how much."
            )
            self._runner.emit(Notice(text))
