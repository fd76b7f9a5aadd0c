"""Rubricate's own suite format, in its short and long forms."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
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
    """The suite, without the tests that have errors. Every problem goes to `report`."""
    return _SuiteParser(report, path).suite(text, path)


class _SuiteParser:
    def __init__(self, report: OnProblem, path: Path) -> None:
        self._report = report
        self._builder = TestBuilder(report, path)

    def suite(self, text: str, path: Path) -> Suite:
        document = load(text, self._report, self._condense)
        root = document.root
        if root is None:
            raise UnreadableError(1, NO_TESTS)
        if not isinstance(root, Fields):
            raise UnreadableError(1, "tests: is missing. A suite starts with the line 'tests:'.")
        tests = list(self._tests(root))
        spare = {key for key in root if _is_spare(key, document)}
        spec = validate(SuiteSpec, _outline(root, spare), 1, "suite", self._report)
        if spec is not None and not tests:
            self._report(Problem(root.lines.get("tests", 1), "error", NO_TESTS))
        spec = spec or SuiteSpec()
        metadata = spec.metadata or MetadataSpec()
        self._check_metadata(metadata, root, len(tests))
        shared = self._builder.criteria(spec, root, 1)
        tools = tools_from(spec.tools)
        system, system_file = self._system(spec, root, path)
        return Suite(
            name=spec.name or metadata.name or path.stem,
            tests=tuple(
                _with_tools(_sharing(test, shared), tools)
                for test in self._builder.identified(tests)
            ),
            path=str(path.absolute()),
            source=text,
            bands=tuple(Band(name, *band.score) for name, band in spec.scoring_rubric.items()),
            fix_target=spec.fix_target or metadata.fix_target or spec.system_file,
            criteria=shared,
            system=system,
            system_file=system_file,
        )

    def _system(self, spec: SuiteSpec, root: Fields, path: Path) -> tuple[str | None, str | None]:
        """The suite's system prompt, and the file that holds it."""
        if spec.system_file is None:
            return spec.system, None
        try:
            if spec.system is not None:
                raise UserError("cannot stand beside system. Keep one of them.")
            file = beside_suite(spec.system_file, path)
            return read_system_file(file), str(file)
        except UserError as error:
            self._report(Problem(root.lines["system_file"], "error", f"system_file: {error}"))
            return None, None

    def _condense(self, location: Location, value: Any, line: int) -> Any:
        """Convert each test as soon as it is read, so that only one is ever held in raw form."""
        match location:
            case ("tests", int()) | ("test_categories", int(), "tests", int()):
                return self._builder.build(value, line)
        return value

    def _tests(self, fields: Fields) -> Iterator[Test]:
        """The tests of a suite or a category, in the order written."""
        for key, items in fields.items():
            if key == "tests" and isinstance(items, Items):
                for item, line in zip(items, items.lines, strict=True):
                    yield item if isinstance(item, Test) else self._builder.build(item, line)
            elif key == "test_categories" and isinstance(items, Items):
                for group in (item for item in items if isinstance(item, Fields)):
                    for test in self._tests(group):
                        inherits = test is not REJECTED and test.category is None
                        yield replace(test, category=group.get("category")) if inherits else test

    def _check_metadata(self, metadata: MetadataSpec, root: Fields, held: int) -> None:
        if metadata.test_count not in (None, held):
            self._warn(
                line_of(root, ("metadata", "test_count"), 1),
                f"test_count: declares {metadata.test_count}, "
                f"but the suite holds {counted(held, 'test')}.",
            )
        for key in metadata.model_extra or ():
            if hint := near_miss(key, {"test_count", "fix_target"} - metadata.model_fields_set):
                self._warn(line_of(root, ("metadata", key), 1), f"{key}: is ignored.{hint}")

    def _warn(self, line: int, message: str) -> None:
        self._report(Problem(line, "warning", message))


def _sharing(test: Test, shared: Sequence[Criterion]) -> Test:
    """Each turn gains the suite's criteria that it does not word alike itself.

    Only the last turn gains those that are per conversation.
    """

    def gained(turn: Turn) -> Turn:
        own = {criterion.id for criterion in turn.criteria}
        due = (c for c in shared if c.per is Per.TURN or turn is test.turns[-1])
        return replace(turn, criteria=(*turn.criteria, *(c for c in due if c.id not in own)))

    return replace(test, turns=tuple(map(gained, test.turns))) if shared else test


def _with_tools(test: Test, shared: Sequence[Tool] | None) -> Test:
    """A test's own tool takes the place of the suite's of that name."""
    if not shared:
        return test
    by_name = {tool.name: tool for tool in (*shared, *(test.tools or ()))}
    return replace(test, tools=tuple(by_name.values()))


def _outline(fields: Fields, spare: Container[str] = ()) -> Fields:
    """What is left to validate: neither the tests nor the `spare` keys."""
    outline = Fields()
    outline.lines = fields.lines
    for key, value in fields.items():
        if key == "tests" and isinstance(value, Items):
            outline[key] = []
        elif key == "test_categories" and isinstance(value, Items):
            outline[key] = groups = Items()
            groups.lines = value.lines
            groups.extend(_outline(item) if isinstance(item, Fields) else item for item in value)
        elif key not in spare:
            outline[key] = value
    return outline


def _is_spare(key: str, document: YamlDocument) -> bool:
    """Whether a top-level key is only a home for shared values, and not a field misspelt."""
    if key.startswith("x-"):
        return True
    return key in document.anchoring and not get_close_matches(key, SuiteSpec.model_fields, 1, 0.8)
