"""Checks for a substring or a pattern, with no allowance for markup or a lead-in."""

import re
from math import prod
from typing import TYPE_CHECKING, Literal, Self

from rubricate.core.readonly import readonly
from rubricate.grading.checks.base import Check, CheckResult, quoted

if TYPE_CHECKING:
    import regex


REGEX_SECONDS = 1.0
_MOST_REPEATS = 100_000
_COUNTED_REPEAT = re.compile(r"(\)?)\{(\d{1,12})[,}]")


@readonly(slots=False)
class Substring(Check):
    relation: Literal["contains", "equals", "prefix", "suffix"]
    text: str
    ignore_case: bool = False

    @property
    def description(self) -> str:
        verb = {"prefix": "has the prefix", "suffix": "has the suffix"}.get(self.relation)
        case = " in any case" if self.ignore_case else ""
        return f"{verb or self.relation} {quoted([self.text])}{case}"

    def decide(self, answer: str) -> CheckResult:
        start, end = 0, len(answer)
        if self.relation != "contains":
            start, end = end - len(answer.lstrip()), len(answer.rstrip())
        text = self.text.strip() if self.relation == "equals" else self.text
        pattern = re.compile(re.escape(text), re.IGNORECASE if self.ignore_case else 0)
        match self.relation:
            case "contains":
                found, miss = pattern.search(answer), "does not contain"
            case "equals":
                found, miss = pattern.fullmatch(answer, start, end), "does not equal"
            case "prefix":
                found, miss = pattern.match(answer, start), "does not start with"
            case "suffix":
                found, miss = pattern.match(answer, max(0, end - len(text))), "does not end with"
        if found:
            return CheckResult(True, self.description, (found.span(),))
        return CheckResult(False, f"{miss} {quoted([self.text])}")


@readonly(slots=False)
class Regex(Check):
    pattern: "regex.Pattern[str]"

    @classmethod
    def of(cls, source: str, *, ignore_case: bool = False) -> Self:
        """Build the check, or raise ValueError for a bad pattern."""
        import regex  # unlike `re`, it can time out

        # Compiling unrolls counted repeats, and has no time limit.
        repeats = [(bool(group), int(count)) for group, count in _COUNTED_REPEAT.findall(source)]
        nested = prod(max(count, 1) for of_group, count in repeats if of_group)
        longest = max((count for of_group, count in repeats if not of_group), default=1)
        if nested * max(longest, 1) > _MOST_REPEATS:
            raise ValueError(f"bad regex: it repeats more than {_MOST_REPEATS:,} times")
        try:
            return cls(regex.compile(source, regex.IGNORECASE if ignore_case else 0))
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            raise ValueError(f"bad regex: {error}") from None

    @property
    def description(self) -> str:
        return f"matches {quoted([self.pattern.pattern])}"

    def decide(self, answer: str) -> CheckResult:
        try:
            found = self.pattern.search(answer, timeout=REGEX_SECONDS, concurrent=True)
        except TimeoutError:
            return CheckResult(None, f"the regex timed out after {REGEX_SECONDS:g} s")
        if found:
            return CheckResult(True, f"matches at {quoted([found[0]])}", (found.span(),))
        return CheckResult(False, f"does not match {quoted([self.pattern.pattern])}")
