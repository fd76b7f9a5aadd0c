"""What the audit draws, and what it makes of checks, doubts and a second grader."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pytest import approx

from tests.support.labelled import matrix, row

RELEASED = Path(__file__).parent.parent / "released/1"


def number(question):
    return int(question["prompt"].split()[-1])


def test_derived_checks_are_drawn_and_first_where_the_judges_disagree(
    load, answer_draws, calibration
):
    load([row(n, {"j": n >= 20}, text="Exactly 2 words") for n in range(100)])
    assert calibration()["pass_rate"]["estimate"] is None
    drawn = answer_draws(24, lambda question: number(question) >= 20)
    assert sum(number(question) < 20 for question in drawn) >= 14
    rate = calibration()["pass_rate"]
    assert (rate["judged"], rate["low"] < 0.8 <= rate["high"] < 0.9) == (1, True)


def test_a_written_check_is_known_and_not_drawn(run_suite, suite, cli, calibration):
    suite.write_text("tests: [{prompt: Hi, criteria: [{text: Odd, check: {contains: zzz}}]}]")
    run_suite()
    assert (cli("audit", "--draw", 5).out, calibration()["pass_rate"]["high"]) == ("", 0)


def test_an_audit_from_release_1_keeps_its_order_and_its_checks(home, cli, calibration):
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        db.executescript((RELEASED / "database.sql").read_text("utf-8"))
    exports = (json.loads(path.read_text("utf-8")) for path in RELEASED.glob("*.json"))
    audited = [export for export in exports if export.get("audit")]
    assert audited
    for then in audited:
        session, order = then["session"]["id"], [d["claim_id"] for d in then["audit"]["draws"]]
        before = calibration(session)["pass_rate"]
        drawn = cli("audit", session, "--draw", 1000).out.split()
        assert drawn == [claim for claim in order if claim in drawn] != []
        assert calibration(session)["pass_rate"] == before


def test_an_audit_aimed_at_a_criterion_leaves_the_overall_rate_alone(
    load, cli, answer_draws, calibration
):
    load([row(n, {"j": True}, text="Is kind" if n % 5 else "Cites a source") for n in range(200)])
    drawn = answer_draws(30, lambda question: False, "--criterion", "cites A")
    assert {question["criterion"] for question in drawn} == {"Cites a source"}
    assert calibration()["pass_rate"]["estimate"] is None
    assert "from 30 labels" in cli("audit", "--criterion", "Cites a source").out
    answer_draws(60, lambda question: question["criterion"] == "Is kind")
    assert calibration()["pass_rate"]["estimate"] == approx(0.8, abs=0.1)


async def test_the_table_of_criteria_shows_a_corrected_rate_once_it_is_audited(load, cli, open_app):
    load([row(n, {"j": n % 9 > 0}, text="Is kind" if n % 2 else "Is short") for n in range(80)])
    cli("audit", "--seed", 1, "--headless")
    async with open_app(size=(80, 24)) as app:
        await app.press("F")
        assert "True rate" not in app.text
        await app.press("B")
        await app.press(*"x" * 20, "escape")
        await app.press("escape")
        assert re.search(r"(?s)True rate.*Is short +\d% \(0–\d+\)", app.text)
    short, kind = cli("criteria", "--json").json
    assert (short["corrected"]["high"] < 0.2 < short["rate"], kind["corrected"]) == (True, None)
    assert "True rate" in cli("export", "--format", "markdown").out


@pytest.mark.parametrize(("named", "said"), [("Is", "2 criteria match"), ("Is knd", "'Is kind'")])
def test_an_unclear_criterion_is_refused(load, cli, named, said):
    load([row(1, {"j": True}, text="Is kind"), row(2, {"j": True}, text="Is short")])
    ran = cli("audit", "--criterion", named, "--draw", 1)
    assert (ran.code, said in ran.err) == (2, True)


def test_cant_tell_is_no_verdict_is_not_asked_again_and_survives_export(
    load, cli, answer_draws, calibration, criteria, tmp_path
):
    load(matrix(100, 0, 0, 100, labelled=False))
    drawn = answer_draws(40, lambda q: None if number(q) % 4 == 0 else number(q) < 100)
    unsure = sum(number(question) % 4 == 0 for question in drawn)
    rate = calibration()["pass_rate"]
    assert (rate["audited"], rate["undecided"]) == (40 - unsure, unsure)
    assert sum(criterion["decided_by"] == "human" for criterion in criteria()) == 40 - unsure
    assert not {q["id"] for q in drawn} & set(cli("audit", "--draw", 99).out.split())
    cli("export", "-o", tmp_path / "copy.json")
    cli("import", tmp_path / "copy.json", "--db", tmp_path / "other.db")
    assert calibration("--db", tmp_path / "other.db")["pass_rate"] == rate


def test_the_wrong_verdicts_left_fall_as_they_are_found(
    load, cli, answer_draws, calibration, exported
):
    load(matrix(200, 0, 0, 200, labelled=False))
    assert calibration()["unreviewed"]["wrong"] is None
    answer_draws(80, lambda question: 60 <= number(question) < 200)
    before = calibration()["unreviewed"]
    wrong = [r["turns"][0]["criteria"][0] for r in exported()[:60]]
    left = [criterion["id"] for criterion in wrong if not criterion["humans"]]
    assert before["wrong_low"] <= len(left) <= before["wrong_high"]
    cli("mark", "-", stdin="".join(f"{claim} not-met\n" for claim in left[:10]))
    assert calibration()["unreviewed"]["wrong"] == approx(before["wrong"] - 10, abs=1)
    assert re.search(r"About \d+ \(\d+–\d+\) of the 310 unreviewed verdicts", cli("calibrate").out)


async def test_the_audit_takes_a_note_and_a_doubt_and_ends_on_its_result(load, open_app, criteria):
    load(matrix(40, 0, 0, 40, labelled=False))
    async with open_app(size=(80, 24)) as app:
        await app.press("B", "n")
        await app.type("vague")
        assert "Note: vague" in app.text
        await app.press("U", *"mx" * 6, "escape")
        assert re.search(r"(?s)result.*from 12 labels.*1 draw with no label.*This judge", app.text)
        await app.press("escape")
        assert "blind audit" not in app.text
    (noted,) = (h for criterion in criteria() for h in criterion["humans"] if h["note"])
    assert (noted["met"], noted["note"]) == (None, "vague")


@pytest.fixture
def tied(load, answer_draws):
    """Two graders label the same 30 draws, and the ids on which they differ."""
    load(matrix(15, 0, 0, 15, labelled=False))
    first = answer_draws(30, lambda question: number(question) < 15)
    second = answer_draws(99, lambda question: number(question) < 11, "--second", grader="second")
    assert second == first
    return [question["id"] for question in first if 11 <= number(question) < 15]


def test_ties_are_shown_and_a_settled_one_counts_without_moving_the_graders_kappa(
    tied, cli, calibration
):
    before = calibration()
    assert [before["panel"][key] for key in ("basis", "n", "tied", "kappa")] == ["audit", 26, 4, 1]
    assert {each["id"] for each in before["disagreements"] if each["tied"]} == set(tied)
    assert "tied on 4 more labels" in cli("calibrate").out
    lines = "".join(f"{claim} not-met\n" for claim in tied)
    assert cli("mark", "-", "--settle", "--grader", "first", stdin=lines).code == 0
    after = calibration()
    assert [after["panel"][key] for key in ("n", "tied", "fp")] == [30, 0, 4]
    assert after["pass_rate"]["low"] == after["pass_rate"]["high"] == approx(11 / 30)
    assert after["people"] == before["people"]


def test_a_change_of_mind_does_not_raise_the_graders_kappa(load, cli, calibration):
    load([row(n, {"j": True}, {"a": n % 2 == 0, "b": n % 3 == 0}) for n in range(12)])
    before = calibration()
    cli("mark", before["disagreements"][0]["id"], "met", "--grader", "a")
    cli("mark", before["disagreements"][1]["id"], "met", "--grader", "c", "--settle")
    assert calibration()["people"] == before["people"]


def test_only_a_disagreement_can_be_settled(tied, cli, criteria):
    agreed = next(criterion["id"] for criterion in criteria() if criterion["id"] not in tied)
    assert "nothing to settle" in cli("mark", agreed, "met", "--settle").err


async def test_disagreements_are_settled_on_screen(tied, open_app, calibration):
    async with open_app(size=(80, 24)) as app:
        await app.press("J")
        await app.press("S")
        assert re.search(r"(?s)settle 1 of 4.*first: MET.*second: NOT MET", app.text)
        await app.press("m", "m", "u", "escape")
        assert "tied on 3 more" in app.text


async def test_a_second_grader_sees_no_label_of_the_first(
    load, answer_draws, open_app, calibration
):
    load(matrix(15, 0, 0, 15, labelled=False))
    drawn = answer_draws(12, lambda question: True)
    async with open_app(size=(80, 24)) as app:
        await app.press("B", "palette:second-grader")
        assert drawn[0]["response"] in app.text
        assert not re.search("first|%", app.text)
        await app.press(*"m" * 12)
        assert "Nothing is left to draw" in app.text
    assert calibration()["people"][0]["n"] == 12


@pytest.mark.parametrize(
    ("rows", "code", "said"),
    [
        (matrix(60, 1, 1, 60), 0, "is shown"),
        (matrix(200, 6, 0, 6), 1, "50%"),
        (matrix(6, 0, 0, 6), 1, "lower end"),
        (matrix(90, 0, 0, 0), 1, "no label is a miss"),
        (matrix(50, 0, 0, 50, labelled=False), 1, "no labels"),
    ],
)
def test_fail_under_needs_both_passes_and_misses_to_be_shown_caught(load, cli, rows, code, said):
    load(rows)
    ran = cli("calibrate", "--fail-under", 0.8, "--json")
    assert (ran.code, said in ran.err, "panel" in ran.json) == (code, True, True)


def test_accuracy_ranks_judges_where_every_label_is_met(load, calibration):
    load([row(n, {"a": n >= 6, "b": n >= 2}, {"first": True}) for n in range(20)])
    assert [judge["name"] for judge in calibration()["judges"]] == ["b", "a"]


def with_extra(number, met, model="m", **fields):
    """Make a row that passes one criterion nine times in ten, and also has an optional one."""
    line = row(number, {"j": number % 10 > 0}, model=model)
    line["criteria"].append({"text": "Jokes", "optional": True, "judges": {"j": met}, **fields})
    return line


@pytest.mark.parametrize("weight", [1, -1])
def test_the_true_rate_counts_an_optional_criterion_as_the_table_does(
    load, cli, answer_draws, calibration, weight
):
    def rates():
        counts = cli("criteria", "--json").json
        passed, missed = (sum(each[name] for each in counts) for name in ("passed", "missed"))
        return passed / (passed + missed), calibration()["pass_rate"]

    def truth(question):
        return (
            number(question) < 30 if "Jokes" in question["criterion"] else number(question) % 10 > 0
        )

    load([with_extra(n, n < 20, weight=weight) for n in range(100)])
    judged, before = rates()
    answer_draws(80, truth)
    some = calibration()["pass_rate"]
    answer_draws(999, truth)
    true, after = rates()
    assert true == approx(120 / 130 if weight > 0 else 160 / 200)
    assert some["low"] <= true <= some["high"]
    assert after["estimate"] == after["low"] == after["high"] == approx(true)
    assert before["judged"] == after["judged"] == approx(judged)


def test_an_optional_criterion_that_a_check_decides_or_that_was_added_is_no_miss(
    run_suite, suite, cli, calibration
):
    odd = "{text: Odd, optional: true, check: {contains: zzz}}"
    suite.write_text(f"tests: [{{id: a, prompt: Hi, criteria: [{odd}]}}]")
    run_suite(judges=())
    assert calibration()["pass_rate"]["reason"] == "it applies to no answer"
    suite.write_text(f"criteria: [Jokes (optional), Is kind]\n{suite.read_text()}")
    cli("resume", "--new-criteria")
    drawn = cli("audit", "--draw", 5, "--json").json
    words = {"Jokes (optional)": "not-met", "Is kind": "met"}
    cli("mark", "-", stdin="".join(f"{each['id']} {words[each['criterion']]}\n" for each in drawn))
    assert calibration()["pass_rate"]["estimate"] == 1


def test_two_models_are_compared_on_the_true_rates_that_each_is_given(load, cli, answer_draws):
    load([with_extra(n, model == "a", model) for n in range(20) for model in "ab"])
    answer_draws(999, lambda question: question["criterion"] == "Is right")
    compared = cli("compare", "--json").json
    assert [each["corrected"]["value"] for each in compared["models"]] == [1, 1]
    assert compared["differences"][0]["corrected"]["value"] == 0


def test_a_criterion_is_optional_only_on_the_turn_that_says_so(run_suite, suite, calibration):
    odd = {"text": "Odd", "check": {"contains": "zzz"}}
    criteria = (
        [odd],
        [odd | {"optional": True}, {"text": "Brief", "check": {"words": {"max": 999}}}],
    )
    turns = [{"prompt": "Hi", "criteria": each} for each in criteria]
    suite.write_text(json.dumps({"tests": [{"turns": turns}]}))
    run_suite(judges=())
    assert calibration()["pass_rate"]["estimate"] == 0.5
