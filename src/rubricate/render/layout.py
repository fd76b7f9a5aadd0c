"""Rendered text fitted to a terminal's width, as rows."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from rubricate.render.lines import wrap
from rubricate.render.markdown import Grid, Rendered, TextLine, hanging
from rubricate.render.segments import (
    Segment,
    Segments,
    sliced,
    split_lines,
    text_of,
    width_of,
    wrapped,
)

_CODE_BAR = Segment("│ ", "frame")
_CONTINUED = "↪ "
_COLUMN_GAP = Segment(" │ ", "muted")
_LONGEST_RULE = 60
_LONGEST_WORD = 20  # a longer one, such as a URL, may be broken to keep a table's columns
_NARROWEST_PROSE = 12  # a column of sentences is unreadable in fewer cells
_NUMERIC = re.compile(r"[-+−(]?[$€£]?[\d.,]+\s?%?\)?")


def fitted(blocks: Iterable[Rendered], width: int) -> list[Segments]:
    rows: list[Segments] = []
    for block in blocks:
        first, rest = block.margin, hanging(block.margin)
        if width_of(first) > width // 2:
            # So deep a margin would leave no room, so it stands on rows of its own.
            rows += wrapped(first, width) if text_of(first).strip() else []
            first = rest = [Segment(" " * (width // 2))]
        room = max(1, width - width_of(first))
        inside = _table(block, room) if isinstance(block, Grid) else _line(block, room)
        rows += [[*(rest if index else first), *row] for index, row in enumerate(inside)]
    return rows


def wrapped_code(line: Segments, width: int) -> list[Segments]:
    """Wrap a line of code. What overflows is marked, and goes on under the line's own indent."""
    text = text_of(line)
    _, end = next(wrap(text, max(1, width)))
    if end >= len(text):
        return [line]
    indent = min(len(text.expandtabs(4)) - len(text.expandtabs(4).lstrip()), width // 3)
    lead = Segment(" " * indent + _CONTINUED, "frame")
    spans = [(0, end), *wrap(text, max(1, width - len(lead.text)), end)]
    first, *rest = sliced(line, spans)
    return [first, *([lead, *row] for row in rest)]


def _line(line: TextLine, width: int) -> list[Segments]:
    if line.kind == "rule":
        return [[line.body[0]._replace(text="─" * min(width, _LONGEST_RULE))]]
    if line.kind == "code":
        return [[_CODE_BAR, *row] for row in wrapped_code(line.body, width - len(_CODE_BAR.text))]
    return wrapped(line.body, width)


def _table(grid: Grid, width: int) -> list[Segments]:
    """Use columns if they can be read at this width, and otherwise go a row at a time."""
    header, *body = grid.rows
    table = [[[part.with_role("bold") for part in cell] for cell in header], *body]
    widths = _column_widths(table, width)
    if widths is None:
        return list(_records(header, body, width))
    alignments = [
        "right" if given == "left" and _is_numeric(row[column] for row in body) else given
        for column, given in enumerate(grid.alignments)
    ]
    drawn = [_table_row(row, widths, alignments) for row in table]
    rule = [Segment("─┼─".join("─" * room for room in widths), "muted")]
    between = [Segment("┈┼┈".join("┈" * room for room in widths), "frame")]
    has_tall_rows = any(len(rows) > 1 for rows in drawn[1:])
    rows = [*drawn[0], rule]
    for index, row in enumerate(drawn[1:]):
        rows += [between, *row] if index and has_tall_rows else row
    return rows


def _column_widths(table: list[list[Segments]], width: int) -> list[int] | None:
    columns = [[text_of(cell) for cell in column] for column in zip(*table, strict=True)]
    room = width - len(_COLUMN_GAP.text) * (len(columns) - 1)
    whole = [max(1, *(cell_len(text.expandtabs(4)) for text in column)) for column in columns]
    if sum(whole) <= room:
        return whole
    widths = [min(most, _least_width(c)) for c, most in zip(columns, whole, strict=True)]
    if sum(widths) > room:
        return None
    for _ in range(room - sum(widths)):
        # The root favours short columns, which a cell or two more keeps on one row.
        cramped = (index for index, most in enumerate(whole) if widths[index] < most)
        widths[max(cramped, key=lambda index: whole[index] ** 0.5 / widths[index])] += 1
    return widths


def _least_width(column: list[str]) -> int:
    words = (cell_len(word) for text in column for word in text.split())
    longest_cell = max(map(cell_len, column[1:]), default=0)
    return max(2, min(max(words, default=0), _LONGEST_WORD), min(longest_cell, _NARROWEST_PROSE))


def _is_numeric(cells: Iterable[Segments]) -> bool:
    texts = [text for text in map(text_of, cells) if text]
    return bool(texts) and all(map(_NUMERIC.fullmatch, texts))


def _table_row(cells: list[Segments], widths: list[int], alignments: list[str]) -> list[Segments]:
    columns = [_cell_rows(cell, room) for cell, room in zip(cells, widths, strict=True)]
    rows = []
    for index in range(max(map(len, columns))):
        row: Segments = []
        for column, room, alignment in zip(columns, widths, alignments, strict=True):
            cell = column[index] if index < len(column) else []
            spare = room - width_of(cell)
            left = {"left": 0, "center": spare // 2, "right": spare}[alignment]
            row += [Segment(" " * left), *cell, Segment(" " * (spare - left)), _COLUMN_GAP]
        rows.append(row[:-2])
    return rows


def _cell_rows(cell: Segments, width: int) -> list[Segments]:
    rows = [row for line in split_lines(cell) for row in wrapped(line, width)]
    return [next(sliced(row, [(0, len(text_of(row).rstrip()))])) for row in rows]


def _records(header: list[Segments], body: list[list[Segments]], width: int) -> Iterator[Segments]:
    """Put each cell on a row of its own, beside its column's name."""
    names = [[part.with_role("muted") for part in name] for name in header]
    widths = [max(2, min(max(map(width_of, names)), width * 2 // 5))]
    widths.append(max(2, width - widths[0] - len(_COLUMN_GAP.text)))
    empty: list[Segments] = [[] for _ in header]
    for index, cells in enumerate(body or [empty]):
        if index:
            yield [Segment("─┼─".join("─" * room for room in widths), "frame")]
        title = [part.with_role("bold") for part in cells[0]]
        for name, cell in zip(names, [title, *cells[1:]], strict=True):
            yield from _table_row([name, cell], widths, ["left", "left"])
