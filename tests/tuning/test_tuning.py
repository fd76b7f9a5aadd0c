import asyncio
import re

import pytest
import yaml

from rubricate.core.suite import Test, Turn
from rubricate.grading.probability import is_held_out
from tests.support.judges import number_in, rows, teachable, truth
from tests.support.labelled import row
from tests.support.scripts import criteria_in, model_and_judge, verdicts
from tests.support.server import Status


@pytest.fixture
def judged(server, load, cli):
    server.respond = teachable
    load(rows(60))
    assert cli("judge", "-j", server.name("j")).code == 0
    server.requests.clear()
    return server.name("j")


def test_rules_come_from_the_tuning_half_and_are_tried_on_the_rest(judged, server, cli, criteria):
    out = cli("judge", "-j", judged, "--learn-rules", "--labelled").out
    asked = re.findall(r"Question: (.*)", server.requests[0]["messages"][0]["content"])
    assert asked
    assert not any(is_held_out(Test("", (Turn(question),))) for question in asked)
    assert re.search(r"- Mind the threes. \(from \w{8}-1, \w{8}-1\)", out)
    assert "Guess" not in out
    assert "Better than" in out
    assert all(c["judges"][0]["met"] for c in criteria())


def test_a_judge_that_fails_on_many_labels_is_not_better(judged, server, cli):
    def shirking(body):
        is_taught = "threes" in body["messages"][0]["content"]
        skips = is_taught and number_in(body) % 3 == 1
        return Status(400, {"error": "no"}) if skips else teachable(body)

    server.respond = shirking
    out = cli("judge", "-j", judged, "--learn-rules", "--labelled").out
    assert "No clear difference from" in out


def test_a_judge_with_no_vote_makes_no_panel(judged, server, cli):
    tried = cli("judge", "-j", server.name("other"), "--labelled").out
    assert "\nThe judge openai:j passes" in cli("calibrate").out
    assert "the panel" not in tried
    cli("judge", "-j", server.name("other"))
    assert "\nThis panel passes" in cli("calibrate").out


def test_a_promoted_judge_takes_over_and_a_failure_loses_no_vote(judged, server, cli, criteria):
    def flaky(body):
        refused = "Answer 5\n" in body["messages"][-1]["content"]
        return Status(400, {"error": "no"}) if refused else verdicts(body, lambda _: False)

    server.respond = flaky
    assert cli("judge", "-j", server.name("new"), "--instead-of", judged).code == 1
    votes = [[j["met"] for j in c["judges"] if j["met"] is not None] for c in criteria()]
    assert votes == [[n == 5] for n in range(60)]
    server.respond = lambda body: verdicts(body, lambda _: False)
    server.requests.clear()
    assert (cli("resume").code, len(server.requests)) == (0, 1)
    assert {j["name"] for c in criteria() for j in c["judges"]} == {server.name("new")}
    assert [c["met"] for c in criteria()] == [truth(n) for n in range(60)]


def test_a_saved_judge_travels_without_its_key(server, load, cli, home, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-very-secret-value")
    config = home / "config.toml"
    alias = f'[models.mine]\nmodel = "{server.name("j")}"\nkey_env = "MY_KEY"\n'
    config.write_text(f"{alias}temperature = 0.25\nextra = {{ top_k = 5 }}\n")
    server.respond = teachable
    load(rows(60))
    path = tmp_path / "strict.judge.yaml"
    assert cli("judge", "-j", "mine", "--learn-rules", "--save", path).code == 0
    saved = yaml.safe_load(path.read_text())
    assert (saved["rules"], saved["record"]["accuracy"]["value"]) == (["Mind the threes."], 1)
    assert not re.search("secret|MY_KEY|mine", path.read_text())

    config.write_text(alias)
    load([row(3, {})])
    assert cli("judge", "-j", path).code == 0
    path.unlink()
    cli("criteria", "--add", "Is short")
    assert cli("resume").code == 0
    body = server.requests[-1]
    assert (body["temperature"], body["top_k"], [*criteria_in(body).values()]) == (
        0.25,
        5,
        ["Is short"],
    )
    assert "Mind the threes." in body["messages"][0]["content"]
    assert server.headers[-1]["authorization"] == "Bearer sk-very-secret-value"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("model: cmd:claude", "name no program"),
        ("model: mine", "name no program or alias"),
        ("model: openai:x\nkey_env: HOME", ":2: key_env: unknown key"),
        ("model: openai:x\nsettings: {command: [ls]}", "command: unknown key"),
        ("model: openai:x\nthreshold: 7", "threshold"),
        ("model: !!python/name:os.system x", "is not allowed"),
        ("", "should be a mapping"),
    ],
)
def test_a_judges_file_is_only_data(cli, server, suite, tmp_path, text, problem):
    (path := tmp_path / "bad.judge.yaml").write_text(text)
    ran = cli("run", suite, "-m", server.name("m"), "-j", path)
    assert (ran.code, problem in ran.err, server.requests) == (2, True, [])


def test_an_answer_too_long_for_the_judge_is_shortened_and_judged(server, run_suite, criteria):
    def cramped(body):
        if not criteria_in(body):
            return "Rain. " * 3000
        if len(body["messages"][-1]["content"]) > 6000:
            return Status(400, {"error": {"code": "context_length_exceeded", "message": "long"}})
        return model_and_judge(body)

    server.respond = cramped
    assert run_suite("--only", "haiku").code == 0
    assert [criterion["met"] for criterion in criteria()] == [True, False, True]
    assert "chars omitted" in server.requests[-1]["messages"][-1]["content"]


async def test_the_workbench_from_an_edit_to_a_promotion(judged, open_app, criteria, tmp_path):
    async with open_app(size=(100, 30)) as app:
        await app.press("O")
        await app.sees("✗ wrong")
        await app.press("e")
        await app.type("strict")
        await app.press(*"threes ", "ctrl+s")
        await app.sees("60 of 60 labels are still to judge")
        await app.press("r")
        await app.sees("Better than")
        assert "▲ better" in app.text
        assert re.search(r"You: NOT MET.*Before: MET.*Now: NOT MET.*Answer \d", app.text, re.DOTALL)
        await app.press("E")
        await app.type(str(tmp_path / "strict.judge.yaml"))
        await app.sees("Saved.")
        await app.press("a", "enter")
        await app.sees("on the panel")
    assert "threes" in yaml.safe_load((tmp_path / "strict.judge.yaml").read_text())["instructions"]
    votes = [(j["name"], j["met"]) for c in await asyncio.to_thread(criteria) for j in c["judges"]]
    assert votes == [("strict", truth(n)) for n in range(60)]


@pytest.mark.parametrize(
    ("keys", "name"), [("", "tuned-1"), ("ctrl+u", "tuned-1"), ("m i n e", "mine")]
)
async def test_the_workbench_offers_a_name_that_typing_replaces(judged, open_app, keys, name):
    async with open_app(size=(100, 30)) as app:
        await app.press("O", "e")
        await app.sees("tuned-1")
        await app.press(*keys.split(), "enter")
        await app.sees(f"Instructions for {name} ")


async def test_a_learned_rule_shows_its_sources_and_can_be_struck_out(judged, open_app):
    async with open_app(size=(100, 30)) as app:
        await app.press("O", "l")
        await app.type("ruled")
        await app.sees("Better than")
        await app.press("k")
        assert "Learned from 2 corrections" in app.text
        await app.press("x", "r")
        await app.sees("No clear difference")
