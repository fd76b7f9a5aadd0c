"""What each way of writing a session out must keep, and must not give away."""

import json
from contextlib import closing

import pytest

from rubricate.core.sessions import Settings
from rubricate.core.suite import Turn
from rubricate.project.chat import Chat
from rubricate.project.project import Project
from rubricate.project.runs import finish
from rubricate.runs.start import open_suite
from tests.scorecards.cards import chat, reply, write_lines

KEY = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def score(cli, server, tmp_path):
    server.respond = lambda body: reply()
    return lambda row, *options: cli(
        "score", write_lines(tmp_path / "in.jsonl", row), "-j", server.name("j"), *options
    )


def test_rows_keep_hidden_models_hidden(cli, run_suite):
    run_suite("--hide-models", models=("first", "second"))
    rows = cli("export", "--format", "rows").out.splitlines()
    assert {json.loads(row)["model"] for row in rows} == {"model 1", "model 2"}


def test_scored_rows_are_masked(score, tmp_path):
    ran = score(chat(answer=f"Use {KEY}"), "-o", path := tmp_path / "scored.jsonl")
    assert json.loads(path.read_text())["messages"][-1]["content"] == "Use [secret 1]"
    assert ran.err.count("1 secret") == 2  # for the judge, and for the file


def test_a_csv_of_scorecards_has_your_own_ratings_and_can_be_written_again(cli, score, tmp_path):
    score(chat())
    cli("criteria", "--add", "Warmth", "--scale", "1-5")
    cli("mark", cli("export").json["results"][0]["turns"][0]["criteria"][0]["id"], "4")
    assert [cli("export", "-o", tmp_path / "cards.csv").code for _ in range(2)] == [0, 0]
    assert "Warmth: 4" in (tmp_path / "cards.csv").read_text()


def test_a_pair_keeps_the_tool_calls_that_its_answers_differ_in(cli, tmp_path):
    def side(tool):
        call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": "{}"}}
        return [{"role": "user", "content": "Stop"}, {"role": "assistant", "tool_calls": [call]}]

    pair = {"chosen": side("ask_first"), "rejected": side("cancel")}
    cli("import", write_lines(tmp_path / "pair.jsonl", pair))
    row = cli("export", "--format", "pairs").json
    assert row["prompt"] == "Stop"
    assert ("ask_first" in row["chosen"], "cancel" in row["rejected"]) == (True, True)


def test_an_id_that_two_tests_share_stands_for_both(cli, tmp_path):
    rows = (chat(request, id="7") for request in ("First request", "Second request"))
    cli("import", write_lines(tmp_path / "rows.jsonl", *rows))
    assert [each["turns"][0]["prompt"] for each in cli("show", "7", "--json").json["results"]] == [
        "First request",
        "Second request",
    ]
    assert "2 tests have the id '7'" in cli("criteria", "--add", "Is kind", "--test", "7").err


def test_show_has_the_passages_that_came_with_a_prompt(cli, run_suite, suite):
    suite.write_text("tests:\n- {id: a, prompt: When?, context: [We open at nine.]}\n")
    run_suite()
    assert "We open at nine." in cli("show", "a").out


def test_running_again_keeps_each_rival_prompt(run_suite, suite):
    suite.write_text("prompts: ['Say {{x}}', 'Shout {{x}}']\ntests:\n- vars: {x: hi}\n")
    run_suite(judges=())
    with closing(Project()) as project:
        again = project.session().history.run_again(open_suite(str(suite)))
        lines = again.verdicts.test_lines(0, 0)
        tests = [again.verdicts.result(line.result_id).result.test for line in lines]
    assert [test.turns[0].prompt for test in tests] == ["Say hi", "Shout hi"]


def test_a_scored_file_keeps_its_times(cli, score):
    score(chat(timestamp="2025-01-08T10:00:00Z"))
    assert cli("export", "--format", "rows", "--where", "week:2025-W02").code == 0


def test_a_logs_suite_asks_the_turns_at_fault_of_the_answer_that_matched(cli, tmp_path):
    def log(model, first):
        said = chat("One", first)["messages"] + chat("Two", "Fine")["messages"]
        return {"id": "c", "model": model, "messages": said}

    cli("import", write_lines(tmp_path / "logs.jsonl", log("a", "Short"), log("b", "Far too long")))
    cli("criteria", "--add", "At most 2 words")
    cli("resume")
    assert "prompt: One" in cli("export", "--format", "suite", "--where", "missed").out


async def test_a_follow_up_is_offered_the_tests_tools(server, suite):
    suite.write_text("tests:\n- {prompt: Hi, tools: [{name: lookup, result: Found}]}\n")
    with closing(Project()) as project:
        session = project.start.run(open_suite(str(suite)), Settings(models=(server.name("m"),)))
        await session.run(finish)
        graded = session.verdicts.result(session.verdicts.test_lines(0, 0)[0].result_id)
        await (more := Chat.like(session, graded, follows=True)).send(Turn("And then?"))
        await more.session.jobs_done()
        for each in (session, more.session):
            await each.aclose()
    assert server.requests[-1].get("tools") == server.requests[0]["tools"]
