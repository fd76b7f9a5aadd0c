import json

import pytest

from rubricate.grading.loose_json import UnreadableReply
from rubricate.grading.scorecard import SCORES, YES_OR_NO
from rubricate.runs.scorecards.card import read_card
from tests.scorecards.cards import card, reply


def test_a_valid_reply_is_read_whatever_stands_around_it():
    text = f"Here it is:\n```json\n{reply(flags=['clean-code'], confidence=1)}\n```"
    assert read_card(text) == card(flags=["clean-code"], confidence=1.0) | {"unmapped_flags": []}


@pytest.mark.parametrize("score", [0, 11, -3, 7.5, True, "7", None, [7]])
def test_a_score_that_is_not_a_whole_number_from_1_to_10_is_refused(score):
    with pytest.raises(UnreadableReply, match=r"quality\.explanation must be a whole number"):
        read_card(reply(7, {"quality.explanation": score}))


@pytest.mark.parametrize("confidence", [-0.1, 1.01, 80, True, "0.8", None, float("nan")])
def test_a_confidence_outside_0_to_1_is_refused(confidence):
    with pytest.raises(UnreadableReply, match="confidence must be"):
        read_card(reply(confidence=confidence))


@pytest.mark.parametrize("field", [*SCORES, *YES_OR_NO, "reasoning", "flags", "confidence"])
def test_a_missing_field_is_never_filled_in(field):
    given = card()
    group, _, name = field.rpartition(".")
    del (given[group] if group else given)[name]
    with pytest.raises(UnreadableReply, match=f"{field}.* is missing"):
        read_card(json.dumps(given))


@pytest.mark.parametrize(
    "text",
    [
        reply(7, {"reasoning.self_correction": 1}),
        reply(flags=[3]),
        reply().replace("[]", '"has-bug"'),
        reply().replace('"clarity": 7', '"clarity": 7, "clarity": 2'),
        reply()[:-20],
        reply(3) + reply(9),
        "Seven out of ten.",
    ],
)
def test_a_malformed_or_ambiguous_reply_is_refused(text):
    with pytest.raises(UnreadableReply):
        read_card(text)


def test_an_unknown_flag_is_accepted_and_kept_apart():
    read = read_card(reply(flags=["has-bug", "too-chatty", "has-bug"]))
    assert (read["flags"], read["unmapped_flags"]) == (["has-bug"], ["too-chatty"])
