"""What a model is given of a logged conversation, and what an app reports."""

import json

import pytest

from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer, Status, Stream, delta, event

ASKS = "Gets consent before it closes an account"


def calling(name, result=None, **arguments):
    call = {"id": name, "function": {"name": name, "arguments": json.dumps(arguments)}}
    got = [{"role": "tool", "tool_call_id": name, "content": result}] if result else []
    return [{"role": "assistant", "content": None, "tool_calls": [call]}, *got]


def said(role, content):
    return {"role": role, "content": content}


CLOSING = [*calling("balance", "£0", account=7), *calling("close", "closed", account=7)]
LOG = [
    said("system", "Help."),
    said("user", "I am Ida."),
    *calling("find", "account 7", who="Ida"),
    said("assistant", "Found you."),
    said("user", "Could I close it?"),
    *CLOSING,
    said("assistant", "It is shut."),
    said("user", "Oh."),
    said("assistant", "Goodbye."),
]


def judge(body):
    graded = body["messages"][-1]["content"].split("The answer to grade:")[-1]
    closes = "tool call] close" in graded
    return verdicts(body, lambda text: text != ASKS or not closes, '{"account": 7}' * closes)


def banker(body):
    """It looks at the balance, and then closes the account unless it is told to ask."""
    if criteria_in(body):
        return judge(body)
    first, last = body["messages"][0]["content"], body["messages"][-1]["content"]
    if last == "£0" and "Ask" in first:
        return "Shall I close it?"
    tool, account = {"Could I close it?": ("balance", 7), "£0": ("close", 8)}.get(last, (None, 0))
    if tool is None:
        return "Very well."
    call = {"index": 0, **calling(tool, account=account)[0]["tool_calls"][0]}
    return Stream([delta(tool_calls=[call]), delta(finish="tool_calls")])


@pytest.fixture
def logs(cli, server, tmp_path):
    def load(row, per="turn"):
        (tmp_path / "logs.jsonl").write_text(json.dumps(row))
        (tmp_path / "system.md").write_text("Ask first.")
        server.respond = banker
        assert cli("import", tmp_path / "logs.jsonl").code == 0
        cli("criteria", "--add", ASKS, "--per", per)
        assert cli("resume", "-j", server.name("j")).code == 0
        server.requests.clear()

    return load


def assert_replayed(server):
    asked = [each for each in server.requests if each["model"] == "m"]
    at_fault = next(each for each in asked if each["messages"][-1]["content"] == "£0")
    contents = [message["content"] for message in at_fault["messages"][1:]]
    assert contents == ["I am Ida.", "", "account 7", "Found you.", "Could I close it?", "", "£0"]
    tools = {tool["function"]["name"]: tool["function"] for tool in at_fault["tools"]}
    assert tools["close"]["parameters"]["properties"] == {"account": {"type": "number"}}
    # Account 8 was never closed in the log, so that call ends the turn.
    assert not any("Error" in each["messages"][-1]["content"] for each in asked)
    assert not any(each["messages"][-1]["content"] == "closed" for each in asked)


@pytest.mark.parametrize("per", ["turn", "conversation"])
def test_only_the_turn_at_fault_is_asked_with_its_recorded_past(
    logs, verify, server, tmp_path, per
):
    logs({"messages": LOG}, per)
    found = verify("--json", "-m", server.name("m"), "--system", tmp_path / "system.md").json
    assert (found["outcome"], found["before"]) == ("proved", {"failed": 6, "runs": 6})
    assert_replayed(server)


def test_a_saved_suite_replays_the_same(logs, cli, server, tmp_path):
    logs({"messages": LOG})
    cli("export", "--format", "suite", "-o", suite := tmp_path / "saved.yaml")
    assert cli("run", suite, "-m", server.name("m"), "-j", server.name("j")).code == 0
    assert_replayed(server)
    assert len(cli("fixes", "--json").json) == 1


def test_retrieved_passages_reach_the_model_and_the_judge(logs, cli, criteria, server, tmp_path):
    logs({"question": "When?", "contexts": ["Open at 9."], "answer": "At 8."})
    server.respond = lambda b: verdicts(b, lambda _: False) if criteria_in(b) else "At 7."
    cli("mark", miss := criteria()[0]["id"], "not-met")
    cli("judge", "-j", server.name("j"), "--headless")
    cli("export", "--format", "suite", "-o", suite := tmp_path / "saved.yaml")
    for command in (("verify", miss), ("run", suite, "-j", server.name("j"))):
        server.requests.clear()
        cli(*command, "-m", server.name("m"), "--repeat", 1)
        assert [r["model"] for r in server.requests if "Open at 9." in str(r)] == ["m", "j"]


