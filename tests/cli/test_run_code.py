"""Running the code in answers, from the command line and from the app."""

import json
import shutil
from pathlib import Path

import pytest

from rubricate.grading.checks import Submission, check_for
from rubricate.host.sandbox import Sandbox
from rubricate.runs.start import open_suite
from tests.support.scripts import criteria_in, verdicts

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap"),
]

SUITE = """\
tests:
  - id: halve
    prompt: Halve a number in Python.
    criteria:
      - The code is runnable
      - {text: It halves, check: {runs: "print('trying'); assert halve(8) == 4"}}
"""
ANSWER = "```python\ndef halve(n):\n    return n / two\n```"


@pytest.fixture(autouse=True)
def coding(suite, server):
    suite.write_text(SUITE)
    server.respond = lambda body: verdicts(body) if criteria_in(body) else ANSWER


def decided(criteria):
    return [(criterion["met"], criterion["decided_by"]) for criterion in criteria]


RUN = [(True, "check"), (False, "check")]
NOT_RUN = [(True, "judges")] * 2


def test_the_output_reaches_the_export_the_judge_and_the_fix(run_suite, criteria, server, cli):
    assert run_suite("--run-code").code == 0
    assert decided(criteria()) == RUN
    output = criteria()[1]["check"]["output"]
    assert output.startswith("trying\nTraceback")
    assert output in server.requests[-1]["messages"][-1]["content"]
    assert "return n / two\n" in output
    assert 'File "<answer>", line 2, in halve' in cli("fixes").out


def test_stored_answers_are_run_only_when_asked_and_only_once(run_suite, criteria, cli):
    run_suite()
    cli("resume")
    assert decided(criteria()) == NOT_RUN
    assert cli("resume", "--run-code").code == 0
    assert decided(criteria()) == RUN
    before = cli("export").json["results"]
    cli("resume")
    assert cli("export").json["results"] == before


def test_the_config_turns_it_on_and_sets_the_time(run_suite, criteria, home, suite):
    (home / "config.toml").write_text("run_code = true\ncode_timeout = 1")
    suite.write_text(SUITE.replace("print('trying')", "import time; time.sleep(3)"))
    run_suite()
    assert criteria()[1]["check"]["detail"] == "failed: timed out after 1 s"


def test_a_suite_cannot_turn_it_on(run_suite, suite):
    suite.write_text(f"run_code: true\n{SUITE}")
    assert "run_code" in run_suite().err


def test_an_import_cannot_turn_it_on(run_suite, cli, tmp_path):
    run_suite()
    export = cli("export").out
    assert '"run_code": false' in export
    (tmp_path / "theirs.json").write_text(export.replace('"run_code": false', '"run_code": true'))
    ours = ("--db", tmp_path / "ours.db")
    assert cli("import", tmp_path / "theirs.json", *ours).code == 0
    cli("resume", *ours)
    (result,) = json.loads(cli("export", *ours).out)["results"]
    assert decided(result["turns"][0]["criteria"]) == NOT_RUN


def test_a_sandbox_that_does_not_start_is_no_verdict(run_suite, criteria, cli, tmp_path):
    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1")
    broken.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        ran = run_suite("--run-code")
    assert ran.code
    assert "The sandbox did not start: bwrap: no namespaces" in ran.err
    assert decided(criteria()) == NOT_RUN
    assert cli("resume").code == 0
    assert decided(criteria()) == RUN


@pytest.mark.parametrize(
    ("test_id", "right", "wrong"),
    [
        ("code_rate_limiter", "threading.RLock()", "threading.Lock()"),
        ("code_rate_limiter", "min(self.capacity, ", "max(0, "),
        ("code_sql_builder", "self.marks(value)", "repr(value).strip('[]')"),
    ],
)
def test_the_general_suite_tells_a_right_solution_from_a_wrong_one(test_id, right, wrong):
    (turn,) = open_suite("general", [test_id]).tests[0].turns
    check = check_for(turn.criteria[-1], turn.prompt)
    solution = Path(__file__).with_name("solutions").joinpath(f"{test_id}.md").read_text()
    assert check.run(Submission(solution, execute=Sandbox().execute)).met is True
    spoilt = Submission(solution.replace(right, wrong), execute=Sandbox(2).execute)
    assert check.run(spoilt).met is False


@pytest.fixture
def answered(run_suite):
    run_suite()


async def test_the_key_asks_first_and_then_shows_the_traceback(answered, open_app):
    async with open_app() as app:
        await app.press("palette:run-code")
        await app.sees("no network")
        assert "Yes, run it" in app.text
        await app.press("down", "enter")
        assert "NameError" not in app.text
        await app.press("palette:run-code", "enter")
        await app.press("j")
        await app.sees("Traceback (most recent call last)")
