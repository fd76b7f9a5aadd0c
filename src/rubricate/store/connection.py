"""A SQLite connection whose failures are told in plain words."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.core.text import storable

if TYPE_CHECKING:
    from rubricate.grading.graded import Graded

APPLICATION_ID = 0x52554252  # "RUBR"
SCHEMA_VERSION = 3
BUSY_SECONDS = 60
POLL_SECONDS = 0.002
"""How often a writer asks for the lock. SQLite's own waits grow to 0.1 s, and miss short gaps."""
_OLDEST_SQLITE = (3, 35)  # for RETURNING, and ON CONFLICT with no target

DAMAGED = "the database is damaged. It was left untouched: restore a backup"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space, then try again",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. Free some space, then try again",
    sqlite3.SQLITE_READONLY: "the database is read-only. Make it writable, or work on a copy",
    sqlite3.SQLITE_CANTOPEN: "the file can't be opened. Check the path and its permissions",
    sqlite3.SQLITE_BUSY: "another program keeps the database locked",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_NOTADB: "this is not a database. It was left untouched",
}

# For each such parameter, sqlite3 would otherwise search for an adapter, which is slow.
sqlite3.register_adapter(bool, int)
sqlite3.register_adapter(type(None), lambda _: None)


class StoreError(UserError):
    """The database could not be read or written."""


class _Locked(StoreError):
    """Another connection is writing."""


def explained(error: sqlite3.Error, path: Path) -> StoreError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    kind = _Locked if code == sqlite3.SQLITE_BUSY else StoreError
    return kind(f"{path}: {_CAUSES.get(code, error)}.")


Update = Callable[["Connection", Sequence["Graded"]], None]


@readonly
class DerivedTable:
    """Current state that a feature keeps for speed. It is worked out from results alone."""

    schema: str
    update: Update
    """Rewrites what comes from some results, in the transaction that changed them."""


DerivedTables = Callable[[], Sequence[DerivedTable]]
"""A function, so that a command that only reads imports no feature that it doesn't show."""


class Connection(sqlite3.Connection):
    path: Path
    derived_tables: DerivedTables

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Reentrant, since garbage collection can end a generator's snapshot during a statement.
        self._in_use = threading.RLock()
        self.waiting_since: float | None = None
        """When it asked for the write lock, while another connection holds that."""
        self.left_stale = False
        """Whether its latest transaction marked any result as stale."""

    def close(self) -> None:
        """Wait for another thread's statement, since closing under one crashes Python."""
        with self._in_use:
            super().close()

    def define(self, name: str, arguments: int, function: Callable[..., Any]) -> None:
        """Let SQL call a function whose result depends on its arguments alone."""
        with self._in_use:
            self.create_function(name, arguments, function, deterministic=True)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        """Run one statement to its end."""
        return self._run(sql, parameters)[0]

    def named_rows(self, sql: str, *parameters: object) -> list[dict[str, Any]]:
        """Give each row by its columns' names."""
        rows, cursor = self._run(sql, parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in rows]

    def insert(self, table: str, on_conflict: str = "NOTHING", /, **columns: object) -> bool:
        """Say whether a row was written. By default, one that is already there stays."""
        sql = _insertion(table, tuple(columns), on_conflict)
        return self._run(sql, tuple(columns.values()))[1].rowcount > 0

    def insert_all(self, table: str, rows: Sequence[Mapping[str, object]]) -> None:
        """Insert rows that have the same columns in the same order, except any already there."""
        if rows:
            sql = _insertion(table, tuple(rows[0]), "NOTHING")
            self.each(sql, [tuple(row.values()) for row in rows])

    def each(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        """Run a statement for each row of parameters. A row must do no harm if it runs twice."""
        try:
            with self._in_use:
                self.executemany(sql, rows)
        except UnicodeEncodeError:
            self.each(sql, [_storable(row) for row in rows])
        except sqlite3.Error as error:
            raise explained(error, self.path) from error

    def script(self, sql: str) -> None:
        """Run statements one at a time, because `executescript` would commit the transaction."""
        statement = ""
        for line in sql.splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                self.rows(statement)
                statement = ""

    def _run(self, sql: str, parameters: Sequence[object]) -> tuple[list[Any], sqlite3.Cursor]:
        try:
            with self._in_use:
                cursor = self.execute(sql, parameters)
                return cursor.fetchall(), cursor
        except UnicodeEncodeError:
            return self._run(sql, _storable(parameters))
        except sqlite3.Error as error:
            raise explained(error, self.path) from error

    def value(self, sql: str, *parameters: object) -> Any:
        """Give the first column of the first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read the database as it is now, whatever is written meanwhile."""
        self.rows("BEGIN")
        try:
            yield
        finally:
            with self._in_use:
                self.rollback()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock, and store all that is written meanwhile or none of it."""
        self._take_write_lock()
        self.left_stale = False
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self.in_transaction:
                self.rows("ROLLBACK")

    def _take_write_lock(self) -> None:
        self.waiting_since = time.monotonic()
        self.rows("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    # Immediate, because a deferred read-then-write fails if another wrote between.
                    self.rows("BEGIN IMMEDIATE")
                    return
                except _Locked:
                    if time.monotonic() - self.waiting_since > BUSY_SECONDS:
                        raise
                    time.sleep(POLL_SECONDS)
        finally:
            self.waiting_since = None
            self.rows(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000:.0f}")

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]


@cache
def _insertion(table: str, names: tuple[str, ...], on_conflict: str) -> str:
    values = ", ".join("?" * len(names))
    return (
        f"INSERT INTO {table} ({', '.join(names)}) VALUES ({values}) ON CONFLICT DO {on_conflict}"
    )


def _storable(parameters: Sequence[object]) -> list[object]:
    return [storable(value) if isinstance(value, str) else value for value in parameters]


def connect(path: Path, derived_tables: DerivedTables | None = None) -> Connection:
    """Only a connection that knows the derived tables can write, so that none goes stale."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Rubricate needs 3.35 or later. "
            "Install a newer Python, or update the system's SQLite."
        )
    uri = path.absolute().as_uri()
    if derived_tables is None:
        uri += "?mode=ro"
        # In a folder that can't be written, SQLite can't make the files that WAL reads with.
        if not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists():
            uri += "&immutable=1"
    try:
        connection = sqlite3.connect(
            uri,
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            factory=Connection,
        )
    except sqlite3.Error as error:
        raise explained(error, path) from error
    connection.path, connection.derived_tables = path, derived_tables or tuple
    return connection


def one_by_one(update: Callable[[Connection, "Graded"], None]) -> Update:
    """Make a table's `update` of a function that takes one result."""

    def update_each(db: Connection, batch: Sequence["Graded"]) -> None:
        for graded in batch:
            update(db, graded)

    return update_each
