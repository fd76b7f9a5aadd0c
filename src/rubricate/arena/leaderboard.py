"""Ranks models by people's votes. A judge's votes only take the luck out of a blind sample."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import field
from itertools import pairwise
from statistics import fmean
from typing import Literal

from rubricate.arena.ratings import Game, rate
from rubricate.core.readonly import readonly
from rubricate.core.sessions import Tally
from rubricate.grading.statistics import Interval

FEWEST_SAMPLED = 20
"""With fewer blind votes on judged pairs, it is not known how well a judge follows people."""

Basis = Literal["people", "judge", "corrected"]


@readonly(kw_only=True)
class Ballot:
    """All the votes on one pair of answers. Each is the first answer's share of the win."""

    prompt: Hashable
    first: str
    second: str
    people: float | None = None
    """Their majority."""
    is_waiting: bool = False
    """People's vote is left out, until a draw that was skipped before it is answered."""
    judges: Mapping[str, float]
    pool: Hashable = None
    """The pairs from which this one could be drawn, or was. None if it was picked by hand."""
    first_is_longer: bool | None = None
    picks: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """How often each judge that saw both orders chose the answer shown first, and second."""

    @property
    def panel(self) -> float:
        return fmean(self.judges.values())

    def game(self, share: float, weight: float = 1) -> Game:
        return Game(self.prompt, self.first, self.second, share, weight)


@readonly
class Standing:
    label: str
    rating: Interval
    votes: int
    is_close_to_next: bool
    tally: Tally


@readonly
class Leaderboard:
    basis: Basis
    groups: list[list[Standing]]
    """Each is best first. No vote joins one group to another."""
    votes: int
    unranked: list[str]
    """The models on which only a judge has voted, where people have on others."""
    ballots: Sequence[Ballot]


def leaderboard(ballots: Sequence[Ballot], tallies: Mapping[str, Tally]) -> Leaderboard:
    contested = [ballot for ballot in ballots if ballot.first != ballot.second]
    games = [ballot.game(ballot.people) for ballot in contested if ballot.people is not None]
    corrected = _corrected(contested)
    basis: Basis = "corrected" if corrected else "people"
    if not games and (games := [each.game(each.panel) for each in contested if each.judges]):
        basis = "judge"
    votes = Counter(model for game in games for model in (game.first, game.second))
    groups = []
    for ratings in rate(games, corrected):
        order = ratings.best_first()
        close = {a for a, b in pairwise(order) if not ratings.are_apart(a, b)}
        groups.append(
            [
                Standing(m, ratings.rating(m), votes[m], m in close, tallies.get(m, Tally()))
                for m in order
            ]
        )
    judged = {model for each in contested if each.judges for model in (each.first, each.second)}
    return Leaderboard(basis, groups, len(games), sorted(judged - votes.keys()), ballots)


def _corrected(ballots: Sequence[Ballot]) -> list[Game]:
    """Give people's games, each moved by as much as the judges say that its draw was lucky.

    Luck is a judge's vote on a drawn pair less its mean vote on the pool of those two models, so
    a judge that favours a model moves nothing. Gives no games where the judges are no help.
    """
    pools: dict[Hashable, list[Ballot]] = defaultdict(list)
    games = []
    for ballot in ballots:
        if ballot.pool is not None and ballot.judges:
            pools[ballot.pool, ballot.first, ballot.second].append(ballot)
        elif ballot.people is not None:
            games.append(ballot.game(ballot.people))
    sample: list[tuple[Ballot, float, float]] = []
    spread: list[tuple[Ballot, float]] = []
    covariance = variance = 0.0
    for pool in pools.values():
        mean = fmean(ballot.panel for ballot in pool)
        drawn = [(each, each.people, each.panel - mean) for each in pool if each.people is not None]
        if not drawn:
            continue
        sample += drawn
        spread += [(each, (each.panel - mean) * len(drawn) / len(pool)) for each in pool]
        usual = fmean(luck for *_, luck in drawn)
        covariance += sum(vote * (luck - usual) for _, vote, luck in drawn)
        variance += sum((luck - usual) ** 2 for *_, luck in drawn)
    if not (FEWEST_SAMPLED <= len(sample) < len(spread) and min(covariance, variance) > 1e-9):
        return []
    trust = min(1, covariance / variance)
    games += [ballot.game(vote - trust * luck) for ballot, vote, luck in sample]
    return games + [ballot.game(trust * luck, weight=0) for ballot, luck in spread]
