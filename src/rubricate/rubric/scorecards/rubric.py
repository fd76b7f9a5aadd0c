"""What a scorecard holds, what its numbers stand for, and the strict reading of a judge's."""

from collections.abc import Callable, Mapping
from typing import Any

from rubricate.grading.judge_reply import object_schema, text_schema
from rubricate.grading.loose_json import Doubled, UnreadableReply, find_object

LOWEST, HIGHEST = 1, 10
SCALE = range(LOWEST, HIGHEST + 1)

ASPECTS: Mapping[str, tuple[str, ...]] = {
    "complexity": ("instruction", "reasoning", "implementation", "overall"),
    "quality": ("correctness", "code_quality", "explanation", "completeness", "overall"),
    "reasoning": ("clarity", "consistency", "overall"),
}
DIMENSIONS = tuple(ASPECTS)
SCORES = tuple(f"{name}.{aspect}" for name, aspects in ASPECTS.items() for aspect in aspects)

ASSESSABLE = "quality.correctness_assessable"
SELF_CORRECTION = "reasoning.self_correction"
YES_OR_NO = (ASSESSABLE, SELF_CORRECTION)

POSITIVE_FLAGS = (
    *("excellent-explanation", "clean-code", "creative-solution"),
    *("good-error-handling", "comprehensive-testing"),
)
NEGATIVE_FLAGS = (
    *("has-bug", "security-issue", "outdated-practice", "incomplete"),
    *("over-engineered", "incorrect-output", "poor-explanation"),
)
FLAGS = (*POSITIVE_FLAGS, *NEGATIVE_FLAGS)

# An anchor for every two points, in the words of templates/scorecard.md.jinja.
ANCHORS: Mapping[str, tuple[str, ...]] = {
    "complexity": (
        "trivial: one obvious step",
        "basic: simple CRUD or a routine script",
        "intermediate: design patterns, moderate algorithms",
        "advanced: system design, concurrency",
        "expert: novel algorithms, deep system internals",
    ),
    "quality": (
        "broken: wrong or off the task",
        "flawed: real bugs or large gaps",
        "adequate: works for the usual case",
        "good: correct, clear, handles edge cases",
        "excellent: nothing to change",
    ),
    "reasoning": (
        "absent: none, or it contradicts itself",
        "weak: claims without support",
        "sound: right steps, with gaps",
        "strong: each step justified",
        "rigorous: weighs options and checks itself",
    ),
}


def dimension_of(field: str) -> str:
    return field.partition(".")[0]


def overall(dimension: str) -> str:
    return f"{dimension}.overall"


def anchor(field: str, score: float) -> str:
    """What a score stands for. A median between two anchors takes the lower."""
    return ANCHORS[dimension_of(field)][(int(score) - LOWEST) // 2]


Card = dict[str, Any]
"""A valid reply, with the flags outside the vocabulary moved to `unmapped_flags`."""


def nested(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """From fields such as "quality.overall" to an object for each dimension."""
    dimensions: dict[str, dict[str, Any]] = {name: {} for name in DIMENSIONS}
    for field, value in values.items():
        dimension, _, aspect = field.partition(".")
        dimensions[dimension][aspect] = value
    return dimensions


def value_at(card: Card, field: str) -> Any:
    dimension, _, aspect = field.partition(".")
    return card[dimension][aspect]


_FIELD_SCHEMAS = {
    **{field: {"type": "integer", "minimum": LOWEST, "maximum": HIGHEST} for field in SCORES},
    **{field: {"type": "boolean"} for field in YES_OR_NO},
}
CARD_SCHEMA = object_schema(
    **{name: object_schema(**fields) for name, fields in nested(_FIELD_SCHEMAS).items()},
    # Any text, so that a flag outside the vocabulary can be given and tracked.
    flags={"type": "array", "items": text_schema(40), "maxItems": len(FLAGS)},
    # Listed, because llama.cpp's grammars enforce bounds only on integers.
    confidence={"type": "number", "enum": [step / 20 for step in range(21)]},
)


def read_card(text: str) -> Card:
    """Raises UnreadableReply. Nothing is clamped, rounded or filled in."""
    reply = find_object(text, "complexity")

    def checked(field: str, wanted: str, is_valid: Callable[[Any], bool]) -> Any:
        if not is_valid(value := _given(reply, field)):
            raise UnreadableReply(f"{field} must be {wanted}")
        return value

    whole = f"a whole number from {LOWEST} to {HIGHEST}"
    values = {field: checked(field, whole, _is_score) for field in SCORES}
    values |= {field: checked(field, "true or false", _is_yes_or_no) for field in YES_OR_NO}
    flags = dict.fromkeys(checked("flags", "a list of strings", _is_list_of_text))
    return {
        **nested(values),
        "flags": [flag for flag in flags if flag in FLAGS],
        "unmapped_flags": [flag for flag in flags if flag not in FLAGS],
        "confidence": float(checked("confidence", "a number from 0 to 1", _is_share)),
    }


def _given(reply: Any, field: str) -> Any:
    for key in field.split("."):
        if not isinstance(reply, dict) or key not in reply:
            raise UnreadableReply(f"{field} is missing")
        if (reply := reply[key]) is Doubled:
            raise UnreadableReply(f"{field} is given twice")
    return reply


def _is_score(value: Any) -> bool:
    return type(value) is int and value in SCALE  # `isinstance` would take true for 1


def _is_share(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def _is_yes_or_no(value: Any) -> bool:
    return isinstance(value, bool)


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
