"""Inspect's logs, as JSON or as `.eval` archives.

A test is a sample, and a criterion is a scorer or one of its named values. `N`, for no answer, is a
miss. A partial score, or a scorer with any value outside 0 to 1, gives no verdict.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, takewhile
from operator import attrgetter
from typing import Any

from pydantic import AliasPath, Field

from rubricate.core.errors import UserError
from rubricate.core.images import kept
from rubricate.core.loose import number_in
from rubricate.core.messages import Message, Part
from rubricate.core.opinions import Source
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Status
from rubricate.core.rows import RowSize
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.core.text import one_line, storable
from rubricate.formats.importers.archive import Archive
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict, InputFile
from rubricate.formats.importers.conversations import answer_of, as_history
from rubricate.formats.importers.foreign import (
    F,
    FiniteNumber,
    ForeignShape,
    StorableText,
    checked,
)
from rubricate.formats.importers.messages import NotAConversation, as_steps, read_turns
from rubricate.formats.importers.outcomes import amount, concluded, iso_time, moment, tokens_in
from rubricate.formats.suite.problems import LeftOut

MAX_KEPT_CHARACTERS = 256_000_000
"""In the messages that are read, once their attachments are put back."""

NAME = "an Inspect log"

# A run that never finished has only the journal's record of its start.
_HEADERS = ("header.json", "_journal/start.json")
_SAMPLE = re.compile(r"samples/.*_epoch_\d+(/sample)?\.json", re.DOTALL)
_ATTACHMENT = re.compile(r"(?:attachment|tc)://(\w+)")
_OLD_ATTACHMENTS = AliasPath("transcript", "content")
_VERDICTS = {"c": True, "yes": True, "true": True, "1": True, "1.0": True} | dict.fromkeys(
    ("i", "n", "no", "false", "0", "0.0"), False
)
_WORDINGS = {
    "match": "Gives the answer",
    "exact": "Is exactly",
    "includes": "Includes",
    "pattern": "Gives the answer",
    "answer": "Gives the answer",
    "choice": "Chooses",
    "model_graded_qa": "Is correct, given",
    "model_graded_fact": "States the fact",
}


class _InspectEdit(ForeignShape):
    provenance: dict[str, Any] = Field(default={})
    value: Any = "UNCHANGED"


class _InspectScore(ForeignShape):
    value: Any = None
    explanation: StorableText = ""
    reason: str | None = None
    metadata: dict[str, Any] = Field(default={})
    history: list[_InspectEdit] = Field(default=[])


class _InspectChoice(ForeignShape):
    message: dict[str, Any]
    stop_reason: str | None = None


class _InspectOutput(ForeignShape):
    choices: list[_InspectChoice] = Field(default=[], fail_fast=True)
    usage: dict[str, Any] = Field(default={})
    time: FiniteNumber | None = None
    error: StorableText | None = None


class _InspectFailure(ForeignShape):
    message: StorableText


class _InspectSample(ForeignShape):
    id: StorableText
    epoch: int = 1
    input: Any
    target: list[StorableText] | StorableText = ""
    messages: list[dict[str, Any]] = Field(default=[])
    output: _InspectOutput = Field(default_factory=_InspectOutput)
    scores: dict[StorableText, _InspectScore] = Field(default={})
    error: _InspectFailure | None = None
    model_usage: dict[str, Any] = Field(default={})
    total_time: FiniteNumber | None = None
    started_at: str | None = None
    metadata: dict[str, Any] = Field(default={})
    attachments: dict[str, StorableText] = Field(default={})
    transcript: dict[str, StorableText] | None = Field(None, validation_alias=_OLD_ATTACHMENTS)


class _InspectEval(ForeignShape):
    task: StorableText
    model: StorableText
    created: str | None = None


class _InspectLog(ForeignShape):
    eval: _InspectEval
    status: str = "started"
    samples: list[_InspectSample] = Field(default=[], fail_fast=True)


@readonly
class _InspectEpoch:
    """What is kept of a sample. Its test has no criteria until every epoch has been read."""

    number: int
    test: Test
    answer: Answer
    targets: list[str]
    scores: dict[str, _InspectScore]
    """By the scorer's name."""
    logged_at: str | None


def recognises(file: InputFile) -> bool:
    if file.is_zip:
        return any(member in Archive(file.stream, file.name).members for member in _HEADERS)
    match file.document:
        case {"eval": {"task": _}}:
            return True
    return False


