import json
import random
import re
from itertools import count

import pytest

from rubricate.grading.statistics import Interval, points_range
from tests.support.labelled import row
from tests.support.scripts import criteria_in, verdicts

SKILL = {"strong": 0.9, "equal": 0.9, "weak": 0.3}


@pytest.fixture
def contest(run_suite, server, suite):
    """Thirty tests, and models that each meet a criterion with a known chance."""
    tests = (f"  - {{id: t{n}, prompt: Task {n}, criteria: [A, B, C, D]}}\n" for n in range(30))
    suite.write_text("tests:\n" + "".join(tests))

    def respond(body):
        asked = body["messages"][-1]["content"]
        if criteria_in(body):
            return verdicts(body, lambda criterion: f"did {criterion}" in asked)
        chance = random.Random(body["model"] + asked)
        return "I " + " ".join(f"did {c}" for c in "ABCD" if chance.random() < SKILL[body["model"]])

    server.respond = respond
    return run_suite


def test_known_quality_is_ranked_rightly_and_equals_are_too_close(contest, cli):
    contest(models=["strong", "weak", "equal"])
    compared = cli("compare", "--json").json
    weak, equal = compared["differences"][:2]
    assert compared["models"][-1]["label"] == "openai:weak"
    assert (weak["winner"], len(weak["regressed"]) > 20) == ("openai:strong", True)
    assert equal["winner"] is None
    assert "openai:equal against openai:strong: too close to call" in cli("compare").out


def test_models_with_no_scores_are_not_called_close(run_suite, cli):
    run_suite(models=["one", "two"], judges=[])
    assert "No ranking: no answer has a score." in cli("compare").out


def test_sessions_line_up_on_the_tests_that_they_share(contest, cli, suite):
    contest(models=["weak"])
    suite.write_text(suite.read_text().replace("Task 7,", "Another task,"))
    contest(models=["strong"])
    newer, older = (session["id"] for session in cli("sessions", "--json").json)
    (difference,) = cli("compare", older, newer, "--json").json["differences"]
    assert (difference["tests"], difference["winner"].endswith("strong")) == (29, True)


def test_repeats_show_which_tests_are_flaky(run_suite, server, cli):
    calls = count()

    def respond(body):
        flip = "thunder" in str(body) and next(calls) % 2
        return verdicts(body, lambda _: not flip) if criteria_in(body) else "Words"

    server.respond = respond
    run_suite("--repeat", 2)
    assert "Flaky for openai:m (1): haiku\n" in cli("compare").out


def test_names_stay_hidden_until_grading_ends(run_suite, cli, criteria):
    def shown():
        return "".join(cli(*command).out for command in (["compare"], ["open"], ["sessions"]))

    ran = run_suite("--hide-models", models=["alpha", "beta"])
    assert (
        "alpha" not in ran.out + shown() + cli("fixes").out + cli("export", "--format", "csv").out
    )
    cli("mark", "-", stdin="".join(f"{criterion['id']} met\n" for criterion in criteria()))
    assert "alpha" in shown()


@pytest.fixture
def two_models(contest):
    contest(models=["strong", "weak"])


async def test_two_answers_of_the_matrix_are_voted_on(two_models, open_app, cli):
    async with open_app(size=(80, 24)) as app:
        await app.press("M")
        assert "openai:strong leads by the judge" in app.text
        await app.press("enter", "2")
    ranked = cli("leaderboard", "--json").json["models"]
    assert [model["label"] for model in ranked] == ["openai:weak", "openai:strong"]


@pytest.fixture
def favoured(load):
    """The judge passes nearly all of "flatterer", which is truly far worse than "plain"."""
    rows = [row(n, {"j": n % 10 > 0}, model="flatterer") for n in range(100)]
    rows += [row(n, {"j": n % 10 > 2}, model="plain") for n in range(100)]
    right = {"flatterer": lambda n: n % 10 > 6, "plain": lambda n: n % 10 > 1}
    load([each | {"response": str(right[each["model"]](int(each["id"][1:])))} for each in rows])


