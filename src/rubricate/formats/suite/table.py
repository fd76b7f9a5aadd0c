"""The rows of a CSV or TSV file as a spreadsheet saves it, and what columns are called."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, zip_longest
from typing import NamedTuple

from rubricate.core.readonly import readonly
from rubricate.core.rows import BadRow, FileRow, RowPlace, RowTooLarge, bounded_lines
from rubricate.formats.suite.building import unused_id
from rubricate.formats.suite.limits import MAX_CHARACTERS
from rubricate.formats.suite.problems import UnreadableError

CRITERION_FLAGS = ("critical", "optional", "constraint")
"""Columns that say yes or no of all of a row's criteria."""

# Where a row has two names for one field, the earlier is taken.
_NAMES = {
    "turns": "turns",
    "prompt": "prompt user_prompt question instruction user_input user_question user_query "
    "user_message input input_text query problem user messages prompts questions inputs",
    "criteria": "criteria evaluation_criteria rubric rubrics checklist",
    "criterion": "criterion",
    "reference": "reference reference_answer expected expected_answer expected_output "
    "expected_response reference_output correct_answer right_answer true_answer best_answer gold "
    "gold_answer golden_answer ideal ideal_answer ground_truth ground_truths ground_truth_answer "
    "answer_key target answer solution answers ideal_completions_data",
    "context": "context contexts retrieved_contexts retrieval_context retrieved_context passage "
    "passages documents",
    "choices": "choices options",
    "weight": "weight weights points",
    **{flag: flag for flag in CRITERION_FLAGS},
    "id": "id test_id question_id prompt_id task_id",
    "name": "name title",
    "category": "category topic subject example_tags",
    "difficulty": "difficulty expected_difficulty",
    "system": "system system_prompt system_message",
    "history": "history chat_history conversation_history",
    **{setting: setting for setting in ("temperature", "top_p", "max_tokens", "seed", "stop")},
}
_SERIES = {
    **dict.fromkeys(("criterion", "criteria", "rubric"), "criterion"),
    **dict.fromkeys(("choice", "option"), "choice"),
    **dict.fromkeys(("weight", "points"), "weight"),
    "turn": "turn",
}
_LETTERED = re.compile(r"(?:choice|option)([a-j])")
_ASSERTION = re.compile(r"__expected ?\d*")
_NUMBERED = re.compile(r"([a-z]+)(\d{1,4})")


class KnownColumn(NamedTuple):
    field: str
    rank: int
    """Its place among the field's names, or its number in a series such as "criterion 2"."""


_COLUMNS = {
    name.replace("_", ""): KnownColumn(field, rank)
    for field, names in _NAMES.items()
    for rank, name in enumerate(names.split())
}


@lru_cache(maxsize=4096)
def squeezed(name: str) -> str:
    """Give a column's name without what people vary in it."""
    return re.sub(r"[\s_#.:*?-]", "", name.lower())


@lru_cache(maxsize=1024)
def column(name: str) -> KnownColumn | None:
    """Say what a column holds, whatever the case and the spacing of its name."""
    if _ASSERTION.fullmatch(name.strip().lower()):
        return KnownColumn("assertion", 0)
    plain = squeezed(name)
    if lettered := _LETTERED.fullmatch(plain):
        return KnownColumn("choice", ord(lettered[1]))
    if (numbered := _NUMBERED.fullmatch(plain)) and numbered[1] in _SERIES:
        return KnownColumn(_SERIES[numbered[1]], int(numbered[2]))
    return _COLUMNS.get(plain)


def is_prompt_column(name: str) -> bool:
    """Say whether the column holds what the model is asked."""
    found = column(name)
    return found is not None and found.field in ("prompt", "turns", "turn")


_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_SEARCHED_ROWS = 20
SEARCHED_CHARACTERS = 65_536

NameTest = Callable[[str], bool]


@readonly
class TableHeader:
    line: int
    delimiter: str
    cells: list[str]


def find_header(text: str, is_known: NameTest, is_needed: NameTest) -> TableHeader | None:
    """Find the early row with the most known names, one of them needed. Titles may precede it."""
    found = []
    for delimiter in _DELIMITERS:
        with suppress(UnreadableError):  # quotes make no sense with the wrong delimiter
            records = _records([text[:SEARCHED_CHARACTERS]], delimiter)
            for line, cells in islice(records, _SEARCHED_ROWS):
                if any(map(is_needed, cells)):
                    found.append(TableHeader(line, delimiter, cells))
    return max(
        found,
        key=lambda header: (sum(map(is_known, header.cells)), -header.line, len(header.cells)),
        default=None,
    )


def read_table(chunks: Iterable[str], header: TableHeader) -> Iterator[FileRow | BadRow]:
    """Yield the rows below the header, less empty ones, the header again and a code fence."""
    names = _distinct(header.cells)
    # In a lone column, a comma is only a comma.
    for line, cells in _records(chunks, header.delimiter if len(names) > 1 else _NO_DELIMITER):
        if line <= header.line or cells in (header.cells, ["```"]):
            continue
        if any(cells[len(names) :]):
            problem = f"has more cells than the header. Quote text that holds {header.delimiter!r}"
            yield BadRow(RowPlace(line), problem)
        else:
            fields = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
            yield FileRow(RowPlace(line), fields)


def _records(chunks: Iterable[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each record that is not empty, with the line that it starts on."""
    csv.field_size_limit(MAX_CHARACTERS)
    lines = bounded_lines(chunks)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for record in reader:
            if any(cells := list(map(_trimmed, record))):
                yield line, cells
            line = reader.line_num + 1
    except RowTooLarge as excess:
        raise UnreadableError(line, f"the row {excess}.") from None
    except csv.Error:
        raise UnreadableError(
            line, 'the row has a stray quote. Put the cell in quotes, and write each " in it as "".'
        ) from None


def _trimmed(cell: str) -> str:
    """In a cell of several lines, the first line's indentation may be that of code."""
    text = cell.strip()
    return cell.rstrip().lstrip("\r\n") if "\n" in text else text


def prompt_header(text: str) -> TableHeader | None:
    """Find the header of a table of prompts."""
    return find_header(text, lambda name: column(name) is not None, is_prompt_column)


def opening(chunks: Iterator[str]) -> str:
    """Give as much of a text as a header is looked for in."""
    text = ""
    while len(text) < SEARCHED_CHARACTERS and (chunk := next(chunks, None)) is not None:
        text += chunk
    return text


def _distinct(cells: list[str]) -> list[str]:
    taken: set[str] = set()
    names = []
    for number, cell in enumerate(cells, 1):
        names.append(unused_id(cell or f"column {number}", taken))
        taken.add(names[-1])
    return names
