"""What ranks a verdict for review, beyond its own level of doubt."""

import re
from functools import lru_cache

from rubricate.grading.verdicts import Verdict, verdict_word

_KINDS = {
    "ban": re.compile(r"\b(?:no|not|never|avoids?|without)\b", re.IGNORECASE),
    "number": re.compile(r"\d"),
    "style": re.compile(r"\b(?:clear|coherent|tone|style|formal|concise)", re.IGNORECASE),
    "explanation": re.compile(r"\b(?:explain|show|demonstrat|justif|reason)", re.IGNORECASE),
}


@lru_cache(maxsize=1024)
def _wording_kind(text: str) -> str:
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(text)), "content")


def kind_of(verdict: Verdict) -> str:
    """A group of verdicts whose overrides predict each other, such as "number MET"."""
    kind = _wording_kind(verdict.criterion.text) if verdict.checked is None else "check"
    return f"{kind} {verdict_word(verdict.machine)}"


def dissent(verdict: Verdict) -> float:
    """The share of judges against the verdict, so that 3-2 comes before 4-1."""
    votes = verdict.votes
    return sum(vote != verdict.machine for vote in votes) / len(votes) if verdict.split else 0.0


def urgency(verdict: Verdict) -> float:
    """Levels of doubt lie 1 apart. Dissent adds under a half, and so does a person's habit."""
    return verdict.doubt + min(dissent(verdict), 0.49)
