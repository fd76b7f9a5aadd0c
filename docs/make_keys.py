"""Writes keys.md from the screens' keys. Run it with `python docs/make_keys.py`."""

from importlib import import_module
from pathlib import Path

from textual.keys import format_key

from rubricate.tui import keys
from rubricate.tui.page import Page
from rubricate.tui.screens.viewing import ViewingPage
from rubricate.tui.session_page import SessionPage

INTRODUCTION = """\
<!-- Written by docs/make_keys.py. -->
# Keys

A session has four tabs: `A` Answers, `F` Failures, `J` Judge and `R` Results. The open tab's views
are named beside them. A letter means the same on every screen.

`?` shows the keys that matter just now. `ctrl+p` opens the palette, which finds any action by its
name, including those that have no key. The mouse opens tabs, selects, scrolls, and
[unfolds and copies](reading.md).

To change a key, or to give an action one, name its id in `config.toml`. It changes on every screen
that has that id.

```toml
[keys]
accept = "a,space"
raw-replies = "K"
```
"""
_CLASSES = {
    "Home": "home.HomeScreen",
    "New session": "new_session.NewSessionScreen",
    "Grading": "grading.GradingScreen",
    "Voting": "arena.ArenaScreen",
    "Chat": "chat.ChatScreen",
    "Criteria": "criteria.CriteriaScreen",
    "Notes": "notes.NotesScreen",
    "Fixes": "findings.FindingsScreen",
    "Agreement": "calibration.CalibrationScreen",
    "Settling": "settle.SettleScreen",
    "Audit": "audit.AuditScreen",
    "Workbench": "workbench.WorkbenchScreen",
    "Summary": "results.ResultsScreen",
    "Compare": "matrix.MatrixScreen",
    "Trends": "trends.TrendsScreen",
}
SCREENS = {
    title: getattr(import_module(f"rubricate.tui.screens.{module}"), name)
    for title, (module, name) in ((title, path.split(".")) for title, path in _CLASSES.items())
}


def shown(binding):
    if binding.key.startswith(keys.NO_KEY):
        return "palette"
    names = map(format_key, binding.key.split(","))
    return " ".join("`` ` ``" if name == "`" else f"`{name}`" for name in names)


def section(title, screen, said):
    """A key is explained where it first comes, and only named after that."""
    rows, also = [], []
    for each in screen.BINDINGS:
        row = f"| {shown(each)} | {each.tooltip} | {each.id} |"
        if each.id and row not in said:
            rows.append(row)
            said[row] = screen
        elif each.id and said[row] not in (Page, SessionPage, ViewingPage):
            also.append(shown(each))
    table = "\n".join(["| Key | Does | Id |", "|---|---|---|", *rows])
    return f"\n## {title}\n\n{table}\n" + (f"\nAs above: {' '.join(also)}\n" if also else "")


def page():
    bases = {"Everywhere": Page, "In a session": SessionPage, "Reading an answer": ViewingPage}
    said = {}
    return INTRODUCTION + "".join(section(*each, said) for each in (bases | SCREENS).items())


if __name__ == "__main__":
    Path(__file__).with_name("keys.md").write_text(page(), "utf-8")
