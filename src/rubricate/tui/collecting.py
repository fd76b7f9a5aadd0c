"""Keeps Python's full garbage collection for moments when nobody is pressing keys.

It holds up every thread, for half a second or more in a large session.
"""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

_NEVER = 2**31 - 1
_YOUNG_OBJECTS = 10_000
_YOUNG_PASSES = 4
"""These come before each pass over the middle generation, which is quick only while it is small."""
_DUE_AFTER = 20
"""A full collection is due after this many passes over the middle generation."""
_DUE_WHILE_BUSY = 200
"""Work holds many objects and may be cancelled, so a collection waits longer for it."""
_BUSY_SHARE = 0.25
_IDLE_SECONDS = 10


@contextmanager
def only_when_idle() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS, _YOUNG_PASSES, _NEVER)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class IdleCollector:
    def __init__(self) -> None:
        self.last_input = time.monotonic()
        self._last_look = time.monotonic(), time.process_time()

    def collect_if_idle(self) -> None:
        (then, cpu_then), now, cpu = self._last_look, time.monotonic(), time.process_time()
        self._last_look = now, cpu
        is_busy = cpu - cpu_then > _BUSY_SHARE * (now - then)
        is_due = gc.get_count()[2] >= (_DUE_WHILE_BUSY if is_busy else _DUE_AFTER)
        if is_due and now - self.last_input > _IDLE_SECONDS:
            gc.collect()
