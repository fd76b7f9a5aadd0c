"""A session's scorecards: their distributions, and a list to filter, sort and export."""

import asyncio
import os
import time
from functools import partial

from textual.app import ComposeResult

from rubricate.core.errors import UserError
from rubricate.core.files import typed_path
from rubricate.core.ids import short
from rubricate.core.sessions import UNNAMED_MODEL
from rubricate.core.text import counted, one_line
from rubricate.project import scorecards, sessions
from rubricate.render.lines import Line, spread
from rubricate.render.names import model_labels
from rubricate.rubric.scorecards.card_lines import charts, list_header, list_line
from rubricate.rubric.scorecards.report import Figures, report
from rubricate.rubric.scorecards.selection import (
    FAULTS,
    MEASURES,
    STATES,
    Filter,
    Order,
    flag_term,
    read_filter,
)
from rubricate.runs.runner import Runner
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.reading import ReadingScreen
from rubricate.tui.screens.scorecard import ScorecardScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import Lines, Painted, ReportView
from rubricate.tui.widgets.rows import Rows

_ORDERS = {
    "session order": Order(),
    **{
        f"{measure}, {end} first": Order(measure, end == "highest")
        for measure in MEASURES
        for end in ("lowest", "highest")
    },
    "negative flags, most first": Order(FAULTS, descending=True),
    "negative flags, fewest first": Order(FAULTS),
}
_FILTER_HELP = (
    "Every term must hold, as in: quality>=7 confidence<0.5 has-bug -reviewed\n"
    f"Compare {', '.join(MEASURES)}. Name a flag, or one of {', '.join(STATES)}. "
    "A minus negates a name. Leave it empty to show every row."
)
_SIGNS = "? doubtful · ✓ reviewed · ! failed"
_REST = 4
"""While a job runs, a count is followed by this many times as long without one."""


class CardList(Rows):
    """Rows under a header that stays in place."""

    def paint(self, width: int, height: int) -> list[Painted]:
        painted = super().paint(width, height - 1)
        self._owners.insert(0, self.cursor)
        return [(list_header(width), ""), *painted]


