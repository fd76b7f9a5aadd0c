"""Checks the words that an answer must have or lack, and their inflections."""

import re
from dataclasses import field
from functools import cache, lru_cache
from unicodedata import normalize

from rubricate.core.readonly import readonly
from rubricate.core.text import Span
from rubricate.grading.checks.base import CheckResult, PassageCheck, first_spans, quoted
from rubricate.grading.checks.counts import UNSPACED
from rubricate.grading.checks.passage import Passage
from rubricate.grading.checks.tallies import Bounds, CountRange

_LETTER = rf"[^\W_{UNSPACED}]"
_IRREGULAR = (
    "be am is are was were been|have has had|do does did done|go went gone|say said|make made"
    "|run ran|see saw seen|take took taken|give gave given|come came|know knew known|get got"
    "|think thought|find found|tell told|feel felt|write wrote written|speak spoke spoken"
    "|eat ate eaten|fly flew flown|sing sang sung|grow grew grown|fall fell fallen|buy bought"
    "|teach taught|learn learnt|dream dreamt|child children|man men|woman women|person people"
    "|mouse mice|foot feet|tooth teeth|goose geese|good better best|bad worse worst"
)
_SHORTEST_SURE_STEM = 8  # letters; "new", "good" and "custom" have plurals that mean other things
_LONGEST_ACRONYM = 4
_VARIANTS = (
    ("lour", "lor"),
    ("vour", "vor"),
    ("nour", "nor"),
    ("mour", "mor"),
    ("bour", "bor"),
    ("ise", "ize"),
    ("isation", "ization"),
    ("tre", "ter"),
    ("can't", "cannot"),
    ("n't", " not"),
    ("'m", " am"),
    ("'re", " are"),
    ("t's", "t is"),
)


@readonly
class Uses:
    exact: list[Span] = field(default_factory=list)
    inflected: list[Span] = field(default_factory=list)
    """These are plainly the same word: "leaves", "leaf's"."""
    related: list[Span] = field(default_factory=list)
    """These may be the same word: "planted", "can't", "ran". But "wicked" is not "wick"."""

    @property
    def all(self) -> list[Span]:
        return self.exact + self.inflected + self.related


def _uses(passage: Passage, term: str, *, as_spelt: bool = False) -> Uses:
    """With `as_spelt`, another case or ending may make another word: "IT" and "it", "news"."""
    found = Uses()
    for match in passage.find(_pattern(term)):
        form = str(match.lastgroup)
        if as_spelt and (_is_in_a_compound(match) or not _is_as_spelt(match, term)):
            form = "related"
        getattr(found, form).append(match.span())
    if not found.exact:
        raw = [m.span() for m in passage.find_raw(_pattern(term)) if m.lastgroup == "exact"]
        # A term may itself look like markup. A plain word may hide in a link's target.
        if term.replace(" ", "").isalpha() or found.related:
            found.related.extend(raw[len(found.related) :])
        else:
            found.exact.extend(raw)
    # The term may be joined to other text, as in "Alice123" or "KeyError".
    if term.isalpha() and not found.all:
        joined = re.compile(rf"(?:(?<![a-zA-Z])|(?=[A-Z]))(?i:{term})(?![a-z])")
        found.related.extend(m.span() for m in passage.find(joined) if _is_joined(m))
    return found


def _is_joined(match: re.Match[str]) -> bool:
    around = match.string[max(0, match.start() - 1) : match.end() + 1]
    return any(map(str.isdigit, around)) or (around.isascii() and not around.isupper())


def _is_in_a_compound(match: re.Match[str]) -> bool:
    """Say whether it is joined, like "art" in "state-of-the-art" or "art.org", or "C" in "C++"."""
    start, end = match.span()
    sides = (match.string[max(0, start - 2) : start][::-1], match.string[end : end + 2])
    is_joined = any(side[1:].isalpha() and side[0] in "-_.@" for side in sides)
    return is_joined or sides[1].startswith(("++", "#"))


def _is_as_spelt(match: re.Match[str], term: str) -> bool:
    used = match[0].replace("’", "'")
    if match.lastgroup == "inflected" and len(term) < _SHORTEST_SURE_STEM and "'" not in used:
        return False
    if " " in term and not term.istitle() and not term.isupper():
        used, term = used[0].lower() + used[1:], term[0].lower() + term[1:]
    if term.islower():
        before = match.string[max(0, match.start() - 2) : match.start()]
        is_a_name = used.istitle() and before[:1].islower() and before.endswith(" ")  # "Polish"
        return not (is_a_name or (used.isupper() and len(used) <= _LONGEST_ACRONYM))
    return all(a == b for a, b in zip(used, term, strict=False) if a.lower() == b.lower())


def _has_stem(passage: Passage, term: str) -> bool:
    """Look for the term without its own ending: "leaf" is no use of "leafs", but it is close."""
    stem = re.sub(r"(?<=\w{3})(?:ies|es|s|ed|ing)$", "", term)
    roots = (stem, stem + "e", stem + "y", stem[:-1]) if stem != term else ()
    return any(found.exact or found.inflected for found in (_uses(passage, root) for root in roots))


