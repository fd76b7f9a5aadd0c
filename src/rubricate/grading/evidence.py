"""Finds a judge's quote in the answer that it claims to come from."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import lru_cache

from rubricate.core.messages import Excerpt, HasParts, Step, Text, ToolCall, step_text
from rubricate.core.readonly import readonly
from rubricate.core.text import Span
from rubricate.render.code import indented_json, is_json
from rubricate.render.maths import with_maths_converted
from rubricate.render.segments import Segments, joined_lines, sliced, source_span, text_of

_ELISION = re.compile(r"[\[(]?(?:…|\.(?: ?\.){2,})[\])]?")
_TOKEN = re.compile(
    r"""
      (?P<markup> ^[ \t]{0,12}[-+>][> ]{0,12}[ ] | \]\([^()\s]{1,500}\) )
    | (?P<sign> (?<![^\W_])(?<!\))[-−–](?=[*_`$€£]{0,3}\.?\d) )
    | (?P<number> 0x[\da-f]+
        | (?:(?<![\w.])\.)? \d++ (?:(?:[.,:/]|\{[.,]\})\d++)*+ (?:e[-+]?\d++)? [⁰¹²³⁴-⁹¼-¾]*+ )
    | (?P<minus> [-−–](?=[ ]?\d) )
    | (?P<text> [^\W\d_]++ | [^\s*_`~\#|\\\[\]"'“”‘’«»•│▎\-‐‑−–—\u00ad\u200b] )
    """,
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)
_TRAILING = " \n.,;:\"'”’"  # a quote cut short is often closed with a mark of its own
_DIGIT = re.compile(r"\d")
_NUMBER_REACH = 24
_NO_BRACES = str.maketrans("", "", "{}")  # LaTeX writes 10,000 as 10{,}000
_BETWEEN_STEPS = "\n\n"


def find_evidence(steps: Sequence[Step], quote: str) -> tuple[Excerpt, ...]:
    """Give an excerpt for each part of a quote between elisions, or none if it is not there.

    It may be of the source or of what is shown. Case, spacing, quotation marks and Markdown marks
    may differ. A number may not.
    """
    # The model's own words and calls come first, since it often repeats what a tool gave it.
    every = dict(enumerate(steps))
    own = {index: step for index, step in every.items() if isinstance(step, Text | ToolCall)}
    wordings = dict.fromkeys((quote, _without_call_marks(steps, quote)))
    for searched in (own, every) if len(own) < len(every) else (own,):
        for wording in wordings:
            if excerpts := _find_in_steps(searched, wording):
                return excerpts
    return ()


def find_in_turns(
    answers: Sequence[HasParts], quote: str, named: int | None
) -> tuple[int | None, tuple[Excerpt, ...]]:
    """Give the turn and the place of a quote, looking first in and near the turn that was named.

    If the quote is nowhere, that turn stands, provided that the conversation has it.
    """
    named = named if named is not None and named < len(answers) else None
    for turn in sorted(range(len(answers)), key=lambda turn: abs(turn - (named or 0))):
        if excerpts := find_evidence(answers[turn].steps, quote):
            return turn, excerpts
    return named, ()


def _without_call_marks(steps: Sequence[Step], quote: str) -> str:
    """Rewrite `refund({"id": 7})` as a call is searched: its name, then its arguments."""
    for name in {step.name for step in steps if isinstance(step, ToolCall)}:
        if call := re.search(rf"{re.escape(name)}\W{{0,3}}?[(:>]\s*(.*?)\)?\s*$", quote, re.S):
            return f"{name} {call[1]}"
    return quote


def _find_in_steps(steps: Mapping[int, Step], quote: str) -> tuple[Excerpt, ...]:
    pieces: list[str] = []
    places = []
    at = 0
    for index, step in steps.items():
        name, text = f"{step.name} " if isinstance(step, ToolCall) else "", step_text(step)
        places.append((index, at, at + len(name), len(text)))
        pieces += [name, text, _BETWEEN_STEPS]
        at += len(name) + len(text) + len(_BETWEEN_STEPS)
    return tuple(
        # A quote of a call's name alone points at the whole call.
        Excerpt(max(0, start - first), min(end - first, size) if end > first else size, index)
        for start, end in _find_in_pieces(tuple(pieces), quote)
        for index, name_start, first, size in places
        if start < first + size and end > name_start
    )


def _find_in_pieces(pieces: tuple[str, ...], quote: str) -> tuple[Span, ...]:
    """Find spans of the joined pieces. Each piece is shown by itself, as a step is."""
    if not (quote := quote.strip()):
        return ()
    if spans := _find_as_written("".join(pieces), quote):
        return spans
    shown = _as_shown(pieces)
    # A judge may also rewrite a formula halfway, with Unicode signs but a ^ for its powers.
    converted = (text_of(with_maths_converted(text)) for text in (quote, rf"\({quote}\)"))
    for wording in dict.fromkeys((quote, *converted)):
        if spans := _find_as_written(text_of(shown), wording):
            return tuple(filter(None, map(source_span, sliced(shown, spans))))
    return ()


@lru_cache(maxsize=2)
def _as_shown(pieces: tuple[str, ...]) -> Segments:
    """Lay out JSON and formulas. Markdown's marks stay, since finding a quote ignores them."""
    shown: Segments = []
    at = 0
    for piece in pieces:
        laid = joined_lines(indented_json(piece)) if is_json(piece) else with_maths_converted(piece)
        shown += (segment.moved(at) for segment in laid)
        at += len(piece)
    return shown


def _find_as_written(answer: str, quote: str) -> tuple[Span, ...]:
    start = answer.find(quote)
    end = start + len(quote)
    if start >= 0 and _is_clear_of_numbers(answer, start) and _is_clear_of_numbers(answer, end):
        return ((start, end),)
    folded = _folded_answer(answer)
    # The dots may be the answer's own, so the quote is first tried in one piece.
    return folded.find([quote]) or folded.find(
        [part.rstrip(_TRAILING) for part in _ELISION.split(quote)]
    )


def _is_clear_of_numbers(text: str, cut: int) -> bool:
    if cut in (0, len(text)) or text[cut - 1].isspace() or text[cut].isspace():
        return True
    return not _DIGIT.search(text, max(0, cut - _NUMBER_REACH), cut + _NUMBER_REACH)


@readonly
class _Folded:
    """Holds a text without what a quote may change, and the way back to its offsets."""

    text: str
    starts: list[int]
    sources: list[Span]

    def find(self, parts: list[str]) -> tuple[Span, ...]:
        spans = []
        position = 0
        for part in parts:
            needle = _fold(part).text
            if not needle:
                continue
            start = self.text.find(needle, position)
            if start < 0:
                return ()
            position = start + len(needle)
            spans.append((self._source(start)[0], self._source(position - 1)[1]))
        return tuple(spans)

    def _source(self, offset: int) -> Span:
        """Give the whole token that the character at `offset` came from."""
        return self.sources[bisect_right(self.starts, offset) - 1]


def _fold(text: str) -> _Folded:
    pieces, starts, sources = [], [], []
    length = 0
    sign_at = None
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        match token.lastgroup:
            case "markup":
                continue
            case "sign":
                sign_at = start
                continue
            case "number":
                # No token holds a space or a tab, so a number between them matches only whole.
                digits = token[0].lower().translate(_NO_BRACES)
                piece = f" {'' if sign_at is None else '-'}{digits}\t"
                start = start if sign_at is None else sign_at
                sign_at = None
            case "minus":
                piece = "-"
            case _:
                piece = token[0].casefold().replace("…", "...")
                start -= text.endswith("\\", 0, start)  # a command of LaTeX begins at its backslash
        pieces.append(piece)
        starts.append(length)
        sources.append((start, end))
        length += len(piece)
    return _Folded("".join(pieces), starts, sources)


# Every quote of a panel is looked up in the same answer.
_folded_answer = lru_cache(maxsize=4)(_fold)
