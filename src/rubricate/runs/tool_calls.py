"""Answers a model's tool calls with a test's canned results, until the model has finished."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from rubricate.core.messages import Message, Part, Text
from rubricate.core.replies import Completion, Usage
from rubricate.core.tools import Tool, recorded_result, result_of
from rubricate.llm.failures import CallFailed

MOST_ROUNDS = 20
"""It limits the rounds of tool calls in one answer, or a model that loops would never end."""


async def converse(
    ask: Callable[[Sequence[Message]], Awaitable[Completion]],
    messages: Sequence[Message],
    tools: Sequence[Tool],
    on_round: Callable[[tuple[Part, ...]], None],
) -> Completion:
    """Give the last reply, with the usage of them all. `on_round` is given every part before it.

    If the rounds run out, that reply is empty and cut off. With tools from a log, a call that
    was not recorded ends the answer, since any result for it would be made up.
    """
    parts: tuple[Part, ...] = ()
    usages = []
    for _ in range(MOST_ROUNDS):
        reply = await ask([*messages, Message("assistant", parts)] if parts else messages)
        usages.append(reply.usage)
        if reply.cut_off or not (tools and reply.tool_calls):
            return replace(reply, usage=_total(usages))
        if any(tool.recorded for tool in tools):
            given = [recorded_result(call, tools, parts) for call in reply.tool_calls]
        else:
            given = [result_of(call, tools) for call in reply.tool_calls]
        if None in given:
            return replace(reply, usage=_total(usages))
        parts += (*reply.parts, *filter(None, given))
        on_round(parts)
    ending = f"it was still calling tools after {MOST_ROUNDS} rounds."
    return Completion("", cut_off=True, usage=_total(usages), full_context=ending)


def with_steps_read(model: str, reply: Completion) -> Completion:
    """Read the steps that an app reported. It may repeat the conversation, and its own answer."""
    from rubricate.formats.importers.conversations import answer_of
    from rubricate.formats.importers.messages import NotAConversation, read_turns

    try:
        messages = read_turns(reply.reported)
    except NotAConversation as problem:
        raise CallFailed(f"The list at {model}'s steps_field {problem}.") from None
    start = max((n + 1 for n, each in enumerate(messages) if each.role == "user"), default=0)
    steps = [part for each in messages[start:] if each.role != "system" for part in each.parts]
    if steps and isinstance(steps[-1], Text) and steps[-1].content.strip() == reply.text.strip():
        steps.pop()
    return replace(reply, steps=answer_of(0, steps, {}).parts)


def _total(usages: Sequence[Usage]) -> Usage:
    if len(usages) == 1:
        return usages[0]
    timed = [(u.output_tokens, u.tokens_per_second) for u in usages]
    writing = _sum(tokens / speed if tokens and speed else None for tokens, speed in timed)
    tokens_out = _sum(usage.output_tokens for usage in usages)
    return replace(
        usages[0],
        seconds=_sum(usage.seconds for usage in usages),
        input_tokens=_sum(usage.input_tokens for usage in usages),
        output_tokens=tokens_out,
        tokens_per_second=tokens_out / writing if tokens_out and writing else None,
        cost=_sum(usage.cost for usage in usages),
    )


def _sum(values: Iterable[Any]) -> Any:
    """Give None if any is unknown, since a partial sum would pass for the whole."""
    listed = list(values)
    return None if None in listed else sum(listed)
