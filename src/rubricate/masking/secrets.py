"""Keeps one conversation's secrets, each with the label that stands for it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote

from rubricate.core.ids import digest
from rubricate.core.text import Span, counted
from rubricate.masking.settings import settings_in
from rubricate.masking.tokens import runs_in, tokens_in

T = TypeVar("T")

_SHORTEST_SOUGHT = 4
"""A shorter value, such as the x of `password: x`, is masked only beside its name."""
_SHORTEST_INSIDE_A_WORD = 12
_LABEL = re.compile(r"\[secret \d+\]")
_CUT = re.compile(r"\[…\]|…")
_SHORTEST_PIECE = 10
_PIECE = re.compile(r"(?<![\w+/-])(?=[\w+/-]*?(?:\d|[a-z][A-Z]))[\w+/-]++", re.ASCII)
_NOT_CONTENT = frozenset(
    {"id", "kind", "role", "author", "version", "created_at", "follows", "revises", "supersedes"}
    | {"answer_id", "session_id", "claim", "usage", "digest"}
)
"""These fields tie records together, and hold nothing that anyone said."""


class Masking:
    """Hands out `Secrets`, and counts the different values that any of them has masked."""

    def __init__(self, *, is_on: bool = True) -> None:
        self.is_on = is_on
        self.masked: set[str] = set()
        """These are the digests of the values."""

    def secrets(self, *conversation: object) -> "Secrets":
        """Find the secrets in texts, and in records that hold texts."""
        secrets = Secrets(self)
        for text in _texts(conversation) if self.is_on else ():
            secrets.learn(text)
        return secrets

    def report(self, where: str = "") -> str:
        """Say how many secrets were masked, in a sentence that is empty if none was."""
        return f"Masked {counted(len(self.masked), 'secret')}{where}." if self.masked else ""


def count_labels(text: str) -> int:
    return len(set(_LABEL.findall(text)))


class Secrets:
    def __init__(self, masking: Masking) -> None:
        self._masking = masking
        self._labels: dict[str, str] = {}
        """They are keyed by value, in the order in which they were found."""
        self._spellings: dict[str, str] = {}
        """It maps each way to write a value (as it is, in JSON and in a URL) to that value."""

    def __bool__(self) -> bool:
        return bool(self._labels)

    def learn(self, text: str) -> None:
        for start, end in _found_in(text) if self._masking.is_on else ():
            self._add(text[start:end])

    def after(self, earlier: "Secrets | None") -> "Secrets":
        """Add these to the earlier secrets, whose labels stay, and give the two together."""
        if earlier is None:
            return self
        for value in self._labels:
            earlier._add(value)
        return earlier

    def _add(self, value: str) -> None:
        if value in self._spellings:
            return
        self._labels[value] = f"[secret {len(self._labels) + 1}]"
        unescaped = re.sub(r'\\(["\\/])', r"\1", value)
        in_url = quote(value, safe="", errors="replace"), unquote(value)
        for spelling in (value, json.dumps(value)[1:-1], unescaped, *in_url):
            self._spellings.setdefault(spelling, value)

    def mask(self, text: str) -> str:
        """Replace every secret that is known, and any other that this text shows."""
        pieces, at = [], 0
        for start, end, label in self._places(text):
            pieces += [text[at:start], label]
            at = end
        return "".join([*pieces, text[at:]]) if pieces else text

    def moved(self, text: str, span: Span) -> Span:
        """Say where a passage of a text lies once the text is masked."""
        first, last = span
        for start, end, label in reversed(self._places(text)):
            growth = len(label) - (end - start)
            first = first + growth if first >= end else min(first, start)
            last = max(last, end) + growth if last > start else last
        return first, last

    def masked(self, value: T) -> T:
        """Give a copy of a text or a record, with every text in it masked."""
        copy: Any = value
        if type(value) is str:
            copy = self.mask(copy)
        elif isinstance(value, Mapping):
            copy = {key: self.masked(held) for key, held in value.items()}
        elif type(value) in (list, tuple):
            copy = type(copy)(map(self.masked, copy))
        elif is_dataclass(copy) and not isinstance(copy, type):
            copy = replace(copy, **{n: self.masked(getattr(copy, n)) for n in _content(type(copy))})
        return copy  # type: ignore[no-any-return]

    def unmask(self, quoted: str) -> str:
        """Put the true values back into a quote of masked text."""
        values = {label: value for value, label in self._labels.items()}
        return _LABEL.sub(lambda label: values.get(label[0], label[0]), quoted)

    def _places(self, text: str) -> list[tuple[int, int, str]]:
        """Give each passage to mask and its label, in order and with no overlaps."""
        self.learn(text)
        if not self._labels:
            return []
        places: list[tuple[int, int, str]] = []
        for start, end, value in sorted(self._occurrences(text), key=lambda o: (o[0], -o[1])):
            if not places or start >= places[-1][1]:
                places.append((start, end, self._labels[value]))
                self._masking.masked.add(digest(value))
            elif end > places[-1][1]:
                places[-1] = (places[-1][0], end, places[-1][2])
        return places

    def _occurrences(self, text: str) -> Iterator[tuple[int, int, str]]:
        for start, end in _found_in(text):
            yield start, end, self._spellings[text[start:end]]
        for spelling, value in self._spellings.items():
            if len(spelling) >= _SHORTEST_SOUGHT:
                yield from ((at, at + len(spelling), value) for at in _starts(text, spelling))
        # Text that was cut to a length, as a title is, may hold only a piece of a secret.
        for run in filter(_PIECE.match, runs_in(text, _SHORTEST_PIECE)):
            if whole := next((value for value in self._labels if run in value), None):
                pieces = (_PIECE.match(text, at) for at in _starts(text, run))
                yield from ((*each.span(), whole) for each in pieces if each and each[0] == run)
        for cut in _CUT.finditer(text) if "…" in text else ():
            yield from (place for value in self._labels for place in _ends(text, cut, value))


def _ends(text: str, cut: re.Match[str], value: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start of a value where it stands before a cut, and its end after one."""
    before, after = cut.span()
    start = text.rfind(value[:_SHORTEST_SOUGHT], max(0, before - len(value)), before)
    if start >= 0 and value.startswith(text[start:before]):
        yield start, before, value
    last = text.find(value[-_SHORTEST_SOUGHT:], after, after + len(value))
    if last >= 0 and value.endswith(text[after : (end := last + _SHORTEST_SOUGHT)]):
        yield after, end, value


