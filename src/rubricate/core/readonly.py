"""The decorator for value types, whose fields never change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform, overload

T = TypeVar("T")


@overload
def readonly(cls: type[T], /) -> type[T]: ...


@overload
def readonly(*, kw_only: bool = False, slots: bool = True) -> Callable[[type[T]], type[T]]: ...


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def readonly(cls: type | None = None, /, *, kw_only: bool = False, slots: bool = True) -> object:
    """Make a hashable dataclass that mypy treats as frozen.

    One that is frozen at run time too takes several times as long to make an object.
    """
    decorate = dataclass(unsafe_hash=True, kw_only=kw_only, slots=slots)
    return decorate(cls) if cls else decorate
