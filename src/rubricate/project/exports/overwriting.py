"""Decides whether a command may replace a file. It may only write over its own earlier output."""

import re
from contextlib import suppress
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.store import sessions
from rubricate.store.connection import Connection

SUITE_HEADING = "# Exported by Rubricate. Remove this line, and no export will replace the file.\n"

_OPENING_BYTES = 2**20
_KINDS = {
    "json": ("a JSON export", r"""\{"format": ?\d+,\s*"session":"""),
    "csv": (
        "a CSV export",
        r"(test,category,difficulty,model,repeat|test,model,complexity\.\w+|id,file),",
    ),
    "markdown": ("a Markdown report", r"# .*\n\n(.*\n){0,200}?- Date: .*, session \w+$"),
    "html": ("an HTML report", r"(?is)<!doctype html>.*?<dt>Date</dt><dd>[^<]*, session \w+</dd>"),
    "junit": ("a JUnit export", r"<\?xml .*\n<testsuites name=.*>\n<testsuite name="),
    "suite": ("an exported suite", re.escape(SUITE_HEADING)),
    "pairs": ("an export of votes", r"""\{"prompt": .*"chosen_model": .*"rejected_model": """),
    # Rows are written as they came, so no file can be known for an earlier export of them.
    "rows": ("empty", "(?!)"),
    "scored rows": ("a file of scored rows", r"""(\[\n)?\{.*"scorecard":"""),
    "judge": ("a judge's file", r"(?s:.*?)^model:"),
}
"""What each kind of file is called, and how one starts."""


def require_not_a_source(db: Connection, path: Path) -> None:
    for source in (str(db.path), f"{db.path}-wal", *sessions.source_files(db)):
        with suppress(OSError, ValueError):
            if path.samefile(source):
                is_database = source == str(db.path)
                what = "the database itself" if is_database else "a file that a session uses"
                raise UserError(f"{path} is {what}. Name another file.")


def require_replaceable(db: Connection, path: Path, kind: str) -> None:
    """Raise unless the file is missing, empty or of this kind, and no session came from it."""
    require_not_a_source(db, path)
    try:
        if not path.is_file():
            return
        with path.open("rb") as file:
            opening = file.read(_OPENING_BYTES).decode("utf-8-sig", "replace")
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}.") from error
    name, start = _KINDS[kind]
    if opening.strip() and not re.match(start, opening, re.MULTILINE):
        raise UserError(
            f"{path} is not {name}, so it was not replaced. Name another file, or remove it first."
        )
