"""Cuts a long text into chunks that can each be rendered alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from rubricate.core.text import visible
from rubricate.render.lines import wrap
from rubricate.render.markdown import block_tokens
from rubricate.render.sections import MARKDOWN, REST_OF_LINE, SOURCE, text_rows
from rubricate.render.segments import Segment, Segments

_CHUNK = 1000
_LONGEST_BLOCK = 20_000
"""Characters. A longer line or code block is rendered in parts."""
_LONGEST_TABLE = 4000
"""A longer table, or a paragraph of many lines, is rendered in parts."""
_LONGEST_GROWING_BLOCK = 2000
"""The limit while text is arriving, since its last chunk is rendered again for every frame."""


@dataclass(slots=True)
class Chunk:
    section: int
    start: int
    end: int
    opening: str = ""
    """The fence or table header that the chunk goes on from."""
    is_cut: bool = False
    """False for the rest of a section, which is yet to be cut into chunks."""
    height: int = 1
    rows: Sequence[Segments] | None = None

    @property
    def shift(self) -> int:
        return self.start - len(self.opening)


def chunk_rows(whole: str, chunk: Chunk, syntax: str | None, width: int) -> Sequence[Segments]:
    if syntax == MARKDOWN and _is_mid_line(whole, chunk) and not chunk.opening:
        syntax = REST_OF_LINE
    # With the line break that follows, a carriage return is seen to be part of it.
    text = visible(whole[chunk.start : chunk.end + 1])[: chunk.end - chunk.start]
    rows = text_rows(chunk.opening + text, syntax, width)
    if not chunk.opening:
        return rows
    # A table's header is repeated, but stands for nothing in the source. A fence is not.
    skipped = len(chunk.opening)
    is_table = syntax == MARKDOWN and chunk.opening.count("\n") > 1
    rows = [[s if s.start >= skipped else Segment(s.text, s.role) for s in row] for row in rows]
    repeated = len(text_rows(chunk.opening[:-1], syntax, width))
    return (rows if is_table else rows[repeated:]) or [[]]


def _is_mid_line(text: str, chunk: Chunk) -> bool:
    return chunk.start > 0 and text[chunk.start - 1] != "\n"


def next_cut(
    text: str, rest: Chunk, syntax: str | None, width: int, *, growing: bool
) -> tuple[int, int, str] | None:
    """Find where a chunk ends, where any next one starts, and what that goes on from."""
    longest = _LONGEST_GROWING_BLOCK if growing else _LONGEST_BLOCK
    is_markdown = syntax in (MARKDOWN, SOURCE)
    is_rest_of_line = _is_mid_line(text, rest) and not rest.opening
    if is_rest_of_line and (end := text.find("\n", rest.start, rest.start + longest)) >= 0:
        return end, end + 1, ""
    size = _CHUNK if is_markdown or syntax is None else longest
    if rest.opening:  # a block that is this long already seldom ends soon
        size = min(longest, _LONGEST_TABLE)
    while rest.start + size < len(text):
        end = text.rfind("\n", rest.start, rest.start + size)
        opening = rest.opening
        if end >= 0 and is_markdown:
            start, opening = _last_block(rest.opening, visible(text[rest.start : end + 1]))
            if start > 0:
                return rest.start + start - 1, rest.start + start, ""
        is_code = opening.count("\n") == 1
        most = longest if is_code else min(longest, _LONGEST_TABLE)
        if end >= 0 and (size >= most or not is_markdown):
            return end, end + 1, opening
        if size >= longest:
            *_, (start, _) = wrap(text, width, rest.start, rest.start + size)
            start = start if start > rest.start else rest.start + size
            return start, start, opening
        size = min(2 * size, longest)
    return None


def _last_block(opening: str, text: str) -> tuple[int, str]:
    """Find where the last block or list item starts, and the lines that open an unfinished one."""
    source = opening + text
    starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    start, unfinished = 0, ""
    for token in block_tokens(source):
        if not token.map:
            continue
        first, last = token.map
        if token.level == 0 or (token.level == 1 and token.type == "list_item_open"):
            start = starts[first] - len(opening)
        is_open_fence = token.type == "fence" and first + 1 + token.content.count("\n") == last
        if is_open_fence or (token.type == "table_open" and starts[last] == len(source)):
            unfinished = source[starts[first] : starts[first + (1 if is_open_fence else 2)]]
    return start, unfinished
