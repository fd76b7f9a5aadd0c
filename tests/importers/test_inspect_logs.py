import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from rubricate.core.errors import UserError
from rubricate.core.opinions import Source
from rubricate.core.records import Status
from tests.support.reading import read, steps

KITCHEN = Path(__file__).parent / "data" / "kitchen.eval"
"""Written with zstd by Inspect 0.3.298, against the scripted server: 3 samples, 2 epochs."""
HEADER = {"status": "success", "eval": {"task": "tea", "model": "cook"}}


def sample(score=None, **fields):
    return {
        "id": 1,
        "input": "Tea?",
        "target": "Yes",
        "output": {"choices": [{"message": {"role": "assistant", "content": "Yes"}}]},
        "scores": {"match": score or {"value": "C"}},
    } | fields


def read_archive(path):
    return read(path.read_bytes(), path.name)


def results(*samples):
    return read(HEADER | {"samples": list(samples)}, "log.json").results


@pytest.fixture
def archive(tmp_path):
    def pack(members):
        with ZipFile(tmp_path / "log.eval", "w", ZIP_DEFLATED) as zipped:
            for name, content in members.items():
                zipped.writestr(name, content if isinstance(content, str) else json.dumps(content))
        return tmp_path / "log.eval"

    return pack


def test_an_archive_from_current_inspect():
    found = read_archive(KITCHEN)
    assert (found.title, found.notes) == ("kitchen", [])
    assert [result.test for result in found.results[::2]] == [r.test for r in found.results[1::2]]
    boil, dozen, toast = found.results[::2]
    assert (dozen.model, dozen.test.system) == ("openai-api/local/cook", "Be brief.")
    assert (dozen.answers[0].text, dozen.answers[0].thinking) == (
        "There are 12.",
        "A dozen is twelve.",
    )
    assert [label.source for label in dozen.labels] == [Source.CHECK, Source.JUDGE]
    assert [[label.met for label in result.labels] for result in (boil, dozen, toast)] == [
        [False, None],
        [True, True],
        [True, None],
    ]
    assert boil.answers[0].status is Status.CUT_OFF
    assert boil.test.turns[0].criteria[0].text == 'Includes "100" or "212" (scorer includes)'


@pytest.mark.parametrize(
    ("score", "met"),
    [
        *(({"value": value}, True) for value in ("C", 1, 1.0, True)),
        *(({"value": value}, False) for value in ("I", "N", 0, 0.0, False)),
        *(({"value": value}, None) for value in ("P", 0.5, 7, float("nan"), [1], None)),
        ({"value": "I", "explanation": "Grade not found in model output: Hm"}, None),
        ({"value": 0, "reason": "grader_failed"}, None),
    ],
)
def test_only_a_pass_or_a_fail_is_a_verdict(score, met):
    [label] = results(sample(score))[0].labels
    assert label.met is met


@pytest.mark.parametrize("other", [4, "2", -1])
def test_a_scorer_with_a_value_outside_0_to_1_gives_no_verdicts(other):
    found = read(HEADER | {"samples": [sample({"value": 1}), sample({"value": other}, id=2)]})
    assert [label.met for result in found.results for label in result.labels] == [None, None]
    assert found.notes == ["The scorer 'match' has values outside 0–1, so it gives no verdicts."]


@pytest.mark.parametrize("source", [{"source": "generate"}, {}])
def test_tool_calls_are_kept(source):
    call = {"id": "c1", "function": "kettle", "arguments": {"on": True}, "type": "function"}
    messages = [
        {"role": "user", "content": "Tea?"},
        {"role": "assistant", "content": "", "tool_calls": [call]} | source,
        {"role": "tool", "content": "", "tool_call_id": "c1", "error": {"message": "Empty"}},
        {"role": "assistant", "content": "Yes"} | source,
    ]
    [result] = results(sample(messages=messages))
    assert steps(result) == [
        ("tool_call", 'kettle {"on":true}'),
        ("tool_result", "Empty"),
        ("text", "Yes"),
    ]
    assert result.answers[0].steps[1].failed


