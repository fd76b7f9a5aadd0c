"""Reads one formula into terms. Each shown character keeps its place in the source."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from rubricate.render.maths.terms import (
    RELATIONS,
    SIMPLE,
    NotUnderstood,
    Shape,
    Term,
    add_script,
    as_one,
    bracketed,
    joined,
    trimmed,
)
from rubricate.render.segments import Segment, Segments, split_lines, text_of

_TOKEN = re.compile(
    r"\\(?:begin|end)\{[a-zA-Z*]+\}|\\\\(?:\[\d[\w.]*\])?|\\[a-zA-Z]+|\\.|\s+|.", re.S
)
_DEEPEST = 40
_SPACED = f"{RELATIONS}×÷·∪∩∧∨"

_OWN_SYMBOLS = {
    **{mark: mark for mark in "%$&#_{}"},
    **dict.fromkeys((",", ";", ":", " ", "\n", "quad", "qquad"), " "),
    **dict.fromkeys(("!", "displaystyle", "textstyle", "limits", "nolimits", "nonumber"), ""),
    "|": "‖",
    "ne": "≠",
    "lt": "<",
    "gt": ">",
    "neg": "¬",
    "land": "∧",
    "lor": "∨",
    "implies": "⟹",
    "iff": "⟺",
    "gets": "←",
    "degree": "°",
    "colon": ":",
    "bmod": " mod ",
    "triangle": "△",
    "bot": "⊥",
    "pounds": "£",
    "euro": "€",
    "checkmark": "✓",
    "diamond": "⋄",
    "prime": "′",
    "mid": " | ",
    "mod": " mod ",
    "lbrace": "{",
    "rbrace": "}",
    "lvert": "|",
    "rvert": "|",
    "vert": "|",
}
_FUNCTION = re.compile(
    r"(?:arc)?(?:sin|cos|tan|cot|sec|csc)h?|ln|log|lg|exp|max|min|sup|inf|lim|det|gcd|deg|dim|ker"
    r"|arg|Pr"
)
_SIZE = re.compile(r"left|right|middle|[bB]igg?[lrm]?")
_TEXT_ROLES = {"text": "", "textrm": "", "mbox": "", "textit": "italic", "textbf": "bold"}
_STYLES = {
    **dict.fromkeys(("mathrm", "mathit", "mathsf", "mathtt", "operatorname"), ""),
    **dict.fromkeys(("mathbf", "boldsymbol", "bm"), "bold"),
    "boxed": "boxed",
}
_ALPHABETS = {"mathbb": "DOUBLE-STRUCK", "mathcal": "SCRIPT"}
_ACCENTS = {
    **dict.fromkeys(("bar", "overline"), "\u0305"),
    "hat": "\u0302",
    "tilde": "\u0303",
    "vec": "\u20d7",
    "dot": "\u0307",
    "ddot": "\u0308",
}
_MATRICES = {"matrix": "[]", "bmatrix": "[]", "pmatrix": "()", "vmatrix": "||", "cases": "{}"}
_ALIGNED = re.compile(r"(?:align(?:ed)?|equation|gather(?:ed)?|split)\*?")


@cache
def _symbols() -> dict[str, str]:
    """Give the commands that stand for one character. pylatexenc's other rules lose meaning."""
    from pylatexenc.latex2text import get_default_latex_context_db

    specs = get_default_latex_context_db().iter_macro_specs()
    shown = {spec.macroname: spec.simplify_repl for spec in specs}
    return {
        name: symbol
        for name, symbol in shown.items()
        if isinstance(symbol, str) and len(symbol) == 1 and not symbol.isascii()
        if len(name) > 1 and not unicodedata.combining(symbol)
    } | _OWN_SYMBOLS


