"""The rows that name keys and take clicks: the tabs at the top, and the keys at the foot."""

from collections.abc import Mapping, Sequence
from typing import Protocol, cast

from textual import events
from textual.binding import Binding

from rubricate.render.lines import Line, length
from rubricate.tui.keys import PLACES
from rubricate.tui.widgets.base import Canvas, Painted

Entry = tuple[str, Line]
"""An action's id, and how it is drawn."""


class HasKeys(Protocol):
    def key_table(self) -> dict[str, tuple[list[str], Binding]]: ...

    async def action_do(self, name: str) -> None: ...


class Bar(Canvas):
    _entries: Sequence[Entry] = ()

    @property
    def page(self) -> HasKeys:
        return cast("HasKeys", self.screen)

    def entries(self, width: int) -> Sequence[Entry]:
        raise NotImplementedError

    def paint(self, width: int, height: int) -> list[Painted]:
        self._entries = self.entries(width)
        return [([piece for _, line in self._entries for piece in line], "")]

    def on_click(self, event: events.Click) -> None:
        end = 0
        for name, line in self._entries:
            if event.x < (end := end + length(line)):
                self.app.call_later(self.page.action_do, name)  # in turn with the keys
                return


def _entry(name: str, keys: Sequence[str], label: str, role: str = "") -> Entry:
    key = [(f" {keys[0]}", role or "accent bold")] if keys else []
    return name, [*key, (f" {label} ", role)]


class KeyBar(Bar):
    def __init__(self) -> None:
        super().__init__()
        self._fitting: Mapping[str, bool] = {}

    def offer(self, fitting: Mapping[str, bool]) -> None:
        """Say, by id and most useful first, whether keys fit the moment. Any others follow them."""
        if list(fitting.items()) != list(self._fitting.items()):
            self._fitting = fitting
            self.redraw()

    def offered(self) -> list[str]:
        """List the ids of the keys that are of use just now, most useful first."""
        active = (each.binding for each in self.screen.active_bindings.values())
        labelled = [each.id for each in active if each.id and each.show and each.id != "help"]
        names = dict.fromkeys([*self._fitting, *sorted(labelled, key=lambda name: name == "back")])
        return [name for name in names if name in labelled and self._fitting.get(name, True)]

    def entries(self, width: int) -> Sequence[Entry]:
        table = self.page.key_table()
        *shown, last = (
            _entry(name, table[name][0] or ["^p"], table[name][1].description)
            for name in (*self.offered(), "help")
        )
        # Help comes last and is never crowded out, since it leads to all the others.
        while shown and sum(length(line) for _, line in (*shown, last)) > width:
            shown.pop()
        return [*shown, last]


class TabBar(Bar):
    """The four places, and then the views of the one that is open."""

    def __init__(self, view: str) -> None:
        super().__init__()
        self._view = view

    def entries(self, width: int) -> Sequence[Entry]:
        # In a chat the letters are typed, so there the tabs name no keys, and take only clicks.
        active = {each.binding.id for each in self.screen.active_bindings.values()}
        table = {name: keys * (name in active) for name, (keys, _) in self.page.key_table().items()}
        tabs, views = list[Entry](), list[Entry]()
        for title, names in PLACES.items():
            first, is_open = next(iter(names)), self._view in names
            role = "accent bold selection" if is_open else ""
            tabs.append(_entry(first, table[first], title, role))
            views += [
                _entry(name, table.get(name, []) * (name != first), label, self._role(name))
                for name, label in names.items()
                if is_open and (name in table or name == self._view)
            ]
        return [*tabs, ("", [("│", "frame")]), *views]

    def _role(self, view: str) -> str:
        return "bold selection" if view == self._view else ""
