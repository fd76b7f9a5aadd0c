"""The SQL behind a report's opening and its matrix."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rubricate.core.opinions import Source
from rubricate.core.sessions import Tally
from rubricate.store.connection import Connection
from rubricate.store.tallies import COLUMNS

_PAGE = 500
"""Tests read at once, which keeps memory flat."""


class TalliedResult(NamedTuple):
    id: str
    model: str
    tally: Tally


def results_by_test(db: Connection, session_id: str) -> Iterator[tuple[str, list[TalliedResult]]]:
    """Each test's title, with every model's and every repeat's result."""
    last = db.value("SELECT max(position) FROM tests WHERE session_id = ?", session_id) or 0
    for start in range(0, last + 1, _PAGE):
        rows = db.rows(
            f"SELECT position, title, results.id, model, {COLUMNS} FROM results "
            "JOIN tests USING (session_id, position) JOIN result_tallies ON result_id = results.id "
            "WHERE session_id = ? AND position >= ? AND position < ? "
            "ORDER BY position, results.rowid",
            *(session_id, start, start + _PAGE),
        )
        for (_, title), own in groupby(rows, key=lambda row: row[:2]):
            yield title, [TalliedResult(row[2], row[3], Tally(*row[4:])) for row in own]


def unsure(db: Connection, session_id: str) -> tuple[int, int]:
    """Count what a pass rate lacks: verdicts, and a person's word on those that it has."""
    ((undecided, unreviewed),) = db.rows(
        "SELECT count(*) FILTER (WHERE outcome = 'undecided'), "
        "count(*) FILTER (WHERE outcome IN ('passed', 'missed') AND person IS NULL) "
        "FROM results CROSS JOIN verdicts ON result_id = results.id "
        "WHERE results.session_id = ? AND place >= 0 AND low IS NULL",
        session_id,
    )
    return undecided, unreviewed


def authors(db: Connection, session_id: str, source: Source) -> list[str]:
    """Who holds a verdict in the session. One that was undone or cleared does not count."""
    return db.column(
        "WITH given AS (SELECT opinions.* FROM results "
        "CROSS JOIN answers ON result_id = results.id "
        "CROSS JOIN opinions ON answer_id = answers.id "
        "WHERE session_id = ?1 AND source = ?2) "
        "SELECT DISTINCT author FROM given "
        "WHERE (value IN ('true', 'false') OR kind = 'criterion' AND value NOT NULL) "
        "AND id NOT IN (SELECT supersedes FROM given WHERE supersedes IS NOT NULL) ORDER BY author",
        *(session_id, source),
    )
