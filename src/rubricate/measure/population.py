"""A session's criteria as its audit sees them, and the figures that blind labels give for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from rubricate.core.claims import NA, Ruling
from rubricate.core.readonly import readonly
from rubricate.grading.rates import Outcomes
from rubricate.grading.statistics import Interval
from rubricate.measure.estimates import (
    Known,
    Sample,
    StratumCount,
    errors_left,
    estimate,
    no_estimate,
    pooled,
)
from rubricate.measure.sampling import FIRST_DESIGN, Stratum, fair_count

BlindLabels = Mapping[str, Ruling | None]
"""Each claim's id has its label, or None where the grader could not tell or graders are tied."""
_Cell = tuple[str, Stratum | None, Ruling | None]
"""Members are counted by their model, their stratum, and whether the machine passes them."""


class Member(NamedTuple):
    """One live criterion of one current answer."""

    claim_id: str
    result_id: str
    model: str
    criterion_id: str
    machine: Ruling | None
    bad_outcome: bool
    stratum: Stratum | None
    """None where a written check decided it, so that it is known."""
    rank: float | None = None
    """Its place in the drawing order, if the audit has reached this answer."""
    outcome: str | None = None
    """As it now stands, with any person's verdict: "passed", "missed" or "undecided"."""
    reviewed: bool = False
    optional: bool = False
    """To leave it unmet is neither a pass nor a miss, as with N/A."""

    def passes(self, said: Ruling | None) -> Ruling | None:
        """Say whether a verdict on it is a pass, unless that is N/A or no verdict."""
        if said is False and self.optional:
            return NA
        return said != self.bad_outcome if isinstance(said, bool) else said

    @property
    def batch(self) -> int:
        return self.stratum.batch if self.stratum else 0

    @property
    def is_unreviewed(self) -> bool:
        """Say whether its verdict rests on a judge or a derived check alone."""
        return self.stratum is not None and not self.reviewed and self.machine is not None


@readonly
class PassRate:
    machine: Outcomes
    """What the checks and judges said."""
    sample: Sample
    waiting: int = 0
    """Blind labels that will count once the draws before them are answered."""

    @property
    def reason(self) -> str | None:
        return no_estimate(*self.sample)

    @property
    def corrected(self) -> Interval | None:
        return None if self.reason else estimate(*self.sample)

    @property
    def audited(self) -> int:
        return int(sum(count.drawn for count in self.sample.counts))

    @property
    def undecided(self) -> int:
        return int(sum(count.undecided for count in self.sample.counts))

    @property
    def by_labels(self) -> Interval | None:
        """Give the corrected rate, unless written checks alone decide it."""
        return self.corrected if self.audited else None


@readonly
class WrongVerdicts:
    """How many verdicts are wrong, among those that no person has looked at."""

    unreviewed: int
    count: Interval | None
    reason: str | None


