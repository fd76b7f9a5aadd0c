import re
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.core.messages import Message
from rubricate.grading.shortening import shorten
from rubricate.runs.scorecards.prompt import (
    LEAST_BUDGET,
    LEAST_ROOM,
    fit_conversation,
    scoring_message,
)

GAP = re.compile(r"\n\[\.\.\. (\d+) chars omitted, fragment at (\d+)% \.\.\.]\n")
OMITTED_TURNS = re.compile(r"\[\.\.\. (\d+) turns? omitted \.\.\.]")
NUMBERS = "".join(f"{number} " for number, _ in zip(count(), range(60_000)))
"""Text in which no stretch repeats, so a piece can have come from only one place."""

lengths = st.integers(0, 60) | st.integers(0, 3_000) | st.integers(0, 60_000)
texts = lengths.map(lambda length: NUMBERS[:length])
requests = st.builds(Message.of, st.just("user"), texts)
answers = st.builds(Message.of, st.just("assistant"), texts, st.just("") | texts)
others = st.builds(Message.of, st.sampled_from(["system", "tool"]), texts)


@st.composite
def conversations(draw):
    middle = draw(st.lists(requests | answers | others, max_size=40))
    return [*draw(st.lists(others, max_size=2)), draw(requests), *middle, draw(answers)]


@given(st.integers(0, len(NUMBERS)), st.integers(60, 20_000))
def test_kept_and_omitted_characters_add_up_to_the_original(length, limit):
    text = NUMBERS[:length]
    shortened = shorten(text, limit)
    head, *rest = GAP.split(shortened)
    assert len(shortened) <= limit
    assert text.startswith(head)
    position = len(head)
    for omitted, percent, piece in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        position += int(omitted)
        assert text.startswith(piece, position)
        assert int(percent) == 100 * position // length
        position += len(piece)
    assert position == length


@given(st.integers(1_000, 20_000), st.integers(1, 200_000))
def test_a_long_text_keeps_its_head_its_tail_and_three_even_fragments(limit, excess):
    text, end = NUMBERS[: limit + excess], limit * 30 // 100
    pieces = GAP.split(shorten(text, limit))
    gaps = list(map(int, pieces[1::3]))
    assert (pieces[0], pieces[-1]) == (text[:end], text[-end:])
    assert len(gaps) == 4
    assert max(gaps) - min(gaps) <= 1


@given(conversations(), st.integers(LEAST_BUDGET, 3_000) | st.integers(LEAST_BUDGET, 60_000))
def test_a_message_stays_within_its_budget(messages, budget):
    assert len(scoring_message(messages, {"topic": "sorting"}, budget)) <= budget


@given(conversations(), st.integers(LEAST_ROOM, 30_000))
def test_the_first_request_and_last_answer_stay_and_omitted_turns_add_up(messages, room):
    fitted = fit_conversation(messages, room)
    request = next(message.text for message in messages if message.role == "user")
    assert len(fitted) <= room
    assert fitted.partition("[TURN: user]\n")[2].startswith(request[:8])
    assert fitted.endswith(messages[-1].text[-8:])
    assert fitted.count("[TURN: ") + sum(map(int, OMITTED_TURNS.findall(fitted))) == len(messages)
    assert ("[COT]" in fitted) == any(message.thinking for message in messages)


@given(conversations())
def test_what_fits_is_untouched(messages):
    whole = fit_conversation(messages, 10**9)
    assert "omitted" not in whole
    assert all(m.text in whole and m.thinking in whole for m in messages)
    assert fit_conversation(messages, len(whole)) == whole


@pytest.mark.parametrize(
    ("sizes", "shares"),
    [
        ((90_000, 90_000, 90_000), (0.15, 0.45, 0.40)),
        ((10, 90_000, 90_000), (0, 45 / 85, 40 / 85)),
        ((90_000, 0, 90_000), (15 / 55, 0, 40 / 55)),
        ((90_000, 10, 10), (1, 0, 0)),
    ],
)
def test_parts_get_their_shares_and_pass_on_what_they_do_not_need(sizes, shares):
    request, thinking, answer = (mark * size for mark, size in zip("123", sizes, strict=True))
    fitted = fit_conversation(
        [Message.of("user", request), Message.of("assistant", answer, thinking)], 19_000
    )
    kept = [GAP.sub("", fitted).count(mark) / 19_000 for mark in "123"]
    assert kept == pytest.approx(shares, abs=0.02)


def test_a_long_conversation_keeps_its_latest_turns():
    messages = [Message.of(("user", "assistant")[n % 2], f"<{n}>".ljust(500)) for n in range(200)]
    kept = list(map(int, re.findall(r"<(\d+)>", fit_conversation(messages, 19_000))))
    assert kept == [0, *range(165, 200)]
