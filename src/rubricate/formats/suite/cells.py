"""What one cell of a table holds: a text, a number, a list or criteria."""

import ast
import io
import json
import re
import tokenize
import warnings
from contextlib import suppress
from typing import Any

from rubricate.core.codec import dump
from rubricate.core.text import counted, storable

_LIST = re.compile(r"""\s*+\[\s*+["'{\]]""")
_LONGEST_LITERAL = 1_000_000
"""Python's parser takes about a hundred times a text's size."""
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,3}[.)])\s+")
_PERCENT = re.compile(r"([-+]?\d{1,9}(?:[.,]\d{1,9})?) ?%")
_DECIMAL_COMMA = re.compile(r"[-+]?(?:\d+,(?!\d{3}$)|0,)\d+")


class UnpairedWeights(Exception):
    """Its message completes "the row …"."""


def cell_text(cell: Any) -> str | None:
    """In JSON, an id or an answer is often a number or a list."""
    if cell is None:
        return None
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)  # data frames write 7 as 7.0
    return storable(cell) if isinstance(cell, str) else dump(cell)


def with_decimal_point(cell: Any) -> Any:
    """Spell 0,5 and 50% as 0.5. 1,000 could mean either of two numbers, so it stays."""
    if not isinstance(cell, str):
        return cell
    number = cell.replace("−", "-")
    if percent := _PERCENT.fullmatch(number):
        return f"{float(percent[1].replace(',', '.')) / 100:.15g}"
    return number.replace(",", ".") if _DECIMAL_COMMA.fullmatch(number) else number


def listed(cell: Any) -> list[Any]:
    """Give a list's items, also as JSON or Python writes them. Anything else is the only item."""
    if isinstance(cell, str) and _LIST.match(cell) and cell.rstrip().endswith("]"):
        for parse in (json.loads, _python_literal):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, tokenize.TokenError):
                if isinstance(items := parse(cell.strip()), list):
                    return items
    return cell if isinstance(cell, list) else [cell]


def _python_literal(text: str) -> Any:
    """numpy writes no commas between items, and Python would join them into one."""
    if len(text) > _LONGEST_LITERAL:
        return None
    pieces, follows_item = [], False
    with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.string.strip():
                is_text = token.type == tokenize.STRING
                pieces += [","] if follows_item and (is_text or token.string == "{") else []
                pieces.append(token.string)
                follows_item = is_text or token.string == "}"
        return json.loads(json.dumps(ast.literal_eval(" ".join(pieces)), allow_nan=False))


def listed_lines(cell: Any) -> list[Any]:
    """Give the items of a list, or else the cell's lines without their bullets."""
    items = listed(cell)
    if not isinstance(cell, str) or items != [cell]:
        return items
    return [_BULLET.sub("", line) for line in cell.split("\n") if line.strip()]


def with_weights(criteria: list[Any], cells: list[Any]) -> list[Any] | None:
    """Give the criteria, with the weights that other cells give them in the same order.

    None where one positive weight stands for the whole row, and so changes no score.
    """
    weights = [weight for cell in cells for weight in _numbers(cell)]
    is_shared = len(criteria) > 1 and len(weights) == 1 and not str(weights[0]).startswith("-")
    if is_shared or not criteria or not weights:
        return None
    if len(weights) != len(criteria):
        raise UnpairedWeights(
            f"has {counted(len(weights), 'weight')} for "
            f"{counted(len(criteria), 'criterion', 'criteria')}. Give one for each"
        )
    pairs = zip(criteria, weights, strict=True)
    return [with_fields(criterion, {"weight": weight}) for criterion, weight in pairs]


def with_fields(criterion: Any, fields: dict[str, Any]) -> Any:
    """Give a criterion fields from its row. Any of its own prevail."""
    if not fields:
        return criterion
    return fields | (criterion if isinstance(criterion, dict) else {"text": cell_text(criterion)})


def _numbers(cell: Any) -> list[Any]:
    if isinstance(cell, str):
        cell = re.split(r"\s*,\s*" if cell.startswith("[") else r"\s*[\n;]\s*", cell.strip("[] "))
    return [with_decimal_point(number) for number in listed(cell)]
