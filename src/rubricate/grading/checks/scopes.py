"""Applies a check to one part of an answer, or to each: a sentence, paragraph, line or item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Literal, NamedTuple

from rubricate.core.readonly import readonly
from rubricate.core.text import Span, counted
from rubricate.grading.checks import counts
from rubricate.grading.checks.base import CheckResult, PassageCheck, agreed, first_spans
from rubricate.grading.checks.passage import LineKind, Passage
from rubricate.grading.checks.sentences import candidates, ends_a_sentence, fragments, sentences
from rubricate.grading.checks.tallies import Unit

_MOST_CANDIDATES = 12


class AnswerScope(NamedTuple):
    unit: Unit
    which: int | Literal["last", "every"]

    def __str__(self) -> str:
        name = self.unit.name
        if self.which == "every":
            return f"every {name}"
        return f"the last {name}" if self.which == "last" else f"{name} {self.which}"


@readonly(slots=False)
class Scoped(PassageCheck):
    scope: AnswerScope
    check: PassageCheck

    @property
    def description(self) -> str:
        return f"{self.scope}: {self.check.description}"

    def measure(self, passage: Passage) -> CheckResult:
        unit, which = self.scope
        ways = dict.fromkeys(tuple(way) for way in _divisions(passage, unit) if way)
        if not ways:
            return CheckResult(None, f"it is unclear where its {unit.name}s are")
        if which == "every":
            return agreed(*(self._measure_each(passage, spans) for spans in ways))
        if unit is counts.SENTENCE:
            spans = list(islice(candidates(passage, which), _MOST_CANDIDATES + 1))
        else:
            index = -1 if which == "last" else which - 1
            spans = [next(iter(way[index:]), None) for way in ways]
        if len(spans) > _MOST_CANDIDATES:
            return CheckResult(None, f"it is unclear which is {self.scope}")
        return agreed(*(self._measure_one(passage, span) for span in spans))

    def _measure_one(self, passage: Passage, span: Span | None) -> CheckResult:
        if span is None:
            return CheckResult(False, f"{self.scope} is missing")
        return _named(str(self.scope), self.check.measure(passage.part(*span)), span)

    def _measure_each(self, passage: Passage, spans: Sequence[Span]) -> CheckResult:
        unit, doubt = self.scope.unit.name, None
        for number, span in enumerate(spans, 1):
            outcome = self.check.measure(passage.part(*span))
            if outcome.met is False:
                return _named(f"{unit} {number}", outcome, span)
            if outcome.met is None:
                doubt = doubt or _named(f"{unit} {number}", outcome, span)
        return doubt or CheckResult(True, f"{counted(len(spans), unit)}, and it holds in each")


def scoped(check: PassageCheck, scope: AnswerScope | None) -> PassageCheck:
    return check if scope is None else Scoped(scope, check)


def _named(name: str, outcome: CheckResult, span: Span) -> CheckResult:
    # A count reads "12 words"; every other measurement opens with its verb.
    verb = "has " if outcome.detail[0].isdigit() else ""
    spans = first_spans(outcome.spans or [span])
    return replace(outcome, detail=f"{name} {verb}{outcome.detail}", spans=spans)


def _divisions(passage: Passage, unit: Unit) -> Iterator[list[Span]]:
    """Yield each fair way to divide a passage into such parts, or none if that is unclear."""
    match unit:
        case counts.SENTENCE if not counts.lacks_sentence_marks(passage):
            yield sentences(passage, split_when_in_doubt=True)
            yield sentences(passage, split_when_in_doubt=False)
            yield [(each.start, each.end) for each in fragments(passage) if each.is_sure]
        case counts.PARAGRAPH:
            yield from _paragraphs(passage)
        case counts.LINE:
            lines = [line for line in passage.lines if not line.is_markup]
            yield [line.span for line in lines]
            yield [line.span for line in lines if not line.is_title]
            yield [line.span for line in lines if line.kind is LineKind.CODE]
        case counts.ITEM:
            yield from _items(passage)


def _paragraphs(passage: Passage) -> Iterator[list[Span]]:
    blocks = counts.paragraph_blocks(passage)
    prose = [[line for line in block if line.kind is LineKind.PROSE] for block in blocks]
    for way in (prose, blocks):
        yield [(block[0].start, block[-1].end) for block in way if block]
    lines = [line for block in prose for line in block]
    stopped = [line for line in lines if ends_a_sentence(passage.words_of(line))]
    # Some writers part their paragraphs with a single line break.
    if stopped == lines or all(len(block) < 2 for block in prose):
        yield [line.span for line in stopped]


def _items(passage: Passage) -> Iterator[list[Span]]:
    lines = passage.lines
    outer = counts.outer_items(lines)
    yield [line.span for line in outer]
    yield [line.span for line in lines if line.kind is LineKind.ITEM]
    heads = {item.start for item in outer}
    whole: list[Span] = []
    is_open = False
    for line in lines:
        if line.start in heads:
            whole.append(line.span)
            is_open = True
        elif is_open := is_open and (not line.after_blank or line.marker[:1].isspace()):
            whole[-1] = (whole[-1][0], line.end)
    yield whole
