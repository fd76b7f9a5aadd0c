"""A screen that shows one session, keeps up with its jobs, and records the person's word."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from textual.app import ComposeResult

from rubricate.core.errors import UserError
from rubricate.project.session import Session
from rubricate.render.lines import Line, Piece, paragraph, spread
from rubricate.runs.events import Changed, Event, Streamed
from rubricate.runs.marks import Change
from rubricate.tui.keys import Key
from rubricate.tui.page import Page
from rubricate.tui.widgets.key_bar import TabBar

T = TypeVar("T")

FRAME_SECONDS = 1 / 20
_DELETED = "Another program has deleted the session that was open."


class SessionPage(Page):
    VIEW = "answers"
    """The view that the tabs mark while this screen is open."""
    IS_DETAIL = False
    """Whether it was opened from that view, whose key then leads back there."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.project = session, session.project
        self._undoable: list[tuple[Change, Callable[[], None]]] = []
        self._stale = self._working = False
        self._reading: tuple[Callable[[], Any], Callable[[Any], None]] | None = None
        self._frame: asyncio.TimerHandle | None = None
        self._revision = self.project.revision()

    def compose(self) -> ComposeResult:
        yield TabBar(self.VIEW)
        yield from super().compose()

    @property
    def busy_sign(self) -> Piece:
        return "◐ " if self.session.busy else "", "accent"

    @property
    def is_behind(self) -> bool:
        """Say whether a frame or some slow reading is still to come."""
        return self._frame is not None or self._working

    @property
    def can_undo(self) -> bool:
        return bool(self._undoable)

    def title_row(self, width: int) -> Line:
        return self.title_beside("", width)

    def title_beside(self, state: str, width: int) -> Line:
        return spread([(self.session.title, "bold")], [self.busy_sign, (state, "muted")], width)

    def is_view(self, view: str, session: Session) -> bool:
        return view == self.VIEW and session is self.session and not self.IS_DETAIL

    def reload(self) -> None:
        """Read again what is on screen, and draw it."""
        raise NotImplementedError

    def watches(self, result_id: str) -> bool:
        """Say whether this result's stream is on screen."""
        return False

    def show_stream(self) -> None:
        """Draw what a watched stream has gained."""

    def on_mount(self) -> None:
        self.session.listeners.append(self._hear)
        self.set_interval(1, self._notice_other_processes)
        self.set_interval(1, self._show_waits)

    def on_unmount(self) -> None:
        self.session.listeners.remove(self._hear)
        if self._frame:
            self._frame.cancel()

    def on_screen_resume(self) -> None:
        self.reload()

    def _hear(self, event: Event) -> None:
        """Events come for every chunk, so they only ask for the next frame."""
        if isinstance(event, Changed):
            self._stale = True
        elif not (isinstance(event, Streamed) and self.watches(event.result_id)):
            return
        if self._frame is None:
            loop = asyncio.get_running_loop()
            self._frame = loop.call_later(FRAME_SECONDS, self.call_next, self._draw_frame)

    def _draw_frame(self) -> None:
        stale, self._stale, self._frame = self._stale, False, None
        if not self.is_current:
            return
        try:
            self.reload() if stale else self.show_stream()
        except UserError as error:
            self.tell(str(error), failure=True)

    def _notice_other_processes(self) -> None:
        if (revision := self.project.revision()) != self._revision:
            self._revision = revision
            if self.session.exists():
                self._hear(Changed(None))
            elif self in self.app.screen_stack:
                self.app.go_home()
                self.app.tell(_DELETED, failure=True)

    def before_action(self, action: str) -> None:
        if not self.session.exists():
            raise UserError(_DELETED)
        super().before_action(action)

    def _show_waits(self) -> None:
        """Show a row under the title for each server whose calls are held back."""
        texts = [str(wait) for wait in self.session.waits.values()]
        if texts or self.banner.display:
            self.banner.display = bool(texts)
            self.banner.show(lambda width: paragraph("\n".join(texts), "warn", width, most=4))

    def in_background(self, work: Callable[[], T], then: Callable[[T], None]) -> None:
        """Do slow reading off the loop. Of what is asked meanwhile, the last runs afterwards."""

        async def run() -> None:
            try:
                while self._reading:
                    (read, show), self._reading = self._reading, None
                    show(await asyncio.to_thread(read))
            finally:
                self._working = False

        self._reading = work, then
        if not self._working:
            self._working = True
            self.run_worker(self.app.attempt(run()))

    def remember(self, change: Change | None, go_back: Callable[[], None]) -> None:
        """Keep a stored change for undo, with the way back to where it was made."""
        if change and not any(change is kept for kept, _ in self._undoable[-1:]):
            self._undoable.append((change, go_back))

    async def action_undo(self) -> None:
        if not self._undoable:
            self.tell("Nothing to undo.")
            return
        change, go_back = self._undoable[-1]
        await self.app.saving(change.undo(self.project))
        self._undoable.pop()
        go_back()
        self.reload()

    def action_resume(self) -> None:
        self.session.runs.carry_on()

    @Key("answers", "A", "Answers: read and grade them", value="answers")
    @Key("vote", "v", "Vote on pairs of answers, blind", value="vote")
    @Key("criteria", "F", "Failures: the criteria, worst first", value="criteria")
    @Key("notes", "N", "List the notes, and group them", value="notes")
    @Key("findings", "f", "Show the fix prompts, to copy or verify", value="findings")
    @Key("calibration", "J", "Judge: how far to trust it", value="calibration")
    @Key("audit", "B", "Blind audit: measure the judge and the true pass rate", value="audit")
    @Key("workbench", "O", "Workbench: make a judge better", value="workbench")
    @Key("summary", "R", "Results: the scores, and the ranking by votes", value="summary")
    @Key("compare", "M", "Compare the models, test by test", value="compare")
    @Key("history", "h", "Follow the failures from session to session", value="history")
    async def action_show(self, view: str) -> None:
        await self.app.show_view(view, self.session)
