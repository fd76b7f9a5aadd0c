"""Decides which of a claim's appended opinions still stand."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import Any, TypeVar

from rubricate.core.claims import CardClaim, Claim, Preference, RatingClaim
from rubricate.core.opinions import Carried, How, Opinion, Source

V = TypeVar("V")

LEARNED = "+learned"
"""It ends the name of a judge that was shown the person's corrections."""


class OpinionsByClaim:
    """Holds a result's opinions, oldest first on each claim."""

    __slots__ = ("groups", "rated")

    def __init__(self, opinions: Iterable[Opinion[Any]]) -> None:
        self.groups: dict[tuple[str, Claim[Any]], list[Opinion[Any]]] = {}
        for opinion in opinions:
            self.groups.setdefault((opinion.answer_id, opinion.claim), []).append(opinion)
        self.rated = {answer for answer, on in self.groups if type(on) in (CardClaim, RatingClaim)}

    def on(self, answer_id: str, claim: Claim[V]) -> Sequence[Opinion[V]]:
        return self.groups.get((answer_id, claim), ())


def majority(votes: Iterable[V | None]) -> V | None:
    """Give the strict majority of the votes that were cast. A tie is no verdict."""
    cast = [vote for vote in votes if vote is not None]
    return next((vote for vote in set(cast) if 2 * cast.count(vote) > len(cast)), None)


def consensus(values: Iterable[Any]) -> Any:
    """Give the strict majority, or for ratings their median, as an int where it is whole."""
    given = list(values)
    if len(given) < 2:
        return given[0] if given else None
    ratings = [value for value in given if type(value) is int]
    if (agreed := majority(given)) is not None or not ratings:
        return agreed
    found = median(ratings)
    return int(found) if found == int(found) else found


def not_undone(opinions: Sequence[Opinion[V]]) -> list[Opinion[V]]:
    """List people's opinions, less those that were taken back."""
    people = [o for o in opinions if o.source is Source.PERSON]
    undone = {o.supersedes for o in people if o.how is How.UNDO}
    return [o for o in people if o.how is not How.UNDO and o.id not in undone]


def last_words(opinions: Sequence[Opinion[V]]) -> list[Opinion[V]]:
    """List people's opinions that nothing supersedes. After a merge, a person may have several."""
    live = not_undone(opinions)
    superseded = {o.supersedes for o in live}
    return [o for o in live if o.id not in superseded]


def standing_people(opinions: Sequence[Opinion[V]]) -> tuple[Opinion[V], ...]:
    """Give each person's last word. `supersedes` outranks the clock, since machines differ."""
    if Source.PERSON not in [opinion.source for opinion in opinions]:
        return ()
    return tuple({o.author: o for o in last_words(opinions)}.values())


def blind_words(opinions: Sequence[Opinion[bool]]) -> dict[str, bool | None]:
    """Give what each person said in the audit, with None for "can't tell".

    Seeing the verdict later cannot change it, only clear it.
    """
    words: dict[str, bool | None] = {}
    for opinion in not_undone(opinions):
        if opinion.how is How.AUDIT:
            words[opinion.author] = opinion.value
        elif opinion.value is None:
            words.pop(opinion.author, None)
    return words


def blind_votes(opinions: Sequence[Opinion[bool]]) -> list[bool]:
    return [word for word in blind_words(opinions).values() if word is not None]


def blind_verdict(opinions: Sequence[Opinion[Any]]) -> Any:
    """Give the audit's label: the blind votes' consensus, unless the graders have settled it."""
    votes, settled = blind_votes(opinions), settlement(standing_people(opinions))
    return settled.value if settled and votes else consensus(votes)


def settlement(people: Iterable[Opinion[bool]]) -> Opinion[bool] | None:
    """Give the latest settlement of those that still stand."""
    settling = (p for p in people if p.value is not None and first_given(p)[1] is How.SETTLED)
    return max(settling, key=lambda person: person.created_at, default=None)


def first_labels(opinions: Sequence[Opinion[bool]]) -> dict[str, bool]:
    """Give each grader's blind label, or else what they held before another spoke."""
    labels: dict[str, bool] = {}
    for opinion in not_undone(opinions):
        if opinion.value is None:
            labels.pop(opinion.author, None)
        elif first_given(opinion)[1] not in (How.BULK, How.SETTLED):
            heard_another = opinion.author in labels and len(labels) > 1
            labels[opinion.author] = labels[opinion.author] if heard_another else opinion.value
    return labels | {name: word for name, word in blind_words(opinions).items() if word is not None}


def is_bulk(opinion: Opinion[V]) -> bool:
    """Say whether it was accepted without a look, here or in the session it was carried from."""
    return first_given(opinion)[1] is How.BULK


def considered(people: Iterable[Opinion[V]]) -> list[Opinion[V]]:
    return [person for person in people if person.value is not None and not is_bulk(person)]


def peoples_verdict(people: Sequence[Opinion[Any]]) -> Any:
    """An accept in bulk gives way to anyone who looked, and all of them to a settlement."""
    if settled := settlement(people):
        return settled.value
    return consensus(person.value for person in considered(people) or people)


def preferred(votes: Iterable[Preference | None]) -> Preference | None:
    """Give the majority of the votes on a pair. Where there is none, the answers are tied."""
    cast = [vote for vote in votes if vote]
    return majority(cast) or Preference.TIE if cast else None


def peoples_vote(people: Sequence[Opinion[Any]]) -> Preference | None:
    settled: Opinion[Any] | None = settlement(people)
    return preferred(person.value for person in ([settled] if settled else people))


def standing_judges(opinions: Sequence[Opinion[V]]) -> tuple[Opinion[V], ...]:
    """Give each judge's newest vote, though a failure never displaces a verdict."""
    votes: dict[str, Opinion[V]] = {}
    for opinion in opinions:
        if opinion.source is Source.JUDGE and opinion.how is not How.TRIAL:
            judge = opinion.author.removesuffix(LEARNED)
            if opinion.how is How.UNDO:
                votes.pop(judge, None)
            elif opinion.value is not None or judge not in votes or votes[judge].value is None:
                votes[judge] = opinion
    return tuple(sorted(votes.values(), key=lambda opinion: opinion.author))


def panels_verdict(judges: Sequence[Opinion[Any]]) -> Any:
    """A second opinion decides, and otherwise the consensus."""
    if len(judges) == 1:
        return judges[0].value
    second = consensus(judge.value for judge in judges if judge.how is How.ESCALATED)
    return consensus(judge.value for judge in judges) if second is None else second


def standing_check(opinions: Sequence[Opinion[V]]) -> Opinion[V] | None:
    last = next((o for o in reversed(opinions) if o.source is Source.CHECK), None)
    return None if last is None or last.how is How.UNDO else last


def first_given(opinion: Opinion[V]) -> tuple[str, How | None]:
    """Give the id of the opinion that a label began as, and how that was given."""
    if isinstance(opinion.detail, Carried):
        return opinion.detail.opinion_id, opinion.detail.how
    return opinion.id, opinion.how
