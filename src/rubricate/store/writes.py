"""Appends to the record, and brings the derived tables up to date."""

import json
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

from rubricate.core.candidates import Candidate
from rubricate.core.codec import dump, dump_repeated, plain
from rubricate.core.errors import UserError
from rubricate.core.ids import digest
from rubricate.core.opinions import How, Opinion
from rubricate.core.records import (
    AddedCriterion,
    Amendment,
    Answer,
    JudgeCall,
    JudgeVersion,
    Record,
    Result,
)
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Test
from rubricate.grading.graded import Graded, grade
from rubricate.grading.reuse import fingerprints
from rubricate.store import (
    adding,
    criteria,
    images,
    labels,
    ratings,
    results,
    sessions,
    tallies,
    verdicts,
)
from rubricate.store.connection import Connection, DerivedTable
from rubricate.store.turns import Progress as Progress
from rubricate.store.turns import unwatched as unwatched
from rubricate.store.turns import write_in_turns

Addition = tuple[Result, Sequence[Record]]

_REFRESHED_AT_ONCE = 100
_LEAST_PACKED = 2_000
"""Bytes. Packing fewer would take longer than storing them."""


def put_test(db: Connection, session_id: str, position: int, test: Test, spec: str = "") -> None:
    """Add a test, or store one that has gained a turn. `spec` is its JSON, if that is at hand."""
    db.insert(
        "tests",
        "UPDATE SET spec = excluded.spec",
        session_id=session_id,
        position=position,
        id=test.id,
        title=test.title,
        category=test.category,
        difficulty=test.difficulty,
        spec=spec or dump(test),
    )
    images.keep(db, session_id, images.of_test(test))


def add_tests(db: Connection, session: SessionInfo, tests: Iterable[Test]) -> None:
    """Append tests, each with an empty result for every candidate and repeat."""
    candidates = [sessions.candidate(db, session.id, name) for name in session.settings.models]
    for candidate in candidates:
        sessions.add_candidate(db, session.id, candidate)
    places = [*product(candidates, range(1, session.settings.repeat + 1))]
    new = []
    for position, test in enumerate(tests, results.count_tests(db, session.id)):
        put_test(db, session.id, position, test)
        new += [_empty_result(db, session.id, position, test, *place) for place in places]
    _derive(db, [grade(result) for result in new if add_place(db, result)])


def extend_test(db: Connection, session_id: str, position: int, test: Test) -> None:
    """Store a test that has gained turns. Every result of it then has one more to answer."""
    put_test(db, session_id, position, test)
    _refresh_all(db, results.of_test(db, session_id, position))


def add_candidates(db: Connection, session: SessionInfo, candidates: Sequence[Candidate]) -> None:
    """Store a session that has gained candidates, with their empty results."""
    sessions.save_settings(db, session)
    for candidate in candidates:
        sessions.add_candidate(db, session.id, candidate)
    db.define("result_id", 4, result_id_of)
    names, repeats = [each.name for each in candidates], [*range(1, session.settings.repeat + 1)]
    added = db.column(
        "INSERT INTO results (id, session_id, position, model, repeat) "
        "SELECT result_id(?1, position, names.value, repeats.value), ?1, position, names.value, "
        "repeats.value FROM tests CROSS JOIN json_each(?2) AS names "
        "CROSS JOIN json_each(?3) AS repeats WHERE session_id = ?1 "
        "ORDER BY position, names.key, repeats.key ON CONFLICT DO NOTHING RETURNING id",
        *(session.id, dump(names), dump(repeats)),
    )
    refresh_soon(db, added)


def add_result(
    db: Connection,
    session_id: str,
    position: int,
    test: Test,
    candidate: Candidate,
    repeat: int = 1,
    logged_at: str | None = None,
    guesses: tuple[str, ...] = (),
) -> Result:
    """Add a result if it is not there. Its id follows from its place, so that copies merge."""
    empty = _empty_result(db, session_id, position, test, candidate, repeat)
    result = replace(empty, logged_at=logged_at, guesses=guesses)
    sessions.add_candidate(db, session_id, candidate)
    if add_place(db, result):
        _derive(db, [grade(result)])
    return result


