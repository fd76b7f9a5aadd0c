"""The real app on a pseudo-terminal, timed from a key or a start to the bytes that it paints.

Key to paint is the 95th percentile, with 8 answers streaming and both apps at the same frame rate.
It is the median of three rounds, in which the apps take turns.
A start is the median of seven, with bytecode compiled first, as an install does.
"""

import os
import random
import re
import sys
import time
from collections.abc import Callable
from itertools import repeat
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import RICH_TEXT, cost_of, in_turns, medians, store_verdicts, write_suite
from rubricate.cli.main import FRAMES_A_SECOND
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import ScriptedServer, Stream, delta
from tests.support.terminal import RUBRICATE, Terminal

BARE = (sys.executable, Path(__file__).parent / "peers/bare_textual.py")
DOWN = "\x1b[B"
PRESSES = 150
SMALL, LARGE = 151, 100_000


def _started(command: tuple, text: str, home: Path) -> float:
    with Terminal(*command, RUBRICATE_HOME=home) as terminal:
        return terminal.wait_for(text) - terminal.started


def _presses(terminal: Terminal, key: str, marker: Callable[[int], str], count: int) -> list[float]:
    chance, times = random.Random(0), []
    terminal.read_for(1.5)
    for number in range(1, count + 1):
        terminal.read_for(chance.uniform(0.08, 0.14))
        terminal.forget()
        pressed = time.perf_counter()
        terminal.send(key)
        times.append(terminal.wait_for(marker(number)) - pressed)
    return times


def _row(measure: str, ours: float, base: float, target: float) -> Row:
    return Row(measure, ours / base, target, f"{ours * 1000:.0f} ms against {base * 1000:.0f}")


def _slow_key(times: list[float]) -> float:
    return quantiles(times, n=20)[-1]


def _bare_list() -> float:
    with Terminal(*BARE, "list", TEXTUAL_FPS=FRAMES_A_SECOND) as terminal:
        terminal.wait_for("Point 0.1.")
        return _slow_key(_presses(terminal, DOWN, lambda n: f"Point 0.{n}.", PRESSES))


def _grading() -> tuple[float, float]:
    """Time moving beside an answer that streams on screen, and accepting while eight stream."""

    def respond(body: dict) -> str | Stream:
        if criteria_in(body):
            return verdicts(body)
        done = int(re.findall(r"Task (\d+)", str(body))[0]) < 20
        return "Some words here. " * 25 if done else Stream(repeat(delta("word ")), pause=0.02)

    with TemporaryDirectory() as home, ScriptedServer(respond) as server:
        suite = write_suite(Path(home, "suite.yaml"), 28, criteria=8)
        models = ["-m", f"openai:m@{server.url}", "-j", f"openai:j@{server.url}"]
        with Terminal(
            *RUBRICATE, "run", suite, *models, "--concurrency", 8, RUBRICATE_HOME=home
        ) as app:
            app.wait_for("20/28 answered")
            accepts = _presses(app, "a", lambda n: f"Looked at: Point {n // 8}.{n % 8}.", PRESSES)
            app.send("]]")
            moves = _presses(app, DOWN, lambda n: f"Point {20 + n // 8}.{n % 8}.", 63)
    return _slow_key(moves), _slow_key(accepts)


def _chatting() -> float:
    """Time typing the next prompt while four answers stream on screen."""
    endless = ScriptedServer(lambda body: Stream(repeat(delta("word ")), pause=0.02))
    with TemporaryDirectory() as home, endless as server:
        models = [f"-mopenai:{name}@{server.url}" for name in "abcd"]
        with Terminal(*RUBRICATE, "chat", *models, size=(160, 45), RUBRICATE_HOME=home) as app:
            app.wait_for("Type a prompt")
            app.send("Go on\r")
            app.wait_for("word word")
            typed = _presses(app, "X", lambda n: "X" * n, PRESSES)
        assert len(server.requests) == 4
    return _slow_key(typed)


def key_to_paint() -> list[Row]:
    bare, grading, chatting = in_turns(_bare_list, _grading, _chatting, rounds=3)
    moving, saving = zip(*grading, strict=True)
    timed = {"moving": moving, "saving a verdict": saving, "with four models streaming": chatting}
    return [
        _row(f"Key to paint, {doing}, over a bare list's", median(ours), median(bare), 2)
        for doing, ours in timed.items()
    ]


def switching(home: Path) -> list[Row]:
    """To an answer of 20 KB that has not been shown, with the judge's quote at its far end."""
    plain = "Item NUMBER has some plain words that run on, and a full stop. " * 4 + "\n\n"

    def respond(body: dict) -> str:
        task = int(re.findall(r"Task (\d+)", str(body))[0])
        if criteria_in(body):
            return verdicts(body, evidence=f"END-{task}-")
        piece = RICH_TEXT if task % 2 else plain
        pieces = (piece.replace("NUMBER", f"{task}{n}") for n in range(20_000 // len(piece)))
        return f"{''.join(pieces)}END-{task}-"

    home.mkdir()
    with ScriptedServer(respond) as server:
        suite = write_suite(home / "suite.yaml", 31, criteria=1)
        models = ["-m", f"openai:m@{server.url}", "-j", f"openai:j@{server.url}"]
        cost_of(*RUBRICATE, "run", suite, *models, "--headless", home=home)
    with Terminal(*RUBRICATE, "open", RUBRICATE_HOME=home) as app:
        app.wait_for("END-0-")
        times = _presses(app, "]", lambda n: f"END-{n}-", 30)
    measure = "Switching to 20 KB of tables and maths, over plain text"
    return [_row(measure, median(times[::2]), median(times[1::2]), 3)]


def starting(small: Path, large: Path) -> list[Row]:
    bare, first, few, many = medians(
        lambda: _started(BARE, "First frame", small),
        lambda: _started(RUBRICATE, "large", small),
        lambda: _started((*RUBRICATE, "open"), "Point 0.", small),
        lambda: _started((*RUBRICATE, "open"), "Point 0.", large),
    )
    return [
        _row("First frame, over a bare Textual app's", first, bare, 1.5),
        _row("Opening 100,000 verdicts, over 151", many, few, 2),
    ]


def auditing(small: Path, large: Path) -> list[Row]:
    def press(home: Path) -> float:
        with Terminal(*RUBRICATE, "audit", RUBRICATE_HOME=home) as app:
            app.wait_for("from 0 labels")
            return median(_presses(app, "m", lambda n: f"from {n} label", 30))

    return [
        _row("An audit key press with 100,000 verdicts, over 151", press(large), press(small), 2)
    ]


def idling(home: Path) -> list[Row]:
    def cpu_seconds() -> float:
        fields = Path(f"/proc/{app.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    with Terminal(*RUBRICATE, "open", RUBRICATE_HOME=home) as app:
        app.wait_for("Point 0.")
        app.read_for(3)
        before = cpu_seconds()
        app.read_for(10)
        return [
            Row("An idle app, in per cent of a core", (cpu_seconds() - before) * 10, 1, "over 10 s")
        ]


def measure() -> list[Row]:
    with TemporaryDirectory() as name:
        small, large = Path(name, "small"), Path(name, "large")
        store_verdicts(small, SMALL)
        store_verdicts(large, LARGE)
        return [
            *key_to_paint(),
            *switching(Path(name, "rendered")),
            *starting(small, large),
            *auditing(small, large),
            *idling(small),
        ]


if __name__ == "__main__":
    show(measure())
