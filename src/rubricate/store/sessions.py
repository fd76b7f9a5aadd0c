"""Adding, finding and listing sessions."""

import json
from collections.abc import Iterable
from pathlib import Path

from rubricate.core.candidates import Candidate
from rubricate.core.codec import dump, load, plain
from rubricate.core.errors import UserError, near_miss
from rubricate.core.sessions import Kind, Listing, SessionInfo, Settings
from rubricate.store import tallies
from rubricate.store.connection import Connection


def add(db: Connection, session: SessionInfo, source: str = "", *, hidden: bool = False) -> None:
    db.insert("sessions", **plain(session) | {"settings": dump(session.settings)}, hidden=hidden)
    db.insert("sources", session_id=session.id, text=source)


def add_candidate(db: Connection, session_id: str, candidate: Candidate) -> None:
    db.insert("candidates", **plain(candidate), session_id=session_id)


def candidate(db: Connection, session_id: str, name: str) -> Candidate:
    """A name that the session has no candidate for stands for that model, as it is."""
    return next(
        (each for each in candidates(db, session_id) if each.name == name), Candidate.of(name)
    )


def candidates(db: Connection, session_id: str) -> list[Candidate]:
    """List them in the order in which they were added."""
    rows = db.named_rows(
        "SELECT name, model, system, system_file, from_suite, rival FROM candidates "
        "WHERE session_id = ? ORDER BY rowid",
        session_id,
    )
    for row in rows:
        row["from_suite"] = bool(row["from_suite"])
    return [Candidate(**row) for row in rows]


def save_settings(db: Connection, session: SessionInfo) -> None:
    db.rows("UPDATE sessions SET settings = ? WHERE id = ?", dump(session.settings), session.id)


def get(db: Connection, session_id: str) -> SessionInfo | None:
    for kind, title, settings, created_at, project in db.rows(
        "SELECT kind, title, settings, created_at, project FROM sessions "
        "WHERE id = ? AND NOT hidden",
        session_id,
    ):
        return SessionInfo(
            id=session_id,
            kind=Kind(kind),
            title=title,
            settings=load(Settings, settings),
            created_at=created_at,
            project=project,
        )
    return None


def exists(db: Connection, session_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM sessions WHERE id = ? AND NOT hidden", session_id))


def find(
    db: Connection, prefix: str | None = None, kind: Kind | None = None, project: str | None = None
) -> SessionInfo:
    """Find the session whose id starts so, or else the project's latest, other than a proof."""
    ids = db.column(
        "SELECT id FROM sessions WHERE substr(id, 1, length(?1)) = ?1 AND kind = ifnull(?2, kind) "
        "AND NOT hidden AND (?1 != '' OR ?3 IS NULL OR project = ?3) "
        "ORDER BY json_extract(settings, '$.verifies') IS NOT NULL, rowid DESC LIMIT 2",
        *((prefix or "").lower(), kind, project),
    )
    if prefix and len(ids) > 1:
        raise UserError(f"Several sessions start with '{prefix}'. Type more of the id.")
    if ids and (session := get(db, ids[0])):
        return session
    noun = f"{kind} session" if kind else "session"
    if prefix:
        raise UserError(f"No {noun} has the id '{prefix}'. `rubricate sessions` lists them.")
    if project:
        from rubricate.store import projects  # late, so that the first frame need not wait

        hint = near_miss(project, {*projects.names(db)} - {project})
        raise UserError(f"There is no {noun} in a project called '{project}'.{hint}")
    raise UserError(f"There is no {noun} yet. Start one, or try `rubricate demo`.")


def listing(db: Connection, project: str | None = None) -> list[Listing]:
    """List the sessions, or a project's, the latest first. Provisional ones are left out."""
    listed = []
    for session_id, kind, title, text, created_at in db.rows(
        "SELECT id, kind, title, settings, created_at FROM sessions WHERE NOT hidden "
        "AND (?1 IS NULL OR project = ?1) ORDER BY rowid DESC",
        project,
    ):
        if (settings := json.loads(text)).get("provisional"):
            continue
        by_model = tallies.by_model(db, session_id)
        judges = list(dict.fromkeys(settings["judges"] + settings["scorers"]))
        hidden = settings["hide_models"]
        listed.append(Listing(session_id, Kind(kind), title, created_at, by_model, judges, hidden))
    return listed


def titles(db: Connection) -> list[tuple[str, str]]:
    """List each id and title, the latest first. Every format of the database has these columns."""
    return db.rows("SELECT id, title FROM sessions ORDER BY rowid DESC")


def source(db: Connection, session_id: str) -> str:
    return str(db.value("SELECT text FROM sources WHERE session_id = ?", session_id))


def add_source_files(db: Connection, session_id: str, paths: Iterable[Path]) -> None:
    for path in paths:
        db.insert("source_files", session_id=session_id, path=str(path.resolve()))


def source_files(db: Connection) -> list[str]:
    """List the suites, system prompts and imported files that any session came from."""
    return db.column(
        "SELECT path FROM (SELECT path FROM source_files UNION SELECT system_file FROM candidates "
        "UNION SELECT json_extract(settings, '$.path') FROM sessions) WHERE path IS NOT NULL"
    )


def any_left_half_done(db: Connection) -> bool:
    """Say whether a killed process may have left a session hidden, or a result stale."""
    return bool(
        db.value("SELECT 1 FROM sessions WHERE hidden UNION ALL SELECT 1 FROM stale LIMIT 1")
    )
