"""The blind audit's strata, and the order in which it draws from them.

A stratum is the criteria of one model and verdict that were decided in the same way. Those likelier
to hold errors are drawn faster. The strata and the order are stored, so they are the same in every
copy of a session, and later answers get strata of their own.

Every model's answer to a drawn criterion is asked, since a hard test is hard for them all. In
simulations with 100 labels, that showed the right winner in 66% of audits, against 54% with answers
drawn apart.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rubricate.core.claims import NA, Ruling
from rubricate.core.readonly import readonly
from rubricate.grading.signs import Sign

FIRST_DESIGN, DESIGN = 1, 2
"""An audit keeps the design that it began with. The first took every check's word as known."""

_SKIPS_ALLOWED, _SHARE_ALLOWED = 2, 0.05
_NA_FOR_EACH_OTHER = 2 / 3
_CONTESTED = frozenset((Sign.SPLIT, Sign.CHECK_AGAINST_ALL, Sign.CHECK_AGAINST_MOST))
_OVERLAP_DISSENTS = frozenset((Sign.MET_WITHOUT_OVERLAP, Sign.MISSED_WITH_OVERLAP))


@readonly
class Stratum:
    model: str
    verdict: Ruling | None
    """The check's or the panel's when it was frozen. An unmet optional criterion counts as N/A."""
    split: bool
    bad_outcome: bool = False
    """The label that counts as a miss: True for criteria with a negative weight."""
    batch: int = 0
    """Criteria answered after the audit began have strata of their own."""
    checked: bool = False
    design: int = FIRST_DESIGN
    thinned: float | None = None
    """Where the judges said N/A, the pace that `thinned_pace` gave."""
    rated: bool = False
    """Its criteria have scales. All of these are drawn at one pace, so they need no weights."""
    rating: float | None = None

    @property
    def pace(self) -> float:
        """Say how fast it is drawn from. A label tells most where the verdicts are least sure."""
        if self.rated:
            return 1
        if self.thinned:
            return self.thinned
        if self.checked:
            return 4 if self.split else 0.6
        if self.split or self.verdict is None:
            return 3 if self.design == FIRST_DESIGN else 1.25
        return 1

    @property
    def paired_pace(self) -> float:
        """Give its pace where models are compared. A slight hurry gains less than a whole pair."""
        return 1 if 1 < self.pace < 2 else self.pace


class Draw(NamedTuple):
    rank: float
    claim_id: str
    stratum: Stratum


def is_split(signs: Collection[str], design: int) -> bool:
    """Say whether anyone dissents. Beside a lone judge, overlap with the reference has a vote."""
    if design != FIRST_DESIGN and Sign.LONE_JUDGE in signs:
        return not _OVERLAP_DISSENTS.isdisjoint(signs)
    return not _CONTESTED.isdisjoint(signs)


def thinned_pace(verdicts: Iterable[tuple[str, Ruling | None]]) -> float:
    """Give the pace for N/A at which most of each criterion's draws are where it applies.

    Each verdict comes with its criterion's id. N/A is still drawn, since it can hide a miss.
    """
    counts = Counter((criterion, verdict is NA) for criterion, verdict in verdicts)
    paces = (
        _NA_FOR_EACH_OTHER * counts[criterion, False] / count
        for (criterion, is_na), count in counts.items()
        if is_na and counts[criterion, False]
    )
    return min((1.0, *paces))


def plan(
    claims: Iterable[tuple[str, Stratum]], seed: int, questions: Mapping[str, Hashable] = {}
) -> list[Draw]:
    """Put every claim in drawing order. However early one stops, each stratum has had its share.

    Claims with the same question, which are several models' answers to it, are drawn together. The
    order depends on the claims' order and not on their ids, so a seed repeats on the same data.
    """
    asked: dict[Hashable, list[tuple[str, Stratum]]] = defaultdict(list)
    for claim_id, stratum in claims:
        asked[questions.get(claim_id, claim_id)].append((claim_id, stratum))
    alike = defaultdict(list)
    for together in asked.values():
        alike[tuple(stratum for _, stratum in together)].append(together)
    is_paired = any(len(strata) > 1 for strata in alike)
    chance = random.Random(seed)
    draws = []
    for group in alike.values():
        chance.shuffle(group)
        offset = chance.random()
        for index, together in enumerate(group):
            for claim_id, stratum in together:
                span = len(group) * (stratum.paired_pace if is_paired else stratum.pace)
                # A fixed order within a pair would give the models away.
                nudge = chance.random() * 1e-12 if is_paired else 0
                draws.append(Draw((index + offset) / span + nudge, claim_id, stratum))
    return sorted(draws, key=lambda draw: draw[:2])


def fair_count(places: Sequence[int]) -> int:
    """Count the answered draws that are a random sample, given their rising places in the order.

    Skipping more than a few draws is picking.
    """
    return max(
        (
            answered
            for answered, place in enumerate(places, 1)
            if place + 1 - answered <= max(_SKIPS_ALLOWED, _SHARE_ALLOWED * (place + 1))
        ),
        default=0,
    )
