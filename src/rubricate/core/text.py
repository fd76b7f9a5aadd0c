"""Keep text from a model, a file or a server as text, and keep secrets out of it."""

import re

Span = tuple[int, int]
"""Start and end offsets into a text."""

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SYMBOLS: dict[int, str] = {
    **{code: chr(0x2400 + code) for code in range(0x20) if chr(code) not in "\n\t"},
    0x7F: "␡",
    **dict.fromkeys(range(0x80, 0xA0), "�"),
    **dict.fromkeys((0x2028, 0x2029), "␤"),
    # Direction overrides would reorder the app's own text on the same row.
    **dict.fromkeys((*range(0x202A, 0x202F), *range(0x2066, 0x206A)), "�"),
    **dict.fromkeys(range(0xD800, 0xE000), "�"),
}


def storable(text: str) -> str:
    """Replace lone surrogates, which JSON can carry and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("�", text)


def mended(text: str) -> str:
    """Join surrogate pairs that arrived in two chunks, and replace any half left alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def visible(text: str) -> str:
    """Show control characters as symbols. The length is kept, so offsets still hold."""
    return text.replace("\r\n", " \n").translate(_SYMBOLS)


def one_line(text: str, limit: int = 200) -> str:
    """Fold text onto one safe line of at most `limit` characters."""
    line = visible(" ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def fenced(text: str, language: str = "") -> str:
    """Make a Markdown code block that its own content cannot close."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun, such as "1 test" or "1,204 characters"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_score(score: float | None) -> str:
    return "–" if score is None else f"{round(score, 1):g}"


def percent_range(low: float, high: float) -> str:
    """Write two shares as a range, or as one if they round alike. Only all is 100, and none 0."""
    ends = (round(100 * s) if s in (0, 1) else min(max(round(100 * s), 1), 99) for s in (low, high))
    return f"{'–'.join(map(str, dict.fromkeys(ends)))}%"
