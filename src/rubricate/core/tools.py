"""The tools that a test offers a model. They are data: a call gets a canned result."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from typing import Any

from rubricate.core.messages import Part, ToolCall, ToolResult
from rubricate.core.readonly import readonly

TOOL_NAME = r"^[A-Za-z0-9_.-]{1,64}$"
"""The names that providers take."""


@readonly
class CannedResult:
    """What a tool returns to a call that has at least these arguments."""

    arguments: Mapping[str, Any] = field(hash=False)
    result: str


@readonly
class Tool:
    name: str
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """A JSON schema of its arguments."""
    result: str | None = None
    """It answers a call that none of `results` fits."""
    results: tuple[CannedResult, ...] = ()
    recorded: bool = False
    """Its results come from a log, so each fits only the very same arguments."""


def arguments_of(call: ToolCall) -> dict[str, Any] | None:
    """Give a call's arguments, if they are a JSON object."""
    try:
        arguments = json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def exchanges(parts: Iterable[Part]) -> list[tuple[ToolCall, ToolResult | None]]:
    """Pair each call with its result: the one with its id, or else the next from its tool."""
    pairs: list[tuple[ToolCall, ToolResult | None]] = []
    for part in parts:
        if isinstance(part, ToolCall):
            pairs.append((part, None))
        elif isinstance(part, ToolResult):
            waiting = (n for n, (call, got) in enumerate(pairs) if not got and part.answers(call))
            if (place := next(waiting, None)) is not None:
                pairs[place] = pairs[place][0], part
    return pairs


def recorded_result(
    call: ToolCall, tools: Sequence[Tool], earlier: Iterable[Part]
) -> ToolResult | None:
    """A call that is made again gets the next result that was recorded for it, or the last."""
    arguments = arguments_of(call)
    held = (each for tool in tools if tool.name == call.name for each in tool.results)
    if not (fitting := [each.result for each in held if each.arguments == arguments]):
        return None
    same = (c for c, got in exchanges(earlier) if got and c.name == call.name)
    made = sum(arguments_of(each) == arguments for each in same)
    return ToolResult(fitting[min(made, len(fitting) - 1)], call.name, call.call_id)


def result_of(call: ToolCall, tools: Sequence[Tool]) -> ToolResult:
    """A call that nobody expected gets an error, as it would from a real tool."""

    def error(problem: str) -> ToolResult:
        return ToolResult(f"Error: {problem}", call.name, call.call_id, failed=True)

    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return error(f"there is no tool named '{call.name}'.")
    if (arguments := arguments_of(call)) is None:
        return error("the arguments are not a JSON object.")
    fitting = (canned.result for canned in tool.results if _fits(canned.arguments, arguments))
    result = next(fitting, tool.result)
    if result is None:
        return error("there is no result for these arguments.")
    return ToolResult(result, call.name, call.call_id)


def _fits(wanted: Mapping[str, Any], given: Mapping[str, Any]) -> bool:
    """A number also fits its own digits as text, since a suite's author may write either."""
    return all(
        name in given and (given[name] == value or str(given[name]) == str(value))
        for name, value in wanted.items()
    )
