"""Traces and agents' logs that are easy to misread, and those that are damaged."""

import json

import pytest

from rubricate.core.errors import UserError
from rubricate.formats.importers.formats import Reading
from tests.importers.test_chat_logs import ASK, OPENAI, SAID, STEPS, USER
from tests.importers.test_traces import claude, codex, otlp
from tests.importers.writers import flattened, said
from tests.support.reading import lines, read, steps

REPLY = said("assistant", SAID)


def observation(name, kind="GENERATION", parent=None, second=0, **more):
    ids = {"id": name, "traceId": "t1", "parentObservationId": parent, "name": name}
    return ids | {"type": kind, "startTime": f"2026-03-01T10:00:{second:02}Z"} | more


def trace(*observations, **own):
    [result] = read({"trace": {"id": "t1"} | own, "observations": observations}).results
    return result


def dialogue(result):
    return [(t.prompt, a.text) for t, a in zip(result.test.turns, result.answers, strict=True)]


def chat_span(asked, replied, **more):
    written = {"gen_ai.input.messages": asked, "gen_ai.output.messages": replied}
    return {k: v if isinstance(v, str) else json.dumps(v) for k, v in written.items()} | more


def test_a_reply_that_only_the_trace_recorded_is_the_answer():
    first = observation("a", input=OPENAI[:1], output=OPENAI[1])
    assert steps(trace(first, observation("b", second=1, input=OPENAI[:3]), output=SAID)) == STEPS
    [answer] = trace(first, observation("b", second=1, input=OPENAI[:3])).answers
    assert answer.error == "The last reply was not recorded."


def test_an_output_that_is_not_the_last_answer_is_kept_and_marked():
    result = trace(observation("a", input=[USER], output=REPLY), output={"answer": "Blocked."})
    assert steps(result) == [("text", SAID), ("context", "Blocked.")]
    assert result.guesses == ("The trace's own output is not the model's last answer.",)


def test_a_guess_between_threads_is_marked_and_counted():
    check = observation("b", second=1, input=[said("user", "Rude?")], output="No")
    written = {"data": [observation("a", input=[USER], output=REPLY), check]}
    found = read(written)
    assert dialogue(found.results[0]) == [(ASK, SAID)]
    assert "Several threads" in found.results[0].guesses[0]
    assert found.notes[-1].startswith("Had to guess in 1 conversation.")


def test_a_call_for_a_title_is_no_turn():
    asked = [said("system", "Name chats."), USER, REPLY, said("user", "Give a title.")]
    result = trace(
        observation("a", input=[USER], output=REPLY, model="main"),
        observation("b", second=1, input=asked, output="Kettle", model="small"),
        input=ASK,
        output=SAID,
    )
    assert (dialogue(result), result.model, result.guesses) == ([(ASK, SAID)], "main", ())


def test_what_a_framework_says_in_the_users_role_is_a_step():
    asked = [USER, said("assistant", "Plan."), said("user", "Go on with step 1.")]
    result = trace(
        observation("run", "AGENT", input={"task": ASK}, output=SAID),
        observation("a", parent="run", input=asked[:1], output=asked[1]),
        observation("b", parent="run", second=1, input=asked, output=REPLY),
    )
    assert steps(result) == [("text", "Plan."), ("context", "Go on with step 1."), ("text", SAID)]
    asked[2] = said("user", "Observation: off")
    assert len(read({"messages": [*asked, REPLY]}).results[0].answers) == 1


def test_a_history_that_slides_or_stays_on_the_server_is_one_conversation():
    turns = [said(role, f"{role} {n}") for n in range(3) for role in ("user", "assistant")]
    sliding = [
        observation(f"o{at}", second=at, input=turns[max(0, at - 3) : at], output=turns[at])
        for at in (1, 3, 5)
    ]
    kept = [
        observation(
            f"o{at}",
            second=at,
            input={"input": [turns[at - 1]], "previous_response_id": f"r{at - 2}"},
            output={"id": f"r{at}", "output": [turns[at]]},
        )
        for at in (1, 3, 5)
    ]
    for observations in (sliding, kept):
        assert dialogue(trace(*observations)) == [(f"user {n}", f"assistant {n}") for n in range(3)]


