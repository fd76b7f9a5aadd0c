"""A session's counts, by model and by group. They cost the same however large it is."""

import json
from collections import defaultdict
from collections.abc import Sequence
from operator import sub
from typing import TYPE_CHECKING, Literal

from rubricate.core.sessions import Tally
from rubricate.store.connection import Connection, DerivedTable

if TYPE_CHECKING:
    from rubricate.grading.graded import Graded

COLUMNS = ", ".join(Tally._fields)
_SUMS = ", ".join(f"sum({name})" for name in Tally._fields)


def total(db: Connection, session_id: str) -> Tally:
    return Tally.total(by_model(db, session_id).values())


def by_model(db: Connection, session_id: str) -> dict[str, Tally]:
    """Give each model's tally, in the order in which they were added."""
    rows = db.rows(
        f"SELECT model, {_SUMS} FROM tallies WHERE session_id = ? "
        "GROUP BY model ORDER BY min(rowid)",
        session_id,
    )
    return {model: Tally(*counts) for model, *counts in rows}


def by_group(
    db: Connection, session_id: str, model: str, column: Literal["category", "difficulty"]
) -> dict[str, Tally]:
    """Give one model's tallies by category or difficulty, if the suite names any."""
    rows = db.rows(
        f"SELECT {column}, {_SUMS} FROM tallies WHERE session_id = ? AND model = ? "
        f"GROUP BY {column} ORDER BY min(rowid)",
        *(session_id, model),
    )
    if not any(row[0] for row in rows):
        return {}
    return {name or "(none)": Tally(*counts) for name, *counts in rows}


def add_unjudged(db: Connection, session_id: str, result_ids: list[str]) -> None:
    """Count one more criterion on results, which then have no score until it is judged."""
    db.rows(
        "UPDATE result_tallies SET criteria = criteria + 1, unjudged = unjudged + answered, "
        "scored = 0, score_sum = 0, ranged = 0, low_sum = 0, high_sum = 0, clean = 0 "
        "WHERE result_id IN (SELECT value FROM json_each(?))",
        json.dumps(result_ids),
    )
    db.rows(
        "INSERT OR REPLACE INTO tallies "
        f"SELECT session_id, model, ifnull(category, ''), ifnull(difficulty, ''), {_SUMS} "
        "FROM tests JOIN results USING (session_id, position) "
        "JOIN result_tallies ON result_id = results.id WHERE session_id = ? "
        "GROUP BY 2, 3, 4 ORDER BY min(results.rowid)",
        session_id,
    )


def _update(db: Connection, batch: Sequence["Graded"]) -> None:
    """Store the results' counts, and move their groups' sums by as much as they changed."""
    ids = [graded.result.id for graded in batch]
    sql = "SELECT * FROM result_tallies WHERE result_id IN (SELECT value FROM json_each(?))"
    before = {result_id: counts for result_id, *counts in db.rows(sql, json.dumps(ids))}
    rows, changes = [], defaultdict(list)
    for graded in batch:
        result, test, tally = graded.result, graded.result.test, graded.tally()
        rows.append((result.id, *tally))
        group = result.session_id, result.model, test.category or "", test.difficulty or ""
        changes[group].append(map(sub, tally, before[result.id]) if result.id in before else tally)
    db.each(_PUT, rows)
    for group, moves in changes.items():
        db.rows(_ADD, *group, *map(sum, zip(*moves, strict=True)))


_PLACES = ", ".join("?" * len(Tally._fields))
_PUT = f"INSERT OR REPLACE INTO result_tallies VALUES (?, {_PLACES})"
_ADD = f"INSERT INTO tallies VALUES (?, ?, ?, ?, {_PLACES}) ON CONFLICT DO UPDATE SET " + ", ".join(
    f"{name} = {name} + excluded.{name}" for name in Tally._fields
)
_COUNTS = ", ".join(
    f"{name} {'REAL' if isinstance(zero, float) else 'INTEGER'} NOT NULL"
    for name, zero in Tally._field_defaults.items()
)
TABLE = DerivedTable(
    f"""
    CREATE TABLE result_tallies (
        result_id TEXT PRIMARY KEY REFERENCES results, {_COUNTS}
    ) WITHOUT ROWID;

    -- The sums of `result_tallies`. An empty string stands for no category or difficulty.
    CREATE TABLE tallies (
        session_id TEXT NOT NULL REFERENCES sessions,
        model TEXT NOT NULL,
        category TEXT NOT NULL,
        difficulty TEXT NOT NULL,
        {_COUNTS},
        PRIMARY KEY (session_id, model, category, difficulty)
    );
    """,
    _update,
)
