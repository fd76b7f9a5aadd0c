import json
from collections import Counter

import pytest

from rubricate.core.errors import UserError
from tests.importers.test_chat_logs import (
    ANTHROPIC,
    ARGUMENTS,
    ASK,
    CALL,
    OPENAI,
    RESPONSES,
    SAID,
    STEPS,
    WRITTEN,
)
from tests.importers.writers import flattened
from tests.support.reading import lines, read, steps


def otlp(*spans, trace="t1"):
    def span(number, attributes):
        listed = [{"key": k, "value": {"stringValue": v}} for k, v in attributes.items()]
        ids = {"traceId": trace, "spanId": f"s{number}", "startTimeUnixNano": str(number * 5)}
        return ids | {"attributes": listed}

    # An exporter writes spans as they end, which is not the order in which they began.
    written = [span(*each) for each in enumerate(spans, 1)][::-1]
    return {"resourceSpans": [{"scopeSpans": [{"spans": written}]}]}


def genai(at):
    turns = [
        {"role": "user", "parts": [{"type": "text", "content": ASK}]},
        {
            "role": "assistant",
            "parts": [{"type": "tool_call", "id": "c1", "name": "kettle", "arguments": ARGUMENTS}],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": "off"}]},
        {"role": "assistant", "parts": [{"type": "text", "content": SAID}]},
    ]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.input.messages": json.dumps(turns[:at]),
        "gen_ai.output.messages": json.dumps([turns[at]]),
    }


def older_genai(at):
    return flattened("gen_ai.prompt", OPENAI[:at]) | flattened("gen_ai.completion", [OPENAI[at]])


def openinference(at):
    names = dict.fromkeys(("input_messages", "output_messages"), "message")
    names["tool_calls"] = "tool_call"
    said = {"input_messages": OPENAI[:at], "output_messages": [OPENAI[at]]}
    return {"openinference.span.kind": "LLM"} | flattened("llm", said, names)


GENAI_TOOL = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": "kettle",
    "gen_ai.tool.call.id": "c1",
    "gen_ai.tool.call.result": "off",
}
OPENINFERENCE_TOOL = {
    "openinference.span.kind": "TOOL",
    "tool.name": "kettle",
    "input.value": WRITTEN,
    "output.value": "off",
}
OBSERVATIONS = [
    {"id": f"o{at}", "traceId": "t1", "startTime": f"2025-01-01T00:00:0{at}Z"} | fields
    for at, fields in enumerate(
        [
            {"type": "GENERATION", "input": json.dumps(OPENAI[:1]), "output": OPENAI[1]},
            {"type": "TOOL", "name": "kettle", "input": WRITTEN, "output": "off"},
            {"type": "GENERATION", "input": {"messages": OPENAI[:3]}, "output": SAID},
        ]
    )
]


def claude(number, message, **more):
    ids = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}", "sessionId": "s1"}
    return ids | {"type": message["role"], "message": message} | more


def codex(kind, payload):
    return {"type": kind, "payload": payload}


EVENTS = [
    *({"event.name": f"gen_ai.{said['role']}.message", "id": "c1"} | said for said in OPENAI[:3]),
    {"event.name": "gen_ai.choice", "message": OPENAI[3]},
]
TRACES = {
    "GenAI": otlp(genai(1), GENAI_TOOL, genai(3)),
    "GenAI, a span on each line": lines(otlp(genai(1)), otlp({}, {}, genai(3))),
    "older GenAI": otlp(older_genai(1), older_genai(3)),
    "older GenAI, with no call in the history": otlp(
        older_genai(1),
        GENAI_TOOL,
        flattened("gen_ai.prompt", [OPENAI[0], {"role": "tool", "content": "off"}])
        | flattened("gen_ai.completion", OPENAI[3:]),
    ),
    "Logfire's events": otlp({"events": json.dumps(EVENTS)}),
    "OpenInference": otlp(openinference(1), OPENINFERENCE_TOOL, openinference(3)),
    "Langfuse's download": {"trace": {"id": "t1"}, "observations": OBSERVATIONS[::-1]},
    "Langfuse's list": {"data": OBSERVATIONS, "meta": {"page": 1}},
    "Claude Code": lines({"type": "summary"}, *(claude(*each) for each in enumerate(ANTHROPIC))),
    "Codex": lines(
        codex("session_meta", {"id": "s1"}),
        codex("response_item", {"role": "user", "content": "<environment_context>…"}),
        *(codex("response_item", item) for item in RESPONSES),
        codex("event_msg", {"type": "agent_message", "message": SAID}),
    ),
    "ATIF": {
        "schema_version": "ATIF-v1.4",
        "steps": [
            {"source": "user", "message": ASK},
            {
                "source": "agent",
                "tool_calls": [
                    {"tool_call_id": "c1", "function_name": "kettle", "arguments": ARGUMENTS}
                ],
                "observation": {"results": [{"source_call_id": "c1", "content": "off"}]},
            },
            {"source": "agent", "message": SAID},
        ],
    },
}


