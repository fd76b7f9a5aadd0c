"""Models side by side: who is ahead, by how much, and on which tests and criteria."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Literal, NamedTuple

from rubricate.core.bands import TOP_SCORE
from rubricate.core.claims import NA
from rubricate.core.readonly import readonly
from rubricate.core.sessions import ScoreRange, Tally
from rubricate.grading.rates import Outcomes
from rubricate.grading.statistics import Interval, bounded_mean, paired
from rubricate.measure.estimates import corrected_difference
from rubricate.measure.paired import paired_difference
from rubricate.measure.population import BlindLabels, Member, PassRate, pass_rate


@readonly
class ComparedModel:
    """One model in one session."""

    label: str
    session_id: str
    model: str
    tally: Tally
    categories: Mapping[str, Tally]
    identity: str | None = None
    """Which model and settings it is, where its label does not say."""


@dataclass(slots=True)
class ComparedRuns:
    """One model's repeats of one test, on the criteria that every model's test has."""

    result_ids: list[str] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)
    ranges: list[ScoreRange] = field(default_factory=list)
    """One for each score, and for each repeat that lacks one only for a tie or a failed judge."""
    criteria: list[Member] = field(default_factory=list)
    system: str | None = None
    rulings: int = 0
    """The judges' unreviewed rulings on whole answers, which cap or raise these scores."""

    @property
    def range(self) -> ScoreRange | None:
        return _mean_range(self.ranges)

    @property
    def flaky(self) -> bool:
        return len(set(self.scores)) > 1


_Pair = tuple[ComparedRuns, ComparedRuns]


@readonly
class ComparedTest:
    test: str
    title: str
    category: str | None
    cells: Sequence[ComparedRuns]
    unshared: int = 0
    """How many criteria are left out, because some model's test lacks them."""


@readonly
class CriterionChange:
    text: str
    base: Outcomes
    other: Outcomes

    @property
    def change(self) -> float:
        return self.other.passed / self.other.decided - self.base.passed / self.base.decided

    @property
    def answers_moved(self) -> int:
        return round(abs(self.change) * min(self.base.decided, self.other.decided))


@readonly
class Difference:
    """`other` less `base`, over the tests and criteria that they share."""

    base: ComparedModel
    other: ComparedModel
    tests: int
    interval: Interval | None
    """In points of score."""
    corrected: Interval | None
    """In pass rate, by the audit. Without it, `reason` says why."""
    reason: str | None
    audited: int
    unreviewed: int
    """Verdicts that rest on a judge or a derived check alone, out of `verdicts`."""
    verdicts: int
    judged: bool
    """Some of those rest on a judge."""
    rulings: int
    """How many of those are rulings on a whole answer, which no audit draws."""
    improved: list[str]
    regressed: list[str]
    criteria: list[CriterionChange]
    """The greatest fall first."""
    systems: tuple[str, str] | None
    """The two system prompts, on the first test where they differ."""

    @property
    def rests_on(self) -> Literal["labels", "judge", "checks"]:
        """Only labels make a winner. A check written in the suite is as good as a label."""
        if self.corrected or not self.unreviewed:
            return "labels"
        return "judge" if self.judged else "checks"

    @property
    def winner(self) -> ComparedModel | None:
        """A judge may favour one model, so the audit outranks the scores."""
        interval = self.corrected or self.interval
        if interval is None or interval.low <= 0 <= interval.high:
            return None
        return self.other if interval.low > 0 else self.base


class Standing(NamedTuple):
    score: ScoreRange | None
    corrected: Interval | None
    audited: int


