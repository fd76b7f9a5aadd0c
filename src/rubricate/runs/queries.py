"""Holds the SQL for finding one's way through a session without loading it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rubricate.core.opinions import How
from rubricate.core.readonly import readonly
from rubricate.core.sessions import Tally
from rubricate.store.connection import Connection
from rubricate.store.results import count_tests
from rubricate.store.tallies import COLUMNS

_PAGE = 500


@readonly
class TestLine:
    """Describes one test in a list, as one model did it."""

    result_id: str
    position: int
    test_id: str
    title: str
    category: str | None
    model: str
    repeat: int
    has_notes: bool
    ratings: str
    """It is a JSON object of its scorecard's numbers, which is empty if it has no card."""
    card_states: str
    """It is a JSON list of names."""
    tally: Tally


def lines(db: Connection, session_id: str, first: int, last: int) -> list[TestLine]:
    """List every result of the tests from one position to another."""
    rows = db.rows(
        "SELECT results.id, position, tests.id, title, category, model, repeat, "
        "EXISTS (SELECT 1 FROM notes WHERE session_id = ?1 AND result_id = results.id), "
        f"ifnull(numbers, '{{}}'), ifnull(states, '[]'), {COLUMNS} "
        "FROM results JOIN tests USING (session_id, position) "
        "JOIN result_tallies ON result_tallies.result_id = results.id "
        "LEFT JOIN ratings ON ratings.session_id = ?1 AND ratings.result_id = results.id "
        "WHERE results.session_id = ?1 AND position BETWEEN ?2 AND ?3 "
        "ORDER BY position, results.rowid",
        *(session_id, first, last),
    )
    split, listed = -len(Tally._fields), []
    for row in rows:
        fields: list[Any] = [*row[:split], Tally(*row[split:])]
        listed.append(TestLine(*fields))
    return listed


def every_line(db: Connection, session_id: str) -> Iterator[TestLine]:
    """Yield every result, a page at a time so that memory stays flat."""
    for first in range(0, count_tests(db, session_id), _PAGE):
        yield from lines(db, session_id, first, first + _PAGE - 1)


def some_labelled(db: Connection, session_id: str) -> list[str]:
    """List enough labelled results to test a judge's probability, and few enough to read fast."""
    return db.column(
        "SELECT DISTINCT result_id FROM verdicts WHERE session_id = ? AND labelled LIMIT 500",
        session_id,
    )


def second_opinions(db: Connection, session_id: str) -> tuple[int, int]:
    """Count the answers that got a second opinion, and those that were judged."""
    asked, judged = db.rows(
        "SELECT count(DISTINCT iif(how = ?, answer_id, NULL)), count(DISTINCT answer_id) "
        "FROM results CROSS JOIN answers ON result_id = results.id "
        "CROSS JOIN opinions ON answer_id = answers.id "
        "WHERE session_id = ? AND source = 'judge' AND how IS NOT ?",
        *(How.ESCALATED, session_id, How.TRIAL),
    )[0]
    return asked, judged


def served_by(db: Connection, session_id: str) -> defaultdict[str, list[str]]:
    """List, for each candidate, the models that its server said had answered."""
    served = defaultdict(list)
    for name, model in db.rows(
        "SELECT DISTINCT model, json_extract(usage, '$.served_by') AS named FROM results "
        "CROSS JOIN answers ON result_id = results.id "
        "WHERE session_id = ? AND named IS NOT NULL ORDER BY named",
        session_id,
    ):
        served[name].append(model)
    return served


def samplings(db: Connection, session_id: str, most: int) -> list[dict[str, Any]]:
    """List the different sampling settings that a session's tests have."""
    written = db.column(
        "SELECT DISTINCT ifnull(json_extract(spec, '$.sampling'), '{}') FROM tests "
        "WHERE session_id = ? LIMIT ?",
        *(session_id, most),
    )
    return [json.loads(text) for text in written]


def judges_called(db: Connection, session_id: str) -> list[tuple[str, dict[str, Any]]]:
    """List the name and settings of each version of a judge that a session has called."""
    rows = db.rows(
        "SELECT name, settings FROM judges WHERE id IN (SELECT version FROM results "
        "CROSS JOIN answers ON result_id = results.id CROSS JOIN calls ON answer_id = answers.id "
        "WHERE session_id = ?) ORDER BY rowid",
        session_id,
    )
    return [(name, json.loads(settings)) for name, settings in rows]


def undecided(db: Connection, session_id: str) -> set[str]:
    """Give the ids of the results that lack an answer or a verdict."""
    return set(
        db.column(
            "SELECT id FROM results CROSS JOIN result_tallies ON result_id = id "
            "WHERE session_id = ? AND (unjudged OR NOT answered)",
            session_id,
        )
    )


def failures(db: Connection, session_id: str, model: str, most: int) -> list[tuple[str, int]]:
    """List the criteria that a model misses most, each with its number of conversations."""
    return db.rows(
        "SELECT wording, count(DISTINCT result_id) FROM results CROSS JOIN verdicts "
        "ON result_id = results.id WHERE results.session_id = ? AND model = ? "
        "AND outcome = 'missed' GROUP BY criterion_id ORDER BY 2 DESC, min(position) LIMIT ?",
        *(session_id, model, most),
    )
