"""What hosted services and Ollama really send: their waits, endings, errors and figures."""

import re
import time
from contextlib import aclosing
from dataclasses import replace

import pytest

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.models import Model, Sampling
from rubricate.core.providers import Endpoint
from rubricate.host.config import Config
from rubricate.llm import usage
from rubricate.llm.client import Client
from rubricate.llm.connections import endpoint_for
from rubricate.llm.failures import CallFailed, diagnose
from tests.support.server import Status, Stream, answer, delta, event

ENDPOINT = Endpoint(Model("m", "openai", "m"), "http://gpu.invalid/v1")
SCHEMA = {"type": "object"}
STOP = delta(finish="stop")


def error(status, message, **fields):
    return Status(status, {"error": {"message": message, **fields}})


def gemini_quota(quota, wait):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": wait}]
    return [{"error": {"code": 429, "message": "You exceeded your quota", "details": details}}]


async def failure_of(call):
    with pytest.raises(CallFailed) as raised:
        await call
    return raised.value


@pytest.mark.parametrize(
    ("body", "headers", "seconds"),
    [
        ("", {"retry-after": "7"}, 7),
        ("", {"retry-after-ms": "1500", "retry-after": "2"}, 1.5),
        (gemini_quota("RequestsPerMinutePerProject", "41s"), {}, 41),
        ({"error": {"message": "Please try again in 1m2.5s."}}, {}, 62.5),
        ("", {"x-ratelimit-remaining-tokens": "0", "x-ratelimit-reset-tokens": "250ms"}, 0.25),
        ("", {"retry-after": "nan"}, None),
    ],
)
def test_a_wait_is_read_wherever_it_is_given(body, headers, seconds):
    assert diagnose(ENDPOINT, 429, body, headers).retry_after == seconds


async def test_a_wait_is_kept_and_told(serve, tmp_path):
    _, model = serve(Status(429, gemini_quota("RequestsPerMinute", "0.2s")), "Yes.")
    waits = []
    async with aclosing(Client(tmp_path, on_wait=lambda _, wait: waits.append(wait))) as client:
        began = time.monotonic()
        await client.complete(model, [Message.of("user", "Hi")])
    assert time.monotonic() >= waits[0].until >= began + 0.2
    assert "is rate limited" in str(waits[0])
    assert waits[-1] is None


async def test_a_daily_quota_stops_the_model(serve, ask):
    server, model = serve(Status(429, gemini_quota("RequestsPerDayPerProject", "9s")))
    failure = await failure_of(ask(model))
    assert "daily quota: You exceeded" in str(failure)
    assert (failure.lasting, len(server.requests)) == (True, 1)


@pytest.mark.parametrize(
    "ending", ["refusal", "content_filter: RECITATION", "schema_enforcement_failed", "novel"]
)
@pytest.mark.parametrize("text", ["", "{}"])
async def test_an_ending_not_known_to_be_good_is_named_and_not_retried(serve, ask, ending, text):
    server, model = serve(answer(text, finish=ending))
    failure = await failure_of(ask(model, schema=SCHEMA))
    assert ending in str(failure)
    assert (failure.partial, failure.lasting, len(server.requests)) == (text, False, 1)


async def test_a_judge_that_refuses_is_asked_once(serve, ask):
    server, model = serve(Stream([delta(refusal="I can't help."), STOP]))
    assert "I can't help" in str(await failure_of(ask(model, schema=SCHEMA)))
    assert len(server.requests) == 1


async def test_a_full_context_cuts_an_answer_off(serve, ask):
    _, model = serve(answer("Half", finish="model_length"))
    completion = await ask(model)
    assert completion.cut_off
    assert "model_length" in completion.full_context


