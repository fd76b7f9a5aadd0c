"""Every key, in one place. An id is what config.toml remaps, on every screen that has it."""

from collections.abc import Mapping

from textual.binding import Binding, BindingType

from rubricate.domain.errors import UserError, near_miss


def _key(name: str, keys: str, meaning: str, bar: str = "", action: str = "") -> Binding:
    """`bar` is the word for it in the key bar, if it earns a place there."""
    action = action or name.replace("-", "_")
    return Binding(keys, action, bar, show=bool(bar), id=name, tooltip=meaning)


_NEXT = _key("next", "j,down", "Next", action="move(1)")
_PREVIOUS = _key("previous", "k,up", "Previous", action="move(-1)")
_MOVING: list[BindingType] = [
    _NEXT,
    _PREVIOUS,
    _key("page-down", "pagedown", "Scroll down", action="page(1)"),
    _key("page-up", "pageup", "Scroll up", action="page(-1)"),
]
_TESTS: list[BindingType] = [
    _key("next-test", "right_square_bracket", "Next test", action="move_test(1)"),
    _key("previous-test", "left_square_bracket", "Previous test", action="move_test(-1)"),
]
_PANE = _key("pane", "tab", "Change pane", action="app.focus_next")
_ACCEPT = _key("accept", "a,enter", "Accept the machine's verdict, and move on", "accept")
_OVERRIDE = _key("override", "o", "Override it with the opposite, and stay", "override")
_MET = _key("met", "m", "Mark MET, and move on", action="mark(True)")
_NOT_MET = _key("not-met", "x", "Mark NOT MET, and move on", action="mark(False)")
_NOTE = _key("note", "n", "Write a note", "note")
_UNDO = _key("undo", "u", "Undo, and go back there", "undo")
_COPY_FIX = _key("copy-fix", "y", "Copy this finding's fix prompt", "copy fix")
_THINKING = _key("thinking", "t", "Show or fold the thinking")
_SEND_FIX = _key("send-fix", "F", "Send the fix prompt back to the model, and grade its reply")
_RESUME = _key("resume", "R", "Finish what is missing or failed")

EVERYWHERE: list[BindingType] = [
    _key("back", "escape", "Go back"),
    _key("help", "question_mark", "Show the keys", "help"),
    _key("quit", "q", "Quit", action="app.quit"),
]
HOME: list[BindingType] = [
    *_MOVING,
    _key("open", "enter", "Open the session", "open"),
    _key("new-session", "n", "Start a session", "new session"),
    _key("demo", "d", "Replay the sample session", "demo"),
    _RESUME,
]
NEW_SESSION: list[BindingType] = [
    _NEXT,
    _PREVIOUS,
    _key("open", "enter", "Change this, or do it", "choose"),
    _key("add", "plus", "Add another model or judge", "add another"),
    _key("start", "s", "Start the session", "start"),
]
GRADING: list[BindingType] = [
    _ACCEPT,
    _OVERRIDE,
    _MET,
    _NOT_MET,
    _key("accept-rest", "A", "Accept the rest of this answer"),
    _key("doubtful", "d", "Go to the most doubtful unreviewed verdict", "doubtful"),
    _COPY_FIX,
    _key("copy-all", "Y", "Copy all of this answer's fix prompts"),
    _key("findings", "f", "Preview and edit the fix prompt"),
    _NOTE,
    _UNDO,
    _key("void", "v", "Void the criterion for every model, or restore it"),
    _key("reword", "e", "Reword the criterion, and judge it again"),
    _key("own-score", "S", "Give the test your own 0–5 score"),
    *_MOVING,
    *_TESTS,
    _key("next-model", "right_curly_bracket", "Next model", action="move_model(1)"),
    _key("previous-model", "left_curly_bracket", "Previous model", action="move_model(-1)"),
    _PANE,
    _key("search", "slash", "Filter the tests, or search the answer when its pane has the focus"),
    _key("prompt", "p", "Show or fold the prompt"),
    _THINKING,
    _key("copy-answer", "c", "Copy the raw answer"),
    _key("answer-again", "r", "Answer again, later turns too"),
    _key("stop", "s", "Stop this stream"),
    _key("raw-replies", "J", "Show the judges' raw replies"),
    _RESUME,
    _key("summary", "i", "Summary by category and difficulty", "summary"),
]
READING: list[BindingType] = [*_MOVING]

SCREENS: Mapping[str, list[BindingType]] = {
    "Everywhere": EVERYWHERE,
    "Home": HOME,
    "New session": NEW_SESSION,
    "Grading": GRADING,
}


def check_keymap(keymap: Mapping[str, str]) -> None:
    known = {b.id for bindings in SCREENS.values() for b in Binding.make_bindings(bindings) if b.id}
    for name, keys in keymap.items():
        if name not in known:
            raise UserError(f"config.toml: keys.{name}: unknown id.{near_miss(name, known)}")
        if not all(key.strip() for key in keys.split(",")):
            raise UserError(f"config.toml: keys.{name}: a key is empty.")
