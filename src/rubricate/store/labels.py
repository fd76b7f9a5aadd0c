"""Finds people's labels wherever the same answer meets the same criterion in another session."""

from collections.abc import Sequence
from json import dumps, loads
from typing import Any

from rubricate.core.ids import digest
from rubricate.core.opinions import Carried, How, Opinion, Source
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import first_given, not_undone
from rubricate.store.connection import Connection

SCHEMA = """
-- Each person's standing word, by the answer's content and the criterion's version.
-- `origin` and `how` are those of the opinion that it began as.
CREATE TABLE labels (
    session_id TEXT NOT NULL,
    result_id TEXT NOT NULL REFERENCES results,
    opinion_id TEXT NOT NULL,
    fingerprint TEXT,
    version TEXT NOT NULL,
    origin TEXT NOT NULL,
    how TEXT NOT NULL,
    PRIMARY KEY (session_id, result_id, opinion_id)
) WITHOUT ROWID;
CREATE INDEX labels_by_fingerprint ON labels (fingerprint);
"""

_MEETING = """
    JOIN sessions AS giver ON giver.id = labels.session_id
    JOIN sessions AS taker ON taker.id = results.session_id
    WHERE giver.id != taker.id
    AND NOT json_extract(giver.settings, '$.sample')
    AND NOT json_extract(taker.settings, '$.sample')
"""
"""The demo neither gives labels nor takes them."""


def found(db: Connection, graded: Graded) -> list[Opinion[Any]]:
    """Give each person's latest label from elsewhere, where they have said nothing here."""
    rows = db.rows(
        "SELECT answers.id, labels.version, author, value, reason, origin, labels.how, "
        "opinions.created_at FROM answers CROSS JOIN labels USING (fingerprint) "
        "JOIN opinions ON opinions.id = opinion_id "
        f"JOIN results ON results.id = answers.result_id {_MEETING} AND answers.result_id = ? "
        "AND opinions.created_at > ifnull(json_extract(taker.settings, '$.upgraded_at'), '') "
        "AND giver.hidden != 1 ORDER BY opinions.created_at",  # not while it is being stored
        graded.result.id,
    )
    latest: dict[str, dict[tuple[str, str], Sequence[Any]]] = {}
    for answer_id, version, author, *label in rows:
        latest.setdefault(answer_id, {})[version, author] = label
    return [
        Opinion(
            id=digest(verdict.id, origin),
            answer_id=answer_id,
            claim=verdict.claim,
            source=Source.PERSON,
            author=author,
            how=How.CARRIED,
            value=verdict.claim.read_value(loads(value)),
            reason=reason,
            detail=Carried(origin, How(how)),
            created_at=created_at,
        )
        for answer_id, labels in latest.items()
        for verdict in graded.attempt(graded.result.answer(answer_id)).live
        for (version, author), (value, reason, origin, how, created_at) in labels.items()
        if version == verdict.asks
        and value is not None  # their latest word was to clear it
        and all(own.author != author for own in not_undone(verdict.opinions))
    ]


def update(db: Connection, graded: Graded) -> bool:
    """Index a result's own labels, and say whether they have changed."""
    result = graded.result
    labelled = {o.answer_id for o in result.opinions if o.source is Source.PERSON}
    if not labelled:
        return False
    place = result.session_id, result.id
    mine = "FROM labels WHERE session_id = ? AND result_id = ?"
    if before := db.column(f"SELECT opinion_id {mine} ORDER BY 1", *place):
        db.rows(f"DELETE {mine}", *place)
    current = {turn.answer.id: turn for turn in graded.turns}
    for answer in (answer for answer in result.answers if answer.id in labelled):
        for verdict in (current.get(answer.id) or graded.attempt(answer)).live:
            for person in verdict.people:
                origin, how = first_given(person)
                # A label that was itself found elsewhere has no row to select.
                db.rows(
                    "INSERT INTO labels SELECT ?, ?, opinions.id, fingerprint, ?, ?, ? "
                    "FROM opinions JOIN answers ON answers.id = answer_id WHERE opinions.id = ?",
                    *(*place, verdict.asks, origin, how or How.IN_VIEW, person.id),
                )
    return before != db.column(f"SELECT opinion_id {mine} ORDER BY 1", *place)


def twins(db: Connection, result_ids: Sequence[str]) -> list[str]:
    """List the results of other sessions that have one of these results' answers."""
    return db.column(
        "SELECT DISTINCT theirs.id FROM results AS ours CROSS JOIN sessions "
        "CROSS JOIN answers AS given CROSS JOIN answers AS same CROSS JOIN results AS theirs "
        "WHERE ours.id IN (SELECT value FROM json_each(?)) "
        "AND sessions.id = ours.session_id AND NOT hidden "
        "AND given.result_id = ours.id AND same.fingerprint = given.fingerprint "
        "AND theirs.id = same.result_id AND theirs.session_id != ours.session_id",
        dumps(result_ids),
    )


def takers(db: Connection, session_id: str, *, within: bool = False) -> list[str]:
    """List the results elsewhere that may find this session's labels.

    `within` lists this session's own results that may find another's.
    """
    givers, own = ("!=", "AND taker.id = ?1") if within else ("=", "")
    return db.column(
        "SELECT DISTINCT results.id FROM (SELECT DISTINCT session_id, fingerprint FROM labels "
        f"WHERE session_id {givers} ?1) AS labels CROSS JOIN answers USING (fingerprint) "
        f"JOIN results ON results.id = answers.result_id {_MEETING} {own}",
        session_id,
    )
