"""Reads an audit's sheet as a grader sends it back."""

import re
from collections.abc import Iterator
from itertools import islice

from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import InputFile
from rubricate.formats.suite.table import squeezed

COLUMNS = ("id", "conversation", "criterion", "verdict", "note")
CANT_TELL = "can't tell"

_DRAW_ID = re.compile(r"[0-9a-f]{20}-\S+", re.IGNORECASE)
_ROWS_SEARCHED = 20
_MADE_INERT = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")


@readonly
class SheetRow:
    line: int
    id: str
    verdict: str
    note: str


def read_audit_sheet(file: InputFile) -> list[SheetRow] | None:
    """Give the rows that are filled in, or None if the file is no audit's sheet."""
    headers = file.headers(lambda n: squeezed(n) in COLUMNS, lambda n: squeezed(n) == "verdict")
    for sheet, header in headers.items():
        first = islice(file.rows({sheet: header}), _ROWS_SEARCHED)
        ids = (_cells(row).get("id", "") for row in first if isinstance(row, FileRow))
        if any(map(_DRAW_ID.fullmatch, ids)) and "test" not in map(squeezed, header.cells):
            return list(_filled(file.name, file.rows({sheet: header})))
    return None


def _cells(row: FileRow) -> dict[str, str]:
    return {squeezed(name): cell for name, cell in row.fields.items()}


def _filled(name: str, rows: Iterator[FileRow | BadRow]) -> Iterator[SheetRow]:
    # A cell holds many lines, so rows are counted as a spreadsheet shows them, below the header.
    for number, row in enumerate(rows, 2):
        if isinstance(row, BadRow):
            raise UserError(f"{name}: row {number} {row.problem}. Nothing was stored.")
        cells = _cells(row)
        note = _MADE_INERT.sub("", cells.get("note") or cells.get("notes", ""))
        if cells["verdict"] or note:
            yield SheetRow(number, cells["id"].lower(), cells["verdict"], note)
