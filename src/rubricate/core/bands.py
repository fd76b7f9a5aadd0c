"""The range of a test's score, and a suite's names for parts of it."""

from rubricate.core.readonly import readonly

TOP_SCORE = 5


@readonly
class Band:
    """A name for the scores from `low` to `high`."""

    name: str
    low: float
    high: float
