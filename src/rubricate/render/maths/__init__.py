"""Finds the LaTeX in a text, and shows it as Unicode that means the same.

A formula with anything that is not understood stays as it was written, since a dropped command or
brace could change its meaning.
"""

import re
from collections.abc import Iterator

from rubricate.render.maths.reader import FormulaReader
from rubricate.render.maths.terms import NotUnderstood
from rubricate.render.segments import Segment, Segments, literal

FORMULA = re.compile(
    r"""
      (?<!\$)\$\$(?!\$) (?P<display>(?:[^$`\\]|\\.){1,4000}+) \$\$(?!\$)
    | \\\[ (?P<bracketed>(?:[^`\\]|\\[^\[\]]|(?<=\\\\)\[){1,4000}+) \\\]
    | \\\( (?P<inline>(?:[^`\\]|\\[^()]){1,2000}+) \\\)
    | (?<![$\\A-Za-z0-9])\$ (?P<dollars>(?:[^$`\\\n]|\\.){1,600}+) \$(?![$A-Za-z0-9])
    | (?P<environment>\\begin\{(?P<name>[a-zA-Z]++\*?)\}
        (?:(?!\\(?:begin|end)\{(?P=name)\})[^`]){1,4000}+ \\end\{(?P=name)\})
    """,
    re.VERBOSE | re.DOTALL,
)
_PROSE = re.compile(r"(?<![\\\w{])[A-Za-z]{2,}\s|\s[A-Za-z]{2,}|\*\*")


def is_maths(formula: re.Match[str]) -> bool:
    """Say whether a match of FORMULA is not money, a shell variable or an escaped bracket."""
    kind = str(formula.lastgroup)
    body = formula[kind]
    if kind == "inline" or re.search(r"\\[a-zA-Z]", body):
        return True
    if kind == "dollars" and (body != body.strip() or body[-1] in "/-–(,:"):
        return False
    if re.search(r"[=^]|_\{", body):
        return True
    if kind == "bracketed":
        return "\n" in body or re.search(r"[+*/<>]", body) is not None
    return not _PROSE.search(body)


def converted(formula: re.Match[str]) -> Segments:
    """Give a formula as it is shown: Unicode, or else its source."""
    source = formula.string
    try:
        segments = FormulaReader(source, *formula.span(str(formula.lastgroup))).read()
    except NotUnderstood:
        segments = []
    return segments or [literal(source, *formula.span())]


def with_maths_converted(source: str) -> Iterator[Segment]:
    """Give a text with its formulas as they are shown, and the rest as it is."""
    position = 0
    for formula in filter(is_maths, FORMULA.finditer(source)):
        yield literal(source, position, formula.start())
        yield from converted(formula)
        position = formula.end()
    yield literal(source, position, len(source))
