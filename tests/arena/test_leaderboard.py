import random
from math import isfinite

import pytest

from rubricate.arena.judge_records import judge_records
from rubricate.arena.leaderboard import Ballot, leaderboard


def ballot(prompt, first="a", second="b", people=None, judge=None, **fields):
    judges = {} if judge is None else {"j": judge}
    return Ballot(prompt=prompt, first=first, second=second, people=people, judges=judges, **fields)


def ranked(ballots):
    return leaderboard(ballots, {})


def test_three_wins_in_four_is_a_lead_of_191_points():
    (group,) = ranked([ballot(n, people=float(n % 4 > 0)) for n in range(4000)]).groups
    assert [each.rating.value for each in group] == pytest.approx([1095.4, 904.6], abs=0.1)
    assert [(each.label, each.votes, each.is_close_to_next) for each in group] == [
        ("a", 4000, False),
        ("b", 4000, False),
    ]


def test_an_unbeaten_model_has_a_finite_rating_and_a_wide_interval():
    best, _ = ranked([ballot(n, people=1) for n in range(5)]).groups[0]
    assert isfinite(best.rating.high) and best.rating.width > 500 and best.is_close_to_next


def test_votes_on_one_prompt_count_for_less_than_votes_on_many():
    def width(prompts):
        votes = [ballot(n % prompts, people=float(n % 2)) for n in range(200)]
        return ranked(votes).groups[0][0].rating.width

    assert width(4) > 3 * width(200)


def test_models_that_never_met_are_ranked_apart():
    board = ranked([ballot(1, people=1), ballot(1, "c", "d", 0), ballot(2, "d", "e", 0.5)])
    assert [{each.label for each in group} for group in board.groups] == [{*"cde"}, {*"ab"}]


def test_a_judge_ranks_only_where_no_person_has_voted():
    judged = [ballot(n, judge=0) for n in range(500)] + [ballot(0, "a", "c", judge=0)]
    assert ranked(judged).basis == "judge"
    board = ranked([*judged, ballot("mine", people=1)])
    assert (board.basis, board.groups[0][0].label, board.unranked) == ("people", "a", ["c"])


@pytest.mark.parametrize(("pool", "basis"), [("drawn", "corrected"), (None, "people")])
def test_a_judge_tightens_only_a_blind_random_sample(pool, basis):
    chance = random.Random(0)
    truth = [float(chance.random() < 0.6) for _ in range(600)]
    sample = [ballot(n, people=vote, judge=vote, pool=pool) for n, vote in enumerate(truth[:60])]
    rest = [ballot(n, judge=truth[n], pool="drawn") for n in range(60, 600)]
    board, alone = ranked(sample + rest), ranked(sample)
    assert (board.basis, alone.basis) == (basis, "people")
    narrowing = board.groups[0][0].rating.width / alone.groups[0][0].rating.width
    assert narrowing < 0.5 if pool else narrowing == 1


def test_a_judge_that_always_takes_one_side_moves_nothing():
    sample = [ballot(n, people=float(n % 3 > 0), judge=0, pool="drawn") for n in range(60)]
    rest = [ballot(n, judge=0, pool="drawn") for n in range(60, 600)]
    assert ranked(sample + rest).groups == ranked(sample).groups


def test_a_judges_record_shows_its_leanings():
    ballots = [
        ballot(n, people=float(n % 2), judge=1, first_is_longer=True, picks={"j": (2, 0)})
        for n in range(20)
    ]
    (record,) = judge_records(ballots)
    shares = (record.agreement, record.first, record.longer, record.people_longer)
    assert [each.value for each in shares] == [0.5, 1, 1, 0.5] and record.kappa == 0
