"""Puts a formula's terms on one line, with brackets wherever the line would be ambiguous."""

import re
from enum import Enum, auto
from typing import NamedTuple

from rubricate.render.segments import Segment, Segments, text_of

_RAISED = dict(
    zip(
        "0123456789+-−=()abcdefghijklmnoprstuvwxyzT",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀ",
        strict=True,
    )
)
_LOWERED = dict(
    zip("0123456789+-−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
_RAISED_ALONE = {"∘": "°", "'": "′", "′": "′", "†": "†"}
RELATIONS = "=<>≤≥≠≈≡∼≃≅∝→←↔⇒⇐⇔⟹⟺⟶↦∈∉⊂⊆⊃⊇"
SIMPLE = re.compile(r"√?(?:\d[\d,]*(?:\.\d+)?|[∂d]?[^\W\d_]|∞)")
_SCRIPTS = "".join([*_RAISED.values(), *_LOWERED.values()])
_LOOSE_BEFORE = f"{RELATIONS}+-−±∓×·,;([{{|\n"
_LOOSE_AFTER = f"{RELATIONS}+-−±∓×·,;.)]}}|\n"


class NotUnderstood(Exception):
    pass


class Shape(Enum):
    """What a term needs of its neighbours."""

    PLAIN = auto()
    GROUP = auto()
    FRACTION = auto()
    FUNCTION = auto()
    OPEN_ENDED = auto()
    """Such as √2 or x_b, which a letter or digit straight after would seem to be part of."""


class Term(NamedTuple):
    segments: Segments
    shape: Shape = Shape.PLAIN


def _scripted(mark: Segment, script: Segments) -> Term:
    """Raise or lower what follows a ^ or an _, or else keep the mark."""
    text = text_of(script)
    if mark.text == "^" and text in _RAISED_ALONE:
        return Term([script[0]._replace(text=_RAISED_ALONE[text])])
    small = _RAISED if mark.text == "^" else _LOWERED
    # Small letters are hard to read, so a word stays at full size.
    if set(text) <= {*small, " "} and not re.search(r"[a-z]{3}|\w \w", text):
        table = str.maketrans(small | {" ": ""})
        return Term([part._replace(text=part.text.translate(table)) for part in script])
    if len(text) == 1:
        return Term([mark, *script], Shape.OPEN_ENDED)
    return Term([mark, *bracketed(script)])


def add_script(terms: list[Term], mark: Segment, written: Segments) -> None:
    script = _scripted(mark, written)
    while terms and text_of(terms[-1].segments).isspace():
        terms.pop()
    base, shape = terms.pop() if terms else Term([])
    text = text_of(base)
    is_compound = shape is Shape.GROUP and text and not text.isalpha() and not text.isdigit()
    is_raised = text.endswith(tuple(_RAISED.values())) and mark.text == "^"
    is_root = text.startswith(("√", "∛", "∜"))
    # A further script would seem to belong to the base's own, as the 2 of x^q₂ does.
    has_script = re.search(r"\^(?:.|\(.*\))$", text)
    if shape is Shape.FRACTION or is_compound or is_raised or is_root or has_script:
        base = bracketed(base)
    keeps_apart = shape is Shape.FUNCTION or text.startswith(("∑", "∏", "∫"))
    terms.append(Term([*base, *script.segments], Shape.FUNCTION if keeps_apart else script.shape))


def joined(terms: list[Term]) -> Segments:
    """Put terms in a row, with brackets or a space wherever one would run into the next."""
    terms = [term for term in terms if any(segment.text for segment in term.segments)]
    texts = [text_of(term.segments) for term in terms]
    row: Segments = []
    before = ""
    for index, (segments, shape) in enumerate(terms):
        following = texts[index + 1][0] if index + 1 < len(terms) else ""
        if shape is Shape.FRACTION:
            after = next((text.lstrip(" ")[0] for text in texts[index + 1 :] if text != " "), "")
            segments = _fraction_between(before, segments, after)
        elif shape in (Shape.FUNCTION, Shape.OPEN_ENDED) and following.isalnum():
            segments = [*segments, Segment(" ")]
        for segment in segments:
            if row and row[-1].text.endswith(" "):
                if segment.text in (", ", "; ") and row[-1].text == " ":
                    row.pop()
                segment = segment._replace(text=segment.text.lstrip(" "))
            if segment.text:
                row.append(segment)
        before = (before + text_of(segments)).rstrip(" ")[-2:]
    return row


def _fraction_between(before: str, fraction: Segments, after: str) -> Segments:
    text, last = text_of(fraction), before[-1:]
    if last.isdecimal() and re.fullmatch(r"\d+/\d+", text):
        if after not in _LOOSE_AFTER:
            raise NotUnderstood  # a mixed number before a letter, or a product
        return [Segment(" "), *fraction]  # a mixed number
    if after not in _LOOSE_AFTER:
        return bracketed(fraction)
    is_quotient = re.fullmatch(r"[^-+]*", re.sub(r"\(.*?\)", "", text)[1:])
    is_loose = last in _LOOSE_BEFORE and before not in ("/-", "÷-")
    is_alone = last in f"{RELATIONS}\n" and after in f"{RELATIONS}.,\n"
    return fraction if is_alone or (is_loose and is_quotient) else bracketed(fraction)


def as_one(segments: Segments) -> Segments:
    """Put a numerator or denominator in brackets unless it is one thing."""
    text = text_of(segments).rstrip(f"{_SCRIPTS}!")
    is_bracketed = re.fullmatch(r"\([^()]*\)", text)
    return segments if is_bracketed or SIMPLE.fullmatch(text) else bracketed(segments)


def bracketed(segments: Segments) -> Segments:
    return [Segment("("), *segments, Segment(")")]


def trimmed(segments: Segments) -> Segments:
    kept = [index for index, segment in enumerate(segments) if segment.text.strip()]
    return segments[kept[0] : kept[-1] + 1] if kept else []
