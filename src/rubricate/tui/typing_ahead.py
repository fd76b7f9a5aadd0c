"""Hands the app its keys and clicks one at a time, however they arrived.

Textual sends each key straight to the widget that has the focus. In a burst, that is the widget
that had it before the first key, whatever dialog or screen that key has since opened or closed.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from textual import events
from textual.app import App
from textual.message_pump import MessagePump
from textual.worker import Worker

_POLL_SECONDS = 0.01
_PATIENCE_SECONDS = 0.5
"""Once keys have waited this long for a dialog, Escape gives up the work that leads to it."""


class InputQueue:
    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._waiting: deque[events.Event] = deque()
        self._feeding: asyncio.Task[None] | None = None
        self._settled_on: object = None
        self._dropped_until = 0.0
        self.askers: set[Worker[None]] = set()
        """The workers that open dialogs. Keys wait while one runs with no dialog open."""

    def drop_until(self, moment: float) -> None:
        """Forget what arrived up to an event's `time`, even if it has not been put here yet."""
        self._dropped_until = moment
        self._waiting = deque(event for event in self._waiting if event.time > moment)

    def drop_all(self) -> int:
        """Forget what has arrived so far, and say how many keys that was."""
        keys = sum(isinstance(event, events.Key) for event in self._waiting)
        self.drop_until(events.Event().time)
        return keys

    def put(self, event: events.Event) -> None:
        if event.time <= self._dropped_until:
            return
        self._waiting.append(event)
        if self._feeding is None:
            self._feeding = asyncio.create_task(self._feed())

    async def done(self) -> None:
        """Wait until everything that has arrived has had its effect."""
        while self._feeding:
            await asyncio.wait([self._feeding])

    async def _feed(self) -> None:
        app = self._app
        try:
            while self._waiting and app.screen_stack:
                if self._awaits_dialog():
                    await self._wait_for_dialog()
                    continue
                if app.screen is not self._settled_on:  # the first, or one that a job opened
                    await self._settle()
                    continue
                event = self._waiting.popleft()
                before = app.screen_stack[-1:]
                app.call_later(self._deliver, event)
                await _caught_up(app)
                if not isinstance(event, events.MouseMove):
                    await self._settle()
                if before and before[0].is_modal and before[0] not in app.screen_stack:
                    self._drop_repeated_enter(event)
        finally:
            self._feeding = None

    def _awaits_dialog(self) -> bool:
        self.askers = {worker for worker in self.askers if not worker.is_finished}
        return bool(self.askers and self._app.screen_stack) and not self._app.screen.is_modal

    async def _wait_for_dialog(self) -> None:
        patient_until = time.monotonic() + _PATIENCE_SECONDS
        while self._waiting and self._awaits_dialog():
            stop = next((each for each in self._waiting if _is_key(each, "escape", "ctrl+c")), None)
            if stop and time.monotonic() > patient_until:
                while self.askers:
                    self.askers.pop().cancel()
                self.drop_until(stop.time)
                if _is_key(stop, "ctrl+c"):
                    self._waiting.appendleft(stop)
            await asyncio.sleep(_POLL_SECONDS)

    def _drop_repeated_enter(self, event: events.Event) -> None:
        """On a lagging link people press Enter again, and they mean it for the dialog."""
        while self._waiting and _is_key(event, "enter") and _is_key(self._waiting[0], "enter"):
            self._waiting.popleft()

    async def _settle(self) -> None:
        """Follow the path that a key bubbles up, until a pass leaves the focus where it was.

        It takes two passes at least, because a key's action can post a message of its own.
        """
        before = None
        while self._app.screen_stack and (path := self._path()) != before:
            for pump in path:
                await _caught_up(pump)
            before = path
        self._settled_on = next(reversed(self._app.screen_stack), None)

    def _path(self) -> list[MessagePump]:
        return list((self._app.focused or self._app.screen).ancestors_with_self)


def _is_key(event: events.Event, *names: str) -> bool:
    return isinstance(event, events.Key) and event.key in names


async def _caught_up(pump: MessagePump) -> None:
    """Wait until it has handled the messages that it now holds, or has closed."""
    reached = asyncio.get_running_loop().create_future()
    # A lambda, because Textual would parse a built-in method's signature on every call.
    if pump.call_later(lambda: reached.set_result(None)):
        # Outside a test the app has no task of its own, and when it closes so does the loop.
        closed = [] if isinstance(pump, App) and not pump.is_headless else [pump.task]
        await asyncio.wait([reached, *closed], return_when=asyncio.FIRST_COMPLETED)
