"""Tests and suites as YAML that reads back as they were."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any

import yaml

from rubricate.core.codec import given
from rubricate.core.images import data_url
from rubricate.core.messages import Context, Message, Part, ToolCall, ToolResult
from rubricate.core.suite import Criterion, Per, Suite, Test, Turn
from rubricate.core.text import storable
from rubricate.core.tools import Tool, exchanges
from rubricate.formats.suite.building import unused_id
from rubricate.formats.suite.schema import OPTIONAL


def suite_text(head: Suite, tests: Iterable[Test], system_file: str | None) -> Iterator[str]:
    """Yield a test at a time. `head` has what they share; `system_file` stands for its prompt."""
    fields = given(
        name=head.name,
        system=None if system_file else head.system,
        system_file=system_file,
        fix_target=head.fix_target,
        scoring_rubric={band.name: f"{band.low:g}-{band.high:g}" for band in head.bands} or None,
        criteria=[_criterion_value(criterion) for criterion in head.criteria] or None,
    )
    yield to_yaml(fields, flow=False) + "tests:\n"
    taken: set[str] = set()
    for test in tests:
        taken.add(name := unused_id(test.id.strip() or "test", taken))
        yield indented(as_block(without(replace(test, id=name), head.system, head.criteria)), 2)


def without(test: Test, system: str | None, criteria: Sequence[Criterion]) -> Test:
    """Give the test less what its suite gives it anyway."""
    shared = [replace(criterion, line=None) for criterion in criteria]

    def own(turn: Turn) -> Turn:
        kept = (each for each in turn.criteria if replace(each, line=None) not in shared)
        return replace(turn, criteria=tuple(kept))

    turns = tuple(map(own, test.turns))
    return replace(test, turns=turns, system=None if test.system == system else test.system)


def indented(lines: str, columns: int) -> str:
    return re.sub(r"(?m)^(?=.)", " " * columns, lines)


_NEEDS_ESCAPES = re.compile("[\x85\u2028\u2029\ufdd0-\ufdef]|\n\\s*\n\\Z|\\A\\s")


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if _NEEDS_ESCAPES.search(text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", storable(text), style)


_Dumper.add_representer(str, _Dumper.represent_text)


def as_block(test: Test) -> str:
    """Write an unindented list item, on as many lines as it needs."""
    return to_yaml([_test_fields(test)], flow=False)


def as_flow(test: Test) -> str:
    """Write a mapping in braces, on one line."""
    return to_yaml(_test_fields(test), flow=True).strip()


def to_yaml(value: Any, *, flow: bool) -> str:
    return yaml.dump(
        value,
        Dumper=_Dumper,
        default_flow_style=flow,
        allow_unicode=True,
        sort_keys=False,
        width=float("inf"),
    )


def _test_fields(test: Test) -> dict[str, Any]:
    turns = [_turn_fields(turn) for turn in test.turns]
    return given(
        id=test.id or None,
        name=test.name,
        category=test.category,
        difficulty=test.difficulty,
        system=test.system,
        **(asdict(test.sampling) if test.sampling else {}),
        history=_history_fields(test.history) or None,
        tools=[_tool_fields(tool) for tool in test.tools or ()] or None,
        **(turns[0] if len(turns) == 1 else {"turns": turns}),
    )


def _history_fields(history: Sequence[Message]) -> list[dict[str, Any]]:
    """A trace is split where results come in, and each result is written with its call."""
    results = iter(got for _, got in exchanges(part for said in history for part in said.parts))
    written = []
    for said in history:
        runs = groupby(said.parts, lambda part: isinstance(part, ToolResult))
        for parts in [tuple(run) for is_result, run in runs if not is_result]:
            made = (part for part in parts if isinstance(part, ToolCall))
            calls = [
                given(name=call.name, arguments=call.arguments, result=got and got.content)
                for call, got in zip(made, results, strict=False)
            ]
            text = Message(said.role, parts).text
            if text or calls:
                more = given(context=_passages(parts), tool_calls=calls or None)
                written.append({"role": said.role, "content": text, **more})
    return written


def _passages(parts: Iterable[Part]) -> list[str] | None:
    return [part.content for part in parts if isinstance(part, Context)] or None


def _tool_fields(tool: Tool) -> dict[str, Any]:
    results = [{"arguments": dict(each.arguments), "result": each.result} for each in tool.results]
    return given(
        name=tool.name,
        description=tool.description or None,
        parameters=dict(tool.parameters) or None,
        result=tool.result,
        results=results or None,
        recorded=tool.recorded or None,
    )


def _turn_fields(turn: Turn) -> dict[str, Any]:
    criteria = [_criterion_value(criterion) for criterion in turn.criteria]
    return given(
        prompt=turn.prompt,
        context=_passages(turn.context or ()),
        reference=turn.reference,
        criteria=criteria or None,
        images=[data_url(image) for image in turn.images or ()] or None,
    )


def _criterion_value(criterion: Criterion) -> str | dict[str, Any]:
    says_optional, scale = bool(OPTIONAL.search(criterion.text)), criterion.scale
    settings = given(
        weight=None if criterion.weight == 1 else criterion.weight,
        critical=criterion.critical or None,
        optional=None if criterion.optional == says_optional else criterion.optional,
        constraint=criterion.constraint or None,
        check=None if criterion.check is None else dict(criterion.check),
        per=None if criterion.per is Per.TURN else criterion.per.value,
        when=criterion.when,
        scale=scale and [scale.low, scale.high],
        words=(scale and dict(scale.words)) or None,
        min_rate=criterion.min_rate,
    )
    return {"text": criterion.text, **settings} if settings else criterion.text
