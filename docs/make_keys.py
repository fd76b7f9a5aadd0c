"""Writes keys.md from the screens' keys. Run it with `python docs/make_keys.py`."""

from pathlib import Path

from textual.keys import format_key

from rubricate.tui import keys
from rubricate.tui.keymap import SCREENS
from rubricate.tui.page import Page
from rubricate.tui.screens.viewing import ViewingPage

INTRODUCTION = """\
<!-- Written by docs/make_keys.py. -->
# Keys

`?` lists the keys of the screen in view, and `ctrl+p` opens them as a command palette, which also
switches between light and dark. The mouse selects, scrolls, and [unfolds and copies](reading.md).

To change a key, give its id in `config.toml`. It changes on every screen that has that id.

```toml
[keys]
accept = "a,space"
doubtful = "g"
```
"""


def shown(binding):
    names = map(format_key, binding.key.split(","))
    return " ".join("`` ` ``" if name == "`" else f"`{name}`" for name in names)


def row(binding):
    return f"| {shown(binding)} | {binding.tooltip} | {binding.id} |"


def section(title, rows, also=""):
    table = "\n".join(["| Key | Does | Id |", "|---|---|---|", *rows])
    return f"\n## {title}\n\n{table}\n" + (f"\nAlso: {also}.\n" if also else "")


def page():
    """A key that means the same on several screens is explained once, and only named after."""
    everywhere = list(map(row, Page.BINDINGS))
    reading = [row(each) for each in ViewingPage.BINDINGS if row(each) not in everywhere]
    meanings = {key.meaning for key in vars(keys).values() if isinstance(key, keys.Key)}
    shared, sections = {}, []
    for title, screen in SCREENS.items():
        bindings = [each for each in screen.BINDINGS if row(each) not in everywhere + reading]
        common = [each for each in bindings if each.tooltip in meanings]
        shared |= dict.fromkeys(map(row, common))
        also = [f"{shown(each)} {each.id}" for each in common]
        also += ["the keys for reading an answer"] if issubclass(screen, ViewingPage) else []
        own = [row(each) for each in bindings if each not in common]
        sections.append(section(title, own, ", ".join(also)))
    return "".join(
        [
            INTRODUCTION,
            section("Everywhere", everywhere),
            section("On several screens", shared),
            section("Reading an answer", reading),
            *sections,
        ]
    )


if __name__ == "__main__":
    Path(__file__).with_name("keys.md").write_text(page(), "utf-8")
