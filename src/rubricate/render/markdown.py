"""Markdown without its marks, for any width.

The source's lines stay lines, and its indents and list numbers stay as written. Links, HTML and
comments are not interpreted, so rendering hides nothing but marks.
"""

import re
from collections.abc import Iterator
from dataclasses import field
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from rubricate.core.markdown import new_parser
from rubricate.core.readonly import readonly
from rubricate.core.text import Span
from rubricate.render.code import highlighted, indented_json, is_json
from rubricate.render.inline import inline
from rubricate.render.segments import Segment, Segments, literal, sliced, split_lines, text_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

QUOTE_BAR = "▎"
_MARGIN = re.compile(r"(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t])))*+[ \t]*+")
_MARGIN_MARKS = str.maketrans({">": QUOTE_BAR, "-": "•", "*": "•"})
_HEADING_MARK = re.compile(r"#++[ \t]++(?=\S)")
_CLOSING_MARK = re.compile(r"(?<=\S) #++[ \t]*+$")
_UNDERLINE = re.compile(r"={3,}+[ \t]*+")
_OPENS_MATHS = re.compile(r"\$\$(?!\$)|\\\[|\\begin(\{[a-zA-Z*]+\})")
_BAR = re.compile(r"\\.|(\|)")
_BAR_OUTSIDE_CODE = re.compile(r"\\\(.{1,300}?\\\)|\\.|`[^`]*+`|\$[^\s\d$][^$]*+(?<!\s)\$|(\|)")


@readonly
class TextLine:
    body: Segments
    margin: Segments = field(default_factory=list)
    """Its indent, bullets and quote bars."""
    kind: Literal["prose", "code", "fence", "rule"] = "prose"


@readonly
class Grid:
    rows: list[list[Segments]]
    """The header first. Every row has a cell for every column."""
    alignments: list[str]
    margin: Segments


Rendered = TextLine | Grid


@cache
def _parser() -> "MarkdownIt":
    parser = new_parser("blockquote", "code", "fence", "heading", "hr", "list", "table")
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.before("table", "maths", _maths_block, {"alt": interrupts})
    return parser


def block_tokens(source: str) -> list["Token"]:
    tokens: list[Token] = []
    _parser().block.parse(source, _parser(), {}, tokens)
    return tokens


def render_markdown(source: str) -> list[Rendered]:
    """The source must have been through `visible`. Offsets are into it."""
    return list(_BlockReader(source).read())


def shown_text(source: str) -> Segments:
    """Give what rendering shows, with no width, for finding text in it."""
    segments: Segments = []
    for block in render_markdown(source):
        cells = [c for row in block.rows for c in row] if isinstance(block, Grid) else [block.body]
        for cell in cells:
            segments += [*cell, Segment("\n")]
    return segments


def code_in(source: str) -> list[tuple[Span, str]]:
    """Give each code block's place, and its code without a list's indent or a quote's marks."""
    starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
    return [
        ((starts[token.map[0]], starts[token.map[1]] - 1), token.content)
        for token in block_tokens(source.replace("\r\n", "\n") + "\n")
        if token.type in ("fence", "code_block") and token.map
    ]


def _moved(segments: Segments, by: int) -> Segments:
    return [segment.moved(by) for segment in segments if segment.text]


