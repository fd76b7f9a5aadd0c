"""Each kind of written check, on answers that meet it, miss it and leave it in doubt."""

import warnings

import pytest

from rubricate.grading.checks import literal, parse_check
from rubricate.grading.checks.base import MOST_SPANS

THREE = "The tide came in. Gulls circled the pier. Did anyone notice?"


def verdict(spec, answer):
    return parse_check(spec).decide(answer).met


def highlighted(spec, answer):
    return [answer[start:end] for start, end in parse_check(spec).run(answer).spans]


def python(code):
    return f"Try this:\n\n```python\n{code}\n```\n"


@pytest.mark.parametrize(
    ("spec", "answer", "met"),
    [
        ({"words": 4}, "A **well-known** tide - indeed !", True),
        ({"words": 3}, "1. salt\n2. sand\n3. spray", True),
        ({"words": 3}, "See [the chart](https://x.test/a)", True),
        ({"words": 3}, "It rose—then fell", None),
        ({"words": {"max": 9}}, "It rose—then fell", True),
        ({"words": {"max": 3}}, "潮が満ちて船が出た。", None),
        ({"sentences": 2}, "Dr. Ames saw 3.14 m, e.g. at noon. It fell.", True),
        ({"sentences": 2}, 'He said "go home." We went.', True),
        ({"sentences": 1}, '"Is it far?" she asked.', True),
        ({"sentences": 2}, '"Is it far?" Mara asked.', None),
        ({"sentences": 2}, 'She said, "It rose. It fell."', None),
        ({"sentences": 2}, '"It rose. It fell."', True),
        ({"sentences": 2}, "1. It rose.\n2. It fell.", True),
        ({"sentences": 2}, "1. It rose. 2. It fell.", True),
        ({"sentences": 2}, "It reached the U.S. Then it fell.", True),
        ({"sentences": 1}, "It reached the U.S. Navy yard.", None),
        ({"sentences": 1}, "It rose over the\nwall at noon.", True),
        ({"sentences": 2}, "it rose. it fell.", True),
        ({"sentences": 2}, "潮が満ちた。船が出た。", True),
        ({"sentences": 2}, "น้ำขึ้นแล้ว เรือออกแล้ว", None),
        ({"sentences": 2}, "Certainly! Boats rise with it.", True),
        ({"sentences": 2}, THREE, False),
        ({"paragraphs": 2}, "It rose.\n\nIt fell.", True),
        ({"paragraphs": 2}, "It rose.\r\n\r\nIt fell.\r\n", True),
        ({"paragraphs": 2}, "It rose.\nIt fell.", None),
        ({"paragraphs": 2}, "It rose.\n\n- high\n- fast\n\nIt fell.", None),
        ({"paragraphs": 2}, THREE, False),
        (
            {"lines": 3},
            "Grey water rising\nover the stones\n\nand then the long quiet of the ebb again",
            True,
        ),
        ({"lines": 3}, "New York\nLos Angeles\nSan Diego", True),
        ({"items": 2}, "1. salt\n   - fine\n   - coarse\n2. sand", True),
        ({"items": 3}, "- salt\n- sand", False),
        ({"items": 2}, "1. salt 2. sand", None),
        ({"sentences": 2}, "The height: 42. It fell.", True),
        ({"items": 3}, "salt, sand and spray", None),
        ({"items": 2}, "- salt\n- sand\n\nAnd inland there is:\n\n- clay\n- peat", None),
        ({"characters": 7}, "it rose\n", True),
        ({"characters": 7}, '"it rose"', None),
    ],
)
def test_counts(spec, answer, met):
    assert verdict(spec, answer) is met


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (f"Sure! {THREE}", 12),
        (f"# Tides\n\n{THREE}", 12),
        (f"Hi Sam,\n\n{THREE}\n\nBest,\nMia", 15),
        (f"{THREE}\n\nLet me know if you want more.", 18),
        (f"{THREE} #tides #gulls", 13),
        (f"{THREE}\n\n(11 words)", 13),
        (f"Here are three sentences: {THREE}", 15),
        (f"Sure!\nHere they are:\n{THREE}", 15),
    ],
)
def test_a_limit_counts_the_greeting_and_the_sign_off(answer, words):
    assert verdict({"words": words}, answer) is True
    assert verdict({"words": {"max": words - 1}}, answer) is False


