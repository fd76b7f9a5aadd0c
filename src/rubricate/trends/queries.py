"""The SQL that counts a session's verdicts for a trend, and keeps the counts until it changes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rubricate.core.codec import dump
from rubricate.core.sessions import SessionInfo
from rubricate.store.connection import Connection, DerivedTable
from rubricate.trends.points import Counts, Slice

if TYPE_CHECKING:
    from rubricate.grading.graded import Graded

_MACHINE = (
    "iif(person IS NULL OR ifnull(checked, panel) IS NULL, outcome, CASE ifnull(checked, panel) "
    "WHEN bad_outcome THEN 'missed' WHEN 1 - bad_outcome THEN 'passed' ELSE '' END)"
)
"""The outcome before any person overruled it."""
_SURE = "(exact OR looked)"


def slices(db: Connection, session: SessionInfo, label_of: Mapping[str, str]) -> list[Slice]:
    """Count the verdicts on the results that are given, by label and criterion.

    A rating can't be missed, so a criterion with a scale has no trend.
    """
    rows = db.rows(
        "WITH per_test AS (SELECT given.value AS label, criterion_id, wording, position, "
        "  min(place) AS place, min(ifnull(logged_at, ?2)) AS since, "
        "  group_concat(DISTINCT voters) AS voters, sum(outcome = 'passed') AS passed, "
        "  sum(outcome = 'missed') AS missed, sum(outcome = 'undecided') AS undecided, "
        f" sum({_MACHINE} = 'passed') AS machine_passed, "
        f" sum({_MACHINE} = 'missed') AS machine_missed, "
        f" sum({_SURE} AND outcome IN ('passed', 'missed')) AS sure, "
        f" sum({_SURE} AND outcome = 'missed') AS sure_missed "
        "  FROM json_each(?1) AS given CROSS JOIN results ON results.id = given.key "
        "  CROSS JOIN verdicts ON result_id = results.id "
        "  WHERE outcome NOT NULL AND place >= 0 AND low IS NULL GROUP BY 1, 2, position) "
        "SELECT label, criterion_id, wording, min(since), group_concat(DISTINCT voters), "
        "sum(passed), sum(missed), sum(undecided), sum(machine_passed), sum(machine_missed), "
        "sum(sure), sum(sure_missed), sum(missed * missed), sum(missed * (passed + missed)), "
        "sum((passed + missed) * (passed + missed)) FROM per_test "
        "GROUP BY 1, 2 ORDER BY min(position), min(place)",
        *(dump(label_of), session.created_at),
    )
    sql = "SELECT id, version, identity FROM criterion_versions WHERE session_id = ?"
    versions = {key: (version, first) for key, version, first in db.rows(sql, session.id)}
    return [
        Slice(
            session_id=session.id,
            label=label,
            criterion_id=criterion_id,
            text=text,
            version=versions[criterion_id][0],
            began_as=versions[criterion_id][1],
            judges=_judges(db, session, voters),
            since=since,
            counts=Counts(*counts),
        )
        for label, criterion_id, text, since, voters, *counts in rows
    ]


def _judges(db: Connection, session: SessionInfo, voters: str | None) -> tuple[str, ...]:
    """Give the voters' identities, so that a judge is the same under any name."""
    versions = set((voters or "").split(",")) - {""}
    sql = "SELECT identity FROM judges WHERE id = ?"
    known = {db.value(sql, version) or version for version in versions}
    second = session.settings.escalate
    return tuple(sorted(known | {second} if known and second else known))


def stored(db: Connection, session_id: str, by: str, stamp: str) -> str | None:
    sql = "SELECT summary FROM summaries WHERE session_id = ? AND split_by = ? AND stamp = ?"
    summary: str | None = db.value(sql, session_id, by, stamp)
    return summary


def reserve(db: Connection, session_ids: Iterable[str], by: str, token: str) -> None:
    """Hold a place for each summary. A change to the session meanwhile takes the place away."""
    for session_id in session_ids:
        db.rows("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, NULL)", session_id, by, token)


def store(db: Connection, token: str, summaries: Mapping[str, tuple[str, str]]) -> None:
    """Fill the places that are still held. Each session has its stamp and its summary."""
    for session_id, (stamp, summary) in summaries.items():
        sql = "UPDATE summaries SET stamp = ?, summary = ? WHERE session_id = ? AND stamp = ?"
        db.rows(sql, stamp, summary, session_id, token)


def _forget(db: Connection, batch: Sequence["Graded"]) -> None:
    for session_id in {graded.result.session_id for graded in batch}:
        db.rows("DELETE FROM summaries WHERE session_id = ?", session_id)


TABLE = DerivedTable(
    """
    -- What a trend needs of a session, once it has been worked out. `stamp` is a hash of all
    -- that it rests on besides the session's results.
    CREATE TABLE summaries (
        session_id TEXT NOT NULL REFERENCES sessions,
        split_by TEXT NOT NULL,
        stamp TEXT NOT NULL,
        summary TEXT,
        PRIMARY KEY (session_id, split_by)
    );
    """,
    _forget,
)
