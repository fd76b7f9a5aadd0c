"""Chat completions, as OpenAI and most other servers speak it."""

import json

from rubricate.core.images import data_url
from rubricate.core.loose import mapping, objects
from rubricate.core.models import Reasoning
from rubricate.core.providers import Endpoint
from rubricate.llm.protocols import OFF_AND_ON, Json, ModelRequest, WireFormat, WireMessage, given
from rubricate.llm.reply import Reply

_USE_CHAT_TEMPLATES = ("local", "llamacpp", "vllm")


class ChatCompletions(WireFormat):
    def chat_url(self, endpoint: Endpoint) -> str:
        return endpoint.address("/chat/completions")

    def body(self, request: ModelRequest) -> Json:
        model, sampling = request.model, request.sampling
        # OpenRouter would otherwise pass a setting to a provider that ignores it.
        insists = model.provider == "openrouter" and (model.reasoning or model.sampling.given())
        return given(
            model=model.model,
            messages=chat_messages(request),
            stream_options={"include_usage": True},
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            max_tokens=sampling.max_tokens,
            seed=sampling.seed,
            stop=sampling.stop,
            provider={"require_parameters": True} if insists else None,
            **request.tools_and_logprobs(),
        )

    def json_formats(self, schema: Json) -> list[Json]:
        named = {"name": "reply", "schema": schema, "strict": True}
        return [
            {"response_format": {"type": "json_schema", "json_schema": named}},
            {"response_format": {"type": "json_object"}},
        ]

    def reasoning_formats(self, request: ModelRequest, level: Reasoning) -> list[Json]:
        provider, effort = request.model.provider, "none" if level == "off" else level
        usual = {"reasoning_effort": effort}
        if provider == "openrouter":
            return [{"reasoning": {"effort": effort}}]
        if provider == "deepseek" and level == "off":
            return [{"thinking": {"type": "disabled"}}]
        if provider in _USE_CHAT_TEMPLATES:  # most templates know only on and off
            switch = {"chat_template_kwargs": {"enable_thinking": level != "off"}}
            return [{**usual, **switch}, *([switch] if level in OFF_AND_ON else [])]
        return [usual]

    def read(self, event: Json, reply: Reply) -> None:
        # This runs for every token, and `match` on a class takes several times as long.
        choices = event.get("choices")
        if isinstance(choices, list) and choices and isinstance(choice := choices[0], dict):
            if isinstance(delta := choice.get("delta") or choice.get("message"), dict):
                _read_delta(delta, reply)
            if choice.get("logprobs"):
                reply.add_odds(objects(mapping(choice.get("logprobs")).get("content")))
            if reason := choice.get("finish_reason"):
                reply.finish_reason = str(reason)
                reply.error = choice.get("error")
        if isinstance(usage := event.get("usage"), dict):
            reply.meter.read_openai(usage, "prompt_tokens", "completion_tokens")
            reply.is_from_ollama = event.get("system_fingerprint") == "fp_ollama"


def chat_messages(request: ModelRequest) -> list[Json]:
    return [each for message in request.conversation() for each in _messages(request, message)]


def _messages(request: ModelRequest, message: WireMessage) -> list[Json]:
    content = message.content(
        "text", lambda image: {"type": "image_url", "image_url": {"url": data_url(image)}}
    )
    said: Json = {"role": message.role, "content": content}
    if request.model.provider == "deepseek" and request.tools and message.role == "assistant":
        said["reasoning_content"] = message.thinking  # with tools, it refuses a history without
    for exchange in message.exchanges:
        arguments = json.dumps(exchange.arguments, ensure_ascii=False)
        call = given(
            id=exchange.id,
            type="function",
            function={"name": exchange.call.name, "arguments": arguments},
            extra_content=message.original.signatures.get(exchange.call),
        )
        said.setdefault("tool_calls", []).append(call)
        said |= given(reasoning_details=message.original.blocks or None)
    results = (
        {"role": "tool", "tool_call_id": exchange.id, "content": exchange.output}
        for exchange in message.exchanges
    )
    return [said, *results]


def _read_delta(delta: Json, reply: Reply) -> None:
    thinking = delta.get("reasoning_content") or delta.get("reasoning") or delta.get("thinking")
    if isinstance(thinking, str):
        reply.add_thinking(thinking)
    content = delta.get("content")
    if isinstance(content, str):
        reply.add_content(content)
        if len(delta) == 1:
            return
    for part in objects(content):  # as Mistral sends it
        reply.add_content(part.get("text"))
        reply.add_thinking(part.get("thinking"))
        for thought in objects(part.get("thinking")):
            reply.add_thinking(thought.get("text"))
    reply.add_refusal(delta.get("refusal"))
    for call in objects(delta.get("tool_calls")):
        _read_call(call, reply)
    for detail in objects(delta.get("reasoning_details")):
        reply.keep_block((str(detail.get("type")), str(detail.get("index"))), detail)


def _read_call(piece: Json, reply: Reply) -> None:
    """A call comes in pieces under one index. Gemini sends whole calls, with no index or all 0."""
    called, index, call_id = mapping(piece.get("function")), piece.get("index"), piece.get("id")
    draft = reply.draft_at(index)
    if draft and called.get("name"):
        is_another = call_id != draft.call_id if call_id else index is None
        draft = None if is_another else draft
    draft = draft or reply.start_call(index)
    reply.add_to_call(draft, called.get("arguments"), called.get("name"), call_id)
    draft.signature |= mapping(piece.get("extra_content"))
