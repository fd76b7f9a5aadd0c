"""A program to run in the sandbox, and what came of it."""

from collections.abc import Callable
from enum import StrEnum

from rubricate.core.readonly import readonly

DEFAULT_SECONDS = 10.0


class SandboxFailed(Exception):
    """The sandbox is missing or did not start, which says nothing about the code."""


@readonly
class Program:
    blocks: tuple[str, ...]
    """Python sources, run in order as one module."""
    test: str = ""
    """It runs after them, in the same module."""


class Ending(StrEnum):
    FINISHED = "finished"
    FAILED = "failed"
    """An error, a limit, or an exit before the test had run."""
    NEEDS_PACKAGE = "needs-package"
    """A package, a system library or a facility that the sandbox can't give."""
    NEEDS_INPUT = "needs-input"
    NEEDS_OUTSIDE = "needs-outside"
    """An error over a file, a server, a variable or an argument, none of which a sandbox has."""


@readonly
class Execution:
    ending: Ending
    cause: str = ""
    """An example is "NameError: name 'x' is not defined"."""
    output: str = ""
    """The end of what it printed, with any traceback."""
    block: int = 0
    """The index of the block that was running. The test comes after the last."""


Execute = Callable[[Program], Execution]
"""It may raise SandboxFailed."""
