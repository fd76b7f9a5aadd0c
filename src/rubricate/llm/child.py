"""A Python child process that cannot outlive us or write to the terminal.

The child reads its orders as one line of JSON, and ends when its standard input closes. The
system closes that pipe however we die, which is more than any exit handler can promise.
"""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self

_READ_BYTES = 65536
_KEPT_ERROR_BYTES = 65536
_ENDING_SECONDS = 2
_PEEK_SECONDS = 0.2


class Child:
    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.output = process.stdout
        self._input = process.stdin
        self._process = process
        self._errors = b""
        self._collecting = asyncio.create_task(self._collect_errors(process.stderr))

    @classmethod
    async def start(cls, module: str, orders: Mapping[str, Any]) -> Self:
        # -P keeps the current folder, which may be a stranger's repository, off the import path.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", module),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,
        )
        child = cls(process)
        child._input.write(json.dumps(orders).encode() + b"\n")
        return child

    @property
    def is_running(self) -> bool:
        return self._process.returncode is None

    @property
    def errors(self) -> str:
        """Give the end of what it has written to standard error."""
        return self._errors.decode(errors="replace")

    @property
    def last_error_line(self) -> str:
        return self.errors.strip().rpartition("\n")[2]

    async def wait(self) -> int:
        await asyncio.wait([self._collecting])
        return await self._process.wait()

    async def end(self) -> None:
        self._input.close()
        try:
            async with asyncio.timeout(_ENDING_SECONDS):
                while await self.output.read(_READ_BYTES):  # a full pipe would never close
                    pass
                await self.wait()
        except TimeoutError:
            self._collecting.cancel()
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _collect_errors(self, stream: asyncio.StreamReader) -> None:
        while chunk := await stream.read(_READ_BYTES):
            self._errors = (self._errors + chunk)[-_KEPT_ERROR_BYTES:]


def read_orders() -> Any:
    """In the child: read what `Child.start` was given."""
    return json.loads(sys.stdin.buffer.readline())


def when_parent_ends(action: Callable[[], object]) -> None:
    """In the child: act once the parent has died or called `end`."""

    def watch() -> None:
        _await_end_of_input()
        action()

    threading.Thread(target=watch, daemon=True).start()


def _await_end_of_input() -> None:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # There, a read that blocks on standard input can hang another thread's import of numpy.
        pipe = msvcrt.get_osfhandle(sys.stdin.fileno())
        with suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(pipe)
                time.sleep(_PEEK_SECONDS)
    else:
        os.read(sys.stdin.fileno(), 1)


CANNOT_START = 127


def guard_program() -> int:
    """In the child: run a `cmd` program, and end all that it started once the parent is gone."""
    orders = read_orders()
    try:
        program = subprocess.Popen(
            orders["command"],
            stdin=subprocess.PIPE,
            cwd=orders["cwd"],
            env=os.environ | orders["variables"],
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return CANNOT_START
    when_parent_ends(lambda: _end_group(program.pid))
    program.communicate(orders["input"].encode())
    _end_group(program.pid)
    if orders["scratch"]:
        shutil.rmtree(orders["scratch"], ignore_errors=True)
    return program.returncode


def _end_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(guard_program())
