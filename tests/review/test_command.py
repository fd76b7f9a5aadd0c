import json
import sys

import pytest

from tests.support.repository import (
    EMPTY_LIST,
    INVENTED,
    PLANTED,
    SOUND,
    THREE_ENGINES,
    engines,
    git,
    report,
)
from tests.support.server import Status, stall


@pytest.fixture
def fixes(cli):
    return lambda: cli("fixes", "--json").json


def test_near_findings_merge_and_an_invented_one_is_suppressed(review, fixes, cli, home):
    ran = review(THREE_ENGINES)
    skipped, invented, empty = fixes()
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "Verdict: BLOCK")
    assert (skipped["line"], len(skipped["engines"]), skipped["verb"]) == (3, 3, "APPLY-FIX")
    assert (skipped["severity"], skipped["level"]) == ("bug-blocking", "CONFIRMED")
    assert (invented["prompt"], invented["suppressed"] in ran.out) == (None, True)
    assert empty["consensus"].startswith("1/3-grounded VERIFIED, seconded by")
    cli("fixes", "--copy", skipped["id"])
    copied = (home / "clipboard.md").read_text()
    assert "    for index in range(len(prices) - 1):\n" in copied
    assert "`cart.py:3` in `total()`" in copied


def test_a_prompt_sums_up_each_engines_report_and_closes_the_argument(review, fixes):
    titles = {"a": "Skips the last price", "b": "The loop ends early"}
    review({name: [EMPTY_LIST | {"title": title}] for name, title in titles.items()})
    (fix,) = fixes()
    outputs = fix["prompt"].partition("Engine outputs")[2].partition("\n\n")[0].splitlines()[1:]
    assert [title in line for title, line in zip(titles.values(), outputs, strict=True)] == [
        True
    ] * 2
    assert "- Do not re-litigate" in fix["prompt"].partition("# What NOT to do")[2]


def test_a_findings_id_begins_with_its_sessions_which_may_be_left_off(review, fixes, cli):
    review(THREE_ENGINES)
    session, answer, claim = fixes()[0]["id"].split("-")
    assert session == cli("sessions", "--json").json[0]["id"]
    assert f"# {session[:8]}-{answer}-{claim} " in cli("fixes").out
    for typed in (f"{session[:8]}-{answer}-{claim}", f"{answer}-{claim}"):
        assert cli("mark", typed, "not-met").code == 0
        assert fixes()[0]["prompt"] is None
        cli("mark", typed, "clear")
        assert fixes()[0]["prompt"]
    assert cli("mark", f"{answer}-{answer}-{claim}", "met").code == 2


@pytest.mark.parametrize(
    ("confirmed", "verb", "verdict"),
    [
        (True, "APPLY-FIX", "REQUEST CHANGES"),
        (False, None, "APPROVE"),
        ("?", "INVESTIGATE-FURTHER", "REQUEST CHANGES"),
    ],
)
def test_a_lone_finding_is_put_to_another_engine(review, fixes, confirmed, verb, verdict):
    ran = review({"a": [EMPTY_LIST], "b": []}, confirmed=confirmed)
    assert (fixes()[0]["verb"], ran.out.splitlines()[-1]) == (verb, f"Verdict: {verdict}")


@pytest.mark.parametrize(
    ("changes", "grounding"),
    [
        ({"evidence": "```python\n 3 +    for index in range(len(prices) - 1):\n```"}, "found"),
        ({"evidence": "for index in ... amount += prices[index]"}, "found"),
        ({"line": 90}, "not-near"),
        ({"evidence": "for index in range(len(prices) + 1):"}, "not-found"),
        ({"evidence": ""}, "not-found"),
    ],
)
def test_a_quote_is_sought_near_its_line_and_then_anywhere(review, fixes, changes, grounding):
    review({"a": [report(**changes)]})
    assert fixes()[0]["grounding"] == grounding


def test_different_defects_on_one_line_stay_apart(review, fixes):
    race = report(title="Unlocked shared counter", issue_class="race", explanation="Threads clash.")
    review({"a": [report()], "b": [race]})
    assert len(fixes()) == 2


@pytest.mark.parametrize(
    "failure", [stall(), Status(400, "no"), "Looks good to me!", '{"findings": [3]}']
)
def test_a_failed_engine_is_named_and_the_rest_carry_on(review, fixes, monkeypatch, failure):
    monkeypatch.setenv("RUBRICATE_TIMEOUT", "0.5")
    ran = review({"a": [report()], "b": [report()], "broken": failure})
    assert (ran.code, "broken" in ran.err) == (1, True)
    assert fixes()[0]["consensus"].startswith("2/2 CONFIRMED")
    assert "broken" in fixes()[0]["failed_engines"][0]


