"""Criteria with a scale: rating them, auditing them, and tuning their judge."""

import json
import random
import re
from statistics import fmean

import pytest
import yaml
from pytest import approx

from rubricate.core.suite import Scale
from rubricate.grading.judge_reply import read_reply
from rubricate.grading.scales import RatedPair, corrected_mean, scale_agreement
from tests.scorecards.cards import chat, reply, write_lines
from tests.support.judges import number_in
from tests.support.labelled import row

FIVE = Scale(1, 5)


def worth(number):
    return 3 + number % 3


def rated(number, judges, humans=None):
    line = row(number, judges, humans, text="How clear it is")
    line["criteria"][0]["scale"] = [1, 5]
    return line


def harsh(count):
    return [rated(n, {"j": worth(n) - 2}) for n in range(count)]


def rate_draws(cli, count, rating, *options, grader="first"):
    drawn = cli("audit", "--draw", count, "--json", "--grader", grader, *options).json
    lines = "".join(f"{d['id']} {rating(int(d['response'].split()[-1]))}\n" for d in drawn)
    assert cli("mark", "-", "--grader", grader, stdin=lines).code == 0
    return drawn


def ratings(value):
    return json.dumps({"verdicts": {"1": {"evidence": "", "reason": "So.", "verdict": value}}})


def test_weighted_kappa_error_and_bias():
    figures = scale_agreement([RatedPair(n + 1, n) for n in (1, 3, 5, 7, 9)] * 2)
    assert (figures.weighted_kappa.value, figures.error, figures.bias.value) == approx(
        (16 / 17, 1, 1)
    )
    assert scale_agreement([RatedPair(5, 5)] * 10).weighted_kappa is None


@pytest.mark.parametrize("rare", [0.03, 0.1])
def test_the_mean_allows_for_rare_bad_answers_that_a_lazy_judge_hides(rare):
    answers = [RatedPair(5, 1 if n < 1000 * rare else 5) for n in range(1000)]
    chance, truth = random.Random(0), fmean(each.truth for each in answers)
    found = [corrected_mean(chance.sample(answers, 50), 5, 1000, FIVE) for _ in range(400)]
    assert fmean(each.low <= truth <= each.high for each in found) >= 0.93


@pytest.mark.parametrize(
    ("said", "read"),
    [
        (4, 4),
        ("4", 4),
        ("4/5", 4),
        (4.0, 4),
        *((off, None) for off in (0, 6, 3.5, "4/10", True, "MET")),
    ],
)
def test_a_judges_rating_off_the_scale_is_no_verdict(said, read):
    text = json.dumps({"verdicts": {"1": {"verdict": said}, "2": {"verdict": 1}}})
    found = read_reply(text, 2, scales={1: FIVE, 2: FIVE}).verdicts.get(1)
    assert (found and found.met) == read


def test_a_suites_scale_is_judged_apart_and_counts_in_no_score(
    cli, server, run_suite, tmp_path, exported
):
    usual, asked = server.respond, []

    def respond(body):
        if "Rate it with" not in body["messages"][-1]["content"]:
            return usual(body)
        asked.append(body["messages"][-1]["content"])
        return ratings("2")

    server.respond, path = respond, tmp_path / "rated.yaml"
    path.write_text(
        "tests:\n- prompt: Hi\n  criteria:\n  - Greets\n"
        "  - {text: Has at most 50 words, scale: [1, 5], words: {3: so-so}}\n"
    )
    assert run_suite(path=path).code == 0
    [result] = exported()
    _, warmth = result["turns"][0]["criteria"]
    assert (result["score"], warmth["met"], warmth["rating"]) == (5, None, 2)
    assert [("3: so-so" in text, "Greets" in text) for text in asked] == [(True, False)]
    assert "mean 2.0" in cli("criteria").out
    assert cli("fixes", "--json").json == []
    assert cli("export", "-o", tmp_path / "again.yaml").code == 0
    assert "so-so" in (tmp_path / "again.yaml").read_text()


@pytest.mark.parametrize(
    "fields",
    [
        "scale: [5, 1]",
        "scale: [1, 2, 3]",
        "scale: [1, 5], words: {6: x}",
        "scale: 1-5, critical: true",
    ],
)
def test_a_faulty_scale_is_refused_by_line(cli, tmp_path, fields):
    (path := tmp_path / "s.yaml").write_text(
        f"tests:\n- prompt: Hi\n  criteria: [{{text: A, {fields}}}]\n"
    )
    linted = cli("lint", path)
    assert (linted.code, "s.yaml:3" in linted.out + linted.err) == (2, True)


