"""How well a small real judge agrees with people: in full, quickly, and with learned rules.

It takes about an hour, so `make bench` leaves it out:

    python -m benchmarks.judges LABELLED.jsonl FOLDER

FOLDER keeps the databases, so a run that is stopped carries on.
"""

import json
import random
import sys
from contextlib import closing
from pathlib import Path
from statistics import fmean

from rubricate.cli.main import run
from rubricate.project.project import Project
from rubricate.store import results

MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
QUICK_ROWS, FULL_ROWS, RULES_ROWS = 200, 60, 100


def judged(folder: Path, name: str, rows: list[dict], judging: str, *options: str) -> Path:
    database, judge = folder / f"{name}.db", folder / f"{judging}.judge.yaml"
    judge.write_text(json.dumps({"model": MODEL, "settings": {"judging": judging}}))
    if not database.exists():
        labelled = folder / f"{name}.jsonl"
        labelled.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        run(["import", str(labelled), "--db", str(database)])
    run(["judge", "-j", str(judge), "--labelled", *options, "--db", str(database)])
    return database


def figures(database: Path, name: str) -> tuple[float, float]:
    """κ on the labels that did not tune the judge, and the seconds that a verdict takes."""
    with closing(Project(database)) as project:
        session = project.session(None)
        trial = session.judges.measure(name)
        db = project.db.reader
        calls = [call for each in results.ids(db, session.id) for call in results.calls(db, each)]
        seconds = [call.usage.seconds for call in calls if call.judge == name]
        return trial.record.figures.kappa.value, fmean(filter(None, seconds))


def main(labelled: Path, folder: Path) -> int:
    every = [json.loads(line) for line in labelled.read_text("utf-8").splitlines()]
    rows = random.Random(0).sample(every, QUICK_ROWS)
    for row in rows:
        for criterion in row["criteria"]:
            criterion.pop("judges", None)
    folder.mkdir(exist_ok=True)
    quick, quick_seconds = figures(judged(folder, "quick", rows, "quick"), "quick")
    full, full_seconds = figures(judged(folder, "full", rows[:FULL_ROWS], "full"), "full")
    judged(folder, "rules", rows[:RULES_ROWS], "quick", "--learn-rules")
    print(f"Quick: κ {quick:.2f} on the held-out rows, {quick_seconds:.1f} s a verdict")
    print(f"Full: κ {full:.2f} on {FULL_ROWS} rows, {full_seconds:.1f} s a verdict")
    return int(quick < 0.35 or quick_seconds > full_seconds / 5)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
