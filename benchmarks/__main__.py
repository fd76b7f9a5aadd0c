"""`python -m benchmarks [NAME...]` runs those named, or all that need no data of their own."""

import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module

from benchmarks.report import Row, show

IN_PAIRS = (
    "scorecards",
    "restoring",
    "kills",
    "importing",
    "proofs",
    "projects",
    "trends",
    "comparisons",
    "checks",
    "monkey",
    "learning",
    "trust",
    "not_applicable",
)
"""These count, or measure CPU time or memory, so two can run at once. The longest come first."""
ALONE = (
    "review",
    "store",
    "export",
    "masking",
    "scale",
    "contention",
    "criteria",
    "conversation",
    "screens",
    "streaming",
    "fixes",
    "services",
    "sandbox",
    "headless",
)
"""These read the clock, use both cores, or time work so short that a neighbour would spoil it."""


def _measure(name: str) -> list[Row]:
    """One that fails to run is a missed target, and the others still run."""
    began = time.perf_counter()
    try:
        return list(import_module(f"benchmarks.{name}").measure())
    except Exception:
        traceback.print_exc()
        return [Row(f"Failures to run `{name}`", 1, 0, "see standard error")]
    finally:
        print(f"{name} took {time.perf_counter() - began:.0f} s", file=sys.stderr)


def _rows(names: Sequence[str]) -> Iterator[Row]:
    import_module("benchmarks.rig")  # before any fork, so that all share its stored sessions
    with ProcessPoolExecutor(2) as pool:
        for rows in pool.map(_measure, [name for name in names if name in IN_PAIRS]):
            yield from rows
    for name in (name for name in names if name not in IN_PAIRS):
        # A process for each, since some change the interpreter's settings or leave a large heap.
        with ProcessPoolExecutor(1) as pool:
            yield from pool.submit(_measure, name).result()


if __name__ == "__main__":
    show(_rows(sys.argv[1:] or (*IN_PAIRS, *ALONE)))
