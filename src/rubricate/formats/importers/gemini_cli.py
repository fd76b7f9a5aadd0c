"""Gemini CLI's session files: one JSON object, or a line for each message and each change."""

import re
from typing import Any

from rubricate.core.loose import list_items, mapping, objects
from rubricate.core.messages import Message, Thinking, ToolCall, ToolResult
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import as_columns, attempt, forgiving
from rubricate.formats.importers.messages import plain_text, read_turns, result_parts, tool_call
from rubricate.formats.importers.outcomes import (
    STOPPED_BY_HAND,
    Outcome,
    count_of,
    cut_short,
    moment,
)
from rubricate.formats.importers.trees import Node, read_marked, rebuild

NAME = "a Gemini CLI session"

_ADDED = re.compile(r"\s*(?:<(?:session_context|hook_context|state_snapshot)>|/[\w:-]+(?:\s|$))")
"""The program runs slash commands itself."""


def recognises(file: InputFile) -> bool:
    return any(map(_is_header, file.samples))


def read_file(file: InputFile) -> Results:
    session: list[FileRow] = []
    for row in forgiving(file.rows()):
        if isinstance(row, BadRow):
            yield row
            continue
        own_id = session[0].fields.get("sessionId") if session else None
        if own_id and _is_header(row.fields) and row.fields["sessionId"] != own_id:
            yield attempt(session[0].place, _result, file, session)
            session = []
        session.append(row)
    if session:
        yield attempt(session[0].place, _result, file, session)


def _is_header(record: dict[str, Any]) -> bool:
    return {"sessionId", "projectHash"} <= record.keys()


def _result(file: InputFile, rows: list[FileRow]) -> ImportedResult:
    records: dict[str, dict[str, Any]] = {}
    parents: dict[str, str | None] = {}
    last = None
    for line in (row.fields for row in rows):
        if "$rewindTo" in line:
            last = parents.get(str(line["$rewindTo"]))
        # A checkpoint lists the history again, perhaps summarised, so only what is new is read.
        checkpoint = objects(mapping(line.get("$set")).get("messages"))
        new = [record for record in checkpoint if str(record.get("id")) not in records]
        is_summary = len(new) < len(checkpoint) or "<state_snapshot>" in str(new[:2])
        written = [line] if "id" in line else objects(line.get("messages"))
        for record in written or ([] if is_summary and records else new):
            name = str(record.get("id") or len(records))
            if name not in records:  # a message is written again as its calls finish
                parents[name], last = last, name
            records[name] = record
    nodes = [_node(name, parents[name], record) for name, record in records.items()]
    _drop_repeated_results(nodes)
    header = next(filter(_is_header, (row.fields for row in rows)), {})
    chat_id = plain_text(header.get("sessionId")) or file.id_at(rows[0].place)
    chat = rebuild(chat_id, [*nodes, Node(id="the end", parent=last)], file, last="the end")
    chat.columns = as_columns({name: header.get(name) for name in ("startTime", "kind", "summary")})
    chat.time, chat.raw = chat.time or moment(header.get("startTime")), [r.fields for r in rows]
    return chat.result(needs_prompt=False)


def _node(name: str, parent: str | None, record: dict[str, Any]) -> Node:
    node = Node(id=name, parent=parent, time=moment(record.get("timestamp")))
    kind, content = record.get("type"), record.get("content")
    if kind == "user":
        node.messages = read_marked({"role": "user", "content": content}, _ADDED)
        node.outcomes = [Outcome(start=node.time)]
    elif kind == "gemini":
        tokens = mapping(record.get("tokens"))
        node.messages, node.model = _reply(record), record.get("model")
        read = count_of(tokens.get("input"), tokens.get("tool"))
        written = count_of(tokens.get("output"), tokens.get("thoughts"))
        node.outcomes = [
            Outcome(ending="stop", input_tokens=read, output_tokens=written, end=node.time)
        ]
    elif kind == "error" and "API Error" in plain_text(content):
        node.outcomes = [Outcome(error=plain_text(content))]
    elif plain_text(content) == "Request cancelled.":
        node.outcomes = [cut_short(STOPPED_BY_HAND)]
    elif plain_text(content).endswith("Response truncated due to token limits."):
        node.outcomes = [Outcome(ending="max_tokens")]
    node.identity = hash((name, node.time, *node.messages))
    return node


def _reply(record: dict[str, Any]) -> list[Message]:
    [said] = read_turns([{"role": "model", "content": record.get("content")}])
    parts, calls = list(said.parts), objects(record.get("toolCalls"))
    if not said.thinking:
        thoughts = objects(record.get("thoughts"))
        texts = (filter(None, (each.get("subject"), each.get("description"))) for each in thoughts)
        parts[:0] = (Thinking(plain_text(list(each))) for each in texts)
    if not any(isinstance(part, ToolCall) for part in parts):
        parts += map(tool_call, calls)
    results = (Message("tool", result_parts(_response(c))) for c in calls if c.get("result"))
    return [Message("assistant", tuple(parts)), *results]


def _response(call: dict[str, Any]) -> dict[str, Any]:
    """A call's `result` is the message that went back, which may answer other calls too."""
    parts = list_items(call["result"]) or [call["result"]]
    responses = objects([mapping(part).get("functionResponse") for part in parts])
    own = [each for each in responses if each.get("id") == call.get("id")] or responses
    response = own[0].get("response") if own else call["result"]
    content = mapping(response).get("output") or mapping(response).get("error") or response
    inline = (mapping(part.get("inlineData")) for part in objects(parts))
    images = [{"type": "image"} | each for each in inline if each]
    return call | {"content": [plain_text(content), *images] if images else content}


def _drop_repeated_results(nodes: list[Node]) -> None:
    """Newer versions also write the results as the user's next message."""
    with_results = {
        node.id
        for node in nodes
        if any(isinstance(p, ToolResult) for m in node.messages[1:] for p in m.parts)
    }
    for node in nodes:
        if node.parent in with_results and node.messages[:1] and node.messages[0].role == "tool":
            del node.messages[0]
