"""Checks which tools an answer called, how often and with what."""

import json
from collections.abc import Mapping
from dataclasses import field
from decimal import Decimal, InvalidOperation

from rubricate.core.messages import Excerpt, ToolCall
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line
from rubricate.grading.checks.base import CheckResult, Submission, SubmissionCheck
from rubricate.grading.checks.tallies import Bounds, CountRange

AT_LEAST_ONCE = Bounds(1)
_CONSTANTS = {True: ("true",), False: ("false",), None: ("null", "~", "")}


@readonly(slots=False)
class Calls(SubmissionCheck):
    name: str
    arguments: Mapping[str, object] = field(default_factory=dict)
    """A call counts if it has these. It may have others too."""
    times: Bounds = AT_LEAST_ONCE

    @property
    def description(self) -> str:
        return f"{self._calling} {self.times.of('time')}"

    @property
    def _calling(self) -> str:
        given = json.dumps(self.arguments, ensure_ascii=False, default=str)
        return f"calls {self.name}" + (f" with {one_line(given, 80)}" if self.arguments else "")

    def examine(self, answer: Submission) -> CheckResult:
        named = {
            index: step
            for index, step in enumerate(answer.steps)
            if isinstance(step, ToolCall) and step.name == self.name
        }
        fits = {index: self._fits(call) for index, call in named.items()}
        counting = [index for index, fit in fits.items() if fit is not False]
        outcome = self.times.judge(CountRange(sum(map(bool, fits.values())), len(counting)), "time")
        shown = tuple(Excerpt(0, len(named[index].arguments), index) for index in counting or named)
        return CheckResult(outcome.met, f"{self._calling} {outcome.detail}", excerpts=shown)

    def _fits(self, call: ToolCall) -> bool | None:
        """Give None if the call's arguments are not JSON, so that nobody can tell."""
        if not self.arguments:
            return True
        try:
            given = json.loads(call.arguments.strip() or "{}", parse_float=Decimal)
        except (ValueError, RecursionError):
            return None
        return _matches(self.arguments, given)


def _matches(wanted: object, given: object) -> bool:
    if isinstance(wanted, Mapping):
        return isinstance(given, dict) and all(
            key in given and _matches(value, given[key]) for key, value in wanted.items()
        )
    if isinstance(wanted, list):
        is_as_long = isinstance(given, list) and len(given) == len(wanted)
        return is_as_long and isinstance(given, list) and all(map(_matches, wanted, given))
    # A suite's YAML values are read as text, so the call's own type says how to compare them.
    text = wanted if isinstance(wanted, str) else json.dumps(wanted, default=str)
    if given is None or isinstance(given, bool):
        return text.lower() in _CONSTANTS[given]
    if isinstance(given, int | Decimal):
        try:
            return Decimal(text) == given
        except InvalidOperation:
            return False
    return text == given
