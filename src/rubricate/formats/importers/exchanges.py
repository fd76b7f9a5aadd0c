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
from typing import Any

from rubricate.core.loose import first_of, mapping, number_in, objects, parsed
from rubricate.core.messages import Message, Step, ToolCall
from rubricate.core.rows import BadRow, FileRow
from rubricate.core.suite import Criterion, Per
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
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
from rubricate.formats.importers.outcomes import Outcome, amount, moment_in, outcome_of
from rubricate.masking.secrets import Masking

NAME = "a log of requests and responses"

_REQUESTS = ("request", "request_body", "requestBody", "req", "body", "responses_create_params")
_RESPONSES = ("response", "response_body", "responseBody", "res")
_CREDENTIAL = re.compile("(?i)headers|authorization|api.?key|secret|cookie")
_ROLLOUT = "responses_create_params"
"""Where NeMo Gym keeps the request. The response has every step of the episode."""
_REWARDED = Criterion("Earns the environment's reward", per=Per.CONVERSATION)
_BRANCH = -2
"""Stands for the parent of a row that goes on from a reply which another row has continued."""


def recognises(file: InputFile) -> bool:
    return any(_is_exchange(row) for row in file.samples)


def read_file(file: InputFile) -> Results:
    parents, are_rewards_verdicts = _survey(file)
    children = Counter(parents.values())
    earlier: dict[int, LoggedChat] = {}

    def read(index: int, row: FileRow) -> ImportedResult | None:
        request, response = _bodies(row.fields)
        chat = read_exchange(request, response)
        chat.time, chat.raw = moment_in(row.fields) or chat.time, [request, response]
        chat.outcomes = [(at, _with_row(outcome, row.fields)) for at, outcome in chat.outcomes]
        if before := earlier.get(parent := parents.get(index, -1)):
            children[parent] -= 1
            if children[parent]:
                before = replace(before, messages=before.messages[:], outcomes=[], raw=[])
            else:
                del earlier[parent]
            _continue(before, chat, is_whole=not _previous_id(request))
        elif parent == _BRANCH:
            asked = enumerate(request_messages(request), 1)
            chat.copied = max((n for n, said in asked if said.role == "assistant"), default=0)
        elif _previous_id(request):
            file.left_out.add("a conversation's start", "its previous response is not logged")
        if len(objects(first_of(response, "choices", "candidates"))) > 1:
            file.left_out.add("a response's choices after the first")
        if children[index]:
            earlier[index] = chat
            return None
        own_id = first_of(row.fields, "id", "custom_id", "_ng_task_index")
        chat.id = plain_text(own_id) or file.id_at(row.place)
        chat.columns, chat.row = _columns(row.fields), row
        reward = number_in(row.fields.get("reward")) if _ROLLOUT in row.fields else None
        if are_rewards_verdicts and reward is not None:
            chat.add_check(_REWARDED, "reward", reward == 1)
        return chat.result(needs_prompt=False)

    for index, row in enumerate(file.rows()):
        result = row if isinstance(row, BadRow) else attempt(row.place, read, index, row)
        if result:
            yield result


def _continue(before: LoggedChat, chat: LoggedChat, *, is_whole: bool) -> None:
    """Give an exchange what the one before it took, and its messages if the server kept them."""
    if not is_whole:
        asked = [said for said in chat.messages if said.role != "system"]
        shift = len(before.messages) + len(asked) - len(chat.messages)
        chat.outcomes = [(index + shift, outcome) for index, outcome in chat.outcomes]
        before.messages += asked
        before.raw += chat.raw
        chat.messages, chat.raw = before.messages, before.raw
    before.outcomes += chat.outcomes
    chat.outcomes, chat.time = before.outcomes, before.time or chat.time


def _with_row(outcome: Outcome, row: dict[str, Any]) -> Outcome:
    """A gateway adds what the call cost and how long it took."""
    milliseconds = amount(first_of(row, "latency_ms", "duration_ms"))
    return replace(
        outcome,
        cost=outcome.cost or amount(first_of(row, "cost", "response_cost", "spend")),
        seconds=milliseconds and milliseconds / 1000,
    )


