"""A config's test cases, gathered from the files that it names, and their variables."""

import re
from collections.abc import Iterator
from typing import Any

from rubricate.suite.left_out import NotCarried
from rubricate.suite.promptfoo.files import Folder, is_reference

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
    """The cases that an entry under `tests` stands for."""
    match item:
        case str(reference) | {"path": str(reference)}:
            for path in folder.find(reference):
                if path.suffix.lower() in (".csv", ".tsv"):
                    yield from map(_from_row, folder.table(path))
                else:
                    data = folder.data(path)
                    yield from data if isinstance(data, list) else [data]
        case _:
            yield item


def choices(sources: list[Any], folder: Folder, *, keep_lists: bool) -> dict[str, list[Any]]:
    """The values that each variable takes in turn. A later source prevails over an earlier."""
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
            case["assert"].append(_from_cell(cell))
        elif special in ("prefix", "suffix"):
            case["options"][special] = cell
        elif special.startswith("metadata:"):
            case["metadata"][special.removeprefix("metadata:")] = cell
        else:
            case[special if special == "description" else name] = cell
    return case


def _from_cell(cell: str) -> dict[str, Any]:
    if not (written := _WRITTEN_ASSERTION.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind, threshold, value = written.groups("")
    return {"type": _OLDER_NAMES.get(kind, kind), "value": value.strip(), "threshold": threshold}
