"""One conversation with a tool call, as each API and framework writes it."""

import json

import pytest

from rubricate.core.errors import UserError
from rubricate.core.records import Status
from rubricate.formats.importers.messages import as_steps, read_turns
from tests.support.reading import lines, read, steps

ASK, SAID, ARGUMENTS = "Is the kettle on?", "It is off.", {"room": "kitchen"}
WRITTEN = json.dumps(ARGUMENTS, separators=(",", ":"))
STEPS = [("tool_call", f"kettle {WRITTEN}"), ("tool_result", "off"), ("text", SAID)]

USER = {"role": "user", "content": ASK}
CALL = {"id": "c1", "type": "function", "function": {"name": "kettle", "arguments": WRITTEN}}
OPENAI = [
    USER,
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "off"},
    {"role": "assistant", "content": SAID},
]
RESPONSES = [
    USER,
    {"type": "function_call", "call_id": "c1", "name": "kettle", "arguments": WRITTEN},
    {"type": "function_call_output", "call_id": "c1", "output": "off"},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAID}]},
]
ANTHROPIC = [
    USER,
    {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "c1", "name": "kettle", "input": ARGUMENTS}],
    },
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "off"}]},
    {"role": "assistant", "content": [{"type": "text", "text": SAID}]},
]
GEMINI = [
    {"role": "user", "parts": [{"text": ASK}]},
    {"role": "model", "parts": [{"functionCall": {"name": "kettle", "args": ARGUMENTS}}]},
    {"role": "user", "parts": [{"functionResponse": {"name": "kettle", "response": "off"}}]},
    {"role": "model", "parts": [{"text": "So it is off.", "thought": True}, {"text": SAID}]},
]
LANGCHAIN = [
    ("human", {"content": ASK}),
    ("ai", {"content": "", "tool_calls": [{"id": "c1", "name": "kettle", "args": ARGUMENTS}]}),
    ("tool", {"content": "off", "tool_call_id": "c1"}),
    ("ai", {"content": SAID}),
]
CALLED = json.dumps({"name": "kettle", "arguments": ARGUMENTS})


def sharegpt(*said):
    return {"conversations": [{"from": speaker, "value": text} for speaker, text in said]}


def chat_reply(message):
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


def exchanges(field, turns, reply):
    return [{"request": {field: turns[:at]}, "response": reply(turns[at])} for at in (1, 3)]


def constructed(kind, fields):
    name = {"human": "HumanMessage", "ai": "AIMessage", "tool": "ToolMessage"}[kind]
    return {"lc": 1, "type": "constructor", "id": ["langchain", name], "kwargs": fields}


