"""SIGKILL at seeded moments of a run, and of each command that writes. The tests run a few.

After each kill the database must pass its integrity check, and the work must finish with nothing
lost and nothing stored twice.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from tests.support.killing import CALLS, kill_once
from tests.support.killing_commands import KILLED

KILLS_OF_A_RUN, KILLS_OF_A_COMMAND = 20, 6

Killing = Callable[[Path, Iterable[int]], Iterator[bool]]


def running_a_suite(folder: Path, seeds: Iterable[int]) -> Iterator[bool]:
    for seed in seeds:
        (home := folder / str(seed)).mkdir()
        yield kill_once(home, seed)[1] < CALLS


def _row(killing: Killing) -> Row:
    """It stops at the first kill that loses or repeats anything."""
    kills = KILLS_OF_A_RUN if killing is running_a_suite else KILLS_OF_A_COMMAND
    name = f"Kills, of {kills}, that lost or repeated work: {killing.__name__.replace('_', ' ')}"
    with TemporaryDirectory() as folder:
        try:
            midway = sum(killing(Path(folder), range(kills)))
        except AssertionError as error:
            return Row(name, 1, 0, " ".join(str(error).split())[:200])
    return Row(name, 0, 0, f"{midway} came with work left")


def measure() -> Iterator[Row]:
    return map(_row, (running_a_suite, *KILLED))


if __name__ == "__main__":
    show(measure())