def test_a_failed_try_gives_way_to_the_one_that_worked():
    failed = observation("a", input=[USER], level="ERROR", statusMessage="Overloaded")
    assert trace(failed).answers[0].error == "Overloaded"
    result = trace(failed, observation("b", second=1, input=[USER], output=REPLY))
    assert (steps(result), result.answers[0].error, result.guesses) == ([("text", SAID)], None, ())


def test_lost_arguments_come_from_the_next_request():
    lost = {"role": "assistant", "tool_calls": [{"id": "c1", "name": "kettle", "arguments": ""}]}
    first = observation("a", input=[USER], output=lost)
    assert steps(trace(first, observation("b", input=OPENAI[:3], output=REPLY))) == STEPS


def test_a_trace_keeps_its_time_tokens_cost_tools_and_passages():
    tools = [{"type": "function", "function": {"name": "kettle"}}]
    spent = {
        "usageDetails": {"input": 4, "input_cached_tokens": 90, "output": 3, "total": 97},
        "costDetails": {"total": 0.25},
        "endTime": "2026-03-01T10:00:05Z",
    }
    result = trace(
        observation("find", "RETRIEVER", output=[{"page_content": "Manual", "id": "d1"}]),
        observation("a", second=1, input={"messages": [USER], "tools": tools}, output=OPENAI[1])
        | spent,
        observation("b", second=2, input=OPENAI[:3], output=REPLY) | spent,
    )
    usage = result.answers[0].usage
    assert (usage.input_tokens, usage.output_tokens, usage.cost, usage.seconds) == (188, 6, 0.5, 4)
    assert (result.logged_at, result.test.tools[0].name) == ("2026-03-01T10:00:00+00:00", "kettle")
    assert steps(result) == [("context", "Manual"), *STEPS]


def test_a_graders_newest_score_holds_and_one_on_a_guardrail_is_no_verdict():
    score = {"name": "right", "dataType": "BOOLEAN", "source": "ANNOTATION", "authorUserId": "al"}
    scores = [
        score | {"value": 0, "timestamp": "2026-03-03T00:00:00Z"},
        score | {"value": 1, "timestamp": "2026-03-02T00:00:00Z"},
        score | {"name": "caught", "value": 1, "observationId": "guard"},
    ]
    answered = observation("a", input=[USER], output=REPLY)
    result = trace(answered, observation("guard", "GUARDRAIL"), scores=scores)
    assert [label.met for label in result.labels] == [False]
    assert result.test.columns["caught"] == "1"


def test_only_the_first_choice_is_the_answer():
    found = read(otlp(chat_span([USER], [REPLY, said("assistant", "It is on.")])))
    assert steps(found.results[0]) == [("text", SAID)]
    assert found.notes[0] == "Not carried over: a response's choices after the first."


def test_messages_that_an_exporter_cut_are_never_taken_as_whole():
    [result] = read(otlp(chat_span([USER], json.dumps([REPLY])[:-7]))).results
    assert (result.answers[0].status.value, result.answers[0].text) == ("cut-off", "It is ")
    history = [said("user", "Hi"), said("assistant", "Ho"), USER]
    [result] = read(otlp(chat_span(json.dumps(history)[:-45], [REPLY]))).results
    assert dialogue(result)[-1] == ("(The request was not recorded.)", SAID)
    assert result.guesses == ("The trace holds only part of a request.",)
    some = flattened("gen_ai.prompt", history[:1]) | flattened("gen_ai.completion", [REPLY])
    [result] = read(otlp(some | {"input.value": json.dumps({"messages": history})})).results
    assert dialogue(result) == [("Hi", "Ho"), (ASK, SAID)]


