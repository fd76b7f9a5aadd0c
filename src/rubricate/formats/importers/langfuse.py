"""Langfuse's traces, as its app downloads them, or as its API and exports list observations."""

from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping, objects, parsed
from rubricate.core.opinions import Source
from rubricate.core.rows import FileRow
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict, InputFile, Results
from rubricate.formats.importers.conversations import as_columns, keyed_rows, read_groups
from rubricate.formats.importers.messages import plain_text
from rubricate.formats.importers.outcomes import Outcome, amount, count_of, moment, moment_in
from rubricate.formats.importers.spans import SPAN_KINDS, TraceSpan, scopes_of
from rubricate.formats.importers.traces import conversation_in
from rubricate.formats.importers.verdicts import criterion_named

NAME = "Langfuse traces"

_TYPES = (
    *("GENERATION", "TOOL", "RETRIEVER", "SPAN", "EVENT", "AGENT", "CHAIN", "GUARDRAIL"),
    *("EVALUATOR", "EMBEDDING"),
)
_ROOT = "the trace"
_TRACE_IDS = ("traceId", "trace_id", "id")
_SOURCES = {"ANNOTATION": Source.PERSON, "EVAL": Source.JUDGE}
_COLUMNS = ("name", "timestamp", "sessionId", "userId", "tags", "environment", "release", "version")


def recognises(file: InputFile) -> bool:
    return any(_is_observation(row) or _is_trace(row) for row in file.samples)


def read_file(file: InputFile) -> Results:
    keyed = partial(keyed_rows, file, lambda row: first_of(_trace(row), *_TRACE_IDS))
    return read_groups(keyed, partial(_result, file))


def _is_observation(row: dict[str, Any]) -> bool:
    has_trace = "traceId" in row or "trace_id" in row
    return has_trace and row.get("type") in _TYPES


def _is_trace(row: dict[str, Any]) -> bool:
    if "observations" in mapping(row.get("trace")) or {"trace", "observations"} <= row.keys():
        return True
    has_observations = any("startTime" in each for each in objects(row.get("observations")))
    return has_observations or {"id", "timestamp", "projectId", "input"} <= row.keys()


def _trace(row: dict[str, Any]) -> dict[str, Any]:
    return mapping(row.get("trace")) or row


def _result(file: InputFile, trace_id: str, rows: list[FileRow]) -> ImportedResult:
    spans, trace = [], {}
    for row in rows:
        if "type" in row.fields:
            spans.append(_span(row.fields))
            continue
        trace = _trace(row.fields)
        # A download lists them twice, and only the outer list has their inputs and outputs.
        listed = objects(row.fields.get("observations")) or objects(trace.get("observations"))
        spans += [replace(_span(trace), id=_ROOT, parent=""), *map(_span, listed)]
    chat = conversation_in(trace_id, spans, file)
    scores = _newest(objects(trace.get("scores")))
    # A score on a tool's or a guardrail's work is no verdict on the answer.
    scopes = scopes_of(spans, []) if scores else {}
    aside = {span.id for span, scope in scopes.items() if scope.within(span).is_aside}
    decided = [
        score
        for score in scores
        if score.get("dataType") == "BOOLEAN" and score.get("value") in (0, 1)
        if str(score.get("observationId")) not in aside
    ]
    others = {
        str(score.get("name")): first_of(score, "stringValue", "value")
        for score in scores
        if score not in decided
    }
    chat.columns = as_columns({name: trace.get(name) for name in _COLUMNS} | others)
    chat.raw = [row.fields for row in rows]
    names = sorted({plain_text(score.get("name")) for score in decided})
    chat.criteria = [criterion_named(name) for name in names]
    chat.verdicts = [_verdict(each, names.index(plain_text(each.get("name")))) for each in decided]
    return chat.result(needs_prompt=False)


def _newest(scores: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A grader who changes a score adds another."""
    scores = sorted(scores, key=lambda s: moment(s.get("updatedAt")) or moment_in(s) or 0)
    fields = ("name", "source", "authorUserId", "observationId")
    return list({str([score.get(name) for name in fields]): score for score in scores}.values())


def _span(observation: dict[str, Any]) -> TraceSpan:
    attributes = mapping(mapping(parsed(observation.get("metadata"))).get("attributes"))
    tool = first_of(attributes, "ai.toolCall.name", "gen_ai.tool.name", "tool.name")
    asked, tools = _apart_from_tools(parsed(observation.get("input")))
    kind = "tool" if tool else SPAN_KINDS.get(str(observation.get("type")).lower(), "other")
    parent = first_of(observation, "parentObservationId", "parent_observation_id")
    outcome = _outcome(observation, attributes)
    return TraceSpan(
        id=plain_text(observation.get("id")),
        parent=plain_text(parent) or _ROOT,
        kind=kind,
        name=plain_text(tool or observation.get("name")),
        input=asked,
        output=parsed(observation.get("output")),
        outcome=outcome,
        order=outcome.start or 0,
        model=first_of(observation, "model", "providedModelName", "provided_model_name"),
        tools=tools or attributes.get("ai.prompt.tools"),
        call_id=first_of(attributes, "ai.toolCall.id", "gen_ai.tool.call.id"),
    )


def _outcome(observation: dict[str, Any], attributes: dict[str, Any]) -> Outcome:
    told = plain_text(first_of(observation, "statusMessage", "status_message"))
    # Each kind of token, such as `input_cached_tokens`, is counted apart from the others.
    tokens = mapping(parsed(first_of(observation, "usageDetails", "usage_details")))
    tokens = tokens or mapping(observation.get("usage"))
    costs = mapping(parsed(first_of(observation, "costDetails", "cost_details")))
    cost = costs.get("total") or first_of(
        observation, "calculatedTotalCost", "totalCost", "total_cost"
    )

    def counted(side: str) -> int | None:
        return count_of(*(n for kind, n in tokens.items() if side in kind and "Cost" not in kind))

    return Outcome(
        ending=first_of(attributes, "ai.response.finishReason", "llm.finish_reason"),
        error=(told or "It failed.") if observation.get("level") == "ERROR" else None,
        input_tokens=counted("input"),
        output_tokens=counted("output"),
        cost=amount(cost) or None,
        start=moment(first_of(observation, "startTime", "start_time", "timestamp")),
        end=moment(first_of(observation, "endTime", "end_time")),
    )


def _apart_from_tools(asked: Any) -> tuple[Any, list[Any]]:
    """Langfuse's LangChain handler adds each tool's definition as if it were a tool's message."""
    added = [m for m in objects(asked) if mapping(m.get("content")).get("type") == "function"]
    messages = [each for each in asked if each not in added] if added else asked
    return messages, [each["content"] for each in added]


def _verdict(score: dict[str, Any], criterion: int) -> ImportedVerdict:
    source = _SOURCES.get(str(score.get("source")), Source.CHECK)
    author = plain_text(score.get("authorUserId")) if source is Source.PERSON else ""
    reason = plain_text(score.get("comment")) or None
    return ImportedVerdict(0, criterion, source, author or "langfuse", score["value"] == 1, reason)
