"""Codex's session files. Its events repeat its items, and add how each turn ended."""

import re
from collections.abc import Iterator
from typing import Any

from rubricate.core.loose import first_of, mapping, objects
from rubricate.core.messages import Message
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import as_columns, attempt, forgiving
from rubricate.formats.importers.messages import is_turn, plain_text, system_messages
from rubricate.formats.importers.outcomes import (
    STOPPED_BY_HAND,
    Outcome,
    count_of,
    cut_short,
    moment,
    tokens_in,
)
from rubricate.formats.importers.trees import Node, read_marked, rebuild

NAME = "a Codex session"

_RECORDS = ("session_meta", "response_item", "turn_context")
_ADDED = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|turn_aborted|subagent_notification|skill"
    r"|user_shell_command|user_action)>|<hook_prompt|# AGENTS\.md instructions"
    r"|Another language model started to solve this problem)"
)


def recognises(file: InputFile) -> bool:
    return any(
        (row.get("type") in _RECORDS and "payload" in row) or row.get("record_type") == "state"
        for row in file.samples
    )


def read_file(file: InputFile) -> Results:
    session: list[FileRow] = []
    is_answered = False
    for row in forgiving(file.rows()):
        if isinstance(row, BadRow):
            yield row
            continue
        kind, payload = _record(row)
        own_id = _record(session[0])[1].get("id") if session else None
        if kind == "session_meta" and is_answered and payload.get("id") != own_id:
            yield attempt(session[0].place, _result, file, session)
            session, is_answered = [], False
        if kind in _RECORDS or kind == "event_msg":
            session.append(row)
            is_answered = is_answered or payload.get("role") == "assistant"
    if session:
        yield attempt(session[0].place, _result, file, session)


def _record(row: FileRow) -> tuple[Any, dict[str, Any]]:
    """Early versions wrote each item bare."""
    if "payload" not in row.fields and is_turn(row.fields):
        return "response_item", row.fields
    return row.fields.get("type"), mapping(row.fields.get("payload"))


def _result(file: InputFile, rows: list[FileRow]) -> ImportedResult:
    # A fork has its own header first, and then that of each session that it copies.
    headers = [payload for kind, payload in map(_record, rows) if kind == "session_meta"] or [{}]
    own, origin = headers[0], first_of(headers[-1], "forked_from_id", "id")
    system = system_messages(first_of(own, "base_instructions", "instructions"))
    nodes = list(_nodes(file, rows, origin or file.name))
    nodes[0].messages[:0] = system
    chat_id = plain_text(own.get("id")) or file.id_at(rows[0].place)
    chat = rebuild(chat_id, nodes, file, last=nodes[-1].id)
    spare = ("cwd", "cli_version", "timestamp", "forked_from_id")
    chat.columns = as_columns({name: own.get(name) for name in spare})
    chat.tools, chat.raw = own.get("dynamic_tools"), [row.fields for row in rows]
    chat.time = chat.time or moment(own.get("timestamp"))
    return chat.result(needs_prompt=False)


def _nodes(file: InputFile, rows: list[FileRow], origin: Any) -> Iterator[Node]:
    requests: list[Node] = []
    above, model, spent = None, None, None
    identity = hash(str(origin))
    for row in rows:
        kind, payload = _record(row)
        time = moment(row.fields.get("timestamp"))
        node, event = Node(id=str(row.place), parent=above, time=time), payload.get("type")
        if kind == "response_item":
            node.messages = _messages(file, payload)
            identity = hash((identity, *node.messages))
        elif kind != "event_msg":
            model = payload.get("model") or model
        elif event == "thread_rolled_back":
            kept = max(0, len(requests) - (count_of(payload.get("num_turns")) or 0))
            node.parent = requests[kept].parent if requests[kept:] else above
            del requests[kept:]
        elif event == "turn_aborted":
            node.outcomes = [cut_short(STOPPED_BY_HAND)]
        elif error := payload.get("message" if event == "error" else "error"):
            if event in ("error", "task_complete", "turn_complete"):
                node.outcomes = [Outcome(error=plain_text(mapping(error).get("message") or error))]
        elif event == "token_count" and (info := mapping(payload.get("info"))) and info != spent:
            # The count is written again whenever the rate limits change.
            node.outcomes, spent = [tokens_in(info.get("last_token_usage"))], info
        if any(said.role == "user" for said in node.messages):
            node.outcomes = [Outcome(start=time)]
            requests.append(node)
        elif any(said.role == "assistant" for said in node.messages):
            node.model, node.outcomes = model, [Outcome(ending="stop", end=time)]
        node.identity, above = identity, node.id
        yield node


def _messages(file: InputFile, item: dict[str, Any]) -> list[Message]:
    if item.get("type") == "agent_message":  # from another agent
        return system_messages([b["text"] for b in objects(item.get("content")) if b.get("text")])
    if not is_turn(item):
        file.left_out.add(f"an item of the type '{item.get('type')}'")
        return []
    return read_marked(item, _ADDED)
