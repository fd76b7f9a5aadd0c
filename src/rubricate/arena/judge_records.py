"""How a judge's votes compare with people's, and which way it leans."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rubricate.arena.leaderboard import Ballot
from rubricate.core.readonly import readonly
from rubricate.grading.statistics import FEWEST_LABELS, Interval, wilson

_TIE = 0.5


@readonly
class JudgeRecord:
    name: str
    votes: int
    compared: int
    """The pairs on which people voted too."""
    agreement: Interval | None
    kappa: float | None
    first: Interval | None
    """How often it chose the answer that it was shown first. A fair judge does half the time."""
    longer: Interval | None
    people_longer: Interval | None


def judge_records(ballots: Sequence[Ballot]) -> list[JudgeRecord]:
    names = sorted({name for ballot in ballots for name in ballot.judges})
    return [_record(name, [each for each in ballots if name in each.judges]) for name in names]


def _record(name: str, ballots: Sequence[Ballot]) -> JudgeRecord:
    both = [(each.people, each.judges[name]) for each in ballots if each.people is not None]
    picks = [each.picks[name] for each in ballots if name in each.picks]
    return JudgeRecord(
        name,
        votes=len(ballots),
        compared=len(both),
        agreement=_share([people == judge for people, judge in both]),
        kappa=_kappa(both),
        first=_share([first / (first + second) for first, second in picks if first + second]),
        longer=_longer((each, each.judges[name]) for each in ballots),
        people_longer=_longer((each, each.people) for each in ballots),
    )


def _share(counted: Sequence[float]) -> Interval | None:
    count = len(counted)
    return wilson(sum(counted) / count, count) if count >= FEWEST_LABELS else None


def _longer(votes: Iterable[tuple[Ballot, float | None]]) -> Interval | None:
    return _share(
        [
            ballot.first_is_longer == (vote == 1)
            for ballot, vote in votes
            if vote not in (None, _TIE) and ballot.first_is_longer is not None
        ]
    )


def _kappa(both: Sequence[tuple[float, float]]) -> float | None:
    """Give Cohen's κ over win, loss and tie. Each pair counts in both orders, as none is first."""
    if len(both) < FEWEST_LABELS:
        return None
    both = [*both, *((1 - people, 1 - judge) for people, judge in both)]
    people, judge = (Counter(side) for side in zip(*both, strict=True))
    by_chance = sum(people[vote] * judge[vote] for vote in people) / len(both) ** 2
    agreed = sum(ours == theirs for ours, theirs in both) / len(both)
    return (agreed - by_chance) / (1 - by_chance) if by_chance < 1 else None