def test_several_people_count_as_their_median_and_nothing_is_clamped(cli, load, criteria):
    load([rated(0, {"j": 3}, {"a": 1, "b": 2})])
    [first] = criteria()
    assert first["rating"] == 1.5
    for word in ("6", "0", "3.5", "met"):
        refused = cli("mark", first["id"], word)
        assert (refused.code, "from 1 to 5" in refused.err) == (2, True)
    assert cli("mark", first["id"], 5).code == 0
    assert criteria()[0]["rating"] == 2
    assert "'6' is not a whole number from 1 to 5" in load([rated(1, {"j": 6})]).err


def test_an_export_brings_ratings_back_unless_one_is_off_the_scale(cli, load, criteria, tmp_path):
    load([rated(0, {"j": 3}, {"a": 1})])
    text, before = cli("export").out, criteria()
    for name, value in (("good", 1), ("bad", 9)):
        (tmp_path / f"{name}.json").write_text(re.sub(r'"value": ?1,', f'"value": {value},', text))
    other = ("--db", tmp_path / "other.db")
    assert cli("import", tmp_path / "bad.json", *other).code == 2
    assert cli("import", tmp_path / "good.json", *other).err.count("Not carried") == 0
    assert cli("export", *other).json["results"][0]["turns"][0]["criteria"] == before


def test_the_audit_corrects_a_harsh_judge(cli, load, calibration):
    load(harsh(90))
    drawn = rate_draws(cli, 30, worth)
    assert list(drawn[0]["choices"]) == [*"12345"]
    [found] = calibration()["scales"]
    assert (found["text"], found["judge"], found["n"]) == ("How clear it is", "j", 30)
    assert (found["bias"], found["judged"], found["mean"]) == approx((-2, 2, 4))
    assert re.search(r"j 1 +· +· +10 +· +·", cli("calibrate").out)
    rate_draws(cli, 10, lambda _: "cant-tell")
    [wider] = calibration()["scales"]
    assert wider["mean_low"] < found["mean_low"] - 0.5


def test_picked_ratings_give_no_mean(cli, load, criteria, calibration):
    load(harsh(40))
    cli("mark", "-", stdin="".join(f"{each['id']} 1\n" for each in criteria()[:20]))
    [found] = calibration()["scales"]
    assert (found["basis"], found["n"], found["mean"]) == ("picked", 20, None)


async def test_a_second_graders_rating_is_settled_with_a_reason(cli, load, calibration, open_app):
    load(harsh(3))
    rate_draws(cli, 1, lambda _: 1)
    rate_draws(cli, 1, lambda _: 5, "--second", grader="second")
    async with open_app() as app:
        await app.press("J", "S", "n")
        await app.type("It rambles")
        await app.press("7")
        assert "from 1 to 5" in app.text
        await app.press("2")
    found = calibration()
    assert [each["reason"] for each in found["disagreements"]] == ["It rambles"]
    assert found["scales"][0]["grid"][0][1:] == [2, 1]


@pytest.mark.parametrize(
    ("header", "text"),
    [
        ("human_score;judge_score", "How good the answer is"),
        ("Rating (1-5);LLM rating", "How good the answer is"),
        ("Expert tone;GPT-4 tone", "tone"),
    ],
)
def test_a_sheet_of_ratings_is_calibrated(cli, tmp_path, calibration, header, text):
    lines = [
        f"prompt;response;{header}",
        *(f"Q{n};A{n};{worth(n)},0;{n % 3 + 2}" for n in range(12)),
    ]
    (path := tmp_path / "rated.csv").write_text("\n".join([*lines, "Q;A;;3"]))
    assert "rating (1–5)" in cli("import", path).err
    [found] = calibration()["scales"]
    assert (found["text"], found["n"], found["bias"]) == (text, 12, -1)
    path.write_text("\n".join([*lines, "Q;A;7;3"]))
    refused = cli("import", path)
    assert (refused.code, "14" in refused.err, "from 1 to 5" in refused.err) == (2, True, True)


