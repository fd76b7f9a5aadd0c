"""Reads a judge's scorecard strictly, and writes one as it stands, both as JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from rubricate.grading.graded import Graded
from rubricate.grading.judge_reply import object_schema, text_schema
from rubricate.grading.loose_json import Doubled, UnreadableReply, find_object
from rubricate.grading.scorecard import DIMENSIONS, FLAGS, SCALE, SCORES, YES_OR_NO
from rubricate.runs.scorecards.conversations import thinking_mode, transcript

Card = dict[str, Any]
"""It is a valid reply, with the flags outside the vocabulary moved to `unmapped_flags`."""


def nested(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Turn fields such as "quality.overall" into an object for each dimension."""
    dimensions: dict[str, dict[str, Any]] = {name: {} for name in DIMENSIONS}
    for field, value in values.items():
        dimension, _, aspect = field.partition(".")
        dimensions[dimension][aspect] = value
    return dimensions


_FIELD_SCHEMAS = {
    **{field: {"type": "integer", "minimum": SCALE.low, "maximum": SCALE.high} for field in SCORES},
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

    whole = f"a whole number from {SCALE.low} to {SCALE.high}"
    values = {field: checked(field, whole, _is_score) for field in SCORES}
    values |= {
        field: checked(field, "true or false", lambda v: type(v) is bool) for field in YES_OR_NO
    }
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
    return type(value) is int and value in SCALE.points  # `isinstance` would take true for 1


def _is_share(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def _is_list_of_text(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def scorecard_json(graded: Graded) -> dict[str, Any] | None:
    """Give the card with what each judge and person said. Failures alone make no card."""
    turn, card = graded.last_answered, graded.card
    if turn is None or card is None or not (card.cards or card.reviewed):
        return None
    own = {each.criterion.text: each.value for each in turn.live if each.is_rating}
    votes = {field: card.ratings[field].votes or [0] for field in SCORES}
    return {
        **nested({field: card.ratings[field].value for field in (*SCORES, *YES_OR_NO)}),
        **({"ratings": own} if own else {}),
        "flags": card.flags,
        "confidence": card.confidence,
        "thinking_mode": thinking_mode(transcript(graded.result, turn.answer)),
        "unmapped_flags": card.unmapped_flags,
        "doubtful": card.doubtful,
        "spread": nested({field: max(given) - min(given) for field, given in votes.items()}),
        "judges": [{"name": j.author, "scorecard": j.value, "error": j.error} for j in card.judges],
        "humans": [
            {"name": o.author, "field": field, "value": o.value, "note": o.reason, "how": o.how}
            for field in (*SCORES, *YES_OR_NO, *(f"flag.{flag}" for flag in FLAGS))
            for o in card.ratings[field].people
            if o.value is not None or o.reason
        ],
    }
