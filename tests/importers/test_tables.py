import csv
import io
import json

import pytest
from openpyxl import Workbook

from rubricate.core.claims import Preference
from rubricate.core.errors import UserError
from rubricate.core.records import Status
from tests.support.reading import lines, read, steps

HEADER = ["Question", "Model Answer", "Pass?", "Notes", "Shop"]
ROWS = [
    ["Tea, or chai?", 'Say "tea".\nAlways.', "PASS", "", "Zoë's"],
    ["2+2?", "5", "fail", "Off by one", "Corner"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def delimited(delimiter=",", rows=(HEADER, *ROWS)):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def verdicts(result):
    criteria = result.test.turns[-1].criteria
    return [(criteria[each.criterion].text, each.source.value, each.met) for each in result.labels]


SAVED = {
    "CSV": delimited(),
    "semicolons": delimited(";").encode("utf-8-sig"),
    "tabs": delimited("\t").encode("utf-16"),
    "a title and gaps": delimited(rows=[["Review"], [], HEADER, ROWS[0], [""] * 5, ROWS[1]]),
    "a workbook": workbook(About=[["Read me"]], Graded=[["Review"], HEADER, *ROWS]),
    "JSON": RECORDS,
    "JSON Lines": lines(*RECORDS),
    "NaN for an empty cell": lines(RECORDS[0] | {"Notes": float("nan")}, RECORDS[1]),
    "an envelope": {"version": 1, "rows": RECORDS},
    "a frame by column": {name: dict(enumerate(r[name] for r in RECORDS)) for name in HEADER},
    "a frame as lists": {name: [r[name] for r in RECORDS] for name in HEADER},
    "a split frame": {"columns": HEADER, "index": [0, 1], "data": ROWS},
}


@pytest.mark.parametrize("name", SAVED)
def test_a_graded_sheet_reads_the_same_however_it_was_saved(name):
    assert [
        (r.test.turns[0].prompt, r.answers[0].text, said.met, said.reason, r.test.columns)
        for r in read(SAVED[name]).results
        for said in r.labels
    ] == [
        ("Tea, or chai?", 'Say "tea".\nAlways.', True, None, {"Shop": "Zoë's"}),
        ("2+2?", "5", False, "Off by one", {"Shop": "Corner"}),
    ]


@pytest.mark.parametrize(
    "cells", ["yes no", "Y N", "1 0", "1.0 0.0", "TRUE FALSE", "✓ ✗", "ＯＫ ｎｏ"]
)
def test_ways_of_writing_a_verdict(cells):
    rows = "".join(f"Hi,Ho,{cell}\n" for cell in cells.split())
    assert [verdicts(r) for r in read(f"prompt,response,polite\n{rows}").results] == [
        [("polite", "person", True)],
        [("polite", "person", False)],
    ]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("score", "0.5 4"),
        ("turns", "1 4"),
        ("rating", "1 1"),
        ("trial", "0 1"),
        ("stream", "true false"),
    ],
)
def test_a_measure_a_count_or_a_setting_is_no_verdict(name, cells):
    rows = "".join(f"Hi,Ho,{cell}\n" for cell in cells.split())
    results = read(f"prompt,response,{name}\n{rows}").results
    assert [(r.labels, r.test.columns[name]) for r in results] == [([], c) for c in cells.split()]


def test_a_cell_that_is_neither_is_no_verdict_and_is_told():
    found = read("prompt,response,pass\nA,a,pass\nB,b,unsure\nC,c,\nD,d,fail")
    assert [[label.met for label in r.labels] for r in found.results] == [[True], [], [], [False]]
    assert "'unsure' under 'pass'" in found.notes[-1]


def test_yes_to_a_fault_is_the_bad_outcome():
    [result] = read("prompt,response,hallucinated\nHi,Ho,yes").results
    assert (result.test.turns[0].criteria[0].weight, result.labels[0].met) == (-1, True)


def test_a_persons_and_a_judges_columns_are_on_one_criterion():
    [result] = read("prompt,response,criterion,human,llm_judge\nHi,Ho,Greets,0,1").results
    assert verdicts(result) == [("Greets", "person", False), ("Greets", "judge", True)]


