"""Requests to a model's API with their responses, as a proxy or a gateway logs them.

Each request repeats the conversation so far, so an exchange that a later one continues is
dropped, and the last stands for the whole conversation.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping, objects, parsed
from rubricate.core.messages import Message, Step, ToolCall
from rubricate.core.models import Usage
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile
from rubricate.formats.importers.conversations import LoggedChat, as_columns, attempt
from rubricate.formats.importers.messages import (
    SYSTEM_FIELDS,
    NotAConversation,
    answer_parts,
    are_turns,
    is_turn,
    part_text,
    plain_text,
    read_turns,
    system_messages,
    turns_field,
)
from rubricate.masking.secrets import Masking

NAME = "a log of requests and responses"

_REQUESTS = ("request", "request_body", "requestBody", "req", "body")
_RESPONSES = ("response", "response_body", "responseBody", "res")
_CREDENTIAL = re.compile("(?i)headers|authorization|api.?key|secret|cookie")
_INPUT_TOKENS = ("prompt_tokens", "input_tokens", "promptTokenCount", "inputTokens")
_OUTPUT_TOKENS = ("completion_tokens", "output_tokens", "candidatesTokenCount", "outputTokens")


def recognises(file: InputFile) -> bool:
    return any(_is_exchange(row) for row in file.samples)


def read_file(file: InputFile) -> Iterator[ImportedResult | BadRow]:
    continued, referred_to = _survey(file)
    earlier: dict[str, list[Message]] = {}

    def read(row: FileRow) -> LoggedChat:
        request, response = _bodies(row.fields)
        chat = read_exchange(request, response)
        if previous := _previous_id(request):
            if previous not in earlier:
                file.left_out.add("a conversation's start", "its previous response is not logged")
            asked = [m for m in chat.messages if m.role != "system" or previous not in earlier]
            chat.messages = earlier.get(previous, []) + asked
            referred_to[previous] -= 1
            if not referred_to[previous]:
                earlier.pop(previous, None)
        if referred_to[own := str(response.get("id"))]:
            earlier[own] = chat.messages
        if len(objects(first_of(response, "choices", "candidates"))) > 1:
            file.left_out.add("a response's choices after the first")
        chat.id = plain_text(first_of(row.fields, "id", "custom_id")) or file.id_at(row.place)
        chat.columns = _columns(row.fields)
        return chat

    def result(row: FileRow) -> ImportedResult:
        return replace(read(row).result(needs_prompt=False), row=row)

    for index, row in enumerate(file.rows()):
        if isinstance(row, BadRow):
            yield row
        elif index not in continued:
            yield attempt(row.place, partial(result, row))
        elif referred_to:
            read(row)


def read_exchange(request: Any, response: Any) -> LoggedChat:
    """One call to a model. Either side may be an API's body, a list of messages or a text."""
    body = mapping(response)
    asked, reply = request_messages(request), reply_messages(response)
    if not any(message.role == "system" for message in asked):
        asked = system_messages(body.get("instructions")) + asked
    choice = [*objects(first_of(body, "choices", "candidates")), {}][0]
    ending = first_of(body | choice, "finish_reason", "finishReason", "stop_reason", "done_reason")
    error = mapping(body.get("error")).get("message") or body.get("error")
    tokens = mapping(first_of(body, "usage", "usageMetadata", "usage_metadata"))
    return LoggedChat(
        id="",
        messages=asked + (reply or ([Message("assistant", ())] if error else [])),
        model=mapping(request).get("model") or first_of(body, "model", "modelVersion"),
        tools=first_of(mapping(request), "tools", "functions") or body.get("tools"),
        ending=ending or mapping(body.get("incomplete_details")).get("reason"),
        error=plain_text(error) if error else None,
        usage=Usage(
            input_tokens=_count(first_of(tokens, *_INPUT_TOKENS)),
            output_tokens=_count(first_of(tokens, *_OUTPUT_TOKENS)),
        ),
    )


def request_messages(request: Any) -> list[Message]:
    match request:
        case None:
            return []
        case {"messages": [list(batch)]} if are_turns(batch):  # LangChain sends a batch of one
            return read_turns(batch)
        case dict() if not is_turn(request):
            settings = request | mapping(request.get("config"))
            system = system_messages(first_of(settings, *SYSTEM_FIELDS, "instructions"))
            field = turns_field(request)
            asked = request[field] if field else first_of(request, "input", "prompt", "contents")
            return system + (request_messages(asked) or [Message.of("user", only_text(request))])
    turns = [request] if is_turn(request) else request
    return read_turns(turns) if are_turns(turns) else [Message.of("user", plain_text(request))]


def reply_messages(response: Any) -> list[Message]:
    if response is None or (mapping(response).get("error") and not is_reply(response)):
        return []
    turns = _reply_turns(response)
    if turns is None:
        return [Message("assistant", answer_parts(only_text(response)))]
    return read_turns(turns)


