"""What a call to a model gives back: its stream, its whole reply and its cost."""

import math
from collections.abc import Mapping
from dataclasses import field
from time import monotonic
from typing import Any

from rubricate.core.messages import Context, Part, ToolCall, text_parts
from rubricate.core.readonly import readonly


@readonly
class Usage:
    """What one call took. None where the server did not say."""

    seconds: float | None = None
    first_token_seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    tokens_per_second: float | None = None
    cost: float | None = None
    served_by: str | None = None
    """The model that the server named, which may not be the one asked for."""


NO_USAGE = Usage()


@readonly
class TokenOdds:
    """One token of a reply, and the log-probabilities of it and of its likeliest rivals."""

    token: str
    logprobs: Mapping[str, float] = field(hash=False)


@readonly
class Completion:
    text: str
    thinking: str = ""
    cut_off: bool = False
    usage: Usage = NO_USAGE
    tool_calls: tuple[ToolCall, ...] = ()
    """If the reply was cut off, the last one's arguments may be unfinished."""
    context: tuple[Context, ...] = ()
    odds: tuple[TokenOdds, ...] = ()
    """It is empty unless `top_logprobs` was asked for and the server gives them."""
    full_context: str | None = None
    """What to tell the user if it was the context window that cut the reply off."""
    streamed: bool = False
    reported: tuple[Any, ...] = field(default=(), hash=False)
    """The chat messages in which an app told of its steps, as it wrote them."""
    steps: tuple[Part, ...] = ()
    """These are the reported steps, once they have been read."""

    @property
    def parts(self) -> tuple[Part, ...]:
        thinking, text = text_parts("", self.thinking), text_parts(self.text)
        return (*thinking, *self.context, *self.steps, *text, *self.tool_calls)

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.tool_calls or self.steps)


@readonly
class Diagnosis:
    """Whether one thing works on a model. None if it could not be tried, or does not apply."""

    subject: str
    works: bool | None
    detail: str

    @property
    def is_fatal(self) -> bool:
        return self.works is False and self.subject in ("reach", "key", "answer")


@readonly
class Wait:
    """Why a server's calls are held back. Times are those of `time.monotonic`."""

    server: str
    reason: str
    """It follows the server's name, as in "is rate limited"."""
    until: float
    gives_up_at: float | None = None

    def __str__(self) -> str:
        seconds = _seconds_to(self.until)
        step = f"waiting {seconds} s" if seconds else "calling again"
        text = f"{self.server} {self.reason}: {step}"
        if self.gives_up_at is None:
            return text
        return f"{text} (gives up in {_seconds_to(self.gives_up_at)} s)"


def _seconds_to(moment: float) -> int:
    return max(0, math.ceil(moment - monotonic()))


@readonly
class Started:
    """A reply is starting, or starting over: discard what has arrived so far."""


@readonly
class TextChunk:
    text: str


@readonly
class ThinkingChunk:
    text: str


@readonly
class CallChunk:
    """More of a tool call's arguments. `place` counts the calls of one reply from 0."""

    place: int
    name: str
    arguments: str


StreamEvent = Started | TextChunk | ThinkingChunk | CallChunk
