import pytest

from rubricate.core import suite
from rubricate.core.candidates import Candidate
from rubricate.core.claims import CardClaim, CriterionClaim, RatingClaim
from rubricate.core.messages import text_parts
from rubricate.core.opinions import How, Opinion, Source
from rubricate.core.records import Answer, Result, Status
from rubricate.grading.graded import grade
from rubricate.grading.scorecard import ASSESSABLE
from rubricate.runs.scorecards.card import read_card, scorecard_json
from tests.scorecards.cards import reply

ANSWER = Answer(turn=0, status=Status.COMPLETE, parts=text_parts("4"))


def judged(name, *arguments, **options):
    value = read_card(reply(*arguments, **options))
    return Opinion(
        answer_id=ANSWER.id, claim=CardClaim(), source=Source.JUDGE, author=name, value=value
    )


def failed(name):
    return Opinion(
        answer_id=ANSWER.id, claim=CardClaim(), source=Source.JUDGE, author=name, error="down"
    )


def marked(field, value, how=How.IN_VIEW):
    claim = RatingClaim(field)
    return Opinion(
        answer_id=ANSWER.id, claim=claim, source=Source.PERSON, author="me", value=value, how=how
    )


def graded(*opinions, answers=(ANSWER,), criteria=()):
    test = suite.Test("t", (suite.Turn("Add 2 and 2.", criteria),))
    return grade(
        Result(
            id="r",
            session_id="s",
            position=0,
            test=test,
            candidate=Candidate.of("m"),
            answers=answers,
            opinions=opinions,
        )
    )


def test_a_panel_gives_the_median_and_shows_the_spread():
    card = scorecard_json(
        graded(
            judged("a", 2, flags=["has-bug", "odd"], confidence=0.2),
            judged("b", 8, flags=["has-bug"], confidence=0.9),
            judged("c", 9, flags=["clean-code"], confidence=0.5),
            failed("d"),
        )
    )
    assert (card["quality"]["overall"], card["spread"]["quality"]["overall"]) == (8, 7)
    assert (card["flags"], card["unmapped_flags"]) == (["has-bug"], ["odd"])
    assert card["confidence"] == 0.5


def test_two_judges_can_have_a_median_between_them():
    assert scorecard_json(graded(judged("a", 7), judged("b", 8)))["quality"]["overall"] == 7.5


def test_a_failure_is_no_scorecard():
    assert scorecard_json(graded(failed("a"))) is None


def test_a_card_does_not_pass_to_a_new_attempt():
    again = Answer(turn=0, status=Status.COMPLETE, parts=text_parts("5"))
    assert scorecard_json(graded(judged("a"), answers=(ANSWER, again))) is None


def test_a_persons_changes_apply_and_the_judges_original_stays():
    changes = [marked("quality.overall", 3), marked("flag.clean-code", False)]
    card = scorecard_json(graded(judged("a", 7, flags=["clean-code"]), *changes))
    original = card["judges"][0]["scorecard"]
    assert (card["quality"]["overall"], card["flags"]) == (3, [])
    assert (original["quality"]["overall"], original["flags"]) == (7, ["clean-code"])


@pytest.mark.parametrize(
    ("correctness", "assessable", "doubtful"),
    [(4, True, True), (5, True, False), (1, False, False)],
)
def test_quality_far_above_assessable_correctness_is_doubtful(correctness, assessable, doubtful):
    opinion = judged("a", 7, {"quality.correctness": correctness, ASSESSABLE: assessable})
    assert scorecard_json(graded(opinion))["doubtful"] is doubtful


def test_ratings_leave_the_score_and_the_counts_alone():
    met = Opinion(
        answer_id=ANSWER.id, claim=CriterionClaim(0), source=Source.JUDGE, author="a", value=True
    )
    criteria = (suite.Criterion("Gives 4"),)
    card = judged("a", 1, flags=["has-bug"]), marked("flag.clean-code", False), failed("b")
    plain, rated = graded(met, criteria=criteria), graded(met, *card, criteria=criteria)
    assert (rated.score, rated.tally()) == (5, plain.tally())
    assert [rating.missed or rating.passed for rating in rated.turns[0].ratings] == [False] * 26
