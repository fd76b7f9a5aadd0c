"""The `cmd` provider, with Python scripts standing in for the real programs."""

import asyncio
import subprocess
import sys
from dataclasses import replace

import pytest

from rubricate.core.messages import Message
from rubricate.core.models import Model
from rubricate.llm.command import MOST_ARGUMENT_BYTES
from rubricate.llm.failures import CallFailed, ContextOverflow

pytestmark = pytest.mark.slow


def program(code, *arguments, **settings):
    command = (sys.executable, "-X", "utf8", "-c", f"import json, os, sys\n{code}", *arguments)
    return Model("cmd:stand-in", "cmd", "stand-in", command=command, **settings)


@pytest.fixture
async def lingerer():
    """A program whose own child holds a socket open, and the queue on which that socket arrives."""
    arrivals = asyncio.Queue()
    listener = await asyncio.start_server(lambda *ends: arrivals.put_nowait(ends), "127.0.0.1", 0)
    address = listener.sockets[0].getsockname()
    inner = f"import socket; socket.create_connection({address}).recv(1)"
    yield program(f"import subprocess; subprocess.run([sys.executable, '-c', {inner!r}])"), arrivals
    listener.close()


async def is_closed(reader, writer):
    try:
        return await asyncio.wait_for(reader.read(), 30) == b""
    finally:
        writer.close()


async def test_the_prompt_goes_in_and_the_reply_comes_out(client, tmp_path):
    model = program("print('<think>Hm.</think>', sys.stdin.read(), os.getcwd(), sep='|', end='')")
    completion = await client.complete(
        model, [Message.of("system", "Rules"), Message.of("user", "é")]
    )
    assert (completion.text, completion.thinking) == (f"|Rules\n\né|{tmp_path}", "Hm.")


async def test_a_conversation_names_its_speakers(client):
    messages = [Message.of("user", "A"), Message.of("assistant", "B"), Message.of("user", "C")]
    completion = await client.complete(program("print(sys.stdin.read(), end='')"), messages)
    assert completion.text == "User:\nA\n\nAssistant:\nB\n\nUser:\nC"


async def test_a_prompt_as_an_argument_meets_no_shell_and_has_a_limit(client):
    model = program("print(sys.argv[1], end='')", "{prompt}")
    prompt = "$HOME; `date` 'x' *"
    assert (await client.complete(model, [Message.of("user", prompt)])).text == prompt
    with pytest.raises(ContextOverflow, match="as an argument"):
        await client.complete(model, [Message.of("user", "x" * (MOST_ARGUMENT_BYTES + 1))])


async def test_a_program_may_ignore_a_long_prompt(client):
    completion = await client.complete(
        program("print(1, end='')"), [Message.of("user", "x" * 10**6)]
    )
    assert completion.text == "1"


@pytest.mark.parametrize(
    ("code", "reply_field", "said"),
    [
        ("print('Half'); sys.exit('Not signed in')", None, "Not signed in"),
        ("sys.exit(3)", None, "exit code 3"),
        ("while True: print('y' * 999)", None, "more than 2,000,000"),
        ("while True: print('y' * 999)", "result", "too much"),
        ("print('Plain text')", "result", "Check reply_field"),
        ("print(json.dumps({'is_error': True, 'result': 'No credit'}))", "result", "No credit"),
        ("print(json.dumps({'error': {'message': 'Busy'}}))", "response", "Busy"),
        ("sys.exit('Hm.\\n' + json.dumps({'error': {'message': 'Busy'}}, indent=2))", None, "Busy"),
    ],
)
async def test_failures(ask, code, reply_field, said):
    with pytest.raises(CallFailed, match=said):
        await ask(program(code, reply_field=reply_field))


async def test_a_missing_program_is_a_lasting_failure(ask, tmp_path):
    with pytest.raises(CallFailed, match="Install it") as raised:
        await ask(replace(program(""), command=(str(tmp_path / "absent"),)))
    assert raised.value.lasting


async def test_a_program_keeps_to_its_requests_per_minute(ask):
    model = program("print(1)", requests_per_minute=1)
    await ask(model)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(ask(model), 1)


async def test_the_time_limit(ask):
    with pytest.raises(CallFailed, match="did not finish"):
        await ask(program("import time; time.sleep(600)", timeout=0.3))


async def test_cancelling_ends_all_that_the_program_started(ask, lingerer):
    model, arrivals = lingerer
    call = asyncio.create_task(ask(model))
    connection = await arrivals.get()
    call.cancel()
    await asyncio.wait([call])
    assert await is_closed(*connection)


async def test_a_program_does_not_outlive_a_killed_app(lingerer):
    model, arrivals = lingerer
    app = f"""
import asyncio, pathlib
from rubricate.core.models import Model, Sampling
from rubricate.llm.client import Client
asyncio.run(Client(pathlib.Path()).complete({model!r}, []))
"""
    with subprocess.Popen([sys.executable, "-c", app]) as process:
        connection = await asyncio.wait_for(arrivals.get(), 60)
        process.kill()
    assert await is_closed(*connection)


@pytest.mark.parametrize("after", [{"error": None}, {"data": {"tokens": 7}}, {"is_error": False}])
async def test_the_last_object_with_the_field_is_read(ask, after):
    printed = [{"data": {"answer": "Draft"}}, {"data": {"answer": "Final"}}, after]
    model = program(f"for each in {printed}: print(json.dumps(each))", reply_field="data.answer")
    assert (await ask(model)).text == "Final"
