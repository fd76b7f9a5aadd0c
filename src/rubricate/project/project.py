"""The opened database and config, with their sessions. The first frame needs only this module."""

import getpass
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from rubricate.core.sessions import Kind, Listing, SessionInfo, project_name
from rubricate.host.config import load_config
from rubricate.host.files import default_database
from rubricate.runs.workspace import Workspace
from rubricate.store import sessions
from rubricate.store.connection import DerivedTable, StoreError, connect
from rubricate.store.database import Database

if TYPE_CHECKING:
    from rubricate.project.by_id import ById
    from rubricate.project.memory import Memory
    from rubricate.project.session import Session
    from rubricate.project.starting import Starting
    from rubricate.project.trends import ProjectTrends
    from rubricate.runs.events import Event


class Project(Workspace):
    def __init__(
        self,
        database: Path | None = None,
        grader: str | None = None,
        *,
        name: str | None = None,
        checked: bool = False,
    ) -> None:
        """Unless it is `checked` first, the database's integrity check runs behind the caller."""
        self.name = name and project_name(name)
        """With a name, new sessions join that project, and lists show only its sessions."""
        self.tell: Callable[[str], None] = lambda _: None
        """It is told of a new project, and of what a session takes from its project."""
        config = load_config()
        db = Database(database or default_database(), derived_tables)
        super().__init__(config, db, grader or config.grader or _login_name())
        self.opened: dict[str, Session] = {}
        """By id. A session has one object, so its jobs carry on whichever screen is open."""
        self.listener: Callable[[Event], None] | None = None
        """It hears the events of every session."""
        if checked:
            try:
                db.check()
            except StoreError:
                self.close()
                raise
        if sessions.any_left_half_done(db.reader):
            from rubricate.store.housekeeping import recover

            recover(db)

    @cached_property
    def start(self) -> "Starting":
        from rubricate.project.starting import Starting

        return Starting(self)

    @cached_property
    def by_id(self) -> "ById":
        from rubricate.project.by_id import ById

        return ById(self)

    @cached_property
    def memory(self) -> "Memory":
        from rubricate.project.memory import Memory

        return Memory(self)

    @cached_property
    def trends(self) -> "ProjectTrends":
        from rubricate.project.trends import ProjectTrends

        return ProjectTrends(self)

    def listings(self) -> list[Listing]:
        """List the sessions, the latest first."""
        return sessions.listing(self.db.reader, self.name)

    def session(self, prefix: str | None = None, kind: Kind | None = None) -> "Session":
        """Open the session whose id starts so, or else the latest."""
        return self.open(sessions.find(self.db.reader, prefix, kind, self.name))

    def open(self, info: SessionInfo) -> "Session":
        from rubricate.project.session import Session

        if info.id not in self.opened:
            self.opened[info.id] = Session(self, info)
        elif not self.opened[info.id].busy:
            self.opened[info.id].reread(info)
        return self.opened[info.id]

    def require_replaceable(self, path: Path, kind: str) -> None:
        """Refuse to write over a file, unless it is earlier output of this kind."""
        from rubricate.project.exports.overwriting import require_replaceable

        require_replaceable(self.db.reader, path, kind)

    def is_waiting(self) -> bool:
        """Say whether a write is waiting for another process."""
        return self.db.is_waiting

    def revision(self) -> int:
        """Give a number that changes whenever any process stores something."""
        return self.db.revision()


def derived_tables() -> list[DerivedTable]:
    from rubricate.measure.queries import TABLE as BLIND_LABELS
    from rubricate.rubric.notes.queries import TABLE as NOTES
    from rubricate.trends.queries import TABLE as SUMMARIES

    return [BLIND_LABELS, NOTES, SUMMARIES]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "grader"


def titles(database: Path | None = None) -> list[tuple[str, str]]:
    """Read each session's id and title, without creating or migrating the database."""
    with closing(connect(database or default_database())) as db:
        return sessions.titles(db)
