"""Reads a result whole, with its verdicts worked out."""

import json
import re
import zlib
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from rubricate.core.candidates import Candidate
from rubricate.core.claims import Claim, PairClaim, claim_id, parse_claim
from rubricate.core.codec import load
from rubricate.core.errors import UserError
from rubricate.core.messages import Part, text_parts
from rubricate.core.opinions import Opinion, typed_fields
from rubricate.core.records import (
    AddedCriterion,
    Amendment,
    Answer,
    JudgeCall,
    JudgeVersion,
    Purpose,
    Result,
    Status,
)
from rubricate.core.replies import Usage
from rubricate.core.suite import Criterion, Test
from rubricate.grading.graded import Graded, grade
from rubricate.store import criteria, labels
from rubricate.store.connection import Connection, StoreError

_PAGE = 500
_CONSTANTS = {None: None, "true": True, "false": False}

_IN_SESSION = re.compile(r"[0-9a-f]+-[0-9a-f]+-")
_HAS_CHANGED_CRITERIA = """
    EXISTS (SELECT 1 FROM amendments WHERE session_id = results.session_id)
    OR EXISTS (SELECT 1 FROM added_criteria WHERE session_id = results.session_id)
    OR EXISTS (SELECT 1 FROM criterion_versions INDEXED BY criteria_renamed
        WHERE session_id = results.session_id AND id != wording_id)
"""
"""Most sessions have none, and then three more queries for each result are saved."""


def get(db: Connection, result_id: str) -> Graded:
    rows = db.rows(
        "SELECT results.session_id, position, repeat, logged_at, guesses, spec, name, "
        f"candidates.model, system, system_file, from_suite, rival, {_HAS_CHANGED_CRITERIA} "
        "FROM results JOIN tests USING (session_id, position) "
        "JOIN candidates ON candidates.session_id = results.session_id AND name = results.model "
        "WHERE results.id = ?",
        result_id,
    )
    if not rows:
        raise StoreError("Another program has deleted the session.")
    session_id, position, repeat, logged_at, guesses, spec, *who, is_changed = rows[0]
    name, model, system, system_file, from_suite, rival = who
    test, answers = _test(spec), _answers(db, result_id)
    result = Result(
        id=result_id,
        session_id=session_id,
        position=position,
        test=test.asked_with(rival),
        candidate=Candidate(name, model, system, system_file, bool(from_suite), rival),
        repeat=repeat,
        logged_at=logged_at,
        guesses=tuple(json.loads(guesses)) if guesses else (),
        answers=answers,
        opinions=_opinions(db, result_id) if answers else (),
        amendments=_amendments(db, session_id, position) if is_changed else (),
        added=added_criteria(db, session_id, (position, test.category)) if is_changed else (),
        criterion_ids=criteria.other_ids(db, session_id) if is_changed else {},
    )
    graded = grade(result)
    if answers and (found := labels.found(db, graded)):
        return grade(replace(result, opinions=(*found, *result.opinions)))
    return graded


@lru_cache(maxsize=16)
def _test(spec: str) -> Test:
    """One test is read for each of its candidates, and again at each write."""
    return load(Test, spec)


def ids(db: Connection, session_id: str, models: Container[str] | None = None) -> Iterator[str]:
    """Yield a session's results in test order, a page at a time so that memory stays flat."""
    last = db.value("SELECT max(position) FROM results WHERE session_id = ?", session_id) or 0
    for start in range(0, last + 1, _PAGE):
        page = db.rows(
            "SELECT id, model FROM results WHERE session_id = ? AND position >= ? AND position < ? "
            "ORDER BY position, rowid",
            *(session_id, start, start + _PAGE),
        )
        yield from (result_id for result_id, model in page if models is None or model in models)


def each(db: Connection, session_id: str) -> Iterator[Graded]:
    return (get(db, result_id) for result_id in ids(db, session_id))


def of_test(db: Connection, session_id: str, position: int) -> list[str]:
    """List every model's and every repeat's result for one test."""
    return db.column(
        "SELECT id FROM results WHERE session_id = ? AND position = ? ORDER BY rowid",
        *(session_id, position),
    )


