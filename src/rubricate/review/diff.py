"""Reads a unified diff."""

import codecs
import io
import re
from typing import Any, NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.core.text import COLOUR_CODE, one_line

MAX_CHARACTERS = 20_000_000
MAX_LINES = 500_000
"""A parsed line takes about 600 bytes, however short it is."""
_BINARY_PATCH = re.compile(r"^(?:literal|delta) \d+\n(?:[A-Za-z][!-~]+\n)*\n?", re.MULTILINE)


class DiffLine(NamedTuple):
    sign: str
    number: int
    """On the new side. A removed line has the number of the line that now follows it."""
    text: str


Hunk = tuple[DiffLine, ...]


@readonly
class FileDiff:
    path: str
    hunks: tuple[Hunk, ...]
    renamed_from: str | None = None
    deleted: bool = False
    binary: bool = False


def parse_diff(text: str, name: str = "The diff") -> list[FileDiff]:
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{name} is over {MAX_CHARACTERS:,} characters. Review it in parts.")
    if text.count("\n") > MAX_LINES:
        raise UserError(f"{name} is over {MAX_LINES:,} lines. Review it in parts.")
    if COLOUR_CODE.match(text):  # saved from `git diff --color`; elsewhere, a code is content
        text = COLOUR_CODE.sub("", text)
    # Only a line feed ends a line: a form feed or U+2028 in the code does not.
    lines = io.StringIO(_BINARY_PATCH.sub("", text.replace("\r\n", "\n")), newline="\n")
    try:
        files = [_file(patched) for patched in PatchSet(lines)]
    except (UnidiffParseError, ValueError, AttributeError, UnboundLocalError) as error:
        raise UserError(f"{name} is not a valid unified diff: {one_line(str(error))}") from error
    if not files:
        found = "holds no unified diff" if text.strip() else "is empty"
        raise UserError(f"{name} {found}, so there is nothing to review.")
    return files


def _file(patched: Any) -> FileDiff:
    old, new = _path(patched.source_file), _path(patched.target_file)
    return FileDiff(
        path=new or old or "",
        hunks=tuple(filter(None, map(_hunk, patched))),
        renamed_from=old if old and new and old != new else None,
        deleted=new is None,
        binary=patched.is_binary_file,
    )


def _path(written: str | None) -> str | None:
    path = (written or "").rstrip(" ")  # a terminal pads the lines that are copied from it
    if path in ("", "/dev/null"):
        return None
    if len(path) > 1 and path[0] == path[-1] == '"':  # git's C-style quoting, of UTF-8 bytes
        unescaped = codecs.decode(path[1:-1].encode(), "unicode_escape")
        path = unescaped.encode("latin-1").decode(errors="replace")
    return re.sub("^[abciow]/", "", path)


def _hunk(hunk: Any) -> Hunk:
    number = hunk.target_start + (hunk.target_length == 0)
    lines = []
    for line in hunk:
        if line.line_type in ("+", "-", " "):
            lines.append(DiffLine(line.line_type, number, line.value.removesuffix("\n")))
            number += line.line_type != "-"
    return tuple(lines)