LOGS = {
    "OpenAI": {"messages": OPENAI},
    "bare messages": OPENAI,
    "a message on each line": lines(*OPENAI),
    "a list on each line": lines(OPENAI) + "\n",
    "within an envelope": {"count": 1, "logs": [{"messages": OPENAI}]},
    "in a cell": 'messages\n"' + json.dumps(OPENAI).replace('"', '""') + '"',
    "in a cell, by pandas": 'messages\n"' + repr(OPENAI).replace('"', '""') + '"',
    "a message in each row of a sheet": "Chat ID;Role;Text;Tool calls;tool_call_id\n"
    f"7;user;{ASK};;\n7;assistant;;{json.dumps([CALL])};\n7;tool;off;;c1\n7;assistant;{SAID};;",
    "as JSON text": {"messages": json.dumps(OPENAI)},
    "the answer beside them": {"messages": OPENAI[:3], "response": SAID},
    "the chosen answer": {"prompt": OPENAI[:3], "chosen": OPENAI[3:], "rejected": "On."},
    "Responses": {"input": RESPONSES[:3], "output": RESPONSES[3:]},
    "Responses items": RESPONSES,
    "Anthropic": {"system": "Be brief.", "messages": ANTHROPIC},
    "Gemini": {"contents": GEMINI},
    "LangChain, dumped": {"messages": [{"type": kind} | said for kind, said in LANGCHAIN]},
    "LangChain, to dicts": [{"type": kind, "data": said} for kind, said in LANGCHAIN],
    "LangChain, serialised": {"messages": [constructed(*each) for each in LANGCHAIN]},
    "ShareGPT": sharegpt(
        ("human", ASK), ("function_call", CALLED), ("observation", "off"), ("gpt", SAID)
    ),
    "Hermes": sharegpt(
        ("human", ASK),
        ("gpt", f"<tool_call>\n{CALLED}\n</tool_call>"),
        ("tool", "<tool_response>\noff\n</tool_response>"),
        ("gpt", SAID),
    ),
    "tau-bench": [{"task_id": 1, "traj": OPENAI}],
    "chat exchanges": exchanges("messages", OPENAI, chat_reply),
    "Responses exchanges": exchanges("input", RESPONSES, lambda item: {"output": [item]}),
    "Anthropic exchanges": exchanges("messages", ANTHROPIC, dict),
    "Gemini exchanges": exchanges("contents", GEMINI, lambda c: {"candidates": [{"content": c}]}),
    "chained responses": [
        {"request": {"input": ASK}, "response": {"id": "r1", "output": RESPONSES[1:2]}},
        {
            "request": {"input": RESPONSES[2:3], "previous_response_id": "r1"},
            "response": {"id": "r2", "output": RESPONSES[3:]},
        },
    ],
}


@pytest.mark.parametrize("name", LOGS)
def test_every_shape_gives_the_same_steps(name):
    [result] = read(LOGS[name]).results
    assert [turn.prompt for turn in result.test.turns] == [ASK]
    assert steps(result) == STEPS
    assert result.answers[0].steps[1].name == "kettle"


def test_each_request_is_a_turn_and_an_unanswered_one_is_kept_aside():
    more = [{"role": "user", "content": "Turn it on."}, {"role": "agent", "content": "Done."}]
    [result] = read({"messages": [*OPENAI, *more, {"role": "user", "content": "Thanks"}]}).results
    assert [answer.text for answer in result.answers] == [SAID, "Done."]
    assert result.test.columns == {"unanswered message": "Thanks"}


def test_a_column_tells_a_sheets_conversations_apart():
    sheet = "case,speaker,text\n1,user,Hi\n2,user,Bye\n1,bot,Ho\n2,bot,Ciao"
    assert "read as one conversation" in read(sheet).notes[0]
    results = read(sheet, columns=[("id", "case")]).results
    assert [(r.test.turns[0].prompt, r.answers[0].text) for r in results] == [
        ("Hi", "Ho"),
        ("Bye", "Ciao"),
    ]


def test_an_analysis_channel_is_thinking():
    said = [
        {"role": "assistant", "channel": channel, "content": text}
        for channel, text in (("analysis", "Hm."), ("final", SAID))
    ]
    [answer] = read({"messages": [USER, *said]}).results[0].answers
    assert (answer.thinking, answer.text) == ("Hm.", SAID)


def test_an_attachment_is_a_labelled_placeholder():
    image = {"type": "image", "source": {"type": "base64", "data": "AAAA"}}
    turns = [{"role": role, "content": [image]} for role in ("user", "assistant")]
    [result] = read({"messages": turns}).results
    assert result.test.turns[0].prompt == "(image, not shown)"
    assert [(step.kind, step.name) for step in result.answers[0].steps] == [("media", "image")]


def test_tools_are_kept_on_the_test():
    tool = {"type": "function", "function": {"name": "kettle", "parameters": {"type": "object"}}}
    [kept] = read({"messages": OPENAI, "tools": [tool]}).results[0].test.tools
    assert (kept.name, kept.parameters) == ("kettle", {"type": "object"})


