"""The Markdown parser that the checks and the screen share."""

from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


class CodeBlock(NamedTuple):
    """A fenced block, as offsets into the text."""

    language: str
    start: int
    end: int
    fence_start: int
    """The start of the opening fence's line."""
    fence_end: int
    """The end of the closing fence's line, or of the text if the block is never closed."""


def new_parser(*rules: str) -> "MarkdownIt":
    """Make a parser of paragraphs and of the named markdown-it rules."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(rules)


@cache
def _fence_parser() -> "MarkdownIt":
    return new_parser("fence")


def code_blocks(text: str) -> list[CodeBlock]:
    """Find the fenced blocks, in time linear in the text.

    Lists and quotes are not parsed, so a fence counts at any indent, as models write them.
    """
    if "```" not in text and "~~~" not in text:
        return []
    lines = text.split("\n")
    source = "".join(f"{line.strip()}\n" for line in lines)
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    fences = _fence_parser()
    tokens: list[Token] = []
    fences.block.parse(source, fences, {}, tokens)
    blocks = []
    for token in tokens:
        if token.type == "fence" and token.map:
            opening, after = token.map
            closing = opening + 1 + token.content.count("\n")
            start, end = (min(starts[line], len(text)) for line in (opening + 1, closing))
            language = "".join(token.info.lower().split()[:1])
            blocks.append(CodeBlock(language, start, end, starts[opening], starts[after] - 1))
    return blocks
