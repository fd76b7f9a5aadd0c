"""No fault may pass for an answer, or hang a call."""

import asyncio
from contextlib import aclosing
from email.utils import formatdate

import pytest

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.models import Model
from rubricate.core.replies import Started, TextChunk
from rubricate.llm.client import Client
from rubricate.llm.failures import CallFailed, ContextOverflow
from rubricate.llm.pacing import MOST_TRIES
from rubricate.llm.reply import MOST_CHARACTERS
from tests.support.real_models import free_port
from tests.support.server import (
    DONE,
    Raw,
    Status,
    Stream,
    answer,
    delta,
    endless,
    event,
    keep_alives,
    reset,
    stall,
    unfinished,
)

STOP = delta(finish="stop")
PAGE = "<!DOCTYPE html>\n<html><body>Bad gateway</body></html>"
PASSING = {
    "reset": reset("Half"),
    "no reply": Raw(b""),
    "not HTTP": Raw(b"hello\r\n\r\n"),
    "no finish reason": unfinished("Half"),
    "done without a finish reason": Stream([delta("Half"), DONE]),
    "error as the finish reason": answer("Half", finish="error"),
    "500": Status(500, {"error": {"message": "Oops\n\x1b[2J"}}),
    "error object under 200": Stream([delta("Half"), event({"error": {"code": 500}}), STOP]),
    "error string under 200": Stream([event({"error": "Oops"})]),
    "broken UTF-8": Stream([delta("Café").replace(b"\xa9", b"\xff"), STOP]),
    "broken JSON": Stream([b'data: {"choices": [\n\n', STOP]),
    "broken compression": Status(200, "plain", {"Content-Encoding": "gzip"}),
    "web page": Status(502, PAGE),
    "web page under 200": Status(200, PAGE),
}
BUSY = {
    "429": Status(429, {"error": "Slow down"}),
    "429 until a date": Status(429, "", {"Retry-After": formatdate(0, usegmt=True)}),
    "429 until who knows": Status(429, "", {"Retry-After": "soon"}),
    "529": Status(529, {"type": "error", "error": {"type": "overloaded_error"}}),
    "error array under 200": Status(200, [{"error": {"code": 503, "message": "Busy"}}]),
}
LASTING = {
    "wants a key": Status(401),
    "denied access": Status(403, "Forbidden"),
    "has no model 'm'": Status(404, {"error": {"message": "The model `m` does not exist"}}),
    "Check the URL": Status(404, "404 page not found"),
    "answered 307": Status(307, "", {"Location": "/elsewhere"}),
    "no quota": Status(429, {"error": {"code": "insufficient_quota", "message": "Pay up"}}),
}


async def failure_of(call):
    with pytest.raises(CallFailed) as raised:
        await call
    assert str(raised.value).isprintable()
    return raised.value


@pytest.mark.parametrize("fault", PASSING)
async def test_a_passing_fault_is_tried_again_from_the_start(serve, ask, fault):
    _, model = serve(PASSING[fault], "Yes.")
    events = []
    assert (await ask(model, on_event=events.append)).text == "Yes."
    assert events[-2:] == [Started(), TextChunk("Yes.")]
    assert events.count(Started()) == 2


@pytest.mark.parametrize("fault", PASSING)
async def test_a_fault_that_stays_fails_after_a_few_tries(serve, ask, fault):
    server, model = serve(PASSING[fault])
    assert not (await failure_of(ask(model))).lasting
    assert len(server.requests) == MOST_TRIES


@pytest.mark.parametrize("fault", BUSY)
async def test_a_busy_server_uses_up_time_and_not_tries(serve, ask, fault):
    _, model = serve(*[BUSY[fault]] * (MOST_TRIES + 2), "Yes.")
    assert (await ask(model)).text == "Yes."
    _, stuck = serve(BUSY[fault], timeout=0.2)
    assert "went on for 0.2 s" in str(await failure_of(ask(stuck)))


@pytest.mark.parametrize("advice", LASTING)
async def test_a_lasting_fault_is_not_tried_again(serve, ask, advice):
    server, model = serve(LASTING[advice])
    failure = await failure_of(ask(model))
    assert advice in str(failure)
    assert failure.lasting
    assert len(server.requests) == 1


