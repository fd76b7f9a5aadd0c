"""Compares how many of something an answer has with how many a check allows."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from rubricate.core.readonly import readonly
from rubricate.core.text import Span, counted
from rubricate.grading.checks.base import CheckResult, PassageCheck, first_spans
from rubricate.grading.checks.passage import Passage


class CountRange(NamedTuple):
    """Holds the least and the most that a fair count could give."""

    low: int
    high: int
    spans: tuple[Span, ...] = ()
    remark: str = ""
    """It is said in place of a range so wide that it would tell a person nothing."""

    @classmethod
    def of(cls, sure: Iterable[Span], doubtful: Iterable[Span] = ()) -> "CountRange":
        sure, doubtful = list(sure), list(doubtful)
        return cls(len(sure), len(sure) + len(doubtful), first_spans(sure or doubtful))


@readonly
class Unit:
    """Names and counts one kind of thing, such as words or links."""

    name: str
    tally: Callable[[Passage], CountRange]


@readonly
class Bounds:
    """Holds the counts that a check allows. Both ends are included."""

    least: int = 0
    most: int | None = None

    def of(self, noun: str) -> str:
        """Word the bounds, as in "exactly 1 word" or "at most 5 lines"."""
        last = self.least if self.most is None else self.most
        exactly = "exactly " if self.least == self.most else ""
        return f"{exactly}{self} {noun}{'' if last == 1 else 's'}"

    def judge(self, tally: CountRange, noun: str) -> CheckResult:
        """Decide whether a count is allowed, or abstain where that depends on how one counts."""
        most = tally.high if self.most is None else self.most
        met: bool | None = self.least <= tally.low and tally.high <= most
        if not met and self.least <= tally.high and tally.low <= most:
            met = None
        found = counted(tally.high, noun)
        if tally.low != tally.high:
            found = f"{tally.low:,} to {found}, depending on what counts"
        if tally.remark:
            return CheckResult(met, f"{tally.remark}, needs {self.of(noun)}")
        return CheckResult(met, found if met else f"{found}, needs {self}", tally.spans)

    def __str__(self) -> str:
        if self.most is None:
            return f"at least {self.least:,}"
        if self.least == self.most:
            return f"{self.least:,}"
        return f"{self.least:,} to {self.most:,}" if self.least else f"at most {self.most:,}"


@readonly(slots=False)
class UnitCount(PassageCheck):
    unit: Unit
    bounds: Bounds

    @property
    def description(self) -> str:
        return self.bounds.of(self.unit.name)

    def measure(self, passage: Passage) -> CheckResult:
        return self.bounds.judge(self.unit.tally(passage), self.unit.name)
