"""Whether the store keeps up: importing judged rows, adding a criterion, restoring an export."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import cost_of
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


def _importing(home: Path) -> Row:
    rows = write_rows(home / "rows.jsonl", 10_000)
    plain = cost_of(sys.executable, "-c", _PLAIN_INSERT, rows, home / "plain.db", home=home)
    ours = cost_of(*RUBRICATE, "import", rows, home=home)
    name = "CPU time importing 10,000 judged rows, over sqlite-utils' insert_all"
    return Row(name, ours.cpu_seconds / plain.cpu_seconds, 8, f"{ours.cpu_seconds:.1f} s")


def _adding(home: Path) -> Row:
    cost_of(*RUBRICATE, "import", write_rows(home / "rows.jsonl", 5_000), home=home)
    cost = cost_of(*RUBRICATE, "criteria", "--add", "Is polite", home=home)
    return Row("CPU seconds adding a criterion to 5,000 tests", cost.cpu_seconds, 1, "the command")


def _restoring(home: Path) -> Row:
    cost_of(*RUBRICATE, "import", write_rows(home / "rows.jsonl", 100_000), home=home)
    cost_of(*RUBRICATE, "export", "-o", export := home / "export.json", home=home)
    cost = cost_of(*RUBRICATE, "import", export, "--db", home / "other.db", home=home)
    size = f"a file of {export.stat().st_size / 1e6:.0f} MB, in {cost.cpu_seconds:.0f} s"
    return Row("Peak MB importing an export of 100,000 rows", cost.megabytes, 300, size)


def measure() -> Iterator[Row]:
    for step in (_importing, _adding, _restoring):
        with TemporaryDirectory() as home:
            yield step(Path(home))


if __name__ == "__main__":
    show(measure())
