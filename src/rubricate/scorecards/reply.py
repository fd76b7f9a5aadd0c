"""The card that a judge is asked for, and the strict reading of what it sends."""

from collections.abc import Callable, Mapping
from typing import Any

from rubricate.grading.judge_reply import object_schema
from rubricate.grading.loose_json import Doubled, UnreadableReply, find_object
from rubricate.scorecards.rubric import (
    DIMENSIONS,
    FLAGS,
    HIGHEST,
    LOWEST,
    SCALE,
    SCORES,
    YES_OR_NO,
)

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
    flags={"type": "array", "items": {"type": "string", "enum": FLAGS}, "maxItems": len(FLAGS)},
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
