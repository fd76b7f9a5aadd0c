"""Says how a suite file now differs from the session that was run from it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from rubricate.core.codec import dump
from rubricate.core.readonly import readonly
from rubricate.core.records import AddedCriterion
from rubricate.core.suite import Criterion, Per, Suite, Test
from rubricate.core.text import counted
from rubricate.grading.graded import Graded


@readonly
class SuiteChanges:
    gained: list[AddedCriterion]
    """The session lacks these criteria of the file, on tests that still ask the same."""
    asked_anew: int
    """This many tests' prompts changed, so that their stored answers don't answer them."""

    @property
    def new_criteria(self) -> str:
        count = len({added.criterion.version for added in self.gained})
        return counted(count, "new criterion", "new criteria")


def compare(suite: Suite, stored: Iterable[Graded], author: str) -> SuiteChanges:
    """`stored` has one result for each of the session's tests. Tests are paired by id."""
    in_file = {test.id: test for test in suite.tests}
    lacking: dict[str, list[AddedCriterion]] = defaultdict(list)
    turns = asked_anew = 0
    for graded in stored:
        was, position = graded.result.test, graded.result.position
        turns += len(was.turns)
        if (now := in_file.get(was.id)) is None:
            continue
        if _asked(was) != _asked(now):
            asked_anew += 1
            continue
        for turn in range(len(now.turns)):
            for criterion in _lacking(graded, now, turn):
                added = AddedCriterion(
                    criterion=criterion, position=position, turn=turn, author=author
                )
                lacking[dump(replace(criterion, line=None))].append(added)
    gained = []
    for alike in lacking.values():
        everywhere = len(alike) == turns
        gained += [replace(alike[0], position=None, turn=None)] if everywhere else alike
    return SuiteChanges(gained, asked_anew)


def _asked(test: Test) -> object:
    return test.system, test.history, [turn.message for turn in test.turns]


def _lacking(graded: Graded, now: Test, turn: int) -> Iterable[Criterion]:
    """One that the person voided or reworded in the session is not new."""
    known = [*graded.result.criteria(turn).values()]
    known += [verdict.criterion for verdict in graded.turns[turn].criteria]
    versions = {each.version_per(Per.TURN) for each in known}
    in_file = {each.version_per(Per.TURN): each for each in now.turns[turn].criteria}
    return [each for version, each in in_file.items() if version not in versions]
