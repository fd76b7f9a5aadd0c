"""A judge as a person has set it up: its model, instructions, rules and threshold."""

from collections.abc import Mapping
from dataclasses import field, fields, replace
from typing import Any

from rubricate.core.models import Model, Sampling
from rubricate.core.readonly import readonly

_SAMPLING = tuple(each.name for each in fields(Sampling))
SETTINGS = (*_SAMPLING, "reasoning", "extra", "judging")
"""The settings of a model that change how it judges."""


@readonly
class LearnedRule:
    text: str
    sources: tuple[str, ...] = ()
    """The ids of the corrected claims that it was learned from."""
    struck_out: bool = False


@readonly(kw_only=True)
class JudgeSetup:
    model: str
    """As the user named it."""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Any of `SETTINGS`, to take the place of the model's own."""
    instructions: str | None = None
    """None for the usual ones."""
    scorecard: str | None = None
    """Its instructions for scorecards, or None for the usual ones."""
    rules: tuple[LearnedRule, ...] = ()
    threshold: float | None = None
    """A quick judge says MET from this probability up."""
    tuned: bool = False
    """People's labels helped to make it, so only the held-out labels may measure it."""
    based_on: str | None = None
    """The judge that it was made from, and is compared with."""
    replaces: str | None = None
    """The judge whose votes it takes over."""

    @property
    def live_rules(self) -> list[str]:
        return [rule.text for rule in self.rules if not rule.struck_out]

    def instructed(self, text: str | None, *, scoring: bool) -> "JudgeSetup":
        return replace(self, scorecard=text) if scoring else replace(self, instructions=text)

    def applied_to(self, model: Model) -> Model:
        given = dict(self.settings)
        sampling = {name: given.pop(name) for name in _SAMPLING if name in given}
        if sampling.get("stop"):
            sampling["stop"] = tuple(sampling["stop"])  # JSON gives a list
        return replace(model, sampling=replace(model.sampling, **sampling), **given)
