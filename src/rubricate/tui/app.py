"""The app: its theme, its keys, and the way from one feature's screens to another's."""

import asyncio
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from rubricate.core.errors import UserError, near_miss
from rubricate.host.files import bundled
from rubricate.project.project import Project
from rubricate.tui.keymap import MERGED, check_keymap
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
_FIRST_FRAME_SECONDS = 0.2


def _preload() -> None:
    """Load the code that opening a session needs, while the person reads the home screen."""
    for module in ("project.runs", "runs.report", "tui.screens.grading"):
        import_module(f"rubricate.{module}")
    from rubricate.render.markdown import render_markdown

    render_markdown("```python\npass\n```")  # the parser and the lexers load on first use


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
        check_keymap(project.config.keys)
        self._choose_theme(project.config.theme or "dark")

    def _choose_theme(self, name: str) -> None:
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        name = {"dark": DARK.name, "light": LIGHT.name}.get(name, name)
        if name not in self.available_themes:
            hint = near_miss(name, ["dark", "light", *self.available_themes])
            raise UserError(f"config.toml: theme: there is no theme '{name}'.{hint}")
        if name == DARK.name:  # assigning it would have every style sheet parsed twice
            self.set_reactive(App.theme, name)
            self.stylesheet.set_variables(self.get_css_variables())
        else:
            self.theme = name

    async def on_mount(self) -> None:
        if remapped := self.project.config.keys:
            self.set_keymap(dict(remapped))
        for name in MERGED.keys() & remapped.keys():
            self.bind(remapped[name], f"screen.do({MERGED[name]!r})", show=False)
        if self._opening:
            self._opening(self)
        else:
            self.push_screen(HomeScreen())

    def on_ready(self) -> None:
        self.set_timer(_FIRST_FRAME_SECONDS, lambda: self.run_worker(_preload, thread=True))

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
        options = [
            Option(binding.action, binding.tooltip, f"Key: {' '.join(keys)}" if keys else "")
            for keys, binding in page.key_table().values()
        ]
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
        from rubricate.tui.places import first_screen

        page = first_screen(session)
        page.caution = " ".join(cautions(session.info))
        self.push_screen(page)
        if not (job or session.busy) and session.runs.is_unfinished():
            self.tell("This session is unfinished. ctrl+r carries on.")
        if job:
            session.start(job)
        if job and session.settings.sample:
            from rubricate.tui.tour import Tour

            self._tour = Tour(self, session)

    async def show_view(self, view: str, session: "Session") -> None:
        """Go back to the view if it is open, so that it keeps its place, or else open it."""
        from rubricate.tui.places import screen_for
        from rubricate.tui.session_page import SessionPage

        for page in reversed(self.screen_stack):
            if isinstance(page, SessionPage) and page.is_view(view, session):
                while self.screen is not page:
                    self.pop_screen()
                return
        self.push_screen(await screen_for(self, view, session))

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

    async def copy(self, text: str, what: str) -> None:
        await super().copy(text, what)
        if self._tour:
            self._tour.copied = text

    def action_help(self) -> None:
        from rubricate.tui.screens.reading import HelpScreen

        if page := self.page:
            self.push_screen(HelpScreen(page))

    def action_export(self) -> None:
        from rubricate.tui.screens.export import ask_where
        from rubricate.tui.session_page import SessionPage

        if isinstance(page := self.page, SessionPage | HomeScreen):
            ask_where(page, page.session)
