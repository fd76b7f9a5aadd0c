import json

import pytest
import yaml

from tests.scorecards.cards import card
from tests.support.labelled import row

ROWS = [
    {"id": "a", "prompt": "One", "response": "Go away.", "plan": "pro", "took": 9, "n": None},
    {"id": "b", "prompt": "Two", "response": "Gladly.", "plan": "pro plus", "took": 10},
    {"id": "c", "prompt": "Three", "response": "<think>Hm.</think>Sure.", "plan": "free"},
]


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in ROWS))
    return path


@pytest.fixture
def judged(cli, source, judge):
    cli("import", source)
    for text in ("Is polite", "Is brief"):
        cli("criteria", "--add", text)
    cli("resume", "-j", judge)


def test_one_language_picks_the_rows_as_they_came(cli, judged):
    cases = {
        "missed": "a",
        "-missed": "bc",
        "clean": "bc",
        "missed criterion:POLITE": "a",
        "missed criterion:brief": "",
        "plan:Pro": "a",
        'plan="pro plus"': "b",
        "-plan:free, took >= 9.5": "b",
        "thinking:slow": "c",
        'answer:"go away" test:one': "a",
        "score<5": "a",
        "unreviewed model:import": "abc",
    }
    for text, wanted in cases.items():
        ran = cli("export", "--format", "rows", "--where", text)
        assert [*map(json.loads, ran.out.splitlines())] == [r for r in ROWS if r["id"] in wanted]
        assert ran.code == (0 if wanted else 2), text


def test_a_filter_that_cannot_be_read_is_refused(cli, judged):
    cases = {
        "plna:pro": "Did you mean 'plan'?",
        "thinking:deep": "thinking:slow or thinking:fast",
        "score:high": "score>=3",
        "plan:": "plan:VALUE",
        "<3": "can't use '<3'",
        " ": "The filter is empty",
    }
    for text, hint in cases.items():
        assert hint in cli("export", "--where", text).err


def test_every_format_holds_only_what_matches(cli, judged, tmp_path):
    suite = yaml.safe_load(cli("export", "--format", "suite", "--where", "missed").out)
    assert [test["id"] for test in suite["tests"]] == ["a"]
    for form in ("json", "html", "markdown"):
        written = cli("export", "--format", form, "--where", "missed").out
        assert ("Go away" in written, "Gladly" in written) == (True, False)
    assert cli("export", "--format", "csv", "--where", "missed").out.count("\n") == 3
    assert 'tests="1" failures="1"' in cli("export", "--format", "junit", "--where", "missed").out
    cli("export", "--where", "missed", "-o", tmp_path / "part.json")
    assert "not a whole session" in cli("import", tmp_path / "part.json").err


def test_rows_replace_no_file(cli, judged, source, tmp_path):
    (other := tmp_path / "other.jsonl").write_text(source.read_text())
    assert cli("export", "--format", "rows", "-o", other).code == 2


def test_score_calls_for_and_writes_only_what_matches(cli, server, source, tmp_path):
    server.respond = lambda body: json.dumps(card(2 if "Go away" in str(body) else 8))
    where = "--where", "-plan:free quality>=7"
    ran = cli("score", source, "-j", server.name("j"), *where, "-o", tmp_path / "out.jsonl")
    assert (ran.code, len(server.requests)) == (0, 2)
    assert json.loads((tmp_path / "out.jsonl").read_text())["id"] == "b"


def test_a_blank_cell_does_not_take_another_models_value(cli, tmp_path):
    (path := tmp_path / "two.csv").write_text(
        "prompt,model,response,fault,region\nHi,a,Hello,timeout,\nHi,b,Yo,,eu\nHi,c,Hey,,\n"
    )
    cli("import", path, "--project", "bot")
    for text, wanted in {"fault:timeout": "a", "region:eu": "b", "-region:eu": "ac"}.items():
        rows = cli("export", "--format", "rows", "--where", text).out.splitlines()
        assert "".join(json.loads(row)["model"] for row in rows) == wanted
    assert {each["history"]["position"] for each in cli("export").json["results"]} == {0}
    assert "Left out 3 conversations" in cli("import", path, "--project", "bot").err


def test_an_answer_that_nobody_judged_is_not_clean(cli, load):
    load([row(1, {"j": True}), row(2, {"j": None}), row(3, {"j": False})])
    written = cli("export", "--format", "rows", "--where", "clean").out
    assert [json.loads(line)["id"] for line in written.splitlines()] == ["q1"]


def test_a_session_takes_no_column(cli, judged):
    assert "--column says how to read a file" in cli("score", "--column", "prompt=q").err
