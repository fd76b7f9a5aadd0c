"""A report as blocks, written once and drawn in the terminal, in Markdown and in HTML."""

from collections.abc import Sequence
from functools import cache
from io import StringIO
from typing import TYPE_CHECKING

from rubricate.core.readonly import readonly
from rubricate.render.lines import Line, Piece, fit, paragraph, plain_text

if TYPE_CHECKING:
    from rich.console import Console
    from rich.style import Style
    from rich.text import Text

_BAR = 12
_GAP = 2


@readonly
class Heading:
    text: str


@readonly
class Paragraph:
    text: str
    role: str = ""


@readonly
class Bar:
    """A share from 0 to 1, with its interval if it has one."""

    value: float
    interval: tuple[float, float] | None = None
    cells: int = _BAR


Cell = str | Piece | Bar


@readonly
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def trimmed(self) -> "Table":
        """Leave out the columns that are empty in every row."""
        used = [
            index
            for index in range(len(self.header))
            if any(isinstance(c := row[index], Bar) or (c and c[0]) for row in self.rows)
        ]
        return Table([self.header[i] for i in used], [[row[i] for i in used] for row in self.rows])


Block = Heading | Paragraph | Table


def more(count: int, where: str) -> list[Block]:
    """Say how many rows a short report leaves out, and where they are."""
    return [Paragraph(f"And {count:,} more, in {where}.", "muted")] if count > 0 else []


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def number(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)


def drawn(bar: Bar) -> Line:
    if bar.interval is None:
        filled = round(bar.value * bar.cells)
        return [("■" * filled, "accent"), ("·" * (bar.cells - filled), "muted")]
    low, at, high = (
        round(share * (bar.cells - 1)) for share in (bar.interval[0], bar.value, bar.interval[1])
    )
    return [
        ("·" * low, "muted"),
        ("━" * (at - low) + "●" + "━" * (high - at), "accent"),
        ("·" * (bar.cells - 1 - high), "muted"),
    ]


def as_lines(blocks: Sequence[Block], width: int) -> list[Line]:
    lines: list[Line] = []
    blocks = [block.trimmed() if isinstance(block, Table) else block for block in blocks]
    blocks = [block for block in blocks if not isinstance(block, Table) or block.header]
    for before, block in zip((None, *blocks), blocks, strict=False):
        follows_text = isinstance(before, Paragraph) and not isinstance(block, Paragraph)
        if follows_text or isinstance(before, Table):
            lines.append([])
        if isinstance(block, Heading):
            lines += paragraph(block.text, "accent bold", width)
        elif isinstance(block, Paragraph):
            lines += paragraph(block.text, block.role, width, most=len(block.text) + 1)
        else:
            lines += _table(block, width)
    return lines


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(file=StringIO(), legacy_windows=False)


def _table(table: Table, width: int) -> list[Line]:
    """Draw one line to a row. Where the table is too wide, its widest columns are cut short."""
    from rich.table import Table as RichTable

    grid = RichTable.grid(padding=(0, _GAP, 0, 0))
    if any(table.header):
        grid.add_row(*(_cell((name, "muted"), width) for name in table.header))
    for row in table.rows:
        grid.add_row(*(_cell(cell, width) for cell in row))
    console = _console()
    rows = console.render_lines(grid, console.options.update_width(width), pad=False)
    return [
        [(text, style.meta.get("role", "") if style else "") for text, style, _ in row]
        for row in rows
    ]


def _cell(cell: Cell, width: int) -> "Text":
    from rich.text import Text

    if isinstance(cell, Bar):
        pieces = drawn(cell)
    else:
        text, role = (cell, "") if isinstance(cell, str) else cell
        pieces = [(fit(text, width), role)]
    styled = ((text, _style(role)) for text, role in pieces)
    return Text.assemble(*styled, no_wrap=True, overflow="ellipsis")


@cache
def _style(role: str) -> "Style":
    """Make a style that only carries a role through Rich, since the palette is the app's."""
    from rich.style import Style

    return Style(meta={"role": role})


def download_line(model: str, done: int, total: int | None) -> str:
    """Say how many megabytes of a model have arrived, with a bar if its size is known."""
    if not total:
        return f"Downloading {model}: {done / 1e6:,.0f} MB"
    bar = plain_text(drawn(Bar(min(1, done / total), cells=20)))
    return f"Downloading {model} {bar} {done / 1e6:,.0f} of {total / 1e6:,.0f} MB"
