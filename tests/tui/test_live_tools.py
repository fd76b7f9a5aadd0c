import asyncio
import threading

from tests.support.scripts import criteria_in, verdicts
from tests.support.server import Stream, delta, deltas


def call_piece(**function):
    return delta(tool_calls=[{"index": 0, "function": function}])


async def test_a_call_is_seen_as_it_is_written_and_kept_if_stopped(
    graded, open_app, server, exported
):
    seen = threading.Event()

    def pieces():
        yield from deltas("Let me look that up.")
        yield call_piece(name="delete_order", arguments='{"id": ')
        seen.wait(30)
        yield call_piece(arguments='7041, "why')

    server.respond = lambda body: verdicts(body) if criteria_in(body) else Stream(pieces(), "stall")
    async with open_app() as app:
        await app.press("plus", *"more")
        app.burst("enter")
        await app.sees("delete_order id:")
        assert "Let me look that up." in app.text
        seen.set()
        await app.sees("7041")
        await app.type("/stop")
    steps = (await asyncio.to_thread(exported))[0]["turns"][0]["steps"]
    assert [(step["kind"], step.get("name")) for step in steps] == [
        ("text", None),
        ("tool_call", "delete_order"),
    ]
