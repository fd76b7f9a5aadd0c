"""The check that runs an answer's code, in the real sandbox."""

import shutil

import pytest

from rubricate.core.suite import Criterion
from rubricate.grading.checks import Submission, check_for, parse_check
from rubricate.host.sandbox import Sandbox

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

RIGHT = "def double(n):\n    return 2 * n\n"
WRONG = "def double(n):\n    return n\n"
TEST = "assert double(4) == 8"
OWN_TESTS = (
    "import unittest\nclass Own(unittest.TestCase):\n"
    "    def test(self):\n        assert double(1) == 2\n"
)


def answer(*blocks):
    text = "Like so:\n\n" + "\n\nAnd:\n\n".join(f"```python\n{block}\n```" for block in blocks)
    return Submission(text, execute=Sandbox().execute)


@pytest.mark.parametrize(
    ("runs", "blocks", "met"),
    [
        ("true", [RIGHT, "print(double(2))"], True),
        (True, ["print(missing)"], False),
        (True, ["def f(:"], False),
        (True, ["exit()"], True),
        (True, ["import sys\nsys.exit(3)"], False),
        (True, ["if __name__ == '__main__':\n    1 / 0"], False),
        (True, ["import threading\nthreading.Thread(target=lambda: 1 / 0).start()"], False),
        (True, [WRONG + OWN_TESTS + "unittest.main()"], False),
        (True, ["from math import cube_it"], False),
        (True, ["import no_such_package"], None),
        (True, ["try:\n    input()\nexcept BaseException:\n    pass"], None),
        (True, ["import sys\nint(sys.stdin.read())"], None),
        (True, [RIGHT, "double(None)"], False),
        (True, [RIGHT, "double(your_number)"], None),
        (True, ["print(totl)", "total = 1\nprint(total)"], None),
        (True, [RIGHT, "    return 2 * n"], True),
        (True, [RIGHT, ">>> double(1)\n2"], None),
        (True, ["import multiprocessing as m\n" + RIGHT + "m.Pool(2).map(double, [1])"], True),
        (TEST, [RIGHT], True),
        (TEST, [WRONG], False),
        (TEST, [WRONG, RIGHT], True),
        (TEST, [RIGHT + "if __name__ == '__main__':\n    input()"], True),
        (TEST, [RIGHT + OWN_TESTS + "unittest.main()"], True),
        (TEST, [RIGHT, "import no_such_runner"], True),
        (TEST, [WRONG, "import no_such_runner"], False),
        (TEST, ["import no_such_package\n" + RIGHT, "x = 1"], None),
        (TEST, [WRONG + "raise SystemExit(0)"], False),
        (TEST, [WRONG + "import os\nos._exit(0)"], False),
        (TEST, ["def double(n):\n    exit(0)"], False),
        (OWN_TESTS + "if __name__ == '__main__':\n    unittest.main()", [RIGHT], True),
        (OWN_TESTS + "if __name__ == '__main__':\n    unittest.main()", [WRONG], False),
    ],
)
def test_verdicts(runs, blocks, met):
    assert parse_check({"runs": runs}).run(answer(*blocks)).met is met


def test_the_traceback_shows_the_answers_own_lines():
    outcome = parse_check({"runs": True}).run(answer("print('so far')\nprint(totl)"))
    assert outcome.detail == "failed: NameError: name 'totl' is not defined"
    assert outcome.output.splitlines()[:4] == [
        "so far",
        "Traceback (most recent call last):",
        '  File "<answer>", line 2, in <module>',
        "    print(totl)",
    ]


def test_code_that_was_not_run_abstains():
    assert parse_check({"runs": True}).run(answer("1 / 0").text).met is None


def test_wording_forgives_a_file_that_only_the_user_has():
    check = check_for(Criterion("The code is runnable"), "Sum my sales in Python.")
    assert check.run(answer("open('sales.csv')")).met is None
    assert check.run(answer("print(sales)")).met is False
    assert parse_check({"runs": True}).run(answer("open('sales.csv')")).met is False
