"""A model, what is sent to it, and what comes back."""

import json
import math
from collections.abc import Mapping
from dataclasses import field, fields, replace
from time import monotonic
from typing import Any, Literal, Self, get_args

from rubricate.core.codec import given, plain
from rubricate.core.messages import Context, Part, ToolCall, text_parts
from rubricate.core.readonly import readonly

Reasoning = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
REASONING_LEVELS: tuple[Reasoning, ...] = get_args(Reasoning)


@readonly
class Sampling:
    """None means "not set", and is never sent."""

    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    seed: int | None = None
    stop: tuple[str, ...] | None = None

    def overlaid(self, other: "Sampling | None") -> Self:
        """Return these settings, with any that `other` sets taking their place."""
        return replace(self, **other.given()) if other else self

    def given(self) -> dict[str, Any]:
        """Return the settings that are set, by name."""
        return given(**plain(self))


SAMPLING_SETTINGS = tuple(each.name for each in fields(Sampling))


@readonly
class Model:
    """How to reach a model. It holds the name of the key's variable, never the key."""

    name: str
    """It is as the user typed it: an alias, or PROVIDER:MODEL[@BASE_URL]."""
    provider: str
    model: str
    base_url: str | None = None
    key_env: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, hash=False, repr=False)
    sampling: Sampling = field(default_factory=Sampling)
    context: int | None = None
    """The context window in tokens."""
    input_price: float | None = None
    """Dollars per million tokens, as is `output_price`."""
    output_price: float | None = None
    concurrency: int | None = None
    timeout: float | None = None
    """Seconds without progress before a call is given up."""
    command: tuple[str, ...] = ()
    """The program of a `cmd` model."""
    reply_field: str | None = None
    """The dotted path to the answer in an app's or a program's JSON, as are the next two."""
    context_field: str | None = None
    steps_field: str | None = None
    body: Any = field(default=None, hash=False)
    """The JSON that an app or a program is sent, with placeholders for the conversation."""
    reasoning: Reasoning | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Further fields for the request's body."""
    cached_input_price: float | None = None
    requests_per_minute: float | None = None
    named_settings: frozenset[str] = frozenset()
    """The sampling settings that are written in its name."""
    judging: Literal["full", "quick"] = "full"
    """As a judge: a reason and a quote for each criterion, or one token read as a probability."""

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """Replace fields by name, its own and its sampling's alike."""
        own = dict(settings)
        sampling = {name: own.pop(name) for name in SAMPLING_SETTINGS if name in own}
        if sampling.get("stop"):
            sampling["stop"] = tuple(sampling["stop"])  # JSON gives a list
        return replace(self, sampling=replace(self.sampling, **sampling), **own)

    def sampling_for(self, asked: Sampling | None) -> Sampling:
        """Overlay the model's settings with a test's, except for those that its name promises."""
        named = {name: getattr(self.sampling, name) for name in self.named_settings}
        return self.sampling.overlaid(asked).overlaid(Sampling(**named))

    def judging_settings(self) -> dict[str, Any]:
        """Give what a judge's version is hashed from.

        A new setting may be added only where it is set, or every judge would get a new version.
        """
        always = ("temperature", "top_p", "max_tokens", "seed", "stop")
        sampling = {name: getattr(self.sampling, name) for name in always}
        # Sorted, so that the order in which `extra` was written makes no new version.
        extra = json.loads(json.dumps(dict(self.extra), sort_keys=True))
        judging = None if self.judging == "full" else self.judging
        optional = given(reasoning=self.reasoning or None, extra=extra or None, judging=judging)
        return {"provider": self.provider, "model": self.model, **sampling, **optional}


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
