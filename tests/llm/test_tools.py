"""Tool calls and log-probabilities, over every protocol."""

import json
from functools import partial

import pytest

from rubricate.core.endings import Ending
from rubricate.core.messages import Message, Text, Thinking, ToolCall, ToolResult
from rubricate.core.models import Model
from rubricate.core.tools import Tool
from rubricate.llm.dialect import Dialect
from rubricate.llm.failures import CallFailed
from rubricate.llm.framing import Framer
from rubricate.llm.reply import Reply
from tests.support.server import Status, Stream, delta, event
from tests.support.wire import BY_PROVIDER, CALLS

TOOLS = [Tool("find_order", "Finds one.", {"properties": {"id": {"type": "string"}}})]
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}}
QUESTION = Message.of("user", "Where is it?")


def calls_of(completion):
    return [(call.name, json.loads(call.arguments)) for call in completion.tool_calls]


@pytest.mark.parametrize("provider", BY_PROVIDER)
def test_calls_read_the_same_split_at_any_byte(provider):
    model, data = Model("m", provider, "m"), b"".join(BY_PROVIDER[provider]())
    for at in range(len(data)):
        reply = Reply(model, lambda event: None)
        framer = Framer(partial(Dialect.usual(model).wire.read, reply=reply))
        for chunk in (data[:at], data[at:]):
            framer.feed(chunk)
            reply.flush()
        completion = reply.completion()
        assert completion.parts[:2] == (Thinking("Hm."), Text("Looking."))
        assert calls_of(completion) == CALLS
        assert [call.call_id for call in completion.tool_calls] == ["c0", "c1"]
        assert reply.ending is Ending.FINISHED


@pytest.fixture
def round_trip(serve, client):
    """The request that carries the results of a reply's calls."""

    async def go(provider):
        server, model = serve(Stream(list(BY_PROVIDER[provider]())), provider=provider)
        reply = await client.complete(model, [QUESTION], tools=TOOLS)
        assert calls_of(reply) == CALLS
        results = [ToolResult(f"R{c.call_id}", c.name, c.call_id) for c in reply.tool_calls]
        trace = Message("assistant", (*reply.parts, *reversed(results)))
        await client.complete(model, [QUESTION, trace], tools=TOOLS)
        return server.requests[1]

    return go