@readonly(slots=False)
class Comparison:
    columns: Sequence[ComparedModel]
    rows: Sequence[ComparedTest]
    labels: BlindLabels = field(default_factory=dict)
    """The audit labels that count."""
    wordings: Mapping[str, str] = field(default_factory=dict)
    """By criterion id."""
    _differences: dict[tuple[int, int], Difference] = field(default_factory=dict)

    @cached_property
    def shared(self) -> list[ComparedTest]:
        """List the tests that all scored models have a score for, so failing one gains nothing."""
        scored = [i for i in range(len(self.columns)) if any(r.cells[i].ranges for r in self.rows)]
        return [row for row in self.rows if scored and all(row.cells[i].ranges for i in scored)]

    @cached_property
    def standings(self) -> list[Standing]:
        """Give each model's figures over the shared tests or, with none shared, over its own."""
        standings = []
        for index in range(len(self.columns)):
            cells = [row.cells[index] for row in self.shared or self.rows]
            rate = self._pass_rate(cells)
            standings.append(Standing(_average(cells), rate.by_labels, rate.audited))
        return standings

    def by_category(self) -> dict[str, list[ScoreRange | None]]:
        """Give each model's average, over the same tests as its standing."""
        if not any(row.category for row in self.rows):
            return {}
        groups = defaultdict(list)
        for row in self.shared or self.rows:
            groups[row.category or "(none)"].append(row.cells)
        return {name: list(map(_average, zip(*rows, strict=True))) for name, rows in groups.items()}

    @property
    def why_unranked(self) -> str | None:
        """Averages over different tests say nothing of which model is ahead."""
        scored = sum(standing.score is not None for standing in self.standings)
        if scored < 2:
            return "only one model has a score" if scored else "no answer has a score"
        if self.shared:
            return None
        return f"no test has a score from {'both models' if scored == 2 else 'every model'}"

    def ranking(self) -> list[int]:
        """Put the highest first, by the audit if it covers every model. Unranked, they stay put."""
        if self.why_unranked:
            return list(range(len(self.columns)))
        audited = all(each.corrected for each in self.standings if each.score)

        def merit(index: int) -> float:
            score, corrected, _ = self.standings[index]
            if audited and corrected:
                return corrected.value
            return score.middle if score else -1

        return sorted(range(len(self.columns)), key=merit, reverse=True)

    def differences(self) -> list[Difference]:
        """Measure every model against the first, and against the best."""
        best = self.ranking()[0]
        others = range(1, len(self.columns))
        pairs = [(0, other) for other in others]
        pairs += [(other, best) for other in others if best not in (0, other)]
        return [self.difference(*pair) for pair in pairs]

    def difference(self, base: int, other: int) -> Difference:
        if (base, other) not in self._differences:
            self._differences[base, other] = self._measure(base, other)
        return self._differences[base, other]

    def _measure(self, base: int, other: int) -> Difference:
        """Repeats are averaged first: it is tests that are independent, not runs or criteria."""
        changes = [
            (row.test, round(after.low - before.high, 9), round(after.high - before.low, 9))
            for row in self.rows
            if (before := row.cells[base].range) and (after := row.cells[other].range)
        ]
        cells = [(row.cells[base], row.cells[other]) for row in self.rows]
        pairs = [pair for pair in cells if pair[0].criteria and pair[1].criteria]
        rates = [self._pass_rate([pair[side] for pair in pairs]) for side in (0, 1)]
        reason, corrected = _no_correction(rates, len(pairs)), None
        if reason is None:
            chance = _by_chance(pairs, self.labels)
            sides = [(a.criteria, b.criteria) for a, b in pairs]
            corrected = paired_difference(sides, self.labels, chance)
            corrected = corrected or corrected_difference(rates[0].sample, rates[1].sample, chance)
        members = [member for pair in pairs for runs in pair for member in runs.criteria]
        unchecked = [m.stratum for m in members if m.stratum and m.is_unreviewed]
        rulings = sum(runs.rulings for pair in pairs for runs in pair)
        systems = (
            (a.system or "", b.system or "") for a, b in cells if a.result_ids and b.result_ids
        )
        return Difference(
            base=self.columns[base],
            other=self.columns[other],
            tests=len(changes),
            interval=score_difference([change[1:] for change in changes]),
            corrected=corrected,
            reason=reason,
            audited=sum(rate.audited for rate in rates),
            unreviewed=len(unchecked) + rulings,
            verdicts=len(members) + rulings,
            judged=bool(rulings) or not all(stratum.checked for stratum in unchecked),
            rulings=rulings,
            improved=[test for test, least, _ in changes if least > 0],
            regressed=[test for test, _, most in changes if most < 0],
            criteria=self._criteria(pairs),
            systems=next((pair for pair in systems if pair[0] != pair[1]), None),
        )

    def _pass_rate(self, cells: Sequence[ComparedRuns]) -> PassRate:
        return pass_rate([member for runs in cells for member in runs.criteria], self.labels)

    def _criteria(self, pairs: Sequence[_Pair]) -> list[CriterionChange]:
        seen: dict[str, Counter[tuple[int, str | None]]] = defaultdict(Counter)
        for pair in pairs:
            for side, runs in enumerate(pair):
                for member in runs.criteria:
                    seen[member.criterion_id][side, member.outcome] += 1
        changes = []
        for criterion, n in seen.items():
            base, other = (Outcomes(n[side, "passed"], n[side, "missed"]) for side in (0, 1))
            if base.decided and other.decided:
                changes.append(CriterionChange(self.wordings[criterion], base, other))
        return sorted(changes, key=lambda each: each.change)


def score_difference(changes: Sequence[tuple[float, float]]) -> Interval | None:
    """Give the mean change, from the least and the most that each test may have changed by."""
    least, most = (bounded_mean([change[end] for change in changes], TOP_SCORE) for end in (0, 1))
    return least and most and Interval((least.value + most.value) / 2, least.low, most.high)


def _by_chance(pairs: Sequence[_Pair], labels: BlindLabels) -> float:
    """Say how far a difference in pass rate may be from that on other tests of the same kind."""

    def share(runs: ComparedRuns) -> float:
        said = (m.passes(labels.get(m.claim_id, m.machine)) for m in runs.criteria)
        passes = [0.5 if passed is None else passed for passed in said if passed is not NA]
        return fmean(passes) if passes else 1

    spread = paired(
        [share(other) - share(base) for base, other in pairs],
        [len(base.criteria) + len(other.criteria) for base, other in pairs],
    )
    return spread.width / 2 if spread else 2


def _no_correction(rates: Sequence[PassRate], tests: int) -> str | None:
    if not tests:
        return "they share no answered test"
    if not any(rate.audited for rate in rates):
        return "the audit has no labels yet"
    return next((f"for one model, {rate.reason}" for rate in rates if rate.reason), None)


def _average(cells: Sequence[ComparedRuns]) -> ScoreRange | None:
    return _mean_range([each for runs in cells if (each := runs.range)])


def _mean_range(ranges: Sequence[ScoreRange]) -> ScoreRange | None:
    if len(ranges) < 2:
        return ranges[0] if ranges else None
    return ScoreRange(fmean(each.low for each in ranges), fmean(each.high for each in ranges))
