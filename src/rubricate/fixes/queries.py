"""Holds the SQL for finding a session's findings without loading it."""

from collections.abc import Sequence
from typing import NamedTuple

from rubricate.core.claims import FailureClaim
from rubricate.core.codec import dump, load
from rubricate.core.findings import Verification
from rubricate.core.suite import CriterionRef
from rubricate.store.connection import Connection


def with_findings(db: Connection, session_id: str) -> list[tuple[str, int]]:
    """List the id and position of each result that has a miss or an amended criterion."""
    return db.rows(
        "SELECT id, position FROM results JOIN result_tallies ON result_id = id "
        "WHERE session_id = ?1 "
        "AND (missed OR position IN (SELECT position FROM amendments WHERE session_id = ?1)) "
        "ORDER BY position, results.rowid",
        session_id,
    )


class MissRow(NamedTuple):
    criterion_id: str
    system_file: str | None
    result_id: str
    claim_id: str
    position: int
    test: str
    model: str
    reviewed: bool
    split: bool


class CriterionRow(NamedTuple):
    """Describes one criterion, under one system prompt."""

    criterion_id: str
    system_file: str | None
    wording: str
    unwanted: bool
    tests: int
    passing_tests: int


_VERDICTS = (
    "results CROSS JOIN verdicts ON result_id = results.id JOIN candidates "
    "ON candidates.session_id = results.session_id AND name = results.model"
)


def missed(db: Connection, session_id: str) -> list[MissRow]:
    rows = db.rows(
        "SELECT criterion_id, system_file, result_id, claim_id, results.position, tests.id, name, "
        f"person IS NOT NULL, split FROM {_VERDICTS} JOIN tests "
        "ON tests.session_id = results.session_id AND tests.position = results.position "
        "WHERE results.session_id = ? AND outcome = 'missed' "
        "ORDER BY results.position, results.rowid, place",
        session_id,
    )
    return list(map(MissRow._make, rows))


def criteria(db: Connection, session_id: str) -> list[CriterionRow]:
    """Those that pass in the most tests come first. A test counts only where one applies."""
    rows = db.rows(
        "SELECT criterion_id, system_file, wording, bad_outcome, "
        "count(DISTINCT iif(outcome IS 'not_applicable', NULL, position)), "
        "count(DISTINCT iif(outcome = 'passed', position, NULL)) AS passing "
        f"FROM {_VERDICTS} WHERE results.session_id = ? GROUP BY criterion_id, system_file "
        "ORDER BY passing DESC, min(position), min(place)",
        session_id,
    )
    return list(map(CriterionRow._make, rows))


def answers_judged(
    db: Connection, session_id: str, criterion_id: str, models: Sequence[str]
) -> tuple[int, int]:
    """Count a criterion's verdicts on these candidates, and the answers in those results."""
    ((verdicts, answers),) = db.rows(
        "SELECT count(*), sum((SELECT count(*) FROM answers WHERE result_id = results.id)) "
        "FROM results CROSS JOIN verdicts ON verdicts.result_id = results.id "
        "WHERE results.session_id = ? AND criterion_id = ? AND outcome IS NOT 'undecided' "
        "AND model IN (SELECT value FROM json_each(?))",
        *(session_id, criterion_id, dump(models)),
    )
    return verdicts, answers


def verifications(
    db: Connection, session_id: str, claim: FailureClaim | None = None
) -> list[Verification]:
    """List what each `verify` found, of one failure or of any, oldest first."""
    stored = db.column(
        "SELECT value FROM opinions CROSS JOIN answers ON answers.id = answer_id "
        "CROSS JOIN results ON results.id = result_id WHERE kind IN ('edit', 'verification') "
        "AND session_id = ? AND claim LIKE ? ORDER BY opinions.created_at, opinions.rowid",
        *(session_id, f"{claim or '%'}.verified"),
    )
    return [load(Verification, each) for each in stored if each]


def noted(db: Connection, answer_ids: Sequence[str]) -> set[str]:
    """Give those of these answers on which a person has written something."""
    return set(
        db.column(
            "SELECT answer_id FROM json_each(?) CROSS JOIN opinions ON answer_id = json_each.value "
            "WHERE source = 'person' AND (reason IS NOT NULL OR kind = 'note')",
            dump(answer_ids),
        )
    )


def with_edits(db: Connection, session_id: str) -> list[str]:
    """List the results that hold a person's change to a finding, or a verification."""
    return db.column(
        "SELECT DISTINCT result_id FROM opinions CROSS JOIN answers ON answers.id = answer_id "
        "CROSS JOIN results ON results.id = result_id "
        "WHERE kind IN ('edit', 'verification') AND session_id = ?",
        session_id,
    )


class WrongKeyRow(NamedTuple):
    position: int
    turn: int
    criterion: CriterionRef
    test: str
    change: str
    """It is equal where the same wording was voided, or reworded in the same way."""


def wrong_keys(db: Connection, session_id: str) -> list[WrongKeyRow]:
    rows = db.rows(
        "SELECT position, turn, criterion, tests.id, json_array(void, text, ifnull(json_extract("
        "spec, printf('$.turns[%d].criteria[%d].text', turn, "
        "iif(typeof(criterion) = 'text', 1e9, criterion))), criterion)) FROM ("
        "  SELECT *, max(created_at) FROM amendments WHERE session_id = ? "
        "  GROUP BY position, turn, criterion"
        ") JOIN tests USING (session_id, position) WHERE void OR text IS NOT NULL "
        "ORDER BY position, turn",
        session_id,
    )
    return list(map(WrongKeyRow._make, rows))
