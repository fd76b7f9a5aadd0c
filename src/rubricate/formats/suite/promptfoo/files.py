"""The files that a config names, and the test cases and variables in them.

Only data is read, and only from the config's own folder.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.rows import BadRow, FileRow, read_rows
from rubricate.formats.suite.document import load
from rubricate.formats.suite.limits import MAX_CHARACTERS
from rubricate.formats.suite.problems import NotCarried, Problem, UnreadableError
from rubricate.formats.suite.source import read_source
from rubricate.formats.suite.table import find_header, read_table

SCHEME = "file://"
_CODE = re.compile(r"\.(?:[cm]?[jt]s|py|rb|go|sh|bash|bat|cmd|ps1|exe)(?::[\w.]+)?$", re.IGNORECASE)
_REMOTE = re.compile(r"[\w-]+://")


def is_reference(value: Any) -> bool:
    return isinstance(value, str) and value.startswith(SCHEME)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def parse_yaml(text: str) -> Any:
    """Parse YAML, and raise UnreadableError at its first fault."""

    def refuse(problem: Problem) -> None:
        raise UnreadableError(problem.line, problem.message)

    return load(text, refuse).root


class Folder:
    def __init__(self, path: Path) -> None:
        self._root = path.resolve()
        self._texts: dict[Path, str] = {}
        self._room = MAX_CHARACTERS

    def find(self, reference: str) -> list[Path]:
        """Find the file, or with `*` the files, that a reference names."""
        name = reference.removeprefix(SCHEME)
        if _CODE.search(name) or name.startswith(("exec:", "package:")):
            raise NotCarried("code is never run")
        if _REMOTE.match(name):
            raise NotCarried("only local files are read")
        try:
            named = self._confined(self._root / name).relative_to(self._root)
            paths = sorted(self._root.glob(str(named))) if "*" in name else [self._root / named]
            found = [self._confined(path) for path in paths if path.is_file()]
        except (OSError, ValueError, RuntimeError):
            found = []
        if not found:
            raise NotCarried(f"there is no file '{name}'")
        return found

    def text(self, path: Path) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = read_source(path)
            except UserError:
                raise NotCarried(f"'{path.name}' cannot be read as text") from None
            self._room -= len(self._texts[path])
            if self._room < 0:
                raise UnreadableError(1, f"names files of over {MAX_CHARACTERS:,} characters.")
        return self._texts[path]

    def data(self, path: Path, *, as_cases: bool = False) -> Any:
        """Read what a file holds. Here its ending decides how, as it does for promptfoo."""
        text = self.text(path)
        try:
            match path.suffix.lower():
                case ".yaml" | ".yml" | ".json":
                    return parse_yaml(text)
                case ".jsonl":
                    return list(_fields(read_rows(path)))
                case ".csv" | ".tsv" if as_cases:
                    header = find_header(text, lambda name: name.startswith("__"), bool)
                    rows = _fields(read_table([text], header)) if header else ()
                    return [_from_row(row) for row in rows]
        except UnreadableError as error:
            line, message = error.problem.line, error.problem.message
            raise NotCarried(f"{path.name}:{line}: {message.rstrip('.')}") from None
        return text.strip()

    def _confined(self, path: Path) -> Path:
        """A config from a stranger must not be able to send a private file to a model."""
        real = path.resolve()
        if not real.is_relative_to(self._root):
            raise NotCarried("files outside the config's folder are not read")
        if any(part.startswith(".") for part in real.relative_to(self._root).parts):
            raise NotCarried("hidden files are not read")
        if _CODE.search(real.name):
            raise NotCarried("code is never run")
        return real


def _fields(rows: Iterator[FileRow | BadRow]) -> Iterator[dict[str, Any]]:
    for row in rows:
        if isinstance(row, BadRow):
            raise UnreadableError(row.place.line, f"the row {row.problem}.")
        yield row.fields


# In a table an assertion is "type: value". Anything else is the answer that is expected.
_WRITTEN_ASSERTION = re.compile(
    r"""((?:not-)?(?:
        i?contains(?:-\w+)? | is-[\w-]+ | equals | regex | starts-with | grade | llm-rubric | g-eval
        | factuality | model-graded-\w+ | answer-relevance | context-\w+ | similar | classifier
        | moderation | levenshtein | rouge-n | bleu | gleu | meteor | perplexity(?:-score)? | cost
        | latency | finish-reason | word-count | javascript | fn | eval | python | ruby | webhook
    ))(?:\(([\d.]+)\))?(?::(.*))?""",
    re.VERBOSE | re.DOTALL,
)
_OLDER_NAMES = {"grade": "llm-rubric", "fn": "javascript", "eval": "javascript"}


def written_cases(item: Any, folder: Folder) -> Iterator[Any]:
    """Yield the cases that an entry under `tests` stands for."""
    match item:
        case str(reference) | {"path": str(reference)}:
            for path in folder.find(reference):
                for case in as_list(folder.data(path, as_cases=True)):
                    # Without its lines, a fault is reported where the config names the file.
                    yield dict(case) if isinstance(case, dict) else case
        case _:
            yield item


def choices(sources: list[Any], folder: Folder, *, keep_lists: bool) -> dict[str, list[Any]]:
    """Give the values that each variable takes in turn. A later source prevails over an earlier."""
    variables: dict[str, Any] = {}
    for source in sources:
        is_file = isinstance(source, str)
        for mapping in map(folder.data, folder.find(source)) if is_file else [source]:
            if not isinstance(mapping, dict):
                raise NotCarried("its vars are not a mapping of names to values")
            variables |= mapping
    return {name: list(_values(value, folder, keep_lists)) for name, value in variables.items()}


def _values(value: Any, folder: Folder, keep_lists: bool) -> Iterator[Any]:
    expands = not keep_lists and isinstance(value, list) and value and isinstance(value[0], str)
    for each in value if expands else [value]:
        yield from map(folder.data, folder.find(each)) if is_reference(each) else [each]


def _from_row(row: dict[str, str]) -> dict[str, Any]:
    case: dict[str, Any] = {"vars": {}, "assert": [], "options": {}, "metadata": {}}
    for name, cell in row.items():
        special = name.removeprefix("__")
        if special == name:
            case["vars"][name] = cell
        elif not cell:
            continue
        elif special.startswith("expected"):
            case["assert"].append(assertion_in(cell))
        elif special in ("prefix", "suffix"):
            case["options"][special] = cell
        elif special.startswith("metadata:"):
            case["metadata"][special.removeprefix("metadata:")] = cell
        else:
            case[special if special == "description" else name] = cell
    return case


def assertion_in(cell: str) -> dict[str, Any]:
    if not (written := _WRITTEN_ASSERTION.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind, threshold, value = written.groups("")
    return {"type": _OLDER_NAMES.get(kind, kind), "value": value.strip(), "threshold": threshold}
