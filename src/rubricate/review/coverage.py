"""Says which changed files no engine has read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from pygments.lexers import find_lexer_class_for_filename

from rubricate.review.diff import FileDiff

BINARY, LINK, UNCHANGED = " (binary)", " (a link)", " (no line changed)"
"""The reasons to skip a file that leave no code unread."""
_STALE = " (changed since the review)"
_SUBMODULE = re.compile(r"Subproject commit [0-9a-f]{40,64}(?:-dirty)?")


def unread_files(skipped: Iterable[str]) -> list[str]:
    """List the skipped files that may hold code."""
    return [entry for entry in skipped if not entry.endswith((BINARY, LINK, UNCHANGED))]


def why_binary(path: str) -> str:
    """Source in UTF-16, or with a NUL in it, is binary to git and yet is code."""
    return " (code that is not plain text)" if find_lexer_class_for_filename(path) else BINARY


def unreviewable(diff: Sequence[FileDiff]) -> Iterator[str]:
    """Yield the files whose change a diff does not show."""
    for file in diff:
        if file.binary:
            yield file.path + (BINARY if file.deleted else why_binary(file.path))
        elif not file.hunks:
            yield file.path + UNCHANGED
        elif any(sign == "+" and _SUBMODULE.fullmatch(text) for sign, text in _changes(file)):
            yield f"{file.path} (another repository)"


def changed_unseen(
    reviewed: Sequence[FileDiff], current: Sequence[FileDiff], shown: Mapping[str, str]
) -> Iterator[str]:
    """Yield the files with changes that neither the review nor a recheck has read.

    `shown` has, by path, the text that an engine read in the recheck.
    """
    before = {file.path: _changes(file) for file in reviewed}
    for file in current:
        now, then = _changes(file), before.get(file.path, [])
        added = (text for sign, text in {*now} - {*then} if sign == "+")
        is_read = file.path in shown and all(text.strip() in shown[file.path] for text in added)
        if now != then and not is_read and not file.deleted:
            yield file.path + _STALE


def _changes(file: FileDiff) -> list[tuple[str, str]]:
    return [(sign, text) for hunk in file.hunks for sign, _, text in hunk if sign != " "]