def test_a_review_that_no_engine_did_is_not_approved_until_it_resumes(review, cli, server):
    ran = review({"a": "", "b": "No."})
    assert (ran.code, "APPROVE" in ran.out) == (1, False)
    server.respond = engines({"a": [], "b": []})
    assert cli("resume").out.endswith("Verdict: APPROVE\n")


@pytest.mark.parametrize(
    "cited", ["../secret.txt", "{outside}", "link.txt", ".git/config", "gone.py"]
)
def test_a_file_outside_the_repository_is_never_read(review, fixes, cli, repository, server, cited):
    outside = repository.parent / "secret.txt"
    outside.write_text("marker = 1\nhidden-value\n")
    (repository / "link.txt").symlink_to(outside)
    found = [report(file=cited.format(outside=outside), line=1, evidence="marker = 1")]
    review({"a": found, "b": found})
    assert fixes()[0]["grounding"] == ("no-file" if cited == "gone.py" else "outside")
    assert fixes()[0]["suppressed"]
    assert "hidden-value" not in cli("export").out + str(server.requests)


def test_staged_changes_and_ranges_are_grounded_in_their_own_code(review, fixes, repository):
    git(repository, "add", ".")
    (repository / "cart.py").write_text("# moved on\n")
    review({"a": [report()]}, "--staged")
    assert "amount += prices[index]" in fixes()[0]["prompt"]
    git(repository, "commit", "-m", "Plant")
    review({"a": [report()]}, "HEAD~1..HEAD")
    assert fixes()[0]["grounding"] == "found"


def test_a_patch_is_reviewed_without_its_repository(review, fixes, repository, monkeypatch):
    patch = repository.parent / "change.patch"
    patch.write_text(git(repository, "diff"), newline="\r\n")
    monkeypatch.chdir(repository.parent)
    assert review({"a": [report()]}, "--diff", patch).code == 0
    assert fixes()[0]["grounding"] == "found"


@pytest.mark.parametrize("as_patch", [False, True])
def test_renames_deletions_binaries_crlf_and_awkward_paths(review, fixes, repository, as_patch):
    (repository / "old name.py").write_text(SOUND * 3)
    (repository / "dead.py").write_text("keep_the_lights_on()\n")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "More")
    git(repository, "mv", "old name.py", "new name.py")
    (repository / "new name.py").write_text(PLANTED + SOUND * 2)
    (repository / "dead.py").unlink()
    (repository / "café au lait.py").write_text("a = 1\f\nb = a / 0\n", newline="\r\n")
    (repository / "logo.png").write_bytes(b"\x89PNG\0\1\2")
    git(repository, "add", "--all")
    patch = repository.parent / "all.patch"
    patch.write_text(git(repository, "diff", "--cached", "--binary"))
    found = [
        report(file="café au lait.py", line=1, evidence="b = a / 0"),
        report(file="a/dead.py", line=1, evidence="keep_the_lights_on()"),
        report(file="new name.py"),
    ]
    ran = review({"a": found}, *(["--diff", patch] if as_patch else []))
    assert [(f["file"], f["line"], f["grounding"]) for f in fixes()] == [
        *(("café au lait.py", 2, "found"), ("dead.py", 1, "found"), ("new name.py", 3, "found"))
    ]
    assert "logo.png (binary)" in ran.out


def test_bad_input_gets_a_clear_line(review, repository, monkeypatch):
    def refusal(*options):
        ran = review({"a": []}, *options)
        assert (ran.code, ran.err.count("\n")) == (2, 1)
        return ran.err

    assert "'nope' is not a revision" in refusal("nope..HEAD")
    assert "empty" in refusal("--staged")
    assert "no unified diff" in refusal("--diff", "cart.py")
    monkeypatch.chdir(repository.parent)
    assert "not in a git repository" in refusal()


def test_a_persons_verdicts_show_how_often_each_engine_is_right(review, fixes, cli):
    review(THREE_ENGINES)
    skipped, invented, _ = fixes()
    cli("mark", skipped["id"], "met")
    cli("mark", invented["id"], "not-met")
    assert [row.split("  ")[-1].strip() for row in cli("open").out.splitlines()[3:6]] == [
        *("1 of 1", "1 of 1", "1 of 2")
    ]
    assert [finding["accepted"] for finding in cli("export").json["findings"]] == [
        True,
        False,
        None,
    ]