@pytest.mark.parametrize(
    ("reply", "said", "unsaid"),
    [
        (error(404, "No endpoints for this model match your data policy"), "data policy", "name"),
        (error(404, "The model `m` does not exist"), "does not exist. Check the name", "URL"),
        (
            error(400, "Provider returned error", metadata={"raw": '{"error": "No system role"}'}),
            "No system role",
            "Check",
        ),
        (error(413, "Request too large on tokens per minute (TPM)"), "tokens a minute", "context"),
        (error(401, "This key was revoked"), "was revoked", "URL"),
    ],
)
async def test_a_failure_quotes_the_server_and_advises_what_can_help(
    serve, ask, reply, said, unsaid
):
    _, model = serve(reply)
    message = str(await failure_of(ask(model)))
    assert said in message
    assert unsaid not in message


FULL = Status(200, {"message": {"thinking": "Hm"}, "done": True, "done_reason": "length"})
DONE = Status(200, {"message": {"content": "Yes."}, "done": True})


@pytest.mark.parametrize("trouble", [FULL, error(400, "exceeds the available context size")])
async def test_ollamas_small_default_context_is_raised_once_it_is_too_small(serve, ask, trouble):
    server, model = serve(trouble, DONE, provider="ollama")
    server.listing = Status(200, {"models": [{"name": "m:latest", "context_length": 4096}]})
    for _ in range(2):
        assert (await ask(model)).text == "Yes."
    assert [body["options"].get("num_ctx") for body in server.requests] == [None, 8192, 8192]


async def test_a_larger_context_on_ollama_is_never_lowered(serve, ask):
    server, model = serve(FULL, provider="ollama")
    server.listing = Status(200, {"models": [{"name": "m", "context_length": 32768}]})
    assert "Raise context" in (await ask(model)).full_context
    assert [body["options"] for body in server.requests] == [{}]


@pytest.mark.parametrize(("thinking_seconds", "tokens", "speed"), [(3, 300, 300 / 3.1), (0, 8, 40)])
def test_tokens_and_time_cover_the_same_span(monkeypatch, thinking_seconds, tokens, speed):
    moments = iter([0, thinking_seconds, thinking_seconds + 0.1, thinking_seconds + 0.1])
    monkeypatch.setattr(usage, "perf_counter", lambda: next(moments))
    meter = usage.Meter(ENDPOINT.model)
    meter.advance(16)
    meter.advance(16)
    meter.count(10, tokens)
    assert meter.usage(None).tokens_per_second == pytest.approx(speed)


@pytest.mark.parametrize(
    ("figures", "written", "cost"),
    [
        ({"total_tokens": 140}, 40, 500e-6),
        ({"cost": 0.25}, 10, 0.25),
        ({"cost": 0}, 10, 0),
        ({"prompt_tokens_details": {"cached_tokens": 80}}, 10, 128e-6),
        ({"prompt_tokens_details": {"cached_tokens": 20, "cache_write_tokens": 40}}, 10, 192e-6),
    ],
)
async def test_cost(serve, ask, figures, written, cost):
    counted = event({"usage": {"prompt_tokens": 100, "completion_tokens": 10, **figures}})
    prices = {"input_price": 1, "cached_input_price": 0.1, "output_price": 10}
    _, model = serve(Stream([delta("Yes."), STOP, counted]), **prices)
    spent = (await ask(model)).usage
    assert (spent.output_tokens, spent.cost) == (written, pytest.approx(cost))


@pytest.mark.parametrize(
    ("provider", "reply", "dollars"),
    [
        ("responses", {"input_tokens_details": {"cache_write_tokens": 1000}}, 2500),
        (
            "responses",
            {
                "input_tokens_details": {
                    "cache_write_tokens": 600,
                    "cache_write_tokens_details": {"ttl_12h_tokens": 200, "ttl_30m_tokens": 400},
                }
            },
            800 + 1000 + 1000,
        ),
        ("anthropic", {"cache_creation_input_tokens": 400}, 2000 + 1000),
        (
            "anthropic",
            {
                "cache_creation_input_tokens": 400,
                "cache_creation": {"ephemeral_1h_input_tokens": 100},
            },
            2000 + 750 + 400,
        ),
    ],
)
async def test_writing_to_the_cache_costs_more(serve, ask, provider, reply, dollars):
    ending = {"status": "completed", "output": [], "stop_reason": "end_turn", "content": []}
    whole = Status(200, {**ending, "usage": {"input_tokens": 1000, "output_tokens": 1, **reply}})
    _, model = serve(whole, provider=provider, input_price=2e6)
    assert (await ask(model)).usage.cost == pytest.approx(dollars)


