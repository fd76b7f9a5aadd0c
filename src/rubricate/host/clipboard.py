"""The one way onto the clipboard. It tries every route, and reports only what it knows."""

import base64
import os
import subprocess
import sys
from collections.abc import Callable

from rubricate.core.text import counted, visible
from rubricate.host.files import home
from rubricate.masking.secrets import count_labels

OSC52_BYTES = 100_000
"""Terminals and tmux drop longer sequences without a word."""

# In a child, because xclip prints over the app and holds the output pipe open. Reading back
# is the only proof: with a stale DISPLAY, pyperclip returns normally having copied nothing.
_PYPERCLIP = """
import sys, time, pyperclip
text = sys.stdin.buffer.read().decode()
pyperclip.copy(text)
for _ in range(5):
    if pyperclip.paste().splitlines() == text.splitlines():
        sys.exit(0)
    time.sleep(0.05)
sys.exit(1)
"""


def copy(text: str, write_to_terminal: Callable[[str], object] | None) -> str:
    """Copy text, and say in a sentence or two where it went. This blocks for a moment.

    The caller has masked it, since only the caller knows the conversation that it comes from.
    """
    outcome, secrets = _send(text, write_to_terminal), count_labels(text)
    return f"Masked {counted(secrets, 'secret')}. {outcome}" if secrets else outcome


def _send(text: str, write_to_terminal: Callable[[str], object] | None) -> str:
    data = visible(text.replace("\r\n", "\n")).encode()
    sent = False
    if write_to_terminal and len(data) <= OSC52_BYTES:
        write_to_terminal(f"\x1b]52;c;{base64.b64encode(data).decode()}\a")
        sent = True
    in_tmux = "TMUX" in os.environ and _pipe(["tmux", "load-buffer", "-w", "-"], data)
    kept = _keep(data)
    if _pipe([sys.executable, "-P", "-c", _PYPERCLIP], data):
        return "Copied to the clipboard."
    if in_tmux:
        return f"Copied to the tmux buffer. {kept}"
    if sent:
        return f"Sent to the terminal's clipboard, which can't confirm it. {kept}"
    return f"No clipboard took it. {kept}"


def _pipe(command: list[str], data: bytes) -> bool:
    quiet = subprocess.DEVNULL
    try:
        done = subprocess.run(command, input=data, stdout=quiet, stderr=quiet, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0


def _keep(data: bytes) -> str:
    path = home() / "clipboard.md"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except OSError as error:
        return f"No file copy could be kept: {error.strerror}."
    return f"It is in {path}"
