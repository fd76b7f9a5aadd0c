"""Reads an audit's sheet as a grader sends it back."""

import re
from collections.abc import Iterator
from itertools import islice

from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.core.rows import BadRow, FileRow
from rubricate.formats.importers.contract import InputFile
from rubricate.formats.suite.table import find_header, opening, squeezed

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
    for name, chunks in file.sheets.items():
        header = find_header(opening(chunks()), _is_known, lambda cell: squeezed(cell) == "verdict")
        if header is None:
            continue
        first = islice(file.sheet_rows({name: header}), _ROWS_SEARCHED)
        ids = (_cells(row).get("id", "") for row in first if isinstance(row, FileRow))
        if any(map(_DRAW_ID.fullmatch, ids)) and "test" not in map(squeezed, header.cells):
            return list(_filled(file.name, file.sheet_rows({name: header})))
    return None


def _is_known(name: str) -> bool:
    return squeezed(name) in COLUMNS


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
