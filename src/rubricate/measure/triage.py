"""Which unreviewed verdict is likeliest to be wrong, learned from the ones that were reviewed.

The odds of an error are a logistic model on a verdict's signs. It starts from weights that suit
most sessions, and is fitted again to this person's verdicts each time that it is asked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import exp
from typing import NamedTuple

from rubricate.core.claims import Ruling
from rubricate.grading.probability import Scored, predicts
from rubricate.grading.signs import Sign

_ALWAYS, _UNSURE, _NOT_CERTAIN = "always", "unsure", "not certain"
_STARTING_WEIGHTS: Mapping[str, float] = {
    _ALWAYS: -2.2,
    Sign.CHECKED: -1.5,
    Sign.CHECK_AGAINST_MOST: 3.5,
    Sign.SPLIT: 1.8,
    Sign.CLOSE_VOTE: 0.4,
    Sign.UNGROUNDED: 1.2,
    Sign.MET_WITHOUT_OVERLAP: 0.6,
    Sign.MET_WITH_LITTLE_OVERLAP: 0.2,
    Sign.MISSED_WITH_OVERLAP: 0.2,
    Sign.MISSED_WITH_MUCH_OVERLAP: 0.6,
    _UNSURE: 0.6,
    _NOT_CERTAIN: 0.6,
}
_FIRST = (Sign.CHECK_AGAINST_ALL, Sign.NO_VERDICT)
"""These need a person whatever has been learned, in this order."""

_STIFFNESS = 4
"""How firmly a weight holds to its start, so that one override does not make a habit."""
_MOST_HABIT = 2
"""The variance, in log odds, that criteria are first taken to have in how often a judge errs."""
_HABIT_STIFFNESS = 0.15
_ROUNDS = 8


class TriageRow(NamedTuple):
    claim_id: str
    criterion_id: str
    machine: Ruling | None
    signs: tuple[str, ...]
    probability: float | None = None
    """The judges' probability of MET."""
    person: Ruling | None = None


def most_doubtful(
    unreviewed: Iterable[TriageRow], reviewed: Sequence[TriageRow]
) -> TriageRow | None:
    """Find the verdict that is likeliest to be wrong or, of several, the earliest."""
    trusted = predicts(
        [
            Scored(row.probability, bool(row.person))
            for row in reviewed
            if row.probability is not None
        ]
    )

    def signs(row: TriageRow) -> tuple[str, ...]:
        return row.signs + _certainty(row) if trusted else row.signs

    lessons = [(row, signs(row)) for row in reviewed if row.machine is not None]
    weights = _fitted([(seen, row.person != row.machine) for row, seen in lessons])

    @cache
    def doubt(seen: tuple[str, ...]) -> tuple[int, float]:
        rank = next((len(_FIRST) - at for at, sign in enumerate(_FIRST) if sign in seen), 0)
        return rank, weights[_ALWAYS] + sum(weights[sign] for sign in seen)

    habits = _habits([(row, _chance(doubt(seen)[1])) for row, seen in lessons])

    def standing(row: TriageRow) -> tuple[int, float]:
        rank, odds = doubt(signs(row))
        return rank, odds + habits.get((row.criterion_id, row.machine), 0)

    return max(unreviewed, key=standing, default=None)


def _habits(lessons: Sequence[tuple[TriageRow, float]]) -> dict[tuple[str, Ruling | None], float]:
    """Give the added odds of an error for each criterion and verdict, from each lesson's chance.

    A judge may err the same way on one criterion in other answers. That is believed only as far
    as the lessons that share a criterion bear it out, since otherwise it leads away from errors.
    """
    surprise: dict[tuple[str, Ruling | None], float] = defaultdict(float)
    spread: dict[tuple[str, Ruling | None], float] = defaultdict(float)
    together, pairs = _MOST_HABIT * _HABIT_STIFFNESS, _HABIT_STIFFNESS
    for row, chance in lessons:
        key, miss = (row.criterion_id, row.machine), (row.person != row.machine) - chance
        together += miss * surprise[key]
        pairs += chance * (1 - chance) * spread[key]
        surprise[key] += miss
        spread[key] += chance * (1 - chance)
    variance = max(0, min(_MOST_HABIT, together / pairs))
    return {key: variance * surprise[key] / (1 + variance * spread[key]) for key in surprise}


def _certainty(row: TriageRow) -> tuple[str, ...]:
    if row.probability is None:
        return ()
    sure = row.probability if row.machine else 1 - row.probability
    return (_UNSURE, _NOT_CERTAIN) if sure < 0.65 else (_NOT_CERTAIN,) if sure < 0.85 else ()


def _fitted(lessons: Sequence[tuple[tuple[str, ...], bool]]) -> dict[str, float]:
    """Fit by Newton's method, a weight at a time, taking verdicts with the same signs together."""
    counts = Counter(signs for signs, _ in lessons)
    errors = Counter(signs for signs, wrong in lessons if wrong)
    weights = defaultdict(float, _STARTING_WEIGHTS)
    groups = defaultdict(list)
    for signs in counts:
        for sign in (_ALWAYS, *signs):
            groups[sign].append(signs)
    odds = {signs: weights[_ALWAYS] + sum(weights[sign] for sign in signs) for signs in counts}
    for _ in range(_ROUNDS):
        for sign, having in groups.items():
            slope = _STIFFNESS * (_STARTING_WEIGHTS.get(sign, 0) - weights[sign])
            curve: float = _STIFFNESS
            for signs in having:
                chance = _chance(odds[signs])
                slope += errors[signs] - counts[signs] * chance
                curve += counts[signs] * chance * (1 - chance)
            step = max(-1, min(1, slope / curve))  # a full step can overshoot without end
            weights[sign] += step
            for signs in having:
                odds[signs] += step
    return weights


def _chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))
