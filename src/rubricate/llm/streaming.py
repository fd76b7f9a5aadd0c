"""Reads one response to its end, and says whether it holds a whole reply."""

import asyncio
import json
from collections.abc import Callable
from functools import partial

from rubricate.core.providers import Endpoint
from rubricate.llm.connections import Connections
from rubricate.llm.failures import CallFailed, Silent, Transient, describe, diagnose
from rubricate.llm.framing import Framer, Garbled
from rubricate.llm.protocols import Json, WireFormat
from rubricate.llm.reply import Reply

_CLOSING_SECONDS = 2.0
"""How long usage and the end of the stream are waited for, once the answer is whole."""


async def receive(
    connections: Connections,
    endpoint: Endpoint,
    wire: WireFormat,
    body: Json,
    reply: Reply,
    *,
    patience: float,
    on_progress: Callable[[], None],
) -> None:
    """Only a finish reason makes an answer whole. After one, a failing stream loses nothing."""
    name = endpoint.model.name
    closing = min(patience, _CLOSING_SECONDS)
    framer = Framer(partial(_read_event, endpoint, wire, reply))
    url, headers = wire.chat_url(endpoint), wire.headers(endpoint)

    async def read(timeout: asyncio.Timeout) -> None:
        seen: tuple[int, str | None] = (0, None)
        try:
            async with connections.request(endpoint, url, headers, json.dumps(body)) as response:
                # Reading on to the very end is what lets the connection be used again.
                async for chunk in response.aiter_bytes():
                    framer.feed(chunk)
                    reply.flush()
                    if (state := (reply.meter.characters, reply.finish_reason)) != seen:
                        seen = state
                        extend(timeout, closing if reply.finish_reason else patience)
                    if reply.meter.characters:
                        on_progress()
            framer.close()
        finally:
            reply.flush()

    failure: CallFailed = Transient(f"{name} stopped before the end of its answer. Try again.")
    try:
        async with asyncio.timeout(patience) as timeout:
            await read(timeout)
    except TimeoutError:
        failure = Silent(
            f"{name} made no progress for {patience:g} s. Check the server, or raise timeout "
            "in config.toml."
        )
    except Garbled as garbled:
        failure = Transient(
            f"{name} sent a reply that can't be read: {describe(endpoint, str(garbled))}. "
            "Check the URL."
        )
    except Transient as transient:
        failure = transient
    _check_ending(endpoint, reply, failure)


def extend(timeout: asyncio.Timeout, seconds: float) -> None:
    """Give a reply that has grown more time. Keep-alives would defeat a timeout on each read."""
    if not timeout.expired():
        timeout.reschedule(asyncio.get_running_loop().time() + seconds)


def _check_ending(endpoint: Endpoint, reply: Reply, otherwise: CallFailed) -> None:
    if reply.has_broken_off:
        raise diagnose(endpoint, 200, reply.error) if reply.error else otherwise
    if reply.is_stopped:
        ending = endpoint.quote(str(reply.finish_reason))
        said = f": {describe(endpoint, reply.error)}" if reply.error else ""
        raise CallFailed(f"{endpoint.model.name} did not finish. It ended with '{ending}'{said}.")


def _read_event(endpoint: Endpoint, wire: WireFormat, reply: Reply, event: object) -> None:
    if isinstance(event, list) and event:  # Gemini wraps its errors in an array
        event = event[0]
    if not isinstance(event, dict):
        return
    if event.get("error") or "error" in (event.get("object"), event.get("type")):
        reply.finish_reason = "error"
        raise diagnose(endpoint, 200, event)
    if not reply.served_by and isinstance(name := event.get("model"), str):
        reply.served_by = name
    reply.events += 1
    wire.read(event, reply)
