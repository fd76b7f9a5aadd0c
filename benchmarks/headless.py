"""Runs with no screen, against a scripted server on loopback.

A test is a 100-chunk answer and one judge call on three criteria, and eight run at a time. CPU is
the whole process's, with its start and a new database, and is the median of several rounds.
The programs in `peers/` make the same calls.
"""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import trustme

from benchmarks.report import Row, show
from benchmarks.rig import Cost, cost_of, in_turns, write_suite
from tests.support.scripts import criteria_in, verdicts
from tests.support.server import DONE, ScriptedServer, Stream, answer, delta
from tests.support.terminal import RUBRICATE

PEERS = Path(__file__).parent / "peers"
INSPECT = Path(sys.prefix, "peer/bin/python")
ANSWER = "word" * 100  # a chunk is four characters
CONCURRENCY = 8


class Server(ScriptedServer):
    def __init__(self, delay: float = 0, authority: trustme.CA | None = None) -> None:
        super().__init__(self._reply, authority=authority)
        self._delay, self._answer = delay, answer(ANSWER)

    def _reply(self, body: dict) -> Stream:
        for kept in (self.requests, self.headers, self.paths):
            kept.clear()
        time.sleep(self._delay)
        if body["model"] == "m":
            return self._answer
        text = verdicts(body, evidence="word") if criteria_in(body) else "GRADE: C"
        return Stream([delta(text, finish="stop") + DONE])


def _run(server: Server, tests: int) -> Cost:
    with TemporaryDirectory() as name:
        suite = write_suite(Path(name, "suite.yaml"), tests)
        models = ["-m", f"openai:m@{server.url}", "-j", f"openai:j@{server.url}"]
        return cost_of(
            *RUBRICATE, "run", suite, *models, "--concurrency", CONCURRENCY, home=Path(name)
        )


def _peer(python: object, script: str, server: Server) -> Cost:
    with TemporaryDirectory() as name:
        return cost_of(python, PEERS / script, server.url, 1000, CONCURRENCY, home=Path(name))


def _beside(python: object, script: str, server: Server, rounds: int) -> list[Cost]:
    """Give the median cost of a peer's 1,000 tests, and of ours."""
    taken = in_turns(
        lambda: _peer(python, script, server), lambda: _run(server, 1000), rounds=rounds
    )
    return [sorted(costs, key=lambda cost: cost.cpu_seconds)[rounds // 2] for costs in taken]


def cpu_over_bare_httpx(authority: trustme.CA | None) -> Row:
    with Server(authority=authority) as server:
        costs = _beside(sys.executable, "bare_httpx.py", server, rounds=5)
    bare, ours = (cost.cpu_seconds for cost in costs)
    scheme = "HTTPS" if authority else "HTTP"
    measure = f"CPU per test over {scheme}, over a bare httpx loop's"
    return Row(measure, ours / bare, 1.5, f"{ours:.1f} ms against {bare:.1f}")


def measure_cpu() -> list[Row]:
    authority = trustme.CA()
    with authority.cert_pem.tempfile() as path, patch.dict(os.environ, SSL_CERT_FILE=path):
        return [cpu_over_bare_httpx(None), cpu_over_bare_httpx(authority)]


def measure() -> list[Row]:
    with Server() as server:
        inspect, ours = _beside(INSPECT, "inspect_task.py", server, rounds=3)
        large = _run(server, 10_000)
    with Server(delay=0.5) as server:
        wall, ideal = _run(server, 200).seconds, 200 * 2 * 0.5 / CONCURRENCY
    return [
        *measure_cpu(),
        Row(
            "Inspect AI's CPU per test, over ours",
            inspect.cpu_seconds / ours.cpu_seconds,
            8,
            f"{ours.cpu_seconds:.1f} ms against {inspect.cpu_seconds:.1f}",
            at_least=True,
        ),
        Row(
            "Wall time at 500 ms a call, over the ideal",
            wall / ideal,
            1.1,
            f"{wall:.1f} s against {ideal:.0f}",
        ),
        Row(
            "Time for 10,000 tests, over 1,000",
            large.seconds / ours.seconds,
            11,
            f"{large.seconds:.0f} s against {ours.seconds:.1f}",
        ),
        Row(
            "Memory for 10,000 tests, over 1,000",
            large.megabytes / ours.megabytes,
            1.5,
            f"{large.megabytes:.0f} MB against {ours.megabytes:.0f}",
        ),
    ]


if __name__ == "__main__":
    show(measure())
