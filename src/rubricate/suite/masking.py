"""Hiding from the YAML parser the characters that a person meant as plain text.

Each is swapped for a Unicode noncharacter and swapped back in every parsed value. Positions
are kept, and a swap made inside a quoted or block text, where none was needed, does no harm.
"""

import json
import re
from collections.abc import Iterator
from itertools import chain, pairwise

from rubricate.suite.schema import is_criterion_key

_COLON, _BACKSLASH = "\ufdd0", "\ufdd1"
# YAML 1.1 breaks lines at these three. Editors do not.
_MASKS = {":": _COLON, "\\": _BACKSLASH, "\x85": "\ufdd2", "\u2028": "\ufdd3", "\u2029": "\ufdd4"}
_MASK_BREAKS = {ord(character): _MASKS[character] for character in "\x85\u2028\u2029"}
_UNMASK = {ord(mask): character for character, mask in _MASKS.items()}

_UNQUOTED = r"""(?=[^\s"'{\[&*!|>#?])"""
_CRITERIA = re.compile(r"( *(?:- +)?)(?:evaluation_)?criteria *:\s*(?:&\S+\s*)?(?:#.*\s*)?$")
_ITEM = re.compile(rf" *- +{_UNQUOTED}")
# Never masked under a criterion: a field that is misspelt or misplaced must not pass for wording.
_FIELD = re.compile(r"( *)[a-z_]+ *:\s")
# Not where a comma leads to another key: that line may be part of a {flow: mapping}.
_PROSE_FIELD = re.compile(
    rf" *(?:- +)?(?:text|prompt|name|system|reference|content|description): +{_UNQUOTED}"
    r"""(?!.*, *["']?\w+["']?:\s)"""
)
# JSON writes an emoji as two escapes, which the parser takes one at a time and refuses.
_ESCAPED_PAIR = re.compile(r"\\(ud[89ab][0-9a-f]{2})\\(ud[c-f][0-9a-f]{2})", re.IGNORECASE)
_MASKED_PAIR = re.compile(f"{_BACKSLASH}(.{{5}}){_BACKSLASH}(.{{5}})")


class MaskedText:
    """A stream for the parser, masked as it is read so that no second copy is held."""

    def __init__(self, text: str) -> None:
        self._lines = _mask_colons(line[0] for line in re.finditer(r".*\n|.+", text))

    def read(self, size: int = -1) -> str:
        line = next(self._lines, "")
        if "\\" in line:
            line = _ESCAPED_PAIR.sub(rf"{_BACKSLASH}\1{_BACKSLASH}\2", line)
        return line if line.isascii() else line.translate(_MASK_BREAKS)


def unmask(value: str, *, double_quoted: bool) -> str:
    if value.isascii():
        return value
    if double_quoted:
        value = _MASKED_PAIR.sub(_decode_pair, value)
    return value.translate(_UNMASK)


def _decode_pair(masked: re.Match[str]) -> str:
    escapes = masked[0].translate(_UNMASK)
    return str(json.loads(f'"{escapes}"')) if _ESCAPED_PAIR.fullmatch(escapes) else escapes


def _mask_colons(lines: Iterator[str]) -> Iterator[str]:
    """Mask the colons in unquoted criteria, and in the values of fields that hold prose."""
    list_indent: int | None = None  # of the dashes in the list of criteria being read
    key_indent: int | None = None  # of a `criteria:` whose first item is still to come
    in_text = False
    for line, following in pairwise(chain(lines, [""])):
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if content.startswith(("#", "\n")):
            yield line
            continue
        if key_indent is not None and indent >= key_indent and content.startswith("-"):
            list_indent = indent
        key_indent = len(key[1]) if (key := _CRITERIA.match(line)) else None
        if list_indent is None or indent < list_indent:
            list_indent, in_text = None, False
        elif indent == list_indent:
            list_indent = indent if content.startswith("-") else None
            in_text = _starts_text(line, following)
        if in_text and not _FIELD.match(line):
            yield line.replace(":", _COLON)
        elif field := _PROSE_FIELD.match(line):
            yield field[0] + line[field.end() :].replace(":", _COLON)
        else:
            yield line


def _starts_text(line: str, following: str) -> bool:
    """Whether a list item is a criterion's wording, rather than its first field."""
    item, next_field = _ITEM.match(line), _FIELD.match(following)
    if not item or (next_field and len(next_field[1]) == item.end()):
        return False
    key, colon, _ = line[item.end() :].partition(":")
    return not (colon and is_criterion_key(key.strip()))