class FormulaReader:
    def __init__(self, source: str, start: int, end: int) -> None:
        found = _TOKEN.finditer(source, start, end)
        self._tokens = [Segment(token[0], "", *token.span()) for token in found][::-1]
        self._depth = 0
        self._separators = {"\\\\": "\n", "&": ""}

    def read(self) -> Segments:
        segments: Segments = []
        for line in split_lines(self._until(None)):
            if line := trimmed(line):
                segments += [Segment("\n"), *line] if segments else line
        return segments

    def _peek(self) -> str | None:
        return self._tokens[-1].text if self._tokens else None

    def _take(self, *, skip_space: bool = False) -> Segment:
        if not self._tokens:
            raise NotUnderstood
        token = self._tokens.pop()
        return self._take() if skip_space and token.text.isspace() else token

    def _until(self, closer: str | None) -> Segments:
        terms: list[Term] = []
        while self._peek() != closer:
            token = self._take()
            if token.text in ("^", "_"):
                add_script(terms, token, self._script())
            else:
                terms.append(self._term(token))
        if closer:
            self._take()
        return joined(terms)

    def _argument(self) -> Segments:
        token = self._take(skip_space=True)
        return trimmed(joined([self._term(token)]))

    def _term(self, token: Segment) -> Term:
        self._depth += 1
        if self._depth > _DEEPEST or token.text in ("}", "^", "_"):
            raise NotUnderstood
        text = token.text
        if text == "{":
            term = Term(self._until("}"), Shape.GROUP)
        elif text == "&" or text.startswith("\\\\"):
            term = Term([token._replace(text=self._separators[text[:2]])])
        elif text.startswith("\\begin{"):
            term = self._environment(token, text[7:-1])
        elif text.startswith("\\"):
            term = self._command(token, text[1:])
        else:
            term = Term([token._replace(text=" ") if text.isspace() or text == "~" else token])
        self._depth -= 1
        return term

    def _command(self, token: Segment, name: str) -> Term:
        if rule := _RULES.get(name):
            return rule(self, token)
        if _FUNCTION.fullmatch(name):
            return Term([token._replace(text=name)], Shape.FUNCTION)
        if _SIZE.fullmatch(name):
            bracket = self._take(skip_space=True)
            return Term([]) if bracket.text == "." else self._term(bracket)
        if (symbol := _symbols().get(name)) is None:
            raise NotUnderstood
        shown = [token._replace(text=symbol)]
        is_spaced = len(symbol) == 1 and symbol in _SPACED
        return Term([Segment(" "), *shown, Segment(" ")] if is_spaced else shown)

    def _script(self) -> Segments:
        is_bare_digit = (self._peek() or "").isdigit()
        script = self._argument()
        if is_bare_digit and (self._peek() or "").isdigit():
            raise NotUnderstood  # x^10 is x¹0 to TeX, and x¹⁰ to whoever wrote it
        return script

    def _environment(self, token: Segment, name: str) -> Term:
        closer = f"\\end{{{name}}}"
        if _ALIGNED.fullmatch(name):
            return Term(self._until(closer))
        if name not in _MATRICES:
            raise NotUnderstood
        outer, self._separators = self._separators, {"\\\\": "; ", "&": ", "}
        cells = trimmed(self._until(closer))
        self._separators = outer
        opening, closing = tuple(_MATRICES[name])
        return Term([token._replace(text=opening), *cells, Segment(closing)])

    def fraction(self, token: Segment) -> Term:
        above, below = as_one(self._argument()), as_one(self._argument())
        return Term([*above, Segment("/"), *below], Shape.FRACTION)

    def binomial(self, token: Segment) -> Term:
        both = [*self._argument(), Segment(", "), *self._argument()]
        return Term([token._replace(text="C"), *bracketed(both)])

    def root(self, token: Segment) -> Term:
        index = "2"
        if self._peek() == "[":
            self._take()
            index = text_of(self._until("]"))
        if index not in ("2", "3", "4"):
            raise NotUnderstood
        sign, under = token._replace(text="√∛∜"[int(index) - 2]), self._argument()
        is_bare = SIMPLE.fullmatch(text_of(under))
        return Term([sign, *(under if is_bare else bracketed(under))], Shape.OPEN_ENDED)

    def text(self, token: Segment) -> Term:
        if self._take(skip_space=True).text != "{":
            raise NotUnderstood
        words = []
        while (word := self._take()).text != "}":
            if word.text in ("{", "$"):
                raise NotUnderstood
            words += [word] if word.text in ("^", "_", "&") else self._term(word).segments
        role = _TEXT_ROLES[token.text[1:]]
        return Term([word.with_role(role) for word in words])

    def styled(self, token: Segment) -> Term:
        name = token.text[1:]
        segments = [segment.with_role(_STYLES[name]) for segment in self._argument()]
        if name == "operatorname":
            return Term(segments, Shape.FUNCTION)
        is_compound = re.search(r"[-+/]", text_of(segments)[1:]) and name == "boxed"
        return Term(segments, Shape.FRACTION if is_compound else Shape.GROUP)

    def alphabet(self, token: Segment) -> Term:
        letter = self._argument()
        name = f"{_ALPHABETS[token.text[1:]]} CAPITAL {text_of(letter)}"
        for known in (name, f"MATHEMATICAL {name}") if text_of(letter).isupper() else ():
            with suppress(KeyError):
                return Term([letter[0]._replace(text=unicodedata.lookup(known))])
        raise NotUnderstood

    def accent(self, token: Segment) -> Term:
        name, under = token.text[1:], self._argument()
        text = text_of(under)
        if not text.isalnum() or (len(text) > 1 and name != "overline"):
            raise NotUnderstood
        mark = _ACCENTS[name]
        return Term([part._replace(text=mark.join(part.text) + mark) for part in under])

    def aside(self, token: Segment) -> Term:
        word = [token._replace(text="mod ")] if token.text == "\\pmod" else []
        return Term([Segment(" "), *bracketed([*word, *self._argument()])])


_RULES: dict[str, Callable[[FormulaReader, Segment], Term]] = {
    **dict.fromkeys(("frac", "dfrac", "tfrac", "cfrac"), FormulaReader.fraction),
    **dict.fromkeys(("binom", "dbinom"), FormulaReader.binomial),
    **dict.fromkeys(("pmod", "tag"), FormulaReader.aside),
    **dict.fromkeys(_TEXT_ROLES, FormulaReader.text),
    **dict.fromkeys(_STYLES, FormulaReader.styled),
    **dict.fromkeys(_ALPHABETS, FormulaReader.alphabet),
    **dict.fromkeys(_ACCENTS, FormulaReader.accent),
    "sqrt": FormulaReader.root,
}
