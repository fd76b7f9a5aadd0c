"""What `import` reads of a JSON export, and what must hold of it."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from rubricate.domain.records import Amendment, Answer, Call, JudgeVersion, Opinion, Record
from rubricate.domain.sessions import Session
from rubricate.domain.suite import Test
from rubricate.grading.score import TOP
from rubricate.grading.verdicts import MARKS, OWN_SCORE
from rubricate.store.audits import AuditRecord

ID = re.compile(r"[0-9a-f]{8,64}")
_CRITERION = re.compile(r"\d+(?:\.[0-9a-f]{6})?")


@dataclass(frozen=True)
class History:
    position: int
    test: Test
    answers: list[Answer]
    opinions: list[Opinion]
    calls: list[Call]
    amendments: list[Amendment]


@dataclass(frozen=True)
class _Human:
    name: str
    met: bool | None = None


@dataclass(frozen=True)
class _Criterion:
    humans: tuple[_Human, ...] = ()


@dataclass(frozen=True)
class _Turn:
    criteria: tuple[_Criterion, ...] = ()


@dataclass(frozen=True)
class ExportedResult:
    model: str
    repeat: int
    history: History
    turns: tuple[_Turn, ...] = ()


@dataclass(frozen=True)
class Export:
    session: Session
    results: list[ExportedResult]
    judge_versions: list[JudgeVersion] = field(default_factory=list)
    audit: AuditRecord | None = None


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def check(history: History) -> None:
    turns, answers = history.test.turns, {answer.id for answer in history.answers}
    require(turns, "the test has no turns")
    dated: tuple[Record | Amendment, ...] = (
        *history.answers,
        *history.opinions,
        *history.amendments,
    )
    for record in dated:
        datetime.fromisoformat(record.created_at)  # records are ordered by it
    for answer in history.answers:
        require(ID.fullmatch(answer.id) and 0 <= answer.turn < len(turns), "an answer has no turn")
    for opinion in history.opinions:
        require(opinion.answer_id in answers, "an opinion is about an answer that is not there")
        if opinion.claim in MARKS or _CRITERION.fullmatch(opinion.claim):
            require(isinstance(opinion.value, bool | None), "a verdict is not true, false or null")
        elif opinion.claim == OWN_SCORE:
            require(opinion.value in (None, *range(TOP + 1)), f"a score is not from 0 to {TOP}")


def has_verdicts_outside_history(result: ExportedResult) -> bool:
    recorded = {(o.author, o.value) for o in result.history.opinions if isinstance(o.value, bool)}
    return any(
        human.met is not None and (human.name, human.met) not in recorded
        for turn in result.turns
        for criterion in turn.criteria
        for human in criterion.humans
    )
