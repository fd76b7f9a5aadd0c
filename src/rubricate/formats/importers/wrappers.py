"""The rows of a file that is one JSON object: a data frame, or a list within an envelope."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from rubricate.core.rows import FileRow, RowPlace
from rubricate.formats.importers.contract import InputFile


def forms_of(file: InputFile) -> Iterator[InputFile]:
    """Yield the file as it is, and as each list of rows that its one object may hold."""

    def with_rows(rows: Iterable[dict[str, Any]]) -> InputFile:
        placed = [FileRow(RowPlace(1, nth), row) for nth, row in enumerate(rows, 1)]
        return replace(file, inner_rows=placed)

    document = file.document or {}
    if rows := _frame_rows(document):
        yield with_rows(rows)
    yield file
    yield from map(with_rows, _inner_tables(document))


def _frame_rows(document: dict[str, Any]) -> list[dict[str, Any]]:
    """Read a table by its columns, as pandas and Hugging Face's datasets write one."""
    match document:
        case {"columns": list(names), "data": list(rows)} if all(
            isinstance(row, list) and len(row) == len(names) for row in rows
        ):
            return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    columns = list(document.values())
    if len(columns) < 2:
        return []
    if all(isinstance(cells, dict) and all(map(str.isdecimal, cells)) for cells in columns):
        labels = dict.fromkeys(label for cells in columns for label in cells)
        return [{name: document[name].get(label) for name in document} for label in labels]
    if all(isinstance(cells, list) and len(cells) == len(columns[0]) for cells in columns):
        if any(isinstance(cell, dict) for cells in columns for cell in cells):
            return []  # a row whose fields are lists of messages
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    return []


def _inner_tables(document: dict[str, Any]) -> Iterator[list[dict[str, Any]]]:
    """Yield each thing within the object that could be its rows, the longest list first."""
    if "format" in document and "session" in document:
        return  # a Rubricate export, which would lose its history
    shared = {"model": model} if isinstance(model := document.get("model"), str) else {}
    lists = [held for held in document.values() if isinstance(held, list) and held]
    for listed in sorted(lists, key=len, reverse=True):
        if all(isinstance(row, dict) for row in listed):
            yield [shared | row if shared else row for row in listed]
    if document and all(isinstance(row, dict) for row in document.values()):
        yield [{"id": name} | row for name, row in document.items()]
