"""Anthropic's Messages API."""

import re

from rubricate.core.images import encoded
from rubricate.core.loose import mapping, objects
from rubricate.core.messages import Media
from rubricate.core.models import Model, Reasoning
from rubricate.core.providers import Endpoint
from rubricate.llm.protocols import Json, ModelRequest, WireFormat, WireMessage, given
from rubricate.llm.reply import Reply

# The API requires a limit, and thinking counts towards it.
_MAX_TOKENS = 64_000
_ADAPTIVE = {"thinking": {"type": "adaptive", "display": "summarized"}}
_BUDGETS = {"low": 2048, "medium": 8192, "high": 16_384}
_BOUNDS = {"maxLength", "maxItems", "minimum", "maximum"}
_THINKS_UNASKED = re.compile(r"claude-(?![123]|instant|[a-z]+-4)")


class AnthropicMessages(WireFormat):
    lacks = ("seed",)

    def chat_url(self, endpoint: Endpoint) -> str:
        return endpoint.address("/v1/messages", without=("/v1",))

    def models_url(self, endpoint: Endpoint) -> str:
        url = endpoint.address("/v1/models", without=("/v1/messages", "/v1"))
        return f"{url}{'&' if '?' in url else '?'}limit=1000"

    def headers(self, endpoint: Endpoint) -> dict[str, str]:
        key = {"x-api-key": endpoint.key} if endpoint.key else {}
        return {"anthropic-version": "2023-06-01", **key}

    def body(self, request: ModelRequest) -> Json:
        sampling, messages = request.sampling, request.conversation()
        turns = [message for message in messages if message.role != "system"]
        return given(
            model=request.model.model,
            system="\n\n".join(each.text for each in messages if each.role == "system") or None,
            messages=[each for turn in turns for each in _messages(turn)],
            max_tokens=sampling.max_tokens or _MAX_TOKENS,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            stop_sequences=sampling.stop,
            tools=request.functions("input_schema") or None,
        )

    def json_formats(self, schema: Json) -> list[Json]:
        plain = _unbounded(schema)
        return [{"output_config": {"format": {"type": "json_schema", "schema": plain}}}]

    def reasoning_formats(self, request: ModelRequest, level: Reasoning) -> list[Json]:
        if level == "off":  # some models have the second in place of the first
            return [{"thinking": {"type": kind}} for kind in ("disabled", "between_tools")]
        adaptive = {**_ADAPTIVE, "output_config": {"effort": level}}
        if not (budget := _BUDGETS.get(level)):
            return [adaptive]
        # An older model takes a budget and no effort. Its token limit has to be above the budget.
        budgeted: Json = {"thinking": {"type": "enabled", "budget_tokens": budget}}
        limit = request.sampling.max_tokens
        if limit and limit != request.model.sampling.max_tokens:
            budgeted["max_tokens"] = budget + limit
        return [adaptive, budgeted]

    def summary_formats(self, model: Model, *, thinks: bool) -> list[Json]:
        # Asking an older model for a summary would turn its thinking on.
        return [_ADAPTIVE] if thinks or _THINKS_UNASKED.search(model.model) else []

    def read(self, event: Json, reply: Reply) -> None:
        index = event.get("index")
        match event:
            case {"content_block": dict(block)}:
                _read_block(block, index, reply)
            case {"delta": dict(delta)}:
                _read_delta(delta, index, reply)
            case {"message": dict(message)}:
                if isinstance(name := message.get("model"), str):
                    reply.served_by = name
                _read_usage(mapping(message.get("usage")), reply)
            case {"content": blocks}:
                for number, block in enumerate(objects(blocks)):
                    _read_block(block, number, reply)
                _read_delta(event, None, reply)
        _read_usage(mapping(event.get("usage")), reply)


def _unbounded(schema: Json) -> Json:
    """Drop a schema's limits on length and range, which the API refuses."""
    plain = {keyword: value for keyword, value in schema.items() if keyword not in _BOUNDS}
    if "properties" in plain:
        plain["properties"] = {name: _unbounded(each) for name, each in plain["properties"].items()}
    if "items" in plain:
        plain["items"] = _unbounded(plain["items"])
    return plain


def _image(image: Media) -> Json:
    source = {"type": "base64", "media_type": image.name, "data": encoded(image)}
    return {"type": "image", "source": source}


def _messages(message: WireMessage) -> list[Json]:
    if not message.exchanges:
        return [{"role": message.role, "content": message.content("text", _image)}]
    uses, results = [], []
    for exchange in message.exchanges:
        call = {"id": exchange.id, "name": exchange.call.name, "input": exchange.arguments}
        uses.append({"type": "tool_use", **call})
        failed = {"is_error": True} if exchange.result is None or exchange.result.failed else {}
        result = {"tool_use_id": exchange.id, "content": exchange.output, **failed}
        results.append({"type": "tool_result", **result})
    said = message.original.blocks or [{"type": "text", "text": message.text}, *uses]
    # Claude refuses thinking that has moved, and a text block that is blank.
    blocks = [
        uses.pop(0) if block.get("type") == "tool_use" else block
        for block in said
        if block.get("type") != "text" or str(block.get("text", "")).strip()
    ]
    return [{"role": "assistant", "content": blocks + uses}, {"role": "user", "content": results}]


def _read_block(block: Json, index: object, reply: Reply) -> None:
    reply.keep_block(str(index), block)
    match block.get("type"):
        case "tool_use":
            arguments = block.get("input") or None  # a stream starts with {}
            draft = reply.start_call(index)
            reply.add_to_call(draft, arguments, block.get("name"), block.get("id"))
            reply.start_paragraph()
        case "thinking" | "redacted_thinking":
            reply.meter.saw_thinking = True
            reply.add_thinking("\n\n" if reply.has_text else None)
            reply.add_thinking(block.get("thinking"))
            reply.start_paragraph()
        case _:
            reply.add_content(block.get("text"))


def _read_delta(delta: Json, index: object, reply: Reply) -> None:
    match delta:
        case {"text": text}:
            reply.add_content(text)
            reply.keep_block(str(index), {"type": "text", "text": text})
        case {"thinking": text}:
            reply.add_thinking(text)
            reply.keep_block(str(index), {"type": "thinking", "thinking": text})
        case {"signature": signature}:
            reply.keep_block(str(index), {"signature": signature})
        case {"partial_json": text} if draft := reply.draft_at(index):
            reply.add_to_call(draft, text)
        case {"stop_reason": str(reason)}:
            reply.finish_reason = reason
            reply.error = mapping(delta.get("stop_details")).get("explanation")


def _read_usage(usage: Json, reply: Reply) -> None:
    """Take each figure's latest value, since Ollama's first is a guess and some come only once."""
    if not usage:
        return
    meter, writes = reply.meter, usage.get("cache_creation_input_tokens")
    meter.count(None, usage.get("output_tokens"), cached=usage.get("cache_read_input_tokens"))
    meter.count_cache_writes(writes, usage.get("cache_creation"))
    if isinstance(fresh := usage.get("input_tokens"), int) and (fresh or not meter.input_tokens):
        meter.count(fresh + meter.cached_tokens + meter.cache_writes, None)
    meter.read_cost(usage)
