"""Reading a suite from a file, whose format is told from its content."""

import json
import re
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.suite import Suite
from rubricate.core.text import one_line
from rubricate.formats.suite import native, prompt_rows
from rubricate.formats.suite.document import load
from rubricate.formats.suite.other_formats import other_rows
from rubricate.formats.suite.problems import OnProblem, Problem, UnreadableError
from rubricate.formats.suite.promptfoo import config
from rubricate.formats.suite.source import read_source
from rubricate.formats.suite.table import is_prompt_column, prompt_header
from rubricate.formats.suite.tidying import with_reference_judged


class SuiteFormat(Enum):
    NATIVE = "a Rubricate suite"
    TABLE = "a table of prompts"
    JSON_ROWS = "a JSON file of prompts"
    PROMPTFOO = "a promptfoo config"


_NATIVE_KEYS = frozenset({"tests", "test_categories"})
_PROMPTFOO_KEYS = frozenset({"prompts", "providers", "targets", "defaultTest", "scenarios"})
_SUITE_KEY = re.compile(
    rf"""(?:^|[{{,]) *+["']?(?:{"|".join(_NATIVE_KEYS | _PROMPTFOO_KEYS)})["']? *:""", re.MULTILINE
)
_PROMPTFOO_KEY = re.compile(rf"""\b(?:{"|".join(_PROMPTFOO_KEYS)}|vars|assert)["']? *:""")
_FIRST_OBJECT = re.compile(r"\s*+(\[\s*+)?(?=\{)")
_YAML_START = re.compile(r"(?:\s++|#.*+|---)*+(?:\Z|-\s|\{|[\w-]++:(?:\s|\Z))")


def recognise(text: str) -> SuiteFormat:
    """Tell a suite's format. For anything else, raise UnreadableError with what was found."""
    key = _SUITE_KEY.search(text)
    if start := _FIRST_OBJECT.match(text):
        try:
            first, _ = json.JSONDecoder().raw_decode(text, start.end())
        except (ValueError, RecursionError):
            # YAML in braces, or broken JSON, whose reader will say where.
            return _of_yaml(text) if key and not start[1] else SuiteFormat.JSON_ROWS
        return _of_json(first, in_list=bool(start[1]))
    # A prompt in a table may quote YAML, and one in YAML a table, so the earlier sign holds.
    if prompt_header(text[: key.start()] if key else text):
        return SuiteFormat.TABLE
    if key or _YAML_START.match(text):
        return _of_yaml(text)
    first_line = text.lstrip().partition("\n")[0]
    raise _unknown(f"text that starts '{one_line(first_line, 60)}'")


def _of_json(first: dict[str, Any], *, in_list: bool) -> SuiteFormat:
    if not in_list and _is_promptfoo(first):
        return SuiteFormat.PROMPTFOO
    if isinstance(first.get("eval"), dict):
        raise _belongs_to("import", "an Inspect log")
    if isinstance(first.get("results"), dict | list):
        raise _belongs_to("import", "results")
    if told := other_rows(first):
        raise UnreadableError(1, told)
    if _is_conversation(first):
        raise _belongs_to("import` or `rubricate score", "conversations that are already answered")
    if any(map(is_prompt_column, first)):
        return SuiteFormat.JSON_ROWS
    if not in_list and first.keys() & _NATIVE_KEYS:
        return SuiteFormat.NATIVE
    raise _unknown(f"JSON with the keys {one_line(', '.join(first), 80) or 'missing'}")


def _of_yaml(text: str) -> SuiteFormat:
    if not _PROMPTFOO_KEY.search(text):
        return SuiteFormat.NATIVE

    def keys_only(location: object, value: Any, line: int) -> Any:
        return dict.fromkeys(value) if isinstance(value, dict) else None

    try:
        root = load(text, lambda problem: None, keys_only).root
    except UnreadableError:
        return SuiteFormat.NATIVE  # whose reader meets the same fault, and any before it
    is_config = isinstance(root, dict) and _is_promptfoo(root)
    return SuiteFormat.PROMPTFOO if is_config else SuiteFormat.NATIVE


def _is_promptfoo(root: dict[str, Any]) -> bool:
    """Both formats have `tests`, and a Rubricate suite may keep anchors under any other key."""
    tests = root["tests"] if isinstance(root.get("tests"), list) else []
    keys = {key for test in tests if isinstance(test, dict) for key in test}
    if root.keys() & {"test_categories", "results"} or keys & {"prompt", "turns"}:
        return False
    return bool(root.keys() & _PROMPTFOO_KEYS or keys & {"vars", "assert"})


def _is_conversation(row: dict[str, Any]) -> bool:
    if any(is_prompt_column(name) for name in row if name != "messages"):
        return False
    match row.get("messages") or row.get("conversations") or row.get("data"):
        case [*_, {"role": speaker} | {"from": speaker}]:
            return speaker != "user" or "messages" not in row
    return False


def _belongs_to(command: str, found: str) -> UnreadableError:
    return UnreadableError(1, f"holds {found}, not a suite. Give it to `rubricate {command}`.")


def _unknown(found: str) -> UnreadableError:
    return UnreadableError(
        1,
        f"is not a suite: found {found}. A suite is Rubricate's YAML, a promptfoo config, or "
        "CSV, JSON or JSON Lines with a column named prompt, question, input or turns.",
    )


_READERS = {
    SuiteFormat.NATIVE: native.parse,
    SuiteFormat.TABLE: prompt_rows.parse_table,
    SuiteFormat.JSON_ROWS: prompt_rows.parse_json,
    SuiteFormat.PROMPTFOO: config.parse,
}


def read_suite(path: Path) -> Suite:
    """Read a suite's file. Its first error is raised as "FILE:LINE: field: what is wrong"."""
    suite = suite_from(read_source(path), path)
    return replace(suite, tests=tuple(map(with_reference_judged, suite.tests)))


def suite_from(text: str, path: Path) -> Suite:
    """Give the suite as it is written, from text that is already in hand."""
    return parse(text, path, partial(refuse_errors, path))


def refuse_errors(path: Path, problem: Problem) -> None:
    if problem.level == "error":
        raise UserError(f"{path}:{problem.line}: {one_line(problem.message, 400)}")


def parse(text: str, path: Path, report: OnProblem) -> Suite:
    """Hand the text to the reader of its format. Running and linting both come through here."""
    try:
        suite = _READERS[recognise(text)](text, path, report)
    except UnreadableError as error:
        report(error.problem)
        return Suite(name=path.stem, tests=())
    return replace(suite, path=str(path.absolute()))
