"""Checks that an answer states a number. A digit may be only part of a value, or none at all."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from rubricate.core.readonly import readonly
from rubricate.core.text import Span
from rubricate.grading.checks.base import Check, CheckResult
from rubricate.grading.checks.passage import URL, Passage, blanked, read_answer

# What may stand between a minus sign and its digits: a currency, and LaTeX's braces and spaces.
_AFTER_A_SIGN = (
    r"(?:[{}]|\\[,;!]|\\(?:text|math)[a-z]{0,8}\{|(?:[A-Z]{0,2}\\?[$€£¥₹₩₽]|USD|EUR|GBP"
    r"|\\(?:pounds|euro|yen|text(?:dollar|sterling|euro))(?![a-z]))[ ]?){0,6}+"
)
_DIGITS = re.compile(
    rf"(?P<minus>(?<![0-9A-Za-z)])[-−–－]{_AFTER_A_SIGN})?(?<![\d.])"
    r"(?P<digits>(?:\d{1,3}(?:,\d{3}){1,10}(?!\d)|\d{1,40}+|(?=\.\d))(?:\.\d{1,40}+)?"
    r"(?:[eE][-+]?\d{1,3}+)?)(?!\d)"
)
_CONTEXT = 24  # characters on each side
_RAISED = "⁰¹²³⁴-⁹⁻"
# What, just before or just after digits, makes them only a part of a value.
_OPERATOR = r"[)}]?[ ]?(?:[/⁄∕÷^×*+·]|(?<=[ ])[-−](?=[ ])|\*\*|\\times|\\cdot|x)[ ]?[({]?"
_SPELT_OPERATOR = "(?:divided|multiplied)[ ]by|times|plus|minus"
_LARGER_UNIT = (
    r"[ ]?(?:ft|feet|foot|h|hrs?|hours?|min|minutes?|lbs?|pounds?|years?|dollars?)[ ](?:and[ ])?"
)
_PART_BEFORE = re.compile(
    rf"""(?:
        \d{_OPERATOR} | [)π][/^][({{]? | \b[exn]\^\{{? | \d[,.:'’_–-] | \d(?:\{{,\}}|\\,)
      | \\[dtc]?frac[ ]?(?:\{{[^{{}}]*+\}}?)?\{{?[^{{}}]*
      | (?:sqrt|\blog|\bln|\]\{{)[({{\[ ]? | [√∛±][ ]?\(?
      | (?:[=:(]|\bis)[ ]?[-−–][ ] | [-−](?:[*_$]|\\[,;!])++
      | [‐‑⁻—负負万億亿千百] | マイナス | 分[之の]
      | \d{_LARGER_UNIT}
      | (?:\b(?:minus|neg(?:ative)?|moins|menos?|минус|(?:root|half|power)[ ]of|power)
          | \d[ ](?:out[ ]of|in|\\?over|to|point|{_SPELT_OPERATOR}))
        [ ][$€£*]*
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_PART_AFTER = re.compile(
    rf"""
        {_OPERATOR}[-\d] | [,.:'’_–-]\d | [{_RAISED}^\u0305\u0307] | \{{,\}} | \\,\d
      | (?:[kKMBTxi]|bn|mn)\b
      | [ ]?(?:[¼-¾⅐-⅞π√万億亿千百]|分[之の]|\\(?:pi|sqrt|[dt]?frac|overline)|\d++/\d)
      | <sup> | {_LARGER_UNIT}\d | [ ]?(?:[만억천]|тыс|млн|млрд|милли[оа]|लाख|करोड़)
      | [*_]*+[ -]?(?i:
            hundred|thousand|[mb]illion|trillion|lakh|crore|dozen|bn|pi|squared|cubed|factorial
          | mil(?:le|l[oó]n(?:es)?|ion[ei]|h[ãõ][oe]|lionen|liard(?:en?)?)?|mio|mrd|tausend
          | halves|thirds?|quarters?|(?:four|fif|six|seven|eigh|nin|ten|hundred|thousand)th|grand
          | and[ ][a-z]{{1,5}}[ -](?:half|third|quarter|[a-z]{{3,5}}th)
          | (?:out[ ]of|in|\\?over|to|point|{_SPELT_OPERATOR})[ ]\d++
          | to[ ]the[ ](?:power|\d++)|(?:degrees[ ]|°[CF]?[ ])?below[ ](?:zero|freezing)
        )s?(?![a-z])
    """,
    re.VERBOSE,
)
_SPACED_GROUP = re.compile(r"(?<![\d.,])\d{1,3}(?:[ \u00a0\u202f\u2009]\d{3})++(?!\d)")
# What makes them no value: a name such as CO2, a unit such as m^2, or a label such as "Step 3".
_NO_VALUE_BEFORE = re.compile(
    r"(?:[a-z](?:[_^-]|[_^][{(]|\*\*)?|\}\^\{?|[a-z]/|#|\bper "
    r"|\b(?:step|part|option|figure|table|section|chapter|page|rule|question|equation|item"
    r"|nearest|base) \(?)$",
    re.IGNORECASE,
)
_NO_VALUE_AFTER = re.compile(r"(?:st|nd|rd|th|D)\b|[ -](?:decimal|significant|s\.?f\b|d\.?p\b)")
_YEAR_CITED = re.compile(r"(?<=[a-z.], |[a-z.] \()(?:19|20)\d\d(?=[a-z]?[);])")
_INLINE_MARKER = re.compile(r"(?<![^\s(])(\d)(?=[.)] [^\W\d])")
_LOSS = re.compile(r"\b(?:los[st]|deficit|debt|owe|decreas|declin|drop|fell|down|below|bc)", re.I)
# A minus sign before markup of some other kind, or an accountant's "($3)".
_MAY_BE_SIGNED = re.compile(r"[-−–][^\s\d]*+[ ]?$|\(\\?[$€£]$")
_CURRENCY = re.compile(r"\b(?:USD|EUR|GBP|Rs)$")
_MONEY = re.compile(r"[$€£] ?$")
_MILLIONS = re.compile(r" ?(?:[mbk]|mm)\b", re.IGNORECASE)
_PERCENT = re.compile(r"[*_ ]{0,3}(?:\\?%|％|per ?cent|pct)")
_UNIT = re.compile(r"[*_ ]{0,3}[^\W\d]")
_CONVERSIONS = (60, 100, 1000)
_SPELT = re.compile(
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|half|dozen|quarter"
    r"|[a-z]{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|third"
    r"|(?P<scale>hundred|thousand|[mb]illion))\b|[¼-¾⅐-⅞π一二三四五六七八九十]",
    re.IGNORECASE,
)


class _Figure(NamedTuple):
    span: Span
    value: Decimal
    is_part: bool
    """It is part of a fraction, a power, a range or the like, whose value is not worked out."""
    is_a_value: bool
    other_values: tuple[Decimal, ...]
    """It may also mean these, as "25%" means 0.25."""


def _inline_markers(answer: str) -> list[int]:
    """Find where a list within a line is numbered, as in "(1) add, (2) carry"."""
    found: list[int] = []
    for marker in _INLINE_MARKER.finditer(answer):
        if int(marker[1]) == len(found) + 1:
            found.append(marker.start())
    return found if len(found) > 1 else []


def _figures(passage: Passage) -> Iterator[_Figure]:
    answer, plain = passage.answer, blanked(URL, passage.plain)
    grouped = blanked(_SPACED_GROUP, answer)
    labels = {*_inline_markers(answer), *(year.start() for year in _YEAR_CITED.finditer(answer))}
    may_be_a_loss = _LOSS.search(answer) is not None
    for match in _DIGITS.finditer(answer):
        start, end = match.span()
        before, after = answer[max(0, start - _CONTEXT) : start], answer[end : end + _CONTEXT]
        sign, digits = -1 if match["minus"] else 1, match["digits"]
        value = sign * Decimal(digits.replace(",", ""))
        others = [value / 100] if _PERCENT.match(after) else []
        if _UNIT.match(after) or 0 < value < 1:  # the same amount in another unit
            others += [each for ratio in _CONVERSIONS for each in (value * ratio, value / ratio)]
        if may_be_a_loss or _MAY_BE_SIGNED.search(before):
            others.append(-value)
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):  # the marks swap roles in much of Europe
            others.append(sign * Decimal(digits.translate(str.maketrans(",", ".", "."))))
        is_part = _PART_BEFORE.search(before) or _PART_AFTER.match(after) or grouped[end - 1] == " "
        is_scaled = _MONEY.search(before) and _MILLIONS.match(after)
        is_a_name = _NO_VALUE_BEFORE.search(before) and not _CURRENCY.search(before)
        is_a_label = plain[end - 1] == " " or start in labels
        is_a_value = not (is_a_label or is_a_name or _NO_VALUE_AFTER.match(after))
        yield _Figure(match.span(), value, bool(is_part or is_scaled), is_a_value, tuple(others))


@readonly(slots=False)
class Number(Check):
    value: Decimal
    tolerance: Decimal = Decimal(0)
    only_last: bool = False

    @property
    def description(self) -> str:
        return f"{'the last number is' if self.only_last else 'has the number'} {self._target}"

    @property
    def _target(self) -> str:
        return f"{self.value:,}" + (f" ± {self.tolerance:,}" if self.tolerance else "")

    def decide(self, answer: str) -> CheckResult:
        figures = list(_figures(read_answer(answer)))
        values = [figure for figure in figures if figure.is_a_value or figure.is_part]
        if not values:
            return CheckResult(None, f"has no number in digits, needs {self._target}")
        if self.only_last:
            values = values[-1:]
            figures = figures[figures.index(values[0]) :]
        nearest = min(values, key=lambda each: (each.is_part, abs(each.value - self.value)))
        text = answer[slice(*nearest.span)]
        if nearest.is_part:
            detail = f"{text} is only part of a value, needs {self._target}"
            return CheckResult(None, detail, (nearest.span,))
        if self._fits(nearest.value):
            if self.only_last and _SPELT.search(answer, nearest.span[1]):
                return CheckResult(None, f"has {text}, and then a number in words", (nearest.span,))
            return CheckResult(True, f"has {text}", (nearest.span,))
        may_be_there = self._may_be_spelt(answer) or any(
            each.is_part or any(map(self._fits, (each.value, *each.other_values)))
            for each in figures
        )
        detail = f"the {'last' if self.only_last else 'nearest'} number is {text}"
        met = None if may_be_there else False
        return CheckResult(met, f"{detail}, needs {self._target}", (nearest.span,))

    def _fits(self, value: Decimal) -> bool:
        return abs(value - self.value) <= self.tolerance

    def _may_be_spelt(self, answer: str) -> bool:
        return any(word["scale"] or abs(self.value) < 100 for word in _SPELT.finditer(answer))
