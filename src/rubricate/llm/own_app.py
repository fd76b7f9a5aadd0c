"""A user's own app as a model: a JSON body with the conversation in it, and the reply's fields.

A program that takes or prints JSON goes by the same rules.
"""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from rubricate.core.loose import mapping
from rubricate.core.messages import Context, Message
from rubricate.core.models import Model
from rubricate.core.providers import MESSAGES_PLACEHOLDER, PROMPT_PLACEHOLDER, Endpoint
from rubricate.core.replies import Completion
from rubricate.core.text import storable
from rubricate.llm.connections import Connections, endpoint_for, parsed_or_text
from rubricate.llm.failures import CallFailed, Silent, describe, is_web_page
from rubricate.llm.protocols import ModelRequest, key_header
from rubricate.llm.protocols.chat import chat_messages
from rubricate.llm.reply import MOST_BYTES, MOST_CHARACTERS, Reply
from rubricate.llm.streaming import extend

_MISSING = object()
_LINE_END = re.compile(rb"\r\n|\n|\r(?!\Z)")
_FIELDS = ("reply_field", "context_field", "steps_field")
_TEXT_EVENTS = ("", "message", "token", "delta", "text", "chunk", "data")
"""The names of the events that are read as the answer, where no field is named."""


async def ask_app(connections: Connections, request: ModelRequest) -> Completion:
    model, endpoint = request.model, endpoint_for(request.model)
    reply, body = Reply(model, request.emit), filled_body(request)
    data, is_stream = bytearray(), False
    try:
        async with (
            asyncio.timeout(request.patience) as timeout,
            connections.request(endpoint, endpoint.url, key_header(endpoint), body) as response,
        ):
            events = _EventStream(endpoint, reply, partial(extend, timeout, request.patience))
            is_labelled = "text/event-stream" in response.headers.get("content-type", "")
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > MOST_BYTES:
                    raise CallFailed(
                        f"{model.name} sent more than {MOST_BYTES:,} bytes. Check its url."
                    )
                # Apps label their content carelessly, so a body that begins as events do counts.
                is_stream = is_labelled or data.startswith((b"data:", b"event:"))
                if is_stream:
                    events.read(data)
            if is_stream:
                events.finish(data)
                return reply.completion()
    except TimeoutError:
        raise Silent(
            f"{model.name} did not answer in {request.patience:g} s. Check the app, or raise "
            "timeout in config.toml."
        ) from None
    document = parsed_or_text(bytes(data))
    if model.reply_field:
        if lack := missing_field(model, document):
            raise CallFailed(f"{model.name} sent {lack}. It sent: {describe(endpoint, document)}.")
        read_fields(model, document, reply)
    elif isinstance(document, dict | list) or is_web_page(document):
        raise CallFailed(
            f"{model.name} did not send plain text: {describe(endpoint, document)}. "
            "Name the answer's field in reply_field."
        )
    else:
        reply.add_content(_unquoted(data.decode("utf-8-sig", errors="replace")))
    return reply.completion()


def _unquoted(text: str) -> str:
    """Read a text that came as a JSON string. Prose may begin and end with a quote too."""
    with suppress(ValueError):
        if text.lstrip().startswith('"'):
            return str(json.loads(text))
    return text


