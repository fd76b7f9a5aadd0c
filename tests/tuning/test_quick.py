import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.core.suite import Test, Turn
from rubricate.grading.probability import (
    Scored,
    fit_threshold,
    is_held_out,
    predicts,
    probability_of_yes,
)
from rubricate.host.files import remember_choices
from tests.support.judges import number_in, one_token, rows, timid, truth
from tests.support.labelled import row
from tests.support.scripts import HAIKU, criteria_in, model_and_judge, verdicts


@pytest.fixture
def quick(server, home):
    (home / "config.toml").write_text(
        f'[models.quick]\nmodel = "{server.name("q")}"\njudging = "quick"\n'
    )
    server.respond = timid
    return "quick"


def held_out(number):
    return is_held_out(Test("", (Turn(f"Question {number}"),)))


def test_other_first_tokens_are_no_probability():
    assert probability_of_yes({"The": -0.01, "Yes": -6}) is None
    assert probability_of_yes({"Yes": -0.5, "no": -0.5, "Not": -0.1}) == 0.5


@given(st.floats(0.02, 0.98), st.integers(5, 30), st.integers(5, 30))
def test_a_threshold_parts_labels_that_can_be_parted(cut, met, not_met):
    labels = [Scored(cut + 0.01, True)] * met + [Scored(cut - 0.01, False)] * not_met
    assert cut - 0.01 < fit_threshold(labels) <= cut + 0.01
    assert predicts(labels)
    assert predicts([Scored(1 - p, label) for p, label in labels]) is False
    assert fit_threshold(labels[: met + 4]) is None


def test_each_criterion_is_one_token_after_the_same_text(quick, server, cli, suite, criteria):
    server.respond = lambda body: one_token(0.8) if body.get("logprobs") else HAIKU
    assert cli("run", suite, "-m", server.name("m"), "-j", quick, "--only", "haiku").code == 0
    asked = server.requests[1:]
    assert [list(criteria_in(body)) for body in asked] == [["1"]] * 3
    assert len({body["messages"][1]["content"].split("<criterion")[0] for body in asked}) == 1
    assert {body.get("max_tokens", body.get("max_completion_tokens")) for body in asked} == {1}
    assert [c["judges"][0]["probability"] for c in criteria()] == [pytest.approx(0.8)] * 3


def test_a_server_with_no_log_probabilities_says_so_once(quick, server, cli, load, criteria):
    server.respond = lambda body: "Yes"
    load([row(n, {}) for n in range(30)])
    ran = cli("judge", "-j", quick)
    assert ran.code == 1
    assert ran.err.count("gives no log-probabilities") == 1
    assert len(server.requests) < 30
    assert {criterion["met"] for criterion in criteria()} == {None}


def test_the_threshold_is_fitted_with_no_further_calls(quick, server, cli, load, criteria):
    load(rows())
    ran = cli("judge", "-j", quick)
    assert [c["judges"][0]["met"] for c in criteria()] == [truth(n) for n in range(80)]
    assert len(server.requests) == 80
    assert f"On {sum(map(held_out, range(80)))} held-out labels: 100% (91–100) right" in ran.out
    assert "from a probability of 0.25" in ran.out


def test_held_out_labels_never_move_the_threshold(quick, cli, load):
    load([row(n, {}, {"first": truth(n) != held_out(n)}) for n in range(80)])
    out = cli("judge", "-j", quick, "--labelled").out
    assert "from a probability of 0.25" in out
    assert re.search(r"held-out labels: 0% \(0–\d+\) right", out)


async def test_one_key_asks_for_the_reason_and_keeps_the_vote(quick, load, cli, open_app, criteria):
    load([row(1, {})])
    await asyncio.to_thread(cli, "judge", "-j", quick)
    async with open_app() as app:
        assert "40% likely met" in app.text
        await app.press("w")
        assert "Asked in full, it says MET." in app.text
    (judge,) = criteria()[0]["judges"]
    assert (judge["met"], judge["evidence"]) == (False, "Answer")


def test_only_a_tie_is_escalated_and_the_second_opinion_decides_it(
    server, run_suite, criteria, cli
):
    def respond(body):
        if body["model"] in ("harsh", "wise"):
            return verdicts(body, lambda text: "thunder" not in text and "calm" not in text)
        return model_and_judge(body)

    server.respond = respond
    ran = run_suite("--escalate", server.name("wise"), judges=("kind", "harsh"))
    (asked,) = [body for body in server.requests if body["model"] == "wise"]
    assert criteria_in(asked) == {"1": "Is calm in mood"}
    assert [criterion["met"] for criterion in criteria()] == [True, False, False, True, True]
    assert "on 1 of 3 judged answers, which saved 2 calls" in " ".join(ran.out.split())
    server.requests.clear()
    assert (cli("resume").code, server.requests) == (0, [])


@pytest.mark.parametrize("useful", [True, False])
def test_only_a_probability_of_use_escalates(quick, server, cli, load, useful):
    def respond(body):
        if body["model"] == "wise":
            return verdicts(body)
        number = number_in(body)
        return one_token(0.55 if number >= 80 else 0.9 if truth(number) == useful else 0.1)

    server.respond = respond
    load([*rows(), row(80, {}), row(81, {})])
    ran = cli("judge", "-j", quick, "--escalate", server.name("wise"))
    assert sum(body["model"] == "wise" for body in server.requests) == (2 if useful else 0)
    assert ("of no use" in ran.out) != useful


def test_a_judge_cannot_give_its_own_second_opinion(server, run_suite, cli):
    assert "on the panel" in run_suite("--escalate", server.name("j")).err
    assert "needs -j" in run_suite("--escalate", server.name("j"), judges=()).err
    assert cli("sessions", "--json").json == []


@pytest.mark.parametrize("useful", [True, False])
def test_calibrate_scores_a_tuned_judge_on_held_out_labels_and_tests_its_probability(
    quick, cli, load, useful
):
    load([row(n, {}, {"first": truth(n) if useful else n < 40}) for n in range(80)])
    cli("judge", "-j", quick)
    report, shown = cli("calibrate", "--json").json, cli("calibrate").out
    assert {judge["probability_predicts"] for judge in report["judges"]} == {useful}
    assert ("its probability is of no use" in shown) != useful
    if useful:
        (tuned,) = (judge for judge in report["judges"] if judge["tuned"])
        assert tuned["n"] == report["panel"]["n"] == sum(map(held_out, range(80)))


async def test_the_new_session_screen_has_a_switch(server, open_app, suite, criteria):
    server.respond = lambda body: one_token(0.8) if body.get("logprobs") else HAIKU
    remember_choices(suite=str(suite), models=server.name("m"), judges=server.name("j"))
    async with open_app(home=True) as app:
        await app.press("ctrl+n", *"kkkk", "enter", "s")
        await app.sees("80% likely met")
        await app.settle()
    assert [c["judges"][0]["probability"] for c in criteria()] == [pytest.approx(0.8)] * 5
