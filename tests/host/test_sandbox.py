"""The sandbox, with real bubblewrap.

Each program stops by itself a little past the limit that it tries, in case that limit is broken.
"""

import secrets
import shutil
import socket
import subprocess
import sys
import threading
import time

import psutil
import pytest

from rubricate.core.execution import Ending, Program, SandboxFailed
from rubricate.host.confinement import MEGABYTE, MOST_DISK, MOST_MEMORY, MOST_PROCESSES, confinement
from rubricate.host.sandbox import KEPT_OUTPUT, MOST_OUTPUT, Sandbox

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap"),
]


@pytest.fixture
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("planted")


def run(code, test="", seconds=20):
    return Sandbox(seconds).execute(Program((code,), test))


def sleeper():
    """Code that leaves a child asleep for a few seconds, and a way to see whether that lives."""
    length = f"8.{secrets.randbelow(10**9)}"
    code = (
        "import signal, subprocess\n"
        "for each in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGALRM):\n"
        "    signal.signal(each, signal.SIG_IGN)\n"
        f"child = subprocess.Popen(['sleep', '{length}'], start_new_session=True)\n"
    )
    return code, lambda: any(
        process.info["cmdline"] == ["sleep", length] for process in psutil.process_iter(["cmdline"])
    )


def soon(condition, seconds=3):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_the_scratch_folder_is_empty_each_time_and_can_be_written():
    code = "import os\nprint(os.listdir())\nopen('kept', 'w').write('x')\nprint(os.listdir())"
    assert [run(code).output for _ in range(2)] == ["[]\n['kept']"] * 2


def test_a_planted_file_and_variable_cannot_be_read(folder, monkeypatch):
    planted = folder / "diary.txt"
    planted.write_text("kingfisher")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PLANTED", "kingfisher")
    code = f"import os\nprint(os.environ.get('PLANTED'))\nprint(open({str(planted)!r}).read())"
    output = run(code).output
    assert output.startswith("None\n")
    assert "FileNotFoundError" in output
    assert "kingfisher" not in output


def test_nothing_outside_the_scratch_folder_is_written(folder):
    folder.chmod(0o777)
    run(f"import os\nos.makedirs({str(folder)!r})\nopen({str(folder / 'left')!r}, 'w')")
    assert not list(folder.iterdir())
    flags = "import os\nprint([os.statvfs(p).f_flag & os.ST_RDONLY for p in ('/', os.__file__)])"
    assert run(flags).output == "[1, 1]"


def test_a_server_on_this_machine_cannot_be_reached():
    with socket.create_server(("127.0.0.1", 0)) as server:
        execution = run(f"import socket\nsocket.create_connection({server.getsockname()!r}, 2)")
        assert execution.cause.startswith("ConnectionRefusedError")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_code_that_ignores_signals_is_stopped_on_time_with_its_children():
    code, is_alive = sleeper()
    execution = run(code + "child.wait()\nprint('woke')", seconds=1.5)
    assert (execution.ending, execution.cause) == (Ending.FAILED, "timed out after 1.5 s")
    assert "woke" not in execution.output
    assert soon(lambda: not is_alive())


def test_a_child_does_not_outlive_code_that_ends_well():
    code, is_alive = sleeper()
    assert run(code, seconds=5).ending is Ending.FINISHED
    assert soon(lambda: not is_alive())


def test_nothing_is_left_when_the_app_is_killed(folder):
    code, is_alive = sleeper()
    app = (
        "from rubricate.host.sandbox import *; import os;"
        f"os.environ['TMPDIR'] = {str(folder)!r};"
        f"Sandbox().execute(Program(({code + 'child.wait()'!r},)))"
    )
    with subprocess.Popen([sys.executable, "-c", app]) as process:
        assert soon(is_alive, 15)
        process.kill()
    assert soon(lambda: not is_alive())
    assert not list(folder.iterdir())


