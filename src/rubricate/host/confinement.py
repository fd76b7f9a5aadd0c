"""The command line that confines a process: bubblewrap on Linux, `sandbox-exec` on macOS."""

import os
import random
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rubricate.core.execution import SandboxFailed
from rubricate.core.readonly import readonly

MEGABYTE = 2**20
MOST_MEMORY = 1024 * MEGABYTE
MOST_DISK = 64 * MEGABYTE
MOST_PROCESSES = 256
"""Threads count too."""

_LIMITS = {"RLIMIT_FSIZE": MOST_DISK, "RLIMIT_NOFILE": 256, "RLIMIT_CORE": 0}
_LINUX_LIMITS = _LIMITS | {"RLIMIT_AS": MOST_MEMORY, "RLIMIT_NPROC": MOST_PROCESSES}
_LINUX_READABLE = (
    *(f"{root}/{name}" for root in ("", "/usr") for name in ("bin", "lib", "lib64")),
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
)
_HOMEBREW_ROOTS = ("/opt/homebrew", "/usr/local")
_MACOS_READABLE = (
    *("/usr/lib", "/usr/share", "/System/Library", "/private/var/db/timezone"),
    # Homebrew's Python loads libraries such as OpenSSL from opt/, which links into Cellar/.
    *(f"{root}/{name}" for root in _HOMEBREW_ROOTS for name in ("opt", "Cellar", "lib")),
    "/opt/local/lib",  # MacPorts
)
_SPARE_USERS = range(61_184, 65_520)  # the ids that systemd keeps for short-lived users


@readonly
class Confinement:
    command: list[str]
    """It ends with the Python interpreter."""
    scratch: str
    """The one folder that can be written, as the code sees it."""
    limits: dict[str, int]
    user: int | None = None
    """Who the code becomes, where it would otherwise be root."""


def sandbox_program() -> str:
    """Find the sandbox's program, or raise SandboxFailed with what to install."""
    if sys.platform not in ("linux", "darwin"):
        raise SandboxFailed("Code was not run: there is no sandbox here. Install WSL 2 and use it.")
    if found := shutil.which("bwrap" if sys.platform == "linux" else "sandbox-exec"):
        return found
    if sys.platform == "linux":
        raise SandboxFailed("Code was not run: install bubblewrap (`apt install bubblewrap`).")
    raise SandboxFailed("Code was not run: put macOS's /usr/bin/sandbox-exec on the PATH.")


@contextmanager
def confinement() -> Iterator[Confinement]:
    program = sandbox_program()
    if sys.platform == "linux":
        yield _bubblewrap(program)
    else:
        with TemporaryDirectory(prefix="rubricate-") as scratch:
            yield _seatbelt(program, os.path.realpath(scratch))


def _python() -> tuple[str, list[str]]:
    """Give the interpreter behind any virtual environment, and the folders of its libraries."""
    executable = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    prefix = Path(sys.base_prefix)
    folders = {
        str(root / name) for root in (prefix, prefix.resolve()) for name in ("lib", sys.platlibdir)
    }
    return executable, sorted(folders)


def _bubblewrap(program: str) -> Confinement:
    python, libraries = _python()
    command = [program, "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts"]
    # The process limit does not hold root, so root's code runs as a user of its own.
    user = random.choice(_SPARE_USERS) if os.geteuid() == 0 else None
    if user is None:
        command += ["--unshare-user", "--disable-userns"]
    else:
        command += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for folder, size in (("/tmp", MOST_DISK), ("/dev/shm", MEGABYTE)):
        command += ["--perms", "1777", "--size", str(size), "--tmpfs", folder]
    for path in dict.fromkeys((*_LINUX_READABLE, *libraries, python)):
        if Path(path).exists():
            command += ["--dir", str(Path(path).parent), "--ro-bind", path, path]
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", python]
    return Confinement(command, "/tmp", _LINUX_LIMITS, user)


def _seatbelt(program: str, scratch: str) -> Confinement:
    """Forking is not allowed, since macOS has no way to end every descendant of a process."""
    python, libraries = _python()
    # A framework build keeps its real interpreter beside the libraries.
    framework = [os.path.realpath(sys.base_prefix)] if getattr(sys, "_framework", "") else []
    paths = [scratch, python, *libraries, *framework, *_MACOS_READABLE]
    readable = " ".join(f'(subpath (param "P{index}"))' for index in range(len(paths)))
    profile = f"""(version 1) (deny default)
        (allow process-exec sysctl-read file-read-metadata) (allow signal (target self))
        (allow file-read* {readable} (literal "/") (literal "/dev/null") (literal "/dev/urandom"))
        (allow file-write* (subpath (param "P0")) (literal "/dev/null"))"""
    values = [word for index, path in enumerate(paths) for word in ("-D", f"P{index}={path}")]
    return Confinement([program, *values, "-p", profile, python], scratch, _LIMITS)
