"""Small modal questions."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input

from rubricate.core.readonly import readonly
from rubricate.core.text import one_line, visible
from rubricate.render.lines import Line, cropped, paragraph
from rubricate.tui.page import Page
from rubricate.tui.widgets.base import Lines
from rubricate.tui.widgets.rows import Rows, pointer

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "cancel")]

    def __init__(self, title: str, explanation: str = "") -> None:
        super().__init__()
        self._title = title
        self._explanation = explanation

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """Close it only once, since a second time would close the screen beneath."""
        return super().dismiss(result) if self.is_active else AwaitComplete()

    def frame(self, keys: str) -> Vertical:
        box = Vertical(classes="dialog")
        box.border_title = Content(one_line(self._title))
        box.border_subtitle = Content(f"{keys} · esc cancel")
        return box

    def explanation(self) -> ComposeResult:
        if self._explanation:
            lines = Lines(classes="explanation")
            lines.show(lambda width: paragraph(self._explanation, "muted", width, most=8))
            yield lines


class TextField(Input):
    def __init__(self, value: str = "", *, placeholder: str = "", secret: bool = False) -> None:
        super().__init__(
            on_one_line(value),
            placeholder=placeholder,
            password=secret,
            select_on_focus=False,
            compact=True,
        )
        self.cursor_blink = False  # a blink is a repaint, and an idle app should send nothing

    def on_paste(self, event: events.Paste) -> None:
        """Textual's own would keep only the first line."""
        self.replace(on_one_line(event.text), *sorted(self.selection))
        event.prevent_default().stop()


def on_one_line(text: str) -> str:
    return visible(" ".join(text.splitlines()))


class TextDialog(Dialog[str]):
    def __init__(
        self, title: str, explanation: str = "", value: str = "", *, secret: bool = False
    ) -> None:
        super().__init__(title, explanation)
        self._field = TextField(value, secret=secret)

    def compose(self) -> ComposeResult:
        with self.frame("enter save"):
            yield from self.explanation()
            yield self._field

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class NameDialog(TextDialog):
    """Enter takes the name that is offered, and typing replaces it."""

    def __init__(self, title: str, explanation: str, offered: str) -> None:
        super().__init__(title, explanation, offered)
        self._field.select_on_focus = True


@readonly
class Option:
    value: str
    label: str
    note: str = ""


class Picker(Dialog[str]):
    """Typing narrows the options. `typed` may offer the text itself as one more."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1)"),
        Binding("up", "move(-1)"),
        Binding("pagedown", "move(10)"),
        Binding("pageup", "move(-10)"),
    ]

    def __init__(
        self,
        title: str,
        options: Sequence[Option],
        explanation: str = "",
        *,
        current: str | None = None,
        typed: Callable[[str], Option | None] | None = None,
    ) -> None:
        super().__init__(title, explanation)
        self._options = self._shown = list(options)
        self._typed = typed
        self._rows = Rows()
        self._rows.can_focus = False
        self._rows.styles.height = max(2, min(len(options) + 1, 15))
        cursor = next((i for i, option in enumerate(options) if option.value == current), 0)
        self._rows.show(len(options), self._draw, cursor)

    def compose(self) -> ComposeResult:
        with self.frame("↑↓ move · enter choose"):
            yield from self.explanation()
            yield TextField(placeholder="Type to narrow the list" if self._options else "")
            yield self._rows

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        option = self._shown[index]
        room = max(width // 2, width - 4 - max(len(each.note) for each in self._shown))
        column = min(room, max(len(each.label) for each in self._shown))
        label = (option.label.ljust(column), "bold" if selected else "")
        return [cropped([pointer(selected), label, (f"  {option.note}", "muted")], width)]

    def narrowed(self, text: str) -> list[Option]:
        """A label that is typed in full comes first, so that Enter never takes a longer one."""
        sought = text.casefold()
        matches = [o for o in self._options if all(w in o.label.casefold() for w in sought.split())]
        matches.sort(key=lambda o: (sought != o.label.casefold(), sought not in o.label.casefold()))
        own = self._typed(text) if self._typed and text else None
        if own is None:
            return matches
        listed = next((o for o in matches if o.value == own.value), own)
        return [listed, *(o for o in matches if o.value != own.value)]

    def on_input_changed(self, event: Input.Changed) -> None:
        shown = self.narrowed(event.value.strip())
        if shown != self._shown:
            self._shown = shown
            self._rows.show(len(shown), self._draw, 0)

    def on_input_submitted(self) -> None:
        if self._shown:
            self.dismiss(self._shown[self._rows.cursor].value)

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self.dismiss(self._shown[event.index].value)

    def action_move(self, step: int) -> None:
        self._rows.select(self._rows.cursor + step)


def confirm(page: Page, question: str, why: str, yes: str, then: Callable[[], object]) -> None:
    """Ask before something that is hard to take back. Enter alone says no."""
    picker = Picker(question, [Option("", "No"), Option("yes", f"Yes, {yes}")], why)
    page.ask(picker, lambda answer: then() if answer else None)