def read_exchange(request: Any, response: Any) -> LoggedChat:
    """Read one call to a model. Either side may be an API's body, messages or a text."""
    body, settings = mapping(response), mapping(request)
    asked, reply = request_messages(request), reply_messages(response)
    if not any(message.role == "system" for message in asked):
        asked = system_messages(body.get("instructions")) + asked
    outcome = outcome_of(body)
    if not reply and (outcome.error or outcome.ending):
        reply = [Message("assistant", ())]
    tools = first_of(settings, "tools", "functions") or body.get("tools")
    is_several_turns = any(message.role == "user" for message in reply)
    return LoggedChat(
        id="",
        messages=asked + reply,
        model=first_of(settings, "model", "modelId") or first_of(body, "model", "modelVersion"),
        tools=tools or mapping(first_of(settings, "toolConfig", "config")).get("tools"),
        outcomes=[(len(asked) + (len(reply) - 1) * is_several_turns, outcome)],
        time=outcome.start,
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
    is_failure = any(map(mapping(response).get, ("error", "promptFeedback", "incomplete_details")))
    if response is None or (is_failure and not is_reply(response)):
        return []
    turns = _reply_turns(response)
    if turns is None:
        return [Message("assistant", answer_parts(only_text(response)))]
    return read_turns(turns)


def is_reply(value: Any) -> bool:
    """Say whether a value is a model's reply as an API or a framework gives it."""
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
        case {"output": [], "object": "response"}:
            return [{"role": "assistant", "content": ""}]
        case {"message": said} | {"content": said} if is_turn(said):
            return [said]
        case {"tool_calls": list()} | {"toolCalls": list()} | {"parts": list()} if (
            "role" not in response
        ):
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
    """It is equal for a step's copy in a later request, whose JSON may be spaced otherwise."""
    if isinstance(step, ToolCall):
        return step.name, json.dumps(parsed(step.arguments or "{}"), sort_keys=True)
    return step.kind, part_text(step).strip()


def _columns(row: dict[str, Any]) -> dict[str, str]:
    """A proxy's record may hold the caller's key, in a header or a field of its own."""
    used = ("id", "messages", "input", "contents", "tools", *_REQUESTS, *_RESPONSES)
    columns = as_columns({name: value for name, value in row.items() if name not in used})
    mask = Masking().secrets().mask
    return {name: mask(text) for name, text in columns.items() if not _CREDENTIAL.search(name)}


def _is_exchange(row: dict[str, Any]) -> bool:
    request, response = _bodies(row)
    is_request = turns_field(request) or request.keys() & {"input", "prompt", "contents"}
    if request is row:  # a gateway's row, with the request's fields at its top
        return bool(is_request) and bool(response.keys() & {"choices", "candidates", "usage"})
    return bool(is_request) and any(name in row for name in _RESPONSES)


def _bodies(row: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    request, response = (_body(first_of(row, *names)) for names in (_REQUESTS, _RESPONSES))
    if failure := _failure(row, response):
        response = mapping(response) | {"error": failure}
    elif isinstance(response, str) and not response.startswith(("data:", "event:")):
        response = {"role": "assistant", "content": response}
    elif are_turns(response):
        response = {"output": response}
    elif not isinstance(response, dict):
        response = {"error": "The response is logged as a stream's events, which are not read."}
    return mapping(request) or row, mapping(response)


def _failure(row: dict[str, Any], response: Any) -> Any:
    """Say why the call failed, where only the row or the response's status shows it."""
    if mapping(response).get("error"):
        return None
    for fields in (mapping(parsed(first_of(row, *_RESPONSES))), row):
        status = number_in(first_of(fields, "status_code", "statusCode", "status")) or 0
        if 400 <= status < 600:
            said = only_text(response or row.get("error")) or "no reason given"
            return f"The server answered {status:.0f}: {said}"
    return None if response else row.get("error") or "No response was logged."


def _body(logged: Any) -> Any:
    """A proxy may log the headers and the status too, with the body as text."""
    logged = parsed(logged)
    return parsed(first_of(mapping(logged), "body", "parsed_body") or logged)


def _previous_id(request: dict[str, Any]) -> str:
    return str(request.get("previous_response_id") or "")


def _survey(file: InputFile) -> tuple[dict[int, int], bool]:
    """Find the row that each row continues, and whether every reward is 0 or 1."""
    parents: dict[int, int] = {}
    open_rows: dict[int, list[int]] = defaultdict(list)
    by_id: dict[int, int] = {}
    are_rewards_verdicts = True
    for index, row in enumerate(file.rows()):
        if isinstance(row, BadRow):
            continue
        if _ROLLOUT in row.fields:
            are_rewards_verdicts &= number_in(row.fields.get("reward")) in (0, 1, None)
            continue
        request, response = _bodies(row.fields)
        with suppress(NotAConversation, RecursionError):  # the second pass reports it
            asked = request_messages(request)
            *earlier, whole = [0, *fingerprints([*asked, *reply_messages(response)])]
            if previous := _previous_id(request):
                parents[index] = by_id.get(hash(previous), -1)
            elif known := next((each for each in earlier[::-1] if open_rows.get(each)), None):
                parents[index] = open_rows[known].pop()
            elif not open_rows.keys().isdisjoint(earlier):
                parents[index] = _BRANCH
            if not response.get("error"):
                open_rows[whole].append(index)
                by_id[hash(str(response.get("id")))] = index
    return parents, are_rewards_verdicts


def fingerprints(messages: Sequence[Message]) -> Iterator[int]:
    """Yield one for the conversation up to each step. A system prompt may change along the way."""
    fingerprint = 0
    for message in messages:
        for step in message.steps if message.role != "system" else ():
            yield (fingerprint := hash((fingerprint, step_identity(step))))
