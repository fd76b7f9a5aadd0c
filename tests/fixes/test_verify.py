import asyncio
import json
import re
import shlex
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from itertools import cycle

import pytest

from rubricate.core.suite import Criterion
from rubricate.project.project import Project
from rubricate.store.proofs import proved_fixed
from tests.fixes.conftest import GREETS, SIGNS, clerk
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer, Status, answer, stall

ALL = ["order-0", "order-1", "order-2"]
FIXED = "Greet the customer. Sign each reply."


def lists(ran):
    return ran.code, *(ran.json[name] for name in ("fixed", "still_failing", "newly_broken"))


@pytest.mark.parametrize(
    "head", ["system_file: system.md", "fix_target: system.md\nsystem: Greet the customer."]
)
@pytest.mark.parametrize(
    ("text", "expected"),
    [(None, (1, [], ALL, [])), ("Sign it.", (1, ALL, [], ALL)), (FIXED, (0, ALL, [], []))],
)
def test_only_a_fix_that_breaks_nothing_passes(desk, verify, failures, head, text, expected):
    system = desk(head=head)
    if text:
        system.write_text(text)
    assert lists(verify("--json")) == expected
    assert failures()[0]["verification"]["passed"] is (text == FIXED)


def test_the_prompts_own_command_works_from_any_session_and_database(desk, cli, tmp_path, failures):
    database = ("--db", tmp_path / "other place.db")
    system = desk(*database)
    prompts = (failures(*database)[0], cli("fixes", "--json", *database).json[1])
    desk(*database)
    for fix in prompts:
        system.write_text("Greet the customer.\n")
        command = shlex.split(re.search("`rubricate (verify .*)`", fix["prompt"])[1])
        ran = cli(*command)
        assert (ran.code, "It answered: Hello. It ships today." in ran.out) == (1, True)
        system.write_text(FIXED)
        assert cli(*command).code == 0


def test_a_system_prompt_in_the_suite_is_read_again_and_its_tests_are_not(desk, verify, tmp_path):
    desk(head="system: Greet the customer.")
    suite = tmp_path / "desk.yaml"
    written = suite.read_text()
    suite.write_text(written.replace(f"{SIGNS}, ", "").replace("{id", f"{{system: {FIXED}, id"))
    assert lists(verify("--json")) == (1, [], ALL, [])
    suite.write_text(written.replace("Greet the customer.", FIXED))
    assert verify().code == 0


def answering(reply):
    """The clerk, except that `reply` answers under the fixed prompt."""

    def respond(body):
        is_fixed = body["messages"][0]["content"] == FIXED
        return reply() if is_fixed else clerk(body)

    return respond


def test_a_failure_that_always_happens_takes_few_runs_and_is_told_with_its_rates(
    desk, verify, server, home
):
    desk(tests=20).write_text(FIXED)
    server.requests.clear()
    ran = verify()
    sent = Counter(
        r["messages"][0]["content"].strip() for r in server.requests if r["model"] == "m"
    )
    assert (ran.code, sent) == (0, {"Greet the customer.": 12, FIXED: 20})
    assert "from 26 to about 200 answers, with up to 200 judge calls" in ran.err
    assert "Before: fails in 12 of 12 runs, 100% (76–100), the old setup, run again." in ran.out
    assert "After: fails in 0 of 12 runs, 0% (0–24)." in ran.out
    with closing(Project(home / "rubricate.db")) as project:
        fixed = proved_fixed(project.db.reader, project.session().id)
    assert list(fixed) == [Criterion(SIGNS).version]


def test_a_test_that_breaks_once_is_run_again_and_the_run_is_kept(desk, verify, server, cli):
    desk().write_text(FIXED)
    slips = iter(["Bye."])
    server.respond = answering(lambda: next(slips, "Hello. Bye."))
    ran = verify("--json")
    assert (lists(ran), len(ran.json["flaky"])) == ((0, ALL, [], []), 1)
    assert cli("fixes", "--json", ran.json["session"]).out.count(f'"Not met: {GREETS}"') == 1


def test_repeat_fixes_the_runs_of_each_test(desk, verify, server):
    desk(tests=1).write_text(FIXED)
    answers = cycle(["Hello. Bye.", "Hello."])
    server.respond = answering(lambda: next(answers))
    found = verify("--json", "--repeat", 10).json
    counts = {"failed": 10, "runs": 10}, {"failed": 5, "runs": 10}
    assert (found["outcome"], found["before"], found["after"]) == ("improved", *counts)


@pytest.mark.parametrize("names_model", [False, True])
def test_passing_under_an_untouched_setup_proves_nothing(desk, verify, server, names_model):
    desk()
    server.respond = lambda body: clerk(body) if criteria_in(body) else "Hello. Bye."
    ran = verify("--json", "--repeat", 4, *["-m", server.name("m")] * names_model)
    assert (ran.code, ran.json["outcome"], ran.json["fixed"]) == (1, "not-reproduced", [])


