"""Rubricate's own suite format, in its short and long forms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from rubricate.core.bands import Band
from rubricate.core.errors import UserError, near_miss
from rubricate.core.suite import Criterion, Per, Suite, Test, Turn
from rubricate.core.text import counted
from rubricate.core.tools import Tool
from rubricate.formats.suite.building import REJECTED, TestBuilder, tools_from, validate
from rubricate.formats.suite.document import Fields, Items, Location, YamlDocument, line_of, load
from rubricate.formats.suite.problems import NO_TESTS, OnProblem, Problem, UnreadableError
from rubricate.formats.suite.schema import MetadataSpec, SuiteSpec
from rubricate.formats.suite.system_file import beside_suite, read_system_file


def parse(text: str, path: Path, report: OnProblem) -> Suite:
    """Read a suite, less the tests that have errors. Every problem goes to `report`."""
    builder = TestBuilder(report, path)
    document = load(text, report, partial(_condensed, builder))
    root = document.root
    if root is None:
        raise UnreadableError(1, NO_TESTS)
    if not isinstance(root, Fields):
        raise UnreadableError(1, "tests: is missing. A suite starts with the line 'tests:'.")
    tests = list(_tests(root, builder))
    for spare in [key for key in root if _is_spare(key, document)]:
        del root[spare]
    spec = validate(SuiteSpec, root, 1, "suite", report)
    if spec is not None and not tests:
        report(Problem(root.lines.get("tests", 1), "error", NO_TESTS))
    spec = spec or SuiteSpec()
    metadata = spec.metadata or MetadataSpec()
    for key, doubt in _doubts(metadata, len(tests)):
        report(Problem(line_of(root, ("metadata", key), 1), "warning", f"{key}: {doubt}"))
    shared, tools = builder.criteria(spec, root, 1), tools_from(spec.tools)
    try:
        system, system_file = _system(spec, path)
    except UserError as error:
        report(Problem(root.lines["system_file"], "error", f"system_file: {error}"))
        system = system_file = None
    return Suite(
        name=spec.name or metadata.name or path.stem,
        tests=tuple(_sharing(test, shared, tools) for test in builder.identified(tests)),
        source=text,
        bands=tuple(Band(name, *band.score) for name, band in spec.scoring_rubric.items()),
        fix_target=spec.fix_target or metadata.fix_target or spec.system_file,
        criteria=shared,
        system=system,
        system_file=system_file,
    )


def _condensed(builder: TestBuilder, location: Location, value: Any, line: int) -> Any:
    """Convert each test as soon as it is read, so that only one is ever held in raw form."""
    match location:
        case ("tests", int()) | ("test_categories", int(), "tests", int()):
            return builder.build(value, line)
    return value


def _tests(fields: Fields, builder: TestBuilder) -> Iterator[Test]:
    """Yield the tests of a suite or a category, in the order written."""
    for key, items in fields.items():
        if key == "tests" and isinstance(items, Items):
            for item, line in zip(items, items.lines, strict=True):
                yield item if isinstance(item, Test) else builder.build(item, line)
        elif key == "test_categories" and isinstance(items, Items):
            for group in (item for item in items if isinstance(item, Fields)):
                for test in _tests(group, builder):
                    inherits = test is not REJECTED and test.category is None
                    yield replace(test, category=group.get("category")) if inherits else test


def _doubts(metadata: MetadataSpec, held: int) -> Iterator[tuple[str, str]]:
    """Yield each key that deserves a warning, and why."""
    if (declared := metadata.test_count) not in (None, held):
        yield "test_count", f"declares {declared}, but the suite holds {counted(held, 'test')}."
    for key in metadata.model_extra or ():
        if hint := near_miss(key, {"test_count", "fix_target"} - metadata.model_fields_set):
            yield key, f"is ignored.{hint}"


def _system(spec: SuiteSpec, path: Path) -> tuple[str | None, str | None]:
    """Give the suite's system prompt, and the file that holds it."""
    if spec.system_file is None:
        return spec.system, None
    if spec.system is not None:
        raise UserError("cannot stand beside system. Keep one of them.")
    file = beside_suite(spec.system_file, path)
    return read_system_file(file), str(file)


def _sharing(test: Test, criteria: Sequence[Criterion], tools: Sequence[Tool] | None) -> Test:
    """Give a test its suite's criteria and tools, except where it has its own of that name.

    Only the last turn gains the criteria that are per conversation.
    """

    def gained(turn: Turn) -> Turn:
        own = {criterion.id for criterion in turn.criteria}
        due = (c for c in criteria if c.per is Per.TURN or turn is test.turns[-1])
        return replace(turn, criteria=(*turn.criteria, *(c for c in due if c.id not in own)))

    if tools:
        by_name = {tool.name: tool for tool in (*tools, *(test.tools or ()))}
        test = replace(test, tools=tuple(by_name.values()))
    return replace(test, turns=tuple(map(gained, test.turns))) if criteria else test


def _is_spare(key: str, document: YamlDocument) -> bool:
    """Say whether a top-level key is only a home for shared values, and not a field misspelt."""
    if key.startswith("x-"):
        return True
    return key in document.anchoring and not get_close_matches(key, SuiteSpec.model_fields, 1, 0.8)
