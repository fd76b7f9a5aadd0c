"""The schema's history. A released migration is never edited: add another after it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database, Migrations

from rubricate.store import results
from rubricate.store.connection import APPLICATION_ID, connect

migrations = Migrations("rubricate")


@migrations()
def create_tables(db: Database) -> None:
    script = (Path(__file__).parent / "schema.sql").read_text(encoding="utf-8")
    for statement in _statements(script):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    db.execute("PRAGMA user_version = 1")


def migrate(path: Path, steps: Migrations = migrations) -> None:
    """Bring a database up to date, keeping a copy of one that already held anything."""
    with FileLock(f"{path}.lock"), closing(connect(path)) as connection:
        db = Database(connection, execute_plugins=False)
        if not steps.pending(db):
            return
        if version := connection.execute("PRAGMA user_version").fetchone()[0]:
            with closing(sqlite3.connect(f"{path}.v{version}.backup")) as backup:
                connection.backup(backup)
        connection.execute("BEGIN IMMEDIATE")
        steps.apply(db)
        results.rebuild(connection)  # so that no step has to keep the derived tables true
        connection.execute("COMMIT")
        db.enable_wal()


def _statements(script: str) -> Iterator[str]:
    """One at a time, because `executescript` would commit the migration's transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
