"""What is sent to a server, and what is made of a sound reply."""

import asyncio
import json
from contextlib import aclosing
from dataclasses import replace

import pytest

from rubricate.core.messages import Message
from rubricate.core.models import Model, Sampling
from rubricate.core.replies import Started, TextChunk
from rubricate.llm.client import Client
from rubricate.llm.connections import endpoint_for
from rubricate.llm.failures import CallFailed
from tests.support.real_models import free_port
from tests.support.server import Status, Stream, answer, delta, event, stall

SCHEMA = {
    "type": "object",
    "properties": {
        "maximum": {"type": "integer", "minimum": 1, "maximum": 10},
        "reasons": {"type": "array", "maxItems": 3, "items": {"type": "string", "maxLength": 9}},
    },
    "required": ["maximum", "reasons"],
    "additionalProperties": False,
}
STOP = delta(finish="stop")
ANTHROPIC_REPLY = Stream(
    [
        event({"message": {"model": "real", "usage": {"input_tokens": 7}}}),
        event({"delta": {"type": "thinking_delta", "thinking": "Hm."}}),
        event({"delta": {"type": "text_delta", "text": "Yes."}}),
        event({"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}}),
    ]
)


def ollama_reply(**figures):
    return Status(200, {"message": {"content": "Yes.", "thinking": "Hm."}, "done": True, **figures})


def refusal(message, status=400):
    return Status(status, {"error": {"message": message}})


async def test_an_answer_streams_in_with_its_usage(serve, ask):
    _, model = serve("Hello you", input_price=2.0, output_price=10.0)
    events = []
    completion = await ask(model, on_event=events.append)
    usage = completion.usage
    assert events[0] == Started()
    assert "".join(event.text for event in events[1:]) == "Hello you"
    assert (completion.text, completion.cut_off) == ("Hello you", False)
    assert (usage.input_tokens, usage.output_tokens, usage.served_by) == (10, 3, "scripted")
    assert usage.cost == pytest.approx(50e-6)
    assert None not in (usage.seconds, usage.first_token_seconds, usage.tokens_per_second)


async def test_only_settings_that_were_set_are_sent(serve, ask):
    server, model = serve(answer("Hi", finish="length"), sampling=Sampling(0, max_tokens=9))
    assert (await ask(model, sampling=Sampling(max_tokens=5))).cut_off
    (body,) = server.requests
    assert (body.pop("temperature"), body.pop("max_tokens")) == (0, 5)
    assert set(body) == {"model", "messages", "stream", "stream_options"}


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content", "thinking"])
async def test_thinking_in_a_field_of_its_own(serve, ask, field):
    _, model = serve(Stream([delta(**{field: "Hm."}), delta("Yes."), STOP]))
    completion = await ask(model)
    assert (completion.text, completion.thinking) == ("Yes.", "Hm.")


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ("", ""),
        ("a\u2028b\u0085c", "a\u2028b\u0085c"),
        (Stream([delta(refusal="I won't."), STOP]), "I won't."),
        (Stream([delta([{"type": "text", "text": "Part"}]), STOP]), "Part"),
        (
            Status(200, {"choices": [{"message": {"content": "All"}, "finish_reason": "stop"}]}),
            "All",
        ),
    ],
)
async def test_the_text_of_a_reply(serve, ask, reply, text):
    _, model = serve(reply)
    assert (await ask(model)).text == text


async def test_halves_of_a_surrogate_pair_are_joined_or_replaced(serve, ask):
    halves = [{"choices": [{"delta": {"content": half}}]} for half in "\ud83d\ude00\ud83d"]
    _, model = serve(Stream([*(f"data: {json.dumps(e)}\n\n".encode() for e in halves), STOP]))
    assert (await ask(model)).text == "😀�"


async def test_ollama_is_told_never_to_shorten_the_prompt(serve, ask):
    server, model = serve(ollama_reply(eval_count=6, eval_duration=2 * 10**9), provider="ollama")
    completion = await ask(model, sampling=Sampling(max_tokens=5))
    (body,) = server.requests
    assert server.paths == ["/api/chat"]
    assert (body["truncate"], body["shift"]) == (False, False)
    assert body["options"] == {"num_predict": 5}
    assert (completion.thinking, completion.usage.tokens_per_second) == ("Hm.", 3)


async def test_swapping_models_is_pointed_out_once(serve, ask, notices):
    _, model = serve(ollama_reply(load_duration=3 * 10**9), provider="ollama")
    judge = replace(model, model="judge")
    for each in (model, model, judge):
        await ask(each)
    assert notices == []
    for each in (model, judge, model):
        await ask(each)
    (notice,) = notices
    assert "--one-at-a-time" in notice


