"""Checks made of other checks: negated, joined, or able to decide only one way.

An abstention is unknown: it is neither met nor missed.
"""

from dataclasses import replace

from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import (
    Check,
    CheckResult,
    PassageCheck,
    Submission,
    SubmissionCheck,
    first_spans,
)
from rubricate.grading.checks.passage import Passage


@readonly(slots=False)
class Not(SubmissionCheck):
    check: Check

    @property
    def description(self) -> str:
        return f"not ({self.check.description})"

    @property
    def runs_code(self) -> bool:
        return self.check.runs_code

    def examine(self, answer: Submission) -> CheckResult:
        return _inverted(self.check.examine(answer))


@readonly(slots=False)
class Opposite(PassageCheck):
    """`Not` within a part, so that a missing part is still a miss."""

    check: PassageCheck

    @property
    def description(self) -> str:
        return Not(self.check).description

    def measure(self, passage: Passage) -> CheckResult:
        return _inverted(self.check.measure(passage))


@readonly(slots=False)
class AllOf(SubmissionCheck):
    checks: tuple[Check, ...]

    @property
    def description(self) -> str:
        return " and ".join(check.description for check in self.checks)

    @property
    def is_syntax(self) -> bool:
        return all(check.is_syntax for check in self.checks)

    @property
    def runs_code(self) -> bool:
        return any(check.runs_code for check in self.checks)

    def examine(self, answer: Submission) -> CheckResult:
        return _combined(self.checks, answer, decisive=False)


@readonly(slots=False)
class AnyOf(AllOf):
    @property
    def description(self) -> str:
        return " or ".join(check.description for check in self.checks)

    def examine(self, answer: Submission) -> CheckResult:
        return _combined(self.checks, answer, decisive=True)


@readonly(slots=False)
class Necessary(SubmissionCheck):
    """The mechanical part of a criterion that asks for more. It can fail it, but not pass it."""

    check: Check

    @property
    def description(self) -> str:
        return f"{self.check.description} (the rest is the judge's)"

    def examine(self, answer: Submission) -> CheckResult:
        outcome = self.check.examine(answer)
        if outcome.met:
            return replace(outcome, met=None, detail=f"{outcome.detail}; the rest is not checked")
        return outcome


def _inverted(outcome: CheckResult) -> CheckResult:
    if outcome.met is None:
        return outcome
    # What the inner check needs is the opposite of what is needed here.
    detail = outcome.detail.partition(", needs ")[0]
    return replace(outcome, met=not outcome.met, detail=detail, is_syntax=False)


def _combined(checks: tuple[Check, ...], answer: Submission, *, decisive: bool) -> CheckResult:
    outcomes = [check.examine(answer) for check in checks]
    met = next(v for v in (decisive, None, not decisive) if any(o.met is v for o in outcomes))
    grounds = [outcome for outcome in outcomes if outcome.met is met]
    spans = first_spans(span for outcome in grounds for span in outcome.spans)
    return CheckResult(
        met,
        "; ".join(dict.fromkeys(outcome.detail for outcome in grounds)),
        spans,
        excerpts=tuple(excerpt for outcome in grounds for excerpt in outcome.excerpts),
        output=next((outcome.output for outcome in (*grounds, *outcomes) if outcome.output), ""),
        is_syntax=any(outcome.is_syntax for outcome in grounds),
    )
