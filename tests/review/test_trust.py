"""What makes a review worth acting on: one finding for one defect, and no false "fixed"."""

import json
import re

import pytest

from tests.support.repository import EMPTY_LIST, PLANTED, SOUND, engines, git, report
from tests.support.server import Status

FILLER = "".join(f"step_{n} = {n}\n" for n in range(100))
STEPS = "".join(f"    rows.append({n})\n" for n in range(11))
BADGE = f"""{FILLER}
def badge(members, key):
    member = members.get(key)
{STEPS}    return member["name"].upper()

{FILLER}"""
CRASH = report(
    file="badge.py",
    line=115,
    title="A missing member is dereferenced",
    issue_class="null-dereference",
    evidence='return member["name"].upper()',
    explanation="An unknown key gives None.",
    trace="badge({}, 1) sets member to None at 103, and 115 subscripts it.",
    verification="badge({}, 1) should raise KeyError.",
    ruled_out=[{"alternative": "Catching TypeError", "evidence": "it hides other faults"}],
    scope="contract",
    migration="Callers must catch KeyError.",
)
ONE_CRASH = {
    "a": [CRASH],
    "b": [CRASH | {"title": "Bad subscript", "issue_class": "type-error", "explanation": "Fails."}],
    "c": [
        report(
            file="badge.py",
            line=103,
            title="Lookup result goes unchecked",
            issue_class="validation",
            evidence="member = members.get(key)",
            explanation="Nothing tests what get() returned.",
        )
    ],
}


@pytest.fixture
def fixes(cli):
    return lambda: cli("fixes", "--json").json


@pytest.fixture
def badge(repository):
    (repository / "badge.py").write_text(BADGE)
    git(repository, "add", "-N", "badge.py")


@pytest.mark.parametrize(("same_as", "counts"), [(1, [3]), (0, [1, 2])])
def test_an_engine_decides_whether_a_cause_and_its_crash_are_one(
    badge, review, fixes, cli, server, same_as, counts
):
    review(ONE_CRASH, confirmed={"confirmed": True, "same_as": same_as})
    assert [len(fix["engines"]) for fix in fixes()] == counts
    assert fixes()[0]["consensus"].startswith("3/3 CONFIRMED, not") is bool(same_as)
    asked = len(server.requests)
    cli("resume")
    assert len(server.requests) == asked


def test_a_diff_prompt_shows_the_cause_and_says_each_thing_once(badge, review, fixes, server):
    review(ONE_CRASH, confirmed={"confirmed": True, "same_as": 1})
    prompt = fixes()[0]["prompt"]
    assert re.findall(r"^> (\d+)", prompt, re.M) == ["103", "115"]
    assert re.search(r"Diff hunk: badge.py:(103-127|91-115)\n", prompt)  # by whichever came first
    for engine in ("a", "b", "c"):
        assert ONE_CRASH[engine][0]["title"].rstrip(".") in prompt.partition("Engine outputs")[2]
        for field in ("explanation", "evidence"):
            assert prompt.count(ONE_CRASH[engine][0][field].rstrip(".")) == 1
    assert ("step_" in prompt, server.url in prompt) == (False, False)


def test_engines_are_asked_for_every_section_of_the_prompt(badge, review, fixes, server):
    review({"a": [CRASH], "b": [CRASH]})
    request, prompt = server.requests[0], fixes()[0]["prompt"]
    for field in ("trace", "verification", "migration"):
        assert f'"{field}"' in request["messages"][0]["content"]
        assert f'"{field}"' in json.dumps(request["response_format"])
        assert prompt.count(CRASH[field]) == 1
    assert "Catching TypeError — eliminated because it hides other faults" in prompt


@pytest.mark.parametrize("unapplied", [False, True])
def test_unchanged_code_is_still_at_fault(review, cli, fixes, server, repository, unapplied):
    (patch := repository.parent / "change.patch").write_text(git(repository, "diff"))
    if unapplied:
        git(repository, "checkout", ".")
    review({"a": [report()], "b": [report()]}, "--diff", patch)
    server.respond = engines({"a": [], "b": []}, confirmed=False)
    asked = len(server.requests)
    assert cli("review", "--recheck").out.endswith("Verdict: BLOCK\n")
    ran = cli("verify", fixes()[0]["id"])
    assert (ran.code, "cart.py has not changed" in ran.out) == (1, True)
    assert len(server.requests) == asked


