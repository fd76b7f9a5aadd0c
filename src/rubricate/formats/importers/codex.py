"""Codex's session files. Its `event_msg` records repeat its items, so only items are read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping
from rubricate.core.messages import Message
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, UnansweredRow
from rubricate.formats.importers.conversations import LoggedChat, as_columns, attempt
from rubricate.formats.importers.messages import is_turn, plain_text, read_turns, system_messages

NAME = "a Codex session"

_RECORDS = ("session_meta", "response_item", "turn_context")
_NOT_THE_PERSON = (
    *("<environment_context>", "<user_instructions>", "# AGENTS.md instructions"),
    *("<turn_aborted>", "<subagent_notification>", "<skill>"),
)


def recognises(file: InputFile) -> bool:
    return any(
        (row.get("type") in _RECORDS and "payload" in row) or row.get("record_type") == "state"
        for row in file.samples
    )


def read_file(file: InputFile) -> Iterator[ImportedResult | BadRow]:
    session: list[FileRow] = []
    is_answered = False
    for row in file.rows():
        if isinstance(row, BadRow):
            # A session that is still open, or was killed, may end in half a line.
            yield UnansweredRow(row.place, row.problem)
            continue
        kind, payload = _record(row)
        own_id = _record(session[0])[1].get("id") if session else None
        if kind == "session_meta" and is_answered and payload.get("id") != own_id:
            yield attempt(session[0].place, partial(_result, file, session))
            session, is_answered = [], False
        if kind in _RECORDS:
            session.append(row)
            is_answered = is_answered or payload.get("role") == "assistant"
    if session:
        yield attempt(session[0].place, partial(_result, file, session))


def _record(row: FileRow) -> tuple[Any, dict[str, Any]]:
    """Early versions wrote each item bare."""
    if "payload" not in row.fields and is_turn(row.fields):
        return "response_item", row.fields
    return row.fields.get("type"), mapping(row.fields.get("payload"))


def _result(file: InputFile, rows: list[FileRow]) -> ImportedResult:
    chat = LoggedChat(file.id_at(rows[0].place))
    for kind, payload in map(_record, rows):
        chat.model = payload.get("model") or chat.model
        if kind == "session_meta" and not chat.messages:
            chat.id = plain_text(payload.get("id")) or chat.id
            chat.messages = system_messages(first_of(payload, "base_instructions", "instructions"))
            spare = ("cwd", "cli_version", "timestamp")
            chat.columns = as_columns({name: payload.get(name) for name in spare})
        elif kind != "response_item":
            continue
        elif payload.get("type") == "agent_message":  # from another agent
            blocks = payload.get("content")
            texts = [mapping(b).get("text") for b in blocks] if isinstance(blocks, list) else []
            chat.messages += system_messages(list(filter(None, texts)))
        elif is_turn(payload):
            chat.messages += map(_marked, read_turns([payload]))
        else:
            file.left_out.add(f"an item of the type '{payload.get('type')}'")
    return chat.result(needs_prompt=False)


def _marked(message: Message) -> Message:
    """The program writes some messages in the user's name."""
    is_added = message.role == "user" and message.text.lstrip().startswith(_NOT_THE_PERSON)
    return replace(message, role="system") if is_added else message
