"""Multiple-choice questions: their choices as lines, and answers that are a choice's number."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from string import ascii_uppercase
from typing import Any

from rubricate.formats.suite.cells import cell_text, listed
from rubricate.formats.suite.problems import NotCarried

_LABELLED = re.compile(r"\(?[A-Za-z][.):]\s")
_POSITION = re.compile(r"[0-9]{1,2}")


def with_choices(question: str, choices: Any) -> str:
    """Give the question, with a lettered line for each choice."""
    lines = _lines(choices)
    return "\n".join([question, "", *lines]) if lines else question


def _lines(choices: Any) -> list[str]:
    if isinstance(choices, str) and choices.startswith("{"):
        items = listed(f"[{choices}]")
        choices = items[0] if len(items) == 1 else choices
    match choices:
        case None | "" | []:
            return []
        case {"label": list(labels), "text": list(texts)}:
            pairs = list(zip(labels, texts, strict=False))
        case dict():
            pairs = list(choices.items())
        case _:
            items = [cell_text(item) or "" for item in listed(choices)]
            if not 1 < len(items) <= len(ascii_uppercase) or all(map(_LABELLED.match, items)):
                return items
            pairs = list(zip(ascii_uppercase, items, strict=False))
    return [f"{label}. {cell_text(text)}" for label, text in pairs]


class ChoiceNumbering:
    """Only a whole file shows whether its answers count choices from 0, or from 1."""

    def __init__(self, rows: Callable[[], Iterable[tuple[Any, Any]]]) -> None:
        """`rows` gives each row's answer and choices. It is called only if there is need."""
        self._rows = rows

    def spelt_out(self, answer: Any, choices: Any) -> Any:
        """Give the line of the choice that an answer numbers. Any other answer is left as it is."""
        if (position := _position(answer, choices)) is None or (first := self._first) is None:
            return answer
        lines = _lines(choices)
        return lines[position - first] if 0 <= position - first < len(lines) else answer

    @cached_property
    def survey(self) -> tuple[bool, bool, bool]:
        """Say whether every answer is a choice's own text, any is 0, and any is the last from 1."""
        are_texts, has_zero, has_last = True, False, False
        for answer, choices in self._rows():
            if (position := _position(answer, choices)) is not None:
                texts = [cell_text(choice) for choice in listed(choices)]
                are_texts &= str(position) in texts
                has_zero |= position == 0
                has_last |= position == len(texts)
        return are_texts, has_zero, has_last

    @property
    def _first(self) -> int | None:
        are_texts, has_zero, has_last = self.survey
        if not are_texts and has_zero == has_last:
            raise NotCarried("it could count from 0 or from 1, so write its letter")
        return None if are_texts else int(has_last)


def _position(answer: Any, choices: Any) -> int | None:
    text = cell_text(answer) or ""
    return int(text) if _POSITION.fullmatch(text) and len(listed(choices)) > 1 else None