@lru_cache(maxsize=512)
def _pattern(term: str) -> re.Pattern[str]:
    term = " ".join(term.split())
    before = f"(?<!{_LETTER})" if re.match(_LETTER, term[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, term[-1]) else ""
    if term[0].isdigit():
        before += r"(?<!\d[.,])"
    if term[-1].isdigit():
        after += r"(?![.,]\d)"
    exact = _spelled(term)
    inflected, related = _forms(term.lower()) if term[-1].isalpha() else ([], [])
    loose = _loosely(term)
    groups = {
        "exact": [rf"{exact}(?!['’]{_LETTER})"],
        "inflected": [rf"{exact}['’]s", *map(_spelled, inflected)],
        "related": [rf"{exact}['’]{_LETTER}+", *map(_spelled, related + _recast(term)), loose],
    }
    choices = "|".join(f"(?P<{name}>{'|'.join(forms)})" for name, forms in groups.items())
    return re.compile(f"{before}(?:{choices}){after}", re.IGNORECASE)


def _loosely(term: str) -> str:
    """Make a pattern that allows for other accents and spacing, and for foreign endings."""
    letters = "".join(c for c in normalize("NFD", term.lower()) if not "\u0300" <= c <= "\u036f")
    if term.isalpha() and not letters.isascii():
        root = term[:-1] if len(term) > _LONGEST_ACRONYM else term
        return rf"{root}\w{{0,4}}"
    return "".join(r"[\W_]{0,3}" if c in " -" else _with_any_accent(c) for c in letters)


@cache
def _with_any_accent(letter: str) -> str:
    accented = (c for c in map(chr, range(0xE0, 0x180)) if normalize("NFD", c)[0] == letter)
    return f"[{re.escape(letter)}{''.join(accented)}]"


def _recast(term: str) -> list[str]:
    """Spell out or make the term's contractions, and swap UK and US spelling."""
    term = term.lower().replace("’", "'")
    pairs = (*_VARIANTS, *(pair[::-1] for pair in _VARIANTS))
    return [term.replace(one, other) for one, other in pairs if one in term]


def _spelled(term: str) -> str:
    """Make a pattern that allows for curly apostrophes, and for emphasis between words."""
    words = (re.sub("['’]", "['’]", re.escape(word)) for word in term.split())
    return r"[*_]{0,3}\s++[*_]{0,3}".join(words)


def _forms(word: str) -> tuple[list[str], list[str]]:
    """Give a word's inflections, and then the forms that may be another word."""
    roots = {word.removesuffix("e"), word + word[-1]}
    plurals = [word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")]
    related = [word + "es", word + "ly"]
    if word.endswith("y"):
        plurals.append(word[:-1] + "ies")
        roots.add(word[:-1] + "i")
    if word.endswith(("f", "fe")):
        plurals.append(word.removesuffix("e")[:-1] + "ves")
    for singular, plural in (("us", "i"), ("um", "a"), ("on", "a"), ("is", "es"), ("a", "ae")):
        if word.endswith(singular) and len(word) > 5:
            related.append(word.removesuffix(singular) + plural)
    related += [root + ending for root in roots for ending in ("er", "ers", "est")]
    for family in map(str.split, _IRREGULAR.split("|")):
        related += family if word in family else []
    verbs = [root + ending for root in roots for ending in ("ed", "ing")]
    return (plurals, related + verbs) if len(word) > 1 else ([], [])


@readonly(slots=False)
class HasWords(PassageCheck):
    terms: tuple[str, ...]
    any_will_do: bool = False
    as_spelt: bool = False

    @property
    def description(self) -> str:
        return f"has {quoted(self.terms, ' or ' if self.any_will_do else ', ')}"

    def measure(self, passage: Passage) -> CheckResult:
        spans, present, unsure, absent = [], [], [], []
        for term in self.terms:
            found = _uses(passage, term, as_spelt=self.as_spelt)
            if sure := found.exact + found.inflected:
                spans += sure
                present.append(term)
            elif found.related or _has_stem(passage, term):
                unsure.append(term)
            else:
                absent.append(term)
        if present and (self.any_will_do or not (unsure or absent)):
            return CheckResult(True, f"has {quoted(present)}", first_spans(spans))
        if unsure and (self.any_will_do or not absent):
            return CheckResult(None, f"has only something like {quoted(unsure)}")
        return CheckResult(False, f"lacks {quoted(absent)}")


@readonly(slots=False)
class LacksWords(PassageCheck):
    terms: tuple[str, ...]
    as_spelt: bool = False

    @property
    def description(self) -> str:
        return f"lacks {quoted(self.terms)}"

    def measure(self, passage: Passage) -> CheckResult:
        found = {term: _uses(passage, term, as_spelt=self.as_spelt) for term in self.terms}
        if used := [term for term in self.terms if found[term].exact]:
            spans = sorted(span for term in used for span in found[term].exact)
            return CheckResult(False, f"has {quoted(used)}", first_spans(spans))
        if near := first_spans(span for uses in found.values() for span in uses.all):
            forms = dict.fromkeys(passage.answer[start:end] for start, end in near)
            return CheckResult(None, f"has {quoted(forms)}, a form of a banned word", near)
        return CheckResult(True, self.description)


@readonly(slots=False)
class Repeats(PassageCheck):
    term: str
    bounds: Bounds
    as_spelt: bool = False

    @property
    def description(self) -> str:
        return f"has {quoted([self.term])} {self.bounds.of('time')}"

    def measure(self, passage: Passage) -> CheckResult:
        found = _uses(passage, self.term, as_spelt=self.as_spelt)
        spans = sorted(found.all)
        outcome = self.bounds.judge(CountRange(len(found.exact), len(spans)), "time")
        detail = f"has {quoted([self.term])} {outcome.detail}"
        return CheckResult(outcome.met, detail, first_spans(spans))