def _empty_result(
    db: Connection, session_id: str, position: int, test: Test, candidate: Candidate, repeat: int
) -> Result:
    return Result(
        id=result_id_of(session_id, position, candidate.name, repeat),
        session_id=session_id,
        position=position,
        test=test.asked_with(candidate.rival),
        candidate=candidate,
        repeat=repeat,
        added=results.added_criteria(db, session_id, (position, test.category)),
    )


def add_place(db: Connection, result: Result) -> bool:
    """Store only which test, model and repeat a result is, and say whether it is new."""
    return db.insert(
        "results",
        id=result.id,
        session_id=result.session_id,
        position=result.position,
        model=result.model,
        repeat=result.repeat,
        logged_at=result.logged_at,
        guesses=dump(result.guesses) if result.guesses else None,
    )


def add_whole(db: Connection, batch: Sequence[Graded]) -> None:
    """Fill new results' places without reading them back."""
    new = [graded.result for graded in batch]
    _insert(db, [(result, (*result.answers, *result.opinions)) for result in new])
    _derive(db, batch)


def add_raw_records(db: Connection, by_result: Mapping[str, Sequence[Any]]) -> None:
    """Keep what each result was rebuilt from. It repeats itself, so it packs well."""
    rows = [{"result_id": key, "packed": _packed(records)} for key, records in by_result.items()]
    db.insert_all("raw_records", rows)


def _packed(records: Sequence[Any]) -> bytes:
    text = json.dumps(records).encode()
    if len(text) >= _LEAST_PACKED:
        return zlib.compress(text, level=1)
    wrapper = zlib.compressobj(level=0, wbits=9, memLevel=1)  # the usual tables take long to clear
    return wrapper.compress(text) + wrapper.flush()


def result_id_of(session_id: str, position: int, model: str, repeat: int) -> str:
    return digest(session_id, str(position), model, str(repeat))


def append(db: Connection, result: Result, records: Iterable[Record]) -> Graded:
    """Add records to a result, passing over any that are already there."""
    return append_all(db, [(result, list(records))])[result.id]


def append_all(db: Connection, batch: Sequence[Addition]) -> dict[str, Graded]:
    """Add records to several results, and give each as it now stands by its id."""
    _insert(db, batch)
    ids = dict.fromkeys(result.id for result, _ in batch)
    return dict(zip(ids, _derive(db, [results.get(db, each) for each in ids]), strict=True))


def _insert(db: Connection, batch: Sequence[Addition]) -> None:
    """Write one table at a time, which is much faster than one result at a time."""
    answer_rows = []
    for result, records in batch:
        if answers := [record for record in records if isinstance(record, Answer)]:
            answer_rows += _answer_rows(result, answers)
            images.keep(db, result.session_id, images.of_answers(answers))
    db.insert_all("answers", answer_rows)
    added = [record for _, records in batch for record in records]
    db.insert_all("opinions", [_opinion_row(each) for each in added if isinstance(each, Opinion)])
    calls = (record for record in added if isinstance(record, JudgeCall))
    db.insert_all("calls", [plain(call) | {"usage": dump(call.usage)} for call in calls])


def append_opinions(db: Connection, opinions: Sequence[tuple[str, Opinion[Any]]]) -> None:
    """Add opinions, each of which comes with its result's id."""
    db.insert_all("opinions", [_opinion_row(opinion) for _, opinion in opinions])
    refresh_soon(db, list(dict.fromkeys(result_id for result_id, _ in opinions)))


def _answer_rows(result: Result, answers: Sequence[Answer]) -> list[dict[str, Any]]:
    known_as = fingerprints(result, answers)
    return [
        plain(answer)
        | {
            "usage": dump_repeated(answer.usage),
            "parts": None if answer.is_plain else dump(answer.parts),
            "result_id": result.id,
            "fingerprint": known_as[answer.id],
            "text": answer.text,
            "thinking": answer.thinking,
        }
        for answer in answers
    ]


