"""What the parts of a `Session` share."""

from typing import TYPE_CHECKING

from rubricate.core.sessions import SessionInfo
from rubricate.store.connection import Connection

if TYPE_CHECKING:
    from rubricate.project.session import Session


class Part:
    def __init__(self, session: "Session") -> None:
        self._session, self._project = session, session.project

    @property
    def _info(self) -> SessionInfo:
        return self._session.info

    @property
    def _db(self) -> Connection:
        """Give the connection through which this thread reads."""
        return self._project.db.reader
