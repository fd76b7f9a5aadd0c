"""How a screen declares its keys, and the keys that several screens share."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar, TypeVar

from textual.binding import Binding
from textual.screen import Screen

from rubricate.core.readonly import readonly

Handler = TypeVar("Handler", bound=Callable[..., object])

NO_KEY = "palette:"
"""Textual wants a key for every binding, so one that has none gets a name that no key sends."""


@readonly
class Key:
    """A key, written as a decorator on the `action_` method that handles it.

    @Key("met", "m", "Mark MET, and move on", "MET", value=True)
    async def action_mark(self, met: bool) -> None: ...
    """

    id: str
    """The name by which config.toml remaps it, on every screen that has it."""
    keys: str
    """With none, the action is in the palette alone, until config.toml gives it a key."""
    meaning: str
    bar: str = ""
    """The word for it in the key bar, if it earns a place there."""
    value: object = ...
    """The argument that the handler is given, if it takes one."""
    action: str = ""

    def __call__(self, handler: Handler) -> Handler:
        argument = "" if self.value is ... else f"({self.value!r})"
        bound = replace(self, action=handler.__name__.removeprefix("action_") + argument)
        vars(handler).setdefault("bound_keys", []).insert(0, bound)
        return handler

    def binding(self) -> Binding:
        keys, is_shown = self.keys or f"{NO_KEY}{self.id}", bool(self.bar)
        return Binding(keys, self.action, self.bar, is_shown, id=self.id, tooltip=self.meaning)


class KeyedScreen(Screen[None], inherit_bindings=False):
    """A screen whose bindings are its own keys, in the order written, and then its bases' keys."""

    _own_bindings: ClassVar[list[Binding]]

    def __init_subclass__(cls, shared_keys: Sequence[Key] = ()) -> None:
        """`shared_keys` are those that the app or a base class handles."""
        own = [key for member in vars(cls).values() for key in getattr(member, "bound_keys", ())]
        cls._own_bindings = [key.binding() for key in (*own, *shared_keys)]
        cls._own_bindings += Binding.make_bindings(vars(cls).get("BINDINGS", ()))
        by_id: dict[str, Binding] = {}
        for base in cls.__mro__:
            for binding in vars(base).get("_own_bindings", ()):
                by_id.setdefault(binding.id or binding.key, binding)
        cls.BINDINGS = list(by_id.values())
        super().__init_subclass__(inherit_bindings=False)


# Each screen that has one of these decorates its own handler with it.
MET = Key("met", "m", "Mark MET, and move on", "MET", value=True)
NOT_MET = Key("not-met", "x", "Mark NOT MET, and move on", "NOT MET", value=False)
NEXT_TEST = Key("next-test", "right_square_bracket", "Next test", "test", value=1)
PREVIOUS_TEST = Key("previous-test", "left_square_bracket", "Previous test", value=-1)

# These go in `shared_keys`.
HELP = Key("help", "question_mark", "Show the keys", "help", action="app.help")
QUIT = Key("quit", "q", "Quit", action="app.quit")
UNDO = Key("undo", "u", "Undo, and go back there", "undo", action="undo")
RESUME = Key("resume", "ctrl+r", "Finish what is missing or failed", action="resume")
PANE = Key("pane", "tab", "Change pane", action="app.focus_next")
EXPORT = Key("export", "E", "Export the session to a file", "export", action="app.export")

PLACES = {
    "Answers": {"answers": "read", "vote": "vote", "try-prompt": "chat"},
    "Failures": {"criteria": "criteria", "notes": "notes", "findings": "fixes"},
    "Judge": {"calibration": "agreement", "audit": "audit", "workbench": "workbench"},
    "Results": {"summary": "summary", "compare": "compare", "history": "trends"},
}
"""Each tab's views, as the id of the key that opens it and its name. The tab opens the first."""
