"""What each release stored still opens. The files under `released/` are never edited."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rubricate.project.exports.json_export import FORMAT

EXPORTS = sorted(Path(__file__).parent.glob("released/*/*.json"))
each_export = pytest.mark.parametrize("path", EXPORTS, ids=lambda p: f"{p.parent.name}-{p.stem}")


def without_new_fields(now, then):
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_new_fields(now[name], then[name]) for name in then}
    if isinstance(now, list) and isinstance(then, list):
        return [without_new_fields(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_whole(cli, path):
    then = json.loads(path.read_text("utf-8"))
    then["format"] = FORMAT
    assert then["session"]["settings"].pop("prompts") == {}  # any would now be under `setups`
    now = without_new_fields(cli("export", then["session"]["id"]).json, then)
    # A prompt is not stored: it is written from the record, in each release's own words.
    for finding in (*now.get("findings", ()), *then.get("findings", ())):
        finding["prompt"] = finding["prompt"] and finding["prompt"].splitlines()[:5]
    assert now == then


@each_export
def test_a_released_database_opens_whole(path, cli, home):
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        db.executescript((path.parent / "database.sql").read_text("utf-8"))
    assert_whole(cli, path)


@each_export
def test_a_released_export_imports_whole(path, cli):
    assert cli("import", path).code == 0
    assert_whole(cli, path)


@pytest.mark.parametrize("stored_as", ["database", "export"])
def test_a_judges_own_instructions_become_its_setup(stored_as, cli, home, tmp_path):
    path = Path(__file__).parent / "released/2/suite.json"
    export = json.loads(path.read_text("utf-8"))
    settings, prompts = export["session"]["settings"], {"a:b": "Be harsh.", "strict": "Outdated."}
    if stored_as == "export":
        settings["prompts"] = prompts
        (tmp_path / "old.json").write_text(json.dumps(export))
        assert cli("import", tmp_path / "old.json").code == 0
    else:
        with closing(sqlite3.connect(home / "rubricate.db")) as db, db:
            db.executescript((path.parent / "database.sql").read_text("utf-8"))
            change = "UPDATE sessions SET settings = json_set(settings, '$.prompts', json(?))"
            db.execute(change, [json.dumps(prompts)])
    setups = cli("export", export["session"]["id"]).json["session"]["settings"]["setups"]
    assert (setups["a:b"]["model"], setups["a:b"]["instructions"]) == ("a:b", "Be harsh.")
    assert without_new_fields(setups, settings["setups"]) == settings["setups"]
