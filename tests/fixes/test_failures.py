import asyncio
import json
import re
from asyncio import to_thread

from tests.fixes.conftest import GREETS, SIGNS, clerk
from tests.support.labelled import row
from tests.support.scripts import criteria_in, verdicts


def test_a_failure_has_one_prompt_that_says_each_thing_once(desk, failures, cli, server, criteria):
    desk(tests=12)
    cli("mark", criteria()[14]["id"], "not-met", "--note", "Who is writing?")
    (failure,) = failures()
    prompt = failure["prompt"]
    assert failure["tests"] == [f"order-{n}" for n in range(12)]
    assert re.findall(r"^Example \d: test (\S+)", prompt, re.M) == ["order-7", "order-0", "order-1"]
    for once in ("12 of 12 tests", "Greet the customer.", "Who is writing?", f"12 tests: {GREETS}"):
        assert prompt.count(once) == 1
    assert prompt.replace(f"Looked at: {SIGNS}", "").count(SIGNS) == 1
    assert (len(prompt) < 6000, server.url in prompt) == (True, False)
    assert len(cli("fixes", "--json").json) == 12


def test_examples_differ_from_each_other_where_they_can(desk, failures, server, cli):
    suite = desk(tests=6).with_name("desk.yaml")
    late = lambda body: "Hello. Late." if "is 4" in str(body) else clerk(body)  # noqa: E731
    server.respond = lambda body: clerk(body) if criteria_in(body) else late(body)
    cli("run", suite, "-m", server.name("m"), "-j", server.name("j"))
    assert re.findall(r"^Example \d: test order-(.)", failures()[0]["prompt"], re.M) == [*"041"]


def test_the_prompt_does_not_grow_with_the_tests(desk, failures):
    desk(tests=12)
    few = len(failures()[0]["prompt"])
    desk(tests=40)
    assert len(failures()[0]["prompt"]) <= few


def test_each_system_prompt_has_its_own_failures_and_models_share_them(desk, failures, tmp_path):
    (tmp_path / "terse.md").write_text("Be brief.")
    systems = ("--system", tmp_path / "system.md", "--system", tmp_path / "terse.md")
    desk(*systems, models=("m", "n"), tests=1)
    files = [re.search("Files to modify: (.*)", each["prompt"])[1] for each in failures()]
    assert sorted(files) == ["system.md", "terse.md", "terse.md"]
    assert {len(each["models"]) for each in failures()} == {2}


def test_a_failures_id_can_be_copied(desk, failures, cli, home):
    desk()
    assert cli("fixes", "--copy", failures()[0]["id"]).code == 0
    assert (home / "clipboard.md").read_text() == failures()[0]["prompt"]


def test_a_long_answer_is_cut_around_its_quote(run_suite, server, failures):
    long = "drizzle " * 20_000 + "a calm and silent sky " + "mist " * 20_000
    said = lambda body: verdicts(body, evidence="silent sky")  # noqa: E731
    server.respond = lambda body: said(body) if criteria_in(body) else long
    run_suite("--only", "haiku")
    prompt = failures()[0]["prompt"]
    assert ("a calm and silent sky mist" in prompt, len(prompt) < 7000) == (True, True)


def test_a_trace_is_shown_with_its_secrets_masked(cli, server, tmp_path, failures):
    arguments = json.dumps({"order": 7, "api_key": "Zq81hunter2Zq81"})
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": arguments}}
    result = json.dumps({"error": "too late", "echo": arguments})
    messages = [
        {"role": "user", "content": "Refund order 7"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": result},
        {"role": "assistant", "content": "Done!"},
    ]
    (logs := tmp_path / "logs.jsonl").write_text(json.dumps({"messages": messages}))
    cli("import", logs)
    cli("criteria", "--add", "Warns of thunder")
    cli("resume", "-j", server.name("j"))
    prompt = failures()[0]["prompt"]
    assert re.search(r"1\. Calls refund: .*order.*\n2\. .* returns: .*too late.*\n3\. Says", prompt)
    assert "hunter2" not in prompt


def test_a_target_outside_the_suites_folder_is_named_and_not_read(desk, failures, verify, tmp_path):
    (tmp_path.parent / f"{tmp_path.name}.txt").write_text("private words")
    desk(head=f"fix_target: ../{tmp_path.name}.txt")
    assert "private words" not in failures()[0]["prompt"]
    assert (verify().code, "outside the suite's folder" in verify().err) == (2, True)


async def test_the_screen_groups_misses_and_lists_them_on_request(system, open_app, failures, home):
    async with open_app() as app:
        app.burst("f", "y")
        await app.press("j")
        assert (app.text.count("Not met:"), "3 of 3 tests" in app.text) == (2, True)
        assert (home / "clipboard.md").read_text() == failures()[0]["prompt"]
        await app.press("x")
        assert "A verdict is on one answer" in app.text
        await app.press("g", "j", "x", "palette:set-aside")
        await app.type("won")
        assert failures()[0]["tests"] == ["order-0"]
        await app.press("u", "u", "g", "palette:verb")
        await app.type("rewrite")
    assert (failures()[0]["verb"], len(failures()[0]["tests"])) == ("REWRITE", 3)


async def test_a_criterion_voided_in_many_tests_is_one_finding(system, open_app, failures):
    async with open_app() as app:
        for _ in range(2):
            await app.press("delete")
            await app.type("Too strict")
            await app.press("right_square_bracket")
    listed = [(each["source"], each["tests"]) for each in failures()]
    assert listed == [("answer", ["order-2"]), ("suite", ["order-0", "order-1"])]


async def test_a_key_stays_on_a_miss_that_went_away_meanwhile(system, open_app, cli, criteria):
    first = criteria()[0]
    async with open_app(watching=True) as app:
        await app.press("f", "g")
        await asyncio.to_thread(cli, "mark", first["id"], "met", "--grader", "other")
        await app.sees("no longer a finding")
        await app.press("x")
    first, _, second, *_ = criteria()
    assert (len(first["humans"]), second["humans"]) == (2, [])


async def test_a_grouped_note_goes_with_the_criterion_that_its_group_became(
    system, open_app, server, failures
):
    server.respond = lambda body: verdicts(body, lambda text: False)
    async with open_app() as app:
        await app.press("n", "down", *"Too curt", "enter", "N", "g")
        await app.type("Curtness")
        await app.press("G", "enter")
        await app.sees("marked 1 answer")
        await app.settle()
    noted = [each["title"] for each in await to_thread(failures) if "Too curt" in each["prompt"]]
    assert noted == ["Not met: Is free of this failure: Curtness"]


def test_a_prompt_says_when_its_criterion_applies(load, failures):
    asked = {"text": "Offers a refund", "when": "The item is broken", "judges": {"j": False}}
    load([row(number, {}) | {"criteria": [asked]} for number in range(2)])
    prompt = failures()[0]["prompt"]
    assert ": Offers a refund\nIt applies only when: The item is broken\n" in prompt
    assert "Every answer meets the criterion, where it applies\n" in prompt