def test_interleaved_exchanges_are_two_conversations():
    other = [{"role": "user", "content": "And the oven?"}, *OPENAI[1:]]
    first, second = (exchanges("messages", turns, chat_reply) for turns in (OPENAI, other))
    results = read([first[0], second[0], second[1], first[1]]).results
    assert [steps(result) for result in results] == [STEPS, STEPS]


def test_a_failed_or_cut_off_exchange_says_so_and_keeps_no_key():
    cut = {"choices": [{"message": OPENAI[3], "finish_reason": "length"}]}
    asked = {"request": {"messages": [USER]}, "headers": {"x-key": "hush"}, "team": "tea"}
    failed, short = read(
        [asked | {"response": {"error": {"message": "Overloaded"}}}, asked | {"response": cut}]
    ).results
    assert (failed.answers[0].status, failed.answers[0].error) == (Status.ERROR, "Overloaded")
    assert short.answers[0].status is Status.CUT_OFF
    assert short.test.columns == {"team": "tea"}


def test_a_reward_is_a_checks_verdict():
    [result] = read([{"task_id": 7, "reward": 0.0, "traj": OPENAI}]).results
    assert [(label.source.value, label.met) for label in result.labels] == [("check", False)]


def test_an_unknown_role_refuses_the_file():
    odd = {"messages": [USER, {"role": "narrator", "content": SAID}]}
    with pytest.raises(UserError, match="line 2: the row has the unknown role 'narrator'"):
        read(lines({"messages": OPENAI}, odd))


@pytest.mark.parametrize(
    ("response", "status"),
    [
        ({"content": SAID, "role": "assistant", "stop_reason": "refusal"}, Status.ERROR),
        (OPENAI[3] | {"stop_reason": "model_context_window_exceeded"}, Status.CUT_OFF),
        ({"output": {"message": OPENAI[3]}, "stopReason": "guardrail_intervened"}, Status.ERROR),
        ({"candidates": [{"content": GEMINI[3], "finishReason": "MAX_TOKENS"}]}, Status.CUT_OFF),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, Status.ERROR),
        ({"output": RESPONSES[3:], "status": "failed"}, Status.ERROR),
        ({"output": RESPONSES[3:], "status": "completed"}, Status.COMPLETE),
    ],
)
def test_an_ending_gives_the_status_that_it_would_live(response, status):
    [result] = read({"request": {"messages": [USER]}, "response": response}).results
    assert result.answers[0].status is status


def test_a_table_reads_the_ending_from_a_column_a_response_or_a_message():
    cut = {"finish_reason": "length"}
    for row in (
        {"prompt": ASK, "response": SAID} | cut,
        {"question": ASK, "output": {"choices": [{"message": OPENAI[3]} | cut]}},
        {"messages": [USER, OPENAI[3] | cut]},
    ):
        assert read(row).results[0].answers[0].status is Status.CUT_OFF


def test_a_conversations_tokens_are_those_of_all_its_exchanges_and_their_cache():
    usage = {"input_tokens": 4, "cache_read_input_tokens": 90, "output_tokens": 3}
    rows = exchanges("messages", ANTHROPIC, lambda said: said | {"usage": usage})
    [result] = read([row | {"timestamp": 1_790_000_000_000} for row in rows]).results
    assert (result.answers[0].usage.input_tokens, result.answers[0].usage.output_tokens) == (188, 6)
    assert result.logged_at == "2026-09-21T14:13:20+00:00"


def test_a_rollout_is_a_conversation_and_only_a_reward_of_0_or_1_is_a_verdict():
    rollout = {"responses_create_params": {"input": [USER]}, "response": {"output": RESPONSES[1:]}}
    [result] = read(rollout | {"reward": 0.0}).results
    assert (steps(result), [label.met for label in result.labels]) == (STEPS, [False])
    results = read([rollout | {"reward": reward} for reward in (1, 0.5)]).results
    assert [(r.labels, r.test.columns["reward"]) for r in results] == [((), "1"), ((), "0.5")]


