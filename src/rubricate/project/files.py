"""Exporting a session."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from rubricate.core.errors import UserError
from rubricate.core.sessions import SessionInfo
from rubricate.fixes.findings import prompt_writer
from rubricate.host.writing import write_whole
from rubricate.project.exports.html import export_html
from rubricate.project.exports.json_export import export_json
from rubricate.project.exports.junit import export_junit
from rubricate.project.exports.markdown import export_markdown
from rubricate.project.exports.overwriting import require_not_a_source, require_replaceable
from rubricate.project.exports.report import SessionReport
from rubricate.project.exports.spreadsheet import export_csv
from rubricate.project.exports.suite import export_suite
from rubricate.runs.workspace import Workspace
from rubricate.store.writes import Progress, unwatched

EXPORTERS: dict[str, Callable[[SessionReport], Iterator[str]]] = {
    "json": export_json,
    "csv": export_csv,
    "markdown": export_markdown,
    "html": export_html,
    "junit": export_junit,
    "suite": export_suite,
}
_ENDINGS = {
    ".csv": "csv",
    ".md": "markdown",
    ".html": "html",
    ".xml": "junit",
}
"""Any other ending has always meant JSON, so a suite must be asked for by name."""


def export_session(
    workspace: Workspace,
    session: SessionInfo,
    output: Path | BinaryIO,
    form: str | None = None,
    fail_under: float | None = None,
    progress: Progress = unwatched,
    *,
    bom: bool = False,
    confirmed: bool = False,
) -> str:
    """Write the export, and say how many secrets were masked in it, if any were.

    With no `form`, a path's ending chooses one, and otherwise it is JSON. `confirmed` says that
    the person has agreed to replace the file, which may then be of any kind.
    """
    path = output if isinstance(output, Path) else None
    form = form or _ENDINGS.get(path.suffix.lower() if path else "", "json")
    if bom and form != "csv":
        raise UserError("--bom is only for CSV. Add --format csv.")
    masking = workspace.masking()
    with (db := workspace.db.reader).snapshot():
        if path:
            require_not_a_source(db, path) if confirmed else require_replaceable(db, path, form)
        writer = prompt_writer(workspace, masking, to_share=True)
        report = SessionReport(db, session, writer, fail_under, path, progress, masking)
        pieces = chain(["\ufeff"] if bom else [], EXPORTERS[form](report))
        if isinstance(output, Path):
            write_whole(output, pieces)
        else:
            output.writelines(piece.encode() for piece in pieces)
    return "" if form == "json" else masking.report()