async def test_queued_calls_share_a_lasting_failure_and_later_ones_try_afresh(serve, ask):
    server, model = serve(Status(401), "Yes.", concurrency=1)
    failures = await asyncio.gather(*(failure_of(ask(model)) for _ in range(3)))
    assert all(failure.lasting for failure in failures)
    assert len(server.requests) == 1
    assert (await ask(model)).text == "Yes."


async def test_an_unreachable_server(ask):
    url = f"http://127.0.0.1:{free_port()}/v1"
    failure = await failure_of(ask(Model("m", "openai", "m", url)))
    assert failure.lasting
    assert f"Can't reach {url}" in str(failure)


@pytest.mark.parametrize("key", ["", "clé"])
async def test_an_unusable_key_is_named_before_anything_is_sent(serve, ask, monkeypatch, key):
    monkeypatch.setenv("TEAM_KEY", key)
    server, model = serve("Yes.", key_env="TEAM_KEY")
    failure = await failure_of(ask(model))
    assert failure.lasting
    assert "TEAM_KEY" in str(failure)
    assert server.requests == []


@pytest.mark.parametrize("status", [200, 400, 401, 500])
async def test_a_key_that_the_server_echoes_is_not_repeated(serve, ask, monkeypatch, status):
    monkeypatch.setenv("TEAM_KEY", "secret-key")
    echo = Status(status, {"error": "Got secret-key and secret-header"})
    _, model = serve(echo, key_env="TEAM_KEY", headers={"X-Token": "Token secret-header"})
    assert "secret" not in str(await failure_of(ask(model)))


async def test_a_failure_keeps_what_had_arrived(serve, ask):
    _, model = serve(unfinished("<think>Hm.</think>Half"))
    failure = await failure_of(ask(model))
    assert (failure.partial, failure.partial_thinking) == ("Half", "Hm.")


@pytest.mark.parametrize("reply", [stall("Half"), keep_alives()])
async def test_no_progress_ends_the_call(serve, ask, reply):
    _, model = serve(reply, timeout=0.2)
    assert "no progress" in str(await failure_of(ask(model)))


async def test_progress_puts_the_deadline_off(serve, ask):
    _, model = serve(answer("slow" * 60, pause=0.02), timeout=1)
    assert (await ask(model)).text == "slow" * 60


@pytest.mark.parametrize("then", ["stall", "reset"])
async def test_a_whole_answer_survives_a_bad_ending(serve, ask, then):
    server, model = serve(Stream([delta("Yes."), STOP], then=then, pause=0.05))
    assert (await ask(model)).text == "Yes."
    assert len(server.requests) == 1


async def test_the_environment_sets_the_default_deadline(serve, tmp_path, monkeypatch):
    _, model = serve(stall())
    monkeypatch.setenv("RUBRICATE_TIMEOUT", "0.2")
    async with aclosing(Client(tmp_path)) as client:
        assert "0.2 s" in str(await failure_of(client.complete(model, [Message.of("user", "Hi")])))
    monkeypatch.setenv("RUBRICATE_TIMEOUT", "soon")
    with pytest.raises(UserError, match="RUBRICATE_TIMEOUT"):
        Client(tmp_path)


async def test_an_endless_stream_is_stopped_at_the_size_limit(serve, ask):
    server, model = serve(endless())
    failure = await failure_of(ask(model))
    assert 0 < len(failure.partial) <= MOST_CHARACTERS
    assert len(server.requests) == 1


async def test_a_wait_longer_than_the_timeout_fails_at_once(serve, ask):
    server, model = serve(Status(429, "", {"Retry-After": "3600"}))
    failure = await failure_of(ask(model))
    assert "a wait of 3,600 s" in str(failure)
    assert (failure.lasting, len(server.requests)) == (True, 1)


async def test_a_loading_model_is_waited_for_but_not_for_ever(serve, ask):
    loading = Status(503, {"error": {"message": "Loading model"}})
    _, model = serve(*[loading] * (MOST_TRIES + 2), Status(500), "Yes.")
    assert (await ask(model)).text == "Yes."
    _, stuck = serve(loading, timeout=1)
    assert "still loading" in str(await failure_of(ask(stuck)))


async def test_too_long_a_prompt_fails_only_that_call(serve, ask):
    _, model = serve(Status(400, {"error": {"code": "context_length_exceeded"}}))
    failure = await failure_of(ask(model))
    assert isinstance(failure, ContextOverflow)
    assert not failure.lasting
