import asyncio
import json
import re
import sqlite3
from contextlib import closing

import pytest

from rubricate.project.exports.json_export import FORMAT
from tests.fixes.conftest import GREETS, SIGNS, clerk
from tests.scorecards.cards import reply
from tests.support.labelled import matrix
from tests.support.repository import THREE_ENGINES
from tests.tui.test_whole_loop import SYSTEM, write_log


@pytest.fixture
def elsewhere(cli, tmp_path):
    """The command line, on another person's database."""
    return lambda *arguments: cli(*arguments, "--db", tmp_path / "theirs.db")


@pytest.fixture
def round_trip(cli, elsewhere, tmp_path):
    def check():
        file = tmp_path / "export.json"
        cli("export", "-o", file)
        for _ in range(2):
            assert elsewhere("import", file).code == 0
            assert elsewhere("export").out == file.read_text()
        for command in ("sessions", "calibrate", "fixes", "notes", "criteria"):
            # A prompt's command names the database that it came from.
            theirs = re.sub(r" --db [^`]*theirs\.db'?", "", elsewhere(command, "--json").out)
            assert theirs == cli(command, "--json").out

    return check


async def test_a_graded_session_comes_back_whole_with_its_history(graded, open_app, round_trip):
    async with open_app() as app:
        await app.press("x", "o", "u", "palette:send-fix")
        await app.press("escape", "delete")
        await app.type("Wrong key")
        await app.press("]", "r")
        await app.press("B", "m", "x")
    round_trip()


def record_of(path):
    """Every row that was appended, without what is derived or was only handed out."""
    tables = "sources tests candidates results answers opinions calls amendments judges"
    with closing(sqlite3.connect(path)) as db:
        trust = "json_remove(settings, '$.from_file', '$.allowed')"
        sessions = sorted(db.execute(f"SELECT id, kind, title, created_at, {trust} FROM sessions"))
        return {"sessions": sessions} | {
            table: sorted(db.execute(f"SELECT * FROM {table}"), key=repr)
            for table in [*tables.split(), "added_criteria", "audits"]
        }


async def test_all_that_people_enter_comes_back(
    cli, elsewhere, server, open_app, criteria, round_trip, home, tmp_path
):
    def run(*arguments):
        ran = cli(*arguments)
        assert ran.code == 0, ran.err
        return ran

    def grade_and_prove():
        judge = server.name("judge")
        run("criteria", "--add", GREETS)
        run("resume", "--headless")
        for drawn in run("audit", "--draw", 2).out.split():
            run("mark", drawn, "cant-tell", "--note", "Unclear")
        disputed = criteria()[-1]["id"]
        run("mark", disputed, "met", "--grader", "first")
        run("mark", disputed, "not-met", "--grader", "second")
        run("mark", disputed, "met", "--settle")
        (prompt := tmp_path / "strict.md").write_text("Be strict.")
        run("judge", "-j", judge, "--prompt", prompt, "--headless")
        session = run("sessions", "--json").json[0]["id"]
        run("rename", session, "Renamed")
        (system := tmp_path / "system.md").write_text(SYSTEM + "Sign each reply.")
        failure = run("fixes", "--grouped", "--json").json[0]["id"]
        proof = run("verify", failure, "-m", server.name("shop"), "--system", system, "--json")
        run("delete", proof.json["session"], "--yes")
        round_trip()

    server.respond = clerk
    run("import", write_log(tmp_path / "chats.jsonl"))
    async with open_app() as app:
        await app.press("n", *"No name", "enter", "N", "g")
        await app.type("Unsigned")
        await app.press("G")
        await app.type(SIGNS)
        await app.sees("Choose one, or type")
        await app.type(server.name("judge"))
        await app.sees("as missing it")
    await asyncio.to_thread(grade_and_prove)

    assert record_of(tmp_path / "theirs.db") == record_of(home / "rubricate.db")
    theirs = elsewhere("export").json
    said = {(o["how"], o["value"] is None) for r in theirs["results"] for o in opinions(r)}
    assert {("audit", True), ("settled", False)} <= said
    assert theirs["session"]["title"] == "Renamed"
    assert "Be strict." in json.dumps(theirs["session"]["settings"]["setups"])
    assert "Unsigned" in [note["group"] for note in elsewhere("notes", "--json").json]
    assert elsewhere("fixes", "--grouped", "--json").json[0]["verification"]["passed"]