@pytest.mark.parametrize(
    ("parents", "names", "guess"),
    [("ba", "ab", "cycle"), ("ab", "ab", "cycle"), ("xy", "ab", ""), ("xx", "aa", "same id")],
)
def test_spans_with_broken_links_still_give_the_conversation(parents, names, guess):
    result = trace(
        observation(names[0], parent=parents[0], input=OPENAI[:1], output=OPENAI[1]),
        observation(names[1], parent=parents[1], second=1, input=OPENAI[:3], output=REPLY),
    )
    assert steps(result) == STEPS
    assert guess in " ".join(result.guesses) if guess else not result.guesses


@pytest.mark.parametrize(
    ("at", "change", "guess"),
    [(0, {"parentUuid": "u3"}, "cycle"), (2, {"parentUuid": "gone"}, "parent is missing")],
)
def test_a_log_with_broken_links_is_read_in_order_and_marked(at, change, guess):
    turns = [USER, REPLY, said("user", "Thanks"), said("assistant", "Welcome")]
    records = [claude(*each) for each in enumerate(turns)]
    records[at] |= change
    [result] = read(lines(*records)).results
    assert dialogue(result) == [(ASK, SAID), ("Thanks", "Welcome")]
    assert guess in result.guesses[0]


def test_what_claude_code_wrote_itself_is_neither_the_users_nor_the_models():
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "And the oven?"}
    turns = [
        USER,
        REPLY,
        said("user", "<command-name>/model</command-name><command-args></command-args>"),
        said("user", "<local-command-stdout>Set.</local-command-stdout>"),
        said("user", "/compact"),
        said("user", "<task-notification>Done</task-notification>"),
        said("user", "<command-name>/check</command-name><command-args>hob</command-args>"),
        said("assistant", "No response requested.") | {"model": "<synthetic>"},
        USER,
        said("assistant", "Cold."),
    ]
    records = [claude(*each) for each in enumerate(turns)]
    records[8] = records[8] | {"type": "attachment", "message": None, "attachment": queued}
    [result] = read(lines(*records)).results
    assert dialogue(result) == [(ASK, SAID), ("/check hob", ""), ("And the oven?", "Cold.")]
    assert [answer.status.value for answer in result.answers] == ["complete", "error", "complete"]


def test_a_reply_in_several_records_counts_its_tokens_once():
    usage = {"input_tokens": 4, "cache_read_input_tokens": 90, "output_tokens": 3}
    piece = REPLY | {"id": "m1", "usage": usage}
    [result] = read(lines(claude(0, USER), claude(1, piece), claude(2, piece))).results
    assert (result.answers[0].usage.input_tokens, result.answers[0].usage.output_tokens) == (94, 3)


def test_each_codex_turn_has_its_own_ending_and_tokens():
    counted = {"type": "token_count", "info": {"last_token_usage": {"input_tokens": 7}}}
    events = [
        [counted, counted],
        [{"type": "turn_aborted"}],
        [{"type": "task_complete", "error": {"message": "Quota"}}],
    ]
    records = [codex("session_meta", {"id": "s1"})]
    for ending in events:
        records += [codex("response_item", USER), codex("response_item", REPLY)]
        records += [codex("event_msg", event) for event in ending]
    answers = read(lines(*records)).results[0].answers
    assert [(a.status.value, a.error, a.usage.input_tokens) for a in answers] == [
        ("complete", None, 7),
        ("cut-off", "Stopped by hand.", None),
        ("error", "Quota", None),
    ]


