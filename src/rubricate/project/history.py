"""`session.history`: renaming, exporting, deleting, and running again."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.suite import Suite
from rubricate.core.text import visible
from rubricate.core.writing import write_whole
from rubricate.fixes.findings import prompt_writer
from rubricate.host.files import default_database
from rubricate.project.exports import conversation
from rubricate.project.exports.html import export_html
from rubricate.project.exports.json_export import export_json
from rubricate.project.exports.junit import export_junit
from rubricate.project.exports.markdown import export_markdown
from rubricate.project.exports.overwriting import require_not_a_source, require_replaceable
from rubricate.project.exports.report import SessionReport
from rubricate.project.exports.spreadsheet import export_csv
from rubricate.project.exports.suite import export_suite
from rubricate.project.exports.training import export_pairs, export_rows
from rubricate.project.memory import keep_learned
from rubricate.project.part import Part
from rubricate.rubric.adding import tests_named
from rubricate.rubric.queries import test_ids
from rubricate.rubric.search.filters import Matches
from rubricate.runs import history
from rubricate.store import results, sessions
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

if TYPE_CHECKING:
    from rubricate.project.session import Session

_LONGEST_TITLE = 200
EXPORTERS: dict[str, Callable[[SessionReport], Iterator[str]]] = {
    "json": export_json,
    "csv": export_csv,
    "markdown": export_markdown,
    "html": export_html,
    "junit": export_junit,
    "suite": export_suite,
    "pairs": export_pairs,
    "rows": export_rows,
}
_ENDINGS = {".csv": "csv", ".md": "markdown", ".html": "html", ".xml": "junit"}
"""Any other ending has always meant JSON, so a suite must be asked for by name."""


class History(Part):
    def rename(self, title: str) -> None:
        if not (title := " ".join(visible(title).split())):
            raise UserError("A title can't be empty.")
        if len(title) > _LONGEST_TITLE:
            raise UserError(f"A title can have {_LONGEST_TITLE} characters, not {len(title):,}.")
        self._project.db.write_now(lambda db: rename_session(db, self._session.id, title))
        self._session.reread(replace(self._info, title=title))

    def file_name(self) -> str:
        """Make a name for the session's export, with no ending."""
        words = re.findall(r"\w+", self._info.title.lower()[:40])
        return "-".join([*words, short(self._session.id)])

    def delete(self, progress: Progress = unwatched) -> str:
        """Save an export, and only then delete. Give the command that brings the session back."""
        database = self._project.db.path.absolute()
        when = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}"
        # Only a file that lies in the folder itself comes back as the user's own session.
        folder = self._project.db.backups / ("imported" if self._session.settings.from_file else "")
        saved = folder / f"{self.file_name()}-{when}.json"

        try:
            with lock_session(self._project.db.path, self._session.id):
                self._save_and_hide(saved, progress)
                # If it can't be cleared now, the next process clears it.
                with suppress(StoreError), self._project.db.long_writer() as db:
                    clear_if_hidden(db, self._session.id)
        except SessionBusyError:
            raise UserError(
                f"Session {short(self._session.id)} is running, so it was not deleted."
            ) from None
        except UserError as error:
            raise UserError(f"{error} Nothing was deleted.") from error
        elsewhere = [] if database == default_database().absolute() else ["--db", str(database)]
        return shlex.join(["rubricate", "import", str(saved), *elsewhere])

    def _save_and_hide(self, saved: Path, progress: Progress) -> None:
        """Export again while another process adds to the session, so that nothing is lost."""

        def hide_unless_grown(db: Connection) -> bool:
            if is_whole := not may_have_grown(db, self._session.id, exported_up_to):
                keep_learned(db, self._info)
                hide(db, self._session.id)
            return is_whole

        while True:
            exported_up_to = bookmark(self._db)
            try:
                saved.parent.mkdir(parents=True, exist_ok=True)
                self._session.reread(sessions.find(self._db, self._session.id))
                self.export(saved, progress=progress, is_backup=True)
                with saved.open("r+b") as file:
                    os.fsync(file.fileno())
            except OSError as error:
                raise UserError(f"Can't write {saved}: {error.strerror}.") from error
            if self._project.db.write_now(hide_unless_grown):
                return

    def conversation(self, test_id: str, *, as_json: bool) -> str:
        """Write out one test as each model answered it, with secrets masked."""
        db, masking = self._db, self._project.masking()
        positions = tests_named(test_id, test_ids(db, self._info.id))
        writer = prompt_writer(self._project, masking, to_share=True)
        report = SessionReport(db, self._info, writer, masking=masking)
        ids = results.of_tests(db, self._info.id, positions)
        runs = [report.masked(results.get(db, result_id)) for result_id in ids]
        return (conversation.as_json if as_json else conversation.as_text)(report, runs)

    def export(
        self,
        output: Path | BinaryIO,
        form: str | None = None,
        fail_under: float | None = None,
        progress: Progress = unwatched,
        *,
        bom: bool = False,
        confirmed: bool = False,
        where: str | None = None,
        is_backup: bool = False,
    ) -> str:
        """Write the export, and say how many secrets were masked in it, if any were.

        With no `form`, a path's ending chooses one, and otherwise it is JSON. `confirmed` says that
        the person has agreed to replace the file, which may then be of any kind.
        """
        path = output if isinstance(output, Path) else None
        form = form or _ENDINGS.get(path.suffix.lower() if path else "", "json")
        if bom and form != "csv":
            raise UserError("--bom is only for CSV. Add --format csv.")
        masking = self._project.masking()
        with (db := self._db).snapshot():
            if path:
                require_not_a_source(db, path) if confirmed else require_replaceable(db, path, form)
            writer = prompt_writer(self._project, masking, to_share=True)
            only = None if where is None else self._matching(where)
            report = SessionReport(
                db, self._info, writer, fail_under, path, progress, masking, is_backup, only
            )
            pieces = chain(["\ufeff"] if bom else [], EXPORTERS[form](report))
            if isinstance(output, Path):
                write_whole(output, pieces)
            else:
                output.writelines(piece.encode() for piece in pieces)
        return "" if form == "json" else masking.report()

    def _matching(self, where: str) -> Matches:
        if self._info.settings.review:
            raise UserError("A review has findings, not answers, so --where can't filter it.")
        if not (found := self._session.search.where(where)).results:
            raise UserError(f"Nothing matches {found.filter}, so nothing was written.")
        return found

    def run_again(self, edited: Suite | None, progress: Progress = unwatched) -> "Session":
        new = history.run_again(self._project, self._info, edited, progress)
        return self._project.open(self._project.memory.welcome(new, self._info.project))