def opinions(result):
    return result["history"]["opinions"]


def test_an_export_of_an_unfinished_verify_is_listed_once_imported(
    graded, cli, elsewhere, tmp_path
):
    (export := cli("export").json)["session"]["settings"]["provisional"] = True
    (tmp_path / "export.json").write_text(json.dumps(export))
    elsewhere("import", tmp_path / "export.json")
    assert [each["id"] for each in elsewhere("sessions", "--json").json] == [
        export["session"]["id"]
    ]


def test_a_review_comes_back_whole(review, cli, round_trip):
    review(THREE_ENGINES)
    cli("mark", cli("fixes", "--json").json[0]["id"], "met")
    round_trip()


def test_scorecards_come_back_whole(cli, server, tmp_path, round_trip):
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    (tmp_path / "rows.jsonl").write_text(json.dumps({"messages": messages, "extra": None}))
    server.respond = lambda body: reply()
    cli("score", tmp_path / "rows.jsonl", "-j", server.name("j"))
    round_trip()
    assert "quality.overall" in cli("export", "--format", "csv").out


def test_another_graders_export_merges_and_their_disagreements_are_listed(
    load, cli, elsewhere, criteria, tmp_path
):
    load(matrix(6, 0, 0, 6, labelled=False))
    cli("export", "-o", tmp_path / "mine.json")
    elsewhere("import", tmp_path / "mine.json")
    for number, criterion in enumerate(criteria()):
        cli("mark", criterion["id"], "met" if number < 6 else "not-met", "--grader", "first")
        elsewhere("mark", criterion["id"], "met" if number < 7 else "not-met", "--grader", "second")
    elsewhere("export", "-o", tmp_path / "theirs.json")
    cli("import", tmp_path / "theirs.json")
    report = cli("calibrate", "--json").json
    assert [d["humans"] for d in report["disagreements"]] == [{"first": False, "second": True}]
    assert (report["people"][0]["n"], report["panel"]["n"]) == (12, 11)


@pytest.mark.parametrize(
    "damage",
    [
        lambda export: export.update(format=FORMAT + 1),
        lambda export: export["results"][1].pop("history"),
        lambda export: export["results"].pop(0),
        lambda export: export["results"][1]["history"]["answers"].pop(),
        lambda export: export["results"][1]["history"]["opinions"][0].update(value="MET"),
        lambda export: export["results"][1]["history"]["opinions"][0].update(detail={"spans": 3}),
        lambda export: export["judge_versions"].clear(),
        lambda export: export["results"][1]["history"]["opinions"][0].update(created_at="today"),
    ],
)
def test_a_damaged_export_stores_nothing(graded, cli, elsewhere, tmp_path, damage):
    damage(export := cli("export").json)
    (tmp_path / "bad.json").write_text(json.dumps(export))
    assert elsewhere("import", tmp_path / "bad.json").code == 2
    assert elsewhere("sessions", "--json").json == []


@pytest.mark.parametrize(
    ("content", "found"),
    [
        ("", "is empty"),
        ("a,b\n1,2", "is a table with the columns a, b"),
        ('{"x": 1}', "the fields x"),
        ("[]", "no rows"),
    ],
)
def test_an_unknown_format_is_told_what_is_accepted(cli, tmp_path, content, found):
    (tmp_path / "file").write_text(content)
    ran = cli("import", tmp_path / "file")
    assert (ran.code, found in ran.err, "promptfoo results" in ran.err) == (2, True, True)


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("promptfoo_results_v3_sample_export.json", 4),
        ("inspect_log_formats.json", 1),
        ("inspect_log_formats.eval", 1),
    ],
)
def test_other_tools_results_come_in_and_go_round(cli, shared, exported, round_trip, name, results):
    assert cli("import", shared / "data/formats" / name).code == 0
    assert len(exported()) == results
    round_trip()


def test_a_backup_holds_the_rows_that_were_imported_and_an_export_does_not(load, cli, home):
    session = load(matrix(2, 0, 0, 1)).out.strip()
    rows = cli("export", "--format", "rows").out
    assert "raw" not in cli("export").json["results"][0]
    cli("delete", session, "--yes")
    cli("import", *(home / "rubricate.db.deleted").glob("*.json"))
    assert cli("export", "--format", "rows").out == rows
