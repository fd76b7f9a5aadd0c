"""How well the built-in judges agree with people, and what a verdict costs.

It fetches SmolLM3 twice and takes about an hour of CPU, so `make bench` leaves it out:

    python -m benchmarks.built_in NQ301.jsonl FOLDER

FOLDER keeps every verdict, so a run that is stopped carries on.
"""

import asyncio
import json
import random
import sys
from contextlib import aclosing, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import psutil

from rubricate.cli.main import run
from rubricate.core.judges import JudgeSetup
from rubricate.grading.probability import USUAL_THRESHOLD, Scored, fit_threshold, is_held_out
from rubricate.grading.statistics import Interval, Pair, agreement
from rubricate.host.files import home
from rubricate.llm.local.catalog import find_choice, locate
from rubricate.project.project import Project
from rubricate.project.session import Session
from rubricate.runs.jobs import judge_stored
from rubricate.runs.judge_call import Judge, record_judge
from rubricate.runs.panel import Panel, judge_from
from rubricate.runs.runner import Job, Runner
from rubricate.runs.second_opinion import scored_labels
from rubricate.store import results

TUNED, TINY = "local:smollm3", "local:smollm2"
UNTUNED = "local:HuggingFaceTB/SmolLM3-3B:Q8_0"
ROWS, SPLITS = 200, 300


@dataclass(frozen=True)
class Verdict:
    row: str
    judge: str
    scored: Scored
    held_out: bool
    seconds: float | None
    """Of the server's CPU. A run's first verdict has none, since it also loads the model."""


def samples(labelled: Path) -> tuple[list[dict], list[dict]]:
    """Draw the rows that tuning may see, and as many whose questions are not among them."""
    every = [json.loads(line) for line in labelled.read_text("utf-8").splitlines()]
    for row in every:
        for criterion in row["criteria"]:
            criterion.pop("judges", None)
    seen = random.Random(0).sample(every, ROWS)
    asked = {row["prompt"] for row in seen}
    return seen, random.Random(1).sample([r for r in every if r["prompt"] not in asked], ROWS)


def verdicts(rows: list[dict], judges: list[str], kept: Path) -> list[Verdict]:
    """Have the judges take turns on each row, so that a busy machine slows them alike."""
    kept.touch()
    with TemporaryDirectory() as folder:
        labelled, database = Path(folder, "rows.jsonl"), Path(folder, "rows.db")
        labelled.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        run(["import", str(labelled), "--db", str(database)])
        with closing(Project(database)) as project:
            job = partial(_judge_the_rest, names=judges, kept=kept)
            asyncio.run(_run(project.session(None), job))
    return _read(kept)


async def _run(session: Session, job: Job) -> None:
    async with aclosing(session):
        await session.run(job)


async def _judge_the_rest(runner: Runner, names: list[str], kept: Path) -> None:
    done = {(verdict.row, verdict.judge) for verdict in _read(kept)}
    judges = [await record_judge(runner, _quick_judge(runner, name)) for name in names]
    loaded = set()
    for result_id in results.ids(runner.db.reader, runner.session.id):
        test = results.get(runner.db.reader, result_id).result.test
        for judge in (judge for judge in judges if (test.id, judge.name) not in done):
            before = _servers_cpu()
            await judge_stored(runner, Panel([judge], trial=True), [result_id])
            seconds = _servers_cpu() - before if judge.name in loaded else None
            loaded.add(judge.name)
            if runner.failures:
                raise RuntimeError(*runner.failures)
            for scored in scored_labels([results.get(runner.db.reader, result_id)], judge):
                with kept.open("a") as file:
                    fields = [test.id, judge.name, scored, is_held_out(test), seconds]
                    print(json.dumps(fields), file=file)


def _quick_judge(runner: Runner, name: str) -> Judge:
    settings = {"judging": "quick"} | ({} if find_choice(name) else {"reasoning": "off"})
    return judge_from(runner.handle, name, JudgeSetup(model=name, settings=settings))


def _servers_cpu() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def _read(kept: Path) -> list[Verdict]:
    lines = map(json.loads, kept.read_text().splitlines())
    return [Verdict(row, judge, Scored(*scored), *rest) for row, judge, scored, *rest in lines]


def _kappa(scored: list[Scored], threshold: float) -> Interval:
    return agreement([Pair(each.probability >= threshold, each.met) for each in scored]).kappa


def over_splits(given: list[Verdict]) -> float:
    """Average κ over many halvings, since one fitted threshold owes much to luck."""
    scored = [each.scored for each in sorted(given, key=lambda each: each.row)]
    chance, half, kappas = random.Random(0), len(scored) // 2, []
    for _ in range(SPLITS):
        chance.shuffle(scored)
        kappas.append(_kappa(scored[half:], fit_threshold(scored[:half])).value)
    return fmean(kappas)


def report(judge: str, rows: str, given: list[Verdict], *thresholds: float) -> None:
    megabytes = locate(judge, home() / "models").path.stat().st_size / 1e6
    seconds = fmean(filter(None, (verdict.seconds for verdict in given)))
    print(f"{judge}, {megabytes:,.0f} MB, on {len(given)} {rows} rows: {seconds:.2f} s a verdict")
    for threshold in thresholds:
        kappa = _kappa([each.scored for each in given], threshold)
        print(f"  from {threshold:.2f}: κ {kappa.value:.2f} ({kappa.low:.2f} to {kappa.high:.2f})")


def main(labelled: Path, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    seen, unseen = samples(labelled)
    both = verdicts(seen, [TUNED, UNTUNED], folder / "seen.jsonl")
    fitted = {}
    for judge in (TUNED, UNTUNED):
        own = [verdict for verdict in both if verdict.judge == judge]
        fitted[judge] = fit_threshold([each.scored for each in own if not each.held_out])
        held_out = [verdict for verdict in own if verdict.held_out]
        report(judge, "held-out", held_out, USUAL_THRESHOLD, fitted[judge])
        print(f"  fitted on random halves of all {len(own)}: mean κ {over_splits(own):.2f}")
    confirming = verdicts(unseen, [TUNED], folder / "unseen.jsonl")
    report(TUNED, "unseen", confirming, USUAL_THRESHOLD, fitted[TUNED])
    report(TINY, "unseen", verdicts(unseen, [TINY], folder / "tiny.jsonl"), USUAL_THRESHOLD)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
