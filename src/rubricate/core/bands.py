"""The range of a test's score, and a suite's names for parts of it."""

from dataclasses import dataclass

TOP_SCORE = 5


@dataclass(frozen=True, slots=True)
class Band:
    """A name for the scores from `low` to `high`."""

    name: str
    low: float
    high: float
