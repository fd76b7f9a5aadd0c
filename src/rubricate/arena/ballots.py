"""Gathers the votes of some sessions, under the models' real names."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rubricate.arena import queries
from rubricate.arena.leaderboard import Ballot, Leaderboard, leaderboard
from rubricate.arena.voting import waiting_pairs
from rubricate.core.claims import Preference
from rubricate.core.opinions import How, Picks
from rubricate.core.sessions import SessionInfo, Tally
from rubricate.grading.opinions import peoples_vote, standing_judges, standing_people
from rubricate.render.names import brief_names
from rubricate.store import sessions, tallies
from rubricate.store.connection import Connection


def rank(db: Connection, chosen: Sequence[SessionInfo]) -> Leaderboard:
    voted = list(queries.voted_pairs(db, [session.id for session in chosen]))
    with_votes = {entry.session_id for pair in voted for entry in (pair.first, pair.second)}
    names = {each.id: _real_names(db, each) for each in chosen if each.id in with_votes}
    counts = defaultdict(list)
    for session_id, labels in names.items():
        for model, tally in tallies.by_model(db, session_id).items():
            counts[labels[model]].append(tally)
    waiting = {key for session_id in names for key in waiting_pairs(db, session_id, voted)}
    ballots = [_ballot(pair, names, is_waiting=pair.id in waiting) for pair in voted]
    return leaderboard(ballots, {label: Tally.total(each) for label, each in counts.items()})


def _real_names(db: Connection, session: SessionInfo) -> dict[str, str]:
    """Name each candidate by its model and settings, so that an alias neither splits nor joins."""
    candidates = sessions.candidates(db, session.id)
    typed = brief_names(each.name for each in candidates)
    real = {}
    for each in candidates:
        known = ", then ".join(session.settings.identities.get(each.name, ()))
        is_model = ":" in known and each.name.endswith(each.model)  # an app is known by its name
        real[each.name] = each.name.removesuffix(each.model) + known if is_model else ""
    taken = Counter(real.values())
    return {
        name: label if label and taken[label] == 1 else typed[name] for name, label in real.items()
    }


def _ballot(
    pair: queries.VotedPair, names: Mapping[str, Mapping[str, str]], *, is_waiting: bool
) -> Ballot:
    """The models are put in order of name, so that all of two models' ballots are alike."""
    first, second = (names[each.session_id][each.model] for each in (pair.first, pair.second))
    is_swapped = first > second

    def share(vote: Preference) -> float:
        return (vote.swapped if is_swapped else vote).share

    people = [each for each in standing_people(pair.opinions) if each.value]
    judges = standing_judges(pair.opinions)
    vote = peoples_vote(people)
    is_by_chance = not people or any(person.how is How.AUDIT for person in people)
    return Ballot(
        prompt=pair.prompt,
        first=min(first, second),
        second=max(first, second),
        people=share(vote) if vote and not is_waiting else None,
        is_waiting=is_waiting,
        judges={each.author: share(each.value) for each in judges if each.value},
        pool=pair.first.session_id if pair.is_offered and is_by_chance else None,
        first_is_longer=(pair.extra_length > 0) != is_swapped if pair.extra_length else None,
        picks={
            each.author: (each.detail.first, each.detail.second)
            for each in judges
            if isinstance(each.detail, Picks)
        },
    )
