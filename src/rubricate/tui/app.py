"""The app: its theme, its keys, and the way from one feature's screens to another's."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from rubricate.core.errors import UserError, near_miss
from rubricate.core.sessions import Kind
from rubricate.host.files import bundled
from rubricate.project.project import Project
from rubricate.tui.page import Page, PageApp
from rubricate.tui.palette import DARK, LIGHT
from rubricate.tui.screens.home import HomeScreen
from rubricate.tui.widths import measure_as_terminals_do

if TYPE_CHECKING:
    from rubricate.core.records import Answer
    from rubricate.grading.graded import Graded
    from rubricate.project.chat import Chat
    from rubricate.project.session import Job, Session
    from rubricate.runs.bill import Bill
    from rubricate.tui.tour import Tour

Opening = Callable[["Rubricate"], object]


class Rubricate(PageApp):
    TITLE = "Rubricate"
    CSS_PATH = bundled("styles") / "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, project: Project, opening: Opening | None = None) -> None:
        """`opening` is what to show in place of the home screen."""
        super().__init__(project)
        measure_as_terminals_do()
        project.approve = self._approve
        project.tell = self._tell_from_any_thread
        self._opening = opening
        self._tour: Tour | None = None
        if project.config.keys:
            from rubricate.tui.keymap import check_keymap

            check_keymap(project.config.keys)
        self._choose_theme(project.config.theme or "dark")

    def _choose_theme(self, name: str) -> None:
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        name = {"dark": DARK.name, "light": LIGHT.name}.get(name, name)
        if name not in self.available_themes:
            hint = near_miss(name, ["dark", "light", *self.available_themes])
            raise UserError(f"config.toml: theme: there is no theme '{name}'.{hint}")
        self.theme = name

    async def on_mount(self) -> None:
        if self.project.config.keys:
            self.set_keymap(dict(self.project.config.keys))
        if self._opening:
            self._opening(self)
        else:
            self.push_screen(HomeScreen())

    async def on_unmount(self) -> None:
        await asyncio.gather(*(session.aclose() for session in self.project.opened.values()))
        self.project.approve = None

    def _tell_from_any_thread(self, text: str) -> None:
        self.call_later(self.tell, text)

    async def _approve(self, bill: "Bill") -> int:
        from rubricate.tui.screens.bill import approve

        return await approve(self, bill)

    def action_command_palette(self) -> None:
        from rubricate.tui.screens.dialogs import Option, Picker

        if not isinstance(page := self.screen, Page):
            return
        options = [Option(b.action, b.tooltip, f"Key: {shown}") for shown, b in page.key_table()]
        options.append(Option("app.toggle_dark", "Switch between light and dark"))
        page.ask(Picker("Commands", options), lambda action: self.run_action(action, page))

    def action_toggle_dark(self) -> None:
        self.theme = (LIGHT if self.current_theme.dark else DARK).name

    def go_back(self) -> None:
        if len(self.screen_stack) > 2:
            self.pop_screen()
        elif not isinstance(self.screen, HomeScreen):
            self.switch_screen(HomeScreen())

    def go_home(self) -> None:
        while not isinstance(self.screen, HomeScreen):
            self.go_back()

    def open_session(self, session: "Session", job: "Job | None" = None) -> None:
        from rubricate.runs.report import cautions

        self.push_screen(_first_screen(session))
        notes = cautions(session.info)
        if not (job or session.busy) and session.runs.is_unfinished():
            notes.append("This session is unfinished. R carries on.")
        if notes:
            self.tell(" ".join(notes))
        if job:
            session.start(job)
        if job and session.settings.sample:
            self._start_tour(session)

    def open_trends(self, by: str | None = None) -> None:
        """Open on the named project's trends, or on Home while it has nothing to follow."""
        from rubricate.tui.screens.trends import TrendsScreen

        newest = self.project.trends.newest()
        self.push_screen(TrendsScreen(self.project.open(newest), by) if newest else HomeScreen())

    def open_chat(self, chat: "Chat") -> None:
        from rubricate.tui.screens.chat import ChatScreen

        self.push_screen(ChatScreen(chat))

    def open_answer(self, graded: "Graded", answer: "Answer") -> None:
        from rubricate.tui.screens.grading import GradingScreen
        from rubricate.tui.widgets.browser import Selection

        session = self.project.session(graded.result.session_id)
        self.push_screen(GradingScreen(session, Selection(graded.result.id, answer.turn)))

    def _start_tour(self, session: "Session") -> None:
        from rubricate.tui.tour import Tour

        self._tour = self._tour or Tour(self)
        self._tour.begin(session)

    async def copy(self, text: str, what: str) -> None:
        await super().copy(text, what)
        if self._tour:
            self._tour.copied = text

    @property
    def _session(self) -> "Session":
        from rubricate.tui.session_page import SessionPage

        page = self.page
        assert isinstance(page, SessionPage | HomeScreen), (
            "only a session's screens have these keys"
        )
        return page.session

    def action_help(self) -> None:
        from rubricate.tui.screens.reading import help_screen

        if page := self.page:
            self.push_screen(help_screen(page))

    def action_export(self) -> None:
        from rubricate.tui.screens.export import ask_where

        if page := self.page:
            ask_where(page, self._session)

    async def action_notes(self) -> None:
        from rubricate.tui.screens.notes import NotesScreen

        stored = await self.in_thread(self._session.notes.stored)
        self.push_screen(NotesScreen(self._session, stored))

    async def action_criteria(self) -> None:
        from rubricate.tui.screens.criteria import CriteriaScreen

        listed = await self.in_thread(self._session.criteria.rates)
        self.push_screen(CriteriaScreen(self._session, listed))

    async def action_vote(self) -> None:
        from rubricate.tui.screens.arena import ArenaScreen

        session = self._session
        draws = await self.in_thread(session.arena.draws)
        self.push_screen(ArenaScreen(session, await self.in_thread(draws, -1, 1), draws))

    async def action_leaderboard(self) -> None:
        from rubricate.project.leaderboard import leaderboard
        from rubricate.tui.screens.leaderboard import LeaderboardScreen

        is_sample = not isinstance(self.page, HomeScreen) and self._session.settings.sample
        named = [self._session.id] if is_sample else []
        self.push_screen(LeaderboardScreen(await self.in_thread(leaderboard, self.project, named)))

    def action_workbench(self) -> None:
        from rubricate.tui.screens.workbench import WorkbenchScreen

        self._session.judges.require_tunable()
        self.push_screen(WorkbenchScreen(self._session))

    def action_calibration(self) -> None:
        from rubricate.tui.screens.calibration import CalibrationScreen

        self.push_screen(CalibrationScreen(self._session))

    async def action_audit(self) -> None:
        from rubricate.tui.screens.audit import AuditScreen

        session = self._session
        audit = await self.in_thread(session.audit.open)
        self.push_screen(AuditScreen(session, audit))


def _first_screen(session: "Session") -> Page:
    """Import a screen only when it is opened, which keeps the start quick."""
    match session.info.kind:
        case Kind.SCORECARDS:
            from rubricate.tui.screens.scorecard_overview import ScorecardOverview

            return ScorecardOverview(session)
        case Kind.REVIEW:
            from rubricate.tui.screens.findings import FindingsScreen

            return FindingsScreen(session)
        case _:
            from rubricate.tui.screens.grading import GradingScreen

            return GradingScreen(session)
