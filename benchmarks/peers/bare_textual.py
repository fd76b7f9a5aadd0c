"""A bare Textual app: one label, or with an argument one list."""

import sys

from textual.app import App, ComposeResult
from textual.widgets import Label


class Bare(App[None]):
    def compose(self) -> ComposeResult:
        if sys.argv[1:]:
            from textual.widgets import OptionList

            yield OptionList(*(f"Point 0.{number}." for number in range(200)))
        else:
            yield Label("First frame")


Bare().run()
