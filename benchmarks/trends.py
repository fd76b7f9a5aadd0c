"""How often a project's conclusions are right. Coin tosses stand in for the verdicts.

It simulates ten criteria and 200 conversations a week, for 500 to 2,000 weeks a figure. A good
judge finds 90% of misses and wrongly fails 2% of passes, and a noisy one fails 10%.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

from benchmarks.report import Row, show
from rubricate.grading.statistics import Interval
from rubricate.grading.trust import Hits
from rubricate.measure.estimates import Known, StratumCount, estimate
from rubricate.measure.sampling import DESIGN, Stratum
from rubricate.trends.changes import (
    SPOT_CHECK_LABELS,
    Contrast,
    JudgeRecord,
    changes,
    has_slipped,
    life,
)
from rubricate.trends.points import Counts, Point, Slice

WEEKS, CONVERSATIONS, CRITERIA = 2000, 200, 10
EARLIER_LABELS = 200

Verdicts = list[tuple[bool, bool]]
"""Whether each conversation misses the criterion, and whether the judge says so."""


@dataclass(frozen=True)
class Judge:
    catches: float
    """The share of misses that it finds."""
    false_alarms: float

    def week(self, random: Random, rate: float, count: int = CONVERSATIONS) -> Verdicts:
        truths = [random.random() < rate for _ in range(count)]
        return [(t, random.random() < (self.catches if t else self.false_alarms)) for t in truths]


EXACT, GOOD, NOISY = Judge(1, 0), Judge(0.9, 0.02), Judge(0.9, 0.1)
RANDOM, LAZY, BLIND, HARSH = Judge(0.5, 0.5), Judge(0, 0), Judge(0.4, 0.02), Judge(0.9, 0.3)


def _strata(week: Verdicts, labelled: Verdicts) -> list[StratumCount]:
    sizes, drawn = Counter(said for _, said in week), Counter(labelled)
    return [
        StratumCount(
            Stratum("", not said, split=False, design=DESIGN),
            size,
            drawn=drawn[True, said] + drawn[False, said],
            passed=drawn[False, said],
        )
        for said, size in sizes.items()
    ]


def _point(week: Verdicts, labels: int = 0, turns: int = 1, since: str = "") -> Point:
    """A conversation's `turns` all get one verdict, which is the worst case for a test."""
    missed, size, square = sum(said for _, said in week), len(week), turns**2
    passes, misses = (size - missed) * turns, missed * turns
    counts = Counts(passes, misses, 0, passes, misses, 0, 0, *[missed * square] * 2, size * square)
    corrected = estimate(_strata(week, week[:labels]), Known()) if labels else None
    same = dict.fromkeys(("session_id", "label", "criterion_id", "text", "version", "began_as"), "")
    return Point(
        "", [Slice(**same, judges=("j",), since=since, counts=counts, corrected=corrected)]
    )


def _share(trial: Callable[[Random], bool], trials: int = WEEKS) -> float:
    random = Random(0)
    return fmean(trial(random) for _ in range(trials))


def _gate(judge: Judge, before: float, after: float, trials: int = WEEKS, **how: int) -> float:
    """Give how often a criterion whose rate rose is worse, or if none rose how often any is."""

    def trial(random: Random) -> bool:
        def contrast(rate: float) -> Contrast:
            return Contrast(*(_point(judge.week(random, at), **how) for at in (before, rate)))

        if after != before:
            return contrast(after).change(CRITERIA) == "worse"
        return "worse" in changes([contrast(before) for _ in range(CRITERIA)])

    return _share(trial, trials)


