"""Counts of a list's items."""

import re
import sys

from rubricate.grading.checks.passage import AnswerLine, LineKind, Passage
from rubricate.grading.checks.tallies import CountRange

_LIST_NUMBER = re.compile(r"\d+")
_INLINE_MARKER = re.compile(r" (?:[-*•]|\d{1,3}[.)]) ")
_FOOTNOTE_STAR = re.compile(r"^[^*\n]++(?<=\S)\*[^*\n]*+$", re.MULTILINE)
_LONGEST_NAME = 100  # characters, as of who said a quotation


def is_numbered(line: AnswerLine) -> bool:
    return not line.is_markup and _LIST_NUMBER.search(line.marker) is not None


def _indent(line: AnswerLine) -> int:
    return len(line.marker.expandtabs(4)) - len(line.marker.expandtabs(4).lstrip())


def outer_items(lines: list[AnswerLine]) -> list[AnswerLine]:
    """The items of the outermost lists. A numbered heading is one too."""
    found = [line for line in lines if line.kind is LineKind.ITEM or is_numbered(line)]
    margin = min(map(_indent, found), default=0)
    return [item for item in found if _indent(item) <= margin + 1]


def items(passage: Passage) -> CountRange:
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
    """Whether a marker may be a footnote's star, or a dash before a name, speech or a number."""
    if "*" in line.marker and line == passage.all_lines[-1]:
        return _FOOTNOTE_STAR.search(passage.plain, 0, line.start) is not None
    may_be_a_name = line != passage.all_lines[0] and len(passage.words_of(line)) <= _LONGEST_NAME
    may_be_a_sign = passage.words_of(line)[:1].isdigit()
    return "–" in line.marker or ("-" in line.marker and (may_be_a_name or may_be_a_sign))


def _is_signed(passage: Passage, outer: list[AnswerLine]) -> bool:
    """Whether the last item is spaced or marked unlike the rest, as a signature is."""
    first, last = outer[0], outer[-1]
    is_apart = last.after_blank and not all(item.after_blank for item in outer[1:-1] or [first])
    is_unlike = first.marker.strip() != last.marker.strip() or (
        last.after_blank and 2 * len(passage.words_of(last)) < len(passage.words_of(first))
    )
    return _is_a_dash(passage, last) and (is_apart or is_unlike)


def bullets(passage: Passage) -> CountRange:
    """As `items`, but a numbered item may be no bullet point, and a nested one may be one."""
    found, lines = items(passage), passage.lines
    marked = sum(line.kind is LineKind.ITEM for line in lines)
    low = 0 if any(map(is_numbered, outer_items(lines))) else found.low
    return found._replace(low=low, high=max(found.high, marked))