@pytest.mark.parametrize("name", TRACES)
def test_every_format_gives_each_step_once(name):
    [result] = read(TRACES[name]).results
    assert [turn.prompt for turn in result.test.turns] == [ASK]
    assert steps(result) == STEPS


def test_a_call_that_is_made_again_is_kept_twice():
    again = {"role": "assistant", "tool_calls": [CALL | {"id": "c2"}]}
    turns = [*OPENAI[:3], again, OPENAI[2] | {"tool_call_id": "c2"}, OPENAI[3]]
    spans = (
        flattened("gen_ai.prompt", turns[:at]) | flattened("gen_ai.completion", [turns[at]])
        for at in (1, 3, 5)
    )
    assert steps(read(otlp(*spans)).results[0]) == [*STEPS[:2], *STEPS]


def test_a_side_chain_is_a_conversation_of_its_own():
    main = [claude(*each) for each in enumerate(ANTHROPIC)]
    side = [claude(*each, isSidechain=True) for each in enumerate(ANTHROPIC, 10)]
    mixed = [record for pair in zip(main, side, strict=True) for record in pair]
    assert [steps(result) for result in read(lines(*mixed)).results] == [STEPS, STEPS]


def test_a_session_that_ends_in_half_a_line_is_read_and_says_so():
    found = read(TRACES["Codex"] + '{"type": "response_it')
    assert steps(found.results[0]) == STEPS
    assert found.notes[0].startswith("Skipped line 8: the row is not valid JSON")


def test_a_trace_with_no_messages_is_named_as_holding_none():
    with pytest.raises(UserError, match="is OpenTelemetry traces, and holds no answers"):
        read(otlp({"http.method": "GET"}))


def test_langfuses_yes_or_no_scores_are_verdicts():
    scores = [
        {"name": "polite", "dataType": "BOOLEAN", "value": 0, "source": "ANNOTATION"},
        {"name": "stars", "dataType": "NUMERIC", "value": 1},
    ]
    [result] = read({"trace": {"id": "t1", "scores": scores}, "observations": OBSERVATIONS}).results
    assert [(label.source.value, label.met) for label in result.labels] == [("person", False)]
    assert result.test.columns["stars"] == "1"


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("anthropic-exchanges.json", (1, 1, 1)),
        ("atif-openhands.json", (1, 2, 1)),
        ("claude-code-small.jsonl", (1, 1, 1)),
        ("codex-small.jsonl", (1, 3, 3)),
        ("langfuse-trace.json", (1, 1, 1)),
        ("openai-chat-exchanges.json", (1, 2, 1)),
        ("openai-responses-exchanges.json", (1, 1, 1)),
        ("openinference-rag.otlp.json", (1, 0, 0)),
        ("otel-genai-span-attributes.json", (1, 1, 1)),
        ("otel-genai-tempo.json", (1, 1, 1)),
        ("tau-retail-failed.json", (29, 284, 284)),
    ],
)
def test_recorded_files_give_their_conversations_calls_and_results(shared, name, counts):
    results = read((shared / "data" / "traces" / name).read_bytes()).results
    kinds = Counter(kind for result in results for kind, _ in steps(result))
    assert (len(results), kinds["tool_call"], kinds["tool_result"]) == counts
