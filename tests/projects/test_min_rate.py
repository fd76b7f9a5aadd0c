import pytest
import yaml

from tests.support.scripts import criteria_in, verdicts


@pytest.fixture
def gated(tmp_path, server):
    """Write a suite of four tests, of which one misses a criterion with this `min_rate`."""

    def respond(body):
        is_hard = "Question 0" in body["messages"][-1]["content"]
        return verdicts(body, lambda _: not is_hard) if criteria_in(body) else "An answer."

    def write(least):
        tests = [{"id": f"t{n}", "prompt": f"Question {n}"} for n in range(4)]
        suite = {"criteria": [{"text": "Is kind", "min_rate": least}], "tests": tests}
        (path := tmp_path / "gated.yaml").write_text(yaml.safe_dump(suite))
        return path

    server.respond = respond
    return write


def test_a_run_fails_below_a_criterions_min_rate(run_suite, gated, cli):
    assert run_suite(path=gated(0.75)).code == 0
    ran = run_suite(path=gated(0.8))
    assert ran.code == 1
    assert "“Is kind” in 3 of 4 answers, which does not reach its min_rate of 0.8" in ran.err
    assert cli("resume").code == 1
    assert "min_rate: 0.8" in cli("export", "--format", "suite").out


def test_unjudged_work_does_not_pass_a_min_rate(run_suite, gated):
    ran = run_suite(path=gated(0.1), judges=())
    assert (ran.code, "4 undecided" in ran.err) == (1, True)


def test_a_percentage_is_refused_as_a_min_rate(run_suite, gated):
    ran = run_suite(path=gated(90))
    assert (ran.code, "min_rate" in ran.err) == (2, True)


def test_a_criterion_that_applies_to_no_answer_does_not_pass(run_suite, server, tmp_path):
    criterion = {"text": "Asks first", "when": "It refunds", "min_rate": 0.5}
    suite = {"tests": [{"prompt": "Hello", "criteria": [criterion]}]}
    (path := tmp_path / "never.yaml").write_text(yaml.safe_dump(suite))
    server.respond = lambda body: (
        verdicts(body).replace('"MET"', '"N/A"') if criteria_in(body) else "An answer."
    )
    ran = run_suite(path=path)
    assert (ran.code, "applies to no answer" in ran.err) == (1, True)
