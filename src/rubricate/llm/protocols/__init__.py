"""The wire formats: what to send to a server, and how to read what comes back.

This module has the contract, `WireFormat`, and what the formats share. Each is a module beside it.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, groupby
from typing import Any, Protocol

from rubricate.core.images import in_prompts
from rubricate.core.messages import Context, Media, Message, Part, Role, ToolCall, ToolResult
from rubricate.core.models import Model, Reasoning, Sampling, StreamEvent, ToolDefinition
from rubricate.core.providers import Endpoint
from rubricate.core.readonly import readonly
from rubricate.llm.reply import Original, Reply, ReplyKey, reply_key

Json = dict[str, Any]
Schema = Mapping[str, Any]
"""A reply's JSON schema. Each object in it is closed and requires all its properties."""

AZURE_DEPLOYMENT = re.compile(r"(?<=/openai)/deployments/([^/?]+)")
"""Azure has a deployment in the path for chat completions alone."""
SWITCH_LEVELS = ("off", "high")
"""The levels of reasoning that a model has if its thinking can only be switched off or on."""
_NO_RESULT = "The call was not answered."


@readonly
class ModelRequest:
    messages: Sequence[Message]
    sampling: Sampling
    patience: float
    """Seconds without progress before the call is given up."""
    emit: Callable[[StreamEvent], None]
    schema: Schema | None = None
    tools: Sequence[ToolDefinition] = ()
    top_logprobs: int | None = None
    originals: Mapping[ReplyKey, Original] = field(default_factory=dict)
    """Earlier replies as their server sent them, which is how it wants them back."""

    def original_of(self, message: "WireMessage") -> Original:
        calls = [exchange.call for exchange in message.exchanges]
        return self.originals.get(reply_key(message.text, message.thinking, calls), Original())


class WireFormat(Protocol):
    lacks: tuple[str, ...] = ()
    """The sampling settings that it has no field for."""

    def chat_url(self, endpoint: Endpoint) -> str: ...

    def models_url(self, endpoint: Endpoint) -> str:
        url = endpoint.address("/models", without=("/chat/completions", "/responses"))
        return AZURE_DEPLOYMENT.sub("", url)

    def headers(self, endpoint: Endpoint) -> dict[str, str]:
        return key_header(endpoint)

    def body(self, model: Model, request: ModelRequest) -> Json: ...

    def json_formats(self, schema: Schema) -> list[Json]:
        """The fields that ask for JSON, from the strictest way to the loosest."""

    def reasoning_formats(self, model: Model, level: Reasoning, sampling: Sampling) -> list[Json]:
        """List the ways to ask for this much reasoning. None of them may mean another level."""

    def summary_formats(self, model: Model, *, thinks: bool) -> list[Json]:
        """The fields that show thinking which nobody asked for. `thinks` if some has been seen."""
        return []

    def read(self, event: Json, reply: Reply) -> None:
        """Take in one event of a stream, or a whole reply."""


@dataclass(slots=True)
class Exchange:
    """A tool call and its result, under an id that is unique in the conversation."""

    id: str
    call: ToolCall
    result: ToolResult | None = None

    @property
    def arguments(self) -> Json:
        """Servers refuse a history in which a call's arguments are not a JSON object."""
        try:
            arguments = json.loads(self.call.arguments)
        except (ValueError, RecursionError):
            return {}
        return arguments if isinstance(arguments, dict) else {}

    @property
    def output(self) -> str:
        return self.result.content if self.result else _NO_RESULT


@readonly
class WireMessage:
    role: Role
    text: str
    thinking: str = ""
    exchanges: Sequence[Exchange] = ()
    images: Sequence[Media] = ()

    def content(self, text_type: str, as_block: Callable[[Media], Json]) -> str | list[Json]:
        """Give the text alone, or else a block for each image and then one for the text."""
        said = [{"type": text_type, "text": self.text}] if self.text.strip() else []
        return [*map(as_block, self.images), *said] if self.images else self.text


def wire_messages(messages: Sequence[Message]) -> list[WireMessage]:
    """The conversation as servers take it, where every call has a result and every result a call.

    A message may hold a whole trace, which is split wherever results come in.
    """
    wired: list[WireMessage] = []
    ids: set[str] = set()
    for message in messages:
        runs = [tuple(run) for _, run in groupby(message.parts, _is_result)] or [()]
        for parts in runs:
            if results := [part for part in parts if isinstance(part, ToolResult)]:
                exchanges = wired[-1].exchanges if wired else ()
                strays = [result for result in results if not _settle(exchanges, result)]
                wired += [WireMessage("user", result.content) for result in strays]
            else:
                wired.append(_wire_message(replace(message, parts=parts), ids))
    return wired


def _is_result(part: Part) -> bool:
    return isinstance(part, ToolResult)


def _wire_message(message: Message, ids: set[str]) -> WireMessage:
    if message.role != "assistant":
        given_context = [part.content for part in message.parts if isinstance(part, Context)]
        role: Role = "system" if message.role == "system" else "user"
        text = "\n\n".join([*given_context, message.text])
        return WireMessage(role, text, images=in_prompts([message]))
    exchanges = []
    for call in (part for part in message.parts if isinstance(part, ToolCall)):
        made_up = (f"call{number:05}" for number in count(len(ids)))
        call_id = next(each for each in chain([call.call_id], made_up) if each and each not in ids)
        ids.add(call_id)
        exchanges.append(Exchange(call_id, call))
    return WireMessage("assistant", message.text, message.thinking, exchanges)


def _settle(exchanges: Sequence[Exchange], result: ToolResult) -> bool:
    """Give a result to the call that it answers, if there is one."""
    for exchange in exchanges:
        if result.answers(exchange.call) and exchange.result is None:
            exchange.result = result
            return True
    return False


def key_header(endpoint: Endpoint) -> dict[str, str]:
    if not endpoint.key:
        return {}
    if endpoint.is_azure:
        return {"api-key": endpoint.key}
    return {"authorization": f"Bearer {endpoint.key}"}


def given(**fields: object) -> Json:
    """Only the fields that are set, since servers refuse some that they don't support."""
    return {name: value for name, value in fields.items() if value is not None}


def function(tool: ToolDefinition, schema_field: str = "parameters") -> Json:
    """Servers want an object's schema even for a tool that takes no arguments."""
    parameters = {"type": "object", "properties": {}, **tool.parameters}
    return {"name": tool.name, "description": tool.description, schema_field: parameters}


def tools_and_logprobs(request: ModelRequest) -> Json:
    """As chat completions and Ollama both spell them."""
    return given(
        tools=[{"type": "function", "function": function(tool)} for tool in request.tools] or None,
        logprobs=True if request.top_logprobs else None,
        top_logprobs=request.top_logprobs,
    )


def read_usage(usage: Json, reply: Reply, read: str, written: str) -> None:
    """OpenAI's two APIs differ only in what they call the tokens that were read and written."""
    details = inner(usage, f"{read}_details")
    reply.meter.count(
        usage.get(read),
        usage.get(written),
        total=usage.get("total_tokens"),
        cached=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens"),
        reasoning=inner(usage, f"{written}_details").get("reasoning_tokens"),
    )
    reply.meter.count_cache_writes(
        details.get("cache_write_tokens"), inner(details, "cache_write_tokens_details")
    )
    reply.meter.read_cost(usage)


def inner(holder: Json, name: str) -> Json:
    """What a server should have sent as an object, or an empty one."""
    return value if isinstance(value := holder.get(name), dict) else {}
