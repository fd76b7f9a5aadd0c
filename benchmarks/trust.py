"""How often judges of known quality are called trustworthy.

Each judge gets 2,000 simulated audits, with independent labels of which 30% are misses. The result
is read at 100, 200 and 400 labels, and also by someone who looks after every label and stops on
seeing the word.
"""

import random
from collections.abc import Iterator
from statistics import median

from benchmarks.report import Row
from rubricate.grading.statistics import FEWEST_LABELS
from rubricate.grading.trust import Catch, Hits

REPLAYS, LABELS, MISS_RATE = 2000, 400, 0.3
JUDGES = {
    "random": (0.5, 0.5, 0.001),
    "lazy": (1.0, 0.0, 0.001),
    "mediocre": (0.8, 0.8, 0.005),
    "lenient": (0.99, 0.85, 0.025),
    "just short": (0.99, 0.89, 0.1),
}
"""The shares of passes and of misses that each catches, and how often it may be trusted."""


def trust_after_each_label(catches: tuple[float, float], seed: int) -> list[str]:
    chance = random.Random(seed)
    right, seen, words = [0, 0], [0, 0], []
    for count in range(1, LABELS + 1):
        kind = chance.random() < MISS_RATE
        seen[kind] += 1
        right[kind] += chance.random() < catches[kind]
        passes, misses = (Hits(r / n, n) if n else Hits() for r, n in zip(right, seen, strict=True))
        if count >= FEWEST_LABELS and all(seen):
            words.append(Catch(passes, misses, None).trust)
        else:
            words.append("unknown")
    return words


def _share(runs: list[list[str]], word: str, labels: int | None = None) -> float:
    """Of the runs that have the word after this many labels, or else after any label."""
    return sum(word in (run[labels - 1 : labels] if labels else run) for run in runs) / len(runs)


def _at_fixed_sizes(runs: list[list[str]]) -> str:
    sizes = (100, 200, LABELS)
    return ", ".join(f"{_share(runs, 'trustworthy', n):.1%} at {n} labels" for n in sizes)


def measure() -> Iterator[Row]:
    for name, (passes, misses, most) in JUDGES.items():
        runs = [trust_after_each_label((passes, misses), seed) for seed in range(REPLAYS)]
        ever = 100 * _share(runs, "trustworthy")
        detail = f"{_at_fixed_sizes(runs)}; untrustworthy {_share(runs, 'untrustworthy', 100):.1%}"
        yield Row(f"Per cent of {name} judges ever trusted", ever, 100 * most, detail)
    runs = [trust_after_each_label((0.98, 0.98), seed) for seed in range(REPLAYS)]
    waits = median(run.index("trustworthy") + 1 for run in runs if "trustworthy" in run)
    detail = f"{_at_fixed_sizes(runs)}; first after {waits:.0f}, in the median"
    yield Row(
        "Per cent of good judges ever trusted", 100 * _share(runs, "trustworthy"), 90, detail, True
    )
    yield Row(
        "Per cent of good judges ever untrustworthy", 100 * _share(runs, "untrustworthy"), 1, ""
    )
