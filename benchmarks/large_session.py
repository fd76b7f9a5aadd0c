"""A finished session of 5,000 tests, 4 models and 3 judges, with labels, notes and an audit."""

import random
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.rig import copy_database
from rubricate.core.candidates import Candidate
from rubricate.core.claims import CriterionClaim, NoteClaim
from rubricate.core.messages import text_parts
from rubricate.core.opinions import How, Opinion, Source
from rubricate.core.records import Answer, Status
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.project.project import Project
from rubricate.project.session import Session
from rubricate.runs.marks import Mark, as_opinions
from rubricate.store import sessions, writes
from rubricate.store.connection import Connection

TESTS = 5_000
MODELS = ("ash", "birch", "cedar", "damson")
JUDGES = ("first", "second", "third")
_LABELLED, _NOTED, _AUDITED = 0.02, 0.02, 200
_ANSWER = "Order NUMBER ships **today**. " * 12 + "\n\n```python\nprint(NUMBER)\n```\n"


def _test(number: int) -> Test:
    """Two criteria that other tests share, and one of its own."""
    wordings = ("Is polite", f"Follows policy {number % 40}", f"Explains order {number}")
    turn = Turn(f"Where is order {number}?", tuple(map(Criterion, wordings)), reference="Sent.")
    return Test(f"order-{number}", (turn,), category=f"Desk {number % 12}")


def _opinions(answer: Answer, chance: random.Random) -> Iterator[Opinion]:
    labelled = chance.random() < _LABELLED
    for claim in map(CriterionClaim, range(3)):
        truth = chance.random() < 0.75
        graders = [(Source.JUDGE, judge) for judge in JUDGES]
        graders += [(Source.PERSON, "ana"), (Source.PERSON, "ben")] if labelled else []
        for source, author in graders:
            yield Opinion(
                answer_id=answer.id,
                claim=claim,
                source=source,
                author=author,
                version=author if source is Source.JUDGE else None,
                how=How.IN_VIEW if source is Source.PERSON else None,
                value=truth != (chance.random() < 0.1),
                reason="The answer shows it." if source is Source.JUDGE else None,
            )
    if chance.random() < _NOTED:
        yield Opinion(
            answer_id=answer.id,
            claim=NoteClaim(),
            source=Source.PERSON,
            author="ana",
            how=How.IN_VIEW,
            value=f"It promises a date that it can't know, {chance.randrange(30)} days off.",
        )


def _store(db: Connection, session: SessionInfo, tests: int) -> None:
    chance = random.Random(0)
    sessions.add(db, session)
    for position in range(tests):
        writes.put_test(db, session.id, position, test := _test(position))
        for model in MODELS:
            result = writes.add_result(db, session.id, position, test, Candidate.of(model))
            text = f"{model}: " + _ANSWER.replace("NUMBER", str(position))
            answer = Answer(turn=0, status=Status.COMPLETE, parts=text_parts(text))
            writes.append(db, result, [answer, *_opinions(answer, chance)])


def _audit(project: Project, session: Session) -> None:
    chance, marks = random.Random(1), []
    for claim_id in session.audit.draw(session.audit.open(), _AUDITED):
        graded, verdict = session.audit.question(claim_id)
        met = chance.random() < 0.75
        marks.append(Mark(graded.result.id, verdict.answer.id, verdict.claim, met, how=How.AUDIT))
    project.db.write_now(as_opinions(project.db.reader, "ana", marks).store)


def store_large_session(path: Path, tests: int = TESTS) -> None:
    settings = Settings(models=MODELS, judges=JUDGES, path="orders.yaml")
    session = SessionInfo(kind=Kind.SUITE, title="orders", settings=settings)
    with closing(Project(path)) as project:
        project.db.write_now(lambda db: _store(db, session, tests))
        _audit(project, project.open(session))


def large_database(home: Path) -> Path:
    return copy_database("large session", store_large_session, home)