def test_recheck_tells_resolved_from_still_there(review, fixes, cli, server, repository):
    review(THREE_ENGINES)
    (repository / "cart.py").write_text("# A new first line\n" * 30 + PLANTED.replace(" - 1", ""))
    found = {"a": [], "b": [report()], "c": []}
    server.respond = engines(found, confirmed=lambda asked: "divides by zero" in asked)
    ran = cli("review", "--recheck")
    assert [finding["resolved"] for finding in fixes()] == [True, None, False]
    assert ran.out.endswith("Verdict: REQUEST CHANGES\n")
    assert "A new first line" in str(server.requests[-1])


def test_a_failed_recheck_resolves_nothing(review, fixes, cli, server, repository):
    review({"a": [report()]})
    (repository / "cart.py").write_text(SOUND)
    server.respond = lambda body: "?"
    assert (cli("review", "--recheck").code, fixes()[0]["resolved"]) == (1, None)


def test_an_audit_only_review_has_a_verdict_and_no_prompts(review):
    out = review(THREE_ENGINES, "--audit-only").out
    assert ("LLM Fix Prompt" in out, out.endswith("BLOCK\n")) == (False, True)


def test_a_program_can_be_an_engine(cli, repository, home, fixes):
    reply = json.dumps({"findings": [report()]})
    program = f"import sys; assert 'cart.py' in sys.stdin.read(); print({reply!r})"
    command = json.dumps([sys.executable, "-c", program])
    (home / "config.toml").write_text(f"[models.agent]\ncommand = {command}\n")
    assert cli("review", "-j", "cmd:agent").code == 0
    assert fixes()[0]["engines"] == ["cmd:agent"]


def test_the_built_in_model_reviews_to_the_end(cli, repository, builtin):
    ran = cli("review", "-j", builtin)
    assert (ran.code, ran.out.splitlines()[-1].startswith("Verdict: ")) == (0, True), ran.err


def test_a_partly_readable_reply_is_asked_for_again_and_keeps_its_verdicts(review, cli, server):
    assert review({"a": [report(), report(severity="dire")]}).code == 1
    cli("mark", cli("fixes", "--json").json[0]["id"], "not-met")
    server.respond = engines({"a": [report(), EMPTY_LIST]})
    assert cli("resume").code == 0
    assert [fix["accepted"] for fix in cli("fixes", "--json").json] == [False, None]


def test_a_patch_can_be_piped_in(cli, server, repository):
    server.respond = engines({"a": [report()]})
    ran = cli("review", "--diff", "-", "-j", server.name("a"), stdin=git(repository, "diff"))
    assert "Verdict: BLOCK" in ran.out


def test_a_recheck_adds_the_bug_that_a_fix_brought_in(review, fixes, cli, server, repository):
    review({"a": [report()], "b": [report()]})
    (repository / "cart.py").write_text(SOUND + "\n\ndef wipe(name):\n    os.system(name)\n")
    new = report(line=15, title="Shell injection", issue_class="shell", evidence="os.system(name)")
    new["explanation"] = "The name reaches a shell."
    server.respond = engines({"a": [new, INVENTED], "b": [new]}, confirmed=False)
    for state in (None, False):
        assert cli("review", "--recheck").out.endswith("Verdict: BLOCK\n")
        assert [(f["title"], f["resolved"], f["engines"][1:] != []) for f in fixes()] == [
            ("The last price is skipped", True, True),
            ("Shell injection", state, True),
        ]
    assert "os.system(name)" in fixes()[1]["prompt"]
    assert cli("mark", fixes()[1]["id"], "not-met").code == 0
    assert cli("review", "--recheck").out.endswith("Verdict: APPROVE\n")


def test_a_patch_with_a_byte_of_another_encoding_is_reviewed(review, server, tmp_path):
    (patch := tmp_path / "old.patch").write_bytes(
        b"--- a/tea.py\n+++ b/tea.py\n@@ -1 +1 @@\n-kind = 1\n+kind = 'th\xe9'\n"
    )
    assert review({"first": []}, "--diff", patch).code == 0
    assert "kind = 'th\ufffd'" in server.requests[0]["messages"][-1]["content"]
