"""Splits a long write into short transactions, so that a person's verdict never waits for it."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

from rubricate.store.connection import POLL_SECONDS, Connection

T = TypeVar("T")

Progress = Callable[[float], None]
"""It is told what share of some work is done, on the working thread. Raising stops the work."""

TURN_SECONDS = 0.2
"""About how long a job holds the write lock at a time."""
_GAP_SECONDS = 5 * POLL_SECONDS
_READ_SECONDS = 0.1
"""Each commit waits for the disk, so a turn should have enough to write."""
_MOST_READ_AHEAD = 500


def unwatched(share: float) -> None:
    """Take the progress of work that nobody waits for."""


def write_in_turns(db: Connection, items: Iterable[T], write: Callable[[T], object]) -> None:
    """Write each item whole. Items are read between the turns, while others may take the lock."""
    unread, ready = iter(items), deque[T]()
    is_last = False
    while ready or not is_last:
        gap_ends = time.monotonic() + _GAP_SECONDS
        if not ready:
            for item in unread:
                ready.append(item)
                if time.monotonic() > gap_ends + _READ_SECONDS or len(ready) == _MOST_READ_AHEAD:
                    break
            else:
                is_last = True
        time.sleep(max(0, gap_ends - time.monotonic()))
        with db.transaction():
            turn_ends = time.monotonic() + TURN_SECONDS
            while ready:
                write(ready.popleft())
                if time.monotonic() > turn_ends:
                    break
