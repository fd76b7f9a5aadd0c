"""The rows that a session was imported from, as JSON Lines, to train on."""

from collections.abc import Iterator

from rubricate.core.codec import dump
from rubricate.core.errors import UserError
from rubricate.masking.results import secrets_of
from rubricate.project.exports.report import SessionReport
from rubricate.rubric.scorecards.files import as_row, hidden_names
from rubricate.store import results


def export_rows(report: SessionReport) -> Iterator[str]:
    """An answer that came from no row, such as a suite's, is written as a list of messages."""
    if report.review:
        raise UserError("A review has no conversations, so it has no rows.")
    if report.output and report.output.suffix.lower() in (".csv", ".tsv", ".xlsx"):
        raise UserError("Rows are written as JSON Lines, so end the file's name with .jsonl.")
    before, hidden = None, hidden_names(report.db, report.session)
    for graded in report.each_result():
        result = graded.result
        rows = results.raw_records(report.db, result.id) or [as_row(graded, hidden)]
        # One row of a table may hold several models' answers.
        if before != (before := (result.position, result.repeat, rows)):
            masked = secrets_of(report.masking, result).masked(rows)
            yield from (f"{dump(row)}\n" for row in masked)
