import json
import tracemalloc
from pathlib import Path

import pytest
import yaml

from rubricate.core.bands import Band
from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.models import Sampling
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.suite.read import read_suite


def texts(test):
    return [criterion.text for turn in test.turns for criterion in turn.criteria]


def test_the_short_form(write, monkeypatch):
    path = write("""
        tests:
          - id: tea
            prompt: How is tea made?
            criteria:
              - Boils the water
              - {text: Adds salt, weight: -2, critical: yes}
          - prompt: And coffee?
    """)
    monkeypatch.chdir(path.parent)
    suite = read_suite(Path(path.name))
    criteria = (
        Criterion("Boils the water", line=5),
        Criterion("Adds salt", weight=-2, critical=True, line=6),
    )
    assert suite.tests == (
        Test("tea", (Turn("How is tea made?", criteria),), line=2),
        Test("test-2", (Turn("And coffee?"),), line=7),
    )
    assert (suite.name, suite.path, suite.source) == ("suite", str(path), path.read_text())


def test_the_long_form(write):
    suite = read_suite(
        write("""
            metadata: {name: Drinks, fix_target: prompt.md, owner: kitchen}
            scoring_rubric:
              poor: {score: 0-2, description: Undrinkable}
              best: 5
            test_categories:
              - tests:
                  - expected_difficulty: hard
                    turns:
                      - turn: 1
                        prompt: Tea?
                        evaluation_criteria:
                          - "CRITERION 1: Offers milk (optional)"
                category: Hot
        """)
    )
    [test] = suite.tests
    assert (suite.name, suite.fix_target) == ("Drinks", "prompt.md")
    assert suite.bands == (Band("poor", 0, 2), Band("best", 5, 5))
    assert (test.category, test.difficulty) == ("Hot", "hard")
    assert test.turns[0].criteria == (Criterion("Offers milk (optional)", optional=True, line=12),)


def test_the_reference_suite_loads_unchanged(shared):
    path = shared / "brief" / "general-suite.yaml"
    tests = read_suite(path).tests
    turns = [turn for test in tests for turn in test.turns]
    assert (len(tests), len(turns), sum(len(turn.criteria) for turn in turns)) == (20, 27, 151)
    groups = yaml.safe_load(path.read_bytes())["test_categories"]
    assert [turn.prompt for turn in turns] == [
        turn["prompt"] for g in groups for test in g["tests"] for turn in test.get("turns", [test])
    ]


def test_a_conversation_with_its_settings(write):
    [test] = read_suite(
        write("""
            tests:
              - system: Be brief.
                temperature: 0
                max_tokens: 50
                stop: END
                history:
                  - {role: user, content: Hello}
                turns: [First, Second]
                reference: Done
                criteria: [Stays brief]
        """)
    ).tests
    assert test.system == "Be brief."
    assert test.sampling == Sampling(temperature=0, max_tokens=50, stop=("END",))
    assert test.history == (Message.of("user", "Hello"),)
    assert test.turns == (
        Turn("First"),
        Turn("Second", (Criterion("Stays brief", line=10),), "Done"),
    )


def test_a_default_id_gives_way_to_a_written_one(write):
    suite = read_suite(write("tests: [{prompt: a}, {id: test-1, prompt: b}]"))
    assert [test.id for test in suite.tests] == ["test-1-2", "test-1"]


@pytest.mark.parametrize("typed", ["No", "1.10", "12:30", "2024-03-15", "007", "0x1F", "NULL", "="])
def test_a_bare_value_stays_as_typed(write, typed):
    [test] = read_suite(
        write(f"tests:\n- id: {typed}\n  prompt: {typed}\n  criteria:\n  - {typed}")
    ).tests
    assert [test.id, test.turns[0].prompt, *texts(test)] == [typed] * 3


