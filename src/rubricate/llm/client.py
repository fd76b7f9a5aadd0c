"""The client: a streaming call to any model, within its server's concurrency limit."""

import asyncio
import json
import math
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.images import in_prompts
from rubricate.core.loose import number_in
from rubricate.core.messages import Message
from rubricate.core.models import Model, Sampling
from rubricate.core.providers import MESSAGES_PLACEHOLDER, PROVIDERS, Endpoint, server_of
from rubricate.core.replies import Completion, StreamEvent, Wait
from rubricate.core.tools import Tool
from rubricate.llm.command import installed_presets, run_command
from rubricate.llm.connections import endpoint_for
from rubricate.llm.dialect import Dialect
from rubricate.llm.failures import CallFailed, describe
from rubricate.llm.local.servers import LocalServers
from rubricate.llm.own_app import ask_app
from rubricate.llm.pacing import Pace
from rubricate.llm.protocols import ModelRequest
from rubricate.llm.remote import RemoteCall, Server

PROGRESS_SECONDS = 300.0
COMMAND_SECONDS = 900.0
LISTING_SECONDS = 15.0


class Client:
    def __init__(
        self,
        models_dir: Path,
        *,
        concurrency: int | None = None,
        on_notice: Callable[[str], None] | None = None,
        on_download: Callable[[str, int, int | None], None] | None = None,
        on_wait: Callable[[str, Wait | None], None] | None = None,
        cwd: Path | None = None,
        patient: bool = True,
    ) -> None:
        """`on_download` gets a model's name, the bytes so far and the bytes in all.

        `on_wait` gets a server and why its calls are held back, or None once they no longer are.
        `cwd` is the repository under review, in which programs run. Unless it is `patient`, it
        does not wait for a server that is busy or away.
        """
        self._concurrency = concurrency
        self._on_notice = on_notice or _ignore
        self._on_wait = on_wait or _ignore
        self._cwd = cwd
        self._patient = patient
        self._timeout = _timeout_from_environment()
        self._local = LocalServers(models_dir, self._notify, on_download or _ignore)
        self._servers: dict[str, Server] = {}
        self._lasting_failures: dict[Model, CallFailed] = {}
        self._notices: set[str] = set()

    async def aclose(self) -> None:
        closing = [server.connections.aclose() for server in self._servers.values()]
        await asyncio.gather(self._local.aclose(), *closing)

    def server(self, model: Model) -> str:
        """Give a key that is equal for models on one server."""
        return server_of(model)

    def limit(self, model: Model) -> int:
        """Say how many calls the model's server is given at once."""
        return self._server_for(model).limit

    async def complete(
        self,
        model: Model,
        messages: Sequence[Message],
        *,
        sampling: Sampling | None = None,
        schema: Mapping[str, Any] | None = None,
        tools: Sequence[Tool] = (),
        top_logprobs: int | None = None,
        on_event: Callable[[StreamEvent], None] | None = None,
    ) -> Completion:
        """Stream one reply, or raise `CallFailed`. `sampling` overlays the model's own.

        `top_logprobs` asks for that many of the likeliest tokens at each place in the reply.
        """
        if model.provider in ("cmd", "app"):
            unusable = ["tools"] if tools else list(model.sampling.given())
            if unusable:
                raise CallFailed(
                    f"{model.name} is a program or an app, so it can't be given {unusable[0]}."
                )
        if in_prompts(messages) and not _is_sent_images(model):
            raise CallFailed(f"{model.name} can't see images.")
        usual = COMMAND_SECONDS if model.provider == "cmd" else PROGRESS_SECONDS
        patience = model.timeout or self._timeout or usual
        settings = model.sampling_for(sampling)
        request = ModelRequest(
            model, messages, settings, patience, on_event or _ignore, schema, tools, top_logprobs
        )
        server, earlier_failure = self._server_for(model), self._lasting_failures.get(model)
        async with server.slots:
            # Calls queued behind a lasting failure share it. A call made later tries afresh.
            if (failure := self._lasting_failures.get(model)) is not earlier_failure:
                raise CallFailed(str(failure), lasting=True)
            try:
                return await self._dispatch(server, request)
            except CallFailed as failed:
                if failed.lasting:
                    self._lasting_failures[model] = failed
                raise

    async def list_models(self, model: Model) -> list[str]:
        """List what can follow "PROVIDER:" on this model's server. It tests the connection."""
        if model.provider == "cmd":
            return installed_presets()
        if model.provider == "local":
            return self._local.list_models()
        patience = min(model.timeout or self._timeout or LISTING_SECONDS, LISTING_SECONDS)
        endpoint, wire = endpoint_for(model), Dialect.usual(model).wire
        url, headers = wire.models_url(endpoint), wire.headers(endpoint)
        listing = await self._server_for(model).connections.fetch(endpoint, url, headers, patience)
        match listing:
            case {"data": list(entries)} | {"models": list(entries)} | list(entries):
                names = (e.get("id") or e.get("name") for e in entries if isinstance(e, dict))
                return sorted({name for name in names if isinstance(name, str)})
            case {"data": None} | {"models": None}:
                return []
        raise CallFailed(
            f"{endpoint.url} gave no list of models: {describe(endpoint, listing)}. Check the URL."
        )

    def _dispatch(self, server: Server, request: ModelRequest) -> Awaitable[Completion]:
        def call(endpoint: Endpoint) -> Awaitable[Completion]:
            return RemoteCall(server, endpoint, request).complete()

        model = request.model
        if model.provider == "cmd":
            return server.paced(request, lambda _: run_command(request, self._cwd))
        if model.provider == "app":
            return server.paced(request, lambda _: ask_app(server.connections, request))
        if model.provider == "local":
            return self._local.complete(model, call, request.patience)
        return call(endpoint_for(model))

    def _server_for(self, model: Model) -> Server:
        name = server_of(model)
        if name not in self._servers:
            limit = self._concurrency or model.concurrency or PROVIDERS[model.provider].concurrency
            if model.provider == "local":
                limit = 1  # llama.cpp writes one answer at a time, so a second would seem to stall
            shown = name.rpartition("://")[2].removesuffix(":443")
            pace = Pace(shown, self._on_wait, patient=self._patient)
            self._servers[name] = Server(name, limit, pace, self._notify)
        return self._servers[name]

    def _notify(self, notice: str) -> None:
        if notice not in self._notices:
            self._notices.add(notice)
            self._on_notice(notice)


def _is_sent_images(model: Model) -> bool:
    """A program takes only text, as does a built-in model, and an app that is given no messages."""
    if model.provider == "app":
        return MESSAGES_PLACEHOLDER in json.dumps(model.body)
    return model.provider not in ("cmd", "local")


def _ignore(*arguments: object) -> None:
    """Stand in for a callback that was not given."""


def _timeout_from_environment() -> float | None:
    text = os.environ.get("RUBRICATE_TIMEOUT")
    if not text:
        return None
    seconds = number_in(text) or 0
    if not 0 < seconds < math.inf:
        raise UserError(f"RUBRICATE_TIMEOUT should be a number of seconds above 0, not '{text}'.")
    return seconds
