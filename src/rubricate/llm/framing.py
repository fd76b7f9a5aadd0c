"""From a response's bytes to its JSON values: server-sent events, JSON lines or one document."""

import json
from codecs import BOM_UTF8
from collections.abc import Callable

from pydantic_core import from_json

from rubricate.llm.reply import MOST_BYTES

_OTHER_EVENT_FIELDS = (b":", b"event:", b"id:", b"retry:")


class Garbled(Exception):
    """Bytes that are not JSON. Skipping them could lose part of an answer unnoticed."""

    def __init__(self, data: bytes | bytearray) -> None:
        super().__init__(data[:4096].decode(errors="replace"))


class Framer:
    """Goes by the bytes, since servers label their content carelessly."""

    def __init__(self, on_value: Callable[[object], None]) -> None:
        self._on_value = on_value
        self._open_line = bytearray()
        self._open_value = bytearray()
        self._after_return = False
        self._is_event_stream = False

    def feed(self, chunk: bytes) -> None:
        if self._after_return:
            chunk = chunk.removeprefix(b"\n")
        self._after_return = chunk.endswith(b"\r")
        # Unlike text, bytes split only at CR and LF, so a U+2028 inside a string is safe.
        lines = chunk.splitlines()
        tail = lines.pop() if lines and not chunk.endswith((b"\n", b"\r")) else b""
        if lines and self._open_line:
            lines[0] = bytes(self._open_line) + lines[0]
            self._open_line.clear()
        for line in lines:
            if line or self._open_value:
                self._read_line(line)
        self._open_line += tail
        if len(self._open_line) + len(self._open_value) > MOST_BYTES:
            raise Garbled(self._open_value or self._open_line)

    def close(self) -> None:
        self._read_line(bytes(self._open_line))
        self._close_value()

    def _read_line(self, line: bytes) -> None:
        if line.startswith(b"data:"):
            self._is_event_stream = True
            self._read_data(line[5:])
        elif not line:
            if self._open_value and self._is_event_stream:
                self._close_value()
        elif line.startswith(BOM_UTF8):
            self._read_line(line.lstrip(BOM_UTF8))
        elif not line.startswith(_OTHER_EVENT_FIELDS):
            self._read_data(line)

    def _read_data(self, data: bytes) -> None:
        if self._open_value:
            self._open_value += b"\n" + data
            return
        try:
            value = parse(data)
        except Garbled:
            if data.strip() not in (b"", b"[DONE]"):
                self._open_value += data  # the rest may be on the lines that follow
        else:
            self._on_value(value)

    def _close_value(self) -> None:
        if self._open_value:
            data = bytes(self._open_value)
            self._open_value.clear()
            self._on_value(parse(data))


def parse(data: bytes) -> object:
    try:
        return from_json(data)
    except ValueError:
        pass
    try:
        return json.loads(data.decode())  # slower, but it takes half of a surrogate pair
    except (ValueError, RecursionError):
        raise Garbled(data) from None
