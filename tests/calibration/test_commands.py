import json
import re
from contextlib import closing

import pytest
from pytest import approx

from rubricate.measure.measure import calibrate
from rubricate.measure.report import headline
from rubricate.project.project import Project
from rubricate.store import sessions
from tests.support.labelled import matrix, row
from tests.support.repository import THREE_ENGINES
from tests.support.scripts import criteria_in, verdicts


@pytest.fixture
def audit(cli, exported):
    """Draw, and mark each claim as `truth` says of its row's number."""

    def label(count, truth):
        numbers = {r["turns"][0]["criteria"][0]["id"]: int(r["test"][1:]) for r in exported()}
        drawn = cli("audit", "--draw", count, "--seed", 1).out.split()
        lines = (f"{claim} {'met' if truth(numbers[claim]) else 'not-met'}\n" for claim in drawn)
        assert cli("mark", "-", stdin="".join(lines)).code == 0
        return drawn

    return label


def test_the_report_leads_with_a_table_and_a_plain_sentence(load, cli, calibration, home):
    (home / "config.toml").write_text('grader = "first"')
    load(matrix(18, 3, 2, 7))
    header, figures, _, said, *_ = cli("calibrate").out.splitlines()
    assert header.split() == ["Judge", "Labels", "Accuracy", "κ", "Verdict"]
    assert figures.split()[:3] == ["j", "30", "83%"]
    assert said.startswith("This judge passes 3 in 10 answers that you fail")
    (judge,) = calibration()["judges"]
    assert [judge[cell] for cell in ("n", "tp", "fp", "fn", "tn")] == [30, 18, 3, 2, 7]
    assert (judge["accuracy"], judge["baseline"], judge["basis"]) == (
        approx(25 / 30),
        approx(2 / 3),
        "imported",
    )
    assert calibration()["pass_rate"]["estimate"] is None
    assert len(calibration()["disagreements"]) == 5


TIED = [row(n, {"j": True, "k": False}, {"first": n % 2 == 0}) for n in range(12)]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (matrix(9, 0, 0, 9, labelled=False), "no labels"),
        (matrix(2, 0, 0, 2), "too few"),
        (matrix(12, 0, 0, 0), "every label is the same"),
        (TIED, "no labels"),
    ],
)
def test_an_undefined_figure_is_null_with_a_reason(load, cli, calibration, rows, reason):
    load(rows)
    panel = calibration()["panel"]
    assert (panel["kappa"], reason in panel["reason"]) == (None, True)
    assert not re.search(r"\bnan\b", cli("calibrate").out, re.IGNORECASE)


def test_only_the_audits_own_labels_enter_the_estimate(load, cli, audit, calibration, criteria):
    load(matrix(100, 0, 0, 100, labelled=False))
    drawn = audit(40, lambda number: number < 80)
    before = calibration()["pass_rate"]
    assert (before["judged"], before["audited"]) == (0.5, 40)
    assert before["low"] < 0.4 < before["high"]
    cli("mark", "-", stdin="".join(f"{criterion['id']} met\n" for criterion in criteria()))
    assert calibration()["pass_rate"] == before
    again = audit(500, lambda number: number < 80)
    assert (len(again), set(again) & set(drawn)) == (160, set())
    assert [calibration()["pass_rate"][key] for key in ("low", "estimate", "high")] == [0.4] * 3


def test_a_seed_draws_the_same_criteria_from_the_same_data(load, cli):
    def drawn():
        load(matrix(50, 0, 0, 50, labelled=False))
        return [q["prompt"] for q in cli("audit", "--draw", 20, "--seed", 7, "--json").json]

    assert drawn() == drawn()


def test_audit_labels_are_weighted_by_their_stratum(load, audit, calibration):
    load([row(n, {"j": True, "k": True, "l": n >= 60}) for n in range(240)])
    audit(60, lambda number: number >= 60)
    panel = calibration()["panel"]
    assert (panel["basis"], panel["n"], panel["accuracy"]) == ("audit", 60, approx(0.75))


def test_judging_again_moves_no_stratum_and_a_draw_repeats_until_marked(load, cli, server):
    load(matrix(15, 0, 0, 15, labelled=False))
    first = cli("audit", "--draw", 10).out
    cli("judge", "-j", server.name("k"), "-j", server.name("l"))
    assert cli("audit", "--draw", 10).out == first
    assert "verdict" not in cli("audit", "--draw", 2, "--json").out


async def test_the_audit_screen_is_blind_and_narrows(load, open_app, calibration):
    load(matrix(40, 0, 0, 40, labelled=False))
    async with open_app(size=(80, 24)) as app:
        await app.press(">", "B")
        assert not re.search("judge|passed|score|✓|✗", app.text)
        await app.press(*"m" * 13, "u")
        assert "from 12 labels" in app.text
        assert "more for ±5 points" in app.text
        assert calibration()["panel"]["n"] == 12


