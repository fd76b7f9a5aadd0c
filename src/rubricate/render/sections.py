"""A section is a text and the way to show it. This gives its rows, and finds text in it."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from rubricate.core.readonly import readonly
from rubricate.core.text import Span, visible
from rubricate.render.code import compact_json, highlighted, indented_json, is_json
from rubricate.render.inline import inline
from rubricate.render.layout import fitted, wrapped_code
from rubricate.render.lines import Piece, wrap
from rubricate.render.markdown import render_markdown, shown_text
from rubricate.render.segments import (
    Segment,
    Segments,
    joined_lines,
    lit,
    literal,
    sliced,
    source_span,
    split_lines,
    text_of,
    width_of,
    wrapped,
)

MARKDOWN = "markdown"
SOURCE = "markdown source"
"""Markdown in its colours, with every mark kept."""
DATA = "data"
"""Indented if it is JSON, and otherwise plain."""
JSON = "indented JSON"
REST_OF_LINE = "rest of a line"
"""Markdown that goes on from the middle of a line, and so opens no block."""

_MOST_RENDERED_AT_ONCE = 30_000
"""Characters. Past this, text is searched and copied as its source."""
_MOST_MATCHES = 500
_ON_ONE_LINE = str.maketrans("\n\t", "↵ ")
_UNLIMITED = 1_000_000


@readonly
class Section:
    text: str
    role: str = ""
    syntax: str | None = None
    """MARKDOWN, SOURCE, DATA, a language such as "diff", or None to leave it plain."""
    label: tuple[Piece, ...] = ()
    """With a label, the section is one row: the label, then as much of the text as fits."""
    wraps: bool = False
    """Whether a labelled section goes on to more rows, to show all of its text."""
    key: Hashable = None
    """What the section is of, by which it is found again when others come and go."""


def heading(text: str, role: str = "accent bold") -> Section:
    return Section(text, role)


@lru_cache(maxsize=256)
def text_rows(text: str, syntax: str | None, width: int) -> Sequence[Segments]:
    if syntax == MARKDOWN:
        return fitted(render_markdown(text), width)
    if syntax == JSON:
        return [row for line in indented_json(text) for row in wrapped_code(line, width)]
    if syntax == SOURCE:
        lines = split_lines(_coloured_source(text))
    elif syntax == REST_OF_LINE:
        lines = split_lines(inline(text, 0, len(text)))
    elif syntax is None:
        lines = split_lines([literal(text, 0, len(text))])
    else:
        return [row for line in highlighted(text, syntax) for row in wrapped_code(line, width)]
    return [row for line in lines for row in wrapped(line, width)]


def _coloured_source(text: str) -> Segments:
    """Give every character the role that rendering gives it. Marks are muted."""
    segments, at = [], 0
    for _, role, start, end in shown_text(text):
        if at <= start < end:
            segments += [literal(text, at, start, "muted"), literal(text, start, end, role)]
            at = end
    return [*segments, literal(text, at, len(text), "muted")]


def labelled_rows(section: Section, width: int) -> list[Segments]:
    label = [Segment(visible(text).replace("\n", " "), role) for text, role in section.label]
    text = visible(section.text if section.wraps else section.text[: 4 * width])
    body = compact_json(text) if section.syntax == DATA else [literal(text, 0, len(text))]
    row = [*label, *(part._replace(text=part.text.translate(_ON_ONE_LINE)) for part in body)]
    if section.wraps:
        indent = Segment(" " * min(width_of(label[:2]), width // 3))
        _, end = next(wrap(text_of(row), width))
        rest = wrap(text_of(row), width - len(indent.text), end) if end < len(text_of(row)) else ()
        first, *others = sliced(row, [(0, end), *rest])
        return [first, *([indent, *other] for other in others)]
    if width_of(row) <= width and len(text) == len(section.text):
        return [row]
    size = next(wrap(text_of(row).replace(" ", "_"), width - 1))[1]
    return [[*next(sliced(row, [(0, size)])), Segment("…", "muted")]]


def matches(sections: Iterable[Section], sought: str) -> Iterator[tuple[Section, Span]]:
    """Find where some text stands, in any case, whether in the source or as it is shown."""
    pattern = re.compile(re.escape(sought), re.IGNORECASE)
    words = re.findall("[a-z]{3,}", sought.lower())
    room = _MOST_RENDERED_AT_ONCE

    def found_in(text: str) -> Iterator[Span]:
        return (found.span() for found in islice(pattern.finditer(text), _MOST_MATCHES))

    for section in sections:
        spans = {end: (start, end) for start, end in found_in(section.text)}
        # Rendering adds no words, so most sections need not be rendered to be ruled out.
        if len(section.text) <= room and all(word in section.text.lower() for word in words):
            room -= len(section.text)
            shown = _shown_unlike_source(section)
            for span in filter(None, map(source_span, sliced(shown, found_in(text_of(shown))))):
                spans.setdefault(span[1], span)
        yield from ((section, span) for span in sorted(spans.values()))


def _shown_unlike_source(section: Section) -> Segments:
    if section.syntax in (MARKDOWN, DATA) and is_json(section.text):
        return [*compact_json(section.text), *joined_lines(indented_json(section.text))]
    return shown_text(visible(section.text)) if section.syntax == MARKDOWN else []


def shown_between(section: Section, start: int, end: int) -> str:
    """Give a stretch of a section as it is shown, without its wrapping or the frame around code."""
    if section.syntax != MARKDOWN or len(section.text) > _MOST_RENDERED_AT_ONCE:
        label = "" if start else "".join(text for text, _ in section.label)
        return visible(label + section.text[start:end])
    rows = text_rows(visible(section.text), JSON if is_json(section.text) else MARKDOWN, _UNLIMITED)
    shown = lit(joined_lines(rows), [(start, end)], "kept")
    kept = [index for index, part in enumerate(shown) if part.role.endswith("kept")]
    between = shown[kept[0] : kept[-1] + 1] if kept else []
    return text_of(part for part in between if "frame" not in part.role)
