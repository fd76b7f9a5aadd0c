"""Replay rated data through the audit: python benchmarks/ratings.py FILE

People's median is the truth. Each judge in the file is tried alone, as are a random and a lazy one.

Each figure is from 1,000 seeded audits. Width is a share of Student's interval on the same labels
alone. The manual's figure is for HANNA, whose 1,056 stories are rated from 1 to 5.
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from pathlib import Path
from statistics import fmean, stdev

if not __package__:  # run as a file, whose own folder is no package
    sys.path[0] = str(Path(__file__).parent.parent)

from benchmarks.report import Row, show
from rubricate.core.opinions import Source
from rubricate.core.suite import Criterion, Scale
from rubricate.formats.importers.formats import Reading
from rubricate.grading.opinions import consensus
from rubricate.grading.scales import RatedPair, scale_agreement
from rubricate.grading.statistics import student
from rubricate.measure.means import RatedPopulation
from rubricate.measure.population import Member
from rubricate.measure.sampling import Stratum, plan

REPLAYS, SIZES = 1000, (50, 100)
LEAST_COVERAGE = 0.93
KAPPAS = {("hanna-ratings", "chatgpt"): (0.3726, 0.2078)}
"""By file and judge: each criterion's weighted κ, as scikit-learn gives it."""

Rated = tuple[str, RatedPair]
"""A model, with a judge's and the people's ratings of one of its answers."""


def _read(path: Path) -> dict[Criterion, dict[str, list[Rated]]]:
    found = defaultdict(lambda: defaultdict(list))
    for row in Reading(path, str(path)).results():
        for index, criterion in enumerate(row.test.turns[0].criteria):
            labels = [label for label in row.labels if label.criterion == index]
            truth = consensus(label.met for label in labels if label.source is Source.PERSON)
            for label in labels if criterion.scale and truth is not None else ():
                if label.source is Source.JUDGE:
                    found[criterion][label.author].append((row.model, RatedPair(label.met, truth)))
    return found


def _replays(name: str, answers: Sequence[Rated], scale: Scale) -> Iterator[Row]:
    truths = {str(n): pair.truth for n, (_, pair) in enumerate(answers)}
    members = [
        Member(
            claim,
            claim,
            "",
            "",
            pair.said,
            False,
            Stratum(model, None, False, rated=True, rating=pair.said),
        )
        for claim, (model, pair) in zip(truths, answers, strict=True)
    ]
    population, mean = RatedPopulation(members, scale), fmean(truths.values())
    held, widths, alone = defaultdict(list), defaultdict(list), defaultdict(list)
    for seed in range(REPLAYS):
        order = plan(((member.claim_id, member.stratum) for member in members), seed)
        for size in SIZES:
            labels = {draw.claim_id: truths[draw.claim_id] for draw in order[:size]}
            interval = population.means(labels)[None].corrected
            held[size].append(interval.low <= mean <= interval.high)
            widths[size].append(interval.width)
            alone[size].append(2 * student(size - 1) * stdev(labels.values()) / sqrt(size))
    for size in SIZES:
        coverage, width, plain = fmean(held[size]), fmean(widths[size]), fmean(alone[size])
        yield Row(
            f"{name}, {size} labels: coverage", coverage, LEAST_COVERAGE, f"{coverage:.1%}", True
        )
        detail = f"{width:.3f} points against {plain:.3f}"
        yield Row(f"{name}, {size} labels: width over Student's", width / plain, 1, detail)


def measure(path: Path) -> Iterator[Row]:
    chance = random.Random(0)
    for index, (criterion, judges) in enumerate(_read(path).items()):
        scale = criterion.scale
        for judge, answers in judges.items():
            name = f"Criterion {index + 1}, {judge}"
            if known := KAPPAS.get((path.stem, judge)):
                figures = scale_agreement([pair for _, pair in answers])
                kappa = figures.weighted_kappa.value
                detail = f"κ {kappa:.4f}, bias {figures.bias.value:+.2f}"
                yield Row(f"{name}: error in κ", abs(kappa - known[index]), 0.00005, detail)
            yield from _replays(name, answers, scale)
    for judge, rate in {
        "Random": lambda: chance.choice(scale.points),
        "Lazy": lambda: scale.high,
    }.items():
        useless = [(model, pair._replace(said=rate())) for model, pair in answers]
        yield from _replays(f"{judge} judge", useless, scale)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    show(measure(Path(sys.argv[1])))