def test_a_turn_that_a_fork_or_a_resumed_session_copied_is_graded_once(tmp_path):
    turns = [USER, REPLY, said("user", "Thanks"), said("assistant", "Welcome")]
    items = [codex("response_item", turn) for turn in turns]
    header, fork = codex("session_meta", {"id": "old"}), codex("session_meta", {"id": "new"})
    records = [claude(*each) for each in enumerate(turns)]
    logs = {
        "codex": [[fork, header, *items], [header, *items[:2]]],
        "claude": [
            [record | {"sessionId": "new"} for record in records],
            [record | {"sessionId": "old"} for record in records[:2]],
        ],
    }
    for name, files in logs.items():
        (tmp_path / name).mkdir()
        for number, written in enumerate(files):
            (tmp_path / name / f"{number}.jsonl").write_text(lines(*written))
        old, new = Reading(tmp_path / name, name).results()
        assert (old.test.id, dialogue(old)) == ("old", [(ASK, SAID)])
        assert (new.test.id, dialogue(new)) == ("new", [("Thanks", "Welcome")])
        assert [message.text for message in new.test.history] == [ASK, SAID]


def test_a_gemini_session_may_be_one_object():
    tokens = {"input": 9, "output": 2, "thoughts": 5}
    thought = {"subject": "Look", "description": "At the light."}
    messages = [
        {"id": "1", "type": "user", "content": "/stats"},
        {"id": "2", "type": "user", "content": ASK},
        {"id": "3", "type": "info", "content": "An update is ready."},
        {"id": "4", "type": "gemini", "content": SAID, "tokens": tokens, "thoughts": [thought]},
    ]
    [result] = read({"sessionId": "s", "projectHash": "p", "messages": messages}).results
    [answer] = result.answers
    assert (dialogue(result), answer.usage.output_tokens) == ([(ASK, SAID)], 7)
    assert answer.thinking == "Look\n\nAt the light."


@pytest.mark.parametrize(
    "written",
    [
        "Span ID,Parent Span ID,input,output\n1,,Hi,Ho\n2,1,Oslo,2 C",
        {"span_parents": ["a"], "input": "Oslo", "output": "2 C"},
    ],
)
def test_spans_in_an_unknown_form_are_a_table_only_on_request(written):
    with pytest.raises(UserError, match="holds the steps of traces"):
        read(written)
    assert read(written, columns=[("response", "output")]).results[-1].answers[0].text == "2 C"


def test_a_first_request_that_is_made_again_keeps_its_later_reply():
    bare = {"role": "assistant", "tool_calls": [{"id": "c1", "name": "kettle", "arguments": "{}"}]}
    result = trace(
        observation("a", input=[USER], output="There is no way for me to tell."),
        observation("b", second=1, input=[USER], output=bare),
        observation("c", second=2, input=[USER, bare, OPENAI[2]], output=REPLY),
    )
    assert (steps(result), result.guesses) == ([("tool_call", "kettle {}"), *STEPS[1:]], ())


def test_a_result_in_the_users_role_is_a_step_and_a_late_request_is_marked():
    def after(reply):
        asked = [USER, reply, said("user", "It reads off.")]
        first = observation("a", input=[USER], output=reply)
        return trace(first, observation("b", second=1, input=asked, output=REPLY), input=ASK)

    assert dialogue(after(OPENAI[1])) == [(ASK, SAID)]
    assert "became a turn" in after(said("assistant", "Look at it.")).guesses[0]


@pytest.mark.parametrize(
    ("output", "status"),
    [('{"id": "r1", "choi', "cut-off"), ('{"on": false} is the state.', "complete")],
)
def test_half_of_any_json_is_cut_off(output, status):
    assert trace(observation("a", input=[USER], output=output)).answers[0].status.value == status


def test_exchanges_that_branch_grade_their_shared_turn_once():
    asked = [[USER], *([USER, REPLY, said("user", text)] for text in ("Sure?", "Why?"))]
    results = read([{"request": {"messages": each}, "response": REPLY} for each in asked]).results
    assert [[turn.prompt for turn in r.test.turns] for r in results] == [[ASK, "Sure?"], ["Why?"]]
