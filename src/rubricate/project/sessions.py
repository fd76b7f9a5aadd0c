"""Opening the database, and finding sessions in it. The first frame needs only this module."""

import getpass
from contextlib import closing
from pathlib import Path

from rubricate.core.sessions import Kind, Listing, SessionInfo, Tally
from rubricate.host.config import load_config
from rubricate.host.files import default_database
from rubricate.render.names import model_labels, models, started
from rubricate.runs.workspace import Workspace
from rubricate.store import sessions, tallies
from rubricate.store.connection import DerivedTable, StoreError, connect
from rubricate.store.database import Database
from rubricate.store.housekeeping import recover


def open_workspace(
    database: Path | None = None, grader: str | None = None, *, checked: bool = False
) -> Workspace:
    """Unless it is `checked` first, the database's integrity check runs behind the caller."""
    config = load_config()
    db = Database(database or default_database(), derived_tables)
    workspace = Workspace(config, db, grader or config.grader or _login_name())
    if checked:
        try:
            db.check()
        except StoreError:
            workspace.close()
            raise
    recover(db)
    return workspace


def derived_tables() -> list[DerivedTable]:
    from rubricate.measure.queries import TABLE as BLIND_LABELS
    from rubricate.rubric.notes.queries import TABLE as NOTES

    return [BLIND_LABELS, NOTES]


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "grader"


def list_sessions(workspace: Workspace) -> list[Listing]:
    return sessions.listing(workspace.db.reader)


def titles(database: Path | None = None) -> list[tuple[str, str]]:
    """Each session's id and title, read without creating or migrating the database."""
    with closing(connect(database or default_database())) as db:
        return sessions.titles(db)


def model_aliases() -> list[str]:
    return list(load_config().aliases)


def matches(listing: Listing, search: str) -> bool:
    """Whether each word is in the session's title, models, judges, date, kind or id."""
    known = (listing.title, models(listing), *listing.judges, started(listing), listing.kind)
    text = " ".join(known).casefold()
    return all(word in text or listing.id.startswith(word) for word in search.casefold().split())


def find_session(
    workspace: Workspace, prefix: str | None = None, kind: Kind | None = None
) -> SessionInfo:
    """The session whose id starts so, or else the latest."""
    return sessions.find(workspace.db.reader, prefix, kind)


def tallies_by_model(workspace: Workspace, session: SessionInfo) -> dict[str, Tally]:
    return tallies.by_model(workspace.db.reader, session.id)


def model_names_shown(workspace: Workspace, session: SessionInfo) -> dict[str, str]:
    return model_labels(tallies_by_model(workspace, session), session.settings.hide_models)


def revision(workspace: Workspace) -> int:
    """Changes whenever any process stores something."""
    return workspace.db.revision()


def is_waiting(workspace: Workspace) -> bool:
    return workspace.db.is_waiting


def exists(workspace: Workspace, session: SessionInfo) -> bool:
    """False once any process has deleted it."""
    return sessions.get(workspace.db.reader, session.id) is not None
