"""A report of only the answers that pass a filter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rubricate.grading.graded import Graded
from rubricate.project.exports.matrix import Matrix, MatrixEntry
from rubricate.project.exports.report import SessionReport
from rubricate.rubric.search.filters import Matches
from rubricate.store import results


@dataclass(frozen=True, kw_only=True)
class FilteredReport(SessionReport):
    """Its figures are still those of the whole session."""

    only: Matches

    @cached_property
    def chosen(self) -> set[str]:
        return set(self.only.ids)

    def each_result(self) -> Iterator[Graded]:
        return (results.get(self.db, result_id) for result_id in self.only.ids)

    def facts(self) -> dict[str, str]:
        shown = self.secrets.mask(f"The {len(self.chosen):,} that match {self.only.filter}")
        return super().facts() | {"Answers": f"{shown}. The figures are of the whole session"}

    def matrices(self) -> list[Matrix]:
        """Drop the table of criteria, which would lead to answers that are left out."""
        tests = super().matrices()[-1]
        rows = ((name, [*map(self._kept, cells)]) for name, cells in tests.rows)
        return [tests._replace(rows=((name, cells) for name, cells in rows if any(cells)))]

    def _kept(self, cell: list[MatrixEntry]) -> list[MatrixEntry]:
        return [entry for entry in cell if entry.result_id in self.chosen]


def includes(report: SessionReport, result_id: str) -> bool:
    return not isinstance(report, FilteredReport) or result_id in report.chosen


def written_positions(report: SessionReport) -> list[int]:
    if isinstance(report, FilteredReport):
        return [*report.only.results]
    return results.positions(report.db, report.session.id)