@pytest.mark.parametrize("indent", ["  ", "    "])
@pytest.mark.parametrize("key", ["", "text: "])
@pytest.mark.parametrize(
    "typed",
    [
        "Tone: polite",
        "tone: polite",
        "Step 1: converts: 15 gallons",
        'Says: "hello" twice',
        "Lists: [a, b]",
        "Ends with:",
        "Time:  12:30",
    ],
)
def test_an_unquoted_colon_is_text(write, typed, key, indent):
    [test] = read_suite(
        write(f"tests:\n- criteria:\n{indent}- {key}{typed}\n{indent}- Next\n  prompt: {typed}\n")
    ).tests
    assert texts(test) == [typed, "Next"]
    assert test.turns[0].prompt == typed


def test_colons_in_wrapped_bracketed_and_quoted_text(write):
    first, second = read_suite(
        write("""
            tests:
              - prompt: |
                  criteria:
                    - a: b
                criteria:
                  - Gives two things: a name,
                    and also: a date  # a comment: not text
              - {id: second,
                 prompt: Hello, criteria: [Tone: polite]}
        """)
    ).tests
    assert first.turns[0].prompt == "criteria:\n  - a: b\n"
    assert texts(first) == ["Gives two things: a name, and also: a date"]
    assert (second.turns[0].prompt, texts(second)) == ("Hello", ["Tone: polite"])


def test_json_is_read_with_its_escapes(write):
    [test] = read_suite(write(json.dumps({"tests": [{"prompt": "\\🌧 \\ud83c\\udf27"}]}))).tests
    assert test.turns[0].prompt == "\\🌧 \\ud83c\\udf27"


def test_only_a_newline_starts_a_line(write):
    first, second = read_suite(write("tests:\n- prompt: a\u2028b\x85c\n- prompt: d")).tests
    assert (first.turns[0].prompt, second.line) == ("a\u2028b\x85c", 3)


def test_anchors_and_merge_keys(write):
    suite = read_suite(
        write("""
            defaults: &defaults
              system: Be brief.
              criteria: &polite [Is polite]
            tests:
              - &first {<<: *defaults, id: a, prompt: One}
              - {system: Be long., <<: *first, id: b}
              - {id: c, prompt: Three, criteria: *polite}
        """)
    )
    assert [test.system for test in suite.tests] == ["Be brief.", "Be long.", None]
    assert {test.turns[0].criteria for test in suite.tests} == {(Criterion("Is polite", line=3),)}


ONE_TEST = "tests:\n- prompt: Hi\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: tests: there are none."),
        ("- prompt: Hi", "1: tests: is missing."),
        ("tets:\n- prompt: Hi", "1: tets: unknown key. Did you mean 'tests'?"),
        ("tests: Hi", "1: tests: should be a list, not 'Hi'."),
        ("tests:\n- Hi", "2: tests: should be a mapping"),
        ("tests:\n- id: a", "2: prompt: is missing."),
        ("tests:\n- prompt: ' '", "2: prompt: is empty."),
        ("tests:\n- id: a\n  promt: Hi", "3: promt: unknown key. Did you mean 'prompt'?"),
        ("tests:\n- turns:\n  - promt: Hi", "3: promt: unknown key. Did you mean 'prompt'?"),
        (ONE_TEST + "  turns: [Hi]", "2: prompt: cannot stand beside turns."),
        (ONE_TEST + "  command: ls", "3: command: unknown key."),
        (ONE_TEST + "  prompt: Again", "3: prompt: is repeated; it is first set on line 2."),
        (ONE_TEST + "  id: a\n- {id: a, prompt: Hi}", "4: id: 'a' is already used on line 3."),
        (ONE_TEST + "  top_p: 2", "3: top_p: should be less than or equal to 1, not '2'."),
        (ONE_TEST + "  criteria:\n  - txt: Hi", "4: txt: unknown key. Did you mean 'text'?"),
        (ONE_TEST + "  criteria:\n  - a\n  -", "5: criteria: should be a mapping"),
        (ONE_TEST + "  criteria:\n  - text: a\n    weight: nan", "5: weight: should be"),
        (ONE_TEST + "  criteria:\n  - label: a\n    weight: 2", "4: label: unknown key."),
        (ONE_TEST + "  history:\n  - {role: bot, content: a}", "4: role: should be 'system'"),
        (ONE_TEST + "scoring_rubric:\n  good: 4-9", "4: score: should be a score"),
        (ONE_TEST + "\tid: a", "3: not valid YAML"),
        (ONE_TEST + "  id: \x1b[31m", "3: holds the control character U+001B."),
        (ONE_TEST + '  "\\e[31m": a', "3: ␛[31m: unknown key."),
        (ONE_TEST + f"  criteria: [{'~,' * 500}]", "2: tests: has 500 faults"),
        (ONE_TEST + "  criteria:\n  - Short\n    critcal: yes", "5: not valid YAML"),
        ("#\n" * 2_000_001, "2000000: is over the limit"),
        (ONE_TEST + "  id: *name", "3: *name names no anchor"),
        (ONE_TEST + "  <<: text", "3: <<: only mappings can be merged."),
        (ONE_TEST + "  id: {{name}}", "3: a key must be text."),
        (ONE_TEST + "  id: !!python/name:builtins.print", "3: the tag"),
        (ONE_TEST + "---\n" + ONE_TEST, "4: a second YAML document"),
        ("tests: &self [*self]", "1: *self names no anchor"),
        ("tests: " + "[" * 60 + "]" * 60, "1: is nested more than 50 levels deep."),
    ],
    ids=lambda value: value[-30:],
)
def test_a_fault_is_named_with_its_line(write, text, message):
    path = write(text)
    with pytest.raises(UserError) as raised:
        read_suite(path)
    assert str(raised.value).startswith(f"{path}:{message}")


