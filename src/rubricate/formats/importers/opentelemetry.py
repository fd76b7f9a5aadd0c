"""OpenTelemetry traces, with the attributes of GenAI, OpenInference or the Vercel AI SDK.

A trace is one conversation. The spans may be in OTLP's JSON, Tempo's or Jaeger's, or in rows as the
SDKs and Phoenix write them.
"""

from functools import partial
from typing import Any

from rubricate.core.loose import first_of, list_items, mapping, number_in, objects, parsed
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import KeyedRows, as_columns, read_groups
from rubricate.formats.importers.exchanges import is_reply
from rubricate.formats.importers.messages import are_turns, plain_text, read_turns, turns_field
from rubricate.formats.importers.outcomes import Outcome, amount, count_of, moment
from rubricate.formats.importers.spans import SPAN_KINDS, SpanKind, TraceSpan, mended
from rubricate.formats.importers.traces import conversation_in

NAME = "OpenTelemetry traces"

_BATCHES = ("resourceSpans", "resource_spans", "batches")
_SCOPES = ("scopeSpans", "scope_spans", "instrumentationLibrarySpans")
_TRACE_IDS = ("traceId", "traceID", "trace_id", "context.trace_id")
_STARTS = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timestamp")
_ENDS = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
_KIND_NAMES = (
    *("openinference.span.kind", "gen_ai.operation.name", "llm.request.type"),
    *("traceloop.span.kind", "span_kind"),
)
_INPUTS = (
    *("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value"),
    *("gcp.vertex.agent.llm_request", "traceloop.entity.input", "tool_arguments"),
    *("ai.toolCall.args", "ai.toolCall.input", "ai.prompt"),
)
_OUTPUTS = (
    *("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value"),
    *("gcp.vertex.agent.llm_response", "traceloop.entity.output", "tool_response"),
    *("ai.toolCall.result", "ai.toolCall.output", "final_result"),
)
_ASKED = ("gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt", "ai.prompt.messages")
_REPLIED = ("gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
_TOOLS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions", "ai.prompt.tools")
_NAMES = ("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "traceloop.entity.name", "name")
_MODELS = ("gen_ai.request.model", "llm.model_name", "ai.model.id", "gen_ai.response.model")
_ENDINGS = ("gen_ai.response.finish_reasons", "llm.finish_reason", "ai.response.finishReason")
_INPUT_TOKENS = (
    *("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt"),
    *("ai.usage.inputTokens", "ai.usage.promptTokens"),
)
_OUTPUT_TOKENS = (
    *("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion"),
    *("ai.usage.outputTokens", "ai.usage.completionTokens"),
)
_COLUMNS = ("gen_ai.conversation.id", "gen_ai.agent.name", "session.id", "user.id")
# OpenInference wraps each item of a list in a field that names its kind.
_WRAPPERS = ("message", "tool_call", "message_content", "document", "tool")


def recognises(file: InputFile) -> bool:
    return any(_holds_spans(row) for row in file.samples)


def read_file(file: InputFile) -> Results:
    return read_groups(partial(_keyed, file), partial(_result, file))


def _holds_spans(row: dict[str, Any]) -> bool:
    if any(first_of(batch, *_SCOPES) for batch in objects(first_of(row, *_BATCHES))):
        return True
    return _is_span(row) or any(map(_is_span, objects(row.get("spans"))[:1]))


def _is_span(row: dict[str, Any]) -> bool:
    if any(name.startswith(("gen_ai.", "openinference.", "attributes.")) for name in row):
        return True
    if any(name.startswith(("gen_ai.", "ai.", "llm.")) for name in mapping(row.get("attributes"))):
        return True
    return bool(_trace_id(row)) and ("attributes" in row or "operationName" in row)


def _context(span: dict[str, Any]) -> dict[str, Any]:
    return mapping(first_of(span, "context", "spanContext", "_spanContext"))


def _trace_id(span: dict[str, Any]) -> str:
    return str(first_of(_context(span) | span, *_TRACE_IDS) or "")


def _keyed(file: InputFile) -> KeyedRows:
    for row in file.rows():
        if isinstance(row, BadRow):
            yield row
            continue
        batches = objects(first_of(row.fields, *_BATCHES))
        scopes = [scope for batch in batches for scope in objects(first_of(batch, *_SCOPES))]
        spans = [span for scope in scopes or [row.fields] for span in objects(scope.get("spans"))]
        for span in spans or [row.fields]:
            yield _trace_id(span) or file.id_at(row.place), FileRow(row.place, span)


def _result(file: InputFile, trace_id: str, rows: list[FileRow]) -> ImportedResult:
    chat = conversation_in(trace_id, (_span(file, row.fields) for row in rows), file)
    chat.raw = [row.fields for row in rows]
    return chat.result(needs_prompt=False)


def _span(file: InputFile, span: dict[str, Any]) -> TraceSpan:
    own = {name.removeprefix("attributes."): value for name, value in span.items()}
    found = _attributes(_context(span) | own) | _attributes(first_of(span, "attributes", "tags"))
    in_events = _event_messages(span, found)
    asked, is_request_cut = _messages(found, _ASKED, "user")
    replied, is_reply_cut = _messages(found, _REPLIED, "assistant")
    asked, replied = asked or in_events[0], replied or in_events[1] or _vercel_reply(found)
    parent = first_of(
        found, "parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanContext.spanId"
    )
    outcome = _outcome(span, found, replied)
    read = TraceSpan(
        id=str(first_of(found, "spanId", "spanID", "span_id", "context.span_id", "id") or ""),
        parent=str(parent or [*objects(span.get("references")), {}][0].get("spanID") or ""),
        kind=_kind(found, has_request=bool(asked)),
        name=plain_text(first_of(found, *_NAMES, "operationName")).removeprefix("execute_tool "),
        input=first_of(found, *_INPUTS),
        output=first_of(found, *_OUTPUTS),
        outcome=outcome,
        order=outcome.start or number_in(first_of(span, *_STARTS)) or 0,
        model=first_of(found, *_MODELS),
        tools=[mapping(t).get("json_schema", t) for t in list_items(_first_under(found, _TOOLS))],
        call_id=first_of(found, "gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"),
        columns=as_columns({name: found.get(name) for name in _COLUMNS}),
    )
    if read.kind == "tool":
        if isinstance(read.output, str) and "ai.toolCall.name" in found:
            read.output = parsed(read.output)  # it is JSON, even where the result is a text
        return read
    body, response = parsed(read.input), parsed(read.output)
    if read.kind == "model":
        dropped = first_of(span, "droppedAttributesCount", "dropped_attributes_count")
        is_partial = is_request_cut or bool(count_of(dropped))
        # A limit on attributes drops some of the flattened messages, and leaves the request whole.
        whole = _turns_in(body)
        if len(whole) > len(asked) or (whole and is_partial):
            asked, is_partial = [], False
        read.lacks_input = is_partial
        if is_reply(response) and (dropped or is_reply_cut):
            replied, is_reply_cut = [], False
        if _are_choices(replied, response):
            file.left_out.add("a response's choices after the first")
            replied = replied[:1]
        read.lacks_output = is_reply_cut
    if asked and (system := parsed(found.get("gen_ai.system_instructions"))):
        asked = [{"role": "system", "content": system}, *asked]
    documents = _under(found, "retrieval.documents") or found.get("gen_ai.retrieval.documents")
    read.input = asked or body or _under(found, "llm.prompts")
    read.output = documents or replied or response
    return read


def _kind(found: dict[str, Any], *, has_request: bool) -> SpanKind:
    operation = str(first_of(found, "ai.operationId", "name"))
    if "ai.toolCall.name" in found:
        return "tool"
    if operation.startswith(("ai.generate", "ai.stream")):
        return "model" if ".do" in operation else "agent"
    named = first_of(found, *_KIND_NAMES)
    is_model = named is None and (has_request or "gcp.vertex.agent.llm_request" in found)
    return SPAN_KINDS.get(str(named).lower(), "model" if is_model else "other")


def _vercel_reply(found: dict[str, Any]) -> list[Any]:
    text = first_of(found, "ai.response.text", "ai.response.object", "ai.result.text")
    calls = first_of(found, "ai.response.toolCalls", "ai.result.toolCalls")
    said = {"content": text, "tool_calls": calls, "reasoning": found.get("ai.response.reasoning")}
    return [{"role": "assistant"} | said] if text or calls else []


def _turns_in(body: Any) -> list[Any]:
    fields = mapping(body)
    turns = list_items(fields.get(turns_field(fields) or "input") if fields else body)
    return turns if are_turns(turns) else []


def _are_choices(replied: list[Any], response: Any) -> bool:
    """Each output message is a choice, unless they are the items of one Responses reply."""
    if len(replied) < 2 or "output" in mapping(response):
        return False
    said = read_turns(replied)
    has_several = len(objects(mapping(response).get("choices"))) > 1
    is_each_whole = all(m.text for m in said) or all(m.get("finish_reason") for m in replied)
    return has_several or (is_each_whole and all(m.role == "assistant" and m.steps for m in said))


def _outcome(span: dict[str, Any], found: dict[str, Any], replied: list[Any]) -> Outcome:
    ending = parsed(first_of(found, *_ENDINGS)) or mapping([*replied, {}][0]).get("finish_reason")
    start, end = _time(first_of(span, *_STARTS)), _time(first_of(span, *_ENDS))
    if start and not end and (microseconds := amount(span.get("duration"))):
        end = start + microseconds / 1e6
    return Outcome(
        ending=str(ending[0] if isinstance(ending, list) else ending) if ending else None,
        error=_error(found),
        input_tokens=count_of(first_of(found, *_INPUT_TOKENS)),
        output_tokens=count_of(first_of(found, *_OUTPUT_TOKENS)),
        cost=amount(first_of(found, "gen_ai.usage.cost", "llm.cost.total", "operation.cost")),
        start=start,
        end=end,
    )


def _time(written: Any) -> float | None:
    match written:
        case [int(seconds), int(nanoseconds)] if (
            amount(seconds) and amount(nanoseconds) is not None
        ):
            return moment(seconds + nanoseconds / 1e9)  # as the JavaScript SDK holds a time
    return moment(written)


def _error(found: dict[str, Any]) -> str | None:
    code = first_of(found, "status.code", "status.status_code", "status_code", "otel.status_code")
    if code != 2 and "ERROR" not in str(code):
        return None
    told = first_of(found, "status.message", "status.description", "status_message", "error.type")
    return plain_text(told) or "The span ended in an error."


def _attributes(written: Any, prefix: str = "") -> dict[str, Any]:
    """Give them by their dotted names, from OTLP's list or from an object, flat or nested."""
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
    """Find a value that is given whole, or spread over attributes such as `name.0.role`."""
    if name in found:
        return parsed(found[name]) if name.startswith("ai.") else _nested(parsed(found[name]))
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


def _first_under(found: dict[str, Any], names: tuple[str, ...]) -> Any:
    return next(filter(None, (_under(found, name) for name in names)), None)


def _messages(found: dict[str, Any], names: tuple[str, ...], role: str) -> tuple[list[Any], bool]:
    """Return the messages under one of these names, and whether a limit cut them."""
    written, is_cut = mended(_first_under(found, names) or [])
    listed = written if isinstance(written, list) else [written]
    # A cut may fall before the last message has any content.
    listed = [each for each in listed if not is_cut or len(mapping(each)) > 1]
    return [_message(each, role) for each in listed], is_cut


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
            ending = {"finish_reason": body.get("finish_reason")}
            replied.append(ending | _message(said, "assistant"))
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            asked.append(_message(body | {"tool_call_id": body.get("id")}, name.split(".")[1]))
        else:
            found |= {key: value for key, value in fields.items() if key.startswith("gen_ai.")}
    return asked, replied[:1]
