"""Brings new files into a review, and says which changed files no engine has read."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from pygments.lexers import find_lexer_class_for_filename

from rubricate.core.errors import UserError
from rubricate.host.git import SNIFFED, GitChange
from rubricate.review.diff import FileDiff

MAX_NEW_FILES = 1000
MAX_NEW_FILE_BYTES = 1_000_000

_BINARY, _LINK, _UNCHANGED = " (binary)", " (a link)", " (no line changed)"
_STALE = " (changed since the review)"
_SUBMODULE = re.compile(r"Subproject commit [0-9a-f]{40,64}(?:-dirty)?")


def unread_files(skipped: Iterable[str]) -> list[str]:
    """The skipped files that may hold code."""
    return [entry for entry in skipped if not entry.endswith((_BINARY, _LINK, _UNCHANGED))]


def with_new_files(root: Path, change: GitChange) -> tuple[str, list[str]]:
    """The diff with its untracked files added, and those that are skipped."""
    if len(change.untracked) > MAX_NEW_FILES:
        raise UserError(
            f"There are {len(change.untracked):,} new files, and a review takes {MAX_NEW_FILES:,}. "
            "List those that are not your code in .gitignore, or stage a part and give --staged."
        )
    diffs, skipped = [change.diff], []
    for path in change.untracked:
        content = _new_content(root, path)
        if isinstance(content, bytes):
            diffs.append(_addition(path, content.decode(errors="replace")))
        else:
            skipped.append(path + content)
    return "".join(diffs), skipped


def _new_content(root: Path, path: str) -> bytes | str:
    """A new file's bytes, or the reason to skip it. A link is never followed."""
    file = root / path
    try:
        if file.is_symlink():
            return _LINK
        if file.is_dir():
            return " (another repository)"
        with file.open("rb") as opened:
            content = opened.read(MAX_NEW_FILE_BYTES + 1)
    except OSError:
        return " (can't be opened)"
    if b"\0" in content[:SNIFFED]:
        return _why_binary(path)
    if len(content) > MAX_NEW_FILE_BYTES:
        return f" (over {MAX_NEW_FILE_BYTES:,} bytes)"
    return content or _UNCHANGED


def _addition(path: str, text: str) -> str:
    """The diff that adds a file. Octal escapes, as git writes them, keep any name on one line."""
    name = re.sub(r'[\x00-\x20"\\]', lambda mark: f"\\{ord(mark[0]):03o}", path)
    old, new = (f"{side}/{path}" if name == path else f'"{side}/{name}"' for side in "ab")
    lines = text.removesuffix("\n").split("\n")
    header = f"diff --git {old} {new}\nnew file mode 100644\n--- /dev/null\n+++ {new}\n"
    return f"{header}@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


def _why_binary(path: str) -> str:
    """Source in UTF-16, or with a NUL in it, is binary to git and yet is code."""
    return " (code that is not plain text)" if find_lexer_class_for_filename(path) else _BINARY


def unreviewable(diff: Sequence[FileDiff]) -> Iterator[str]:
    """The files whose change a diff does not show."""
    for file in diff:
        if file.binary:
            yield file.path + (_BINARY if file.deleted else _why_binary(file.path))
        elif not file.hunks:
            yield file.path + _UNCHANGED
        elif any(sign == "+" and _SUBMODULE.fullmatch(text) for sign, text in _changes(file)):
            yield f"{file.path} (another repository)"


def changed_unseen(
    reviewed: Sequence[FileDiff], current: Sequence[FileDiff], shown: Mapping[str, str]
) -> Iterator[str]:
    """The files with changes that neither the review nor a recheck has read.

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
    return [(sign, text) for hunk in file.hunks for sign, _, text in hunk.lines if sign != " "]
