"""A list with a cursor that draws only what is in view, so its length costs nothing."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cache

from textual import events

from rubricate.render.lines import Line, paragraph
from rubricate.tui.widgets.base import Canvas, Painted

DrawItem = Callable[[int, int, bool], list[Line]]
"""Gives an item's lines, from its index, the width, and whether it is selected."""


class Divider(list[tuple[str, str]]):
    """A line that is drawn with an item, and is not highlighted with it."""


def pointer(selected: bool) -> tuple[str, str]:
    return ("▶ " if selected else "  "), "accent bold"


class Rows(Canvas, can_focus=True):
    @dataclass
    class Clicked(events.Event, bubble=True):
        rows: "Rows"
        index: int
        again: bool
        """It was already selected."""

    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self.count = 0
        self.cursor = 0
        self.when_empty = ""
        """The text that stands in for the items while there are none."""
        self.lost = False
        """The selected item has left the list. The page refuses keys until another is chosen."""
        self._ids: Sequence[Hashable] = ()
        self._selected: Hashable = None
        self._draw: DrawItem = lambda index, width, selected: []
        self._top = 0
        self._hidden = 0
        """Lines of the top item that are scrolled out of view."""
        self._following = True
        self._owners: list[int] = []

    def show(
        self, count: int, draw: DrawItem, cursor: int | None = None, *, ids: Sequence[Hashable] = ()
    ) -> None:
        """Give `ids` wherever items can come, go or move. The cursor then stays on its item."""
        self.count, self._draw, self._ids = count, draw, ids
        if cursor is not None or self._selected is None:
            self.select(self.cursor if cursor is None else cursor)
        elif self._selected in ids:
            self.select(ids.index(self._selected))
        else:
            self.cursor, self.lost = max(0, min(self.cursor, count - 1)), bool(ids)
            self.redraw()

    def select(self, index: int) -> None:
        index = max(0, min(index, self.count - 1))
        if index != self.cursor:
            self.cursor, self._following, self._hidden = index, True, 0
        self._selected, self.lost = self._ids[index] if self._ids else None, False
        self.redraw()

    @property
    def count_in_view(self) -> int:
        return len(set(self._owners))

    def _is_selected(self, index: int) -> bool:
        return index == self.cursor and not self.lost

    def rewind(self) -> None:
        """Forget how far it was scrolled, when the items are about to be different ones."""
        self._top, self._hidden, self._following = 0, 0, True

    def on_resize(self) -> None:
        if self._following:  # there may now be room for the items above
            self.rewind()

    def scroll_lines(self, lines: int) -> None:
        def height(index: int) -> int:
            return len(self._draw(index, self.size.width, self._is_selected(index)))

        if not self.count or (lines > 0 and len(self._owners) < self.size.height):
            return
        self._following, self._hidden = False, self._hidden + lines
        while self._hidden < 0 and self._top > 0:
            self._top -= 1
            self._hidden += height(self._top)
        while self._top < self.count - 1 and self._hidden >= height(self._top):
            self._hidden -= height(self._top)
            self._top += 1
        self._hidden = max(0, min(self._hidden, height(self._top) - 1))
        self.redraw()

    def paint(self, width: int, height: int) -> list[Painted]:
        if not self.count:
            self._owners = []
            return [(line, "") for line in paragraph(self.when_empty, "muted", width, " ")]
        item = cache(lambda index: self._draw(index, width, self._is_selected(index)))
        self._top = max(0, min(self._top, self.count - 1))
        if self._following:
            self._top = self._top_that_shows_cursor(item, height)
        rows: list[tuple[int, Line]] = []
        for index in range(self._top, self.count):
            rows += [(index, line) for line in item(index)]
            if len(rows) > height + self._hidden:
                break
        rows = rows[self._hidden : self._hidden + height]
        self._owners = [index for index, _ in rows]
        return [
            (line, "selected" if self._is_selected(index) and not isinstance(line, Divider) else "")
            for index, line in rows
        ]

    def _top_that_shows_cursor(self, item: Callable[[int], list[Line]], height: int) -> int:
        top, room = self.cursor, height - len(item(self.cursor))
        if self.cursor + 1 < self.count:
            room -= min(2, len(item(self.cursor + 1)))  # a glimpse of what comes next
        while top > self._top and len(item(top - 1)) <= room:
            top -= 1
            room -= len(item(top))
        return top

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self._owners):
            index = self._owners[offset.y]
            self.post_message(self.Clicked(self, index, self._is_selected(index)))

    def on_mouse_scroll_down(self) -> None:
        self.scroll_lines(2)

    def on_mouse_scroll_up(self) -> None:
        self.scroll_lines(-2)


class RowsWithFooter(Rows):
    """Rows above a few lines that stay in view."""

    def footer(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def paint(self, width: int, height: int) -> list[Painted]:
        footer = self.footer(width, height) if height > 3 else []
        room = max(1, height - len(footer))
        painted = super().paint(width, room)
        return painted + [([], "")] * (room - len(painted)) + [(line, "") for line in footer]
