"""Asks one judge about one answer: for verdicts, in full or quickly, or for its scorecard.

For as long as the judge's context is too small, it is asked again with half as much.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from rubricate.core.claims import NA, Quality
from rubricate.core.images import in_prompts
from rubricate.core.opinions import Shortened
from rubricate.core.records import Answer, JudgeCall, Purpose, Result
from rubricate.grading.graded import GradedTurn
from rubricate.grading.judge_prompt import (
    LEAST_ROOM,
    Lesson,
    criteria_list,
    material,
    quick_condition,
    quick_question,
)
from rubricate.grading.judge_reply import ParsedVerdict, ratings_schema, read_reply, reply_schema
from rubricate.grading.loose_json import UnreadableReply
from rubricate.grading.probability import USUAL_THRESHOLD
from rubricate.grading.verdicts import Verdict
from rubricate.llm.local.catalog import judges_quickly
from rubricate.masking.results import masked_result, secrets_of
from rubricate.runs.judge_call import Asked, Judge, ask, ask_yes_or_no
from rubricate.runs.runner import Runner
from rubricate.runs.scorecards.card import CARD_SCHEMA, Card, read_card
from rubricate.runs.scorecards.conversations import tags_of, transcript
from rubricate.runs.scorecards.prompt import DEFAULT_BUDGET, LEAST_BUDGET, scoring_message

T = TypeVar("T")


class Hearing:
    """Is asked once, and holds what the judge settled. After an `error`, that may be a part."""

    def __init__(
        self, runner: Runner, judge: Judge, result: Result, lessons: Sequence[Lesson] = ()
    ) -> None:
        self._runner, self._judge, self._result, self._lessons = runner, judge, result, lessons
        self._secrets = secrets_of(runner.masking, result, *(lesson.source for lesson in lessons))
        self.verdicts: dict[int, ParsedVerdict] = {}
        """They are keyed by the criterion's place among those asked, from 1."""
        self.overall: dict[Quality, bool] = {}
        self.calls: list[JudgeCall] = []
        self.error: str | None = None
        self.omitted = 0

    async def ask_for_verdicts(self, turn: GradedTurn, due: Sequence[Verdict]) -> None:
        judge = self._judge = self._judge.as_rater() if due[0].is_rating else self._judge
        result, answer = self._result, turn.answer
        if self._secrets:  # before anything is shortened, which could cut a secret in two
            result = self._result = masked_result(self._secrets, result)
            asked = result.test.turns[answer.turn]
            turn = replace(turn, turn=asked, answer=result.answer(answer.id))
        put = self._quickly if judge.is_quick else self._in_full
        room = judge.room(LEAST_ROOM, taken=len(criteria_list(due)))
        while True:
            shown = material(
                result, turn, self._lessons, room, brief=judge.is_quick, whole=due[0].spans_turns
            )
            self.error, self.omitted = None, shown.omitted
            too_long = await put(shown.text, due)
            size = min(room or len(shown.text), len(shown.text))
            if not too_long or size <= LEAST_ROOM:
                return
            room = max(LEAST_ROOM, size // 2)

    async def ask_for_card(self, answer: Answer) -> tuple[Card | None, Shortened | None]:
        """Give the card, and its budget if the judge's context made the conversation shorter."""
        said, test = self._secrets.masked(transcript(self._result, answer)), self._result.test
        message_within = partial(scoring_message, said, tags_of(test), tools=test.tools or ())
        wanted = self._runner.session.settings.budget or DEFAULT_BUDGET
        budget = min(wanted, self._judge.room(LEAST_BUDGET) or wanted)
        while True:
            message = message_within(budget)
            asked = await self._ask(answer, Purpose.SCORECARD, message, CARD_SCHEMA, read_card)
            if not asked.too_long or min(budget, len(message)) <= LEAST_BUDGET:
                break
            budget = max(LEAST_BUDGET, min(budget, len(message)) // 2)
        is_cramped = budget < wanted and message != message_within(wanted)
        return asked.value, Shortened(budget) if is_cramped else None

    async def _in_full(self, text: str, due: Sequence[Verdict]) -> bool:
        """Make one call for all the criteria, and say whether it was too long for the judge."""
        conditional = frozenset(n for n, verdict in enumerate(due, 1) if verdict.criterion.when)
        scales = {number: verdict.criterion.scale for number, verdict in enumerate(due, 1)}
        if rates := due[0].is_rating:
            schema = ratings_schema([verdict.criterion for verdict in due])
        else:
            schema = reply_schema(len(due), conditional, names_turn=due[0].spans_turns)

        def read(reply: str) -> None:
            """Keep what each try settles, so that one bad verdict does not cost the others."""
            parsed = read_reply(reply, len(due), conditional, scales)
            for number, each in parsed.verdicts.items():
                evidence = each.evidence and self._secrets.unmask(each.evidence)
                self.verdicts.setdefault(number, replace(each, evidence=evidence))
            self.overall = {} if rates else parsed.overall | self.overall
            if missing := [str(n) for n in range(1, len(due) + 1) if n not in self.verdicts]:
                raise UnreadableReply(f"the reply has no clear verdict for id {', '.join(missing)}")

        message = f"{text}\n\n{criteria_list(due)}"
        return (await self._ask(due[0].answer, Purpose.CRITERIA, message, schema, read)).too_long

    async def _quickly(self, text: str, due: Sequence[Verdict]) -> bool:
        """Ask for one token on each criterion in turn, so that the server reads the answer once."""
        judge, answer = self._judge, due[0].answer
        short = judges_quickly(f"{judge.model.provider}:{judge.model.model}")
        images = in_prompts(self._result.conversation(answer.turn))
        ask_about_answer = partial(ask_yes_or_no, self._runner, judge, self._result.id, answer.id)

        async def put(question: str) -> Asked[float]:
            return self._kept(await ask_about_answer(f"{text}\n{question}", self._secrets, images))

        for number, verdict in enumerate(due, 1):
            if number in self.verdicts:
                continue
            probability = judge.probability_in(verdict.opinions)
            if probability is None and (when := verdict.criterion.when):
                if (applies := await put(quick_condition(when))).value is None:
                    return applies.too_long
                if applies.value < USUAL_THRESHOLD:
                    self.verdicts[number] = ParsedVerdict(NA)
                    continue
            if probability is None:
                if (asked := await put(quick_question(verdict, short=short))).value is None:
                    return asked.too_long
                probability = asked.value
            is_met = probability >= judge.threshold
            self.verdicts[number] = ParsedVerdict(is_met, probability=probability)
        return False

    async def _ask(
        self,
        answer: Answer,
        purpose: Purpose,
        message: str,
        schema: Mapping[str, Any],
        read: Callable[[str], T],
    ) -> Asked[T]:
        asked = await ask(
            self._runner,
            self._judge,
            result_id=self._result.id,
            answer_id=answer.id,
            purpose=purpose,
            message=message,
            schema=schema,
            read=read,
            secrets=self._secrets,
            images=in_prompts(self._result.conversation(answer.turn)),
        )
        return self._kept(asked)

    def _kept(self, asked: Asked[T]) -> Asked[T]:
        self.calls += asked.calls
        self.error = asked.error
        return asked
