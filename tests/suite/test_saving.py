import yaml

from rubricate.formats.suite.read import read_suite
from tests.support.scripts import SUITE


def test_a_session_is_saved_with_its_added_criteria_and_runs(graded, cli, run_suite, tmp_path):
    cli("criteria", "--add", "No: thunder", "--weight", "-2", "--when", "It rains")
    cli("resume")
    before = cli("criteria", "--json").json
    saved = tmp_path / "saved.yaml"
    assert cli("export", "--format", "suite", "-o", saved).code == 0
    assert yaml.safe_load(saved.read_text())["criteria"] == [
        {"text": "No: thunder", "weight": -2, "per": "conversation", "when": "It rains"}
    ]
    assert run_suite(path=saved).code == 0
    assert cli("criteria", "--json").json == before


def test_the_system_file_is_named_where_it_can_be_reached(run_suite, cli, suite, tmp_path):
    (tmp_path / "p.md").write_text("Be brief.\n")
    suite.write_text("system_file: ./p.md\n" + SUITE)
    run_suite()
    (tmp_path / "away").mkdir()
    for path, fields in {
        tmp_path / "near.yaml": {"system_file": "p.md"},
        tmp_path / "away" / "far.yaml": {"system": "Be brief.\n"},
    }.items():
        cli("export", "--format", "suite", "-o", path)
        saved = yaml.safe_load(path.read_text())
        assert all("system" not in test for test in saved.pop("tests"))
        assert saved == {"name": "small", **fields}


def test_imported_answers_are_saved_as_a_suite(load, cli, tmp_path):
    rows = [{"prompt": p, "response": "Yes", "criteria": [{"text": "Agrees"}]} for p in "ab"]
    assert load(rows).code == 0
    (saved := tmp_path / "saved.yaml").write_text(cli("export", "--format", "suite").out)
    turns = [test.turns[0] for test in read_suite(saved).tests]
    assert [(turn.prompt, turn.criteria[0].text) for turn in turns] == [
        ("a", "Agrees"),
        ("b", "Agrees"),
    ]


def test_init_writes_a_suite_that_lints_and_runs(cli, run_suite, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("init").code == 0
    assert "1 exact check, 0 warnings, 0 errors" in cli("lint", "suite.yaml").err
    assert run_suite(path="suite.yaml").code == 0
    assert server.requests[0]["messages"][0]["content"] == (tmp_path / "system.md").read_text()


def test_init_overwrites_nothing(cli, tmp_path):
    (tmp_path / "system.md").write_text("Mine")
    assert cli("init", tmp_path).code == 0
    (tmp_path / "suite.yaml").write_text("Mine too")
    assert cli("init", tmp_path).code == 2
    kept = [(tmp_path / name).read_text() for name in ("system.md", "suite.yaml")]
    assert kept == ["Mine", "Mine too"]


def test_lint_points_from_a_file_address_to_system_file(cli, suite):
    suite.write_text("system: file://system.md\n" + SUITE)
    assert "`system_file: system.md`" in cli("lint", suite).out
