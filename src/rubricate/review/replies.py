"""What an engine is asked to report, and the reading of its reply."""

import re
from dataclasses import fields
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

from rubricate.core.findings import Advice, Classification, DefectReport, Scope, Severity
from rubricate.core.loose import list_items, objects
from rubricate.grading.judge_reply import object_schema, text_schema, yes_or_no
from rubricate.grading.loose_json import Doubled, UnreadableReply, find_object

E = TypeVar("E", bound=StrEnum)

MAX_FINDINGS = 12
"""For one part. The schema needs a bound, or a small model's reply never ends."""

_USUAL_CLASS = {
    Severity.BLOCKING: Classification.HIGH,
    Severity.NON_BLOCKING: Classification.MEDIUM,
    Severity.SMELL: Classification.LOW,
    Severity.STYLE: Classification.INFO,
}
_SECTIONS = {Scope.PREMISE: "spec_gap", Scope.CONTRACT: "user_impact"}
_PROSE = [each.name for each in fields(Advice) if each.default == ""]


def _one_of(kind: type[StrEnum]) -> dict[str, Any]:
    return {"type": "string", "enum": [member.value for member in kind]}


_LINE = {"type": "integer", "minimum": 0, "maximum": 9_999_999}
REVIEW_SCHEMA = object_schema(
    findings={
        "type": "array",
        "maxItems": MAX_FINDINGS,
        "items": object_schema(
            file=text_schema(200),
            line=_LINE,
            end_line=_LINE,
            title=text_schema(100),
            issue_class=text_schema(40),
            severity=_one_of(Severity),
            classification=_one_of(Classification),
            scope=_one_of(Scope),
            evidence=text_schema(300),
            explanation=text_schema(500),
            trace=text_schema(400),
            fix=text_schema(400),
            files={"type": "array", "maxItems": 6, "items": text_schema(200)},
            lines_to_change=_LINE,
            verification=text_schema(200),
            ruled_out={
                "type": "array",
                "maxItems": 2,
                "items": object_schema(alternative=text_schema(120), evidence=text_schema(160)),
            },
            consequence=text_schema(300),
            migration=text_schema(200),
            rollback=text_schema(120),
        ),
    }
)


class Confirmation(NamedTuple):
    confirmed: bool
    reason: str
    same_as: int
    """Which of the other reports is the same defect, counted from 1, or 0 for none."""


def confirmation_schema(others: int) -> dict[str, Any]:
    same_as = {"same_as": {"type": "integer", "minimum": 0, "maximum": others}} if others else {}
    return object_schema(reason=text_schema(300), confirmed={"type": "boolean"}, **same_as)


def read_findings(text: str) -> tuple[list[DefectReport], list[str]]:
    """Give the findings that can be read, and what is wrong with each of the others."""
    entries = find_object(text, "findings")["findings"]
    if not isinstance(entries, list):
        raise UnreadableReply('"findings" is not a list')
    reports, problems = [], []
    for number, entry in enumerate(entries, 1):
        try:
            reports.append(_report(entry))
        except UnreadableReply as problem:
            problems.append(f"finding {number} {problem}")
    return reports, problems


def read_confirmation(text: str, others: int = 0) -> Confirmation:
    reply = find_object(text, "confirmed")
    if (confirmed := yes_or_no(reply["confirmed"])) is None:
        raise UnreadableReply('"confirmed" is neither true nor false')
    if (same_as := _number(reply.get("same_as")) or 0) > others > 0:
        raise UnreadableReply(f'"same_as" is not from 0 to {others}')
    return Confirmation(confirmed, _text(reply.get("reason")), same_as if others else 0)


def _report(entry: object) -> DefectReport:
    if not isinstance(entry, dict) or any(value is Doubled for value in entry.values()):
        raise UnreadableReply("is not an object with one of each field")
    title = _text(entry.get("title")) or _text(entry.get("explanation"))
    severity, line = _member(Severity, entry.get("severity")), _number(entry.get("line"))
    if not (title and _text(entry.get("file")) and severity and line is not None):
        raise UnreadableReply("lacks a file, a line, a title or a known severity")
    scope = _member(Scope, entry.get("scope")) or Scope.LOCAL
    return DefectReport(
        file=_text(entry["file"]),
        line=max(1, line),
        end_line=max(1, line, _number(entry.get("end_line")) or 0),
        title=title,
        issue_class=_text(entry.get("issue_class")),
        severity=severity,
        classification=_member(Classification, entry.get("classification"))
        or _USUAL_CLASS[severity],
        scope=scope,
        evidence=_text(entry.get("evidence")),
        explanation=_text(entry.get("explanation")),
        advice=_advice(entry, scope),
    )


def _advice(entry: dict[str, Any], scope: Scope) -> Advice:
    prose = {name: _text(entry.get(name)) for name in _PROSE}
    # Under a schema, one field stands for whichever section the scope calls for.
    section = _SECTIONS.get(scope, "design_concern")
    prose[section] = prose[section] or _text(entry.get("consequence"))
    alternatives = [
        (_text(each.get("alternative")), _text(each.get("evidence")))
        for each in objects(entry.get("ruled_out"))
    ]
    return Advice(
        **prose,
        files=tuple(dict.fromkeys(filter(None, map(_text, list_items(entry.get("files")))))),
        lines_to_change=_number(entry.get("lines_to_change")) or 0,
        ruled_out=tuple(pair for pair in alternatives if all(pair)),
    )


def _text(value: object) -> str:
    return value.strip() if isinstance(value, str) else ""


def _number(value: object) -> int | None:
    found = re.fullmatch(r"(\d{1,9})(?:\.0|-\d+)?", str(value).strip())
    return int(found[1]) if found else None


def _member(kind: type[E], value: object) -> E | None:
    word = re.sub("[ _]", "-", _text(value).lower())
    return next((m for m in kind if m.lower() in (word, f"bug-{word}")), None)
