"""The bundled suites' shape. Their answer keys are worked out in test_answer_keys.py."""

import re
from pathlib import Path

import pytest

from rubricate.formats.suite.lint import lint
from rubricate.formats.suite.read import read_suite

SUITES = Path(__file__).parents[2] / "suites"
GENERAL, QUICK = SUITES / "general.yaml", SUITES / "quick.yaml"


def criteria_of(tests):
    return [criterion for test in tests for turn in test.turns for criterion in turn.criteria]


def unchecked(path, tests):
    checked = {check.line for check in lint(path).checks}
    return [criterion.text for criterion in criteria_of(tests) if criterion.line not in checked]


def in_category(name):
    return [test for test in read_suite(GENERAL).tests if test.category == name]


@pytest.mark.parametrize("path", [GENERAL, QUICK], ids=lambda path: path.stem)
def test_it_lints_clean(path):
    assert lint(path).problems == ()


def test_quick_is_short_and_mixes_checks_with_judging():
    tests = read_suite(QUICK).tests
    assert sorted(len(test.turns) for test in tests) == [1, 1, 1, 1, 2]
    assert 0 < len(unchecked(QUICK, tests[:1])) < len(criteria_of(tests[:1]))


def test_general_has_twenty_tests_in_eight_categories():
    tests = read_suite(GENERAL).tests
    assert len(tests) == 20
    assert len({test.category for test in tests}) == 8
    assert sum(len(test.turns) for test in tests) == 27


def test_everything_a_creative_prompt_demands_is_a_constraint():
    free = [c.text for c in criteria_of(in_category("Creative writing")) if not c.constraint]
    assert free == ["Read from the last sentence to the first, the events make a coherent story"]


def test_only_accuracy_is_left_to_the_judge_in_instruction_following():
    left = unchecked(GENERAL, in_category("Instruction following"))
    assert [text.split()[0] for text in left] == ["Everything"] * 3


def test_counts_syntax_and_set_phrases_are_checked_everywhere():
    mechanical = re.compile(r'Exactly \d|Ends with "|Does not contain "|Uses no |.*valid Python')
    assert list(filter(mechanical.match, unchecked(GENERAL, read_suite(GENERAL).tests))) == []


def test_general_sets_the_reference_suites_tasks(shared):
    def outline(path):
        return [(test.id, test.difficulty, len(test.turns)) for test in read_suite(path).tests]

    assert outline(GENERAL) == outline(shared / "brief" / "general-suite.yaml")


@pytest.mark.parametrize("path", [GENERAL, QUICK], ids=lambda path: path.stem)
def test_no_run_of_seven_words_is_shared_with_the_reference_suite(shared, path):
    def runs(path):
        # The tasks share their numbers and hex bytes by design, so those are not words.
        words = re.findall(r"\b[a-z_]+\b", path.read_text(encoding="utf-8").lower())
        return {" ".join(words[start : start + 7]) for start in range(len(words) - 6)}

    assert runs(path) & runs(shared / "brief" / "general-suite.yaml") == set()
