"""Exporting a large session in every format."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import Cost, cost_of, store_verdicts
from tests.support.terminal import RUBRICATE

SMALL, LARGE = 20_000, 100_000


def _beside_small(form: str, small: Path, large: Path) -> tuple[Cost, float]:
    """Export the small one five times meanwhile, so that a busy machine slows the two alike."""
    export = partial(cost_of, *RUBRICATE, "export", "--format", form)
    with ThreadPoolExecutor(1) as pool:
        whole = pool.submit(export, home=large)
        in_parts = sum(export(home=small).cpu_seconds for _ in range(LARGE // SMALL))
    return whole.result(), whole.result().cpu_seconds / in_parts


def measure() -> list[Row]:
    rows, peaks = [], []
    with TemporaryDirectory() as name:
        homes = [Path(name, str(size)) for size in (SMALL, LARGE)]
        for home in homes:
            store_verdicts(home, int(home.name))
        for form in ("json", "csv", "markdown", "html", "junit"):
            large, ratio = _beside_small(form, *homes)
            measured = f"CPU per verdict exporting 100,000, over 20,000: {form}"
            rows.append(Row(measured, ratio, 1.2, f"{large.cpu_seconds:.0f} s in all"))
            peaks.append(large.megabytes)
    return [*rows, Row("Peak MB exporting 100,000 verdicts", max(peaks), 300, "the worst format")]


if __name__ == "__main__":
    show(measure())
