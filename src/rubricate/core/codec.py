"""Values to JSON and back. A type whose JSON is not simply its fields has `as_json`."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from rubricate.core.text import storable

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


_adapters: dict[type, "TypeAdapter[Any]"] = {}


def _adapter(kind: type[T]) -> "TypeAdapter[T]":
    if kind not in _adapters:
        from pydantic import TypeAdapter  # late, so that the first frame does not wait for it

        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind]


def plain(value: Any) -> dict[str, Any]:
    """Give one level of a slotted dataclass as a dict."""
    return {name: getattr(value, name) for name in value.__slots__}


def given(**fields: Any) -> dict[str, Any]:
    """Keep the fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def _whole(value: Any) -> object:
    return value.as_json() if hasattr(value, "as_json") else plain(value)


def _stored(value: Any) -> object:
    if hasattr(value, "as_json"):
        return value.as_json()
    return {
        name: held
        for name, field in value.__dataclass_fields__.items()
        if (held := getattr(value, name)) is not None or field.default is not None
    }


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_stored).encode


def dump(value: object) -> str:
    """Write compact JSON to store. A field that is None by default, and now, is left out."""
    return storable(_encode(value))


dump_repeated = lru_cache(maxsize=1024, typed=True)(dump)
"""It does as `dump` does for a small, hashable value that many rows share."""


def to_json(value: object, indent: int | None = None) -> str:
    """Write JSON for other programs. It is all ASCII, so no terminal or code page misreads it."""
    return json.dumps(value, indent=indent, default=_whole, allow_nan=False)


def load(kind: type[T], text: str) -> T:
    return _adapter(kind).validate_json(text)


def convert(kind: type[T], data: object) -> T:
    """Validate parsed JSON as `kind`, or raise pydantic's ValidationError."""
    return _adapter(kind).validate_python(data)


class Unquoted(str):
    """A number, `true` or `false` that a suite has without quotes. It is text until `as_data`."""

    __slots__ = ()


def as_data(value: Any) -> Any:
    """Give a suite's value as JSON data, for the fields in which 12 differs from "12"."""
    if isinstance(value, dict):
        return {str(key): as_data(held) for key, held in value.items()}
    if isinstance(value, list):
        return [as_data(held) for held in value]
    return json.loads(value.lower()) if isinstance(value, Unquoted) else value
