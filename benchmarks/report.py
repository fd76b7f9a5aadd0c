"""How every benchmark reports: a ratio measured within one run, beside its target."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    ratio: float
    target: float
    detail: str
    at_least: bool = False

    @property
    def holds(self) -> bool:
        return self.ratio >= self.target if self.at_least else self.ratio <= self.target


def show(rows: Iterable[Row]) -> None:
    """Print the rows as a Markdown table, and exit 1 if any target is missed."""
    print("| Measure | Result | Target | Holds | Detail |\n|---|---|---|---|---|")
    missed = False
    for row in rows:
        target = f"{'≥' if row.at_least else '≤'} {row.target:g}"
        holds = "yes" if row.holds else "NO"
        print(
            f"| {row.measure} | {row.ratio:.2f} | {target} | {holds} | {row.detail} |", flush=True
        )
        missed |= not row.holds
    sys.exit(missed)
