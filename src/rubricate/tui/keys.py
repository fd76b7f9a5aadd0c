"""How a screen declares its keys, and the keys that several screens share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, TypeVar

from textual.binding import Binding
from textual.screen import Screen

Handler = TypeVar("Handler", bound=Callable[..., object])


@dataclass(frozen=True, slots=True)
class Key:
    """A key, written as a decorator on the `action_` method that handles it.

    @Key("met", "m", "Mark MET, and move on", "MET", value=True)
    async def action_mark(self, met: bool) -> None: ...
    """

    id: str
    """The name by which config.toml remaps it, on every screen that has it."""
    keys: str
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

    def binding(self, heading: str) -> Binding:
        plain = Binding(self.keys, self.action, self.bar, show=bool(self.bar), id=self.id)
        return replace(plain, tooltip=self.meaning, group=Binding.Group(heading))


class KeyedScreen(Screen[None], inherit_bindings=False):
    """A screen whose bindings are its own keys, in the order written, and then its bases' keys."""

    _own_bindings: ClassVar[list[Binding]]

    def __init_subclass__(
        cls, heading: str = "On this screen", shared_keys: Sequence[Key] = ()
    ) -> None:
        """Help lists the keys under `heading`. `shared_keys` are those handled elsewhere."""
        own = [key for member in vars(cls).values() for key in getattr(member, "bound_keys", ())]
        cls._own_bindings = [key.binding(heading) for key in (*own, *shared_keys)]
        cls._own_bindings += Binding.make_bindings(vars(cls).get("BINDINGS", ()))
        by_id: dict[str, Binding] = {}
        for base in cls.__mro__:
            for binding in vars(base).get("_own_bindings", ()):
                by_id.setdefault(binding.id or binding.key, binding)
        cls.BINDINGS = list(by_id.values())
        super().__init_subclass__(inherit_bindings=False)


# Each screen that has one of these decorates its own handler with it.
ACCEPT = Key("accept", "a,enter", "Accept the machine's verdict, and move on", "accept")
OVERRIDE = Key("override", "o", "Override it with the opposite, and stay", "override")
MET = Key("met", "m", "Mark MET, and move on", "MET", value=True)
NOT_MET = Key("not-met", "x", "Mark NOT MET, and move on", "NOT MET", value=False)
NOTE = Key("note", "n", "Write a note", "note")
NEXT_TEST = Key("next-test", "right_square_bracket", "Next test", "test", value=1)
PREVIOUS_TEST = Key("previous-test", "left_square_bracket", "Previous test", value=-1)

# These go in `shared_keys`. The app opens the screens, since those lead back to one another.
HELP = Key("help", "question_mark", "Show the keys", "help", action="app.help")
QUIT = Key("quit", "q", "Quit", action="app.quit")
UNDO = Key("undo", "u", "Undo, and go back there", "undo", action="undo")
RESUME = Key("resume", "R", "Finish what is missing or failed", action="resume")
PANE = Key("pane", "tab", "Change pane", action="app.focus_next")
EXPORT = Key("export", "E", "Export the session to a file", "export", action="app.export")
NOTES = Key("notes", "N", "List the notes, and group them", "notes", action="app.notes")
CRITERIA = Key("criteria", "I", "Table of criteria, worst first", "criteria", action="app.criteria")
AUDIT = Key(
    "audit",
    "B",
    "Blind audit: measure the judge and the true pass rate",
    "audit",
    action="app.audit",
)
CALIBRATION = Key(
    "calibration", "K", "Calibration: how far to trust each judge", action="app.calibration"
)
VOTE = Key("vote", "P", "Vote on pairs of its answers, blind", action="app.vote")
LEADERBOARD = Key(
    "leaderboard", "L", "Rank the models by the votes", "leaderboard", action="app.leaderboard"
)
WORKBENCH = Key("workbench", "O", "Judge workbench: make a judge better", action="app.workbench")
