import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rubricate.core.messages import Text
from rubricate.grading.backslashes import doubled_as_in
from rubricate.grading.evidence import find_evidence
from rubricate.grading.judge_reply import read_reply
from rubricate.grading.loose_json import find_object

PLAIN = [
    r"\frac{3}{4} \times \beta",
    r"$x \neq 0$, so $\rho = \nabla f$",
    r"\underline{u} \to \left(\theta\right)",
    r"\boxed{7 \text{ kg}} with $\nu = \tan x$",
    r"\begin{aligned} a \ne b",
    r"Save it in C:\Users\tom\new\reports",
    r"Open D:\temp\notes.txt now",
    r"C:\Program Files\tools",
    r"Match \bcat\b only",
    "First \\frac{1}{3}.\nThen\t\\times 2.\nnext",
]
ONLY_BY_THE_SOURCE = [
    r"\tan(2y)",
    r"Go to C:\temp and wait",
    r"cd src\routes\new",
    r"printf('done\n');",
    "sep = '\\t'\n\tfor row in rows:\nu = 2\\nu",
]
REAL = [
    "x = 1\nu = 2\ne = 3",
    "if ok {\n\text := 1\n\top()\n\tan = 2\n}",
    "Plan C:\nrest\nthen go",
    "One.\r\nother\nequal\notherwise",
    "See this \ne.g. that",
]


def single(text):
    """JSON as a careless model writes it, with its line breaks escaped but not its backslashes."""
    return json.dumps({"quote": text}).replace("\\\\", "\\")


@pytest.mark.parametrize("text", PLAIN + REAL)
@pytest.mark.parametrize("prose", ["", "Here it is: "])
def test_latex_and_paths_are_told_from_real_escapes(text, prose):
    assert find_object(prose + single(text), "quote") == {"quote": text}


@pytest.mark.parametrize("text", [*PLAIN, *ONLY_BY_THE_SOURCE, *REAL, "page\fbreak \times"])
def test_what_the_judge_was_shown_settles_the_rest(text):
    reply = doubled_as_in(f"<answer>\nWell. {text} So.\n</answer>", single(text))
    assert find_object(reply, "quote") == {"quote": text}


@pytest.mark.parametrize("text", PLAIN + ONLY_BY_THE_SOURCE + REAL)
def test_json_that_was_written_properly_stays(text):
    reply = json.dumps({"quote": text})
    assert find_object(reply, "quote") == {"quote": text}
    assert find_object(doubled_as_in(text, reply), "quote") == {"quote": text}


@given(st.text('\\\n\t"ntuC:. $', max_size=30))
def test_settling_never_breaks_valid_json(text):
    assert "quote" in json.loads(doubled_as_in(text, json.dumps({"quote": text})))


def test_a_judges_quote_of_a_formula_is_found_whole():
    answer = r"A third is \frac{1}{3} \times 1, exactly."
    reply = r'{"verdicts": {"1": {"evidence": "\frac{1}{3} \times 1", "verdict": "MET"}}}'
    (found,) = find_evidence([Text(answer)], read_reply(reply, 1).verdicts[1].evidence)
    assert answer[found.start : found.end] == r"\frac{1}{3} \times 1"
