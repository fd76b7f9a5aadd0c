"""Counts words, sentences, paragraphs, lines, list items and characters.

Where careful people would count differently, a count is a range.
"""

import re
import sys
import unicodedata
from collections import Counter

from rubricate.core.text import counted
from rubricate.grading.checks.passage import MATHS, AnswerLine, LineKind, Passage
from rubricate.grading.checks.sentences import ends_a_sentence, fragments
from rubricate.grading.checks.tallies import CountRange, Unit

_UNPUNCTUATED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
UNSPACED = f"{_UNPUNCTUATED}\u0f00-\u0fff\u3040-\u30ff\u3400-\u9fff"
"""These scripts, written for a character class, put no space between words."""

SPACED_WORD = re.compile(r"(?<!\S)(?:[^\w\s]|_)*+[^\W_]\S*+")
_HIDDEN_BREAK = re.compile(
    r"(?<=\S)(?:[—–…]|--|\.\.\.)(?=[\"“*]?[^\W\d_])|(?<=\S)—(?=[$€£]?\d)| & "
)
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_UNPUNCTUATED_SCRIPT = re.compile(f"[{_UNPUNCTUATED}]")
_EMPHASIS = re.compile(r"[*_`]+")
_SHORTEST_PARAGRAPH = 8  # words; anything shorter and unpunctuated may be a label or a greeting
_LIST_NUMBER = re.compile(r"\d+")
_INLINE_MARKER = re.compile(r" (?:[-*•]|\d{1,3}[.)]) ")
_FOOTNOTE_STAR = re.compile(r"^[^*\n]++(?<=\S)\*[^*\n]*+$", re.MULTILINE)
_LONGEST_NAME = 100  # characters, as of who said a quotation


def _words_in(passage: Passage, start: int, end: int) -> int:
    return len(SPACED_WORD.findall(passage.plain[start:end]))


def _words(passage: Passage) -> CountRange:
    words = _words_in(passage, passage.start, passage.end)
    code = (line for line in passage.lines if line.kind is LineKind.CODE)
    in_code = sum(_words_in(passage, *line.span) for line in code)
    in_maths = sum(_words_in(passage, *maths.span()) for maths in passage.find(MATHS))
    low = max(0, words - in_code - in_maths) or min(words, in_code)
    high = words + sum(1 for _ in passage.find(_HIDDEN_BREAK))
    if unspaced := sum(1 for _ in passage.find(UNSPACED_LETTER)):
        remark = f"has {counted(unspaced, 'character')} of a script without spaces"
        return CountRange(low, high + unspaced, remark=remark if unspaced > words else "")
    return CountRange(low, high)


def lacks_sentence_marks(passage: Passage) -> bool:
    """Say whether it is in a script, such as Thai, that need not mark the end of a sentence."""
    return any(passage.find(_UNPUNCTUATED_SCRIPT))


def _sentences(passage: Passage) -> CountRange:
    found = fragments(passage)
    low = max(sum(fragment.is_sure for fragment in found), int(bool(found)))
    if lacks_sentence_marks(passage):
        return CountRange(low, _words(passage).high, remark="is in a script without full stops")
    return CountRange(low, len(found))


def paragraph_blocks(passage: Passage) -> list[list[AnswerLine]]:
    """List the blocks that may be paragraphs, which a heading is not."""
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


def _indent(line: AnswerLine) -> int:
    return len(line.marker.expandtabs(4)) - len(line.marker.expandtabs(4).lstrip())


def outer_items(lines: list[AnswerLine]) -> list[AnswerLine]:
    """List the items of the outermost lists. A numbered heading is one too."""
    found = [line for line in lines if line.kind is LineKind.ITEM or line.is_numbered]
    margin = min(map(_indent, found), default=0)
    return [item for item in found if _indent(item) <= margin + 1]


def _items(passage: Passage) -> CountRange:
    lines = passage.lines
    outer = outer_items(lines)
    if not outer or (len(outer) == 1 and _is_a_dash(passage, outer[0])):
        # A list needs no markers: it may be a line each, or run on with commas.
        return CountRange(0, sys.maxsize, remark="has no list with bullets or numbers")
    if len(outer) == 1:
        # A whole list may be run together on one line, or hang from one item.
        inline = len(_INLINE_MARKER.findall(passage.plain, outer[0].start, outer[0].end))
        return CountRange(1, inline + max(1, sum(line.kind is LineKind.ITEM for line in lines)))
    numbers = [int(number[0]) for item in outer if (number := _LIST_NUMBER.search(item.marker))]
    if numbers == list(range(1, len(outer) + 1)):
        return CountRange(len(outer), len(outer))
    lists = _list_sizes(lines, outer)
    sizes = [size for size in (*lists, len(numbers), len(outer) - len(numbers)) if size]
    low = min(*sizes, len(lists)) if len(lists) > 1 else min(sizes)
    return CountRange(min(low, len(outer) - _is_signed(passage, outer)), len(outer))


def _list_sizes(lines: list[AnswerLine], outer: list[AnswerLine]) -> list[int]:
    heads, margin = set(outer), min(map(_indent, outer), default=0)
    sizes = [0]
    for line in lines:
        if line in heads:
            sizes[-1] += 1
        elif _indent(line) <= margin + 1 and (line.after_blank or line.is_title):
            sizes.append(0)
    return [size for size in sizes if size]


def _is_a_dash(passage: Passage, line: AnswerLine) -> bool:
    """Say whether a marker may be a footnote's star, or a dash before a name, speech or number."""
    if "*" in line.marker and line == passage.all_lines[-1]:
        return _FOOTNOTE_STAR.search(passage.plain, 0, line.start) is not None
    may_be_a_name = line != passage.all_lines[0] and len(passage.words_of(line)) <= _LONGEST_NAME
    may_be_a_sign = passage.words_of(line)[:1].isdigit()
    return "–" in line.marker or ("-" in line.marker and (may_be_a_name or may_be_a_sign))


def _is_signed(passage: Passage, outer: list[AnswerLine]) -> bool:
    """Say whether the last item is spaced or marked unlike the rest, as a signature is."""
    first, last = outer[0], outer[-1]
    is_apart = last.after_blank and not all(item.after_blank for item in outer[1:-1] or [first])
    is_unlike = first.marker.strip() != last.marker.strip() or (
        last.after_blank and 2 * len(passage.words_of(last)) < len(passage.words_of(first))
    )
    return _is_a_dash(passage, last) and (is_apart or is_unlike)


def _bullets(passage: Passage) -> CountRange:
    """Count items, of which a numbered one may be no bullet point, and a nested one may be one."""
    found, lines = _items(passage), passage.lines
    marked = sum(line.kind is LineKind.ITEM for line in lines)
    low = 0 if any(item.is_numbered for item in outer_items(lines)) else found.low
    return found._replace(low=low, high=max(found.high, marked))


WORD = Unit("word", _words)
SENTENCE = Unit("sentence", _sentences)
PARAGRAPH = Unit("paragraph", _paragraphs)
LINE = Unit("line", _lines)
ITEM = Unit("list item", _items)
BULLET = Unit("bullet point", _bullets)
CHARACTER = Unit("character", _characters)
UNITS = {unit.name: unit for unit in (WORD, SENTENCE, PARAGRAPH, LINE, ITEM, BULLET, CHARACTER)}
