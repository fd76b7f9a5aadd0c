"""Reads the JSON that models write. It repairs what is unambiguous, and guesses nothing.

Repair libraries complete a cut-off reply and keep the last of two equal keys. Both would
invent verdicts, which is why this is written out.
"""

import json
import re
from collections.abc import Iterable
from typing import Any

from rubricate.grading.backslashes import doubled_if_plain

_MAX_STARTS = 200
_MAX_DEPTH = 32
_OPENING = re.compile(r"[{\[]")
_GAP = re.compile(r"(?:\s+|//[^\n]*|#[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_BARE_KEY = re.compile(r"[\w-]+")
_BARE_VALUE = re.compile(r"[\w.+-]+(?: [A-Za-z]+)?")
_NEXT_KEY = re.compile(r"""(?:"[^"\n]*"|'[^'\n]*'|\w+)\s*:""")
_ESCAPE = re.compile(r'(\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])|\\\'|["\\]')
_WORDS = {"true": True, "false": False, "null": None, "none": None}


class Doubled:
    """Stands for the value of a key that an object gave twice."""


class UnreadableReply(ValueError):
    """A model's reply is not what was asked for. The message says why."""


def find_values(text: str) -> list[Any]:
    """Find every object or list in a reply, whatever prose or fences stand around them."""
    text = doubled_if_plain(text)
    try:
        return [json.loads(text, object_pairs_hook=_object)]
    except (ValueError, RecursionError):
        pass
    values, position = [], 0
    for _ in range(_MAX_STARTS):
        if not (opening := _OPENING.search(text, position)):
            break
        try:
            value, position = _read_at(text, opening.start())
            values.append(value)
        except ValueError:
            position = opening.end()
    return values


def find_object(text: str, key: str) -> dict[str, Any]:
    """Find the one object in a reply that has `key`."""
    found = [value for value in find_values(text) if isinstance(value, dict) and key in value]
    if not found:
        raise UnreadableReply(f'the reply has no JSON object with "{key}"')
    if any(other != found[0] for other in found):
        raise UnreadableReply("the reply holds two different JSON objects")
    return found[0]


def _object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    built: dict[str, Any] = {}
    for key, value in pairs:
        built[key] = Doubled if key in built else value
    return built


def _read_at(text: str, start: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder(object_pairs_hook=_object).raw_decode(text, start)
    except (ValueError, RecursionError):
        reader = _Reader(text, start)
        return reader.value("}", 0), reader.position


class _Reader:
    """Reads JSON with comments, trailing commas, single quotes, and raw newlines or quotes."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.position = position

    def value(self, closer: str, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            raise ValueError("nested too deeply")
        if self._take("{"):
            return _object(self._items("}", depth))
        if self._take("["):
            return self._items("]", depth)
        if self.text.startswith(('"', "'"), self.position):
            return self._string(closer)
        word = self._match(_BARE_VALUE)
        try:
            return json.loads(word)
        except ValueError:
            return _WORDS.get(word.lower(), word)

    def _items(self, closer: str, depth: int) -> list[Any]:
        items: list[Any] = []
        while not self._take(closer):
            if closer == "}":
                quoted = self.text.startswith(('"', "'"), self.position)
                key = self._string(":") if quoted else self._match(_BARE_KEY)
                if not self._take(":"):
                    raise ValueError("expected a colon")
                items.append((key, self.value(closer, depth + 1)))
            else:
                items.append(self.value(closer, depth + 1))
            if not self._take(",") and not self.text.startswith(closer, self.position):
                raise ValueError("expected a comma")
        return items

    def _string(self, closer: str) -> str:
        quote, start = self.text[self.position], self.position + 1
        for mark in re.compile(rf"\\.|{quote}", re.DOTALL).finditer(self.text, start):
            if mark[0] == quote and self._ends_string(mark.end(), closer):
                self.position = mark.end()
                raw = self.text[start : mark.start()]
                escaped = _ESCAPE.sub(lambda m: m[1] or json.dumps(m[0][-1])[1:-1], raw)
                return str(json.loads(f'"{escaped}"', strict=False))
        raise ValueError("a string does not end")

    def _ends_string(self, position: int, closer: str) -> bool:
        """A quote ends a string only where the structure carries on after it."""
        position = self._after_gap(position)
        if self.text.startswith(closer, position):
            return True
        if closer == ":" or not self.text.startswith(",", position):
            return False
        position = self._after_gap(position + 1)
        return (
            closer == "]"
            or self.text.startswith(closer, position)
            or _NEXT_KEY.match(self.text, position) is not None
        )

    def _after_gap(self, position: int) -> int:
        gap = _GAP.match(self.text, position)
        return gap.end() if gap else position

    def _take(self, symbol: str) -> bool:
        self.position = self._after_gap(self.position)
        found = self.text.startswith(symbol, self.position)
        self.position += found
        return found

    def _match(self, pattern: re.Pattern[str]) -> str:
        if not (match := pattern.match(self.text, self.position)):
            raise ValueError("expected a value")
        self.position = match.end()
        return match[0]
