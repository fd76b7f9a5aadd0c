"""Knowing when the app has nothing left to do, however busy the machine is.

Textual's pilot sleeps until the process has used no CPU for 20 ms. That is slow on a quiet machine,
and wrong on a busy one, where a process with work to do may get no CPU for that long.
"""

import asyncio

import pytest

_MOST_TURNS = 1000
"""A stream that never ends keeps the loop busy for good."""


async def _loop_is_idle(_least_seconds=0):
    """Lets every task run until it waits for a timer, a socket or a thread."""
    loop = asyncio.get_running_loop()
    for _ in range(_MOST_TURNS):
        await asyncio.sleep(0)
        if not loop._ready:
            return


@pytest.fixture
def in_threads(monkeypatch):
    """The work that the loop has handed to threads and still waits for."""
    waited_for, wrap_future = set(), asyncio.wrap_future

    def watched(work, **options):
        waited_for.add(future := wrap_future(work, **options))
        future.add_done_callback(waited_for.discard)
        return future

    for name in ("asyncio.wrap_future", "asyncio.futures.wrap_future"):
        monkeypatch.setattr(name, watched)
    return waited_for


@pytest.fixture
def prompt_pilot(monkeypatch):
    """Textual's pilot goes on as soon as the loop is idle."""
    for name in ("textual.app.wait_for_idle", "textual.pilot.wait_for_idle"):
        monkeypatch.setattr(name, _loop_is_idle)