async def test_chat_completions_get_results_by_id_and_gemini_its_signature(round_trip):
    body = await round_trip("gemini")
    _, said, *results = body["messages"]
    assert body["tools"][0]["function"]["parameters"] == SCHEMA
    assert json.loads(said["tool_calls"][0]["function"]["arguments"]) == CALLS[0][1]
    assert said["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "sig"}}
    assert results == [
        {"role": "tool", "tool_call_id": c, "content": f"R{c}"} for c in ("c0", "c1")
    ]


async def test_anthropic_gets_its_signed_thinking_back_and_the_results_together(round_trip):
    body = await round_trip("anthropic")
    _, said, results = body["messages"]
    assert body["tools"][0]["input_schema"] == SCHEMA
    assert said["content"][0] == {"type": "thinking", "thinking": "Hm.", "signature": "sig"}
    assert [block["input"] for block in said["content"][2:]] == [CALLS[0][1], {}]
    assert [(r["tool_use_id"], r["content"]) for r in results["content"]] == [
        ("c0", "Rc0"),
        ("c1", "Rc1"),
    ]


async def test_anthropic_gets_its_blocks_back_in_their_order(serve, client):
    blocks = [
        {"type": "thinking", "thinking": "First.", "signature": "s1"},
        {"type": "text", "text": "One."},
        {"type": "tool_use", "id": "c0", "name": "find_order", "input": {"id": "1"}},
        {"type": "redacted_thinking", "data": "hidden"},
        {"type": "thinking", "thinking": "Second.", "signature": "s2"},
        {"type": "text", "text": "Two."},
        {"type": "tool_use", "id": "c1", "name": "find_order", "input": {"id": "2"}},
    ]
    events = [event({"index": n, "content_block": block}) for n, block in enumerate(blocks)]
    ending = event({"delta": {"stop_reason": "tool_use"}})
    server, model = serve(Stream([*events, ending]), provider="anthropic")
    reply = await client.complete(model, [QUESTION], tools=TOOLS)
    assert reply.text == "One.\n\nTwo."
    await client.complete(model, [QUESTION, Message("assistant", reply.parts)], tools=TOOLS)
    assert server.requests[1]["messages"][1]["content"] == blocks


async def test_ollama_gets_arguments_as_objects_and_results_by_name(round_trip):
    _, said, first, _ = (await round_trip("ollama"))["messages"]
    assert said["tool_calls"][0]["function"]["arguments"] == CALLS[0][1]
    assert (first["tool_name"], first["content"]) == ("find_order", "Rc0")


async def test_responses_gets_items(round_trip):
    body = await round_trip("responses")
    assert (body["tools"][0]["name"], body["store"]) == ("find_order", False)
    assert [(item["type"], item.get("call_id")) for item in body["input"][2:]] == [
        *(("function_call", "c0"), ("function_call", "c1")),
        *(("function_call_output", "c0"), ("function_call_output", "c1")),
    ]


async def test_a_history_is_mended_into_one_that_servers_take(serve, client):
    server, model = serve("Yes.")
    parts = (ToolCall("a", "{broken"), ToolCall("b", "{}"), ToolResult("B", "b"))
    await client.complete(model, [QUESTION, Message("assistant", parts), QUESTION])
    _, said, unanswered, answered, _ = server.requests[0]["messages"]
    ids = [call["id"] for call in said["tool_calls"]]
    assert len(set(ids)) == 2
    assert said["tool_calls"][0]["function"]["arguments"] == "{}"
    assert [unanswered["tool_call_id"], answered["tool_call_id"]] == ids
    assert answered["content"] == "B"


async def test_tools_are_never_dropped(serve, ask):
    server, model = serve(Status(400, {"error": "m does not support tools"}))
    with pytest.raises(CallFailed, match="does not support tools"):
        await ask(model, tools=TOOLS)
    assert len(server.requests) == 1
    with pytest.raises(CallFailed, match="can't be given tools"):
        await ask(Model("p", "cmd", "p", command=("absent",)), tools=TOOLS)


ODDS = [{"token": "Yes", "logprob": -0.1, "top_logprobs": [{"token": "No", "logprob": -2.4}]}]
CHOICE = {"delta": {"content": "Yes"}, "logprobs": {"content": ODDS}, "finish_reason": "stop"}
WITH_ODDS = {
    "openai": [{"choices": [CHOICE]}],
    "ollama": [{"message": {"content": "Yes"}, "logprobs": ODDS, "done": True}],
    "responses": [
        {"type": "response.output_text.delta", "delta": "Yes", "logprobs": ODDS},
        {"type": "response.completed", "response": {}},
    ],
}


@pytest.mark.parametrize("provider", WITH_ODDS)
async def test_log_probabilities(serve, ask, provider):
    server, model = serve(Stream([*map(event, WITH_ODDS[provider])]), provider=provider)
    (first,) = (await ask(model, top_logprobs=5)).odds
    assert (first.token, first.logprobs) == ("Yes", {"Yes": -0.1, "No": -2.4})
    assert server.requests[0]["top_logprobs"] == 5


@pytest.mark.parametrize("status", [400, 403])
async def test_a_server_that_refuses_log_probabilities_still_answers(serve, ask, status):
    refusal = Status(status, {"error": {"message": "You are not allowed to request logprobs"}})
    server, model = serve(refusal, Stream([delta("Yes", finish="stop")]))
    completion = await ask(model, top_logprobs=5)
    assert (completion.text, completion.odds) == ("Yes", ())
    assert "logprobs" not in server.requests[1]
