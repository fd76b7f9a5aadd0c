"""Finds the Python in an answer, and checks that it compiles, runs and passes a test."""

import ast
import re
import textwrap
import warnings
from dataclasses import replace

from rubricate.core.execution import Ending, Execute, Execution, Program
from rubricate.core.markdown import code_blocks
from rubricate.core.readonly import readonly
from rubricate.core.text import Span
from rubricate.grading.checks.base import Check, CheckResult, Submission, SubmissionCheck, agreed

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
_MOST_BLOCKS = 50
_DEFINITION = re.compile(r"^(?:async def|def|class) ", re.MULTILINE)


class ValidPython(Check):
    description = "Python that parses"
    is_syntax = True

    def decide(self, answer: str) -> CheckResult:
        if not code_blocks(answer):
            return _parse_unfenced_python(answer)
        outcomes = [_parse_python(answer, *span) for span in _python_blocks(answer)]
        if not outcomes:
            return CheckResult(None, "no code block is plainly Python")
        # One bad block among good ones may be a fragment, or the bug that was to be fixed.
        return agreed(*sorted(outcomes, key=lambda outcome: outcome.met is True))


def _python_sources(answer: str) -> list[str]:
    """Give the answer's Python blocks, or the whole answer if it is bare code."""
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
    if not (_STATEMENT.search(answer) or _MAY_BE_CODE.search(answer)):
        # A single word such as "Sorry" parses too.
        parses = compiles(answer[:_LONGEST_COMPILED])
        return CheckResult(None if parses else False, "has no Python code to speak of")
    outcome = _parse_python(answer, 0, len(answer))
    if outcome.met is not False:
        return outcome
    # Without a fence, the line that fails may be a remark about the code.
    line = answer[slice(*outcome.spans[0])] if outcome.spans else ""
    is_code = _STATEMENT.match(answer.lstrip()) and (_STATEMENT.match(line) or line[:1].isspace())
    if is_code:
        return outcome
    return CheckResult(None, f"has no code block; as a whole, {outcome.detail}")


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
        is_unsure = _BEYOND_THE_PARSER.match(line) or _MAY_BE_VALID.search(error.msg)
        return CheckResult(None if is_unsure else False, detail, ((at, at + len(line)),))
    except (ValueError, RecursionError, MemoryError):
        return CheckResult(None, "the code is beyond what the parser can read")
    return CheckResult(True, "the Python parses")


@readonly(slots=False)
class Runs(SubmissionCheck):
    test: str = ""
    is_derived: bool = False
    """Code that is called runnable may still want a file or a server that a sandbox lacks."""

    runs_code = True

    @property
    def description(self) -> str:
        return "the code passes the suite's test" if self.test else "the code runs"

    def examine(self, answer: Submission) -> CheckResult:
        syntax = ValidPython().examine(answer)
        sources = _python_sources(answer.text)
        if syntax.met is False:
            return replace(syntax, is_syntax=True)
        blocks = _without_excerpts(sources) if len(sources) <= _MOST_BLOCKS else []
        runnable = tuple(filter(compiles, blocks))
        if not runnable:
            return CheckResult(None, f"not run: {syntax.detail}", syntax.spans)
        if answer.execute is None:
            return CheckResult(None, "not run; X or --run-code runs it in a sandbox")
        outcome = self._run(Program(runnable, self.test), answer.execute)
        # A block that does not compile may be the answer itself, or only a sketch beside it.
        if len(runnable) < len(blocks) and not (self.test and outcome.met):
            return replace(outcome, met=None, detail=f"{syntax.detail}; the rest {outcome.detail}")
        return outcome

    def _run(self, program: Program, execute: Execute) -> CheckResult:
        first = execute(program)
        outcome = self._outcome(first)
        if outcome.met or not _may_be_an_aside(program, first):
            return outcome
        rest = program.blocks[: first.block] + program.blocks[first.block + 1 :]
        second = execute(replace(program, blocks=rest))
        without = self._outcome(second)
        if outcome.met is None:
            # A later block, such as tests that need pytest, need not keep the suite's from running.
            is_fair = self.test and first.block and not second.cause.startswith("NameError")
            return without if is_fair else outcome
        if without.met is False:
            return outcome
        detail = f"block {first.block + 1} {outcome.detail}; the rest {without.detail}"
        return replace(outcome, met=None, detail=detail)

    def _outcome(self, execution: Execution) -> CheckResult:
        met: bool | None
        match execution.ending:
            case Ending.FINISHED:
                met, detail = True, "passed the test" if self.test else "ran without an error"
            case Ending.NEEDS_PACKAGE:
                met, detail = None, f"needs what the sandbox can't give: {execution.cause}"
            case Ending.NEEDS_INPUT:
                met, detail = None, "waits for input"
            case Ending.NEEDS_OUTSIDE if self.is_derived:
                met, detail = None, f"may need what the sandbox lacks: {execution.cause}"
            case _:
                met, detail = False, f"failed: {execution.cause}"
        return CheckResult(met, detail, output=execution.output)


def _without_excerpts(sources: list[str]) -> list[str]:
    """Leave out the blocks that only quote a longer one, as a walk through the code does."""
    lines = [{line.strip() for line in source.splitlines()} - {""} for source in sources]
    return [
        source
        for source, own in zip(sources, lines, strict=True)
        if not any(own < other for other in lines)
    ]


def _may_be_an_aside(program: Program, execution: Execution) -> bool:
    """Say whether the failing block may be a bug that a later one fixes, or an example of use."""
    last = len(program.blocks) - 1
    if not last or not 0 <= execution.block <= last:
        return False
    if program.test or execution.block < last:
        return True
    return not _DEFINITION.search(program.blocks[last]) and "<block 1>" not in execution.output
