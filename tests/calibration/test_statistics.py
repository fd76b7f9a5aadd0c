import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from rubricate.grading.statistics import (
    Pair,
    agreement,
    bounded_mean,
    paired,
    wilson,
)
from rubricate.measure.estimates import (
    Known,
    Sample,
    StratumCount,
    corrected_difference,
    errors_left,
    estimate,
    labels_needed,
    no_estimate,
)
from rubricate.measure.sampling import DESIGN, Stratum, plan

MET, NOT_MET, SPLIT = (
    Stratum("m", True, False),
    Stratum("m", False, False),
    Stratum("m", True, True),
)


def test_wilson_matches_the_textbook():
    interval = wilson(0.8, 50)
    assert (interval.low, interval.high) == approx((0.6696, 0.8876), abs=1e-4)


@pytest.mark.parametrize(
    ("counts", "value"),
    [((200, 50, 100, 150), 0.4), ((70, 325, 5, 100), 0.0611), ((70, 5, 325, 100), 0.0611)],
    ids=["balanced", "too kind", "too harsh"],
)
def test_kappa_and_its_interval_match_a_bootstrap(counts, value):
    cells = [Pair(True, True), Pair(True, False), Pair(False, True), Pair(False, False)]
    pairs = [cell for cell, count in zip(cells, counts, strict=True) for _ in range(count)]
    kappa, chance = agreement(pairs).kappa, random.Random(0)
    resampled = sorted(agreement(chance.choices(pairs, k=500)).kappa.value for _ in range(1000))
    assert kappa.value == approx(value, abs=1e-3)
    assert (kappa.low, kappa.high) == approx((resampled[25], resampled[974]), abs=0.015)


def test_perfect_agreement_on_a_few_labels_is_not_certainty():
    kappa = agreement([Pair(True, True), Pair(False, False)] * 5).kappa
    assert (kappa.value, kappa.low < 0.6) == (1, True)


def test_the_interval_matches_simulated_beta_binomials():
    counts = [
        StratumCount(MET, 600, 20, 19),
        StratumCount(NOT_MET, 500, 15, 2),
        StratumCount(SPLIT, 150, 15, 8),
    ]
    chance = random.Random(0)

    def simulate(c):
        share = chance.betavariate(c.passed + 0.5, c.drawn - c.passed + 0.5)
        return c.passed + sum(chance.random() < share for _ in range(c.size - c.drawn))

    totals = sorted((40 + sum(map(simulate, counts))) / 1300 for _ in range(3000))
    interval = estimate(counts, Known(50, 40))
    assert (interval.low, interval.high) == approx((totals[75], totals[2924]), abs=0.01)


@given(st.lists(st.lists(st.integers(0, 300), min_size=3, max_size=3).map(sorted), min_size=1))
def test_the_interval_is_ordered_and_possible_and_exact_once_all_is_drawn(strata):
    counts = [StratumCount(MET, size, drawn, passed) for passed, drawn, size in strata]
    interval, total = estimate(counts, Known(1, 1)), 1 + sum(c.size for c in counts)
    assert (1 + sum(c.passed for c in counts)) / total <= interval.low <= interval.value
    assert interval.value <= interval.high <= 1
    assert (
        estimate([StratumCount(MET, c.drawn, c.drawn, c.passed) for c in counts], Known(1, 1)).width
        == 0
    )


def test_a_large_stratum_with_no_label_gives_no_estimate():
    assert "stratum" in no_estimate(
        [StratumCount(MET, 100, 30, 30), StratumCount(NOT_MET, 100)], Known()
    )


def test_the_labels_said_to_be_needed_give_the_width():
    more = labels_needed([StratumCount(MET, 5000, 50, 40)], Known(), 0.1)
    assert estimate(
        [StratumCount(MET, 5000, 50 + more, 0.8 * (50 + more))], Known()
    ).width == approx(0.1, abs=0.003)


@pytest.mark.parametrize(("design", "of_split"), [(1, 135), (DESIGN, 100)])
def test_split_strata_are_drawn_faster_in_a_seeded_order(design, of_split):
    split = Stratum("m", True, True, design=design)
    claims = [(f"c{n}", split if n % 2 else MET) for n in range(600)]
    assert Counter(draw.stratum for draw in plan(claims, 1)[:180])[split] == of_split
    assert plan(claims, 1) == plan(claims, 1) != plan(claims, 2)


@pytest.mark.parametrize(
    ("differences", "decided"), [([3, 3], False), ([3] * 5, True), ([1, -1] * 9, False)]
)
def test_a_paired_interval_needs_more_than_a_couple_of_equal_differences(differences, decided):
    assert (paired(differences).low > 0) is decided


def test_a_bounded_mean_of_two_values_is_close_to_wilsons():
    interval, plain = bounded_mean([5] * 160 + [-5] * 40, 5), wilson(0.8, 200)
    assert (interval.low, interval.high) == approx(
        (plain.low * 10 - 5, plain.high * 10 - 5), abs=0.02
    )


@pytest.mark.parametrize(
    ("differences", "decided"),
    [([5] * 3, False), ([5] * 6, True), ([1] * 10, True), ([5, 5] + [0] * 6, False)],
)
def test_few_tests_name_a_winner_only_when_they_all_agree(differences, decided):
    assert (bounded_mean(differences, 5).low > 0) is decided


def test_tests_that_all_tie_leave_room_for_one_that_would_not():
    assert bounded_mean([0] * 7, 5).high > 1.5


def test_a_corrected_difference_matches_simulated_beta_binomials():
    base = [StratumCount(MET, 300, 30, 29), StratumCount(NOT_MET, 200, 20, 6)]
    other = [StratumCount(MET, 400, 40, 24), StratumCount(NOT_MET, 100, 10, 0)]
    chance = random.Random(0)

    def simulate(c):
        share = chance.betavariate(c.passed + 0.5, c.drawn - c.passed + 0.5)
        return c.passed + sum(chance.random() < share for _ in range(c.size - c.drawn))

    gaps = sorted((sum(map(simulate, other)) - sum(map(simulate, base))) / 500 for _ in range(2000))
    interval = corrected_difference(Sample(base), Sample(other), by_chance=0)
    assert (interval.low, interval.high) == approx((gaps[50], gaps[1949]), abs=0.02)


def test_undecided_draws_widen_the_interval_both_ways_and_leave_the_estimate():
    sure, unsure = (estimate([StratumCount(MET, 900, 40, 30, n)], Known()) for n in (0, 10))
    assert unsure.value == sure.value
    assert unsure.low < sure.low - 0.08 < sure.high + 0.02 < unsure.high


def test_errors_found_beyond_the_estimate_do_not_make_it_certain_of_none():
    errors = [StratumCount(MET, 1000, 50, 2)]
    assert errors_left(errors, found=2, unreviewed=950).value == approx(37, abs=2)  # beta(2¼, 48¾)
    assert errors_left(errors, found=150, unreviewed=600).high > 20
