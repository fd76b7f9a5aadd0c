"""Langfuse's traces, as its app downloads them, or as its API and exports list observations."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping, objects, parsed
from rubricate.core.opinions import Source
from rubricate.core.rows import BadRow, FileRow, RowPlace
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict, InputFile
from rubricate.formats.importers.conversations import as_columns, attempt, graded, in_groups
from rubricate.formats.importers.messages import plain_text
from rubricate.formats.importers.spans import SpanKind, TraceSpan, conversation_in
from rubricate.formats.importers.verdicts import criterion_named

NAME = "Langfuse traces"

_KINDS: dict[str, SpanKind] = {"GENERATION": "model", "TOOL": "tool", "RETRIEVER": "retrieval"}
_SOURCES = {"ANNOTATION": Source.PERSON, "EVAL": Source.JUDGE}
_COLUMNS = ("name", "timestamp", "sessionId", "userId", "tags", "environment", "release", "version")


def recognises(file: InputFile) -> bool:
    return any(_is_observation(row) or _is_trace(row) for row in file.samples)


def read_file(file: InputFile) -> Iterator[ImportedResult | BadRow]:
    for group in in_groups(lambda: _keyed(file)):
        if isinstance(group, BadRow):
            yield group
        else:
            yield attempt(group[1][0].place, partial(_result, *group))


def _is_observation(row: dict[str, Any]) -> bool:
    has_trace = "traceId" in row or "trace_id" in row
    return has_trace and row.get("type") in (*_KINDS, "SPAN", "EVENT", "AGENT", "CHAIN")


def _is_trace(row: dict[str, Any]) -> bool:
    if "observations" in mapping(row.get("trace")) or {"trace", "observations"} <= row.keys():
        return True
    has_observations = any("startTime" in each for each in objects(row.get("observations")))
    return has_observations or {"id", "timestamp", "projectId", "input"} <= row.keys()


def _keyed(file: InputFile) -> Iterator[tuple[str, FileRow] | BadRow]:
    for row in file.rows():
        if isinstance(row, BadRow):
            yield row
        else:
            own_id = first_of(_trace(row), "traceId", "trace_id", "id")
            yield plain_text(own_id) or file.id_at(row.place), row


def _trace(row: FileRow) -> dict[str, Any]:
    return mapping(row.fields.get("trace")) or row.fields


def _result(trace_id: str, rows: list[FileRow]) -> ImportedResult:
    spans, trace = [], {}
    for row in rows:
        if "type" in row.fields:
            spans.append(_span(row.place, row.fields))
            continue
        trace = _trace(row)
        # A download lists them twice, and only the outer list has their inputs and outputs.
        listed = objects(row.fields.get("observations")) or objects(trace.get("observations"))
        spans += [_span(row.place, each) for each in (trace | {"id": ""}, *listed)]
    chat = conversation_in(trace_id, spans)
    scores = objects(trace.get("scores"))
    decided = [s for s in scores if s.get("dataType") == "BOOLEAN" and s.get("value") in (0, 1)]
    others = {
        str(score.get("name")): first_of(score, "stringValue", "value")
        for score in scores
        if score not in decided
    }
    chat.columns = as_columns({name: trace.get(name) for name in _COLUMNS} | others)
    names = list(dict.fromkeys(plain_text(score.get("name")) for score in decided))
    verdicts = [_verdict(score, names.index(plain_text(score.get("name")))) for score in decided]
    return graded(chat.result(needs_prompt=False), list(map(criterion_named, names)), verdicts)


def _span(place: RowPlace, observation: dict[str, Any]) -> TraceSpan:
    kind = _KINDS.get(str(observation.get("type")), "other")
    failed = observation.get("level") == "ERROR"
    error = plain_text(first_of(observation, "statusMessage", "status_message")) or "It failed."
    return TraceSpan(
        place=place,
        id=plain_text(observation.get("id")),
        parent=plain_text(first_of(observation, "parentObservationId", "parent_observation_id")),
        start=plain_text(first_of(observation, "startTime", "start_time")),
        kind=kind,
        name=plain_text(observation.get("name")),
        input=_without_tools(parsed(observation.get("input"))),
        output=parsed(observation.get("output")),
        model=first_of(observation, "model", "providedModelName", "provided_model_name"),
        error=error if failed else None,
    )


def _without_tools(asked: Any) -> Any:
    """Langfuse's LangChain handler adds each tool's definition as if it were a tool's message."""
    if not isinstance(asked, list):
        return asked
    return [m for m in asked if mapping(mapping(m).get("content")).get("type") != "function"]


def _verdict(score: dict[str, Any], criterion: int) -> ImportedVerdict:
    source = _SOURCES.get(str(score.get("source")), Source.CHECK)
    author = plain_text(score.get("authorUserId")) if source is Source.PERSON else ""
    reason = plain_text(score.get("comment")) or None
    return ImportedVerdict(0, criterion, source, author or "langfuse", score["value"] == 1, reason)
