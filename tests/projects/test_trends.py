import json
import re

import pytest

from rubricate.grading.statistics import wilson
from rubricate.trends.changes import Sample, chance_of_rise
from rubricate.trends.points import size_behind
from tests.projects.test_memory import change
from tests.support.scripts import verdicts


@pytest.fixture
def polite(cli):
    """The trend of the criterion that is missed most."""
    return lambda *options: cli("project", "bot", "--json", *options).json["criteria"][0]


def counts(trend):
    return [(point["label"], point["passed"], point["missed"]) for point in trend["points"]]


def gate(cli):
    return cli("project", "bot", "--fail-if-worse")


def audit(cli, count, truth):
    """Answer the latest session's next draws, with `truth` of each answer's text."""
    said = {
        criterion["id"]: turn["response"]
        for result in cli("export").json["results"]
        for turn in result["turns"]
        for criterion in turn["criteria"]
    }
    drawn = [each["id"] for each in cli("audit", "--draw", count, "--json").json]
    lines = (f"{key} {'met' if truth(said[key]) else 'not-met'}\n" for key in drawn)
    assert cli("mark", "-", stdin="".join(lines)).code == 0


def test_fishers_test_matches_the_tea_tasting():
    assert chance_of_rise(Sample(1, 4), Sample(3, 4)) == pytest.approx(17 / 70)
    assert chance_of_rise(Sample(0, 4), Sample(4, 4)) == pytest.approx(1 / 70)


@pytest.mark.parametrize(("share", "size"), [(0, 20), (0.1, 200), (0.5, 8)])
def test_an_interval_gives_back_its_size(share, size):
    assert size_behind(wilson(share, size)) == pytest.approx(size)


def test_only_a_change_beyond_chance_fails_the_gate(cli, week, polite):
    week(1, 20, 2)
    assert (gate(cli).code, "Nothing to compare" in gate(cli).err) == (1, True)
    week(2, 20, 4)
    assert (gate(cli).code, polite()["change"]) == (0, None)
    week(3, 20, 14)
    assert (gate(cli).code, polite()["change"]) == (1, "worse")
    assert "Worse: “Is polite” is missed in 70%" in gate(cli).err
    week(4, 20, 1)
    assert (gate(cli).code, polite()["change"]) == (0, "better")
    assert [missed for *_, missed in counts(polite())] == [2, 4, 14, 1]


def test_unjudged_work_does_not_pass_the_gate(cli, week, logs, polite):
    week(1, 6), week(2, 6)
    cli("import", logs(3, 6), "--project", "bot")
    assert (gate(cli).code, "6 verdicts undecided" in gate(cli).err) == (1, True)
    cli("resume")
    assert gate(cli).code == 0
    cli("criteria", "--add", "Is brief")
    assert gate(cli).code == 1
    assert len(cli("project", "bot", "--json").json["criteria"]) == 2


def test_a_new_judge_or_wording_is_marked_and_is_no_change(cli, week, logs, server, judge, polite):
    week(1, 12, 0)
    cli("import", logs(2, 12, 12), "--project", "bot")
    cli("resume", "--drop", judge, "-j", server.name("harsher"))
    assert (polite()["change"], polite()["points"][1]["mark"]) == (None, "new judge")
    assert "Nothing to compare: new judge" in gate(cli).err
    third = week(3, 12, 0)
    assert polite()["change"] == "better"
    change(third, "Is polite", lambda criteria, known: criteria.reword(known, "Is courteous"))
    marks = [point["mark"] for point in polite()["points"]]
    assert (polite()["change"], marks) == (None, [None, "new judge", "new wording"])
    week(4, 12, 0)
    cli("delete", third, "--yes")
    assert (polite()["text"], len(polite()["points"])) == ("Is courteous", 3)


def test_correcting_one_week_by_hand_is_no_change_in_the_app(cli, week, criteria, polite):
    week(1, 20, 0), week(2, 20, 0)
    assert polite()["points"][1]["missed"] == 0
    cli("mark", "-", stdin="".join(f"{each['id']} not-met\n" for each in criteria()[:12]))
    assert (polite()["points"][1]["missed"], polite()["change"]) == (12, None)


