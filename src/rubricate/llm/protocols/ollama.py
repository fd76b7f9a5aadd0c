"""Ollama's native API, which unlike its /v1 can be told not to shorten a long prompt."""

from rubricate.core.images import encoded
from rubricate.core.loose import mapping, objects
from rubricate.core.models import Model, Reasoning
from rubricate.core.providers import Endpoint
from rubricate.llm.protocols import OFF_AND_ON, Json, ModelRequest, WireFormat, WireMessage, given
from rubricate.llm.reply import Reply

LEAST_CONTEXT = 8192
"""What a smaller context is raised to once it proves too small, if the config sets none."""
_NANOSECONDS = 1e9


class OllamaChat(WireFormat):
    def chat_url(self, endpoint: Endpoint) -> str:
        return address(endpoint, "/api/chat")

    def models_url(self, endpoint: Endpoint) -> str:
        return address(endpoint, "/api/tags")

    def body(self, request: ModelRequest) -> Json:
        model, sampling = request.model, request.sampling
        return given(
            model=model.model,
            messages=[each for message in request.conversation() for each in _messages(message)],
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
            **request.tools_and_logprobs(),
        )

    def json_formats(self, schema: Json) -> list[Json]:
        return [{"format": schema}, {"format": "json"}]

    def reasoning_formats(self, request: ModelRequest, level: Reasoning) -> list[Json]:
        by_name = [] if level == "off" else [{"think": level}]
        return [*by_name, *([{"think": level != "off"}] if level in OFF_AND_ON else [])]

    def read(self, event: Json, reply: Reply) -> None:
        message = mapping(event.get("message"))
        reply.add_thinking(message.get("thinking"))
        reply.add_content(message.get("content"))
        reply.add_odds(objects(event.get("logprobs")))
        for call in objects(message.get("tool_calls")):
            draft, called = reply.start_call(None), mapping(call.get("function"))
            reply.add_to_call(draft, called.get("arguments"), called.get("name"), call.get("id"))
        if event.get("done"):
            reply.finish_reason = str(event.get("done_reason") or "stop")
            reply.meter.count(
                event.get("prompt_eval_count"),
                event.get("eval_count"),
                cached=event.get("prompt_eval_cached_count"),
            )
            reply.meter.writing_seconds = _seconds(event.get("eval_duration"))
            reply.load_seconds = _seconds(event.get("load_duration"))


def address(endpoint: Endpoint, path: str) -> str:
    return endpoint.address(path, without=("/api/chat", "/v1", "/api"))


def context_in_use(loaded: object, model: Model) -> int | None:
    """Find a model's context among those loaded. Nothing else shows the server's setting."""
    for entry in objects(mapping(loaded).get("models")):
        is_model = entry.get("name") in (model.model, f"{model.model}:latest")
        if is_model and isinstance(context := entry.get("context_length"), int):
            return context
    return None


def _messages(message: WireMessage) -> list[Json]:
    calls, results = [], []
    for exchange in message.exchanges:
        name = exchange.call.name
        called = {"name": name, "arguments": exchange.arguments}
        calls.append({"id": exchange.id, "function": called})
        result = {"tool_call_id": exchange.id, "tool_name": name, "content": exchange.output}
        results.append({"role": "tool", **result})
    said = given(
        role=message.role,
        content=message.text,
        images=[*map(encoded, message.images)] or None,
        tool_calls=calls or None,
    )
    return [said, *results]


def _seconds(duration: object) -> float:
    return duration / _NANOSECONDS if isinstance(duration, int) and 0 < duration < 2**63 else 0.0
