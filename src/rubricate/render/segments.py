"""Shown text that remembers where it stands in the source, so that evidence can be lit in it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.cells import cell_len

from rubricate.core.text import Span
from rubricate.render.lines import TAB, Line, wrap


class Segment(NamedTuple):
    """Text with its roles and its span of the source. Decoration has an empty span."""

    text: str
    role: str = ""
    start: int = 0
    end: int = 0

    @property
    def is_literal(self) -> bool:
        """Say whether each character stands for one of the source, and not for all of it."""
        return len(self.text) == self.end - self.start

    def cut(self, first: int, last: int) -> "Segment":
        text = self.text[first:last]
        if self.is_literal:
            return Segment(text, self.role, self.start + first, self.start + first + len(text))
        return Segment(text, self.role, self.start, self.end)

    def moved(self, by: int) -> "Segment":
        return Segment(self.text, self.role, self.start + by, self.end + by)

    def with_role(self, role: str) -> "Segment":
        return Segment(self.text, f"{self.role} {role}".strip(), self.start, self.end)


Segments = list[Segment]


def literal(source: str, start: int, end: int, role: str = "") -> Segment:
    return Segment(source[start:end], role, start, end)


def text_of(segments: Iterable[Segment]) -> str:
    return "".join(segment.text for segment in segments)


def width_of(segments: Iterable[Segment]) -> int:
    return cell_len(text_of(segments).replace("\t", TAB))


def sliced(segments: Segments, spans: Iterable[Span]) -> Iterator[Segments]:
    """Yield the segments under each span of their joined text. The spans must be in order."""
    index = at = 0
    for start, end in spans:
        row = []
        while index < len(segments) and at < end:
            segment = segments[index]
            after = at + len(segment.text)
            if after > start and end > start:
                is_whole = start <= at and after <= end
                row.append(segment if is_whole else segment.cut(max(0, start - at), end - at))
            if after > end:
                break
            index, at = index + 1, after
        yield row


def split_lines(segments: Segments) -> list[Segments]:
    spans, start = [], 0
    for line in text_of(segments).split("\n"):
        spans.append((start, start + len(line)))
        start += len(line) + 1
    return list(sliced(segments, spans)) if len(spans) > 1 else [segments]


def joined_lines(lines: Iterable[Segments]) -> Segments:
    return [segment for line in lines for segment in (*line, Segment("\n"))]


def wrapped(segments: Segments, width: int) -> list[Segments]:
    return list(sliced(segments, wrap(text_of(segments), max(1, width))))


def lit(segments: Segments, spans: Sequence[Span], role: str) -> Segments:
    """Add a role to whatever came from those spans of the source."""
    result = []
    for segment in segments:
        start, end = segment.start, segment.end
        over = [(a, b) for a, b in spans if max(a, start) < min(b, end)]
        if not over:
            result.append(segment)
        elif not segment.is_literal:
            result.append(segment.with_role(role))
        else:
            edges = {start, end, *(edge for span in over for edge in span if start < edge < end)}
            for first, last in pairwise(sorted(edges)):
                part = segment.cut(first - start, last - start)
                is_lit = any(a <= first < b for a, b in over)
                result.append(part.with_role(role) if is_lit else part)
    return _lit_through_gaps(result, role)


def _lit_through_gaps(segments: Segments, role: str) -> Segments:
    """An added space, or a formula's added slash or bracket, is lit if both its neighbours are."""
    placed = [(n, segment) for n, segment in enumerate(segments) if segment.start < segment.end]
    for (first, before), (last, after) in pairwise(placed):
        if last > first + 1 and before.role.endswith(role) and after.role.endswith(role):
            between = segments[first + 1 : last]
            if text_of(between) == " " or all("maths" in part.role for part in between):
                segments[first + 1 : last] = [part.with_role(role) for part in between]
    return segments


def source_span(segments: Segments) -> Span | None:
    """Find the stretch of the source that the segments came from, unless all are decoration."""
    placed = [segment for segment in segments if segment.start < segment.end]
    if not placed:
        return None
    return min(segment.start for segment in placed), max(segment.end for segment in placed)


def as_line(segments: Segments, role: str = "") -> Line:
    """Make a line to draw, over a base role."""
    return [(text.replace("\t", TAB), f"{role} {own}") for text, own, _, _ in segments]
