"""Criteria, answers and judges are known by their content, and labels are found by it."""

import json
import sqlite3
from contextlib import closing

import pytest

from rubricate.core.records import AddedCriterion
from rubricate.core.suite import Criterion, Per
from rubricate.project.project import derived_tables
from rubricate.store import writes
from rubricate.store.database import Database
from tests.support.labelled import row
from tests.support.scripts import SUITE

COLLIDING = ("Mentions order 62792", "Mentions order 236844")


@pytest.fixture
def rates(cli):
    return lambda *session: {
        each["text"]: (each["passed"], each["missed"], each["undecided"])
        for each in cli("criteria", *session, "--json").json
    }


@pytest.fixture
def two_runs(run_suite, cli):
    """The ids of two sessions with the same answers, oldest first."""
    run_suite(), run_suite()
    return [each["id"] for each in reversed(cli("sessions", "--json").json)]


def test_a_final_stop_makes_no_new_criterion(load, cli, rates):
    load([row(1, {"j": True}, text="Is polite"), row(2, {"j": False}, text="is polite.")])
    assert rates() == {"Is polite": (1, 1, 0)}


def test_two_criteria_with_one_short_hash_keep_their_own_verdicts(load, cli, rates):
    assert len({Criterion(text).wording_id for text in COLLIDING}) == 1
    load([row(n, {"j": bool(n)}, text=text) for n, text in enumerate(COLLIDING)])
    assert rates() == {COLLIDING[0]: (0, 1, 0), COLLIDING[1]: (1, 0, 0)}
    assert len({each["id"] for each in cli("criteria", "--json").json}) == 2


def test_both_can_be_added_to_one_test_and_marked(load, cli, rates, criteria):
    load([row(1, {"j": True}), row(2, {"j": True})])
    for text in COLLIDING:
        cli("criteria", "--add", text)
    _, first, second = criteria()[:3]
    cli("mark", first["id"], "met")
    cli("mark", second["id"], "not-met")
    assert [rates()[text] for text in COLLIDING] == [(1, 0, 1), (0, 1, 1)]


@pytest.mark.parametrize("giver", [0, 1])
def test_a_label_is_found_in_earlier_and_later_sessions(two_runs, giver, cli, criteria, rates):
    given, taker = criteria(two_runs[giver])[0], two_runs[1 - giver]
    before = rates(taker)
    cli("mark", given["id"], "not-met" if given["met"] else "met")
    found = criteria(taker)[0]
    assert (found["met"], found["humans"][0]["how"]) == (not given["met"], "carried")
    assert rates(taker) == rates(two_runs[giver]) != before
    cli("mark", given["id"], "clear")
    assert (criteria(taker)[0]["humans"], rates(taker)) == ([], before)


def test_a_persons_word_in_a_session_outranks_the_one_found(two_runs, cli, criteria):
    for session, verdict in zip(two_runs, ("met", "not-met"), strict=True):
        cli("mark", criteria(session)[0]["id"], verdict)
    assert [criteria(session)[0]["met"] for session in two_runs] == [True, False]


def test_a_label_is_stored_once_until_its_session_is_deleted(two_runs, cli, criteria, home):
    cli("mark", criteria(two_runs[0])[0]["id"], "not-met")
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        assert db.execute("SELECT count(*) FROM opinions WHERE source = 'person'").fetchone() == (
            1,
        )
    cli("delete", two_runs[0], "--yes")
    assert criteria(two_runs[1])[0]["decided_by"] == "human"


def test_an_older_exports_figures_do_not_move(two_runs, cli, criteria, tmp_path):
    unlabelled = cli("export", two_runs[0]).json
    cli("mark", criteria(two_runs[1])[0]["id"], "not-met")
    other = ("--db", tmp_path / "other.db")
    for export in (unlabelled, cli("export", two_runs[1]).json):
        (tmp_path / "old.json").write_text(json.dumps(export | {"format": 2}))
        cli("import", tmp_path / "old.json", *other)
    assert criteria(two_runs[0], *other)[0]["humans"] == []


def test_a_saved_judge_keeps_its_record(graded, cli, criteria, server, suite, run_suite, tmp_path):
    for each in criteria():
        cli("mark", each["id"], "met")
    cli("judge", "-j", server.name("j"), "--save", saved := tmp_path / "fair.judge.yaml")
    suite.write_text(SUITE.replace("prompt: ", "prompt: Now "))
    run_suite("-j", saved, judges=())
    (judge,) = cli("calibrate", "--json").json["judges"]
    assert judge["name"] == "fair"
    assert judge["all_sessions"]["n"] > 0


@pytest.mark.parametrize("per", ["turn", "conversation"])
def test_adding_a_criterion_counts_as_grading_again_would(per, two_runs, cli, server, home):
    def derived():
        tables = ("result_tallies", "tallies", "verdicts", "criterion_versions")
        return [sorted(database.reader.rows(f"SELECT * FROM {t}"), key=repr) for t in tables]

    with closing(Database(home / "rubricate.db", derived_tables)) as database:
        added = AddedCriterion(criterion=Criterion("Is brief", -1, per=Per(per)), author="me")
        database.write_now(lambda db: writes.add_criteria(db, two_runs[0], [added]))
        counted = derived()
        database.write_now(writes.rebuild)
        assert counted == derived()


def test_a_migration_renews_the_fingerprints_of_later_turns(load, home):
    said = zip(("user", "assistant") * 2, ("Hi", "Hello", "Bye", "Goodbye"), strict=True)
    load([{"messages": [{"role": role, "content": text} for role, text in said]}])
    listing = "SELECT fingerprint FROM answers ORDER BY turn"
    with closing(Database(home / "rubricate.db", derived_tables)) as database:
        first, second = database.reader.column(listing)
        database.write_now(lambda db: db.rows("UPDATE answers SET fingerprint = 'old' WHERE turn"))
        database.write_now(writes.rebuild)
        assert database.reader.column(listing) == [first, second]