class _EventStream:
    """Each server-sent event may hold the answer's next piece, and more steps and passages."""

    def __init__(self, endpoint: Endpoint, reply: Reply, on_progress: Callable[[], None]) -> None:
        self._endpoint, self._model = endpoint, endpoint.model
        self._reply = reply
        self._on_progress = on_progress
        self._lacking = {name for name in _FIELDS if getattr(self._model, name)}
        self._bytes_read = 0
        self._event_name = ""
        self._event_data: list[str] = []
        self._pieces: list[str] = []
        self._first_kind: object = None
        self._held = ""

    def read(self, body: bytearray) -> None:
        """Read the lines that the body has gained."""
        *lines, unfinished = _LINE_END.split(body[self._bytes_read :])
        self._bytes_read = len(body) - len(unfinished)
        for line in lines:
            field, _, value = line.decode("utf-8-sig", errors="replace").partition(":")
            if field == "data":
                self._event_data.append(value.removeprefix(" "))
            elif field == "event":
                self._event_name = value.strip()
            elif not line:
                if self._event_data not in ([], ["[DONE]"]):
                    self._take(self._event_name, "\n".join(self._event_data))
                self._event_name, self._event_data = "", []

    def finish(self, body: bytearray) -> None:
        self.read(body + b"\n\n")
        if name := min(self._lacking, default=None):
            path = getattr(self._model, name)
            raise CallFailed(f"{self._model.name} sent no event with '{path}'. Check {name}.")

    def _take(self, event: str, data: str) -> None:
        model, document = self._model, parsed_or_text(data.encode())
        fields = mapping(document)
        if event == "error" or fields.get("error"):
            raise CallFailed(f"{model.name} sent an error: {describe(self._endpoint, document)}.")
        found = _fields_in(document, model)
        self._lacking -= {name for name in _FIELDS if found[name] is not _MISSING}
        _add_steps(model, self._reply, found["context_field"], found["steps_field"])
        piece = found["reply_field"]
        if not model.reply_field and event in _TEXT_EVENTS:
            if isinstance(document, dict):
                raise CallFailed(f"{model.name} streams JSON. Name its text in reply_field.")
            piece = _unquoted(data)
        if any(each and each is not _MISSING for each in (piece, *found.values())):
            self._on_progress()
        if isinstance(piece, str) and piece:
            kind = event, sorted(fields), [fields.get(name) for name in ("type", "event", "done")]
            self._add_piece(piece, kind)

    def _add_piece(self, piece: str, kind: object) -> None:
        """Many apps end with an event that has the whole answer again, often of another kind.

        So a piece that repeats all before it is held back, and counts only if more text follows.
        """
        if not self._pieces:
            self._first_kind = kind
        is_another_kind = kind != self._first_kind
        if (len(self._pieces) > 1 or is_another_kind) and piece == "".join(self._pieces):
            self._held = "" if is_another_kind else piece
            return
        text, self._held = self._held + piece, ""
        self._pieces.append(text)
        self._reply.add_content(storable(text))
        self._reply.flush()


def as_prompt(messages: Sequence[Message]) -> str:
    """Give the conversation as one text, with its speakers written in once the model has spoken."""
    if all(message.role in ("system", "user") for message in messages):
        return "\n\n".join(message.text for message in messages)
    return "\n\n".join(f"{message.role.title()}:\n{message.text}" for message in messages)


def filled_body(request: ModelRequest) -> str:
    """Fill in the model's `body` before it is encoded as JSON, so that no text can break it."""
    has_history = MESSAGES_PLACEHOLDER in json.dumps(request.model.body)
    prompt = as_prompt(request.messages[-1:] if has_history else request.messages)

    def fill(value: object) -> object:
        match value:
            case dict():
                return {name: fill(each) for name, each in value.items()}
            case list():
                return [fill(each) for each in value]
            case str() if value == MESSAGES_PLACEHOLDER:
                return chat_messages(request)
            case str():
                return value.replace(PROMPT_PLACEHOLDER, prompt)
        return value

    return json.dumps(fill(request.model.body))


def missing_field(model: Model, document: object) -> str | None:
    """Say which of the named fields a reply lacks, in words that follow "sent" or "printed"."""
    found = _fields_in(document, model)
    if found["reply_field"] is None and not (model.steps_field and found["steps_field"]):
        found["reply_field"] = _MISSING
    for name in _FIELDS:
        if (path := getattr(model, name)) and found[name] is _MISSING:
            return f"no JSON with '{path}'. Check {name}"
    return None


def read_fields(model: Model, document: object, reply: Reply) -> None:
    """Take the answer, its passages and its steps from the fields that the config names."""
    found = _fields_in(document, model)
    _add_steps(model, reply, found["context_field"], found["steps_field"])
    reply.add_content(found["reply_field"] is not None and _as_text(found["reply_field"]))


def _add_steps(model: Model, reply: Reply, passages: object, messages: object) -> None:
    def listed(value: object) -> list[object]:
        items = value if isinstance(value, list) else [value]
        return [each for each in items if each not in (None, "", _MISSING)]

    if model.context_field:
        reply.context += tuple(Context(_as_text(each)) for each in listed(passages))
        if sum(len(each.content) for each in reply.context) > MOST_CHARACTERS:
            raise CallFailed(f"{model.name} retrieved more than {MOST_CHARACTERS:,} characters.")
    if model.steps_field:
        reply.reported += tuple(listed(messages))


def _fields_in(document: object, model: Model) -> dict[str, object]:
    return {name: field_at(document, getattr(model, name) or "") for name in _FIELDS}


def has_field(document: object, path: str) -> bool:
    return field_at(document, path) is not _MISSING


def field_at(document: object, path: str) -> object:
    """Find the value at a dotted path, such as `choices.0.text`. A name may itself hold dots."""
    if isinstance(document, dict) and path in document:
        return document[path]
    name, dot, rest = path.partition(".")
    if isinstance(document, list):
        document = {str(place): each for place, each in enumerate(document)}
    if not isinstance(document, dict) or name not in document:
        return _MISSING
    return field_at(document[name], rest) if dot else document[name]


def _as_text(value: object) -> str:
    return storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
