"""Claude Code's session files. A subagent's side chain is a conversation of its own."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping
from rubricate.core.messages import Context, Message
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import (
    KeyedRows,
    as_columns,
    forgiving,
    read_groups,
)
from rubricate.formats.importers.messages import plain_text, read_turns
from rubricate.formats.importers.outcomes import (
    STOPPED_BY_HAND,
    Outcome,
    amount,
    cut_short,
    moment,
    outcome_of,
)
from rubricate.formats.importers.trees import PREVIOUS, Node, rebuild

NAME = "a Claude Code session"

_PEOPLE = (None, "human", "user", "cli")
_ADDED = re.compile(
    r"\s*(?:<(?:system-reminder|local-command-|task-notification|bash-|ide_|teammate-message)"
    r".*>\s*|(?:<command-message>.*)?(?:<command-name>)?/(?:compact|clear)(?:[\s<].*)?)",
    re.DOTALL,
)
_INTERRUPTED = "[Request interrupted by user"
_COMMAND = re.compile(r"<command-(?:name|args)>([^<]*)</command-")


def recognises(file: InputFile) -> bool:
    return any(
        ("type" in row and row.keys() & {"parentUuid", "leafUuid", "isSidechain"})
        or (_is_message(row) and row.keys() & {"sessionId", "session_id", "uuid"})
        or row.get("type") in ("file-history-snapshot", "queue-operation")
        for row in file.samples
    )


def read_file(file: InputFile) -> Results:
    return read_groups(lambda: forgiving(_keyed(file)), partial(_result, file))


def _is_message(record: dict[str, Any]) -> bool:
    has_content = "content" in mapping(record.get("message"))
    return has_content and record.get("type") in ("user", "assistant")


def _keyed(file: InputFile) -> KeyedRows:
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
        if "uuid" in record or _is_message(record):
            yield key, row


def _result(file: InputFile, key: str, rows: list[FileRow]) -> ImportedResult | None:
    records = [row.fields for row in rows]
    if (first := next(filter(_is_message, records), None)) is None:
        return None
    is_linked = any(record.get("parentUuid") for record in records)
    # The program runs some commands itself, and their output follows them.
    run_here = {r.get("parentUuid") for r in records if _text(r).startswith("<local-command-std")}
    nodes = [_node(row, is_linked, run_here) for row in rows]
    _join_replies(nodes)
    chat = rebuild(key, nodes, file)
    spare = ("cwd", "gitBranch", "version", "timestamp")
    chat.columns, chat.raw = as_columns({name: first.get(name) for name in spare}), records
    return chat.result(needs_prompt=False)


def _text(record: dict[str, Any]) -> str:
    content = mapping(record.get("message")).get("content") or record.get("content")
    return content if isinstance(content, str) else ""


def _node(row: FileRow, is_linked: bool, run_here: set[Any]) -> Node:
    record = row.fields
    said, queued = mapping(record.get("message")), mapping(record.get("attachment"))
    node = Node(id=str(record.get("uuid") or row.place), time=moment(record.get("timestamp")))
    if queued.get("type") == "queued_command":  # typed while the model was at work
        is_added = queued.get("commandMode") not in (None, "prompt") or _is_added(queued)
        _add_request(node, queued.get("prompt"), is_added=is_added)
    elif _is_message(record) and record["type"] == "user":
        _add_request(node, said["content"], is_added=_is_added(record) or node.id in run_here)
    elif _is_message(record):
        _add_reply(node, record, said)
    elif record.get("subtype") == "api_refusal":
        node.outcomes = [Outcome(ending="refusal")]
    above = first_of(record, "parentUuid", "logicalParentUuid")
    is_restart = is_linked and "parentUuid" in record and node.messages[:1] and not above
    node.parent = None if is_restart and node.messages[0].role == "user" else str(above or PREVIOUS)
    if "uuid" in record:
        node.identity = hash((node.id, node.time, *node.messages))
    return node


def _is_added(record: dict[str, Any]) -> bool:
    """The program writes some messages in the user's name."""
    is_marked = record.get("isMeta") or record.get("isCompactSummary")
    return bool(is_marked) or mapping(record.get("origin")).get("kind") not in _PEOPLE


def _add_request(node: Node, content: Any, *, is_added: bool) -> None:
    for message in read_turns([{"role": "user", "content": content}]):
        if message.role == "tool":
            node.messages.append(message)
            continue
        for part in message.parts:
            said = Message("user", (part,))
            if said.text.startswith(_INTERRUPTED):
                node.outcomes = [cut_short(STOPPED_BY_HAND)]
            if is_added or node.outcomes or _ADDED.fullmatch(said.text):
                said = replace(said, role="system")
            elif said.text.startswith("<command-"):
                said = Message.of("user", " ".join(_COMMAND.findall(said.text)).strip())
            node.messages.append(said)


def _add_reply(node: Node, record: dict[str, Any], said: dict[str, Any]) -> None:
    if record.get("isApiErrorMessage"):
        node.outcomes = [Outcome(error=plain_text(said["content"]) or "The call failed.")]
    elif said.get("model") == "<synthetic>":  # written by the program, where no reply came
        node.messages = [Message("assistant", (Context(plain_text(said["content"]), "system"),))]
    else:
        node.messages = read_turns([{"role": "assistant"} | said])
        node.model, node.reply = said.get("model"), str(said.get("id") or node.id)
        outcome = outcome_of(said)
        cost = amount(record.get("costUSD"))
        node.outcomes = [replace(outcome, ending=outcome.ending or "stop", cost=cost)]
        if record.get("isAbortedMidStream"):
            node.outcomes.append(cut_short(STOPPED_BY_HAND))


def _join_replies(nodes: list[Node]) -> None:
    """Each block of a reply is a record that repeats its usage, and a result hangs off its call."""
    by_id: dict[str | None, Node] = {}
    for node in nodes:
        by_id.setdefault(node.id, node)
    last_pieces = {node.reply: node for node in by_id.values()}
    for node in by_id.values():
        above = by_id.get(node.parent)
        if node.reply and last_pieces[node.reply] is not node:
            node.outcomes = []
        elif above and not node.reply and all(said.role == "tool" for said in node.messages):
            node.reply = above.reply
    for node in nodes:
        if any(said.role == "user" for said in node.messages):
            node.outcomes.append(Outcome(start=node.time))
        elif node.model:
            node.outcomes.append(Outcome(end=node.time))
