"""Holds the rules of a proof: which runs to make, when to stop, and what the runs show.

Whoever drives an `Experiment` makes the runs that each of its `rounds` asks for, and appends them
to their cases. The benchmark drives it with coin tosses, and `verify` with real answers.

Fisher's test is stratified by turn. Stored runs were chosen because they showed the failure, so one
of their failures is left out of it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from rubricate.core.findings import Outcome
from rubricate.grading.exact_test import Count, chance_of_fall

FAILURE, ATTEMPT = "failure", "attempt"
"""These key the criterion under test and the built-in one. Any other criterion has its id."""

LOOKS = (6, 12, 24, 48, 100)
"""The evidence is weighed after each of these numbers of runs a side."""
MOST_FOLLOW_UPS = 12
"""One test is run this often to learn whether it broke."""
ENOUGH_FAILURES = 12
"""With this many, a failure is reproduced well enough to prove a later fix against."""

_PROVED, _IMPROVED, _BROKE = 0.01, 0.04, 0.001
"""A difference is believed under these chances. Many criteria and tests may have broken."""
_MAY_REMAIN = 0.25
_MAY_BE_UNDECIDED = 0.1
_FOLLOWED_AT_ONCE = 5


class Side(StrEnum):
    OLD = "before"
    NEW = "after"


class Before(Enum):
    """Says where the evidence on the old setup comes from."""

    RUN_AGAIN = auto()
    EARLIER_VERIFY = auto()
    SESSION = auto()
    NOWHERE = auto()


class Run(NamedTuple):
    """Holds a digest of one answer, the criteria that it missed, and those with no verdict."""

    answer: str
    missed: frozenset[str] = frozenset()
    undecided: frozenset[str] = frozenset()


@dataclass(eq=False, slots=True)
class Case:
    """Holds one turn that is replayed, with the session's own run of it."""

    recorded: Run
    old: list[Run] = field(default_factory=list)
    new: list[Run] = field(default_factory=list)

    def runs(self, side: Side) -> list[Run]:
        return self.old if side is Side.OLD else self.new

    def add(self, side: Side, run: Run) -> None:
        """Keep a run. An answer that was at fault still is, whatever the judge says of it now.

        Runs that serve as `old` later must be read afresh, or this would overstate their rate.
        """
        if side is Side.NEW and FAILURE not in run.missed and self._was_at_fault(run.answer):
            run = run._replace(missed=run.missed | {FAILURE})
        self.runs(side).append(run)

    def _was_at_fault(self, answer: str) -> bool:
        if answer == self.recorded.answer and FAILURE in self.recorded.missed:
            return True
        return count((run for run in self.old if run.answer == answer), FAILURE).rate >= 0.5

    def not_passed(self) -> set[str]:
        return {key for run in self.new for key in (*run.missed, *run.undecided)}

    def against(self, *keys: str) -> Count:
        """Count the new runs that did not pass them all: no verdict is no evidence of a fix."""
        return _count_not_passed(self.new, keys)


def count(runs: Iterable[Run], key: str) -> Count:
    misses = [key in run.missed for run in runs]
    return Count(sum(misses), len(misses))


def _count_not_passed(runs: Sequence[Run], keys: Sequence[str]) -> Count:
    passed = sum(run.missed.isdisjoint(keys) and run.undecided.isdisjoint(keys) for run in runs)
    return Count(len(runs) - passed, len(runs))


Round = list[tuple[Case, Side]]


