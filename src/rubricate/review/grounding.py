"""Finds the code that an engine quoted, and tells whether a finding is still in it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile

from rubricate.core.findings import CodeLocation, DefectReport, Grounding
from rubricate.core.ids import digest
from rubricate.grading.finding import enclosing_definition
from rubricate.review.code import WORD, Code, CodeFile, numbered, squeezed
from rubricate.review.diff import DiffLine
from rubricate.review.findings import EngineReport, alike

NEAR = 15
"""How far off an engine's line may be and still be corrected."""

_SHOWN = 3
_ABOVE, _BELOW = 30, 8
"""The most lines of a function that are shown on each side of a defect."""
_HUNK_REACH = 12
_SHORTEST_QUOTE = 3
_GUTTER = re.compile(r"^\s*(?:\d+\s*[:|]?\s)?\s*[+-]?", re.MULTILINE)
_FENCE = re.compile(r"^\s*```.*$|^`|`$", re.MULTILINE)
_ELISION = re.compile(r"\.\.\.|…")


def ground(report: DefectReport, code: Code) -> CodeLocation:
    file = code.file(report.file)
    if isinstance(file, Grounding):
        return CodeLocation(
            status=file, file=report.file, line=report.line, end_line=report.end_line
        )
    as_given = _FENCE.sub("", report.evidence)
    quotes = dict.fromkeys((as_given, _GUTTER.sub("", as_given)))
    for quote in quotes:
        if found := _seek(quote, file, report.line, NEAR):
            return _described(Grounding.FOUND, file, *found, named=report.line)
    status = Grounding.NOT_NEAR if any(_anywhere(q, file) for q in quotes) else Grounding.NOT_FOUND
    end_line = min(report.end_line, report.line + NEAR)
    return _described(status, file, report.line, end_line, named=report.line)


def _seek(quote: str, file: CodeFile, line: int, slack: int) -> tuple[int, int] | None:
    if not (parts := _parts(quote)):
        return None
    reach = slack + quote.count("\n")
    changed = [each for _, each in file.diff_near(line, reach)]
    # A removed line is evidence too, alone or as the diff shows it among the others.
    before = [each for each in changed if each.sign != "+"]
    sides = (file.between(line - reach, line + reach), before, changed)
    return next((found for lines in sides if (found := _nearest(parts, lines, line))), None)


def _anywhere(quote: str, file: CodeFile) -> bool:
    """Look only where the quote's rarest word is. Its last word may have been cut short."""
    words = WORD.findall(quote)
    places = [file.lines_by_word.get(word, []) for word in words[:-1] or words]
    return any(_seek(quote, file, line, _SHOWN) for line in min(places, key=len, default=[]))


def _parts(quote: str) -> list[str]:
    parts = [part for part in _ELISION.split(squeezed(quote)) if part]
    return parts if sum(map(len, parts)) >= _SHORTEST_QUOTE else []


def _nearest(parts: list[str], lines: Sequence[DiffLine], named: int) -> tuple[int, int] | None:
    """Find the first and last line of the occurrence that begins nearest to the named line."""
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


def _described(
    status: Grounding, file: CodeFile, line: int, end_line: int, *, named: int
) -> CodeLocation:
    """The cause is often above the line that fails, so its function is shown from the top."""
    definition = enclosing_definition(file.lines, line) if line <= len(file.lines) else None
    first = max(definition[1], line - _ABOVE) if definition else line - _SHOWN
    around = file.between(min(first, named), max(_last_shown(file, end_line, definition), named))
    around = list(dropwhile(lambda each: not each.text.strip(), around))
    described = CodeLocation(
        status=status,
        file=file.path,
        line=line,
        end_line=end_line,
        function=definition[0] if definition else None,
        code="\n".join(each.text for each in around).rstrip("\n"),
        first_line=around[0].number if around else None,
    )
    near = file.diff_near(line, _HUNK_REACH)
    if not near:
        return described
    hunk = min(near, key=lambda pair: abs(pair[1].number - line))[0]
    rows = [each for owner, each in near if owner is hunk]
    return replace(
        described,
        hunk="\n".join(each.sign + each.text for each in rows),
        cited_rows=tuple(row for row, each in enumerate(rows) if line <= each.number <= end_line),
        hunk_range=f"{rows[0].number}-{rows[-1].number}",
    )


def _last_shown(file: CodeFile, end_line: int, definition: tuple[str, int] | None) -> int:
    """Go a few lines on, or to the end of the function if that comes first."""
    if definition is None:
        return end_line + _SHOWN
    depth = _indent(file.lines[definition[1] - 1])
    for _, number, text in file.between(end_line + 1, end_line + _BELOW):
        if text.strip() and _indent(text) <= depth:
            return number if text.lstrip()[0] in ")}" else number - 1
    return end_line + _BELOW


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def files_named(report: DefectReport) -> list[str]:
    """List the file with the defect, and then any other file that its fix must change."""
    return list(dict.fromkeys((report.file, *report.advice.files)))


def version(report: DefectReport, code: Code) -> str:
    """Make a digest that changes when any file that a report names does."""
    files = map(code.file, files_named(report))
    return digest(*(file.digest if isinstance(file, CodeFile) else file for file in files))


def line_now(member: EngineReport, file: CodeFile) -> int:
    """Find where the finding's code has moved to: by its own lines, else by its function's name."""
    was = member.ground
    clues = [squeezed(text) for text in (*member.report.evidence.split("\n"), was.function or "")]
    for clue in filter(None, clues):
        found = [n for n, text in enumerate(file.lines, 1) if clue in squeezed(text)]
        if found:
            return min(found, key=lambda number: abs(number - was.line))
    return min(was.line, len(file.lines))


def excerpt(file: CodeFile, line: int, budget: int) -> str:
    """Show the whole file if it fits, and otherwise as much as does around a line."""
    reach = len(file.lines)
    while True:
        rows = numbered(file.between(line - reach, line + reach))
        if reach <= NEAR or sum(map(len, rows)) <= budget:
            return "\n".join([f"File: {file.path}", *rows])
        reach = reach * 2 // 3


def ground_if_new(
    report: DefectReport, known: Iterable[EngineReport], code: Code
) -> CodeLocation | None:
    """Find a report's code, if it is really there and no known finding is the same defect."""
    found = ground(report, code)
    file = code.file(found.file)
    if found.status not in (Grounding.FOUND, Grounding.NOT_NEAR) or not isinstance(file, CodeFile):
        return None
    nearby = (member for member in known if member.ground.file == found.file)
    repeats = any(is_repeat(member, report, found, file) for member in nearby)
    return None if repeats else replace(found, versions=(version(report, code),))


def is_repeat(known: EngineReport, report: DefectReport, now: CodeLocation, file: CodeFile) -> bool:
    """Say whether a report is of a known defect again, and quotes code that is really there."""
    was = known.ground
    if now.file != was.file or not alike(report, known.report):
        return False
    if now.status is Grounding.NOT_NEAR:
        return report.evidence == known.report.evidence
    line = line_now(known, file)
    near = now.function == was.function if was.function else abs(now.line - line) <= NEAR
    return now.status is Grounding.FOUND and (near or now.line == line)
