"""What an audit's labels say of the criteria that were not drawn.

In each stratum the passes among the undrawn are beta-binomial, with Jeffreys' prior. The quantiles
of their sum come from its first three moments, so the cost does not grow with the session.

A rate is out of the criteria that apply. Where their number is uncertain too, the moments are those
of the ratio's linear approximation.

Each end of the interval allows for half a miss, or half a pass, among the draws that the judges
called N/A.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import ceil, copysign, floor, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

from rubricate.core.claims import NA
from rubricate.core.readonly import readonly
from rubricate.grading.statistics import Interval, Z, too_few
from rubricate.measure.sampling import Stratum

MOST_UNSAMPLED = 0.25
_PRIOR_DOUBT = 0.15
"""Priors pull two models' rates unequally, so each end of a difference leans them its own way."""
_ERROR_PRIOR = 0.25
"""Errors are rare, so Jeffreys' half an error in each stratum would add up to an overcount."""
_HIDDEN_PRIOR = 0.5
"""Jeffreys' half a miss, or half a pass, among what the judges called N/A."""


@readonly
class StratumCount:
    stratum: Stratum
    size: int
    drawn: float = 0
    passed: float = 0
    undecided: float = 0
    """Drawn besides, with no label: the grader could not tell, or the graders are tied."""
    not_applicable: float = 0
    """Those of `drawn` that were labelled N/A."""


@readonly
class Known:
    """Criteria that a written check decided. They are not drawn."""

    size: int = 0
    passed: int = 0
    not_applicable: int = 0

    @property
    def applying(self) -> int:
        return self.size - self.not_applicable


class Sample(NamedTuple):
    counts: Sequence[StratumCount]
    known: Known = Known()


def pooled(counts: Iterable[StratumCount]) -> list[StratumCount]:
    """Take like strata of different models as one, so that their priors don't add up to a bias."""
    groups = defaultdict(list)
    for c in counts:
        groups[replace(c.stratum, model="")].append(
            (c.size, c.drawn, c.passed, c.undecided, c.not_applicable)
        )
    return [
        StratumCount(stratum, *map(sum, zip(*rows, strict=True)))
        for stratum, rows in groups.items()
    ]


def no_estimate(counts: Sequence[StratumCount], known: Known) -> str | None:
    """Say why there is no figure, if there is none."""
    size, drawn = sum(c.size for c in counts), int(sum(c.drawn for c in counts))
    if not size + known.size:
        return "nothing has been answered"
    applying = drawn - int(sum(c.not_applicable for c in counts))
    if drawn == size:
        return None if applying + known.applying else "it applies to no answer"
    if reason := too_few(applying):
        return f"the audit has {reason}{' where it applies' if applying < drawn else ''}"
    if sum(c.size for c in counts if not c.drawn) > MOST_UNSAMPLED * size:
        return "a large stratum has no audit label yet"
    return None


@readonly
class _Passes:
    """How many criteria pass: those that are sure to, and the moments of the rest."""

    total: float
    """How many criteria are expected to apply."""
    sure: float
    undrawn: float
    ruled_out: float
    """How many of the undrawn are expected not to apply."""
    mean: float
    variance: float
    third: float

    @property
    def share(self) -> float:
        return (self.sure + self.mean) / self.total

    def at(self, z: float) -> float:
        """Give the count at the quantile where a normal distribution has `z`."""
        count = self.sure + self.mean + _deviation(z, self.variance, self.third)
        scale = self.total / (self.total + self.ruled_out)
        return max(self.sure * scale, min((self.sure + self.undrawn) * scale, count))


class _Undrawn(NamedTuple):
    """The rest of one stratum, with the chances that one of them passes and misses."""

    size: float
    weight: float
    """The labels behind those chances, with the prior as one more."""
    passing: float
    missing: float


def _passes(
    sample: Sample,
    undecided_pass: bool | None = None,
    prior: float = 0.5,
    *,
    of_errors: bool = False,
) -> _Passes:
    """Undecided draws are taken to pass or to miss, or with None to be like the others.

    What a judge's N/A may hide is taken the same way, or with None to be as its labels show.
    """
    counts, known = sample
    sure: float = known.passed
    rests, ruled_out = [], 0.0
    for count in counts:
        drawn = count.drawn + (0 if undecided_pass is None else count.undecided)
        passed = count.passed + (count.undecided if undecided_pass else 0)
        weight, applies, passes = drawn + 1, 1.0, prior
        if count.stratum.verdict is NA and not of_errors:
            applies = 0 if undecided_pass is None else _HIDDEN_PRIOR
            passes = applies if undecided_pass else 0
        passing = (passed + passes) / weight
        neither = (count.not_applicable + 1 - applies) / weight
        rests.append(_Undrawn(count.size - drawn, weight, passing, 1 - passing - neither))
        sure += passed
        ruled_out += (count.size - drawn) * neither
    total = known.applying + sum(c.size - c.not_applicable for c in counts) - ruled_out or 1
    mean = sum(rest.size * rest.passing for rest in rests)
    rate, variance, third = (sure + mean) / total, 0.0, 0.0
    for size, weight, passing, missing in rests:
        # A pass moves the count by 1 - rate, a miss by -rate, and N/A by nothing.
        moves = ((passing, 1 - rate), (missing, -rate), (1 - passing - missing, 0))
        centre = sum(chance * move for chance, move in moves)
        second, skew = (sum(c * (move - centre) ** n for c, move in moves) for n in (2, 3))
        spread = size * (weight + size) / (weight + 1)
        variance += spread * second
        third += spread * skew * (weight + 2 * size) / (weight + 2)
    return _Passes(total, sure, sum(rest.size for rest in rests), ruled_out, mean, variance, third)