@pytest.mark.parametrize(
    "lead_in", ["Here you go:\n\n", "**Here you go:** 🌊\r\n", "# Here you go:\n"]
)
def test_a_first_line_that_ends_in_a_colon_abstains_only_where_it_matters(lead_in):
    verdicts = [verdict({"words": {"max": most}}, lead_in + THREE) for most in (10, 11, 13, 14)]
    assert verdicts == [False, None, None, True]


def test_an_abstention_gives_both_measurements():
    outcome = parse_check({"words": 11}).run(f"Here you go:\n{THREE}")
    assert outcome.detail == "14 words, needs 11; without the first line, 11 words"


@pytest.mark.parametrize(
    "sentence",
    [
        "Bergen (pop. 290,000) is wet.",
        "Bergen, pop. 290,000, is wet.",
        "The fee is ca. $40 a day.",
        "The word (from Anglo-Norm. French) is old.",
        "We sailed to Ste. Anne at dawn.",
        "We saw *Help! It Sinks* twice.",
    ],
)
def test_an_unknown_abbreviation_or_a_title_never_makes_two_sentences(sentence):
    assert verdict({"sentences": 1}, sentence) is not False
    assert verdict({"sentences": {"max": 2}}, sentence) is True


def test_a_known_abbreviation_may_still_end_a_sentence():
    assert verdict({"sentences": 1}, "We met on Elm Dr. It was shut.") is None


@pytest.mark.parametrize(
    ("spec", "answer", "detail"),
    [
        (
            {"items": 3},
            "Step 1: row\nStep 2: land\nStep 3: rest",
            "has no list with bullets or numbers, needs exactly 3 list items",
        ),
        (
            {"words": {"max": 4}},
            "潮が満ちて船が出た。",
            "has 9 characters of a script without spaces, needs at most 4 words",
        ),
        (
            {"sentences": 2},
            "น้ำขึ้นแล้ว เรือออกแล้ว",
            "is in a script without full stops, needs exactly 2 sentences",
        ),
    ],
)
def test_what_cannot_be_counted_is_explained_and_given_no_range(spec, answer, detail):
    outcome = parse_check(spec).run(answer)
    assert (outcome.met, outcome.detail) == (None, detail)


@pytest.mark.parametrize(
    "money",
    [r"$-\$7$", r"\(-\,\$7.00\)", r"$-\text{\$}7$", r"$-\pounds 7$", r"${-}7$", "−¥7", "-US$7"],
)
def test_a_minus_sign_holds_across_a_currency(money):
    answer = f"The balance is {money}."
    assert verdict({"number": -7}, answer) is True
    assert verdict({"number": 7}, answer) is not True


def test_an_accountants_brackets_may_be_a_minus_sign():
    assert verdict({"number": -7}, "The balance is ($7).") is None


