"""The sheets of an .xlsx workbook as CSV text, so that one reader serves both."""

import csv
import io
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import Any, BinaryIO, cast
from zipfile import BadZipFile, ZipFile

from rubricate.core.errors import UserError
from rubricate.core.text import one_line

MAX_WORKBOOK_BYTES = 256_000_000
"""They are counted unpacked."""

_ROWS_IN_A_CHUNK = 200
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})""")
# Formats that change what a number says: a percentage, and a code with leading zeros.
_NUMBER = re.compile(
    r"[#,]*(?P<digits>0{1,20})(?:\.(?P<decimals>[0#]{1,20}))?[\\ ]*(?P<percent>%)?(?:;.*)?"
)

SheetText = Callable[[], Iterator[str]]
"""It gives a sheet's text in chunks, from its start."""


def is_workbook(stream: BinaryIO) -> bool:
    stream.seek(0)
    if stream.read(2) != b"PK":
        return False
    try:
        return "xl/workbook.xml" in ZipFile(stream).namelist()
    except (BadZipFile, OSError, RuntimeError, ValueError):
        return False


def sheets_in(stream: BinaryIO, name: str) -> dict[str, SheetText]:
    """List the sheets that are not hidden, by name. A formula gives the value saved with it."""
    from openpyxl import load_workbook  # slow to import

    if sum(member.file_size for member in ZipFile(stream).infolist()) > MAX_WORKBOOK_BYTES:
        limit = f"{MAX_WORKBOOK_BYTES:,} bytes"
        raise UserError(f"{name}: unpacks to over the limit of {limit}. Save it as CSV.")
    with _explained(name):
        workbook = load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    shown = (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible")
    return {sheet.title: partial(_chunks, sheet, name) for sheet in shown}


def _chunks(sheet: Any, name: str) -> Iterator[str]:
    sheet.reset_dimensions()  # some programs state too small a size, which would cut rows off
    rows = _shown_rows(sheet)
    while True:
        with _explained(name):
            batch = list(islice(rows, _ROWS_IN_A_CHUNK))
        if not batch:
            return
        text = io.StringIO()
        csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(batch)
        yield text.getvalue()


def _shown_rows(sheet: Any) -> Iterator[list[str]]:
    """A cell that is merged down a column shows its value beside each of those rows."""
    merged, spanning = _merged_cells(sheet), dict[int, tuple[int, str]]()
    for number, cells in enumerate(sheet.iter_rows(), 1):
        row = list(map(_shown, cells))
        spanning = {column: held for column, held in spanning.items() if held[0] >= number}
        # A row that holds nothing of its own only makes the one above it taller.
        for column, (_, text) in spanning.items() if any(row) else ():
            row += [""] * (column + 1 - len(row))
            row[column] = text
        for column, last_row in merged.get(number, ()):
            if column < len(row):
                spanning[column] = last_row, row[column]
        yield row


def _merged_cells(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """List each range's column and last row, by its first row.

    openpyxl reads them only when it holds the whole workbook in memory.
    """
    from openpyxl.utils import range_boundaries

    merged: dict[int, list[tuple[int, int]]] = defaultdict(list)
    with sheet._get_source() as source:
        for cells in _MERGED.findall(source.read()):
            column, first_row, _, last_row = cast("list[int]", range_boundaries(cells.decode()))
            merged[first_row].append((column - 1, last_row))
    return merged


def _shown(cell: Any) -> str:
    if type(cell.value) in (int, float) and (form := _NUMBER.fullmatch(cell.number_format)):
        if form["percent"]:
            return f"{cell.value * 100:.{len(form['decimals'] or '')}f}%"
        if not form["decimals"] and isinstance(cell.value, int):
            return str(cell.value).zfill(len(form["digits"]))
    return _text(cell.value)


def _text(value: Any) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.15g}"  # as many digits as a spreadsheet shows
        case datetime() if value.time() == time():
            return str(value.date())
    # A workbook writes a carriage return as this escape, and openpyxl leaves it in.
    return str(value).replace("_x000D_\n", "\n").replace("\r\n", "\n")


@contextmanager
def _explained(name: str) -> Iterator[None]:
    """openpyxl passes on whatever its zip, XML and style readers raise."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of features that it does not read
            yield
    except Exception as error:
        cause = one_line(str(error), 80)
        raise UserError(f"{name}: is a workbook that can't be read ({cause}).") from error
