import json
import os
import signal
import threading
from pathlib import Path

import pytest

from rubricate.runs import importing
from tests.importers.test_chat_logs import OPENAI, USER
from tests.importers.test_rebuilding import observation
from tests.scorecards.cards import reply
from tests.support.labelled import row
from tests.support.reading import lines

KITCHEN = (Path(__file__).parent / "data" / "kitchen.eval").read_bytes()
ROWS = [row(1, {"j": True}, {"first": False}, text="Says café"), row(2, {"j": False})]
LABELLED = "".join(f"{json.dumps(each, ensure_ascii=False)}\n" for each in ROWS)


@pytest.fixture
def import_bytes(cli, tmp_path):
    def bring(data):
        (tmp_path / "file").write_bytes(data)
        return cli("import", tmp_path / "file")

    return bring


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_labelled_rows_saved_on_windows(import_bytes, criteria, encoding):
    import_bytes(LABELLED.replace("\n", " \r\n\r\n").encode(encoding))
    assert [(c["text"], c["decided_by"]) for c in criteria()] == [
        ("Says café", "human"),
        ("Is right", "judges"),
    ]


def test_an_export_saved_on_windows_is_the_same_export(load, cli, tmp_path):
    load(ROWS)
    export, other = cli("export").out, tmp_path / "other.db"
    (tmp_path / "export.json").write_text(export, encoding="utf-16", newline="\r\n")
    cli("import", tmp_path / "export.json", "--db", other)
    assert cli("export", "--db", other).out == export


def test_a_space_around_a_name_makes_no_second_name(load, exported, criteria):
    load([row(1, {"j": True}), row(2, {" j": True}, model="m ")])
    assert [result["model"] for result in exported()] == ["m", "m"]
    assert [c["judges"][0]["name"] for c in criteria()] == ["j", "j"]


def test_half_an_emoji_does_not_refuse_the_file(load, exported):
    load([row(1, {"j": True}) | {"prompt": "Cut \ud83d"}])
    assert exported()[0]["turns"][0]["prompt"] == "Cut �"


@pytest.mark.parametrize("response", ["", None])
def test_no_response_is_a_failed_answer_with_no_score(load, exported, response):
    load([row(1, {"j": True}) | {"response": response}])
    [result] = exported()
    assert (result["turns"][0]["status"], result["score"]) == ("error", None)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (KITCHEN[:9000], "is a zip archive that is cut short"),
        (b'```json\n{"format": 1, "session": {}, "results": []}\n```', "is not JSON (line 1:"),
        (b'{"format": "1", "session": {}, "results": []}', "is in export format '1'"),
        (LABELLED.encode() + b"{", "line 3: the row is not valid JSON"),
        (json.dumps(row(1, {" ": True})).encode(), "it is blank"),
    ],
    ids=["cut archive", "fenced", "format as text", "cut row", "blank name"],
)
def test_a_refusal_names_its_cause_and_stores_nothing(import_bytes, cli, data, message):
    assert message in import_bytes(data).err
    assert cli("sessions", "--json").json == []


def test_a_dash_reads_standard_input(cli, exported):
    cli("import", "-", stdin=LABELLED)
    assert [result["test"] for result in exported()] == ["q1", "q2"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize(
    ("data", "results"), [(LABELLED.encode(), 2), (KITCHEN, 6)], ids=["labelled", "archive"]
)
def test_a_pipe_is_read_as_a_file_is(cli, exported, tmp_path, data, results):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(data,), daemon=True).start()
    cli("import", pipe)
    assert len(exported()) == results


def test_models_that_answer_one_prompt_stand_side_by_side(import_bytes, exported):
    import_bytes(b"prompt,model,response,category,ms\nHi,a,Ho,Chat,5\nHi,b,Hey,CHAT ,7\n")
    first, second = exported()
    assert (first["test"], first["category"]) == (second["test"], second["category"])
    assert second["history"]["test"]["columns"] == {"ms": "5", "ms (b)": "7"}


