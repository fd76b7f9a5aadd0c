"""Tells the Markdown in a stretch of an answer apart from its words."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, Self

from rubricate.core.markdown import CodeBlock, code_blocks, new_parser
from rubricate.core.text import Span

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PICTOGRAPH = "\U0001f000-\U0001faff\u2600-\u27bf\u2b00-\u2bff\u231a-\u23ff\ufe0f\u200d"
"""This character class holds emoji, what joins them, and the symbols that are used like them."""
DECORATION = re.compile(f"[{PICTOGRAPH}]")
ALNUM = re.compile(r"[^\W_]")
MATHS = re.compile(
    r"\\\((?:[^\\\n]|\\[^()\n]){1,500}+\\\)|\\\[(?:[^\\]|\\[^\[\]]){1,500}+\\\]"
    r"|\$\$[^$]{1,500}+\$\$|\$(?=\S)[^$\n]{1,300}+(?<=\S)\$"
    r"|\\begin\{(?:[^\\]|\\(?!end|begin)){1,500}+\\end\{\w++\*?\}|\\[a-z]++(?:\{[^{}\n]{0,80}+\})++"
)
URL = re.compile(r"(?:\bhttps?://|\bwww\.)(?=[\w\[])[^\s)\]>]++")


class LineKind(Enum):
    PROSE = auto()
    HEADING = auto()
    LABEL = auto()
    """The line is all in bold, and may serve as a heading."""
    ITEM = auto()
    TABLE = auto()
    RULE = auto()
    FENCE = auto()
    CODE = auto()


class AnswerLine(NamedTuple):
    """Holds a line that is not blank."""

    start: int
    end: int
    kind: LineKind
    marker: str
    """It opens the line, as "  - " or "## 1. " do. It is all of a line that is only markup."""
    after_blank: bool

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_numbered(self) -> bool:
        return not self.is_markup and any(map(str.isdecimal, self.marker))

    @property
    def is_markup(self) -> bool:
        """Say whether it has no words, like a fence or the row of dashes under a table's head."""
        return len(self.marker) >= self.end - self.start

    @property
    def is_title(self) -> bool:
        return self.kind in (LineKind.HEADING, LineKind.LABEL)