def test_an_answer_that_has_not_changed_is_not_fixed_when_the_judge_relents(desk, verify, server):
    desk(tests=1).write_text("Greet the customer!")
    server.respond = lambda body: verdicts(body) if criteria_in(body) else clerk(body)
    found = verify("--json", "--repeat", 3).json
    assert (found["passed"], found["still_failing"]) == (False, ["order-0"])


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Sorry, I cannot help with that.", "broke"),
        ("Error: upstream timeout", "broke"),
        ("I have", "broke"),
        (answer("Hello. Bye. I have", finish="length"), "undecided"),
    ],
)
def test_doing_nothing_is_no_fix_even_to_a_judge_that_passes_it(
    desk, verify, server, reply, outcome
):
    desk(tests=1).write_text(FIXED)
    fixed = answering(lambda: reply)
    server.respond = lambda body: (
        verdicts(body) if criteria_in(body) and "ships" not in str(body) else fixed(body)
    )
    ran = verify("--json")
    assert (ran.code, ran.json["outcome"]) == (1, outcome)


def test_the_judge_can_find_that_an_answer_makes_no_attempt(desk, verify, server):
    desk(tests=1).write_text(FIXED)
    fixed = answering(lambda: "Hello. Lovely weather. Bye.")
    server.respond = lambda body: (
        verdicts(body, lambda text: "attempt" not in text)
        if "weather" in str(body)
        else fixed(body)
    )
    assert "doing nothing is no fix" in verify().out


def test_a_judge_that_is_blind_to_the_failure_can_prove_nothing(desk, cli, criteria, server):
    system = desk(tests=1)
    cli("mark", miss := criteria()[1]["id"], "not-met")
    system.write_text("Greet the customer warmly.")
    server.requests.clear()
    found = cli("verify", miss, "--json").json
    assert (found["outcome"], server.requests) == ("undecided", [])
    assert "passes 1 of the 1 misses" in found["summary"]


@pytest.mark.parametrize("failing", ["m", "j"])
def test_a_failed_call_is_never_a_fix(desk, verify, server, failing):
    desk().write_text(FIXED)
    server.respond = lambda body: (
        Status(400, "No such") if body["model"] == failing else clerk(body)
    )
    ran = verify("--json")
    assert (lists(ran), ran.json["undecided"]) == ((1, [], [], []), ALL)
    assert "No such" in ran.json["details"][0]["reason"]


@pytest.mark.parametrize("gone", ["system.md", "desk.yaml"])
def test_a_missing_target_or_suite_gets_one_line(desk, verify, tmp_path, gone):
    desk().write_text(FIXED)
    (tmp_path / gone).unlink()
    ran = verify()
    assert (ran.code, ran.err.count("\n"), f"{gone} is missing" in ran.err) == (2, 1, True)


def test_an_unknown_id_gets_one_line(desk, cli, failures, criteria):
    desk()
    session = failures()[0]["id"].partition("-")[0]
    for unknown in ("", "nope", "ffff-g1234567", f"{session}-g1234567", criteria()[1]["id"]):
        ran = cli("verify", unknown)
        assert (ran.code, ran.err.count("\n")) == (2, 1)


def test_a_fix_in_an_apps_code_is_proved(desk, cli, server, home, tmp_path, verify, failures):
    desk(head="fix_target: app.py")
    (app := tmp_path / "app.py").write_text(
        "import sys; assert 'print' not in input(); print('Hello.')"
    )
    command = json.dumps([sys.executable, str(app)])
    (home / "config.toml").write_text(f"[models.shop]\ncommand = {command}\n")
    cli("run", tmp_path / "desk.yaml", "-m", "shop", "-j", server.name("j"), "--only", "order-0")
    assert app.read_text() in failures()[0]["prompt"]
    assert verify().code == 1
    app.write_text(app.read_text().replace("Hello.", "Hello. Bye."))
    assert verify().code == 0


@pytest.fixture
def imported(cli, server, tmp_path):
    messages = [("system", "Greet."), ("user", "Where is it?"), ("assistant", "Hello.")]
    row = {"messages": [{"role": role, "content": content} for role, content in messages]}
    (logs := tmp_path / "logs.jsonl").write_text(json.dumps(row))
    (system := tmp_path / "system.md").write_text(FIXED)
    server.respond = clerk
    cli("import", logs)
    cli("criteria", "--add", SIGNS)
    assert cli("resume", "-j", server.name("j")).code == 0
    return system


def test_imported_answers_need_a_model(imported, verify, server):
    assert (verify().code, "-m" in verify().err) == (2, True)
    assert verify("-m", server.name("m")).code == 1
    assert verify("--system", imported).code == 0
    imported.write_text("Greet them.")
    assert verify("--json").json["outcome"] == "not-shown"  # both are remembered


