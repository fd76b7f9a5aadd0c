"""Counts of words, sentences, paragraphs, lines, list items and characters.

Where careful people would count differently, a count is a range.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from enum import StrEnum

from rubricate.core.readonly import readonly
from rubricate.core.text import counted
from rubricate.grading.checks import lists
from rubricate.grading.checks.base import CheckResult, PassageCheck
from rubricate.grading.checks.passage import MATHS, AnswerLine, LineKind, Passage
from rubricate.grading.checks.sentences import ends_a_sentence, fragments
from rubricate.grading.checks.tallies import Bounds, CountRange
from rubricate.grading.checks.things import Thing

_UNPUNCTUATED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
UNSPACED = f"{_UNPUNCTUATED}\u0f00-\u0fff\u3040-\u30ff\u3400-\u9fff"
"""For a character class: the scripts that put no space between words."""

WORD = re.compile(r"(?<!\S)(?:[^\w\s]|_)*+[^\W_]\S*+")
_HIDDEN_BREAK = re.compile(
    r"(?<=\S)(?:[—–…]|--|\.\.\.)(?=[\"“*]?[^\W\d_])|(?<=\S)—(?=[$€£]?\d)| & "
)
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_UNPUNCTUATED_SCRIPT = re.compile(f"[{_UNPUNCTUATED}]")
_EMPHASIS = re.compile(r"[*_`]+")
_SHORTEST_PARAGRAPH = 8  # words; anything shorter and unpunctuated may be a label or a greeting


class Unit(StrEnum):
    WORD = "word"
    SENTENCE = "sentence"
    PARAGRAPH = "paragraph"
    LINE = "line"
    ITEM = "list item"
    BULLET = "bullet point"
    CHARACTER = "character"

    def tally(self, passage: Passage) -> CountRange:
        return _COUNTERS[self](passage)


def _words_in(passage: Passage, start: int, end: int) -> int:
    return len(WORD.findall(passage.plain[start:end]))


def _words(passage: Passage) -> CountRange:
    words = _words_in(passage, passage.start, passage.end)
    code = (line for line in passage.lines if line.kind is LineKind.CODE)
    in_code = sum(_words_in(passage, line.start, line.end) for line in code)
    in_maths = sum(_words_in(passage, *maths.span()) for maths in passage.find(MATHS))
    low = max(0, words - in_code - in_maths) or min(words, in_code)
    high = words + sum(1 for _ in passage.find(_HIDDEN_BREAK))
    if unspaced := sum(1 for _ in passage.find(UNSPACED_LETTER)):
        remark = f"has {counted(unspaced, 'character')} of a script without spaces"
        return CountRange(low, high + unspaced, remark=remark if unspaced > words else "")
    return CountRange(low, high)


def lacks_sentence_marks(passage: Passage) -> bool:
    """Whether a passage is in a script, such as Thai, that need not mark the end of a sentence."""
    return any(passage.find(_UNPUNCTUATED_SCRIPT))


def _sentences(passage: Passage) -> CountRange:
    found = fragments(passage)
    low = max(sum(fragment.is_sure for fragment in found), int(bool(found)))
    if lacks_sentence_marks(passage):
        return CountRange(low, _words(passage).high, remark="is in a script without full stops")
    return CountRange(low, len(found))


def paragraph_blocks(passage: Passage) -> list[list[AnswerLine]]:
    """The blocks that may be paragraphs, which a heading is not."""
    blocks = passage.blocks
    found = ([line for line in block if line.kind is not LineKind.HEADING] for block in blocks)
    return [block for block in found if block]


def _paragraphs(passage: Passage) -> CountRange:
    low = high = 0
    for block in paragraph_blocks(passage):
        prose = [passage.words_of(line) for line in block if line.kind is LineKind.PROSE]
        stopped = sum(map(ends_a_sentence, prose))
        is_long = sum(len(text.split()) for text in prose) >= _SHORTEST_PARAGRAPH
        low += bool(stopped) or (is_long and not prose[-1].endswith(":"))
        # Some writers part their paragraphs with a single line break, or number them.
        high += max(1, stopped + sum(line.kind is LineKind.ITEM for line in block))
    only_prose = all(line.kind is LineKind.PROSE for line in passage.lines)
    return CountRange(max(low, int(only_prose and high > 0)), high)


def _lines(passage: Passage) -> CountRange:
    kinds = Counter(line.kind for line in passage.lines)
    written = kinds.total() - kinds[LineKind.RULE] - kinds[LineKind.FENCE]
    hidden = passage.text.count(" / ") + passage.text.count("<br")  # verse, run together
    dividers = sum(line.kind is LineKind.TABLE and line.is_markup for line in passage.lines)
    return CountRange(written - dividers, written + kinds[LineKind.RULE] + hidden)


def _characters(passage: Passage) -> CountRange:
    text = passage.text.strip()
    bare = _EMPHASIS.sub("", passage.plain[passage.start : passage.end])
    shown = "".join(line.strip() for line in bare.splitlines()).strip('"“”')
    if not shown.isascii():
        # An accent, or an emoji built of several, shows as one character.
        marks = sum(unicodedata.category(char) in ("Mn", "Sk") for char in shown)
        return CountRange(max(0, len(shown) - marks - 2 * shown.count("\u200d")), len(text))
    return CountRange(len(shown), len(text))


_COUNTERS: dict[Unit, Callable[[Passage], CountRange]] = {
    Unit.WORD: _words,
    Unit.SENTENCE: _sentences,
    Unit.PARAGRAPH: _paragraphs,
    Unit.LINE: _lines,
    Unit.ITEM: lists.items,
    Unit.BULLET: lists.bullets,
    Unit.CHARACTER: _characters,
}


@readonly(slots=False)
class UnitCount(PassageCheck):
    unit: Unit | Thing
    bounds: Bounds

    @property
    def description(self) -> str:
        return self.bounds.of(str(self.unit))

    def measure(self, passage: Passage) -> CheckResult:
        return self.bounds.judge(self.unit.tally(passage), str(self.unit))
