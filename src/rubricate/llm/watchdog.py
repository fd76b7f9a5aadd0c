"""A deadline on progress. Keep-alives defeat a deadline on reads."""

import asyncio
from time import perf_counter

from rubricate.llm.reply import Reply


class Watchdog:
    """Expires a timeout once a reply stops growing. One timer, so chunks cost it nothing."""

    def __init__(self, timeout: asyncio.Timeout, reply: Reply, patience: float) -> None:
        self._timeout = timeout
        self._reply = reply
        self._patience = patience
        self._timer = asyncio.get_running_loop().call_later(patience, self._check)

    def shorten(self, patience: float) -> None:
        if patience < self._patience and self._timeout.when() is None:
            self._patience = patience
            self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(patience, self._check)

    def close(self) -> None:
        self._timer.cancel()

    def _check(self) -> None:
        loop = asyncio.get_running_loop()
        remaining = self._reply.progress_at + self._patience - perf_counter()
        if remaining > 0:
            self._timer = loop.call_later(remaining, self._check)
        else:
            self._timeout.reschedule(loop.time())
