"""Checks that an answer is JSON or has some, and that the JSON has some keys or fits a schema."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, NoReturn, Self

from rubricate.core.markdown import CodeBlock, code_blocks
from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import Check, CheckResult, agreed, quoted
from rubricate.grading.checks.literal import REGEX_SECONDS

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

_OBJECT_START = re.compile(r'\{\s*+["}]')
_MOST_ATTEMPTS = 100  # each may read to the end of the answer


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


# Integers stay text, because Python refuses to convert very long ones.
_DECODER = json.JSONDecoder(parse_int=str, parse_constant=_refuse)


@readonly(slots=False)
class ValidJson(Check):
    fenced: bool | None = None
    """It says whether JSON in a code block will do. None leaves such an answer to the judge."""

    description = "valid JSON"
    is_syntax = True

    def decide(self, answer: str) -> CheckResult:
        whole = _parse_json(answer, 0, len(answer))
        if whole.met is not False or self.fenced is False:
            return whole
        if blocks := _parse_json_blocks(answer):
            inside = _agreed_by_blocks(answer, blocks)
            if inside.met and not self.fenced:
                return CheckResult(None, "valid JSON, but inside a code block")
            return inside
        text = answer.strip()
        is_bare = text[0] in "{[" and (text[-1] in "}]" or "Extra data" not in whole.detail)
        if not is_bare and _may_have_json(answer):
            return CheckResult(None, "has JSON, but with text around it")
        return whole


class ContainsJson(Check):
    description = "contains JSON"

    def decide(self, answer: str) -> CheckResult:
        is_array = answer.lstrip().startswith("[") and _parse_json(answer, 0, len(answer)).met
        if is_array or any(block.met for block in _parse_json_blocks(answer)):
            return CheckResult(True, "contains JSON")
        starts = _OBJECT_START.finditer(answer)
        for start in islice(starts, _MOST_ATTEMPTS):
            try:
                _, end = _DECODER.raw_decode(answer, start.start())
            except ValueError:
                continue
            except RecursionError:
                return CheckResult(None, "nested too deeply to parse")
            return CheckResult(True, "contains a JSON object", ((start.start(), end),))
        if next(starts, None):
            return CheckResult(None, f"none of the first {_MOST_ATTEMPTS} objects is valid JSON")
        return CheckResult(False, "contains no JSON object")


def _json_values(answer: str) -> list[object]:
    """Parse the answer, or else each piece of JSON in it. Give nothing if any piece is broken."""
    if _parse_json(answer, 0, len(answer)).met:
        spans = [(0, len(answer))]
    elif blocks := _json_blocks(answer):
        spans = [(block.start, block.end) for block in blocks[:_MOST_ATTEMPTS]]
    else:
        start = min((at for at in map(answer.find, "{[") if at >= 0), default=0)
        spans = [(start, max(map(answer.rfind, "}]")) + 1)]
    try:
        return [json.loads(answer[start:end], parse_constant=_refuse) for start, end in spans]
    except (ValueError, RecursionError):
        return []


def _json_blocks(answer: str) -> list[CodeBlock]:
    return [
        block
        for block in code_blocks(answer)
        if block.language.startswith("json")
        or (not block.language and answer[block.start : block.end].lstrip().startswith(("{", "[")))
    ]


def _agreed_by_blocks(answer: str, outcomes: Iterable[CheckResult]) -> CheckResult:
    """Join the outcomes of an answer's pieces. A miss is no verdict if the JSON may lie outside."""
    outcome = agreed(*outcomes)
    if outcome.met is False and (blocks := _json_blocks(answer)):
        starts = [0, *(block.fence_end for block in blocks)]
        ends = [*(block.fence_start for block in blocks), len(answer)]
        if _may_have_json("".join(answer[a:b] for a, b in zip(starts, ends, strict=True))):
            return CheckResult(None, f"{outcome.detail}, but there is JSON outside that block")
    return outcome


def _may_have_json(text: str) -> bool:
    start, end = text.find("["), text.rfind("]") + 1
    has_array = 0 <= start < end and _parse_json(text, start, end).met
    return has_array or ContainsJson().decide(text).met is not False


