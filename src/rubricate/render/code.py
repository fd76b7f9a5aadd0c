"""Code with its colours, and JSON indented."""

import json
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from rubricate.render.segments import Segment, Segments, literal, split_lines

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_LONGEST_JSON = 60_000
"""Characters. JSON is indented all at once, so any longer is shown as it is."""
_LONGEST_LINE = 1000  # some lexers take quadratic time over one line
_DEEPEST_INDENT = 20
_STRING_LINE = re.compile(r'(?=.)(?:[^\\]++|\\[^n])*+(?:\\n(?:\\n)*+(?:"$)?)?', re.DOTALL)
_OPENS_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_PLAIN_KEY = re.compile(r'"\w+"')
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|\{\s*+\}|\[\s*+\]|[^\s"{}\[\],:]++|\S')
_ROLES = {
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "met",
    "Literal.Number": "warn",
    "Comment": "muted italic",
    "Name.Function": "accent",
    "Name.Class": "accent",
    "Name.Tag": "accent",
    "Name.Builtin": "code",
    "Generic.Inserted": "met",
    "Generic.Deleted": "miss",
    "Generic.Subheading": "accent",
}


def highlighted(code: str, language: str) -> list[Segments]:
    """Colour a block's lines. It is read whole, so a string or a comment may span several."""
    lexer = _lexer(language)
    plain = [literal(code, 0, len(code))]
    if lexer is None or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return split_lines(plain)
    segments, at = [], 0
    for _, kind, text in lexer.get_tokens_unprocessed(code + "\n"):
        segments.append(Segment(text, _role(str(kind)), at, at + len(text)))
        at += len(text)
    # A few lexers drop or reorder text, which would hide it.
    is_whole = "".join(segment.text for segment in segments) == code + "\n"
    return split_lines(segments)[:-1] if is_whole else split_lines(plain)


def is_json(text: str) -> bool:
    """Say whether the text is one object or array, short enough to indent."""
    if len(text) > _LONGEST_JSON or not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def indented_json(source: str) -> list[Segments]:
    """Indent valid JSON. Only the spacing changes: numbers and repeated keys stay as written."""
    lines: list[Segments] = [[]]
    depth = 0
    for token in _JSON_TOKEN.finditer(source):
        text = token[0]
        if text in ("}", "]"):
            depth -= 1
            lines.append([_indent(depth)])
        elif text == ":":
            lines[-1][-1] = lines[-1][-1]._replace(role="accent")
        role = "met" if text[0] == '"' else "muted" if text[0] in "{}[],:" else "warn"
        # A tool's arguments often hold a whole file, which is unreadable as one line.
        first, *rest = _STRING_LINE.finditer(source, *token.span())
        lines[-1].append(Segment(first[0], role, *first.span()))
        lines += [[_indent(depth + 1), Segment(line[0], role, *line.span())] for line in rest]
        if text in ("{", "["):
            depth += 1
        if text in ("{", "[", ","):
            lines.append([_indent(depth)])
        elif text == ":":
            lines[-1].append(Segment(" "))
    return lines


def compact_json(source: str) -> Segments:
    """Put JSON, or its start, on one row, without its outer braces or the quotes of its keys."""
    if not _OPENS_JSON.match(source):
        return [literal(source, 0, len(source))]
    tokens = [Segment(token[0], "", *token.span()) for token in _JSON_TOKEN.finditer(source)]
    if tokens[0].text == "{":
        tokens = tokens[1:-1] if is_json(source) else tokens[1:]
    segments: Segments = []
    for token in tokens:
        if token.text == ":" and segments and _PLAIN_KEY.fullmatch(segments[-1].text):
            segments[-1] = segments[-1].cut(1, len(segments[-1].text) - 1).with_role("muted")
        elif segments and segments[-1].text[-1] not in "{[ " and token.text not in "}],:":
            segments.append(Segment(" "))  # between the words of what is not JSON after all
        is_separator = token.text in (":", ",")
        segments += [token.with_role("muted"), Segment(" ")] if is_separator else [token]
    return segments


def _indent(depth: int) -> Segment:
    return Segment("  " * min(depth, _DEEPEST_INDENT))


@cache
def _role(token: str) -> str:
    return next((role for name, role in _ROLES.items() if token.startswith(f"Token.{name}")), "")


@lru_cache(maxsize=32)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language) if language else None
    except ClassNotFound:
        return None