def test_notes_with_no_verdict_are_on_the_answer():
    [result] = read("prompt,response,notes,reviewer\nHi,Ho,Too curt,first").results
    assert (result.notes, result.test.columns) == ([("first", "Too curt")], {})


def test_a_ragas_row():
    row = {"user_input": "When?", "retrieved_contexts": ["At 5."], "response": "5", "reference": 5}
    [result] = read(row).results
    assert steps(result) == [("context", "At 5."), ("text", "5")]
    assert result.test.turns[0].reference == "5"


def test_beside_a_response_the_answer_is_the_reference():
    [result] = read("question,answer,prediction\n2+2?,4,<think>Hm.</think>5").results
    [answer] = result.answers
    assert (result.test.turns[0].reference, answer.text, answer.thinking) == ("4", "5", "Hm.")


def test_an_empty_response_is_a_failed_answer():
    assert read("prompt,response\nHi,").results[0].answers[0].status is Status.ERROR


@pytest.mark.parametrize(
    "content",
    [
        {"prompt": "A", "response": "a", "criteria": [{"text": "Rude", "weight": -2.5}]},
        "prompt;response;criterion;weight\nA;a;Rude;-2,5",
    ],
)
def test_a_weight_is_used(content):
    assert read(content).results[0].test.turns[0].criteria[0].weight == -2.5


def test_columns_can_be_named():
    sheet = "Kunde,Bot,gut,response\nHallo,Tag,1,200"
    with pytest.raises(UserError, match=r"columns Kunde, Bot, gut, response.*--column prompt=NAME"):
        read(sheet)
    [result] = read(sheet, columns=[("prompt", "kunde"), ("response", "Bot")]).results
    assert (result.answers[0].text, result.test.columns) == ("Tag", {"response": "200"})
    with pytest.raises(UserError, match=r"no column 'Bott' for the response. Did you mean 'Bot'"):
        read(sheet, columns=[("prompt", "Kunde"), ("response", "Bott")])


def test_every_sheet_of_a_workbook_is_read():
    results = read(workbook(May=[HEADER, ROWS[0]], June=[HEADER, ROWS[1]])).results
    assert [result.test.columns["sheet"] for result in results] == ["May", "June"]


