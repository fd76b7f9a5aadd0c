"""Work that may take long: it shows how far it has got, and Escape gives it up."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from textual.app import ComposeResult

from rubricate.core.errors import UserError
from rubricate.project.session import Progress
from rubricate.render.blocks import Bar, drawn, percent
from rubricate.render.lines import Line
from rubricate.tui.page import UNNOTICED_SECONDS, Page, call
from rubricate.tui.screens.dialogs import Dialog
from rubricate.tui.widgets.base import Lines

T = TypeVar("T")

_CANCELLED = "Cancelled. Nothing was changed."


class ProgressDialog(Dialog[None]):
    def __init__(self, title: str, status: Callable[[], str] | None = None) -> None:
        """Work whose share is unknown gives a `status`, which is shown in place of the bar."""
        super().__init__(title)
        self._share, self._status = 0.0, status
        self._bar = Lines(classes="explanation")
        self.given_up = asyncio.Event()

    def compose(self) -> ComposeResult:
        with self.frame("working"):
            yield self._bar

    def on_mount(self) -> None:
        self._bar.show(self._draw)
        self.set_interval(0.1, self._bar.redraw)

    def _draw(self, width: int) -> list[Line]:
        if self._status:
            return [[(self._status(), "")]]
        return [[*drawn(Bar(self._share, cells=width - 5)), (percent(self._share).rjust(5), "")]]

    def on_unmount(self) -> None:
        self.given_up.set()

    def advance(self, share: float) -> None:
        """Any thread may call it. Raising here is what rolls a transaction back."""
        if self.given_up.is_set():
            raise UserError(_CANCELLED)
        self._share = share


async def with_progress(
    page: Page,
    title: str,
    work: Callable[[Progress], Awaitable[T]],
    then: Callable[[T], object],
    *,
    interrupt: bool = False,
) -> None:
    """Quick work is done before this returns, and shows no dialog.

    A write stops only when it next tells its progress, so that its outcome is never in doubt.
    With `interrupt`, the work is cancelled at once.
    """
    dialog = ProgressDialog(title)
    task = asyncio.ensure_future(work(dialog.advance))

    async def wait() -> None:
        given_up = asyncio.ensure_future(dialog.given_up.wait())
        try:
            await asyncio.wait([task, given_up], return_when=asyncio.FIRST_COMPLETED)
            if interrupt and not task.done():
                raise UserError(_CANCELLED)
            outcome = await task
        finally:
            task.cancel()
            given_up.cancel()
            if dialog.is_attached and dialog.is_current and not dialog.given_up.is_set():
                await dialog.dismiss()
        await call(then, outcome)

    await asyncio.wait([task], timeout=UNNOTICED_SECONDS)
    if task.done():
        await call(then, task.result())
    else:
        page.app.push_screen(dialog)
        page.begin(wait)
