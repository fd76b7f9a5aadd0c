"""Importing a file, whose format is told from its content."""

import json
import zipfile
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from rubricate.domain.decoding import decode
from rubricate.domain.errors import UserError
from rubricate.domain.imported import Imported
from rubricate.domain.rows import Row, read_rows
from rubricate.domain.sessions import Session
from rubricate.domain.text import one_line
from rubricate.exchange import inspect_logs, json_import, labelled, promptfoo_results
from rubricate.scorecards.conversations import looks_like_conversation
from rubricate.session.adopting import adopt
from rubricate.store.database import Database

_ACCEPTED = (
    "`import` takes a Rubricate JSON export, labelled JSON Lines, promptfoo results and "
    "Inspect logs. A suite goes to `rubricate run`, and conversations to `rubricate score`."
)
_SAMPLED_ROWS = 20


def import_file(database: Database, path: Path) -> tuple[Session, Sequence[str]]:
    """The session, and what was left out. It is one transaction, so a failure stores nothing."""
    if zipfile.is_zipfile(path):
        imported = inspect_logs.read_archive(path)
    else:
        document = _document(path)
        if isinstance(document, dict) and json_import.looks_like(document):
            return database.submit(
                lambda db: json_import.merge(db, document, str(path))
            ).result(), ()
        imported = _read_other(path, document)
    if not imported.results:
        raise UserError(f"{path} holds no answers to import.")
    return database.submit(lambda db: adopt(db, imported)).result(), imported.left_out


def _document(path: Path) -> object:
    """The file as one JSON value, or else what is wrong with it as one."""
    try:
        return json.loads(decode(path.read_bytes(), str(path)))
    except (ValueError, RecursionError) as error:
        return error


def _read_other(path: Path, document: object) -> Imported:
    for reader in (promptfoo_results, inspect_logs):
        if reader.looks_like(document):
            imported: Imported = reader.read(document, str(path))
            return imported
    rows = [row.fields for row in islice(read_rows(path), _SAMPLED_ROWS) if isinstance(row, Row)]
    if any(map(labelled.looks_like, rows)):
        return labelled.read(path)
    if any(map(looks_like_conversation, rows)):
        found = "holds conversations"
    elif rows:
        found = f"is JSON with the fields {one_line(', '.join(rows[0]), 80) or '(none)'}"
    elif isinstance(document, json.JSONDecodeError):
        found = (
            f"is not JSON (line {document.lineno}: {document.msg})"
            if document.doc.strip()
            else "is empty"
        )
    else:
        found = "is JSON with no rows in it"
    raise UserError(f"{path} {found}. {_ACCEPTED}")