def test_the_audit_overrules_a_judge_that_favours_the_worse_model(favoured, cli, answer_draws):
    (alone,) = cli("compare", "--json").json["differences"]
    assert (alone["winner"], alone["corrected"]) == ("flatterer", None)
    assert re.search("judge's word alone.*`rubricate audit", alone["summary"])
    answer_draws(12, lambda question: question["response"] == "True")
    assert "too few labels" in cli("compare", "--json").json["differences"][0]["reason"]
    answer_draws(88, lambda question: question["response"] == "True")
    compared = cli("compare", "--json").json
    (audited,) = compared["differences"]
    assert (audited["winner"], compared["models"][0]["label"]) == ("plain", "plain")
    assert 0 < audited["corrected"]["low"] < 0.5 < audited["corrected"]["high"]
    for shown in (cli("compare"), cli("export", "--format", "markdown")):
        assert "plain is better. Corrected by 100 audit labels" in shown.out


async def test_the_matrix_offers_an_audit_and_then_leads_with_it(favoured, open_app, cli):
    cli("audit", "--seed", 1, "--headless")
    async with open_app() as app:
        await app.press("M")
        assert "judge's word alone" in app.text
        await app.press("B")
        for _ in range(50):
            await app.pilot.press("m" if "True" in app.app.page._asked[1].answer.text else "x")
        await app.press("escape")
        await app.press("escape")
        assert "plain is better. Corrected by 50 audit labels" in app.text


@pytest.fixture
def twice(run_suite, suite, cli):
    """Run two suites, and compare their sessions."""

    def compare(*suites, as_json=True):
        for tests in suites:
            suite.write_text(json.dumps({"tests": tests}))
            run_suite()
        ids = [session["id"] for session in reversed(cli("sessions", "--json").json)]
        return cli("compare", *ids, "--json").json if as_json else cli("compare", *ids).out

    return compare


def asking(*prompts, criteria=("Is fine",), **fields):
    return [{"prompt": prompt, "criteria": criteria} | fields for prompt in prompts]


def test_tests_pair_by_what_they_ask_wherever_they_stand(twice):
    compared = twice(asking("a", "b", "b", "c"), asking("new", "c", "b", "a", "b"))
    assert (compared["differences"][0]["tests"], len(compared["tests"])) == (4, 5)


def test_tests_that_ask_the_same_keep_their_own_partners(twice):
    fine, thunder = asking("a"), asking("a", criteria=["Has thunder"])
    compared = twice(fine + thunder, thunder + fine)
    assert (compared["differences"][0]["tests"], compared["notes"]) == (2, [])


@pytest.mark.parametrize(
    "later",
    [["Has thunder", "Is fine", "Is also fine"], ["Has thunder", {"text": "Is fine", "weight": 9}]],
)
def test_changed_criteria_make_no_improvement(twice, later):
    compared = twice(
        asking("a", "b", criteria=["Has thunder", "Is fine"]), asking("a", "b", criteria=later)
    )
    (difference,) = compared["differences"]
    assert (difference["improved"], difference["difference"]["value"]) == ([], 0)
    assert "Only shared criteria" in compared["notes"][0]


def test_two_system_prompts_show_their_diff_and_how_each_criterion_moved(twice, server):
    def respond(body):
        if criteria_in(body):
            return verdicts(body, lambda text: text == "Is fine" or "Please!" in str(body))
        return "Please!" if "polite" in str(body) else "No."

    server.respond = respond
    before, after = (
        asking("a", "b", criteria=["Is fine", "Says please"], system=f"Help.\nBe {manner}.")
        for manner in ("brief", "polite")
    )
    shown = twice(before, after, as_json=False)
    assert "-Be brief.\n+Be polite.\n" in shown
    assert re.search(r"Says please +0/2 +2/2", shown)
    assert ("Improved (2): " in shown, "Is fine" in shown) == (True, False)


def test_candidates_of_one_run_show_the_diff_of_their_system_files(run_suite, cli, tmp_path):
    for name in ("Brief", "Polite"):
        (tmp_path / f"{name}.md").write_text(f"Help.\n{name}.\n")
    run_suite("--system", tmp_path / "Brief.md", "--system", tmp_path / "Polite.md")
    (difference,) = cli("compare", "--json").json["differences"]
    assert difference["system_diff"].endswith(" Help.\n-Brief.\n+Polite.")
    assert "-Brief.\n+Polite." in cli("compare").out


