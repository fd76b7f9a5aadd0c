import base64
import os
import shutil
import subprocess

import pytest

from rubricate.host.clipboard import OSC52_BYTES, copy


@pytest.fixture
def display(monkeypatch):
    if not (shutil.which("Xvfb") and shutil.which("xclip")):
        pytest.skip("Xvfb and xclip are not installed")
    readable, writable = os.pipe()
    command = ["Xvfb", "-displayfd", str(writable), "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writable], stderr=subprocess.DEVNULL) as server:
        os.close(writable)
        with os.fdopen(readable) as number:
            monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        yield server
        server.terminate()


def test_a_real_clipboard_gets_the_text_without_its_escapes(display):
    assert copy("héllo \x1b[2J\r\n世界", None) == "Copied to the clipboard."
    pasted = subprocess.check_output(["xclip", "-o", "-selection", "clipboard"])
    assert pasted.decode() == "héllo ␛[2J\n世界"


def test_a_stale_display_is_not_taken_for_a_copy(display, home):
    display.terminate()
    display.wait()
    assert copy("kept", None).startswith("No clipboard took it.")
    assert (home / "clipboard.md").read_text() == "kept"


def test_the_terminal_is_sent_osc_52_unless_the_text_is_too_long():
    sent = []
    assert "can't confirm" in copy("hi", sent.append)
    assert "No clipboard" in copy("x" * (OSC52_BYTES + 1), sent.append)
    assert sent == [f"\x1b]52;c;{base64.b64encode(b'hi').decode()}\a"]
