"""`doctor`, and the new-session screen's use of it."""

import pytest

from tests.support.real_models import free_port
from tests.support.server import Status, Stream, answer, delta, event
from tests.support.wire import chat

SUBJECTS = ["reach", "key", "answer", "streaming", "usage"]
SUBJECTS += ["JSON schema", "tool calls", "log-probabilities"]


def able(body):
    if "tools" in body:
        return Stream(list(chat()))
    if "logprobs" in body:
        odds = {"content": [{"token": "Yes", "logprob": 0}]}
        return Stream([event({"choices": [{"logprobs": odds}]}), delta("Yes", finish="stop")])
    return '{"answer": true}' if "response_format" in body else "1 2 3 4 5"


def plain(body):
    if "tools" in body:
        return Status(400, {"error": "Start it with --enable-tools"})
    return Status(200, {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]})


@pytest.fixture
def doctor(cli, server):
    def examine(respond, name=None):
        server.respond = respond
        ran = cli("doctor", name or server.name("m"), "--json")
        (found,) = ran.json
        assert [check["subject"] for check in found["checks"]] == SUBJECTS
        return ran.code, [check["works"] for check in found["checks"]], ran.out

    return examine


def test_a_server_that_can_do_everything(doctor, server):
    assert doctor(able)[:2] == (0, [True] * 8)
    assert [body["max_tokens"] for body in server.requests] == [64] * 5


def test_a_server_that_only_answers(doctor):
    code, works, said = doctor(plain)
    assert (code, works) == (0, [True] * 3 + [False] * 5)
    assert "--enable-tools" in said


def test_a_model_that_thinks_is_given_room(doctor):
    def thinker(body):
        return able(body) if body["max_tokens"] > 1000 else answer("", finish="length")

    assert doctor(thinker)[:2] == (0, [True] * 8)


def test_a_rate_limit_is_not_taken_for_a_missing_ability(doctor):
    works = doctor(lambda body: Status(429) if "tools" in body else able(body))[1]
    assert works[-3:] == [True, None, True]


@pytest.mark.parametrize(
    ("reply", "works"),
    [
        (Status(401), [True, False, None]),
        (Status(404, {"error": "model 'm' not found"}), [True, None, False]),
        (Status(529), [True, None, False]),
    ],
)
def test_the_step_that_fails_is_named(doctor, reply, works):
    assert doctor(lambda body: reply)[:2] == (1, works + [None] * 5)


def test_each_model_gets_its_lines_and_a_bad_name_stops_all_calls(cli, server):
    assert cli("doctor", server.name("m"), "nonsense").code == 2
    assert server.requests == []
    ran = cli("doctor", f"vllm:m@http://127.0.0.1:{free_port()}", server.name("m"))
    lines = ran.out.splitlines()
    assert (ran.code, len(lines)) == (1, 18)
    assert lines[1].startswith("  ✗ reach     ")
    assert "that the server is running" in lines[1]


async def test_the_new_session_screen_sets_options_and_shows_what_works(open_app, server):
    server.respond = plain
    async with open_app(home=True, size=(80, 24)) as app:
        await app.press("ctrl+n", "j", "enter")
        await app.type(server.name("m"))
        await app.press("enter")
        await app.type("No judge")
        await app.press("e")
        await app.type("high")
        await app.press("e")
        await app.type("extra")
        await app.type("top_k: 4")
        assert "takes JSON" in app.text
        await app.type('{"top_k": 4}')
        await app.press("k", "enter")
        await app.sees("Every model answered.")
        await app.press("j", "j")
        assert "--enable-tools" in app.text
    assert (server.requests[0]["reasoning_effort"], server.requests[0]["top_k"]) == ("high", 4)
