"""A dialog for a line of text, such as a note or a criterion, and for where it applies."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.render.lines import Line, cropped, paragraph
from rubricate.rubric.adding import typed_weight
from rubricate.tui.screens.dialogs import Dialog, TextField, on_one_line
from rubricate.tui.widgets.base import Lines
from rubricate.tui.widgets.rows import Rows, pointer

P = TypeVar("P")


@readonly
class TextPlace(Generic[P]):
    value: P
    label: str
    text: str = ""
    """What the field holds at first, and again when this place is chosen with nothing typed."""


@readonly
class PlacedText(Generic[P]):
    text: str
    place: P
    weight: float
    when: str | None


class PlacedTextDialog(Dialog[PlacedText[P]]):
    """The first of the places is chosen at first. The arrows choose another."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "move(1)"), Binding("up", "move(-1)")]

    def __init__(
        self,
        title: str,
        explanation: str,
        places: Sequence[TextPlace[P]],
        *,
        weighted: bool = False,
    ) -> None:
        """A criterion is `weighted`, and may also say when it applies."""
        super().__init__(title, explanation)
        self._places, self.weighted = places, weighted
        self._field = TextField(places[0].text)
        self._offered = self._field.value
        self._weight = TextField(
            placeholder="Weight: 1. Make it negative if MET is the bad outcome"
        )
        self._when = TextField(placeholder="When: always. Or a situation, outside which it is N/A")
        self._when.styles.margin = (0, 0, 1, 0)
        self._problem = Lines()
        self._rows = Rows()
        self._rows.can_focus = False
        self._rows.styles.height = len(places)
        self._rows.show(len(places), self._draw, 0)

    @property
    def chosen(self) -> TextPlace[P]:
        return self._places[self._rows.cursor]

    def compose(self) -> ComposeResult:
        several = len(self._places) > 1
        keys = {"↑↓ where": several, "tab weight, when": self.weighted, "enter save": True}
        with self.frame(" · ".join(hint for hint, offered in keys.items() if offered)):
            yield from self.explanation()
            yield self._field
            if several:
                yield self._rows
            if self.weighted:
                yield self._weight
                yield self._when
                yield self._problem

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        label = (self._places[index].label, "bold" if selected else "muted")
        return [cropped([pointer(selected), label], width)]

    def action_move(self, step: int) -> None:
        self._choose((self._rows.cursor + step) % len(self._places))

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self._choose(event.index)

    def _choose(self, index: int) -> None:
        self._rows.select(index)
        held = on_one_line(self._places[index].text)
        typed = self._field.value != self._offered
        if typed and held not in ("", self._offered):
            # Saving replaces what that place holds, so it joins what was typed and is not lost.
            self._field.value = f"{held} {self._field.value.removeprefix(self._offered).strip()}"
        elif not typed:
            self._field.value = held
        self._offered = held
        self._field.cursor_position = len(self._field.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        try:
            weight = typed_weight(self._weight.value)
        except UserError as error:
            problem = str(error)
            self._problem.show(lambda width: paragraph(problem, "miss bold", width))
            self._problem.refresh(layout=True)
            self._weight.focus()
            return
        text, when = self._field.value.strip(), self._when.value.strip() or None
        self.dismiss(PlacedText(text, self.chosen.value, weight, when))
