"""The reader against generated suites, and against damaged ones."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from hypothesis import given
from hypothesis import strategies as st

from rubricate.core.messages import Message
from rubricate.core.models import Sampling
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.suite.append import append_test
from rubricate.formats.suite.read import parse, suite_from
from rubricate.formats.suite.schema import CategorySpec, CriterionSpec, SuiteSpec, TestSpec

SPECS = (SuiteSpec, CategorySpec, TestSpec, CriterionSpec)
PATH = Path("suite.yaml")
QUICK = (Path(__file__).parents[2] / "suites" / "quick.yaml").read_text(encoding="utf-8")

SYNTAX = [
    *":-#&*!|>[]{},'\"\\\t\n ?",
    ": ",
    "\n  - ",
    "criteria:\n",
    "text: ",
    "null",
    "<<: ",
    "\n\n",
]
pieces = st.sampled_from(SYNTAX) | st.text(
    st.characters(exclude_categories=["Cs", "Cn"]), max_size=4
)
texts = st.lists(pieces, min_size=1, max_size=8).map("".join).filter(str.strip)
wordings = texts.map(str.strip)
criteria = st.builds(
    Criterion, wordings, st.floats(-10, 10), st.booleans(), st.booleans(), st.booleans()
) | st.builds(Criterion, wordings)
turns = st.builds(Turn, texts, st.lists(criteria, max_size=3).map(tuple), st.none() | texts)
tests = st.builds(
    Test,
    id=wordings,
    turns=st.lists(turns, min_size=1, max_size=2).map(tuple),
    system=st.none() | texts,
    history=st.lists(st.builds(Message.of, st.just("user"), texts), max_size=1).map(tuple),
    sampling=st.none() | st.builds(Sampling, seed=st.integers(0, 9), stop=st.tuples(texts)),
)
writers = st.sampled_from(
    [
        json.dumps,
        partial(json.dumps, indent="\t"),
        partial(yaml.safe_dump, width=20),
        partial(yaml.safe_dump, width=20, default_flow_style=True),
        partial(yaml.safe_dump, default_style="|"),
    ]
)


def without_lines(test):
    turns = tuple(
        replace(turn, criteria=tuple(replace(c, line=None) for c in turn.criteria))
        for turn in test.turns
    )
    return replace(test, turns=turns, line=None)


@given(texts, st.lists(wordings, max_size=3), writers)
def test_text_survives_any_writer(prompt, wording, dump):
    [test] = suite_from(dump({"tests": [{"prompt": prompt, "criteria": wording}]}), PATH).tests
    assert test.turns[0].prompt == prompt
    assert [criterion.text for criterion in test.turns[0].criteria] == wording


@given(st.lists(tests, min_size=1, max_size=3, unique_by=lambda test: test.id), st.booleans())
def test_appended_tests_read_back_the_same(added, in_brackets):
    with TemporaryDirectory() as folder:
        path = Path(folder) / "suite.yaml"
        path.write_text("tests: []" if in_brackets else "")
        for test in added:
            append_test(path, test)
        written = suite_from(path.read_text(encoding="utf-8"), path)
        assert [without_lines(test) for test in written.tests] == added


@given(st.lists(st.tuples(st.integers(0, len(QUICK)), st.integers(0, 30), pieces), max_size=4))
def test_a_damaged_suite_gives_tests_or_an_error_on_one_of_its_lines(edits):
    text = QUICK
    for start, length, piece in edits:
        text = text[:start] + piece + text[start + length :]
    problems = []
    suite = parse(text.replace("\r", "\n"), PATH, problems.append)
    assert suite.tests or any(problem.level == "error" for problem in problems)
    assert all(1 <= problem.line <= len(text.splitlines()) + 1 for problem in problems)


keys = st.sampled_from([key for spec in SPECS for key in spec.model_fields])
shapes = st.recursive(
    st.sampled_from([None, "", "a", 1]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
)


@given(shapes, keys, shapes)
def test_any_shape_gives_tests_or_an_error(outer, key, inner):
    for value in (outer, {key: inner}, {"tests": [{"prompt": "a", key: inner}]}):
        problems = []
        suite = parse(yaml.safe_dump(value), PATH, problems.append)
        assert suite.tests or any(problem.level == "error" for problem in problems)


ROW_KEYS = ["prompt", "turns", "rubrics", "criterion", "points", "reference", "role", "content"]
CONFIG_KEYS = ["prompts", "tests", "vars", "assert", "type", "value", "defaultTest", "id", "$ref"]
foreign_keys = st.sampled_from(ROW_KEYS + CONFIG_KEYS)
foreign_shapes = st.recursive(
    st.sampled_from([None, "", "user", "{{id}}", "file://x", "contains", "assert-set", 1, True]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(foreign_keys, inner, max_size=3),
)


@given(foreign_keys, foreign_shapes)
def test_any_shape_in_another_tools_file_gives_tests_or_an_error(key, inner):
    cases = [{key: inner}, {"assert": [{"type": "equals", key: inner}]}]
    values = [{"prompt": "a", key: inner}, {"prompts": "a", key: inner}]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "suite"
        for value in (*values, *({"prompts": "{{id}}a", "tests": [case]} for case in cases)):
            path.write_text(text := json.dumps(value))
            problems = []
            suite = parse(text, path, problems.append)
            assert suite.tests or any(problem.level == "error" for problem in problems)
