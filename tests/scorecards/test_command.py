import json

import pytest

from rubricate.cli.main import run
from rubricate.rubric.scorecards import files as loading
from tests.scorecards.cards import card, chat, read_lines, reply, sent, write_lines
from tests.support.server import Status

TOO_LONG = Status(400, {"error": {"message": "This exceeds the context length."}})


@pytest.fixture
def score(tmp_path):
    def command(rows, *arguments):
        return run(
            ["score", str(write_lines(tmp_path / "rows.jsonl", *rows)), *map(str, arguments)]
        )

    return command


@pytest.fixture
def stop_while_storing(score, monkeypatch):
    """Start on five rows, and be interrupted once two are stored."""

    def start(name):
        store = loading._store

        def store_one_batch(session, batch, db):
            if batch[0].test.id != "1":
                raise KeyboardInterrupt
            store(session, batch, db)

        with monkeypatch.context() as patch:
            patch.setattr(loading, "BATCH", 2)
            patch.setattr(loading, "_store", store_one_batch)
            assert score([chat()] * 5, "-j", name) == 130

    return start


def test_a_file_is_scored_and_exported(score, judge, exported):
    server, name = judge(reply(flags=["clean-code"]))
    assert score([chat(id="a", model="secret-model"), chat(answer="Hm.</think>4")], "-j", name) == 0
    first, second = exported()
    assert (first["test"], second["test"]) == ("a", "2")
    assert card(flags=["clean-code"]).items() <= first["scorecard"].items()
    assert [r["scorecard"]["thinking_mode"] for r in (first, second)] == ["fast", "slow"]
    assert first["history"]["calls"][0]["sent"] in map(sent, server.requests)
    assert "secret-model" not in json.dumps(server.requests)


@pytest.mark.parametrize("name", ["out.jsonl", "out.json"])
def test_rows_come_back_in_their_own_form_with_scores(score, judge, tmp_path, name):
    turns = [{"from": "human", "value": "二?"}, {"from": "gpt", "value": "<think>x</think>2"}]
    rows = [chat(extra={"kept": [None, 1.5, 10**30]}), {"conversations": turns}]
    path = tmp_path / name
    assert score(rows, "-j", judge(reply(6))[1], "-o", path) == 0
    written = json.loads(path.read_bytes()) if name == "out.json" else read_lines(path)
    assert [row.pop("scorecard")["quality"]["overall"] for row in written] == [6, 6]
    assert written == rows


GOOD, BAD = (chat(answer=text)["messages"] for text in ("Four", "Five"))


@pytest.mark.parametrize(
    ("row", "scored"),
    [
        ({"prompt": "Add 2 and 2.", "chosen": "Four", "rejected": "Five"}, 1),
        ({"chosen": GOOD, "rejected": BAD}, 1),
        ({"conversation_a": GOOD, "conversation_b": BAD}, 1),
        ({"prompt": "Add 2 and 2.", "response_a": "Four", "response_b": "Five"}, 0),
    ],
)
def test_a_file_of_pairs_is_told_how_to_score_both(score, judge, tmp_path, capsys, row, scored):
    server, name = judge(reply())
    assert score([row], "-j", name) == (0 if scored else 2)
    assert "two answers in each row" in capsys.readouterr().err
    assert len(server.requests) == scored
    assert run(["import", str(tmp_path / "rows.jsonl")]) == 0
    assert run(["score", "-j", name]) == 0
    assert sorted("Five" in sent(body) for body in server.requests[scored:]) == [False, True]


