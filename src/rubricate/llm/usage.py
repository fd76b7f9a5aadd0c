"""Measures what one call took: its time, tokens, speed and cost."""

from collections.abc import Mapping
from time import perf_counter
from typing import Any

from rubricate.core.loose import mapping
from rubricate.core.models import Model
from rubricate.core.replies import Usage
from rubricate.core.text import one_line

_MOST_TOKENS = 2**31
_FEWEST_CHARACTERS_A_TOKEN = 2
# What writing to the cache costs at OpenAI and Anthropic, as multiples of the input price.
_CACHE_WRITE = 1.25
_LONG_CACHE_WRITES = {"ephemeral_1h_input_tokens": 2.0, "ttl_12h_tokens": 2.5}


class Meter:
    def __init__(self, model: Model) -> None:
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None
        self.characters = 0
        self.saw_thinking = False
        """Whether the server spoke of thinking, which it may have hidden or summarized."""
        self.writing_seconds: float | None = None
        """As the server timed it."""
        self.progress_at = self._started_at = perf_counter()
        self.cached_tokens = 0
        self.cache_writes = 0
        self._model = model
        self._long_cache_writes: dict[float, int] = {}
        """Those of the writes that are kept for longer, by their multiple of the price."""
        self._reported_cost: float | None = None
        self._first_at: float | None = None
        self._first_characters = 0

    def advance(self, characters: int) -> None:
        """Note that this much more of the reply has just arrived."""
        self.progress_at = perf_counter()
        self.characters += characters
        if self._first_at is None:
            self._first_at, self._first_characters = self.progress_at, characters

    def count(self, input_tokens: object, output_tokens: object, *, cached: object = None) -> None:
        """Take whichever of a server's figures are believable."""
        self.input_tokens = _tokens(input_tokens) or self.input_tokens
        self.output_tokens = _tokens(output_tokens) or self.output_tokens
        self.cached_tokens = _tokens(cached) or self.cached_tokens

    def read_openai(self, usage: Mapping[str, Any], read: str, written: str) -> None:
        """OpenAI's two APIs differ only in what they call the tokens that were read and written."""
        details = mapping(usage.get(f"{read}_details"))
        cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
        self.count(usage.get(read), usage.get(written), cached=cached)
        self.count_cache_writes(
            details.get("cache_write_tokens"), details.get("cache_write_tokens_details")
        )
        self.read_cost(usage)
        reasoning = mapping(usage.get(f"{written}_details")).get("reasoning_tokens")
        self.saw_thinking |= _tokens(reasoning) > 0
        # Gemini counts thinking in the total alone, and bills it as output.
        output = _tokens(usage.get("total_tokens")) - (self.input_tokens or 0)
        if self.input_tokens and output > (self.output_tokens or 0):
            self.output_tokens, self.saw_thinking = output, True

    def count_cache_writes(self, tokens: object, by_lifetime: object) -> None:
        """Take the number of input tokens that the server wrote to its cache."""
        self.cache_writes = _tokens(tokens) or self.cache_writes
        for name, multiple in _LONG_CACHE_WRITES.items():
            if kept := _tokens(mapping(by_lifetime).get(name)):
                self._long_cache_writes[multiple] = kept

    def read_cost(self, usage: Mapping[str, Any]) -> None:
        """Take OpenRouter's cost. With the user's own key at the provider, it is just its fee."""
        if (cost := _dollars(usage.get("cost"))) is None:
            return
        match usage:
            case {"is_byok": True, "cost_details": {"upstream_inference_cost": upstream}}:
                cost += _dollars(upstream) or 0
        self._reported_cost = cost

    def usage(self, served_by: str | None) -> Usage:
        seconds = perf_counter() - self._started_at
        first = self._first_at
        return Usage(
            seconds=seconds,
            first_token_seconds=None if first is None else first - self._started_at,
            input_tokens=self.input_tokens,
            output_tokens=self.output_tokens,
            tokens_per_second=self._speed(seconds),
            cost=self._cost(),
            served_by=one_line(served_by) if served_by else None,
        )

    def _speed(self, seconds: float) -> float | None:
        """Divide the tokens by the time in which those same tokens were written."""
        tokens = self.output_tokens
        if not tokens:
            return None
        if self.writing_seconds:
            return tokens / self.writing_seconds
        some_unseen = self.saw_thinking or tokens * _FEWEST_CHARACTERS_A_TOKEN > self.characters
        if some_unseen or self._first_at is None or self.progress_at == self._first_at:
            return tokens / seconds
        # The first piece was written before the clock started.
        later_share = 1 - self._first_characters / self.characters
        return tokens * later_share / (self.progress_at - self._first_at)

    def _cost(self) -> float | None:
        model = self._model
        if self._reported_cost is not None:
            return self._reported_cost
        is_priced = (model.input_price, model.output_price) != (None, None)
        if not is_priced or self.input_tokens is None or self.output_tokens is None:
            return None
        input_price = model.input_price or 0
        cached_price = input_price if model.cached_input_price is None else model.cached_input_price
        cached = min(self.cached_tokens, self.input_tokens)
        uncached = self.input_tokens - cached
        surcharge = min(self.cache_writes, uncached) * (_CACHE_WRITE - 1) + sum(
            kept * (multiple - _CACHE_WRITE) for multiple, kept in self._long_cache_writes.items()
        )
        read = (uncached + surcharge) * input_price + cached * cached_price
        return (read + self.output_tokens * (model.output_price or 0)) / 1e6


def _tokens(count: object) -> int:
    return count if isinstance(count, int) and 0 < count < _MOST_TOKENS else 0


def _dollars(cost: object) -> float | None:
    return float(cost) if isinstance(cost, int | float) and 0 <= cost < _MOST_TOKENS else None
