import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.formats.suite.arithmetic import miscalculations


@pytest.mark.parametrize(
    ("statement", "right", "wrong"),
    [
        ("Converts: 15 * 3.785 = {} liters", "56.775", "56.776"),
        ("15 × 3.785 = {}.", "56.8", "56.7"),
        ("Gets 15 x 3 + 2 = {}, as asked", "47", "5"),
        ("Year 1: 10000 * (1 + 0.05/4)^4 ≈ {}", "$10,509.45", "$10,509.47"),
        ("Leaves 56.775 - 16.41 ≈ {} L", "40.36", "40.35"),
        ("Roughly 1,234 * 10 ≈ {} km", "12,300", "12,500"),
        ("So x = 2 ** 10 = {}", "1024", "1000"),
        ("The share is 1/8 = {}", "12.5%", "13.5%"),
        ("Multiplies (12 * 4 = {})", "48", "46"),
        ("Finds 3 − 5 = {} (below zero)", "-2", "2"),
    ],
)
def test_a_calculation_is_held_to_the_precision_given(statement, right, wrong):
    assert list(miscalculations(statement.format(right))) == []
    [mistake] = miscalculations(statement.format(wrong))
    assert mistake.endswith(f", not {wrong}.")


def test_the_true_value_is_given():
    assert list(miscalculations("Has 15 * 3.785 = 57.8")) == ["15 * 3.785 is 56.775, not 57.8."]


@pytest.mark.parametrize(
    "text",
    [
        "t - 2 - 13 = 13 - t + 2",
        "x -2 + 3 = 5",
        "2x + 3 * 4 = 20",
        "2 * 3 = 2y",
        "2 * 3 = 2 y",
        "(t-2) - 13:00 = 13:00 - (t-2)",
        "13:30 - 2 = 11",
        "0x10 + 0x20 = 0x30",
        "0x10 + 2 = 18",
        "0011 + 0001 = 100",
        "In binary, 1 + 1 = 10",
        "5 + 4 = 2 (mod 7)",
        "10% of 50 + 5 = 10",
        "100 + 10% = 110",
        "sqrt(16) + 1 = 5",
        "log 100 + 1 = 3",
        "3 dogs 2 + 1 = 6",
        "2(3 + 1) = 8",
        "1,5 * 2 = 3",
        "7 / 2 = 3,5",
        "10 000 + 5 = 10 005",
        "1000 * 2000 = 2 million",
        "3 * 30 = 1 hour 30 minutes",
        "3 / 2 = 1 1/2",
        "2 + 3 = 4 + 1",
        "Pages 7-9 = 3 pages",
        "Does not claim that 2 + 2 = 5",
        "1 / 0 = 0",
        "0 ^ -1 = 1",
        "9^9^9^9 = 1",
        "1 + " * 10_000 + "1 = 10001",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_understood_is_passed_over(text):
    assert list(miscalculations(text)) == []


@given(st.text("0123456789.,()+-*/^x$% ", max_size=20), st.sampled_from("=≈"))
def test_no_expression_raises(expression, relation):
    assert len(list(miscalculations(f"{expression} {relation} 1"))) <= 1