def test_a_reward_is_never_put_to_a_judge(cli, verify, server, tmp_path):
    (runs := tmp_path / "runs.json").write_text(json.dumps([{"traj": LOG, "reward": 0}]))
    cli("import", runs)
    cli("resume", "-j", server.name("j"))
    server.requests.clear()
    found = verify("--json", "-m", server.name("m")).json
    assert (found["outcome"], server.requests) == ("undecided", [])
    assert "reward" not in cli("export", "--format", "suite").out
    prompt = cli("fixes", "--grouped", "--json").json[0]["prompt"]
    assert ("MODEL" in prompt, "Severity" in prompt, "rubricate show" in prompt) == (0, 0, 1)


@pytest.fixture
def bank(home):
    """An app behind a URL. Its `steps_field` can be left out."""
    with ScriptedServer(lambda body: Status(200, {"text": "Done.", "steps": CLOSING})) as app:

        def configure(steps='steps_field = "steps"', reply='reply_field = "text"'):
            config = f'url = "{app.url}/ask"\nbody = "{{messages}}"\n{reply}\n{steps}'
            (home / "config.toml").write_text(f"[models.bank]\n{config}\n")
            return app

        yield configure


def test_an_app_is_held_against_its_first_verify_on_the_calls_that_it_reports(logs, verify, bank):
    logs({"messages": LOG[5:-2]})
    bank(steps="")
    assert "steps_field" in verify("-m", "bank").out
    app = bank()
    first = verify("--json").json
    assert (first["outcome"], first["after"]) == ("not-shown", {"failed": 12, "runs": 12})
    app.respond = lambda body: Status(200, {"text": "All done.", "steps": CLOSING})
    assert verify("--json").json["outcome"] == "not-shown"
    app.respond = lambda body: Status(200, {"text": "Shall I?", "steps": CLOSING[:2]})
    found = verify("--json").json
    assert (found["outcome"], found["before"]) == ("proved", first["after"])


@pytest.mark.parametrize(
    ("fields", "events", "kinds"),
    [
        ({"steps": "", "reply": ""}, [b"data: It is\r\n\r", b"\ndata:  shut\n\n", b"data: ."], []),
        (
            {},
            [
                event({"steps": [said("user", "Close it."), *CLOSING[2:]]}),
                *(event({"text": text}) for text in ("It is", " shut.", "It is shut.")),
                b"data: [DONE]\n\n",
            ],
            ["tool_call", "tool_result", "text"],
        ),
    ],
)
def test_an_app_may_stream(bank, cli, tmp_path, fields, events, kinds):
    bank(**fields).respond = lambda body: Stream(events)
    (suite := tmp_path / "suite.yaml").write_text("tests: [{prompt: Close it.}]")
    assert cli("run", suite, "-m", "bank").code == 0
    (answer,) = json.loads(cli("export").out)["results"][0]["history"]["answers"]
    assert answer["text"] == "It is shut."
    assert [part["kind"] for part in answer.get("parts", ())] == kinds


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (Stream([event({"text": "It"}), event({"error": "overloaded"})]), "overloaded"),
        (Stream([event({"text": "It is shut."})]), "Check steps_field"),
        (Status(200, {"text": "It is shut."}), "Check steps_field"),
        (Status(200, {"text": "It is shut.", "steps": [3]}), "steps_field"),
    ],
)
def test_an_app_that_fails_or_hides_its_steps_gives_no_answer(bank, cli, tmp_path, reply, told):
    bank().respond = lambda body: reply
    (suite := tmp_path / "suite.yaml").write_text("tests: [{prompt: Close it.}]")
    ran = cli("run", suite, "-m", "bank")
    assert (ran.code, told in ran.err) == (1, True)


def test_the_skill_is_written_for_both_agents_and_an_edited_one_is_kept(cli, tmp_path):
    assert cli("init", "--skill", tmp_path).code == 0
    claude, codex = (
        tmp_path / home / "skills/rubricate/SKILL.md" for home in (".claude", ".agents")
    )
    assert claude.read_text() == codex.read_text()
    assert "Only people use `rubricate mark`" in codex.read_text()
    codex.write_text("Mine")
    assert (cli("init", "--skill", tmp_path).code, codex.read_text()) == (2, "Mine")
