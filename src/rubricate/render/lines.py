"""Styled lines of a fixed width. Text goes in raw and comes out safe for a terminal."""

from collections.abc import Iterator

from rich.cells import cell_len, get_character_cell_size, set_cell_size

from rubricate.core.text import Span, visible

Piece = tuple[str, str]
"""Some text and its roles, such as "miss bold". The app's palette gives each role a style."""
Line = list[Piece]

TAB = "    "


def wrap(text: str, width: int, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Break one line of text into rows, at spaces where it can. An empty line is one row."""
    end = len(text) if end is None else end
    while True:
        stop = start + _fitting(text[start : min(end, start + width)], width)
        if stop >= end:
            yield start, end
            return
        # A space that ends a row may hang over the edge, where it is cropped unseen.
        space = text.rfind(" ", start + 1, stop + 1)
        stop = stop if space < 0 else space + 1
        yield start, stop
        if stop >= end:
            return
        start = stop


def _fitting(window: str, width: int) -> int:
    if window.isascii() and "\t" not in window:
        return len(window)
    for count, character in enumerate(window):
        width -= len(TAB) if character == "\t" else get_character_cell_size(character)
        if width < 0:
            return max(count, 1)
    return len(window)


def paragraph(text: str, role: str, width: int, indent: str = "", most: int = 200) -> list[Line]:
    """Wrap a text to at most `most` rows."""
    room = max(4, width - len(indent))
    text = visible(text[: (most + 1) * room * 2]).replace("\t", TAB)
    rows = [line[a:b].rstrip() for line in text.split("\n") for a, b in wrap(line, room)]
    if len(rows) > most:
        rows[most - 1 :] = [fit(rows[most - 1] + " …", room)]
    return [[(indent + row, role)] for row in rows]


def led_by(lead: Line, text: str, role: str, width: int) -> list[Line]:
    """Wrap a text beside a label or a number, with its later rows indented to match."""
    first, *more = paragraph(text, role, width - length(lead))
    return [[*lead, *first], *([(" " * length(lead), ""), *line] for line in more)]


def fit(text: str, width: int) -> str:
    """Make one safe row, shortened with an ellipsis if it is too wide."""
    text = visible(text[: max(0, width) * 4 + 4]).replace("\n", " ").replace("\t", " ")
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def length(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def cropped(line: Line, width: int) -> Line:
    kept: Line = []
    for text, role in line:
        if width > 0:
            kept.append((fit(text, width), role))
            width -= cell_len(kept[-1][0])
    return kept


def spread(left: Line, right: Line, width: int) -> Line:
    """Fill both ends of a row. Where they don't fit, the left gives way."""
    right = cropped(right, width)
    gap = 1 if right else 0
    left = cropped(left, width - length(right) - gap)
    return [*left, (" " * (width - length(left) - length(right)), ""), *right]


def plain_text(line: Line) -> str:
    return "".join(text for text, _ in line).rstrip()