def test_a_review_stored_without_digests_is_rechecked_by_its_lines(review, cli, server, repository):
    review({"a": [report()]})
    old = re.sub(r', "versions": \[.*?\]', "", exported := cli("export").out)
    assert old != exported
    (file := repository.parent / "old.json").write_text(old)
    database = ("--db", repository.parent / "old.db")
    cli("import", file, *database)
    server.respond = engines({"a": []}, confirmed=False)
    assert cli("review", "--recheck", *database).out.endswith("Verdict: BLOCK\n")
    (repository / "cart.py").write_text(SOUND)
    assert cli("review", "--recheck", *database).out.endswith("Verdict: APPROVE\n")


def test_silence_about_changed_code_is_no_fix(review, cli, fixes, server, repository):
    review({"a": [report()]})
    (repository / "cart.py").write_text(f"# Tidied\n{PLANTED}")
    server.respond = lambda body: '{"findings": []}'
    assert cli("review", "--recheck").out.endswith("Verdict: BLOCK\n")
    assert cli("verify", fixes()[0]["id"], "--json").json["undecided"] == [fixes()[0]["id"]]


@pytest.fixture
def verify(review, cli, fixes, server, repository):
    """Verifies the skipped price against some code, with engines that read it."""
    review({"a": [report(), EMPTY_LIST], "b": [report(), EMPTY_LIST]})
    finding = fixes()[0]["id"]

    def run(code, found=()):
        (repository / "cart.py").write_text(code)
        read = lambda asked: "len(prices) - 1" in asked.partition("<code-")[2]  # noqa: E731
        server.respond = engines({"a": list(found), "b": list(found)}, confirmed=read)
        ran = cli("verify", finding, "--json")
        return ran.code, *(len(ran.json[n]) for n in ("fixed", "still_failing", "newly_broken"))

    return run


def test_a_diff_finding_is_rechecked_and_can_come_back(verify, fixes):
    assert verify(f"# Tidied\n{PLANTED}") == (1, 0, 1, 0)
    assert verify(PLANTED.replace(" - 1", "")) == (0, 1, 0, 0)
    assert [fix["resolved"] for fix in fixes()] == [True, True]
    assert verify(PLANTED) == (1, 0, 1, 1)
    assert fixes()[0]["resolved"] is False


def test_a_fix_that_brings_a_bug_fails_until_that_is_gone(verify):
    new = report(line=15, title="Shell injection", issue_class="shell", evidence="os.system(name)")
    risky = SOUND + "\n\ndef wipe(name):\n    os.system(name)\n"
    assert verify(risky, [new | {"explanation": "It reaches a shell."}]) == (1, 1, 0, 1)
    assert verify(risky) == (1, 1, 0, 1)
    assert verify(SOUND) == (0, 1, 0, 0)


def test_a_fix_is_not_proved_beside_code_that_no_engine_has_read(verify, repository):
    (repository / "wipe.py").write_text("import os\n\nos.system(input())\n")
    assert verify(SOUND) == (1, 0, 0, 0)
    (repository / "wipe.py").unlink()
    assert verify(SOUND) == (0, 1, 0, 0)


def test_a_failed_engine_or_a_missing_file_is_never_a_fix(verify, cli, fixes, server, repository):
    assert verify(SOUND)[0] == 0
    working = server.respond
    server.respond = lambda body: Status(400, "No") if body["model"] == "b" else working(body)
    assert cli("verify", fixes()[0]["id"]).code == 1
    (repository / "cart.py").unlink()
    ran = cli("verify", fixes()[0]["id"])
    assert (ran.code, "cart.py is missing" in ran.err) == (2, True)


@pytest.mark.parametrize(
    ("found", "codes"), [([], [0, 0]), ([EMPTY_LIST], [0, 1]), ([report()], [1, 1]), ("?", [1, 1])]
)
def test_fail_on_turns_the_verdict_into_an_exit_code(review, cli, found, codes):
    levels = ("block", "changes")
    assert [review({"a": found}, "--fail-on", level).code for level in levels] == codes
    assert [cli("review", "--recheck", "--fail-on", level).code for level in levels] == codes


@pytest.fixture
def reviewed(review):
    review({"a": [report()]})


async def test_the_key_verifies_a_diff_finding(reviewed, open_app, server, repository):
    (repository / "cart.py").write_text(SOUND)
    server.respond = engines({"a": []}, confirmed=False)
    async with open_app() as app:
        await app.press("V")
        await app.sees("APPROVE")
        assert "Proved: 1 fixed" in app.text
