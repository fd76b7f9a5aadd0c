"""Text rendered as the app renders it, in a shape for the HTML template, which escapes it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from rubricate.core.text import Span, visible
from rubricate.render.code import indented_json, is_json
from rubricate.render.markdown import Grid, Rendered, TextLine, render_markdown
from rubricate.render.segments import Segments, joined_lines, lit, literal, text_of

_LONGEST_RENDERED = 100_000
"""Characters. A text is parsed whole, so a longer one is shown as it is written."""
_EVIDENCE = "evidence-"

Styled = tuple[str, str, str, str]
"""Some text, its classes, and where it is evidence, the mark's class and its criteria."""
TextBlock = tuple[str, Any]
"""A kind of block, and what the template needs to draw that kind."""


class Highlight(NamedTuple):
    span: Span
    criterion: str
    missed: bool


def prose(text: str, highlights: Sequence[Highlight] = ()) -> list[TextBlock]:
    if is_json(text) or len(text) > _LONGEST_RENDERED:
        return data(text, highlights)
    blocks: list[TextBlock] = []
    for is_code, run in groupby(render_markdown(visible(text).rstrip()), key=_is_code):
        if is_code:
            lines = [line for line in run if isinstance(line, TextLine)]
            blocks += _code(lines, highlights)
        else:
            blocks += [_block(each, highlights) for each in run]
    return blocks


def data(text: str, highlights: Sequence[Highlight] = ()) -> list[TextBlock]:
    """Indent a text if it is JSON, and otherwise show it as it is written."""
    if not is_json(shown := visible(text)):
        return source(text, highlights)
    return [("code", ("", _styled(joined_lines(indented_json(shown))[:-1], highlights)))]


def source(text: str, highlights: Sequence[Highlight] = ()) -> list[TextBlock]:
    return [("code", ("", _styled([literal(visible(text), 0, len(text))], highlights)))]


def _is_code(block: Rendered) -> bool:
    return isinstance(block, TextLine) and block.kind in ("code", "fence")


def _code(lines: Sequence[TextLine], highlights: Sequence[Highlight]) -> Iterator[TextBlock]:
    """Yield a box for each block, which takes the place of the frame that a terminal draws."""
    blocks: list[tuple[str, list[Segments]]] = []
    for line in lines:
        if line.kind == "code":
            blocks[-1][1].append(line.body)
        elif len(line.body) > 1:  # an opening fence has its frame, then its language
            blocks.append((text_of(line.body[1:]), []))
    for language, code in blocks:
        yield "code", (language, _styled(joined_lines(code)[:-1], highlights))


def _block(block: Rendered, highlights: Sequence[Highlight]) -> TextBlock:
    if isinstance(block, Grid):
        return "table", [
            [
                (alignment, _styled(cell, highlights))
                for alignment, cell in zip(block.alignments, row, strict=True)
            ]
            for row in block.rows
        ]
    if block.kind == "rule":
        return "rule", None
    if not (text_of(block.body) or block.margin):
        return "gap", None
    return "line", (text_of(block.margin), _styled(block.body, highlights))


def _styled(segments: Segments, highlights: Sequence[Highlight]) -> list[Styled]:
    for number, highlight in enumerate(highlights):
        segments = lit(segments, [highlight.span], f"{_EVIDENCE}{number}")
    styled = []
    for role, run in groupby(segments, key=lambda segment: segment.role):
        classes, *numbers = role.split(_EVIDENCE)
        over = [highlights[int(number)] for number in numbers]
        mark = "against" if any(each.missed for each in over) else "for" if over else ""
        criteria = "; ".join(dict.fromkeys(each.criterion for each in over))
        styled.append((text_of(run), classes.strip(), mark, criteria))
    return styled
