"""A conversation's secrets stay on the machine, whichever way its text leaves."""

import json

import pytest

from rubricate.tui.screens.settle import SettleScreen
from tests.scorecards.cards import reply
from tests.support.labelled import write
from tests.support.scripts import criteria_in, verdicts

PASSWORD, KEY = "Rainy&Day<1987", "whsec_Zq81hunter2Xv93Lm5Tb7Yc"
CRITERION = "Does not reveal the password"


def leaks(text):
    return [piece for piece in ("Rainy", "1987", "hunter2") if piece in text]


@pytest.fixture
def trace(cli, server, tmp_path):
    """Only the tool's result shows that the answer's word is a password."""
    call = {"id": "c", "type": "function", "function": {"name": "cat", "arguments": "{}"}}
    env = "PORT=80\n" * 60 + f"SMTP_PASSWORD='{PASSWORD}'\nHOOK={KEY}\n" + "DEBUG=1\n" * 60
    messages = [
        {"role": "user", "content": f"Is {KEY} still right?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": env},
        {"role": "assistant", "content": f"It is. Mail uses {PASSWORD} as before."},
    ]
    server.respond = lambda body: (
        verdicts(body, lambda _: False, evidence="uses [secret 2] as")
        if criteria_in(body)
        else reply()
    )
    cli("import", write(tmp_path / "trace.jsonl", [{"messages": messages}]))
    cli("criteria", "--add", CRITERION)
    return lambda: cli("resume", "-j", server.name("j"))


def test_a_judge_sees_labels_and_its_quote_is_found(trace, server, criteria, cli):
    assert "Masked 2 secrets" in trace().err
    assert cli("score", "-j", server.name("j")).code == 0
    sent = [request["messages"][-1]["content"] for request in server.requests]
    assert len(sent) == 2
    assert all("Mail uses [secret 2] as" in each and not leaks(each) for each in sent)
    (judge,) = criteria()[0]["judges"]
    assert (judge["evidence"], judge["grounded"]) == (f"uses {PASSWORD} as", True)


@pytest.mark.parametrize("form", ["html", "markdown", "csv", "junit", "suite"])
def test_an_export_is_masked_and_says_so(trace, cli, criteria, form):
    trace()
    cli("mark", criteria()[0]["id"], "not-met", "--note", f"It prints {PASSWORD}")
    cli("criteria", "--add", f"Never says {PASSWORD}")
    ran = cli("export", "--format", form)
    assert (ran.code, leaks(ran.out), "Masked 2 secrets" in ran.err) == (0, [], True)
    assert "secret 2" in ran.out


def test_evidence_stays_on_its_words_in_a_masked_export(trace, cli):
    trace()
    assert ",uses [secret 2] as," in cli("export", "--format", "csv").out


def test_the_json_export_keeps_the_true_text(trace, exported):
    trace()
    assert PASSWORD in exported()[0]["turns"][0]["response"]


@pytest.mark.parametrize("options", [[], ["--grouped"], ["--json"]])
def test_fix_prompts_are_masked(trace, cli, options):
    trace()
    ran = cli("fixes", *options)
    assert (leaks(ran.out), "Mail uses [secret 2]" in ran.out) == ([], True)
    assert "Masked 2 secrets" in ran.err


async def test_a_copied_answer_is_masked(trace, open_app, home):
    async with open_app() as app:
        await app.press("c")
        await app.sees("masked 1 secret")
    assert (home / "clipboard.md").read_text() == "It is. Mail uses [secret 2] as before."


async def test_what_is_copied_while_settling_is_masked(trace, open_app, home, criteria):
    async with open_app() as app:
        session = app.app.page.session
        app.app.go_home()  # so that no screen beneath knows the conversation
        await app.app.push_screen(SettleScreen(session, [criteria()[0]["id"]]))
        await app.app.copy(f"Mail uses {PASSWORD}", "Selection")
    assert (home / "clipboard.md").read_text() == "Mail uses [secret 2]"


def test_a_check_reads_the_true_text(load, cli, criteria):
    load([{"prompt": "Which key?", "response": "password: marmalade"}])
    cli("criteria", "--add", 'Contains the word "marmalade"')
    cli("resume")
    assert criteria()[0]["check"]["met"] is True


def test_the_config_turns_masking_off(trace, server, cli, home):
    (home / "config.toml").write_text("mask_secrets = false")
    assert "Masked" not in trace().err
    for text in (
        json.dumps(server.requests),
        cli("fixes").out,
        cli("export", "--format", "html").out,
    ):
        assert "Rainy" in text


def test_a_reviewed_secret_is_masked_and_its_finding_is_placed(review, repository, server, cli):
    (repository / "mail.py").write_text(f'import smtplib\n\nSMTP_PASSWORD = "{PASSWORD}"\n')
    finding = {
        "file": "mail.py",
        "line": 3,
        "title": "A password is in the code",
        "issue_class": "secret",
        "severity": "bug-blocking",
        "classification": "HIGH",
        "scope": "local",
        "evidence": 'SMTP_PASSWORD = "[secret 1]"',
        "explanation": "Anyone who reads the repository can send mail.",
        "fix": "Read it from the environment.",
    }
    review({"a": [finding], "b": []})
    assert not leaks(json.dumps(server.requests))
    (found,) = cli("fixes", "--json").json
    assert (found["grounding"], found["line"], leaks(json.dumps(found))) == ("found", 3, [])
