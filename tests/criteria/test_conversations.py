import asyncio
import json
import re
from collections import Counter

import pytest

from rubricate.core.models import Model
from rubricate.grading.judge_prompt import WINDOW
from rubricate.llm.prices import price_of
from rubricate.project.importing import uniform_sample
from tests.support.judges import one_token
from tests.support.scripts import criteria_in, model_and_judge

CONFIRMS, CANCELS = "Confirms first", "The agent cancels an order"


def chat(number, turns=3, *, cancels=False, result="done"):
    """It may cancel an order on its second turn."""
    messages = []
    for turn in range(1, turns + 1):
        messages.append({"role": "user", "content": f"Request {number}.{turn}"})
        if cancels and turn == 2:
            function = {"name": "cancel", "arguments": '{"order": "W77"}'}
            messages += [
                {"role": "assistant", "tool_calls": [{"id": "1", "function": function}]},
                {"role": "tool", "tool_call_id": "1", "content": result},
            ]
        messages.append({"role": "assistant", "content": f"Reply {number}.{turn}"})
    return {"id": f"chat-{number}", "messages": messages}


def sent(body):
    return body["messages"][-1]["content"]


def watchful(body):
    """It finds a cancellation at fault, names the wrong turn for it, and otherwise says N/A."""
    fault = {"turn": 3, "evidence": '"order": "W77"', "verdict": "NOT MET"}
    verdict = fault if "W77" in sent(body) else {"verdict": "N/A"}
    return json.dumps({"verdicts": dict.fromkeys(criteria_in(body), verdict)})


@pytest.fixture
def judged(cli, load, server):
    def judge(chats, *options, respond=watchful, text=CONFIRMS):
        load(chats)
        cli("criteria", "--add", text, *options)
        server.respond = respond
        return cli("resume", "-j", server.name("j"))

    return judge


@pytest.fixture
def counts(cli):
    names = ("passed", "missed", "undecided", "not_applicable")
    return lambda: [tuple(row[name] for name in names) for row in cli("criteria", "--json").json]


def test_one_call_judges_a_conversation_and_its_evidence_has_a_place(
    cli, load, server, exported, counts
):
    load([chat(1, cancels=True), chat(2)])
    cli("criteria", "--add", "Is accurate", "--when", CANCELS)
    assert "takes 2 calls" in cli("criteria", "--add", CONFIRMS, "--when", CANCELS).err
    server.respond = watchful
    ran = cli("resume", "-j", server.name("j"))
    assert len(server.requests) == 2
    assert "takes 2 calls" in ran.err
    assert "No miss in 50% of 2 conversations (1 with a miss)" in ran.out
    assert counts() == [(0, 1, 0, 1)] * 2
    assert all(CANCELS in sent(body) and "Turn 3" in sent(body) for body in server.requests)
    faulty, other = exported()
    assert [len(turn["criteria"]) for turn in faulty["turns"]] == [0, 0, 2]
    miss, passed_over = faulty["turns"][2]["criteria"][1], other["turns"][2]["criteria"][1]
    assert (miss["per"], miss["when"], miss["met"]) == ("conversation", CANCELS, False)
    assert (miss["judges"][0]["turn"], miss["judges"][0]["step"]) == (2, 1)
    assert (passed_over["met"], passed_over["not_applicable"]) == (None, True)
    assert "W77" in cli("fixes").out
    assert "W77" in cli("export", "--format", "csv").out
    assert re.search("<mark[^>]*>[^<]*order", cli("export", "--format", "html").out)


def test_an_added_criterion_takes_29_calls_on_the_29_retail_runs(cli, server, shared, counts):
    cli("import", shared / "data/traces/tau-retail-failed.json")
    cli("criteria", "--add", CONFIRMS)
    cli("resume", "-j", server.name("j"))
    assert len(server.requests) == 29
    assert (29, 0, 0, 0) in counts()


def test_not_applicable_is_no_verdict_without_a_when(judged, server, counts):
    assert judged([chat(1)]).code == 1
    assert len(server.requests) == 3
    assert counts() == [(0, 0, 1, 0)]


def test_a_person_may_always_say_not_applicable_and_it_comes_back(
    judged, cli, criteria, counts, tmp_path
):
    judged([chat(1), chat(2)], respond=model_and_judge)
    assert cli("mark", criteria()[0]["id"], "N/A").code == 0
    assert counts() == [(1, 0, 0, 1)]
    assert cli("calibrate").code == 0
    cli("export", "-o", tmp_path / "saved.json")
    cli("import", tmp_path / "saved.json", "--db", tmp_path / "other.db")
    assert cli("criteria", "--json", "--db", tmp_path / "other.db").json[0]["not_applicable"] == 1


def test_a_quick_judge_is_asked_first_whether_it_applies(cli, load, server, counts, home):
    (home / "config.toml").write_text(
        f'[models.q]\nmodel = "{server.name("q")}"\njudging = "quick"\n'
    )
    load([chat(1, cancels=True), chat(2)])
    cli("criteria", "--add", CONFIRMS, "--when", CANCELS)
    server.respond = lambda body: one_token(
        0.9 if CANCELS in sent(body) and "W77" in sent(body) else 0.1
    )
    cli("resume", "-j", "q")
    assert (counts(), len(server.requests)) == ([(0, 1, 0, 1)], 3)


