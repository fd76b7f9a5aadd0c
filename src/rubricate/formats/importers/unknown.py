"""Saying what a file that no importer reads is, and the way in."""

import re

from rubricate.core.errors import UserError
from rubricate.core.files import NotText
from rubricate.core.rows import BadRow
from rubricate.core.text import one_line
from rubricate.formats.importers import tables
from rubricate.formats.importers.columns import by_field
from rubricate.formats.importers.contract import InputFile
from rubricate.formats.importers.errors import UnknownColumns, UnknownFormat
from rubricate.formats.suite.other_formats import other_binary, other_rows

_ACCEPTED = (
    "Answers are read from tables, chat logs, traces, promptfoo results and Inspect logs: "
    "see docs/import-and-export.md."
)
_SUITE = re.compile(r"^(?:tests|test_categories|prompts|providers) *:", re.MULTILINE)
_OF_DATA = (".csv", ".tsv", ".json", ".jsonl")
"""A file so named surely holds answers, so it is never passed over for its encoding."""
_FOR_RUN = "Give it to `rubricate run`."


def refuse_other_binary(file: InputFile) -> None:
    if told := other_binary(file.head):
        raise UnknownFormat(f"{file.name} {told}")
    if file.in_folder and not file.name.lower().endswith(_OF_DATA):
        try:
            file.opening  # noqa: B018 (it decodes)
        except NotText:
            raise UnknownFormat(f"{file.name} is not UTF-8 text.") from None


def explained(file: InputFile) -> UserError:
    first = file.samples[0] if file.samples else {}
    if told := other_rows(first):
        return UnknownFormat(f"{file.name} {told}")
    if {"format", "session", "results"} <= first.keys():
        way_in = "Give it to `rubricate import` by itself."
        return UnknownFormat(f"{file.name} is a Rubricate export.", way_in)
    if file.is_zip and not file.sheets:
        return UnknownFormat(f"{file.name} is a zip archive.", "Unpack it, and name the folder.")
    if _SUITE.search(file.opening) or first.keys() & {"tests", "test_categories"}:
        return UnknownFormat(f"{file.name} is a suite, with no answers in it.", _FOR_RUN)
    if tables.holds_spans(file):
        way_in = (
            "Export the traces as OTLP, Langfuse or LangSmith JSON. To grade each row by itself, "
            "give --column prompt=NAME --column response=NAME."
        )
        return UnknownFormat(f"{file.name} holds the steps of traces, in an unknown form.", way_in)
    if file.is_json and not first:
        return _of_json(file)
    if "```" not in file.opening[:10] and (names := tables.column_names(file)):
        return _of_table(file, names)
    if not (text := file.opening.strip()):
        return UnknownFormat(f"{file.name} is empty.", _ACCEPTED)
    start = one_line(text.partition("\n")[0], 60)
    found = f"is not JSON (line 1: it starts '{start}'), and is not a table."
    return UnknownFormat(f"{file.name} {found}", _ACCEPTED)


def _of_json(file: InputFile) -> UserError:
    match file.first_rows:
        case [BadRow() as row, *_] if not isinstance(row.value, list | str | int | float):
            return UserError(f"{file.name}: {row}.")
    return UnknownFormat(f"{file.name} is JSON with no rows of answers in it.", _ACCEPTED)


def _of_table(file: InputFile, names: list[str]) -> UserError:
    if not file.in_folder:
        tables.check_chosen(file, names)
    held = by_field(names, file.chosen)
    lacking = [field for field in ("prompt", "response") if field not in held] or ["response"]
    kind = "JSON with the fields" if file.is_json else "a table with the columns"
    options = " ".join(f"--column {field}=NAME" for field in lacking)
    way_in = f"If the file has another name for that, give {options}."
    if lacking == ["response"] or "turns" in names:
        way_in += " If it is yet to be answered, give it to `rubricate run`."
    else:
        way_in += f" {_ACCEPTED}"
    shown, missing = one_line(", ".join(names), 120), " or ".join(lacking)
    found = f"is {kind} {shown}. It holds no conversations, and no {missing}."
    return UnknownColumns(f"{file.name} {found}", way_in, lacking[0], names)
