"""Reads the server-sent events in which a user's own app streams its reply."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE_END = re.compile(rb"\r\n|\n|\r(?!\Z)")


class Event(NamedTuple):
    name: str
    data: str


def is_event_stream(content_type: str, start: bytearray) -> bool:
    """Apps label their content carelessly, so a body that begins as events do counts too."""
    return "text/event-stream" in content_type or start.startswith((b"data:", b"event:"))


class EventReader:
    def __init__(self) -> None:
        self._open_line = b""
        self._name = ""
        self._data: list[str] = []

    def feed(self, chunk: bytes) -> Iterator[Event]:
        *lines, self._open_line = _LINE_END.split(self._open_line + chunk)
        for line in lines:
            field, _, value = line.decode("utf-8-sig", errors="replace").partition(":")
            if field == "data":
                self._data.append(value.removeprefix(" "))
            elif field == "event":
                self._name = value.strip()
            elif not line:
                if self._data and self._data != ["[DONE]"]:
                    yield Event(self._name, "\n".join(self._data))
                self._name, self._data = "", []


def kind_of(event: Event, document: object) -> object:
    """Give what tells one kind of event from another: its name, its fields and its type."""
    fields = document if isinstance(document, dict) else {}
    return event.name, sorted(fields), [fields.get(name) for name in ("type", "event", "done")]


class Pieces:
    """Joins an answer's pieces. Many apps end with an event that has the whole answer again."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._first_kind: object = None
        self._held = ""

    def new_text(self, piece: str, kind: object) -> str:
        """A piece that repeats all before it is held back, and counts only if more text follows."""
        if not piece:
            return ""
        if not self._pieces:
            self._first_kind = kind
        is_another_kind = kind != self._first_kind
        if (len(self._pieces) > 1 or is_another_kind) and piece == "".join(self._pieces):
            self._held = "" if is_another_kind else piece
            return ""
        text, self._held = self._held + piece, ""
        self._pieces.append(text)
        return text