@dataclass(slots=True)
class Experiment:
    failing: Sequence[Case]
    """These showed the failure, and are in a random order. The rates are measured on them."""
    others: Sequence[Case]
    source: Before
    in_session: Count = field(default_factory=Count)
    """It counts the failure in all the session's answers. The failing ones would give 100%."""
    repeat: int | None = None
    broken: set[tuple[Case, str]] = field(default_factory=set)
    unsettled: set[tuple[Case, str]] = field(default_factory=set)
    """These may have broken, but verdicts or runs were too few to tell."""
    _size: int = 0

    def rounds(self) -> Iterator[Round]:
        looks = [self.repeat * len(self.failing)] if self.repeat else LOOKS
        for self._size in looks:
            yield self._up_to_size()
            if self.lacks_verdicts:
                return
            cases, least = (*self.failing, *self.others), self.repeat or 1
            yield [(case, Side.NEW) for case in cases for _ in range(len(case.new), least)]
            while follow_ups := self._follow_ups():
                yield follow_ups
            if self._can_stop():
                return

    def runs_needed(self) -> tuple[int, int]:
        """Give the fewest runs and the most, leaving out those that look into a broken test."""
        sides, failing = len(self.sides), len(self.failing)
        if self.repeat:
            runs = self.repeat * (sides * failing + len(self.others))
            return runs, runs
        least, most = (sides * n + max(0, failing - n) for n in (LOOKS[0], LOOKS[-1]))
        return least + len(self.others), most + len(self.others)

    @property
    def sides(self) -> tuple[Side, ...]:
        return tuple(Side) if self.source is Before.RUN_AGAIN else (Side.NEW,)

    @property
    def measured(self) -> Sequence[Case]:
        """A failing case that no look has reached counts only as a check, unless any fails it."""
        unreached = self.failing[self._size :]
        is_clean = not any(case.against(FAILURE).failed for case in unreached)
        return self.failing[: self._size] if is_clean else self.failing

    @property
    def before(self) -> Count:
        if self.source is Before.SESSION:
            return self.in_session
        return count(self._runs(Side.OLD), FAILURE)

    @property
    def after(self) -> Count:
        return count(self._runs(Side.NEW), FAILURE)

    @property
    def lacks_verdicts(self) -> bool:
        for side in self.sides:
            lacking = [FAILURE in r.undecided or ATTEMPT in r.undecided for r in self._runs(side)]
            if sum(lacking) > max(_MAY_BE_UNDECIDED * len(lacking), len(lacking) >= LOOKS[0]):
                return True
        return False

    @property
    def does_nothing(self) -> bool:
        return count(self._runs(Side.NEW), ATTEMPT).rate > 0.5

    @property
    def outcome(self) -> Outcome:
        if self.lacks_verdicts:
            return Outcome.UNDECIDED
        if self.broken:
            return Outcome.BROKE
        if self.does_nothing or self.unsettled:
            return Outcome.UNDECIDED
        if self.is_gone() and not any(_mostly_fails(case, FAILURE) for case in self.failing):
            return Outcome.PROVED
        if self._chance() < _IMPROVED and self._remaining() < 1:
            return Outcome.IMPROVED
        is_rerun = self.source in (Before.RUN_AGAIN, Before.EARLIER_VERIFY)
        was_seen = (self.before if is_rerun else self.after).failed
        return Outcome.NOT_SHOWN if was_seen else Outcome.NOT_REPRODUCED

    def _runs(self, side: Side) -> Iterator[Run]:
        return (run for case in self.measured for run in case.runs(side))

    def _up_to_size(self) -> Round:
        """Share the runs evenly, with the sides in turn so that a server's drift touches both."""
        each, extra = divmod(self._size, len(self.failing))
        shares = [(case, each + (place < extra)) for place, case in enumerate(self.failing)]
        made, sides = min(len(case.new) for case in self.failing), self.sides
        return [
            (case, side)
            for number in range(0 if self.repeat else min(made, each), each + 1)
            for case, share in shares
            for side in sides
            if len(case.runs(side)) <= number < share
        ]

    def _chance(self) -> float:
        """Give the chance of so few failures, had nothing changed."""
        always_tried = not count(self._runs(Side.OLD), ATTEMPT).failed
        keys = (FAILURE, ATTEMPT) if always_tried else (FAILURE,)
        strata = [(count(case.old, FAILURE), case.against(*keys)) for case in self.measured]
        if self.source is Before.SESSION:
            strata = [(self.in_session, Count.total(new for _, new in strata))]
        if self.source is not Before.RUN_AGAIN:
            # Stored runs were chosen because they showed the failure, so one failure is no news.
            (failed, runs), new = strata.pop(strata.index(max(strata)))
            strata.append((Count(failed - 1, runs - 1) if failed else Count(0, runs), new))
        return chance_of_fall(strata)

    def _remaining(self) -> float:
        """Give the share of the failures that remain, or that have only turned into refusals."""
        after = Count.total(case.against(FAILURE) for case in self.measured)
        old, new = (count(self._runs(side), ATTEMPT).rate for side in Side)
        before = self.before.rate
        return (after.rate + max(0, new - old)) / before if before else 1

    def is_gone(self) -> bool:
        """Say whether the failure has fallen to a small part of what it was, beyond chance."""
        return self._remaining() <= _MAY_REMAIN and self._chance() < _PROVED

    def _can_stop(self) -> bool:
        if self.broken or self.unsettled or self.does_nothing or self.is_gone():
            return True
        before, after = self.before, self.after
        if self.source is not Before.RUN_AGAIN:
            is_unseen = before.failed <= 1 and not after.failed
            return after.failed >= ENOUGH_FAILURES or (is_unseen and after.runs >= LOOKS[-2])
        if after.failed >= ENOUGH_FAILURES:  # a proof is out of reach, and a gain may be too
            return self._remaining() >= 0.9 or self._chance() < _PROVED
        return not before.failed and before.runs >= LOOKS[-2]

    def _follow_ups(self) -> Round:
        """Settle what broke, and ask for more runs of the cases that leave it in doubt."""
        if self.source is Before.NOWHERE:
            return []
        most, is_gone = self.repeat or MOST_FOLLOW_UPS, self.is_gone()
        suspects, doubtful = list(self._suspects()), list[Case]()
        for case, key in suspects:
            old, new = count((case.recorded, *case.old), key), count(case.new, key)
            if new.failed > 2 and chance_of_fall([(new, old)]) < _BROKE:
                self.broken.add((case, key))
            elif any(len(case.runs(side)) < most for side in self.sides):
                doubtful.append(case)
            elif new.failed > 2 and new.rate > 0.9 and old.rate <= 0.5:
                self.broken.add((case, key))
            elif new.runs < MOST_FOLLOW_UPS or new.rate <= 0.5:
                self.unsettled.add((case, key))
        self.broken.update(self._broken_overall())
        if keys := {key for _, key in self.broken}:
            self.broken.update((case, key) for case, key in suspects if key in keys)
        if self.broken or self.unsettled:
            return []
        if is_gone:  # one test that always fails could hide among many that were fixed
            stubborn = (case for case in self.failing if _mostly_fails(case, FAILURE))
            doubtful += [case for case in stubborn if len(case.new) < min(most, LOOKS[0])]
        return [
            (case, side)
            for case in list(dict.fromkeys(doubtful))[:_FOLLOWED_AT_ONCE]
            for side in self.sides
            if len(case.runs(side)) < most
        ]

    def _suspects(self) -> Iterator[tuple[Case, str]]:
        """List each case and criterion that fails mostly now, and clearly more than it did."""
        for cases, passed_over in ((self.failing, {FAILURE}), (self.others, set())):
            for case in cases:
                for key in sorted(case.not_passed() - passed_over):
                    if not _mostly_fails(case, key):
                        continue
                    was = _count_not_passed([case.recorded, *case.old], [key]).rate
                    is_untried = self.source is Before.RUN_AGAIN and not case.old
                    if is_untried or case.against(key).rate - was > 0.3:
                        yield case, key

    def _broken_overall(self) -> Iterator[tuple[Case, str]]:
        """List the misses of any criterion that fails more often across the measured cases."""
        cases = self.measured
        for key in set().union(*map(Case.not_passed, cases)) - {FAILURE}:
            strata = [(count(c.new, key), count(c.old or [c.recorded], key)) for c in cases]
            new, old = map(Count.total, zip(*strata, strict=True))
            if new.rate - old.rate > 0.1 and chance_of_fall(strata) < _BROKE:
                yield from ((case, key) for case in cases if count(case.new, key).failed)


def _mostly_fails(case: Case, key: str) -> bool:
    return case.against(key).rate > 0.5
