"""Holds what a criterion says, once its subject and any "not" have been taken off."""

import re

from rubricate.core.readonly import readonly
from rubricate.grading.checks.scopes import AnswerScope

ANSWER = (
    r"(?:(?:the|this|your|its)[ ])?(?:(?:generated|entire|whole|full|(?:model|assistant)['’]s)[ ])?"
    r"(?:response|answer|output|reply|text)"
)
"""These name the whole answer. Any other name, such as "the poem", may mean a part of it."""
HAS = r"(?:has|have|contains?|includes?|uses?)"
LACKS = rf"(?:(?:{HAS} )?no|avoids?(?: using)?|refrains? from using|free of)"
ANYWHERE = rf"(?: anywhere)?(?: in {ANSWER})?"


@readonly
class Clause:
    predicate: str
    """In "The reply does not exceed 50 words", it is "exceed 50 words"."""
    is_negated: bool
    scope: AnswerScope | None
    """This is the sentence that it is about, or None for the whole answer."""
    prompt: str

    def match(self, form: str) -> re.Match[str] | None:
        """Match the whole predicate, in any case."""
        return re.fullmatch(form, self.predicate, re.IGNORECASE)

    def asserts(self, form: str) -> re.Match[str] | None:
        return None if self.is_negated else self.match(form)

    def bans(self, thing: str) -> re.Match[str] | None:
        """Match "does not use", "avoids" or "no" before the thing."""
        verb = HAS if self.is_negated else LACKS
        return self.match(rf"{verb} (?:any )?(?:{thing})(?: used)?{ANYWHERE}")