async def test_the_key_asks_who_answers_imported_tests(imported, open_app, server):
    async with open_app() as app:
        await app.press("f", "V")
        await app.type(server.name("m"))
        await app.type(str(imported))
        await app.sees("✓ proved fixed")


async def test_the_key_verifies_and_the_finding_shows_the_result(system, open_app, cli, tmp_path):
    async with open_app() as app:
        await app.press("f", "V")
        await app.sees("✗ not proved")
        assert "Still failing: order-0, order-1, order-2" in app.text
        system.write_text(FIXED)
        await app.press("V")
        await app.sees("✓ proved fixed")
    cli("export", "-o", tmp_path / "all.json")
    cli("import", tmp_path / "all.json", "--db", copy := tmp_path / "copy.db")
    assert cli("fixes", "--grouped", "--json", "--db", copy).json[0]["verification"]["passed"]


async def test_the_key_stops_a_verification_and_nothing_is_recorded(
    system, open_app, server, failures
):
    server.respond = lambda body: stall()
    async with open_app() as app:
        app.burst("f", "V")
        await app.sees("Verifying: 0/6 answered")
        await app.press("V")
        assert "Verifying" not in app.text
    assert failures()[0]["verification"] is None


async def test_a_stopped_verification_is_not_listed_and_the_next_one_clears_it(
    system, open_app, server, cli, verify, home
):
    def stored():
        with closing(sqlite3.connect(home / "rubricate.db")) as db:
            return [found for (found,) in db.execute("SELECT id FROM sessions ORDER BY rowid")]

    server.respond = lambda body: stall()
    async with open_app() as app:
        app.burst("f", "V")
        await app.sees("Verifying: 0/6 answered")
        while len(stored()) < 2:
            await asyncio.sleep(0.02)
        await app.press("V")
    original, _ = stored()
    assert [each["id"] for each in cli("sessions", "--json").json] == [original]
    server.respond = clerk
    proved = (await asyncio.to_thread(verify, "--json")).json["session"]
    assert stored() == [original, proved]
    assert len(cli("sessions", "--json").json) == 2


async def test_sending_a_fix_back_tries_the_changed_target(system, open_app, server):
    system.write_text(FIXED)
    async with open_app() as app:
        await app.press("palette:send-fix")
        assert "Bye, Ada's." in app.text
    assert [message["content"] for message in server.requests[-2]["messages"]] == [
        FIXED,
        "Where is 0",
    ]


def test_it_offers_an_audit_of_both_sides(desk, verify, cli):
    desk(tests=6).write_text(FIXED)
    new = re.search(r"judge's word alone.*audit (\w+)`", verify().out)[1]
    assert len(cli("audit", new, "--draw", 10).out.split()) == 10
    (difference,) = cli("compare", new, "--json").json["differences"]
    assert "Sign each reply" in difference["system_diff"]


def test_an_app_behind_a_url_is_asked_again(desk, cli, server, home, tmp_path, verify, failures):
    desk(head="name: desk")
    reply = {"answer": "Hello."}
    with ScriptedServer(lambda body: Status(200, reply)) as shop:
        (home / "config.toml").write_text(
            f'[models.shop]\nurl = "{shop.url}/ask"\n'
            'body = {question = "{prompt}"}\nreply_field = "answer"\n'
        )
        assert cli("run", tmp_path / "desk.yaml", "-m", "shop", "-j", server.name("j")).code == 0
        assert "Files to modify: the code" in failures()[0]["prompt"]
        assert verify().code == 1
        reply["answer"] = "Hello. Bye."
        assert verify().code == 0


def test_a_model_with_no_system_prompt_is_given_a_new_one(desk, cli, failures, monkeypatch):
    system = desk(head="name: desk", tests=1)
    system.unlink()
    monkeypatch.chdir(system.parent)
    command = shlex.split(re.search("`rubricate (verify .*)`", failures()[0]["prompt"])[1])
    assert cli(*command).code == 1
    system.write_text(FIXED)
    assert cli(*command).code == 0


def test_each_system_file_is_verified_alone(desk, cli, failures, tmp_path):
    (other := tmp_path / "other.md").write_text("Greet them.")
    desk("--system", tmp_path / "system.md", "--system", other, tests=1)
    other.write_text(FIXED)
    assert [cli("verify", failure["id"]).code for failure in failures()] == [1, 0]


def test_no_progress_is_told_before_the_tests_are_known(system, verify):
    assert "0/0" not in verify().err


def test_a_check_that_waits_for_a_judge_is_that_judges_word(desk, run_suite, verify):
    suite = (system := desk()).with_name("desk.yaml")
    checked = "{text: Is signed, when: An order is asked about, check: {contains: Bye}}"
    suite.write_text(suite.read_text().replace(SIGNS, checked))
    run_suite(path=suite)
    system.write_text("Greet the customer. Sign off.\n")
    said = verify().out
    assert ("Proved" in said, "the judge's word alone" in said) == (True, True)