def _parse_json_blocks(answer: str) -> list[CheckResult]:
    outcomes = []
    for block in _json_blocks(answer):
        outcome = _parse_json(answer, block.start, block.end)
        is_a_dialect = block.language not in ("", "json")  # such as jsonc, which has comments
        outcomes.append(replace(outcome, met=outcome.met or None) if is_a_dialect else outcome)
    return outcomes


def _parse_json(answer: str, start: int, end: int) -> CheckResult:
    try:
        _DECODER.decode(answer[start:end])
    except json.JSONDecodeError as error:
        at = max(start, min(start + error.pos, end - 1))
        problem = error.msg.removesuffix(" at").removesuffix(" starting")
        detail = f"not JSON at its line {error.lineno}: {problem}"
        return CheckResult(False, detail, ((at, min(at + 1, end)),))
    except ValueError as error:
        return CheckResult(False, str(error))
    except RecursionError:
        return CheckResult(None, "nested too deeply to parse")
    return CheckResult(True, "valid JSON")


class JsonCheck(Check):
    """Where an answer has several pieces of JSON, it decides only if they agree."""

    @abstractmethod
    def measure(self, value: object) -> CheckResult: ...

    def decide(self, answer: str) -> CheckResult:
        if values := _json_values(answer):
            return _agreed_by_blocks(answer, map(self.measure, values))
        syntax = ValidJson(fenced=True).decide(answer)
        return replace(syntax, met=None) if syntax.met else syntax


@readonly(slots=False)
class JsonKeys(JsonCheck):
    keys: tuple[str, ...]

    @property
    def description(self) -> str:
        return f"JSON with the keys {quoted(self.keys)}"

    def measure(self, value: object) -> CheckResult:
        objects = value if isinstance(value, list) and value else [value]
        return agreed(*map(self._measure_object, objects))

    def _measure_object(self, value: object) -> CheckResult:
        own = list(value) if isinstance(value, dict) else []
        if missing := [key for key in self.keys if key not in own]:
            anywhere = set(map(_loose, _all_keys(value)))
            if all(_loose(key.rpartition(".")[2]) in anywhere for key in missing):
                return CheckResult(None, f"has {quoted(missing)} only nested or spelt otherwise")
            return CheckResult(False, f"lacks {quoted(missing)}")
        return CheckResult(True, f"has the keys {quoted(self.keys)}")


def _all_keys(value: object) -> Iterator[str]:
    waiting = [value]
    while waiting:
        if isinstance(each := waiting.pop(), dict):
            yield from each
            waiting += each.values()
        elif isinstance(each, list):
            waiting += each


def _loose(key: str) -> str:
    return "".join(filter(str.isalnum, key.casefold()))


@readonly(slots=False)
class JsonSchema(JsonCheck):
    validator: "Validator"

    @classmethod
    def of(cls, schema: Mapping[str, Any]) -> Self:
        """Build the check, or raise ValueError for a bad schema."""
        from jsonschema import Draft202012Validator, SchemaError, validators
        from referencing import Registry

        draft = validators.validator_for(schema, Draft202012Validator)
        try:
            draft.check_schema(dict(schema))
        except SchemaError as error:
            raise ValueError(f"bad 'json_schema': {error.message}") from None
        timed = validators.extend(draft, {"pattern": _pattern})  # type: ignore[no-untyped-call]
        # With an empty registry, a `$ref` to a URL is never fetched.
        return cls(timed(schema, registry=Registry()))

    description = "JSON that fits the schema"

    def measure(self, value: Any) -> CheckResult:
        from referencing.exceptions import Unresolvable

        try:
            error = next(iter(self.validator.iter_errors(value)), None)
        except Unresolvable as missing:
            return CheckResult(None, f"the schema refers to {missing.ref}, which is not in it")
        except TimeoutError:
            return CheckResult(None, f"a pattern timed out after {REGEX_SECONDS:g} s")
        if error is None:
            return CheckResult(True, "fits the schema")
        return CheckResult(False, f"at {error.json_path}: {error.message}")


def _pattern(_: object, pattern: str, value: object, __: object) -> Iterator["ValidationError"]:
    """Apply the schema's `pattern` keyword, with a time limit."""
    import regex
    from jsonschema import ValidationError

    if isinstance(value, str) and not regex.search(pattern, value, timeout=REGEX_SECONDS):
        yield ValidationError(f"{value!r} does not match {pattern!r}")