@pytest.mark.parametrize(
    ("seed", "width", "levels", "message"),
    [
        ("a", 10, 9, "over the limit"),
        ("a" * 100_000, 10, 4, "over the limit"),
        ("a", 1, 60, "nested more than"),
    ],
    ids=["values", "characters", "depth"],
)
def test_aliases_count_as_what_they_expand_to(write, seed, width, levels, message):
    lines = [f"x-{n}: &a{n} [{', '.join([f'*a{n - 1}'] * width)}]" for n in range(1, levels)]
    with pytest.raises(UserError, match=message):
        read_suite(write("\n".join([f"x-0: &a0 {seed}", *lines])))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tests:\n\t- prompt: Hi", "not tabs"),
        (f"```yaml\n{ONE_TEST}```", "code fence"),
        (f"name:\xa0Mine\n{ONE_TEST}", "no-break spaces"),
    ],
)
def test_pasted_text_that_is_not_yaml_has_its_cause_named(write, text, cause):
    with pytest.raises(UserError, match=cause):
        read_suite(write(text))


def test_a_written_check_is_kept_as_plain_data(write):
    path = write(ONE_TEST + "  criteria:\n  - text: Short\n    check: {words: {max: 5}}")
    check = read_suite(path).tests[0].turns[0].criteria[0].check
    assert check == {"words": {"max": "5"}}
    assert type(check) is type(check["words"]) is dict


def test_an_oversized_file_is_refused(write, monkeypatch):
    monkeypatch.setattr("rubricate.formats.suite.source.MAX_CHARACTERS", 10)
    with pytest.raises(UserError, match="over the limit of 10 characters"):
        read_suite(write(ONE_TEST))


def test_too_many_values_are_refused_before_any_test_is_built(write, monkeypatch):
    monkeypatch.setattr("rubricate.formats.suite.document.MAX_VALUES", 30)
    with pytest.raises(UserError, match=":1: is over the limit"):
        read_suite(write("tests:\n- misspelt: Hi\n" + "- prompt: Hi\n" * 20))


def test_reading_needs_little_more_memory_than_the_result(write):
    read_suite(write(ONE_TEST))
    path = write("tests:\n" + "- prompt: Say hello\n  criteria: [Says hello, Is short]\n" * 2000)
    tracemalloc.start()
    suite = read_suite(path)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(suite.tests) == 2000
    assert peak < 1.5 * kept
