"""Reads one response to its end, and says whether it holds a whole reply."""

import asyncio
import json
from collections.abc import Callable
from functools import partial

from rubricate.core.endings import Ending
from rubricate.core.providers import Endpoint
from rubricate.llm.connections import Connections
from rubricate.llm.dialect import Dialect
from rubricate.llm.failures import CallFailed, Silent, Transient, describe, diagnose
from rubricate.llm.framing import Framer, Garbled
from rubricate.llm.protocols import ModelRequest, WireFormat
from rubricate.llm.reply import Reply

_CLOSING_SECONDS = 2.0
"""How long usage and the end of the stream are waited for, once the answer is whole."""


async def receive(
    connections: Connections,
    endpoint: Endpoint,
    dialect: Dialect,
    request: ModelRequest,
    on_progress: Callable[[], None],
) -> Reply:
    """Only a finish reason makes an answer whole. After one, a failing stream loses nothing."""
    name, patience, wire = request.model.name, request.patience, dialect.wire
    closing = min(patience, _CLOSING_SECONDS)
    url, headers, body = wire.chat_url(endpoint), wire.headers(endpoint), dialect.body(request)
    reply = Reply(request.model, request.emit, request.sampling.max_tokens)
    framer = Framer(partial(_read_event, endpoint, wire, reply))
    seen: tuple[int, str | None] = (0, None)
    failure: CallFailed = Transient(f"{name} stopped before the end of its answer. Try again.")
    try:
        async with (
            asyncio.timeout(patience) as timeout,
            connections.request(endpoint, url, headers, json.dumps(body)) as response,
        ):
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
        reply.flush()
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
    except CallFailed as final:
        reply.attach_to(final)
        raise
    if fault := _fault(endpoint, request, reply, failure):
        reply.attach_to(fault)
        raise fault
    return reply


def extend(timeout: asyncio.Timeout, seconds: float) -> None:
    """Give a reply that has grown more time. Keep-alives would defeat a timeout on each read."""
    if not timeout.expired():
        timeout.reschedule(asyncio.get_running_loop().time() + seconds)


def _fault(
    endpoint: Endpoint, request: ModelRequest, reply: Reply, interruption: CallFailed
) -> CallFailed | None:
    """Say why a reply that has ended is no answer, if it is none."""
    if reply.ending is Ending.BROKE_OFF:
        return diagnose(endpoint, 200, reply.error) if reply.error else interruption
    name = request.model.name
    if reply.ending is Ending.STOPPED:
        ending = endpoint.quote(str(reply.finish_reason))
        said = f": {describe(endpoint, reply.error)}" if reply.error else ""
        return CallFailed(f"{name} did not finish. It ended with '{ending}'{said}.")
    # A model under test may decline, and that is its answer. A judge has then given none.
    if reply.is_refusal and request.schema:
        return CallFailed(f"{name} gave a refusal: {endpoint.quote(reply.completion().text)}.")
    return None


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
