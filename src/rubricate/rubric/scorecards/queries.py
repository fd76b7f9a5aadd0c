"""The table of current scorecards, which lets a large session be counted, filtered and sorted."""

import json
from collections import Counter

from rubricate.core.codec import dump
from rubricate.grading.graded import Graded
from rubricate.rubric.scorecards.card import has_scorecard, scorecard
from rubricate.rubric.scorecards.rubric import DIMENSIONS, NEGATIVE_FLAGS, overall
from rubricate.rubric.scorecards.selection import CardLine, Counts, Filter, Order
from rubricate.store.connection import Connection, DerivedTable

_RESULTS = (
    "results LEFT JOIN scorecards "
    "ON scorecards.session_id = results.session_id AND result_id = results.id"
)


def counts(db: Connection, session_id: str) -> Counts:
    sums = ", ".join(f"ifnull(sum({name}), 0)" for name in Counts._fields)
    return Counts(*db.rows(f"SELECT {sums} FROM scorecards WHERE session_id = ?", session_id)[0])


def distributions(db: Connection, session_id: str) -> dict[str, Counter[float]]:
    """For each dimension, how many cards have each overall score."""
    found: dict[str, Counter[float]] = {dimension: Counter() for dimension in DIMENSIONS}
    columns = ", ".join(DIMENSIONS)
    for count, *scores in db.rows(
        f"SELECT count(*), {columns} FROM scorecards WHERE session_id = ? GROUP BY {columns}",
        session_id,
    ):
        for dimension, score in zip(DIMENSIONS, scores, strict=True):
            if score is not None:
                found[dimension][score] += count
    return found


def flag_counts(db: Connection, session_id: str) -> dict[str, int]:
    """Unmapped flags too, the most frequent first."""
    rows = db.rows(
        "SELECT value, count(*) FROM scorecards, json_each(flags) WHERE session_id = ? "
        "GROUP BY value ORDER BY count(*) DESC, value",
        session_id,
    )
    return dict(rows)


def selected(db: Connection, session_id: str, wanted: Filter, order: Order) -> list[str]:
    """The ids of the results that pass a filter. Those with nothing to sort by come last."""
    # Only names and signs from the filter's own vocabulary reach the SQL.
    conditions = [
        "results.session_id = ?",
        *(f"{bound.measure} {bound.sign} ?" for bound in wanted.bounds),
        *(f"ifnull({state.name}, 0) = {state.wanted:d}" for state in wanted.states),
        # A conversation that nobody has scored is not thereby free of a flag.
        *(
            "EXISTS (SELECT 1 FROM json_each(flags) WHERE value = ?)"
            if flag.wanted
            else "scored AND NOT EXISTS (SELECT 1 FROM json_each(flags) WHERE value = ?)"
            for flag in wanted.flags
        ),
    ]
    first = f"{order.by} {'DESC' if order.descending else 'ASC'} NULLS LAST, " if order.by else ""
    return db.column(
        f"SELECT results.id FROM {_RESULTS} WHERE {' AND '.join(conditions)} "
        f"ORDER BY {first}position, results.rowid",
        session_id,
        *(bound.number for bound in wanted.bounds),
        *(flag.name for flag in wanted.flags),
    )


def line(db: Connection, result_id: str) -> CardLine:
    states = ", ".join(f"ifnull({name}, 0)" for name in Counts._fields)
    test_id, title, model, confidence, flags, *numbers = db.rows(
        f"SELECT tests.id, title, model, confidence, flags, {', '.join(DIMENSIONS)}, {states} "
        f"FROM {_RESULTS} JOIN tests "
        "ON tests.session_id = results.session_id AND tests.position = results.position "
        "WHERE results.id = ?",
        result_id,
    )[0]
    scores, held = tuple(numbers[: len(DIMENSIONS)]), Counts(*numbers[len(DIMENSIONS) :])
    return CardLine(test_id, title, model, scores, confidence, json.loads(flags or "[]"), held)


def reviewed(db: Connection, session_id: str) -> list[str]:
    """The results on whose card a person has spoken, in test order."""
    return db.column(
        "SELECT result_id FROM scorecards JOIN results ON results.id = result_id "
        "WHERE scorecards.session_id = ? AND reviewed ORDER BY position, results.rowid",
        session_id,
    )


def _update(db: Connection, graded: Graded) -> None:
    if not has_scorecard(graded):
        return
    key = {"session_id": graded.result.session_id, "result_id": graded.result.id}
    db.rows("DELETE FROM scorecards WHERE session_id = ? AND result_id = ?", *key.values())
    if (card := scorecard(graded)) is None:
        return
    scores = {dimension: card.entries[overall(dimension)].value for dimension in DIMENSIONS}
    db.insert(
        "scorecards",
        **key,
        **scores,
        confidence=card.confidence,
        flags=dump([*card.flags, *card.unmapped_flags]),
        faults=sum(flag in NEGATIVE_FLAGS for flag in card.flags),
        scored=None not in scores.values(),
        doubtful=card.doubtful,
        failed=bool(card.failures),
        reviewed=card.reviewed,
        unmapped=bool(card.unmapped_flags),
    )


TABLE = DerivedTable(
    ("scorecards",),
    """
    -- Each current answer's scorecard. A panel's median may be a half.
    CREATE TABLE scorecards (
        session_id TEXT NOT NULL,
        result_id TEXT NOT NULL REFERENCES results,
        complexity NUMERIC,
        quality NUMERIC,
        reasoning NUMERIC,
        confidence REAL,
        flags TEXT NOT NULL,
        faults INTEGER NOT NULL,
        scored INTEGER NOT NULL,
        doubtful INTEGER NOT NULL,
        failed INTEGER NOT NULL,
        reviewed INTEGER NOT NULL,
        unmapped INTEGER NOT NULL,
        PRIMARY KEY (session_id, result_id)
    ) WITHOUT ROWID;
    """,
    _update,
)
