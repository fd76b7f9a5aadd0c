"""Screens that are only read: help and raw text."""

from collections.abc import Sequence

from textual.app import ComposeResult

from rubricate.render.blocks import Block, Cell, Paragraph, Table
from rubricate.render.lines import Line
from rubricate.render.sections import Section
from rubricate.tui.page import Page, titled
from rubricate.tui.widgets.base import ReportView
from rubricate.tui.widgets.text_view import TextView

_MOST_KEYS = 12
_SIGNS = """\
Beside a test:  ◐ in progress  ! failed  ? needs a verdict  ✗ has a miss
· not reviewed  ✓ reviewed  ✎ has a note"""


class ReadingScreen(Page):
    def __init__(self, caption: str, view: TextView | ReportView) -> None:
        super().__init__()
        self.caption, self.view = caption, view

    def body(self) -> ComposeResult:
        yield self.view

    def title_row(self, width: int) -> Line:
        return titled(self.caption, width)


def text_screen(title: str, sections: Sequence[Section]) -> ReadingScreen:
    view = TextView()
    view.show(sections)
    return ReadingScreen(title, view)


class HelpScreen(ReadingScreen):
    """The keys that matter on the screen beneath, as things stand there."""

    def __init__(self, page: Page) -> None:
        table = page.key_table()
        offered = [name for name in page.key_bar.offered() if name != "back"]
        rows: list[list[Cell]] = [
            [(" ".join(table[name][0]) or "^p", "accent bold"), table[name][1].tooltip]
            for name in offered[:_MOST_KEYS]
        ]
        down, up, back, leave = map(page.key_for, ("next", "previous", "back", "quit"))
        rest = (
            f"{down} and {up} move, {back} goes back, and {leave} quits. "
            f"ctrl+p finds any other action by its name."
        )
        blocks: list[Block] = [Table(["", ""], rows), Paragraph(rest, "bold")]
        blocks += [Paragraph(_SIGNS, "muted")] if "list" in table else []
        super().__init__("The keys that matter here", view := ReportView())
        view.show(blocks)
