"""Reads a plain count, such as "stays under 50 words" or "word count is 65-75"."""

import re

from rubricate.grading.checks.base import Check
from rubricate.grading.checks.counts import Unit, UnitCount
from rubricate.grading.checks.english.amounts import complement, has_number, is_bare, read_bounds
from rubricate.grading.checks.english.clause import ANSWER, HAS, Clause
from rubricate.grading.checks.scopes import scoped
from rubricate.grading.checks.tallies import Bounds

_UNITS = {unit.value: unit for unit in Unit} | {"bullet": Unit.BULLET}
_UNIT = "|".join(_UNITS)
_ROUND_FIGURE = 20
"""From here up, "150 words" may be meant roughly, and "280 characters" are not people."""

_IS = "(?::| is| of| stays| must be| should be)?"
# Other ways to word a count, each with the plainer way. They are applied in order.
_REWORDINGS = (
    # Words that add nothing to a count of the whole answer.
    (rf"^{ANSWER}['’]s |\btotal (?=\w+ count|length)", ""),
    (rf"(?<=length|.count) of {ANSWER}| in {ANSWER}$", ""),
    (rf" long\b(?! (?:{_UNIT}))", ""),
    (r",? \(?(?:in length|(?:in )?total|overall|strict count|including spaces)\b\)?", ""),
    (r"\b(?:only|just) (?=(?:one|1|a single) \w+$)", "exactly "),
    (r"\b(?:does|must|should) not exceed", "at most"),
    # "The word count is under 50"
    (r"^(?:(?:is|does|has|have|keeps?) )?(?:(?:the|its|a) )?(?=\w+ (?:count|limit)|length)", ""),
    (rf"^length{_IS} ", ""),
    (rf"^({_UNIT}) count{_IS} (.+?)(?: \1s)?$", r"\2 \1s"),
    # "Respects the 50-word limit"
    (rf"\b({_UNIT}) limit{_IS} ([\d,]+)(?: \1s)?$", r"\2-\1 limit"),
    (rf"\blimit of ([\d,]+) ({_UNIT})s$", r"\1-\2 limit"),
    (r"^(?:(?:adheres?|keeps?|sticks?) to|respects?|observes?|meets?) (?=.* limit$)", "within "),
    (rf"(?:^|(?:within|under) (?:the|an?) )([\d,]+)[- ]({_UNIT}) (?:limit|max\w*)$", r"≤ \1 \2s"),
    (rf"(exceeds?|over) (?:the|an?) ([\d,]+)[- ]({_UNIT}) limit$", r"\1 \2 \3s"),
)
_LIMITS = (
    rf"(?:keeps?|limits?) (?:(?:{ANSWER}|it|itself) )?to|(?:limited|kept|restricted) to|capped at"
    r"|fits? (?:in|into|on)"
)
_VERBS = (
    rf"{HAS}|consists? of|comprises?|(?:composed|made up) of|(?:written|given) (?:in|as)|in"
    rf"|keeps?(?: {ANSWER}| it)?|kept|(?:answers?|responds?|reply|replies|writes?)(?: in| with)?"
    r"|stays?|remains?|fits?|falls?|go(?:es)?|runs?(?: to)?|comes? in(?: at)?|there (?:is|are)"
)
_COUNT = re.compile(rf"(?:(?:(?P<limits>{_LIMITS})|(?P<verb>{_VERBS})) )?(?P<amount>.+)")


def count(clause: Clause) -> Check | None:
    text = clause.predicate.lower()
    if not re.search(_UNIT, text):
        return None
    for other, plain in _REWORDINGS:
        text = re.sub(other, plain, text)
    parts = _COUNT.fullmatch(text)
    units = {_UNITS[name] for name in re.findall(rf" ({_UNIT})s?\b", text)}
    if parts is None or len(units) != 1:
        return None
    (unit,) = units
    bounds = _bounds(parts, unit)
    if bounds and clause.is_negated:
        bounds = None if parts["limits"] else complement(bounds)
    if bounds is None or (clause.scope and unit not in (Unit.WORD, Unit.CHARACTER)):
        return None
    if unit is Unit.CHARACTER and (bounds.most or bounds.least) < _ROUND_FIGURE - 1:
        return None
    return scoped(UnitCount(unit, bounds), clause.scope)


def _bounds(parts: re.Match[str], unit: Unit) -> Bounds | None:
    first, *rest = re.split(rf" (?:{_UNIT})s?\b,?", parts["amount"])
    amount = "".join((first, *rest))
    bounds = read_bounds(amount)
    if bounds is None or not has_number(first):  # "up to line 5" counts nothing
        return None
    if not is_bare(amount):
        # "Limited to 3-5 lines" may or may not ask for three.
        return None if parts["limits"] and bounds.least not in (0, bounds.most) else bounds
    if parts["limits"]:
        return Bounds(0, bounds.most)
    verb = parts["verb"] or "has"
    if re.match("contain|includ", verb):  # "includes two sentences" may mean at least two
        return None
    if unit in (Unit.WORD, Unit.CHARACTER) and bounds.least > 1:  # "in 10 words" may mean at most
        return bounds if verb in ("has", "have") and bounds.least < _ROUND_FIGURE else None
    return bounds
