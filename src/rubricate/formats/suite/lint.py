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
    """In the order of their lines."""
    checks: tuple[CheckedCriterion, ...]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.level == "error"]


class _GaveUpError(Exception):
    """The file has too many errors for more of them to help."""


def lint(path: Path) -> LintReport:
    """Raises UserError only where the file cannot be read as text."""
    suite, problems = _read_past_errors(path)
    problems += _file_as_system(None if suite.system_file else suite.system, 1)
    for test in suite.tests:
        problems += _file_as_system(test.system, test.line)
        problems += _ungraded(test)
        problems += _repeated_criteria(test)
        problems += _wrong_calculations(test)
    # A fault in an anchored value is found once for each alias of it.
    distinct = dict.fromkeys(replace(p, message=one_line(p.message, 400)) for p in problems)
    return LintReport(
        problems=tuple(sorted(distinct, key=lambda problem: problem.line)),
        checks=tuple(_checks_of(suite)),
    )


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
        yield _warning(line, f"system: is sent as the text 'file://{name}'. {remedy}")


def _ungraded(test: Test) -> Iterator[Problem]:
    if not any(turn.criteria or turn.reference for turn in test.turns):
        yield _warning(test.line, f"{test.id}: has no criteria, so only a person can score it.")


def _repeated_criteria(test: Test) -> Iterator[Problem]:
    for turn in test.turns:
        seen = set()
        for criterion in turn.criteria:
            if criterion.text in seen:
                yield _warning(criterion.line, f"{test.id}: this criterion is repeated.")
            seen.add(criterion.text)


def _wrong_calculations(test: Test) -> Iterator[Problem]:
    """In answer keys only: a prompt, or a criterion that is bad to meet, may be wrong by design."""
    for turn in test.turns:
        for mistake in miscalculations(turn.reference or ""):
            yield _warning(test.line, f"{test.id}: in the reference, {mistake}")
        for criterion in turn.criteria:
            if criterion.weight >= 0:
                for mistake in miscalculations(criterion.text):
                    yield _warning(criterion.line, f"{test.id}: {mistake}")


def _checks_of(suite: Suite) -> Iterator[CheckedCriterion]:
    """One of the suite's own criteria is listed once, under the first test that has it."""
    shared = {(criterion.line, criterion.text) for criterion in suite.criteria}
    seen = set()
    for check in (check for test in suite.tests for check in _checks(test)):
        if (written := (check.line, check.criterion)) not in seen:
            yield check
        if written in shared:
            seen.add(written)


def _checks(test: Test) -> Iterator[CheckedCriterion]:
    for turn in test.turns:
        for criterion in turn.criteria:
            if (check := check_for(criterion, turn.prompt)) is not None:
                line = criterion.line or 1
                yield CheckedCriterion(line, test.id, criterion.text, check.description)


def _warning(line: int | None, message: str) -> Problem:
    return Problem(line or 1, "warning", message)