@pytest.mark.parametrize(
    ("spec", "answer", "met"),
    [
        ({"has": "gull"}, THREE, True),
        ({"has": ["tide", "moon"]}, THREE, False),
        ({"has_any": ["tide", "moon"]}, THREE, True),
        ({"has": "tides"}, THREE, None),
        ({"has": "come"}, THREE, None),
        ({"has": "high tide"}, "At **high**\ntide", True),
        ({"has": "C++"}, "Written in C++.", True),
        ({"has": "5"}, "It is 5.2 or 15", False),
        ({"has": "潮"}, "満潮です", True),
        ({"lacks": ["bit", "AI"]}, "A qubit, he said.", True),
        ({"lacks": "ear"}, "Near the pier.", True),
        ({"lacks": "TIDE"}, THREE, False),
        ({"lacks": "tide"}, "A tide-driven mill", False),
        ({"lacks": "gull"}, THREE, None),
        ({"lacks": "can"}, "It can't", None),
        ({"has": "the", "times": 2}, THREE, True),
        ({"has": "the", "times": {"max": 1}}, THREE, False),
        ({"has": "tide", "times": 1}, "One tide, two tides", None),
        ({"starts_with": "the tide"}, f"**{THREE}**", True),
        ({"starts_with": "Gulls"}, THREE, False),
        ({"starts_with": "The tide"}, f"Sure! {THREE}", False),
        ({"starts_with": "The tide"}, f"# Tides\n{THREE}", None),
        ({"starts_with": "#"}, "# Tides", True),
        ({"ends_with": "OVER AND OUT"}, f"{THREE}\n\n**OVER AND OUT.**", True),
        ({"ends_with": "OVER AND OUT"}, f"{THREE} Over and out", None),
        ({"ends_with": "OVER AND OUT"}, f"OVER AND OUT. {THREE}", False),
        ({"ends_with": "Yours"}, f"{THREE}\n\nYours,\nAda", None),
        ({"ends_with": "!"}, 'He cried "land!"', True),
        ({"ends_with": "!"}, "Land! 🎉", True),
        ({"question": True, "sentence": "last"}, THREE, True),
        ({"question": True, "sentence": 1}, THREE, False),
        ({"question": False, "sentence": 1}, THREE, True),
        ({"question": False, "sentence": 4}, THREE, False),
        ({"lacks": "moon", "sentence": 4}, THREE, False),
        ({"words": {"max": 4}, "sentence": "every"}, THREE, True),
        ({"words": 4, "sentence": "every"}, THREE, False),
        ({"long_word": 7, "sentence": 2}, THREE, True),
        ({"long_word": 8}, THREE, False),
        ({"long_word": 8}, "A far-flung isle", None),
        ({"acrostic": "tgd"}, THREE, True),
        ({"acrostic": "tgd", "of": "lines"}, THREE, False),
        ({"acrostic": "sea"}, "1. **S**alt\n2. **E**bb\n3. **A**nchor", True),
        ({"acrostic": "sea"}, "Salt\nEbb\nAnchor\nLand", None),
        ({"markdown": False}, "So 2 * 3 * 4 is in snake_case_name.", True),
        ({"markdown": False}, "It is *high*.", False),
        ({"markdown": False}, "## Tides\nThey turn.", False),
        ({"markdown": False}, "1. salt\n2. sand", None),
        ({"markdown": True}, "Use `ebb`.", True),
        ({"no_punctuation": "!;"}, THREE, True),
        ({"no_punctuation": "?"}, THREE, False),
        ({"no_punctuation": ","}, "It is 1,500 m", None),
    ],
)
def test_wording_and_form(spec, answer, met):
    assert verdict(spec, answer) is met


@pytest.mark.parametrize(
    ("spec", "answer", "met"),
    [
        ({"number": "1500.5"}, "It costs $1,500.50.", True),
        ({"number": "0.3", "tolerance": "0.1"}, "About .4", True),
        ({"number": "200", "tolerance": "1%"}, "About 203", False),
        ({"number": "3.5"}, "It is -3.5", False),
        ({"number": "4", "last": "true"}, "From 4 we get 6", False),
        ({"number": "0.75"}, "It is 3/4", None),
        ({"number": "4"}, "Four, by rule 2", None),
        ({"valid": "json"}, ' {"a": [1, null]}\n', True),
        ({"valid": "json"}, '{"a": {"b": 1},}', False),
        ({"valid": "json"}, '{"a": NaN}', False),
        ({"valid": "json"}, THREE, False),
        ({"valid": "json"}, 'Here: {"a": 1}', None),
        ({"valid": "json"}, '```json\n{"a": 1}\n```', None),
        ({"valid": "json"}, '```json\n{"a": }\n```', False),
        ({"valid": "json", "fenced": True}, '```json\n{"a": 1}\n```', True),
        ({"valid": "json", "fenced": False}, '```json\n{"a": 1}\n```', False),
        pytest.param({"valid": "json"}, "9" * 5000, True, id="long integer"),
        pytest.param({"valid": "json"}, "[" * 200_000, None, id="deep JSON"),
        ({"contains_json": True}, 'A {brace}, then {"a": "}"}.', True),
        ({"contains_json": True}, "As shown in [1]", False),
        ({"contains_json": False}, THREE, True),
        ({"valid": "python"}, python("x = 1") + "```bash\nls -l |\n```", True),
        ({"valid": "python"}, python("    def f():\n        pass"), True),
        ({"valid": "python"}, "def f():\n    return 1", True),
        ({"valid": "python"}, "def f(:\n    return 1", False),
        ({"valid": "python"}, "```python\nx = (1,", False),
        ({"valid": "python"}, THREE, False),
        ({"valid": "python"}, "Sorry", None),
        ({"valid": "python"}, "Use x = 1 for that.", None),
        ({"valid": "python"}, python(">>> 1 + 1\n2"), None),
        ({"valid": "python"}, python("x = = 1") + python("x = 1"), None),
        pytest.param({"valid": "python"}, python("(" * 5000), None, id="deep brackets"),
        pytest.param({"valid": "python"}, python("-" * 9000 + "1"), None, id="deep signs"),
    ],
)
def test_values_and_syntax(spec, answer, met):
    assert verdict(spec, answer) is met


