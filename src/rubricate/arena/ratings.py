"""Bradley-Terry ratings on Arena's scale, with 95% intervals.

The intervals allow for votes on one prompt being alike.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from math import exp, log, sqrt
from typing import NamedTuple

from rubricate.core.readonly import readonly
from rubricate.grading.statistics import Interval, student

MEAN = 1000
_POINTS = 400 / log(10)
_PRIOR = 1 / 2**2
"""The precision of a normal prior on each strength. It keeps an unbeaten model's rating finite."""
_MOST_STEPS = 50

Matrix = list[list[float]]


class Game(NamedTuple):
    prompt: Hashable
    first: str
    second: str
    share: float
    """The first model's part of the win: 1, 0, or a half for a tie."""
    weight: float = 1
    """With 0, the game only says how far `share` may have moved the other games by chance."""


@readonly
class Fit:
    """The ratings of models that have met, directly or through others."""

    strengths: dict[str, float]
    _inverse: Matrix
    """The inverse of the information, which is the covariance if all games are independent."""
    _errors: Matrix
    """For each prompt, what each model won there beyond what was expected."""

    def variances(self, model: str, other: str | None = None) -> tuple[float, float]:
        """Give the variance of a lead over another model, or over the mean.

        The first figure takes all games as independent. The second takes only prompts so.
        """
        share = {name: 1 / len(self.strengths) for name in self.strengths}
        against = {other: 1} if other else share
        lead = [(name == model) - against.get(name, 0) for name in self.strengths]
        pull = [_dot(row, lead) for row in self._inverse]
        return _dot(pull, lead), sum(_dot(errors, pull) ** 2 for errors in self._errors)


@readonly
class Ratings:
    plain: Fit
    corrected: Fit
    """It is `plain` itself where no judge's votes help."""
    prompts: int

    def best_first(self) -> list[str]:
        strengths = self.corrected.strengths
        return sorted(strengths, key=lambda model: -round(strengths[model], 9))

    def rating(self, model: str) -> Interval:
        value, margin = MEAN + _POINTS * self.corrected.strengths[model], self._margin(model)
        return Interval(value, value - _POINTS * margin, value + _POINTS * margin)

    def are_apart(self, model: str, other: str) -> bool:
        strengths = self.corrected.strengths
        return abs(strengths[model] - strengths[other]) > self._margin(model, other)

    def _margin(self, model: str, other: str | None = None) -> float:
        # A few prompts, or a clean sweep, show too little spread to be believed.
        independent, by_prompt = self.plain.variances(model, other)
        _, corrected = self.corrected.variances(model, other)
        left = corrected / by_prompt if corrected < by_prompt else 1
        return student(self.prompts + 2) * sqrt(max(independent, by_prompt) * left)


def rate(games: Sequence[Game], corrected: Sequence[Game] = ()) -> list[Ratings]:
    """Rate each group of models that have met, the largest group first."""
    rated = []
    for models in _groups(games):
        own = [game for game in games if game.first in models]
        plain = _fit(models, own)
        adjusted = [g for g in corrected if g.first in models and g.second in models]
        best = _fit(models, adjusted) if adjusted else plain
        rated.append(Ratings(plain, best, len({game.prompt for game in own})))
    return rated


def _groups(games: Iterable[Game]) -> list[list[str]]:
    group_of: dict[str, frozenset[str]] = {}
    for pair in {(game.first, game.second) for game in games}:
        joined = frozenset(pair).union(*(group_of.get(model, ()) for model in pair))
        group_of |= dict.fromkeys(joined, joined)
    return sorted(map(sorted, set(group_of.values())), key=lambda group: (-len(group), group))


def _fit(models: Sequence[str], games: Sequence[Game]) -> Fit:
    """Find the likeliest strengths by Newton's method. The prior keeps their mean at 0."""
    place = {model: index for index, model in enumerate(models)}
    met: dict[tuple[int, int], list[float]] = defaultdict(list)
    for game in games:
        if game.weight:
            met[place[game.first], place[game.second]].append(game.share)
    strengths = [0.0] * len(models)

    def chance(first: int, second: int) -> float:
        return 1 / (1 + exp(strengths[second] - strengths[first]))

    for _ in range(_MOST_STEPS):
        slope = [-_PRIOR * strength for strength in strengths]
        information = [[_PRIOR * (row == column) for column in models] for row in models]
        for (first, second), shares in met.items():
            expected = chance(first, second)
            for one, other, sign in ((first, second, 1), (second, first, -1)):
                slope[one] += sign * (sum(shares) - len(shares) * expected)
                information[one][one] += len(shares) * expected * (1 - expected)
                information[one][other] -= len(shares) * expected * (1 - expected)
        inverse = _inverted(information)
        steps = [_dot(row, slope) for row in inverse]
        longest = max(map(abs, steps))
        strengths = [s + step / max(1, longest) for s, step in zip(strengths, steps, strict=True)]
        if longest < 1e-9:
            break

    errors: dict[Hashable, list[float]] = defaultdict(lambda: [0.0] * len(models))
    for game in games:
        first, second = place[game.first], place[game.second]
        surprise = game.share - game.weight * chance(first, second)
        errors[game.prompt][first] += surprise
        errors[game.prompt][second] -= surprise
    return Fit(dict(zip(models, strengths, strict=True)), inverse, [*errors.values()])


def _dot(left: Sequence[float], right: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(left, right, strict=True))


def _inverted(matrix: Matrix) -> Matrix:
    """Invert by Gauss-Jordan elimination. A positive definite matrix needs no pivoting."""
    size = len(matrix)
    rows = [[*row, *(float(i == j) for j in range(size))] for i, row in enumerate(matrix)]
    for index in range(size):
        pivot = [value / rows[index][index] for value in rows[index]]
        rows = [[a - row[index] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[index] = pivot
    return [row[size:] for row in rows]