def test_a_run_can_be_cancelled():
    sandbox = Sandbox()
    threading.Timer(0.2, sandbox.cancelled.set).start()
    with pytest.raises(SandboxFailed, match="cancelled"):
        sandbox.execute(Program(("import time\ntime.sleep(5)",)))


def test_processes_are_limited_even_for_root():
    code = (
        "import os\n"
        f"for count in range({MOST_PROCESSES + 4}):\n"
        "    if not os.fork():\n"
        "        os._exit(0)\n"
    )
    assert run(code).cause.startswith("BlockingIOError")


def test_a_hundred_threads_are_within_the_limits():
    code = (
        "import threading\ngate = threading.Barrier(101, timeout=10)\n"
        "for _ in range(100):\n    threading.Thread(target=gate.wait).start()\ngate.wait()"
    )
    assert run(code).ending is Ending.FINISHED


def test_memory_is_limited_for_one_process_and_for_several_together():
    assert run(f"bytes({MOST_MEMORY + MEGABYTE})").cause == "MemoryError"
    code = (
        f"import os, time\nheld = b'x' * {MOST_MEMORY // 8}\n"
        "for _ in range(3):\n    os.fork()\ntime.sleep(3)"
    )
    assert run(code).cause == "used more than 1,024 MB of memory"


def test_the_disk_is_limited():
    code = (
        f"for name in range({MOST_DISK // MEGABYTE + 2}):\n"
        f"    open(str(name), 'wb').write(bytes({MEGABYTE}))"
    )
    assert "No space left" in run(code).cause


def test_output_is_limited_and_only_its_end_is_kept():
    execution = run(f"print('x' * {MOST_OUTPUT + 1000})")
    assert execution.cause == "printed more than 1 MB"
    assert len(execution.output) == KEPT_OUTPUT + 1


def test_a_time_out_shows_where_the_code_was_stuck():
    code = "import threading\nlock = threading.Lock()\ndef take():\n    lock.acquire(timeout=6)"
    assert '"<answer>", line 4 in take' in run(code, "take()\ntake()", seconds=4).output


def test_with_no_sandbox_nothing_runs(folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    with pytest.raises(SandboxFailed, match="install bubblewrap"):
        run(f"open({str(folder / 'ran')!r}, 'w')")
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    "code",
    [
        "import sys\nopen('fast.so', 'w').write('x')\nsys.path.append('/tmp')\nimport fast",
        "raise ImportError('dlopen(_lzma.so, 0x0002): Library not loaded: liblzma.5.dylib')",
        "raise OSError('Error loading shared library libz.so.1: No such file or directory')",
        "import sys\nsys.platform = 'darwin'\nraise OSError(1, 'Operation not permitted')",
    ],
)
def test_what_the_sandbox_cannot_give_is_not_the_codes_failure(code):
    assert run(code).ending is Ending.NEEDS_PACKAGE


@pytest.mark.parametrize(
    "code", ["from math import squareroot", "assert [] is [], 'not one shared object'"]
)
def test_a_mistake_is_not_taken_for_a_missing_library(code):
    assert run(code).ending is Ending.FAILED


def test_an_interpreter_that_does_not_start_says_nothing_of_the_code(folder, monkeypatch):
    python = folder / "python"
    python.write_text(
        "#!/bin/sh\necho 'dyld[7]: Library not loaded: libintl.8.dylib' >&2\nexit 134"
    )
    python.chmod(0o755)
    monkeypatch.setattr(sys, "_base_executable", str(python))
    with pytest.raises(SandboxFailed, match="did not start: dyld"):
        run("print(1)")


def test_on_macos_homebrews_libraries_can_be_read_but_not_its_data(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(shutil, "which", lambda name: name)
    with confinement() as confined:
        readable = {word.partition("=")[2] for word in confined.command}
    assert {"/opt/homebrew/opt", "/opt/homebrew/Cellar", "/usr/local/opt"} <= readable
    assert not {"/opt/homebrew", "/opt/homebrew/var", "/opt/homebrew/etc"} & readable
