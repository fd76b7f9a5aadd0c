"""Tables with an answer in each row: CSV, a workbook, JSON or JSON Lines.

A row holds a prompt and a response, or a list of chat messages. Other columns hold verdicts and
notes, or are kept as they are. A first pass shows what each column holds.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rubricate.core.errors import UserError, near_miss
from rubricate.core.ids import digest
from rubricate.core.rows import BadRow, FileRow
from rubricate.core.text import one_line
from rubricate.formats.importers.columns import FieldNames, by_field, holds_answers, usual_field
from rubricate.formats.importers.contract import ColumnChoices, InputFile, Results
from rubricate.formats.importers.conversations import KeyedRows, read_each, read_groups
from rubricate.formats.importers.failures import holds_failures, is_named_for_errors
from rubricate.formats.importers.messages import are_turns, turns_field
from rubricate.formats.importers.outcomes import TIME_FIELDS
from rubricate.formats.importers.ratings import rating_columns
from rubricate.formats.importers.table_rows import RowReader, choices_in
from rubricate.formats.importers.verdicts import (
    ColumnSurvey,
    VerdictColumn,
    is_overall,
    verdict_column,
)
from rubricate.formats.suite.cells import listed
from rubricate.formats.suite.choices import ChoiceNumbering
from rubricate.formats.suite.table import TableHeader, squeezed

NAME = "a table"

MAX_COLUMNS = 2_000

_LATEST_HEADER = 5
"""Further down, a line with commas and no known name is more likely prose."""
_OF_A_SPAN = {
    *("parentspanid", "parentrunid", "parentobservationid", "spanparents", "rootspanid"),
    *("runtype", "spankind", "spantype", "spanattributes", "dottedorder"),
}

_Rows = Callable[[], Iterator[FileRow | BadRow]]


def recognises(file: InputFile) -> bool:
    is_table = bool(_headers(file)) or any(_is_answered(row, file.chosen) for row in file.samples)
    return is_table and (bool(file.chosen) or not holds_spans(file))


def holds_spans(file: InputFile) -> bool:
    """Say whether the rows are a trace's steps, which have inputs and outputs as answers do."""
    for row in file.samples if file.is_json else [column_names(file)]:
        names = set(map(squeezed, row))
        if names & _OF_A_SPAN or ("parentid" in names and names & {"traceid", "spanid"}):
            return True
    return False


def _is_answered(row: dict[str, Any], chosen: ColumnChoices) -> bool:
    return (
        bool(turns_field(row))
        or holds_answers(row, chosen)
        or any(are_turns(listed(row[name])) for name in by_field(row, chosen)["messages"])
        or ({"prompt", "criteria"} <= row.keys() and "humans" in str(row["criteria"]))
    )


def read_file(file: InputFile) -> Results:
    if file.is_json:
        yield from _read(file, file.rows)
    headers = _headers(file)
    for sheet in file.sheets:
        if sheet in headers:
            named = sheet if len(headers) > 1 else None
            yield from _read(file, partial(file.rows, {sheet: headers[sheet]}), named)
        else:
            file.left_out.add(f"the sheet '{sheet}'", "it has no prompt and response columns")


def column_names(file: InputFile) -> list[str]:
    """List the columns of a table that was not recognised, to tell the person what was found."""
    for header in file.headers(bool, bool).values():
        if len(header.cells) > 1 and header.line <= _LATEST_HEADER:
            return [cell for cell in header.cells if cell]
    return list(file.samples[0]) if file.samples else []


def _headers(file: InputFile) -> dict[str, TableHeader]:
    """Find the header of each sheet that holds answers."""
    chosen = {squeezed(name) for _, name in file.chosen}

    def is_known(name: str) -> bool:
        return squeezed(name) in chosen or usual_field(name) is not None

    def is_needed(name: str) -> bool:
        return squeezed(name) in chosen or usual_field(name) in ("response", "messages")

    return {
        sheet: found
        for sheet, found in file.headers(is_known, is_needed).items()
        if holds_answers(found.cells, file.chosen) or by_field(found.cells, file.chosen)["messages"]
    }


def _read(file: InputFile, rows: _Rows, sheet: str | None = None) -> Results:
    surveys = _survey(file, rows)
    check_chosen(file, list(surveys))
    names = by_field(surveys, file.chosen)
    names["error"] = names["error"] or list(_error_columns(file, rows, surveys, names))
    # Labelled rows list all of their criteria, and are one test only if their ids say so.
    is_labelled = any(isinstance(row.get("criteria"), list) for row in file.samples)
    verdicts = list(_verdict_columns(file, surveys, names, is_labelled))
    _describe(file, names, verdicts)
    times = (name for usual in TIME_FIELDS for name in surveys if squeezed(name) == squeezed(usual))
    numbering = _numbering(rows, names)
    reader = RowReader(file, names, verdicts, is_labelled, sheet, next(times, None), numbering)
    if file.joins_graders and names["grader"]:
        keyed = partial(_by_answer, rows, names)
        return read_groups(keyed, lambda _, same: reader.read_graders(same))
    return read_each(rows(), reader.read)


