"""Finds the Python in an answer, and checks that it compiles."""

import ast
import re
import textwrap
import warnings
from dataclasses import replace

from rubricate.core.markdown import code_blocks
from rubricate.core.readonly import readonly
from rubricate.core.text import Span
from rubricate.grading.checks.base import Check, CheckResult, agreed

_FILENAME = "<model answer>"
_LANGUAGES = ("python", "python3", "py", "py3")
_LONGEST_LINE = 10_000  # beyond it, the parser's time and stack are not bounded
_LONGEST_COMPILED = 50_000  # beyond it code is only parsed, since compiling is not linear
_STATEMENT = re.compile(
    r"^[ \t]*+(?:(?:async )?def \w++ ?\(|class \w++[(:]|import [\w.]++(?:,| as |\r?$)"
    r"|from [\w.]++ import )",
    re.MULTILINE,
)
_MAY_BE_CODE = re.compile(r"[=`]|\w[(\[]")
_BEYOND_THE_PARSER = re.compile(
    r"""\s*+(?:
        >>> | \.\.\.[ ] | [!%$] | pip3?[ ] | python3?[ ]           # a transcript or a notebook
      | type[ ]\w++[ \[] | (?:async[ ])?(?:def|class)[ ]\w++\[     # newer than Python 3.11
      | except[ ][\w.]++, | .*?\b(?:[ft]r?|r[ft])(?:"[^"]*\{|'[^']*\{|"{3}|'{3})
    )""",
    re.VERBOSE,
)
_MAY_BE_VALID = re.compile("too many|'(?:await|async with|async for)' outside")  # as in a notebook


@readonly(slots=False)
class ValidPython(Check):
    @property
    def description(self) -> str:
        return "Python that parses"

    @property
    def is_syntax(self) -> bool:
        return True

    def decide(self, answer: str) -> CheckResult:
        if not code_blocks(answer):
            return _parse_unfenced_python(answer)
        outcomes = [_parse_python(answer, *span) for span in _python_blocks(answer)]
        if not outcomes:
            return CheckResult(None, "no code block is plainly Python")
        # One bad block among good ones may be a fragment, or the bug that was to be fixed.
        return agreed(*sorted(outcomes, key=lambda outcome: outcome.met is True))


def python_sources(answer: str) -> list[str]:
    """The answer's Python blocks, or the whole answer if it is bare code."""
    if code_blocks(answer):
        return [_source(answer[start:end]) for start, end in _python_blocks(answer)]
    return [_source(answer)] if _parse_unfenced_python(answer).met else []


def compiles(source: str) -> bool:
    return _parse_python(source, 0, len(source)).met is True


def _python_blocks(answer: str) -> list[Span]:
    blocks = [block for block in code_blocks(answer) if answer[block.start : block.end].strip()]
    spans = [
        (block.start, block.end)
        for block in blocks
        if block.language in _LANGUAGES
        or (not block.language and _STATEMENT.search(answer, block.start, block.end))
    ]
    if not spans and len(blocks) == 1 and not blocks[0].language:
        code = answer[blocks[0].start : blocks[0].end]
        if "print(" in code and ";" not in code and compiles(code):
            return [(blocks[0].start, blocks[0].end)]
    return spans


def _source(code: str) -> str:
    return textwrap.dedent(code.replace("\r\n", "\n"))


def _parse_unfenced_python(answer: str) -> CheckResult:
    outcome = _parse_python(answer, 0, len(answer))
    if not (_STATEMENT.search(answer) or _MAY_BE_CODE.search(answer)):
        # A single word such as "Sorry" parses too.
        return CheckResult(None if outcome.met else False, "has no Python code to speak of")
    if outcome.met is not False:
        return outcome
    # Without a fence, the line that fails may be a remark about the code.
    line = answer[slice(*outcome.spans[0])] if outcome.spans else ""
    is_code = _STATEMENT.match(answer.lstrip()) and (_STATEMENT.match(line) or line[:1].isspace())
    return (
        outcome
        if is_code
        else CheckResult(None, f"has no code block; as a whole, {outcome.detail}")
    )


def _parse_python(answer: str, start: int, end: int) -> CheckResult:
    lines = answer[start:end].split("\n")
    if max(map(len, lines)) > _LONGEST_LINE:
        return CheckResult(None, "a line is too long to parse safely")
    # A filter for this one file name, since `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", module=_FILENAME)
    try:
        # Compiling, unlike parsing, finds a stray `return` or a repeated argument. It runs nothing.
        flags = ast.PyCF_ONLY_AST if end - start > _LONGEST_COMPILED else 0
        compile(_source(answer[start:end]), _FILENAME, "exec", flags, dont_inherit=True)
    except SyntaxError as error:
        number = min(max(error.lineno or 1, 1), len(lines))
        line = lines[number - 1]
        at = start + sum(len(earlier) + 1 for earlier in lines[: number - 1])
        detail = f"syntax error at line {number} of the code: {error.msg}"
        outcome = CheckResult(False, detail, ((at, at + len(line)),))
        is_unsure = _BEYOND_THE_PARSER.match(line) or _MAY_BE_VALID.search(error.msg)
        return replace(outcome, met=None) if is_unsure else outcome
    except (ValueError, RecursionError, MemoryError):
        return CheckResult(None, "the code is beyond what the parser can read")
    return CheckResult(True, "the Python parses")
