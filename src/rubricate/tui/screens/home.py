"""Past sessions, and the ways to start one."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import Listing
from rubricate.core.text import counted
from rubricate.render import names
from rubricate.render.lines import Line, cropped, paragraph, spread
from rubricate.render.names import matches
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage
from rubricate.tui.widgets.rows import Divider, Rows, pointer

if TYPE_CHECKING:
    from rubricate.project.session import Session

_STARTS = (
    ("try_prompt", "Try models", "ask several at once, vote, and see them ranked"),
    ("import", "Look at my app's logs", "name what goes wrong, and get a fix prompt"),
    ("check_judge", "Check a judge", "hold its verdicts against yours or an expert's"),
    ("demo", "Take a tour", "each of these on a sample, with no model needed"),
)
_SESSION_KEYS = ("run-again", "history", "rename", "delete", "add", "export", "select")


class HomeScreen(ListPage, shared_keys=[keys.EXPORT]):
    OPENS_AT_FIRST_CLICK = True

    def __init__(self) -> None:
        super().__init__()
        self.rows = Rows()
        self.sought = ""
        self._all: list[Listing] = []
        self._sessions: list[Listing] = []
        self._shown_state: object = None
        self._chosen: list[str] = []

    def title_row(self, width: int) -> Line:
        tagline = ("  find out where language models go wrong", "muted")
        return spread([("Rubricate", "bold"), tagline], [], width)

    def on_mount(self) -> None:
        self.set_interval(1, self._notice_changes)

    def on_screen_resume(self) -> None:
        self.reload()

    def _notice_changes(self) -> None:
        if self.is_active and self._state() != self._shown_state:
            self.reload()

    def _state(self) -> object:
        running = [session.busy for session in self.app.project.opened.values()]
        return self.app.project.revision(), running

    def reload(self, cursor: int | None = None) -> None:
        """The cursor stays on its session. It goes to one that has just been started here."""
        first, self._shown_state = self._shown_state is None, self._state()
        known = {listing.id for listing in self._all}
        self._all = self.app.project.listings()
        self._chosen = [each for each in self._chosen if any(s.id == each for s in self._all)]
        newest = self._all[0].id if self._all else None
        if newest and newest not in known and (first or newest in self.app.project.opened):
            self.sought, cursor = "", len(_STARTS)
        self._sessions = [each for each in self._all if matches(each, self.sought)]
        ids = [*(action for action, *_ in _STARTS), *(listing.id for listing in self._sessions)]
        self.rows.show(len(ids), self._draw, cursor, ids=ids)
        count = counted(len(self._all), "session")
        title = f"Home: {self.sought}" if self.sought else "Home"
        self.rows.set_titles(title, f"{len(self._sessions):,} of {count}" if self.sought else count)
        self._offer_keys()

    def _search(self, text: str) -> None:
        if text and not any(matches(listing, text) for listing in self._all):
            raise UserError(f"No session matches “{text}”.")
        self.sought = text
        self.reload(len(_STARTS))

    def _offer_keys(self) -> None:
        on_session = self.rows.cursor >= len(_STARTS)
        self.key_bar.offer(
            {
                "open": True,
                "compare": bool(self._chosen),
                "search": bool(self._all),
                "summary": any(len(each.by_model) > 1 for each in self._all),
                **dict.fromkeys(_SESSION_KEYS, on_session),
                "back": bool(self.sought),
            }
        )

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        if index < len(_STARTS):
            _, label, note = _STARTS[index]
            return [cropped([pointer(selected), (f"{label:<23}", "bold"), (note, "muted")], width)]
        listing = self._sessions[index - len(_STARTS)]
        session = self.app.project.opened.get(listing.id)
        running = "◐ running · " if session and session.busy else ""
        tick = ("✓ " if listing.id in self._chosen else "", "accent bold")
        state = f"{running}{names.state(listing)}"
        models = "" if names.standings(listing) else names.models(listing)
        name = [pointer(selected), tick, (listing.title, "bold"), (f"  {models}", "")]
        when = [(f"{names.started(listing)}  {short(listing.id)}", "muted")]
        return [
            Divider(),
            spread(name, when, width),
            *paragraph(state, "muted", width, "  ", most=3),
        ]

    @property
    def listing(self) -> Listing:
        if self.rows.cursor < len(_STARTS):
            raise UserError("Move to a session first." if self._all else "There is no session yet.")
        return self._sessions[self.rows.cursor - len(_STARTS)]

    @property
    def session(self) -> "Session":
        return self.app.project.session(self.listing.id)

    def action_back(self) -> None:
        self.sought = ""
        self.reload()

    def select_row(self, index: int) -> None:
        self.rows.select(index)
        self._offer_keys()

    @Key("open", "enter", "Open this", "open")
    async def action_open(self) -> None:
        if self.rows.cursor >= len(_STARTS):
            self.app.open_session(self.session)
        else:
            await self.app.run_action(_STARTS[self.rows.cursor][0], self)

    @Key("resume", "ctrl+r", "Finish what is missing or failed")
    def action_resume(self) -> None:
        self.app.open_session(session := self.session)
        session.runs.carry_on()

    @Key("new-session", "ctrl+n", "Run a test suite", "run a suite")
    def action_new_session(self) -> None:
        from rubricate.tui.screens.new_session import NewSessionScreen

        self.app.push_screen(NewSessionScreen())

    @Key("demo", "", "Take a tour of the sample session")
    async def action_demo(self) -> None:
        from rubricate.project.runs import finish

        demo = await self.app.saving(asyncio.to_thread(self.app.project.start.demo, paced=True))
        self.app.open_session(demo, finish)

    @Key("import", "i", "Import answers from a file or a folder", "import")
    def action_import(self) -> None:
        from rubricate.tui.screens.importing import ask_for_path

        ask_for_path(self)

    def action_check_judge(self) -> None:
        from rubricate.tui.screens.dialogs import Option, Picker

        async def chosen(value: str) -> None:
            if value in self.key_table():
                await self.action_do(value)
            else:
                await self.app.show_view("calibration", self.app.project.session(value))

        options = [
            *(Option(s.id, s.title, names.started(s)) for s in self._all if s.judges),
            Option("import", "Answers in a file…", "with your own labels, if you have them"),
            Option("new-session", "A new run of a suite…", "with a model and a judge"),
        ]
        self.ask(Picker("Check a judge on which answers?", options), chosen)

    @Key("try-prompt", "T", "Chat with one model or several", "chat")
    def action_try_prompt(self) -> None:
        from rubricate.tui.screens.new_session import NewSessionScreen

        self.app.push_screen(NewSessionScreen(chat=True))

    @Key("select", "space", "Select sessions to compare", "select")
    def action_select(self) -> None:
        selected = self.listing.id
        others = [each for each in self._chosen if each != selected]
        self._chosen = others if selected in self._chosen else [*others, selected]
        self.rows.redraw()
        self._offer_keys()

    @Key("compare", "M", "Compare the selected sessions' models", "compare")
    def action_compare(self) -> None:
        from rubricate.tui.screens.matrix import MatrixScreen

        ticked = [self.app.project.session(each) for each in self._chosen]
        self.app.push_screen(MatrixScreen(ticked or [self.session]))

    @Key("search", "slash", "Search the sessions", "search")
    def action_search(self) -> None:
        from rubricate.tui.screens.dialogs import TextDialog

        explanation = "By title, model, judge, date or id. Leave it empty to show them all."
        self.ask(TextDialog("Search the sessions", explanation, self.sought), self._search)

    @Key("run-again", "r", "Run its suite again, as a new session", "rerun")
    def action_run_again(self) -> None:
        from rubricate.project.runs import finish
        from rubricate.runs.start import open_suite
        from rubricate.tui.screens.dialogs import Option, Picker
        from rubricate.tui.screens.progress import with_progress

        session, listing = self.session, self.listing
        if not session.settings.live_models or not session.info.has_criteria:
            raise UserError(
                "No live model answered this session, so there is nothing to run again."
            )
        path = session.settings.own_path

        def store(source: str, progress: Callable[[float], None]) -> "Session":
            edited = open_suite(path) if path and source == "file" else None
            return session.history.run_again(edited, progress)

        async def start(source: str) -> None:
            work = partial(asyncio.to_thread, partial(store, source))
            await with_progress(self, "Starting", work, partial(self.app.open_session, job=finish))

        tests = next(iter(listing.by_model.values())).tests // session.settings.repeat
        options = [Option("file", "The suite file as it is now", path)] if path else []
        options.append(
            Option("same", f"The same {counted(tests, 'test')}", "with this session's criteria")
        )
        explanation = f"A new session asks {names.models(listing)} again, with the same judges."
        self.ask(Picker("Run again", options, explanation), start)

    @Key("add", "plus", "Add a model to it", "add a model")
    def action_add_model(self) -> None:
        from rubricate.tui.screens.pickers import choose_model

        app, session = self.app, self.session
        session.runs.require_open_to_models()
        if session.busy:
            raise UserError("This session is still running. Add a model when it has finished.")

        async def choose() -> None:
            if name := await choose_model(app, judge=False):
                app.open_session(session, session.runs.resume([name]))

        self.begin(choose)

    @Key("history", "h", "Follow the failures over its project, or its suite's runs", "trends")
    async def action_history(self) -> None:
        await self.app.show_view("history", self.session)

    @Key("summary", "R", "Results: the scores, and the ranking by votes", "ranking")
    async def action_leaderboard(self) -> None:
        from rubricate.project.leaderboard import newest_ranked

        await self.app.show_view(
            "summary", await self.app.in_thread(newest_ranked, self.app.project)
        )

    @Key("rename", "e", "Rename it", "rename")
    def action_rename(self) -> None:
        from rubricate.tui.screens.dialogs import TextDialog

        session = self.session

        async def store(title: str) -> None:
            await asyncio.to_thread(session.history.rename, title)
            self.reload()

        self.ask(TextDialog("Rename the session", value=session.title), store)

    @Key("delete", "D,delete", "Save an export of it, and delete it", "delete")
    def action_delete(self) -> None:
        from rubricate.tui.screens.dialogs import confirm
        from rubricate.tui.screens.progress import with_progress

        session, listing = self.session, self.listing
        work = partial(asyncio.to_thread, session.history.delete)

        def deleted(way_back: str) -> None:
            self.app.run_worker(self.app.project.opened.pop(session.id, session).aclose())
            self.reload(self.rows.cursor)
            self.tell(f"Deleted. To bring it back: {way_back}", lasting=True)

        explanation = (
            f"{session.title} ({short(session.id)})\n{names.state(listing)}\n"
            "An export is saved first, so you can bring it back."
        )
        delete = partial(with_progress, self, "Saving an export, then deleting", work, deleted)
        confirm(self, "Delete this session?", explanation, "delete it", delete)
