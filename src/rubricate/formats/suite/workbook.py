"""The sheets of an .xlsx workbook as CSV text, so that one reader serves both."""

import csv
import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from rubricate.core.errors import UserError
from rubricate.core.text import one_line

MAX_WORKBOOK_BYTES = 256_000_000
"""Unpacked."""

_ROWS_IN_A_CHUNK = 200

SheetText = Callable[[], Iterator[str]]
"""Gives a sheet's text in chunks, from its start."""


def is_workbook(stream: BinaryIO) -> bool:
    stream.seek(0)
    if stream.read(2) != b"PK":
        return False
    try:
        return "xl/workbook.xml" in ZipFile(stream).namelist()
    except (BadZipFile, OSError, RuntimeError, ValueError):
        return False


def sheets_in(stream: BinaryIO, name: str) -> dict[str, SheetText]:
    """The sheets that are not hidden, by name. A formula gives the value saved with it."""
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
    rows = sheet.iter_rows(values_only=True)
    while True:
        with _explained(name):
            batch = list(islice(rows, _ROWS_IN_A_CHUNK))
        if not batch:
            return
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows(map(_text, row) for row in batch)
        yield text.getvalue()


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
