"""Looking after sessions as they pile up: renaming, deleting, running again, and their scores."""

import os
import re
import shlex
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import visible
from rubricate.host.files import default_database
from rubricate.project.files import export_session
from rubricate.render.blocks import Block
from rubricate.runs import history
from rubricate.runs.history import run_again as run_again
from rubricate.runs.workspace import Workspace
from rubricate.store import sessions
from rubricate.store.connection import Connection, StoreError
from rubricate.store.database import SessionBusyError, lock_session
from rubricate.store.housekeeping import (
    bookmark,
    clear_if_hidden,
    hide,
    may_have_grown,
    rename_session,
)
from rubricate.store.writes import Progress, unwatched

_LONGEST_TITLE = 200


def rename(workspace: Workspace, session: SessionInfo, title: str) -> SessionInfo:
    if not (title := " ".join(visible(title).split())):
        raise UserError("A title can't be empty.")
    if len(title) > _LONGEST_TITLE:
        raise UserError(f"A title can have {_LONGEST_TITLE} characters, not {len(title):,}.")
    workspace.db.write_now(lambda db: rename_session(db, session.id, title))
    return replace(session, title=title)


def file_name(session: SessionInfo) -> str:
    """A name for a session's export, with no ending."""
    words = re.findall(r"\w+", session.title.lower()[:40])
    return "-".join([*words, short(session.id)])


def delete(workspace: Workspace, session: SessionInfo, progress: Progress = unwatched) -> str:
    """Save an export, and only then delete. Gives the command that brings the session back."""
    database = workspace.db.path.absolute()
    when = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
    # Only a file that lies in the folder itself comes back as the user's own session.
    folder = workspace.db.backups / ("imported" if session.settings.from_file else "")
    saved = folder / f"{file_name(session)}-{when}.json"

    try:
        with lock_session(workspace.db.path, session.id):
            _save_and_hide(workspace, session.id, saved, progress)
            with suppress(StoreError), workspace.db.long_writer() as db:  # the next process can
                clear_if_hidden(db, session.id)
    except SessionBusyError:
        raise UserError(f"Session {short(session.id)} is running, so it was not deleted.") from None
    except UserError as error:
        raise UserError(f"{error} Nothing was deleted.") from error
    elsewhere = [] if database == default_database().absolute() else ["--db", str(database)]
    return shlex.join(["rubricate", "import", str(saved), *elsewhere])


def _save_and_hide(workspace: Workspace, session_id: str, saved: Path, progress: Progress) -> None:
    """Export again for as long as another process adds to the session, so that nothing is lost."""

    def hide_unless_grown(db: Connection) -> bool:
        if is_whole := not may_have_grown(db, session_id, exported_up_to):
            hide(db, session_id)
        return is_whole

    while True:
        exported_up_to = bookmark(workspace.db.reader)
        try:
            saved.parent.mkdir(parents=True, exist_ok=True)
            current = sessions.find(workspace.db.reader, session_id)
            export_session(workspace, current, saved, progress=progress)
            with saved.open("r+b") as file:
                os.fsync(file.fileno())
        except OSError as error:
            raise UserError(f"Can't write {saved}: {error.strerror}.") from error
        if workspace.db.write_now(hide_unless_grown):
            return


def scores_over_time(workspace: Workspace, session: SessionInfo) -> list[Block]:
    return history.scores_over_time(workspace.db.reader, session)
