"""Run a model's Python in the sandbox, and stop it at its limits."""

import marshal
import os
import re
import secrets
import selectors
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event

import psutil

from rubricate.core.execution import DEFAULT_SECONDS, Ending, Execution, Program, SandboxFailed
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line
from rubricate.host.confinement import MEGABYTE, MOST_MEMORY, Confinement, confinement

MOST_OUTPUT = MEGABYTE
KEPT_OUTPUT = 3000  # characters
_POLL_SECONDS = 0.05
_STUCK_FRAME = re.compile(r'^  File "<(?:answer|block \d+|test)>", line \d+ in .*', re.MULTILINE)


@dataclass(slots=True)
class _Heard:
    output: bytearray = field(default_factory=bytearray)
    reports: bytearray = field(default_factory=bytearray)
    limit: str = ""
    """The limit at which it was stopped, if any."""


@readonly
class Sandbox:
    seconds: float = DEFAULT_SECONDS
    cancelled: Event = field(default_factory=Event)
    """Set it, from any thread, to end a run at once."""

    def execute(self, program: Program) -> Execution:
        """Run a program and block until it ends, or raise SandboxFailed."""
        token = secrets.token_hex(8)
        try:
            with confinement() as confined, self._start(confined, program, token) as process:
                try:
                    heard = self._watch(process)
                finally:
                    process.kill()  # this also ends every process in the sandbox's namespace
        except OSError as error:
            raise SandboxFailed(f"The sandbox did not start: {error}") from error
        return _execution(program, heard, token, process.returncode)

    def _start(
        self, confined: Confinement, program: Program, token: str
    ) -> "subprocess.Popen[bytes]":
        script = Path(__file__).with_name("sandboxed.py").read_text(encoding="utf-8")
        job = (token, program.blocks, program.test, confined.limits, confined.user, self.seconds)
        environment = dict.fromkeys(("HOME", "TMPDIR"), confined.scratch)
        # Each malloc arena would reserve 64 MB of the memory limit for one thread.
        environment |= {"PATH": "/usr/bin:/bin", "MALLOC_ARENA_MAX": "1"}
        with TemporaryFile() as given:
            marshal.dump(job, given)
            given.seek(0)
            return subprocess.Popen(
                [*confined.command, "-I", "-S", "-B", "-u", "-X", "utf8", "-c", script],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=confined.scratch,
                env=environment,
                start_new_session=True,
            )

    def _watch(self, process: "subprocess.Popen[bytes]") -> _Heard:
        heard, started = _Heard(), time.monotonic()
        weighed = started
        assert process.stdout and process.stderr
        with selectors.DefaultSelector() as pipes:
            pipes.register(process.stdout, selectors.EVENT_READ, heard.output)
            pipes.register(process.stderr, selectors.EVENT_READ, heard.reports)
            while not heard.limit and (pipes.get_map() or process.poll() is None):
                for pipe, _ in pipes.select(_POLL_SECONDS if pipes.get_map() else 0.001):
                    if chunk := os.read(pipe.fd, 65_536):
                        pipe.data.extend(chunk)
                    else:
                        pipes.unregister(pipe.fd)
                now = time.monotonic()
                if self.cancelled.is_set():
                    raise SandboxFailed("The run was cancelled.")
                if max(len(heard.output), len(heard.reports)) > MOST_OUTPUT:
                    heard.limit = f"printed more than {MOST_OUTPUT // MEGABYTE} MB"
                elif now - started > self.seconds:
                    heard.limit = f"timed out after {self.seconds:g} s"
                elif now - weighed > _POLL_SECONDS:
                    weighed = now
                    if _memory(process.pid) > MOST_MEMORY:
                        heard.limit = f"used more than {MOST_MEMORY // MEGABYTE:,} MB of memory"
        return heard


def _memory(pid: int) -> int:
    """Sum what a process and its descendants hold. The kernel limits each only by itself."""
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total


def _execution(program: Program, heard: _Heard, token: str, status: int) -> Execution:
    reports = heard.reports.decode(errors="replace")
    said = re.findall(rf"^{token} (\S+) (.*)$", reports, re.MULTILINE)
    blocks = [int(detail) for word, detail in said if word == "block" and detail.isdecimal()]
    if not blocks:
        why = heard.limit or reports.strip().rpartition("\n")[2] or f"exit status {status}"
        raise SandboxFailed(f"The sandbox did not start: {one_line(why)}")
    output = heard.output.decode(errors="replace").rstrip()
    if heard.limit and (frames := _STUCK_FRAME.findall(reports)):
        output += "\nIt was stopped here (most recent call first):\n" + "\n".join(frames[:8])
    if len(output) > KEPT_OUTPUT:
        output = "…" + output[-KEPT_OUTPUT:]
    endings = [(Ending(word), detail) for word, detail in said if word in list(Ending)]
    if errors := [each for each in endings if each[0] is not Ending.FINISHED]:
        ending, cause = errors[0]
    elif heard.limit or status:
        ending, cause = Ending.FAILED, heard.limit or f"exited with status {status}"
    elif program.test and not endings:
        ending, cause = Ending.FAILED, "exited before the test had finished"
    else:
        ending, cause = Ending.FINISHED, ""
    return Execution(ending, cause, output.strip("\n"), blocks[-1])
