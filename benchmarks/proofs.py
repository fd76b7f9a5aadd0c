"""How often `verify` is right. Coin tosses stand in for the answers, under its own rules.

Each case has 1,000 seeded trials on each of 1, 5 and 20 tests, and the manual gives the worst of
those. Only sessions that show the failure count.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

from benchmarks.report import Row, show
from rubricate.core.findings import Outcome
from rubricate.fixes.experiment import ATTEMPT, FAILURE, Before, Case, Experiment, Run, Side
from rubricate.grading.exact_test import Count

TRIALS = 1000
SIZES = (1, 5, 20)
PROMPT, APP, UNPREPARED = "a system prompt", "an app", "an app with no earlier `verify`"
OTHERS = ("second", "third", "fourth")


@dataclass(frozen=True)
class Setup:
    rate: float
    flaky: tuple[str, ...] = ()
    """These criteria are each missed a tenth of the time."""
    breaks: int | None = None
    """The test on which another criterion is always missed."""
    refuses: bool = False
    """It gives a refusal in place of each answer that would fail."""
    wording: str | None = None
    """If set, each test always gets one answer, and the chance is the judge's."""

    def run(self, random: Random, test: int) -> Run:
        fails = random.random() < self.rate
        missed = [key for key in self.flaky if random.random() < 0.1]
        missed += [ATTEMPT if self.refuses else FAILURE] * fails
        missed += [OTHERS[0]] * (test == self.breaks)
        answer = f"{fails} {self.refuses}" if self.wording is None else self.wording
        return Run(answer, frozenset(missed))


def trial(
    random: Random, tests: int, kind: str, old: Setup, new: Setup, runs: int | None = None
) -> Experiment:
    """Make a session that shows the failure, and verify a change. `runs` fixes those of a side."""
    recorded: list[Run] = []
    while not (failing := [n for n, run in enumerate(recorded) if FAILURE in run.missed]):
        recorded = [old.run(random, test) for test in range(tests)]
    if new.breaks is not None:
        new = replace(new, breaks=random.randrange(tests))

    judged: list[list[Run]] = [[] for _ in recorded]

    def verify(now: Setup, source: Before) -> Experiment:
        earlier = source is Before.EARLIER_VERIFY
        cases = [Case(run, judged[n].copy() if earlier else []) for n, run in enumerate(recorded)]
        experiment = Experiment(
            [cases[n] for n in failing],
            [case for n, case in enumerate(cases) if n not in failing],
            source,
            Count(len(failing), tests),
            runs and round(runs / len(failing)),
        )
        places = {case: n for n, case in enumerate(cases)}
        for wanted in experiment.rounds():
            for case, side in wanted:
                run = (old if side is Side.OLD else now).run(random, places[case])
                judged[places[case]].append(run)
                case.add(side, run)
        return experiment

    if kind == PROMPT:
        return verify(new, Before.RUN_AGAIN)
    if kind == APP and verify(old, Before.SESSION).outcome.can_be_before:
        shown = any(FAILURE in run.missed for n in failing for run in judged[n])
        return verify(new, Before.EARLIER_VERIFY if shown else Before.SESSION)
    return verify(new, Before.SESSION)


def share(
    holds: Callable[[Experiment], bool],
    tests: int,
    kind: str,
    old: Setup,
    new: Setup,
    runs: int | None = None,
) -> float:
    random = Random(f"{tests} {kind} {old} {new}")
    return sum(holds(trial(random, tests, kind, old, new, runs)) for _ in range(TRIALS)) / TRIALS


def ends(*outcomes: Outcome) -> Callable[[Experiment], bool]:
    return lambda experiment: experiment.outcome in outcomes


def _is_cheap(experiment: Experiment) -> bool:
    rest = {*experiment.failing, *experiment.others} - {*experiment.measured}
    is_short = max(experiment.before.runs, experiment.after.runs) <= 12
    return experiment.outcome is Outcome.PROVED and is_short and all(len(c.new) == 1 for c in rest)


def _row(measure: str, target: float, shares: list[float], *, at_least: bool = True) -> Row:
    worst = (min if at_least else max)(shares)
    detail = f"{', '.join(f'{each:.1%}' for each in shares)} on 1, 5 and 20 tests"
    return Row(f"{measure}, %", 100 * worst, target, detail, at_least)


def _rows(kind: str) -> Iterator[Row]:
    def shares(
        holds: Callable[[Experiment], bool], old: Setup, new: Setup, runs: int | None = None
    ) -> list[float]:
        return [share(holds, tests, kind, old, new, runs) for tests in SIZES]

    proved = ends(Outcome.PROVED)
    for chance, (old, new) in {"model": (None, None), "judge": ("Yes.", "Yes!")}.items():
        rates = [
            shares(proved, Setup(rate, wording=old), Setup(rate, wording=new))
            for rate in (0.1, 0.3, 0.5)
        ]
        measure = f"Nothing fixed in {kind}, by the {chance}'s chance: proved, at the worst rate"
        yield _row(measure, 2, [*map(max, zip(*rates, strict=True))], at_least=False)
    if kind == UNPREPARED:
        return
    flaky, gone = Setup(0.3, OTHERS), Setup(0, OTHERS)
    yield _row(f"30% removed from {kind}, among flakes: proved", 90, shares(proved, flaky, gone))
    halved = shares(ends(Outcome.PROVED, Outcome.IMPROVED), Setup(0.3), Setup(0.15), 100)
    yield _row(f"30% halved in {kind}, 100 runs a side: improved or proved", 65, halved)
    broke = shares(ends(Outcome.BROKE), flaky, replace(gone, breaks=0))
    yield _row(f"The fix to {kind} breaks one test, among flakes: broke", 95, broke)
    cheap = shares(_is_cheap, Setup(1), Setup(0))
    yield _row(f"100% removed from {kind}: proved in 12 runs a side and one pass", 100, cheap)
    lazy = shares(proved, Setup(0.3), Setup(0.3, refuses=True))
    yield _row(f"30% turned into refusals by {kind}: proved", 2, lazy, at_least=False)


def measure() -> list[Row]:
    return [row for kind in (PROMPT, APP, UNPREPARED) for row in _rows(kind)]


if __name__ == "__main__":
    show(measure())
