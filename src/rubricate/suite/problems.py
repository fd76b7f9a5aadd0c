"""What can be wrong with a suite."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

NO_TESTS = "tests: there are none."


@dataclass(frozen=True, slots=True)
class Problem:
    line: int
    level: Literal["error", "warning"]
    """An error stops a run; a warning does not."""
    message: str


Report = Callable[[Problem], None]
"""Told of each problem as it is found. It may raise, to stop the reading."""


class UnreadableError(Exception):
    """A fault after which the rest of the file has no meaning."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(line, "error", message)
