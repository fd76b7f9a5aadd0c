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
