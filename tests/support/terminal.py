"""A program on a real pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress

RUBRICATE = (sys.executable, "-m", "rubricate")
_ESCAPE = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a]*\a)")


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    for number in (signal.SIGINT, signal.SIGHUP):  # a background job or nohup ignores them
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    def __init__(self, *command, size=(120, 28), **variables):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
        environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=environment
            | {"TERM": "xterm-256color"}
            | {k: str(v) for k, v in variables.items()},
            start_new_session=True,
            preexec_fn=_take_terminal,
        )
        os.close(slave)
        self.raw = b""

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    @property
    def text(self):
        """All that has been painted since the last `forget`, without escape sequences."""
        return _ESCAPE.sub(b"", self.raw).decode(errors="replace")

    def send(self, keys):
        os.write(self.master, keys.encode())

    def forget(self):
        self.raw = b""

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def read_for(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0 and self._read(left):
            pass

    def wait_for(self, text, seconds=120):
        """The moment at which the text was painted."""
        end = time.perf_counter() + seconds
        while text not in self.text:
            alive = self._read(1) and time.perf_counter() < end
            assert alive, f"{text!r} never appeared in: {self.text[-3000:]}"
        return time.perf_counter()

    def wait(self):
        self.read_for(120)
        return self.process.wait(5)

    def _read(self, seconds):
        """False once the program has closed the terminal."""
        if not select.select([self.master], [], [], seconds)[0]:
            return True
        with suppress(OSError):
            self.raw += (data := os.read(self.master, 2**16))
            return bool(data)
        return False
