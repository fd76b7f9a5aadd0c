import difflib
import re
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rubricate.core.errors import UserError
from rubricate.review import diff as diffs
from rubricate.review.code import Code, split
from rubricate.review.diff import parse_diff

LINES = st.lists(
    st.sampled_from(["a", "b", "", "-- x", "++ y", "@@ -1 +1 @@", "é\u2028z"]), max_size=60
)


def unified(old, new):
    lines = ([f"{line}\n" for line in side] for side in (old, new))
    return "".join(difflib.unified_diff(*lines, "a/f.py", "b/f.py"))


@given(LINES, LINES, st.integers(20, 400))
def test_splitting_shows_each_changed_line_once_under_its_true_number(old, new, budget):
    assume(old != new)
    diff = parse_diff(unified(old, new))
    parts = split(diff, Code(lambda path: "".join(f"{line}\n" for line in new), diff), budget)
    rows = [
        row for part in parts for row in re.findall(r"(?m)^([ \d]{5}) ([-+ ]) (.*)$", part.text)
    ]
    changed = [(line.sign, line.text) for h in diff[0].hunks for line in h if line.sign != " "]
    assert [(sign, text) for _, sign, text in rows if sign != " "] == changed
    assert all(new[int(number) - 1] == text for number, sign, text in rows if sign != "-")
    assert all(part.text.startswith("File: f.py") for part in parts)


@given(st.integers(0, 80), st.integers(0, 10), st.text('+-@ \n1,\\"abdif/', max_size=8))
def test_a_damaged_diff_is_read_or_refused_in_plain_words(at, removed, added):
    text = "diff --git a/f.py b/f.py\n" + unified(["a", "b"], ["a", "c"])
    with suppress(UserError):
        assert parse_diff(text[:at] + added + text[at + removed :])


def test_a_coloured_diff_is_read_as_a_plain_one():
    plain = unified(["a", "b"], ["a", "c"])
    coloured = "".join(f"\x1b[1;32m{line}\x1b[m\n" for line in plain.splitlines())
    assert parse_diff(coloured) == parse_diff(plain)


def test_a_colour_code_in_the_code_is_kept():
    [file] = parse_diff(unified([], ["\x1b[1mbold"]))
    assert file.hunks[0][0].text == "\x1b[1mbold"


def test_spaces_after_a_path_are_not_part_of_it():
    git_header = "diff --git a/f.py b/f.py\n"
    removal = "--- a/g.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"
    files = parse_diff((git_header + unified(["a"], ["b"]) + removal).replace("\n", "  \n"))
    assert [(file.path, file.renamed_from, file.deleted) for file in files] == [
        ("f.py", None, False),
        ("g.py", None, True),
    ]


def test_a_diff_of_too_many_short_lines_is_refused():
    with pytest.raises(UserError, match="over 500,000 lines"):
        parse_diff("--- a/f\n+++ b/f\n@@ -0,0 +1,500000 @@\n" + "+\n" * 500_000)


def test_a_diff_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(diffs, "MAX_CHARACTERS", 10)
    with pytest.raises(UserError, match="over 10 characters"):
        parse_diff(unified(["a"], ["b"]))
