"""Finds where sentences end, and where nobody could be sure."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import zip_longest
from typing import Literal, NamedTuple

from rubricate.core.text import Span
from rubricate.grading.checks.passage import (
    ALNUM,
    DECORATION,
    PICTOGRAPH,
    AnswerLine,
    LineKind,
    Passage,
)

CLOSERS = "\"'”’»)]*_`」』）"
_MARKS = ".!?…؟।॥۔։።"
_WIDE_MARKS = "。！？"
_LOOK_BACK = 24  # characters; no abbreviation is longer

_STOP = re.compile(
    rf"(?<![{_MARKS}])(?P<marks>[{_MARKS}]++)(?P<closers>[{re.escape(CLOSERS)}]*+)"
    rf"[⁰¹²³⁴-⁹†*]*+(?:[ ]?[{PICTOGRAPH}]++|(?=\s|$))"
    rf"|[{_WIDE_MARKS}]++(?P<wide_closers>[{re.escape(CLOSERS)}]*+)"
    # An emoji may stand for a full stop, and so may one with a citation or no space after it.
    rf"|(?P<unclear>[{PICTOGRAPH}]++|(?<=[a-z]{{2}})[.!?](?=[\[(]|\d{{1,2}} |[A-Z][a-z])"
    r"|(?<!\S)[:;]-?[()DP](?!\S)|(?<=[ά-ώ])[;\u037e])"  # a typed face, or a Greek question mark
)
_ASIDE = re.compile(r"[(\[#@—–]|https?:")
_STARS = re.compile(r"\*++")
_NEXT_WORD = re.compile(r"[^\W_]{1,20}\.?")
_DOTTED = re.compile(r"[^\W\d_]|(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}")
_LIST_NUMBER = re.compile(r"\d{1,2}|[IVX]{2,4}")
# "Steps: 1. Mix" or "Score: 1. It lost", and German's "am 15. Mai"
_MAY_BE_AN_ORDINAL = re.compile(r"(?:: 1|\b(?:[aiAI]m|[dD](?:e[mnrs]|ie|as)|vom|zum) \d\d?)$")
ASKS = re.compile(
    r"\W*+(?:who|what|why|how|where|which|is|are|do|does|did|can|could|would|will|should)\b",
    re.IGNORECASE,
)
_SELDOM_ENDS = re.compile(r"Dr|Mrs?|Ms|Mx|Prof|Rev|Capt|Lt|Sgt|Mt|(?i:e\.g|i\.e|vs|cf|viz|approx)")
_SHORT_NAME = re.compile(r"[A-Z][a-z]{1,3}")
_MAY_END = re.compile(
    r"etc|al|inc|ltd|pty|co|corp|jr|sr|st|ave|blvd|rd|dept|univ|est|ft|oz|lbs?|min|hrs?|gen|gov|sen|rep"
    r"|col|cmdr|hon|fr|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|\d"
    r"|messrs|assoc|asst|atty|prov|natl|intl|inst|acad|amb|mme|mlle|sra|pres|supt|adm|maj|bros|esq|ed|eds|tel|ext|apt|misc|incl|esp|max|avg"
    r"|mon|tues?|wed|thur?s?|fri|calif|mass|fla|evtl|usw|inkl|env|ej|[b-df-hj-np-tv-xz]{2,5}",
    re.IGNORECASE,
)
_INTERJECTION = re.compile("Sure|Yes|No|Hi|Hello|Hey|Thanks|Sorry|Great|Wow|Absolutely|Certainly")
_OPENS_A_SENTENCE = re.compile(
    r"The|This|That|These|Those|There|Then|They|It|Its|He|She|We|You|An?|In|But|And|However"
    r"|What|Why|How|When|If|Our|His|Her|Their|Here|I|My|Your|Please|Let"
)


class _Stop(Enum):
    NONE = auto()
    DOUBTFUL = auto()
    SURE = auto()


class Fragment(NamedTuple):
    """Runs up to a place where a sentence ends or may end."""

    start: int
    end: int
    is_sure: bool


def ends_a_sentence(text: str) -> bool:
    ending = DECORATION.sub("", text[-_LOOK_BACK:]).rstrip().rstrip(CLOSERS)
    return ending.endswith(tuple(_MARKS + _WIDE_MARKS))


def sentences(passage: Passage, *, split_when_in_doubt: bool) -> list[Span]:
    found = fragments(passage)
    spans = []
    start = None
    for index, fragment in enumerate(found, 1):
        start = fragment.start if start is None else start
        if fragment.is_sure or split_when_in_doubt or index == len(found):
            spans.append((start, fragment.end))
            start = None
    return spans


def candidates(passage: Passage, number: int | Literal["last"]) -> Iterator[Span | None]:
    """Yield whatever may be the sentence of that number, and None if it may not exist."""
    found = fragments(passage)
    if number == "last":
        for index in reversed(range(len(found))):
            yield found[index].start, found[-1].end
            if index and found[index - 1].is_sure:
                return
        if not found:
            yield None
        return
    sure_before = 0
    for index, first in enumerate(found):
        if index >= number - 1:
            for last in range(index, len(found)):
                yield first.start, found[last].end
                if found[last].is_sure:
                    break
        sure_before += first.is_sure
        if sure_before >= number:
            return
    yield None


@lru_cache(maxsize=32)
def fragments(passage: Passage) -> tuple[Fragment, ...]:
    return tuple(fragment for run in _runs(passage) for fragment in _split(passage, *run))


def _runs(passage: Passage) -> Iterator[tuple[int, int, LineKind]]:
    """Yield a passage's lines, with those joined that were only wrapped."""
    plain = passage.plain
    lines = [line for line in passage.lines if ALNUM.search(plain, line.start, line.end)]
    start = None
    for line, following in zip_longest(lines, lines[1:]):
        start = line.start if start is None else start
        if following is None:
            yield start, passage.end, line.kind
        elif not _is_wrapped(plain, line, following):
            yield start, line.end, line.kind
            start = None


