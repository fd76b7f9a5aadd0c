"""A suite file's text, read within the limits."""

from pathlib import Path
from typing import BinaryIO
from zipfile import is_zipfile

from rubricate.core.errors import UserError
from rubricate.core.files import joined, open_file, read_text
from rubricate.core.text import one_line
from rubricate.formats.suite.limits import MAX_CHARACTERS, MAX_SEPARATORS, separators
from rubricate.formats.suite.other_formats import HEAD_BYTES, other_binary
from rubricate.formats.suite.table import opening, prompt_header
from rubricate.formats.suite.workbook import SheetText, is_workbook, sheets_in


def read_source(path: Path) -> str:
    """Read the file's text. A workbook's is that of its table of prompts, as CSV."""
    with open_file(path) as file:
        text = _binary_text(file, path) if path.is_file() else None
        text = read_text(file, str(path), MAX_CHARACTERS) if text is None else text
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"{path}: is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
    if separators(text) > MAX_SEPARATORS:
        raise UserError(
            f"{path}: is over the limit of {MAX_SEPARATORS:,} commas, colons and dashes. Split it."
        )
    return text


def _binary_text(file: BinaryIO, path: Path) -> str | None:
    """Give a workbook's text, or None, with the file at its start, if it is not binary."""
    if told := other_binary(file.read(HEAD_BYTES)):
        raise UserError(f"{path}: {told}")
    if is_workbook(file):
        return _table_of_prompts(sheets_in(file, str(path)), path)
    if is_zipfile(file):
        raise UserError(
            f"{path}: is a zip archive, not a suite. Give an Inspect log to `rubricate import`."
        )
    file.seek(0)
    return None


def _table_of_prompts(sheets: dict[str, SheetText], path: Path) -> str:
    asking = [name for name, text in sheets.items() if prompt_header(opening(text()))]
    if len(asking) > 1:
        names = one_line(", ".join(asking))
        raise UserError(f"{path}: has prompts on several sheets ({names}). Save one as CSV.")
    return joined(sheets[(asking or list(sheets))[0]](), MAX_CHARACTERS) if sheets else ""
