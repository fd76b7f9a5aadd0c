"""A scrolling view that its screen's keys drive, without animation."""

from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.widget import Widget

from rubricate.tui.widgets.inked import Inked


class Scroller(Inked, ScrollView, can_focus=True, inherit_bindings=False):
    @property
    def room(self) -> int:
        """The width beside the scrollbar, whose place is always kept."""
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
