import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.grading.judge_reply import read_reply
from rubricate.grading.loose_json import UnreadableReply

CLEAN = '{"verdicts": {"1": {"verdict": "MET"}, "2": {"verdict": "NOT MET"}}}'


def met(text):
    return {number: ruling.met for number, ruling in read_reply(text, 2).verdicts.items()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        f"```json\n{CLEAN}\n```",
        f"Let me think about {{sets}} and [1]. Here it is: {CLEAN} I hope that helps.",
        '{"verdicts": { // first\n "1": {"verdict": "MET",}, /* next */ "2": {"verdict": "No"},},}',
        '{"verdicts": [{"id": 2, "verdict": "not_met"}, {"id": "1", "met": true}]}',
        "{'verdicts': {1: {'verdict': True, 'reason': 'it's fine'}, 2: {verdict: NOT MET}}}",
        '{"1": "met", "2": false}',
        '{"verdicts": {"1": {"reason": "\n\\d", "verdict": "MET"}, "2": {"verdict": "NOT MET"}}}',
    ],
)
def test_what_is_unambiguous_is_read(text):
    assert met(text) == {1: True, 2: False}


def test_bare_quotes_stay_in_their_string():
    reply = '{"verdicts": {"1": {"reason": "Says "yes", then "no".", "verdict": "MET"}}}'
    assert read_reply(reply, 1).verdicts[1].reason == 'Says "yes", then "no".'


@pytest.mark.parametrize(
    "second",
    [
        "",
        ', "2": {"verdict": "PARTLY MET"}',
        ', "2": {"verdict": 1}',
        ', "2": {"reason": "MET"}',
        ', "2": {"verdict": "MET"}, "2": {"verdict": "NOT MET"}',
        ', "2": {"verdict": "MET", "verdict": "NOT MET"}',
        ', "2": {"verdict": "MET", "met": false}',
        ', "3": {"verdict": "MET"}',
    ],
)
def test_a_missing_doubled_or_unknown_verdict_leaves_the_others_standing(second):
    assert met('{"verdicts": {"1": {"verdict": "MET"}' + second + "}}") == {1: True}


def test_two_objects_settle_only_what_they_agree_on():
    assert met(f"The answer says {CLEAN.replace('NOT MET', 'MET')} but I say {CLEAN}") == {1: True}


@pytest.mark.parametrize(
    "text", ["", "MET", "[]", CLEAN[:-25], '{"verdicts": {"0": true, "1": false}}', "[" * 5000]
)
def test_a_reply_with_no_sure_verdict_is_refused(text):
    with pytest.raises(UnreadableReply):
        read_reply(text, 2)


def test_marks_are_worded_so_that_met_is_good_and_may_be_missing():
    marked = CLEAN[:-1] + ', "critical_error": true, "context_handling": "Excellent"}'
    assert read_reply(marked, 2).overall == {"no-critical-error": False, "excellent-context": True}


# No judge means a backspace or a form feed. They are the starts of \beta and \frac.
REASONS = st.text(st.characters(codec="utf-8", exclude_characters="\b\f"))


@given(REASONS.map(str.strip).filter(bool), st.booleans(), st.sampled_from(["", "Sure: "]))
def test_valid_json_is_never_altered(reason, verdict, prose):
    reply = prose + json.dumps({"verdicts": {"1": {"reason": reason, "verdict": verdict}}})
    ruling = read_reply(reply, 1).verdicts[1]
    assert (ruling.reason, ruling.met) == (reason, verdict)


@given(st.integers(0, len(CLEAN)), st.integers(0, 6), st.text("{}[]\"',:\\/* \n#", max_size=4))
def test_damage_never_flips_a_verdict_or_crashes(at, removed, added):
    with suppress(UnreadableReply):
        read = met(CLEAN[:at] + added + CLEAN[at + removed :])
        assert read.get(1, True) is True
        assert read.get(2, False) is False or "NOT" in CLEAN[at : at + removed]
