"""The schema's history. A released migration is never edited: add another after it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database, Migrations

from rubricate.core.claims import parse_claim
from rubricate.store import writes
from rubricate.store.connection import APPLICATION_ID, Connection, DerivedTables, connect

migrations = Migrations("rubricate")


@migrations()
def create_tables(db: Database) -> None:
    _apply(db, 1)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


@migrations()
def add_parts_candidates_and_criteria(db: Database) -> None:
    db.register_function(lambda claim: parse_claim(claim).kind, name="claim_kind")
    _apply(db, 2)


@migrations()
def add_hidden_sessions_and_stale_results(db: Database) -> None:
    _apply(db, 3)


def _apply(db: Database, version: int) -> None:
    assert isinstance(db.conn, Connection)
    db.conn.script((Path(__file__).parent / f"format{version}.sql").read_text(encoding="utf-8"))
    db.execute(f"PRAGMA user_version = {version}")


def migrate(path: Path, derived_tables: DerivedTables, steps: Migrations = migrations) -> None:
    """Bring a database up to date, keeping a copy of one that already held anything."""
    with FileLock(f"{path}.lock"), closing(connect(path, derived_tables)) as connection:
        db = Database(connection, execute_plugins=False)
        if not steps.pending(db):
            return
        if version := connection.execute("PRAGMA user_version").fetchone()[0]:
            with closing(sqlite3.connect(f"{path}.v{version}.backup")) as backup:
                connection.backup(backup)
        connection.execute("BEGIN IMMEDIATE")
        steps.apply(db)
        writes.rebuild(connection)  # so that no step has to keep the derived tables true
        connection.execute("COMMIT")
        db.enable_wal()
