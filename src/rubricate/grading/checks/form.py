"""Checks the writing's form: questions, acrostics, long words, case, Markdown and punctuation."""

import re
from typing import Literal

from rubricate.core.readonly import readonly
from rubricate.core.text import Span, counted
from rubricate.grading.checks import counts
from rubricate.grading.checks.base import Check, CheckResult, PassageCheck, first_spans, quoted
from rubricate.grading.checks.passage import ALNUM, DECORATION, Passage
from rubricate.grading.checks.sentences import ASKS, CLOSERS, fragments, sentences
from rubricate.grading.checks.tallies import Bounds, Unit
from rubricate.grading.checks.things import CAPITAL, LOWERCASE, mark

_QUESTION_MARKS = ("?", "？", "؟")
_LETTERS = re.compile(r"[^\W\d_]++")
_MARKDOWN = re.compile(
    r"""
      ^[ ]{0,3}(?:\#{1,6}[ ]\S|```|~~~|\*[ ]\S|\|[ :]{0,3}-{3})
    | (?<![\w*])(\*{1,3})[^\s*](?:[^*\n]{0,300}[^\s*])?\1(?![\w*])
    | \*\*[^\W\d_][^*\n]{0,2000}+(?<=\S)\*\*(?!\d)
    | (?<!\w)__(?![a-z]++__)[^\s_][^_\n]{0,300}+__(?!\w)
    | `[^`\n]{1,300}+` | ~~[^~\n]{1,300}+~~ | \[[^\[\]\n]{1,300}+\]\((?:https?:|[/\#])
    """,
    re.VERBOSE | re.MULTILINE,
)
_MAYBE_MARKDOWN = re.compile(
    r"^[ \t]{0,12}(?:[-+>|]|\d{1,3}[.)])[ ]|^[-=_]{3}|(?<![\w ])\*|\*(?![\w ])|[ ]\*(?![ ])"
    r"|(?<!\w)_++[^\W_]|\]\(|-{3} ?\|",
    re.MULTILINE,
)


class Question(PassageCheck):
    description = "is a question"

    def measure(self, passage: Passage) -> CheckResult:
        text = DECORATION.sub("", passage.plain[passage.start : passage.end]).strip()
        if not any(each in text for each in _QUESTION_MARKS):
            return CheckResult(None if ASKS.match(text) else False, "has no question mark")
        if not text.rstrip(CLOSERS + "!").endswith(_QUESTION_MARKS):
            return CheckResult(None, "has a question mark, but not at its end")
        if len(fragments(passage)) > 1:
            return CheckResult(None, "ends with a question, but has more than that")
        return CheckResult(True, "ends with a question mark")


@readonly(slots=False)
class Acrostic(PassageCheck):
    word: str
    units: tuple[Unit, ...] = (counts.SENTENCE, counts.LINE, counts.PARAGRAPH)
    """The first letters of any one of these will do."""

    @property
    def description(self) -> str:
        return f"first letters spell {self.word}"

    def measure(self, passage: Passage) -> CheckResult:
        target = "".join(ALNUM.findall(self.word)).upper()
        misses = []
        for unit in self.units:
            for starts in self._starts(passage, unit):
                found = [ALNUM.search(passage.plain, *span) for span in starts]
                initials = [initial for initial in found if initial]
                letters = "".join(initial[0] for initial in initials).upper()
                detail = f"{unit.name}s start with {letters[:40] or 'no letters'}"
                spans = first_spans(initial.span() for initial in initials)
                if letters == target:
                    return CheckResult(True, detail, spans)
                # The acrostic may be there, with headings or spare sentences between its letters.
                remaining = iter(letters)
                is_among = all(letter in remaining for letter in target)
                misses.append(
                    CheckResult(None if is_among else False, f"{detail}, needs {target}", spans)
                )
        return next((miss for miss in misses if miss.met is None), misses[0])

    @staticmethod
    def _starts(passage: Passage, unit: Unit) -> list[list[Span]]:
        match unit:
            case counts.SENTENCE:
                return [sentences(passage, split_when_in_doubt=split) for split in (True, False)]
            case counts.PARAGRAPH:
                return [[(block[0].start, block[-1].end) for block in passage.blocks]]
            case counts.WORD:
                return [[word.span() for word in passage.find(counts.SPACED_WORD)]]
            case _:
                return [[line.span for line in passage.lines]]


@readonly(slots=False)
class LongWord(PassageCheck):
    letters: int

    @property
    def description(self) -> str:
        return f"a word of at least {counted(self.letters, 'letter')}"

    def measure(self, passage: Passage) -> CheckResult:
        if next(passage.find(counts.UNSPACED_LETTER), None):
            return CheckResult(None, "is in a script without spaces")
        for word in passage.find(_LETTERS):
            if len(word[0]) >= self.letters:
                return CheckResult(True, f"has {quoted([word[0]])}", (word.span(),))
        for word in passage.find(counts.SPACED_WORD):
            if len(word[0].strip(CLOSERS + "“‘(.,;:!?")) >= self.letters:
                detail = f"has only the compound {quoted([word[0]])}"
                return CheckResult(None, detail, (word.span(),))
        return CheckResult(False, f"has no word of {counted(self.letters, 'letter')} or more")


class NoMarkdown(Check):
    description = "no Markdown"

    def decide(self, answer: str) -> CheckResult:
        for pattern, met, verb in ((_MARKDOWN, False, "has"), (_MAYBE_MARKDOWN, None, "may have")):
            if spans := first_spans(match.span() for match in pattern.finditer(answer)):
                example = quoted([answer[slice(*spans[0])]])
                return CheckResult(met, f"{verb} Markdown, such as {example}", spans)
        return CheckResult(True, "has no Markdown")


@readonly(slots=False)
class NoPunctuation(PassageCheck):
    marks: str

    @property
    def description(self) -> str:
        return f"no {quoted(self.marks, ' or ')}"

    def measure(self, passage: Passage) -> CheckResult:
        found = mark(self.marks).tally(passage)
        if not found.high:
            return CheckResult(True, f"has {self.description}")
        seen = quoted(dict.fromkeys(passage.answer[start:end] for start, end in found.spans))
        if found.low:
            return CheckResult(False, f"has {seen}", found.spans)
        return CheckResult(None, f"has {seen}, but not plainly as that mark", found.spans)


@readonly(slots=False)
class InCase(PassageCheck):
    case: Literal["lower", "upper"]

    @property
    def description(self) -> str:
        return f"all in {self.case} case"

    def measure(self, passage: Passage) -> CheckResult:
        wanted, other = (LOWERCASE, CAPITAL) if self.case == "lower" else (CAPITAL, LOWERCASE)
        if not (strays := other.tally(passage)).high:
            if wanted.tally(passage).low:
                return CheckResult(True, f"is {self.description}")
            return CheckResult(None, "has no letters with a case")
        detail = Bounds(0, 0).judge(strays, other.name).detail
        return CheckResult(False if strays.low else None, detail, strays.spans)