@pytest.mark.parametrize(
    ("spec", "met"),
    [
        ({"contains": "ide"}, True),
        ({"contains": "gulls"}, False),
        ({"contains": "gulls", "ignore_case": "true"}, True),
        ({"contains": ["tide", "moon"]}, False),
        ({"contains_any": ["tide", "moon"]}, True),
        ({"equals": THREE}, True),
        ({"equals": "The tide"}, False),
        ({"prefix": "The t"}, True),
        ({"prefix": "tide"}, False),
        ({"suffix": "ice?"}, True),
        ({"suffix": "notice"}, False),
        ({"regex": r"\bpier\."}, True),
        ({"regex": "^gulls", "ignore_case": True}, False),
    ],
)
def test_literal_text_and_its_negation(spec, met):
    assert verdict(spec, THREE + "\n") is met
    assert verdict({"not": spec}, THREE + "\n") is not met


def test_an_abstention_is_unknown_among_other_checks():
    met, missed, unsure = {"has": "tide"}, {"has": "moon"}, {"lacks": "gull"}
    assert verdict({"not": unsure}, THREE) is None
    assert verdict({"all": [met, unsure]}, THREE) is None
    assert verdict({"all": [missed, unsure]}, THREE) is False
    assert verdict({"any": [met, unsure]}, THREE) is True
    assert verdict({"any": [missed, unsure]}, THREE) is None


def test_a_sentence_is_measured_and_highlighted():
    spec = {"words": "5", "sentence": "2"}
    assert parse_check(spec).description == "sentence 2: exactly 5 words"
    assert parse_check(spec).run(THREE).detail == "sentence 2 has 4 words, needs 5"
    assert highlighted(spec, THREE) == ["Gulls circled the pier."]


def test_banned_words_and_syntax_errors_are_highlighted():
    assert highlighted({"lacks": "the"}, THREE) == ["The", "the"]
    assert len(highlighted({"lacks": "the"}, "the " * 500)) == MOST_SPANS
    assert highlighted({"valid": "python"}, python("a = 1\nb = = 2")) == ["b = = 2"]


def test_only_a_check_that_something_parses_is_a_syntax_check():
    assert parse_check({"valid": "python"}).is_syntax
    assert parse_check({"valid": "json"}).is_syntax
    assert not parse_check({"not": {"valid": "json"}}).is_syntax
    assert not parse_check({"words": 3}).is_syntax


def test_code_is_neither_run_nor_warned_about(tmp_path):
    trace = tmp_path / "ran"
    code = f"open({str(trace)!r}, 'w')\npattern = '\\d'\nx = 1if pattern else 2"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert verdict({"valid": "python"}, python(code)) is True
    assert not caught
    assert not trace.exists()


def test_a_runaway_regex_abstains(monkeypatch):
    monkeypatch.setattr(literal, "REGEX_SECONDS", 0.01)
    outcome = parse_check({"regex": "^(a|aa)+$"}).run("a" * 200 + "b")
    assert outcome.met is None
    assert "timed out" in outcome.detail


def test_an_empty_answer_does_not_avoid_a_banned_word():
    assert parse_check({"lacks": "tide"}).run(" \n").met is None


def test_a_fault_in_a_check_is_an_abstention(monkeypatch):
    monkeypatch.setattr(literal.Substring, "decide", lambda *_: 1 / 0)
    outcome = parse_check({"equals": "x"}).run("x")
    assert (outcome.met, outcome.detail) == (None, "the check failed: ZeroDivisionError")
