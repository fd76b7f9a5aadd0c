"""Ranks the models of some sessions, or of them all."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rubricate.arena.ballots import rank
from rubricate.arena.leaderboard import Leaderboard
from rubricate.store import sessions

if TYPE_CHECKING:
    from rubricate.project.project import Project


def leaderboard(project: "Project", prefixes: Sequence[str] = ()) -> Leaderboard:
    """The sample's votes count only where it is named, since its models are not real."""
    db = project.db.reader
    if prefixes:
        return rank(db, [sessions.find(db, prefix) for prefix in prefixes])
    listed = (sessions.get(db, listing.id) for listing in project.listings())
    return rank(db, [each for each in listed if each and not each.settings.sample])
