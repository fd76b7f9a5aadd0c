import json
from zipfile import ZipFile

import pytest

from rubricate.core.errors import UserError
from rubricate.core.suite import Test, Turn
from rubricate.formats.suite.append import append_test
from rubricate.formats.suite.read import SuiteFormat, read_suite, recognise

ASKED = {"role": "user", "content": "Hi"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tests:\n- prompt: |\n    id,prompt\n    1,Hi", SuiteFormat.NATIVE),
        ("prompts: &shared Hi\ntests:\n- prompt: *shared", SuiteFormat.NATIVE),
        ('{"tests": [{"prompt": "Hi"}]}', SuiteFormat.NATIVE),
        ("{name: Mine, tests: [{prompt: Hi}]}", SuiteFormat.NATIVE),
        ('id,prompt\n1,"Explain:\ntests:\n- a"', SuiteFormat.TABLE),
        ('{"prompt": "Hi", "tests": ["assert f()"]}', SuiteFormat.JSON_ROWS),
        (json.dumps({"messages": [ASKED]}), SuiteFormat.JSON_ROWS),
        ("tests:\n- vars:\n    prompt: Hi", SuiteFormat.PROMPTFOO),
        ('{"prompts": ["Hi"]}', SuiteFormat.PROMPTFOO),
    ],
)
def test_the_content_decides(text, expected):
    assert recognise(text) is expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("city,size\nOslo,3", "found text that starts 'city,size'. A suite is .* CSV"),
        ('[{"city": "Oslo"}]', "found JSON with the keys city. A suite is"),
        (json.dumps({"messages": [ASKED, {"role": "assistant"}]}), "`rubricate score`"),
        ('{"format": 1, "session": {}, "results": []}', "`rubricate import`"),
        ('{"custom_id": "a", "response": {}}', "is the output of a batch job"),
        ("PAR1\x15", "is a Parquet file"),
        ('{"eval": {"task": "tea"}}', "an Inspect log.*`rubricate import`"),
    ],
)
def test_anything_else_is_named(write, text, message):
    with pytest.raises(UserError, match=message):
        read_suite(write(text))


def test_an_archive_is_named(tmp_path):
    ZipFile(tmp_path / "log", "w").close()
    with pytest.raises(UserError, match="is a zip archive"):
        read_suite(tmp_path / "log")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("sharegpt_fastchat_first10.json", "score"),
        ("sft-label-pangu.jsonl", "score"),
        ("nemo-gym-patch-choice.messages.jsonl", "score"),
        ("promptfoo_results_v3_sample_export.json", "import"),
        ("inspect_log_formats.json", "import"),
        ("inspect_log_formats.eval", "import"),
    ],
)
def test_real_files_are_sent_to_their_command(shared, name, command):
    with pytest.raises(UserError, match=f"`rubricate {command}`"):
        read_suite(shared / "data" / "formats" / name)


@pytest.mark.parametrize("text", ["prompt\nHi\n", '{"prompt": "Hi"}\n', "prompts: [Hi]\n"])
def test_only_a_rubricate_suite_is_added_to(write, text):
    path = write(text)
    with pytest.raises(UserError, match="only to Rubricate's own YAML"):
        append_test(path, Test("new", (Turn("Ho"),)))
    assert path.read_text() == text


def test_a_mass_of_tiny_values_is_refused_before_it_is_parsed(write):
    with pytest.raises(UserError, match="3,000,000 commas"):
        read_suite(write("tests: [" + "a," * 3_000_001))
