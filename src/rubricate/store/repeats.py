"""Finds the conversations that a project's earlier sessions already have."""

import json
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import lru_cache

from rubricate.core.codec import dump
from rubricate.store.columns import own_columns
from rubricate.store.connection import Connection

_LINE_NUMBER = re.compile(r"(.*:)?\d+(#\d+)?")
"""The id of a row that has none of its own, which is another in the next file."""
_SIGHTINGS = """
    SELECT results.id, results.session_id, fingerprint, tests.id, candidates.model, logged_at,
        json_extract(spec, '$.columns'), name, repeat FROM {}
    CROSS JOIN tests ON tests.session_id = results.session_id AND tests.position = results.position
    CROSS JOIN candidates ON candidates.session_id = results.session_id AND name = results.model
"""
_BY_ANSWER = _SIGHTINGS.format("answers CROSS JOIN results ON results.id = result_id")
_BY_SESSION = _SIGHTINGS.format("results CROSS JOIN answers ON results.id = result_id")
_LISTED = "IN (SELECT value FROM json_each(?2))"


def occasion(
    test_id: str, model: str, logged_at: str | None, columns: Mapping[str, str]
) -> Hashable:
    """Tell apart conversations that have the same words, such as two greetings."""
    own_id = None if _LINE_NUMBER.fullmatch(test_id) else test_id
    return own_id, model, logged_at or frozenset(each for each in columns.items() if each[1])


def finder(db: Connection, earlier: Sequence[str]) -> Callable[[str | None], dict[Hashable, str]]:
    """Make a function that gives the occasions on which an answer was seen, with their sessions."""
    listed = dump(earlier)

    @lru_cache(maxsize=1024)
    def sightings(fingerprint: str | None) -> dict[Hashable, str]:
        sql = f"{_BY_ANSWER} WHERE fingerprint = ?1 AND results.session_id {_LISTED}"
        return {_stored_occasion(*row[3:]): row[1] for row in db.rows(sql, fingerprint, listed)}

    return sightings


def stored_in(db: Connection, session_id: str, earlier: Sequence[str]) -> set[str]:
    """List a session's results whose conversations are also in one of the `earlier` sessions."""
    if not earlier:
        return set()
    sightings = finder(db, earlier)
    rows = db.rows(
        f"{_BY_SESSION} WHERE results.session_id = ? "
        "AND turn = (SELECT max(turn) FROM answers WHERE result_id = results.id) AND EXISTS ("
        "SELECT 1 FROM answers AS same WHERE same.fingerprint = answers.fingerprint "
        "AND same.id != answers.id)",
        session_id,
    )
    return {row[0] for row in rows if _stored_occasion(*row[3:]) in sightings(row[2])}


def _stored_occasion(
    test_id: str, model: str, logged_at: str | None, columns: str | None, name: str, repeat: int
) -> Hashable:
    return occasion(
        test_id, model, logged_at, own_columns(json.loads(columns or "{}"), name, repeat)
    )
