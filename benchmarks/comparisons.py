"""How often a comparison names the wrong winner, and how often its intervals hold the truth.

It simulates 1,000 sessions of two models on 300 tests, with 100 audit labels each. The judge passes
60% of the worse model's misses and fails 15% of the better one's passes, so alone it always names
the wrong winner. Coverage on a few tests that score 0 or 5 is worked out exactly.
"""

import random
from collections.abc import Iterator
from itertools import product
from math import comb, exp
from statistics import fmean

from benchmarks.report import Row
from rubricate.core.bands import TOP_SCORE
from rubricate.core.sessions import ScoreRange, Tally
from rubricate.measure.comparison import (
    ComparedModel,
    ComparedRuns,
    ComparedTest,
    Comparison,
    Difference,
    score_difference,
)
from rubricate.measure.population import Member
from rubricate.measure.sampling import DESIGN, Stratum, plan

REPLAYS, TESTS, LABELS = 1000, 300, 100
MODELS = ("better", "worse")
PASSES_A_MISS = {"better": 0.05, "worse": 0.6}
FAILS_A_PASS = {"better": 0.15, "worse": 0.02}


def replay(
    skills: dict[str, float], seed: int, spread: float = 0, *, paired: bool = True
) -> tuple[Difference, float]:
    """Give one session's difference, and the true one in pass rate. A test has one criterion.

    `spread` is the deviation of the tests' difficulty, in log odds.
    """
    chance = random.Random(seed)
    truth, members, rows = {}, [], []
    for test in range(TESTS):
        cells, odds_against = [], exp(chance.gauss(0, spread))
        for model in MODELS:
            claim = f"{model} {test}"
            truth[claim] = met = chance.random() < 1 / (1 + odds_against * (1 / skills[model] - 1))
            said = met != (chance.random() < (FAILS_A_PASS if met else PASSES_A_MISS)[model])
            stratum = Stratum(model, said, False, design=DESIGN)
            members.append(member := Member(claim, claim, model, "c", said, False, stratum))
            score = TOP_SCORE * said
            cells.append(ComparedRuns([claim], [score], [ScoreRange(score, score)], [member]))
        rows.append(ComparedTest(str(test), "", None, cells))
    questions = {m.claim_id: m.claim_id.split()[1] for m in members if paired}
    drawn = plan(((m.claim_id, m.stratum) for m in members), seed, questions)[:LABELS]
    columns = [ComparedModel(model, "", model, Tally(), {}) for model in MODELS]
    comparison = Comparison(columns, rows, {d.claim_id: truth[d.claim_id] for d in drawn})
    true = fmean(truth[f"worse {n}"] - truth[f"better {n}"] for n in range(TESTS))
    return comparison.difference(0, 1), true


def biased_judge(gap: float) -> Iterator[Row]:
    wrong = right = misled = covered = width = 0
    for seed in range(REPLAYS):
        difference, true = replay({"better": 0.7, "worse": 0.7 - gap}, seed)
        winner, corrected = difference.winner and difference.winner.model, difference.corrected
        wrong += winner == "worse"
        right += winner == "better"
        misled += difference.interval.low > 0
        covered += corrected.low <= true <= corrected.high
        width += corrected.width
    apart = f"{gap * 100:.0f} points apart"
    detail = f"the judge alone, {misled / REPLAYS:.1%}; the right one, {right / REPLAYS:.1%}"
    yield Row(f"Wrong winners in per cent, {apart}", 100 * wrong / REPLAYS, 2.5, detail)
    detail = f"{covered / REPLAYS:.1%}, at ±{50 * width / REPLAYS:.0f} points"
    yield Row(
        f"Coverage of the corrected difference, {apart}", covered / REPLAYS, 0.93, detail, True
    )


def pairing() -> Iterator[Row]:
    """Compare the paired audit with one that draws each model's answers apart."""
    skills, right = {"better": 0.73, "worse": 0.45}, {}
    for paired in (False, True):
        found = [replay(skills, seed, 2, paired=paired) for seed in range(REPLAYS)]
        winners = [each.winner and each.winner.model for each, _ in found]
        right[paired] = 100 * winners.count("better") / REPLAYS
    covered = fmean(each.corrected.low <= true <= each.corrected.high for each, true in found)
    detail = f"{right[True]:.0f}% against {right[False]:.0f}%, at {LABELS} labels"
    yield Row("Points more right winners by pairing", right[True] - right[False], 10, detail, True)
    yield Row("Wrong winners in per cent, paired", 100 * winners.count("worse") / REPLAYS, 1, "")
    yield Row("Coverage of the paired difference", covered, 0.93, f"{covered:.1%}", True)


def few_tests(count: int) -> float:
    """The least coverage, worked out exactly, over a grid of chances that a test gains or loses."""
    intervals = {}
    for gains in range(count + 1):
        for losses in range(count + 1 - gains):
            changes = [TOP_SCORE] * gains + [-TOP_SCORE] * losses + [0] * (count - gains - losses)
            intervals[gains, losses] = score_difference([(each, each) for each in changes])

    def coverage(gain: float, loss: float) -> float:
        return sum(
            comb(count, gains)
            * comb(count - gains, losses)
            * gain**gains
            * loss**losses
            * max(0, 1 - gain - loss) ** (count - gains - losses)
            for (gains, losses), interval in intervals.items()
            if interval.low - 1e-9 <= TOP_SCORE * (gain - loss) <= interval.high + 1e-9
        )

    return min(coverage(a / 50, b / 50) for a, b in product(range(51), repeat=2) if a + b <= 50)


def measure() -> Iterator[Row]:
    yield from biased_judge(0.15)
    yield from biased_judge(0.02)
    yield from pairing()
    least = min(map(few_tests, range(5, 11)))
    yield Row("Least coverage on 5 to 10 tests scored 0 or 5", least, 0.93, f"{least:.1%}", True)
