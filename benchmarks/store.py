"""Whether the store keeps up: importing judged rows, and adding a criterion."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import cost_of, medians
from tests.support.terminal import RUBRICATE

_PLAIN_INSERT = """
import json, sys, sqlite_utils
with open(sys.argv[1]) as file:
    sqlite_utils.Database(sys.argv[2])["rows"].insert_all(map(json.loads, file))
"""


def write_rows(path: Path, count: int) -> Path:
    """Each row has one criterion and a judge's verdict, and one in ten has a person's too."""
    with path.open("w") as file:
        for number in range(count):
            criterion = {"text": "Gives the right status", "judges": {"j": number % 5 > 0}}
            if number % 10 == 0:
                criterion["humans"] = {"grader": number % 20 > 0}
            row = {
                "id": f"q{number}",
                "model": "m",
                "prompt": f"Where is order {number}? I placed it last week and have heard nothing.",
                "response": f"Order {number} left the warehouse yesterday. " * 5,
                "criteria": [criterion],
            }
            print(json.dumps(row), file=file)
    return path


def _cpu_seconds(*command: object, given: int = 0) -> float:
    """Run a command in a new home that holds `given` imported rows."""
    with TemporaryDirectory() as name:
        home = Path(name)
        rows = write_rows(home / "rows.jsonl", given or 10_000)
        if given:
            cost_of(*RUBRICATE, "import", rows, home=home)
        return cost_of(*command, home=home).cpu_seconds


def measure() -> Iterator[Row]:
    plain, ours, adding = medians(
        lambda: _cpu_seconds(sys.executable, "-c", _PLAIN_INSERT, "rows.jsonl", "plain.db"),
        lambda: _cpu_seconds(*RUBRICATE, "import", "rows.jsonl"),
        lambda: _cpu_seconds(*RUBRICATE, "criteria", "--add", "Is polite", given=5_000),
    )
    name = "CPU time importing 10,000 judged rows, over sqlite-utils' insert_all"
    yield Row(name, ours / plain, 8, f"{ours:.1f} s against {plain:.2f}")
    yield Row("CPU seconds adding a criterion to 5,000 tests", adding, 1, "the whole command")


if __name__ == "__main__":
    show(measure())
