"""Against real servers. The model is tiny, so these check a reply's form and not its sense."""

import json
import subprocess
import sys
from contextlib import aclosing
from dataclasses import replace

import httpx
import pytest
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from rubricate.core.messages import Message, ToolCall, ToolResult
from rubricate.core.models import Sampling
from rubricate.core.replies import TextChunk
from rubricate.core.tools import Tool
from rubricate.host.config import Config
from rubricate.llm.client import Client
from rubricate.llm.connections import endpoint_for
from rubricate.llm.doctor import Doctor
from rubricate.llm.failures import CallFailed, ContextOverflow
from rubricate.llm.local.servers import LocalServers
from rubricate.llm.protocols.ollama import address, context_in_use
from tests.support.real_models import SMOLLM2

QUESTION = [Message.of("user", "Describe the capital of France.")]
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string", "maxLength": 12}},
    "required": ["city"],
    "additionalProperties": False,
}


@pytest.fixture
async def client(builtin_models_dir, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # a downloaded model needs no network
    async with aclosing(Client(builtin_models_dir)) as made:
        yield made


@pytest.fixture
def model(request):
    if request.param == "local":
        return SMOLLM2
    url = request.getfixturevalue("ollama_url")
    return Config().model(f"{request.param}:smol@{url}/v1")


def through(*providers):
    return pytest.mark.parametrize("model", providers, indirect=True)


@through("local", "ollama", "openai", "responses", "anthropic")
async def test_an_answer_streams(client, model):
    events = []
    settings = Sampling(temperature=0, max_tokens=16)
    completion = await client.complete(model, QUESTION, sampling=settings, on_event=events.append)
    pieces = [event.text for event in events if isinstance(event, TextChunk)]
    assert len(pieces) > 1
    assert "".join(pieces) == completion.text
    assert completion.cut_off
    assert completion.usage.output_tokens == 16
    assert completion.usage.input_tokens
    assert any("smol" in name for name in await client.list_models(model))


@through("local", "ollama", "openai", "responses")
async def test_a_schema_is_enforced(client, model):
    settings = Sampling(temperature=0, max_tokens=100)
    completion = await client.complete(model, QUESTION, sampling=settings, schema=SCHEMA)
    assert set(json.loads(completion.text)) == {"city"}


WEATHER = Tool("weather", "Now.", {"properties": {"city": {"type": "string"}}})


def lesson():
    """Turns with calls and results, enough of them for a tiny model to copy."""
    for city in ("Rome", "Lima", "Cairo"):
        yield Message.of("user", f"Weather in {city}?")
        call = ToolCall("weather", json.dumps({"city": city}))
        yield Message("assistant", (call, ToolResult("Sunny", "weather")))
    yield Message.of("user", "Weather in Oslo?")


@through("ollama", "openai", "responses", "anthropic")
async def test_ollama_takes_tools_and_results_and_its_calls_are_read(client, model):
    settings = Sampling(temperature=0, max_tokens=40)
    reply = await client.complete(model, [*lesson()], sampling=settings, tools=[WEATHER])
    call = reply.tool_calls[0]
    assert (call.name, json.loads(call.arguments)) == ("weather", {"city": "Oslo"})


@pytest.mark.parametrize("provider", ["llamacpp", "responses", "anthropic"])
async def test_llama_cpp_takes_tools_and_results(client, builtin_models_dir, monkeypatch, provider):
    async def ask(endpoint):
        monkeypatch.setenv("BUILT_IN_KEY", endpoint.key)
        model = replace(Config().model(f"{provider}:m@{endpoint.url}"), key_env="BUILT_IN_KEY")
        settings = Sampling(temperature=0, max_tokens=4)
        return await client.complete(model, [*lesson()], sampling=settings, tools=[WEATHER])

    async with aclosing(LocalServers(builtin_models_dir, print, print)) as servers:
        reply = await servers.complete(SMOLLM2, ask, 300)
    assert reply.usage.input_tokens > 60


@through("local", "ollama", "anthropic")
async def test_doctor_is_right(client, model):
    found = [each async for each in Doctor(client, model).examine()]
    # The model is too small to call a tool unprompted. Ollama's Messages API ignores a schema.
    lacking = {"tool calls"}
    if model.provider == "anthropic":
        lacking |= {"JSON schema", "log-probabilities"}
    assert {each.subject for each in found if not each.works} == lacking


@through("local", "ollama", "openai")
async def test_the_first_tokens_log_probabilities(client, model):
    settings = Sampling(temperature=0, max_tokens=1)
    reply = await client.complete(model, QUESTION, sampling=settings, top_logprobs=3)
    (first,) = reply.odds
    assert max(first.logprobs, key=first.logprobs.get) == first.token == reply.text
    assert len(first.logprobs) == 3


@through("ollama")
async def test_ollama_says_which_context_it_is_using(client, model):
    await client.complete(replace(model, context=512), QUESTION, sampling=Sampling(max_tokens=1))
    loaded = httpx.get(address(endpoint_for(model), "/api/ps"), trust_env=False).json()
    assert context_in_use(loaded, model) == 512


@through("local", "ollama")
async def test_too_long_a_prompt_is_refused_rather_than_shortened(client, model):
    with pytest.raises(ContextOverflow):
        await client.complete(replace(model, context=256), [Message.of("user", "word " * 3000)])


@pytest.mark.parametrize("provider", ["openai", "responses", "anthropic"])
async def test_a_prompt_that_ollama_silently_cuts_gets_no_answer(client, ollama_url, provider):
    narrow = {"model": "narrow", "from": "smol", "parameters": {"num_ctx": 1024}, "stream": False}
    httpx.post(f"{ollama_url}/api/create", json=narrow, trust_env=False).raise_for_status()
    model = Config().model(f"{provider}:narrow@{ollama_url}/v1+max_tokens=16")
    sentence = "The ferry, which is slow, leaves at noon. "
    for _ in range(2):  # the second time, the prompt is cached
        assert (await client.complete(model, [Message.of("user", sentence * 60)])).text
    with pytest.raises(ContextOverflow, match="read only"):
        await client.complete(model, [Message.of("user", sentence * 110)])


@through("ollama", "openai", "anthropic")
async def test_an_unknown_model(client, model):
    with pytest.raises(CallFailed, match="has no model 'absent'"):
        await client.complete(replace(model, model="absent"), QUESTION)


def test_the_built_in_server_wants_its_key_and_dies_with_a_killed_app(builtin_models_dir):
    app = f"""
import asyncio, pathlib
from rubricate.core.models import Model, Sampling
from rubricate.llm.local.servers import LocalServers

async def hold(endpoint):
    print(endpoint.url, flush=True)
    await asyncio.Event().wait()

servers = LocalServers(pathlib.Path({str(builtin_models_dir)!r}), print, print)
asyncio.run(servers.complete({SMOLLM2!r}, hold, 300))
"""

    def status():
        try:
            return httpx.post(f"{url}/chat/completions", json={}, trust_env=False).status_code
        except httpx.TransportError:
            return None

    with subprocess.Popen([sys.executable, "-c", app], stdout=subprocess.PIPE, text=True) as parent:
        try:
            url = parent.stdout.readline().strip()
            assert url.startswith("http://127.0.0.1:")
            assert status() == 401
        finally:
            parent.kill()
    until_gone = Retrying(
        retry=retry_if_result(bool), stop=stop_after_delay(30), wait=wait_fixed(0.1)
    )
    assert until_gone(status) is None