def of_tests(db: Connection, session_id: str, positions: Iterable[int]) -> list[str]:
    return db.column(
        "SELECT id FROM results WHERE session_id = ? "
        "AND position IN (SELECT value FROM json_each(?)) ORDER BY position, rowid",
        *(session_id, json.dumps([*positions])),
    )


def are_shown(db: Connection, result_ids: Collection[str]) -> bool:
    """Say whether all of these results are in sessions that have not been deleted."""
    shown = db.value(
        "SELECT count(*) FROM results JOIN sessions ON sessions.id = session_id "
        "WHERE results.id IN (SELECT value FROM json_each(?)) AND NOT hidden",
        json.dumps([*result_ids]),
    )
    return bool(shown == len(result_ids))


def sessions_of(db: Connection, answer_ids: Iterable[str]) -> set[str]:
    return set(
        db.column(
            "SELECT session_id FROM answers JOIN results ON results.id = result_id "
            "WHERE answers.id IN (SELECT value FROM json_each(?))",
            json.dumps([*answer_ids]),
        )
    )


def locate(db: Connection, claim_id: str) -> tuple[Graded, str, Claim[Any]]:
    """Find the result, the answer's id and the claim that an id names, in full or short form.

    The id of a review's finding begins with its session's, which may be left off.
    """
    typed = claim_id.lower()
    session, _, rest = typed.partition("-") if _IN_SESSION.match(typed) else ("", "", typed)
    prefix, _, written = rest.partition("-")
    rows = db.rows(
        "SELECT result_id, answers.id FROM answers CROSS JOIN results ON results.id = result_id "
        "WHERE answers.id >= ?1 AND answers.id < ?1 || 'g' AND results.session_id LIKE ?2 || '%' "
        "LIMIT 2",
        *(prefix, session),
    )
    if not (rows and prefix and written):
        raise UserError(f"Nothing that has been answered has the id '{claim_id}'.")
    if len(rows) > 1:
        raise UserError(f"Several ids start like '{claim_id}'. Type more of it.")
    try:
        return get(db, rows[0][0]), rows[0][1], parse_claim(written)
    except ValueError:
        raise UserError(f"No criterion or finding has the id '{claim_id}'.") from None


def calls(db: Connection, result_id: str) -> list[JudgeCall]:
    rows = db.named_rows(
        "SELECT calls.* FROM answers JOIN calls ON answer_id = answers.id "
        "WHERE result_id = ? ORDER BY calls.created_at, calls.rowid",
        result_id,
    )
    for row in rows:
        row.update(purpose=Purpose(row["purpose"]), usage=load(Usage, row["usage"]))
    return [JudgeCall(**row) for row in rows]


def raw_records(db: Connection, result_id: str) -> list[Any]:
    packed = db.value("SELECT packed FROM raw_records WHERE result_id = ?", result_id)
    return list(json.loads(zlib.decompress(packed))) if packed else []


def judge_version(db: Connection, version: str) -> JudgeVersion:
    (row,) = db.named_rows("SELECT * FROM judges WHERE id = ?", version)
    return JudgeVersion(**row | {"settings": json.loads(row["settings"])})


def added_criteria(
    db: Connection, session_id: str, reaching: tuple[int, str | None] | None = None
) -> tuple[AddedCriterion, ...]:
    """List them, oldest first. `reaching` keeps those for a test's position and category."""
    # Two searches of the index, since a session may have gained a criterion for each of its tests.
    narrowed = (
        "((session_id = ?1 AND position IS NULL) OR (session_id = ?1 AND position = ?2)) "
        "AND (category IS NULL OR category = ?3)"
    )
    rows = db.named_rows(
        "SELECT id, criterion, category, position, turn, author, created_at FROM added_criteria "
        f"WHERE {narrowed if reaching else 'session_id = ?'} ORDER BY created_at, rowid",
        *(session_id, *(reaching or ())),
    )
    for row in rows:
        row["criterion"] = load(Criterion, row["criterion"])
    return tuple(AddedCriterion(**row) for row in rows)


