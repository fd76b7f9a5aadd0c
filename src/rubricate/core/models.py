"""A model, and the settings that it is called with."""

import json
from collections.abc import Mapping
from dataclasses import field, fields, replace
from typing import Any, Literal, Self, get_args

from rubricate.core.codec import given, plain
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
