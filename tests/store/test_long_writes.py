"""A long job takes turns at the write lock, and is still stored whole or not at all."""

import json
import sqlite3
from contextlib import closing

import pytest

from rubricate.core import rows
from rubricate.project.importing import Import
from rubricate.project.project import Project
from rubricate.store import adding, results, turns, writes
from tests.support.labelled import matrix, row, write


@pytest.fixture
def short_turns(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)


@pytest.fixture(autouse=True)
def no_plain_results(monkeypatch):
    """A new criterion has every result graded again, as it does where none is plain."""
    monkeypatch.setattr(
        adding, "count_as_unjudged", lambda db, session_id, _: [*results.ids(db, session_id)]
    )


def can_write(home):
    with closing(sqlite3.connect(home / "rubricate.db", timeout=0)) as db:
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return False
    return True


def test_a_verdict_is_saved_during_an_import_that_nobody_sees_yet(
    load, cli, criteria, home, tmp_path, monkeypatch
):
    load(matrix(1, 0, 0, 0, labelled=False))
    claim, seen = criteria()[0]["id"], []
    monkeypatch.setattr(turns, "_MOST_READ_AHEAD", 1)

    def meanwhile(importing):
        if importing.answers == 3 and can_write(home):
            seen.append((cli("mark", claim, "not-met").code, len(cli("sessions", "--json").json)))

    monkeypatch.setattr(Import, "_check_stopped", meanwhile)
    with closing(Project()) as project:
        session, _ = Import(project, write(tmp_path / "more.jsonl", matrix(6, 0, 0, 0)), "m").run()
    assert set(seen) == {(0, 1)}
    assert len(criteria(session.id)) == 6


@pytest.mark.parametrize(
    "command",
    [
        ["criteria", "--add", "Is polite"],
        ["resume", "-m", "MODEL"],
        ["delete", "SESSION", "--yes"],
        ["import", "FILE"],
        ["import", "EXPORT"],
    ],
)
def test_others_can_write_between_a_jobs_turns(
    load, cli, server, home, tmp_path, short_turns, monkeypatch, command
):
    monkeypatch.setattr(writes, "_REFRESHED_AT_ONCE", 2)
    session = load(matrix(6, 0, 0, 0)).out.strip()
    cli("export", "-o", tmp_path / "export.json")
    words = {
        "SESSION": session,
        "MODEL": server.name("late"),
        "FILE": tmp_path / "labelled.jsonl",
        "EXPORT": tmp_path / "export.json",
    }
    gaps = []
    monkeypatch.setattr(turns.time, "sleep", lambda _: gaps.append(can_write(home)))
    assert cli(*(words.get(word, word) for word in command)).code == 0
    assert gaps.count(True) >= 6


def test_a_bad_row_after_many_turns_leaves_nothing(cli, home, tmp_path, short_turns):
    (path := write(tmp_path / "rows.jsonl", matrix(8, 0, 0, 0))).write_text(path.read_text() + "{")
    assert cli("import", path).code == 2
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        assert db.execute("SELECT count(*) FROM results").fetchone() == (0,)
        assert db.execute("SELECT count(*) FROM sessions").fetchone() == (0,)
        assert db.execute("SELECT count(*) FROM opinions").fetchone() == (0,)


def test_results_that_a_kill_left_stale_are_refreshed_on_opening(load, cli, monkeypatch):
    load(matrix(6, 0, 0, 0))
    with monkeypatch.context() as killed:
        killed.setattr(writes, "_REFRESHED_AT_ONCE", 2)
        killed.setattr(writes, "refresh_stale", lambda db, progress: None)
        cli("criteria", "--add", "Is polite")
        assert cli("sessions", "--json").json[0]["criteria"] == 6
    assert cli("sessions", "--json").json[0]["criteria"] == 12


def test_a_verdict_given_while_a_session_is_being_deleted_is_in_its_backup(load, cli, criteria):
    load(matrix(2, 0, 0, 0, labelled=False))
    claims = [criteria()[0]["id"]]

    def meanwhile(share):
        if share and claims:
            assert cli("mark", claims.pop(), "not-met").code == 0

    with closing(Project()) as project:
        way_back = project.session().history.delete(meanwhile)
    assert cli("sessions", "--json").json == []
    assert cli("import", way_back.split()[-1]).code == 0
    assert criteria()[0]["met"] is False


def test_whatever_was_stored_can_be_deleted_and_restored(load, cli, exported, monkeypatch):
    """Escaped, and held three times, each of these answers is far over the limit for a row."""
    monkeypatch.setattr(rows, "MAX_ROW_CHARACTERS", 500_000)
    answers = [row(n, {"j": True}) | {"response": "東京" * 40_000} for n in range(5)]
    session = load(answers).out.strip()
    before = exported()
    assert len(json.dumps(before[0])) > 2 * rows.MAX_ROW_CHARACTERS
    deleted = cli("delete", session, "--yes")
    assert cli("import", deleted.out.split()[-1]).code == 0
    assert exported() == before


def test_a_damaged_export_merges_nothing(load, cli, criteria, tmp_path, short_turns):
    load(matrix(3, 0, 0, 0, labelled=False))
    cli("export", "-o", file := tmp_path / "export.json")
    cli("import", file, "--db", other := tmp_path / "other.db")
    cli("mark", criteria()[0]["id"], "not-met", "--db", other)
    export = cli("export", "--db", other).json
    export["results"][2]["history"]["test"]["id"] = "another"
    file.write_text(json.dumps(export))
    assert "differs from the one stored here. Nothing was stored" in cli("import", file).err
    assert criteria()[0]["humans"] == []


def test_after_an_import_the_database_is_one_whole_file(tmp_path, cli):
    (sheet := tmp_path / "answers.csv").write_text("prompt,response\nHi,Ho\n")
    with closing(Project(stored := tmp_path / "stored.db")) as project:
        Import(project, sheet, sheet.name).run()
    (copy := tmp_path / "copy.db").write_bytes(stored.read_bytes())
    assert len(cli("sessions", "--json", "--db", copy).json) == 1
