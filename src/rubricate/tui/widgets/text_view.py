"""Long text that can grow, be searched, and be selected with the mouse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from rubricate.core.text import Span
from rubricate.render.document import Document, TextPosition
from rubricate.render.sections import Section
from rubricate.render.segments import as_line, lit
from rubricate.tui.widgets.base import Scroller

Highlights = Mapping[int, Sequence[Span]]
"""Spans of the source, by the index of their section."""


class TextView(Scroller):
    @dataclass
    class TextSelected(Message):
        text: str

    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self.document = Document([], 0)
        self._marked: int | None = None
        self._width = 0
        self._lit: Highlights = {}
        self._wanted: TextPosition | None = None
        self._pressed: TextPosition | None = None
        self._selection: tuple[TextPosition, TextPosition] | None = None
        self._is_jumping = False

    @property
    def sections(self) -> Sequence[Section]:
        return self.document.sections

    def show(
        self, sections: Sequence[Section], *, keep_place: bool = False, growing: bool = False
    ) -> None:
        """`growing` says that the last section is still arriving."""
        if (list(sections), growing) == (self.sections, self.document.growing):
            return
        self._lit, self._wanted, self._selection, self._pressed = {}, None, None, None
        self._lay_out(sections, keep_place=keep_place, growing=growing)

    @property
    def is_at_end(self) -> bool:
        return self.scroll_y >= self.max_scroll_y

    def append(self, text: str) -> None:
        """Add to the last section, and follow it if the end was in view."""
        at_end = self.is_at_end
        rows = range(self.scroll_offset.y, self.scroll_offset.y + self.size.height)
        before = [self.document.row(number) for number in rows]
        self.document.append(text)
        if at_end:
            self.jump_to_end()
        else:
            self.jump_to(self.scroll_y)
        for y, number in enumerate(rows):
            if self.document.row(number) != before[y]:
                self.refresh(Region(0, y, self._width, 1))

    def highlight(self, section: int, spans: Sequence[Span]) -> None:
        """Light passages of one section, and scroll to the first."""
        if {section: spans} != self._lit:
            self.set_highlights({section: spans})
            if spans:
                self.reveal(TextPosition(section, spans[0][0]))

    def set_highlights(self, spans: Highlights) -> None:
        if spans != self._lit:
            self._repaint_where(self._lit, spans)
            self._lit = spans

    def mark(self, section: int | None) -> None:
        """Make one section stand out."""
        if section != self._marked:
            self._marked = section
            self.refresh()

    def reveal(self, position: TextPosition) -> None:
        if not self._width or not self.is_in_view(position, margin=2):
            self.jump_to_text(position, rows_above=self.size.height // 3)

    def is_in_view(self, position: TextPosition, margin: int = 0) -> bool:
        top = self.scroll_offset.y
        rows = self.document.rows_in_view(position, top, self.size.height)
        return rows is not None and rows < self.size.height - margin

    def jump_to(self, y: float) -> None:
        self._settle(round(y), 0)

    def jump_to_text(self, position: TextPosition, rows_above: int = 0) -> None:
        if not self._width:
            self._wanted = position
            return
        self._settle(self.document.row_of(position), rows_above)
        self.refresh()

    def jump_to_end(self) -> None:
        if self._width:
            self.document.prepare_end(self.size.height)
            self.jump_to(self.document.height)

    def scroll_lines(self, lines: int) -> None:
        # Counting from rows that are laid out, since estimated ones would make it skip some.
        top = self.scroll_offset.y
        if lines > 0 and self._width:
            top = self.document.prepare(top, 0, lines + 1)
        self._settle(top + max(0, lines), max(0, -lines))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if not self._is_jumping:  # by the scrollbar or the wheel
            self.jump_to(new_value)

    def on_resize(self) -> None:
        if self.room != self._width:
            self._lay_out(self.sections, keep_place=True, growing=self.document.growing)
        else:
            self.jump_to(self.scroll_y)
        if wanted := self._wanted:
            self._wanted = None
            self.reveal(wanted)

    def render_line(self, y: int) -> Strip:
        number = y + self.scroll_offset.y
        if (row := self.document.row(number)) is None:
            return self.strip_of([])
        section, segments = self.sections[row.section], row.segments
        for role, spans in (
            ("evidence", self._lit.get(row.section)),
            ("selection", self._selected_in(row.section)),
        ):
            if spans:
                segments = lit(segments, [(a - row.shift, b - row.shift) for a, b in spans], role)
        is_marked = row.section == self._marked
        return self.strip_of(as_line(segments, section.role), "selected" if is_marked else "")

    def clicked(self, section: int) -> None:
        """This is called for a click that selected nothing."""

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and self.sections and event.get_content_offset(self) is not None:
            self._pressed, self._selection = self._position_of(event), None
            self.capture_mouse()
            self.refresh()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pressed is None:
            return
        y = event.get_content_offset_capture(self).y
        if not 0 <= y < self.size.height:
            self.scroll_lines(1 if y > 0 else -1)
        first, last = sorted((self._pressed, self._position_of(event)))
        # The character under the later end is selected too.
        self._selection = (first, last._replace(offset=last.offset + 1)) if first != last else None
        self.refresh()

    def on_mouse_up(self, event: events.MouseUp) -> None:
        pressed, self._pressed = self._pressed, None
        self.release_mouse()
        if pressed is None:
            return
        if self._selection is None:
            self.clicked(pressed.section)
        elif text := self.document.shown_between(*self._selection):
            self.post_message(self.TextSelected(text))

    def _position_of(self, event: events.MouseEvent) -> TextPosition:
        x, y = event.get_content_offset_capture(self)
        row = self.scroll_offset.y + max(0, min(y, self.size.height - 1))
        return self.document.position_at(row, max(0, x))

    def _selected_in(self, section: int) -> list[Span]:
        if self._selection is None:
            return []
        first, last = self._selection
        if not first.section <= section <= last.section:
            return []
        start = first.offset if section == first.section else 0
        return [
            (start, last.offset if section == last.section else len(self.sections[section].text))
        ]

    def _repaint_where(self, *highlights: Highlights) -> None:
        """Repaint only the rows that change, so that moving is quick over SSH."""
        for y in range(self.size.height):
            if row := self.document.row(self.scroll_offset.y + y):
                spans = [span for spans in highlights for span in spans.get(row.section, ())]
                shifted = [(start - row.shift, end - row.shift) for start, end in spans]
                if spans and lit(row.segments, shifted, "evidence") != row.segments:
                    self.refresh(Region(0, y, self._width, 1))

    def _lay_out(self, sections: Sequence[Section], *, keep_place: bool, growing: bool) -> None:
        place = self._place_in(sections) if keep_place and self.scroll_y else None
        self._width, was = self.room, self.document.height
        self.document = Document(sections, self._width, growing=growing)
        if place:
            self.jump_to_text(place)
        else:
            self.jump_to(0)
        self._repaint_text(was)

    def _repaint_text(self, earlier_height: int) -> None:
        """The rows below a short text were blank and still are."""
        rows = min(self.size.height, max(earlier_height, self.document.height))
        self.refresh(Region(0, 0, self.size.width, rows))

    def _place_in(self, sections: Sequence[Section]) -> TextPosition | None:
        """Find where the top of the view would be among other sections."""
        if not (self.sections and sections):
            return None
        top = self.document.position_at(self.scroll_offset.y)
        keys = [section.key for section in sections]
        for index in range(top.section, len(self.sections)):
            if (key := self.sections[index].key) is not None and key in keys:
                return TextPosition(keys.index(key), top.offset if index == top.section else 0)
        return TextPosition(min(top.section, len(sections) - 1), top.offset)

    def _settle(self, row: int, rows_above: int) -> None:
        """Scroll to some rows above a row, having laid out all that will be in view."""
        if self._is_jumping or not self._width:
            return
        self._is_jumping = True
        try:
            height = self.document.height
            row = self.document.prepare(row, rows_above, self.size.height - rows_above)
            self.set_length(self.document.height)
            super().jump_to(row - rows_above)
            if height != self.document.height and not self.document.growing:
                self._repaint_text(height)
        finally:
            self._is_jumping = False
