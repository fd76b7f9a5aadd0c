"""Suites with a row for each test: CSV, JSON and JSON Lines, MT-Bench and HealthBench."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from rubricate.core.rows import BadRow, FileRow, rows_in
from rubricate.core.suite import Suite
from rubricate.formats.suite.building import TestBuilder, chat_fields, is_chat
from rubricate.formats.suite.cells import (
    UnpairedWeights,
    cell_text,
    listed,
    listed_lines,
    with_decimal_point,
    with_fields,
    with_weights,
)
from rubricate.formats.suite.choices import ChoiceNumbering, with_choices
from rubricate.formats.suite.limits import MAX_TESTS
from rubricate.formats.suite.problems import (
    LeftOut,
    NotCarried,
    OnProblem,
    Problem,
    UnreadableError,
)
from rubricate.formats.suite.promptfoo.assertions import assertion_value, criterion_for
from rubricate.formats.suite.promptfoo.files import assertion_in, is_reference
from rubricate.formats.suite.schema import CriterionSpec
from rubricate.formats.suite.table import CRITERION_FLAGS, column, prompt_header, read_table

_CRITERION_KEYS = {"criterion": "text", "points": "weight"} | {
    key: key for key in CriterionSpec.model_fields
}
_REPEATABLE = ("criteria", "criterion", "turn", "choice", "weight", "assertion")
_LETTERS = tuple("ABCDEFGHIJ")
_DECIMALS = ("temperature", "top_p")
_TEXTS = ("id", "name", "category", "difficulty", "system", "reference")


def parse_table(text: str, path: Path, report: OnProblem) -> Suite:
    header = prompt_header(text)
    return _suite(lambda: read_table([text], header) if header else (), text, path, report)


def parse_json(text: str, path: Path, report: OnProblem) -> Suite:
    return _suite(lambda: rows_in([text]), text, path, report)


def _suite(
    rows: Callable[[], Iterable[FileRow | BadRow]], text: str, path: Path, report: OnProblem
) -> Suite:
    # Counting rows is far quicker than building their tests, so too many are refused first.
    may_be_over = text.count("\n") + text.count(",") + text.count("{") >= MAX_TESTS
    if may_be_over and (extra := next(islice(rows(), MAX_TESTS, None), None)):
        message = f"is over the limit of {MAX_TESTS:,} rows. Split it."
        raise UnreadableError(extra.place.line, message)
    builder, left_out, tests = TestBuilder(report), LeftOut(), []
    numbering = ChoiceNumbering(lambda: map(_answer_and_choices, rows()))
    for row in rows():
        line = left_out.line = row.place.line
        if isinstance(row, BadRow):
            report(Problem(line, "error", f"the row {row.problem}."))
            continue
        try:
            with left_out.attempt("a row"):
                tests.append(builder.build(_test_fields(row.fields, left_out, numbering), line))
        except UnpairedWeights as problem:
            report(Problem(line, "error", f"the row {problem}."))
    left_out.conclude(bool(tests), report)
    identified = tuple(builder.identified(tests))
    return Suite(path.stem, identified, source=text, left_out=left_out.entries())


def _test_fields(
    row: dict[str, Any], left_out: LeftOut, numbering: ChoiceNumbering
) -> dict[str, Any]:
    """Give the row as a Rubricate suite would have it."""
    held = _by_field(_with_letters_named(_with_input_joined(row)), left_out)
    criteria = [item for cell in held.pop("criteria", []) for item in listed_lines(cell)]
    criteria += (item for cell in held.pop("criterion", []) for item in listed(cell))
    criteria = [_criterion(item, left_out) for item in criteria]
    criteria += _asserted(held.pop("assertion", []), row, left_out)
    weights = held.pop("weight", [])
    if (weighted := with_weights(criteria, weights)) is None and weights:
        left_out.add("a whole row's weight", "every test counts the same in an average")
    flags = {flag: held.pop(flag)[0] for flag in CRITERION_FLAGS if flag in held}
    criteria = [with_fields(criterion, flags) for criterion in weighted or criteria]
    turns = [turn for cell in held.pop("turns", []) for turn in listed(cell)]
    turns += held.pop("turn", [])
    choices = held.pop("choice", [])
    fields = {field: values[0] for field, values in held.items()}
    context, choices = fields.pop("context", None), fields.pop("choices", choices)
    if "reference" in fields:
        with left_out.attempt("an answer that is a choice's number"):
            fields["reference"] = numbering.spelt_out(fields.pop("reference"), choices)
    if is_chat(turns) and "prompt" not in fields:
        fields["prompt"], turns = turns, []
    if is_chat(messages := listed(fields.get("prompt"))):
        fields |= chat_fields(messages)
    if "prompt" in fields:
        fields["prompt"] = _with_material(fields["prompt"], context, choices)
    elif turns:
        turns[0] = _with_material(turns[0], context, choices)
    if turns:
        first = [fields.pop("prompt")] if "prompt" in fields else []
        fields["turns"] = _turns(first + turns, fields)
    fields |= {name: listed(fields[name]) for name in ("history", "stop") if name in fields}
    fields |= {name: with_decimal_point(fields[name]) for name in _DECIMALS if name in fields}
    fields |= dict(_from_healthbench(fields, left_out))
    texts = {field: cell_text(fields[field]) for field in _TEXTS if field in fields}
    return fields | texts | {"criteria": criteria}


def _answer_and_choices(row: FileRow | BadRow) -> tuple[Any, Any]:
    held = _by_field(_with_letters_named(row.fields) if isinstance(row, FileRow) else {}, LeftOut())
    return [*held["reference"], None][0], [*held["choices"], held["choice"]][0]


def _with_input_joined(row: dict[str, Any]) -> dict[str, Any]:
    """Beside an instruction, the input is the text that it applies to."""
    names = {name.lower(): name for name, value in row.items() if value and isinstance(value, str)}
    if "instruction" not in names or "input" not in names:
        return row
    instruction, given = names["instruction"], names["input"]
    return row | {instruction: f"{row[instruction]}\n\n{row[given]}", given: None}


def _with_letters_named(row: dict[str, Any]) -> dict[str, Any]:
    """Columns A, B and so on are a question's choices."""
    if not {"A", "B"} <= row.keys():
        return row
    return {f"choice {name}" if name in _LETTERS else name: cell for name, cell in row.items()}