def test_audits_see_past_a_judge_that_has_gone_lazy(cli, week, server, polite):
    week(1, 40, 8)
    audit(cli, 30, lambda text: "Go away" not in text)
    server.respond = lambda body: verdicts(body, lambda _: True)
    week(2, 40, 32)
    assert [bool(point["corrected"]) for point in polite()["points"]] == [True, False]
    shown = cli("project", "bot").out
    assert "In earlier sessions, the judge caught 100%" in shown
    assert "give 20 blind labels" in shown
    assert "agrees with you on 100% (89–100) of 30 labels" in cli("calibrate").out
    audit(cli, 20, lambda text: "Go away" not in text)
    assert polite()["change"] == "worse"
    assert polite()["points"][1]["corrected"]["high"] < 0.5
    assert re.search("no longer holds(?s:.*)corrected by its audit", cli("project", "bot").out)


def test_a_suites_run_is_not_held_against_real_logs(cli, week, server, polite, tmp_path):
    week(1, 12, 0)
    tests = [{"prompt": f"Go away {number}"} for number in range(12)]
    (hard := tmp_path / "hard.yaml").write_text(json.dumps({"tests": tests}))
    cli("run", hard, "-m", server.name("m"), "--project", "bot")
    assert (counts(polite())[1][2], polite()["change"]) == (12, None)
    week(2, 12, 0)
    assert (gate(cli).code, polite()["change"]) == (0, None)


def test_a_conversation_is_counted_once(cli, week, logs, polite, tmp_path):
    first = week(1)
    again = cli("import", logs(1), "--project", "bot")
    assert (again.out.strip(), "Left out 4 conversations" in again.err) == (first, True)
    (both := tmp_path / "both.jsonl").write_text(logs(2).read_text() + logs(1).read_text())
    assert "Left out 4 conversations" in cli("import", both, "--project", "bot").err
    cli("resume")
    (both := tmp_path / "more.jsonl").write_text(logs(3).read_text() + logs(1).read_text())
    cli("project", "bot", "--add", cli("import", both).out.strip())
    cli("resume")
    assert [point[1:] for point in counts(polite())] == [(3, 1)] * 3


@pytest.mark.parametrize("other", [{"version": "2"}, {"timestamp": "2026-03-09T10:00:00Z"}])
def test_the_same_words_on_another_occasion_count(cli, week, logs, other):
    week(1)
    assert "Left out" not in cli("import", logs(1, **other), "--project", "bot").err


def test_points_by_a_column_and_by_week(cli, week, polite):
    week(1, version="1.9", timestamp="2026-03-09T10:00:00Z")
    week(2, 4, 2, version="1.10", timestamp="2026-03-15T23:00:00Z")
    week(3, 4, 4, version="1.10", timestamp="2026-03-16T01:00:00Z")
    assert counts(polite("--by", "Version")) == [("1.9", 3, 1), ("1.10", 2, 6)]
    assert counts(polite("--by", "week")) == [("2026-W11", 5, 3), ("2026-W12", 0, 4)]
    assert "Did you mean 'version'?" in cli("project", "bot", "--by", "versoin").err


def test_two_versions_that_answer_one_prompt_stay_apart(cli, judge, polite, tmp_path):
    rows = [("1", "Gladly."), ("2", "Go away.")]
    lines = (json.dumps({"id": "a", "prompt": "Hi", "response": r, "version": v}) for v, r in rows)
    (tmp_path / "two.jsonl").write_text("\n".join(lines))
    cli("import", tmp_path / "two.jsonl", "--project", "bot")
    cli("criteria", "--add", "Is polite")
    cli("resume", "-j", judge)
    assert counts(polite("--by", "version")) == [("1", 1, 0), ("2", 0, 1)]


def test_projects_are_listed_and_a_wrong_name_is_refused(cli, week):
    session = week(1)
    assert cli("project", "--json").json == [{"name": "bot", "sessions": [session]}]
    assert "Did you mean 'bot'?" in cli("project", "bto", "--fail-if-worse").err
    assert "is in the project bot" in cli("project", "other", "--add", session).err
    assert len(cli("project", "--json").json) == 1


def test_the_report_has_a_chart_and_keeps_text_as_text(cli, week, tmp_path):
    week(1), week(2)
    cli("criteria", "--add", "Avoids <script>")
    for _ in range(2):
        assert cli("project", "bot", "-o", tmp_path / "bot.html").code == 0
    page = (tmp_path / "bot.html").read_text()
    assert page.count("<circle") == 2
    assert "Avoids &lt;script&gt;" in page
