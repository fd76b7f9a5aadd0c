"""The line in which prompts are typed."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size
from textual.reactive import Reactive
from textual.suggester import SuggestFromList
from textual.widgets import Input

from rubricate.core.text import visible

_SIGNS = {"\n": "␤", "\t": "␉"}
"""What stands on one line for the characters that would break it."""


class PromptLine(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j", "new_line", show=False)]
    # Textual's own would lay out the whole screen again at every key.
    virtual_size = Reactive(Size(0, 0), layout=False)

    def __init__(self, commands: Iterable[str], is_for_screen: Callable[[str], bool]) -> None:
        """While the line is empty, the keys for which `is_for_screen` holds are not typed."""
        super().__init__(compact=True, select_on_focus=False, suggester=SuggestFromList(commands))
        self.cursor_blink = False  # a blink is a repaint, and an idle app should send nothing
        self._is_for_screen = is_for_screen
        self._history = [""]
        """What was sent, and last what is being typed."""
        self._place = 0

    @property
    def text(self) -> str:
        return self.value.translate({ord(sign): plain for plain, sign in _SIGNS.items()})

    def set_text(self, text: str) -> None:
        self.value = _on_one_line(text)
        self.cursor_position = len(self.value)

    def take(self) -> None:
        """Move the line into the history."""
        self._history[-1:] = [self.value, ""]
        self._place, self.value = len(self._history) - 1, ""

    def recall(self, step: int) -> None:
        if self._place == len(self._history) - 1:
            self._history[-1] = self.value
        self._place = max(0, min(self._place + step, len(self._history) - 1))
        self.set_text(self._history[self._place])

    def action_new_line(self) -> None:
        self.insert_text_at_cursor(_SIGNS["\n"])

    def check_consume_key(self, key: str, character: str | None) -> bool:
        is_typed = bool(self.value) or not self._is_for_screen(key)
        return is_typed and super().check_consume_key(key, character)

    def on_key(self, event: events.Key) -> None:
        if event.is_printable and not self.check_consume_key(event.key, event.character):
            event.prevent_default()

    def on_paste(self, event: events.Paste) -> None:
        """Textual's own would keep only the first line."""
        self.replace(_on_one_line(event.text), *sorted(self.selection))
        event.prevent_default().stop()


def _on_one_line(text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return visible(lines.translate(str.maketrans(_SIGNS)))
