"""Which tests of different models are the same test, and which criteria they share."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rubricate.core.claims import CriterionClaim
from rubricate.core.codec import dump
from rubricate.core.ids import digest
from rubricate.core.records import Amendment
from rubricate.core.suite import Criterion, Test
from rubricate.grading.graded import Graded, grade
from rubricate.grading.verdicts import Verdict


@dataclass(frozen=True)
class PlacedTest:
    session_id: str
    position: int
    test: Test

    @cached_property
    def asks(self) -> str:
        """Without the system prompt, since changing that is a reason to compare."""
        prompts = (turn.prompt.strip() for turn in self.test.turns)
        return digest(dump(self.test.history), *prompts)

    @cached_property
    def criteria(self) -> Hashable:
        return tuple(tuple(map(_scored_as, turn.criteria)) for turn in self.test.turns)


_LIKENESSES: tuple[Callable[[PlacedTest], Hashable], ...] = (
    lambda t: (t.session_id, t.position),
    lambda t: (t.asks, t.test.system, t.criteria, t.test.id),
    lambda t: (t.asks, t.test.system, t.criteria),
    lambda t: (t.asks, t.test.system, t.test.id),
    lambda t: (t.asks, t.criteria),
    lambda t: (t.asks, t.test.id),
    lambda t: t.asks,
    lambda t: (t.test.id, t.test.turns[0].prompt),  # one test has gained a follow-up turn
)
"""Closest first. An id may be only a test's place, so it tells apart tests that ask the same."""


def line_up(columns: Sequence[Sequence[PlacedTest]]) -> list[dict[int, PlacedTest]]:
    """Rows of tests that ask the same, each by its column. A test is in exactly one row."""
    rows: list[dict[int, PlacedTest]] = []
    for column, tests in enumerate(columns):
        unpaired = list(tests)
        for likeness in _LIKENESSES:
            if not unpaired:
                break
            free: dict[Hashable, deque[dict[int, PlacedTest]]] = defaultdict(deque)
            for row in rows:
                for key in () if column in row else {likeness(test) for test in row.values()}:
                    free[key].append(row)
            if free:
                unpaired = [t for t in unpaired if not _join(free[likeness(t)], column, t)]
        rows += [{column: test} for test in unpaired]
    return rows


def _join(rows: deque[dict[int, PlacedTest]], column: int, test: PlacedTest) -> bool:
    while rows:
        if column not in (row := rows.popleft()):
            row[column] = test
            return True
    return False


def on_shared_criteria(results: Sequence[Graded]) -> tuple[list[Graded], int]:
    """Each scored again on the criteria that all of them have, and how many are left out."""
    keys = [{key for key, _ in _live_criteria(graded)} for graded in results]
    shared = set.intersection(*keys)

    def narrowed(graded: Graded) -> Graded:
        voided = [
            Amendment(turn=v.answer.turn, criterion=v.claim.criterion, void=True, author="")
            for key, v in _live_criteria(graded)
            if key not in shared and isinstance(v.claim, CriterionClaim)
        ]
        result = graded.result
        return (
            grade(replace(result, amendments=(*result.amendments, *voided))) if voided else graded
        )

    return [narrowed(graded) for graded in results], len(set.union(*keys) - shared)


def _live_criteria(graded: Graded) -> Iterator[tuple[Hashable, Verdict]]:
    for number, turn in enumerate(graded.turns):
        follow_up = turn.turn.prompt.strip() if number else ""  # the first prompt paired them
        for verdict in turn.live:
            yield (number, follow_up, _scored_as(verdict.criterion)), verdict


def _scored_as(criterion: Criterion) -> Hashable:
    """A criterion that weighs differently moves the score by itself, so it is another criterion."""
    flags = criterion.critical, criterion.optional, criterion.constraint
    return criterion.id, criterion.weight, *flags