def test_only_the_file_of_pairs_in_a_folder_is_named(judge, tmp_path, capsys):
    (folder := tmp_path / "logs").mkdir()
    write_lines(folder / "chats.jsonl", chat())
    (folder / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\xff\x00")
    (folder / "votes.csv").write_text("prompt,chosen,rejected\nAdd 2 and 2.,Four,Five\n")
    assert run(["score", str(folder), "-j", judge(reply())[1]]) == 0
    assert f"{folder / 'votes.csv'} has two answers" in capsys.readouterr().err


def test_the_scored_file_is_never_written_over(score, judge, tmp_path):
    server, name = judge(reply())
    assert score([chat()], "-j", name, "-o", tmp_path / "rows.jsonl") == 2
    assert not server.requests


def test_a_bad_row_is_reported_by_line_and_the_rest_are_scored(score, judge, exported, capsys):
    assert score(["{oops", chat(), {"messages": []}, chat()], "-j", judge(reply())[1]) == 1
    told = capsys.readouterr()
    assert "line 1: the row is not valid JSON" in told.err
    assert "line 3: the row has no turns" in told.err
    assert "2/2 scored · 2 skipped" in told.out
    assert [result["test"] for result in exported()] == ["2", "4"]


@pytest.mark.parametrize("rows", [[], ["[]"], [{"prompt": "Hi"}] * 50])
def test_a_file_with_no_usable_row_stores_nothing(score, judge, capsys, rows):
    assert score(rows, "-j", judge(reply())[1]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert run(["export"]) == 2


@pytest.mark.parametrize(
    ("source", "told"), [("missing.jsonl", "cannot be read"), ("abc123", "No session has the id")]
)
def test_a_source_that_is_not_there_is_named(judge, capsys, source, told):
    assert run(["score", source, "-j", judge(reply())[1]]) == 2
    assert told in capsys.readouterr().err


def test_a_file_needs_a_judge(score, capsys):
    assert score([chat()]) == 2
    assert "-j" in capsys.readouterr().err


def test_an_invalid_reply_is_asked_for_again(score, judge, exported):
    server, name = judge(reply(11), reply(9))
    assert score([chat()], "-j", name) == 0
    assert "must be a whole number from 1 to 10" in sent(server.requests[1])
    assert exported()[0]["scorecard"]["quality"]["overall"] == 9


def test_a_reply_that_stays_invalid_is_reported_and_resume_asks_only_for_it(score, judge, exported):
    server, name = judge(lambda body: reply(11 if "Hard" in sent(body) else 7))
    assert score([chat("Hard"), chat()], "-j", name) == 1
    assert [result["scorecard"] is None for result in exported()] == [True, False]
    server.respond = lambda body: reply(4)
    server.requests.clear()
    assert run(["resume"]) == 0
    assert len(server.requests) == 1
    assert [result["scorecard"]["quality"]["overall"] for result in exported()] == [4, 7]


def test_unknown_flags_are_tallied_apart(score, judge, capsys):
    assert score([chat()] * 3, "-j", judge(reply(flags=["has-bug", "too-chatty"]))[1]) == 0
    known, _, unmapped = capsys.readouterr().out.partition("Unmapped flags")
    assert "has-bug" in known
    assert "too-chatty" not in known
    assert unmapped.split()[::2] == ["too-chatty", "3"]


def test_a_stored_suite_session_is_scored_with_its_tags(judge, suite, exported, tmp_path):
    assert run(["run", suite, "-m", judge("4")[1]]) == 0
    server, name = judge(reply())
    assert run(["score", "-j", name]) == 0
    assert any('{"category": "maths", "difficulty": "easy"}' in sent(b) for b in server.requests)
    assert all(result["scorecard"] for result in exported())
    path = tmp_path / "out.jsonl"
    assert run(["score", "-o", str(path)]) == 0
    assert len(server.requests) == 2
    assert read_lines(path)[0]["messages"] == chat()["messages"]


def test_a_second_judge_joins_the_panel(score, judge, exported):
    first, name = judge(reply(4))
    assert score([chat()], "-j", name) == 0
    assert run(["score", "-j", judge(reply(8))[1]]) == 0
    assert exported()[0]["scorecard"]["quality"]["overall"] == 6
    assert len(first.requests) == 1


def test_the_budget_limits_what_is_sent(score, judge):
    server, name = judge(reply())
    assert score([chat(answer="a" * 50_000)], "-j", name, "--budget", 3_000) == 0
    assert 2_500 < len(sent(server.requests[0])) <= 3_000


def test_a_small_context_gets_a_smaller_budget_and_says_so(score, judge, exported, capsys):
    _, name = judge(lambda body: TOO_LONG if len(sent(body)) > 6_000 else reply())
    assert score([chat(answer="a" * 50_000)], "-j", name) == 0
    assert "too small a context" in capsys.readouterr().err
    assert exported()[0]["history"]["opinions"][0]["detail"]["budget"] <= 6_000


def test_a_configured_context_is_respected_from_the_first_call(score, judge, home):
    server, name = judge(reply())
    (home / "config.toml").write_text(f'[models.small]\nmodel = "{name}"\ncontext = 4096\n')
    assert score([chat(answer="a" * 50_000)], "-j", "small") == 0
    assert sum(len(message["content"]) for message in server.requests[0]["messages"]) < 4096 * 3


def test_a_context_too_small_for_any_budget_is_an_error(score, judge, exported, capsys):
    assert score([chat(answer="a" * 50_000)], "-j", judge(TOO_LONG)[1]) == 1
    assert "use a model with a larger context" in capsys.readouterr().err
    assert exported()[0]["scorecard"] is None


def test_the_prompt_can_be_replaced(score, judge, home):
    (home / "mine.md").write_text("Be stern.")
    (home / "config.toml").write_text('[templates]\nscorecard = "mine.md"\n')
    server, name = judge(reply())
    assert score([chat()], "-j", name) == 0
    assert server.requests[0]["messages"][0] == {"role": "system", "content": "Be stern."}


def test_a_session_stopped_while_storing_says_so_and_resumes(
    stop_while_storing, judge, exported, capsys
):
    stop_while_storing(judge(reply())[1])
    assert run(["open"]) == 0
    assert "0/5 scored · 3 not stored yet" in capsys.readouterr().out
    assert run(["resume"]) == 0
    assert [result["test"] for result in exported() if result["scorecard"]] == list("12345")


def test_a_file_that_changed_meanwhile_is_not_mixed_in(
    stop_while_storing, judge, exported, tmp_path, capsys
):
    stop_while_storing(judge(reply())[1])
    write_lines(tmp_path / "rows.jsonl", *[chat("Other")] * 5)
    assert run(["resume"]) == 1
    assert "lacks 3 conversations" in capsys.readouterr().err
    assert len(exported()) == 2


def test_the_built_in_model_returns_a_valid_scorecard(builtin_models_dir, home, score, exported):
    (home / "models").symlink_to(builtin_models_dir)
    assert score([chat()], "-j", "local:smollm2") == 0
    assert 1 <= exported()[0]["scorecard"]["quality"]["overall"] <= 10