def test_tied_judges_give_each_model_a_range_over_the_same_tests(load, cli):
    rows = [row(n, {"j": True, "k": n >= 4}, model="a") for n in range(10)]
    load(rows + [row(n, {"j": n >= 2, "k": n >= 2}, model="b") for n in range(10)])
    compared = cli("compare", "--json").json
    assert {model["label"]: model["range"] for model in compared["models"]} == {
        "a": {"low": 3, "high": 5, "tests": 10},
        "b": {"low": 4, "high": 4, "tests": 10},
    }
    (difference,) = compared["differences"]
    assert (difference["tests"], difference["winner"], difference["regressed"]) == (10, None, [])
    assert "3–5" in cli("compare").out
    assert re.search(r"\na +60–100% +3–5 ", cli("open").out)


def test_the_reports_on_many_tests_begin_with_a_table_and_stay_short(load, cli):
    def answer(n, model):
        own = {"text": f"Rule {n}", "judges": {"j": n % 4 <= "abcd".index(model)}}
        return row(n, {}, model=model) | {"response": "word " * 400, "criteria": [own]}

    load([answer(n, model) for n in range(300) for model in "abcd"])
    compared, report = cli("compare").out, cli("export", "--format", "markdown").out
    assert [line.split()[0] for line in compared.splitlines()[:5]] == ["Model", *"dcba"]
    assert report.splitlines()[2] == "| Model | Score by the judge | Against a |"
    assert not re.search(r"q\d|Rule|Regressed", compared)
    assert (len(compared.split()) < 120, len(report.split()) < 4000) == (True, True)
    assert report.count("## Turn 1") == 5


def test_a_pair_of_models_names_few_tests_and_no_criterion_that_moved_on_one(load, cli):
    def answer(n, model):
        own = {"text": f"Rule {n}", "judges": {"j": model == "a"}}
        return row(n, {}, model=model) | {"criteria": [own]}

    load([answer(n, model) for n in range(40) for model in "ab"])
    compared = cli("compare").out
    assert compared.endswith("Lower on tests (40): q0, q1, q2, q3, q4, …\n")
    assert not re.search("Rule|Regressed", compared)


def test_a_change_that_rounds_to_nothing_has_no_minus_sign():
    assert points_range(Interval(-0.001, -0.004, 0.1)) == "+0 points (+0 to +10)"


def test_a_judges_ruling_on_whole_answers_makes_no_winner(run_suite, server, suite, cli, criteria):
    tests = "".join(f"  - {{id: t{n}, prompt: Task {n}}}\n" for n in range(12))
    suite.write_text(f"criteria: [Is right]\ntests:\n{tests}")

    def respond(body):
        if criteria_in(body):
            return verdicts(body, critical_error="From plain" in str(body))
        return f"From {body['model']}"

    server.respond = respond
    run_suite(models=["flatterer", "plain"])
    cli("mark", "-", stdin="".join(f"{each['id']} met\n" for each in criteria()))
    (difference,) = cli("compare", "--json").json["differences"]
    assert (difference["winner"], difference["rests_on"]) == ("openai:flatterer", "judge")
    assert "is better" not in (said := cli("compare").out)
    assert "rest on 12 rulings by the judge" in said


@pytest.mark.parametrize(
    ("later", "shared"), [("is kind.", 2), ("{text: Is kind, when: The user is upset}", 1)]
)
def test_criteria_are_shared_by_what_they_ask(run_suite, suite, cli, later, shared):
    for written in ("Is kind", later):
        suite.write_text(f"criteria: [Is right, {written}]\ntests: [{{prompt: One}}]")
        run_suite()
    compared = cli("compare", *(each["id"] for each in cli("sessions", "--json").json), "--json")
    assert len(compared.json["differences"][0]["criteria"]) == shared
    assert ("Only shared criteria" in str(compared.json["notes"])) == (shared == 1)


def test_an_added_criterion_with_another_situation_is_not_shared(run_suite, suite, cli):
    suite.write_text("criteria: [Is right]\ntests: [{prompt: One}]")
    for when in ("The user is upset", "The user is new"):
        run_suite()
        assert cli("criteria", "--add", "Is kind", "--when", when).code == 0
        assert cli("resume").code == 0
    compared = cli("compare", *(each["id"] for each in cli("sessions", "--json").json), "--json")
    assert [each["text"] for each in compared.json["differences"][0]["criteria"]] == ["Is right"]