def _error_columns(
    file: InputFile, rows: _Rows, surveys: dict[str, ColumnSurvey], names: FieldNames
) -> Iterator[str]:
    chosen = {squeezed(name) for _, name in file.chosen}
    for name in filter(is_named_for_errors, surveys):
        if squeezed(name) in chosen or not (surveys[name].others or surveys[name].numbers):
            continue
        if holds_failures(rows(), name, names["response"]):
            yield name
        elif not surveys[name].holds_verdicts(name):
            file.notes.append(
                f"The column '{name}' fails no answer. If it says which calls failed, "
                "give --column error=NAME."
            )


def _numbering(rows: _Rows, names: FieldNames) -> ChoiceNumbering | None:
    if not (names["reference"] and (names["choices"] or names["choice"])):
        return None
    fields = (row.fields for row in rows() if isinstance(row, FileRow))
    numbering = ChoiceNumbering(
        lambda: ((row.get(names["reference"][0]), choices_in(row, names)) for row in fields)
    )
    numbering.survey  # noqa: B018 (it reads the file, which can't be done during another pass)
    return numbering


def _by_answer(rows: _Rows, names: FieldNames) -> KeyedRows:
    """Key each row by the answer that it grades. A grader's second row is for a repeat."""
    fields = ("id", "model", "system", "messages", "prompt", "response", "criteria", "reference")
    graded: Counter[tuple[str, str]] = Counter()
    for row in rows():
        if isinstance(row, BadRow):
            yield row
            continue
        cells = (row.fields.get(name) for field in fields for name in names[field])
        answer = digest(*(str(cell).strip() for cell in cells))
        key = (answer, str(row.fields.get(names["grader"][0])).strip())
        graded[key] += 1
        yield f"{answer} {graded[key]}", row


def _survey(file: InputFile, rows: _Rows) -> dict[str, ColumnSurvey]:
    surveys: dict[str, ColumnSurvey] = defaultdict(ColumnSurvey)
    for row in rows():
        if isinstance(row, FileRow):
            for name, cell in row.fields.items():
                surveys[name].add(cell)
                if len(surveys) > MAX_COLUMNS:
                    raise UserError(f"{file.name}: is over the limit of {MAX_COLUMNS:,} columns.")
    return surveys


def check_chosen(file: InputFile, names: list[str]) -> None:
    present = set(map(squeezed, names))
    for field, name in file.chosen if names else ():
        if squeezed(name) not in present:
            hint = near_miss(name, names) or f" It has {one_line(', '.join(names), 200)}."
            raise UserError(f"{file.name}: has no column '{name}' for the {field}.{hint}")


def _verdict_columns(
    file: InputFile, surveys: dict[str, ColumnSurvey], names: FieldNames, is_labelled: bool
) -> Iterator[VerdictColumn]:
    taken = {name for field, held in names.items() if field != "notes" for name in held}
    free = {
        name: survey
        for name, survey in surveys.items()
        if name in names["verdict"] or not (name in taken or is_labelled)
    }
    rated = {each.name: each for each in rating_columns(free, names["verdict"])}
    for name, survey in surveys.items():
        if name in rated:
            continue
        if name in names["verdict"] and survey.numbers:
            raise UserError(
                f"{file.name}: the column '{name}' has numbers that are not whole or are too "
                "large, so it can't be read as pass or fail, or as ratings."
            )
        is_free = name not in taken and (is_overall(name) or not is_labelled)
        if name in names["verdict"] or (is_free and survey.holds_verdicts(name)):
            yield verdict_column(name, survey)
        elif is_free and (survey.is_scale(name) or survey.is_unread_verdict(name)):
            file.notes.append(
                f"The column '{one_line(name, 60)}' is not pass or fail, yes or no, or 1 or 0, "
                "so it gives no verdicts."
            )
    yield from rated.values()


def _describe(file: InputFile, names: FieldNames, verdicts: list[VerdictColumn]) -> None:
    """Say what was guessed, so that a wrong guess is seen."""
    chosen = dict(file.chosen)
    read = [
        f"'{one_line(held[0], 60)}' as the {field}"
        for field in ("prompt", "response", "reference", "error")
        if (held := names[field]) and field not in chosen
        if squeezed(held[0]) != field or len(held) > 1 or field == "error"
    ]
    for each in verdicts:
        bad = ", on which yes is bad" if each.criterion.weight < 0 else ""
        kind = f"rating ({each.criterion.scale})" if each.criterion.scale else f"verdict{bad}"
        read.append(f"'{one_line(each.name, 60)}' as a {each.source.value}'s {kind}")
    if read:
        file.notes.append(f"Read {'; '.join(read)}. --column changes that.")
