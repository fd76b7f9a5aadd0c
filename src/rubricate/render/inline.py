"""The marks within a line of Markdown: emphasis, code and maths."""

import re
from functools import cache
from typing import TYPE_CHECKING

from rubricate.core.markdown import new_parser
from rubricate.render.maths import FORMULA, converted, is_maths
from rubricate.render.segments import Segment, Segments, literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline

_KEPT = re.compile(
    r"""
      (?P<muted> (?<=\])\([^()\s]{1,2000}+\) | <!--.{0,2000}?--> | </?[a-zA-Z][^<>\n`]{0,500}+> )
    | \]
    | ://[^\s<>)\]`*|]++
    | (?<=[A-Za-z0-9)\]]) (?: \*(?=[A-Za-z0-9(\[]) | \*\*(?=[A-Za-z0-9]) )   # 2*3*4
    | __[a-z][a-z_]*?__                                                    # __init__
    | (?:\\[(\[]|\$\$(?=\s*+\\)) (?:(?!\\[)\]])[^\n])*+                      # unclosed maths
    | \\\\
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\[*_`|$#]")
_EMPHASIS = {"em": "italic", "strong": "bold", "s": "strike"}


@cache
def _parser() -> "MarkdownIt":
    parser = new_parser("backticks", "emphasis", "strikethrough")
    parser.inline.ruler.after("text", "maths_and_kept", _maths_or_kept)
    return parser


def inline(source: str, start: int, end: int, role: str = "") -> Segments:
    """Render a stretch of text with its emphasis, code and maths."""
    text = source[start:end]
    tokens = _parser().inline.parse(text, _parser(), {}, [])
    segments: Segments = []
    roles, at = [role], 0
    for token in tokens:
        size = len(token.content)
        if token.nesting:
            size = len(token.markup)
            roles = [*roles, _EMPHASIS[token.tag]] if token.nesting > 0 else roles[:-1]
            # Not every terminal strikes text through, so those marks stay.
            found = [literal(text, at, at + size, "muted")] if token.tag == "s" else []
        elif token.type == "code_inline":
            fence = len(token.markup)
            closer = re.compile(f"(?<!`){token.markup}(?!`)").search(text, at + fence)
            size = (closer.end() if closer else len(text)) - at
            found = [literal(text, at + fence, at + size - fence, "code")]
        else:
            found = token.meta.get("segments") or [literal(text, at, at + size)]
        segments += [_under(" ".join(roles), part).moved(start) for part in found if part.text]
        at += size
    return segments


def _under(role: str, segment: Segment) -> Segment:
    return segment._replace(role=f"{role} {segment.role}".strip())


def _maths_or_kept(state: "StateInline", silent: bool) -> bool:
    """As a markdown-it rule, take maths, and text whose * and _ are not emphasis."""
    source, at = state.src, state.pos
    if (found := FORMULA.match(source, at)) and is_maths(found):
        segments = [segment.with_role("maths") for segment in converted(found)]
    elif found := _ESCAPE.match(source, at):
        segments = [Segment(found[0][1], "", *found.span())]
    elif found := _KEPT.match(source, at):
        segments = [literal(source, *found.span(), found.lastgroup or "")]
        if found[0] == "]" and (target := _KEPT.match(source, at + 1)) and target["muted"]:
            segments.append(literal(source, *target.span(), "muted"))
    else:
        return False
    state.pos = max(found.end(), segments[-1].end)
    if not silent:
        token = state.push("rendered", "", 0)
        token.content, token.meta = source[at : state.pos], {"segments": segments}
    return True
