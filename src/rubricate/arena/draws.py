"""The pairs that an audit hands out for blind votes, and the votes that wait for skipped ones."""

from collections.abc import Sequence
from itertools import dropwhile

from rubricate.arena import queries
from rubricate.arena.queries import VotedPair
from rubricate.arena.voting import chance
from rubricate.core.opinions import How
from rubricate.grading.opinions import not_undone, standing_judges, standing_people
from rubricate.store.connection import Connection


def upcoming_pairs(
    db: Connection, session_id: str, second_grader: str | None, *, unjudged: bool
) -> list[str]:
    """List the ids of the judged pairs that no one has answered, in a random order.

    With `unjudged`, any pair will do where none is judged. A second grader gets others' draws.
    """
    voted = {(each.first, each.second): each for each in queries.voted_pairs(db, [session_id])}
    if second_grader:
        blind = {pair: _blind_voters(each) for pair, each in voted.items()}
        due = [pair for pair, names in blind.items() if names and second_grader not in names]
    else:
        pool = [pair for pair, each in voted.items() if each.is_offered and _is_judged(each)]
        if unjudged and not pool:
            pool = list(queries.pairs(db, session_id))
        due = [pair for pair in pool if pair not in voted or not _is_answered(voted[pair])]
    return [queries.pair_id(*pair) for pair in sorted(due, key=chance, reverse=True)]


def waiting_pairs(db: Connection, session_id: str, voted: Sequence[VotedPair]) -> set[str]:
    """Find the blind votes that come after a skipped draw, which would bias the ranking."""
    answered = {each.id: each for each in voted if _is_answered(each)}
    late = dropwhile(answered.__contains__, queries.handed_out(db, session_id))
    return {key for key in late if key in answered and _has_only_blind_votes(answered[key])}


def _blind_voters(pair: VotedPair) -> set[str]:
    return {each.author for each in not_undone(pair.opinions) if each.how is How.AUDIT}


def _is_judged(pair: VotedPair) -> bool:
    return any(judge.value for judge in standing_judges(pair.opinions))


def _is_answered(pair: VotedPair) -> bool:
    """A grader who can't tell has answered too."""
    return any(each.value or each.how is How.AUDIT for each in standing_people(pair.opinions))


def _has_only_blind_votes(pair: VotedPair) -> bool:
    return {each.how for each in standing_people(pair.opinions) if each.value} == {How.AUDIT}