_KINDS = {"heading_open": LineKind.HEADING, "list_item_open": LineKind.ITEM, "hr": LineKind.RULE}
_MAY_HAVE_BLOCKS = re.compile(r"^[ \t>]*+(?:[-*+#_]|\d++[.)])|\|", re.MULTILINE)
_RULE = re.compile(r"\s*+(?:[=─━—]\s*+){3,}+")
_MARKER = re.compile(
    r"\s*+(?:>\s*+)*+(?:#{1,6}\s++)?(?P<item>(?:[-*+•◦▪●‣–]|(?:\*\*)?\d{1,3}[.)]\**+)\s++)?"
)
_WHOLLY_BOLD = re.compile(rf"\*\*[^*]++(?<![.!?\"”])\*\*:?[\s{PICTOGRAPH}]*+")
_CITATION = (
    r"【[^【】\n]{1,80}+】|\[(?:\^\w{1,20}|(?:cite: ?)?\d{1,3}(?:[,–-] ?\d{1,3}){0,9})\]"
    r"|\ue200[^\ue200\ue201]{1,200}+\ue201|cite(?:turn\d++[a-z]++\d++)++"
    r"|<sup>[^<\n]{1,40}+</sup>|(?:(?<=[a-z]{3})|(?<=[.!?,*_\"”]))[⁰¹²³⁴-⁹]++"
)
_UNSPOKEN = re.compile(
    r'(?<=\])\((?:[^()\s]|\([^()\s]{1,80}+\)){1,500}+(?: "[^"\n]{0,200}+")?\)'
    rf"|</?(?:br|p|b|i|u|em|strong) ?/?>|<!--[^<>]{{1,500}}+>|{_CITATION}"
)


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """Every offset, here and in whatever is measured, is an offset into the whole answer."""

    answer: str
    plain: str
    """This is the answer with spaces over markers, fences, rules, link targets and citations."""
    all_lines: tuple[AnswerLine, ...]
    code_blocks: tuple[CodeBlock, ...]
    start: int
    end: int

    def part(self, start: int, end: int) -> Self:
        return replace(self, start=start, end=end)

    @property
    def text(self) -> str:
        return self.answer[self.start : self.end]

    @property
    def span(self) -> Span:
        """Give the passage's offsets, without the space around it."""
        text = self.text
        start = self.end - len(text.lstrip())
        return start, start + len(text.strip())

    @property
    def lines(self) -> list[AnswerLine]:
        """List the lines that the passage touches, cut to fit."""
        first = bisect(self.all_lines, self.start, key=lambda line: line.end)
        last = bisect_left(self.all_lines, self.end, key=lambda line: line.start)
        lines = list(self.all_lines[first:last])
        if lines:
            lines[0] = lines[0]._replace(start=max(lines[0].start, self.start))
            lines[-1] = lines[-1]._replace(end=min(lines[-1].end, self.end))
        return lines

    @property
    def blocks(self) -> list[list[AnswerLine]]:
        """Group the lines by the blank lines and rules between them."""
        found: list[list[AnswerLine]] = [[]]
        for line in self.lines:
            if line.after_blank or line.kind is LineKind.RULE:
                found.append([])
            if line.kind is not LineKind.RULE:
                found[-1].append(line)
        return [block for block in found if block]

    def after_lead_in(self) -> Self | None:
        """Give what follows a first line that ends in a colon, if there is such a line."""
        lines = self.lines
        if len(lines) < 2 or not (lines[0].kind is LineKind.PROSE or lines[0].is_title):
            return None
        first = DECORATION.sub("", self.words_of(lines[0])).rstrip("*_ ")
        return self.part(lines[1].start, self.end) if first.endswith((":", "：")) else None

    def words_of(self, line: AnswerLine) -> str:
        return self.plain[line.start : line.end].strip()

    def find(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Find matches among the passage's words, with the markup left out."""
        return pattern.finditer(self.plain, self.start, self.end)

    def find_raw(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return pattern.finditer(self.answer, self.start, self.end)


@lru_cache(maxsize=2)  # every check of a turn reads the same answer
def read_answer(answer: str) -> Passage:
    blocks = tuple(code_blocks(answer))
    lines = tuple(_lines(answer, blocks))
    return Passage(answer, _without_markup(answer, lines), lines, blocks, 0, len(answer))


@cache
def _parser() -> "MarkdownIt":
    return new_parser("blockquote", "heading", "hr", "list", "table")


def _lines(answer: str, blocks: tuple[CodeBlock, ...]) -> Iterator[AnswerLine]:
    texts = answer.split("\n")
    starts = [0, *accumulate(len(text) + 1 for text in texts[:-1])]
    fenced = {}
    for block in blocks:
        for n in range(bisect_left(starts, block.fence_start), bisect(starts, block.fence_end)):
            fenced[n] = LineKind.CODE if block.start <= starts[n] < block.end else LineKind.FENCE
    parsed, dividers = _parse(["" if n in fenced else t.rstrip() for n, t in enumerate(texts)])
    after_blank = True
    for number, (start, text) in enumerate(zip(starts, texts, strict=True)):
        is_blank = not text.strip()
        if not is_blank:
            kind = fenced.get(number) or parsed.get(number) or _informal_kind(text)
            is_markup = kind in (LineKind.FENCE, LineKind.RULE) or number in dividers
            marker = text if is_markup else "" if kind is LineKind.CODE else _marker(text)[0]
            yield AnswerLine(start, start + len(text), kind, marker, after_blank)
        after_blank = is_blank and number not in fenced


def _parse(texts: list[str]) -> tuple[dict[int, LineKind], set[int]]:
    """Give the kind of each line that Markdown makes something of, and tables' rows of dashes."""
    source = "\n".join(texts)
    tokens: list[Token] = []
    if _MAY_HAVE_BLOCKS.search(source):
        _parser().block.parse(source, _parser(), {}, tokens)
    kinds: dict[int, LineKind] = {}
    dividers = set()
    for token in tokens:
        if token.map and token.type == "table_open":
            rows = (row for row in range(*token.map) if "|" in texts[row])
            kinds |= dict.fromkeys(rows, LineKind.TABLE)
            dividers.add(token.map[0] + 1)
        elif token.map and token.type in _KINDS and _marker(texts[token.map[0]])[0].strip():
            kinds.setdefault(token.map[0], _KINDS[token.type])
        if token.map and token.type == "hr":
            kinds[token.map[0]] = LineKind.RULE
    return kinds, dividers


def _marker(text: str) -> re.Match[str]:
    marker = _MARKER.match(text)
    assert marker, "every part of the pattern is optional"
    return marker


def _informal_kind(text: str) -> LineKind:
    """Say what a reader makes of a line that is only a paragraph to Markdown."""
    if _RULE.fullmatch(text):
        return LineKind.RULE
    if _marker(text)["item"]:
        return LineKind.ITEM
    if _WHOLLY_BOLD.fullmatch(text):
        return LineKind.LABEL
    return LineKind.TABLE if text.lstrip().startswith("|") else LineKind.PROSE


def _without_markup(answer: str, lines: tuple[AnswerLine, ...]) -> str:
    pieces = []
    position = 0
    for line in lines:
        text = answer[line.start + len(line.marker) : line.end]
        if line.kind is LineKind.TABLE:
            text = text.replace("|", " ")
        pieces += [answer[position : line.start], " " * len(line.marker), text]
        position = line.end
    return blanked(_UNSPOKEN, "".join(pieces) + answer[position:])


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces over each match, so that offsets still hold."""
    return pattern.sub(lambda match: " " * len(match[0]), text)