def _deviation(z: float, variance: float, third: float) -> float:
    """Say how far a quantile lies from the mean, by the Wilson-Hilferty approximation."""
    skew = third / variance**1.5 if variance else 0.0
    if abs(skew) < 1e-6:
        return z * sqrt(variance)
    return sqrt(variance) * 2 / skew * (max(0, 1 + skew * z / 6 - skew**2 / 36) ** 3 - 1)


def estimate(counts: Sequence[StratumCount], known: Known) -> Interval:
    """Estimate the pass rate. With everything labelled, the interval is the exact figure.

    Undecided draws are no random sample, so the interval allows for either label on all of them.
    """
    sample = Sample(counts, known)
    worst, best = _passes(sample, False), _passes(sample, True)
    low, high = floor(worst.at(-Z)) / worst.total, min(1, ceil(best.at(Z)) / best.total)
    return Interval(_passes(sample).share, low, high)


def corrected_difference(base: Sample, other: Sample, by_chance: float) -> Interval:
    """Give one pass rate less another. Their labels were drawn apart, so their moments add.

    `by_chance` is how far the choice of tests alone could move it, which no label can narrow.
    """

    def end(z: float) -> float:
        lean = copysign(_PRIOR_DOUBT, z)
        less, more = _passes(base, z < 0, 0.5 - lean), _passes(other, z > 0, 0.5 + lean)
        variance = more.variance / more.total**2 + less.variance / less.total**2
        third = more.third / more.total**3 - less.third / less.total**3
        reach = hypot(_deviation(z, variance, third), by_chance)
        return more.share - less.share + (reach if z > 0 else -reach)

    return Interval(_passes(other).share - _passes(base).share, max(-1, end(-Z)), min(1, end(Z)))


def errors_left(errors: Sequence[StratumCount], found: int, unreviewed: int) -> Interval:
    """Estimate how many unreviewed verdicts are wrong. In `errors`, those count as `passed`.

    A person who picks verdicts finds errors first, so those labels are no sample. They are only
    subtracted: `found` is every error that is known, drawn or picked, and the total is no less.
    """
    normal = NormalDist()

    def left(wrong: _Passes, quantile: float) -> float:
        steps = range(-400, 400)
        least = bisect_left(steps, True, key=lambda step: wrong.at(step / 100) >= found - 0.5)
        ruled_out = normal.cdf((steps.start + least) / 100)
        z = normal.inv_cdf(ruled_out + (1 - ruled_out) * quantile)
        return max(0, min(unreviewed, wrong.at(z) - found))

    sample = Sample(errors)
    return Interval(
        round(left(_passes(sample, None, _ERROR_PRIOR, of_errors=True), 0.5)),
        floor(left(_passes(sample, False, _ERROR_PRIOR, of_errors=True), 0.025)),
        ceil(left(_passes(sample, True, of_errors=True), 0.975)),
    )


def labels_needed(counts: Sequence[StratumCount], known: Known, width: float) -> int:
    """Say about how many more labels make the interval this narrow, if the rates so far hold."""
    slowest = min((c.stratum.pace for c in counts), default=1)

    def after(progress: int) -> list[StratumCount]:
        grown = []
        for c in counts:
            due = c.size * c.stratum.pace / slowest * progress / steps
            drawn = min(c.size - c.undecided, max(c.drawn, due))
            applies = c.stratum.verdict is not NA
            more = (drawn - c.drawn) / (c.drawn + 1)
            passed = c.passed + (c.passed + applies / 2) * more
            neither = c.not_applicable + (c.not_applicable + 1 - applies) * more
            grown.append(replace(c, drawn=drawn, passed=passed, not_applicable=neither))
        return grown

    steps = 2**14
    enough = bisect_left(
        range(steps), True, key=lambda at: estimate(after(at), known).width <= width
    )
    return ceil(sum(c.drawn for c in after(enough)) - sum(c.drawn for c in counts))
