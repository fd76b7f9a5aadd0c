"""Where each imported answer goes in a session, so that answers to one test stand together."""

from dataclasses import replace

from rubricate.core.codec import dump
from rubricate.core.ids import digest
from rubricate.core.suite import Test
from rubricate.store import results, writes
from rubricate.store.columns import joined_columns, own_columns
from rubricate.store.connection import Connection

_MOST_JOINED = 20
"""Past about this many rows' columns a test is stored again, or each would slow the next."""


class Placer:
    """The tests seen so far are in a temporary table, so that memory stays flat."""

    def __init__(self, db: Connection, session_id: str) -> None:
        self._db = db
        self._session_id = session_id
        self._count = 0
        db.rows("DROP TABLE IF EXISTS temp.placed")
        db.rows("CREATE TEMP TABLE placed (test TEXT PRIMARY KEY, position INTEGER) WITHOUT ROWID")

    def place(self, test: Test, model: str) -> tuple[int, Test, int]:
        """Store the test if it is new. Gives its position, its stored form and the repeat."""
        db, spec = self._db, dump(test)
        key = digest(dump(replace(test, columns={})) if test.columns else spec)
        if not db.insert("placed", test=key, position=self._count):
            position = db.value("SELECT position FROM placed WHERE test = ?", key)
            repeat = db.value(
                "SELECT ifnull(max(repeat), 0) + 1 FROM results "
                "WHERE session_id = ? AND position = ? AND model = ?",
                *(self._session_id, position, model),
            )
            stored = results.test_at(db, self._session_id, position)
            columns = joined_columns(stored.columns, test.columns, model, repeat)
            if columns == stored.columns:
                return position, stored, repeat
            if len(columns) <= _MOST_JOINED * len(own_columns(columns, model, repeat)):
                joined = replace(stored, columns=columns)
                writes.put_test(db, self._session_id, position, joined)
                return position, joined, repeat
            db.rows("UPDATE placed SET position = ? WHERE test = ?", self._count, key)
        position, self._count = self._count, self._count + 1
        writes.put_test(db, self._session_id, position, test, spec)
        return position, test, 1
