"""OpenAI's Responses API."""

import json

from rubricate.core.images import data_url
from rubricate.core.loose import mapping, objects
from rubricate.core.models import Model, Reasoning
from rubricate.core.providers import PROVIDERS, Endpoint, usual_url
from rubricate.llm.protocols import DEPLOYMENT, Json, ModelRequest, WireFormat, WireMessage, given
from rubricate.llm.reply import Reply

_FEWEST_TOKENS = 16  # the API refuses a lower limit


class Responses(WireFormat):
    lacks = ("seed", "stop")

    def chat_url(self, endpoint: Endpoint) -> str:
        return DEPLOYMENT.sub("", endpoint.address("/responses", without=("/chat/completions",)))

    def body(self, request: ModelRequest) -> Json:
        model, sampling = request.model, request.sampling
        # Left to itself the API makes a tool strict, which turns optional arguments into required.
        tools = [{"type": "function", **each, "strict": False} for each in request.functions()]
        url = model.base_url or usual_url(PROVIDERS[model.provider])
        deployment = DEPLOYMENT.search(url or "")
        limit = sampling.max_tokens
        if limit and limit != model.sampling.max_tokens:
            limit = max(limit, _FEWEST_TOKENS)
        return given(
            model=deployment[1] if deployment else model.model,
            input=[item for message in request.conversation() for item in _items(message)],
            store=False,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            max_output_tokens=limit,
            tools=tools or None,
            top_logprobs=request.top_logprobs,
            include=["message.output_text.logprobs"] if request.top_logprobs else None,
        )

    def json_formats(self, schema: Json) -> list[Json]:
        named = {"name": "reply", "schema": schema, "strict": True}
        return [
            {"text": {"format": {"type": "json_schema", **named}}},
            {"text": {"format": {"type": "json_object"}}},
        ]

    def reasoning_formats(self, request: ModelRequest, level: Reasoning) -> list[Json]:
        if level == "off":
            return [{"reasoning": {"effort": "none"}}]
        effort = {"effort": level}
        # An organization that is not verified is refused the summary.
        return [{"reasoning": {**effort, "summary": "auto"}}, {"reasoning": effort}]

    def summary_formats(self, model: Model, *, thinks: bool) -> list[Json]:
        return [{"reasoning": {"summary": "auto"}}] if thinks else []

    def read(self, event: Json, reply: Reply) -> None:
        match event.get("type"):
            case "response.output_item.added":
                _begin_item(mapping(event.get("item")), reply)
            case "response.output_text.delta" if reply.is_in_commentary:
                reply.add_thinking(event.get("delta"))
            case "response.output_text.delta":
                reply.add_content(event.get("delta"))
                reply.add_odds(objects(event.get("logprobs")))
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                reply.add_thinking(event.get("delta"))
            case "response.reasoning_summary_part.done":
                reply.add_thinking("\n\n")
            case "response.refusal.delta":
                reply.add_refusal(event.get("delta"))
            case "response.function_call_arguments.delta":
                reply.count_progress(event.get("delta"))  # the call is taken whole, at its end
            case "response.output_item.done":
                _end_item(mapping(event.get("item")), event.get("output_index"), reply)
            case "response.completed" | "response.incomplete" | "response.failed" as kind:
                _read_response(mapping(event.get("response")), kind.partition(".")[2], reply)
            case None if "output" in event:
                _read_response(event, "", reply)


def _items(message: WireMessage) -> list[Json]:
    calls, results = [], []
    for exchange in message.exchanges:
        arguments = json.dumps(exchange.arguments, ensure_ascii=False)
        call = {"call_id": exchange.id, "name": exchange.call.name, "arguments": arguments}
        calls.append({"type": "function_call", **call})
        result = {"call_id": exchange.id, "output": exchange.output}
        results.append({"type": "function_call_output", **result})
    sent = [item for item in message.original.blocks if "type" in item]
    if sent and sum(item["type"] == "function_call" for item in sent) == len(calls):
        return [*_sent_back(sent, calls), *results]
    phase = "commentary" if calls else "final_answer"
    said = given(
        type="message",
        role=message.role,
        content=message.content(
            "input_text", lambda image: {"type": "input_image", "image_url": data_url(image)}
        ),
        phase=phase if message.role == "assistant" else None,
    )
    return [said, *calls, *results] if message.text or not calls else [*calls, *results]


def _sent_back(items: list[Json], calls: list[Json]) -> list[Json]:
    """Return a reply's own items, with the ids and arguments that its calls have in a history."""
    items = [item | calls.pop(0) if item["type"] == "function_call" else item for item in items]
    if all(item.get("encrypted_content") for item in items if item["type"] == "reasoning"):
        return items
    # Nothing is stored, so the server can't look up such reasoning, or the ids that lead to it.
    return [given(**item | {"id": None}) for item in items if item["type"] != "reasoning"]


def _is_commentary(item: Json) -> bool:
    return item.get("phase") == "commentary"


def _begin_item(item: Json, reply: Reply) -> None:
    reply.is_in_commentary = _is_commentary(item)
    reply.has_commentary |= reply.is_in_commentary
    if item.get("type") == "message" and not _is_commentary(item):
        reply.start_paragraph()
    elif reply.has_text:
        reply.add_thinking("\n\n")


def _end_item(item: Json, place: object, reply: Reply) -> None:
    if isinstance(place, int):
        reply.keep_block(place, item)
    key = str(item.get("call_id") or item.get("id"))
    if item.get("type") == "function_call" and not reply.draft_at(key):
        draft = reply.start_call(key)
        reply.add_to_call(draft, item.get("arguments"), item.get("name"), item.get("call_id"))


def _read_response(response: Json, status: str, reply: Reply) -> None:
    """Read the whole response. At the end of a stream, it repeats the text that came before it."""
    output = list(objects(response.get("output")))
    # A stream may name a message's phase only after its text, which then passed for the answer.
    if reply.has_text and not reply.has_commentary and any(map(_is_commentary, output)):
        reply.start_over()
    has_streamed = reply.has_text
    for place, item in enumerate(output):
        _end_item(item, place, reply)
        if item.get("type") == "reasoning":
            reply.meter.saw_thinking = True
        if not has_streamed:
            _read_text(item, reply)
    reason = mapping(response.get("incomplete_details")).get("reason")
    reply.finish_reason = str(reason or response.get("status") or status)
    reply.error = response.get("error")
    if isinstance(name := response.get("model"), str):
        reply.served_by = name
    reply.meter.read_openai(mapping(response.get("usage")), "input_tokens", "output_tokens")
    if reply.finish_reason == "completed" and reply.reached_token_limit:
        reply.finish_reason = "max_output_tokens"  # Ollama and llama.cpp say "completed" regardless


def _read_text(item: Json, reply: Reply) -> None:
    _begin_item(item, reply)
    for part in (*objects(item.get("summary")), *objects(item.get("content"))):
        if item.get("type") == "reasoning" or _is_commentary(item):
            reply.add_thinking(part.get("text"))
        else:
            reply.add_content(part.get("text"))
            reply.add_refusal(part.get("refusal"))
            reply.add_odds(objects(part.get("logprobs")))
