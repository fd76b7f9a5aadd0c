"""The script that runs inside the sandbox: it sets the limits, runs a program and reports on it.

It is given to a bare interpreter as text, so it imports only the standard library. Its job comes
on standard input. Its reports go to standard error, a line each, and begin with the job's token.
"""

import builtins
import errno
import faulthandler
import io
import marshal
import os
import resource
import signal
import site
import sys
import threading
from contextlib import suppress
from types import ModuleType

TEST = "<test>"
LOADER_COMPLAINTS = ("shared object", "shared library", "dlopen(", "Library not loaded")
THREAD_STACK = 2**21  # the usual 8 MB would spend the memory limit on a hundred idle threads


class Reporter:
    def __init__(self, token: str) -> None:
        self.token = token
        self.pid = os.getpid()
        self.channel = os.dup(2)

    def say(self, word: str, detail: object = "") -> None:
        if os.getpid() == self.pid:  # a forked copy does not speak for the program
            line = f"\n{self.token} {word} {' '.join(str(detail).split())[:300]}\n"
            os.write(self.channel, line.encode(errors="replace"))


class NoInput(io.RawIOBase):
    """It ends the program at its first read, since code may catch an EOFError and ask again."""

    def __init__(self, reporter: Reporter) -> None:
        self.reporter = reporter

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, _: object) -> int:
        self.reporter.say("needs-input")
        os._exit(1)


def confine(limits: dict[str, int], user: int | None, seconds: float) -> None:
    if user is not None:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
    for name, most in limits.items():
        resource.setrlimit(getattr(resource, name), (most, most))
    signal.alarm(int(seconds) + 2)  # in case nobody is left outside to stop it
    threading.stack_size(THREAD_STACK)


def files_of(error: BaseException) -> list[str]:
    """List the file of each frame that the error passed through, outermost first."""
    files, entry = [], error.__traceback__
    while entry:
        files.append(entry.tb_frame.f_code.co_filename)
        entry = entry.tb_next
    return files


def is_unavailable(error: BaseException) -> bool:
    """Say whether the code asked for a module, library or process that this sandbox can't give."""
    if isinstance(error, ImportError):
        # The module of a misspelt name has loaded. One whose library is missing has not.
        did_not_load = (error.path or "").endswith(".so") and error.name not in sys.modules
        if did_not_load or isinstance(error, ModuleNotFoundError):
            return True
    if isinstance(error, OSError) and error.errno == errno.EPERM and sys.platform == "darwin":
        return True  # what macOS's sandbox denies, such as starting a process
    is_loading = isinstance(error, ImportError | OSError)
    return is_loading and any(words in str(error) for words in LOADER_COMPLAINTS)


def ending_of(error: BaseException) -> str:
    innermost = "".join(files_of(error)[-1:])
    if is_unavailable(error):
        return "needs-package"
    if isinstance(error, EOFError):
        return "needs-input"
    if isinstance(error, OSError) and error.errno in (errno.EAGAIN, errno.ENOSPC, errno.EFBIG):
        return "failed"  # at a limit
    is_outside = isinstance(error, OSError | SystemExit) or type(error).__name__ == "TclError"
    return "needs-outside" if is_outside or innermost == "<frozen os>" else "failed"


def report_error(error: BaseException, sources: dict[str, str], reporter: Reporter) -> None:
    if isinstance(error, MemoryError):
        error.__traceback__ = None  # the traceback's frames hold memory that the report needs
    reporter.say(ending_of(error), f"{type(error).__name__}: {error}".removesuffix(": "))
    import linecache
    import traceback

    for name, source in sources.items():
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    below_this_script = error.__traceback__ and error.__traceback__.tb_next
    traceback.print_exception(type(error), error, below_this_script, file=sys.__stderr__)


def is_early(stop: SystemExit, sources: dict[str, str]) -> bool:
    """Say whether the answer's own code exited while a test was still to finish."""
    files = files_of(stop)
    by_the_answer = any(file in sources and file != TEST for file in files)
    # `unittest.main()` always exits, and says only that the answer's own tests passed.
    return TEST in sources and by_the_answer and not files[-1].endswith("unittest/main.py")


def run(sources: dict[str, str], reporter: Reporter) -> int:
    # Under test the answer is imported, so that its own demonstration stays out of the way.
    module = ModuleType("answer" if TEST in sources else "__main__")
    vars(module).update(__file__="answer.py", __builtins__=builtins)
    sys.modules["__main__"] = sys.modules["answer"] = module
    for index, (name, source) in enumerate(sources.items()):
        reporter.say("block", index)
        if name == TEST:
            module.__name__ = "__main__"
        try:
            exec(compile(source, name, "exec"), vars(module))
        except SystemExit as stop:
            if stop.code:
                report_error(stop, sources, reporter)
                return 1
            if is_early(stop, sources):
                return 0
        except BaseException as error:
            report_error(error, sources, reporter)
            return 1
    reporter.say("finished")
    return 0


def main() -> int:
    token, blocks, test, limits, user, seconds = marshal.loads(sys.stdin.buffer.read())
    sources = {
        "<answer>" if len(blocks) == 1 else f"<block {number}>": block
        for number, block in enumerate(blocks, 1)
    }
    if test:
        sources[TEST] = test
    reporter = Reporter(token)
    confine(limits, user, seconds)
    # Shows where a deadlock is. It needs a thread, so it also proves that one can be had.
    faulthandler.dump_traceback_later(seconds * 0.7, file=reporter.channel)
    os.dup2(1, 2)
    sys.stdin = io.TextIOWrapper(io.BufferedReader(NoInput(reporter)))
    sys.argv = ["answer.py"]
    site.setquit()

    def thread_failed(failure: threading.ExceptHookArgs) -> None:
        if failure.exc_value and not isinstance(failure.exc_value, SystemExit):
            with suppress(Exception):
                report_error(failure.exc_value, sources, reporter)

    threading.excepthook = thread_failed
    return run(sources, reporter)


if __name__ == "__main__":
    sys.exit(main())
