"""Holds the SQL that finds answers without loading them."""

from collections import Counter, defaultdict
from operator import ge, gt, le, lt

from rubricate.grading.graded import Graded
from rubricate.rubric.search.filters import AnswerFilter, Matches, State, Term
from rubricate.runs.scorecards.conversations import thinking_mode, transcript
from rubricate.store import ratings, results, sessions
from rubricate.store.columns import values
from rubricate.store.connection import Connection

_VERDICT_STATES = {
    State.MISSED: "outcome = 'missed'",
    State.UNREVIEWED: "person IS NULL",
    State.TIED: "split AND outcome = 'undecided'",
    State.OVERRIDDEN: "person != ifnull(checked, panel)",
}
_RESULT_STATES = {
    State.GUESSED: "guesses IS NOT NULL",
    State.CLEAN: "counts.clean AND counts.criteria > counts.scaled",
}
_SIGNS = {"<": lt, "<=": le, ">": gt, ">=": ge}
_PROMPT = "json_extract(spec, '$.turns[0].prompt')"
_RATED = (
    "results JOIN result_tallies AS counts ON counts.result_id = id "
    "LEFT JOIN ratings ON ratings.session_id = results.session_id AND ratings.result_id = id "
    "WHERE results.session_id = ?"
)
_COUNTS = {
    "length": "counts.turns",
    "tool_calls": "counts.tool_calls",
    "misses": "counts.missed",
    "position": "position + 1",
}
_OPENING = 200
"""This many characters of a prompt stand for a test with no name."""

_Claims = dict[str, frozenset[str]]


def find(
    db: Connection, session_id: str, wanted: AnswerFilter, usual: Term | None = None
) -> Matches:
    """The results come in the filter's own order, or else in the usual one."""
    # SQLite's own LIKE ignores the case of ASCII letters only.
    db.define("holds", 2, _holds)
    claims = _claims(db, session_id, wanted)
    terms = [term for term in wanted.terms if term.kind != "order"]
    parts = {"answer": wanted.answer, "test": wanted.test}
    terms += [Term("", "field", name, value=text) for name, text in parts.items() if text]
    passing = [_passing(db, session_id, term) for term in terms]
    if wanted.column:
        name, value = wanted.column
        passing.append(_with_column(db, session_id, Term("", "field", name, value=value)))
    found = defaultdict(list)
    for result_id, position in db.rows(
        f"SELECT id, position FROM {_RATED} AND model = ifnull(?, model) "
        f"ORDER BY {_sorted_by(wanted.order or usual)}",
        *(session_id, wanted.model),
    ):
        if (claims is None or result_id in claims) and all(result_id in kept for kept in passing):
            found[position].append(result_id)
    return Matches(wanted, dict(found), claims or {})


def positions(db: Connection, session_id: str, order: Term) -> list[int]:
    sql = f"SELECT position FROM {_RATED} ORDER BY {_sorted_by(order)}"
    return list(dict.fromkeys(db.column(sql, session_id)))


def _number(name: str) -> str:
    """Give the SQL for a number. Only names from the filter's own grammar reach it."""
    return _COUNTS.get(name) or ratings.NUMBER.replace("?", f"'{name}'")


def _sorted_by(order: Term | None) -> str:
    if order is None:
        return "position, results.rowid"
    names = ("length", "tool_calls") if order.name == "length" else (order.name,)
    keys = (f"{_number(name)} {'DESC' if order.negated else 'ASC'} NULLS LAST" for name in names)
    return ", ".join([*keys, _sorted_by(None)])


def _passing(db: Connection, session_id: str, term: Term) -> set[str]:
    """Only signs from the filter's own grammar reach the SQL."""
    select = f"SELECT id FROM {_RATED}"
    if term.kind == "number":
        sql = f"{select} AND {'NOT' * term.negated} {_number(term.name)} {term.sign} ?"
        return set(db.column(sql, session_id, float(term.value)))
    if term.kind == "field":
        having = _with_field(db, session_id, term)
    elif term.kind == "state" and term.name in list(State):
        having = set(_claims(db, session_id, AnswerFilter(state=State(term.name))) or ())
    else:
        sql = f"{select} AND ? IN (SELECT value FROM json_each({term.kind}s))"
        having = set(db.column(sql, session_id, term.name))
    if not term.negated:
        return having
    if term.kind == "flag":  # a conversation that nobody has scored is not thereby free of it
        return _passing(db, session_id, Term("", "state", "scored")) - having
    return set(db.column(select, session_id)) - having


def _with_field(db: Connection, session_id: str, term: Term) -> set[str]:
    match term.name:
        case "criterion":
            return set(_verdicts(db, session_id, AnswerFilter(wording=term.value)))
        case "answer":
            return _with_text(db, session_id, term.value)
        case "test":
            sql = (
                "SELECT results.id FROM tests CROSS JOIN results USING (session_id, position) "
                "WHERE session_id = ?1 AND (holds(tests.id, ?2) OR holds(title, ?2) "
                "OR holds(category, ?2) OR holds(difficulty, ?2) "
                f"OR (title = tests.id AND holds({_PROMPT}, ?2)))"
            )
            return set(db.column(sql, session_id, term.value))
        case "thinking":
            every = results.each(db, session_id)
            return {graded.result.id for graded in every if _thinking_mode(graded) == term.value}
        case "score":
            sql = (
                "SELECT id FROM results JOIN result_tallies ON result_id = id "
                f"WHERE session_id = ? AND scored AND round(score_sum, 9) {term.sign} ?"
            )
            return set(db.column(sql, session_id, float(term.value)))
    return _with_column(db, session_id, term)


