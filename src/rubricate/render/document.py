"""Long text in sections, laid out only as it comes into view.

A section is cut into chunks that can each be rendered alone. A chunk that has not been in view
has an estimated height, so opening an answer, or adding to it, costs the same at any length.
"""

import sys
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len

from rubricate.render.chunks import Chunk, chunk_rows, next_cut
from rubricate.render.code import is_json
from rubricate.render.lines import TAB
from rubricate.render.sections import DATA, JSON, MARKDOWN, Section, labelled_rows, shown_between
from rubricate.render.segments import Segments, source_span


class TextPosition(NamedTuple):
    section: int
    offset: int


class ShownRow(NamedTuple):
    section: int
    segments: Segments
    shift: int
    """What to add to a segment's offsets to make them offsets into the section."""


def _start_of(chunk: Chunk) -> TextPosition:
    return TextPosition(chunk.section, chunk.start)


class Document:
    def __init__(self, sections: Sequence[Section], width: int, *, growing: bool = False) -> None:
        self.sections = list(sections)
        self._width, self.growing = max(4, width), growing
        self._chunks = [self._estimated(Chunk(n, 0, len(s.text))) for n, s in enumerate(sections)]
        self._counted: list[int] | None = None
        """The chunks' first rows, or None once a height has changed."""

    @property
    def height(self) -> int:
        return self._tops[-1]

    def append(self, text: str) -> None:
        """Add to the last section."""
        last = self.sections[-1]
        self.sections[-1] = last = replace(last, text=last.text + text)
        self.growing = True
        grown = replace(self._chunks[-1], end=len(last.text), is_cut=False, rows=None)
        self._chunks[-1] = self._estimated(grown)
        self._counted = None

    def prepare(self, top: int, above: int, below: int) -> int:
        """Lay out the rows around one, and say what that row's number has become."""
        if not self._chunks:
            return 0
        top = max(0, min(top, self.height - 1))
        while not self._chunks[index := self._chunk_at(top)].is_cut:
            self._cut(index, rows=top - self._tops[index])
            top = min(top, self.height - 1)
        within = top - self._tops[index]
        within = min(within, self._laid_out(index).height - 1)
        anchor = self._chunks[index]
        last, covered = index, anchor.height - within
        while covered < below and last + 1 < len(self._chunks):
            last += 1
            covered += self._laid_out(last).height
        # A view near the end is drawn back until it is full.
        wanted, first = above + max(0, below - covered) - within, index
        while wanted > 0 and first > 0:
            first -= 1
            while not self._chunks[first].is_cut:
                first += self._cut(first, rows=sys.maxsize)
            wanted -= self._laid_out(first).height
        index = next(n for n in range(first, len(self._chunks)) if self._chunks[n] is anchor)
        return self._tops[index] + within

    def prepare_end(self, height: int) -> None:
        while self._chunks and self._chunks[-1].rows is None:
            self._laid_out(len(self._chunks) - 1)
        self.prepare(self.height - 1, height, 1)

    def row(self, number: int) -> ShownRow | None:
        """Give a row that has been prepared."""
        if not 0 <= number < self.height:
            return None
        index = self._chunk_at(number)
        chunk = self._chunks[index]
        segments = chunk.rows[number - self._tops[index]] if chunk.rows else []
        return ShownRow(chunk.section, segments, chunk.shift)

    def row_of(self, position: TextPosition) -> int:
        """Find the row that shows a place in the source, or else the first after it."""
        while True:
            index = bisect_right(self._chunks, position, key=_start_of) - 1
            if self._chunks[index].is_cut:
                break
            self._cut(index, offset=position.offset)
        chunk = self._laid_out(index)
        rows, offset = chunk.rows or [], position.offset - chunk.shift
        if position.offset == chunk.start:
            return self._tops[index]
        distances = (
            (max(0, segment.start - offset), number)
            for number, row in enumerate(rows)
            for segment in row
            if segment.end > max(offset, segment.start)
        )
        return self._tops[index] + min(distances, default=(0, len(rows) - 1))[1]

    def rows_in_view(self, position: TextPosition, top: int, height: int) -> int | None:
        """Count the rows from the top of a prepared view to a place, if that is in view."""
        first, last = (
            self._chunks[self._chunk_at(min(n, self.height - 1))] for n in (top, top + height - 1)
        )
        if not (first.section, first.start) <= position <= (last.section, last.end):
            return None
        below = self.row_of(position) - top
        return below if 0 <= below < height else None

    def position_at(self, number: int, column: int = 0) -> TextPosition:
        """Find the place in the source of a cell, or of the end of the text before it."""
        number = max(0, min(number, self.height - 1))
        index = self._chunk_at(number)
        chunk, within = self._chunks[index], number - self._tops[index]
        rows = chunk.rows or [[]] * chunk.height
        offset = None
        for segment in rows[within]:
            for at, character in enumerate(segment.text):
                column -= cell_len(character.replace("\t", TAB))
                if segment.start < segment.end:
                    shown = segment.cut(at, at + 1)
                    if column < 0:
                        return TextPosition(chunk.section, chunk.shift + shown.start)
                    offset = shown.end
        if offset is None:
            spans = filter(None, map(source_span, reversed(rows[:within])))
            offset = next(spans, (0, len(chunk.opening)))[1]
        return TextPosition(chunk.section, chunk.shift + offset)

    def shown_between(self, first: TextPosition, last: TextPosition) -> str:
        """Give the text as it is shown, without its wrapping or the frame around code."""
        lines = []
        for index in range(first.section, last.section + 1):
            section = self.sections[index]
            start = first.offset if index == first.section else 0
            end = last.offset if index == last.section else len(section.text)
            lines.append(shown_between(section, start, end))
        return "\n".join(lines)

    @property
    def _tops(self) -> list[int]:
        if self._counted is None:
            self._counted = list(accumulate([chunk.height for chunk in self._chunks], initial=0))
        return self._counted

    def _chunk_at(self, row: int) -> int:
        return bisect_right(self._tops, row) - 1

    def _estimated(self, chunk: Chunk) -> Chunk:
        section = self.sections[chunk.section]
        breaks = section.text.count("\n", chunk.start, chunk.end)
        chunk.height = 1 if section.label else 1 + breaks + (chunk.end - chunk.start) // self._width
        return chunk

    def _syntax(self, section: Section) -> str | None:
        if section.syntax in (MARKDOWN, DATA) and not self.growing and is_json(section.text):
            return JSON
        return None if section.syntax == DATA else section.syntax

    def _cut(self, index: int, *, rows: int = 0, offset: int = 0) -> int:
        """Cut chunks off the rest of a section, until past a row and an offset, and count them."""
        rest = self._chunks[index]
        section = self.sections[rest.section]
        syntax = self._syntax(section)
        chunks = []
        rest.is_cut = bool(section.label) or syntax == JSON  # these are laid out whole
        while not rest.is_cut and (rows >= 0 or rest.start <= offset):
            cut = next_cut(section.text, rest, syntax, self._width, growing=self.growing)
            if cut is None:
                rest.is_cut = True
                break
            end, start, opening = cut
            chunks.append(self._estimated(replace(rest, end=end, is_cut=True)))
            rows -= chunks[-1].height
            rest.start, rest.opening = start, opening
        self._chunks[index : index + 1] = [*chunks, self._estimated(rest)]
        self._counted = None
        return len(chunks)

    def _laid_out(self, index: int) -> Chunk:
        if not self._chunks[index].is_cut:
            self._cut(index)
        chunk = self._chunks[index]
        if chunk.rows is None:
            section = self.sections[chunk.section]
            if section.label:
                chunk.rows = labelled_rows(section, self._width)
            else:
                chunk.rows = chunk_rows(section.text, chunk, self._syntax(section), self._width)
            chunk.height = len(chunk.rows)
            self._counted = None
        return chunk
