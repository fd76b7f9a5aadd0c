"""A report claims no more than its verdicts show, and says what was really run."""

import json
import re
from html import unescape

import pytest

from rubricate.llm.local.catalog import CHOICES
from rubricate.runs.report import doubt_about_judge
from tests.support.labelled import row

PEOPLE = {True: {"first": True}, False: {"first": False}}


@pytest.fixture
def shown(cli):
    """What a command prints, or an export in a format holds, as plain words."""

    def words(*command):
        if command[0] in ("markdown", "html", "junit"):
            command = ("export", "--format", command[0])
        return " ".join(unescape(cli(*command).out).replace("\\", "").split())

    return words


def test_missing_verdicts_make_each_headline_a_range(load, shown):
    load([row(n, {"j": n < 10} if n < 13 else {}) for n in range(20)])
    for form in ("markdown", "html"):
        assert "The answers pass 50–85% of criteria" in shown(form)
    assert "Is right 50–85%" in shown("criteria")
    assert "Audit labels m 50–85%" in shown("calibrate")
    assert "m 50–85% 2.5–4.2 20" in shown("open")
    assert "50–85% with no miss" in shown("sessions")


def test_an_answer_with_no_criteria_widens_nothing(load, shown):
    load([row(1, {"j": True}), row(2, {}) | {"criteria": []}])
    assert re.search(r"% 5 2 1/1 1 not scored", shown("open"))


def test_a_miss_fails_its_junit_case_though_another_verdict_is_missing(load, shown):
    criteria = [{"text": "Is right", "judges": {"j": False}}, {"text": "Is kind"}]
    load([row(1, {}) | {"criteria": criteria}])
    assert 'failures="1" errors="0" skipped="0"' in shown("junit")


@pytest.mark.parametrize("models", ["ab", "abc"])
def test_the_judge_alone_makes_a_leader_and_no_winner(load, cli, shown, models):
    load([row(n, {"j": model == "b"}, model=model) for n in range(20) for model in models])
    assert re.match(r"[^.]*b leads[^.]* by the judge\.", cli("compare").out.split("\n\n")[1])
    for where in ("compare", "markdown", "html"):
        assert not re.search("is better|best first", shown(where))
    difference = cli("compare", "--json").json["differences"][0]
    assert (difference["winner"], difference["rests_on"]) == ("b", "judge")


def test_labels_on_every_verdict_make_a_winner(load, shown):
    load([row(n, {}, PEOPLE[model == "b"], model) for n in range(20) for model in "ab"])
    assert "b against a: b is better." in shown("compare")
    assert "b is better than a" in shown("html")


def test_models_that_share_no_test_are_not_ranked(load, cli, shown):
    load([row(n, {"j": n >= 10}, model="ab"[n >= 10]) for n in range(20)])
    for where in ("compare", "markdown", "html"):
        assert "No ranking: no test has a score from both models" in shown(where)
        assert "Score, not ranked" in shown(where)
    compared = cli("compare", "--json").json
    assert (compared["ranked"], [model["label"] for model in compared["models"]]) == (
        False,
        ["a", "b"],
    )


def test_runs_of_one_task_count_alike_on_both_sides(cli, shown, tmp_path):
    def run(trial):
        talk = [{"role": "user", "content": f"Hi {trial}"}, {"role": "assistant", "content": "No"}]
        return {"task_id": 7, "trial": trial, "reward": int(trial == 0), "traj": talk}

    (runs := tmp_path / "runs.json").write_text(json.dumps([*map(run, range(4))]))
    cli("import", runs)
    assert "One criterion fails in 3 of 4 tests" in shown("fixes", "--grouped")
    (failure,) = cli("fixes", "--grouped", "--json").json
    assert (len(failure["tests"]), failure["out_of"]) == (3, 4)


@pytest.fixture
def aliases(home, server):
    def write(model):
        (home / "config.toml").write_text(
            f'[models.bot]\nmodel = "{server.name(model)}"\ntemperature = 0.25\nreasoning = "low"\n'
            f'[models.grader]\nmodel = "{server.name("critic-70b")}"\nseed = 0\n'
        )

    write("parrot-8b")
    return write


def test_a_report_names_the_model_that_an_alias_stood_for(aliases, cli, suite, shown):
    cli("run", suite, "-m", "bot", "-j", "grader", "--max-tokens", 99)
    aliases("another-model")
    cli("resume")
    for where in ("open", "compare", "markdown", "html", "junit"):
        assert "bot is openai:parrot-8b temperature=0.25 reasoning=low, and " in shown(where)
        assert "max_tokens=99" in shown(where)
    for form in ("markdown", "html", "junit"):
        assert re.search("grader is openai:critic-70b.* seed=0", shown(form))


def test_a_hidden_model_is_not_named(aliases, cli, suite, shown):
    cli("run", suite, "-m", "bot", "-j", "grader", "--hide-models")
    assert "parrot" not in "".join(map(shown, ("open", "compare", "markdown", "html", "junit")))


def test_no_built_in_judge_is_offered_as_trusted():
    assert all(doubt_about_judge(choice.name) for choice in CHOICES)
