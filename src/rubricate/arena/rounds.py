"""A round is the answers that are shown together: which they are, and what may be said of them."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from rubricate.arena.voting import Contender, votes_among
from rubricate.core.claims import Preference
from rubricate.core.readonly import readonly
from rubricate.core.records import Answer, Status
from rubricate.core.text import format_score
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.render.lines import Line, cropped


def current(graded: Graded, turn: int) -> Answer:
    return graded.turns[turn].answer


def by_id(answer_id: str, graded: Graded, turn: int) -> Answer:
    return graded.result.answer(answer_id)


def revision(graded: Graded, turn: int) -> Answer:
    """Give the newest reply to a fix prompt for the current answer."""
    revised = [a for a in graded.result.answers if a.revises == current(graded, turn).id]
    return revised[-1] if revised else Answer(turn=turn, status=Status.PENDING)


@readonly
class Side:
    label: str
    result_id: str
    pick: Callable[[Graded, int], Answer] = current


@readonly
class Round:
    caption: str
    sides: Sequence[Side]
    turn: int
    place: int = 0
    """Where it is among the rounds that can be stepped through."""
    is_blind: bool = False
    is_drawn: bool = False
    """Chance chose it, so a blind vote on it belongs to the random sample."""


def shuffled(sides: Iterable[Side]) -> list[Side]:
    listed = list(sides)
    return random.sample(listed, len(listed))


def with_revision(graded: Graded, turn: int) -> Round:
    result = graded.result
    sides = (Side("Before", result.id), Side("After the fix prompt", result.id, revision))
    caption = f"Before and after · {result.test.title} · its score stays as it was"
    return Round(caption, sides, turn, result.position)


def retried(graded: Graded, answer: Answer) -> Round | None:
    """Put an answer beside its reply to a fix prompt, or else beside the attempt before it."""
    result = graded.result
    if any(other.revises == answer.id for other in result.answers):
        return with_revision(graded, answer.turn)
    attempts = [a for a in result.answers if a.turn == answer.turn and a.usable and not a.revises]
    if not (earlier := [attempt for attempt in attempts if attempt.id != answer.id]):
        return None
    before = Side("The attempt before", result.id, partial(by_id, earlier[-1].id))
    sides = (before, Side("The attempt that scores", result.id))
    return Round(f"Attempts · {result.test.title}", sides, answer.turn, result.position)


def outcomes(contenders: Sequence[Contender], grader: str | None) -> dict[int, str]:
    """Say in a word how each answer fared in a grader's vote or, with no grader, the judges'."""
    given: dict[int, list[Preference]] = {}
    for first, second, verdict in votes_among(contenders):
        said = verdict.said_by(grader) if grader else None
        if vote := (said and said.value) if grader else verdict.panel:
            given.setdefault(first, []).append(Preference(str(vote)))
            given.setdefault(second, []).append(Preference(str(vote)).swapped)
    words = {Preference.FIRST: "best", Preference.TIE: "tie", Preference.BOTH_BAD: "bad"}
    return {
        place: words.get(votes[0], "") if len(set(votes)) == 1 else ""
        for place, votes in given.items()
    }


def facts(contender: Contender) -> list[str]:
    """Give an answer's score, speed and cost, where they are known."""
    usage = contender.answer.usage
    score = contender.graded.attempt(contender.answer).score
    known = [
        score and f"score {format_score(score.points)}",
        usage.tokens_per_second and f"{usage.tokens_per_second:.0f} tok/s",
        usage.seconds and f"{usage.seconds:.1f} s",
        usage.cost and f"${usage.cost:.4f}",
    ]
    return [fact for fact in known if fact]


def criteria_rows(contenders: Sequence[Contender], width: int) -> list[Line]:
    """Give a row to each criterion, with a sign for each answer. Differences come first."""
    # By wording, since two sessions may have run different editions of a suite.
    worded = [
        {v.criterion.text: v for v in each.graded.attempt(each.answer).live} for each in contenders
    ]
    signs = {text: [_sign(side.get(text)) for side in worded] for each in worded for text in each}
    order = sorted(signs, key=lambda text: len(set(signs[text])) == 1)
    return [cropped([*signs[text], (text, "")], width) for text in order]


def _sign(verdict: Verdict | None) -> tuple[str, str]:
    if verdict and (verdict.passed or verdict.missed):
        return ("✓ ", "met") if verdict.passed else ("✗ ", "miss")
    return "? " if verdict and verdict.undecided else "– ", "muted"
