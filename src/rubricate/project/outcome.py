"""Says what a session came to, as the commands, the app and the reports all tell it."""

from rubricate.core.sessions import SessionInfo
from rubricate.render.blocks import Block
from rubricate.rubric.report import mean_ratings
from rubricate.rubric.scorecards.report import overview
from rubricate.runs.report import summary
from rubricate.store import ratings
from rubricate.store.connection import Connection


def outcome(db: Connection, session: SessionInfo) -> list[Block]:
    blocks = summary(db, session) if session.has_criteria else []
    if session.settings.review:
        from rubricate.review.report import review_summary
        from rubricate.review.start import load_review

        blocks += review_summary(load_review(db, session))
    is_scored = session.settings.scorers or ratings.states(db, session.id)
    blocks += overview(db, session) if is_scored else []
    return blocks + mean_ratings(db, session)
