"""Amounts in English: "no more than five", "between 65 and 75", "3+"."""

import re
from collections.abc import Callable

from rubricate.grading.checks.tallies import Bounds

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


def read_bounds(amount: str) -> Bounds | None:
    """The counts that an amount in lower case allows, or None if it is no amount."""
    shape = _NUMBER.sub("#", amount)
    build = next((build for form, build in _FORMS.items() if re.fullmatch(form, shape)), None)
    if build is None or "#" in amount:
        return None
    bounds = build(*map(_value, _NUMBER.findall(amount)))
    return bounds if bounds.most is None or bounds.least <= bounds.most else None


def has_number(text: str) -> bool:
    return _NUMBER.search(text) is not None


def is_bare(amount: str) -> bool:
    """Whether an amount is only a number, with no word such as "exactly"."""
    return _NUMBER.fullmatch(amount) is not None


def complement(bounds: Bounds) -> Bounds | None:
    """What "not" makes of an amount, if that is an amount too."""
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
