"""What can be wrong with a suite, and what another tool's file holds that is left out."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from rubricate.core.readonly import readonly
from rubricate.core.text import one_line

NO_TESTS = "tests: there are none."


@readonly
class Problem:
    line: int
    level: Literal["error", "warning"]
    """An error stops a run; a warning does not."""
    message: str


OnProblem = Callable[[Problem], None]
"""It is told of each problem as it is found. It may raise, to stop the reading."""


class UnreadableError(Exception):
    """A fault after which the rest of the file has no meaning."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(line, "error", message)


class NotCarried(Exception):
    """Its message says why something can't be carried over."""


class LeftOut:
    def __init__(self) -> None:
        self.line = 1
        """Where the reader has got to."""
        self._counts: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}

    def add(self, what: str, why: str = "") -> None:
        entry = one_line(f"{what}: {why}" if why else what, 300)
        self._counts[entry] += 1
        self._first_lines.setdefault(entry, self.line)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """List `what`, and go on, if the block finds that it can't be carried over."""
        try:
            yield
        except NotCarried as cause:
            self.add(what, str(cause))

    def entries(self) -> tuple[str, ...]:
        return tuple(
            f"{entry}." if times == 1 else f"{entry} ({times:,} times)."
            for entry, times in self._counts.items()
        )

    def conclude(self, has_tests: bool, report: OnProblem) -> None:
        """Report each entry as a warning, and a suite that is left with no tests as an error."""
        for line, entry in zip(self._first_lines.values(), self.entries(), strict=True):
            report(Problem(line, "warning", f"not carried over: {entry}"))
        if not has_tests:
            causes = f" Not carried over: {' '.join(self.entries())}" if self._counts else ""
            report(Problem(1, "error", NO_TESTS + causes))