async def test_a_bulk_accept_is_not_agreement(load, open_app, calibration):
    load(matrix(6, 0, 0, 6, labelled=False))
    async with open_app() as app:
        await app.press(*">" * 11, "a")
        assert calibration()["panel"]["n"] == 1


async def test_a_disagreement_is_one_key_from_its_answer(load, open_app):
    load(matrix(6, 0, 1, 6))
    async with open_app(size=(80, 24)) as app:
        await app.press("J")
        await app.press("enter")
        assert "Answer 6" in app.text


def test_a_judges_record_is_pooled_and_a_carried_label_counts_once(
    run_suite, cli, criteria, server, calibration
):
    def label_all():
        cli("mark", "-", stdin="".join(f"{criterion['id']} met\n" for criterion in criteria()))

    run_suite()
    label_all()
    run_suite()
    server.respond = lambda body: verdicts(body) if criteria_in(body) else "Other words"
    run_suite()
    label_all()
    (judge,) = calibration()["judges"]
    assert (judge["n"], judge["all_sessions"]["n"], judge["basis"]) == (5, 10, "picked")


def test_a_trial_logs_its_progress_and_then_leads_with_its_finding(load, cli, server, monkeypatch):
    monkeypatch.setattr("rubricate.cli.jobs._LOG_SECONDS", 0)
    load(matrix(6, 0, 0, 6))
    ran = cli("judge", "-j", server.name("k"), "--labelled", "--headless")
    assert len(set(re.findall(r"(\d+)/12 answers judged", ran.err))) > 1
    lines = ran.out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["Judge", "j", "openai:k"]
    assert len(lines) < 10


def test_a_new_prompt_is_a_new_judge_tried_on_labelled_answers_without_a_vote(
    load, cli, server, calibration, criteria, tmp_path
):
    load(matrix(6, 0, 0, 6) + [row(99, {"j": False})])  # noqa: RUF005
    (tmp_path / "strict.md").write_text("Be strict.")
    cli("judge", "-j", server.name("k"), "--labelled")
    cli("judge", "-j", server.name("k"), "--labelled", "--prompt", tmp_path / "strict.md")
    judges = calibration()["judges"]
    assert len(server.requests) == 24
    assert (judges[0]["name"], len({judge["version"] for judge in judges})) == ("j", 3)
    assert judges[1]["seconds"] > 0
    assert {len(criterion["judges"]) for criterion in criteria()} == {1}


@pytest.mark.parametrize(
    ("teachable", "outcome"),
    [(True, "closer to the labels that you picked"), (False, "no measurable gain.")],
)
def test_no_label_leaks_into_its_own_evaluation(load, cli, server, exported, teachable, outcome):
    rows = [row(n, {"j": True}) for n in range(14)]
    load([*rows, rows[0] | {"id": "twin", "model": "other"}])
    for result in exported():
        turn = result["turns"][0]
        cli(
            "mark",
            turn["criteria"][0]["id"],
            "not-met",
            "--note",
            f"<secret of {turn['response']}>",
        )
    server.respond = lambda body: verdicts(
        body, lambda _: not (teachable and "secret" in str(body))
    )
    ran = cli("judge", "-j", server.name("k"), "--learn")
    taught = [m for r in server.requests if "secret" in (m := r["messages"][-1]["content"])]
    assert len(taught) == 15
    for message in taught:
        judged = re.search(r"<answer-\w+>\n(.*)\n", message)[1]
        assert f"<secret of {judged}>" not in message
        assert f"Answer: {judged}\n" not in message
    assert f"+learned: {outcome}" in ran.out


def test_each_review_engine_has_a_precision_once_there_are_labels_enough(review, cli, calibration):
    for _ in range(5):
        review(THREE_ENGINES)
        for finding in cli("fixes", "--json").json:
            cli("mark", finding["id"], "not-met" if finding["suppressed"] else "met")
    assert [engine["precision"] for engine in calibration()["engines"]] == [1, None, 0.5]


def test_a_row_may_have_a_json_answer_or_no_criteria(load, exported):
    load([row(1, {"j": True}) | lack for lack in ({}, {"response": []}, {"criteria": []})])
    assert [(each["turns"][0]["response"], each["score"]) for each in exported()] == [
        ("Answer 1", 5),
        ("[]", 5),
        ("Answer 1", None),
    ]


def test_a_bad_row_is_named_and_nothing_is_stored(load, cli):
    bad = {"criteria": [{"text": "x", "humans": {"a": "maybe"}}]}
    ran = load([row(1, {"j": True}), row(2, {"j": True}) | bad])
    assert (ran.code, "line 2" in ran.err, cli("sessions", "--json").json) == (2, True, [])


