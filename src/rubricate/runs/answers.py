"""Gets one answer from a model, and stores it with its exact checks, which may run its code."""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from rubricate.core.claims import Claim
from rubricate.core.execution import Execute, SandboxFailed
from rubricate.core.images import kept
from rubricate.core.messages import Message, Part, text_parts
from rubricate.core.models import Sampling
from rubricate.core.opinions import How, Measured, Opinion, Source
from rubricate.core.records import Answer, Result, Status
from rubricate.core.replies import Completion, Started, StreamEvent
from rubricate.grading import checks
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.verdicts import Verdict
from rubricate.llm.failures import CallFailed
from rubricate.runs.events import Changed, Streamed
from rubricate.runs.runner import Runner, sweep
from rubricate.runs.stream import Stream
from rubricate.runs.tool_calls import converse, with_steps_read
from rubricate.store import results

_AUTHOR = "check"
_AT_ONCE = min(4, max(1, (os.cpu_count() or 1) // 2))
"""It is low, since a program that waits for a core could time out through no fault of its own."""
_places: WeakKeyDictionary[Runner, asyncio.Semaphore] = WeakKeyDictionary()


async def answer_turn(runner: Runner, graded: Graded, turn: int) -> Graded:
    """Make a new attempt at a turn, continuing the current answers before it."""
    result = graded.result
    answer = await _stream(runner, result, Stream(turn), result.conversation(turn))
    follows = graded.turns[turn - 1].answer.id if turn else None
    return await _store(runner, graded, replace(answer, follows=follows))


async def revise(
    runner: Runner, graded: Graded, turn: int, request: str, system: str | None
) -> Graded:
    """Send the request as the next message, or ask the turn again under another system prompt.

    The reply is kept, and never scores.
    """
    said, before = graded.result.conversation(turn), graded.turns[turn].answer
    if system is None:
        said += [Message("assistant", tuple(before.steps)), Message.of("user", request)]
    else:
        asked = [each for each in said if each.role != "system"]
        said = [Message.of("system", system), *asked] if system else asked
    answer = await _stream(runner, graded.result, Stream(turn, revising=True), said)
    revision = replace(answer, follows=before.follows, revises=before.id, request=request)
    return await _store(runner, graded, revision)


async def _stream(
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
    if model.provider in ("cmd", "app"):  # an app has its own tools, and finds its own passages
        tools = tuple(tool for tool in tools if not tool.recorded)
        messages = [
            Message("user", (*text_parts(m.text), *kept(m.parts))) if m.role == "user" else m
            for m in messages
        ]

    async def ask(said: Sequence[Message]) -> Completion:
        reply = await runner.complete(
            model, said, sampling=sampling, tools=tools, on_event=on_event
        )
        return with_steps_read(model.name, reply) if reply.reported else reply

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


async def _store(runner: Runner, graded: Graded, answer: Answer) -> Graded:
    try:
        opinions = await run_checks(graded, graded.attempt(answer)) if answer.usable else []
        stored = await runner.save(graded.result, [answer, *opinions])
    finally:
        # Only now, so that the screen never shows a gap between the stream and the record.
        del runner.streams[graded.result.id]
        runner.emit(Changed(graded.result.id))
    if not answer.usable:
        runner.fail(answer.error or "")
    return stored


async def run_checks(
    graded: Graded, turn: GradedTurn, *, new_only: bool = False
) -> list[Opinion[bool]]:
    due = checks_due(turn, new_only=new_only)
    return await asyncio.to_thread(checked_opinions, graded, due) if due else []


def checks_due(turn: GradedTurn, *, new_only: bool = False) -> dict[Verdict, checks.Check]:
    """Give the exact checks that have not been run on this answer.

    A stored answer is checked only for new criteria, so that no new check overrules its judges.
    """
    return {
        verdict: check
        for verdict in turn.criteria
        if verdict.check is None
        and (verdict.reworded or verdict.added or not new_only)
        and (check := checks.check_for(verdict.criterion, turn.turn.prompt))
    }


def checked_opinions(graded: Graded, due: Mapping[Verdict, checks.Check]) -> list[Opinion[bool]]:
    return [checked(graded, verdict, check) for verdict, check in due.items()]


async def correct_checks(graded: Graded, turn: GradedTurn) -> list[Opinion[bool]]:
    """Replace or withdraw what an earlier version's checks said, where today's would differ.

    Otherwise a check that was found to be wrong would outrank every judge that is asked later.
    """
    outdated = [
        (verdict, old)
        for verdict in turn.live
        if (old := verdict.check)
        and (old.author, old.how) == (_AUTHOR, None)
        and old.version != checks.VERSION
    ]

    def corrections() -> Iterator[Opinion[bool]]:
        for verdict, old in outdated:
            check = checks.check_for(verdict.criterion, turn.turn.prompt)
            if check is None:
                yield _opinion(turn.answer, old.claim, how=How.UNDO, supersedes=old.id)
            elif not check.runs_code:  # a run in the sandbox still stands
                new = checked(graded, verdict, check)
                if new.value != old.value:
                    yield new

    return await asyncio.to_thread(lambda: list(corrections())) if outdated else []


def checked(
    graded: Graded, verdict: Verdict, check: checks.Check, execute: Execute | None = None
) -> Opinion[bool]:
    """On a conversation, the first turn with a miss decides, or else the first that is unsure."""
    earlier = graded.turns[: verdict.answer.turn] if verdict.spans_turns else []
    answers = [*(turn.answer for turn in earlier if turn.answer.usable), verdict.answer]
    runs = [(a, check.run(checks.Submission(a.text, a.steps, execute))) for a in answers]
    answer, outcome = min(
        runs, key=lambda run: (run[1].met is not verdict.bad_outcome, run[1].met is not None)
    )
    reason = outcome.detail
    if verdict.spans_turns:
        every = "Every turn passes. " if outcome.met is (not verdict.bad_outcome) else ""
        reason = f"{every}Turn {answer.turn + 1}: {reason}"
    measured = Measured(
        answer.excerpts(outcome.spans) + outcome.excerpts,
        check.is_syntax or outcome.is_syntax,
        outcome.output if execute else None,
        answer.turn if verdict.spans_turns else None,
    )
    return _opinion(
        verdict.answer, verdict.claim, value=outcome.met, reason=reason, detail=measured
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


def runs_due(turn: GradedTurn) -> dict[Verdict, checks.Check]:
    """Give the checks that run code, and have not yet had a sandbox to run it in."""
    return {
        verdict: check
        for verdict in turn.live
        if turn.answer.usable
        and (verdict.check is None or verdict.check.output is None)
        and (check := checks.check_for(verdict.criterion, turn.turn.prompt))
        and check.runs_code
    }


async def run_code(runner: Runner, graded: Graded, turn: GradedTurn) -> Graded:
    """A sandbox that fails stores nothing, so the next job tries again."""
    is_allowed = runner.session.settings.run_code or runner.workspace.config.run_code
    if not (is_allowed and (due := runs_due(turn))):
        return graded
    from rubricate.host.sandbox import Sandbox

    sandbox = Sandbox(runner.workspace.config.code_timeout)
    try:
        for verdict, check in due.items():
            async with _places.setdefault(runner, asyncio.Semaphore(_AT_ONCE)):
                opinion = await asyncio.to_thread(checked, graded, verdict, check, sandbox.execute)
            graded = await runner.save(graded.result, [opinion])
    except SandboxFailed as failure:
        runner.fail(str(failure))
    finally:
        sandbox.cancelled.set()  # a cancelled job would otherwise wait for its thread
    return graded


async def run_stored_code(runner: Runner, first: str) -> None:
    """Run the code in every current answer, beginning with one result's."""

    async def run(result_id: str) -> None:
        async with runner.working_on(result_id) as graded:
            for turn in graded.turns:
                graded = await run_code(runner, graded, turn)

    queue = dict.fromkeys([first, *results.ids(runner.db.reader, runner.session.id)])
    await sweep(queue, run, _AT_ONCE)
