"""Reading a suite from a file."""

from functools import partial
from pathlib import Path

from rubricate.domain.decoding import open_text
from rubricate.domain.errors import UserError
from rubricate.domain.suite import Suite
from rubricate.domain.text import one_line
from rubricate.suite import native
from rubricate.suite.limits import MAX_CHARACTERS
from rubricate.suite.problems import Problem, Report


def read_suite(path: Path) -> Suite:
    """The suite in a file. Its first error is raised as "FILE:LINE: field: what is wrong"."""
    return suite_from(read_source(path), path)


def suite_from(text: str, path: Path) -> Suite:
    """As `read_suite`, for text that is already in hand."""
    return parse(text, path, partial(refuse_errors, path))


def refuse_errors(path: Path, problem: Problem) -> None:
    if problem.level == "error":
        raise UserError(f"{path}:{problem.line}: {one_line(problem.message, 400)}")


def parse(text: str, path: Path, report: Report) -> Suite:
    """Hand the text to the reader of its format. Running and linting both come through here."""
    return native.parse(text, path, report)


def read_source(path: Path) -> str:
    """The file's text. It is measured as it is read, since a pipe has no size to ask for."""
    pieces, room = [], MAX_CHARACTERS
    with open_text(path) as file:
        while room >= 0 and (piece := file.read(65_536)):
            pieces.append(piece)
            room -= len(piece)
    if room < 0:
        raise UserError(f"{path}: is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
    return "".join(pieces)
