"""A judge as a person has set it up: its model, instructions, rules and threshold."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any

from rubricate.core.models import SAMPLING_SETTINGS, Model
from rubricate.core.readonly import readonly

SETTINGS = (*SAMPLING_SETTINGS, "reasoning", "extra", "judging")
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
    """It is as the user named it."""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Any of `SETTINGS` that are given here take the place of the model's own."""
    instructions: str | None = None
    """None stands for the usual ones."""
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
        return model.with_settings(self.settings)
