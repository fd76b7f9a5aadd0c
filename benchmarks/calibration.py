"""Replay labelled data through the audit and triage: python benchmarks/calibration.py FILE

People's strict majority is the truth, and a criterion without one is left out.

Each figure is from 1,000 seeded audits. Coverage is how often the 95% interval holds the truth, and
width is a share of Wilson's interval on as many plain random labels. The estimate of wrong verdicts
left is taken, in half of the replays, after a tenth of the verdicts were reviewed through triage.
The manual's figures are for nq301 (1,490 short answers, good judges) and ttcw (504 criteria on
stories, judges near chance), which are not in this repository.
"""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

if not __package__:  # run as a file, whose own folder is no package
    sys.path[0] = str(Path(__file__).parent.parent)

from benchmarks.report import Row, show
from rubricate.core.opinions import How, Source
from rubricate.formats.importers.contract import ImportedResult
from rubricate.formats.importers.formats import Reading
from rubricate.grading.opinions import majority
from rubricate.grading.signs import signs_of
from rubricate.grading.statistics import Interval, wilson
from rubricate.measure import queries
from rubricate.measure.audit import open_audit
from rubricate.measure.estimates import Known, StratumCount, estimate, no_estimate
from rubricate.measure.population import Population
from rubricate.measure.sampling import plan
from rubricate.measure.triage import TriageRow, most_doubtful
from rubricate.project.project import Project
from rubricate.runs.importing import store_import
from rubricate.runs.marks import Mark, as_opinions
from rubricate.store import results

REPLAYS, STORED_REPLAYS = 1000, 2
SIZES, GOALS = (50, 100, 200), (0.2, 0.15, 0.1)
LEAST_COVERAGE = 0.93
TARGETS = {"nq301": (0.67, 0.4, 0.33)}
"""By file: the width at 50 labels, and the errors found by triage with the panel and one judge."""
OTHER_TARGETS = (1.0, 0.2, None)


class Replay:
    """A file, imported without its people, who are then asked one criterion at a time."""

    def __init__(self, project: Project, path: Path, judge: str | None) -> None:
        self.project, self.db = project, project.db.reader
        blinded, truths = _blinded(path, judge)
        self.session = store_import(project.db, path.stem, blinded)
        self.verdicts, self.truth = {}, {}
        for graded in results.each(self.db, self.session.id):
            result = graded.result
            for verdict in graded.verdicts():
                self.verdicts[verdict.id] = (result, verdict)
                key = (result.test.id, result.model, verdict.answer.text, verdict.criterion.text)
                self.truth[verdict.id] = truths[key]
        self.members = queries.members(self.db, self.session.id)
        self.rate = fmean(self.truth.values())
        self.wrong = {m.claim_id for m in self.members if m.machine is (not self.truth[m.claim_id])}

    def population(self, seed: int) -> Population:
        draws = plan(((member.claim_id, member.stratum) for member in self.members), seed)
        ranks = {draw.claim_id: draw.rank for draw in draws}
        return Population(member._replace(rank=ranks[member.claim_id]) for member in self.members)

    def labels(self, claims: list[str]) -> dict[str, bool]:
        return {claim: self.truth[claim] for claim in claims}

    def write(self, marks: Callable[..., list[Mark]]) -> None:
        self.project.db.write_now(lambda db: as_opinions(db, "grader", marks(db)).store(db))

    def say(self, claims: list[str], how: How, value: Callable[[str], bool | None]) -> None:
        pairs = [(self.verdicts[claim], value(claim)) for claim in claims]
        self.write(
            lambda db: [Mark(r.id, v.answer.id, v.claim, met, how=how) for (r, v), met in pairs]
        )


@contextmanager
def replaying(path: Path, judge: str | None = None) -> Iterator[Replay]:
    with TemporaryDirectory() as folder, closing(Project(Path(folder, "r.db"))) as project:
        yield Replay(project, path, judge)


def _blinded(
    path: Path, judge: str | None
) -> tuple[list[ImportedResult], dict[tuple[str, ...], bool]]:
    kept, truths = [], {}
    for row in Reading(path, str(path)).results():
        turn, answer = row.test.turns[0], row.answers[0]
        people = [label for label in row.labels if label.source is Source.PERSON]
        said = [
            majority(p.met for p in people if p.criterion == n) for n in range(len(turn.criteria))
        ]
        places = {
            old: new for new, old in enumerate(n for n, met in enumerate(said) if met is not None)
        }
        if places and answer.usable:
            for n in places:
                truths[row.test.id, row.model, answer.text, turn.criteria[n].text] = said[n]
            test = replace(
                row.test, turns=(replace(turn, criteria=tuple(turn.criteria[n] for n in places)),)
            )
            judged = [j for j in row.labels if j.source is Source.JUDGE and j.criterion in places]
            labels = [
                replace(j, criterion=places[j.criterion])
                for j in judged
                if judge in (None, j.author)
            ]
            kept.append(replace(row, test=test, labels=labels))
    if not kept:
        sys.exit(f"{path} has no labels from people, so there is no truth to replay against.")
    return kept, truths


def _holds(interval: Interval | None, truth: float) -> bool:
    return bool(interval and interval.low - 1e-9 <= truth <= interval.high + 1e-9)


def _coverage(name: str, held: list[bool], detail: str = "") -> Row:
    return Row(name, fmean(held), LEAST_COVERAGE, f"{fmean(held):.1%}{detail}", at_least=True)