def _thinking_mode(graded: Graded) -> str | None:
    turn = graded.last_answered
    return thinking_mode(transcript(graded.result, turn.answer)) if turn else None


def _with_column(db: Connection, session_id: str, term: Term) -> set[str]:
    """A model may be named by part of its name. Any other value is matched whole."""

    def holds(text: str) -> bool:
        if term.sign == "=":
            return _holds(text, term.value) if by_part else text.casefold() == term.value.casefold()
        try:
            return bool(_SIGNS[term.sign](float(text), float(term.value)))
        except ValueError:
            return False

    given = dict(values(db, sessions.find(db, session_id), term.name))
    by_part = term.name == "model" and term.value not in given.values()
    return {result_id for result_id, text in given.items() if holds(text)}


def _holds(text: str | None, part: str) -> bool:
    return text is not None and part.casefold() in text.casefold()


def _claims(db: Connection, session_id: str, wanted: AnswerFilter) -> _Claims | None:
    """Give None where the filter says nothing of claims."""
    names_criteria = bool(wanted.criterion or wanted.wording)
    if wanted.state is State.NOTED:
        noted = _by_result(
            db,
            "SELECT result_id, group_concat(answer_id || '-' || claim, ' ') FROM notes "
            "WHERE session_id = ? GROUP BY result_id",
            session_id,
        )
        if not names_criteria:
            return noted
        named = _verdicts(db, session_id, wanted)
        return {key: both for key in noted if (both := noted[key] & named.get(key, frozenset()))}
    if wanted.state in _RESULT_STATES:
        sql = f"SELECT id FROM {_RATED} AND {_RESULT_STATES[wanted.state]}"
        found, named = db.column(sql, session_id), _verdicts(db, session_id, wanted)
        return {
            key: named.get(key, frozenset()) for key in found if key in named or not names_criteria
        }
    if wanted.state is State.UNREVIEWED and not names_criteria:
        return _verdicts(db, session_id, wanted) | _unread(db, session_id)
    return _verdicts(db, session_id, wanted) if wanted.state or names_criteria else None


def _verdicts(db: Connection, session_id: str, wanted: AnswerFilter) -> _Claims:
    state = _VERDICT_STATES.get(wanted.state, "true") if wanted.state else "true"
    return _by_result(
        db,
        "SELECT result_id, group_concat(claim_id, ' ') "
        "FROM results CROSS JOIN verdicts ON result_id = results.id AND place >= 0 "
        f"WHERE results.session_id = ?1 AND {state} AND criterion_id = ifnull(?2, criterion_id) "
        "AND (?3 IS NULL OR holds(wording, ?3)) GROUP BY result_id",
        *(session_id, wanted.criterion, wanted.wording),
    )


def _unread(db: Connection, session_id: str) -> _Claims:
    """Find the answers with no criteria that have neither a note nor a score."""
    return _by_result(
        db,
        "SELECT id, '' FROM results JOIN result_tallies ON result_id = id "
        "WHERE session_id = ?1 AND answered AND NOT criteria AND NOT scored "
        "AND id NOT IN (SELECT result_id FROM notes WHERE session_id = ?1)",
        session_id,
    )


def _by_result(db: Connection, sql: str, *parameters: object) -> _Claims:
    return {result_id: frozenset(ids.split()) for result_id, ids in db.rows(sql, *parameters)}


def _with_text(db: Connection, session_id: str, part: str) -> set[str]:
    """An attempt that has been replaced does not count."""

    def is_current(result_id: str) -> bool:
        return any(_holds(turn.answer.text, part) for turn in results.get(db, result_id).turns)

    rows = db.rows(
        "SELECT result_id, count(*) > count(DISTINCT turn) "
        "FROM results CROSS JOIN answers ON result_id = results.id WHERE session_id = ?1 "
        "GROUP BY result_id HAVING max(holds(text, ?2))",
        *(session_id, part),
    )
    return {result_id for result_id, retried in rows if not retried or is_current(result_id)}


def columns(db: Connection, session_id: str) -> dict[str, Counter[str]]:
    """Give each column's values, with how many tests have them."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for name, value in db.rows(
        "SELECT 'category', category FROM tests WHERE session_id = ?1 UNION ALL "
        "SELECT 'difficulty', difficulty FROM tests WHERE session_id = ?1 UNION ALL "
        "SELECT key, value FROM tests, json_each(spec, '$.columns') WHERE session_id = ?1",
        session_id,
    ):
        shared = name.rpartition(" (")[0]  # `NAME (MODEL)` is another row's value of NAME
        found[shared if shared in found else name][value or ""] += 1
    for counts in found.values():
        del counts[""]
    return {name: counts for name, counts in found.items() if counts}


def answered_twice(db: Connection, session_id: str, position: int, step: int) -> list[str]:
    """List the results after or before a test, nearest first, that have two answers to one turn."""
    return db.column(
        "SELECT result_id FROM results CROSS JOIN answers ON result_id = results.id "
        "WHERE session_id = ?1 AND (position - ?2) * ?3 > 0 GROUP BY result_id "
        "HAVING count(*) > count(DISTINCT turn) ORDER BY position * ?3, results.rowid",
        *(session_id, position, step),
    )


def openings(db: Connection, session_id: str, first: int, last: int) -> dict[int, str]:
    """Give the start of the prompt of each unnamed test from one position to another."""
    return dict(
        db.rows(
            f"SELECT position, substr({_PROMPT}, 1, {_OPENING}) FROM tests "
            "WHERE session_id = ? AND position BETWEEN ? AND ? AND title = id",
            *(session_id, first, last),
        )
    )
