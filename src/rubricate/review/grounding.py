"""Finding the code that an engine quoted. What is shown is always read from the file."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from rubricate.domain.code import enclosing_function
from rubricate.domain.findings import Grounding
from rubricate.review.code import Code, CodeFile, squeezed
from rubricate.review.diff import DiffLine
from rubricate.review.reports import Report

NEAR = 15
"""How far off an engine's line may be and still be corrected."""

_SHOWN = 3
_HUNK_REACH = 20
_SHORTEST_QUOTE = 3
_GUTTER = re.compile(r"^\s*(?:\d+\s*[:|]?\s)?\s*[+-]?", re.MULTILINE)
_FENCE = re.compile(r"^\s*```.*$|^`|`$", re.MULTILINE)
_ELISION = re.compile(r"\.\.\.|…")


@dataclass(frozen=True, slots=True, kw_only=True)
class Ground:
    status: Grounding
    file: str
    line: int
    end_line: int
    function: str | None = None
    code: str = ""
    hunk: str = ""
    hunk_range: str | None = None


def ground(report: Report, code: Code) -> Ground:
    file = code.file(report.file)
    if isinstance(file, Grounding):
        return Ground(status=file, file=report.file, line=report.line, end_line=report.end_line)
    as_given = _FENCE.sub("", report.evidence)
    quotes = [parts for text in (as_given, _GUTTER.sub("", as_given)) if (parts := _parts(text))]
    reach = NEAR + report.evidence.count("\n")
    standing = file.between(report.line - reach, report.line + reach)
    changed = [line for _, line in file.diff_near(report.line, reach)]
    # A removed line is evidence too, alone or as the diff shows it among the others.
    for lines in (standing, [line for line in changed if line.sign != "+"], changed):
        for parts in quotes:
            if found := _nearest(parts, lines, report.line):
                return _described(Grounding.FOUND, file, *found)
    anywhere = any(all(part in file.packed for part in parts) for parts in quotes)
    status = Grounding.NOT_NEAR if anywhere else Grounding.NOT_FOUND
    return _described(status, file, report.line, min(report.end_line, report.line + NEAR))


def _parts(quote: str) -> list[str]:
    parts = [part for part in _ELISION.split(squeezed(quote)) if part]
    return parts if sum(map(len, parts)) >= _SHORTEST_QUOTE else []


def _nearest(parts: list[str], lines: Sequence[DiffLine], named: int) -> tuple[int, int] | None:
    """The first and last line of the occurrence that begins nearest to the named line."""
    texts = [squeezed(line.text) for line in lines]
    packed, ends = "".join(texts), list(accumulate(map(len, texts)))
    found = []
    start = packed.find(parts[0])
    while start >= 0:
        end = start
        for part in parts:
            end = at + len(part) if end >= 0 and (at := packed.find(part, end)) >= 0 else -1
        first = bisect_right(ends, start)
        if end >= 0:
            found.append((lines[first].number, lines[bisect_right(ends, end - 1)].number))
        start = packed.find(parts[0], ends[first])
    return min(found, key=lambda span: abs(span[0] - named), default=None)


def _described(status: Grounding, file: CodeFile, line: int, end_line: int) -> Ground:
    around = file.between(line - _SHOWN, end_line + _SHOWN)
    described = Ground(
        status=status,
        file=file.path,
        line=line,
        end_line=end_line,
        function=enclosing_function(file.lines, line) if line <= len(file.lines) else None,
        code="\n".join(each.text for each in around).strip("\n"),
    )
    near = file.diff_near(line, _HUNK_REACH)
    if not near:
        return described
    hunk = min(near, key=lambda pair: abs(pair[1].number - line))[0]
    return replace(
        described,
        hunk="\n".join(each.sign + each.text for owner, each in near if owner is hunk),
        hunk_range=f"{hunk.start}-{hunk.end}",
    )
