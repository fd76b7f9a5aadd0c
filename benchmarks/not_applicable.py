"""Replays of the blind audit on a criterion that seldom applies.

Each figure is from 1,000 audits of 1,000 conversations. In the main case the criterion applies to
15% of them and is missed in 30% of those, and the judge calls a tenth of the misses N/A.
"""

import random
from collections.abc import Iterator
from statistics import fmean

from benchmarks.report import Row
from rubricate.core.claims import NA, Ruling
from rubricate.measure.population import Member, Population
from rubricate.measure.sampling import DESIGN, Stratum, plan, thinned_pace

REPLAYS, CONVERSATIONS, APPLIES = 1000, 1000, 0.15
SIZES = (50, 100, 200)
JUDGES = {
    "N/A on a tenth of misses": (0.3, 0.1),
    "the same, with rare misses": (0.08, 0.1),
    "the same, with common misses": (0.7, 0.1),
    "N/A on half of misses": (0.3, 0.5),
}
"""The share of misses where the criterion applies, and the share of them that the judge hides."""
_WRONG, _APPLIES_WRONGLY = 0.08, 0.01


def _conversation(chance: random.Random, misses: float, hidden: float) -> tuple[Ruling, Ruling]:
    """Give the truth, and what the judge says."""
    if chance.random() >= APPLIES:
        return NA, True if chance.random() < _APPLIES_WRONGLY else NA
    met = chance.random() >= misses
    if not met and chance.random() < hidden:
        return met, NA
    return met, met != (chance.random() < _WRONG)


def replay(seed: int, misses: float, hidden: float) -> list[tuple[bool, float, float, float]]:
    """Give, at each size: whether it holds the truth, its width, its error and the useful draws."""
    chance = random.Random(seed)
    pairs = {str(n): _conversation(chance, misses, hidden) for n in range(CONVERSATIONS)}
    true_rate = fmean(truth is True for truth, _ in pairs.values() if truth is not NA)
    pace = thinned_pace(("", said) for _, said in pairs.values())
    strata = {
        said: Stratum("m", said, False, design=DESIGN, thinned=pace if said is NA else None)
        for said in (True, False, NA)
    }
    draws = plan(((claim, strata[said]) for claim, (_, said) in pairs.items()), seed)
    population = Population(
        Member(claim, claim, "m", "", stratum.verdict, False, stratum, rank)
        for rank, claim, stratum in draws
    )
    found = []
    for size in SIZES:
        labels = {draw.claim_id: pairs[draw.claim_id][0] for draw in draws[:size]}
        rate = population.pass_rates(labels)[None].corrected
        assert rate is not None
        useful = fmean(label is not NA for label in labels.values())
        found.append(
            (rate.low <= true_rate <= rate.high, rate.width, rate.value - true_rate, useful)
        )
    return found


def measure() -> Iterator[Row]:
    for name, judge in JUDGES.items():
        replays = [replay(seed, *judge) for seed in range(REPLAYS)]
        for size, at_size in zip(SIZES, zip(*replays, strict=True), strict=True):
            holds, width, bias, useful = map(fmean, zip(*at_size, strict=True))
            detail = f"width {width:.0%}, bias {bias:+.1%}, it applies in {useful:.0%} of draws"
            measured = f"Per cent of intervals that hold the truth at {size} labels: {name}"
            yield Row(measured, 100 * holds, 93, detail, at_least=True)