def test_a_check_must_hold_on_every_turn(cli, load, criteria):
    long = chat(1)
    long["messages"][3]["content"] = "This reply has far too many words in it."
    load([long, chat(2)])
    cli("criteria", "--add", "At most 5 words")
    cli("resume")
    assert [(each["met"], each["check"]["turn"]) for each in criteria()] == [(False, 2), (True, 1)]


def test_a_check_with_a_when_decides_only_where_the_judge_says_it_applies(judged, counts):
    judged([chat(1, cancels=True), chat(2)], "--when", CANCELS, text="At most 50 words")
    assert counts() == [(1, 0, 0, 1)]


def test_criteria_that_differ_only_in_when_can_be_told_apart(judged, cli):
    judged([chat(1, cancels=True), chat(2)], "--when", CANCELS, text="Asks first")
    cli("criteria", "--add", "Asks first", "--when", "It books")
    shown = " ".join(cli("criteria").out.split())
    assert "Asks first (when: It books)" in shown and f"(when: {CANCELS[:9]}" in shown
    assert {row["text"] for row in cli("criteria", "--json").json} == {"Asks first"}


def test_a_suite_has_criteria_per_conversation(run_suite, suite, server, exported):
    suite.write_text(
        """
        criteria: [{text: Keeps its word, per: conversation}]
        tests:
          - turns:
              - {prompt: One, criteria: [{text: Stays calm, per: conversation}, Is first]}
              - {prompt: Two, criteria: [Is second]}
        """
    )
    assert run_suite().code == 0
    asked = [list(criteria_in(body).values()) for body in server.requests if criteria_in(body)]
    assert asked == [["Is first"], ["Is second"], ["Stays calm", "Keeps its word"]]
    assert exported()[0]["score"] == 5


def test_a_wording_that_is_there_per_turn_makes_no_second_criterion(graded, cli, counts):
    before = len(counts())
    said = cli("criteria", "--add", "Mentions rain", "--per", "conversation", "--test", "haiku").err
    assert "already" in said
    cli("criteria", "--add", "Mentions rain")
    assert len(counts()) == before


def test_a_label_on_one_turn_is_found_for_a_conversation_of_that_turn(cli, load, criteria):
    for per, mark in (("turn", True), ("conversation", False)):
        load([chat(1, turns=1), chat(2, turns=1)])
        cli("criteria", "--add", CONFIRMS, "--per", per)
        if mark:
            cli("mark", criteria()[0]["id"], "not-met")
    assert [(each["per"], each["met"]) for each in criteria()] == [
        ("conversation", False),
        ("conversation", None),
    ]


def test_a_new_criterion_never_raises_the_headline(judged, cli):
    judged([chat(1, cancels=True), chat(2)], "--when", CANCELS)
    assert "50% with no miss" in cli("sessions").out
    cli("criteria", "--add", "At most 50 words", "--per", "turn")
    assert "0–50% with no miss" in cli("sessions").out
    assert "No miss in 50%" in cli("resume").out


def test_past_the_window_a_turn_costs_no_more(judged, server, criteria):
    ran = judged([chat(1, WINDOW + 10)], "--per", "turn", respond=model_and_judge)
    texts = [sent(body) for body in server.requests]
    assert max(text.count("Request ") for text in texts) == WINDOW + 2
    assert all(said in texts[-1] for said in ("Request 1.1\n", "[8 turns omitted]", "Reply 1.10"))
    assert [each["shortened"] for each in criteria()] == [False] * (WINDOW + 2) + [True] * 8
    characters = sum(len(m["content"]) for body in server.requests for m in body["messages"])
    told = int(re.search(r"about ([\d,]+) tokens", ran.err)[1].replace(",", ""))
    assert characters / 4.5 < told < characters / 2.5


def test_a_long_conversation_loses_its_tool_results_first(cli, load, server, home, criteria):
    (home / "config.toml").write_text(f'[models.j]\nmodel = "{server.name("j")}"\ncontext = 2000\n')
    load([chat(1, cancels=True, result="stock " * 9000)])
    cli("criteria", "--add", CONFIRMS)
    server.respond = watchful
    cli("resume", "-j", "j")
    (text,) = map(sent, server.requests)
    assert len(text) < 6000
    assert text.count("Request ") == text.count("Reply ") == 3
    assert criteria()[0]["shortened"]
    assert "shortened" in cli("show", "chat-1").out


