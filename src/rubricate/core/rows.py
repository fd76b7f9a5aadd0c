"""The rows of a JSON or JSON Lines file, one at a time, each with its line.

`json` parses every row, so a list and JSON Lines agree on what a row holds. ijson would stream a
list too, but it gives no lines, stops at a NaN, and garbles text that holds half an emoji.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from rubricate.core.files import lines_in, open_file, text_chunks
from rubricate.core.readonly import readonly

MAX_DEPTH = 100
"""Far more than real data has, and less than can be stored and read back."""
MAX_ROW_CHARACTERS = 256_000_000
MAX_ROW_MARKS = 8_000_000
"""Commas and opening brackets. Counting them is instant, where parsing them takes gigabytes."""

_EXPORT_ROOM = 4
_LARGE_ROW = 2**20
_LOOKAHEAD = 2**16
_LONGEST_TOKEN = len(r"\ud83d\ude00")
_TOO_DEEP = f"is nested more than {MAX_DEPTH} levels deep"
_NOT_FINITE = "holds NaN, Infinity or a number too large to keep"
_SPACE = re.compile(r"\s*+")
_BETWEEN_ROWS = re.compile(r"[\s,\]]*+")
_DECODER = json.JSONDecoder()
_NAN_AS_NULL = json.JSONDecoder(parse_constant=lambda _: None)


@readonly
class RowPlace:
    line: int
    nth: int = 1
    """Counts the rows that start on one line, as all do in a minified list."""

    @property
    def id(self) -> str:
        """Name a row that has no id of its own."""
        return str(self.line) if self.nth == 1 else f"{self.line}#{self.nth}"

    def __str__(self) -> str:
        return f"line {self.line}" if self.nth == 1 else f"line {self.line}, row {self.nth}"


@readonly
class FileRow:
    place: RowPlace
    fields: dict[str, Any]


@readonly
class BadRow:
    place: RowPlace
    problem: str
    """Completes "the row …"."""
    value: Any = field(default=None, compare=False)
    """What the row held, if it was JSON."""
    file: str | None = None
    """Set where several files are read together."""

    def __str__(self) -> str:
        where = f"{self.file}: {self.place}" if self.file else self.place
        return f"{where}: the row {self.problem}"


class RowTooLarge(Exception):
    """Its message completes "the row …"."""


@dataclass(slots=True)
class RowSize:
    """Measures text that would be parsed in one piece, before it is."""

    in_export: bool = False
    """An export holds each text several times, escaped, and whatever was stored must come back."""
    characters: int = 0
    marks: int = 0

    def add(self, text: str) -> "RowSize":
        self.characters += len(text)
        self.marks += sum(map(text.count, ",{["))
        return self

    @property
    def excess(self) -> str | None:
        """Name the limit that it is over."""
        if self.characters > MAX_ROW_CHARACTERS and not self.in_export:
            return f"{MAX_ROW_CHARACTERS:,} characters"
        if self.marks > (limit := MAX_ROW_MARKS * (_EXPORT_ROOM if self.in_export else 1)):
            return f"{limit:,} commas and brackets"
        return None

    def check(self) -> None:
        if excess := self.excess:
            raise RowTooLarge(f"is over the limit of {excess}")


@readonly
class _Unparsed:
    """Stands in for a value that `json` refused."""

    problem: str


def read_rows(path: Path) -> Iterator[FileRow | BadRow]:
    """Yield the objects in JSON Lines, in a JSON list, or laid out one after another."""
    with open_file(path) as file:
        yield from rows_in(text_chunks(file, str(path)))


def rows_in(chunks: Iterable[str], *, nan_as_null: bool = False) -> Iterator[FileRow | BadRow]:
    """Do as `read_rows` does, for text that comes in pieces of any size."""
    window = _Window(iter(chunks), _NAN_AS_NULL if nan_as_null else _DECODER)
    for line, group in groupby(_values(window), itemgetter(0)):
        for nth, (_, value) in enumerate(group, 1):
            place, problem = RowPlace(line, nth), _problem_with(value)
            yield BadRow(place, problem, value) if problem else FileRow(place, value)


def export_members(chunks: Iterable[str], listed: str) -> Iterator[tuple[str, Any]]:
    """Yield each name and value of one JSON object, and the list `listed` an item at a time.

    It raises ValueError where the text is not such an object, and RowTooLarge past the limits.
    """
    window = _Window(iter(chunks), _DECODER, in_export=True)
    for _ in _entries(window, "{", "}"):
        name = _next_value(window, None)
        _pass_mark(window, ":")
        if name == listed:
            yield from ((name, _next_value(window, "\n")) for _ in _entries(window, "[", "]"))
        else:
            yield str(name), _next_value(window, "\n")
    window.skip(_SPACE)
    if window.start < len(window.text):
        raise ValueError(f"there is more after its end, on line {window.line}")


def _entries(window: "_Window", opening: str, closing: str) -> Iterator[None]:
    """Stop at the start of each entry of a list or an object, for the caller to read it."""
    _pass_mark(window, opening)
    if window.text.startswith(closing, window.start):
        _pass_mark(window, closing)
        return
    yield
    while _pass_mark(window, "," + closing) == ",":
        yield


def _pass_mark(window: "_Window", marks: str) -> str:
    window.skip(_SPACE)
    mark = window.text[window.start : window.start + 1]
    if not mark or mark not in marks:
        raise ValueError(f"'{marks[-1]}' is missing on line {window.line}")
    window.advance(window.start + 1)
    window.skip(_SPACE)
    return mark


def bounded_lines(chunks: Iterable[str]) -> Iterator[str]:
    """Yield each line. Raise RowTooLarge before a line past the limits is held whole."""

    def measured() -> Iterator[str]:
        size = RowSize()
        for chunk in chunks:
            _, newline, rest = chunk.rpartition("\n")
            size = (RowSize() if newline else size).add(rest)
            size.check()
            yield chunk

    return lines_in(measured())


@dataclass(slots=True)
class _Window:
    """The part of a long text that is being read. It lets go of what lies before `start`."""

    chunks: Iterator[str]
    decoder: json.JSONDecoder
    in_export: bool = False
    text: str = ""
    start: int = 0
    line: int = 1

    def extend(self, row_end: str | None = None) -> bool:
        """Read more, if there is any. Doubling keeps the time for a very long row linear.

        A large row is read on to `row_end`, so that one past the limits is never parsed.
        """
        pieces = [self.text[self.start :]]
        size = RowSize(self.in_export).add(pieces[0])
        size.check()
        wanted = max(_LOOKAHEAD, size.characters)
        awaited = row_end if size.characters > _LARGE_ROW else None
        for chunk in self.chunks:
            pieces.append(chunk)
            size.add(chunk)
            wanted -= len(chunk)
            if awaited and awaited not in chunk:
                size.check()
            elif awaited or wanted <= 0 or size.excess:
                break
        if not any(pieces[1:]):
            return False
        self.text, self.start = "".join(pieces), 0
        return True

    def advance(self, end: int) -> str:
        """Move on to `end`, and return the text passed over."""
        passed, self.start = self.text[self.start : end], end
        self.line += passed.count("\n")
        return passed

    def skip(self, pattern: re.Pattern[str]) -> str:
        passed = ""
        while True:
            found = pattern.match(self.text, self.start)
            passed += self.advance(found.end() if found else self.start)
            if self.start < len(self.text) or not self.extend():
                return passed

    def skip_to(self, wanted: str) -> None:
        while (found := self.text.find(wanted, self.start)) < 0:
            self.advance(max(self.start, len(self.text) - len(wanted)))
            if not self.extend():
                found = len(self.text)
                break
        self.advance(found)


def _values(window: _Window) -> Iterator[tuple[int, Any]]:
    window.extend()
    try:
        yield from _document_values(window) if _is_document(window.text) else _line_values(window)
    except RowTooLarge as excess:
        yield window.line, _Unparsed(f"{excess}, so nothing from there on is read")


def _is_document(head: str) -> bool:
    """Say whether rows may run over several lines or share one. A file's name often misleads."""
    first, _, rest = head.lstrip().partition("\n")
    first, rest = first.rstrip(), rest.lstrip("\n")
    if first.startswith("["):
        return not (first.endswith("]") and rest.strip())
    left_open = first.startswith("{") and not first.endswith("}")
    return left_open and bool(rest) and not rest.startswith("{")