def _gate_rows() -> Iterator[Row]:
    steady = {
        "an exact judge": _gate(EXACT, 0.1, 0.1),
        "a noisy judge": _gate(NOISY, 0.1, 0.1),
        "a random judge": _gate(RANDOM, 0.1, 0.1),
        "5 turns that fail together": _gate(EXACT, 0.1, 0.1, turns=5),
        "50 labels a criterion": _gate(NOISY, 0.1, 0.1, WEEKS // 4, labels=50),
    }
    detail = ", ".join(f"{name} {share:.1%}" for name, share in steady.items())
    yield Row("Weeks with a false alarm, at worst", max(steady.values()), 0.05, detail)
    others = {
        "2% false alarms and 90% of misses caught": _gate(GOOD, 0.1, 0.25),
        "10% and 90%": _gate(NOISY, 0.1, 0.25),
        "a judge that passes everything, with 100 labels": _gate(LAZY, 0.1, 0.25, labels=100),
    }
    detail = "with an exact judge; " + ", ".join(f"{k} {share:.0%}" for k, share in others.items())
    yield Row("Rises from 10% to 25% caught", _gate(EXACT, 0.1, 0.25), 0.85, detail, at_least=True)


def _record(labelled: Verdicts) -> JudgeRecord:
    def hits(truth: bool) -> Hits:
        right = [said == truth for missed, said in labelled if missed == truth]
        return Hits(fmean(right), len(right)) if right else Hits()

    return JudgeRecord(hits(False), hits(True), len(labelled))


def _interval(week: Verdicts, earlier: Verdicts, way: str) -> Interval:
    """Estimate the pass rate from a spot check, and from earlier labels if `way` says so."""
    spot = week[:SPOT_CHECK_LABELS]
    own = _strata(week, spot)
    if way == "alone" or (way == "unless slipped" and has_slipped(_record(earlier), _record(spot))):
        return estimate(own, Known())
    weight = 0.1 if way == "at a tenth" else 1
    borrowed = [
        replace(now, size=now.size + drawn, drawn=now.drawn + drawn, passed=now.passed + passed)
        for now, then in zip(own, _strata(week, earlier), strict=True)
        for drawn, passed in [(weight * then.drawn, weight * then.passed)]
    ]
    total, joint = sum(each.size for each in borrowed), estimate(borrowed, Known())
    theirs = sum(each.passed for each in borrowed) - sum(each.passed for each in own)
    ends = (joint.value, joint.low, joint.high)
    return Interval(*((end * total - theirs) / len(week) for end in ends))


def _borrowing_rows() -> Iterator[Row]:
    """Earlier labels came from a good judge on a rate of 10%. Then the judge or the app changes."""
    now = {
        "steady": (GOOD, 0.1),
        "rate 25%": (GOOD, 0.25),
        "judge finds fewer": (BLIND, 0.25),
        "judge harsher": (HARSH, 0.1),
    }
    results = {}
    for way in ("alone", "in full", "unless slipped", "at a tenth"):
        random, held, widths = Random(0), {}, []
        for name, (judge, rate) in now.items():
            hits = []
            for _ in range(WEEKS // 2):
                week = judge.week(random, rate)
                interval = _interval(week, GOOD.week(random, 0.1, EARLIER_LABELS), way)
                truth = 1 - fmean(missed for missed, _ in week)
                hits.append(interval.low - 1e-9 <= truth <= interval.high + 1e-9)
                widths += [interval.width] * (name == "steady")
            held[name] = fmean(hits)
        cases = ", ".join(f"{name} {share:.0%}" for name, share in held.items())
        results[way] = min(held.values()), f"{way}: {cases}; {fmean(widths) * 100:.0f} points wide"
    yield Row(
        "Intervals from a week's own labels that hold the truth, at worst",
        results["alone"][0],
        0.93,
        ". With earlier labels ".join(detail for _, detail in results.values()),
        at_least=True,
    )


def _spot_check_row() -> Row:
    def slips(judge: Judge) -> float:
        def trial(random: Random) -> bool:
            earlier = _record(GOOD.week(random, 0.25, EARLIER_LABELS))
            return has_slipped(earlier, _record(judge.week(random, 0.25, SPOT_CHECK_LABELS)))

        return _share(trial)

    judges = {"random": RANDOM, "lazy": LAZY, "harsher": HARSH, "finding 40% of misses": BLIND}
    detail = ", ".join(f"{name} {slips(judge):.0%}" for name, judge in judges.items())
    return Row("Spot checks that doubt a steady judge", slips(GOOD), 0.05, f"one now {detail}")


def _life_row() -> Row:
    def is_back(judge: Judge, rate: float) -> float:
        def trial(random: Random) -> bool:
            weeks = {"1": judge.week(random, 0.25), "3": judge.week(random, rate)}
            return life([_point(week, since=at) for at, week in weeks.items()], "2") == "back"

        return _share(trial)

    detail = (
        f"with 2% false alarms; with 10%, {is_back(NOISY, 0):.0%}. "
        f"A true return is called back in {is_back(GOOD, 0.25):.0%}"
    )
    return Row("Fixed failures wrongly called back", is_back(GOOD, 0), 0.05, detail)


def measure() -> Iterator[Row]:
    yield from _gate_rows()
    yield from _borrowing_rows()
    yield _spot_check_row()
    yield _life_row()


if __name__ == "__main__":
    show(measure())