def _answers(db: Connection, result_id: str) -> tuple[Answer, ...]:
    answers = []
    for row in db.named_rows(
        "SELECT id, turn, status, parts, text, thinking, error, usage, follows, revises, request, "
        "created_at FROM answers WHERE result_id = ? ORDER BY created_at, rowid",
        result_id,
    ):
        plain_parts = text_parts(row.pop("text"), row.pop("thinking"))
        row["parts"] = load(tuple[Part, ...], row["parts"]) if row["parts"] else plain_parts
        row["status"], row["usage"] = Status(row["status"]), load(Usage, row["usage"])
        answers.append(Answer(**row))
    return tuple(answers)


def _opinions(db: Connection, result_id: str) -> tuple[Opinion[Any], ...]:
    opinions = []
    for row in db.named_rows(
        "SELECT opinions.* FROM answers JOIN opinions ON answer_id = answers.id "
        "WHERE result_id = ? ORDER BY opinions.created_at, opinions.rowid",
        result_id,
    ):
        del row["kind"]
        row["value"], row["detail"] = _parsed(row["value"]), _parsed(row["detail"])
        opinions.append(Opinion(**typed_fields(row)))
    return tuple(opinions)


def _amendments(db: Connection, session_id: str, position: int) -> tuple[Amendment, ...]:
    rows = db.named_rows(
        "SELECT id, turn, criterion, void, text, note, author, created_at FROM amendments "
        "WHERE session_id = ? AND position = ? ORDER BY created_at, rowid",
        *(session_id, position),
    )
    for row in rows:
        row["void"] = bool(row["void"])
    return tuple(Amendment(**row) for row in rows)


def _parsed(text: str | None) -> Any:
    return _CONSTANTS[text] if text in _CONSTANTS else json.loads(text or "")


def count_tests(db: Connection, session_id: str) -> int:
    last = db.value("SELECT max(position) FROM tests WHERE session_id = ?", session_id)
    return 0 if last is None else int(last) + 1


def positions(
    db: Connection, session_id: str, position: int | None = None, category: str | None = None
) -> list[int]:
    """List the positions of a session's tests, narrowed by each limit that is given."""
    return db.column(
        "SELECT position FROM tests WHERE session_id = ?1 AND (?3 IS NULL OR category = ?3) "
        "AND position BETWEEN ifnull(?2, 0) AND ifnull(?2, 1e18) ORDER BY position",
        *(session_id, position, category),
    )


def first_of_each(db: Connection, session_id: str, tests: Iterable[int]) -> Iterator[Graded]:
    """Yield one result of each test, since all of a test's have the same criteria."""
    return (get(db, of_test(db, session_id, position)[0]) for position in tests)


def test_at(db: Connection, session_id: str, position: int) -> Test:
    spec = db.value(
        "SELECT spec FROM tests WHERE session_id = ? AND position = ?", session_id, position
    )
    return load(Test, spec)


def labelled(db: Connection, session_id: str) -> list[str]:
    """List the results in which a person has given a verdict, in test order."""
    return db.column(
        "SELECT id FROM results WHERE id IN "
        "(SELECT result_id FROM verdicts WHERE session_id = ? AND labelled) "
        "ORDER BY position, rowid",
        session_id,
    )


def voted(db: Connection, session_id: str, people: int = 1) -> list[str]:
    """List the results that are first in a pair on which at least this many people have voted."""
    return db.column(
        "SELECT DISTINCT results.id FROM opinions CROSS JOIN answers ON answers.id = answer_id "
        "CROSS JOIN results ON results.id = result_id WHERE kind = 'pair' AND source = 'person' "
        "AND session_id = ? GROUP BY answer_id, claim HAVING count(DISTINCT author) >= ? "
        "ORDER BY position, results.rowid",
        *(session_id, people),
    )


def rival(db: Connection, claim: PairClaim) -> tuple[Graded, Answer]:
    """Give the second answer of a pair, with its result."""
    graded, answer_id, _ = locate(db, claim_id(claim.other, claim))
    return graded, graded.result.answer(answer_id)
