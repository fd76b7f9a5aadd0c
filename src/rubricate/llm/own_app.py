"""A user's own app as a model: a JSON body with the conversation in it, and the reply's fields.

A program that takes or prints JSON goes by the same rules.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from functools import partial

from rubricate.core.messages import Context, Message
from rubricate.core.models import Model
from rubricate.core.providers import MESSAGES_PLACEHOLDER, PROMPT_PLACEHOLDER, Endpoint
from rubricate.core.text import storable
from rubricate.llm.app_events import Event, EventReader, Pieces, is_event_stream, kind_of
from rubricate.llm.connections import Connections, parsed_or_text
from rubricate.llm.failures import CallFailed, Silent, describe, is_web_page
from rubricate.llm.protocols import ModelRequest, key_header
from rubricate.llm.protocols.chat import chat_messages
from rubricate.llm.reply import MOST_BYTES, MOST_CHARACTERS, Reply
from rubricate.llm.streaming import extend

_MISSING = object()
_FIELDS = ("reply_field", "context_field", "steps_field")
_TEXT_EVENTS = ("", "message", "token", "delta", "text", "chunk", "data")
"""The names of the events that are read as the answer, where no field is named."""


class FieldMissing(Exception):
    """A reply lacks a field. The message follows "sent" or "printed"."""


async def ask_app(connections: Connections, endpoint: Endpoint, request: ModelRequest) -> Reply:
    model = endpoint.model
    reply, body = Reply(model, request.emit), filled_body(model, request)
    try:
        async with (
            asyncio.timeout(request.patience) as timeout,
            connections.request(endpoint, endpoint.url, key_header(endpoint), body) as response,
        ):
            data, chunks = bytearray(), response.aiter_bytes()
            async for chunk in chunks:
                data += chunk
                if is_event_stream(response.headers.get("content-type", ""), data[:6]):
                    on_progress = partial(extend, timeout, request.patience)
                    await _read_stream(endpoint, bytes(data), chunks, reply, on_progress)
                    return reply
                _require_small(model, len(data))
    except TimeoutError:
        raise Silent(
            f"{model.name} did not answer in {request.patience:g} s. Check the app, or raise "
            "timeout in config.toml."
        ) from None
    document = parsed_or_text(bytes(data))
    if model.reply_field:
        try:
            read_fields(model, document, reply)
        except FieldMissing as missing:
            said = describe(endpoint, document)
            raise CallFailed(f"{model.name} sent {missing}. It sent: {said}.") from None
    elif isinstance(document, dict | list) or is_web_page(document):
        raise CallFailed(
            f"{model.name} did not send plain text: {describe(endpoint, document)}. "
            "Name the answer's field in reply_field."
        )
    else:
        reply.add_content(_unquoted(data.decode("utf-8-sig", errors="replace")))
    reply.flush()
    return reply


def _unquoted(text: str) -> str:
    """Read a text that came as a JSON string. Prose may begin and end with a quote too."""
    with suppress(ValueError):
        if text.lstrip().startswith('"'):
            return str(json.loads(text))
    return text


def _require_small(model: Model, size: int) -> None:
    if size > MOST_BYTES:
        raise CallFailed(f"{model.name} sent more than {MOST_BYTES:,} bytes. Check its url.")


async def _read_stream(
    endpoint: Endpoint,
    start: bytes,
    rest: AsyncIterator[bytes],
    reply: Reply,
    on_progress: Callable[[], None],
) -> None:
    """Each event may hold the answer's next piece, and more of its steps and passages."""
    model, reader, size = endpoint.model, EventReader(), len(start)
    pieces = Pieces()
    lacking = {name for name in _FIELDS if getattr(model, name)}

    def take(event: Event) -> None:
        document = parsed_or_text(event.data.encode())
        if event.name == "error" or (isinstance(document, dict) and document.get("error")):
            raise CallFailed(f"{model.name} sent an error: {describe(endpoint, document)}.")
        found = _fields_in(document, model)
        lacking.difference_update(name for name in _FIELDS if found[name] is not _MISSING)
        _add_steps(model, reply, found["context_field"], found["steps_field"])
        piece = found["reply_field"]
        if not model.reply_field and event.name in _TEXT_EVENTS:
            if isinstance(document, dict):
                raise CallFailed(f"{model.name} streams JSON. Name its text in reply_field.")
            piece = _unquoted(event.data)
        if any(each and each is not _MISSING for each in (piece, *found.values())):
            on_progress()
        if isinstance(piece, str) and (text := pieces.new_text(piece, kind_of(event, document))):
            reply.add_content(storable(text))
            reply.flush()

    for event in reader.feed(start):
        take(event)
    async for chunk in rest:
        _require_small(model, size := size + len(chunk))
        for event in reader.feed(chunk):
            take(event)
    for event in reader.feed(b"\n\n"):
        take(event)
    if name := min(lacking, default=None):
        raise CallFailed(f"{model.name} sent no event with '{getattr(model, name)}'. Check {name}.")


def as_prompt(messages: Sequence[Message]) -> str:
    """The conversation as one text, with its speakers written in once the model has spoken."""
    if all(message.role in ("system", "user") for message in messages):
        return "\n\n".join(message.text for message in messages)
    return "\n\n".join(f"{message.role.title()}:\n{message.text}" for message in messages)


def filled_body(model: Model, request: ModelRequest) -> str:
    """The model's `body` as JSON. Values are filled in before encoding, so no text can break it."""
    has_history = MESSAGES_PLACEHOLDER in json.dumps(model.body)
    prompt = as_prompt(request.messages[-1:] if has_history else request.messages)

    def fill(value: object) -> object:
        match value:
            case dict():
                return {name: fill(each) for name, each in value.items()}
            case list():
                return [fill(each) for each in value]
            case str() if value == MESSAGES_PLACEHOLDER:
                return chat_messages(model, request)
            case str():
                return value.replace(PROMPT_PLACEHOLDER, prompt)
        return value

    return json.dumps(fill(model.body))


def read_fields(model: Model, document: object, reply: Reply) -> None:
    """Take the answer, its passages and its steps from the fields that the config names."""
    found = _fields_in(document, model)
    if found["reply_field"] is None and not (model.steps_field and found["steps_field"]):
        found["reply_field"] = _MISSING
    for name in _FIELDS:
        if (path := getattr(model, name)) and found[name] is _MISSING:
            raise FieldMissing(f"no JSON with '{path}'. Check {name}")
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
    """The value at a dotted path, such as `choices.0.text`. A name may itself hold dots."""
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
