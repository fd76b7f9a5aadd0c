"""Reads a JSON export a result at a time, so that one of any size can be imported."""

import re
from collections.abc import Callable, Iterator
from dataclasses import field
from datetime import datetime
from typing import Annotated, Any, BinaryIO

from pydantic import BeforeValidator

from rubricate.core.candidates import Candidate
from rubricate.core.codec import convert
from rubricate.core.errors import UserError
from rubricate.core.files import text_chunks
from rubricate.core.opinions import Opinion, typed_fields
from rubricate.core.projects import SharedProject
from rubricate.core.readonly import readonly
from rubricate.core.records import (
    AddedCriterion,
    Amendment,
    Answer,
    JudgeCall,
    JudgeVersion,
    Record,
)
from rubricate.core.rows import RowTooLarge, export_members
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Test
from rubricate.measure.queries import AuditRecord, HandedOut

ID = re.compile(r"[0-9a-f]{8,64}")

_OPENING_BYTES = 2**16
# Another program may have sorted its keys, which puts one of the others first.
_OPENING = re.compile(
    rb'\A[^{\[]{0,99}\{\s*"(?:format"\s*:\s*"?\d|session"\s*:\s*\{|results"\s*:\s*\['
    rb'|(?:added_criteria|audit|judge_versions)")'
)


@readonly(slots=False)
class History:
    position: int
    test: Test
    answers: list[Answer]
    opinions: list[Annotated[Opinion[Any], BeforeValidator(typed_fields)]]
    calls: list[JudgeCall]
    amendments: list[Amendment]
    candidate: Candidate | None = None
    """Format 1 had none."""


@readonly(slots=False)
class _Human:
    name: str
    met: bool | None = None


@readonly(slots=False)
class _Criterion:
    humans: tuple[_Human, ...] = ()


@readonly(slots=False)
class _Turn:
    criteria: tuple[_Criterion, ...] = ()


@readonly(slots=False)
class ExportedResult:
    model: str
    repeat: int
    history: History
    raw: str | None = None
    """In a backup, the JSON of the records that it was imported from."""
    turns: tuple[_Turn, ...] = ()
    images: tuple[str, ...] = ()
    """In base64."""
    logged_at: str | None = None
    guesses: tuple[str, ...] = ()


def _with_setups(session: Any) -> Any:
    """Make setups of the judges' instructions that formats 1 and 2 kept under `prompts`."""
    settings = session.get("settings", {})
    prompts = settings.get("prompts", {})
    setups = {name: {"model": name, "instructions": text} for name, text in prompts.items()}
    return session | {"settings": settings | {"setups": setups | settings.get("setups", {})}}


@readonly(slots=False)
class Head:
    """All that an export holds besides its results."""

    session: Annotated[SessionInfo, BeforeValidator(_with_setups)]
    judge_versions: list[JudgeVersion] = field(default_factory=list)
    added_criteria: list[AddedCriterion] = field(default_factory=list)
    audit: AuditRecord | None = None
    project: SharedProject | None = None
    handed_out: HandedOut | None = None
    source_files: tuple[str, ...] = ()
    """These last two are believed only of a backup."""


@readonly(slots=False)
class ExportFile:
    file: BinaryIO
    name: str
    head: dict[str, Any]
    """The JSON of its `Head`, which is not yet validated."""
    count: int
    """How many results it has."""

    def project(self) -> SharedProject | None:
        return convert(Head, self.head).project

    def results(self) -> Iterator[dict[str, Any]]:
        return (value for key, value in _members(self.file, self.name) if key == "results")


def read_export(file: BinaryIO, name: str, on_result: Callable[[], None]) -> ExportFile | None:
    """Read through a seekable file, and give None unless it is an export."""
    file.seek(0)
    if not _OPENING.search(file.read(_OPENING_BYTES).replace(b"\0", b"")):
        return None
    head, count = {}, 0
    try:
        for key, value in _members(file, name):
            on_result()
            if key != "results":
                head[key] = value
            elif isinstance(value, dict) and "history" in value:
                count += 1
            elif {"format", "session"} <= head.keys():
                raise UserError(f"{name}: results.{count} has no history. Nothing was stored.")
            else:
                return None
    except RowTooLarge as excess:
        raise UserError(f"{name}: is an export with a part that {excess}.") from None
    except (ValueError, RecursionError):
        return None
    return ExportFile(file, name, head, count) if {"format", "session"} <= head.keys() else None


def _members(file: BinaryIO, name: str) -> Iterator[tuple[str, Any]]:
    file.seek(0)
    return export_members(text_chunks(file, name), "results")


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


def has_verdicts_outside_history(result: ExportedResult) -> bool:
    recorded = {(o.author, o.value) for o in result.history.opinions if isinstance(o.value, bool)}
    return any(
        human.met is not None and (human.name, human.met) not in recorded
        for turn in result.turns
        for criterion in turn.criteria
        for human in criterion.humans
    )
