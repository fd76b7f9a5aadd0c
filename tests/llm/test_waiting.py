"""What a person sees while a server is waited for."""

import asyncio
from contextlib import aclosing

from rubricate.core.messages import Message
from rubricate.host.config import Config
from rubricate.llm.client import Client
from rubricate.llm.pacing import MOST_TRIES
from rubricate.project.runs import finish
from tests.support.scripts import model_and_judge
from tests.support.server import ScriptedServer, Status

QUESTION = [Message.of("user", "Hi")]


def limited_once(seconds):
    replies = iter([Status(429, "Slow down", {"Retry-After": str(seconds)})])
    return lambda body: next(replies, None) or model_and_judge(body)


def test_the_progress_line_tells_of_a_wait_and_the_run_finishes(server, run_suite):
    server.respond = limited_once(1)
    ran = run_suite("--concurrency", 1)
    assert ran.code == 0
    assert f"127.0.0.1:{server.server_port} is rate limited: " in ran.err


async def test_the_app_tells_of_a_wait_and_quitting_ends_it(server, run_suite, open_app, cli):
    server.respond = lambda body: Status(401)
    await asyncio.to_thread(run_suite)
    server.respond = lambda body: Status(429, "Slow down", {"Retry-After": "200"})
    async with open_app(job=finish, size=(80, 24)) as app:
        await app.sees("is rate limited: waiting 19")
    server.respond = model_and_judge
    assert (await asyncio.to_thread(cli, "resume")).code == 0


async def test_a_server_that_has_answered_is_waited_for_while_its_port_is_closed(tmp_path):
    waits = asyncio.Queue()
    async with aclosing(Client(tmp_path, on_wait=lambda _, wait: waits.put_nowait(wait))) as client:
        with ScriptedServer(lambda body: "Yes.") as first:
            model = Config().model(f"openai:m@{first.url}")
            await client.complete(model, QUESTION)
        call = asyncio.create_task(client.complete(model, QUESTION))
        for _ in range(MOST_TRIES + 1):
            wait = await asyncio.wait_for(waits.get(), 30)
        assert wait.reason == "can't be reached"
        with ScriptedServer(lambda body: "Back.", port=first.server_port):
            assert (await call).text == "Back."
