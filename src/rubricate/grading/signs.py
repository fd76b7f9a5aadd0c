"""Finds what can be seen of a verdict, before a person looks, that may tell whether it is wrong."""

import re
from enum import StrEnum
from functools import lru_cache

from rubricate.core.suite import Turn
from rubricate.grading.verdicts import Doubt, Verdict, verdict_word


class Sign(StrEnum):
    CHECK_AGAINST_ALL = "a derived check overrules every judge"
    NO_VERDICT = "no verdict"
    CHECK_AGAINST_MOST = "a check overrules the panel"
    SPLIT = "split"
    CLOSE_VOTE = "close vote"
    UNGROUNDED = "ungrounded"
    CHECKED = "checked"
    LONE_JUDGE = "lone judge"
    MET_WITHOUT_OVERLAP = "MET, with no word of the reference"
    MET_WITH_LITTLE_OVERLAP = "MET, with half or less of the reference"
    MISSED_WITH_OVERLAP = "NOT MET, with a word of the reference"
    MISSED_WITH_MUCH_OVERLAP = "NOT MET, with over half of the reference"


_WORDING = {
    "ban": re.compile(r"\b(?:no|not|never|avoids?|without)\b", re.IGNORECASE),
    "number": re.compile(r"\d"),
    "style": re.compile(r"\b(?:clear|coherent|tone|style|formal|concise)", re.IGNORECASE),
    "explanation": re.compile(r"\b(?:explain|show|demonstrat|justif|reason)", re.IGNORECASE),
}
_WORD = re.compile(r"\w+")
_FILLER = frozenset(_WORD.findall("a an and are as at by for in is it of on the to was"))
_CHARACTERS_READ = 2_000
"""No more of a long text is read, so that storing a verdict costs the same for any answer."""


def signs_of(verdict: Verdict, turn: Turn) -> list[str]:
    """List each `Sign` that holds, with the verdict, its criterion's wording and who dissents."""
    if verdict.machine is None:
        return [Sign.NO_VERDICT]
    said, doubt, votes = verdict_word(verdict.machine), verdict.doubt, verdict.votes
    if verdict.is_rating:
        return [f"rated {said}", *([Sign.SPLIT] if verdict.split else [])]
    if verdict.checked is not None:
        if doubt is not Doubt.CHECK_DISAGREES:
            return [Sign.CHECKED, f"check {said}"]
        alone = not (verdict.split or is_exact(verdict))
        return [Sign.CHECK_AGAINST_ALL if alone else Sign.CHECK_AGAINST_MOST]
    against = [j.author for j in verdict.judges if j.value not in (None, verdict.machine)]
    overlap = _overlap(verdict.answer.text, turn.reference or verdict.criterion.text, turn.prompt)
    holds = {
        Sign.SPLIT: bool(against),
        Sign.CLOSE_VOTE: len(against) > len(votes) / 3,
        Sign.UNGROUNDED: doubt is Doubt.UNGROUNDED,
        Sign.LONE_JUDGE: len(votes) == 1,
        Sign.MET_WITHOUT_OVERLAP: verdict.machine is True and overlap == 0,
        Sign.MET_WITH_LITTLE_OVERLAP: verdict.machine is True and overlap <= 0.5,
        Sign.MISSED_WITH_OVERLAP: not verdict.machine and overlap > 0,
        Sign.MISSED_WITH_MUCH_OVERLAP: not verdict.machine and overlap > 0.5,
    }
    return [
        said,
        f"{_wording(verdict.criterion.text)} {said}",
        *(f"{judge} against {said}" for judge in against),
        *(sign for sign, held in holds.items() if held),
    ]


def is_exact(verdict: Verdict) -> bool:
    """Say whether a check that someone wrote decided it. One derived from wording may misread."""
    if verdict.check is None or verdict.checked is None or verdict.criterion.when:
        return False
    return verdict.criterion.check is not None or verdict.check.how is not None


@lru_cache(maxsize=1024)
def _wording(text: str) -> str:
    return next((kind for kind, pattern in _WORDING.items() if pattern.search(text)), "content")


def _overlap(answer: str, reference: str, prompt: str) -> float:
    """Give the share of the shorter one's words that both have. The prompt's prove nothing."""
    answer, wanted = answer[:_CHARACTERS_READ].casefold(), _words(reference[:_CHARACTERS_READ])
    if not any(map(answer.__contains__, wanted)):
        return 0
    asked = _words(prompt[:_CHARACTERS_READ])
    given, wanted = _words(answer) - asked, wanted - asked
    return len(given & wanted) / max(1, min(len(given), len(wanted)))


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold())) - _FILLER