def _starts(text: str, value: str) -> Iterator[int]:
    at = text.find(value)
    while at >= 0:
        end = at + len(value)
        follows_escape = text[max(0, at - 2) : at] in ("\\n", "\\t")
        neighbours = ("" if follows_escape else text[max(0, at - 1) : at]) + text[end : end + 1]
        is_inside = any(each.isascii() and each.isalnum() for each in neighbours)
        if not is_inside or len(value) >= _SHORTEST_INSIDE_A_WORD:
            yield at
        at = text.find(value, end)


@lru_cache(maxsize=64)
def _found_in(text: str) -> tuple[Span, ...]:
    """Give the places of a text's secrets. One that lies inside another is left out."""
    spans = {*settings_in(text)}
    for token in {*tokens_in(text)}:
        spans.update((at, at + len(token)) for at in _starts(text, token))
    outermost: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outermost or end > outermost[-1][1]:
            outermost.append((start, end))
    return tuple(outermost)


@lru_cache
def _content(record: Any) -> list[str]:
    return [each.name for each in fields(record) if each.init and each.name not in _NOT_CONTENT]


def _texts(values: Iterable[object]) -> Iterator[str]:
    for value in filter(None, values):
        if type(value) is str:
            yield value
        elif isinstance(value, list | tuple):
            yield from _texts(value)
        elif isinstance(value, Mapping):
            for key, held in value.items():
                # A column's name can be what shows that its value is a secret.
                yield from [f'"{key}": "{held}"'] if type(held) is str else _texts([held])
        elif is_dataclass(value):
            yield from _texts(getattr(value, name) for name in _content(cast(Any, type(value))))
