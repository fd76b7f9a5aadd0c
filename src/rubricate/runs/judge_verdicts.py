"""Asks one judge about some criteria of one answer, in full or quickly."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from rubricate.core.claims import NA, Quality
from rubricate.core.images import in_prompts
from rubricate.core.messages import Media
from rubricate.core.records import JudgeCall, Purpose
from rubricate.grading.graded import Graded, GradedTurn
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
from rubricate.masking.secrets import Secrets
from rubricate.runs.judge_call import Asked, Judge, ask, ask_yes_or_no
from rubricate.runs.runner import Runner


@dataclass(slots=True)
class JudgeReply:
    """Holds what a judge settled. With an `error`, that may still be some of the criteria."""

    verdicts: dict[int, ParsedVerdict] = field(default_factory=dict)
    """They are keyed by the criterion's place among those asked, from 1."""
    overall: dict[Quality, bool] = field(default_factory=dict)
    calls: list[JudgeCall] = field(default_factory=list)
    error: str | None = None
    omitted: int = 0


async def ask_for_verdicts(
    runner: Runner,
    judge: Judge,
    graded: Graded,
    turn: GradedTurn,
    due: Sequence[Verdict],
    lessons: Sequence[Lesson] = (),
) -> JudgeReply:
    """Ask, and ask again with half as much for as long as the judge's context is too small."""
    reply, judge = JudgeReply(), judge.as_rater() if due[0].is_rating else judge
    result, answer = graded.result, turn.answer
    secrets = secrets_of(runner.masking, result, *(lesson.source for lesson in lessons))
    if secrets:  # before anything is shortened, which could cut a secret in two
        result = masked_result(secrets, result)
        turn = replace(turn, turn=result.test.turns[answer.turn], answer=result.answer(answer.id))
    method = _quickly if judge.is_quick else _in_full
    put = partial(
        method, runner, judge, result.id, due, secrets, in_prompts(result.conversation(answer.turn))
    )
    room = judge.room(LEAST_ROOM, taken=len(criteria_list(due)))
    while True:
        shown = material(
            result, turn, lessons, room, brief=judge.is_quick, whole=due[0].spans_turns
        )
        reply.error, reply.omitted = None, shown.omitted
        too_long = await put(shown.text, reply)
        size = min(room or len(shown.text), len(shown.text))
        if not too_long or size <= LEAST_ROOM:
            return reply
        room = max(LEAST_ROOM, size // 2)


async def _in_full(
    runner: Runner,
    judge: Judge,
    result_id: str,
    due: Sequence[Verdict],
    secrets: Secrets,
    images: Sequence[Media],
    text: str,
    reply: JudgeReply,
) -> bool:
    """Make one call for all the criteria, and say whether it was too long for the judge."""
    conditional = frozenset(n for n, verdict in enumerate(due, 1) if verdict.criterion.when)
    scales = {number: verdict.criterion.scale for number, verdict in enumerate(due, 1)}
    if rates := due[0].is_rating:
        schema = ratings_schema([verdict.criterion for verdict in due])
    else:
        schema = reply_schema(len(due), conditional, names_turn=due[0].spans_turns)

    def read(reply_text: str) -> None:
        """Keep what each try settles, so that one bad verdict does not cost the others."""
        parsed = read_reply(reply_text, len(due), conditional, scales)
        verdicts = {
            number: replace(each, evidence=each.evidence and secrets.unmask(each.evidence))
            for number, each in parsed.verdicts.items()
        }
        reply.verdicts = verdicts | reply.verdicts
        reply.overall = {} if rates else parsed.overall | reply.overall
        if missing := [str(n) for n in range(1, len(due) + 1) if n not in reply.verdicts]:
            raise UnreadableReply(f"the reply has no clear verdict for id {', '.join(missing)}")

    asked = await ask(
        runner,
        judge,
        result_id=result_id,
        answer_id=due[0].answer.id,
        purpose=Purpose.CRITERIA,
        message=f"{text}\n\n{criteria_list(due)}",
        schema=schema,
        read=read,
        secrets=secrets,
        images=images,
    )
    reply.calls += asked.calls
    reply.error = asked.error
    return asked.too_long


async def _quickly(
    runner: Runner,
    judge: Judge,
    result_id: str,
    due: Sequence[Verdict],
    secrets: Secrets,
    images: Sequence[Media],
    text: str,
    reply: JudgeReply,
) -> bool:
    """Ask for one token on each criterion in turn, so that the server reads the answer once."""
    short = judges_quickly(f"{judge.model.provider}:{judge.model.model}")

    async def put(question: str) -> Asked[float]:
        message = f"{text}\n{question}"
        asked = await ask_yes_or_no(
            runner, judge, result_id, due[0].answer.id, message, secrets, images
        )
        reply.calls += asked.calls
        reply.error = asked.error
        return asked

    for number, verdict in enumerate(due, 1):
        if number in reply.verdicts:
            continue
        probability = judge.probability_in(verdict.opinions)
        if probability is None and (when := verdict.criterion.when):
            if (applies := await put(quick_condition(when))).value is None:
                return applies.too_long
            if applies.value < USUAL_THRESHOLD:
                reply.verdicts[number] = ParsedVerdict(NA)
                continue
        if probability is None:
            if (asked := await put(quick_question(verdict, short=short))).value is None:
                return asked.too_long
            probability = asked.value
        reply.verdicts[number] = ParsedVerdict(
            probability >= judge.threshold, probability=probability
        )
    return False