def _line_values(window: _Window) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(bounded_lines(chain([window.text], window.chunks)), 1):
        window.line = number + 1
        if line := line.strip():
            try:
                yield number, window.decoder.decode(line)
            except (ValueError, RecursionError) as error:
                yield number, _Unparsed(_refusal(error))


def _document_values(window: _Window) -> Iterator[tuple[int, Any]]:
    window.skip(_SPACE)
    if in_list := window.text.startswith("[", window.start):
        window.advance(window.start + 1)
    while True:
        gap = window.skip(_BETWEEN_ROWS)
        in_list = in_list and "]" not in gap
        if window.start == len(window.text):
            break
        line = window.line
        try:
            yield line, _next_value(window, None if in_list else "\n}")
        except (ValueError, RecursionError) as error:
            in_list = False  # the list's end may be in the text that is skipped
            yield line, _pass_over(window, error, indent=gap.rpartition("\n")[2])
    if in_list:
        yield window.line, _Unparsed("is missing: the file ends before its list does")


def _next_value(window: _Window, row_end: str | None) -> Any:
    """A value or a fault at the window's very end may look otherwise once more is read."""
    while True:
        edge = len(window.text) - _LONGEST_TOKEN
        try:
            value, end = window.decoder.raw_decode(window.text, window.start)
        except json.JSONDecodeError as error:
            is_certain = error.pos < edge and "Unterminated" not in error.msg
            if is_certain or not window.extend(row_end):
                raise
        else:
            if end < edge or not window.extend():
                window.advance(end)
                return value


def _pass_over(window: _Window, error: Exception, indent: str) -> _Unparsed:
    """Go on from a broken row at the next line that opens an object as far in as it did."""
    first = window.line
    window.advance(getattr(error, "pos", window.start))
    problem = _refusal(error, window.line)
    window.skip_to(f"\n{indent}{{")
    if window.line == first and window.start < len(window.text):
        return _Unparsed(problem)
    return _Unparsed(f"{problem}, up to line {window.line}")


def _refusal(error: Exception, line: int | None = None) -> str:
    if isinstance(error, json.JSONDecodeError):
        where = f"line {line}" if line else f"character {error.colno}"
        return f"is not valid JSON ({error.msg.removesuffix(' at')} at {where})"
    return _TOO_DEEP if isinstance(error, RecursionError) else _NOT_FINITE


def _problem_with(value: Any) -> str | None:
    if not isinstance(value, dict):
        return value.problem if isinstance(value, _Unparsed) else "is not a JSON object"
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        inner = []
        for holder in level:
            for held in holder.values() if type(holder) is dict else holder:
                if type(held) is dict or type(held) is list:
                    inner.append(held)
                elif type(held) is float and not math.isfinite(held):
                    return _NOT_FINITE
        if not (level := inner):
            return None
    return _TOO_DEEP
