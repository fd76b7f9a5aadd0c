"""Defines the shape that a judge is asked for, and reads what it sends."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from rubricate.core.claims import NA, Quality, Ruling
from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion, Scale
from rubricate.grading.loose_json import UnreadableReply, find_values
from rubricate.grading.values import choices

_YES_OR_NO = {
    **dict.fromkeys(("met", "true", "yes", "pass"), True),
    **dict.fromkeys(("notmet", "unmet", "false", "no", "fail"), False),
}
_NOT_APPLICABLE = ("n/a", "na", "notapplicable", "doesnotapply")
_CONTEXT_LEVELS = ("excellent", "adequate", "poor")
_NUMBER = re.compile(r"(?:criterion[ _]?)?(\d{1,6})", re.IGNORECASE)
_TURN = re.compile(r"(?:turn ?)?([1-9]\d{0,5})", re.IGNORECASE)


@readonly
class ParsedVerdict:
    met: Ruling
    reason: str | None = None
    evidence: str | None = None
    probability: float | None = None
    turn: int | None = None
    """The turn of a conversation that the judge names, counted from 0."""


@readonly
class ParsedReply:
    verdicts: dict[int, ParsedVerdict]
    """They are keyed by criterion number. One that is missing, doubled or unknown is absent."""
    overall: dict[Quality, bool]


def object_schema(**properties: Any) -> dict[str, Any]:
    """An object with exactly these fields, which is what strict servers require."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def text_schema(limit: int) -> dict[str, Any]:
    """The limit is what makes a small model's reply end."""
    return {"type": "string", "maxLength": limit}


@cache
def reply_schema(
    criteria: int, conditional: frozenset[int] = frozenset(), *, names_turn: bool = False
) -> dict[str, Any]:
    """`conditional` holds the numbers of the criteria that may be answered N/A."""

    def verdict(number: int) -> dict[str, Any]:
        words = ["MET", "NOT MET", "N/A"] if number in conditional else ["MET", "NOT MET"]
        return object_schema(
            **({"turn": {"type": "integer"}} if names_turn else {}),
            evidence=text_schema(160),
            reason=text_schema(200),
            verdict={"type": "string", "enum": words},
        )

    return object_schema(
        verdicts=object_schema(**{str(n): verdict(n) for n in range(1, criteria + 1)}),
        critical_error={"type": "boolean"},
        clear_explanation={"type": "boolean"},
        context_handling={"type": "string", "enum": list(_CONTEXT_LEVELS)},
    )


def ratings_schema(criteria: Sequence[Criterion]) -> dict[str, Any]:
    def rating(criterion: Criterion) -> dict[str, Any]:
        points = {"type": "string", "enum": [word.upper() for word in choices(criterion)]}
        return object_schema(evidence=text_schema(160), reason=text_schema(200), verdict=points)

    numbered = {str(number): rating(each) for number, each in enumerate(criteria, 1)}
    return object_schema(verdicts=object_schema(**numbered))


def yes_or_no(value: object) -> bool | None:
    if isinstance(value, str):
        return _YES_OR_NO.get(_bare(value))
    return value if isinstance(value, bool) else None


def _bare(word: str) -> str:
    return re.sub(r"[\s_.*-]", "", word).lower()


def _ruling(value: object, scale: Scale | None) -> Any:
    """A rating that is off its scale is no verdict, and is never clamped or rounded."""
    if isinstance(value, str) and _bare(value) in _NOT_APPLICABLE:
        return NA
    if scale is None:
        return yes_or_no(value)
    found = re.fullmatch(rf"(\d{{1,3}})(?:\.0+)?(?: ?/ ?{scale.high})?", str(value).strip())
    return int(found[1]) if found and int(found[1]) in scale.points else None


def read_reply(
    text: str,
    criteria: int,
    conditional: Collection[int] = (),
    scales: Mapping[int, Scale | None] = {},
) -> ParsedReply:
    """N/A is a verdict only on the criteria whose numbers are in `conditional`."""
    values = find_values(text)
    bodies = [value for value in values if isinstance(value, dict) and "verdicts" in value]
    if not bodies and len(values) == 1:
        bodies = [{"verdicts": values[0]}]
    replies = [_read_body(body, criteria, scales) for body in bodies]
    if not any(reply.verdicts for reply in replies):
        raise UnreadableReply("the reply holds no verdict")
    # Two objects may be a draft and a final, or one quoted from the answer: keep what both say.
    *others, last = replies
    allowed = {n: v for n, v in last.verdicts.items() if v.met is not NA or n in conditional}
    return ParsedReply(
        {
            number: verdict
            for number, verdict in allowed.items()
            if all(other.verdicts.get(number, verdict).met == verdict.met for other in others)
        },
        {
            quality: met
            for quality, met in last.overall.items()
            if all(other.overall.get(quality, met) == met for other in others)
        },
    )


def _read_body(
    body: dict[str, Any], criteria: int, scales: Mapping[int, Scale | None]
) -> ParsedReply:
    given: dict[int, ParsedVerdict | None] = {}
    for number, entry in _numbered(body["verdicts"]):
        given[number] = None if number in given else _verdict(entry, scales.get(number))
    # A judge that counts from 0 has every verdict beside the wrong criterion.
    shifted = 0 in given and criteria not in given
    verdicts = {n: r for n, r in given.items() if r and 1 <= n <= criteria and not shifted}
    critical = yes_or_no(body.get("critical_error"))
    level = str(body.get("context_handling")).strip().lower()
    overall = {
        Quality.SOUND: None if critical is None else not critical,
        Quality.CLEAR: yes_or_no(body.get("clear_explanation")),
        Quality.CONTEXT: level == "excellent" if level in _CONTEXT_LEVELS else None,
    }
    return ParsedReply(
        verdicts, {quality: met for quality, met in overall.items() if met is not None}
    )


def _numbered(verdicts: object) -> Iterator[tuple[int, object]]:
    entries: list[tuple[object, object]] = []
    if isinstance(verdicts, dict):
        entries = list(verdicts.items())
    elif isinstance(verdicts, list):
        entries = [(e.get("id", e.get("criterion")), e) for e in verdicts if isinstance(e, dict)]
    for label, entry in entries:
        if number := _NUMBER.fullmatch(str(label).strip()):
            yield int(number[1]), entry


def _verdict(entry: object, scale: Scale | None) -> ParsedVerdict | None:
    fields = entry if isinstance(entry, dict) else {"verdict": entry}
    said = {_ruling(fields[key], scale) for key in ("verdict", "met", "rating") if key in fields}
    met = said.pop() if len(said) == 1 else None
    if met is None:
        return None
    named = _TURN.fullmatch(str(fields.get("turn")).strip())
    reason, evidence = _text(fields.get("reason")), _text(fields.get("evidence"))
    return ParsedVerdict(met, reason, evidence, turn=int(named[1]) - 1 if named else None)


def _text(value: object) -> str | None:
    return value.strip() or None if isinstance(value, str) else None
