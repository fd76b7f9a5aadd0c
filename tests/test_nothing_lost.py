"""Real processes on real terminals, ended rudely."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.killing import kill_once
from tests.support.killing_commands import KILLED
from tests.support.scripts import criteria_in, model_and_judge
from tests.support.server import stall
from tests.support.terminal import RUBRICATE, Terminal

pytestmark = pytest.mark.slow

# It holds a pipe open for as long as it lives, so the pipe's end proves that it is gone.
LINGERER = """
import sys, time
pipe = open(sys.argv[1], "w")
print("up", file=pipe, flush=True)
time.sleep(300)
"""


@pytest.mark.parametrize("seed", range(6))
def test_sigkill_loses_no_verdict_and_resume_repeats_only_what_was_in_flight(tmp_path, seed):
    shown, stored = kill_once(tmp_path, seed)
    assert stored or not shown


@pytest.mark.parametrize("killing", KILLED)
def test_sigkill_during_other_work_leaves_all_of_it_or_none(tmp_path, killing):
    assert len(list(killing(tmp_path, seeds=[7]))) == 1


@pytest.mark.parametrize("headless", [False, True])
@pytest.mark.parametrize("ending", ["ctrl-c", "hang up", "sigterm"])
def test_an_interrupted_run_leaves_no_child_and_resumes(
    cli, home, suite, tmp_path, exported, ending, headless
):
    os.mkfifo(pipe := tmp_path / "alive")

    def configure(*arguments):
        command = json.dumps([sys.executable, "-c", *map(str, arguments)])
        (home / "config.toml").write_text(f"[models.slow]\ncommand = {command}\n")

    configure(LINGERER, pipe)
    command = [
        *RUBRICATE,
        "run",
        suite,
        "-m",
        "slow",
        "--only",
        "haiku",
        *["--headless"] * headless,
    ]
    with Terminal(*command) as terminal:
        terminal.wait_for("answered")
        with pipe.open() as child:
            assert child.readline() == "up\n"
            if ending == "ctrl-c":
                terminal.send("\x03")
                terminal.wait()
                assert "Traceback" not in terminal.text
            elif ending == "hang up":
                terminal.hang_up()
            else:
                terminal.process.send_signal(signal.SIGTERM)
            terminal.process.wait(60)
            assert child.read() == ""
    configure("print('Done')")
    assert cli("resume").code == 0
    assert exported()[0]["turns"][0]["response"] == "Done\n"


def test_two_resumes_do_not_both_do_the_work(cli, server, suite):
    asked = threading.Event()
    server.respond = lambda body: asked.set() or stall()
    with Terminal(
        *RUBRICATE, "run", suite, "-m", server.name("m"), "--only", "haiku", "--headless"
    ):
        assert asked.wait(60)
        second = cli("resume")
    assert (second.code, "already running" in second.err, len(server.requests)) == (2, True, 1)


def test_two_apps_and_a_headless_run_share_a_database(graded, cli, server, suite, criteria):
    session = cli("sessions", "--json").json[0]["id"]
    run = [
        *RUBRICATE,
        "run",
        suite,
        "-m",
        server.name("m"),
        "-j",
        server.name("j"),
        "--repeat",
        "40",
    ]
    with (
        Terminal(*RUBRICATE, "open", session, "--grader", "first") as first,
        Terminal(*RUBRICATE, "open", session, "--grader", "second") as second,
    ):
        for app in (first, second):
            app.wait_for("reviewed")
        with Terminal(*run, "--headless") as headless:
            headless.wait_for("answered")
            for app in (first, second):
                app.send("mmmmmq")
            assert [each.wait() for each in (first, second, headless)] == [0, 0, 0]
    assert [len(criterion["humans"]) for criterion in criteria(session)] == [2] * 5


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it needs Linux")
def test_a_full_disk_is_told_at_once_and_nothing_is_shown_as_saved(graded, criteria):
    with Terminal(*RUBRICATE, "open") as app:
        app.wait_for("0/5 reviewed")
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
        app.send("a")
        app.wait_for("Not saved")
        assert "accepted" not in app.text
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        app.send("x")
        app.wait_for("1/5 reviewed")
    assert [c["met"] for c in criteria() if c["humans"]] == [False]


@pytest.mark.parametrize(
    "variables",
    [
        {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"NO_COLOR": "1"},
        {"PYTHONIOENCODING": "cp1252"},
    ],
)
def test_any_locale_and_any_script(server, suite, exported, variables):
    text = "雨の俳句 🌧️ שלום עולם"
    server.respond = lambda body: model_and_judge(body) if criteria_in(body) else text
    suite.write_text(suite.read_text().replace("Poems", "Poèmes"), encoding="utf-8")
    run = ["run", suite, "-m", server.name("m"), "-j", server.name("j"), "--headless"]
    for command in (
        run,
        ["fixes"],
        ["calibrate"],
        ["export", "--format", "html"],
        ["run", "--help"],
    ):
        with Terminal(*RUBRICATE, *command, **variables) as terminal:
            assert terminal.wait() == 0, terminal.text
    with Terminal(*RUBRICATE, "open", **variables) as app:
        app.wait_for("reviewed")
        app.send("oyq")
        assert app.wait() == 0, app.text
    assert exported()[0]["turns"][0]["response"] == text


@pytest.mark.skipif(not shutil.which("tmux"), reason="tmux is not installed")
def test_in_tmux_a_fix_prompt_reaches_the_buffer(graded, tmp_path):
    tmux = ["tmux", "-S", tmp_path / "tmux", "-f", os.devnull]
    try:
        with Terminal(*tmux, "new-session", *RUBRICATE, "open") as terminal:
            terminal.wait_for("reviewed")
            terminal.send("jy")
            terminal.wait_for("tmux buffer")
            assert b"does not: Mentions thunder" in subprocess.check_output([*tmux, "show-buffer"])
    finally:
        subprocess.run([*tmux, "kill-server"])
