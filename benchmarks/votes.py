"""How often the leaderboard's intervals hold, on public votes and with voters who guess.

It reads labelled/pandalm-pairs.jsonl from the folder that RUBRICATE_SHARED names.

PandaLM's 945 pairs are replayed 300 times, with a random part of people's votes. An interval holds
if it has the rating from all their votes, and its width is a share of the width without the judge.
"""

import json
import os
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.report import Row
from rubricate.arena.leaderboard import Ballot, leaderboard
from rubricate.grading.opinions import majority
from rubricate.grading.statistics import Interval

REPLAYS = 300
SHARES = {"a": 1.0, "b": 0.0, "tie": 0.5}
WORST = "cerebras-gpt-6.7B"


def _ballot(row: dict) -> Ballot:
    first, second = sorted((row["model_a"], row["model_b"]))

    def share(vote: str) -> float:
        return SHARES[vote] if first == row["model_a"] else 1 - SHARES[vote]

    people = share(majority(row["humans"].values()) or "tie")
    judges = {name: share(vote) for name, vote in row["judges"].items()}
    return Ballot(
        prompt=row["prompt"], first=first, second=second, people=people, judges=judges, pool="all"
    )


def _ratings(ballots: list[Ballot]) -> dict[str, Interval]:
    return {each.label: each.rating for each in leaderboard(ballots, {}).groups[0]}


def _favouring(ballot: Ballot, chance: random.Random) -> dict[str, float]:
    if WORST in (ballot.first, ballot.second) and chance.random() < 0.6:
        return {"judge": float(ballot.first == WORST)}
    return dict(ballot.judges)


JUDGES: dict[str, Callable[[Ballot, random.Random], dict[str, float]]] = {
    "gpt-3.5-turbo": lambda ballot, chance: dict(ballot.judges),
    "a judge that favours the worst model": _favouring,
    "a judge that guesses": lambda ballot, chance: {"judge": chance.choice((0.0, 1.0))},
}


def replays(ballots: list[Ballot], judge: str, votes: int) -> Iterator[Row]:
    full, held, widths = _ratings(ballots), [], []
    for seed in range(REPLAYS):
        chance = random.Random(seed)
        drawn = set(chance.sample(range(len(ballots)), votes))
        seen = [
            replace(
                each, people=each.people if n in drawn else None, judges=JUDGES[judge](each, chance)
            )
            for n, each in enumerate(ballots)
        ]
        alone = _ratings([replace(seen[n], judges={}) for n in drawn])
        for model, rating in _ratings(seen).items():
            held.append(rating.low <= full[model].value <= rating.high)
            widths.append(rating.width / alone[model].width)
    name = f"{votes} votes and {judge}"
    yield Row(f"Intervals that hold, {name}", fmean(held), 0.93, f"{REPLAYS} replays", True)
    detail = f"{fmean(widths):.2f} on average"
    yield Row(f"Widest interval over the votes' own, {name}", round(max(widths), 9), 1, detail)


def guessing(models: int, prompts: int) -> Row:
    """The voter picks the best of equal models by chance, as in a chat."""
    wrong = []
    for seed in range(1000):
        chance, names = random.Random(seed), "abcd"[:models]
        winners = [chance.choice(names) for _ in range(prompts)]
        ballots = [
            Ballot(prompt=prompt, first=winner, second=other, people=1, judges={})
            for prompt, winner in enumerate(winners)
            for other in names
            if other != winner
        ]
        (group,) = leaderboard(ballots, {}).groups
        wrong.append(not all(each.is_close_to_next for each in group[:-1]))
    measure = f"Equal models told apart, {models} models and {prompts} prompts"
    return Row(measure, fmean(wrong), 0.06, "1,000 simulations")


def measure() -> Iterator[Row]:
    path = Path(os.environ["RUBRICATE_SHARED"], "data/labelled/pandalm-pairs.jsonl")
    ballots = [_ballot(json.loads(line)) for line in path.read_text("utf-8").splitlines()]
    for judge in JUDGES:
        for votes in (100, 200):
            yield from replays(ballots, judge, votes)
    yield from (guessing(models, prompts) for models in (2, 4) for prompts in (3, 5, 10, 40))
