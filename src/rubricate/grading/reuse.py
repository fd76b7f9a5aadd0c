"""Knows an answer by its content, so that its labels can be found in any session."""

from collections.abc import Sequence

from rubricate.core.ids import digest
from rubricate.core.messages import HasParts, step_text
from rubricate.core.records import Answer, Result


def fingerprints(result: Result, answers: Sequence[Answer]) -> dict[str, str | None]:
    """Hash each answer with its conversation and its reference, and give the hashes by id."""
    test, by_id = result.test, {answer.id: answer for answer in (*result.answers, *answers)}
    texts = {answer_id: _graded_text(answer) for answer_id, answer in by_id.items()}
    given = [part for message in test.history for part in (message.role, _graded_text(message))]

    def of(answer: Answer) -> str:
        said = [test.turns[answer.turn].reference or "", result.system or "", *given]
        link: Answer | None = answer
        for turn in reversed(test.turns[: answer.turn + 1]):
            said += [turn.prompt, texts[link.id] if link else ""]
            link = by_id.get(link.follows or "") if link else None
        return digest(*said)

    return {answer.id: of(answer) if answer.usable else None for answer in answers}


def _graded_text(said: HasParts) -> str:
    """Two answers with the same words differ if their tool calls or their sources do."""
    if said.is_plain:
        return said.text
    return digest(
        *(f"{step.kind} {getattr(step, 'name', '')} {step_text(step)}" for step in said.steps)
    )