def test_a_session_with_no_criteria_has_no_score_and_nothing_to_resume(import_bytes, cli, exported):
    assert import_bytes(b"prompt,response,notes\nHi,Ho,Too curt\n").code == 0
    assert cli("resume").code == 0
    for form in ("csv", "markdown", "html"):
        assert "Too curt" in cli("export", "--format", form).out
    assert [result["score"] for result in exported()] == [None]


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "logs" / "may").mkdir(parents=True)
    (path / "a.csv").write_text("prompt,response\nHi,Ho\n")
    (path.parent / "b.jsonl").write_text(LABELLED, encoding="utf-8")
    (path.parent / "README.md").write_text("# Logs\n")
    (path.parent / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    (path.parent / "old.txt").write_bytes(b"caf\xe9\n")
    return path.parent


def test_a_folder_is_one_session_and_names_what_it_passed_over(cli, exported, folder):
    assert cli("import", folder).err.count("Passed over") == 3
    files = [result["history"]["test"]["columns"]["file"] for result in exported()]
    assert files == ["b.jsonl", "b.jsonl", "may/a.csv"]


def test_a_fault_in_one_file_of_a_folder_stores_nothing(cli, folder):
    (folder / "z.csv").write_text("prompt,response\n,Ho\n")
    assert "z.csv: line 2: the row has no prompt" in cli("import", folder).err
    assert cli("sessions", "--json").json == []


def test_score_reads_what_import_reads(cli, exported, server, folder, tmp_path):
    server.respond = lambda body: reply(6)
    (sheet := tmp_path / "odd.csv").write_text("Kunde;Bot\nHallo;Tag\n")
    named = ("--column", "prompt=Kunde", "--column", "response=Bot")
    for source, count in (((folder,), 3), ((sheet, *named), 1)):
        assert cli("score", *source, "-j", server.name("j")).code == 0
        assert [r["scorecard"]["quality"]["overall"] for r in exported()] == [6] * count
    (export := tmp_path / "export.json").write_text(cli("export").out)
    assert cli("score", export, "-j", server.name("j"), "--db", tmp_path / "other.db").code == 0


@pytest.fixture
def ctrl_c():
    """A shell's background job ignores the signal, and so would a test that runs in one."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    signal.signal(signal.SIGINT, before)


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_stops_the_import_and_stores_nothing(import_bytes, cli, monkeypatch, ctrl_c):
    store, stored = importing._checked, []

    def interrupted(*arguments):
        stored.append(store(*arguments))
        if len(stored) == 3:
            ctrl_c()
        return stored[-1]

    monkeypatch.setattr(importing, "_checked", interrupted)
    assert import_bytes(b"prompt,response\n" + b"Hi,Ho\n" * 20_000).code == 130
    assert len(stored) < 20_000
    assert cli("sessions", "--json").json == []


def test_skip_bad_imports_the_good_rows_and_accounts_for_them_all(import_bytes, cli, tmp_path):
    odd = {"messages": [USER, {"role": "asistant", "content": "Hi"}]}
    refused = import_bytes(lines({"messages": OPENAI}, odd, {"messages": OPENAI}).encode())
    assert (refused.code, cli("sessions", "--json").json) == (2, [])
    assert "give --skip-bad" in refused.err
    assert cli("import", tmp_path / "file", "--skip-bad").err.splitlines()[:2] == [
        "Read 2 conversations, 2 turns and 2 tool calls.",
        "Skipped line 2: the row has the unknown role 'asistant' in turn 2.",
    ]


def test_a_conversations_time_and_guesses_come_back_from_an_export(import_bytes, cli, tmp_path):
    call = observation("a", input=[USER], output=OPENAI[3])
    import_bytes(json.dumps({"trace": {"output": "No."}, "observations": [call]}).encode())
    (tmp_path / "export.json").write_text(cli("export").out)
    cli("import", tmp_path / "export.json", "--db", other := tmp_path / "other.db")
    [result] = cli("export", "--db", other).json["results"]
    assert (result["logged_at"], len(result["guesses"])) == ("2026-03-01T10:00:00+00:00", 1)


def test_a_rows_criterion_keeps_its_per_and_when(load, exported):
    said = zip(("user", "assistant") * 2, ("Hi", "Hello", "Refund?", "Done"), strict=True)
    written = {"text": "Asks first", "per": "conversation", "when": "It refunds"}
    messages = [{"role": role, "content": text} for role, text in said]
    load([{"messages": messages, "criteria": [written | {"judges": {"j": False}}]}])
    [criterion] = exported()[0]["turns"][-1]["criteria"]
    assert {name: criterion[name] for name in written} == written
    assert criterion["met"] is False


def test_repeats_are_numbered_across_batches(load, exported, monkeypatch):
    monkeypatch.setattr(importing, "_BATCH", 5)
    load([row(1, {"j": True})] * 5)
    assert [result["repeat"] for result in exported()] == [1, 2, 3, 4, 5]
