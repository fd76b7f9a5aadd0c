"""Works out a server's rate limit from the calls that it took and refused.

The first guess is a sliding window: the calls that got through, in the time until the server took
another. A refusal which that can't explain means a bucket or a limit on tokens, and calls are then
spaced evenly, at the rate that has been getting through. Either pace quickens for as long as
nothing is refused, until the limit is found again or is gone.
"""

import math
from collections import deque
from contextlib import suppress

MINUTE = 60.5  # requests don't arrive exactly as far apart as they left
_MEMORY_SECONDS = 3 * MINUTE
_MOST_STARTS = 10_000
_LEAST_ROUND = 5
_FIRST_CUT = 0.02
_JITTER = 1.005
_EVEN_SLACK = 1.1  # a bucket keeps what is not used, so starting slowly loses nothing
_LEAST_GAP = 0.002


class RateLimit:
    """So many calls in so many seconds. All times are seconds on one clock."""

    def __init__(self) -> None:
        self._starts: deque[float] = deque(maxlen=_MOST_STARTS)
        """When each call that was not refused started, in order."""
        self._recoveries: deque[float] = deque(maxlen=5)
        self._is_kept = False
        """Not after one refusal, when the server may just have had a bad moment."""
        self._calls = 1
        self._seconds = 0.0
        self._cut = 0.0
        """The share of those seconds that this round of calls tries to do without."""
        self._spans: list[float] = []
        """Of the calls that have got through in this round."""

    @property
    def next_start(self) -> float:
        return self._oldest + self._seconds * (1 - self._cut) if self._is_kept else -math.inf

    def note_start(self, now: float) -> float:
        """Give the span that this call tests: the seconds since the call whose place it takes."""
        span = now - self._oldest
        self._starts.append(now)
        return span

    def note_not_taken(self, started_at: float) -> None:
        with suppress(ValueError):
            self._starts.remove(started_at)

    def note_accepted(self, span: float) -> None:
        if not self._is_kept:
            return
        self._spans.append(span)
        if len(self._spans) >= max(self._calls, _LEAST_ROUND):
            self._seconds = min(self._seconds, min(self._spans) * _JITTER)
            self._cut, self._spans = min(2 * self._cut, 0.5), []
            if self._seconds / self._calls < _LEAST_GAP:
                self._forget()

    def note_refusal(self, started_at: float, now: float, pause: float) -> float:
        """Say when to try again. `pause` is how long to wait if nothing better is known."""
        if self._recoveries and now - self._recoveries[-1] > _MEMORY_SECONDS + self._seconds:
            self._forget()
        if not self._recoveries:  # most limits count by the minute
            recent = self._since(now - MINUTE)
            return min(now + pause, recent[0] + MINUTE if recent else math.inf)
        self._is_kept, self._spans = True, []
        renews_at = self._oldest + self._seconds
        if self._calls > 1 and started_at < renews_at:
            if started_at >= self.next_start:
                self._cut /= 4
                return self._oldest + self._seconds * _JITTER
            return self.next_start
        gap = self._seconds / self._calls
        self._calls, self._seconds, self._cut = 1, gap, _FIRST_CUT
        return now + max(pause, gap)

    def note_recovery(self, refused_at: float, at: float, doubt: float) -> None:
        """A call that started `at` ended a spell of refusals, perhaps `doubt` seconds late."""
        if not self._recoveries:
            if run := [each for each in self._since(refused_at - MINUTE) if each < at]:
                self._calls, self._seconds = len(run), (at - run[0]) * _JITTER
                self._cut = max(doubt / self._seconds / 2, _FIRST_CUT / 2)
        elif self._calls == 1:
            recent = (each for each in self._recoveries if at - each < _MEMORY_SECONDS)
            since = next(recent, self._recoveries[-1])
            taken = sum(start < at for start in self._since(since))
            self._seconds, self._cut = (at - since) / max(taken, 1) * _EVEN_SLACK, _FIRST_CUT
        self._recoveries.append(at)

    @property
    def _oldest(self) -> float:
        """Give the start of the call whose place the next one takes."""
        return self._starts[-self._calls] if len(self._starts) >= self._calls else -math.inf

    def _since(self, moment: float) -> list[float]:
        return [start for start in self._starts if start >= moment]

    def _forget(self) -> None:
        self._recoveries.clear()
        self._is_kept, self._calls, self._seconds = False, 1, 0.0
