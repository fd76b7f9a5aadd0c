"""A test's fields, from a file of any format, validated and built into a `Test`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rubricate.core.errors import UserError, near_miss
from rubricate.core.images import decode_image, read_image
from rubricate.core.messages import Context, Media, Message, ToolCall, ToolResult, text_parts
from rubricate.core.models import Sampling
from rubricate.core.suite import Criterion, Per, Test, Turn
from rubricate.core.text import one_line
from rubricate.core.tools import CannedResult, Tool
from rubricate.formats.suite import schema
from rubricate.formats.suite.document import line_of
from rubricate.formats.suite.limits import MAX_ERRORS
from rubricate.formats.suite.problems import NotCarried, OnProblem, Problem
from rubricate.formats.suite.schema import GradedSpec, SuiteSpec, TestSpec
from rubricate.formats.suite.system_file import beside_suite
from rubricate.formats.suite.tidying import GroupSpellings

REJECTED = Test(id="", turns=())
"""It holds the place of a test whose faults have been reported."""


def unused_id(wanted: str, taken: set[str]) -> str:
    if wanted not in taken:
        return wanted
    return next(name for number in count(2) if (name := f"{wanted}-{number}") not in taken)


def tools_from(specs: Sequence[schema.ToolSpec]) -> tuple[Tool, ...] | None:
    tools = tuple(
        Tool(
            spec.name,
            spec.description,
            spec.parameters,
            "OK" if spec.result is None and not (spec.results or spec.recorded) else spec.result,
            tuple(CannedResult(canned.arguments, canned.result) for canned in spec.results),
            spec.recorded,
        )
        for spec in specs
    )
    return tools or None


def _passages(written: Sequence[str]) -> tuple[Context, ...] | None:
    return tuple(map(Context, written)) or None


def _message(spec: schema.MessageSpec) -> Message:
    calls = (ToolCall(call.name, call.arguments) for call in spec.tool_calls)
    results = (ToolResult(c.result, c.name) for c in spec.tool_calls if c.result is not None)
    said = (*map(Context, spec.context), *text_parts(spec.content))
    return Message(spec.role, (*said, *calls, *results))


class TestBuilder:
    """It builds the tests of one suite, reporting their faults and any id that is used twice."""

    def __init__(self, report: OnProblem, path: Path | None = None) -> None:
        """Images are read from beside the suite's `path`."""
        self._report, self._path = report, path
        self._read_image = cache(read_image)
        self._id_lines: dict[str, int] = {}

    def build(self, raw: Any, line: int) -> Test:
        if isinstance(raw, dict) and isinstance(raw.get("id"), str):
            self._claim_id(raw["id"].strip(), max(line, line_of(raw, ("id",), line)))
        spec = validate(TestSpec, raw, line, "tests", self._report)
        if spec is None:
            return REJECTED
        stop = None if spec.stop is None else tuple(spec.stop)
        sampling = Sampling(spec.temperature, spec.top_p, spec.max_tokens, spec.seed, stop)
        return Test(
            id=(spec.id or "").strip(),
            turns=self._turns(spec, raw, line),
            name=spec.name,
            category=spec.category,
            difficulty=spec.difficulty or spec.expected_difficulty,
            system=spec.system,
            history=tuple(map(_message, spec.history)),
            tools=tools_from(spec.tools),
            sampling=None if sampling == Sampling() else sampling,
            line=line,
        )

    def identified(self, tests: list[Test]) -> Iterator[Test]:
        """Yield the tests that were not rejected, each with an id."""
        taken, groups = set(self._id_lines), GroupSpellings()
        for position, test in enumerate(tests, 1):
            if test is not REJECTED:
                test = groups.settled(test)
                yield test if test.id else replace(test, id=unused_id(f"test-{position}", taken))

    def _turns(self, spec: TestSpec, raw: Any, line: int) -> tuple[Turn, ...]:
        criteria, context = self.criteria(spec, raw, line), _passages(spec.context)
        if spec.prompt is not None:
            images = self._images(spec.images, line)
            return (Turn(spec.prompt, criteria, spec.reference, context, images),)
        turns, numbers = [], []
        for index, turn in enumerate(spec.turns):
            own = self.criteria(turn, raw["turns"][index], line)
            images = self._images(turn.images if index else spec.images + turn.images, line)
            turns.append(Turn(turn.prompt, own, turn.reference, _passages(turn.context), images))
            numbers.append((turn.turn, line_of(raw, ("turns", index), line)))
        self._check_numbering("turn", numbers)
        # What is said of a conversation as a whole can only be judged at its end.
        last = turns.pop()
        moved = [c for turn in turns for c in turn.criteria if c.per is Per.CONVERSATION]
        earlier = (
            replace(turn, criteria=tuple(c for c in turn.criteria if c.per is Per.TURN))
            for turn in turns
        )
        at_end = (*last.criteria, *criteria)
        lacking = {c.version: c for c in moved if not any(map(c.is_worded_as, at_end))}
        at_end += tuple(lacking.values())
        reference, context = last.reference or spec.reference, last.context or context
        return *earlier, replace(last, criteria=at_end, reference=reference, context=context)

    def _images(self, written: Sequence[str], line: int) -> tuple[Media, ...] | None:
        try:
            return tuple(map(self._image, written)) or None
        except UserError as error:
            self._report(Problem(line, "error", f"images: {error}"))
            return None

    def _image(self, written: str) -> Media:
        if written.startswith("data:"):
            return decode_image(written.partition(",")[2], "the data URL")
        if "://" in written or not self._path:
            raise UserError(f"'{one_line(written, 60)}' is not a file beside a YAML suite.")
        return self._read_image(beside_suite(written, self._path, "Move it."))

    def criteria(
        self, spec: GradedSpec | SuiteSpec, raw: Any, parent_line: int
    ) -> tuple[Criterion, ...]:
        criteria, numbers = [], []
        for key in ("criteria", "evaluation_criteria"):
            for index, item in enumerate(getattr(spec, key, ())):
                line = line_of(raw, (key, index), parent_line)
                numbers.append((item.number, line))
                criteria.append(item.as_criterion(line))
        self._check_numbering("criterion", numbers)
        return tuple(criteria)

    def _claim_id(self, name: str, line: int) -> None:
        if name in self._id_lines:
            message = f"id: '{one_line(name, 60)}' is already used on line {self._id_lines[name]}."
            self._report(Problem(line, "error", message))
        self._id_lines.setdefault(name, line)

    def _check_numbering(self, noun: str, numbers: list[tuple[int | None, int]]) -> None:
        expected = 1
        for number, line in numbers:
            if number not in (None, expected):
                message = f"{noun} {number}: is out of sequence; expected {expected}."
                self._report(Problem(line, "warning", message))
            expected = (expected if number is None else number) + 1


