"""Claude Code's session files. A subagent's side chain is a conversation of its own."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping
from rubricate.core.messages import Message
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, UnansweredRow
from rubricate.formats.importers.conversations import LoggedChat, as_columns, attempt, in_groups
from rubricate.formats.importers.messages import read_turns

NAME = "a Claude Code session"

_NOT_THE_PERSON = ("<system-reminder>", "<local-command-")


def recognises(file: InputFile) -> bool:
    return any(
        ("type" in row and row.keys() & {"parentUuid", "leafUuid", "isSidechain"})
        or (_is_message(row) and row.keys() & {"sessionId", "session_id", "uuid"})
        or row.get("type") in ("file-history-snapshot", "queue-operation")
        for row in file.samples
    )


def read_file(file: InputFile) -> Iterator[ImportedResult | BadRow]:
    for group in in_groups(lambda: _keyed(file)):
        if isinstance(group, BadRow):
            # A session that is still open, or was killed, may end in half a line.
            yield UnansweredRow(group.place, group.problem)
        else:
            yield attempt(group[1][0].place, partial(_result, *group))


def _is_message(record: dict[str, Any]) -> bool:
    return record.get("type") in ("user", "assistant") and "content" in mapping(
        record.get("message")
    )


def _keyed(file: InputFile) -> Iterator[tuple[str, FileRow] | BadRow]:
    """Older versions give a side chain no id, so it is named for the record that starts it."""
    chains: dict[str, str] = {}
    for row in file.rows():
        if isinstance(row, BadRow):
            yield row
            continue
        record = row.fields
        key = str(first_of(record, "sessionId", "session_id") or file.title)
        if record.get("isSidechain") or record.get("parent_tool_use_id"):
            own = str(record.get("uuid"))
            chain = first_of(record, "agentId", "parent_tool_use_id") or own
            chains[own] = chains.get(str(record.get("parentUuid")), str(chain))
            key = f"{key}/{chains[own]}"
        if _is_message(record):
            yield key, row


def _result(key: str, rows: list[FileRow]) -> ImportedResult:
    # A resumed session writes some records again.
    records = {str(row.fields.get("uuid") or row.place): row.fields for row in rows}.values()
    first = rows[0].fields
    spare = {name: first.get(name) for name in ("cwd", "gitBranch", "version", "timestamp")}
    chat = LoggedChat(key, columns=as_columns(spare))
    for record in records:
        said = record["message"]
        chat.messages += (_marked(m, record) for m in read_turns([{"role": record["type"]} | said]))
        if record["type"] == "assistant":
            chat.ending = said.get("stop_reason")
            chat.error = chat.messages[-1].text if record.get("isApiErrorMessage") else None
            if said.get("model") not in (None, "<synthetic>"):
                chat.model = said["model"]
    return chat.result(needs_prompt=False)


def _marked(message: Message, record: dict[str, Any]) -> Message:
    """The program writes some messages in the user's name."""
    is_added = record.get("isMeta") or record.get("isCompactSummary")
    is_wrapped = message.text.startswith(_NOT_THE_PERSON) and message.text.rstrip().endswith(">")
    if message.role == "user" and (is_added or is_wrapped):
        return replace(message, role="system")
    return message
