"""Holds the SQL that counts and finds a criterion's verdicts, in the table that `runs` derives."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from rubricate.core.codec import load
from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion
from rubricate.grading.rates import CriterionRates, Outcomes, worst_first
from rubricate.store.connection import Connection

_VERDICTS = "results CROSS JOIN verdicts ON result_id = results.id WHERE results.session_id = ?"
_RATING = "iif(low IS NOT NULL AND outcome IS NULL, ifnull(person, panel), NULL)"


@readonly
class Placed:
    """Says where one answer has a verdict on a criterion."""

    result_id: str
    claim_id: str
    position: int
    model: str
    outcome: str | None
    """It is as `Verdict.outcome` gives it."""


def rates(db: Connection, session_id: str) -> list[CriterionRates]:
    """List every live criterion that has an answer, worst first."""
    found: dict[str, CriterionRates] = {}
    for criterion_id, text, model, *counts in db.rows(
        "SELECT criterion_id, wording, model, sum(outcome IS 'passed'), sum(outcome IS 'missed'), "
        "sum(outcome IS 'undecided'), sum(outcome IS 'not_applicable'), "
        f"count({_RATING}), total({_RATING}) FROM {_VERDICTS} AND place >= 0 "
        "GROUP BY criterion_id, model ORDER BY min(position), min(place), min(results.rowid)",
        session_id,
    ):
        if criterion_id not in found:
            found[criterion_id] = CriterionRates(criterion_id, text, {})
        found[criterion_id].by_model[model] = Outcomes(*counts)
    wordings = Counter(each.text for each in found.values())
    if alike := [each for each in found.values() if wordings[each.text] > 1]:
        scoped = with_scope(db, session_id)
        found |= {e.id: replace(e, aside=_scope(scoped[e.id])) for e in alike if e.id in scoped}
    return worst_first(found.values())


def _scope(criterion: Criterion) -> str:
    return f"when: {criterion.when}" if criterion.when else f"per {criterion.per}"


def _with_field(db: Connection, session_id: str, field: str) -> Iterator[tuple[str, Criterion]]:
    """Yield the criteria that set a field, each under the id of every wording that it has had."""
    stored = db.column(
        "SELECT json_remove(own.value, '$.line') FROM tests, json_each(spec, '$.turns') AS turn, "
        "json_each(turn.value, '$.criteria') AS own WHERE session_id = ?1 AND instr(spec, ?2) "
        "UNION SELECT criterion FROM added_criteria WHERE session_id = ?1 AND instr(criterion, ?2)",
        *(session_id, f'"{field}":'),
    )
    sql = "SELECT id FROM criterion_versions WHERE session_id = ? AND ? IN (version, identity)"
    for criterion in (load(Criterion, text) for text in stored):
        yield from ((each, criterion) for each in db.column(sql, session_id, criterion.version))


def min_rates(db: Connection, session_id: str) -> dict[str, float]:
    """Give the highest `min_rate` that each criterion has on any test, by its id as now worded."""
    gated = _with_field(db, session_id, "min_rate")
    return dict(sorted((key, each.min_rate) for key, each in gated if each.min_rate))


def with_scope(db: Connection, session_id: str) -> dict[str, Criterion]:
    """Find, by id, every criterion that has a `when` or is not judged on each turn."""
    return dict([*_with_field(db, session_id, "per"), *_with_field(db, session_id, "when")])


def places(db: Connection, session_id: str, criterion_id: str) -> list[Placed]:
    """List every current answer that a criterion applies to, in test order."""
    rows = db.rows(
        f"SELECT result_id, claim_id, position, model, outcome FROM {_VERDICTS} "
        "AND criterion_id = ? ORDER BY position, results.rowid, place",
        *(session_id, criterion_id),
    )
    return [Placed(*row) for row in rows]


def is_live_elsewhere(db: Connection, session_id: str, criterion_id: str, position: int) -> bool:
    sql = f"SELECT 1 FROM {_VERDICTS} AND criterion_id = ? AND position != ? LIMIT 1"
    return bool(db.value(sql, session_id, criterion_id, position))


def with_voids(db: Connection, session_id: str) -> set[int]:
    """Give the positions of the tests on which a criterion was ever voided."""
    sql = "SELECT DISTINCT position FROM amendments WHERE session_id = ? AND void"
    return set(db.column(sql, session_id))


class StandingAmendment(NamedTuple):
    ref: str
    """It is the id of the added criterion that it amends."""
    void: bool
    text: str | None
    tests: int
    created_at: str


def standing_amendments(db: Connection, session_id: str) -> list[StandingAmendment]:
    """Count the tests on which each added criterion is now void, or worded in each way."""
    rows = db.rows(
        "SELECT criterion, void, text, count(DISTINCT position), max(latest) FROM ("
        "SELECT *, max(created_at) AS latest FROM amendments WHERE session_id = ? "
        "AND typeof(criterion) = 'text' GROUP BY position, turn, criterion) GROUP BY 1, 2, 3",
        session_id,
    )
    return [StandingAmendment(*row) for row in rows]


def categories(db: Connection, session_id: str) -> list[str]:
    return db.column(
        "SELECT category FROM tests WHERE session_id = ? AND category IS NOT NULL "
        "GROUP BY category ORDER BY min(position)",
        session_id,
    )


def test_ids(db: Connection, session_id: str) -> list[str]:
    """List the tests' ids in the order of their positions."""
    return db.column("SELECT id FROM tests WHERE session_id = ? ORDER BY position", session_id)