def test_hanna_gives_the_published_figures(cli, shared, calibration):
    assert cli("import", shared / "data/labelled/hanna-ratings.jsonl").code == 0
    first, second = (each for each in calibration()["scales"] if each["judge"] == "chatgpt")
    assert (first["weighted_kappa"], second["weighted_kappa"]) == approx((0.3726, 0.2078), abs=1e-4)
    assert (second["mean"], second["bias"]) == approx((3.069, 1.465 - 3.069), abs=1e-3)


def teachable(say):
    """It gives 1 to everything until it is told about threes, and writes that rule when asked."""

    def respond(body):
        if "general rules" in body["messages"][-1]["content"]:
            assert "(rated 1–" in body["messages"][-1]["content"]
            return json.dumps({"rules": [{"cases": [1], "rule": "Mind the threes."}]})
        return say(worth(number_in(body)) if "threes" in body["messages"][0]["content"] else 1)

    return respond


def test_a_judge_of_ratings_learns_rules_and_is_saved(cli, load, server, tmp_path):
    load([rated(n, {}, {"a": worth(n)}) for n in range(40)])
    server.respond, path = teachable(ratings), tmp_path / "kind.judge.yaml"
    tuned = cli("judge", "-j", server.name("j"), "--labelled", "--learn-rules", "--save", path)
    assert "Better than" in tuned.out
    assert yaml.safe_load(path.read_text())["record"]["scales"][0]["weighted_kappa"]["value"] == 1


@pytest.fixture
def scored(cli, server, tmp_path):
    path = write_lines(tmp_path / "chats.jsonl", *(chat(f"Q{n}", f"Answer {n}") for n in range(30)))
    server.respond = teachable(reply)
    assert cli("score", path, "-j", server.name("j"), "--headless").code == 0
    return path


def test_a_scorecards_judge_is_audited_tuned_and_used_from_its_file(
    cli, server, scored, calibration, exported
):
    rate_draws(cli, 30, worth, "--criterion", "quality")
    assert [
        (each["dimension"], each["basis"], each["bias"]) for each in calibration()["scorecards"]
    ] == [("quality", "audit", -3)]
    path = scored.with_name("kind.judge.yaml")
    assert (
        "Better than" in cli("judge", "-j", server.name("j"), "--learn-rules", "--save", path).out
    )
    taught = [worth(n) for n in range(30)]
    assert [each["scorecard"]["complexity"]["overall"] for each in exported()] == taught
    assert cli("score", scored, "-j", path, "--headless").code == 0
    assert [each["scorecard"]["complexity"]["overall"] for each in exported()] == taught


def test_a_scorecard_takes_a_dimension_of_ones_own(cli, server, scored, exported):
    assert cli("criteria", "--add", "Is kind").code == 2
    assert cli("criteria", "--add", "Warmth", "--scale", "1-7", "--words", "7=glowing").code == 0
    server.respond = lambda body: ratings(
        6 if "7: glowing" in body["messages"][-1]["content"] else 0
    )
    assert cli("resume", "--headless").code == 0
    assert exported()[0]["scorecard"]["ratings"] == {"Warmth": 6}


async def test_a_scored_file_is_audited_by_digit(scored, open_app, calibration):
    async with open_app() as app:
        await app.press("enter", "B")
        assert "Rate it 1–10" in app.text
        await app.press("minus", "m", "0", "4")
    assert sorted(cell[1] for each in calibration()["scales"] for cell in each["grid"]) == [4, 10]


def test_junit_tells_a_rated_test_from_one_that_is_not_judged(load, cli):
    load([rated(0, {"j": 3}), rated(1, {})])
    messages = re.findall('<skipped message="(.*?)"', cli("export", "--format", "junit").out)
    assert messages == ["It has only ratings, which neither pass nor fail.", "It is not judged."]


def test_a_missing_rating_leaves_no_miss_in_doubt(load, cli):
    load([row(number, {"j": number > 1}) for number in range(10)])
    assert cli("criteria", "--add", "Warmth", "--scale", "1-5").code == 0
    assert "No miss in 80% of 10 conversations (2 with a miss)" in cli("open").out


def test_a_scale_with_no_rating_is_not_among_the_criteria_passed(cli, load):
    criteria = [{"text": "Is right", "judges": {"j": True}}, {"text": "Is warm", "scale": [1, 5]}]
    load([{"prompt": "Hi", "response": "Hello", "criteria": criteria}])
    report = cli("export", "--format", "markdown").out
    assert ("| 1/1 " in report, "| 1/2 " in report) == (True, False)