def _opinion_row(opinion: Opinion[Any]) -> dict[str, Any]:
    return plain(opinion) | {
        "claim": str(opinion.claim),
        "value": None if opinion.value is None else dump(opinion.value),
        "detail": None if opinion.detail is None else dump(opinion.detail),
        "kind": opinion.claim.kind,
    }


def add_judge(db: Connection, judge: JudgeVersion) -> None:
    columns = plain(judge) | {"settings": dump(judge.settings)}
    db.insert("judges", "UPDATE SET identity = ifnull(identity, excluded.identity)", **columns)


def amend_many(
    db: Connection, session_id: str, amendments: Iterable[tuple[int, Amendment]]
) -> None:
    """Add amendments, each of which comes with its test's position."""
    changed = {
        position
        for position, amendment in amendments
        if db.insert("amendments", **plain(amendment), session_id=session_id, position=position)
    }
    refresh_soon(db, results.of_tests(db, session_id, changed))


def add_criteria(db: Connection, session_id: str, new: Iterable[AddedCriterion]) -> None:
    changed: list[str] = []
    for added in new:
        columns = plain(added) | {"criterion": dump(added.criterion)}
        if db.insert("added_criteria", **columns, session_id=session_id):
            changed += adding.count_as_unjudged(db, session_id, added)
    refresh_soon(db, list(dict.fromkeys(changed)))


def keep_found_labels(db: Connection, result_id: str) -> None:
    """Store the labels that a result finds elsewhere, before their session is deleted."""
    result = results.get(db, result_id).result
    append(db, result, [each for each in result.opinions if each.how is How.CARRIED])


def rebuild(db: Connection) -> None:
    """Make the derived tables afresh from the record."""
    for schema in (criteria.SCHEMA, labels.SCHEMA, *(t.schema for t in _derived_tables(db))):
        for name in re.findall(r"CREATE TABLE (\w+)", schema):
            db.rows(f"DROP TABLE IF EXISTS {name}")
        db.script(schema)
    # Before format 3, a later turn's answer had another fingerprint.
    for result_id in db.column("SELECT DISTINCT result_id FROM answers WHERE turn"):
        result = results.get(db, result_id).result
        for answer_id, known_as in fingerprints(result, result.answers).items():
            db.rows("UPDATE answers SET fingerprint = ? WHERE id = ?", known_as, answer_id)
    _refresh_all(db, db.column("SELECT id FROM results ORDER BY rowid"))


def refresh_soon(db: Connection, result_ids: Sequence[str]) -> None:
    """Refresh a few results now, or else mark them for `refresh_stale`, which takes turns."""
    if len(result_ids) <= _REFRESHED_AT_ONCE:
        _refresh_all(db, result_ids)
    else:
        db.rows("INSERT OR IGNORE INTO stale SELECT value FROM json_each(?)", dump(result_ids))
        db.left_stale = True


def refresh_stale(db: Connection, progress: Progress) -> None:
    """The record has already changed, so `progress` can no longer stop the work."""
    stale = db.column("SELECT result_id FROM stale ORDER BY rowid")

    def refresh_one(done: int) -> None:
        with suppress(UserError):
            progress(done / len(stale))
        if db.rows("DELETE FROM stale WHERE result_id = ? RETURNING 1", stale[done]):
            _refresh_all(db, [stale[done]])

    write_in_turns(db, range(len(stale)), refresh_one)


def _refresh_all(db: Connection, result_ids: Sequence[str]) -> None:
    for start in range(0, len(result_ids), _REFRESHED_AT_ONCE):
        some = result_ids[start : start + _REFRESHED_AT_ONCE]
        _derive(db, [results.get(db, result_id) for result_id in some])


def _derive(db: Connection, batch: Sequence[Graded]) -> list[Graded]:
    batch = criteria.registered(db, batch)
    for table in _derived_tables(db):
        table.update(db, batch)
    if relabelled := [graded.result.id for graded in batch if labels.update(db, graded)]:
        refresh_soon(db, labels.twins(db, relabelled))
    return batch


def _derived_tables(db: Connection) -> list[DerivedTable]:
    return [tallies.TABLE, verdicts.TABLE, ratings.TABLE, *db.derived_tables()]
