"""Holds new answers against a session's own, to tell whether a fix worked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import groupby
from typing import Any

from rubricate.core.ids import digest, short
from rubricate.core.records import Answer
from rubricate.core.text import one_line
from rubricate.fixes.quoting import clipped, transcript
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.render.names import brief

TurnCriterion = tuple[int, str]
"""A turn, and the id of one of its criteria."""

_EXPLAINED = 8
_NAMED = 40


class OutcomeKind(StrEnum):
    FIXED = "fixed"
    STILL_FAILING = "still failing"
    NEWLY_BROKEN = "newly broken"
    UNDECIDED = "undecided"
    """A call failed, or the judges tied."""
    FLAKY = "flaky"
    """It broke, and then passed when it was run once more."""


@dataclass(frozen=True, slots=True)
class Outcome:
    state: OutcomeKind
    test: str
    """A test's id, or the place of a finding in a diff."""
    model: str | None = None
    criterion: str | None = None
    reason: str | None = None
    answer: str | None = None


@dataclass(frozen=True, slots=True)
class Proof:
    finding_id: str
    session_id: str
    """The session that holds the new answers."""
    outcomes: Sequence[Outcome]
    objection: str | None = None
    """Why even passing answers would prove nothing."""
    remarks: Sequence[str] = ()

    def tests(self, state: OutcomeKind) -> list[str]:
        """A test is fixed only if it is for every model."""
        unsure = (
            (OutcomeKind.STILL_FAILING, OutcomeKind.UNDECIDED) if state is OutcomeKind.FIXED else ()
        )
        barred = {each.test for each in self.outcomes if each.state in unsure}
        named = (each.test for each in self.outcomes if each.state is state)
        return [test for test in dict.fromkeys(named) if test not in barred]

    @property
    def passed(self) -> bool:
        states = {each.state for each in self.outcomes} - {OutcomeKind.FLAKY}
        return states == {OutcomeKind.FIXED} and not self.objection

    @property
    def summary(self) -> str:
        counts = {state: len(self.tests(state)) for state in OutcomeKind}
        shown = [
            s
            for s in OutcomeKind
            if counts[s] or s not in (OutcomeKind.UNDECIDED, OutcomeKind.FLAKY)
        ]
        counted = ", ".join(f"{counts[state]:,} {state}" for state in shown)
        verdict = f"{'Proved' if self.passed else 'Not proved'}: {counted}."
        return f"{verdict} {self.objection}" if self.objection else verdict

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.finding_id,
            "passed": self.passed,
            "summary": self.summary,
            **{state.replace(" ", "_"): self.tests(state) for state in OutcomeKind},
            "details": [each for each in self.outcomes if each.state is not OutcomeKind.FIXED],
            "remarks": self.remarks,
            "session": self.session_id,
        }

    def lines(self) -> Iterator[str]:
        """Each list of tests, with enough on the first few for an agent to try again."""
        for state in OutcomeKind:
            if not (tests := self.tests(state)):
                continue
            more = f", and {len(tests) - _NAMED:,} more" if len(tests) > _NAMED else ""
            yield f"{state.capitalize()}: {one_line(', '.join(tests[:_NAMED]), 4000)}{more}"
            told = [each for each in self.outcomes if each.state is state and each.reason]
            for about, said in groupby(told[:_EXPLAINED], _heading):
                yield f"  {about}"
                for each in said:
                    yield f"    {one_line(each.reason or '', 600)}"
                    if each.answer:
                        yield f"    It answered: {one_line(each.answer, 600)}"
        yield from self.remarks
        yield f"`rubricate open {short(self.session_id)}` shows this run in full."
        yield self.summary


@dataclass(slots=True)
class Baseline:
    """How one test stood in the session, over all of its runs."""

    criterion_id: str
    """Of the failure that is being verified."""
    failing: bool = False
    passed: set[TurnCriterion] = field(default_factory=set)
    missed: set[TurnCriterion] = field(default_factory=set)
    excused: set[TurnCriterion] = field(default_factory=set)
    """Misses that a person set aside."""
    overruled: dict[tuple[TurnCriterion, str], bool] = field(default_factory=dict)
    """Whether a person found a miss, by answer, where the machines had it otherwise."""

    def add(self, graded: Graded, open_misses: set[str]) -> None:
        for verdict in graded.verdicts():
            key = _key(verdict)
            if verdict.passed:
                self.passed.add(key)
            elif verdict.missed:
                self.missed.add(key)
                if verdict.id in open_misses:
                    self.failing = True
                elif key[1] == self.criterion_id:
                    self.excused.add(key)
            if verdict.person is not None and verdict.person != verdict.machine:
                self.overruled[key, _digest(verdict.answer)] = verdict.missed

    def guards(self, key: TurnCriterion) -> bool:
        """Whether it passed every time, and so must pass again."""
        return key in self.passed and key not in self.missed

    def targets(self, key: TurnCriterion) -> bool:
        return key[1] == self.criterion_id and not self.guards(key) and key not in self.excused

    def problems(self, rerun: Graded, model: str | None) -> dict[TurnCriterion, Outcome]:
        """What a new run misses, or leaves undecided, of the criteria that matter."""
        found = {}
        error = next((turn.answer.error for turn in rerun.turns if not turn.answer.usable), None)
        for verdict in (verdict for turn in rerun.turns for verdict in turn.live):
            key, answer = _key(verdict), verdict.answer
            if not (self.guards(key) or self.targets(key)):
                continue
            ruled = self.overruled.get((key, _digest(answer))) if self.overruled else None
            if ruled is None and verdict.met is None:
                state, reason = OutcomeKind.UNDECIDED, error or _why_undecided(verdict)
            elif verdict.missed if ruled is None else ruled:
                state = OutcomeKind.NEWLY_BROKEN if self.guards(key) else OutcomeKind.STILL_FAILING
                reason = "A person found this same answer at fault." if ruled else _why(verdict)
            else:
                continue
            said = clipped(transcript(answer), 500) if state is not OutcomeKind.UNDECIDED else None
            test, criterion = rerun.result.test.id, verdict.criterion.text
            found[key] = Outcome(state, test, model, criterion, brief(reason), said)
        return found


def confirmed(
    baseline: Baseline, first: dict[TurnCriterion, Outcome], second: dict[TurnCriterion, Outcome]
) -> Iterator[Outcome]:
    """What stands after a second run. The failure itself counts in either."""
    for key, outcome in (second | first).items():
        if baseline.targets(key):
            yield outcome
        elif key in first and key in second:
            yield second[key]
        elif outcome.state is OutcomeKind.NEWLY_BROKEN:
            yield replace(outcome, state=OutcomeKind.FLAKY)


def _heading(outcome: Outcome) -> str:
    return one_line(" · ".join(filter(None, (outcome.test, outcome.model, outcome.criterion))), 400)


def _key(verdict: Verdict) -> TurnCriterion:
    return verdict.answer.turn, verdict.criterion.id


def _digest(answer: Answer) -> str:
    return digest(transcript(answer, whole=True))


def _why(verdict: Verdict) -> str:
    said = (*verdict.people, *([verdict.check] if verdict.check else []), *verdict.judges)
    reasons = (
        f"{brief(o.author)}: {o.reason}" for o in said if o.value is verdict.met and o.reason
    )
    return next(reasons, "No reason was given.")


def _why_undecided(verdict: Verdict) -> str:
    if not verdict.judges:
        return "No check decides it, and the session has no judge. `rubricate judge -j` adds one."
    return next((judge.error for judge in verdict.judges if judge.error), "The judges are tied.")