def test_harness_samples():
    sample = {
        "doc_id": 3,
        "arguments": {"gen_args_0": {"arg_1": {"until": ["Q:"]}, "arg_0": "Q: 1+1?"}},
        "resps": [["3"]],
        "target": "2",
    }
    [result] = read(json.dumps(sample | {"exact_match": 0.0})).results
    assert (result.test.turns[0].prompt, result.answers[0].text) == ("Q: 1+1?", "3")
    assert verdicts(result) == [("Passes the metric exact_match", "check", False)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PAR1\x15\x04", "is a Parquet file. Save it as JSON Lines"),
        (b"\x1f\x8b\x08", "is packed with gzip"),
        ({"custom_id": "a", "response": {"body": {}}}, "is the output of a batch job"),
        ("tests:\n- prompt: Hi", "is a suite.*`rubricate run`"),
        ("prompt,criteria\nHi,Greets", "no response.*`rubricate run`"),
        ("prompt,response\nHi,Well, hello", "line 2: the row has more cells than the header"),
        ("prompt,response\n,Ho", "line 2: the row has no prompt"),
        (workbook(A=[HEADER])[:-300], "cut short or damaged"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_refusal_names_what_the_file_is(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        '{"prompt": [' + "{}," * 80_000 + "{}]}",
        '{\n "prompt": [' + "{}," * 80_000 + "{}]\n}",
        "prompt,response\nHi,Ho\n" + "," * 150_000,
    ],
    ids=["line", "document", "CSV"],
)
def test_a_row_past_the_limit_is_refused(monkeypatch, content):
    monkeypatch.setattr("rubricate.core.rows.MAX_ROW_MARKS", 70_000)
    with pytest.raises(UserError, match="over the limit of 70,000 commas and brackets"):
        read(content)


def test_a_row_for_each_grader_is_one_answer_and_a_graders_second_row_is_a_repeat():
    rows = ["Hi,Ho,al,no", "Bye,Ciao,al,yes", "Hi,Ho,bo,yes", "Hi,Ho,al,yes"]
    results = read("\n".join(["question,response,rater,pass", *rows])).results
    assert sorted([(label.author, label.met) for label in each.labels] for each in results) == [
        [("al", False), ("bo", True)],
        [("al", True)],
        [("al", True)],
    ]


def test_columns_that_track_the_labelling_are_no_verdicts():
    [result] = read("question,response,success,Labeled,needs_review\nHi,Ho,true,yes,no").results
    assert (result.labels, len(result.test.columns)) == ([], 3)


def test_a_workbook_is_read_as_its_sheet_shows_it():
    book = Workbook()
    sheet = book.active
    for row in (["question", "response", "reference", "model"], ["VAT?", "7%", 0.075, "alpha"]):
        sheet.append(row)
    sheet.append(["Code?", "0042", 42])
    sheet.merge_cells("D2:D3")
    sheet["C2"].number_format, sheet["C3"].number_format = "0.0%", "0000"
    book.save(saved := io.BytesIO())
    found = [(r.model, r.test.turns[0].reference) for r in read(saved.getvalue()).results]
    assert found == [("alpha", "7.5%"), ("alpha", "0042")]


def test_a_rows_time_is_kept_and_an_ambiguous_one_is_named():
    found = read("question,response,Created At\nHi,Ho,2026-03-01 12:00+02:00\nBye,Ciao,01/03/2026")
    assert [result.logged_at for result in found.results] == ["2026-03-01T10:00:00+00:00", None]
    assert found.notes[-1].startswith("Not carried over: a time under 'Created At'")


def test_a_weight_may_be_a_percentage():
    [result] = read("question,response,criterion,weight\nHi,Ho,Is kind,-12.5%").results
    assert result.test.turns[0].criteria[0].weight == -0.125


def test_a_header_that_is_merged_over_two_rows_is_no_answer():
    book = Workbook()
    for row in (["question", "response", "grade"], [None, None, "tone"], ["Hi", "Ho", "yes"]):
        book.active.append(row)
    for cells in ("A1:A2", "B1:B2"):
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    with pytest.raises(UserError, match="line 2: the row is a second line of the header"):
        read(saved.getvalue())


def test_a_rows_criterion_means_what_it_would_in_a_suite():
    written = {"text": "CRITERION 1: Jokes (optional)", "min_rate": 0.9}
    [result] = read({"prompt": "Hi", "response": "Hello", "criteria": [written]}).results
    [made] = result.test.turns[0].criteria
    assert (made.text, made.optional, made.min_rate) == ("Jokes (optional)", True, 0.9)


@pytest.mark.parametrize(
    ("numbers", "references"),
    [((0, 1), ["A. x", "B. y"]), ((1, 3), ["A. x", "C. z"]), ((1, 2), ["1", "2"])],
)
def test_a_reference_that_numbers_a_choice_is_spelt_out_if_that_is_certain(numbers, references):
    rows = [["Which?", '["x", "y", "z"]', number, "A"] for number in numbers]
    found = read(delimited(rows=[["question", "choices", "answer", "response"], *rows]))
    assert [result.test.turns[0].reference for result in found.results] == references
    assert any("from 0 or from 1" in note for note in found.notes) == (numbers == (1, 2))


def test_an_answers_code_keeps_its_indentation():
    code = "    total = 1\n    return total"
    [result] = read(delimited(rows=[["prompt", "response"], [" Go on. ", code]])).results
    assert (result.test.turns[0].prompt, result.answers[0].text) == ("Go on.", code)


@pytest.mark.parametrize(
    ("response", "text"), [({"output": "Good"}, "Good"), ({"mood": "Good"}, '{"mood":"Good"}')]
)
def test_a_structured_answer_stays_whole_and_a_wrapped_one_does_not(response, text):
    assert read({"prompt": "Mood?", "response": response}).results[0].answers[0].text == text


def test_unsure_is_no_rating():
    found = read("prompt,response,rating\na,b,4\nc,d,unsure\ne,f,2\n")
    assert [[each.met for each in result.labels] for result in found.results] == [[4], [], [2]]
    assert "'unsure' under 'rating'" in found.notes[-1]


def test_a_code_fence_around_a_table_is_no_row():
    assert len(read(f"```csv\n{delimited()}```\n").results) == len(ROWS)


def test_a_graders_name_is_not_cut_out_of_another_word():
    [result, _] = read("prompt,response,faithfulness_ai\na,b,4\nc,d,2").results
    assert verdicts(result) == [("faithfulness", "judge", 4)]


def with_errors(*cells, name="error"):
    return [{"prompt": "Hi", "response": "Half an ans", name: cell} for cell in cells]


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("Request timed out", "Request timed out"),
        ("openai.RateLimitError", "openai.RateLimitError"),
        ("Error code: 529", "Error code: 529"),
        (503, "503"),
        ({"message": "Try later", "type": "busy"}, "Try later"),
    ],
)
@pytest.mark.parametrize("name", ["error", "Error Message", "exception"])
def test_an_error_fails_a_row_that_has_a_response(name, cell, cause):
    found = read(with_errors(cell, None, name=name))
    [failed], [sound] = (result.answers for result in found.results)
    assert (failed.status, failed.error, failed.text) == (Status.ERROR, cause, "Half an ans")
    assert sound.status is Status.COMPLETE
    assert f"'{name}' as the error" in found.notes[0]


