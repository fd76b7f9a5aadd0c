"""Rubricate's own suite format, in its short and long forms."""

import re
from collections.abc import Container, Iterator
from dataclasses import replace
from difflib import get_close_matches
from itertools import count
from pathlib import Path
from typing import Any

from rubricate.domain.errors import near_miss
from rubricate.domain.models import Message, Sampling
from rubricate.domain.suite import Band, Criterion, Suite, Test, Turn
from rubricate.domain.text import counted, one_line
from rubricate.suite.document import Document, Fields, Items, Location, line_of, load
from rubricate.suite.problems import Problem, Report, UnreadableError
from rubricate.suite.schema import Graded, MetadataSpec, SuiteSpec, TestSpec
from rubricate.suite.validation import validate

_NUMBERED = re.compile(r"\s*CRITERION\s+(\d{1,9})\s*:\s*(?=\S)", re.IGNORECASE)
OPTIONAL = re.compile(r"\(optional\b", re.IGNORECASE)
NO_TESTS = "tests: there are none."

_REJECTED = Test(id="", turns=())
"""Holds the place of a test whose faults have been reported."""


def parse(text: str, path: Path, report: Report) -> Suite:
    """The suite, without the tests that have errors. Every problem goes to `report`."""
    try:
        return _Parser(report).suite(text, path)
    except UnreadableError as error:
        report(error.problem)
        return Suite(name=path.stem, tests=())


def unused_id(wanted: str, taken: set[str]) -> str:
    if wanted not in taken:
        return wanted
    return next(name for number in count(2) if (name := f"{wanted}-{number}") not in taken)


class _Parser:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._id_lines: dict[str, int] = {}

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
        return Suite(
            name=spec.name or metadata.name or path.stem,
            tests=tuple(self._identified(tests)),
            path=str(path.absolute()),
            source=text,
            bands=tuple(Band(name, *band.score) for name, band in spec.scoring_rubric.items()),
            fix_target=spec.fix_target or metadata.fix_target,
        )

    def _condense(self, location: Location, value: Any, line: int) -> Any:
        """Convert each test as soon as it is read, so that only one is ever held in raw form."""
        match location:
            case ("tests", int()) | ("test_categories", int(), "tests", int()):
                return self._test(value, line)
        return value

    def _tests(self, fields: Fields) -> Iterator[Test]:
        """The tests of a suite or a category, in the order written."""
        for key, items in fields.items():
            if key == "tests" and isinstance(items, Items):
                for item, line in zip(items, items.lines, strict=True):
                    yield item if isinstance(item, Test) else self._test(item, line)
            elif key == "test_categories" and isinstance(items, Items):
                for group in (item for item in items if isinstance(item, Fields)):
                    for test in self._tests(group):
                        inherits = test is not _REJECTED and test.category is None
                        yield replace(test, category=group.get("category")) if inherits else test

    def _identified(self, tests: list[Test]) -> Iterator[Test]:
        taken = set(self._id_lines)
        for position, test in enumerate(tests, 1):
            if test is not _REJECTED:
                yield test if test.id else replace(test, id=unused_id(f"test-{position}", taken))

    def _test(self, raw: Any, line: int) -> Test:
        if isinstance(raw, Fields) and isinstance(raw.get("id"), str):
            self._claim_id(raw["id"].strip(), max(line, raw.lines["id"]))
        spec = validate(TestSpec, raw, line, "tests", self._report)
        if spec is None:
            return _REJECTED
        stop = None if spec.stop is None else tuple(spec.stop)
        sampling = Sampling(spec.temperature, spec.top_p, spec.max_tokens, spec.seed, stop)
        return Test(
            id=(spec.id or "").strip(),
            turns=self._turns(spec, raw, line),
            name=spec.name,
            category=spec.category,
            difficulty=spec.difficulty or spec.expected_difficulty,
            system=spec.system,
            history=tuple(Message(message.role, message.content) for message in spec.history),
            sampling=None if sampling == Sampling() else sampling,
            line=line,
        )

    def _turns(self, spec: TestSpec, raw: Fields, line: int) -> tuple[Turn, ...]:
        criteria = self._criteria(spec, raw, line)
        if spec.prompt is not None:
            return (Turn(spec.prompt, criteria, spec.reference),)
        turns = [
            Turn(turn.prompt, self._criteria(turn, raw_turn, line), turn.reference)
            for turn, raw_turn in zip(spec.turns, raw["turns"], strict=True)
        ]
        numbers = [turn.turn for turn in spec.turns]
        self._check_numbering("turn", list(zip(numbers, raw["turns"].lines, strict=True)))
        # What is said of a conversation as a whole can only be judged at its end.
        last = turns.pop()
        return *turns, Turn(last.prompt, last.criteria + criteria, last.reference or spec.reference)

    def _criteria(self, spec: Graded, raw: Any, parent_line: int) -> tuple[Criterion, ...]:
        criteria, numbers = [], []
        for key in ("criteria", "evaluation_criteria"):
            for index, item in enumerate(getattr(spec, key)):
                line = line_of(raw, (key, index), parent_line)
                prefix = _NUMBERED.match(item.text)
                numbers.append((int(prefix[1]) if prefix else None, line))
                text = item.text[prefix.end() if prefix else 0 :].strip()
                optional = bool(OPTIONAL.search(text)) if item.optional is None else item.optional
                criteria.append(
                    Criterion(
                        text=text,
                        weight=item.weight,
                        critical=item.critical,
                        optional=optional,
                        constraint=item.constraint,
                        check=item.check,
                        line=line,
                    )
                )
        self._check_numbering("criterion", numbers)
        return tuple(criteria)

    def _claim_id(self, name: str, line: int) -> None:
        if name in self._id_lines:
            message = f"id: '{one_line(name, 60)}' is already used on line {self._id_lines[name]}."
            self._report(Problem(line, "error", message))
        self._id_lines.setdefault(name, line)

    def _check_numbering(self, noun: str, numbers: list[tuple[int | None, int]]) -> None:
        expected = 1
        for number, line in numbers:
            if number not in (None, expected):
                self._warn(line, f"{noun} {number}: is out of sequence; expected {expected}.")
            expected = (expected if number is None else number) + 1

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


def _is_spare(key: str, document: Document) -> bool:
    """Whether a top-level key is only a home for shared values, and not a field misspelt."""
    if key.startswith("x-"):
        return True
    return key in document.anchoring and not get_close_matches(key, SuiteSpec.model_fields, 1, 0.8)
