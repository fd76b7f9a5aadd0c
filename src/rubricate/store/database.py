"""An open database: one thread writes, and any thread reads."""

import asyncio
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from rubricate.store.connection import (
    APPLICATION_ID,
    DAMAGED,
    SCHEMA_VERSION,
    Connection,
    StoreError,
    connect,
    explained,
)

T = TypeVar("T")

CHECKED_BYTES = 64 * 2**20
"""A file up to this size is checked whole before it is written to. A larger one takes seconds."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        _prepare(path)
        self._readers: dict[int, Connection] = {}
        self._thread = ThreadPoolExecutor(1, "writer")
        self._writer = self._thread.submit(self._open_writer)
        self._writing = threading.Lock()
        self._durable: bool | None = None
        self.may_block_loop = False
        """With no screen to keep alive, `write` skips the thread, which costs a third of a run."""

    @property
    def reader(self) -> Connection:
        """This thread's own read-only connection."""
        thread = threading.get_ident()
        if thread not in self._readers:
            self._readers[thread] = connect(self.path, read_only=True)
        return self._readers[thread]

    def check(self) -> None:
        """Wait for the integrity check, which otherwise runs while the app starts."""
        self._writer.result()

    def revision(self) -> int:
        """Changes whenever any process commits."""
        return int(self.reader.value("PRAGMA data_version"))

    def submit(self, change: Callable[[Connection], T], *, durable: bool = True) -> Future[T]:
        """Run `change` in one transaction. A durable one survives a power cut once it returns."""
        return self._thread.submit(self._transact, change, durable)

    async def write(self, change: Callable[[Connection], T], *, durable: bool = True) -> T:
        if self.may_block_loop:
            return self._transact(change, durable)
        # Shielded: what has been handed over is stored even if its task is then cancelled.
        return await asyncio.shield(asyncio.wrap_future(self.submit(change, durable=durable)))

    def close(self) -> None:
        self._thread.shutdown()
        for reader in self._readers.values():
            reader.close()
        # Last, because only a connection that can write folds the WAL back into the file.
        with suppress(StoreError):
            self._writer.result().close()

    def _open_writer(self) -> Connection:
        if self.path.stat().st_size <= CHECKED_BYTES:
            with closing(connect(self.path, read_only=True)) as reader:
                if reader.value("PRAGMA quick_check(1)") != "ok":
                    raise StoreError(f"{self.path}: {DAMAGED}.")
        writer = connect(self.path)
        writer.rows("PRAGMA foreign_keys = ON")
        return writer

    def _transact(self, change: Callable[[Connection], T], durable: bool) -> T:
        writer = self._writer.result()
        with self._writing:
            if durable is not self._durable:
                writer.rows(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            # Immediate, because a deferred read-then-write fails if another process wrote between.
            writer.rows("BEGIN IMMEDIATE")
            try:
                outcome = change(writer)
                writer.rows("COMMIT")
            finally:
                if writer.in_transaction:
                    writer.rows("ROLLBACK")
        return outcome


def _prepare(path: Path) -> None:
    """Create or migrate a database of ours, and refuse any other without writing to it."""
    if path.exists() and _version(path) == SCHEMA_VERSION:
        return
    from rubricate.store.migrations import migrate  # slow to import, and rarely needed

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        migrate(path)
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise explained(error, path) from error


def _version(path: Path) -> int:
    with closing(connect(path, read_only=True)) as reader:
        owner, version, tables = reader.rows(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )[0]
    if owner != APPLICATION_ID and (owner or version or tables):
        raise StoreError(f"{path}: this is another program's database. It was left untouched.")
    if version > SCHEMA_VERSION:
        raise StoreError(
            f"{path}: a newer Rubricate wrote this database (schema {version}; this one reads "
            f"up to {SCHEMA_VERSION}). It was left untouched: upgrade to open it."
        )
    return int(version)
