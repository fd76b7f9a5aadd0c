"""One pace for each server: when a call may start, when it is tried again and when given up.

While a server refuses, its calls queue and go one at a time. Each that gets through lets one more
go at once.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from rubricate.core.replies import Wait
from rubricate.llm.failures import Busy, CallFailed, RateLimited, Transient, Unavailable
from rubricate.llm.rate_limit import MINUTE, RateLimit

T = TypeVar("T")

MOST_TRIES = 4
"""For a fault that may be the request's own. Waiting for a server uses up time, not tries."""
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 15.0


@dataclass(slots=True, eq=False)
class _Try:
    started_at: float
    span: float
    """What `RateLimit.note_start` gave."""


@dataclass(slots=True)
class _Outage:
    """A spell in which the server has accepted nothing."""

    since: float
    refused_at: float = -math.inf
    was_told: bool = False
    """Whether the last refusal said how long to wait."""
    reason: str = ""
    gives_up_at: float = math.inf
    is_rate_limit: bool = False


class Pace:
    def __init__(
        self, server: str, on_wait: Callable[[str, Wait | None], None], *, patient: bool = True
    ) -> None:
        """Unless it is `patient`, a server that is busy or away uses up a call's tries."""
        self._patient = patient
        self._server = server
        self._on_wait = on_wait
        self._announced: Wait | None = None
        self._callers = 0
        self._queue = asyncio.Lock()
        self._changed = asyncio.Event()
        self._unanswered: set[_Try] = set()
        self._width = math.inf
        """How many tries may be unanswered at once."""
        self._not_before = self._last_start = -math.inf
        self._accepted = 0
        self._outage: _Outage | None = None
        self._limit = RateLimit()

    async def call(
        self,
        try_once: Callable[[Callable[[], None]], Awaitable[T]],
        *,
        patience: float,
        per_minute: float | None = None,
        may_come_back: bool = True,
    ) -> T:
        """Try until it works. `try_once` calls its argument when a reply starts to arrive."""
        tries, since, accepted = 0, math.inf, math.inf
        self._callers += 1
        try:
            while True:
                attempt = await self._turn(per_minute)
                try:
                    result = await try_once(partial(self._accept, attempt))
                    self._accept(attempt)
                    return result
                except Transient as failure:
                    # If other calls get through between this one's tries, the fault is its own.
                    is_away = may_come_back and 0 < self._accepted <= accepted
                    since, accepted = min(since, _now()), self._accepted
                    may_wait = self._patient and (is_away or isinstance(failure, Busy))
                    if may_wait and isinstance(failure, Unavailable):
                        self._hold_back(attempt, failure, since, patience)
                        continue
                    tries += 1
                    if tries == MOST_TRIES:
                        raise
                finally:
                    self._unanswered.discard(attempt)
                    self._changed.set()
                await asyncio.sleep(FIRST_PAUSE * 2 ** (tries - 1))
        finally:
            self._callers -= 1
            if not self._callers:
                self._announce(None)

    async def _turn(self, per_minute: float | None) -> _Try:
        async with self._queue:
            while True:
                self._changed.clear()
                if len(self._unanswered) >= self._width:
                    await self._changed.wait()
                    continue
                wait = self._wait(per_minute)
                if wait.until <= _now():
                    break
                self._announce(wait)
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(wait.until):
                        await self._changed.wait()
            if not self._outage:
                self._announce(None)
            now = self._last_start = _now()
            attempt = _Try(now, self._limit.note_start(now))
            self._unanswered.add(attempt)
            return attempt

    def _wait(self, per_minute: float | None) -> Wait:
        configured = self._last_start + MINUTE / per_minute if per_minute else -math.inf
        until = max(self._not_before, self._limit.next_start, configured)
        if self._outage:
            return Wait(self._server, self._outage.reason, until, self._outage.gives_up_at)
        if per_minute and until == configured:
            return Wait(self._server, f"is kept to {per_minute:g} requests a minute", until)
        return Wait(self._server, RateLimited.reason, until)

    def _accept(self, attempt: _Try) -> None:
        if attempt not in self._unanswered:
            return
        self._unanswered.remove(attempt)
        self._accepted += 1
        # A call that set out before the refusal says nothing about the time after it.
        if self._outage and attempt.started_at > self._outage.since:
            if self._outage.is_rate_limit:
                outage, at = self._outage, attempt.started_at
                doubt = min(at - outage.refused_at, 1 if outage.was_told else math.inf)
                self._limit.note_recovery(outage.since, at, doubt)
            self._outage = None
            self._announce(None)
        if not self._outage:
            self._width += 1
        self._limit.note_accepted(attempt.span)
        self._changed.set()

    def _hold_back(
        self, attempt: _Try, failure: Unavailable, since: float, patience: float
    ) -> None:
        """Put off the server's next call, or raise if that would be too late for this one."""
        now, asked = _now(), failure.retry_after
        self._limit.note_not_taken(attempt.started_at)
        if asked and asked > patience:
            raise _given_up(failure, f"It asks for a wait of {asked:,.0f} s", lasting=True)
        outage = self._outage
        if outage is None or attempt.started_at - self._not_before > patience:
            outage = self._outage = _Outage(since=now)
        outage.reason, outage.gives_up_at = failure.reason, outage.since + patience
        if now >= min(since + patience, outage.gives_up_at):
            lasting = now >= outage.gives_up_at
            raise _given_up(failure, f"That went on for {patience:g} s", lasting=lasting)
        until = now + (asked or 0)
        if attempt.started_at > outage.refused_at:  # calls that set out together count once
            is_first = outage.refused_at < outage.since
            guess = self._guess(attempt, failure, outage)
            if not asked or not is_first:  # a second refusal shows that it asks for too little
                until = max(until, guess)
            outage.refused_at, outage.was_told = now, bool(asked)
        self._width = 1
        self._not_before = min(max(self._not_before, until), outage.gives_up_at)

    def _guess(self, attempt: _Try, failure: Unavailable, outage: _Outage) -> float:
        """Guess when the server may take a call again."""
        now = _now()
        pause = min(max(FIRST_PAUSE, (now - outage.since) / 2), LONGEST_PAUSE)
        if not isinstance(failure, RateLimited):
            return now + pause
        outage.is_rate_limit = True
        return self._limit.note_refusal(attempt.started_at, now, max(pause, 4 * FIRST_PAUSE))

    def _announce(self, wait: Wait | None) -> None:
        if wait != self._announced:
            self._announced = wait
            self._on_wait(self._server, wait)


def _now() -> float:
    return asyncio.get_running_loop().time()


def _given_up(failure: Unavailable, why: str, *, lasting: bool) -> CallFailed:
    remedy = "Resume later, or raise timeout in config.toml."
    return failure.as_final(f"{failure} {why}. {remedy}", lasting=lasting)
