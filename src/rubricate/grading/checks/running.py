"""Checks that an answer's Python runs, and passes the suite's test code."""

import re
from dataclasses import replace

from rubricate.core.execution import Ending, Execute, Execution, Program
from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import CheckResult, Submission, SubmissionCheck
from rubricate.grading.checks.python import ValidPython, compiles, python_sources

_MOST_BLOCKS = 50
_DEFINITION = re.compile(r"^(?:async def|def|class) ", re.MULTILINE)


@readonly(slots=False)
class Runs(SubmissionCheck):
    test: str = ""
    is_derived: bool = False
    """Code that is called runnable may still want a file or a server that a sandbox lacks."""

    @property
    def description(self) -> str:
        return "the code passes the suite's test" if self.test else "the code runs"

    @property
    def runs_code(self) -> bool:
        return True

    def examine(self, answer: Submission) -> CheckResult:
        syntax = ValidPython().examine(answer)
        sources = python_sources(answer.text)
        if syntax.met is False:
            return replace(syntax, is_syntax=True)
        blocks = _without_excerpts(sources)
        runnable = tuple(filter(compiles, blocks))
        if not runnable or len(sources) > _MOST_BLOCKS:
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
    """Leaves out the blocks that only quote a longer one, as a walk through the code does."""
    lines = [{line.strip() for line in source.splitlines()} - {""} for source in sources]
    if len(sources) > _MOST_BLOCKS:
        return sources
    return [
        source
        for source, own in zip(sources, lines, strict=True)
        if not any(own < other for other in lines)
    ]


def _may_be_an_aside(program: Program, execution: Execution) -> bool:
    """Whether the failing block may be the bug that a later one fixes, or an example of use."""
    last = len(program.blocks) - 1
    if not last or not 0 <= execution.block <= last:
        return False
    if program.test or execution.block < last:
        return True
    return not _DEFINITION.search(program.blocks[last]) and "<block 1>" not in execution.output
