"""What is asked of a model: suites, tests, turns and criteria."""

from collections.abc import Mapping
from dataclasses import field, replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

from rubricate.core.bands import Band
from rubricate.core.codec import plain
from rubricate.core.ids import digest
from rubricate.core.messages import Context, Media, Message, step_text, text_parts
from rubricate.core.models import Sampling
from rubricate.core.readonly import readonly
from rubricate.core.tools import Tool

HIGHEST_POINT = 100

CriterionRef = int | str
"""It names a criterion of a turn: the turn's own by its index, and an added one by its id."""
UNANSWERED = "unanswered message"
"""The column that holds a log's last message, where nothing answered it."""


class Per(StrEnum):
    """What a criterion is about."""

    TURN = "turn"
    CONVERSATION = "conversation"
    PAIR = "pair"


@readonly
class Scale:
    """The whole numbers that a criterion is rated with."""

    low: int
    high: int
    words: Mapping[int, str] = field(default_factory=dict, hash=False)
    """What some of the points stand for."""

    def __post_init__(self) -> None:
        if not 0 <= self.low < self.high <= HIGHEST_POINT:
            raise ValueError(f"should rise, from 0 or more to {HIGHEST_POINT} or less.")
        if off := [point for point in self.words if point not in self.points]:
            raise ValueError(
                f"has words for {off[0]}, which is not from {self.low} to {self.high}."
            )

    def __str__(self) -> str:
        return f"{self.low}–{self.high}"

    @property
    def points(self) -> range:
        return range(self.low, self.high + 1)

    def word(self, rating: float) -> str | None:
        """Give the words of the nearest point at or below a rating that has any."""
        described = [point for point in self.words if point <= rating]
        return self.words[max(described)] if described else None


@readonly
class Criterion:
    text: str
    weight: float = 1.0
    """It is negative where MET is the bad outcome."""
    critical: bool = False
    optional: bool = False
    constraint: bool = False
    check: Mapping[str, Any] | None = None
    """A written-out exact check, as the suite gave it."""
    line: int | None = None
    per: Per = Per.TURN
    scale: Scale | None = None
    """With a scale, the criterion is rated. Without one, it is MET or NOT MET."""
    when: str | None = None
    """The situation that it is about. Where that does not arise, a judge may answer N/A."""
    min_rate: float | None = None
    """The share of a model's answers that must pass it, or the run fails."""
    known_as: str | None = field(default=None, compare=False)
    """Its id in a session where `wording_id` would join two criteria or split one."""

    @property
    def id(self) -> str:
        """Give the short name that is printed. No other criterion of its session has it."""
        return self.known_as or self.wording_id

    @property
    def wording_id(self) -> str:
        return _wording_id(self.text)

    @property
    def long_id(self) -> str:
        """Give the id that it takes if another criterion has its `wording_id`."""
        return f"c{self.version}"

    @property
    def version(self) -> str:
        """Hash what it asks. Spacing, a first capital and a final stop make no difference."""
        return self.version_per(self.per)

    def version_per(self, per: Per) -> str:
        """Give the version that it would have if it were about a turn, or a conversation."""
        ends = self.scale and (self.scale.low, self.scale.high, *sorted(self.scale.words.items()))
        return _version(self.text, per, ends, self.when and _version(self.when))

    @property
    def question(self) -> str:
        """Give its wording, with the situation that it is about."""
        return f"{self.text} (when: {self.when})" if self.when else self.text

    def is_worded_as(self, other: "Criterion") -> bool:
        """Say whether they are one criterion, and not two whose short ids happen to be equal."""
        return self.id == other.id and self.version == other.version

    def as_json(self) -> dict[str, Any]:
        """Leave out the fields that a plain yes or no on one turn has no use for."""
        fields = plain(self)
        del fields["known_as"]
        for name in ("when", "min_rate"):
            if fields[name] is None:
                del fields[name]
        if self.per is Per.TURN and self.scale is None:
            del fields["per"], fields["scale"]
        return fields


@lru_cache(maxsize=4096)
def _version(text: str, *kind: object) -> str:
    words = " ".join(text.split()).removesuffix(".")
    return digest(words[:1].lower() + words[1:], *(str(each) for each in kind if each))


@lru_cache(maxsize=4096)
def _wording_id(text: str) -> str:
    return "c" + digest(*text.split())[:8]


@readonly
class Turn:
    prompt: str
    criteria: tuple[Criterion, ...] = ()
    reference: str | None = None
    context: tuple[Context, ...] | None = None
    """Passages that were retrieved for the prompt, and that a model is given with it."""
    images: tuple[Media, ...] | None = None

    @property
    def message(self) -> Message:
        said = text_parts(self.prompt)
        return Message("user", (*(self.context or ()), *said, *(self.images or ())))

    @property
    def asked(self) -> str:
        """Give the prompt, with the hashes of its images."""
        return " ".join([self.prompt, *map(step_text, self.images or ())])


@readonly
class RivalPrompt:
    """How one of several rival prompts asks a test."""

    prompt: str
    system: str | None = None
    history: tuple[Message, ...] = ()


@readonly
class Test:
    id: str
    turns: tuple[Turn, ...]
    name: str | None = None
    category: str | None = None
    difficulty: str | None = None
    system: str | None = None
    history: tuple[Message, ...] = ()
    """A given conversation that comes before the first turn."""
    tools: tuple[Tool, ...] | None = None
    sampling: Sampling | None = None
    row: Mapping[str, Any] | None = None
    """The row that a scored conversation was read from, to export in its original form."""
    line: int | None = None
    columns: Mapping[str, str] = field(default_factory=dict, hash=False)
    """An imported row's other columns, by name, kept to show and filter by."""
    rivals: Mapping[str, RivalPrompt] | None = field(default=None, hash=False)
    """Where prompts compete, each by its name. A candidate names the one that it is asked."""

    def asked_with(self, rival: str | None) -> "Test":
        """Give the test as one of its rival prompts asks it, or else as the first does."""
        if not self.rivals:
            return self
        asked = self.rivals.get(rival or "") or next(iter(self.rivals.values()))
        turns = (replace(self.turns[0], prompt=asked.prompt), *self.turns[1:])
        return replace(self, turns=turns, system=asked.system, history=asked.history)

    @property
    def prompt_hash(self) -> str:
        """Identify the conversation that the test asks, whatever its system prompt and criteria."""
        given = (message for message in self.history if message.role != "system")
        said = [(each.role, step_text(step)) for each in given for step in each.steps]
        said += [("user", turn.asked) for turn in self.turns]
        return digest(*(f"{role} {text.strip()}" for role, text in said))

    @property
    def title(self) -> str:
        return self.name or self.id


@readonly
class Suite:
    name: str
    tests: tuple[Test, ...]
    path: str | None = None
    source: str = ""
    """The file's text."""
    bands: tuple[Band, ...] = ()
    fix_target: str | None = None
    criteria: tuple[Criterion, ...] = ()
    """It gives these to all its tests. Each of their turns holds them already."""
    system: str | None = None
    """It is for the tests that have no system prompt of their own."""
    system_file: str | None = None
    """The absolute path that `system` was read from."""
    left_out: tuple[str, ...] = ()
    """What another tool's file held that could not be carried over, a line each."""
