"""Files that hold bare messages: one in each row of a table or JSON, or a list on each line."""

from functools import partial
from typing import Any

from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.columns import holds_answers, usual_field
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import (
    KeyedRows,
    LoggedChat,
    read_groups,
)
from rubricate.formats.importers.messages import are_turns, is_turn, turns_field
from rubricate.formats.importers.outcomes import moment_in
from rubricate.formats.importers.verdicts import is_overall
from rubricate.formats.suite.table import TableHeader, squeezed

NAME = "a list of chat messages"

_CONVERSATION_IDS = (
    *("conversationid", "conversation", "convid", "threadid", "thread", "sessionid", "session"),
    *("chatid", "dialogueid", "dialogid", "ticketid"),
)
_IN_A_SHEET = {
    **dict.fromkeys(("role", "speaker", "sender", "from"), "role"),
    **dict.fromkeys(("content", "text", "message", "value"), "content"),
    **{name: name for name in ("name", "model", "timestamp")},
    "toolcalls": "tool_calls",
    "toolcallid": "tool_call_id",
}


def recognises(file: InputFile) -> bool:
    if any(isinstance(row, BadRow) and are_turns(row.value) for row in file.first_rows):
        return True
    samples = file.samples
    return (len(samples) > 1 and all(map(_is_message, samples))) or bool(_headers(file))


def read_file(file: InputFile) -> Results:
    for header in _headers(file).values():
        for name in header.cells:
            if squeezed(name) not in _IN_A_SHEET and name != _id_field(file, header.cells):
                file.left_out.add(f"the column '{name}'")
    return read_groups(partial(_keyed, file), partial(_result, file))


def _is_message(row: dict[str, Any]) -> bool:
    """A table's row may have a `role` too, such as that of whoever asked."""
    return is_turn(row) and not turns_field(row) and not holds_answers(row, ())


def _headers(file: InputFile) -> dict[str, TableHeader]:
    """Find the header of each sheet with a column for the speaker and one for what was said."""
    found = file.headers(lambda name: bool(_field(name)), lambda name: _field(name) == "role")
    return {
        sheet: header
        for sheet, header in found.items()
        if "content" in map(_field, header.cells) and not holds_answers(header.cells, ())
    }


def _field(name: str) -> str | None:
    return _IN_A_SHEET.get(squeezed(name))


def _id_field(file: InputFile, names: list[str]) -> str | None:
    chosen = [squeezed(name) for field, name in file.chosen if field == "id"]
    return next((name for name in names if squeezed(name) in (chosen or _CONVERSATION_IDS)), None)


def _keyed(file: InputFile) -> KeyedRows:
    for row in file.rows(_headers(file)):
        if isinstance(row, FileRow):
            own_id = row.fields.get(_id_field(file, list(row.fields)) or "")
            yield "" if own_id is None else str(own_id), row if file.is_json else _renamed(row)
        elif are_turns(row.value) and all(isinstance(turn, dict) for turn in row.value):
            yield from ((file.id_at(row.place), FileRow(row.place, turn)) for turn in row.value)
        else:
            yield row


def _renamed(row: FileRow) -> FileRow:
    return FileRow(row.place, {_field(name) or name: cell for name, cell in row.fields.items()})


def _result(file: InputFile, own_id: str, rows: list[FileRow]) -> ImportedResult:
    turns = [row.fields for row in rows]
    if not own_id and len(turns[0]) > len(("role", "content")):
        file.notes.append(
            "The messages are read as one conversation. If a column tells several apart, "
            "give --column id=NAME."
        )
    for name in sorted(set().union(*turns)) if file.is_json else ():
        if is_overall(name) or usual_field(name) == "notes":
            file.left_out.add(f"the field '{name}'", "verdicts and notes go on a whole chat's row")
    chat = LoggedChat(own_id or file.id_at(rows[0].place))
    chat.model = next((turn["model"] for turn in turns[::-1] if turn.get("model")), None)
    chat.time = next(filter(None, map(moment_in, turns)), None)
    chat.add_turns(turns)
    return chat.result()
