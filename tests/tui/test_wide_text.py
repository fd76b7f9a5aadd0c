"""Text whose width terminals and Rich would count differently, in a real tmux."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support.terminal import RUBRICATE, Terminal

# The numbers are the columns that each line takes in tmux, by the C library's `wcwidth`.
LINES = {"किताब मेज़ पर है": 13, "বাংলা ভাষা": 10, "தமிழ் மொழி": 9}


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_vowel_signs_leave_the_borders_in_line(cli, tmp_path):
    row = {"prompt": "Where?", "response": "\n\n".join([*LINES, "Plain", "THE-END"])}
    (path := tmp_path / "log.jsonl").write_text(json.dumps(row))
    assert cli("import", path).code == 0
    tmux = ["tmux", "-u", "-S", tmp_path / "tmux", "-f", os.devnull]
    try:
        with Terminal(*tmux, "new-session", *RUBRICATE, "open", LC_ALL="C.UTF-8") as terminal:
            terminal.wait_for("THE-END")
            terminal.send("?")
            terminal.wait_for("keys that matter")
            terminal.forget()
            terminal.send("\x1b")  # which paints the whole screen, each row in one piece
            terminal.wait_for("THE-END")
            screen = subprocess.check_output([*tmux, "capture-pane", "-p"], text=True)
    finally:
        subprocess.run([*tmux, "kill-server"])

    def columns_to_the_border(text, width):
        after = screen[screen.index(f"│ {text}") + 2 + len(text) :]
        return width + after.index("│")

    expected = columns_to_the_border("Plain", 5)
    assert [columns_to_the_border(*line) for line in LINES.items()] == [expected] * 3
