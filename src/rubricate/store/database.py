"""An open database: one thread writes, any thread reads, and one process runs a session."""

import asyncio
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from rubricate.core.errors import UserError
from rubricate.core.ids import digest, short
from rubricate.store.connection import (
    APPLICATION_ID,
    DAMAGED,
    SCHEMA_VERSION,
    Connection,
    DerivedTables,
    StoreError,
    connect,
    explained,
)
from rubricate.store.turns import TURN_SECONDS, Progress, unwatched

T = TypeVar("T")

CHECKED_BYTES = 64 * 2**20
"""A file up to this size is checked whole before it is written to. A larger one takes seconds."""
_REFRESHING = "refreshing"
"""The lock of this name tells other processes that the stale results are being seen to."""


class Database:
    def __init__(self, path: Path, derived_tables: DerivedTables) -> None:
        self.path = path
        self._derived_tables = derived_tables
        _prepare(path, derived_tables)
        self._readers: dict[int, Connection] = {}
        self._opening = threading.Lock()
        self._closed = False
        self._thread = ThreadPoolExecutor(1, "writer")
        self._writer = self._thread.submit(self._open_writer)
        self._writing = threading.Lock()
        self._durable: bool | None = None
        self.may_block_loop = False
        """With no screen to keep alive, `write` skips the thread, which costs a third of a run."""

    @property
    def reader(self) -> Connection:
        """Give this thread's own read-only connection."""
        thread = threading.get_ident()
        if thread not in self._readers:
            with self._opening:
                if self._closed:
                    raise StoreError(f"{self.path}: the database has been closed.")
                self._readers[thread] = connect(self.path)
        return self._readers[thread]

    @property
    def backups(self) -> Path:
        """Give the folder in which a session's export is saved before it is deleted."""
        return Path(f"{self.path.absolute()}.deleted")

    @property
    def is_waiting(self) -> bool:
        """Say whether another process has kept a write waiting long enough to be noticed."""
        is_open = self._writer.done() and not self._writer.exception()
        since = self._writer.result().waiting_since if is_open else None
        return since is not None and time.monotonic() - since > 2 * TURN_SECONDS

    def check(self) -> None:
        """Wait for the integrity check, which otherwise runs while the app starts."""
        self._writer.result()

    def revision(self) -> int:
        """Give a number that changes whenever any process commits."""
        return int(self.reader.value("PRAGMA data_version"))

    async def write(
        self,
        change: Callable[[Connection], T],
        *,
        durable: bool = True,
        progress: Progress = unwatched,
    ) -> T:
        """Run `change` in one transaction. A durable one survives a power cut once it returns.

        Any results that it marks as stale are then refreshed, which `progress` follows.
        """
        if self.may_block_loop:
            outcome, left_stale = self._transact(change, durable)
        else:
            # Shielded: what has been handed over is stored even if its task is then cancelled.
            handed_over = self._thread.submit(self._transact, change, durable)
            outcome, left_stale = await asyncio.shield(asyncio.wrap_future(handed_over))
        if left_stale:
            await asyncio.to_thread(self._refresh_stale, progress)
        return outcome

    def write_now(self, change: Callable[[Connection], T]) -> T:
        """Do as `write` does, and block until it is done."""
        outcome, left_stale = self._transact(change, durable=True)
        if left_stale:
            self._refresh_stale(unwatched)
        return outcome

    @contextmanager
    def long_writer(self) -> Iterator[Connection]:
        """Open a connection for `write_in_turns`, so that other writes need not queue behind it."""
        self.check()
        with closing(connect(self.path, self._derived_tables)) as db:
            db.rows("PRAGMA foreign_keys = ON")
            db.rows("PRAGMA cache_size = -32000")  # 32 MB, since random ids touch every index page
            yield db

    @contextmanager
    def scratch(self) -> Iterator["Database"]:
        """Open an empty database to try a change on. It is kept on the same disk as this one."""
        with (
            TemporaryDirectory(dir=_lock_folder(self.path)) as folder,
            closing(Database(Path(folder, "scratch.db"), self._derived_tables)) as database,
        ):
            yield database

    def finish_refreshing(self) -> None:
        """Refresh the results that a killed process left stale."""
        if self.reader.value("SELECT 1 FROM stale LIMIT 1"):
            with suppress(SessionBusyError), lock_session(self.path, _REFRESHING):
                self._refresh_stale(unwatched)

    def _refresh_stale(self, progress: Progress) -> None:
        from rubricate.store.writes import refresh_stale  # slow to import

        with ExitStack() as held, self.long_writer() as db:
            with suppress(SessionBusyError):
                held.enter_context(lock_session(self.path, _REFRESHING))
            refresh_stale(db, progress)

    def close(self) -> None:
        """A read that goes on in another thread, such as one that was given up, then fails."""
        self._thread.shutdown()
        with self._opening:
            self._closed = True
        for reader in self._readers.values():
            reader.close()
        # Last, because only a connection that can write folds the WAL back into the file.
        with suppress(StoreError):
            self._writer.result().close()

    def _open_writer(self) -> Connection:
        if self.path.stat().st_size <= CHECKED_BYTES:
            _check_integrity(self.path)
        writer = connect(self.path, self._derived_tables)
        writer.rows("PRAGMA foreign_keys = ON")
        # A connection that has read nothing leaves the WAL behind as it closes. In a read-only
        # folder this read fails, which is for the first write to report.
        with suppress(StoreError):
            writer.rows("PRAGMA user_version")
        return writer

    def _transact(self, change: Callable[[Connection], T], durable: bool) -> tuple[T, bool]:
        """Give what `change` returns, and whether it left any result stale."""
        writer = self._writer.result()
        with self._writing:
            if durable is not self._durable:
                writer.rows(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._durable = durable
            with writer.transaction():
                return change(writer), writer.left_stale


def _check_integrity(path: Path) -> None:
    with closing(connect(path)) as reader:
        if reader.value("PRAGMA quick_check(1)") != "ok":
            raise StoreError(f"{path}: {DAMAGED}.")


def _prepare(path: Path, derived_tables: DerivedTables) -> None:
    """Create or migrate a database of ours, and refuse any other without writing to it."""
    version = _version(path) if path.exists() else 0
    if version == SCHEMA_VERSION:
        return
    if version:
        _check_integrity(path)
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise StoreError(
                f"{path}: an earlier Rubricate wrote this database, and it is read-only, so it "
                "can't be upgraded. Make it writable, or work on a copy."
            )
    from rubricate.store.migrations import migrate  # slow to import, and rarely needed

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        migrate(path, derived_tables)
    except OSError as error:
        raise StoreError(f"{path}: {error.strerror}.") from error
    except sqlite3.Error as error:
        raise explained(error, path) from error


def _version(path: Path) -> int:
    with closing(connect(path)) as reader:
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


class SessionBusyError(UserError):
    pass


def _lock_folder(database: Path) -> Path:
    folder = Path(f"{database.resolve()}.locks")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise StoreError(f"{folder}: {error.strerror}.") from error
    return folder


def lock_session(database: Path, session_id: str) -> AbstractContextManager[object]:
    """Take the lock now. The system drops it when the process dies, however it dies."""
    from filelock import FileLock, Timeout

    folder, held = _lock_folder(database), ExitStack()
    try:
        held.enter_context(FileLock(folder / digest(session_id), timeout=0, thread_local=False))
    except Timeout:
        raise SessionBusyError(
            f"Session {short(session_id)} is already running in another process. "
            "Use `rubricate open` to grade it meanwhile."
        ) from None
    except OSError as error:
        raise StoreError(f"{folder}: {error.strerror}.") from error
    return held
