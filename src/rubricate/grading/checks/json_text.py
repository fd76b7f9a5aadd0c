"""Checks that an answer is JSON, or has some."""

import json
import re
from dataclasses import replace
from itertools import islice
from typing import NoReturn

from rubricate.core.markdown import CodeBlock, code_blocks
from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import Check, CheckResult, agreed

_OBJECT_START = re.compile(r'\{\s*+["}]')
_MOST_ATTEMPTS = 100  # each may read to the end of the answer


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not JSON")


# Integers stay text, because Python refuses to convert very long ones.
_DECODER = json.JSONDecoder(parse_int=str, parse_constant=_refuse)


@readonly(slots=False)
class ValidJson(Check):
    fenced: bool | None = None
    """Whether JSON in a code block will do. None leaves such an answer to the judge."""

    @property
    def description(self) -> str:
        return "valid JSON"

    @property
    def is_syntax(self) -> bool:
        return True

    def decide(self, answer: str) -> CheckResult:
        whole = _parse_json(answer, 0, len(answer))
        if whole.met is not False or self.fenced is False:
            return whole
        if blocks := _parse_json_blocks(answer):
            inside = agreed(*blocks)
            if inside.met is False and has_json_outside_blocks(answer):
                return CheckResult(None, f"{inside.detail}, but there is JSON outside that block")
            if inside.met and not self.fenced:
                return CheckResult(None, "valid JSON, but inside a code block")
            return inside
        is_bare = answer.strip()[0] in "{[" and (
            answer.strip()[-1] in "}]" or "Extra data" not in whole.detail
        )
        if not is_bare and _may_have_json(answer):
            return CheckResult(None, "has JSON, but with text around it")
        return whole


@readonly(slots=False)
class ContainsJson(Check):
    @property
    def description(self) -> str:
        return "contains JSON"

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


def json_values(answer: str) -> list[object]:
    """The answer as JSON, or else each piece of JSON in it. Nothing, if any piece is broken."""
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


def has_json_outside_blocks(answer: str) -> bool:
    return bool(_json_blocks(answer)) and _may_have_json(_outside_json_blocks(answer))


def _may_have_json(text: str) -> bool:
    start, end = text.find("["), text.rfind("]") + 1
    has_array = 0 <= start < end and _parse_json(text, start, end).met
    return has_array or ContainsJson().decide(text).met is not False


def _outside_json_blocks(answer: str) -> str:
    ends = [at for block in _json_blocks(answer) for at in (block.fence_start, block.fence_end)]
    return "".join(answer[a:b] for a, b in zip([0, *ends[1::2]], [*ends[::2], None], strict=True))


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
        return CheckResult(
            False, f"not JSON at its line {error.lineno}: {problem}", ((at, min(at + 1, end)),)
        )
    except ValueError as error:
        return CheckResult(False, str(error))
    except RecursionError:
        return CheckResult(None, "nested too deeply to parse")
    return CheckResult(True, "valid JSON")
