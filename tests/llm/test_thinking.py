import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.core.replies import Started, TextChunk, ThinkingChunk
from rubricate.core.thinking import TAGS, split_thinking
from rubricate.llm.transcript import Transcript

WITH_THINKING = [
    ("<think>\nWhy?\n</think>\n\nBecause.", "Because.", "Why?"),
    ("\n<thinking>Why?</thinking>Because.", "Because.", "Why?"),
    ("[unused16]Why?[unused17]Because.", "Because.", "Why?"),
    ("<thought>Why?</thought>Because.", "Because.", "Why?"),
    ("<|channel>thought\nWhy?<channel|>Because.", "Because.", "Why?"),
    ("<seed:think>Why?</seed:think>Because.", "Because.", "Why?"),
    ("◁think▷Why?◁/think▷Because.", "Because.", "Why?"),
    (
        "<|channel|>analysis<|message|>Why?<|end|><|start|>assistant<|channel|>final<|message|>So.",
        "So.",
        "Why?",
    ),
    ("Why?\n</think>\nBecause.", "Because.", "Why?"),
    ("<think>\n\n</think>\n\nBecause.", "Because.", ""),
    ("<think>Cut off mid", "", "Cut off mid"),
    ("<think>a</think>One.\n<think>b</think>Two.", "One.\nTwo.", "a\n\nb"),
    ("<think>Is `</think>` a tag?</think>Yes.", "Yes.", "Is `</think>` a tag?"),
    ("<think>Try\n```\nx = 1</think>Done.", "Done.", "Try\n```\nx = 1"),
    ("<think>a</think>End with </think>.", "End with </think>.", "a"),
]
WITHOUT_THINKING = [
    "  Plain, with 1 < 2 and x[i].\n",
    "Close it with `</think>`.",
    "Write ``a ` b </think>`` there.",
    "```xml\n<think>\nx\n</think>\n```\nLike so.",
    "~~~\n</think>\n",
    "<diary>\n<thought>Rain again.</thought>\n</diary>",
    "It ends with </thought> there.",
    "Put it between <think> and </think> tags.",
    "The opening tag is\n<think>\nand that is all.",
    '{"evidence": "it ends in </think>"}',
]


def streamed(pieces):
    events = []
    transcript = Transcript(events.append)
    for piece in pieces:
        transcript.add_content(piece)
    return transcript.settle(), events


def shown(events):
    texts = {TextChunk: "", ThinkingChunk: ""}
    for event in events:
        if isinstance(event, Started):
            texts = dict.fromkeys(texts, "")
        else:
            texts[type(event)] += event.text
    return texts[TextChunk], texts[ThinkingChunk].strip()


@pytest.mark.parametrize(("text", "answer", "thinking"), WITH_THINKING)
def test_thinking_is_set_apart(text, answer, thinking):
    assert split_thinking(text) == (answer, thinking)


@pytest.mark.parametrize("text", WITHOUT_THINKING)
def test_a_mentioned_tag_changes_nothing(text):
    assert split_thinking(text) == (text, "")


@pytest.mark.parametrize(("text", "answer", "thinking"), WITH_THINKING[:6])
def test_tagged_thinking_is_never_shown_as_the_answer(text, answer, thinking):
    _, events = streamed(text)
    assert Started() not in events
    assert shown(events) == (answer, thinking)


def test_a_lone_closing_tag_starts_the_reply_over():
    _, events = streamed(["Hmm.", "</th", "ink>", "\nYes."])
    assert events == [TextChunk("Hmm."), Started(), ThinkingChunk("Hmm."), TextChunk("Yes.")]


FRAGMENTS = st.sampled_from([*TAGS, "<", "[", "</th", "`", "```", "\n", " ", "word", "é"])


@given(st.lists(FRAGMENTS, max_size=40).map("".join), st.integers(1, 12))
def test_a_stream_ends_up_as_the_whole_text_would(text, size):
    result, events = streamed(text[at : at + size] for at in range(0, len(text), size))
    assert result == shown(events) == split_thinking(text)
