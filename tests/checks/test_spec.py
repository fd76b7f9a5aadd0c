import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for, parse_check
from rubricate.grading.checks.spec import CheckSpec

MANUAL = Path(__file__).parents[2] / "docs" / "checks.md"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"wrods": "3"}, "unknown check kind 'wrods'. Did you mean 'words'?"),
        ({"words": "3", "sentense": "1"}, "option 'sentense'. Did you mean 'sentence'?"),
        ({"not": {"regx": "a"}}, "Did you mean 'regex'?"),
        ({}, "a check needs a kind"),
        ({"sentence": "2"}, "a check needs a kind"),
        ("words", "a check is a mapping"),
        ({"words": "3", "lines": "1"}, "list them under 'all'"),
        ({"lines": "3", "sentence": "1"}, "'sentence' is not an option of 'lines'"),
        ({"words": "many"}, "bad 'words'"),
        ({"words": "-1"}, "bad 'words'"),
        ({"words": {"max": "few"}}, "bad 'words.max'"),
        ({"words": {"most": "3"}}, "takes 'min' and 'max', not 'most'"),
        ({"words": {}}, "a range needs"),
        ({"words": {"min": "5", "max": "2"}}, "'min' (5) is above 'max' (2)"),
        ({"words": "3", "sentence": "0"}, "bad 'sentence'"),
        ({"has": " "}, "bad 'has'"),
        ({"has": []}, "bad 'has'"),
        ({"acrostic": "?!"}, "needs letters"),
        ({"number": "nan"}, "bad 'number'"),
        ({"number": "1", "tolerance": "-1"}, "bad 'tolerance'"),
        ({"valid": "yaml"}, "'json' or 'python'"),
        ({"valid": "python", "fenced": "true"}, "'fenced' is not an option"),
        ({"regex": "(a"}, "bad regex: missing )"),
        ({"regex": "(a{9999}){9999}"}, "bad regex: it repeats"),
        ({"all": []}, "bad 'all'"),
    ],
)
def test_a_bad_check_is_explained_in_a_line(spec, message):
    with pytest.raises(ValueError, match=re.escape(message)) as raised:
        parse_check(spec)
    assert "\n" not in str(raised.value)


def test_a_written_check_wins_over_the_wording():
    check = check_for(Criterion("Exactly 3 lines", check={"words": "2"}), "")
    assert check.description == "exactly 2 words"


def test_the_schema_and_the_manual_explain_every_key():
    manual = MANUAL.read_text(encoding="utf-8")
    for key, schema in CheckSpec.model_json_schema()["$defs"]["CheckSpec"]["properties"].items():
        assert schema["description"]
        assert re.search(f"`{key}[`:]|, `{key}", manual), key


def test_the_examples_in_the_manual_are_valid():
    examples = re.findall(r"^ *check: (.+)", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
    assert examples
    assert all(parse_check(yaml.safe_load(example)).description for example in examples)


def test_a_criterion_with_no_check_loads_nothing_heavy():
    program = (
        "import sys; from rubricate.grading import checks;"
        "checks.check_for(checks.Criterion('Is polite'), '');"
        "print({'pydantic', 'regex'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
