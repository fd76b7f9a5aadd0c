"""Wordings and answers with known verdicts. They are model-written and model-labelled.

In `cases.jsonl`, `right` is the right verdict, and null means that a check must abstain.
`may_abstain` marks the cases that are left to the judge. A case has a `criterion` or a `check`.
"""

import json
from pathlib import Path

import pytest

from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for, parse_check


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def verdict(case):
    if "check" in case:
        return parse_check(case["check"]).decide(case["answer"]).met
    check = check_for(Criterion(case["criterion"]), case.get("prompt", ""))
    return check and check.decide(case["answer"]).met


@pytest.mark.parametrize(
    "case",
    read(Path(__file__).with_name("cases.jsonl")),
    ids=lambda case: case.get("criterion", case["answer"]),
)
def test_a_known_verdict(case):
    assert verdict(case) in {case["right"], None if case.get("may_abstain") else case["right"]}


def test_no_known_fault_is_decided_wrongly(shared):
    faults = shared / "faults"
    cases = read(faults / "checks-wrong.jsonl") + read(faults / "checks-missed.jsonl")
    differing = [case for case in cases if verdict(case) not in {case["right"], None}]
    # That case's label sets the sign-off aside, and a limit counts it.
    assert [(case["kind"], verdict(case)) for case in differing] == [
        ("wrong: unlisted sign-off", False)
    ]


@pytest.mark.parametrize(
    ("number", "answer", "met"),
    [
        (4, "It is 3/4.", None),
        (3, r"It is \dfrac{3}{4}", None),
        (2, "About 2½ cups", None),
        (6, "It is 2^6", None),
        (5, "It is 5 × 10⁸", None),
        (3, "Some 3 million", None),
        (40, "Some $40k", None),
        (5, "Es sind 2,5", None),
        (500, "Il y a 12 500", None),
        (8, "It is minus 8", None),
        (8, "It is 8 degrees below zero", None),
        (3, "答案是3万", None),
        ("0.4", "It is 40%", None),
        (2, "1. Add them\n2. Round up", None),
        (2, "It gives off 9 g of CO2", None),
        (9, "It gives off 9 g of CO2", True),
        (12, "The area is 12 m^2.", True),
        (12, "The area is 12 m².", True),
        (12, "It is 12 [3].", True),
        (12, "It is 12, as in step 4.", True),
        (12, r"So $x = \boxed{12}$.", True),
        (12, "**12**", True),
        (-12, "It is −12 °C.", True),
        (12, "共有12个。", True),
        (12, "12 was a guess. It is 14.", False),
        (12, "12 was a guess. It is six.", None),
    ],
)
def test_a_digit_may_be_part_of_a_value_or_none(number, answer, met):
    assert parse_check({"number": number, "last": True}).decide(answer).met is met


SCHEMA = {"type": "object", "properties": {"id": {"type": "string", "pattern": "^a"}}}


@pytest.mark.parametrize(
    ("spec", "answer", "met"),
    [
        ({"json_schema": SCHEMA}, '{"id": "ab"}', True),
        ({"json_schema": SCHEMA}, '```json\n{"id": "b"}\n```', False),
        ({"json_schema": SCHEMA}, 'It is {"id": 1}.', False),
        ({"json_schema": SCHEMA}, "No idea.", False),
        ({"json_schema": {"$ref": "urn:example:other"}}, "{}", None),
        ({"json_keys": ["id", "at"]}, '[{"id": 1, "at": 2}]', True),
        ({"json_keys": ["id", "at"]}, '{"id": 1}', False),
        ({"case": "upper", "line": 1}, "STOP NOW\nAnd Think", True),
        ({"sentences": 1, "item": "every"}, "- It rose.\n- It fell. It rose.", False),
        ({"emoji": 2}, "Off to 🇳🇴 with 👩🏽‍🚀", True),
        ({"code_blocks": 0}, "```\nx\n```", False),
    ],
)
def test_written_checks_of_shape(spec, answer, met):
    assert parse_check(spec).decide(answer).met is met


def test_a_schema_in_a_suite_keeps_its_numbers_and_booleans(run_suite, suite, server, criteria):
    suite.write_text(
        "tests:\n- id: a\n  prompt: Count.\n  criteria:\n  - text: Fits\n    check:\n"
        "      json_schema: {additionalProperties: false, properties: {n: {maximum: 3}}}\n"
    )
    server.respond = lambda _: '{"n": 4}'
    run_suite(judges=())
    assert criteria()[0]["check"]["detail"] == "at $.n: 4 is greater than the maximum of 3"
