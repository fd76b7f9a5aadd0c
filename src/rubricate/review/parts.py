"""Splitting a diff into parts that an engine can take. No line is ever left out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from rubricate.review.code import Code, CodeFile
from rubricate.review.diff import DiffLine, FileDiff, Hunk

AROUND = 8
"""Lines of the file that are shown on each side of a hunk."""


@dataclass(slots=True)
class Part:
    paths: list[str] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)
    size: int = 0

    @property
    def text(self) -> str:
        return "\n".join(self.rows).strip("\n")


def numbered(lines: Iterable[DiffLine]) -> list[str]:
    return [f"{'' if sign == '-' else number:>5} {sign} {text}" for sign, number, text in lines]


def unreviewable(diff: Sequence[FileDiff]) -> list[str]:
    return [
        f"{file.path} ({'binary' if file.binary else 'no line changed'})"
        for file in diff
        if not file.hunks
    ]


def split(diff: Sequence[FileDiff], code: Code, budget: int) -> list[Part]:
    """Parts of about `budget` characters, broken between hunks unless one alone is too long."""
    parts = [Part()]
    for changed in diff:
        state = f" (renamed from {changed.renamed_from})" if changed.renamed_from else ""
        header = f"\nFile: {changed.path}{' (deleted)' if changed.deleted else state}"
        for rows in _blocks(changed, code, budget):
            size = sum(len(row) + 1 for row in rows)
            if parts[-1].size and parts[-1].size + size > budget:
                parts.append(Part())
            part = parts[-1]
            opening = "  ..." if part.paths[-1:] == [changed.path] else header
            part.paths += [changed.path] * (opening == header)
            part.rows += [opening, *rows]
            part.size += size + len(opening)
    return [part for part in parts if part.size]


def _blocks(changed: FileDiff, code: Code, budget: int) -> Iterator[list[str]]:
    file = code.file(changed.path)
    shown = 0
    for index, hunk in enumerate(changed.hunks):
        lines = list(hunk.lines)
        if isinstance(file, CodeFile) and file.whole:
            lines = _with_surroundings(file, hunk, shown, changed.hunks[index + 1 : index + 2])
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


def _with_surroundings(
    file: CodeFile, hunk: Hunk, shown: int, following: Sequence[Hunk]
) -> list[DiffLine]:
    after = hunk.end + (hunk.lines[-1].sign != "-")
    last = min([after + AROUND, *(each.start for each in following)]) - 1
    before = file.between(max(shown + 1, hunk.start - AROUND), hunk.start - 1)
    return [*before, *hunk.lines, *file.between(after, last)]
