"""60 judged tests against a server that limits requests, and one that goes away.

The run is whole and uses real sockets. Its clock and the server's go 20 times as fast as life.
"""

import asyncio
import math
import selectors
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.rig import write_suite
from rubricate.core.sessions import Settings
from rubricate.project.project import Project
from rubricate.project.runs import finish
from rubricate.runs.runner import import_client
from rubricate.runs.start import open_suite
from rubricate.store import tallies
from tests.support.limits import Bucket, Window
from tests.support.scripts import model_and_judge
from tests.support.server import Reply, ScriptedServer, Status

TESTS = 60
CALLS = 2 * TESTS
SPEED = 20
OUTAGE_SECONDS = 30


def _now() -> float:
    return time.monotonic() * SPEED


class _FastSelector(selectors.DefaultSelector):
    def select(self, timeout=None):
        return super().select(timeout and timeout / SPEED)


class _FastLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        super().__init__(_FastSelector())

    def time(self) -> float:
        return _now()


def _run(url: str) -> tuple[int, float]:
    """How many tests were scored, and in how many seconds."""
    with (
        TemporaryDirectory() as name,
        closing(Project(Path(name) / "rubricate.db")) as project,
        asyncio.Runner(loop_factory=_FastLoop) as loop,
    ):
        suite = open_suite(str(write_suite(Path(name) / "suite.yaml", TESTS)))
        settings = Settings(models=(f"openai:m@{url}",), judges=(f"openai:j@{url}",))
        session = project.start.run(suite, settings)
        project.db.may_block_loop = True

        async def timed() -> float:
            async with aclosing(session):
                await import_client()  # its imports would take 20 times too long
                began = _now()
                await session.run(finish)
                return _now() - began

        seconds = loop.run(timed())
        return tallies.total(project.db.reader, session.id).scored, seconds


def _limited(limit: Bucket | Window, *, tells: bool) -> Callable[[dict], Reply]:
    lock = threading.Lock()

    def respond(body: dict) -> Reply:
        with lock:
            wait = limit.wait(_now())
        if not wait:
            return model_and_judge(body)
        return Status(429, "Slow down", {"Retry-After": str(math.ceil(wait))} if tells else {})

    return respond


def _under_limit(kind: type[Bucket | Window], tells: bool) -> list[Row]:
    limit = kind(20, 60)
    with ScriptedServer(_limited(limit, tells=tells)) as server:
        scored, seconds = _run(server.url)
    assert scored == TESTS
    name = f"{type(limit).__name__} of 20 a minute, {'with' if tells else 'no'} Retry-After"
    least, refusals = limit.least_seconds(CALLS), len(server.requests) - CALLS
    return [
        Row(f"{name}: time over the least", seconds / least, 1.25, f"{seconds:.0f} of {least:g} s"),
        Row(f"{name}: refusals a call", refusals / CALLS, 0.25, f"{refusals} for {CALLS} calls"),
    ]


def _through_outage() -> Row:
    """The server closes its port after 20 calls, and another takes it over later."""
    midway, finished = threading.Event(), threading.Event()

    def respond(body: dict) -> Reply:
        if len(first.requests) >= 20:
            midway.set()
        return model_and_judge(body)

    def serve() -> None:
        with first:
            midway.wait()
        time.sleep(OUTAGE_SECONDS / SPEED)
        with ScriptedServer(model_and_judge, port=first.server_port):
            finished.wait()

    first = ScriptedServer(respond)
    threading.Thread(target=serve, daemon=True).start()
    scored, seconds = _run(first.url)
    finished.set()
    assert seconds > OUTAGE_SECONDS
    name = f"Tests scored through a {OUTAGE_SECONDS} s outage"
    return Row(name, scored, TESTS, f"in {seconds:.0f} s", at_least=True)


def measure() -> Iterator[Row]:
    with ProcessPoolExecutor(2) as pool:  # each mostly waits for its server
        for rows in pool.map(_under_limit, (Bucket, Bucket, Window, Window), (True, False) * 2):
            yield from rows
    yield _through_outage()


if __name__ == "__main__":
    show(measure())
