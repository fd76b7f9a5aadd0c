"""The base of the widgets that draw styled lines."""

from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from rubricate.domain.text import one_line
from rubricate.tui.palette import Palette
from rubricate.views.lines import Line

if TYPE_CHECKING:
    from rubricate.tui.app import Rubricate

Painted = tuple[Line, str]
"""A line, and the roles of its background."""


def palette_of(widget: Widget) -> Palette:
    return cast("Rubricate", widget.app).palette


def set_titles(widget: Widget, title: str, subtitle: str = "") -> None:
    """Border titles parse markup unless given Content, and setting one repaints the widget."""
    if getattr(widget, "titles", None) != (title, subtitle):
        widget.titles = (title, subtitle)  # type: ignore[attr-defined]
        widget.border_title = Content(one_line(title))
        widget.border_subtitle = Content(one_line(subtitle)) if subtitle else None


class Canvas(Widget):
    """Repaints only the rows that changed, which is what keeps SSH quick."""

    ALLOW_SELECT = False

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
        line, background = self._painted[y] if y < len(self._painted) else ([], "")
        palette = palette_of(self)
        return palette.strip(line, self.size.width, palette.style(background, self.rich_style))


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