def _is_wrapped(plain: str, line: AnswerLine, following: AnswerLine) -> bool:
    if following.kind is not LineKind.PROSE or following.start > line.end + 1:
        return False
    text = plain[line.start : line.end].rstrip()
    return (
        line.kind in (LineKind.PROSE, LineKind.ITEM)
        and not ends_a_sentence(text)
        and plain[following.start : following.end].lstrip()[:1].islower()
    )


def _split(passage: Passage, start: int, end: int, kind: LineKind) -> Iterator[Fragment]:
    run = passage.plain[start:end].rstrip()
    is_prose = kind not in (LineKind.CODE, LineKind.TABLE)
    # Quotation marks around all of it are a wrapper, not speech within a sentence.
    has_speech = _quotation_marks(run.strip()[1:-1]) > 0
    position = len(run) - len(run.lstrip())
    quotation_marks = backticks = brackets = stars = scanned = 0
    last_word_end = len(run) - next(m.start() for m in ALNUM.finditer(run[::-1]))
    first_word = word = _NEXT_WORD.search(run)
    for stop in _STOP.finditer(run):
        if stop.end() >= last_word_end:
            break
        # Searching again only once past the last word found keeps a row of marks linear.
        if word and word.start() < stop.end():
            word = _NEXT_WORD.search(run, stop.end())
        if not (word and first_word) or first_word.start() > stop.start():
            continue
        quotation_marks += _quotation_marks(run[scanned : stop.end()])
        backticks += run.count("`", scanned, stop.end())
        brackets += run.count("(", scanned, stop.end()) - run.count(")", scanned, stop.end())
        brackets = max(brackets, 0)  # "1)" and ":)" close nothing
        stars += len(_STARS.findall(run, scanned, stop.end()))  # as around a title
        scanned = stop.end()
        certainty = _weigh(stop, first_word, word[0])
        if certainty is not _Stop.NONE:
            is_quoted = (has_speech and quotation_marks % 2 == 1) or backticks % 2 == 1
            is_enclosed = is_quoted or brackets > 0 or stars % 2 == 1
            is_sure = certainty is _Stop.SURE and is_prose and not is_enclosed
            yield Fragment(start + position, start + stop.end(), is_sure)
            position = word.start() - len(run[stop.end() : word.start()].lstrip())
            first_word = word
    ending = run[last_word_end:]
    is_stopped = any(mark in ending for mark in _MARKS + _WIDE_MARKS)
    # What trails a sentence unstopped may be a source, a hashtag or a signature.
    is_aside = _ASIDE.match(run, position) or len(run[position:].split()) < 4
    is_last = end >= passage.end and kind is LineKind.PROSE and not is_aside
    is_sure = is_prose and (is_stopped or is_last)
    yield Fragment(start + position, start + len(run), is_sure)


