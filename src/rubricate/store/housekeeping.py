"""Putting a whole session into the database, renaming it, and taking it out.

A large session takes many transactions either way, and is hidden meanwhile. Whoever works on a
hidden session holds its lock, so one whose lock is free was left by a kill, and is cleared away.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from rubricate.core.codec import dump
from rubricate.core.sessions import SessionInfo
from rubricate.store import labels, sessions, writes
from rubricate.store.connection import Connection, StoreError
from rubricate.store.database import Database, SessionBusyError, lock_session
from rubricate.store.turns import write_in_turns

_PAGE = 50
_BEING_DELETED = 2
_LISTED = "SELECT value FROM json_each(?2)"
_OF_SESSION = "IN (SELECT session_id FROM results WHERE id = {})"
_APPENDED = {
    "opinions": _OF_SESSION.format("(SELECT result_id FROM answers WHERE id = answer_id)"),
    "answers": _OF_SESSION.format("result_id"),
    "amendments": "= session_id",
    "added_criteria": "= session_id",
}
"""The tables that grow while a session is graded, and how a row is known to be the session's."""

Bookmark = dict[str, tuple[int, str]]
"""The rowid and the id of the last row in each table that grows."""


@contextmanager
def new_session(database: Database, session: SessionInfo, source: str = "") -> Iterator[Connection]:
    """Give a connection to fill a session through. The session appears whole, or not at all."""
    with lock_session(database.path, session.id), database.long_writer() as db:
        clear_if_hidden(db, session.id)
        with db.transaction():
            sessions.add(db, session, source, hidden=True)
        try:
            yield db
            takers = labels.takers(db, session.id, within=True) + labels.takers(db, session.id)
            with db.transaction():
                db.rows("UPDATE sessions SET hidden = 0 WHERE id = ?", session.id)
                writes.refresh_soon(db, takers)
        except BaseException:
            with suppress(StoreError):  # with a full disk, the next process clears it
                clear_if_hidden(db, session.id)
            raise
    database.finish_refreshing()


def rename_session(db: Connection, session_id: str, title: str) -> None:
    db.rows("UPDATE sessions SET title = ? WHERE id = ?", title, session_id)


def provisional_sessions(db: Connection) -> list[str]:
    """List those in which no person has said anything, so that deleting them loses nothing."""
    return db.column(
        "SELECT id FROM sessions WHERE json_extract(settings, '$.provisional') AND NOT EXISTS ("
        "SELECT 1 FROM results JOIN answers ON result_id = results.id "
        "JOIN opinions ON answer_id = answers.id "
        "WHERE session_id = sessions.id AND source = 'person' AND how IS NOT 'carried')"
    )


def bookmark(db: Connection) -> Bookmark:
    last = (
        (table, db.rows(f"SELECT rowid, id FROM {table} ORDER BY rowid DESC LIMIT 1"))
        for table in _APPENDED
    )
    return {table: rows[0] if rows else (0, "") for table, rows in last}


def may_have_grown(db: Connection, session_id: str, since: Bookmark) -> bool:
    for table, (rowid, row_id) in since.items():
        # Once the last row is deleted, SQLite gives its rowid out again.
        if rowid and db.value(f"SELECT id FROM {table} WHERE rowid = ?", rowid) != row_id:
            return True
        added = f"SELECT 1 FROM {table} WHERE rowid > ? AND ? {_APPENDED[table]} LIMIT 1"
        if db.value(added, rowid, session_id):
            return True
    return False


def hide(db: Connection, session_id: str) -> None:
    """Delete a session as far as anyone can tell. `clear_if_hidden` then removes its rows."""
    db.rows("UPDATE sessions SET hidden = ? WHERE id = ?", _BEING_DELETED, session_id)


def recover(database: Database) -> None:
    """Finish what killed processes left half done. A read-only database is left as it is."""
    with suppress(StoreError):
        for session_id in database.reader.column("SELECT id FROM sessions WHERE hidden"):
            with (
                suppress(SessionBusyError),
                lock_session(database.path, session_id),
                database.long_writer() as db,
            ):
                clear_if_hidden(db, session_id)
        database.finish_refreshing()


def clear_if_hidden(db: Connection, session_id: str) -> None:
    """Remove a hidden session's rows. The caller holds the session's lock."""
    if not (hidden := db.value("SELECT hidden FROM sessions WHERE id = ?", session_id)):
        return
    takers = labels.takers(db, session_id) if hidden == _BEING_DELETED else []
    write_in_turns(db, takers, partial(writes.keep_found_labels, db))
    db.rows("PRAGMA foreign_keys = OFF")  # or each deleted row would cost a scan of a table
    try:
        write_in_turns(db, _deletions(db, session_id), lambda deletion: db.rows(*deletion))
    finally:
        db.rows("PRAGMA foreign_keys = ON")


def _deletions(db: Connection, session_id: str) -> Iterator[tuple[Any, ...]]:
    """Yield short statements. The tables are read from the schema, so that none is forgotten."""
    by_answer, by_result, by_session = (
        _tables_with(db, column) for column in ("answer_id", "result_id", "session_id")
    )
    answers = f"SELECT id FROM answers WHERE result_id IN ({_LISTED})"
    of_results = [
        *(f"{t} WHERE answer_id IN ({answers})" for t in by_answer if t not in by_result),
        *(f"{t} WHERE result_id IN ({_LISTED})" for t in by_result if t not in by_session),
        *(
            f"{table} WHERE session_id = ?1 AND result_id IN ({_LISTED})"
            for table in by_result
            if table in by_session
        ),
        f"results WHERE id IN ({_LISTED})",
    ]
    result_ids = db.column("SELECT id FROM results WHERE session_id = ?", session_id)
    for start in range(0, len(result_ids), _PAGE):
        page = dump(result_ids[start : start + _PAGE])
        yield from ((f"DELETE FROM {rows}", session_id, page) for rows in of_results)
    for table in (t for t in by_session if t not in by_result and t != "results"):
        key = ", ".join(db.column("SELECT name FROM pragma_table_info(?) WHERE pk", table))
        own = f"FROM {table} WHERE session_id = ?1"
        deletion = f"DELETE FROM {table} WHERE ({key}) IN (SELECT {key} {own} LIMIT ?2)"
        for _ in range(0, db.value(f"SELECT count(*) {own}", session_id), _PAGE):
            yield deletion, session_id, _PAGE
    yield "DELETE FROM sessions WHERE id = ?", session_id


def _tables_with(db: Connection, column: str) -> list[str]:
    return db.column(
        "SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS c "
        "WHERE tables.type = 'table' AND c.name = ?",
        column,
    )
