import os

import pytest

from rubricate.core.errors import UserError
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.suite.append import append_test
from rubricate.formats.suite.read import read_suite

NEW = Test("new", (Turn("Two\nlines ☂", (Criterion("Tone: polite"),)),), category="Added")
SUITES = {
    "indented": "# Notes\ntests:\n  - prompt: Old  # why\n\n# The end\n",
    "flush": "tests:\n- prompt: Old\n",
    "unended": "tests:\n    -   prompt: Old ☂🌧",
    "followed": "tests:\n  - prompt: |+\n      Old\n      # kept\n\n# About the name\nname: x\n",
    "anchored": "tests: &all  # - a dash\n  - prompt: Old\n",
    "document": "---\ntests:\n  - prompt: Old\n...\n",
    "long": "test_categories:\n  - category: A\n    tests:\n      - prompt: Old\n# The end\n",
    "brackets": "tests: [{prompt: Old},]  # why\n",
    "json": '{"tests": [\n  {"prompt": "Old"}\n]}',
    "long json": '{"test_categories": [{"category": "A", "tests": [{"prompt": "Old"}]}]}',
}


def only_adds(before, after):
    added = len(after) - len(before)
    return any(after[:cut] + after[cut + added :] == before for cut in range(len(before) + 1))


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [("", "utf-8", "\n"), ("\ufeff", "utf-8", "\r\n"), ("\ufeff", "utf-16-be", "\r\n")],
)
@pytest.mark.parametrize("form", SUITES)
def test_what_was_there_is_untouched(tmp_path, form, mark, encoding, newline):
    path = tmp_path / "suite.yaml"
    before = (mark + SUITES[form].replace("\n", newline)).encode(encoding)
    path.write_bytes(before)
    [old] = read_suite(path).tests
    append_test(path, NEW)
    kept, added = read_suite(path).tests
    assert kept == old
    assert (added.id, added.category, added.turns[0].prompt) == ("new", "Added", "Two\nlines ☂")
    assert only_adds(before, path.read_bytes())


@pytest.mark.parametrize("text", ["", "# Later", "tests:\n", "tests: []\n", "tests:\nname: x\n"])
def test_a_suite_with_no_tests_yet(write, text):
    path = write(text)
    append_test(path, NEW)
    assert [test.id for test in read_suite(path).tests] == ["new"]
    assert only_adds(text.encode(), path.read_bytes())


def test_a_missing_file_is_created_as_a_person_would_write_it(tmp_path):
    path = tmp_path / "suites" / "mine.yaml"
    append_test(path, NEW)
    assert path.read_text(encoding="utf-8") == (
        "tests:\n"
        "  - id: new\n"
        "    category: Added\n"
        "    prompt: |-\n"
        "      Two\n"
        "      lines ☂\n"
        "    criteria:\n"
        "      - 'Tone: polite'\n"
    )


def test_ids_are_made_unique(write):
    path = write("")
    for _ in range(3):
        append_test(path, NEW)
    assert [test.id for test in read_suite(path).tests] == ["new", "new-2", "new-3"]


@pytest.mark.parametrize(
    ("text", "test", "message"),
    [
        ("tests:\n- promt: Old\n", NEW, "2: promt: unknown key"),
        (SUITES["flush"], Test("blank", (Turn(" "),)), "was not added"),
    ],
)
def test_a_refusal_leaves_the_file_alone(write, text, test, message):
    path = write(text)
    with pytest.raises(UserError, match=message):
        append_test(path, test)
    assert path.read_text() == text
    assert not list(path.parent.glob(".*"))


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_a_link_and_the_files_mode_are_kept(write, tmp_path):
    path = write(SUITES["flush"])
    path.chmod(0o640)
    link = tmp_path / "link.yaml"
    link.symlink_to(path)
    append_test(link, NEW)
    assert len(read_suite(path).tests) == 2
    assert path.stat().st_mode & 0o777 == 0o640
