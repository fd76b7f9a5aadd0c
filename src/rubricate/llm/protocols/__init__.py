"""The wire formats: what to send to a server, and how to read what comes back.

This module has the contract, `WireFormat`, and what the formats share. Each is a module beside it.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from typing import Any, Protocol

from rubricate.core.images import in_prompts
from rubricate.core.messages import Context, Media, Message, Role, ToolCall, ToolResult
from rubricate.core.models import Model, Reasoning, Sampling
from rubricate.core.providers import Endpoint
from rubricate.core.readonly import readonly
from rubricate.core.replies import StreamEvent
from rubricate.core.tools import Tool, arguments_of
from rubricate.llm.reply import Original, Reply, ReplyKey, reply_key

Json = dict[str, Any]

DEPLOYMENT = re.compile(r"(?<=/openai)/deployments/([^/?]+)")
"""Azure has a deployment in the path for chat completions alone."""
OFF_AND_ON = ("off", "high")
"""The levels of reasoning that a model has if its thinking can only be switched off or on."""
_NO_RESULT = "The call was not answered."


@readonly
class ModelRequest:
    model: Model
    messages: Sequence[Message]
    sampling: Sampling
    patience: float
    """Seconds without progress before the call is given up."""
    emit: Callable[[StreamEvent], None]
    schema: Mapping[str, Any] | None = None
    """The reply's JSON schema. Each object in it is closed and requires all its properties."""
    tools: Sequence[Tool] = ()
    top_logprobs: int | None = None
    originals: Mapping[ReplyKey, Original] = field(default_factory=dict)
    """Earlier replies as their server sent them, which is how it wants them back."""

    def conversation(self) -> list["WireMessage"]:
        """Give the messages as servers take them: every call has a result, and every result a call.

        A message may hold a whole trace, which is split wherever results come in.
        """
        wired: list[WireMessage] = []
        ids: set[str] = set()
        for message in self.messages:
            runs = groupby(message.parts, lambda part: isinstance(part, ToolResult))
            for parts in [tuple(run) for _, run in runs] or [()]:
                if results := [part for part in parts if isinstance(part, ToolResult)]:
                    exchanges = wired[-1].exchanges if wired else ()
                    strays = [result for result in results if not _settle(exchanges, result)]
                    wired += [WireMessage("user", result.content) for result in strays]
                else:
                    wired.append(self._wire_message(Message(message.role, parts), ids))
        return wired

    def _wire_message(self, message: Message, ids: set[str]) -> "WireMessage":
        if message.role != "assistant":
            given_context = [part.content for part in message.parts if isinstance(part, Context)]
            role: Role = "system" if message.role == "system" else "user"
            text = "\n\n".join([*given_context, message.text])
            return WireMessage(role, text, images=in_prompts([message]))
        calls = [part for part in message.parts if isinstance(part, ToolCall)]
        exchanges = []
        for call in calls:
            offered = chain([call.call_id], (f"call{number:05}" for number in count(len(ids))))
            call_id = next(each for each in offered if each and each not in ids)
            ids.add(call_id)
            exchanges.append(Exchange(call_id, call))
        original = self.originals.get(reply_key(message.text, message.thinking, calls), Original())
        return WireMessage("assistant", message.text, message.thinking, exchanges, original)

    def functions(self, schema_field: str = "parameters") -> list[Json]:
        """Describe the tools. Servers want an object's schema even for one with no arguments."""
        return [
            {
                "name": tool.name,
                "description": tool.description,
                schema_field: {"type": "object", "properties": {}, **tool.parameters},
            }
            for tool in self.tools
        ]

    def tools_and_logprobs(self) -> Json:
        """Spell these as chat completions and Ollama both do."""
        return given(
            tools=[{"type": "function", "function": each} for each in self.functions()] or None,
            logprobs=True if self.top_logprobs else None,
            top_logprobs=self.top_logprobs,
        )


class WireFormat(Protocol):
    lacks: tuple[str, ...] = ()
    """The sampling settings that it has no field for."""

    def chat_url(self, endpoint: Endpoint) -> str: ...

    def models_url(self, endpoint: Endpoint) -> str:
        url = endpoint.address("/models", without=("/chat/completions", "/responses"))
        return DEPLOYMENT.sub("", url)

    def headers(self, endpoint: Endpoint) -> dict[str, str]:
        return key_header(endpoint)

    def body(self, request: ModelRequest) -> Json: ...

    def json_formats(self, schema: Json) -> list[Json]:
        """List the fields that ask for JSON, from the strictest way to the loosest."""

    def reasoning_formats(self, request: ModelRequest, level: Reasoning) -> list[Json]:
        """List the ways to ask for this much reasoning. None of them may mean another level."""

    def summary_formats(self, model: Model, *, thinks: bool) -> list[Json]:
        """List the ways to see thinking that nobody asked for. `thinks` if some has been seen."""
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
        return arguments_of(self.call) or {}

    @property
    def output(self) -> str:
        return self.result.content if self.result else _NO_RESULT


@readonly
class WireMessage:
    role: Role
    text: str
    thinking: str = ""
    exchanges: Sequence[Exchange] = ()
    original: Original = field(default_factory=Original)
    images: Sequence[Media] = ()

    def content(self, text_type: str, as_block: Callable[[Media], Json]) -> str | list[Json]:
        """Give the text alone, or else a block for each image and then one for the text."""
        said = [{"type": text_type, "text": self.text}] if self.text.strip() else []
        return [*map(as_block, self.images), *said] if self.images else self.text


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
    """Keep only the fields that are set, since servers refuse some that they don't support."""
    return {name: value for name, value in fields.items() if value is not None}
