"""Gives each criterion of a session its id and its identity.

A criterion's `version` is a hash of what it asks. Rewording it makes a new version with the same
identity, which is the version that it began as.
"""

from collections.abc import Hashable

from rubricate.core.claims import CriterionClaim
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded
from rubricate.store.connection import Connection

SCHEMA = """
-- Each wording that a session has used. `id` is the one that is printed.
CREATE TABLE criterion_versions (
    session_id TEXT NOT NULL REFERENCES sessions,
    version TEXT NOT NULL,
    wording_id TEXT NOT NULL,
    id TEXT NOT NULL,
    identity TEXT NOT NULL,
    PRIMARY KEY (session_id, version, wording_id)
) WITHOUT ROWID;
CREATE INDEX criteria_by_id ON criterion_versions (session_id, id);
CREATE INDEX criteria_renamed ON criterion_versions (session_id) WHERE id != wording_id;
"""


def other_ids(db: Connection, session_id: str) -> dict[tuple[str, str], str]:
    """Give the ids that differ from their wording's own, as `Result.criterion_ids` holds them."""
    rows = db.rows(
        "SELECT version, wording_id, id FROM criterion_versions INDEXED BY criteria_renamed "
        "WHERE session_id = ? AND id != wording_id",
        session_id,
    )
    return {(version, wording_id): known_as for version, wording_id, known_as in rows}


def register_all(db: Connection, graded: Graded, known: set[Hashable]) -> bool:
    """Register a result's criteria, and say whether any now has another id than it was given.

    `known` gathers those that have their right id, so that a session's batch asks once for each.
    """
    result, renamed = graded.result, False
    for turn in graded.turns:
        for verdict in turn.criteria:
            criterion = written = verdict.criterion
            if verdict.reworded:
                assert isinstance(verdict.claim, CriterionClaim)
                written = result.criteria(turn.answer.turn)[verdict.claim.criterion]
                renamed |= register(db, result.session_id, written) != written.id
            key = criterion.version, criterion.wording_id, criterion.known_as
            if key in known or register(db, result.session_id, criterion, written) == criterion.id:
                known.add(key)
            else:
                renamed = True
    return renamed


def register(
    db: Connection, session_id: str, criterion: Criterion, reworded_from: Criterion | None = None
) -> str:
    """Give a criterion's id in a session, choosing one if this wording is new there."""
    version, wording_id = criterion.version, criterion.wording_id
    sql = "SELECT wording_id, id FROM criterion_versions WHERE session_id = ? AND version = ?"
    alike: dict[str, str] = dict(db.rows(sql, session_id, version))
    if wording_id in alike:
        return alike[wording_id]
    if alike and not _is_upgraded(db, session_id):
        chosen = next(iter(alike.values()))
    else:
        chosen = criterion.long_id if is_used(db, session_id, wording_id) else wording_id
    identity = (reworded_from or criterion).version
    columns = {"version": version, "wording_id": wording_id, "id": chosen, "identity": identity}
    db.insert("criterion_versions", session_id=session_id, **columns)
    return chosen


def is_used(db: Connection, session_id: str, criterion_id: str) -> bool:
    sql = "SELECT 1 FROM criterion_versions WHERE session_id = ? AND id = ? LIMIT 1"
    return bool(db.value(sql, session_id, criterion_id))


def id_of(db: Connection, session_id: str, criterion: Criterion) -> str | None:
    """Find the id under which a session already has this criterion."""
    found: str | None = db.value(
        "SELECT id FROM criterion_versions WHERE session_id = ? AND version = ? "
        "ORDER BY wording_id = ? DESC",
        *(session_id, criterion.version, criterion.wording_id),
    )
    return found


def _is_upgraded(db: Connection, session_id: str) -> bool:
    """An older release counted "Is kind" and "Is kind." apart, and printed an id for each."""
    sql = "SELECT json_extract(settings, '$.upgraded_at') FROM sessions WHERE id = ?"
    return bool(db.value(sql, session_id))
