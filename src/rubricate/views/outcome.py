"""How far a session of any kind has got, and what it came to."""

from rubricate.domain.sessions import Kind, Session
from rubricate.session.findings import load_review
from rubricate.session.workspace import Workspace
from rubricate.store import standings
from rubricate.store.connection import Connection
from rubricate.views.blocks import Block
from rubricate.views.review import review_summary
from rubricate.views.summary import summary


def status(db: Connection, session: Session) -> str:
    if session.kind is Kind.SCORECARDS:
        from rubricate.views.scorecards import scoring_status

        return scoring_status(db, session)
    if session.kind is Kind.REVIEW:
        total = standings.total(db, session.id)
        return f"{total.answered:,}/{total.tests:,} replies"
    return " · ".join(standings.total(db, session.id).progress())


def outcome(workspace: Workspace, session: Session) -> list[Block]:
    if session.kind is Kind.SCORECARDS:
        from rubricate.views.scorecards import overview

        return overview(workspace.db.reader, session)
    if session.kind is Kind.REVIEW:
        return review_summary(load_review(workspace.db.reader, session))
    return summary(workspace.db.reader, session)