def test_nq301_gives_the_reference_figures(cli, shared, calibration):
    cli("import", shared / "data/labelled/nq301.jsonl")
    report = calibration()
    judge = next(judge for judge in report["judges"] if judge["name"] == "gpt-4")
    people = report["people"][0]
    cells = ("n", "tp", "fp", "fn", "tn", "accuracy", "kappa")
    assert [judge[c] for c in cells] == approx([1487, 679, 89, 137, 582, 0.8480, 0.6951], abs=1e-4)
    assert [people[c] for c in cells] == approx([1483, 714, 86, 109, 574, 0.8685, 0.7347], abs=1e-4)


def test_ttcws_judges_are_called_untrustworthy(cli, shared, calibration):
    cli("import", shared / "data/labelled/ttcw.jsonl")
    judges = {judge["name"]: judge for judge in calibration()["judges"]}
    assert [judges["gpt4"][c] for c in ("n", "accuracy", "kappa")] == approx(
        [504, 0.339, 0.061], abs=1e-3
    )
    assert {judge["trust"] for judge in judges.values()} == {"untrustworthy"}
    assert "untrustworthy" in cli("calibrate").out.splitlines()[1]


def test_labels_picked_from_a_large_draw_wait_for_the_draws_before_them(load, cli, calibration):
    load(matrix(100, 0, 0, 100, labelled=False))
    drawn = cli("audit", "--draw", 100).out.split()

    def mark(claims):
        cli("mark", "-", stdin="".join(f"{claim} met\n" for claim in claims))
        return calibration()["pass_rate"]

    assert mark(drawn[3::2])["estimate"] is None
    assert "skipped draws are answered: 49 labels" in cli("calibrate").out
    assert mark(drawn[2::2])["audited"] == 98


def test_a_draw_on_which_graders_tie_is_not_asked_again(load, cli, calibration, tmp_path):
    load(matrix(10, 0, 0, 10, labelled=False))
    copy, theirs = tmp_path / "copy.json", ("--db", tmp_path / "theirs.db")
    cli("export", "-o", copy)
    cli("import", copy, *theirs)
    claim = cli("audit", "--draw", 1).out.strip()
    assert cli("audit", "--draw", 1, *theirs).out.strip() == claim
    cli("mark", claim, "met", "--grader", "first")
    cli("mark", claim, "not-met", "--grader", "second", *theirs)
    cli("export", "-o", copy, *theirs)
    cli("import", copy)
    assert cli("audit", "--draw", 1).out.strip() != claim
    assert calibration()["pass_rate"]["audited"] == 0


def test_a_drawn_question_has_its_whole_conversation_and_the_seed_is_final(graded, cli):
    drawn = cli("audit", "--draw", 9, "--json", "--seed", 1).json
    (last,) = (question for question in drawn if question["criterion"] == "Recalls the word")
    assert [message["role"] for message in last["messages"]] == ["user", "assistant", "user"]
    assert "began with the seed 1" in cli("audit", "--seed", 2).err


@pytest.mark.parametrize("changed", [None, "system", "earlier answer"])
def test_a_label_carries_only_within_the_same_conversation(
    run_suite, cli, server, suite, criteria, changed
):
    def run(system, earlier):
        turns = "[{prompt: Pick}, {prompt: Which, criteria: [Repeats its number]}]"
        suite.write_text(f"tests: [{{system: {system}, turns: {turns}}}]")
        server.respond = lambda body: "7" if "Which" in str(body) else earlier
        run_suite(judges=())

    run("English", "7")
    cli("mark", criteria()[0]["id"], "met")
    run("French" if changed == "system" else "English", "3" if changed == "earlier answer" else "7")
    assert criteria()[0]["met"] is (None if changed else True)


def test_a_judge_that_overlooks_a_fault_is_called_lenient(run_suite, cli, criteria, tmp_path):
    faults = [
        {"prompt": f"{n}", "criteria": [{"text": "Has thunder", "weight": -2}]} for n in range(10)
    ]
    (tmp_path / "faults.yaml").write_text(json.dumps({"tests": faults}))
    run_suite(path=tmp_path / "faults.yaml")
    cli("mark", "-", stdin="".join(f"{c['id']} met\n" for c in criteria()))
    report = cli("calibrate", "--json").json
    assert report["summary"] == "This judge passes 100% of the answers that you fail."
    assert (report["panel"]["fn"], report["panel"]["fails_a_hit"]) == (10, None)


@pytest.mark.parametrize(("reader", "graders"), [("first", "you"), ("second", "people")])
def test_another_graders_labels_are_not_called_yours(load, reader, graders):
    load(matrix(18, 3, 2, 7))
    with closing(Project().db) as database:
        said = headline(calibrate(database.reader, sessions.find(database.reader), reader=reader))
    assert said.startswith(f"This judge passes 3 in 10 answers that {graders} fail")
