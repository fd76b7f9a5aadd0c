"""Tells what a `verify` found, as text and as JSON."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import groupby
from typing import Any

from rubricate.core.findings import Outcome
from rubricate.core.ids import short
from rubricate.core.readonly import readonly
from rubricate.core.text import one_line
from rubricate.grading.exact_test import Count

_EXPLAINED = 8
_NAMED = 40


class State(StrEnum):
    """Says how one test stands."""

    FIXED = "fixed"
    STILL_FAILING = "still failing"
    NEWLY_BROKEN = "newly broken"
    UNDECIDED = "undecided"
    FLAKY = "flaky"
    """It missed a criterion that it had passed, but no more often than chance allows."""


@readonly
class Detail:
    state: State
    test: str
    """It is a test's id, or the place of a finding in a diff."""
    model: str | None = None
    criterion: str | None = None
    reason: str | None = None
    answer: str | None = None


@readonly(kw_only=True)
class Proof:
    finding_id: str
    session_id: str
    """This session holds the new answers."""
    outcome: Outcome
    summary: str
    before: Count = Count()
    after: Count = Count()
    details: Sequence[Detail] = ()
    remarks: Sequence[str] = ()

    @property
    def passed(self) -> bool:
        return self.outcome is Outcome.PROVED

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.finding_id,
            "outcome": self.outcome,
            "passed": self.passed,
            "summary": self.summary,
            "before": self.before._asdict(),
            "after": self.after._asdict(),
            **{state.replace(" ", "_"): tests_in(self.details, state) for state in State},
            "details": [each for each in self.details if each.state is not State.FIXED],
            "remarks": self.remarks,
            "session": self.session_id,
        }

    def lines(self) -> Iterator[str]:
        """List the tests in each state, with enough on the first few for an agent to try again."""
        for state in State:
            if not (tests := tests_in(self.details, state)):
                continue
            more = f", and {len(tests) - _NAMED:,} more" if len(tests) > _NAMED else ""
            yield f"{state.capitalize()}: {one_line(', '.join(tests[:_NAMED]), 4000)}{more}"
            told = [each for each in self.details if each.state is state and each.reason]
            for about, said in groupby([] if state is State.FLAKY else told[:_EXPLAINED], _heading):
                yield f"  {about}"
                for each in said:
                    yield f"    {one_line(each.reason or '', 600)}"
                    if each.answer:
                        yield f"    It answered: {one_line(each.answer, 600)}"
        yield from self.remarks
        if self.after.runs:
            yield f"`rubricate open {short(self.session_id)}` shows every run."
        yield self.summary


def tests_in(details: Sequence[Detail], state: State) -> list[str]:
    """A test is fixed only if it is for every model and turn."""
    unsure = (State.STILL_FAILING, State.UNDECIDED) if state is State.FIXED else ()
    barred = {each.test for each in details if each.state in unsure}
    named = (each.test for each in details if each.state is state)
    return [test for test in dict.fromkeys(named) if test not in barred]


def _heading(detail: Detail) -> str:
    return one_line(" · ".join(filter(None, (detail.test, detail.model, detail.criterion))), 400)
