"""Words a request for one model, going by what its server has objected to so far."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Self

from rubricate.core.models import Model
from rubricate.core.providers import PROVIDERS
from rubricate.core.readonly import readonly
from rubricate.llm.protocols import Json, ModelRequest, WireFormat, given
from rubricate.llm.protocols.anthropic import AnthropicMessages
from rubricate.llm.protocols.chat import ChatCompletions
from rubricate.llm.protocols.ollama import OllamaChat
from rubricate.llm.protocols.responses import Responses

_WIRE_FORMATS: Mapping[str, WireFormat] = {
    "chat": ChatCompletions(),
    "responses": Responses(),
    "ollama": OllamaChat(),
    "anthropic": AnthropicMessages(),
}
_SAMPLING_FIELDS = {
    **{name: name for name in ("temperature", "top_p", "seed", "stop")},
    "stop_sequences": "stop",
}
"""The setting that each field of a request carries."""
_LOGPROB_FIELDS = frozenset({"logprobs", "top_logprobs", "include"})
_ABOUT_STREAMING = re.compile(r"\bstream(ing)?\b", re.I)
_ABOUT_REASONING = re.compile(r"reasoning|think|effort", re.I)
_ABOUT_JSON = re.compile(r"json|schema|format", re.I)
_WANTS_RESPONSES = re.compile(r"v1/responses|chatCompletion operation does not work")
_MODEST_MAX_TOKENS = 8192


@readonly
class Dialect:
    """The form of request that a model takes."""

    protocol: str
    dropped: frozenset[str] = frozenset()
    max_tokens_field: str = "max_tokens"
    streams: bool = True
    format_step: int = 0
    """How far down its protocol's ways of asking for JSON this model has fallen."""
    reasoning_step: int = 0
    """The same, for the ways of asking for reasoning."""
    thinks: bool = False
    """Whether it has been seen to think unasked."""
    modest: bool = False
    """Whether it refused the token limit that is sent when the user sets none."""
    context: int | None = None
    """What Ollama's context was raised to, once its own proved too small."""

    @classmethod
    def usual(cls, model: Model) -> Self:
        return cls(PROVIDERS[model.provider].protocol)

    @property
    def wire(self) -> WireFormat:
        return _WIRE_FORMATS[self.protocol]

    def body(self, request: ModelRequest) -> Json:
        return _merged(self._own_fields(request), request.model.extra)

    def _json_format(self, request: ModelRequest) -> Json:
        formats = self.wire.json_formats(dict(request.schema)) if request.schema else []
        return formats[self.format_step] if self.format_step < len(formats) else {}

    def with_plainer_format(self, request: ModelRequest) -> Self | None:
        plainer = replace(self, format_step=self.format_step + 1)
        return plainer if self._json_format(request) else None

    def avoiding(self, objection: str, request: ModelRequest) -> Self | None:
        """Reword what the server objected to. The model's own settings are never dropped."""
        model, sent = request.model, self._own_fields(request).keys()
        named = set(re.findall(r"\w+", objection))
        if named & (model.extra.keys() - sent) and not named & sent:
            return None
        if self.protocol == "chat" and _WANTS_RESPONSES.search(objection):
            return type(self)("responses")
        if modest := self.asking_for_less(objection, request):
            return modest
        if "max_tokens" in sent and "max_completion_tokens" in named:
            return replace(self, max_tokens_field="max_completion_tokens")
        own = model.sampling.given()
        for name in (*_SAMPLING_FIELDS, "stream_options"):
            if name in named and name in sent and _SAMPLING_FIELDS.get(name) not in own:
                return replace(self, dropped=self.dropped | {name})
        if "phase" in named - self.dropped and self.protocol == "responses":
            return replace(self, dropped=self.dropped | {"phase"})
        if "logprobs" in objection.lower() and _LOGPROB_FIELDS & sent:
            return replace(self, dropped=self.dropped | _LOGPROB_FIELDS)
        if self.streams and _ABOUT_STREAMING.search(objection):
            return replace(self, streams=False, dropped=self.dropped | {"stream_options"})
        # Only a summary that nobody asked for can be done without.
        last_step = len(self._reasoning_formats(request)) - bool(model.reasoning)
        if self.reasoning_step < last_step and _ABOUT_REASONING.search(objection):
            return replace(self, reasoning_step=self.reasoning_step + 1)
        if refused_setting(objection, model) and not _ABOUT_JSON.search(objection):
            return None
        return self.with_plainer_format(request)

    def asking_for_less(self, objection: str, request: ModelRequest) -> Self | None:
        """Lower the token limit, if the server objected to one that the user did not set."""
        if request.sampling.max_tokens or "max_tokens" not in objection:
            return None
        is_high = self._own_fields(request).get("max_tokens", 0) > _MODEST_MAX_TOKENS
        return replace(self, modest=True) if is_high and not self.modest else None

    def unsent_settings(self, request: ModelRequest) -> list[str]:
        """List the sampling settings of a request that this dialect leaves out."""
        unsent = {*self.wire.lacks, *map(_SAMPLING_FIELDS.get, self.dropped)}
        return [name for name in request.sampling.given() if name in unsent]

    def _own_fields(self, request: ModelRequest) -> Json:
        if self.context:
            request = replace(request, model=replace(request.model, context=self.context))
        if self.modest and not request.sampling.max_tokens:
            sampling = replace(request.sampling, max_tokens=_MODEST_MAX_TOKENS)
            request = replace(request, sampling=sampling)
        fields = self.wire.body(request)
        if "phase" in self.dropped:
            fields["input"] = [given(**item | {"phase": None}) for item in fields["input"]]
        if ways := self._reasoning_formats(request)[self.reasoning_step :]:
            fields = _merged(fields, ways[0])
        fields = _merged(fields, {**self._json_format(request), "stream": self.streams})
        return {
            self.max_tokens_field if name == "max_tokens" else name: value
            for name, value in fields.items()
            if name not in self.dropped
        }

    def _reasoning_formats(self, request: ModelRequest) -> list[Json]:
        model = request.model
        if model.reasoning:
            return self.wire.reasoning_formats(request, model.reasoning)
        if "thinking" in model.extra:
            return []
        return self.wire.summary_formats(model, thinks=self.thinks)


def refused_setting(objection: str, model: Model) -> str | None:
    """Name the setting of the model's own that a server's objection is about, if any."""
    named = {_SAMPLING_FIELDS.get(word) for word in re.findall(r"\w+", objection)}
    if refused := [name for name in model.sampling.given() if name in named]:
        return refused[0]
    if model.reasoning and _ABOUT_REASONING.search(objection):
        return f"reasoning={model.reasoning}"
    return None


def _merged(fields: Mapping[str, object], further: Mapping[str, object]) -> Json:
    """Tables are joined at any depth, so that `options.top_k` keeps `options.seed`."""
    merged = dict(fields)
    for name, value in further.items():
        held = merged.get(name)
        if isinstance(held, Mapping) and isinstance(value, Mapping):
            value = _merged(held, value)
        merged[name] = value
    return merged