def audit_rows(replay: Replay, picked: list[str], most_width: float) -> Iterator[Row]:
    """`picked` are reviewed beside the audit, when the wrong verdicts that are left are counted."""
    sizes = [size for size in SIZES if size < len(replay.members)]
    at_size, at_goal = {size: [] for size in sizes}, {goal: [] for goal in GOALS}
    errors_held = {size: [] for size in sizes}
    for seed in range(REPLAYS):
        population = replay.population(seed)
        reviewed = replay.labels(picked if seed % 2 else [])
        for size in sizes:
            labels = replay.labels(population.upcoming({}, size))
            at_size[size].append(population.pass_rates(labels)[None].corrected)
            left = len(replay.wrong - labels.keys() - reviewed.keys())
            errors_held[size].append(
                _holds(population.wrong_verdicts(labels, reviewed).count, left)
            )
        for goal, stop in _stops(replay, population):
            at_goal[goal].append(stop)
    truths, chance = list(replay.truth.values()), random.Random(0)
    for size, intervals in at_size.items():
        yield _coverage(f"Coverage, {size} labels", [_holds(i, replay.rate) for i in intervals])
        width = fmean(interval.width for interval in intervals if interval)
        plain = fmean(wilson(fmean(chance.sample(truths, size)), size).width for _ in intervals)
        detail = f"{width / plain:.3f}: {width * 100:.1f} points against {plain * 100:.1f}"
        yield Row(f"Width over Wilson's, {size} labels", width / plain, most_width, detail)
        yield _coverage(f"Coverage of the wrong verdicts left, {size} labels", errors_held[size])
    for goal, stops in at_goal.items():
        held = [_holds(interval, replay.rate) for _, interval in stops]
        detail = f", after {fmean(count for count, _ in stops):.0f} labels on average"
        yield _coverage(f"Coverage, stopping at ±{goal * 50:g} points", held, detail)


def _stops(replay: Replay, population: Population) -> Iterator[tuple[float, tuple[int, Interval]]]:
    """Each goal, with the count and the interval at the first label that meets it."""
    sample = population.pass_rates({})[None].sample
    counts, goals = {count.stratum: count for count in sample.counts}, list(GOALS)
    for asked, member in enumerate(population.order, 1):
        c = counts[stratum := replace(member.stratum, model="")]
        passed = c.passed + replay.truth[member.claim_id]
        counts[stratum] = StratumCount(stratum, c.size, c.drawn + 1, passed)
        if not no_estimate(now := list(counts.values()), Known()):
            interval = estimate(now, Known())
            while interval.width <= goals[0]:
                yield goals.pop(0), (asked, interval)
                if not goals:
                    return


def triage(replay: Replay) -> list[str]:
    """The first fifth of the queue as `d` gives it, with each verdict corrected as it is met."""
    waiting = {}
    for claim, (result, v) in replay.verdicts.items():
        signs = tuple(signs_of(v, result.test.turns[0]))
        waiting[claim] = TriageRow(claim, v.criterion.id, v.machine, signs)
    reviewed = []
    for _ in range(len(waiting) // 5):
        row = waiting.pop(most_doubtful(waiting.values(), reviewed).claim_id)
        reviewed.append(row._replace(person=replay.truth[row.claim_id]))
    return [row.claim_id for row in reviewed]


def triage_row(name: str, replay: Replay, queue: list[str], target: float) -> Row:
    found, wrong = len(replay.wrong.intersection(queue)), len(replay.wrong)
    measure = f"Errors in the first 20% of triage, {name}"
    return Row(measure, found / max(1, wrong), target, f"{found} of {wrong}", at_least=True)


def mixed_row(path: Path) -> Row:
    """Through the database, with picked labels and bulk accepts both before and after.

    If the interval is the very one that the audit's labels give alone, so is its coverage.
    """
    changed = 0
    for seed in range(STORED_REPLAYS):
        with replaying(path) as replay:
            chance = random.Random(seed)
            _meddle(replay, chance)
            audit = open_audit(replay.project, replay.session, seed)
            _answer(replay, audit.upcoming(replay.db, 100))
            _meddle(replay, chance)
            population = replay.population(seed)
            alone = population.pass_rates(replay.labels(population.upcoming({}, 100)))
            changed += audit.pass_rates(replay.db) != alone
    detail = f"of {STORED_REPLAYS} stored replays, each with 500 such labels"
    return Row("Intervals that picked labels or bulk accepts changed", changed, 0, detail)


def _answer(replay: Replay, claims: list[str]) -> None:
    replay.project.db.write_now(lambda db: queries.issue(db, claims))
    replay.write(
        lambda db: [m for c in claims for m in replay.project.by_id.marks(c, replay.truth[c], None)]
    )


def _meddle(replay: Replay, chance: random.Random) -> None:
    judged = [claim for claim, (_, v) in replay.verdicts.items() if v.machine is not None]
    failed = [claim for claim in judged if not replay.truth[claim]]
    replay.say(chance.choices(failed or judged, k=50), How.IN_VIEW, replay.truth.get)
    replay.say(chance.choices(judged, k=200), How.BULK, lambda c: replay.verdicts[c][1].machine)


def measure(path: Path) -> Iterator[Row]:
    most_width, with_panel, with_one = TARGETS.get(path.stem, OTHER_TARGETS)
    with replaying(path) as replay:
        queue = triage(replay)
        yield triage_row("the panel", replay, queue, with_panel)
        yield from audit_rows(replay, queue[: len(queue) // 2], most_width)
        judges = sorted(
            {j.author for _, verdict in replay.verdicts.values() for j in verdict.judges}
        )
    for judge in judges if with_one else ():
        with replaying(path, judge) as replay:
            yield triage_row(f"{judge} alone", replay, triage(replay), with_one)
    yield mixed_row(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    show(measure(Path(sys.argv[1])))
