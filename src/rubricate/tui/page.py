"""The base of every full screen, and the app as a screen sees it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.screen import Screen
from textual.timer import Timer
from textual.worker import get_current_worker

from rubricate.core.errors import NotSaved, UserError
from rubricate.core.text import counted
from rubricate.project.project import Project
from rubricate.render.lines import Line, paragraph, spread
from rubricate.tui import keys
from rubricate.tui.collecting import IdleCollector
from rubricate.tui.keys import NO_KEY, Key, KeyedScreen
from rubricate.tui.typing_ahead import InputQueue
from rubricate.tui.widgets.base import Lines, Scroller
from rubricate.tui.widgets.key_bar import KeyBar
from rubricate.tui.widgets.rows import Rows

if TYPE_CHECKING:
    from rubricate.core.records import Answer, Result
    from rubricate.grading.graded import Graded
    from rubricate.project.chat import Chat
    from rubricate.project.session import Job, Session
    from rubricate.runs.events import Event
    from rubricate.tui.widgets.text_view import TextView

P = ParamSpec("P")
T = TypeVar("T")

UNNOTICED_SECONDS = 0.06
"""Work that takes longer says that it is going on."""
_MESSAGE_SECONDS = 8
_WAITING = "Waiting for another program to finish writing to the database…"
_ONLY_LOOKING = ("move", "page(", "column(", "side", "back", "app.", "show(")
"""How the actions start that do nothing to the selected row."""


class Page(KeyedScreen, shared_keys=[keys.HELP, keys.QUIT]):
    app: "PageApp"

    def __init__(self) -> None:
        super().__init__()
        self.top = Lines(id="top")
        self.banner = Lines(id="banner")
        self.key_bar = KeyBar()
        self.message = ""
        self.caution = ""
        """It stays above any message until the first key, so that no notice can replace it."""
        self._message = Lines(id="message")
        self._expiry: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self.top
        yield self.banner
        yield from self.body()
        yield self.key_bar
        yield self._message

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def title_row(self, width: int) -> Line:
        raise NotImplementedError

    def results_in_view(self) -> "list[Result]":
        """Give the conversations that text can be copied from, whose secrets are then masked."""
        return []

    def on_mount(self) -> None:
        self.top.show(lambda width: [self.title_row(width)])
        self.set_interval(0.5, self._notice_waiting)
        if not self.message:  # one may have been told already
            self._show_message()

    async def on_event(self, event: events.Event) -> None:
        """A refusal in any handler is a message, as it is in an action."""
        await self.app.attempt(super().on_event(event))

    def _notice_waiting(self) -> None:
        waiting = self.app.project.is_waiting()
        if waiting != (self.message == _WAITING):
            self.tell(_WAITING) if waiting else self.hush()

    def before_action(self, action: str) -> None:
        """Raise if the screen no longer holds what the person pressed the key for."""
        if not action.startswith(_ONLY_LOOKING) and any(rows.lost for rows in self.query(Rows)):
            raise NotSaved(
                "What you had selected has left the list, so nothing was done. Choose a row again."
            )

    def tell(self, text: str, *, failure: bool = False, lasting: bool = False) -> None:
        """Say something above the key bar. A failure or a lasting one stays until the next key."""
        self.hush()
        self.message = text
        shown, role = (f"! {text}", "miss bold") if failure else (text, "")
        self._show_message(shown, role)
        if not (failure or lasting):
            self._expiry = self.set_timer(_MESSAGE_SECONDS, self.hush)

    def hush(self) -> None:
        if self._expiry:
            self._expiry.stop()
        self.message = ""
        self._show_message()

    def _show_message(self, text: str = "", role: str = "") -> None:
        said = [each for each in ((self.caution, "warn"), (text, role)) if each[0]]
        self._message.display = bool(said)
        if said:
            self._message.show(
                lambda width: [line for each in said for line in paragraph(*each, width, most=5)]
            )
            self._message.refresh(layout=True)

    def ask(self, dialog: Screen[T | None], then: Callable[[T], object]) -> None:
        """Open a dialog, and act on its answer unless it is cancelled."""

        async def answered(answer: T | None) -> None:
            if answer is not None:
                await call(then, answer)

        self.app.push_screen(dialog, lambda answer: self.app.attempt(answered(answer)))

    def begin(self, work: Callable[[], Awaitable[object]], *, exclusive: bool = False) -> None:
        """Start work that opens dialogs. Keys wait for each, and leaving the screen stops it."""

        async def ask() -> None:
            try:
                await work()
            except UserError as error:
                # Text that was typed for a dialog must not be taken for commands.
                self.app.refuse(error, drop_keys=get_current_worker() in self.app.inputs.askers)

        self.app.inputs.askers.add(self.run_worker(ask, group="dialogs", exclusive=exclusive))

    def key_table(self) -> dict[str, tuple[list[str], Binding]]:
        """Give each action by its id, with the names of its keys as they now are."""
        declared = {b.id: b for b in self.BINDINGS if isinstance(b, Binding) and b.id}
        remapped = self.app.project.config.keys
        taken = {key for name in remapped if name in declared for key in remapped[name].split(",")}

        def names(name: str, binding: Binding) -> list[str]:
            free = (key for key in binding.key.split(",") if key not in taken)
            bound = remapped[name].split(",") if name in remapped else free
            real = (key.strip() for key in bound if not key.startswith(NO_KEY))
            return [self.app.get_key_display(Binding(key, "")) for key in real]

        return {name: (names(name, binding), binding) for name, binding in declared.items()}

    def key_for(self, name: str) -> str:
        """Name the key for an action, or else the palette's."""
        return next(iter(self.key_table()[name][0]), "^p")

    async def action_do(self, name: str) -> None:
        """Run an action by its id, if this screen has it."""
        if found := self.key_table().get(name):
            await self.app.run_action(found[1].action, self)

    async def on_text_view_text_selected(self, event: "TextView.TextSelected") -> None:
        await self.app.attempt(self.app.copy(event.text, "Selection"))

    @Key("next", "j,down", "Next", value=1)
    @Key("previous", "k,up", "Previous", value=-1)
    def action_move(self, step: int) -> Awaitable[None] | None:
        for view in self.query(Scroller):
            view.scroll_lines(step)
        return None

    @Key("page-down", "pagedown", "Scroll down", value=1)
    @Key("page-up", "pageup", "Scroll up", value=-1)
    def action_page(self, step: int) -> None:
        for view in self.query(Scroller):
            view.scroll_pages(step)

    @Key("back", "escape", "Go back", "back")
    def action_back(self) -> None:
        self.app.go_back()