def read_file(file: InputFile) -> Iterator[ImportedResult]:
    if file.is_zip:
        archive = Archive(file.stream, file.name)
        log = _load(_InspectLog, archive, next(m for m in _HEADERS if m in archive.members))
        samples: Iterable[_InspectSample] = _samples(archive, file.left_out)
    else:
        log = checked(_InspectLog, file.document, file.name)
        samples = log.samples
    file.title = log.eval.task
    return _InspectReader(file).results(log, samples)


def _samples(archive: Archive, left_out: LeftOut) -> Iterator[_InspectSample]:
    for found in filter(None, map(_SAMPLE.fullmatch, archive.members)):
        if found[1]:
            left_out.add("a sample", "it is stored in chunks")
        else:
            yield _load(_InspectSample, archive, found[0])


def _load(shape: type[F], archive: Archive, member: str) -> F:
    place = archive.place(member)
    try:
        text = archive.read(member).decode()
        if excess := RowSize().add(text).excess:
            raise UserError(f"{place}: is over the limit of {excess}.")
        return checked(shape, json.loads(text), place)
    except (ValueError, RecursionError):
        raise UserError(f"{place}: is not valid JSON.") from None


class _InspectReader:
    def __init__(self, file: InputFile) -> None:
        self._file = file
        self._room = MAX_KEPT_CHARACTERS

    def results(
        self, log: _InspectLog, samples: Iterable[_InspectSample]
    ) -> Iterator[ImportedResult]:
        by_id, left_out = defaultdict(list), self._file.left_out
        for sample in samples:
            self._file.on_read()
            try:
                by_id[sample.id].append(self._epoch(sample, log.eval))
            except (NotAConversation, RecursionError) as error:
                problem = "is nested too deeply" if isinstance(error, RecursionError) else error
                place = f"{self._file.name}: sample {one_line(sample.id)}"
                raise UserError(f"{place} {problem}.") from None
        if log.status != "success":
            left_out.add("any samples that were not run", f"the log's status is {log.status}")
        if not by_id:
            causes = "".join(f" Left out: {entry}" for entry in left_out.entries()[:1])
            raise UserError(f"{self._file.name}: holds no samples.{causes}")
        # An archive has them as they finished, which differs from run to run.
        ids = sorted(by_id, key=lambda name: name.zfill(20) if name.isdecimal() else name)
        epochs = list(chain.from_iterable(by_id.values()))
        usual, scales = _scorers(epochs), set(_scales(epochs))
        self._file.notes += (
            f"The scorer '{one_line(name, 60)}' has values outside 0–1, so it gives no verdicts."
            for name in sorted(scales)
        )
        for name in ids:
            scorers = _scorers(by_id[name]) or usual
            for epoch in sorted(by_id[name], key=attrgetter("number")):
                yield _result(epoch, scorers, scales, log.eval.model)

    def _epoch(self, sample: _InspectSample, run: _InspectEval) -> _InspectEpoch:
        targets = [sample.target] if isinstance(sample.target, str) else sample.target
        targets = [target.strip() for target in targets if target.strip()]
        (*given, prompt), steps = self._conversation(sample)
        system = given.pop(0).text if given and given[0].role == "system" else None
        category, images = sample.metadata.get("category"), tuple(kept(prompt.parts)) or None
        test = Test(
            id=sample.id,
            name=one_line(prompt.text, 100) or None,
            category=storable(category) if isinstance(category, str) else None,
            system=system,
            history=tuple(given),
            turns=(Turn(prompt.text, reference=" or ".join(targets) or None, images=images),),
        )
        answer = self._answer(sample, steps, run.model)
        time = iso_time(moment(sample.started_at or run.created))
        return _InspectEpoch(sample.epoch, test, answer, targets, dict(_scores(sample)), time)

    def _conversation(self, sample: _InspectSample) -> tuple[list[Message], list[Part]]:
        """Give what the model was first sent, and every step after that.

        A later message from the user differs by epoch, so it is a step and not a turn of the test.
        """
        written = sample.input
        if not isinstance(written, list):
            written = [{"role": "user", "content": written}]
        sent = list(takewhile(lambda said: said.get("source") != "generate", sample.messages))
        later = sample.messages[len(sent) :]
        if not any(message.get("role") == "user" for message in sent):
            sent = written
        asked, after = self._messages(sent, sample), self._messages(later, sample)
        while asked and asked[-1].role != "user":
            after.insert(0, asked.pop())
        if not asked:
            raise NotAConversation("has no message from the user")
        return list(map(as_history, asked)), [part for said in after for part in as_steps(said)]

    def _answer(self, sample: _InspectSample, steps: list[Part], model: str) -> Answer:
        output = sample.output
        error = sample.error.message if sample.error else output.error
        # A sample's usage counts every call that it made, and its output's only the last.
        usage = sample.model_usage.get(model) or output.usage
        spent = replace(tokens_in(usage), seconds=amount(sample.total_time or output.time))
        if not output.choices or output.error or (error and not sample.scores):
            spent = replace(spent, error=error or "Inspect recorded no answer.")
            return concluded(answer_of(0, steps, {}), [spent])
        choice = output.choices[0]
        reply = self._messages([{"role": "assistant"} | choice.message], sample)[-1]
        # The output is the last message again, unless a solver changed it.
        added = [part for part in reply.parts if part not in steps]
        parts = answer_of(0, [*steps, *added], {}).parts
        answer = Answer(turn=0, status=Status.COMPLETE, parts=parts)
        return concluded(answer, [replace(spent, ending=choice.stop_reason)])

    def _messages(self, written: list[Any], sample: _InspectSample) -> list[Message]:
        attachments = (sample.transcript or {}) | sample.attachments
        return read_turns(self._resolved(written, attachments))

    def _resolved(self, value: Any, attachments: dict[str, str]) -> Any:
        match value:
            case list():
                return [self._resolved(item, attachments) for item in value]
            case {"type": "reasoning", "redacted": True}:
                return {"type": "reasoning", "summary": value.get("summary")}
            case dict():
                return {key: self._resolved(item, attachments) for key, item in value.items()}
            case str():
                if found := _ATTACHMENT.fullmatch(value):
                    value = attachments.get(found[1], value)
                self._room -= len(value)
                if self._room < 0:
                    limit = f"the limit of {MAX_KEPT_CHARACTERS:,} characters"
                    raise UserError(f"{self._file.name}: its messages are over {limit}.")
        return value


