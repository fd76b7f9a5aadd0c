"""A random conversation comes back the same from every format of trace and of agent's log."""

from random import Random

import pytest

from tests.importers.writers import WRITERS, conversation, expected
from tests.support.reading import read

SEEDS = range(40)


def turns_of(result):
    """List each prompt with its steps. Side calls are the only context here, and are left out."""

    def text(step):
        held = step.arguments if step.kind == "tool_call" else step.content
        return held if step.kind == "text" else f"{step.name} {held}"

    return [
        (turn.prompt, [(step.kind, text(step)) for step in answer.steps if step.kind != "context"])
        for turn, answer in zip(result.test.turns, result.answers, strict=True)
    ]


@pytest.mark.parametrize("name", WRITERS)
def test_a_conversation_comes_back_whole(name):
    for seed in SEEDS:
        random = Random(seed)
        turns = conversation(random)
        found = read(WRITERS[name](turns, random))
        [result] = found.results
        assert turns_of(result) == expected(turns), f"seed {seed}"
        assert (result.model, result.guesses) == ("main", ()), f"seed {seed}"
        assert {answer.status.value for answer in result.answers} == {"complete"}
        assert result.logged_at.startswith("2026-09-21T14:1")
