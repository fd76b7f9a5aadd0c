"""Turns one recorded turn into a test that asks for that turn alone, as it was first asked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rubricate.core.messages import Context, Message, Step, ToolCall
from rubricate.core.opinions import How
from rubricate.core.records import Answer
from rubricate.core.suite import Criterion, Test
from rubricate.core.tools import TOOL_NAME, CannedResult, Tool, arguments_of, exchanges
from rubricate.grading.checks import check_for
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict

_JSON_TYPES = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


def replay(graded: Graded, turn: int, criteria: Iterable[Criterion], seen: Sequence[Tool]) -> Test:
    """Give the test. `seen` is offered where the log called tools and did not define them."""
    test, answers = graded.result.test, [each.answer for each in graded.turns[: turn + 1]]
    history = list(test.history)
    for asked, answer in zip(test.turns[:turn], answers, strict=False):
        passages = (*(asked.context or ()), *_retrieved(answer))
        history.append(replace(asked, context=passages).message)
        history.append(Message("assistant", own_steps(answer)))
    asked = test.turns[turn]
    context = (*(asked.context or ()), *_retrieved(answers[-1]))
    criteria = tuple(replace(each, known_as=None) for each in criteria)
    return replace(
        test,
        history=tuple(history),
        turns=(replace(asked, criteria=criteria, context=context or None),),
        tools=_tools(test.tools or seen, answers) or None,
        rivals=None,
        row=None,
    )


def verdicts_by_turn(graded: Graded) -> dict[int, list[Verdict]]:
    """Place each verdict on its turn. One on a conversation goes where its evidence is."""
    placed: dict[int, list[Verdict]] = {t.answer.turn: [] for t in graded.turns if t.answer.usable}
    for verdict in graded.verdicts():
        placed.get(verdict.evidence_turn, placed[verdict.answer.turn]).append(verdict)
    return placed


def worth_replaying(graded: Graded, seen: Sequence[Tool]) -> Iterator[Test]:
    """Give a logged conversation as tests: one for each turn at fault, and one for its last."""
    missed = {verdict.evidence_turn for verdict in graded.verdicts() if verdict.missed}
    whole = [verdict for verdict in graded.turns[-1].live if verdict.spans_turns]
    for turn in sorted({*missed, len(graded.turns) - 1}):
        verdicts = dict.fromkeys((*graded.turns[turn].live, *whole))
        test = replay(graded, turn, (v.criterion for v in verdicts if not is_others_check(v)), seen)
        yield replace(test, system=graded.result.system)


def is_others_check(verdict: Verdict) -> bool:
    """Say whether another tool's code decided it, such as a reward, which no judge can redo."""
    is_imported = verdict.check and verdict.check.how is How.IMPORTED
    return bool(is_imported) and check_for(verdict.criterion, "") is None


def tools_called(conversations: Iterable[Graded]) -> list[Tool]:
    """Define each tool from the calls that were made to it."""
    properties: dict[str, dict[str, Any]] = {}
    for graded in conversations:
        for call in (p for turn in graded.turns for p in turn.answer.parts):
            if isinstance(call, ToolCall) and re.fullmatch(TOOL_NAME, call.name):
                known = properties.setdefault(call.name, {})
                for name, value in (arguments_of(call) or {}).items():
                    known.setdefault(name, _schema(value))
    return [
        Tool(name, parameters={"type": "object", "properties": known})
        for name, known in sorted(properties.items())
    ]


def _schema(value: object) -> dict[str, Any]:
    schema: dict[str, Any] = {"type": _JSON_TYPES.get(type(value), "string")}
    if isinstance(value, list):
        schema["items"] = _schema(next(iter(value), ""))
    if isinstance(value, dict):
        schema["properties"] = {name: _schema(each) for name, each in value.items()}
    return schema


def _tools(tools: Sequence[Tool], answers: Sequence[Answer]) -> tuple[Tool, ...]:
    """A suite's tools keep their own results. A log's get those recorded, this turn's first."""
    if any(tool.recorded or tool.results or tool.result is not None for tool in tools):
        return tuple(tools)
    results: dict[str, list[CannedResult]] = {}
    for answer in reversed(answers):
        later = {name: [each.arguments for each in held] for name, held in results.items()}
        for call, result in exchanges(answer.steps):
            arguments = arguments_of(call)
            if result and arguments is not None and arguments not in later.get(call.name, ()):
                results.setdefault(call.name, []).append(CannedResult(arguments, result.content))
    return tuple(
        replace(tool, results=tuple(results.get(tool.name, ())), recorded=True) for tool in tools
    )


def _retrieved(answer: Answer) -> list[Context]:
    return [step for step in answer.steps if isinstance(step, Context)]


def own_steps(answer: Answer) -> tuple[Step, ...]:
    return tuple(step for step in answer.steps if not isinstance(step, Context))
