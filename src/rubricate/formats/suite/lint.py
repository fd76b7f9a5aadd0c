"""Everything that is wrong with a suite, and which criteria code will decide."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rubricate.core.readonly import readonly
from rubricate.core.suite import Suite, Test
from rubricate.core.text import one_line
from rubricate.formats.suite.arithmetic import miscalculations
from rubricate.formats.suite.limits import MAX_ERRORS
from rubricate.formats.suite.problems import Problem
from rubricate.formats.suite.read import parse
from rubricate.formats.suite.source import read_source
from rubricate.grading.checks import check_for


@readonly
class CheckedCriterion:
    line: int
    test: str
    """The test's id."""
    criterion: str
    description: str


@readonly
class LintReport:
    problems: tuple[Problem, ...]
    """They are in the order of their lines."""
    checks: tuple[CheckedCriterion, ...]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "error"]


class _GaveUpError(Exception):
    """The file has too many errors for more of them to help."""


def lint(path: Path) -> LintReport:
    """List a suite's problems. Raise UserError only where the file cannot be read as text."""
    suite, problems = _read_past_errors(path)
    problems += _file_as_system(None if suite.system_file else suite.system, 1)
    for test in suite.tests:
        problems += _file_as_system(test.system, test.line)
        for line, doubt in _doubts(test):
            problems.append(Problem(line or 1, "warning", f"{test.id}: {doubt}"))
    # A fault in an anchored value is found once for each alias of it.
    distinct = dict.fromkeys(replace(p, message=one_line(p.message, 400)) for p in problems)
    in_order = sorted(distinct, key=lambda problem: problem.line)
    return LintReport(tuple(in_order), tuple(_checks(suite)))


def _read_past_errors(path: Path) -> tuple[Suite, list[Problem]]:
    errors: list[Problem] = []
    warnings: list[Problem] = []

    def collect(problem: Problem) -> None:
        (errors if problem.level == "error" else warnings).append(problem)
        if len(errors) == MAX_ERRORS:
            raise _GaveUpError

    try:
        suite = parse(read_source(path), path, collect)
    except _GaveUpError:
        suite = Suite(name=path.stem, tests=())
        errors.append(Problem(errors[-1].line, "error", f"stopped after {MAX_ERRORS} errors."))
    return suite, errors + warnings


def _file_as_system(system: str | None, line: int | None) -> Iterator[Problem]:
    if system and system.lstrip().startswith("file://"):
        name = one_line(system.strip().removeprefix("file://"), 80)
        remedy = f"To read the file, write `system_file: {name}` at the top of the suite."
        message = f"system: is sent as the text 'file://{name}'. {remedy}"
        yield Problem(line or 1, "warning", message)


def _doubts(test: Test) -> Iterator[tuple[int | None, str]]:
    """Yield the line and the wording of each warning about what a test is graded on.

    Only answer keys have their arithmetic checked: a prompt, or a criterion that is bad to meet,
    may be wrong by design.
    """
    if not any(turn.criteria or turn.reference for turn in test.turns):
        yield test.line, "has no criteria, so only a person can score it."
    for turn in test.turns:
        for mistake in miscalculations(turn.reference or ""):
            yield test.line, f"in the reference, {mistake}"
        seen = set()
        for criterion in turn.criteria:
            if criterion.text in seen:
                yield criterion.line, "this criterion is repeated."
            seen.add(criterion.text)
            if criterion.weight >= 0:
                for mistake in miscalculations(criterion.text):
                    yield criterion.line, mistake


def _checks(suite: Suite) -> Iterator[CheckedCriterion]:
    """List the checks. One of the suite's own comes once, under the first test that has it."""
    shared = {(criterion.line, criterion.text) for criterion in suite.criteria}
    seen = set()
    for test in suite.tests:
        for turn in test.turns:
            for criterion in turn.criteria:
                line, text = criterion.line or 1, criterion.text
                if (line, text) not in seen and (check := check_for(criterion, turn.prompt)):
                    yield CheckedCriterion(line, test.id, text, check.description)
                    seen |= shared & {(line, text)}
