"""Each failure's rate over a project's sessions, and the way from a point to its conversations."""

import asyncio
from functools import partial
from pathlib import Path

from rubricate.core.projects import WEEK
from rubricate.core.text import counted
from rubricate.grading.statistics import percent_range
from rubricate.project.session import Session
from rubricate.render.blocks import Table, as_lines
from rubricate.render.lines import Line, fit, paragraph, spread
from rubricate.rubric.search.filters import AnswerFilter, State
from rubricate.trends import report
from rubricate.trends.points import Slice
from rubricate.trends.trend import Trend, Trends
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage
from rubricate.tui.screens.criterion_changes import judge
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.export import ask_for_path
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.rows import RowsWithFooter, pointer


class TrendList(RowsWithFooter):
    """A row for the sessions and their scores, and then one for each criterion."""

    def __init__(self) -> None:
        super().__init__()
        self.trends: Trends | None = None
        self.back = 0
        """How many points before the newest the selected one is."""
        self.when_empty = "Working it out…"

    @property
    def trend(self) -> Trend | None:
        return self.trends.criteria[self.cursor - 1] if self.trends and self.cursor else None

    @property
    def at(self) -> int:
        """Give the index of the selected point, or session."""
        listed = self.trend.points if self.trend else self.trends.sessions if self.trends else ()
        return max(0, len(listed) - 1 - self.back)

    def show_trends(self, trends: Trends) -> None:
        is_first, self.trends = self.trends is None, trends

        def draw(index: int, width: int, selected: bool) -> list[Line]:
            if index == 0:
                return [[pointer(selected), ("Sessions and their scores", "muted")]]
            trend = trends.criteria[index - 1]
            words, role = report.standing(trend)
            figures = [
                (f" {report.chart(trend):>{longest}}", "accent"),
                (f"  {percent_range(trend.points[-1].miss_rate):<13}", ""),
                (f"{words:<16}", role),
            ]
            return [spread([pointer(selected), (trend.text, "")], figures, width)]

        longest = min(report.CHARTED, len(trends.labels)) + 2
        ids = ["", *(trend.points[-1].slices[-1].version for trend in trends.criteria)]
        self.show(len(ids), draw, 1 if is_first else None, ids=ids)

    def footer(self, width: int, height: int) -> list[Line]:
        if self.trends is None:
            return []
        notices = [
            line
            for said in report.notices(self.trends)
            for line in paragraph(said.text, said.role, width, most=3)
        ]
        if self.trend:
            header, groups = report.POINT_COLUMNS, [[row] for row in report.point_rows(self.trend)]
        else:
            header, groups = report.SESSION_COLUMNS, [*map(report.rows_of, self.trends.sessions)]
        most = max(map(len, groups), default=1) or 1
        room = max(1, (height * 2 // 3 - len(notices) - 3) // most)
        first = min(self.at, max(0, len(groups) - room))
        shown = enumerate(groups[first : first + room], first)
        rows = [[pointer(place == self.at), *row] for place, group in shown for row in group]
        title = f"── {self.trend.text} " if self.trend else ""
        heading = [(fit(title.ljust(width, "─"), width), "muted")]
        return [heading, *as_lines([Table(["", *header], rows)], width), [], *notices]


class TrendsScreen(SessionPage, ListPage):
    """Its session is the newest, which is the one that the other tabs show."""

    VIEW = "history"
    rows: TrendList

    def __init__(self, session: Session, by: str | None = None) -> None:
        super().__init__(session)
        self.rows, self._by = TrendList(), by

    def title_row(self, width: int) -> Line:
        name = self.session.info.project or self.session.title
        count = counted(len(self.rows.trends.sessions), "session") if self.rows.trends else ""
        title = [(name, "bold"), (f" · by {self._by or 'session'}", "")]
        return spread(title, [self.busy_sign, (count, "muted")], width)

    def reload(self) -> None:
        self.in_background(partial(self._read, self._by), self._show)

    def _read(self, by: str | None) -> Trends:
        return self.project.trends.around(self.session.info, by)

    def _show(self, trends: Trends) -> None:
        self.rows.show_trends(trends)
        self.rows.set_titles("Missed, worst first", self.session.runs.status())
        self.top.redraw()

    @Key("open", "enter", "Show the point's conversations that miss it", "show the misses")
    async def action_open(self) -> None:
        if (trend := self.rows.trend) is None:
            if self.rows.trends and self.rows.trends.sessions:
                chosen = self.rows.trends.sessions[self.rows.at]
                self.app.open_session(self.project.session(chosen.info.id))
            return
        slices = trend.points[self.rows.at].slices
        if len(slices) == 1:
            await self._open(slices[0])
            return
        options = [
            Option(str(n), self.project.session(s.session_id).title, f"{s.counts.missed:,} missed")
            for n, s in enumerate(slices)
        ]
        self.ask(Picker("From which session?", options), lambda n: self._open(slices[int(n)]))

    def select_row(self, index: int) -> None:
        self.rows.back = 0
        super().select_row(index)

    async def _open(self, chosen: Slice) -> None:
        only = AnswerFilter(
            state=State.MISSED if chosen.counts.missed else None,
            criterion=chosen.criterion_id,
            column=(self._by, chosen.label) if self._by else None,
        )
        session = self.project.session(chosen.session_id)
        matches = await self.app.in_thread(session.search.find, only)
        self.app.push_screen(GradingScreen(session, only=matches))

    @Key("earlier", "left", "The point before", "earlier", value=-1)
    @Key("later", "right", "The point after", "later", value=1)
    def action_column(self, step: int) -> None:
        if step > 0 or self.rows.at:
            self.rows.back = max(0, self.rows.back - step)
        self.rows.redraw()

    @Key("resume", "ctrl+r", "Judge what the newest session lacks", "judge")
    async def action_resume_or_choose(self) -> None:
        if self.session.settings.judges or self.session.settings.live_models:
            self.session.runs.carry_on()
        else:
            await judge(self, "")

    @Key("search", "slash", "Choose what a point is: a session, a week or a column's value", "by")
    async def action_split(self) -> None:
        async def split(chosen: str) -> None:
            by = chosen or None
            trends = await self.app.in_thread(self._read, by)
            self._by, self.rows.back = by, 0
            self._show(trends)
            if self.is_behind:  # or a reading under the old split could be the last one shown
                self.reload()

        columns = dict.fromkeys(
            [WEEK, "model", *await self.app.in_thread(self.session.search.columns)]
        )
        options = [Option("", "session"), *(Option(name, name) for name in columns)]
        self.ask(Picker("A point for each", options), split)

    @Key("export", "E", "Export the trends as HTML", "export")
    def action_export(self) -> None:
        async def write(path: Path) -> None:
            trends = await self.app.in_thread(self._read, self._by)
            await asyncio.to_thread(self.project.trends.export, trends, path, confirmed=True)
            self.tell(f"Exported to {path}")

        ask_for_path(self, TextDialog("Export to", "A report with charts.", "trends.html"), write)
