"""Derives a check from a criterion's wording, where that wording has only one meaning.

A criterion is split into a subject, a negation and a predicate. The predicate must wholly match one
of the forms in `counts`, `quotations` or `forms`. A word left over sends it to the judge.
"""

import re
from functools import lru_cache

from rubricate.grading.checks.base import Check
from rubricate.grading.checks.counts import SENTENCE
from rubricate.grading.checks.english import counts, forms, quotations
from rubricate.grading.checks.english.clause import ANSWER, Clause
from rubricate.grading.checks.scopes import AnswerScope

_LONGEST_CRITERION = 400
_READERS = (
    counts.count,
    quotations.words,
    quotations.repeats,
    quotations.edge,
    forms.case,
    forms.banned_marks,
    forms.markdown,
    forms.question,
    forms.long_word,
    forms.acrostic,
    forms.valid_json,
    forms.valid_python,
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_CRITERION = re.compile(
    rf"""
    (?:criterion[ ]\d+:[ ])? (?:please[ ])?
    (?:
        (?:(?:does|is)[ ])?  # as a question opens
        (?: {ANSWER} | it | (?:the[ ])?(?:model|assistant)
          | sentence[ ](?P<number>[1-9]\d?)
          | (?:the[ ])?(?P<ordinal>{"|".join(_ORDINALS)}|last|final)[ ]sentence
          | (?P<every>each|every)[ ]sentence
        )[ ]
    )?
    (?:(?:is|does|do|must|should)(?:[ ]|(?=n['’]t)))?
    (?P<negation>(?:not|n['’]t|never)[ ])? (?:be[ ])?
    (?P<predicate>.+?) [.?]?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def derive(criterion: str, prompt: str) -> Check | None:
    # Only the language of "the code", and terms listed after a colon, depend on the prompt. Any
    # other criterion is read once, however many tests share it.
    return _derive(criterion, prompt if "code" in criterion.lower() or ":" in criterion else "")


@lru_cache(maxsize=4096)
def _derive(criterion: str, prompt: str) -> Check | None:
    if len(criterion) > _LONGEST_CRITERION:
        return None
    parts = _CRITERION.fullmatch(" ".join(criterion.split()))
    if parts is None:
        return None
    clause = Clause(parts["predicate"], bool(parts["negation"]), _scope(parts), prompt)
    return next(filter(None, (read(clause) for read in _READERS)), None)


def _scope(parts: re.Match[str]) -> AnswerScope | None:
    ordinal = (parts["ordinal"] or "").lower()
    if parts["every"]:
        return AnswerScope(SENTENCE, "every")
    if parts["number"]:
        return AnswerScope(SENTENCE, int(parts["number"]))
    if ordinal in _ORDINALS:
        return AnswerScope(SENTENCE, _ORDINALS.index(ordinal) + 1)
    return AnswerScope(SENTENCE, "last") if ordinal else None