def _scorers(epochs: Iterable[_InspectEpoch]) -> list[str]:
    """They are pooled, so that a sample that failed before it was scored has the same test."""
    return list(dict.fromkeys(scorer for epoch in epochs for scorer in epoch.scores))


def _result(
    epoch: _InspectEpoch, scorers: list[str], scales: set[str], model: str
) -> ImportedResult:
    criteria = tuple(Criterion(_wording(scorer, epoch.targets)) for scorer in scorers)
    test = replace(epoch.test, turns=(replace(epoch.test.turns[0], criteria=criteria),))
    labels = [
        replace(_label(scorer, score, is_scale=scorer in scales), criterion=scorers.index(scorer))
        for scorer, score in epoch.scores.items()
    ]
    labels = labels if epoch.answer.usable else []
    return ImportedResult(test, model, [epoch.answer], labels, logged_at=epoch.logged_at)


def _scores(sample: _InspectSample) -> Iterator[tuple[str, _InspectScore]]:
    """A scorer that gives several named values makes a claim with each."""
    for scorer, score in sample.scores.items():
        if isinstance(score.value, dict):
            for key, value in score.value.items():
                yield storable(f"{scorer}: {key}"), score.model_copy(update={"value": value})
        else:
            yield scorer, score


def _wording(scorer: str, targets: list[str]) -> str:
    quoted = " or ".join(f'"{target}"' for target in targets)
    if targets and (verb := _WORDINGS.get(scorer.rstrip("0123456789"))):
        return f"{verb} {quoted} (scorer {scorer})"
    return f"Passes the scorer {scorer}" + (f", with the target {quoted}" if targets else "")


def _scales(epochs: Iterable[_InspectEpoch]) -> Iterator[str]:
    """Yield the scorers with a value outside 0 to 1. On a scale from 1 to 5, a 1 is no pass."""
    for epoch in epochs:
        for scorer, score in epoch.scores.items():
            if (number := number_in(score.value) or 0) < 0 or number > 1:
                yield scorer


def _label(scorer: str, score: _InspectScore, *, is_scale: bool) -> ImportedVerdict:
    by_model = scorer.startswith("model_graded") or "grading" in score.metadata
    source, author = Source.JUDGE if by_model else Source.CHECK, f"inspect:{scorer}"
    for edit in score.history:
        if edit.value != "UNCHANGED" and edit.provenance.get("author"):
            source, author = Source.PERSON, storable(str(edit.provenance["author"]))
    # Older versions score a grader's failure as incorrect.
    failed = score.reason in ("grader_failed", "scoring_failed") or (
        score.explanation.startswith("Grade not found")
    )
    value = one_line(str(score.value), 60)
    met, reason = _VERDICTS.get(value.lower()), score.explanation
    if failed and source is not Source.PERSON:
        met, reason = None, reason or "The scorer failed."
    elif met is None or is_scale:
        met, reason = None, f"The score, {value}, is neither a pass nor a fail. {reason}".strip()
    return ImportedVerdict(0, 0, source, author, met, reason or None)
