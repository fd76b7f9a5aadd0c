"""Reading JSON whose shape varies with the program, the version or the model that wrote it."""

import json
from collections.abc import Mapping
from typing import Any


def first_of(fields: Mapping[str, Any], *names: str) -> Any:
    """Give the value under the first of these names that has one."""
    for name in names:
        if (value := fields.get(name)) is not None:
            return value
    return None


def mapping(value: Any) -> dict[str, Any]:
    """Give the value if it is an object, so that a field of another type spoils no log."""
    return value if isinstance(value, dict) else {}


def list_items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[dict[str, Any]]:
    """List the objects in what should have been a list of them."""
    return [item for item in list_items(value) if isinstance(item, dict)]


def number_in(value: Any) -> float | None:
    """Read a number from a number, a truth value or a text."""
    try:
        return float(value) if isinstance(value, int | float | str) else None
    except (ValueError, OverflowError):
        return None


def parsed(value: Any) -> Any:
    """Give what a text spells in JSON, however many times it was encoded, or else the value."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            break
    return value
