"""The code under review, with the diff laid over it, and its split into parts for an engine."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rubricate.core.findings import Grounding
from rubricate.core.ids import digest
from rubricate.core.readonly import readonly
from rubricate.review.diff import DiffLine, FileDiff, Hunk

FileReader = Callable[[str], str | Grounding]
"""Gives the text at a path in the repository, or NO_FILE or OUTSIDE."""

WORD = re.compile(r"\w+")
_MAX_LINE = 2_000_000
_AROUND = 8
"""Lines of the file that are shown on each side of a hunk."""


def squeezed(text: str) -> str:
    return "".join(text.split())


@readonly(slots=False)
class CodeFile:
    path: str
    lines: Sequence[str]
    hunks: Sequence[Hunk] = ()
    whole: bool = True
    """False where only the diff's own lines are known, and the others are blank."""

    @cached_property
    def digest(self) -> str:
        return digest("\n".join(self.lines).rstrip())

    @cached_property
    def lines_by_word(self) -> dict[str, list[int]]:
        """Index the lines, removed ones too, so that a quote can be sought without a scan."""
        removed = [line for _, line in self._diff_lines if line.sign == "-"]
        index: dict[str, list[int]] = {}
        for _, number, text in (*self.between(1, len(self.lines)), *removed):
            for word in set(WORD.findall(text)):
                index.setdefault(word, []).append(number)
        return index

    @cached_property
    def _diff_lines(self) -> list[tuple[Hunk, DiffLine]]:
        return [(hunk, line) for hunk in self.hunks for line in hunk]

    def diff_near(self, number: int, reach: int) -> list[tuple[Hunk, DiffLine]]:
        first, last = (
            bisect_left(self._diff_lines, edge, key=lambda pair: pair[1].number)
            for edge in (number - reach, number + reach + 1)
        )
        return self._diff_lines[first:last]

    def between(self, first: int, last: int) -> list[DiffLine]:
        first = max(1, first)
        shown = self.lines[first - 1 : max(0, last)]
        return [DiffLine(" ", number, text) for number, text in enumerate(shown, first)]


class Code:
    def __init__(
        self, read: FileReader, diff: Sequence[FileDiff] = (), root: str | None = None
    ) -> None:
        self._read = read
        self._prefix = (root or "").replace("\\", "/").rstrip("/") + "/" if root else None
        self._changed = {file.renamed_from: file for file in diff if file.renamed_from}
        self._changed |= {file.path: file for file in diff}
        self._files: dict[str, CodeFile | Grounding] = {}

    def file(self, cited: str) -> CodeFile | Grounding:
        """Find the file that an engine means by a path."""
        path = posixpath.normpath(cited.strip().replace("\\", "/"))
        path = path.removeprefix(self._prefix or "")
        if path not in self._changed and path[:2] in ("a/", "b/") and path[2:] in self._changed:
            path = path[2:]
        if path not in self._files:
            self._files[path] = self._load(path)
        return self._files[path]

    def _load(self, path: str) -> CodeFile | Grounding:
        if path.startswith(("/", "../", "~")) or path == ".." or path[1:2] == ":":
            return Grounding.OUTSIDE
        changed = self._changed.get(path)
        if changed and changed.deleted:
            return CodeFile(changed.path, (), changed.hunks)
        text = self._read(changed.path if changed else path)
        if isinstance(text, Grounding) and (changed is None or text is Grounding.OUTSIDE):
            return text
        text = "" if isinstance(text, Grounding) else text.replace("\r\n", "\n")
        lines = text.removesuffix("\n").split("\n") if text else []
        if changed is None:
            return CodeFile(path, lines)
        new = {n: line for hunk in changed.hunks for sign, n, line in hunk if sign != "-"}
        if all(n <= len(lines) and lines[n - 1].strip() == line.strip() for n, line in new.items()):
            return CodeFile(changed.path, lines, changed.hunks)
        # A patch that has not been applied here: its new side is all there is to go by.
        known = [new.get(n, "") for n in range(1, min(max(new), _MAX_LINE) + 1)]
        return CodeFile(changed.path, known, changed.hunks, whole=False)


@dataclass(slots=True)
class DiffPart:
    paths: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    size: int = 0

    @property
    def text(self) -> str:
        return "\n".join(self.rows).strip("\n")


def numbered(lines: Iterable[DiffLine]) -> list[str]:
    return [f"{'' if sign == '-' else number:>5} {sign} {text}" for sign, number, text in lines]


def split(diff: Sequence[FileDiff], code: Code, budget: int) -> list[DiffPart]:
    """Make parts of about `budget` characters, broken between hunks unless one is too long."""
    parts = [DiffPart()]
    for changed in diff:
        state = f" (renamed from {changed.renamed_from})" if changed.renamed_from else ""
        header = f"\nFile: {changed.path}{' (deleted)' if changed.deleted else state}"
        for rows in _blocks(changed, code, budget):
            size = sum(len(row) + 1 for row in rows)
            if parts[-1].size and parts[-1].size + size > budget:
                parts.append(DiffPart())
            part = parts[-1]
            opening = "  ..." if part.paths[-1:] == [changed.path] else header
            if opening == header:
                part.paths.append(changed.path)
            part.rows += [opening, *rows]
            part.size += size + len(opening)
    return [part for part in parts if part.size]


def _blocks(changed: FileDiff, code: Code, budget: int) -> Iterator[list[str]]:
    file = code.file(changed.path)
    shown = 0
    for index, hunk in enumerate(changed.hunks):
        lines = list(hunk)
        if isinstance(file, CodeFile) and file.whole:
            start, after = hunk[0].number, hunk[-1].number + (hunk[-1].sign != "-")
            next_start = [each[0].number for each in changed.hunks[index + 1 : index + 2]]
            above = file.between(max(shown + 1, start - _AROUND), start - 1)
            below = file.between(after, min([after + _AROUND, *next_start]) - 1)
            lines = [*above, *hunk, *below]
            shown = lines[-1].number
        block: list[str] = []
        size = 0
        for row in numbered(lines):
            if block and size + len(row) > budget:
                yield block
                block, size = [], 0
            block.append(row)
            size += len(row) + 1
        yield block
