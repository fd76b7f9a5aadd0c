"""Gets one answer from a model, and stores it with its exact checks."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.claims import Claim
from rubricate.core.execution import Execute
from rubricate.core.messages import Message, Part, text_parts
from rubricate.core.models import Completion, Sampling, Started, StreamEvent, ToolDefinition
from rubricate.core.opinions import How, Measured, Opinion, Source
from rubricate.core.records import Answer, Result, Status
from rubricate.grading import checks
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.llm.failures import CallFailed
from rubricate.runs.events import Changed, Streamed
from rubricate.runs.runner import Runner
from rubricate.runs.stream import Stream
from rubricate.runs.tool_calls import converse

_AUTHOR = "check"


async def answer_turn(runner: Runner, graded: Graded, turn: int) -> Graded:
    """Make a new attempt at a turn, continuing the current answers before it."""
    result = graded.result
    answer = await stream_answer(runner, result, Stream(turn), result.conversation(turn))
    follows = graded.turns[turn - 1].answer.id if turn else None
    return await store_answer(runner, graded, replace(answer, follows=follows))


async def revise(runner: Runner, graded: Graded, turn: int, fix_prompt: str) -> Graded:
    """Send a fix prompt back as the next message. The reply is kept, and never scores."""
    result, before = graded.result, graded.turns[turn].answer
    messages = [
        *result.conversation(turn),
        Message("assistant", tuple(before.steps)),
        Message.of("user", fix_prompt),
    ]
    answer = await stream_answer(runner, result, Stream(turn, revising=True), messages)
    revision = replace(answer, follows=before.follows, revises=before.id, request=fix_prompt)
    return await store_answer(runner, graded, revision)


async def stream_answer(
    runner: Runner, result: Result, stream: Stream, messages: Sequence[Message]
) -> Answer:
    streamed = Streamed(result.id)

    def on_event(event: StreamEvent) -> None:
        stream.take(event)
        runner.emit(streamed)

    sampling = (result.test.sampling or Sampling()).overlaid(
        Sampling(max_tokens=runner.session.settings.max_tokens)
    )
    model, tools = runner.model(result.model), result.test.tools or ()
    offered = [ToolDefinition(tool.name, tool.description, tool.parameters) for tool in tools]
    ask = partial(runner.complete, model, sampling=sampling, tools=offered, on_event=on_event)

    def on_round(parts: tuple[Part, ...]) -> None:
        stream.parts = parts
        on_event(Started())

    def ended(status: Status, last: tuple[Part, ...], **fields: Any) -> Answer:
        return Answer(turn=stream.turn, status=status, parts=stream.parts + last, **fields)

    stream.call = asyncio.create_task(converse(ask, messages, tools, on_round))
    runner.streams[result.id] = stream
    runner.emit(Changed(result.id))
    try:
        reply = await stream.call
    except CallFailed as failure:
        arrived = text_parts(failure.partial, failure.partial_thinking)
        return ended(Status.ERROR, arrived + stream.calls_so_far(), error=str(failure))
    except asyncio.CancelledError:
        task = asyncio.current_task()
        if not stream.stopped or (task and task.cancelling()):
            del runner.streams[result.id]
            raise
        text, thinking = "".join(stream.text), "".join(stream.thinking)
        calls = stream.calls_so_far()
        status = Status.CUT_OFF if text.strip() or stream.parts or calls else Status.ERROR
        return ended(status, text_parts(text, thinking) + calls, error="Stopped by hand.")
    status, error = _ending(model.name, reply, called_tools=bool(stream.parts))
    return ended(status, reply.parts, error=error, usage=reply.usage)


def _ending(model: str, reply: Completion, *, called_tools: bool) -> tuple[Status, str | None]:
    if reply.is_empty and not called_tools:
        cause = reply.full_context or "it reached the token limit first. Raise --max-tokens."
        return Status.ERROR, f"{model} gave an empty answer{f': {cause}' if reply.cut_off else '.'}"
    if reply.cut_off:
        return Status.CUT_OFF, reply.full_context and f"{model} was cut off: {reply.full_context}"
    return Status.COMPLETE, None


async def store_answer(runner: Runner, graded: Graded, answer: Answer) -> Graded:
    try:
        checked = await run_checks(graded.attempt(answer)) if answer.usable else []
        stored = await runner.save(graded.result, [answer, *checked])
    finally:
        # Only now, so that the screen never shows a gap between the stream and the record.
        del runner.streams[graded.result.id]
        runner.emit(Changed(graded.result.id))
    if not answer.usable:
        runner.fail(answer.error or "")
    return stored


async def run_checks(turn: GradedTurn, *, new_only: bool = False) -> list[Opinion[bool]]:
    due = checks_due(turn, new_only=new_only)
    return await asyncio.to_thread(checked_opinions, turn.answer, due) if due else []


def checks_due(turn: GradedTurn, *, new_only: bool = False) -> dict[Claim[bool], checks.Check]:
    """The exact checks that have not been run on this answer.

    A stored answer is checked only for new criteria, so that no new check overrules its judges.
    """
    return {
        verdict.claim: check
        for verdict in turn.criteria
        if verdict.check is None
        and (verdict.reworded or verdict.added or not new_only)
        and (check := checks.check_for(verdict.criterion, turn.turn.prompt))
    }


async def correct_checks(turn: GradedTurn) -> list[Opinion[bool]]:
    """Replace or withdraw what an earlier version's checks said, where today's would differ.

    Otherwise a check that was found to be wrong would outrank every judge that is asked later.
    """
    outdated = [
        (verdict.criterion, old)
        for verdict in turn.live
        if (old := verdict.check)
        and (old.author, old.how) == (_AUTHOR, None)
        and old.version != checks.VERSION
    ]

    def corrections() -> Iterator[Opinion[bool]]:
        for criterion, old in outdated:
            check = checks.check_for(criterion, turn.turn.prompt)
            if check is None:
                yield _opinion(turn.answer, old.claim, how=How.UNDO, supersedes=old.id)
            elif not check.runs_code:  # a run in the sandbox still stands
                new = _checked(turn.answer, old.claim, check, None)
                if new.value != old.value:
                    yield new

    return await asyncio.to_thread(lambda: list(corrections())) if outdated else []


def checked_opinions(
    answer: Answer, due: Mapping[Claim[bool], checks.Check], execute: Execute | None = None
) -> list[Opinion[bool]]:
    return [_checked(answer, claim, check, execute) for claim, check in due.items()]


def _checked(
    answer: Answer, claim: Claim[bool], check: checks.Check, execute: Execute | None
) -> Opinion[bool]:
    outcome = check.run(checks.Submission(answer.text, answer.steps, execute))
    return _opinion(
        answer,
        claim,
        value=outcome.met,
        reason=outcome.detail,
        detail=Measured(
            answer.excerpts(outcome.spans) + outcome.excerpts,
            check.is_syntax or outcome.is_syntax,
            outcome.output if execute else None,
        ),
    )


def _opinion(answer: Answer, claim: Claim[bool], **fields: Any) -> Opinion[bool]:
    return Opinion(
        answer_id=answer.id,
        claim=claim,
        source=Source.CHECK,
        author=_AUTHOR,
        version=checks.VERSION,
        **fields,
    )
