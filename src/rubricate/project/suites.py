"""Acts on suite files, outside any session. The readers are slow to load, so they load late."""

from pathlib import Path
from typing import TYPE_CHECKING

from rubricate.grading.graded import Graded
from rubricate.runs import start
from rubricate.runs.start import suite_path
from rubricate.runs.workspace import Workspace
from rubricate.store import images

if TYPE_CHECKING:
    from rubricate.formats.suite.lint import LintReport


def lint_suite(name: str) -> "LintReport":
    from rubricate.formats.suite.lint import lint

    return lint(suite_path(name))


def add_to_suite(workspace: Workspace, path: Path, graded: Graded) -> None:
    from rubricate.formats.suite.append import append_test

    append_test(path, images.filled_test(workspace.db.reader, start.as_amended(graded)))