async def test_anthropic_gets_the_system_prompt_apart_and_a_schema_without_limits(serve, client):
    server, model = serve(ANTHROPIC_REPLY, provider="anthropic")
    messages = [Message.of("system", "Be brief."), Message.of("user", "Hi")]
    completion = await client.complete(model, messages, schema=SCHEMA)
    (body,) = server.requests
    assert server.paths == ["/v1/messages"]
    assert (body["system"], body["messages"]) == ("Be brief.", [{"role": "user", "content": "Hi"}])
    assert body["output_config"]["format"]["schema"] == {
        "type": "object",
        "required": ["maximum", "reasons"],
        "additionalProperties": False,
        "properties": {
            "maximum": {"type": "integer"},
            "reasons": {"type": "array", "items": {"type": "string"}},
        },
    }
    assert (completion.text, completion.thinking) == ("Yes.", "Hm.")
    assert (completion.usage.input_tokens, completion.usage.served_by) == (7, "real")


async def test_a_tests_refused_settings_are_swapped_or_dropped_and_remembered(serve, ask, notices):
    server, model = serve(
        refusal("'max_tokens' is unsupported; use 'max_completion_tokens'"),
        refusal("'temperature' is unsupported"),
        "Yes.",
    )
    for _ in range(2):
        await ask(model, sampling=Sampling(temperature=0, max_tokens=5))
    assert len(server.requests) == 4
    assert server.requests[-1]["max_completion_tokens"] == 5
    assert not {"temperature", "max_tokens"} & set(server.requests[-1])
    (notice,) = notices
    assert "temperature" in notice


@pytest.mark.parametrize("objection", [refusal("Unavailable"), refusal("bad schema", 500), ""])
async def test_asking_for_json_falls_back_in_steps_and_is_remembered(serve, ask, objection):
    server, model = serve(objection, objection, "{}")
    for _ in range(2):
        assert (await ask(model, schema=SCHEMA)).text == "{}"
    asked = [body.get("response_format", {}).get("type") for body in server.requests]
    assert asked == ["json_schema", "json_object", None, None]


async def test_a_fall_back_that_did_not_help_is_forgotten(serve, ask):
    server, model = serve(*[refusal("Not this prompt")] * 3, "{}")
    with pytest.raises(CallFailed, match="Not this prompt"):
        await ask(model, schema=SCHEMA)
    await ask(model, schema=SCHEMA)
    assert server.requests[-1]["response_format"]["type"] == "json_schema"


async def test_a_providers_key_goes_elsewhere_only_if_the_config_says_so(serve, ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-key\n")
    server, model = serve("Yes.")
    await ask(model)
    await ask(replace(model, key_env="OPENAI_API_KEY", headers={"X-Team": "red"}))
    assert "authorization" not in server.headers[0]
    assert server.headers[1].items() >= {("authorization", "Bearer secret-key"), ("x-team", "red")}
    assert endpoint_for(Model("openai:m", "openai", "m")).key == "secret-key"


async def test_loopback_is_reached_directly_on_one_connection(serve, ask, monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    server, model = serve("Yes.")
    assert [(await ask(model)).text for _ in range(3)] == ["Yes."] * 3
    assert len(server.connections) == 1


async def test_models_on_one_server_share_its_limit_and_cancelling_frees_a_slot(serve, ask):
    server, model = serve(stall("Wait"), "Yes.", concurrency=1)
    streaming = asyncio.Queue()
    first = asyncio.create_task(ask(model, on_event=streaming.put_nowait))
    assert [await streaming.get(), await streaming.get()] == [Started(), TextChunk("Wait")]
    second = asyncio.create_task(ask(replace(model, model="other"), on_event=streaming.put_nowait))
    await asyncio.sleep(0)
    assert streaming.empty()
    first.cancel()
    assert (await second).text == "Yes."
    assert first.cancelled()
    assert len(server.requests) == 2


async def test_the_limit_is_the_argument_then_the_config_then_the_default(tmp_path, client):
    model = Model("m", "openai", "m", "http://localhost:9/v1", concurrency=3)
    neighbour = Model("n", "ollama", "n", "http://127.0.0.1:9")
    assert client.server(model) == client.server(neighbour)
    assert [client.limit(model), client.limit(neighbour)] == [3, 3]
    assert client.limit(Model("v", "vllm", "v")) == 4
    async with aclosing(Client(tmp_path, concurrency=7)) as told:
        assert [told.limit(model), told.limit(Model("l", "local", "smollm2"))] == [7, 1]


async def test_listing_models_tests_the_connection(serve, client):
    server, model = serve("unused")
    assert await client.list_models(model) == ["scripted"]
    server.listing = Status(200, "<html>Welcome</html>")
    with pytest.raises(CallFailed, match="a web page came back"):
        await client.list_models(model)
    server.listing = stall()
    with pytest.raises(CallFailed, match="did not answer"):
        await client.list_models(replace(model, timeout=0.2))
