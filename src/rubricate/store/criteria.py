"""Gives each criterion of a session its id and its identity.

A criterion's `version` is a hash of what it asks. Rewording it makes a new version with the same
identity, which is the version that it began as.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from rubricate.core.claims import CriterionClaim
from rubricate.core.suite import Criterion
from rubricate.grading.graded import Graded, grade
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


def registered(db: Connection, batch: Sequence[Graded]) -> list[Graded]:
    """Register the results' criteria, and grade again any in which one got another id."""
    turns = ((graded.result.session_id, turn) for graded in batch for turn in graded.turns)
    wanted = {(session, v.criterion.version) for session, turn in turns for v in turn.criteria}
    sql = (
        "SELECT session_id, version, wording_id, criterion_versions.id FROM json_each(?) "
        "CROSS JOIN criterion_versions ON session_id = json_extract(value, '$[0]') "
        "AND version = json_extract(value, '$[1]')"
    )
    known = set(db.rows(sql, json.dumps([*wanted])))
    return [
        grade(replace(graded.result, criterion_ids=other_ids(db, graded.result.session_id)))
        if _register_new(db, graded, known)
        else graded
        for graded in batch
    ]


def _register_new(db: Connection, graded: Graded, known: set[tuple[str, ...]]) -> bool:
    """Add to `known` the criteria that have their right id, and say whether any has another."""
    result, renamed = graded.result, False
    for turn in graded.turns:
        for verdict in turn.criteria:
            criterion = written = verdict.criterion
            if verdict.reworded:
                assert isinstance(verdict.claim, CriterionClaim)
                written = result.criteria(turn.answer.turn)[verdict.claim.criterion]
                renamed |= register(db, result.session_id, written) != written.id
            key = result.session_id, criterion.version, criterion.wording_id, criterion.id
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
