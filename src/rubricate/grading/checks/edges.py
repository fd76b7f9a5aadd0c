"""Checks how an answer starts or ends."""

import re
from dataclasses import replace
from typing import Literal

from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import CheckResult, PassageCheck, quoted
from rubricate.grading.checks.counts import UNSPACED
from rubricate.grading.checks.passage import DECORATION, AnswerLine, Passage
from rubricate.grading.checks.sentences import CLOSERS

_DASHES = "-–—"
_OUTER_LINES = 4
_SECTION = 12  # lines
_STRAIGHTENED = str.maketrans("‘’“”！？。", "''\"\"!?.", "*_`")
_TOKEN = re.compile(rf"[{UNSPACED}]|[^\W_]+")
_SLACK = 200  # characters of markup and spacing that may surround the phrase at an edge


@readonly(slots=False)
class Edge(PassageCheck):
    side: Literal["starts", "ends"]
    phrase: str

    @property
    def description(self) -> str:
        return f"{self.side} with {quoted([self.phrase])}"

    def measure(self, passage: Passage) -> CheckResult:
        outcome = self._at_edge(passage)
        if outcome.met is not False or not _TOKEN.search(self.phrase):
            return outcome
        # A title may stand over "Dear Sam", and a name under "Best regards".
        lines = passage.lines
        near = lines[1:_OUTER_LINES] if self.side == "starts" else lines[-_OUTER_LINES:-1]
        is_near = self._is_on_any(passage, near)
        if self.side == "ends":  # "TL;DR" may head the last section
            is_near |= Edge("starts", self.phrase)._is_on_any(passage, lines[1:][-_SECTION:])
        detail = f"{outcome.detail}, which is further in"
        return replace(outcome, met=None, detail=detail) if is_near else outcome

    def _is_on_any(self, passage: Passage, lines: list[AnswerLine]) -> bool:
        return any(self._at_edge(passage.part(*line.span)).met for line in lines)

    def _at_edge(self, passage: Passage) -> CheckResult:
        start, end = passage.span
        reach = 2 * len(self.phrase) + _SLACK
        if self.side == "starts":
            end = min(end, start + reach)
        else:
            start = max(start, end - reach)
        plain = passage.plain[start:end]
        texts = (passage.answer[start:end], plain, DECORATION.sub("", plain))
        verdicts = [self._compare(text) for text in texts]
        met = True if True in verdicts else None if None in verdicts else False
        words = list(re.compile(r"\S+").finditer(passage.answer, start, end))
        count = len(self.phrase.split())
        shown = words[:count] if self.side == "starts" else words[-count:]
        span = (shown[0].start(), shown[-1].end()) if shown else (start, end)
        found = quoted([passage.answer[span[0] : span[1]]])
        missing = f"{self.side} with {found}, needs {quoted([self.phrase])}"
        return CheckResult(met, self.description if met else missing, (span,))

    def _compare(self, text: str) -> bool | None:
        """Give True for the phrase as given, and None if only case or punctuation differs."""
        phrase = _normal(self.phrase)
        if not phrase:
            return self._is_at_edge(text.strip(), self.phrase)
        text = _normal(text)
        if self.side == "starts":
            bare = [text, text.lstrip("\"'(["), text[:1].lower() + text[1:]]
        else:
            marks = ".!?," if phrase[-1].isalnum() else ""
            bare = [text, text.rstrip(CLOSERS), text.rstrip(CLOSERS + marks)]
        if any(self._is_at_edge(candidate, phrase, whole=True) for candidate in bare):
            return True
        if letters := "".join(_TOKEN.findall(phrase.casefold())):
            is_near = self._is_at_edge("".join(_TOKEN.findall(text.casefold())), letters)
        else:
            margins = _TOKEN.split(text)
            margin = margins[0 if self.side == "starts" else -1]
            is_near = phrase in margin or (phrase in _DASHES and any(d in margin for d in _DASHES))
        return None if is_near else False

    def _is_at_edge(self, text: str, phrase: str, *, whole: bool = False) -> bool:
        if self.side == "ends":
            text, phrase = text[::-1], phrase[::-1]
        joint = text[len(phrase) - 1 : len(phrase) + 1]
        splits_a_word = len(joint) == 2 and _TOKEN.fullmatch(joint) is not None
        return text.startswith(phrase) and not (whole and splits_a_word)


def _normal(text: str) -> str:
    return " ".join(text.translate(_STRAIGHTENED).split())
