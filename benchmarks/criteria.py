"""The table of criteria, and adding a criterion, at 5,000 tests, 4 models and 3 judges."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.large_session import large_database
from benchmarks.report import Row, show
from rubricate.core.suite import Criterion
from rubricate.project.project import Project

_LONGEST_STALL = 0.2


async def _stall(name: str, work: Awaitable[object]) -> Row:
    """The longest that a key would have waited for the loop while the work ran."""
    began, longest, task = time.process_time(), 0.0, asyncio.ensure_future(work)
    while not task.done():
        asked = time.perf_counter()
        await asyncio.sleep(0.01)
        longest = max(longest, time.perf_counter() - asked)
    await task
    spent = f"{longest:.3f} s; the work took {time.process_time() - began:.1f} s of CPU"
    return Row(f"Longest stall {name}, over {_LONGEST_STALL} s", longest / _LONGEST_STALL, 1, spent)


async def _rows(project: Project) -> list[Row]:
    session = project.session()
    return [
        await _stall("reading the table", asyncio.to_thread(session.criteria.rates)),
        await _stall("adding a criterion", session.criteria.add(Criterion("Rhymes"))),
    ]


def measure() -> list[Row]:
    with (
        TemporaryDirectory() as home,
        closing(Project(large_database(Path(home)))) as project,
    ):
        return asyncio.run(_rows(project))


if __name__ == "__main__":
    show(measure())
