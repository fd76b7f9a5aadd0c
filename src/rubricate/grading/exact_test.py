"""Runs Fisher's exact test, stratified so that each test is held only against itself."""

from collections.abc import Iterable
from functools import lru_cache
from math import comb
from typing import NamedTuple


class Count(NamedTuple):
    failed: int = 0
    runs: int = 0

    @property
    def rate(self) -> float:
        return self.failed / self.runs if self.runs else 0.0

    @staticmethod
    def total(counts: Iterable["Count"]) -> "Count":
        return Count(*map(sum, zip(*counts, strict=True)))


def chance_of_fall(strata: Iterable[tuple[Count, Count]]) -> float:
    """Give the chance that the second counts hold so few failures, if each pair has one rate."""
    pairs = list(strata)
    seen = sum(second.failed for _, second in pairs)
    chances = [1.0]
    for first, second in pairs:
        shares = _shares(first.failed + second.failed, first.runs, second.runs)
        joined = [0.0] * min(len(chances) + len(shares) - 1, seen + 1)
        for so_far, chance in enumerate(chances):
            for more, share in enumerate(shares[: len(joined) - so_far]):
                joined[so_far + more] += chance * share
        chances = joined
    return sum(chances)


@lru_cache(maxsize=4096)
def _shares(failed: int, first: int, second: int) -> tuple[float, ...]:
    """Give the chance that the second runs hold none of the failures, or one, and so on."""
    ways = comb(first + second, failed)
    held = range(min(failed, second) + 1)
    return tuple(comb(second, some) * comb(first, failed - some) / ways for some in held)
