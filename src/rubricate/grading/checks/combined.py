"""Checks made of other checks: negated, joined, or able to decide only one way.

An abstention is unknown: it is neither met nor missed.
"""

from dataclasses import replace
from typing import ClassVar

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
    """Acts as `Not` within a part, so that a missing part is still a miss."""

    check: PassageCheck

    @property
    def description(self) -> str:
        return Not(self.check).description

    def measure(self, passage: Passage) -> CheckResult:
        return _inverted(self.check.measure(passage))


@readonly(slots=False)
class AllOf(SubmissionCheck):
    JOINT: ClassVar[str] = " and "
    PRECEDENCE: ClassVar[tuple[bool | None, ...]] = (False, None, True)
    """The first of these verdicts that any member gives is the verdict of all."""

    checks: tuple[Check, ...]

    @property
    def description(self) -> str:
        return self.JOINT.join(check.description for check in self.checks)

    @property
    def is_syntax(self) -> bool:
        return all(check.is_syntax for check in self.checks)

    @property
    def runs_code(self) -> bool:
        return any(check.runs_code for check in self.checks)

    def examine(self, answer: Submission) -> CheckResult:
        outcomes = [check.examine(answer) for check in self.checks]
        met = next(v for v in self.PRECEDENCE if any(o.met is v for o in outcomes))
        grounds = [outcome for outcome in outcomes if outcome.met is met]
        spans = first_spans(span for outcome in grounds for span in outcome.spans)
        return CheckResult(
            met,
            "; ".join(dict.fromkeys(outcome.detail for outcome in grounds)),
            spans,
            excerpts=tuple(excerpt for outcome in grounds for excerpt in outcome.excerpts),
            output=next((each.output for each in (*grounds, *outcomes) if each.output), ""),
            is_syntax=any(outcome.is_syntax for outcome in grounds),
        )


@readonly(slots=False)
class AnyOf(AllOf):
    JOINT = " or "
    PRECEDENCE = (True, None, False)


@readonly(slots=False)
class Necessary(SubmissionCheck):
    """Checks the mechanical part of a wider criterion, which it can fail but never pass."""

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
