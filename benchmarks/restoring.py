"""The memory that importing a large JSON export takes."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import cost_of
from benchmarks.store import write_rows
from tests.support.terminal import RUBRICATE


def measure() -> list[Row]:
    with TemporaryDirectory() as name:
        home = Path(name)
        cost_of(*RUBRICATE, "import", write_rows(home / "rows.jsonl", 100_000), home=home)
        cost_of(*RUBRICATE, "export", "-o", export := home / "export.json", home=home)
        cost = cost_of(*RUBRICATE, "import", export, "--db", home / "other.db", home=home)
        size = f"a file of {export.stat().st_size / 1e6:.0f} MB, in {cost.cpu_seconds:.0f} s"
    return [Row("Peak MB importing an export of 100,000 rows", cost.megabytes, 300, size)]


if __name__ == "__main__":
    show(measure())
