"""A prompt that its server silently cut gets no answer, and a whole one is never taken for cut."""

import pytest

from rubricate.core.messages import Message
from rubricate.llm.failures import ContextOverflow
from tests.support.server import Status, Stream, delta, event

PROSE = "The ferry leaves at noon, and the last one comes back by six. " * 500  # 6,500 words
JAPANESE = "船は正午に出て、最後の便は六時までに戻ります。" * 1300


def counting(provider, tokens, **figures):
    if provider == "ollama":
        counted = {"done": True, "prompt_eval_count": tokens}
        return Status(200, {"message": {"content": "Yes."}, **counted})
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, **figures}
    return Stream([delta("Yes.", finish="stop"), event({"choices": [], "usage": usage})])


@pytest.fixture
def send(serve, client):
    async def call(provider, context, turns, tokens, **figures):
        server, model = serve(counting(provider, tokens, **figures), provider=provider)
        server.listing = Status(200, {"models": [{"name": "m", "context_length": context}]})
        roles = ("user", "assistant", "user")
        return await client.complete(model, list(map(Message.of, roles, turns)))

    return call


CUT = {
    "to half the context": ("ollama", 4096, [PROSE], 2050),
    "with no word of the context": ("ollama", None, [PROSE], 2050),
    "to an odd context": ("ollama", None, [PROSE], 3000),
    "by only a little": ("ollama", 8192, [PROSE], 8192),
    "in Japanese": ("ollama", None, [JAPANESE], 2050),
    "in one long word": ("ollama", None, ["x" * 30_000], 2050),
    "of its earlier turns": ("ollama", None, [PROSE, "I see.", "When?"], 12),
    "by another server": ("lmstudio", None, [PROSE], 3310),
}
WHOLE = {
    "prose": ("ollama", 32768, [PROSE], 7510),
    "of one phrase in Japanese": ("ollama", None, ["ありがとうございます" * 3000], 3008),
    "with its prefix cached": ("ollama", 32768, [PROSE], 1400),
    "cached, with no word of the context": ("ollama", None, [PROSE], 30),
    "with earlier turns cached": ("ollama", 32768, [PROSE, "I see.", "When?"], 12),
    "of rules and spaces": ("ollama", None, [("-" * 80 + " " * 80 + "\n") * 400], 1200),
    "of long words": ("ollama", None, [" internationalization" * 1500], 1510),
    "in Japanese": ("ollama", None, [JAPANESE], 15_000),
    "from a server that counts nothing": ("vllm", None, [PROSE], 0),
}


@pytest.mark.parametrize("case", CUT)
async def test_a_cut_prompt_fails(send, case):
    with pytest.raises(ContextOverflow, match=f"read only {CUT[case][-1]:,} tokens") as raised:
        await send(*CUT[case])
    assert not raised.value.partial


@pytest.mark.parametrize("case", WHOLE)
async def test_a_whole_prompt_is_answered(send, case):
    assert (await send(*WHOLE[case])).text == "Yes."


async def test_a_count_that_could_be_a_limit_is_cleared_if_a_longer_prompt_counts_more(
    serve, client
):
    server, model = serve(counting("ollama", 8192), counting("ollama", 8221), provider="ollama")
    reply = await client.complete(model, [Message.of("user", PROSE)])
    assert (reply.text, reply.usage.input_tokens) == ("Yes.", 8192)
    assert server.requests[1]["options"] == {"num_predict": 1}


async def test_a_gateway_may_count_cached_tokens_apart(send):
    reply = await send("openai", None, [PROSE], 1500, prompt_tokens_details={"cached_tokens": 6000})
    assert reply.text == "Yes."


async def test_ollamas_small_context_is_raised_for_a_prompt_that_it_cut(serve, client):
    server, model = serve(counting("ollama", 2050), counting("ollama", 7510), provider="ollama")
    server.listing = Status(200, {"models": [{"name": "m", "context_length": 4096}]})
    reply = await client.complete(model, [Message.of("user", PROSE)])
    assert reply.usage.input_tokens == 7510
    assert server.requests[1]["options"] == {"num_ctx": 8192}
