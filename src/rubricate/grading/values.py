"""Reads the values that a criterion allows, as people type them."""

import re
from typing import Any

from rubricate.core.claims import NA, CriterionClaim, Preference
from rubricate.core.errors import NotSaved
from rubricate.core.suite import Criterion, Per, Scale
from rubricate.core.text import one_line
from rubricate.grading.verdicts import Verdict

_RULINGS = {"met": True, "not-met": False}
_WORDS = _RULINGS | {vote.value: vote for vote in Preference}
_ENDS = re.compile(r"([0-9]{1,9})\s*(?:[-–—]|to|\.\.)\s*([0-9]{1,9})")
_WHOLE = re.compile(r"([0-9]{1,9})(?:[.,]0+)?")


def read_scale(text: str) -> Scale:
    """Read a scale such as 1-5, or raise ValueError."""
    if not (ends := _ENDS.fullmatch(text.strip())):
        raise ValueError("should be two whole numbers, such as 1-5.")
    return Scale(int(ends[1]), int(ends[2]))


def choices(criterion: Criterion) -> dict[str, str]:
    """Give each word that `read_value` takes for a criterion, with any meaning that it has."""
    if criterion.per is Per.PAIR:
        return dict.fromkeys(Preference, "")
    if scale := criterion.scale:
        offered = {str(point): scale.words.get(point, "") for point in scale.points}
    else:
        offered = dict.fromkeys(_RULINGS, "")
    return offered | {str(NA): "It does not apply"} if criterion.when else offered


def read_value(criterion: Criterion, typed: str) -> Any:
    """Read a verdict or a rating. One that is off the scale is refused, and never clamped."""
    word = "-".join(typed.lower().replace("_", " ").split())
    whole = _WHOLE.fullmatch(word)
    value = int(whole[1]) if whole else NA if word in (NA, "na") else _WORDS.get(word)
    if not allows(criterion, value):
        wanted = _points(criterion.scale) if criterion.scale else " or ".join(choices(criterion))
        found = f", not '{one_line(typed, 40)}'" if typed else ""
        raise NotSaved(f"Give {wanted}{found}.")
    return value


def allows(criterion: Criterion, value: object) -> bool:
    if criterion.per is Per.PAIR:
        return isinstance(value, Preference)
    if value is NA:
        return True
    scale = criterion.scale
    return type(value) is int and value in scale.points if scale else type(value) is bool


def require_allowed(verdict: Verdict, value: object) -> None:
    """None is allowed, since it clears a verdict or says that the grader can't tell."""
    if value is NA and not isinstance(verdict.claim, CriterionClaim):
        raise NotSaved(f"Only a criterion can be N/A. {how_to_grade(verdict.criterion)}")
    if value is not None and not allows(verdict.criterion, value):
        raise NotSaved(how_to_grade(verdict.criterion))


def how_to_grade(criterion: Criterion) -> str:
    if criterion.per is Per.PAIR:
        return "Choose the better answer with a digit."
    return f"Type {_points(criterion.scale)}." if criterion.scale else "Mark it MET or NOT MET."


def _points(scale: Scale) -> str:
    return f"a whole number from {scale.low} to {scale.high}"
