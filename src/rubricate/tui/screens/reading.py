"""Screens that are only read: help, summaries and raw text."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult

from rubricate.project.session import Session
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table
from rubricate.render.lines import Line
from rubricate.render.sections import Section
from rubricate.tui.page import ANYWHERE, Page, titled
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import ReportView
from rubricate.tui.widgets.text_view import TextView

_SIGNS = (
    "◐ in progress   ! failed   ? needs a verdict   ✗ has a miss   · not reviewed   ✓ reviewed   "
    "✎ has a note"
)


class ScrollingPage(Page):
    """Scrolls one view."""

    caption: str
    view: TextView | ReportView

    def body(self) -> ComposeResult:
        yield self.view

    def title_row(self, width: int) -> Line:
        return titled(self.caption, width)

    def action_move(self, step: int) -> None:
        self.view.scroll_lines(step)

    def action_page(self, step: int) -> None:
        self.view.scroll_pages(step)


class ReadingScreen(ScrollingPage):
    def __init__(self, caption: str, view: TextView | ReportView) -> None:
        super().__init__()
        self.caption, self.view = caption, view


class ReportScreen(SessionPage, ScrollingPage):
    """A report that follows its session."""

    view: ReportView

    def __init__(
        self, session: Session, caption: str, report: Callable[[], Sequence[Block]]
    ) -> None:
        super().__init__(session)
        self.caption, self.view, self._report = caption, ReportView(), report
        self.view.show([Paragraph("Working it out…", "muted")])

    def reload(self) -> None:
        self.in_background(self._report, self.view.show)


def text_screen(title: str, sections: Sequence[Section]) -> ReadingScreen:
    view = TextView()
    view.show(sections)
    return ReadingScreen(title, view)


def help_screen(page: Page) -> ReadingScreen:
    tasks: dict[str, list[list[Cell]]] = {}
    for shown, binding in page.key_table():
        rows = tasks.setdefault(binding.group.description if binding.group else "", [])
        rows.append([(shown, "accent bold"), binding.tooltip, (binding.id or "", "muted")])
    tasks[ANYWHERE].append([("^p", "accent bold"), "Find a command by its name", ""])
    listed: list[list[Cell]] = []
    for title, rows in tasks.items():
        listed += [["", "", ""]] if listed else []
        listed += [["", (title, "bold"), ""], *rows]
    blocks: list[Block] = [
        Table(["Key", "Does", "Id"], listed),
        Heading("Signs beside a test"),
        Paragraph(_SIGNS),
        Heading("Changing a key"),
        Paragraph('Give its id under [keys] in config.toml, as in: accept = "g,enter"'),
    ]
    view = ReportView()
    view.show(blocks)
    return ReadingScreen("Keys", view)