def _by_field(row: dict[str, Any], left_out: LeftOut) -> dict[str, list[Any]]:
    held = defaultdict(list)
    filled = [name for name, value in row.items() if value not in (None, "", [], {})]
    for name in sorted(filled, key=lambda name: found.rank if (found := column(name)) else 0):
        found = column(name)
        if found and (found.field in _REPEATABLE or found.field not in held):
            held[found.field].append(row[name])
        else:
            left_out.add(f"the column '{name}'")
    return held


def _asserted(cells: list[Any], row: dict[str, Any], left_out: LeftOut) -> Iterator[dict[str, Any]]:
    """Read promptfoo's `__expected` columns as criteria."""
    for cell in cells:
        written = assertion_in(cell_text(cell) or "")
        with left_out.attempt(f"the assertion '{written['type']}'"):
            if is_reference(value := written["value"]):
                raise NotCarried("files are read only through a promptfoo config")
            value = assertion_value(written["type"], value, row, left_out)
            criterion = criterion_for(written["type"], value, 1.0)
            yield {"text": criterion.text, "check": criterion.check}


def _with_material(prompt: Any, context: Any, choices: Any) -> Any:
    """Give the question with what it is about, without which it has no answer."""
    if not isinstance(prompt, str):
        return prompt
    passages = (cell_text(passage) or "" for passage in listed(context or []))
    return "\n\n".join([*passages, with_choices(prompt, choices)])


def _criterion(item: Any, left_out: LeftOut) -> Any:
    if not isinstance(item, dict):
        return cell_text(item)
    if item.get("points", 0) is None:
        item = item | {"points": ""}  # an error, since the default could have the wrong sign
    fields = {}
    for key, value in item.items():
        if name := _CRITERION_KEYS.get(key.lower()):
            fields[name] = value
        elif value:
            left_out.add(f"a criterion's '{key}'")
    return fields


def _turns(prompts: list[Any], fields: dict[str, Any]) -> list[Any]:
    """MT-Bench lists a reference for each turn, which moves from `fields` to the turn."""
    references = listed(fields.get("reference", []))
    if len(references) != len(prompts) or any(isinstance(turn, dict) for turn in prompts):
        return prompts
    del fields["reference"]
    return [
        {"prompt": prompt, "reference": cell_text(reference) or None}
        for prompt, reference in zip(prompts, references, strict=True)
    ]


def _from_healthbench(fields: dict[str, Any], left_out: LeftOut) -> Iterator[tuple[str, Any]]:
    match fields.get("reference"):
        case {"ideal_completion": ideal, **others}:
            yield "reference", ideal
            for key in filter(others.get, others):
                left_out.add(f"a reference's '{key}'")
    match fields.get("category"):
        case [*tags]:
            themes = [tag for tag in map(str, tags) if tag.startswith("theme:")] or tags
            yield "category", str(themes[0]).removeprefix("theme:")
            if len(tags) > 1:
                left_out.add("tags other than a row's category")
