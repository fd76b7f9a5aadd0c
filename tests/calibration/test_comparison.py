import random
from itertools import count

import pytest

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


async def test_two_answers_are_graded_side_by_side(two_models, open_app, exported):
    async with open_app(size=(80, 24)) as app:
        await app.press("M")
        assert "openai:strong is better" in app.text
        await app.press("enter", "m", "tab", "x")
    strong, weak = (result["turns"][0]["criteria"] for result in exported()[:2])
    assert (weak[0]["humans"][0]["met"], strong[1]["humans"][0]["met"]) == (True, False)
