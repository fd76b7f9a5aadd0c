"""A command replaces only its own earlier output."""

import os
import subprocess

import pytest

from tests.scorecards.cards import reply
from tests.support.labelled import matrix, row
from tests.support.terminal import RUBRICATE

FORMS = ["json", "csv", "markdown", "html", "junit", "suite"]


@pytest.mark.parametrize("form", ["json", "suite"])
def test_a_sessions_suite_is_never_replaced(graded, cli, suite, tmp_path, form):
    before = suite.read_text()
    (link := tmp_path / "link.yaml").symlink_to(suite)
    for path in (suite, link):
        ran = cli("export", "--format", form, "-o", path)
        assert (ran.code, "a file that a session uses" in ran.err) == (2, True)
    assert suite.read_text() == before


def test_an_export_replaces_its_own_kind_and_no_other(graded, cli, tmp_path):
    path = tmp_path / "out"
    for first in FORMS:
        path.write_text("")
        assert cli("export", "--format", first, "-o", path).code == 0
        codes = {form: cli("export", "--format", form, "-o", path).code for form in FORMS}
        assert codes == {form: 0 if form == first else 2 for form in FORMS}


@pytest.mark.parametrize(
    ("name", "text", "form"),
    [
        ("README.md", "# Shop\n\nIt sells tea.\n", "markdown"),
        ("package.json", '{"name": "shop"}', "json"),
        ("prices.csv", "tea,4\n", "csv"),
        ("mine.yaml", "name: mine\ntests:\n  - id: a\n    prompt: Hi\n", "suite"),
    ],
)
def test_a_file_of_the_users_own_is_kept(graded, cli, tmp_path, name, text, form):
    (path := tmp_path / name).write_text(text)
    ran = cli("export", "--format", form, "-o", path)
    assert (ran.code, "was not replaced" in ran.err, path.read_text()) == (2, True, text)


def test_scores_never_replace_what_was_imported(load, cli, server, tmp_path):
    load(matrix(1, 0, 0, 0))
    server.respond = lambda body: reply()
    score = ["score", "-j", server.name("j"), "-o"]
    assert cli(*score, tmp_path / "labelled.jsonl").code == 2
    assert server.requests == []
    assert [cli(*score, tmp_path / "scored.jsonl").code for _ in range(2)] == [0, 0]
    cli("import", tmp_path / "scored.jsonl")
    assert cli(*score, tmp_path / "scored.jsonl").code == 2


def test_redirected_output_is_utf8_under_any_code_page(load):
    load([row(0, {"j": False}, text="Says 東京 → ok")])
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run([*RUBRICATE, "fixes"], env=legacy, capture_output=True).stdout
    assert "東京 → ok" in printed.decode()


def test_what_was_imported_is_still_guarded_after_a_delete_is_undone(load, cli, home, tmp_path):
    load(matrix(1, 0, 0, 0))
    cli("delete", cli("sessions", "--json").json[0]["id"], "--yes")
    assert cli("import", *(home / "rubricate.db.deleted").glob("*.json")).code == 0
    assert "a file that a session uses" in cli("export", "-o", tmp_path / "labelled.jsonl").err


def test_only_a_backup_in_its_own_folder_can_name_source_files(load, cli, home, tmp_path):
    load(matrix(1, 0, 0, 0))
    assert "source_files" not in cli("export").json
    cli("delete", cli("sessions", "--json").json[0]["id"], "--yes")
    (backup,) = (home / "rubricate.db.deleted").glob("*.json")
    assert cli("import", backup.rename(tmp_path / "sent.json")).code == 0
    (named := tmp_path / "labelled.jsonl").write_text("")
    assert cli("export", "-o", named).code == 0
