"""Counts what an answer has besides words: emoji, digits, marks, links, headings and tables."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rubricate.core.text import Span
from rubricate.grading.checks.passage import MATHS, URL, LineKind, Passage, blanked
from rubricate.grading.checks.tallies import CountRange, Unit

_CODE_OR_LINK = (
    rf"`[^`\n]{{1,300}}+`|{URL.pattern}|{MATHS.pattern}|&#?\w{{2,8}};|</?\w++(?: [^<>]++)?>"
)
_NOT_PROSE = re.compile(_CODE_OR_LINK)
_NOT_PUNCTUATION = re.compile(
    rf"{_CODE_OR_LINK}|(?<=\d)[,.:](?=\d)|!=|!\[|\[!|(?<!\S)[:;]-?[()DP](?!\w)|(?<=\w)\.(?=\w)"
    r"|(?<=[\d ])-(?=\d)|(?<=\d)!(?= [a-z=])|\.{3}"
    r"|(?<!\S):[a-z_]{2,30}+:|(?m:^ *+[a-z]\))"
    r"|(?<=\]):|\[[ x]\]|\[[^\[\]\n]{1,200}+\](?=    )"
    r"|(?<= )[:-](?= )|(?<!\S)--?(?=\w)|:(?=\\)|(?<=\b[nkx])!|(?<=\w)\(\)"
    # Inches and feet, and single quotation marks, which look like apostrophes.
    r"""|(?<=\d)["'](?= [a-z]|\d)|(?<!\w)['‘][^'’\n]{1,200}+['’](?!\w)(?<![,.!?].)"""
)


def _in_prose(passage: Passage, pattern: re.Pattern[str], aside: re.Pattern[str]) -> list[Span]:
    """List the matches that are in neither code, markup nor what `aside` matches."""
    text = blanked(aside, passage.plain[passage.start : passage.end])
    return [
        (passage.start + match.start(), passage.start + match.end())
        for line in passage.lines
        if line.kind is not LineKind.CODE
        # Indented prose may be code too.
        if not (line.kind is LineKind.PROSE and line.marker.startswith(("    ", "\t")))
        for match in pattern.finditer(text, line.start - passage.start, line.end - passage.start)
    ]


def _matching(name: str, sure: str, doubtful: str, aside: re.Pattern[str] = _NOT_PROSE) -> Unit:
    """Count `sure` in prose. Anywhere else it may count, and so may `doubtful`."""
    surely, perhaps = re.compile(sure), re.compile(f"{sure}|{doubtful}" if doubtful else sure)

    def tally(passage: Passage) -> CountRange:
        anywhere = CountRange.of(match.span() for match in passage.find_raw(perhaps))
        found = CountRange.of(_in_prose(passage, surely, aside) if anywhere.high else ())
        return CountRange(found.low, max(found.low, anywhere.high), found.spans or anywhere.spans)

    return Unit(name, tally)


_SAME_MARK = {
    "!": "！",
    "?": "？؟",
    ",": "，",
    ";": "；",
    ":": "：",
    '"': "“”",
    "'": "’",
    ".": "。",
}
_LIKE_MARK = {"—": "–|--| - ", "-": "[–—]", ",": "[、،]", "!": "[¡‼❗❕⁉]", '"': "[«»„‘]|(?<!\\w)'"}


def mark(marks: str) -> Unit:
    """Make a unit that counts any of these punctuation marks."""
    same = re.escape("".join(each + _SAME_MARK.get(each, "") for each in marks))
    alike = "|".join(_LIKE_MARK[each] for each in marks if each in _LIKE_MARK)
    name = " or ".join(f'"{each}"' for each in marks)
    return _matching(f"{name} mark", f"[{same}]", alike, _NOT_PUNCTUATION)


def _emoji(passage: Passage) -> CountRange:
    faces = [face.span() for face in passage.find(_TYPED_FACE)]
    if passage.text.isascii():
        return CountRange.of((), faces)
    import regex  # `re` knows neither emoji nor how they join

    pattern = r"(?=[\p{Extended_Pictographic}\p{RI}]|[\d#*]\ufe0f?\u20e3)(?![©®™](?!\ufe0f))\X"
    found = list(regex.finditer(pattern, passage.answer, pos=passage.start, endpos=passage.end))
    is_emoji = regex.compile(r"\p{Emoji_Presentation}|\ufe0f").search
    sure = [each.span() for each in found if is_emoji(each[0])]
    doubtful = [each.span() for each in found if not is_emoji(each[0])]
    return CountRange.of(sure, doubtful + faces)


