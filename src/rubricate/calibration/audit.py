"""The blind audit's strata, and the order in which it draws from them."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

UNSURE_PACE = 3
"""Judges err most where they split, so those strata are drawn this many times as fast."""

_SKIPS_ALLOWED, _SHARE_ALLOWED = 2, 0.05


@dataclass(frozen=True, slots=True)
class Stratum:
    model: str
    verdict: bool | None
    """The panel's, when the stratum was frozen."""
    split: bool
    bad_outcome: bool = False
    """The label that counts as a miss: True for criteria with a negative weight."""
    batch: int = 0
    """Criteria answered after the audit began have strata of their own."""

    @property
    def pace(self) -> int:
        return UNSURE_PACE if self.split or self.verdict is None else 1


class Draw(NamedTuple):
    rank: float
    claim_id: str
    stratum: Stratum


def stratum_of(
    model: str, panel: bool | None, split: bool, bad_outcome: bool = False, batch: int = 0
) -> Stratum:
    return Stratum(model, panel, split and panel is not None, bad_outcome, batch)


def plan(claims: Iterable[tuple[str, Stratum]], seed: int) -> list[Draw]:
    """Every claim in drawing order. However early one stops, each stratum has had its share.

    It depends on the claims' order and not on their ids, so a seed repeats on the same data.
    """
    members = defaultdict(list)
    for claim_id, stratum in claims:
        members[stratum].append(claim_id)
    chance = random.Random(seed)
    draws = []
    for stratum, ids in members.items():
        chance.shuffle(ids)
        offset, span = chance.random(), len(ids) * stratum.pace
        draws += [Draw((index + offset) / span, each, stratum) for index, each in enumerate(ids)]
    return sorted(draws, key=lambda draw: draw[:2])


def fair_length(answered: Sequence[bool]) -> int:
    """How far the order is still a random sample. Skipping more than a few draws is picking."""
    length = skipped = 0
    for count, is_answered in enumerate(answered, 1):
        skipped += not is_answered
        if skipped <= max(_SKIPS_ALLOWED, _SHARE_ALLOWED * count):
            length = count
    return length
