"""Ollama's native API, which unlike its /v1 can be told not to shorten a long prompt."""

from rubricate.core.images import encoded
from rubricate.core.loose import objects
from rubricate.core.models import Model, Reasoning, Sampling
from rubricate.core.providers import Endpoint
from rubricate.llm.protocols import (
    SWITCH_LEVELS,
    Json,
    ModelRequest,
    Schema,
    WireFormat,
    WireMessage,
    given,
    inner,
    tools_and_logprobs,
    wire_messages,
)
from rubricate.llm.reply import Reply

LEAST_CONTEXT = 8192
"""What a smaller context is raised to once it proves too small, if the config sets none."""
_NANOSECONDS = 1e9
_ENDINGS = ("/api/chat", "/v1", "/api")


class OllamaChat(WireFormat):
    def chat_url(self, endpoint: Endpoint) -> str:
        return endpoint.address("/api/chat", without=_ENDINGS)

    def models_url(self, endpoint: Endpoint) -> str:
        return endpoint.address("/api/tags", without=_ENDINGS)

    def body(self, model: Model, request: ModelRequest) -> Json:
        sampling, messages = request.sampling, wire_messages(request.messages)
        return given(
            model=model.model,
            messages=[each for message in messages for each in _messages(message)],
            truncate=False,
            shift=False,
            options=given(
                num_ctx=model.context,
                temperature=sampling.temperature,
                top_p=sampling.top_p,
                num_predict=sampling.max_tokens,
                seed=sampling.seed,
                stop=sampling.stop,
            ),
            **tools_and_logprobs(request),
        )

    def json_formats(self, schema: Schema) -> list[Json]:
        return [{"format": dict(schema)}, {"format": "json"}]

    def reasoning_formats(self, model: Model, level: Reasoning, sampling: Sampling) -> list[Json]:
        by_name = [] if level == "off" else [{"think": level}]
        return [*by_name, *([{"think": level != "off"}] if level in SWITCH_LEVELS else [])]

    def read(self, event: Json, reply: Reply) -> None:
        message = inner(event, "message")
        reply.add_thinking(message.get("thinking"))
        reply.add_content(message.get("content"))
        reply.add_odds(objects(event.get("logprobs")))
        for call in objects(message.get("tool_calls")):
            draft, called = reply.start_call(None), inner(call, "function")
            draft.identify(called.get("name"), call.get("id"))
            reply.add_arguments(draft, called.get("arguments"))
        if event.get("done"):
            reply.finish_reason = str(event.get("done_reason") or "stop")
            reply.meter.count(
                event.get("prompt_eval_count"),
                event.get("eval_count"),
                cached=event.get("prompt_eval_cached_count"),
            )
            reply.meter.writing_seconds = _seconds(event.get("eval_duration"))
            reply.load_seconds = _seconds(event.get("load_duration"))


def loaded_models_url(endpoint: Endpoint) -> str:
    return endpoint.address("/api/ps", without=_ENDINGS)


def details_url(endpoint: Endpoint) -> str:
    return endpoint.address("/api/show", without=_ENDINGS)


def context_in_use(loaded: object, model: Model) -> int | None:
    """A model's context, from the list of those loaded. Nothing else shows the server's setting."""
    for entry in objects(loaded.get("models")) if isinstance(loaded, dict) else ():
        is_model = entry.get("name") in (model.model, f"{model.model}:latest")
        if is_model and isinstance(context := entry.get("context_length"), int):
            return context
    return None


def _messages(message: WireMessage) -> list[Json]:
    calls = [
        {"id": each.id, "function": {"name": each.call.name, "arguments": each.arguments}}
        for each in message.exchanges
    ]
    results = (
        {
            "role": "tool",
            "tool_call_id": each.id,
            "tool_name": each.call.name,
            "content": each.output,
        }
        for each in message.exchanges
    )
    said = given(
        role=message.role,
        content=message.text,
        images=[*map(encoded, message.images)] or None,
        tool_calls=calls or None,
    )
    return [said, *results]


def _seconds(duration: object) -> float:
    return duration / _NANOSECONDS if isinstance(duration, int) and 0 < duration < 2**63 else 0.0
