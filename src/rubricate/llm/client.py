"""The client: a streaming call to any model, within its server's concurrency limit."""

import asyncio
import json
import math
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.images import in_prompts
from rubricate.core.messages import Message
from rubricate.core.models import Completion, Model, Sampling, StreamEvent, ToolDefinition, Wait
from rubricate.core.providers import MESSAGES_PLACEHOLDER, PROVIDERS, server_of
from rubricate.llm.command import installed_presets, run_command
from rubricate.llm.connections import endpoint_for
from rubricate.llm.failures import CallFailed
from rubricate.llm.local.servers import LocalServers
from rubricate.llm.protocols import ModelRequest
from rubricate.llm.remote import Remote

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
        self._cwd = cwd
        self._timeout = _timeout_from_environment()
        self._remote = Remote(self._notify, on_wait or _ignore, patient=patient)
        self._local = LocalServers(models_dir, self._notify, on_download or _ignore)
        self._limits: dict[str, int] = {}
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._lasting_failures: dict[Model, CallFailed] = {}
        self._notices: set[str] = set()

    async def aclose(self) -> None:
        await asyncio.gather(self._local.aclose(), self._remote.aclose())

    def server(self, model: Model) -> str:
        """A key that is equal for models on one server."""
        return server_of(model)

    def limit(self, model: Model) -> int:
        """How many calls the model's server is given at once."""
        if model.provider == "local":
            return 1  # llama.cpp writes one answer at a time, so a second would seem to stall
        wanted = self._concurrency or model.concurrency or PROVIDERS[model.provider].concurrency
        return self._limits.setdefault(self.server(model), wanted)

    async def complete(
        self,
        model: Model,
        messages: Sequence[Message],
        *,
        sampling: Sampling | None = None,
        schema: Mapping[str, Any] | None = None,
        tools: Sequence[ToolDefinition] = (),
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
            messages, settings, patience, on_event or _ignore, schema, tools, top_logprobs
        )
        earlier_failure = self._lasting_failures.get(model)
        async with self._slots_for(model):
            # Calls queued behind a lasting failure share it. A call made later tries afresh.
            if (failure := self._lasting_failures.get(model)) is not earlier_failure:
                raise CallFailed(str(failure), lasting=True)
            try:
                return await self._dispatch(model, request)
            except CallFailed as failed:
                if failed.lasting:
                    self._lasting_failures[model] = failed
                raise

    async def list_models(self, model: Model) -> list[str]:
        """The names that can follow "PROVIDER:" on this model's server. It tests the connection."""
        if model.provider == "cmd":
            return installed_presets()
        if model.provider == "local":
            return self._local.list_models()
        patience = min(model.timeout or self._timeout or LISTING_SECONDS, LISTING_SECONDS)
        return await self._remote.list_models(endpoint_for(model), patience)

    async def _dispatch(self, model: Model, request: ModelRequest) -> Completion:
        if model.provider == "cmd":
            run = partial(run_command, model, request, repository=self._cwd)
            return await self._remote.paced(model, request, lambda _: run())
        if model.provider == "local":
            call = partial(self._remote.complete, request=request)
            return await self._local.complete(model, call, request.patience)
        return await self._remote.complete(endpoint_for(model), request)

    def _slots_for(self, model: Model) -> asyncio.Semaphore:
        server = self.server(model)
        if server not in self._slots:
            self._slots[server] = asyncio.Semaphore(self.limit(model))
        return self._slots[server]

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
    """Stands in for a callback that was not given."""


def _timeout_from_environment() -> float | None:
    text = os.environ.get("RUBRICATE_TIMEOUT")
    if not text:
        return None
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise UserError(f"RUBRICATE_TIMEOUT should be a number of seconds above 0, not '{text}'.")
    return seconds
