"""Storing and finding projects, and the sessions that each owns."""

from dataclasses import replace
from typing import Any

from rubricate.core.codec import dump, load
from rubricate.core.projects import ProjectInfo
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.store.connection import Connection


def names(db: Connection) -> list[str]:
    """List the projects, the one with the latest session first."""
    return db.column(
        "SELECT name FROM projects ORDER BY "
        "(SELECT max(rowid) FROM sessions WHERE project = name AND NOT hidden) DESC, name"
    )


def get(db: Connection, name: str | None) -> ProjectInfo | None:
    """Find a project by its name, in any letter case."""
    stored = db.value("SELECT info FROM projects WHERE name = ?", name)
    return load(ProjectInfo, stored) if stored else None


def save(db: Connection, project: ProjectInfo) -> None:
    db.insert("projects", "UPDATE SET info = excluded.info", name=project.name, info=dump(project))


def change(db: Connection, name: str | None, **changes: Any) -> None:
    """Change some of a project's fields. With no name, there is nothing to change."""
    if project := get(db, name):
        save(db, replace(project, **changes))


def add_session(db: Connection, name: str, session_id: str) -> None:
    db.rows("UPDATE sessions SET project = ? WHERE id = ?", name, session_id)


def session_ids(db: Connection, name: str, kind: Kind | None = None) -> list[str]:
    """List a project's sessions, oldest first."""
    return db.column(
        "SELECT id FROM sessions WHERE project = ? AND kind = ifnull(?, kind) AND NOT hidden "
        "ORDER BY created_at, rowid",
        *(name, kind),
    )


def keep_judges(db: Connection, session: SessionInfo, before: Settings) -> None:
    """Make a session's judges its project's, if the user has just chosen them.

    A session from an export gives only the plain names that the user has since added.
    """
    now = session.settings
    if now.from_file:
        named = tuple(n for n in now.judges if n not in before.judges and n not in now.setups)
        now, before = Settings(judges=named), Settings()
    if (panel := _panel(now)) != _panel(before):
        change(db, session.project, **panel)


def _panel(settings: Settings) -> dict[str, Any]:
    called = (*settings.judges, settings.escalate)
    setups = {name: setup for name, setup in settings.setups.items() if name in called}
    return {"judges": settings.judges, "setups": setups, "escalate": settings.escalate}