def test_blocks_of_one_sentence_run_together():
    blocks = [{"type": "text", "text": text} for text in ("It is ", "off", ".", "Anything else?")]
    [result] = read({"messages": [USER, {"role": "assistant", "content": blocks}]}).results
    assert result.answers[0].text == "It is off.\n\nAnything else?"


def test_a_spoken_answer_is_its_transcript():
    spoken = {"role": "assistant", "audio": {"data": "QUJD" * 80, "transcript": SAID}}
    assert steps(read({"messages": [USER, spoken]}).results[0]) == [("text", SAID), ("media", "")]


BASE64 = "QUJD" * 80


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "image", "data": BASE64, "mimeType": "image/png"}],
        json.dumps({"content": [{"type": "image", "data": BASE64}]}),
        f"Here: data:image/png;base64,{BASE64}",
        {"screenshot": f"iVBORw0KGgo{BASE64}"},
    ],
)
def test_an_image_from_a_tool_is_media_and_never_text(content):
    turns = [*OPENAI[:2], OPENAI[2] | {"content": content}, OPENAI[3]]
    [result] = read({"messages": turns}).results
    assert [kind for kind, _ in steps(result)] == ["tool_call", "tool_result", "media", "text"]
    assert "QUJD" not in str(steps(result))


def test_messages_of_any_shape_are_the_same_steps():
    for turns in (OPENAI, RESPONSES, ANTHROPIC):
        kinds = [part.kind for message in read_turns(turns[1:]) for part in as_steps(message)]
        assert kinds == ["tool_call", "tool_result", "text"]


@pytest.mark.parametrize(
    ("logged", "said"),
    [
        ({}, "No response was logged"),
        ({"response": None}, "No response was logged"),
        ({"response": None, "error": {"message": "Timed out"}}, "Timed out"),
        ({"response": {"status_code": 502, "body": "Bad gateway"}}, "502: Bad gateway"),
        ({"response": {"detail": "Slow down"}, "status": 429}, "429: Slow down"),
    ],
)
def test_an_exchange_that_got_no_reply_has_failed(logged, said):
    request = {"request": {"messages": [USER]}}
    good, bad = read(lines(request | {"response": SAID, "status": 200}, request | logged)).results
    assert (good.answers[0].status, good.answers[0].text) == (Status.COMPLETE, SAID)
    assert (bad.answers[0].status, bad.answers[0].text) == (Status.ERROR, "")
    assert said in bad.answers[0].error


@pytest.mark.parametrize("in_one_row", [True, False])
def test_each_reply_keeps_its_own_ending_and_tokens(in_one_row):
    def reply(ending, tokens):
        return OPENAI[-1] | {"finish_reason": ending, "usage": {"prompt_tokens": tokens}}

    turns = [USER, reply("content_filter", 3), USER, reply("length", 5), USER]
    row = {"System prompt": "Be brief.", "messages": turns, "usage": {"prompt_tokens": 8}}
    [result] = read(lines(row) if in_one_row else lines(*turns)).results
    ended = [(answer.status, answer.usage.input_tokens) for answer in result.answers]
    assert ended == [(Status.ERROR, 3), (Status.CUT_OFF, 5)]


def test_a_step_that_failed_does_not_fail_the_reply_after_it():
    turns = [USER, {"type": "web_search_call", "id": "s", "status": "failed"}, OPENAI[-1]]
    assert read({"messages": turns}).results[0].answers[0].status is Status.COMPLETE


def test_a_rows_passages_go_with_the_last_answer_of_its_messages():
    [result] = read({"messages": [USER, OPENAI[-1]] * 2, "context": ["Off at 9."]}).results
    assert steps(result) == [("text", SAID), ("context", "Off at 9."), ("text", SAID)]


def test_a_verdict_on_one_message_is_said_to_be_left_out():
    assert "the field 'pass'" in read(lines(USER, OPENAI[-1] | {"pass": False})).notes[-1]
