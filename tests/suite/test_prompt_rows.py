import json
import os
import threading

import pytest
from openpyxl import Workbook

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.suite.lint import lint
from rubricate.formats.suite.read import read_suite

AGREES = "Agrees with the reference answer"
TABLE = """\
id,question,criterion 1,criterion 2,expected
tea,"Tea, or ""chai""?",Picks one,Is brief,Tea
2,"Two
lines",,,
"""


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def content(suite):
    return [
        (test.id, turn.prompt, [criterion.text for criterion in turn.criteria], turn.reference)
        for test in suite.tests
        for turn in test.turns
    ]


@pytest.mark.parametrize(
    "data",
    [
        TABLE.encode(),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.replace("\n", "\r\n").encode(),
        *(TABLE.replace(",", mark).replace(f"{mark} ", ", ").encode() for mark in ";\t|"),
        f"Questions,,,,\nExported: today\n\n{TABLE}".encode(),
        f"sep=,\n{TABLE}".encode(),
        TABLE.replace("Tea\n", "Tea\n,,,,\n\n").encode(),
        TABLE.replace("id,question,criterion 1", "ID, Question ,Criterion_1").encode(),
        TABLE.replace("criterion 1,criterion 2", "criterion,criterion").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, data):
    path = tmp_path / "anything"
    path.write_bytes(data)
    suite = read_suite(path)
    assert content(suite) == [
        ("tea", 'Tea, or "chai"?', ["Picks one", "Is brief"], "Tea"),
        ("2", "Two\nlines", [], None),
    ]
    assert suite.left_out == ()


@pytest.mark.parametrize("cell", ['"- Short\n- Kind"', '"[""Short"", ""Kind""]"'])
def test_several_criteria_in_a_cell(write, cell):
    assert content(read_suite(write(f"prompt,rubric\nHi,{cell}")))[0][2] == ["Short", "Kind"]


def test_a_lone_column_keeps_its_commas(write):
    assert content(read_suite(write("Prompt\nWell, hello"))) == [
        ("test-1", "Well, hello", [], None)
    ]


def test_numbered_turns_are_asked_in_order(write):
    suite = read_suite(write("turn 2,turn 1,criteria\nSecond,First,Recalls"))
    assert content(suite) == [
        ("test-1", "First", [], None),
        ("test-1", "Second", ["Recalls"], None),
    ]


@pytest.mark.parametrize(
    "dump", [lambda rows: lines(*rows), lambda rows: json.dumps(rows, indent=2)]
)
def test_json_rows(write, dump):
    rows = [
        {"question_id": 7.0, "turns": ["One?", "Two?"], "reference": ["", 2]},
        {"instruction": "Shorten this.", "input": "A long text", "answer": 0},
    ]
    assert content(read_suite(write(dump(rows)))) == [
        ("7", "One?", [], None),
        ("7", "Two?", [AGREES], "2"),
        ("test-2", "Shorten this.\n\nA long text", [AGREES], "0"),
    ]


def test_a_healthbench_row(write):
    said = {"system": "Be calm.", "user": "I cut my thumb.", "assistant": "Is it deep?"}
    messages = [{"role": role, "content": text} for role, text in said.items()]
    row = {
        "prompt_id": "thumb",
        "prompt": [*messages, {"role": "user", "content": "No."}],
        "rubrics": [
            {"criterion": "Says to wash it", "points": 7, "tags": ["axis:accuracy"]},
            {"criterion": "Urges surgery", "points": -9, "tags": ["axis:accuracy"]},
        ],
        "example_tags": ["level:easy", "theme:first_aid"],
        "ideal_completions_data": {"ideal_completion": "Wash it."},
    }
    suite = read_suite(write(lines(row)))
    criteria = (Criterion("Says to wash it", 7, line=1), Criterion("Urges surgery", -9, line=1))
    assert suite.tests == (
        Test(
            "thumb",
            (Turn("No.", criteria, "Wash it."),),
            category="first_aid",
            system="Be calm.",
            history=(Message.of("user", "I cut my thumb."), Message.of("assistant", "Is it deep?")),
            line=1,
        ),
    )
    assert suite.left_out == (
        "a criterion's 'tags' (2 times).",
        "tags other than a row's category.",
    )


def test_unused_columns_are_listed_once_and_linted(write):
    path = write("question,prompt,criteria,notes,blank\nA,B,Kind,x,\n,C,Kind,y,")
    suite = read_suite(path)
    assert [test.turns[0].prompt for test in suite.tests] == ["B", "C"]
    assert suite.left_out == ("the column 'notes' (2 times).", "the column 'question'.")
    assert [(p.line, p.level, p.message) for p in lint(path).problems] == [
        (2, "warning", f"not carried over: {entry}") for entry in suite.left_out
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,prompt\n", "1: tests: there are none."),
        ("id,prompt\na,\n", "2: prompt: is missing."),
        ("id,prompt\na,Hi\na,Ho", "3: id: 'a' is already used on line 2."),
        ("id,prompt\na,Well, hello", "2: the row has more cells than the header."),
        ('id,prompt\na,"Hi\nb,Ho', "2: the row has a stray quote."),
        ('{"prompt": "Hi"}\n{"prompt": ', "2: the row is not valid JSON"),
        ('{"prompt": "Hi"\n{"prompt": "Ho"}', "1: the row is not valid JSON"),
        ('{"prompt": "Hi", "rubrics": [{"criterion": "a", "points": null}]}', "1: weight: should"),
    ],
)
def test_a_fault_is_named_with_its_line(write, text, message):
    path = write(text)
    with pytest.raises(UserError) as raised:
        read_suite(path)
    assert str(raised.value).startswith(f"{path}:{message}")


