"""Reading a JSON export. Its records are merged as a union, so twice is the same as once."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic import ValidationError

from rubricate.domain.codec import convert
from rubricate.domain.errors import UserError
from rubricate.domain.records import Amendment, Answer, Call, JudgeVersion, Opinion
from rubricate.domain.sessions import Session
from rubricate.domain.suite import Test
from rubricate.domain.text import one_line
from rubricate.exchange.json_export import FORMAT, export_json
from rubricate.fixes.prompts import PromptWriter
from rubricate.grading.score import TOP
from rubricate.grading.verdicts import MARKS, OWN_SCORE
from rubricate.session.findings import findings
from rubricate.store import audits, results, sessions
from rubricate.store.audits import AuditRecord
from rubricate.store.connection import Connection

_ID = re.compile(r"[0-9a-f]{8,64}")
_CRITERION = re.compile(r"\d+(?:\.[0-9a-f]{6})?")


@dataclass(frozen=True)
class _History:
    position: int
    test: Test
    answers: list[Answer]
    opinions: list[Opinion]
    calls: list[Call]
    amendments: list[Amendment]


@dataclass(frozen=True)
class _Result:
    model: str
    repeat: int
    history: _History


@dataclass(frozen=True)
class _Export:
    session: Session
    results: list[_Result]
    judge_versions: list[JudgeVersion] = field(default_factory=list)
    audit: AuditRecord | None = None


def looks_like(data: object) -> bool:
    return isinstance(data, dict) and {"format", "session", "results"} <= data.keys()


def merge(db: Connection, data: dict[str, Any], name: str) -> Session:
    if data["format"] != FORMAT:
        raise UserError(
            f"{name} is in export format {one_line(repr(data['format']), 20)}, and this Rubricate "
            f"reads format {FORMAT}. Upgrade to import it."
        )
    place = "session"
    try:
        export = convert(_Export, data)
        session = _merge_session(db, export, str(data["session"].get("source") or ""))
        for index, result in enumerate(export.results):
            place = f"results.{index}"
            _merge_result(db, session, result)
        place = "results"
        _read_back(db, session)
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        raise UserError(f"{name}: {one_line(problem)}. Nothing was stored.") from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise UserError(f"{name}: {place}: {one_line(str(error))}. Nothing was stored.") from error
    return session


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def _merge_session(db: Connection, export: _Export, source: str) -> Session:
    theirs = export.session
    _require(_ID.fullmatch(theirs.id) and export.results, "it has no id, or no results")
    datetime.fromisoformat(theirs.created_at)
    if (session := sessions.get(db, theirs.id)) is None:
        sessions.add(db, session := theirs, source)
    lists: dict[str, Any] = {
        name: tuple(dict.fromkeys(getattr(session.settings, name) + getattr(theirs.settings, name)))
        for name in ("models", "judges", "scorers")
    }
    sessions.save_settings(
        db, session := replace(session, settings=replace(session.settings, **lists))
    )
    for judge in export.judge_versions:
        sessions.add_judge(db, judge)
    if audit := export.audit:
        _require(
            all(0 <= draw[2] < len(audit.strata) for draw in audit.draws), "a draw has no stratum"
        )
        audits.restore(db, session.id, audit)
    return session


def _merge_result(db: Connection, session: Session, incoming: _Result) -> None:
    history = incoming.history
    _check(history)
    test, position, count = history.test, history.position, sessions.count_tests(db, session.id)
    _require(0 <= position <= count, "the tests before it are missing")
    if position == count:
        sessions.put_test(db, session.id, position, test)
    elif (ours := sessions.test_at(db, session.id, position)) != test:
        # One copy may have gained follow-up turns. Anything else is another test.
        shorter, test = sorted((ours, test), key=lambda each: len(each.turns))
        same = shorter == replace(test, turns=test.turns[: len(shorter.turns)])
        _require(same, f"the test '{ours.id}' differs from the one stored here")
        results.extend_test(db, session.id, position, test)
    result = sessions.add_result(db, session.id, position, test, incoming.model, incoming.repeat)
    answers = sorted(history.answers, key=lambda answer: (answer.turn, answer.revises is not None))
    results.append(db, result, [*answers, *history.opinions, *history.calls])
    for amendment in history.amendments:
        results.amend(db, session.id, position, amendment)


def _check(history: _History) -> None:
    turns, answers = history.test.turns, {answer.id for answer in history.answers}
    _require(turns, "the test has no turns")
    for answer in history.answers:
        _require(
            _ID.fullmatch(answer.id) and 0 <= answer.turn < len(turns), "an answer has no turn"
        )
    for opinion in history.opinions:
        _require(opinion.answer_id in answers, "an opinion is about an answer that is not there")
        if opinion.claim in MARKS or _CRITERION.fullmatch(opinion.claim):
            _require(isinstance(opinion.value, bool | None), "a verdict is not true, false or null")
        elif opinion.claim == OWN_SCORE:
            _require(opinion.value in (None, *range(TOP + 1)), f"a score is not from 0 to {TOP}")


def _read_back(db: Connection, session: Session) -> None:
    """Whatever would fail when the session is next shown fails now, and undoes the import."""
    for _ in (*findings(db, session), *map(len, export_json(db, session, PromptWriter({})))):
        pass
