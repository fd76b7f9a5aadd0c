"""Adding a test to a suite file without disturbing a byte of what is there."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import webencodings
import yaml

from rubricate.core.errors import UserError
from rubricate.core.files import decode
from rubricate.core.readonly import readonly
from rubricate.core.suite import Suite, Test
from rubricate.core.writing import write_whole
from rubricate.formats.suite.building import unused_id
from rubricate.formats.suite.document import events
from rubricate.formats.suite.problems import NO_TESTS, Problem
from rubricate.formats.suite.read import SuiteFormat, parse, recognise, refuse_errors, suite_from
from rubricate.formats.suite.source import read_source
from rubricate.formats.suite.writing import as_block, as_flow, indented, without

_LINE_END = re.compile(r"\r\n?|\n")


def append_test(path: Path, test: Test) -> None:
    """Add `test` to the top-level `tests`, under an id of its own. A missing file is created."""
    try:
        text, data = (read_source(path), path.read_bytes()) if path.exists() else ("", b"")
        suite = _suite_in(text, path)
        ids = [each.id for each in suite.tests]
        test = without(test, suite.system, suite.criteria)
        test = replace(test, id=unused_id(test.id.strip() or "test", set(ids)))
        updated = _inserted(data, text, *insertion(text, test))
        _verify(updated, path, [*ids, test.id])
        _replace(path.resolve(), updated)
    except OSError as error:
        raise UserError(f"{path}: cannot be written: {error.strerror}.") from None


def _suite_in(text: str, path: Path) -> Suite:
    def report(problem: Problem) -> None:
        if problem.message != NO_TESTS:
            refuse_errors(path, problem)

    suite = parse(text, path, report)
    if (found := recognise(text)) is not SuiteFormat.NATIVE:
        raise UserError(f"{path}: is {found.value}. Tests are added only to Rubricate's own YAML.")
    return suite


def _inserted(data: bytes, text: str, offset: int, addition: str) -> bytes:
    """Insert at an offset into the decoded text, in the file's own encoding and line endings."""
    encoding = webencodings.decode(data, webencodings.UTF8)[1].name
    raw = data.decode(encoding)
    line_ends = list(_LINE_END.finditer(raw))
    before = line_ends[: text.count("\n", 0, offset)]
    offset += raw.startswith("\ufeff") + sum(end[0] == "\r\n" for end in before)
    addition = addition.replace("\n", line_ends[0][0] if line_ends else "\n")
    return (raw[:offset] + addition + raw[offset:]).encode(encoding)


def _verify(data: bytes, path: Path, ids: list[str]) -> None:
    refusal = f"{path}: the test was not added, as the file would not read back"
    try:
        suite = suite_from(decode(data, str(path)), path)
    except UserError as error:
        raise UserError(f"{refusal}: {error}") from None
    if sorted(test.id for test in suite.tests) != sorted(ids):
        raise UserError(f"{refusal} with the same ids. Give each of its tests an id.")


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise UserError(f"{path}: is read-only.")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, [data])


@readonly
class _Extent:
    """How far a value reaches."""

    opening: Any
    """Its first event."""
    start: int
    """The offset just past that event, so after any anchor and opening bracket."""
    end: int
    """The offset just past its last character, which may be before a comment."""
    children: "list[_Extent]"


def insertion(text: str, test: Test) -> tuple[int, str]:
    """Give an offset into `text`, and what to insert there to make `test` its last test."""
    stream = events(text)
    first = next((event for event in stream if isinstance(event, yaml.MappingStartEvent)), None)
    if first is None:
        return _on_new_line(text, len(text), "tests:\n" + indented(as_block(test), 2))
    root = _measure(first, stream, levels=2)
    keys = [getattr(key.opening, "value", None) for key in root.children[::2]]
    tests = dict(zip(keys, root.children[1::2], strict=True)).get("tests")
    if tests is not None and isinstance(tests.opening, yaml.SequenceStartEvent):
        if tests.opening.flow_style:
            return _in_brackets(tests, as_flow(test))
        dash = text.index("-", tests.start - 1)
        column = dash - text.rfind("\n", 0, dash) - 1
        return _on_new_line(text, tests.end, indented(as_block(test), column))
    if first.flow_style:
        return _in_brackets(root, f"tests: [{as_flow(test)}]")
    key = "tests:\n" if tests is None else ""
    addition = indented(key + indented(as_block(test), 2), root.opening.start_mark.column)
    return _on_new_line(text, (tests or root).end, addition)


def _measure(opening: Any, stream: Iterator[Any], levels: int) -> _Extent:
    """Read past one value, keeping the extents of `levels` levels below it."""
    start = end = opening.end_mark.index
    children = []
    if isinstance(opening, yaml.CollectionStartEvent):
        for event in stream:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            children.append(_measure(event, stream, levels - 1))
        # A block's closing event lies at whatever follows it, past any comments.
        end = event.end_mark.index if opening.flow_style else children[-1].end
    return _Extent(opening, start, end, children if levels > 0 else [])


def _in_brackets(collection: _Extent, item: str) -> tuple[int, str]:
    if collection.children:
        return collection.children[-1].end, f", {item}"
    return collection.start, item


def _on_new_line(text: str, after: int, lines: str) -> tuple[int, str]:
    if not text:
        return 0, lines
    line_end = text.find("\n", after - 1)
    return (len(text), "\n" + lines) if line_end < 0 else (line_end + 1, lines)
