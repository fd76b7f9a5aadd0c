"""Gathers people's notes, wherever on a result they were left."""

from collections.abc import Iterator, Sequence
from typing import Any

from rubricate.core.claims import (
    Claim,
    CriterionClaim,
    Group,
    GroupClaim,
    NoteClaim,
    OverallClaim,
    RatingClaim,
    claim_id,
)
from rubricate.core.opinions import Source
from rubricate.core.readonly import readonly
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import not_undone, standing_people

_NOTED = (NoteClaim, CriterionClaim, OverallClaim, RatingClaim)


@readonly(kw_only=True)
class Note:
    text: str
    author: str
    created_at: str
    result_id: str
    position: int
    test: str
    """This is the test's id."""
    model: str
    turn: int
    answer_id: str
    claim: Claim[Any]
    """This is what it was left on: an answer, a step, a criterion or a scorecard's field."""
    about: str | None
    """This is the wording of that criterion, or the name of that field."""
    group: Group | None

    @property
    def id(self) -> str:
        """Two people's notes in one place share it, and so are grouped together."""
        return claim_id(self.answer_id, self.claim)

    @property
    def step(self) -> int | None:
        return self.claim.step if isinstance(self.claim, NoteClaim) else None

    def as_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "text": self.text,
            "test": self.test,
            "model": self.model,
            "turn": self.turn + 1,
            "step": None if self.step is None else self.step + 1,
            "criterion": self.about,
            "group": self.group and self.group.name,
            "author": self.author,
            "created_at": self.created_at,
        }


def searched(notes: Sequence[Note], search: str) -> list[Note]:
    """Keep the notes that have the phrase or, if none does, each of its words."""
    words = search.casefold().split()
    texts = [(note, _searchable(note)) for note in notes]
    with_phrase = [note for note, text in texts if " ".join(words) in text]
    return with_phrase or [note for note, text in texts if all(word in text for word in words)]


def _searchable(note: Note) -> str:
    group = note.group.name if note.group else ""
    fields = (note.text, note.test, note.about or "", group, note.author)
    return "\n".join(" ".join(field.casefold().split()) for field in fields)


def has_people(graded: Graded) -> bool:
    return any(opinion.source is Source.PERSON for opinion in graded.result.opinions)


def notes_on(graded: Graded, answer_id: str | None = None) -> list[Note]:
    """List a result's notes on any attempt, or on one, in the order of their turns and steps."""
    notes = (note for note in _notes(graded) if answer_id in (None, note.answer_id))
    return sorted(notes, key=lambda note: (note.turn, note.step is None, note.step or 0))


def _notes(graded: Graded) -> Iterator[Note]:
    result = graded.result
    for (answer_id, claim), opinions in graded.opinions.groups.items():
        for person in standing_people(opinions) if isinstance(claim, _NOTED) else ():
            if text := person.value if isinstance(claim, NoteClaim) else person.reason:
                filed = not_undone(graded.opinions.on(answer_id, GroupClaim(claim)))
                yield Note(
                    text=text,
                    author=person.author,
                    created_at=person.created_at,
                    result_id=result.id,
                    position=result.position,
                    test=result.test.id,
                    model=result.model,
                    turn=result.answer(answer_id).turn,
                    answer_id=answer_id,
                    claim=claim,
                    about=_about(graded, answer_id, claim),
                    group=filed[-1].value if filed else None,
                )


def _about(graded: Graded, answer_id: str, claim: Claim[Any]) -> str | None:
    if isinstance(claim, RatingClaim):
        return claim.field
    verdict = None if isinstance(claim, NoteClaim) else graded.find(answer_id, claim)
    return verdict.criterion.text if verdict else None