class Population:
    """Its members are read once, here. After that, a figure costs only as much as its labels."""

    def __init__(self, members: Iterable[Member]) -> None:
        self.members = {member.claim_id: member for member in members}
        planned = (m for m in self.members.values() if m.stratum and m.rank is not None)
        self.order = sorted(planned, key=lambda member: (member.rank, member.claim_id))
        self._places: dict[str, tuple[int, int]] = {}
        lengths = Counter[int]()
        for member in self.order:
            self._places[member.claim_id] = member.batch, lengths[member.batch]
            lengths[member.batch] += 1
        self._cells = _cells(self.members.values())

    def upcoming(self, labels: BlindLabels, count: int) -> list[str]:
        return list(islice((m.claim_id for m in self.order if m.claim_id not in labels), count))

    def fair(self, labels: BlindLabels) -> dict[str, Ruling | None]:
        """Keep the labels that count: those before too many draws were skipped."""
        batches = defaultdict(list)
        for claim in labels.keys() & self._places.keys():
            batch, place = self._places[claim]
            batches[batch].append((place, claim))
        fair: dict[str, Ruling | None] = {}
        for answered in map(sorted, batches.values()):
            counting = answered[: fair_count([place for place, _ in answered])]
            fair |= {claim: labels[claim] for _, claim in counting}
        return fair

    def weights(self, labels: BlindLabels) -> dict[str, float]:
        """Say how many criteria each label stands for, scaled to a mean of 1. Undecided is 0."""
        fair = self.fair(labels)
        counts = {c.stratum: c for c in self._rate(self._cells, fair).sample.counts if c.drawn}
        scale = sum(c.drawn for c in counts.values()) / (sum(c.size for c in counts.values()) or 1)
        weights = dict.fromkeys(fair, 0.0)
        for claim, met in fair.items():
            if met is not None and (stratum := self.members[claim].stratum):
                weights[claim] = scale * counts[stratum].size / counts[stratum].drawn
        return weights

    def pass_rates(self, labels: BlindLabels) -> dict[str | None, PassRate]:
        """Give each model's rate, and under None that of all of them together."""
        fair = self.fair(labels)
        overall = self._rate(self._cells, fair)
        sample = Sample(pooled(overall.sample.counts), overall.sample.known)
        waiting = len(labels.keys() & self._places.keys()) - len(fair)
        rates: dict[str | None, PassRate] = {None: PassRate(overall.machine, sample, waiting)}
        for model in sorted({model for model, *_ in self._cells}):
            cells = {cell: size for cell, size in self._cells.items() if cell[0] == model}
            own = {claim: met for claim, met in fair.items() if self.members[claim].model == model}
            rates[model] = self._rate(cells, own)
        return rates

    def _rate(self, cells: Mapping[_Cell, int], fair: BlindLabels) -> PassRate:
        return _pass_rate(cells, [(self.members[claim], met) for claim, met in fair.items()])

    def wrong_verdicts(self, labels: BlindLabels, reviewed: BlindLabels) -> WrongVerdicts:
        """`reviewed` holds every verdict that a person gave with a look, blind or not."""
        decided = {c: m for c, m in self.members.items() if m.stratum and m.machine is not None}
        errors = [
            (decided[claim], None if met is None else met != decided[claim].machine)
            for claim, met in self.fair(labels).items()
            if claim in decided
        ]
        counts = pooled(_counts(Counter(m.stratum for m in decided.values() if m.stratum), errors))
        said = {**reviewed, **{claim: met for claim, met in labels.items() if met is not None}}
        wrong = [met != decided[claim].machine for claim, met in said.items() if claim in decided]
        unreviewed = len(decided) - len(wrong)
        if not unreviewed:
            return WrongVerdicts(0, Interval(0, 0, 0), None)
        reason = no_estimate(counts, Known())
        count = None if reason else errors_left(counts, sum(wrong), unreviewed)
        return WrongVerdicts(unreviewed, count, reason)


def pass_rate(members: Sequence[Member], fair: BlindLabels) -> PassRate:
    """Give the rate for part of one model's criteria, chosen without regard to their labels."""
    labelled = [(m, fair[m.claim_id]) for m in members if m.claim_id in fair]
    return _pass_rate(_cells(members), labelled)


def _cells(members: Iterable[Member]) -> Counter[_Cell]:
    return Counter((m.model, m.stratum, m.passes(m.machine)) for m in members)


def _pass_rate(
    cells: Mapping[_Cell, int], labels: Iterable[tuple[Member, Ruling | None]]
) -> PassRate:
    sizes, known, judged = Counter[Stratum](), Counter[Ruling | None](), Counter[Ruling | None]()
    for (_, stratum, passed), size in cells.items():
        judged[passed] += size
        if stratum:
            sizes[stratum] += size
        else:
            known[passed] += size
    passes = [(m, m.passes(met)) for m, met in labels]
    return PassRate(
        Outcomes(judged[True], judged[False], judged[None], judged[NA]),
        Sample(_counts(sizes, passes), Known(known.total(), known[True], known[NA])),
    )


def _counts(
    sizes: Mapping[Stratum, int], outcomes: Iterable[tuple[Member, Ruling | None]]
) -> list[StratumCount]:
    seen = Counter((member.stratum, outcome) for member, outcome in outcomes)
    return [
        StratumCount(
            stratum,
            size,
            drawn=seen[stratum, True] + seen[stratum, False] + seen[stratum, NA],
            passed=seen[stratum, True],
            undecided=0 if stratum.design == FIRST_DESIGN else seen[stratum, None],
            not_applicable=seen[stratum, NA],
        )
        for stratum, size in sizes.items()
    ]
