"""Asks one judge for the scorecard of one conversation."""

from dataclasses import field
from functools import partial
from typing import Any

from rubricate.core.claims import CardClaim
from rubricate.core.images import in_prompts
from rubricate.core.opinions import How, Opinion, Shortened
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, JudgeCall, Purpose, Result
from rubricate.masking.results import secrets_of
from rubricate.runs.events import Notice
from rubricate.runs.judge_call import Judge, ask
from rubricate.runs.runner import Runner
from rubricate.runs.scorecards.card import CARD_SCHEMA, read_card
from rubricate.runs.scorecards.conversations import tags_of, transcript
from rubricate.runs.scorecards.prompt import DEFAULT_BUDGET, LEAST_BUDGET, scoring_message


@readonly
class CardAsker:
    _cramped: set[str] = field(default_factory=set)
    """The judges that the user has been told have too small a context."""

    async def __call__(
        self, runner: Runner, judge: Judge, result: Result, answer: Answer, how: How | None
    ) -> tuple[list[JudgeCall], Opinion[Any]]:
        """Ask, and ask again with half as much for as long as the judge's context is too small."""
        secrets = secrets_of(runner.masking, result)
        message_within = partial(
            scoring_message,
            secrets.masked(transcript(result, answer)),
            tags_of(result.test),
            tools=result.test.tools or (),
        )
        wanted = runner.session.settings.budget or DEFAULT_BUDGET
        budget = min(wanted, judge.room(LEAST_BUDGET) or wanted)
        calls: list[JudgeCall] = []
        while True:
            message = message_within(budget)
            asked = await ask(
                runner,
                judge,
                result_id=result.id,
                answer_id=answer.id,
                purpose=Purpose.SCORECARD,
                message=message,
                schema=CARD_SCHEMA,
                read=read_card,
                secrets=secrets,
                images=in_prompts(result.conversation(answer.turn)),
            )
            calls += asked.calls
            if not asked.too_long or min(budget, len(message)) <= LEAST_BUDGET:
                break
            budget = max(LEAST_BUDGET, min(budget, len(message)) // 2)
        cramped = budget < wanted and message != message_within(wanted)
        if cramped and not asked.error and judge.name not in self._cramped:
            self._cramped.add(judge.name)
            text = (
                f"{judge.name} has too small a context for a budget of {wanted:,} "
                "characters, so long conversations get a smaller one. Their cards say how much."
            )
            runner.emit(Notice(text))
        detail = Shortened(budget) if cramped else None
        return calls, judge.opinion(
            answer.id, CardClaim(), how=how, value=asked.value, error=asked.error, detail=detail
        )
