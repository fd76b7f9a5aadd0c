from dataclasses import replace

import pytest

from rubricate.core.claims import NA
from rubricate.core.opinions import How, Source
from rubricate.grading.opinions import blind_votes
from rubricate.grading.verdicts import Doubt, Verdict
from tests.support.building import graded_from, said


def verdict(*opinions):
    return graded_from([None], extra=opinions).turns[0].criteria[0]


def panel(*votes):
    return [said(Source.JUDGE, vote, author=f"j{seat}") for seat, vote in enumerate(votes)]


def test_a_person_outranks_a_check_and_a_check_the_judges():
    judged, checked = panel(True, True), said(Source.CHECK, False)
    outcomes = [
        verdict(*judged),
        verdict(*judged, said(Source.CHECK, None)),
        verdict(*judged, checked),
        verdict(*judged, checked, said(Source.PERSON, True)),
    ]
    assert [(v.met, v.decided_by) for v in outcomes] == [
        *((True, "judges"), (True, "judges"), (False, "check"), (True, "human"))
    ]


def test_a_tie_is_no_verdict_and_a_failed_judge_has_no_vote():
    assert verdict(*panel(True, False)).met is None
    assert verdict(*panel(None, None)).met is None
    assert verdict(*panel(False, None, None)).met is False


def test_a_judge_votes_once_and_its_failure_displaces_nothing():
    assert verdict(*panel(True), *panel(False)).votes == [False]
    assert verdict(*panel(True), *panel(None)).votes == [True]
    assert verdict(*panel(True), said(Source.JUDGE, False, author="j0+learned")).votes == [False]
    assert verdict(*panel(True), said(Source.JUDGE, False, how=How.TRIAL)).votes == [True]


def test_undo_brings_back_the_earlier_opinion_as_it_was_given():
    first = said(Source.PERSON, True, how=How.BULK)
    second = said(Source.PERSON, False, supersedes=first.id)
    undo = said(Source.PERSON, None, how=How.UNDO, supersedes=second.id)
    assert verdict(first, second, undo).people == (first,)


def test_superseding_outranks_the_order_of_clocks():
    first = said(Source.PERSON, True)
    assert verdict(said(Source.PERSON, False, supersedes=first.id), first).person is False


def test_seeing_the_verdict_does_not_change_a_blind_label_but_clearing_does():
    blind = said(Source.PERSON, True, how=How.AUDIT)
    assert blind_votes([blind, said(Source.PERSON, False)]) == [True]
    assert blind_votes([blind, said(Source.PERSON, None)]) == []
    assert blind_votes([said(Source.PERSON, True)]) == []


def test_levels_of_doubt():
    assert verdict().doubt is Doubt.NO_VERDICT
    assert verdict(*panel(True), said(Source.CHECK, False)).doubt is Doubt.CHECK_DISAGREES
    assert verdict(*panel(True, True, False)).doubt is Doubt.SPLIT
    assert verdict(said(Source.JUDGE, True, evidence="invented")).doubt is Doubt.UNGROUNDED
    assert verdict(*panel(False)).doubt is Doubt.NONE


@pytest.mark.parametrize(
    ("votes", "value"),
    [((True, False), False), ((True, False, NA), False), ((True, NA), None), ((None, None), None)],
)
def test_a_check_decides_where_tied_judges_agree_that_it_applies(votes, value):
    plain = verdict(*panel(*votes), said(Source.CHECK, False))
    criterion = replace(plain.criterion, when="The user asks for a poem")
    assert Verdict(plain.answer, plain.claim, criterion, plain.opinions).value is value
