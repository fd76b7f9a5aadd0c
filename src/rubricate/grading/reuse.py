"""Knows an answer by its content, so that its labels can be found in any session."""

from collections.abc import Sequence

from rubricate.core.ids import digest
from rubricate.core.messages import HasParts, step_text
from rubricate.core.records import Answer, Result


def fingerprints(result: Result, answers: Sequence[Answer]) -> dict[str, str | None]:
    """Hash each answer with its conversation and its reference, and give the hashes by id."""
    test, by_id = result.test, {answer.id: answer for answer in (*result.answers, *answers)}
    given = [part for message in test.history for part in (message.role, _graded_text(message))]
    found: dict[str | None, str] = {}
    # Each hash takes in the one before it, so that a long conversation is hashed only once.
    for answer in sorted(by_id.values(), key=lambda answer: answer.turn):
        turn = test.turns[answer.turn]
        before = [found.get(answer.follows, "")] if answer.turn else [result.system or "", *given]
        before += [passage.content for passage in turn.context or ()]
        found[answer.id] = digest(turn.reference or "", *before, turn.asked, _graded_text(answer))
    return {answer.id: found[answer.id] if answer.usable else None for answer in answers}


def _graded_text(said: HasParts) -> str:
    """Two answers with the same words differ if their tool calls or their sources do."""
    if said.is_plain:
        return said.text
    return digest(
        *(f"{step.kind} {getattr(step, 'name', '')} {step_text(step)}" for step in said.steps)
    )