def test_each_named_value_is_a_criterion():
    [result] = results(sample({"value": {"kind": 1, "brief": 0}}))
    assert [label.met for label in result.labels] == [True, False]
    assert result.test.turns[0].criteria[1].text == (
        'Passes the scorer match: brief, with the target "Yes"'
    )


def test_an_edited_score_is_its_editors():
    history = [{"value": "I"}, {"value": "C", "provenance": {"author": "reviewer"}}]
    [label] = results(sample({"value": "C", "history": history}))[0].labels
    assert (label.source, label.author, label.met) == (Source.PERSON, "reviewer", True)


def test_a_sample_that_failed_has_the_same_test_and_no_verdict():
    failure = {"output": {"choices": []}, "scores": {}, "error": {"message": "Timed out"}}
    passed, failed, other = results(sample(epoch=2, **failure), sample(), sample(id=2, **failure))
    assert passed.test == failed.test
    assert other.test.turns == passed.test.turns
    assert (failed.answers[0].status, failed.answers[0].error) == (Status.ERROR, "Timed out")
    assert not failed.labels


def test_attachments_are_put_back():
    asked = [{"role": "user", "content": [{"type": "text", "text": "attachment://a1"}]}]
    [result] = results(sample(messages=asked, attachments={"a1": "A long question"}))
    assert result.test.turns[0].prompt == "A long question"


def test_an_unfinished_archive_gives_what_it_has(archive):
    start = {"eval": HEADER["eval"]}
    found = read_archive(
        archive({"_journal/start.json": start, "samples/1_epoch_1.json": sample()})
    )
    assert len(found.results) == 1
    assert found.notes == [
        "Not carried over: any samples that were not run: the log's status is started."
    ]


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"sheet.xml": ""}, "is a zip archive. Unpack it"),
        ({"header.json": "{"}, "header.json: is not valid JSON"),
        ({"header.json": HEADER}, "holds no samples"),
        ({"header.json": HEADER, "samples/1_epoch_1.json": {"id": 1}}, "1.json: input: is missing"),
        ({"header.json": HEADER, "samples/1_epoch_1.json": sample(input=[3])}, "sample 1 has no"),
        ({"header.json": " " * 1001}, "header.json: unpacks to over the limit"),
    ],
)
def test_a_fault_is_named_with_its_place(archive, monkeypatch, members, message):
    monkeypatch.setattr("rubricate.formats.importers.archive.MAX_MEMBER_BYTES", 1000)
    with pytest.raises(UserError, match=message):
        read_archive(archive(members))


def test_damage_is_refused_or_changes_nothing(tmp_path):
    whole, path = KITCHEN.read_bytes(), tmp_path / "damaged.eval"
    expected = [result.labels for result in read_archive(KITCHEN).results]
    refusals = 0
    for start in range(0, len(whole), 101):
        path.write_bytes(whole[:start] + b"\xff" * 4 + whole[start + 4 :])
        try:
            assert all(result.labels in expected for result in read_archive(path).results)
        except UserError:
            refusals += 1
    assert refusals


def test_real_logs_agree_in_both_forms(shared):
    path = shared / "data" / "formats" / "inspect_log_formats.json"
    data = json.loads(path.read_bytes())
    [plain], [zipped] = read(data, "log").results, read_archive(path.with_suffix(".eval")).results
    assert (plain.test, plain.labels) == (zipped.test, zipped.labels)
    assert (plain.answers[0].text, [label.met for label in plain.labels]) == ("No", [False])


def test_a_samples_image_stays_in_its_prompt():
    image = {"type": "image", "image": "data:image/png;base64,iVBORw0KGgo="}
    asked = [{"role": "user", "content": [{"type": "text", "text": "Tea?"}, image]}]
    [turn] = results(sample(input=asked))[0].test.turns
    assert (turn.prompt, [each.name for each in turn.images]) == ("Tea?", ["image/png"])