def _maths_block(state: "StateBlock", first: int, limit: int, silent: bool) -> bool:
    """As a markdown-it rule, keep a formula's lines together, or "- x" would start a list."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    opening = _OPENS_MATHS.match(line(first))
    if not opening:
        return False
    closer = f"\\end{opening[1]}" if opening[1] else opening[0].replace("[", "]")
    if closer in line(first)[opening.end() :]:
        return False
    if silent:
        if state.parentType != "paragraph" or opening[0] != "$$":
            return True
        # This $$ may end a formula that began in the middle of an earlier line.
        return state.src.count("$$", state.bMarks[state.line], state.bMarks[first]) % 2 == 0
    last = first + 1
    while last < limit and not state.isEmpty(last):
        last += 1
        if closer in line(last - 1):
            break
    state.push("maths", "", 0).map = [first, last]
    state.line = last
    return True


class _BlockReader:
    """Goes through the source's lines once, so that a line in no block is still shown."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._lines = source.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._quotes = 0

    def read(self) -> Iterator[Rendered]:
        done = 0
        for token in block_tokens(self._source + "\n"):
            if token.tag == "blockquote":
                self._quotes += token.nesting
            elif token.map and token.map[0] >= done and (blocks := self._block(token, *token.map)):
                yield from map(self._bare_line, range(done, token.map[0]))
                yield from blocks
                done = token.map[1]
        yield from map(self._bare_line, range(done, len(self._lines)))

    def _block(self, token: "Token", first: int, last: int) -> list[Rendered]:
        is_pair = last == first + 2
        match token.type:
            case "paragraph_open" if is_pair and _UNDERLINE.fullmatch(self._lines[last - 1]):
                return [self._heading(first, "accent bold")]
            case "paragraph_open" | "maths":
                return [*self._paragraph(first, last)]
            case "heading_open":
                return [self._heading(first, "accent bold" if token.tag <= "h3" else "bold")]
            case "fence":
                return [*self._fence(token, first, last)]
            case "table_open":
                return self._table(first, last)
            case "code_block":
                return [self._whole_line(n, is_code=True) for n in range(first, last)]
            case "hr":
                kept = len(self._lines[first].rstrip(f"{token.markup[0]} \t"))
                start = self._starts[first] + kept
                rule = [Segment("─", "muted", start, self._end(first))]
                return [TextLine(rule, self._margin(first, start), "rule")]
        return []

    def _end(self, number: int) -> int:
        return self._starts[number + 1] - 1

    def _text_start(self, number: int, *, opens_block: bool = False) -> int:
        """Find where a line's text starts, after its margin."""
        pattern = _MARGIN if opens_block else _quote_marks(self._quotes)
        found = pattern.match(self._source, self._starts[number], self._end(number))
        return found.end() if found else self._starts[number]

    def _margin(self, number: int, end: int) -> Segments:
        start = self._starts[number]
        text = self._source[start:end].translate(_MARGIN_MARKS)
        return [Segment(text, "accent", start, end)] if text else []

    def _bare_line(self, number: int) -> TextLine:
        if not self._lines[number].strip("> \t"):
            return TextLine([], self._margin(number, self._end(number)))
        return TextLine([literal(self._source, self._starts[number], self._end(number))])

    def _whole_line(self, number: int, *, is_code: bool = False) -> TextLine:
        source, start, end = self._source, self._text_start(number), self._end(number)
        body = [literal(source, start, end, "code")] if is_code else inline(source, start, end)
        return TextLine(body, self._margin(number, start))

    def _heading(self, number: int, role: str) -> TextLine:
        start, end = self._text_start(number, opens_block=True), self._end(number)
        mark = _HEADING_MARK.match(self._source, start, end)
        if mark and (closing := _CLOSING_MARK.search(self._source, mark.end(), end)):
            end = closing.start()
        body = inline(self._source, mark.end() if mark else start, end, role)
        return TextLine(body, self._margin(number, start))

    def _paragraph(self, first: int, last: int) -> Iterator[TextLine]:
        starts = [self._text_start(n, opens_block=n == first) for n in range(first, last)]
        margins = [self._margin(n, start) for n, start in enumerate(starts, first)]
        # Blanking the margins keeps every offset, and lets emphasis run over a line break.
        text = "\n".join(
            self._source[start : self._end(n)].rjust(len(self._lines[n]))
            for n, start in enumerate(starts, first)
        )
        segments = _moved(inline(text, 0, len(text)), self._starts[first])
        lines = {self._starts[n]: n - first for n in range(first, last)}
        for body in split_lines(segments):
            index = lines.get(body[0].start) if body and body[0].is_literal else None
            if index is None:  # a break within a formula
                yield TextLine(body, hanging(margins[0]))
            else:
                blanked = starts[index] - self._starts[first + index]
                [rest] = sliced(body, [(blanked, len(text_of(body)))])
                yield TextLine(rest, margins[index])

    def _fence(self, token: "Token", first: int, last: int) -> Iterator[TextLine]:
        start = self._text_start(first, opens_block=True)
        margin = self._margin(first, start)
        info = literal(self._source, start + len(token.markup), self._end(first), "muted")
        yield TextLine([Segment("╭ ", "frame", start, info.start), info], margin, "fence")
        margin = hanging(margin)
        written = token.content.split("\n")[:-1]
        starts = [self._code_start(n, code) for n, code in enumerate(written, first + 1)]
        lines = [self._source[at : self._end(n)] for n, at in enumerate(starts, first + 1)]
        language = "".join(token.info.lower().split()[:1])
        if len(lines) == 1 and language in ("", "json") and is_json(lines[0]):
            bodies = [_moved(body, starts[0]) for body in indented_json(lines[0])]
        else:
            offsets = accumulate((len(line) + 1 for line in lines), initial=0)
            coloured = zip(highlighted("\n".join(lines), language), starts, offsets, strict=False)
            bodies = [_moved(body, at - offset) for body, at, offset in coloured]
        yield from (TextLine(body, margin, "code") for body in bodies)
        if first + 1 + len(lines) < last:
            closing = Segment("╰", "frame", self._text_start(last - 1), self._end(last - 1))
            yield TextLine([closing], margin, "fence")

    def _code_start(self, number: int, code: str) -> int:
        """Find where a line of code starts. The parser may have made spaces of part of a tab."""
        kept = code if self._lines[number].endswith(code) else code.lstrip(" ")
        return self._end(number) - len(kept)

    def _table(self, first: int, last: int) -> list[Rendered]:
        start = self._text_start(first, opens_block=True)
        margin = self._margin(first, start)
        marks = [self._source[a:b] for a, b in self._cells(first + 1, self._text_start(first + 1))]
        alignments = [
            ("center" if mark.startswith(":") else "right") if mark.endswith(":") else "left"
            for mark in marks
        ]
        rows = [self._cells(first, start)]
        if len(rows[0]) != len(marks):
            return [self._bare_line(n) for n in range(first, last)]
        end = first + 2
        while end < last and self._is_whole_row(end, first):
            rows.append(self._cells(end, self._text_start(end), len(marks)))
            end += 1
        # A row with a cell too many gets a column for it, where other renderers drop the cell.
        columns = max(map(len, rows))
        cells = [
            [inline(self._source, *span) for span in row] + [[]] * (columns - len(row))
            for row in rows
        ]
        grid = Grid(cells, alignments + ["left"] * (columns - len(marks)), margin)
        return [grid, *map(self._whole_line, range(end, last))]

    def _is_whole_row(self, number: int, header: int) -> bool:
        line = self._lines[number].rstrip()
        is_last = number + 1 == len(self._lines)
        is_cut_off = is_last and self._lines[header].rstrip().endswith("|") and line[-1:] != "|"
        return "|" in line and not is_cut_off

    def _cells(self, number: int, start: int, expected: int | None = None) -> list[tuple[int, int]]:
        """Find each cell's span. Bars in code or maths part cells only if the row needs them to."""
        end = self._end(number)
        for pattern in (_BAR, _BAR_OUTSIDE_CODE):
            bars = [bar.start() for bar in pattern.finditer(self._source, start, end) if bar[1]]
            edges = zip([start, *(bar + 1 for bar in bars)], [*bars, end], strict=True)
            cells = [self._stripped(*edge) for edge in edges]
            cells = cells[1:] if bars and cells[0][0] == cells[0][1] else cells
            cells = cells[:-1] if cells[-1][0] == cells[-1][1] else cells
            if expected is None or len(cells) <= expected:
                break
        return cells

    def _stripped(self, start: int, end: int) -> tuple[int, int]:
        text = self._source[start:end]
        start = end - len(text.lstrip())
        return start, start + len(text.strip())


def hanging(margin: Segments) -> Segments:
    """Make a margin for the rows after its first: its quote bars, and spaces for the rest."""
    return [Segment(re.sub(f"[^{QUOTE_BAR}\t]", " ", part.text), part.role) for part in margin]


@cache
def _quote_marks(depth: int) -> re.Pattern[str]:
    return re.compile(rf"(?:[ \t]*+>){{0,{depth}}}+[ \t]*+")
