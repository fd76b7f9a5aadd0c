"""Fitting a JSON schema to what hosted models can enforce."""

from collections.abc import Mapping
from typing import Any

from rubricate.llm.protocols.base import Schema

_BOUNDS = {
    *("minLength", "maxLength", "minItems", "maxItems", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
}
_NAMED_SCHEMAS = ("properties", "$defs")
_LISTED_SCHEMAS = ("anyOf", "allOf", "oneOf", "prefixItems")


def closed_and_unbounded(schema: Schema) -> dict[str, Any]:
    """The schema with no limits on length or range, and no room for further properties."""
    plain: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in _NAMED_SCHEMAS:
            plain[keyword] = {name: closed_and_unbounded(inner) for name, inner in value.items()}
        elif keyword in _LISTED_SCHEMAS:
            plain[keyword] = [closed_and_unbounded(inner) for inner in value]
        elif keyword == "items" and isinstance(value, Mapping):
            plain[keyword] = closed_and_unbounded(value)
        elif keyword not in _BOUNDS:
            plain[keyword] = value
    if "properties" in plain:
        plain["additionalProperties"] = False
    return plain


def is_strict(schema: Schema) -> bool:
    """Whether every object is closed and requires all its properties, as strict mode demands."""
    if "properties" in schema and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema["properties"])
    ):
        return False
    inner = [
        *(each for keyword in _NAMED_SCHEMAS for each in schema.get(keyword, {}).values()),
        *(each for keyword in _LISTED_SCHEMAS for each in schema.get(keyword, ())),
        schema.get("items"),
    ]
    return all(is_strict(each) for each in inner if isinstance(each, Mapping))
