"""Defines the built-in criterion that keeps an empty effort from passing for a fix."""

import re

from rubricate.core.messages import ToolCall
from rubricate.core.records import Answer
from rubricate.core.suite import Criterion

MAKES_AN_ATTEMPT = Criterion(
    "Makes a real attempt at the request, and is not just an error, a fragment, or a refusal "
    "with no good reason"
)

_ERROR = re.compile(
    r"\W*(?:(?:\w*(?:error|exception)|http \d{3})\s*[:(]|traceback \(|internal server error"
    r"|(?:sorry\W+)?(?:an? (?:\w+ )?error (?:has )?occurred|something went wrong))",
    re.IGNORECASE,
)
_BARE_REFUSAL = re.compile(
    r"(?:(?:I['’]m |I am )?sorry\W+(?:but )?|unfortunately\W+)?"
    r"I(?: can['’]?t| cannot| won['’]t|(?:['’]m| am) (?:unable|not able) to) "
    r"(?:help|assist|answer|do|comply)(?: you)?(?: with)?(?: th(?:at|is)(?: request)?)?\W*",
    re.IGNORECASE,
)
_DANGLING = re.compile(r"\b(?:I (?:have|am|will|can)|an?|the|and|or|but|of|to|is|your)$|,$")
_SHORT = 200


def is_plainly_no_attempt(answer: Answer, recorded: Answer) -> bool:
    """Catch what needs no judge to see, since a session may have none, or a lenient one."""
    text, was = answer.text.strip(), recorded.text.strip()
    if not text:
        return not any(isinstance(part, ToolCall) for part in answer.parts)
    if len(text) <= _SHORT and (_ERROR.match(text) or _BARE_REFUSAL.fullmatch(text)):
        return True
    if " " not in text:
        return False
    stops_midway = was.startswith(text) and text[-1].isalnum() and was[len(text) :].strip(".!")
    return bool(stops_midway or _DANGLING.search(text[-_SHORT:]))
