"""Defines the shape that a judge is asked for, and reads what it sends."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from rubricate.core.claims import NA, Quality, Ruling
from rubricate.core.loose import mapping, objects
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
    """This is the turn of a conversation that the judge names, counted from 0."""


@readonly
class ParsedReply:
    verdicts: dict[int, ParsedVerdict]
    """They are keyed by criterion number. One that is missing, doubled or unknown is absent."""
    overall: dict[Quality, bool]


def object_schema(**properties: Any) -> dict[str, Any]:
    """Make an object with exactly these fields, which is what strict servers require."""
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
    words = ["MET", "NOT MET"]
    allowed = [[*words, "N/A"] if n in conditional else words for n in range(1, criteria + 1)]
    return object_schema(
        verdicts=_verdicts_schema(allowed, names_turn=names_turn),
        critical_error={"type": "boolean"},
        clear_explanation={"type": "boolean"},
        context_handling={"type": "string", "enum": list(_CONTEXT_LEVELS)},
    )


def ratings_schema(criteria: Sequence[Criterion]) -> dict[str, Any]:
    points = [[word.upper() for word in choices(criterion)] for criterion in criteria]
    return object_schema(verdicts=_verdicts_schema(points))


def _verdicts_schema(allowed: Sequence[list[str]], *, names_turn: bool = False) -> dict[str, Any]:
    turn = {"turn": {"type": "integer"}} if names_turn else {}
    grounds = {**turn, "evidence": text_schema(160), "reason": text_schema(200)}
    numbered = {
        str(number): object_schema(**grounds, verdict={"type": "string", "enum": words})
        for number, words in enumerate(allowed, 1)
    }
    return object_schema(**numbered)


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
    verdicts = {
        number: verdict
        for number, verdict in last.verdicts.items()
        if verdict.met is not NA or number in conditional
        if all(other.verdicts.get(number, verdict).met == verdict.met for other in others)
    }
    overall = {
        quality: met
        for quality, met in last.overall.items()
        if all(other.overall.get(quality, met) == met for other in others)
    }
    return ParsedReply(verdicts, overall)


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
    return ParsedReply(verdicts, {each: met for each, met in overall.items() if met is not None})


def _numbered(verdicts: object) -> Iterator[tuple[int, object]]:
    listed = [(entry.get("id", entry.get("criterion")), entry) for entry in objects(verdicts)]
    for label, entry in listed or mapping(verdicts).items():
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
