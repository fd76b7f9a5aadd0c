"""Reads a count, such as "stays under 50 words", and its amount, such as "65-75" or "3+"."""

import re
from collections.abc import Callable

from rubricate.grading.checks.base import Check
from rubricate.grading.checks.counts import BULLET, CHARACTER, UNITS, WORD
from rubricate.grading.checks.english.clause import ANSWER, HAS, Clause
from rubricate.grading.checks.scopes import scoped
from rubricate.grading.checks.tallies import Bounds, Unit, UnitCount

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL.split())},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_BELOW_100 = (
    rf"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_SMALL.split()[1:10])}))?"
    rf"|{_SMALL.replace(' ', '|')})\b"
)
_NUMBER = re.compile(
    r"\b(?:\d{1,3}(?:,\d{3}){1,2}|\d{1,9}|(?:a |one )?single"
    rf"|(?:a|{_BELOW_100}) (?:hundred(?: (?:and )?{_BELOW_100})?|thousand)|{_BELOW_100})\b"
)

_FEWER = "(?:fewer|less|shorter) than"
_MORE = "(?:more|greater|longer) than"
_AT_LEAST = f"(?:at least|not? {_FEWER}|(?:a )?min(?:imum)?(?: of|[.:])?|>=|≥)"
_AT_MOST = (
    f"(?:at most|not? {_MORE}|up to|(?:a )?max(?:imum)?(?: of|[.:])?|within"
    f"|{_FEWER} or equal to|at or (?:under|below)|<=|≤)"
)
# Each # stands for a number.
_FORMS: dict[str, Callable[..., Bounds]] = {
    "(?:exactly |precisely )?#|# exactly": lambda n: Bounds(n, n),
    rf"{_AT_LEAST} ?#|#\+|# (?:or (?:more|longer)|at least|min(?:imum)?)": Bounds,
    f"(?:{_MORE}|over|above|(?:to )?exceed(?:s|ing)?|>) ?#": lambda n: Bounds(n + 1),
    f"{_AT_MOST} ?#": lambda n: Bounds(0, n),
    "# (?:or (?:fewer|less|under|shorter)|at (?:the )?most|max(?:imum)?)": lambda n: Bounds(0, n),
    f"(?:{_FEWER}|under|below|<) ?#": lambda n: Bounds(0, n - 1),
    f"between # and #|{_AT_LEAST} #,? (?:and|but) {_AT_MOST} #": Bounds,
    "(?:between |from |within the range of )?#(?: ?[-–] ?| to )#": Bounds,
}

_UNITS = UNITS | {"bullet": BULLET}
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
        bounds = None if parts["limits"] else _complement(bounds)
    if bounds is None or (clause.scope and unit not in (WORD, CHARACTER)):
        return None
    if unit is CHARACTER and (bounds.most or bounds.least) < _ROUND_FIGURE - 1:
        return None
    return scoped(UnitCount(unit, bounds), clause.scope)


def _bounds(parts: re.Match[str], unit: Unit) -> Bounds | None:
    first, *rest = re.split(rf" (?:{_UNIT})s?\b,?", parts["amount"])
    amount = "".join((first, *rest))
    bounds = read_bounds(amount)
    if bounds is None or not _NUMBER.search(first):  # "up to line 5" counts nothing
        return None
    if not is_bare(amount):
        # "Limited to 3-5 lines" may or may not ask for three.
        return None if parts["limits"] and bounds.least not in (0, bounds.most) else bounds
    if parts["limits"]:
        return Bounds(0, bounds.most)
    verb = parts["verb"] or "has"
    if re.match("contain|includ", verb):  # "includes two sentences" may mean at least two
        return None
    if unit in (WORD, CHARACTER) and bounds.least > 1:  # "in 10 words" may mean at most
        return bounds if verb in ("has", "have") and bounds.least < _ROUND_FIGURE else None
    return bounds


def read_bounds(amount: str) -> Bounds | None:
    """Give the counts that an amount in lower case allows, or None if it is no amount."""
    shape = _NUMBER.sub("#", amount)
    build = next((build for form, build in _FORMS.items() if re.fullmatch(form, shape)), None)
    if build is None or "#" in amount:
        return None
    bounds = build(*map(_value, _NUMBER.findall(amount)))
    return bounds if bounds.most is None or bounds.least <= bounds.most else None


def is_bare(amount: str) -> bool:
    """Say whether an amount is only a number, with no word such as "exactly"."""
    return _NUMBER.fullmatch(amount) is not None


def _complement(bounds: Bounds) -> Bounds | None:
    """Give what "not" makes of an amount, if that is an amount too."""
    if bounds.most is None:
        return Bounds(0, bounds.least - 1) if bounds.least else None
    return None if bounds.least else Bounds(bounds.most + 1)


def _value(number: str) -> int:
    if number[0].isdigit():
        return int(number.replace(",", ""))
    value = 0
    for word in re.split("[- ]", number):
        scale = {"single": 1, "hundred": 100, "thousand": 1000}.get(word)
        value = max(value, 1) * scale if scale else value + _VALUES.get(word, 0)
    return value