_TYPED_FACE = re.compile(r"(?<!\S)(?:[:;]-?[()DP]|<3|:[a-z_]{2,30}+:)(?!\w)|[★☆✓✗♡♪]")
_BARE_ADDRESS = re.compile(r"(?<![\w.-])[\w-]{2,63}+(?:\.[a-z]{2,12}+)++(?!\w)|\]\(|<a |://|\w@\w")
_OTHER_CODE_BLOCK = re.compile(r"```|<pre\b|\n\n(?: {4}|\t)")
_OTHER_TABLE = re.compile(r"\||\t|[│┃]|\S {2,}+\S|<table|\\begin\{tab")


def _links(passage: Passage) -> CountRange:
    sure = [link.span() for link in passage.find_raw(URL)]
    rest = blanked(URL, passage.text).replace("]( ", "   ")
    distinct = len({passage.answer[start:end] for start, end in sure})
    found = CountRange.of(sure)
    return found._replace(low=distinct, high=found.high + len(_BARE_ADDRESS.findall(rest)))


def _headings(passage: Passage) -> CountRange:
    sure = [line for line in passage.lines if line.kind is LineKind.HEADING]
    found = CountRange.of((line.span for line in sure), _may_be_headings(passage))
    # A title, or the headings of one level, may be counted apart from the rest.
    levels = [line.marker.count("#") for line in sure]
    return found._replace(low=min(map(levels.count, set(levels)), default=0))


def _may_be_headings(passage: Passage) -> Iterator[Span]:
    for line, following in pairwise(passage.lines):
        text = passage.words_of(line)
        is_underlined = following.kind is LineKind.RULE and not following.after_blank
        is_short = len(text.split()) <= 8 and not text.endswith((".", ",", "!"))
        opens_a_block = line.after_blank and (line.kind is not LineKind.ITEM or line.is_numbered)
        opens_in_bold = text.startswith(("**", "__", "<h", "#"))
        if line.kind is LineKind.LABEL or (
            line.kind in (LineKind.PROSE, LineKind.ITEM, LineKind.CODE)
            and (opens_in_bold or is_underlined or (is_short and opens_a_block))
        ):
            yield line.span


def _tables(passage: Passage) -> CountRange:
    lines = passage.lines
    sure = [line for line in lines if line.kind is LineKind.TABLE and line.is_markup]
    others = [passage.answer[a:b].strip() for a, b, kind, *_ in lines if kind is not LineKind.TABLE]
    in_columns = sum(
        _OTHER_TABLE.search(text) is not None or ("," in text and text[-1] not in ".!?")
        for text in others
    )
    is_informal = not sure and any(line.kind is LineKind.TABLE for line in lines)
    may = in_columns > 1 or is_informal or "<table" in passage.text
    return CountRange(len(sure), len(sure) + may)


def _code_blocks(passage: Passage) -> CountRange:
    blocks = [b for b in passage.code_blocks if passage.start <= b.fence_start < passage.end]
    found = CountRange.of((block.start, block.end) for block in blocks)
    is_informal = not blocks and any(passage.find_raw(_OTHER_CODE_BLOCK))
    return found._replace(high=found.high + is_informal)


EMOJI = Unit("emoji", _emoji)
DIGIT = _matching("digit", r"\d", "[¹²³⁰-₉¼-¾]")
CAPITAL = _matching("capital letter", "(?<![:;])[A-ZÀ-ÖØ-ÞΑ-ΩЀ-Я]", "[A-ZĀ-ɏḀ-ỿ]")
LOWERCASE = _matching("lowercase letter", r"(?<!\d)[a-zà-öø-ÿα-ωа-џ]", "[a-zĀ-ɏḀ-ỿ]")
LINK = Unit("link", _links)
HEADING = Unit("heading", _headings)
TABLE = Unit("table", _tables)
CODE_BLOCK = Unit("code block", _code_blocks)
