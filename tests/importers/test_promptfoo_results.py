import json

import pytest

from rubricate.core.errors import UserError
from rubricate.core.opinions import Source
from rubricate.core.records import Status
from rubricate.formats.importers.contract import ImportedVerdict
from rubricate.formats.importers.errors import UnknownFormat
from tests.support.reading import read, steps

CONTAINS = {"type": "contains", "value": "{{drink}}"}
RUBRIC = {"type": "llm-rubric", "value": "Is polite", "provider": "grader"}


def graded(assertion, passed, reason="Because.", **more):
    return {"assertion": assertion, "pass": passed, "reason": reason, **more}


def row(*components, **fields):
    return {
        "provider": {"id": "cook", "label": ""},
        "prompt": {"raw": "Offer tea", "label": "Offer {{drink}}"},
        "vars": {"drink": "tea"},
        "testCase": {"assert": [CONTAINS, RUBRIC]},
        "response": {"output": "Coffee?"},
        "gradingResult": {"componentResults": components} if components else None,
    } | fields


def imported(*rows):
    return read({"results": {"version": 3, "results": list(rows)}}, "run.json")


def wordings(result):
    return [criterion.text for criterion in result.test.turns[0].criteria]


def test_a_failed_assertion_is_a_verdict_and_a_failed_call_is_not():
    answered, failed = imported(
        row(graded(CONTAINS, False), graded(RUBRIC, True), error="No tea", failureReason=1),
        row(provider={"id": "baker"}, response={"error": "429"}, failureReason=2),
    ).results
    assert answered.test == failed.test
    assert wordings(answered) == ['Contains "tea"', "Is polite"]
    assert answered.answers[0].status is Status.COMPLETE
    assert answered.labels == [
        ImportedVerdict(0, 0, Source.CHECK, "promptfoo", False, "Because."),
        ImportedVerdict(0, 1, Source.JUDGE, "grader", True, "Because."),
    ]
    assert (failed.answers[0].status, failed.answers[0].error) == (Status.ERROR, "429")
    assert not failed.labels


def test_a_test_that_no_model_answered_keeps_its_criteria():
    [result] = imported(row(response=None, error="Refused")).results
    assert wordings(result) == ['Contains "tea"', "Is polite"]


@pytest.mark.parametrize(
    "component",
    [
        graded(RUBRIC, False, metadata={"graderError": True}),
        graded(RUBRIC, False, "Could not extract JSON from llm-rubric response"),
        graded(RUBRIC, False, "API error: 500"),
        graded(RUBRIC | {"weight": 0}, True),
    ],
)
def test_what_the_grader_did_not_decide_has_no_verdict(component):
    [label] = imported(row(component)).results[0].labels
    assert label.met is None
    assert label.reason


def test_what_no_reader_can_judge_counts_only_where_it_failed():
    kinds = ["python", "javascript", "similar", "levenshtein"]
    components = (graded({"type": kind, "value": "Tea"}, kind != "javascript") for kind in kinds)
    found = imported(row(*components))
    [result] = found.results
    assert found.notes[0].startswith("Not carried over: the assertion 'python'")
    assert wordings(result) == [f"Passes promptfoo's '{kind}' assertion: Tea" for kind in kinds[1:]]
    assert [(label.source, label.met) for label in result.labels] == [
        (Source.CHECK, False),
        (Source.JUDGE, True),
        (Source.CHECK, True),
    ]


def test_assertions_that_are_worded_alike_stay_apart():
    named = RUBRIC | {"metric": "manners"}
    [result] = imported(
        row(graded(RUBRIC, False), graded(RUBRIC, True), graded(named, True))
    ).results
    assert wordings(result) == ["Is polite", "Is polite (assertion 2)", "Is polite (manners)"]
    assert [label.met for label in result.labels] == [False, True, True]


def test_rival_prompts_are_candidates_on_one_test(cli, exported, tmp_path):
    rows = [
        row(graded(RUBRIC, index == 0), promptIdx=index, prompt={"raw": raw, "label": label})
        for index, (raw, label) in enumerate([("Please, tea", "soft"), ("Tea!", "{{drink}}!")])
    ]
    (path := tmp_path / "run.json").write_text(json.dumps({"results": {"results": rows}}))
    cli("import", path)
    assert [(r["test"], r["model"], r["turns"][0]["prompt"], r["score"]) for r in exported()] == [
        ("test-1", "soft on cook", "Please, tea", 5),
        ("test-1", "prompt 2 on cook", "Tea!", 0),
    ]
    export, other = cli("export").out, tmp_path / "other.db"
    cli("import", "-", "--db", other, stdin=export)
    assert cli("export", "--db", other).out == export


def test_tool_calls_as_the_output_are_steps():
    call = {"type": "function", "function": {"name": "pour", "arguments": "{}"}}
    [result] = imported(row(response={"output": [call]})).results
    assert steps(result) == [("tool_call", "pour {}")]


def test_repeats_share_a_name_and_a_provider_listed_twice_does_not():
    results = imported(row(), row(promptIdx=1), row(testIdx=1)).results
    assert [result.model for result in results] == ["cook", "cook (2)", "cook"]
    assert len({result.test.id for result in results}) == 1


def test_a_chat_prompt_and_an_answer_that_thinks_and_is_cut_off():
    chat = [{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Tea?"}]
    response = {"output": "<think>Hm</think>Ye\ud800", "finishReason": "length"}
    [result] = imported(row(prompt={"raw": json.dumps(chat)}, response=response)).results
    [answer] = result.answers
    assert (result.test.system, result.test.turns[0].prompt) == ("Be kind.", "Tea?")
    assert (answer.status, answer.text, answer.thinking) == (Status.CUT_OFF, "Ye�", "Hm")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "run.json: holds no results."),
        ([row(), 3], "run.json: results.results[1]: should be an object."),
        ([row(prompt={})], "run.json: results.results[0].prompt.raw: is missing."),
    ],
)
def test_a_fault_is_named_with_its_place(rows, message):
    with pytest.raises(UserError) as raised:
        imported(*rows)
    assert str(raised.value) == message


@pytest.mark.parametrize("data", [None, [], {"format": 1, "results": []}, {"eval": {}}])
def test_other_json_is_not_claimed(data):
    with pytest.raises(UnknownFormat):
        read(data)


def test_a_real_export(shared):
    path = shared / "data" / "formats" / "promptfoo_results_v3_sample_export.json"
    data = json.loads(path.read_bytes())
    results = read(data, path.name).results
    assert [len(result.labels) for result in results] == [2, 2, 1, 1]
    assert results[0].test == results[1].test != results[2].test == results[3].test
    assert {result.answers[0].status for result in results} == {Status.COMPLETE}
    assert (results[0].model, results[0].answers[0].usage.seconds) == ("openai:gpt-5", 6.197)
