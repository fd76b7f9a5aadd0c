import random

import pytest

from rubricate.measure import triage
from rubricate.measure.triage import TriageRow
from tests.support.labelled import matrix, row


def verdict(name, *signs, person=None, criterion=None, probability=None):
    return TriageRow(name, criterion or name, True, signs, probability, person)


def first(waiting, reviewed=()):
    return triage.most_doubtful(waiting, reviewed).claim_id


def test_a_sign_that_proves_to_mark_errors_rises_above_dissent():
    waiting = [verdict("split", "split"), verdict("banned", "ban MET")]
    reviewed = [verdict(f"b{n}", "ban MET", person=False) for n in range(15)]
    reviewed += [verdict(f"s{n}", "split", person=True) for n in range(15)]
    assert (first(waiting), first(waiting, reviewed)) == ("split", "banned")


def test_an_override_points_to_the_same_verdict_on_that_criterion():
    waiting = [verdict("a"), verdict("b", criterion="shared")]
    assert first(waiting, [verdict("c", criterion="shared", person=False)]) == "b"


@pytest.mark.parametrize(("repeats", "chosen"), [(True, "same"), (False, "split")])
def test_an_override_leads_on_only_while_errors_prove_to_repeat_on_a_criterion(repeats, chosen):
    reviewed = [verdict("last", criterion="shared", person=False)]
    for name in "abcdef":
        reviewed.append(verdict(name, person=False))
        reviewed += [verdict(name, person=not repeats) for _ in range(3)]
        reviewed += [verdict(name * 2, person=True) for _ in range(4)]
    waiting = [verdict("split", "close vote"), verdict("same", criterion="shared")]
    assert first(waiting, reviewed) == chosen


@pytest.mark.parametrize(("useful", "chosen"), [(True, "unsure"), (False, "sure")])
def test_a_probability_ranks_only_once_it_predicts_the_labels(useful, chosen):
    waiting = [verdict("sure", probability=0.99), verdict("unsure", probability=0.55)]
    chance = random.Random(1)
    reviewed = [
        verdict(str(n), probability=n / 80, person=n > 55 if useful else chance.random() < 0.5)
        for n in range(40, 80)
    ]
    assert (first(waiting), first(waiting, reviewed)) == ("sure", chosen)


async def doubted(open_app):
    async with open_app() as app:
        await app.press("d")
        return app.app.page.verdict.answer.text


async def test_a_derived_check_against_every_judge_comes_before_even_a_tie(load, open_app):
    against = row(3, {"j": False, "k": False}, text="Exactly 2 words")
    load([row(1, {"j": True, "k": True}), row(2, {"j": True, "k": False}), against])
    assert await doubted(open_app) == "Answer 3"


async def test_a_lone_judges_pass_with_no_word_of_the_reference_comes_first(load, open_app):
    rows = [row(n, {"j": True}, text="Gives the capital, Lima") for n in range(2)]
    load([rows[0] | {"response": "Lima"}, rows[1] | {"response": "Quito"}])
    assert await doubted(open_app) == "Quito"


async def test_after_an_audit_d_says_how_many_are_still_wrong(load, answer_draws, open_app):
    load(matrix(30, 0, 0, 30, labelled=False))
    answer_draws(20, lambda question: True)
    async with open_app() as app:
        await app.press("d")
        assert "of the 40 unreviewed verdicts are wrong" in app.text
