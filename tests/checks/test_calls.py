"""The check of an answer's tool calls."""

import pytest

from rubricate.core.messages import Excerpt, Text, ToolCall, ToolResult
from rubricate.grading.checks import Submission, parse_check

BOOKING = '{"seat": 12, "paid": true, "who": {"name": "Ida", "age": 40}, "legs": ["OSL", "BGO"]}'
STEPS = [
    Text("I will not call cancel."),
    ToolCall("book", BOOKING),
    ToolResult("ok", "cancel"),
    ToolCall("book", '{"seat": "007"}'),
    ToolCall("pay", '{"amount": 1'),
]


@pytest.mark.parametrize(
    ("spec", "met"),
    [
        ({"calls": "book"}, True),
        ({"calls": "cancel"}, False),
        ({"calls": "boo"}, False),
        ({"calls": "book", "times": "2"}, True),
        ({"calls": "book", "times": {"max": 1}}, False),
        ({"calls": "cancel", "times": 0}, True),
        ({"calls": "book", "arguments": {"seat": "12.0", "paid": "true"}, "times": 1}, True),
        ({"calls": "book", "arguments": {"seat": 12, "who": {"name": "Ida"}}}, True),
        ({"calls": "book", "arguments": {"seat": "007"}}, True),
        ({"calls": "book", "arguments": {"seat": "7"}}, False),
        ({"calls": "book", "arguments": {"paid": 1}}, False),
        ({"calls": "book", "arguments": {"legs": ["OSL", "BGO"]}}, True),
        ({"calls": "book", "arguments": {"legs": ["OSL"]}}, False),
        ({"calls": "book", "arguments": {"meal": "null"}}, False),
        ({"calls": "pay"}, True),
        ({"calls": "pay", "arguments": {"amount": 1}}, None),
        ({"all": [{"calls": "book"}, {"has": "cancel"}]}, True),
    ],
)
def test_calls_are_counted_and_not_turns_the_verdict_round(spec, met):
    answer = Submission(STEPS[0].content, STEPS)
    assert parse_check(spec).run(answer).met is met
    assert parse_check({"not": spec}).run(answer).met is (None if met is None else not met)


def test_an_answer_of_calls_alone_is_decided_and_the_call_is_shown():
    outcome = parse_check({"not": {"calls": "book"}}).run(Submission("", STEPS[1:3]))
    assert (outcome.met, outcome.detail) == (False, "calls book 1 time")
    assert outcome.excerpts == (Excerpt(0, len(BOOKING), 0),)