def _quotation_marks(text: str) -> int:
    return sum(map(text.count, '"“”'))


def _weigh(stop: re.Match[str], first_word: re.Match[str], next_word: str) -> _Stop:
    """Say whether a mark with more words after it on the line ends a sentence."""
    marks = stop["marks"]
    if stop["unclear"] or stop["wide_closers"]:
        return _Stop.DOUBTFUL
    if marks is None:
        return _Stop.SURE
    goes_on = next_word[0].islower() and not first_word[0][0].islower()
    if marks == ".":
        return _weigh_full_stop(stop, first_word, next_word, goes_on=goes_on)
    if marks.endswith((".", "…")):
        return _Stop.NONE if goes_on else _Stop.DOUBTFUL
    if stop["closers"].strip("*_"):
        # "Is it real?" she asked. "Is it real?" Mara asked.
        return _Stop.NONE if goes_on else _sure_if_a_sentence_opens(next_word)
    before = stop.string[max(0, stop.start() - _LOOK_BACK) : stop.start()].rpartition(" ")[2]
    may_be_in_a_name = stop[0] == "!" or (stop[0] == "?" and not ASKS.match(first_word[0]))
    is_a_name = before[:1].isupper() and not _INTERJECTION.fullmatch(before)
    if may_be_in_a_name and is_a_name and not goes_on:  # "Yahoo! Japan"
        return _sure_if_a_sentence_opens(next_word)
    return _Stop.DOUBTFUL if goes_on else _Stop.SURE


def _weigh_full_stop(
    stop: re.Match[str], first_word: re.Match[str], next_word: str, *, goes_on: bool
) -> _Stop:
    before = stop.string[max(0, stop.start() - _LOOK_BACK) : stop.start()]
    word = re.split(r"[\s—]", before)[-1].lstrip("\"'“‘([*_")
    opens_the_sentence = first_word.end() == stop.start() + 1
    if opens_the_sentence and _LIST_NUMBER.fullmatch(word):
        return _Stop.NONE
    if _SELDOM_ENDS.fullmatch(word):  # "Dr. Lee", but also "on Elm Dr. It is shut"
        return _Stop.DOUBTFUL if _OPENS_A_SENTENCE.fullmatch(next_word) else _Stop.NONE
    # No list of abbreviations is whole, and they gather before numbers: "pop. 5,000".
    is_listed = next_word.endswith(".") and stop.string.startswith(f" {next_word} ", stop.end())
    if _MAY_BE_AN_ORDINAL.search(before) or (next_word[0].isdigit() and not is_listed):
        return _Stop.DOUBTFUL
    if _MAY_END.fullmatch(word) or _DOTTED.fullmatch(word):
        return _Stop.NONE if goes_on else _sure_if_a_sentence_opens(next_word)
    if goes_on:
        return _Stop.DOUBTFUL
    # A short word with a capital may be one too: "Ste. Anne".
    return _sure_if_a_sentence_opens(next_word) if _SHORT_NAME.fullmatch(word) else _Stop.SURE


def _sure_if_a_sentence_opens(next_word: str) -> _Stop:
    return _Stop.SURE if _OPENS_A_SENTENCE.fullmatch(next_word) else _Stop.DOUBTFUL
