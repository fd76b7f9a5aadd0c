import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext

import pytest
from sqlite_utils import Migrations

from rubricate.project.project import Project, derived_tables
from rubricate.store import writes
from rubricate.store.connection import StoreError
from rubricate.store.migrations import migrate


def execute(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def scribble(path):
    data = bytearray(path.read_bytes())
    data[8192:] = b"\x07" * (len(data) - 8192)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_text("Notes, not a database. " * 20), "not a database"),
        (lambda path: path.write_bytes(path.read_bytes()[:20000]), "damaged"),
        (scribble, "damaged"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "newer Rubricate"),
        (lambda path: path.unlink() or execute(path, "CREATE TABLE t (x)"), "another program's"),
    ],
)
def test_a_database_that_is_not_sound_and_ours_is_refused_untouched(graded, cli, home, spoil, said):
    spoil(path := home / "rubricate.db")
    before = path.read_bytes()
    for command in ("sessions", "demo"):
        ran = cli(command)
        assert (ran.code, said in ran.err) == (2, True)
    assert path.read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
def test_a_read_only_database_can_be_read_and_says_so_on_a_write(graded, home, criteria):
    claim = criteria()[0]["id"]
    (home / "rubricate.db").chmod(0o444)
    home.chmod(0o555)
    # Root ignores permissions unless it gives up the right to.
    as_user = ["setpriv", "--bounding-set", "-dac_override"] * (os.geteuid() == 0)

    def rubricate(*arguments):
        command = [*as_user, sys.executable, "-m", "rubricate", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    listed, marked = rubricate("sessions"), rubricate("mark", claim, "met")
    home.chmod(0o755)
    assert "small" in listed.stdout
    assert (marked.returncode, "read-only" in marked.stderr) == (2, True), marked.stderr
    assert criteria()[0]["humans"] == []


@pytest.mark.parametrize("fails", [False, True])
def test_a_migration_makes_a_backup_first_and_is_all_or_nothing(graded, cli, home, fails):
    before, path = cli("export").out, home / "rubricate.db"
    later = Migrations("later")

    @later()
    def rename(db):
        db.execute("UPDATE sessions SET title = 'migrated'")
        if fails:
            raise sqlite3.OperationalError

    with pytest.raises(sqlite3.OperationalError) if fails else nullcontext():
        migrate(path, derived_tables, later)
    assert cli("export", "--db", f"{path}.v3.backup").out == before
    assert (cli("export").out == before) is fails


def test_the_current_state_can_be_rebuilt_from_the_record(cli, criteria, home):
    cli("demo")
    cli("mark", "-", stdin="".join(f"{c} not-met\n" for c in cli("audit", "--draw", 9).out.split()))
    cli("mark", criteria()[3]["id"], "clear")
    with closing(Project()) as project:

        def state():
            return [
                sorted(project.db.reader.rows(f"SELECT * FROM {t}"), key=str)
                for t in ("result_tallies", "tallies", "verdicts", "blind_labels", "ratings")
            ]

        before = state()
        project.db.write_now(lambda db: db.rows("UPDATE tallies SET passed = 99"))
        project.db.write_now(writes.rebuild)
        assert state() == before


def test_a_lone_surrogate_is_stored_as_a_replacement(graded, cli, criteria):
    assert cli("mark", criteria()[0]["id"], "met", "--note", "bad \udcff byte").code == 0
    assert criteria()[0]["humans"][0]["note"] == "bad � byte"


def test_an_old_sqlite_is_named(cli, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    ran = cli("demo")
    assert ran.code == 2
    assert "needs 3.35 or later" in ran.err


@pytest.mark.slow
def test_closing_while_another_thread_reads_ends_that_read_with_an_error():
    """A read that the person gave up goes on in its thread, and sqlite3 does not guard that."""

    def read_on(db, begun):
        while True:
            db.reader.value("SELECT count(*) FROM sessions WHERE id > ?", "a")
            begun.set()

    with ThreadPoolExecutor(4) as threads:
        for _ in range(100):
            with closing(Project()) as project:
                begun = threading.Event()
                reads = [threads.submit(read_on, project.db, begun) for _ in range(4)]
                assert begun.wait(30)
            for read in reads:
                with pytest.raises(StoreError, match="closed"):
                    read.result(30)
