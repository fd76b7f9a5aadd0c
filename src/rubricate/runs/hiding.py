"""Takes out of an answer what would tell which model gave it: its thinking, speed and cost."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from string import ascii_uppercase

from rubricate.core.records import Answer, Result
from rubricate.core.replies import Usage
from rubricate.runs.queries import TestLine


def anonymous_answer(answer: Answer, model: str) -> Answer:
    error = answer.error and answer.error.replace(model, "The model")
    return replace(answer, parts=tuple(answer.steps), usage=Usage(), error=error)


def anonymous(result: Result) -> Result:
    """A system prompt that is being tried against others is left out too."""
    candidate = result.candidate
    return replace(
        result,
        candidate=candidate if candidate.from_suite else replace(candidate, system=None),
        answers=tuple(anonymous_answer(each, result.model) for each in result.answers),
    )


def lettered(lines: Iterable[TestLine]) -> Iterator[TestLine]:
    """Give each test's answers an order of their own, and a letter in place of each name."""
    by_chance = sorted(lines, key=lambda line: (line.position, line.result_id))  # ids are hashes
    for _, same_test in groupby(by_chance, lambda line: line.position):
        for place, line in enumerate(same_test):
            letter = ascii_uppercase[place] if place < len(ascii_uppercase) else place + 1
            yield replace(line, model=f"answer {letter}", repeat=1)