def is_reply(value: Any) -> bool:
    """Whether a value is a model's reply as an API or a framework gives it."""
    return _reply_turns(value) is not None


def _reply_turns(response: Any) -> list[Any] | None:
    match response:
        case {"choices": [{"message": dict(said)}, *_]} | {"output": {"message": dict(said)}}:
            return [{"role": "assistant"} | said]
        case {"choices": [{"text": str(text)}, *_]}:
            return [{"role": "assistant", "content": text}]
        case {"candidates": [dict(first), *_]}:
            return [{"parts": []} | mapping(first.get("content")) | {"role": "model"}]
        case {"generations": [[dict(first), *_], *_]}:
            return [first.get("message") or {"role": "assistant", "content": first.get("text")}]
        case {"output": list(turns)} | {"messages": list(turns)} | [*turns] if are_turns(turns):
            return turns
        case {"message": said} | {"content": said} if is_turn(said):
            return [said]
        case {"tool_calls": list()} | {"parts": list()} if "role" not in response:
            return [{"role": "assistant"} | response]
        case [{"type": "text" | "thinking"}, *_]:
            return [{"role": "assistant", "content": response}]
    return [response] if is_turn(response) else None


def only_text(value: Any) -> str:
    """Frameworks wrap a text in an object of one field, such as {"question": …}."""
    match list(mapping(value).values()):
        case [str(text)]:
            return plain_text(text)
    return plain_text(value)


def step_identity(step: Step) -> tuple[str, str]:
    """Equal for a step and its copy in a later request, whose JSON may be spaced otherwise."""
    if isinstance(step, ToolCall):
        return step.name, json.dumps(parsed(step.arguments or "{}"), sort_keys=True)
    return step.kind, part_text(step).strip()


def _columns(row: dict[str, Any]) -> dict[str, str]:
    """A proxy's record may hold the caller's key, in a header or a field of its own."""
    used = ("id", "messages", "input", "contents", "tools", *_REQUESTS, *_RESPONSES)
    columns = as_columns({name: value for name, value in row.items() if name not in used})
    mask = Masking().secrets().mask
    return {name: mask(text) for name, text in columns.items() if not _CREDENTIAL.search(name)}


def _count(value: Any) -> int | None:
    return value if type(value) is int and 0 <= value < 2**63 else None


def _is_exchange(row: dict[str, Any]) -> bool:
    request, response = _bodies(row)
    is_request = turns_field(request) or request.keys() & {"input", "prompt", "contents"}
    if request is row:  # a gateway's row, with the request's fields at its top
        return bool(is_request) and bool(response.keys() & {"choices", "candidates", "usage"})
    return bool(is_request) and any(name in row for name in _RESPONSES)


def _bodies(row: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    request, response = (_body(first_of(row, *names)) for names in (_REQUESTS, _RESPONSES))
    if isinstance(response, str) and not response.startswith(("data:", "event:")):
        response = {"role": "assistant", "content": response}
    elif are_turns(response):
        response = {"output": response}
    elif response and not isinstance(response, dict):
        response = {"error": "The response is logged as a stream's events, which are not read."}
    return mapping(request) or row, mapping(response)


def _body(logged: Any) -> Any:
    """A proxy may log the headers and the status too, with the body as text."""
    logged = parsed(logged)
    return parsed(first_of(mapping(logged), "body", "parsed_body") or logged)


def _previous_id(request: dict[str, Any]) -> str:
    return str(request.get("previous_response_id") or "")


def _survey(file: InputFile) -> tuple[set[int], Counter[str]]:
    """The rows that a later one continues, and how often each response is named as previous."""
    continued: set[int] = set()
    referred_to: Counter[str] = Counter()
    open_rows: dict[int, list[int]] = defaultdict(list)
    by_id: dict[int, int] = {}
    for index, row in enumerate(file.rows()):
        if isinstance(row, BadRow):
            continue
        request, response = _bodies(row.fields)
        with suppress(NotAConversation, RecursionError):  # the second pass reports it
            asked = request_messages(request)
            *earlier, whole = [0, *_fingerprints([*asked, *reply_messages(response or None)])]
            if previous := _previous_id(request):
                referred_to[previous] += 1
                continued.add(by_id.get(hash(previous), -1))
            elif known := next((each for each in earlier[::-1] if open_rows.get(each)), None):
                continued.add(open_rows[known].pop())
            if response and not response.get("error"):
                open_rows[whole].append(index)
                by_id[hash(str(response.get("id")))] = index
    return continued, referred_to


def _fingerprints(messages: Sequence[Message]) -> Iterator[int]:
    """One for the conversation up to each step. A system prompt may change along the way."""
    fingerprint = 0
    for message in messages:
        for step in message.steps if message.role != "system" else ():
            yield (fingerprint := hash((fingerprint, step_identity(step))))
