"""The child that runs a `cmd` program, and ends it and all that it started when we are gone."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from rubricate.llm.child import read_orders, when_parent_ends

CANNOT_START = 127


def main() -> int:
    orders = read_orders()
    try:
        program = subprocess.Popen(
            orders["command"], stdin=subprocess.PIPE, cwd=orders["cwd"], start_new_session=True
        )
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return CANNOT_START
    when_parent_ends(lambda: _end_group(program.pid))
    program.communicate(orders["input"].encode())
    _end_group(program.pid)
    return program.returncode


def _end_group(leader: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main())
