"""OpenTelemetry traces, with GenAI or OpenInference attributes. A trace is one conversation.

The spans may be in OTLP's JSON, Tempo's or Jaeger's, or in rows as the Python SDK and Phoenix
write them.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping, objects, parsed
from rubricate.core.rows import BadRow, RowPlace
from rubricate.formats.importers.contract import ImportedResult, InputFile
from rubricate.formats.importers.conversations import as_columns, attempt, in_groups
from rubricate.formats.importers.messages import plain_text
from rubricate.formats.importers.spans import SpanKind, TraceSpan, conversation_in

NAME = "OpenTelemetry traces"

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_TRACE_IDS = ("traceId", "traceID", "trace_id", "context.trace_id")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")
_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content", "completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
    **dict.fromkeys(("retriever", "retrieval"), "retrieval"),
}
_KIND_NAMES = (
    *("openinference.span.kind", "gen_ai.operation.name", "llm.request.type"),
    *("traceloop.span.kind", "span_kind"),
)
_INPUTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value"),
    *("gcp.vertex.agent.llm_request", "traceloop.entity.input", "tool_arguments"),
)
_OUTPUTS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value"),
    *("gcp.vertex.agent.llm_response", "traceloop.entity.output", "tool_response"),
)
_COLUMNS = ("gen_ai.conversation.id", "gen_ai.agent.name", "session.id", "user.id")
# OpenInference wraps each item of a list in a field that names its kind.
_WRAPPERS = ("message", "tool_call", "message_content", "document")


def recognises(file: InputFile) -> bool:
    return any(_holds_spans(row) for row in file.samples)


def read_file(file: InputFile) -> Iterator[ImportedResult | BadRow]:
    for group in in_groups(lambda: _keyed(file)):
        if isinstance(group, BadRow):
            yield group
        else:
            yield attempt(group[1][0][0], partial(_result, *group))


def _holds_spans(row: dict[str, Any]) -> bool:
    if any(first_of(batch, *_SCOPES) for batch in objects(first_of(row, *_BATCHES))):
        return True
    return _is_span(row) or any(map(_is_span, objects(row.get("spans"))[:1]))


def _is_span(row: dict[str, Any]) -> bool:
    if any(name.startswith(("gen_ai.", "openinference.", "attributes.")) for name in row):
        return True
    return bool(_trace_id(row)) and ("attributes" in row or "operationName" in row)


def _trace_id(span: dict[str, Any]) -> str:
    return str(first_of(mapping(span.get("context")) | span, *_TRACE_IDS) or "")


def _keyed(file: InputFile) -> Iterator[tuple[str, tuple[RowPlace, dict[str, Any]]] | BadRow]:
    for row in file.rows():
        if isinstance(row, BadRow):
            yield row
            continue
        batches = objects(first_of(row.fields, *_BATCHES))
        scopes = [scope for batch in batches for scope in objects(first_of(batch, *_SCOPES))]
        spans = [span for scope in scopes or [row.fields] for span in objects(scope.get("spans"))]
        for span in spans or [row.fields]:
            yield _trace_id(span) or file.id_at(row.place), (row.place, span)


def _result(trace_id: str, written: list[tuple[RowPlace, dict[str, Any]]]) -> ImportedResult:
    spans = (_span(place, span) for place, span in written)
    return conversation_in(trace_id, spans).result(needs_prompt=False)


def _span(place: RowPlace, span: dict[str, Any]) -> TraceSpan:
    own = {name.removeprefix("attributes."): value for name, value in span.items()}
    found = _attributes(own) | _attributes(first_of(span, "attributes", "tags"))
    asked, replied = _event_messages(span, found)
    asked = (
        _messages(found, "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt") or asked
    )
    replied = (
        _messages(found, "gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
        or replied
    )
    named = first_of(found, *_KIND_NAMES)
    is_model = named is None and (asked or "gcp.vertex.agent.llm_request" in found)
    kind = _KINDS.get(str(named).lower(), "model" if is_model else "other")
    if asked and (system := parsed(found.get("gen_ai.system_instructions"))):
        asked = [{"role": "system", "content": system}, *asked]
    given, output = first_of(found, *_INPUTS), first_of(found, *_OUTPUTS)
    if kind != "tool":
        given = asked or parsed(given) or _under(found, "llm.prompts")
        documents = _under(found, "retrieval.documents") or found.get("gen_ai.retrieval.documents")
        output = documents or replied or parsed(output)
    name = first_of(found, "gen_ai.tool.name", "tool.name", "traceloop.entity.name", "name")
    ending = parsed(found.get("gen_ai.response.finish_reasons"))
    parent = first_of(span, "parentSpanId", "parent_span_id", "parent_id")
    parent = parent or [*objects(span.get("references")), {}][0].get("spanID")
    return TraceSpan(
        place=place,
        id=str(first_of(found, "spanId", "spanID", "span_id", "context.span_id") or ""),
        parent=str(parent or ""),
        start=str(first_of(span, *_STARTS)).zfill(32),
        kind=kind,
        name=plain_text(name or span.get("operationName")).removeprefix("execute_tool "),
        input=given,
        output=output,
        model=first_of(found, "gen_ai.request.model", "llm.model_name", "gen_ai.response.model"),
        call_id=first_of(found, "gen_ai.tool.call.id", "tool.id", "tool_call.id"),
        ending=ending[0] if isinstance(ending, list) and ending else _ending(replied),
        error=_error(found),
        columns=as_columns({name: found.get(name) for name in _COLUMNS}),
    )


def _ending(replied: list[Any]) -> str | None:
    return mapping(replied[-1]).get("finish_reason") if replied else None


def _error(found: dict[str, Any]) -> str | None:
    code = first_of(found, "status.code", "status.status_code", "status_code", "otel.status_code")
    if code != 2 and "ERROR" not in str(code):
        return None
    told = first_of(found, "status.message", "status.description", "status_message", "error.type")
    return plain_text(told) or "The span ended in an error."


def _attributes(written: Any, prefix: str = "") -> dict[str, Any]:
    """By their dotted names, whether they come as OTLP's list or as an object, flat or nested."""
    if isinstance(written, list):
        return {str(each.get("key")): _value(each.get("value")) for each in objects(written)}
    found = {}
    for name, value in mapping(written).items():
        if value is not None:
            found[prefix + name] = value
        if isinstance(value, dict):
            found |= _attributes(value, f"{prefix}{name}.")
    return found