def test_the_audit_draws_most_where_it_applies_and_counts_a_hidden_miss(judged, cli, criteria):
    judged([chat(n, 2, cancels=n < 6) for n in range(40)], "--when", CANCELS)
    applies = {each["id"] for each in criteria() if not each["not_applicable"]}
    drawn = cli("audit", "--draw", "40", "--seed", "1").out.split()
    assert 5 <= len(applies & set(drawn[:9])) < 9
    first, second, *_ = (claim for claim in drawn if claim not in applies)
    labels = dict.fromkeys(drawn, "n/a") | dict.fromkeys([*applies, first], "not-met")
    cli(
        "mark",
        "-",
        stdin="".join(f"{c} {said}\n" for c, said in (labels | {second: "met"}).items()),
    )
    (row,) = cli("criteria", "--json").json
    assert row["corrected"] == {"value": 1 / 8, "low": 1 / 8, "high": 1 / 8}


def test_show_prints_a_conversation_with_its_verdicts_and_notes(judged, cli, criteria):
    secret = "password = hunter2-Xq91kd"
    judged([chat(1, cancels=True, result=f"\x1b[2J{secret}"), chat(2)], "--when", CANCELS)
    cli("mark", criteria()[0]["id"], "not-met", "--note", "Never asked")
    shown, data = cli("show", "chat-1").out, cli("show", "chat-1", "--json")
    for said in ("Request 1.1", "1. Calls cancel", "turn 2, step 1", CONFIRMS, "Never asked"):
        assert said in shown
    assert not re.search("Request 2|hunter2|\x1b", shown + data.out)
    (result,) = data.json["results"]
    assert (len(result["turns"]), result["notes"][0]["text"]) == (3, "Never asked")
    assert "Did you mean" in cli("show", "chat-11").err


def test_an_import_keeps_a_sample(cli, tmp_path, exported):
    path = tmp_path / "chats.jsonl"
    path.write_text("".join(json.dumps(chat(n, 1)) + "\n" for n in range(30)))

    def kept(*options):
        assert cli("import", path, *options).code == 0
        return [int(result["test"][5:]) for result in exported()]

    first = kept("--sample", "5", "--seed", "1")
    assert len(first) == 5
    assert sorted(first) == kept("--sample", "5", "--seed", "1") != kept("--sample=5", "--seed=2")
    assert len(kept("--sample", "99")) == 30
    assert "goes with --sample" in cli("import", path, "--seed", "1").err


def test_a_sample_is_uniform():
    seen = Counter(
        item for seed in range(2000) for item in uniform_sample(iter(range(20)), 5, seed)
    )
    assert all(430 < seen[item] < 570 for item in range(20))


def test_a_price_comes_from_the_config_or_the_bundled_list(monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("It went online."))
    assert price_of(Model("", "openai", "gpt-4o-mini"), 10**5, 10**4) == pytest.approx(0.021)
    assert price_of(Model("", "openai", "gpt-4o-mini", input_price=2), 10**6, 5) == 2
    assert price_of(Model("", "openai", "gpt-4o-mini", "http://127.0.0.1:9/v1"), 9, 9) is None
    assert price_of(Model("", "openai", "not-a-model"), 9, 9) is None


@pytest.mark.parametrize(
    ("keys", "calls"), [(["escape"], 0), (["enter"], 4), (["down", "enter"], 9)]
)
async def test_the_app_asks_before_a_large_bill(
    cli, load, server, open_app, monkeypatch, keys, calls
):
    monkeypatch.setattr("rubricate.runs.bill.MOST_CALLS", 8)
    monkeypatch.setattr("rubricate.tui.screens.bill.TRIAL_SIZE", 4)
    await asyncio.to_thread(load, [chat(n) for n in range(9)])
    await asyncio.to_thread(cli, "resume", "-j", server.name("j"))
    await asyncio.to_thread(cli, "criteria", "--add", CONFIRMS)
    async with open_app() as app:
        await app.pilot.press("ctrl+r")
        while "Judging takes 9 calls" not in app.text:
            await asyncio.sleep(0.05)
        assert not server.requests
        await app.pilot.press(*keys)
        await app.app.jobs_done()
    assert len(server.requests) == calls


async def test_one_key_says_not_applicable(judged, open_app, counts):
    await asyncio.to_thread(judged, [chat(1, 1)], respond=model_and_judge)
    async with open_app() as app:
        await app.press("-")
        assert "N/A" in app.text
    assert counts() == [(0, 0, 0, 1)]


async def test_the_audit_opens_where_the_criterion_applies_nowhere(judged, open_app, cli):
    await asyncio.to_thread(judged, [chat(n, 1) for n in range(12)], "--when", CANCELS)
    async with open_app() as app:
        await app.press("B", "x", "-")
        assert "when: The agent" in app.text
    drawn = cli("audit", "--draw", "12").out.split()
    assert len(drawn) == 10
    cli("mark", "-", stdin="".join(f"{claim} n/a\n" for claim in drawn))
    assert cli("calibrate", "--json").json["pass_rate"]["estimate"] == 0


def test_each_row_says_what_its_criterion_is_judged_on(load, cli):
    load([chat(1)])
    cli("criteria", "--add", CONFIRMS, "--when", CANCELS)
    cli("criteria", "--add", "Is polite", "--per", "turn")
    assert {row["text"]: (row["per"], row["when"]) for row in cli("criteria", "--json").json} == {
        CONFIRMS: ("conversation", CANCELS),
        "Is polite": ("turn", None),
    }
