"""The calibration, with each disagreement a key press from its answer."""

import asyncio
from functools import partial
from pathlib import Path

from textual.app import ComposeResult

from rubricate.core.errors import UserError
from rubricate.core.files import typed_path
from rubricate.core.ids import short
from rubricate.grading.labels import Label
from rubricate.measure.measure import Calibration
from rubricate.measure.report import calibration_report, disagreement_rows
from rubricate.project.sent_audit import require_sendable, send
from rubricate.project.session import Session
from rubricate.render.blocks import Paragraph
from rubricate.render.lines import Line, cropped
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage
from rubricate.tui.screens.dialogs import NameDialog, Option, Picker
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.importing import ask_for_path
from rubricate.tui.screens.settle import SettleScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import ReportView
from rubricate.tui.widgets.browser import selection_of
from rubricate.tui.widgets.rows import Rows, pointer

_MOST_FOR_PEOPLE = 40
_HOW = (
    "To check the judge, press B and grade a few answers without seeing its verdicts. Or press E "
    "to send them to an expert as a file, and i to import the sheet that comes back."
)
_NO_JUDGE = "No judge has graded a criterion here. Under Failures, G adds one and picks a judge."
_NO_DRAWS = "No judge's verdict is left to check. Under Failures, G adds a criterion to judge."
_BRING_BACK = "When the sheet comes back, press i here."
_ENDINGS = """\
The expert needs no Rubricate, and sees no verdict. The ending chooses the form:
.html           a page for any browser, which saves a sheet to send back
.xlsx or .csv   a sheet to fill in"""


class CalibrationScreen(SessionPage, ListPage):
    VIEW = "calibration"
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

    def reload(self) -> None:
        self.in_background(lambda: self.session.audit.calibrate(), self._show)

    def _show(self, calibration: Calibration) -> None:
        report = calibration_report(calibration, listed=0)
        is_new = not calibration.panel.figures.n and self.session.info.has_criteria
        next_step = _HOW if calibration.judges or calibration.scales else _NO_JUDGE
        self._report.show([Paragraph(next_step, "warn"), *report] if is_new else report)
        self._disputed = calibration.disagreements
        self._cells = disagreement_rows(calibration, self._disputed)
        people = (row[1] for row in self._cells)
        self._people_width = min(_MOST_FOR_PEOPLE, max(map(len, people), default=0))
        self.rows.display = bool(self._disputed)
        # The arrows move in the disagreements, so the report says how it scrolls.
        scrolls = f"{self.key_for('page-down')} scrolls"
        self._report.border_subtitle = scrolls if self._disputed else ""
        ids = [label.claim_id for label in self._disputed]
        self.rows.show(len(ids), self._draw, ids=ids)
        self.rows.set_titles(f"Disagreements ({len(self._disputed):,})")
        is_open = any(label.is_open for label in self._disputed)
        self.key_bar.offer({"open": bool(self._disputed), "settle": is_open})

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

    @Key("settle", "S", "Settle the graders' disagreements", "settle")
    def action_settle(self) -> None:
        claims = [label.claim_id for label in self._disputed if label.is_open]
        if not claims:
            raise UserError("The graders have no disagreement left to settle.")
        selected = self._disputed[self.rows.cursor].claim_id
        first = claims.index(selected) if selected in claims else 0
        self.app.push_screen(SettleScreen(self.session, claims, first))

    @Key("send-audit", "E", "Send a blind audit to an expert, as a file", "send to an expert")
    async def action_send_audit(self) -> None:
        session = self.session
        audit = await self.app.in_thread(session.audit.open)
        if not await self.app.in_thread(session.audit.can_draw, audit):
            raise UserError(_NO_DRAWS)

        def write(count: int, path: Path) -> str:
            require_sendable(path, count)
            claims = session.audit.draw(audit, count)
            fewer = "There are no more to draw. " if len(claims) < count else ""
            return send(session, claims, path, fewer + _BRING_BACK)

        async def save(count: int, name: str) -> None:
            writing = asyncio.to_thread(write, count, typed_path(name).absolute())
            self.tell(await self.app.saving(writing), lasting=True)

        def ask_where(count: str) -> None:
            dialog = NameDialog("Save the audit as", _ENDINGS, f"audit-{short(session.id)}.html")
            self.ask(dialog, partial(save, int(count)))

        options = [Option(str(count), f"{count} verdicts") for count in (20, 50, 100, 200)]
        why = "They are drawn at random. More of them give a narrower interval."
        self.ask(Picker("How many should the expert grade?", options, why, current="50"), ask_where)

    @Key("import", "i", "Import the sheet that an expert sent back", "import their sheet")
    def action_import(self) -> None:
        ask_for_path(self, "Import the expert's sheet", "Choose it, or type its path.")

    def action_move(self, step: int) -> None:
        if self._disputed:
            super().action_move(step)
        else:
            self._report.scroll_lines(step)

    def action_page(self, step: int) -> None:
        self._report.scroll_pages(step)
