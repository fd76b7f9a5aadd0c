"""The table of current ratings, which lets a large session be counted, filtered and sorted."""

from collections import Counter

from rubricate.core.codec import dump
from rubricate.grading.graded import Graded
from rubricate.grading.scorecard import DIMENSIONS, NEGATIVE_FLAGS, SCORES, YES_OR_NO
from rubricate.store.connection import Connection, DerivedTable, one_by_one

NUMBER = """json_extract(numbers, '$."' || ? || '"')"""
"""SQL for the number whose name is the next parameter."""


def states(db: Connection, session_id: str) -> Counter[str]:
    return _counted(db, session_id, "states")


def flags(db: Connection, session_id: str) -> Counter[str]:
    return _counted(db, session_id, "flags")


def _counted(db: Connection, session_id: str, column: str) -> Counter[str]:
    sql = (
        f"SELECT value, count(*) FROM ratings, json_each({column}) WHERE session_id = ? GROUP BY 1"
    )
    return Counter(dict(db.rows(sql, session_id)))


def distribution(db: Connection, session_id: str, name: str) -> Counter[float]:
    """Count the results that have each value of a number."""
    sql = (
        f"SELECT {NUMBER} AS n, count(*) FROM ratings WHERE session_id = ? AND n NOTNULL GROUP BY n"
    )
    return Counter(dict(db.rows(sql, name, session_id)))


def _update(db: Connection, graded: Graded) -> None:
    if not graded.opinions.rated:
        return
    key = {"session_id": graded.result.session_id, "result_id": graded.result.id}
    db.rows("DELETE FROM ratings WHERE session_id = ? AND result_id = ?", *key.values())
    if (card := graded.card) is None:
        return
    numbers = {field.removesuffix(".overall"): card.ratings[field].value for field in SCORES}
    faults = sum(flag in NEGATIVE_FLAGS for flag in card.flags)
    holds = {
        "scored": all(numbers[dimension] is not None for dimension in DIMENSIONS),
        "doubtful": card.doubtful,
        "failed": card.failures,
        "reviewed": card.reviewed,
        "unmapped": card.unmapped_flags,
        **{field: card.ratings[field].value for field in YES_OR_NO},
    }
    db.insert(
        "ratings",
        **key,
        numbers=dump(numbers | {"confidence": card.confidence, "faults": faults}),
        flags=dump([*card.flags, *card.unmapped_flags]),
        states=dump([state for state in holds if holds[state]]),
    )


TABLE = DerivedTable(
    """
    -- Each rated result. `numbers` is a JSON object, and `flags` and `states` are lists of names.
    CREATE TABLE ratings (
        session_id TEXT NOT NULL,
        result_id TEXT NOT NULL REFERENCES results,
        numbers TEXT NOT NULL,
        flags TEXT NOT NULL,
        states TEXT NOT NULL,
        PRIMARY KEY (session_id, result_id)
    ) WITHOUT ROWID;
    """,
    one_by_one(_update),
)
