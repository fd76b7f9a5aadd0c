"""An answer's scorecard as it stands: the panel's median, with people's changes over it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median, median_low
from typing import Any

from rubricate.core.claims import CardClaim, CardFieldClaim
from rubricate.core.opinions import Opinion
from rubricate.core.records import Answer
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import considered, majority, standing_judges, standing_people
from rubricate.rubric.scorecards.conversations import thinking_mode, transcript
from rubricate.rubric.scorecards.rubric import (
    ASSESSABLE,
    FLAGS,
    SCORES,
    YES_OR_NO,
    Card,
    nested,
    value_at,
)

_MOST_ABOVE_CORRECTNESS = 2


def flag_field(flag: str) -> str:
    return f"flag.{flag}"


FIELDS = (*SCORES, *YES_OR_NO, *map(flag_field, FLAGS))


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of a card: a score, a yes or no, or a flag."""

    field: str
    votes: Sequence[Any]
    """From each judge that gave a card."""
    people: Sequence[Opinion[Any]]

    @property
    def claim(self) -> CardFieldClaim:
        return CardFieldClaim(self.field)

    @property
    def is_score(self) -> bool:
        return self.field in SCORES

    @property
    def machine(self) -> Any:
        return self._combined(self.votes)

    @property
    def person(self) -> Any:
        return self._combined([o.value for o in self.people if o.value is not None])

    @property
    def value(self) -> Any:
        """None where nobody has said, or a yes or no is tied."""
        return self.machine if (person := self.person) is None else person

    @property
    def acceptable(self) -> bool:
        """A tie is no verdict, and a median of 7.5 is no score that a person can give."""
        return isinstance(self.machine, int)

    @property
    def spread(self) -> int:
        return int(max(self.votes) - min(self.votes)) if self.votes else 0

    def said_by(self, author: str) -> Opinion[Any] | None:
        return next((opinion for opinion in self.people if opinion.author == author), None)

    def _combined(self, values: Sequence[Any]) -> Any:
        if not (values and self.is_score):
            return majority(values)
        middle = median(values)
        return int(middle) if middle == int(middle) else middle


@dataclass(frozen=True, slots=True)
class Scorecard:
    answer: Answer
    judges: Sequence[Opinion[Any]]
    """Each judge's card, or else its failure."""
    entries: dict[str, Entry]

    @property
    def cards(self) -> list[Opinion[Any]]:
        return [judge for judge in self.judges if judge.value is not None]

    @property
    def _values(self) -> list[Card]:
        return [judge.value for judge in self.judges if judge.value is not None]

    @property
    def failures(self) -> list[Opinion[Any]]:
        return [judge for judge in self.judges if judge.value is None]

    @property
    def reviewed(self) -> bool:
        return any(o.value is not None for entry in self.entries.values() for o in entry.people)

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if self.entries[flag_field(flag)].value]

    @property
    def unmapped_flags(self) -> list[str]:
        return list(dict.fromkeys(f for card in self._values for f in card["unmapped_flags"]))

    @property
    def confidence(self) -> float | None:
        given = [card["confidence"] for card in self._values]
        return round(median(given), 9) if given else None

    @property
    def doubtful(self) -> bool:
        """Whether the overall quality is higher than its own correctness can bear."""
        overall = self.entries["quality.overall"].value
        correctness = self.entries["quality.correctness"].value
        if overall is None or correctness is None or self.entries[ASSESSABLE].value is False:
            return False
        return bool(overall - correctness > _MOST_ABOVE_CORRECTNESS)


def has_scorecard(graded: Graded) -> bool:
    """A quick test, for the many results that nobody has scored."""
    return any(isinstance(o.claim, CardClaim | CardFieldClaim) for o in graded.result.opinions)


def scored_answer(graded: Graded) -> Answer | None:
    """A card covers the conversation up to its last usable answer."""
    return next((turn.answer for turn in reversed(graded.turns) if turn.answer.usable), None)


def scorecard(graded: Graded) -> Scorecard | None:
    """None where there is no answer. The card of an answer that nobody has scored is blank."""
    if (answer := scored_answer(graded)) is None:
        return None
    judges = standing_judges(graded.opinions.on(answer.id, CardClaim()))
    entries = {
        field: Entry(
            field,
            [_judged(judge.value, field) for judge in judges if judge.value is not None],
            standing_people(graded.opinions.on(answer.id, CardFieldClaim(field))),
        )
        for field in FIELDS
    }
    return Scorecard(answer, judges, entries)


def judged_score(opinion: Opinion[Any], field: str) -> int:
    assert opinion.value is not None
    return int(value_at(opinion.value, field))


def _judged(card: Card, field: str) -> Any:
    kind, _, flag = field.partition(".")
    return flag in card["flags"] if kind == "flag" else value_at(card, field)


def labelled_scores(graded: Graded) -> Iterator[tuple[Opinion[Any], str, int]]:
    """A judge's card, a field and the people's score, for each score given one at a time."""
    if (card := scorecard(graded)) is None:
        return
    for field in SCORES:
        given = [o.value for o in considered(card.entries[field].people) if o.value is not None]
        if given:
            yield from ((judge, field, median_low(given)) for judge in card.cards)


def scorecard_json(graded: Graded) -> dict[str, Any] | None:
    """The card as it stands, with what each judge and person said. Failures alone make none."""
    card = scorecard(graded) if has_scorecard(graded) else None
    if card is None or not (card.cards or card.reviewed):
        return None
    return {
        **nested({field: card.entries[field].value for field in (*SCORES, *YES_OR_NO)}),
        "flags": card.flags,
        "confidence": card.confidence,
        "thinking_mode": thinking_mode(transcript(graded.result, card.answer)),
        "unmapped_flags": card.unmapped_flags,
        "doubtful": card.doubtful,
        "spread": nested({field: card.entries[field].spread for field in SCORES}),
        "judges": [{"name": j.author, "scorecard": j.value, "error": j.error} for j in card.judges],
        "humans": [
            {"name": o.author, "field": field, "value": o.value, "note": o.reason, "how": o.how}
            for field, entry in card.entries.items()
            for o in entry.people
            if o.value is not None or o.reason
        ],
    }