@pytest.mark.parametrize("cell", ["", " ", None, False, 0, "None", "FALSE", "n/a", "No error", {}])
def test_no_error_is_neither_a_failure_nor_a_verdict_among_failed_calls(cell):
    results = read(with_errors(cell, cell, "timeout")).results
    assert [result.answers[0].usable for result in results] == [True, True, False]
    assert not any(result.labels for result in results)


@pytest.mark.parametrize("cells", [("yes", "no"), (1, 0), (True, False, "timeout")])
def test_an_error_column_of_yes_and_no_is_a_verdict(cells):
    results = read(with_errors(*cells)).results
    assert all(result.answers[0].usable for result in results)
    assert [verdicts(result)[0][2] for result in results[:2]] == [True, False]


def test_an_error_column_of_labels_fails_nothing_unless_it_is_named():
    rows = with_errors("factual error", "Wrong date", "Ignores the rate limit", "none")
    found = read(rows)
    assert all(result.answers[0].usable for result in found.results)
    assert found.results[0].test.columns == {"error": "factual error"}
    assert "--column error=NAME" in found.notes[0]
    results = read(rows, columns=[("error", "error")]).results
    assert [result.answers[0].usable for result in results] == [False, False, False, True]


def test_an_error_in_running_an_answers_code_is_no_failed_call():
    results = read(with_errors("AssertionError", "NameError: name 'x'", "timed out")).results
    assert all(result.answers[0].usable for result in results)


def test_an_error_column_can_be_only_kept():
    [result] = read(with_errors("timeout"), columns=[("extra", "error")]).results
    assert result.answers[0].usable


def test_an_error_beside_an_empty_response_shows_what_the_column_holds():
    found = read("prompt,response,finish_reason,error\nA,,,boom\nB,Half,length,bang\nC,c,stop,")
    assert [(r.answers[0].status, r.answers[0].error) for r in found.results] == [
        (Status.ERROR, "boom"),
        (Status.ERROR, "bang"),
        (Status.COMPLETE, None),
    ]


def marked_pairs(*marks):
    header = "id,model_a,model_b,prompt,response_a,response_b,"
    header += "winner_model_a,winner_model_b,winner_tie"
    return "\n".join([header, *(f"7,x,y,Hi,Ho,Hey,{each}" for each in marks)])


def test_a_vote_may_have_a_column_for_each_outcome():
    results = read(marked_pairs("1,0,0", "0.0,1.0,0.0", ",,TRUE", "0,0,0", ",,")).results
    assert [[vote.value for vote in result.votes] for result in results] == [
        [Preference.FIRST],
        [Preference.SECOND],
        [Preference.TIE],
        [],
        [],
    ]
    assert not any(result.test.columns for result in results)


def test_a_pair_with_two_winners_is_refused():
    with pytest.raises(UserError, match="line 2: the row has several winners: winner_model_a and"):
        read(marked_pairs("1,1,0"))


def test_a_winners_probability_is_no_vote():
    found = read(marked_pairs("0.7,0.2,0.1"))
    assert (found.results[0].votes, len(found.results[0].test.columns)) == ([], 3)
    assert "No votes were read" in found.notes[-1]