def test_a_table_is_run_as_it_is(run_suite, exported, write):
    ran = run_suite(path=write("prompt;criteria;owner\nSay hello;Greets;kitchen"))
    assert ran.code == 0
    assert "Not carried over: the column 'owner'." in ran.err
    assert exported()[0]["turns"][0]["criteria"][0]["text"] == "Greets"


def test_mt_bench(shared):
    suite = read_suite(shared / "data" / "formats" / "fastchat-mt-bench.jsonl")
    turns = [turn for test in suite.tests for turn in test.turns]
    assert (len(suite.tests), len(turns), sum(bool(t.reference) for t in turns)) == (80, 160, 70)
    assert (suite.tests[0].id, len({test.category for test in suite.tests})) == ("81", 8)
    assert suite.left_out == ()


@pytest.mark.parametrize(
    ("text", "line"),
    [("id,prompt\n1,\n2,b\n3,c", 4), (json.dumps([{"prompt": ""}] * 3), 1)],
    ids=["table", "list"],
)
def test_too_many_rows_are_refused_before_any_test_is_built(write, monkeypatch, text, line):
    monkeypatch.setattr("rubricate.formats.suite.prompt_rows.MAX_TESTS", 2)
    with pytest.raises(UserError, match=f":{line}: is over the limit of 2 rows"):
        read_suite(write(text))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_json_rows_are_read_from_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    text = lines({"id": "tea", "prompt": "Tea?"})
    threading.Thread(target=pipe.write_text, args=(text,), daemon=True).start()
    assert content(read_suite(pipe)) == [("tea", "Tea?", [], None)]


@pytest.mark.parametrize(
    "cell", ["['Short', 'Kind']", "['Short'\n 'Kind']", '[ ""Short"", ""Kind"" ]']
)
def test_a_list_as_python_numpy_or_spaced_json_writes_it(write, cell):
    assert content(read_suite(write(f'prompt,rubric\nHi,"{cell}"')))[0][2] == ["Short", "Kind"]


def test_messages_in_a_cell(write):
    cell = [{"role": "system", "content": "Be calm."}, {"role": "user", "content": "Hi"}]
    [test] = read_suite(write(f'messages,criteria\n"{cell}",Kind')).tests
    assert (test.system, test.turns[0].prompt) == ("Be calm.", "Hi")


@pytest.mark.parametrize(
    "text",
    [
        lines({"question": "Which?", "context": "It is hot.", "choices": ["Tea", "Ice"]}),
        "passage,question,option a,option b\nIt is hot.,Which?,Tea,Ice",
        "context,question,A,B\nIt is hot.,Which?,Tea,Ice",
    ],
)
def test_context_and_choices_reach_the_model(write, text):
    assert content(read_suite(write(text)))[0][1] == "It is hot.\n\nWhich?\n\nA. Tea\nB. Ice"


def test_an_expected_column_is_an_assertion(write):
    [test] = read_suite(write('input,__expected\nPrice?,"contains-all:""1,200"", yen"')).tests
    [turn] = test.turns
    assert (turn.reference, turn.criteria[0].check) == (None, {"contains": ["1,200", "yen"]})


def test_the_correct_answer_is_the_reference_and_makes_a_criterion(write):
    suite = read_suite(write("question,answer,Correct Answer\n2+2?,5,4"))
    assert content(suite) == [("test-1", "2+2?", [AGREES], "4")]


def test_decimal_commas_weights_and_one_category(write):
    first, second = read_suite(
        write("prompt;criterion;weight;temperature;category\nA;Rude;-1,5;0,7;Chat\nB;Kind;;;CHAT")
    ).tests
    assert (first.turns[0].criteria[0].weight, first.sampling.temperature) == (-1.5, 0.7)
    assert (first.category, second.category) == ("Chat", "Chat")


def test_weights_that_do_not_pair_with_the_criteria_are_refused(write):
    with pytest.raises(UserError, match=":2: the row has 1 weight for 2 criteria"):
        read_suite(write("prompt,criterion 1,criterion 2,weight\nHi,Kind,Rude,-2"))


def test_a_workbook_is_a_table(tmp_path):
    book = Workbook()
    for row in (["Questions"], ["id", "prompt", "criteria"], [7.0, "Hi", "Kind"]):
        book.active.append(row)
    book.save(tmp_path / "suite.xlsx")
    assert content(read_suite(tmp_path / "suite.xlsx")) == [("7", "Hi", ["Kind"], None)]


@pytest.mark.parametrize(
    ("choices", "answers", "references"),
    [
        (["Tea", "Ice"], [0, 1], ["A. Tea", "B. Ice"]),
        (["Tea", "Ice"], [1, 2], ["A. Tea", "B. Ice"]),
        (["Tea", "Ice"], [1, 1], [None, None]),
        ([1, 7], [7, 1], ["7", "1"]),
    ],
)
def test_an_answer_that_numbers_a_choice(write, choices, answers, references):
    rows = ({"question": "Which?", "choices": choices, "answer": answer} for answer in answers)
    assert [row[3] for row in content(read_suite(write(lines(*rows))))] == references


def test_a_critical_column_applies_to_the_rows_criteria(write):
    tests = read_suite(write("prompt,criterion,critical\nA,Safe,yes\nB,Kind,")).tests
    assert [test.turns[0].criteria[0].critical for test in tests] == [True, False]