class ScorecardOverview(SessionPage, shared_keys=[keys.CALIBRATION, keys.RESUME]):
    AUTO_FOCUS = "CardList"

    def __init__(self, runner: Runner) -> None:
        super().__init__(runner)
        self.charts = Lines(id="charts")
        self.rows = CardList()
        self.in_view: list[str] = []
        self.figures: Figures | None = None
        self._filter = Filter()
        self._order = next(iter(_ORDERS))
        self._labels: dict[str, str] = {}
        self._counting = self._count_again = False

    def body(self) -> ComposeResult:
        yield self.charts
        yield self.rows

    def title_row(self, width: int) -> Line:
        status = str(self.figures.progress) if self.figures else ""
        right = [self.busy_sign, (status, "muted")]
        return spread([(self.session.title, "bold")], right, width)

    def reload(self) -> None:
        """The rows on screen are read at once. Counting reads them all, so it runs behind."""
        self.rows.redraw()
        self._count_again = True
        if not self._counting:
            self._counting = True
            self.run_worker(self.app.attempt(self._keep_counting()))

    async def _keep_counting(self) -> None:
        try:
            while self._count_again:
                self._count_again, began = False, time.monotonic()
                self.figures = await asyncio.to_thread(
                    scorecards.figures, self.workspace, self.session
                )
                await self._select(self._filter, self._order, keep_place=True)
                if self.runner.busy:
                    await asyncio.sleep((time.monotonic() - began) * _REST)
        finally:
            self._counting = False

    async def _select(self, wanted: Filter, order: str, *, keep_place: bool = False) -> None:
        self._filter, self._order = wanted, order
        ids = await asyncio.to_thread(
            lambda: scorecards.select(self.workspace, self.session, wanted, _ORDERS[order])
        )
        if (wanted, order) != (self._filter, self._order):
            return  # the person chose again meanwhile
        cursor = self.rows.cursor if keep_place else 0
        # Arriving scores reorder the list. The cursor stays on its row, unless it is at the top.
        if cursor and (current := self.in_view[cursor]) in ids:
            cursor = ids.index(current)
        self.in_view = ids
        self._draw(cursor)

    def _draw(self, cursor: int) -> None:
        by_model = sessions.tallies_by_model(self.workspace, self.session)
        hidden = self.session.settings.hide_models
        self._labels = model_labels(by_model, hidden) if len(by_model) > 1 else {}
        self.rows.show(len(self.in_view), self._draw_row, cursor)
        parts = [counted(len(self.in_view), "row"), self._filter.text]
        if _ORDERS[self._order].by:
            parts.append(f"by {self._order}")
        self.rows.set_titles(" · ".join(filter(None, parts)), _SIGNS)
        if found := self.figures:
            self.charts.show(lambda width: charts(found, width, max(2, self.size.height // 8)))
        self.top.redraw()

    def _draw_row(self, index: int, width: int, selected: bool) -> list[Line]:
        result_id = self.in_view[index]
        line, scoring = scorecards.line(self.workspace, result_id), result_id in self.runner.judging
        model = "" if line.model == UNNAMED_MODEL else self._labels.get(line.model, "")
        return [list_line(line, model, width, selected=selected, scoring=scoring)]

    def action_move(self, step: int) -> None:
        self.rows.select(self.rows.cursor + step)

    def action_page(self, step: int) -> None:
        self.action_move(step * max(1, self.rows.size.height - 2))

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        if event.again:
            self.action_open()
        self.rows.select(event.index)

    @Key("open", "enter", "Open the scorecard", "open")
    def action_open(self) -> None:
        def follow(result_id: str) -> None:
            if result_id in self.in_view:
                self.rows.select(self.in_view.index(result_id))

        if self.in_view:
            card = ScorecardScreen(self.runner, self.in_view, self.rows.cursor, on_move=follow)
            self.app.push_screen(card)

    async def _apply_filter(self, text: str) -> None:
        unmapped = self.figures.unmapped if self.figures else ()
        await self._select(read_filter(text, unmapped), self._order)
        if text and not self.in_view:
            self.tell("No row passes this filter. Esc clears it.")

    @Key("search", "slash", "Filter by score, confidence, flag or state", "filter")
    def action_search(self) -> None:
        self.ask(TextDialog("Filter", _FILTER_HELP, self._filter.text), self._apply_filter)

    @Key("filter-flag", "f", "Keep only the rows with a flag", "flag")
    def action_filter_flag(self) -> None:
        counts = {**self.figures.flags, **self.figures.unmapped} if self.figures else {}
        if not counts:
            raise UserError("No scorecard has a flag.")
        options = [Option(flag_term(f), one_line(f, 40), f"{n:,}") for f, n in counts.items()]
        picker = Picker("Keep the rows with this flag", options)
        self.ask(picker, lambda term: self._apply_filter(f"{self._filter.text} {term}"))

    @Key("sort", "s", "Sort the rows", "sort")
    def action_sort(self) -> None:
        picker = Picker("Sort by", [Option(name, name) for name in _ORDERS], current=self._order)
        self.ask(picker, lambda order: self._select(self._filter, order))

    @Key("summary", "i", "Every count, as tables", "counts")
    def action_summary(self) -> None:
        if self.figures:
            view = ReportView()
            view.show(report(self.session, self.figures))
            self.app.push_screen(ReadingScreen("Counts", view))

    @Key("export-rows", "e", "Export the rows in view, with their scores", "export")
    def action_export_rows(self) -> None:
        if not self.in_view:
            raise UserError("There are no rows in view to export.")
        self.begin(partial(self._export, self.in_view))

    async def _export(self, ids: list[str]) -> None:
        rows = counted(len(ids), "row")
        suffix = ".json" if (self.session.settings.path or "").endswith(".json") else ".jsonl"
        explanation = "A name that ends in .json gets a JSON list, and any other JSON Lines."
        dialog = TextDialog(
            f"Export {rows}", explanation, f"scored-{short(self.session.id)}{suffix}"
        )
        if not (name := await self.app.push_screen_wait(dialog)):
            return
        path = typed_path(name)
        scorecards.spare_source(self.session.settings.path, path)
        if os.path.exists(path):  # noqa: PTH110 (no raise)
            options = [Option("", "Keep it"), Option("replace", "Replace it")]
            if not await self.app.push_screen_wait(Picker(f"{path.name} exists", options)):
                return
        self.tell(f"Writing {rows}…")
        await asyncio.to_thread(scorecards.export_rows, self.workspace, self.session, path, ids)
        self.tell(f"Wrote {rows} to {path}.")

    def action_back(self) -> None:
        if self._filter.text:
            self._filter = Filter()
            self.reload()
        else:
            super().action_back()
