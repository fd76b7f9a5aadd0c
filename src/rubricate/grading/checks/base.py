"""Defines the `Check` interface, and the `CheckResult` that a check returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from rubricate.core.execution import Execute, SandboxFailed
from rubricate.core.messages import Excerpt, Step
from rubricate.core.readonly import readonly
from rubricate.core.text import Span, one_line
from rubricate.grading.checks.passage import Passage, read_answer

MOST_SPANS = 20


@readonly
class CheckResult:
    met: bool | None
    """None abstains."""
    detail: str
    """This is the measurement, such as "sentence 2 has 12 words, needs 11"."""
    spans: tuple[Span, ...] = ()
    """This is what was measured, as offsets into the answer's text."""
    excerpts: tuple[Excerpt, ...] = ()
    """This is what was measured in its other steps, such as tool calls."""
    output: str = ""
    """This is what the answer's code printed, with any traceback."""
    is_syntax: bool = False
    """It missed because code does not parse, though the check asks for more than that."""


@readonly
class Submission:
    """Holds an answer, as a check is given it."""

    text: str
    steps: Sequence[Step] = ()
    execute: Execute | None = None
    """It runs the answer's code. There is none unless the user has asked for that."""


class Check(ABC):
    @property
    @abstractmethod
    def description(self) -> str:
        """Describe it in a short phrase, such as "sentence 2: exactly 11 words"."""

    @property
    def is_syntax(self) -> bool:
        """Say whether a miss means that code or JSON does not parse."""
        return False

    @property
    def runs_code(self) -> bool:
        return False

    def run(self, answer: Submission | str) -> CheckResult:
        """Decide an answer, or abstain. Raises only SandboxFailed."""
        try:
            outcome = self.examine(Submission(answer) if isinstance(answer, str) else answer)
        except SandboxFailed:
            raise
        except Exception as error:  # one strange answer must not end a whole run
            return CheckResult(None, f"the check failed: {type(error).__name__}")
        return replace(
            outcome,
            detail=one_line(outcome.detail, 300),
            spans=first_spans(outcome.spans),
            excerpts=outcome.excerpts[:MOST_SPANS],
        )

    def examine(self, answer: Submission) -> CheckResult:
        if not answer.text.strip():
            return CheckResult(None, "the answer is empty")
        return self.decide(answer.text)

    @abstractmethod
    def decide(self, answer: str) -> CheckResult: ...


class SubmissionCheck(Check):
    """Needs more of an answer than its text, or is made of checks that may."""

    @abstractmethod
    def examine(self, answer: Submission) -> CheckResult: ...

    def decide(self, answer: str) -> CheckResult:
        return self.examine(Submission(answer))


class PassageCheck(Check):
    """Measures the prose of the whole answer, greeting and sign-off included.

    A first line that ends in a colon may only introduce the answer, so the check abstains where
    leaving that line out would change the verdict.
    """

    @abstractmethod
    def measure(self, passage: Passage) -> CheckResult: ...

    def decide(self, answer: str) -> CheckResult:
        whole = read_answer(answer)
        outcome = self.measure(whole)
        if (rest := whole.after_lead_in()) and (other := self.measure(rest)).met != outcome.met:
            detail = f"{outcome.detail}; without the first line, {other.detail}"
            return CheckResult(None, detail, other.spans or outcome.spans)
        return outcome


def agreed(first: CheckResult, *others: CheckResult) -> CheckResult:
    """Give the first outcome, but an abstention if another differs from it."""
    for other in others:
        if other.met != first.met:
            return replace(first, met=None, detail=f"{first.detail}; or else {other.detail}")
    return first


def first_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Give the first spans that are not empty, as many as are worth highlighting."""
    return tuple(islice((span for span in spans if span[0] < span[1]), MOST_SPANS))


def quoted(texts: Iterable[str], joiner: str = ", ") -> str:
    return joiner.join(f'"{one_line(text, 60)}"' for text in texts)
