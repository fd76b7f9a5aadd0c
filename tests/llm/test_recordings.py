"""Replies recorded from real servers, replayed byte for byte."""

import pytest

from rubricate.llm.failures import CallFailed
from tests.support.server import Raw

WHOLE = [
    *("llama-stream-usage", "llama-json-schema", "llama-unicode-line-separator"),
    *("ollama-stream-usage", "ollama-json-schema", "ollama-unicode-line-separator"),
    "ollama-max-completion-tokens",
]
CUT_OFF = [
    *("llama-anthropic-stream", "llama-anthropic-output-config", "llama-json-schema-cutoff"),
    *("llama-logprobs", "llama-max-completion-tokens", "llama-max-tokens"),
    *("llama-reasoning-effort", "llama-unknown-model", "xllamacpp-stream-usage"),
    *("ollama-anthropic-stream", "ollama-anthropic-output-config", "ollama-json-schema-cutoff"),
    *("ollama-context-overflow", "ollama-context-overflow-multiturn", "ollama-logprobs"),
    *("ollama-max-tokens", "ollama-native-chat", "ollama-native-num-ctx", "ollama-wrong-key"),
]
FAILED = {
    "llama-bad-schema": "refused the request",
    "llama-context-overflow": "too long",
    "llama-loading-503": "still loading",
    "llama-wrong-key": "wants a key",
    "ollama-bad-schema": "refused the request",
    "ollama-midstream-crash": "stopped before the end",
    "ollama-native-midstream-crash": "unexpected EOF",
    "ollama-native-overflow-truncate-false": "too long",
    "ollama-native-unknown-model": "ollama pull",
    "ollama-reasoning-effort": "does not support thinking",
    "ollama-repeat-abort": "stopped before the end",
    "ollama-repeat-abort-nonstream": "stopped before the end",
    "ollama-unknown-model": "has no model",
    "xllamacpp-context-overflow": "too long",
    "xllamacpp-wrong-key": "wants a key",
}


@pytest.fixture
def replay(shared, serve):
    def start(name):
        recording = Raw((shared / "data" / "wire" / f"{name}.http").read_bytes())
        provider = "ollama" if "native" in name else "anthropic" if "anthropic" in name else "vllm"
        server, model = serve(recording, provider=provider, timeout=2)
        server.listing = recording
        return model

    return start


@pytest.mark.parametrize("name", WHOLE + CUT_OFF)
async def test_answers(replay, ask, name):
    completion = await ask(replay(name))
    assert completion.text
    assert completion.cut_off == (name in CUT_OFF)
    assert completion.usage.input_tokens
    assert completion.usage.output_tokens
    assert "smol" in completion.usage.served_by.lower()


@pytest.mark.parametrize("server", ["llama", "ollama"])
async def test_a_line_separator_stays_in_the_text(replay, ask, server):
    assert "\u2028" in (await ask(replay(f"{server}-unicode-line-separator"))).text


async def test_ollama_behind_chat_completions_gets_a_warning(replay, ask, notices):
    await ask(replay("ollama-context-overflow"))
    (notice,) = notices
    assert "shortens long prompts" in notice


@pytest.mark.parametrize("name", FAILED)
async def test_failures(replay, ask, name):
    with pytest.raises(CallFailed, match=FAILED[name]):
        await ask(replay(name))


@pytest.mark.parametrize("name", ["llama-models", "ollama-models", "ollama-native-tags"])
async def test_model_lists(replay, client, name):
    assert {"smol", "smol:latest"} & set(await client.list_models(replay(name)))
