"""The widgets that the others build on: styled lines, drawn whole or scrolled."""

from collections.abc import Callable, Sequence
from typing import Any, Self

from textual.content import Content
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from rubricate.core.text import one_line
from rubricate.render.blocks import Block, as_lines
from rubricate.render.lines import Line
from rubricate.tui.palette import palette_of


class LineWidget(Widget):
    """Turns styled lines into what the terminal shows."""

    ALLOW_SELECT = False
    _titles = ("", "")
    _retitling = False

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works both out afresh whenever asked, which for every row is a fifth of a paint.
        self._base_style, self._columns = self.visual_style.rich_style, self.size.width
        self._palette = palette_of(self.app.current_theme)
        return super().render_lines(crop)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Leave out the one that converts ANSI colours, since only an ANSI theme has any."""
        return [f for f in super().get_line_filters() if not isinstance(f, ANSIToTruecolor)]

    def strip_of(self, line: Line, background: str = "") -> Strip:
        palette = self._palette
        return palette.strip(line, self._columns, palette.style(background, self._base_style))

    def set_titles(self, title: str, subtitle: str = "") -> None:
        """Show them as plain text, without the repaint of every row that Textual asks for."""
        if self._titles == (title, subtitle):
            return
        self._titles, self._retitling = (title, subtitle), True
        self.border_title = Content(one_line(title))
        self.border_subtitle = Content(one_line(subtitle)) if subtitle else None
        self._retitling = False
        frame = self.outer_size.region.translate(-self.content_offset)
        self.refresh(*(Region(frame.x, y, frame.width, 1) for y in (frame.y, frame.bottom - 1)))

    def refresh(self, *regions: Region, **options: Any) -> Self:
        return self if self._retitling else super().refresh(*regions, **options)


Painted = tuple[Line, str]
"""A line, and the roles of its background."""


class Canvas(LineWidget):
    """Repaints only the rows that changed, which is what keeps SSH quick."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id, classes=classes)
        self._painted: list[Painted] = []

    def paint(self, width: int, height: int) -> list[Painted]:
        raise NotImplementedError

    def redraw(self) -> None:
        width, height = self.size
        if not width:
            return
        before, self._painted = self._painted, self.paint(width, height)
        changed = [y for y in range(height) if before[y : y + 1] != self._painted[y : y + 1]]
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        return self.strip_of(*self._painted[y]) if y < len(self._painted) else self.strip_of([])


class Lines(Canvas):
    """A few lines, drawn for whatever width there is. It takes the height that they need."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id, classes=classes)
        self._draw: Callable[[int], list[Line]] = lambda width: []

    def show(self, draw: Callable[[int], list[Line]]) -> None:
        self._draw = draw
        self.redraw()

    def paint(self, width: int, height: int) -> list[Painted]:
        lines = self._draw(width)
        if len(lines) != height and self.styles.height and self.styles.height.is_auto:
            self.refresh(layout=True)
        return [(line, "") for line in lines]

    def get_content_height(self, container: object, viewport: object, width: int) -> int:
        return len(self._draw(width))


class Scroller(LineWidget, ScrollView, can_focus=True, inherit_bindings=False):
    @property
    def room(self) -> int:
        """Give the width beside the scrollbar, whose place is always kept."""
        return max(0, self.size.width - self.styles.scrollbar_size_vertical)

    def set_length(self, rows: int) -> None:
        """Assigning `virtual_size` would lay out the whole screen again, for every streamed row."""
        self.set_reactive(Widget.virtual_size, Size(self.room, rows))
        if self.is_attached:
            self.vertical_scrollbar.window_virtual_size = rows
            self.jump_to(self.scroll_y)

    def jump_to(self, y: float) -> None:
        self.scroll_y = self.scroll_target_y = max(0, min(y, self.max_scroll_y))

    def scroll_lines(self, lines: int) -> None:
        self.jump_to(self.scroll_offset.y + lines)

    def scroll_pages(self, pages: int) -> None:
        self.scroll_lines(pages * max(1, self.size.height - 2))


class ReportView(Scroller):
    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self._blocks: Sequence[Block] = ()
        self._lines: list[Line] = []

    def show(self, blocks: Sequence[Block]) -> None:
        if blocks != self._blocks:
            self._blocks = blocks
            self.on_resize()

    def on_resize(self) -> None:
        if self.room:
            self._lines = as_lines(self._blocks, self.room)
            self.set_length(len(self._lines))
            self.refresh()

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        line = self._lines[index] if index < len(self._lines) else []
        return self.strip_of(line)
