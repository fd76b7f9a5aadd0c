"""The rules of a proof. `benchmarks/proofs.py` measures how often they are right."""

from itertools import count

import pytest

from rubricate.fixes.experiment import FAILURE, Before, Case, Experiment, Run, Side
from rubricate.grading.exact_test import Count, chance_of_fall

BAD, GOOD = Run("bad", frozenset({FAILURE})), Run("good")
BROKEN, FAILED_CALL = Run("odd", frozenset({"other"})), Run("", undecided=frozenset({FAILURE}))


def tried(new, failing=1, others=0, old=lambda test, n: BAD, source=Before.RUN_AGAIN, **more):
    """`old` and `new` give the nth run of a test."""
    cases = [Case(BAD if test < failing else GOOD) for test in range(failing + others)]
    experiment = Experiment(cases[:failing], cases[failing:], source, **more)
    for wanted in experiment.rounds():
        for case, side in wanted:
            case.add(
                side, (old if side is Side.OLD else new)(cases.index(case), len(case.runs(side)))
            )
    return experiment


def test_the_exact_test_gives_the_chances_that_can_be_worked_out_by_hand():
    assert chance_of_fall([(Count(3, 4), Count(1, 4))]) == pytest.approx(17 / 70)
    assert chance_of_fall([(Count(1, 1), Count(0, 1))] * 5) == pytest.approx(1 / 32)
    assert chance_of_fall([(Count(4, 4), Count(4, 4)), (Count(), Count(0, 3))]) == pytest.approx(1)


@pytest.mark.parametrize("always_fails", [0, 19])
def test_one_test_that_still_fails_cannot_hide_among_the_fixed(always_fails):
    experiment = tried(lambda test, n: BAD if test == always_fails else GOOD, failing=20)
    assert experiment.outcome == "improved"


def test_a_failure_that_the_old_setup_does_not_show_cannot_be_proved_fixed():
    experiment = tried(lambda *_: GOOD, old=lambda *_: GOOD)
    assert (experiment.outcome, experiment.before) == ("not-reproduced", (0, 48))


def test_it_stops_early_when_nothing_has_changed():
    experiment = tried(lambda *_: BAD)
    assert (experiment.outcome, experiment.after) == ("not-shown", (12, 12))


@pytest.mark.parametrize(("old", "outcome"), [(GOOD, "broke"), (BROKEN, "proved")])
def test_a_test_has_broken_only_if_the_old_setup_still_passes_it(old, outcome):
    experiment = tried(
        lambda test, n: BROKEN if test else GOOD, others=1, old=lambda test, n: old if test else BAD
    )
    assert experiment.outcome == outcome


def test_a_failure_that_moves_to_another_test_is_a_break():
    old, new = (lambda test, n: GOOD if test else BAD), (lambda test, n: BAD if test else GOOD)
    assert tried(new, others=1, old=old).outcome == "broke"


def test_a_rare_failed_call_counts_against_the_fix_and_many_decide_nothing():
    calls = count()
    assert tried(lambda *_: GOOD if next(calls) else FAILED_CALL).after == (0, 6)
    assert tried(lambda test, n: GOOD if n % 3 else FAILED_CALL).outcome == "undecided"


@pytest.mark.parametrize(("old", "outcome"), [(GOOD, "undecided"), (FAILED_CALL, "proved")])
def test_a_test_that_gives_no_answer_matters_if_it_used_to_give_one(old, outcome):
    def runs(first, second):
        return lambda test, n: second if test else first

    assert tried(runs(GOOD, FAILED_CALL), others=1, old=runs(BAD, old)).outcome == outcome


@pytest.mark.parametrize(
    ("in_session", "outcome"),
    [((1, 1), "not-reproduced"), ((1, 9), "not-reproduced"), ((4, 6), "proved")],
)
def test_the_failure_that_was_noticed_in_a_session_is_no_evidence(in_session, outcome):
    experiment = tried(lambda *_: GOOD, source=Before.SESSION, in_session=Count(*in_session))
    assert experiment.outcome == outcome
