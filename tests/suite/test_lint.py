import pytest

from rubricate.core.errors import UserError
from rubricate.formats.suite.limits import MAX_ERRORS
from rubricate.formats.suite.lint import lint
from rubricate.formats.suite.read import read_suite


def found(report):
    return [(problem.line, problem.level, problem.message) for problem in report.problems]


def test_warnings_do_not_stop_a_run(write):
    path = write("""
        metadata:
          test_count: 3
          fix_traget: prompt.md
        tests:
          - id: bare
            turns:
              - {turn: 1, prompt: Is 2 + 2 = 5}
              - {turn: 3, prompt: Sure?}
          - id: sums
            prompt: Convert it.
            reference: 2 * 3 = 7
            criteria:
              - "CRITERION 1: Finds 15 * 3.785 = 57.775 liters"
              - "CRITERION 3: Is polite"
              - "CRITERION 4: Is polite"
              - {text: Says 2 + 2 = 5, weight: -1}
    """)
    report = lint(path)
    assert found(report) == [
        (2, "warning", "test_count: declares 3, but the suite holds 2 tests."),
        (3, "warning", "fix_traget: is ignored. Did you mean 'fix_target'?"),
        (5, "warning", "bare: has no criteria, so only a person can score it."),
        (8, "warning", "turn 3: is out of sequence; expected 2."),
        (9, "warning", "sums: in the reference, 2 * 3 is 6, not 7."),
        (13, "warning", "sums: 15 * 3.785 is 56.775, not 57.775."),
        (14, "warning", "criterion 3: is out of sequence; expected 2."),
        (15, "warning", "sums: this criterion is repeated."),
    ]
    assert not report.errors
    assert len(read_suite(path).tests) == 2


def test_every_error_is_found_in_one_pass(write):
    report = lint(
        write("""
            nmae: Mine
            tests:
              - id: a
                promt: Hi
                top_p: high
              - id: a
                prompt: Hi
                prompt: Again
        """)
    )
    assert found(report) == [
        (1, "error", "nmae: unknown key. Did you mean 'name'?"),
        (4, "error", "promt: unknown key. Did you mean 'prompt'?"),
        (5, "error", "top_p: should be a number, not 'high'."),
        (6, "error", "id: 'a' is already used on line 3."),
        (6, "warning", "a: has no criteria, so only a person can score it."),
        (8, "error", "prompt: is repeated; it is first set on line 7."),
    ]
    assert report.errors


def test_broken_yaml_is_a_problem_and_a_missing_file_is_raised(write, tmp_path):
    [problem] = lint(write("tests:\n- prompt: a\n b: c")).problems
    assert (problem.line, problem.level) == (3, "error")
    with pytest.raises(UserError, match="cannot be read"):
        lint(tmp_path / "missing.yaml")


def test_it_gives_up_on_a_file_full_of_errors(write):
    report = lint(write("tests:\n" + "- promt: Hi\n" * 1000))
    assert len(report.problems) == MAX_ERRORS + 1
    assert report.problems[-1].message == f"stopped after {MAX_ERRORS} errors."


def test_written_and_derived_checks_are_listed(write):
    report = lint(
        write("""
            tests:
              - id: haiku
                prompt: Write a haiku.
                criteria:
                  - Exactly 3 lines
                  - Is moving
                  - {text: Names a year, check: {regex: '[0-9]{4}'}}
        """)
    )
    assert [(check.line, check.test, check.criterion) for check in report.checks] == [
        (5, "haiku", "Exactly 3 lines"),
        (7, "haiku", "Names a year"),
    ]
    assert "3 lines" in report.checks[0].description


@pytest.mark.parametrize("check", ["{regex: '('}", "{wrods: 3}"])
def test_a_bad_check_is_an_error_on_its_line(write, check):
    path = write(f"tests:\n- prompt: Hi\n  criteria:\n  - text: Short\n    check: {check}")
    [problem] = lint(path).problems
    assert (problem.line, problem.level) == (5, "error")
    with pytest.raises(UserError, match=":5: check: "):
        read_suite(path)


def test_the_reference_suite_has_only_a_wrong_count(shared):
    report = lint(shared / "brief" / "general-suite.yaml")
    assert found(report) == [
        (8, "warning", "test_count: declares 18, but the suite holds 20 tests.")
    ]
    assert len(report.checks) >= 25
