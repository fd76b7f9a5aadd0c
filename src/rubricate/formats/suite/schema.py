"""What a suite file may hold. The docstrings are the help that an editor shows."""

import json
import re
from collections import Counter
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SkipValidation,
    WithJsonSchema,
    model_validator,
)

from rubricate.core.codec import as_data
from rubricate.core.suite import Criterion, Per, Scale
from rubricate.core.tools import TOOL_NAME
from rubricate.grading.checks import parse_check
from rubricate.grading.checks.spec import CheckSpec
from rubricate.grading.values import read_scale

OPTIONAL = re.compile(r"\(optional\b", re.IGNORECASE)
_NUMBERED = re.compile(r"\s*CRITERION\s+(\d{1,9})\s*:\s*(?=\S)", re.IGNORECASE)
_SCORES = re.compile(r"(\d+(?:\.\d+)?)(?:\s*(?:[-–—]|to)\s*(\d+(?:\.\d+)?))?")


def is_criterion_key(word: str) -> bool:
    """Say whether the word before a colon names a field, even misspelt, or begins the wording."""
    if word in CriterionSpec.model_fields or word == "<<":
        return True
    return word.islower() and len(word) <= 5 and bool(get_close_matches(word, ["text"], 1, 0.75))


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("is empty.")
    return text


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _criterion_fields(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1:
        [(key, rest)] = value.items()
        if isinstance(rest, str) and not is_criterion_key(key):
            value = f"{key}: {rest}"  # YAML took an unquoted colon for a key's
    return {"text": value} if isinstance(value, str) else value


def _plain_check(value: Any) -> Any:
    """Give the check as it was written, once it is known to be sound, without its line numbers."""
    parse_check(value)
    return json.loads(json.dumps(_with_typed_schemas(value)))


def _with_typed_schemas(check: Any) -> Any:
    """In a JSON Schema, 12 differs from "12"."""
    if isinstance(check, list):
        return list(map(_with_typed_schemas, check))
    if not isinstance(check, dict):
        return check
    return {
        key: as_data(held) if key == "json_schema" else _with_typed_schemas(held)
        for key, held in check.items()
    }


def _as_text(value: Any) -> Any:
    is_data = isinstance(value, dict | list)
    return json.dumps(as_data(value), ensure_ascii=False) if is_data else value


def _ends(value: Any) -> tuple[int, int]:
    scale = read_scale("-".join(map(str, value)) if isinstance(value, list) else str(value))
    return scale.low, scale.high


def _turn_fields(value: Any) -> Any:
    return {"prompt": value} if isinstance(value, str) else value


def _band_fields(value: Any) -> Any:
    return value if isinstance(value, dict) else {"score": value}


def _score_range(value: Any) -> tuple[float, float]:
    if scores := _SCORES.fullmatch(str(value).strip()):
        low, high = float(scores[1]), float(scores[2] or scores[1])
        if low <= high <= 5:
            return low, high
    raise ValueError("should be a score or a range within 0-5, such as 2-3.")


# An editor takes a bare 12 or true for a number or a boolean. Here they are text.
_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
Scalar = Annotated[str, _SCALAR]
Wording = Annotated[str, AfterValidator(_not_blank), _SCALAR]
WrittenCheck = Annotated[
    dict[str, Any], BeforeValidator(_plain_check, json_schema_input_type=CheckSpec)
]
_ONE_OR_MORE = BeforeValidator(_listed, json_schema_input_type=Scalar | list[Scalar])
Data = Annotated[dict[str, Any], BeforeValidator(as_data)]
ToolOutput = Annotated[str, BeforeValidator(_as_text, json_schema_input_type=Any)]
Passages = Annotated[list[Scalar], BeforeValidator(_listed)]
Ends = Annotated[
    tuple[int, int],
    BeforeValidator(_ends, json_schema_input_type=tuple[int, int] | str | dict[int, str]),
]
Scores = Annotated[tuple[float, float], BeforeValidator(_score_range), _SCALAR]


class Spec(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_means_unset(cls, value: Any) -> Any:
        if not isinstance(value, dict) or None not in value.values():
            return value
        known = {field.alias or name for name, field in cls.model_fields.items()}
        return {key: held for key, held in value.items() if held is not None or key not in known}


class CriterionSpec(Spec):
    """One thing that an answer does or does not do."""

    text: Wording
    """The wording that the judge and the person see."""
    weight: float = Field(1.0, ge=-1e6, le=1e6)
    """Its share of the score. Negative where MET is the bad outcome."""
    critical: bool = False
    """A miss caps the score at 1."""
    optional: bool | None = None
    """It counts only when met. "(optional" in the text sets this too."""
    constraint: bool = False
    """A miss caps the score at 3."""
    check: WrittenCheck | None = None
    """An exact check, which code decides."""
    per: Literal["turn", "conversation"] = "turn"
    """Per conversation, it is judged once, on all the turns together."""
    when: Wording | None = None
    """The situation that it is about. Where that does not arise, the verdict is N/A."""
    scale: Ends | None = None
    """Its lowest and highest rating, such as [1, 5]. It is then rated, and counts in no score."""
    words: dict[int, Wording] = {}
    """What any of the scale's points stand for."""
    min_rate: float | None = Field(None, ge=0, le=1)
    """`run` exits 1 if a model passes it in a smaller share of its answers, such as 0.9."""

    @model_validator(mode="before")
    @classmethod
    def _scale_of_words(cls, value: Any) -> Any:
        """A scale may be written as its words alone, whose points then give its ends."""
        if isinstance(value, dict) and isinstance(words := value.get("scale"), dict):
            points = [int(point) for point in words if str(point).isdecimal()] or [0]
            return value | {"scale": [min(points), max(points)], "words": words}
        return value

    @model_validator(mode="after")
    def _is_rated_or_met(self) -> Self:
        if self.words and not self.scale:
            raise ValueError("words describe the points of a scale, and there is none.")
        if self.as_scale() and (self.check or self.critical or self.constraint or self.weight != 1):
            raise ValueError("a rating counts in no score, so it takes no weight, check or cap.")
        return self

    def as_scale(self) -> Scale | None:
        try:
            return self.scale and Scale(*self.scale, dict(self.words))
        except ValueError as error:
            raise ValueError(f"the scale {error}") from None

    @property
    def number(self) -> int | None:
        """Give the n of a leading "CRITERION n:"."""
        return int(prefix[1]) if (prefix := _NUMBERED.match(self.text)) else None

    def as_criterion(self, line: int | None = None) -> Criterion:
        prefix = _NUMBERED.match(self.text)
        text = self.text[prefix.end() if prefix else 0 :].strip()
        return Criterion(
            text=text,
            weight=self.weight,
            critical=self.critical,
            optional=bool(OPTIONAL.search(text)) if self.optional is None else self.optional,
            constraint=self.constraint,
            check=self.check,
            line=line,
            per=Per(self.per),
            scale=self.as_scale(),
            when=self.when and self.when.strip(),
            min_rate=self.min_rate,
        )


WrittenCriterion = Annotated[
    CriterionSpec, BeforeValidator(_criterion_fields, json_schema_input_type=Scalar | CriterionSpec)
]
Criteria = Annotated[list[WrittenCriterion], BeforeValidator(_listed)]


class GradedSpec(Spec):
    """The fields that a test and a turn share."""

    criteria: Criteria = []
    """What the answer is graded on."""
    evaluation_criteria: Criteria = []
    """Another name for `criteria`."""
    reference: Scalar | None = None
    """A right answer, shown to the judge."""
    images: Annotated[list[Wording], _ONE_OR_MORE] = []
    """Files in the suite's folder or below, or data URLs. A test's go with its first prompt."""
    context: Passages = []
    """Retrieved passages, which a model and the judge are given with the prompt."""


class TurnSpec(GradedSpec):
    """One message in a conversation, and how its answer is graded."""

    prompt: Wording
    """What the model is asked."""
    turn: int | None = None
    """Its number, from 1. Turns are asked in the order written."""


class CallSpec(Spec):
    """A tool call that was made, and what it returned."""

    name: Wording
    arguments: ToolOutput = "{}"
    result: ToolOutput | None = None


class MessageSpec(Spec):
    """A given message, which is not graded."""

    role: Literal["system", "user", "assistant", "tool"]
    content: Scalar
    context: Passages = []
    """Retrieved passages that came with a user's message."""
    tool_calls: list[CallSpec] = []
    """The calls that follow an assistant's words."""


class CannedResultSpec(Spec):
    """What a tool returns for some arguments."""

    arguments: Data
    """It fits a call that has at least these."""
    result: ToolOutput


class ToolSpec(Spec):
    """A function that the model may call. Nothing runs: the call gets a canned result."""

    name: str = Field(pattern=TOOL_NAME)
    description: Scalar = ""
    parameters: Data = {}
    """A JSON schema of its arguments."""
    result: ToolOutput | None = None
    """Text, or data that is sent as JSON. With no results at all, it is OK."""
    results: list[CannedResultSpec] = []
    """The first that fits a call takes the place of `result`."""
    recorded: bool = False
    """`results` come from a log. A call with any other arguments ends the answer."""


def _distinct_tools(tools: list[ToolSpec]) -> list[ToolSpec]:
    for name, count in Counter(tool.name for tool in tools).items():
        if count > 1:
            raise ValueError(f"two are named '{name}'.")
    return tools


Tools = Annotated[list[ToolSpec], AfterValidator(_distinct_tools)]


class TestSpec(GradedSpec):
    """A prompt or a conversation."""

    id: Wording | None = None
    """Unique in the suite. The default is test-1, test-2 and so on, by position."""
    name: Scalar | None = None
    """A title to show in place of the id."""
    description: Scalar | None = None
    """A note for whoever reads the file."""
    category: Scalar | None = None
    difficulty: Scalar | None = None
    expected_difficulty: Scalar | None = None
    """Another name for `difficulty`."""
    type: Scalar | None = None
    """A note, such as single_turn or multi_turn."""
    system: Scalar | None = None
    """The system prompt."""
    history: list[MessageSpec] = []
    """A given conversation that comes before the first turn."""
    tools: Tools = []
    """What the model may call, beside the suite's tools."""
    prompt: Wording | None = None
    """What the model is asked, in a test of one turn."""
    turns: list[
        Annotated[TurnSpec, BeforeValidator(_turn_fields, json_schema_input_type=Scalar | TurnSpec)]
    ] = []
    """Prompts asked in order, each with the model's own earlier answers."""
    temperature: float | None = Field(None, ge=0)
    top_p: float | None = Field(None, ge=0, le=1)
    max_tokens: int | None = Field(None, ge=1, lt=2**63)
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    stop: Annotated[list[Scalar], _ONE_OR_MORE] | None = None

    @model_validator(mode="after")
    def _asks_in_one_way(self) -> Self:
        if self.prompt is None and not self.turns:
            raise ValueError("prompt: is missing. A test needs a prompt or turns.")
        if self.prompt is not None and self.turns:
            raise ValueError("prompt: cannot stand beside turns. Make it the first turn.")
        return self


Tests = list[SkipValidation[TestSpec]]
"""Each is validated on its own, as soon as it is read."""


class CategorySpec(Spec):
    """Tests that share a category."""

    category: Wording
    description: Scalar | None = None
    tests: Tests = []


class BandSpec(Spec):
    """A name for a range of scores."""

    score: Scores
    """Such as 5 or 2-3."""
    description: Scalar | None = None


_SCORES_ALONE = BeforeValidator(_band_fields, json_schema_input_type=Scalar | BandSpec)


class MetadataSpec(Spec):
    """Notes about the suite. Any other key is allowed, and ignored."""

    model_config = ConfigDict(extra="allow")

    name: Scalar | None = None
    test_count: int | None = None
    """Lint compares this with the number of tests."""
    fix_target: Scalar | None = None


class SuiteSpec(Spec):
    """A Rubricate suite."""

    model_config = ConfigDict(
        title="Rubricate suite", json_schema_extra={"patternProperties": {"^x-": {}}}
    )

    name: Scalar | None = None
    """The default is the file's name."""
    description: Scalar | None = None
    version: Scalar | None = None
    system: Scalar | None = None
    """The system prompt of every test that has none of its own."""
    system_file: Wording | None = None
    """A file that holds that prompt, in the suite's folder or below."""
    criteria: Criteria = []
    """What every answer is graded on, besides its test's own criteria."""
    fix_target: Scalar | None = None
    """What fix prompts ask to have changed. The default is `system_file`."""
    metadata: MetadataSpec | None = None
    scoring_rubric: dict[str, Annotated[BandSpec, _SCORES_ALONE]] = {}
    """Names for ranges of the 0-5 score."""
    tools: Tools = []
    """What the model may call in every test."""
    tests: Tests = []
    test_categories: list[CategorySpec] = []


def json_schema() -> dict[str, Any]:
    """Give the JSON Schema that editors check a suite against."""
    dialect = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": dialect, **SuiteSpec.model_json_schema()}
