import asyncio
from contextlib import closing

import pytest

from rubricate.core.suite import Criterion
from rubricate.grading.rates import Outcomes, rate_text
from rubricate.project.project import Project
from rubricate.render.lines import plain_text
from rubricate.rubric.table_lines import header
from tests.support.scripts import SUITE, criteria_in


@pytest.fixture
def table(cli):
    def rows():
        listed = cli("criteria", "--json").json
        return [(r["text"], r["passed"], r["missed"], r["undecided"]) for r in listed]

    return rows


def answered(server):
    return sum(not criteria_in(body) for body in server.requests)


def test_the_table_has_a_row_for_each_criterion_and_candidate(run_suite, cli, server):
    run_suite("--repeat", "2", models=("a", "b"))
    rows = cli("criteria", "--json").json
    assert len(rows) == 10
    assert [(r["text"], r["model"], r["passed"], r["missed"], r["rate"]) for r in rows[:3]] == [
        ("Mentions thunder", server.name("a"), 0, 2, 0),
        ("Mentions thunder", server.name("b"), 0, 2, 0),
        ("Mentions rain", server.name("a"), 2, 0, 1),
    ]
    for arguments in (["criteria"], ["export", "--format=markdown"], ["export", "--format=html"]):
        heading = "Criteria that fail most" if "export" in arguments else "Criteria, worst first"
        shown = cli(*arguments).out.partition(heading)[2]
        assert 0 < shown.index("Mentions thunder") < shown.index("Mentions rain")


def test_an_added_criterion_is_judged_on_the_stored_answers(graded, cli, server, criteria, table):
    cli("mark", criteria()[1]["id"], "met")
    before = criteria()
    assert "Added to 2 tests" in cli("criteria", "--add", "Names thunder", "--weight", "2").err
    assert table()[0] == ("Names thunder", 0, 0, 2)
    assert cli("resume").code == 0
    assert table()[0] == ("Names thunder", 0, 2, 0)
    assert [each for each in criteria() if each["weight"] == 1] == before
    assert answered(server) == 3
    assert "already" in cli("criteria", "--add", " Names   thunder").err


def test_an_added_criterion_can_be_an_exact_check_on_some_tests(run_suite, cli, table):
    run_suite(judges=())
    assert "-j JUDGE" in cli("criteria", "--add", "Is calm", "--test", "haiku").err
    assert "-j JUDGE" not in cli("criteria", "--add", "At most 5 words", "--category", "talk").err
    cli("criteria", "--add", "At most 50 words", "--test", "haiku")
    cli("resume")
    assert (table()[0], table()[-1]) == (
        ("At most 5 words", 0, 1, 0),
        ("At most 50 words", 1, 0, 0),
    )


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--add", " "], "is empty"),
        (["--add", "x", "--weight", "nan"], "A weight is a number"),
        (["--add", "x", "--weight", "inf"], "A weight is a number"),
        (["--add", "x", "--test", "haku"], "Did you mean 'haiku'?"),
        (["--add", "x", "--category", "Maths"], "It has Poems, Talk."),
        (["--add", "x", "--category", "Talk", "--test", "chat"], "not both"),
        (["--weight", "2"], "go with --add"),
    ],
)
def test_a_bad_criterion_changes_nothing(graded, cli, table, options, said):
    before, ran = table(), cli("criteria", *options)
    assert (ran.code, table()) == (2, before)
    assert said in ran.err


def test_adding_that_is_cancelled_stores_nothing(graded, table):
    def give_up(share):
        raise InterruptedError

    before = table()
    with closing(Project()) as project, pytest.raises(InterruptedError):
        asyncio.run(project.session().criteria.add(Criterion("x"), progress=give_up))
    assert table() == before


def test_resume_tells_of_a_changed_suite_and_takes_its_criteria(graded, cli, suite, server, table):
    assert "changed" not in cli("resume").err
    edited = SUITE.replace("- Mentions rain", "- Has thunder\n      - Mentions rain")
    suite.write_text("criteria: [Is kind]\n" + edited.replace("quince", "pear"))
    before, told = table(), cli("resume").err
    assert "small.yaml has changed" in told
    assert "2 new criteria" in told
    assert "prompts changed in 1 test" in told
    assert table() == before
    assert "Took 2 new criteria" in cli("resume", "--new-criteria").err
    assert set(table()) - set(before) == {("Has thunder", 0, 1, 0), ("Is kind", 1, 0, 0)}
    assert "new criteri" not in cli("resume").err
    assert answered(server) == 3


def test_a_broken_or_missing_suite_stops_only_taking_from_it(graded, cli, suite):
    suite.write_text("tests: [")
    assert [cli("resume", *more).code for more in ([], ["--new-criteria"])] == [0, 2]
    suite.unlink()
    assert cli("resume").code == 0
    assert "no longer there" in cli("resume", "--new-criteria").err


@pytest.mark.parametrize(
    ("counts", "shown"),
    [
        (Outcomes(999, 1), "99%"),
        (Outcomes(1, 999), "1%"),
        (Outcomes(0, 3, 40), "0–93%"),
        (Outcomes(3), "100%"),
        (Outcomes(0, 0, 2), "–"),
    ],
)
def test_a_rate_is_never_rounded_to_all_or_none(counts, shown):
    assert rate_text(counts) == shown


def test_a_judge_named_after_an_import_ties_no_imported_verdict(load, cli, server, table):
    criterion = {"text": "Mentions thunder", "judges": {"theirs": True}}
    assert load([{"prompt": "Weather?", "response": "Thunder.", "criteria": [criterion]}]).code == 0
    cli("criteria", "--add", "Is brief")
    assert cli("resume", "-j", server.name("ours")).code == 0
    assert table() == [("Mentions thunder", 1, 0, 0), ("Is brief", 1, 0, 0)]


def test_a_dropped_models_stored_answers_are_judged_too(run_suite, cli, server, table):
    run_suite(models=("a", "b"))
    cli("criteria", "--add", "Has thunder", "--test", "haiku")
    assert cli("resume", "--drop", server.name("b")).code == 0
    assert table().count(("Has thunder", 0, 1, 0)) == 2


def test_resume_says_when_there_is_no_judge_for_an_added_criterion(run_suite, cli):
    run_suite(judges=())
    cli("criteria", "--add", "Is calm")
    assert "resume -j JUDGE" in cli("resume").err


def test_narrow_columns_keep_the_candidates_apart():
    labels = {name: name for name in ("ollama:llama3.2-large", "ollama:llama3.2-small")}
    assert plain_text(header(labels, 78, audited=False)).split()[1:3] == ["…large", "…small"]


def test_a_new_situation_makes_a_new_criterion_and_a_new_passage_a_new_test(cli, run_suite, suite):
    tests = "tests:\n- {id: a, prompt: Hi, criteria: [%s]}\n- {id: b, prompt: Ho, context: [%s]}\n"
    suite.write_text(tests % ("Is kind, Asks first", "Old"))
    run_suite()
    more = "Is kind., {text: Asks first, when: It pays}, {text: Asks first, when: It cancels}"
    suite.write_text(tests % (more, "New"))
    assert "The prompts changed in 1 test" in cli("resume").err
    assert "Took 2 new criteria" in cli("resume", "--new-criteria").err
    whens = [row["when"] for row in cli("criteria", "--json").json]
    assert sorted(whens, key=str) == ["It cancels", "It pays", None, None]
