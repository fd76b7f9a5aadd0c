import re

from tests.support.scripts import HAIKU, criteria_in, verdicts


def test_a_miss_has_a_prompt_that_stands_alone(graded, cli):
    (fix,) = cli("fixes", "--json").json
    assert (fix["verb"], fix["suppressed"], len(fix["engines"])) == ("APPLY-FIX", None, 1)
    assert fix["consensus"].startswith("1/1, not yet reviewed")
    for part in (HAIKU, "Write a haiku about rain.", "Still holds: Mentions rain", "line 2 of"):
        assert part in fix["prompt"]
    assert "Files to modify" not in fix["prompt"]


def test_a_persons_verdict_withdraws_a_finding_or_makes_one(graded, cli, criteria):
    cli("mark", criteria()[1]["id"], "met")
    cli("mark", criteria()[0]["id"], "not-met", "--grader", "second", "--note", "Only drizzle")
    (fix,) = cli("fixes", "--json").json
    assert "found by second" in fix["consensus"]
    assert "Only drizzle" in fix["prompt"]


def test_severity_follows_the_criterion_and_an_optional_one_makes_no_finding(run_suite, suite, cli):
    suite.write_text(
        "tests:\n  - prompt: Go\n    criteria:\n      - {text: a thunder, critical: true}\n"
        "      - {text: b thunder, constraint: true}\n      - {text: c thunder, optional: true}\n"
        "      - {text: Is rude, weight: -2}\n"
    )
    run_suite()
    assert [(f["severity"], f["classification"]) for f in cli("fixes", "--json").json] == [
        *(("bug-blocking", "CRITICAL"), ("bug-blocking", "HIGH"), ("bug-non-blocking", "MEDIUM"))
    ]


def test_a_fix_target_asks_for_a_change_that_a_command_proves(run_suite, suite, cli):
    suite.write_text("fix_target: system.txt\n" + suite.read_text())
    run_suite()
    prompt = cli("fixes", "--json").json[0]["prompt"]
    assert "Files to modify: system.txt" in prompt
    assert "`rubricate verify " in prompt


def test_an_overruled_judge_is_not_cited_as_evidence(graded, cli, criteria):
    cli("mark", criteria()[0]["id"], "not-met", "--note", "Only drizzle")
    prompt = cli("fixes", "--json").json[0]["prompt"]
    assert re.search(r"note: Only drizzle\n\nOverruled by .*:\n- openai:j: MET", prompt)
    assert ("re-litigate" in prompt, "CONFIRMED" in prompt) == (False, False)


def test_a_miss_with_no_quote_is_not_grounded(run_suite, server, cli):
    server.respond = lambda body: verdicts(body) if criteria_in(body) else HAIKU
    run_suite()
    (fix,) = cli("fixes", "--json").json
    assert (fix["grounding"], fix["consensus"]) == ("not-found", "1/1 CANDIDATE, not yet reviewed")


def test_a_miss_in_code_names_its_function(run_suite, server, cli):
    code = "```python\ndef rumble(n):\n    if n:\n        return n - 1\n```"
    server.respond = lambda body: verdicts(body, evidence="n - 1") if criteria_in(body) else code
    run_suite()
    assert "line 4 of the answer, in `rumble()`" in cli("fixes").out


def test_the_template_can_be_replaced_and_a_broken_one_is_named(graded, cli, home):
    (home / "config.toml").write_text('[templates]\nfix = "mine.md"\n')
    (home / "mine.md").write_text("{{ verb }}: {{ subject.criterion }}")
    assert "APPLY-FIX: Mentions thunder" in cli("fixes").out
    (home / "config.toml").write_text('[templates]\nfix = "broken.md"\n')
    (home / "broken.md").write_text("{{ nothing }}")
    refused = cli("fixes")
    assert (refused.code, "broken.md" in refused.err) == (2, True)


def test_copy_takes_a_short_id(graded, cli, home):
    (fix,) = cli("fixes", "--json").json
    assert cli("fixes", "--copy", fix["id"][:6] + "-2").code == 0
    assert (home / "clipboard.md").read_text() == fix["prompt"]


def test_the_samples_prompts_ask_for_no_model_which_it_would_refuse(cli):
    cli("demo")
    prompts = cli("fixes", "--grouped").out
    assert ("rubricate verify" in prompts, "needs `-m`" in prompts) == (True, False)
