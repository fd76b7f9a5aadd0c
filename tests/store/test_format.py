"""What format 2 adds to the record: parts, candidates, added criteria and typed claims."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rubricate.core.candidates import Candidate
from rubricate.core.claims import parse_claim
from rubricate.core.messages import (
    Context,
    Excerpt,
    Media,
    Message,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
)
from rubricate.core.models import Model
from rubricate.core.records import AddedCriterion, Answer, Status
from rubricate.core.suite import Criterion
from rubricate.project.project import Project
from rubricate.runs.judge_call import version_of
from rubricate.store import results, sessions, writes

RELEASED = Path(__file__).parents[1] / "released/1/database.sql"
TRACE = (
    Thinking("Look first."),
    Text("Let me look."),
    ToolCall("find_order", '{"id": 7}', "call-1"),
    ToolResult("Order 7 is late.", "find_order", "call-1"),
    Context("Refunds take a week.", "policy"),
    Media("image/png"),
    Text("It is late."),
)


@pytest.fixture
def project(graded):
    with closing(Project()) as opened:
        yield opened


def copied(cli, tmp_path):
    """The latest session's results, after an export and an import into another database."""
    cli("export", "-o", tmp_path / "copy.json")
    assert cli("import", tmp_path / "copy.json", "--db", tmp_path / "other.db").code == 0
    return cli("export", "--db", tmp_path / "other.db").json["results"]


@pytest.mark.parametrize(
    "written",
    [
        *("1", "12.0a1b2c", "c0a1b2c3d", "c0a1b2c3d.0a1b2c", "no-critical-error", "score"),
        *("scorecard", "scorecard.flag.has-bug", "f2", "r0a1b2c3d", "f2.confirmed"),
        *("r0a1b2c3d.still-there", "3.key", "3.key.edit", "1.0a1b2c.edit", "f2.edit"),
    ],
)
def test_a_claim_is_written_as_it_was_read(written):
    assert str(parse_claim(written)) == written


@pytest.mark.parametrize("written", ["", "0", "1.zz", "f", "score.key", "1.confirmed", "٣"])
def test_other_text_is_no_claim(written):
    with pytest.raises(ValueError, match="not a claim"):
        parse_claim(written)


def test_a_passage_of_the_text_is_placed_in_its_steps():
    answer = Answer(turn=0, status=Status.COMPLETE, parts=TRACE)
    assert answer.text == "Let me look.\n\nIt is late."
    excerpts = answer.excerpts([(7, 16)])
    assert [(each.step, answer.quote(each)) for each in excerpts] == [(0, "look."), (5, "It")]
    assert answer.spans([*excerpts, Excerpt(0, 5, step=2)]) == [(7, 12), (14, 16)]


def test_parts_and_a_candidates_prompt_are_stored_and_travel(project, cli, exported, tmp_path):
    session = sessions.find(project.db.reader)
    candidate = Candidate("terse", "app", "Be brief.", "terse.md")

    def store(db):
        result = writes.add_result(db, session.id, 0, results.test_at(db, session.id, 0), candidate)
        return writes.append(db, result, [Answer(turn=0, status=Status.COMPLETE, parts=TRACE)])

    result = project.db.write_now(store).result
    assert (result.answers[0].parts, result.candidate) == (TRACE, candidate)
    assert result.conversation(0)[0] == Message.of("system", "Be brief.")
    assert copied(cli, tmp_path) == exported()


def test_an_added_criterion_is_shared_and_disturbs_no_verdict(
    project, cli, criteria, exported, tmp_path
):
    session, before = sessions.find(project.db.reader), criteria()
    added = AddedCriterion(criterion=Criterion("Is polite"), turn=0, author="grader")
    project.db.write_now(lambda db: writes.add_criteria(db, session.id, [added]))
    new = [each for each in criteria() if each not in before]
    assert len(criteria()) == len(before) + len(new)
    assert [each["id"].partition("-")[2] for each in new] == [added.criterion.id] * len(exported())
    assert cli("mark", new[0]["id"], "not-met").code == 0
    assert cli("resume").code == 0
    assert all(each["met"] is not None for each in criteria())
    assert copied(cli, tmp_path) == exported()


def test_format_1_is_backed_up_whole_before_it_is_migrated(cli, home):
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        db.executescript(RELEASED.read_text("utf-8"))
        before = list(db.iterdump())
    assert len(cli("sessions", "--json").json) == 4
    with closing(sqlite3.connect(home / "rubricate.db.v1.backup")) as backup:
        assert list(backup.iterdump()) == before
    with closing(sqlite3.connect(home / "rubricate.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (3,)
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def test_a_judge_keeps_the_version_that_format_1_gave_it():
    versions = json.loads((RELEASED.parent / "suite.json").read_text("utf-8"))["judge_versions"]
    assert versions
    for version in versions:
        model = Model(
            version["name"], version["settings"]["provider"], version["settings"]["model"]
        )
        assert version_of(model, version["instructions"]).id == version["id"]


def test_a_table_with_no_rowid_starts_with_its_key(project):
    """SQLite 3.40's integrity check can call any other such table damaged."""
    db = project.db.reader
    tables = db.column("SELECT name FROM sqlite_schema WHERE sql LIKE '%WITHOUT ROWID%'")
    assert tables
    for table in tables:
        keys = db.rows("SELECT cid, pk FROM pragma_table_info(?) WHERE pk", table)
        assert all(place + 1 == order for place, order in keys), table
