"""Adds a repository's untracked files to its diff, without touching the index."""

import re
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.host.git import SNIFFED, GitChange
from rubricate.review.coverage import LINK, UNCHANGED, why_binary

MAX_NEW_FILES = 1000
MAX_NEW_FILE_BYTES = 1_000_000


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
            return LINK
        if file.is_dir():
            return " (another repository)"
        with file.open("rb") as opened:
            content = opened.read(MAX_NEW_FILE_BYTES + 1)
    except OSError:
        return " (can't be opened)"
    if b"\0" in content[:SNIFFED]:
        return why_binary(path)
    if len(content) > MAX_NEW_FILE_BYTES:
        return f" (over {MAX_NEW_FILE_BYTES:,} bytes)"
    return content or UNCHANGED


def _addition(path: str, text: str) -> str:
    """The diff that adds a file. Octal escapes, as git writes them, keep any name on one line."""
    name = re.sub(r'[\x00-\x20"\\]', lambda mark: f"\\{ord(mark[0]):03o}", path)
    old, new = (f"{side}/{path}" if name == path else f'"{side}/{name}"' for side in "ab")
    lines = text.removesuffix("\n").split("\n")
    header = f"diff --git {old} {new}\nnew file mode 100644\n--- /dev/null\n+++ {new}\n"
    return f"{header}@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