S = TypeVar("S", bound=schema.Spec)

_SPEC_UNDER: dict[str | int, type[schema.Spec]] = {
    "criteria": schema.CriterionSpec,
    "evaluation_criteria": schema.CriterionSpec,
    "turns": schema.TurnSpec,
    "tools": schema.ToolSpec,
    "results": schema.CannedResultSpec,
    "history": schema.MessageSpec,
    "tool_calls": schema.CallSpec,
    "test_categories": schema.CategorySpec,
    "scoring_rubric": schema.BandSpec,
}
_EXPECTED = {
    "string": "text",
    "list": "a list",
    "dict": "a mapping of keys to values",
    "model": "a mapping of keys to values",
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
}


def validate(spec: type[S], value: Any, line: int, subject: str, report: OnProblem) -> S | None:
    """Give the value as a `spec`, or None once every fault in it has been reported."""
    try:
        return spec.model_validate(value)
    except ValidationError as invalid:
        if invalid.error_count() > MAX_ERRORS:
            message = f"{subject}: has {invalid.error_count():,} faults, too many to list."
            report(Problem(line, "error", message))
            return None
        errors = invalid.errors(include_url=False)
    # A key that is missing beside an unknown one is most likely that one, misspelt.
    misspelt_in = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
    for error in errors:
        if error["type"] != "missing" or error["loc"][:-1] not in misspelt_in:
            message = _explain(error, spec, subject)
            report(Problem(line_of(value, error["loc"], line), "error", message))
    return None


def _explain(error: ErrorDetails, spec: type[schema.Spec], subject: str) -> str:
    location, kind = error["loc"], error["type"]
    field = next((one_line(step, 60) for step in location[::-1] if isinstance(step, str)), subject)
    if kind == "value_error":
        reason = str(error["ctx"]["error"])
        return f"{field}: {reason}" if location else reason
    if kind == "missing":
        return f"{field}: is missing."
    if kind == "extra_forbidden":
        holder = _SPEC_UNDER.get(location[-3], spec) if len(location) >= 3 else spec
        known = holder.model_fields
        hint = near_miss(field.lower(), known) or f" The keys here are {', '.join(known)}."
        return f"{field}: unknown key.{hint}"
    expected = _EXPECTED.get(kind.partition("_")[0])
    should = f"should be {expected}" if expected else error["msg"].removeprefix("Input ")
    return f"{field}: {should}, not {_describe(error['input'])}."


def _describe(value: Any) -> str:
    match value:
        case None:
            return "empty"
        case dict():
            return "a mapping"
        case list():
            return "a list"
    return f"'{one_line(str(value), 40)}'"


def is_chat(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(message, dict) and "role" in message for message in value)


def chat_fields(messages: list[dict[str, Any]]) -> dict[str, Any]:
    """Split messages into `system`, `history` and `prompt`, which is the last of them."""
    *given, last = map(_plain, messages)
    if last["role"] != "user":
        raise NotCarried("its last message is not the user's")
    fields: dict[str, Any] = {"prompt": last["content"]}
    if given and given[0]["role"] == "system":
        fields["system"] = given.pop(0)["content"]
    return fields | {"history": given} if given else fields


def _plain(message: dict[str, Any]) -> dict[str, str]:
    role = str(message["role"]).strip().lower().replace("developer", "system")
    if role not in ("system", "user", "assistant") or message.get("tool_calls"):
        raise NotCarried("it has messages other than the text of a system, user or assistant")
    return {"role": role, "content": _text(message.get("content"))}


def _text(content: Any) -> str:
    match content:
        case str(text) | {"text": str(text)}:
            return text
        case list():
            return "\n\n".join(map(_text, content))
    raise NotCarried("a message holds something other than text")
