"""Masks a whole result, keeping each verdict's evidence on the words that it was on."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from rubricate.core.messages import Excerpt, step_text
from rubricate.core.opinions import Measured, Opinion, Quoted
from rubricate.core.records import Result
from rubricate.masking.secrets import Masking, Secrets


def secrets_of(masking: Masking, *results: Result) -> Secrets:
    """Find the secrets in conversations. The same conversation always gets the same labels."""
    return masking.secrets(*(said for result in results for said in _said_in(result)))


def _said_in(result: Result) -> list[object]:
    test = result.test
    said: list[object] = [result.system, test.history]
    answers = defaultdict(list)
    for answer in result.answers:
        answers[answer.turn].append(answer.parts)
    for number, turn in enumerate(test.turns):
        said += [turn.prompt, answers[number], turn.reference, turn.context]
    return [*said, test.tools, test.columns]


def masked_result(secrets: Secrets, result: Result) -> Result:
    """The criteria stay as they are, since a verdict is tied to its criterion's wording."""
    test = secrets.masked(result.test)
    pairs = zip(test.turns, result.test.turns, strict=True)
    turns = tuple(replace(masked, criteria=turn.criteria) for masked, turn in pairs)
    system = result.candidate.system
    return replace(
        result,
        test=replace(test, turns=turns),
        candidate=replace(result.candidate, system=system and secrets.mask(system)),
        answers=secrets.masked(result.answers),
        opinions=tuple(_masked_opinion(secrets, result, each) for each in result.opinions),
    )


def _masked_opinion(secrets: Secrets, result: Result, opinion: Opinion[Any]) -> Opinion[Any]:
    masked = secrets.masked(opinion)
    if not isinstance(masked.detail, Quoted | Measured):
        return masked
    earlier = [] if opinion.turn is None else result.current_answers()[opinion.turn :]
    steps = (earlier[0] if earlier else result.answer(opinion.answer_id)).steps
    moved = tuple(
        Excerpt(*secrets.moved(step_text(steps[step]), (start, end)), step)
        for start, end, step in opinion.excerpts
        if step < len(steps)
    )
    return replace(masked, detail=replace(masked.detail, excerpts=moved))
