"""What a model is asked in order to write rules from corrections, and the reading of its reply."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rubricate.core.judges import LearnedRule
from rubricate.core.templates import render
from rubricate.core.text import one_line
from rubricate.grading.judge_prompt import fence_code
from rubricate.grading.judge_reply import object_schema, text_schema
from rubricate.grading.loose_json import UnreadableReply, find_values
from rubricate.judges.corrections import Correction

MOST_RULES = 5
_MOST_SHOWN = 12
_LONGEST_RULE = 240

RULES_SCHEMA = object_schema(
    rules={
        "type": "array",
        "maxItems": MOST_RULES,
        "items": object_schema(
            cases={"type": "array", "maxItems": _MOST_SHOWN, "items": {"type": "integer"}},
            rule=text_schema(_LONGEST_RULE),
        ),
    }
)


def most_telling(corrections: Iterable[Correction]) -> list[Correction]:
    """Put those with a note first, and each verdict in turn so that the rules lean neither way."""
    ordered = sorted(corrections, key=lambda correction: correction.lesson.note is None)
    words = sorted({each.lesson.word for each in ordered}, reverse=True)
    sides = ([each for each in ordered if each.lesson.word == word] for word in words)
    return [each for pair in zip_longest(*sides) for each in pair if each][:_MOST_SHOWN]


def rules_request(shown: Sequence[Correction]) -> str:
    lessons = [correction.lesson for correction in shown]
    return render("rules.md", lessons=lessons, code=fence_code(repr(lessons))[:6], most=MOST_RULES)


def read_rules(text: str, shown: Sequence[Correction]) -> tuple[LearnedRule, ...]:
    """A rule that names none of the corrections shown is dropped, since nobody could check it."""
    bodies = [v["rules"] for v in find_values(text) if isinstance(v, dict) and "rules" in v]
    entries = bodies[-1] if bodies and isinstance(bodies[-1], list) else []
    ids = {str(number): correction.claim_id for number, correction in enumerate(shown, 1)}
    rules: dict[str, LearnedRule] = {}
    for entry in entries:
        match entry:
            case {"rule": str(wording), "cases": list(cases)} if wording.strip():
                if sources := [ids[str(case)] for case in cases if str(case) in ids]:
                    wording = one_line(wording, _LONGEST_RULE)
                    rules.setdefault(wording, LearnedRule(wording, tuple(dict.fromkeys(sources))))
    if not rules:
        raise UnreadableReply("its reply holds no rule that is tied to one of your corrections")
    return tuple(rules.values())[:MOST_RULES]
