"""SIGKILL at 200 seeded moments. The tests run the first few."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from tests.support.killing import CALLS, kill_once

KILLS = 200


def measure() -> list[Row]:
    failures = verdicts = midway = 0
    for seed in range(KILLS):
        with TemporaryDirectory() as name:
            try:
                shown, stored = kill_once(Path(name), seed)
            except AssertionError as error:
                print(error)
                failures += 1
            else:
                verdicts += shown
                midway += stored < CALLS
    detail = f"{midway} came with calls left; {verdicts:,} verdicts had been shown as saved"
    return [Row(f"Kills, of {KILLS}, that lost or repeated work", failures, 0, detail)]


if __name__ == "__main__":
    show(measure())