def _value(typed: Any) -> Any:
    match typed:
        case {"arrayValue": held} | {"array_value": held}:
            return [_value(each) for each in objects(mapping(held).get("values"))]
        case {"kvlistValue": held} | {"kvlist_value": held}:
            return _attributes(objects(mapping(held).get("values")))
        case dict():
            return next(iter(typed.values()), None)
    return typed


def _under(found: dict[str, Any], name: str) -> Any:
    """A value that is given whole, or spread over attributes such as `name.0.role`."""
    if name in found:
        return _nested(parsed(found[name]))
    prefix = name + "."
    spread = {key.removeprefix(prefix): found[key] for key in found if key.startswith(prefix)}
    return _nested(spread) if spread else None


def _nested(value: Any) -> Any:
    if isinstance(value, list):
        return [_nested(item) for item in value]
    if not isinstance(value, dict) or "parts" in value:
        return value
    inner: dict[str, dict[str, Any]] = {}
    fields = {}
    for key, held in value.items():
        first, dot, rest = key.partition(".")
        if dot:
            inner.setdefault(first, {})[rest] = held
        else:
            fields[key] = held if key == "arguments" else _nested(held)
    fields |= {name: _nested(held) for name, held in inner.items()}
    if fields and all(name.isdecimal() and len(name) < 10 for name in fields):
        return [fields[name] for name in sorted(fields, key=int)]
    for wrapper in _WRAPPERS:
        if isinstance(fields.get(wrapper), dict):
            fields = fields.pop(wrapper) | fields
    return fields


def _messages(found: dict[str, Any], *names: str) -> list[Any]:
    written: Any = next(filter(None, (_under(found, name) for name in names)), [])
    role = "user" if "input" in names[0] else "assistant"
    listed = written if isinstance(written, list) else [written]
    return [_message(each, role) for each in listed]


def _message(written: Any, role: str) -> dict[str, Any]:
    if not isinstance(written, dict):
        return {"role": role, "content": written}
    content = first_of(written, "contents", "content")
    # OpenLLMetry writes a list of blocks as JSON text.
    blocks = objects(parsed(content))
    if blocks and all("type" in block for block in blocks) and written.get("role") != "tool":
        content = blocks
    message = {"role": role} | written | {"content": content}
    if name := written.get("function_call_name"):
        arguments = written.get("function_call_arguments_json")
        message["function_call"] = {"name": name, "arguments": arguments}
    return message


def _event_messages(span: dict[str, Any], found: dict[str, Any]) -> tuple[list[Any], list[Any]]:
    """Earlier GenAI conventions give each message an event. Other events add to `found`."""
    asked, replied = [], []
    for event in objects(span.get("events")) or objects(parsed(found.get("events"))):
        # Logfire lists them in an attribute, each with its fields at its top.
        name = str(first_of(event, "event.name", "name"))
        fields = event if "event.name" in event else _attributes(event.get("attributes"))
        body = mapping(parsed(fields.get("gen_ai.event.content"))) or fields
        if name == "gen_ai.choice":
            said = parsed(body.get("message"))
            said = said if isinstance(said, dict) else {"content": said}
            replied.append(
                _message({"finish_reason": body.get("finish_reason")} | said, "assistant")
            )
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            asked.append(_message(body | {"tool_call_id": body.get("id")}, name.split(".")[1]))
        else:
            found |= {key: value for key, value in fields.items() if key.startswith("gen_ai.")}
    return asked, replied[:1]
