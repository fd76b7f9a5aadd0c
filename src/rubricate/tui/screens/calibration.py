"""The calibration, with each disagreement a key press from its answer."""

from textual.app import ComposeResult

from rubricate.core.errors import UserError
from rubricate.grading.labels import Label
from rubricate.measure.measure import Calibration
from rubricate.measure.report import calibration_report, disagreement_rows
from rubricate.project.session import Session
from rubricate.render.blocks import Paragraph
from rubricate.render.lines import Line, cropped
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage, titled
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.settle import SettleScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import ReportView
from rubricate.tui.widgets.browser import selection_of
from rubricate.tui.widgets.rows import Rows, pointer

_MOST_FOR_PEOPLE = 40


class CalibrationScreen(SessionPage, ListPage, shared_keys=[keys.AUDIT, keys.WORKBENCH]):
    OPENS_AT_FIRST_CLICK = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._report, self.rows = ReportView(), Rows(id="disagreements")
        self._report.show([Paragraph("Working it out…", "muted")])
        self.rows.display = False
        self._disputed: list[Label] = []
        self._cells: list[list[str]] = []
        self._people_width = 0

    def body(self) -> ComposeResult:
        yield self._report
        yield self.rows

    def title_row(self, width: int) -> Line:
        return titled(f"{self.session.title} · calibration", width, "pgdn scrolls · esc goes back")

    def reload(self) -> None:
        self.in_background(lambda: self.session.audit.calibrate(), self._show)

    def _show(self, calibration: Calibration) -> None:
        self._report.show(calibration_report(calibration, listed=0))
        self._disputed = calibration.disagreements
        self._cells = disagreement_rows(calibration, self._disputed)
        people = (row[1] for row in self._cells)
        self._people_width = min(_MOST_FOR_PEOPLE, max(map(len, people), default=0))
        self.rows.display = bool(self._disputed)
        ids = [label.claim_id for label in self._disputed]
        self.rows.show(len(ids), self._draw, ids=ids)
        self.rows.set_titles(f"Disagreements ({len(self._disputed):,})")

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        panel, people, test, criterion = self._cells[index]
        line = [
            pointer(selected),
            (f"{panel:<17}", "muted"),
            (f"{people:<{self._people_width}}  ", "warn"),
        ]
        return [cropped([*line, (f"{test}: {criterion}", "")], width)]

    @Key("open", "enter", "Go to this disagreement's answer", "go to the answer")
    def action_open(self) -> None:
        if self._disputed:
            label = self._disputed[self.rows.cursor]
            selection = selection_of(self.session.verdicts.result(label.result_id), label.claim_id)
            self.app.push_screen(GradingScreen(self.session, selection))

    @Key("settle", "s", "Settle the graders' disagreements", "settle")
    def action_settle(self) -> None:
        claims = [label.claim_id for label in self._disputed if label.is_open]
        if not claims:
            raise UserError("The graders have no disagreement left to settle.")
        selected = self._disputed[self.rows.cursor].claim_id
        first = claims.index(selected) if selected in claims else 0
        self.app.push_screen(SettleScreen(self.session, claims, first))

    def action_move(self, step: int) -> None:
        if self._disputed:
            super().action_move(step)
        else:
            self._report.scroll_lines(step)

    def action_page(self, step: int) -> None:
        self._report.scroll_pages(step)
