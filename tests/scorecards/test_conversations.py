import pytest

from rubricate.core.candidates import Candidate
from rubricate.core.messages import Message
from rubricate.core.records import Result
from rubricate.core.rows import BadRow
from rubricate.formats.importers.formats import Reading
from rubricate.runs.scorecards.conversations import as_scored, thinking_mode, transcript
from tests.scorecards.cards import chat, write_lines

ASK = {"role": "user", "content": "Add 2 and 2."}


def read_conversations(path):
    rows = Reading(path, path.name).rows()
    return (row if isinstance(row, BadRow) else as_scored(row) for row in rows)


def messages_of(conversation):
    test, answer = conversation.test, conversation.answers[0]
    result = Result(
        id="r",
        session_id="s",
        position=0,
        test=test,
        candidate=Candidate.of("m"),
        answers=(answer,),
    )
    return transcript(result, answer)


@pytest.fixture
def read(tmp_path):
    return lambda row: next(read_conversations(write_lines(tmp_path / "rows.jsonl", row, chat())))


@pytest.mark.parametrize(
    "row",
    [
        chat(),
        {
            "conversations": [
                {"from": "human", "value": "Add 2 and 2."},
                {"from": "gpt", "value": "4"},
            ]
        },
        {"data": chat()["messages"]},
        chat([{"type": "text", "text": "Add 2 and 2."}], ["4"]),
    ],
)
def test_every_form_gives_the_same_messages(read, row):
    assert messages_of(read(row)) == [
        Message.of("user", "Add 2 and 2."),
        Message.of("assistant", "4"),
    ]


@pytest.mark.parametrize("row", [{"prompt": "Hi"}, {"data": [1, 2]}, {"messages": "Hi"}])
def test_other_rows_are_not_conversations(read, row):
    assert read(row).problem.startswith("has no")


@pytest.mark.parametrize(
    "turn",
    [
        {"content": "4", "reasoning": "Sum them."},
        {"content": "4", "reasoning_content": "Sum them.", "reasoning": "Sum them."},
        {"content": "4", "thinking": "Sum them."},
        {"content": "4", "thinking_content": "Sum them."},
        {"content": "4", "cot_content": "Sum them."},
        {"content": [{"type": "thinking", "thinking": "Sum them."}, {"type": "text", "text": "4"}]},
        {"content": "<think>Sum them.</think>4"},
        {"content": "<thinking>Sum them.</thinking>4"},
        {"content": "[unused16]Sum them.[unused17]4"},
        {"content": "Sum them.</think>4"},
    ],
)
def test_an_assistants_thinking_makes_the_mode_slow(read, turn):
    messages = messages_of(read({"messages": [ASK, {"role": "assistant", **turn}]}))
    assert messages[-1] == Message.of("assistant", "4", "Sum them.")
    assert thinking_mode(messages) == "slow"


@pytest.mark.parametrize(
    "row",
    [
        chat("<think>Put your thinking here.</think> Then answer."),
        chat(answer="Like this:\n```\n<think>hmm</think>\n```"),
        chat(answer="It ends with `</think>`."),
        chat(answer="[unused16][unused17]4"),
        {"messages": [ASK, {"role": "assistant", "content": "4", "thinking": True}]},
    ],
)
def test_mentioned_or_empty_thinking_leaves_the_mode_fast(read, row):
    assert thinking_mode(messages_of(read(row))) == "fast"


def test_tool_turns_stay_apart_and_belong_to_the_last_answer(read):
    call = {"type": "function", "function": {"name": "add", "arguments": "[2, 2]"}}
    turns = [
        ASK,
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "user", "content": [{"type": "tool_result", "content": "4"}]},
        {"role": "assistant", "content": "It is 4."},
    ]
    found = read({"messages": turns})
    assert [m.role for m in messages_of(found)] == ["user", "assistant", "tool", "assistant"]
    assert found.test.turns[0].prompt == "Add 2 and 2."
    assert [m.text for m in messages_of(found)[1:]] == ["Tool call: add [2, 2]", "4", "It is 4."]


def test_an_images_bytes_are_not_sent(read):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert read(chat([image])).test.turns[0].prompt == "(image_url, not shown)"


def test_turns_that_pangu_packed_into_a_request_are_unpacked(read):
    packed = "1?[unused10][unused9]助手：[unused16]Hm.[unused17]One.[unused10][unused9]用户：2?"
    found = read({"meta_prompt": ["Be brief."], "data": chat(packed, "Two.")["messages"]})
    assert found.test.history == (
        Message.of("system", "Be brief."),
        Message.of("user", "1?"),
        Message.of("assistant", "One.", "Hm."),
    )


def test_a_last_request_with_no_answer_is_left_out(read):
    found = read({"messages": [*chat()["messages"], {"role": "user", "content": "Thanks"}]})
    assert messages_of(found)[-1] == Message.of("assistant", "4")


@pytest.mark.parametrize(("own", "expected"), [("a", "a"), (0, "0"), (None, "1"), ("", "1")])
def test_a_row_is_named_by_its_own_id_or_its_line(read, own, expected):
    assert read(chat(id=own)).test.id == expected


@pytest.mark.parametrize(
    ("turns", "problem"),
    [
        ([], "has no turns"),
        ([ASK], "has no assistant turn"),
        ([{"role": "assistant", "content": "4"}], "has no user turn"),
        ([ASK, "4"], 'has no "content" or "value" in turn 2'),
        ([ASK, {"role": "narrator", "content": "4"}], "unknown role 'narrator' in turn 2"),
        ([{"content": "4"}], "has no role in turn 1"),
    ],
)
def test_a_row_that_is_no_conversation_says_why(read, turns, problem):
    assert problem in read({"messages": turns}).problem


@pytest.mark.parametrize(
    ("name", "modes"),
    [
        ("sharegpt_fastchat_first10.json", "ffffffffff"),
        ("sft-label-pangu.jsonl", "sffsssfssfss"),
        ("nemo-gym-patch-choice.messages.jsonl", "sssss"),
    ],
)
def test_public_files_load_with_the_right_thinking_mode(shared, name, modes):
    found = read_conversations(shared / "data" / "formats" / name)
    assert "".join(thinking_mode(messages_of(each))[0] for each in found) == modes