class ListPage(Page):
    """A screen whose keys and clicks move the cursor of one list."""

    rows: Rows
    OPENS_AT_FIRST_CLICK = False

    def body(self) -> ComposeResult:
        yield self.rows

    def select_row(self, index: int) -> None:
        self.rows.select(index)

    def action_move(self, step: int) -> None:
        self.select_row(self.rows.cursor + step)

    def action_page(self, step: int) -> None:
        self.action_move(step * max(1, self.rows.count_in_view - 1))

    async def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self.select_row(event.index)
        if event.again or self.OPENS_AT_FIRST_CLICK:
            await self.app.run_action("open", self)


async def call(function: Callable[[T], object], argument: T) -> None:
    """Call a function that may or may not be async."""
    if isawaitable(outcome := function(argument)):
        await outcome


def titled(title: str, width: int, aside: str = "esc goes back") -> Line:
    return spread([(title, "bold")], [(aside, "muted")], width)


class PageApp(App[None]):
    """The app as its screens see it. It knows none of them, so no import runs in a circle."""

    def __init__(self, project: Project) -> None:
        self._escape: asyncio.Future[float] | None = None
        super().__init__()
        self.project = project
        self.is_waiting = False
        """Whether a key's work is taking long, and the screen says so."""
        project.listener = self.relay
        self.inputs = InputQueue(self, self._take_input)
        self._collector = IdleCollector()

    def on_ready(self) -> None:
        self.set_interval(2, self._collector.collect_if_idle)

    def post_message(self, message: Message) -> bool:
        """While a key's work goes on the app takes no message, so Escape is caught on its way."""
        is_escape = isinstance(message, events.Key) and message.key == "escape"
        if is_escape and self._escape and not self._escape.done():
            self._escape.set_result(message.time)
            return True
        return super().post_message(message)

    async def in_thread(self, read: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Do a key's reading off the loop. Later keys wait for it, and Escape gives it up."""
        task = asyncio.create_task(asyncio.to_thread(read, *args, **kwargs))
        given_up = asyncio.get_running_loop().create_future()
        try:
            await self._show_until([task, given_up], "Reading… {:.0f} s. Esc stops.", given_up)
        finally:
            task.cancel()
        if given_up.done():
            # Keys that were typed ahead were meant for the screen that will now not open.
            self.inputs.drop_until(given_up.result())
            raise UserError("Stopped reading.")
        return task.result()

    async def saving(self, write: Awaitable[T]) -> T:
        """Wait for a write that may take a second or two, and so is not worth stopping."""
        await self._show_until([task := asyncio.ensure_future(write)], "Saving… {:.0f} s")
        return task.result()

    async def _show_until(
        self,
        ends: list[asyncio.Future[Any]],
        sign: str,
        escape: asyncio.Future[float] | None = None,
    ) -> None:
        """Wait for the first of `ends`, showing the seconds once they would be noticed."""
        began, said = time.monotonic(), None
        wait = partial(asyncio.wait, ends, return_when=asyncio.FIRST_COMPLETED)
        if (await wait(timeout=UNNOTICED_SECONDS))[0]:
            return
        page, self.is_waiting, self._escape = self.page, True, escape
        try:
            while not any(end.done() for end in ends):
                if page and page.message != _WAITING:
                    page.tell(said := f"◐ {sign.format(time.monotonic() - began)}", lasting=True)
                await wait(timeout=1)
        finally:
            self.is_waiting, self._escape = False, None
            if page and page.message == said:
                page.hush()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            self.inputs.put(event)
        else:
            await super().on_event(event)

    async def _take_input(self, event: events.Event) -> None:
        self._collector.last_input = time.monotonic()
        if isinstance(event, events.Key) and (page := self.page):
            page.caution = ""
            page.hush()
        await super().on_event(event)

    def open_session(self, session: "Session", job: "Job | None" = None) -> None:
        raise NotImplementedError

    async def show_view(self, view: str, session: "Session") -> None:
        raise NotImplementedError

    def open_chat(self, chat: "Chat") -> None:
        raise NotImplementedError

    def open_answer(self, graded: "Graded", answer: "Answer") -> None:
        raise NotImplementedError

    def go_back(self) -> None:
        raise NotImplementedError

    def go_home(self) -> None:
        raise NotImplementedError

    @property
    def page(self) -> Page | None:
        """Give the full screen in view, beneath any dialog."""
        return next((s for s in reversed(self.screen_stack) if isinstance(s, Page)), None)

    def tell(self, text: str, *, failure: bool = False) -> None:
        if page := self.page:
            page.call_next(page.tell, text, failure=failure)

    async def attempt(self, work: Awaitable[Any]) -> None:
        """Show a failure that the person can act on as a message."""
        try:
            await work
        except UserError as error:
            self.refuse(error)

    def refuse(self, error: UserError, *, drop_keys: bool = False) -> None:
        """Keys that were typed behind an unsaved verdict would land on the wrong criteria."""
        dropped = self.inputs.drop_all() if drop_keys or isinstance(error, NotSaved) else 0
        aside = f" Ignored {counted(dropped, 'key')} typed after it." if dropped else ""
        self.tell(f"{error}{aside}", failure=True)

    @contextmanager
    def keys_go_on(self) -> Iterator[None]:
        """Let keys through during a long wait in work that `Page.begin` started."""
        self.inputs.askers.discard(worker := get_current_worker())
        yield
        self.inputs.askers.add(worker)

    async def run_action(
        self, action: Any, default_namespace: Any = None, namespaces: Any = None
    ) -> bool:
        try:
            if isinstance(default_namespace, Page):
                default_namespace.before_action(action)
            return await super().run_action(action, default_namespace, namespaces)
        except UserError as error:
            self.refuse(error)
            return True

    def relay(self, event: "Event") -> None:
        """Tell the person what a job has to say."""
        from rubricate.render.blocks import download_line
        from rubricate.runs.events import Crashed, Downloading, Notice

        if isinstance(event, Notice):
            self.tell(event.text, failure=event.failure)
        elif isinstance(event, Downloading):
            self.tell(download_line(event.model, event.done, event.total))
        elif isinstance(event, Crashed):
            self.call_next(_raise, event.error)  # where Textual reports it

    async def jobs_done(self) -> None:
        for session in list(self.project.opened.values()):
            await session.jobs_done()

    async def copy(self, text: str, what: str) -> None:
        from rubricate.host.clipboard import copy
        from rubricate.masking.results import secrets_of

        pages = (screen for screen in self.screen_stack if isinstance(screen, Page))
        in_view = [result for page in pages for result in page.results_in_view()]

        def mask_and_copy() -> str:
            masked = secrets_of(self.project.masking(), *in_view).mask(text)
            return copy(masked, self._driver.write if self._driver else None)

        outcome = await asyncio.to_thread(mask_and_copy)
        self.tell(f"{what}: {outcome[0].lower()}{outcome[1:]}")


def _raise(error: BaseException) -> None:
    raise error
