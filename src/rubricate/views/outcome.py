"""How far a session of any kind has got, and what it came to."""

from rubricate.domain.sessions import Session
from rubricate.session.workspace import Workspace
from rubricate.store import standings
from rubricate.store.connection import Connection
from rubricate.views.blocks import Block
from rubricate.views.summary import summary


def status(db: Connection, session: Session) -> str:
    return " · ".join(standings.total(db, session.id).progress())


def outcome(workspace: Workspace, session: Session) -> list[Block]:
    return summary(workspace.db.reader, session)