@pytest.mark.parametrize(
    "pieces",
    [
        [[{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}], "Yes."],
        ["[THI", "NK]Hm.[/TH", "INK]Yes."],
    ],
)
async def test_mistrals_thinking(serve, ask, pieces):
    _, model = serve(Stream([*map(delta, pieces), STOP]))
    completion = await ask(model)
    assert (completion.text, completion.thinking) == ("Yes.", "Hm.")


async def test_a_model_that_may_not_stream_is_asked_without(serve, ask):
    whole = Status(200, {"choices": [{"message": {"content": "Yes."}, "finish_reason": "stop"}]})
    server, model = serve(error(400, "Verify your organization", param="stream"), whole)
    for _ in range(2):
        assert (await ask(model)).text == "Yes."
    assert [(b["stream"], "stream_options" in b) for b in server.requests[1:]] == [(False,) * 2] * 2


async def test_a_model_that_has_only_the_responses_api_is_moved_to_it(serve, ask, notices):
    text = {"type": "message", "content": [{"type": "output_text", "text": "Yes."}]}
    server, model = serve(
        error(404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        Status(200, {"status": "completed", "error": None, "output": [text]}),
    )
    for _ in range(2):
        assert (await ask(model, sampling=Sampling(seed=1))).text == "Yes."
    assert server.paths == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    (notice,) = notices
    assert "seed" in notice


async def test_responses_says_how_it_ended(serve, ask):
    def ending(reason):
        details = {"status": "incomplete", "incomplete_details": {"reason": reason}}
        return Stream([event({"type": "response.incomplete", "response": details})])

    _, model = serve(ending("max_output_tokens"), ending("content_filter"), provider="responses")
    assert (await ask(model)).cut_off
    assert "content_filter" in str(await failure_of(ask(model)))


def said(text, phase):
    content = [{"type": "output_text", "text": text}]
    return {"type": "message", "role": "assistant", "phase": phase, "content": content}


def responses_stream(*items, phases_first=True):
    events = []
    for index, item in enumerate(items):
        opening = {"type": item["type"], "phase": item.get("phase") if phases_first else None}
        events.append(
            {"type": "response.output_item.added", "output_index": index, "item": opening}
        )
        for part in item.get("content", ()):
            events.append({"type": "response.output_text.delta", "delta": part["text"]})
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": {"output": items}})
    return Stream([*map(event, events)])


PHASES = [said("Checking.", "commentary"), said("Lima", "final_answer")]


@pytest.mark.parametrize(
    "reply",
    [
        responses_stream(*PHASES),
        responses_stream(*PHASES, phases_first=False),
        Status(200, {"status": "completed", "output": PHASES}),
    ],
)
async def test_only_the_final_phase_is_the_answer_and_both_go_back(serve, client, reply):
    server, model = serve(reply, provider="responses", reasoning="off")
    question = Message.of("user", "Peru?")
    first = await client.complete(model, [question])
    assert (first.text, first.thinking) == ("Lima", "Checking.")
    await client.complete(model, [question, Message("assistant", first.parts), question])
    assert server.requests[1]["input"][1:3] == PHASES


async def test_a_stored_answer_goes_back_as_final_unless_the_server_knows_no_phases(serve, client):
    refusal = error(400, "Unknown parameter: 'input[1].phase'.")
    two = responses_stream(said("One.", None), said("Two.", None))
    server, model = serve(refusal, two, provider="responses")
    history = [Message.of("user", "A"), Message.of("assistant", "B"), Message.of("user", "C")]
    assert (await client.complete(model, history)).text == "One.\n\nTwo."
    phases = [[item.get("phase") for item in body["input"]] for body in server.requests]
    assert phases == [[None, "final_answer", None], [None] * 3]


@pytest.mark.parametrize("encrypted", ["secret", None])
async def test_responses_gets_a_round_of_calls_back_in_order(serve, client, encrypted):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": encrypted}
    call = {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"}
    items = [thought, PHASES[0], {**call, "id": "fc_1"}]
    server, model = serve(responses_stream(*items), provider="responses")
    reply = await client.complete(model, [Message.of("user", "Go")])
    await client.complete(model, [Message.of("user", "Go"), Message("assistant", reply.parts)])
    assert server.requests[1]["input"][1:-1] == (items if encrypted else [PHASES[0], call])


@pytest.mark.parametrize(
    "objection",
    [
        "This model is only supported in v1/responses and not in v1/chat/completions.",
        "The chatCompletion operation does not work with the specified model, m.",
    ],
)
async def test_azure_names_the_deployment_in_the_body_for_responses(serve, ask, client, objection):
    server, _ = serve(error(400, objection), responses_stream(PHASES[1]))
    base = server.url.removesuffix("/v1")
    model = Config().model(f"openai:m@{base}/openai/deployments/prod?api-version=preview")
    assert (await ask(model)).text == "Lima"
    await client.list_models(model)
    assert [path.removesuffix("?api-version=preview") for path in server.paths] == [
        *("/openai/deployments/prod/chat/completions", "/openai/responses", "/openai/models")
    ]
    assert server.requests[1]["model"] == "prod"


async def test_claudes_last_count_stands_and_keeps_the_cached_tokens(serve, ask):
    first = {"message": {"usage": {"input_tokens": 90, "cache_read_input_tokens": 500}}}
    last = {"delta": {"stop_reason": "end_turn"}, "usage": {"input_tokens": 70}}
    _, model = serve(Stream([event(first), event(last)]), provider="anthropic")
    assert (await ask(model)).usage.input_tokens == 570


async def test_azure(serve, ask, monkeypatch):
    monkeypatch.setenv("AZURE_KEY", "secret-key")
    server, _ = serve("Yes.")
    model = Config().model(f"openai:m@{server.url}/deployments/d?api-version=2025-04-01-preview")
    await ask(replace(model, key_env="AZURE_KEY"))
    assert server.paths == ["/v1/deployments/d/chat/completions?api-version=2025-04-01-preview"]
    assert server.headers[0]["api-key"] == "secret-key"
    with pytest.raises(UserError, match="other than api-version"):
        Config().model(f"openai:m@{server.url}?api-version=1&key=x")


@pytest.mark.parametrize(
    ("provider", "variable", "value", "url"),
    [
        ("openai", "OPENAI_BASE_URL", "https://gate.invalid/v1/", "https://gate.invalid/v1"),
        ("anthropic", "ANTHROPIC_BASE_URL", "https://gate.invalid", "https://gate.invalid"),
        ("ollama", "OLLAMA_HOST", "gpu.invalid", "http://gpu.invalid:11434"),
        ("ollama", "OLLAMA_HOST", ":9", "http://127.0.0.1:9"),
    ],
)
def test_a_variable_names_the_usual_server_which_alone_gets_the_key(
    monkeypatch, provider, variable, value, url
):
    monkeypatch.setenv(variable, value)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "secret-key")
    usual = endpoint_for(Config().model(f"{provider}:m"))
    assert (usual.url, usual.key) == (url, "secret-key")
    assert endpoint_for(Config().model(f"{provider}:m@{url}")).key is None
    with pytest.raises(UserError, match="empty URL"):
        Config().model(f"{provider}:m@")


def test_time_to_first_token_needs_no_usage_from_the_server(cli, server, run_suite):
    server.respond = lambda body: Stream([delta("Yes."), STOP])
    assert "First token" in run_suite(models=("a", "b"), judges=()).out
    assert len(re.findall(r"\d\.\d\d s", cli("compare").out)) == 2
