"""What the benchmarks share: stored sessions of a given size, and measured child processes."""

import compileall
import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar

import rubricate
from rubricate.core.messages import text_parts
from rubricate.core.opinions import Source
from rubricate.core.records import Answer, Status
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict
from rubricate.project.project import Project
from rubricate.runs.importing import store_import

T = TypeVar("T")

# As an install does. With PYTHONDONTWRITEBYTECODE set, only our side would compile on every start.
compileall.compile_dir(Path(rubricate.__file__).parent, quiet=1)

RICH_TEXT = r"""### Plan NUMBER

The balance is \(A = NUMBER{,}000 \times \left(1 + \frac{0.05}{4}\right)^4\), with **interest**.

| Year | Balance | Growth |
|---|---|---|
| NUMBER | $1,050.95 | $r^{2} + \sqrt{x_1}$ |
| 2 | $1,104.49 | Slow at first, and then a good deal faster |

```python
total = sum(NUMBER * rate**year for year in range(10))
```

"""
"""An answer is made of repeats of this, each with its own NUMBER."""

_STORED = TemporaryDirectory()
_UNITS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
# A child's peak starts at its parent's size, so the command is started by a small go-between.
_GO_BETWEEN = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def cost_of(*command: object, home: Path) -> Cost:
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _GO_BETWEEN, *map(str, command)],
        env=os.environ | {"RUBRICATE_HOME": str(home)},
        cwd=home,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    cpu, peak = map(float, done.stdout.split())
    return Cost(time.perf_counter() - began, cpu, peak / _UNITS_PER_MEGABYTE)


def in_turns(*measures: Callable[[], T], rounds: int) -> list[tuple[T, ...]]:
    """Give each measure's results. They take turns, so that a slow spell falls on them all."""
    return list(zip(*([each() for each in measures] for _ in range(rounds)), strict=True))


def medians(*measures: Callable[[], float]) -> list[float]:
    return [median(results) for results in in_turns(*measures, rounds=7)]


def write_suite(path: Path, tests: int, criteria: int = 3) -> Path:
    listed = (
        {
            "prompt": f"Task {n}: say something.",
            "criteria": [f"Point {n}.{c}." for c in range(criteria)],
        }
        for n in range(tests)
    )
    path.write_text("tests:\n" + "".join(f"  - {json.dumps(test)}\n" for test in listed))
    return path


def copy_database(name: str, store: Callable[[Path], None], home: Path) -> Path:
    """A large one takes a minute to store, so the benchmarks of one run share it by its name."""
    if not (stored := Path(_STORED.name, name)).exists():
        store(stored)
    home.mkdir(exist_ok=True)
    return shutil.copy(stored, home / "rubricate.db")


def store_verdicts(home: Path, count: int) -> None:
    """A session of tests with five criteria each, and three judges who sometimes split."""
    copy_database(f"{count} verdicts", lambda path: _store_verdicts(path, count), home)


def _store_verdicts(path: Path, count: int) -> None:
    chance = random.Random(0)
    results = []
    for start in range(0, count, 5):
        points = range(min(5, count - start))
        turn = Turn(f"Task {start}", tuple(Criterion(f"Point {start + n}.") for n in points))
        labels = [
            ImportedVerdict(
                0, n, Source.JUDGE, judge, chance.random() < 0.8, "It is so, as the answer shows."
            )
            for n in points
            for judge in "abc"
        ]
        answer = Answer(turn=0, status=Status.COMPLETE, parts=text_parts("Some words here. " * 25))
        results.append(ImportedResult(Test(f"t{start}", (turn,)), "m", [answer], labels))
    with closing(Project(path)) as project:
        store_import(project.db, "large", results)
