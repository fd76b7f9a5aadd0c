"""Ranks the models of some sessions, or of them all."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rubricate.arena.ballots import rank
from rubricate.arena.leaderboard import Leaderboard
from rubricate.core.errors import UserError
from rubricate.store import sessions

if TYPE_CHECKING:
    from rubricate.project.project import Project
    from rubricate.project.session import Session


def leaderboard(project: "Project", prefixes: Sequence[str] = ()) -> Leaderboard:
    """The sample's votes count only where it is named, since its models are not real."""
    db = project.db.reader
    if prefixes:
        return rank(db, [sessions.find(db, prefix) for prefix in prefixes])
    listed = (sessions.get(db, listing.id) for listing in project.listings())
    return rank(db, [each for each in listed if each and not each.settings.sample])


def newest_ranked(project: "Project") -> "Session":
    """Find a session whose Results show the leaderboard of them all."""
    db = project.db.reader
    for listing in project.listings():
        each = sessions.get(db, listing.id)
        if each and not each.settings.sample and rank(db, [each]).groups:
            return project.session(each.id)
    raise UserError("No two models have been voted on yet. T starts a chat with several.")
