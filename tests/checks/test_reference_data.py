"""Derivation on criteria that other people wrote."""

import json
from collections import Counter

import yaml

from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for

PLAIN = (
    "The tide came in. Gulls circled the pier. The boats rose slowly. Nobody saw it. Night fell."
)


def test_the_mechanical_criteria_of_the_original_suite_are_decided(shared):
    suite = yaml.safe_load((shared / "brief" / "general-suite.yaml").read_text(encoding="utf-8"))
    checks = [
        (test["id"], check)
        for category in suite["test_categories"]
        for test in category["tests"]
        for turn in test.get("turns", [test])
        for text in turn["evaluation_criteria"]
        if (check := check_for(Criterion(text), turn["prompt"]))
    ]
    one_sided = [
        check for _, check in checks if "the judge's" in check.description or check.runs_code
    ]
    assert [check.run(PLAIN).met for check in one_sided] == [False, False]
    assert all(check.run(PLAIN).met is not None for _, check in checks)
    kinds = Counter(name.partition("_")[0] for name, check in checks if check not in one_sided)
    assert kinds == {"instr": 19, "code": 1, "creative": 4, "multiturn": 3}


def test_the_verdicts_on_infobench_are_those_that_were_read(shared):
    """If these numbers move, read the checks that changed before changing them here."""
    path = shared / "data" / "labelled" / "infobench-half.jsonl"
    with path.open(encoding="utf-8") as lines:
        verdicts = Counter(
            check.run(row["response"]).met
            for row in map(json.loads, lines)
            for criterion in row["criteria"]
            if (check := check_for(Criterion(criterion["text"]), row["prompt"]))
        )
    assert verdicts == {False: 2, None: 2}
