"""Starting, watching and ending the processes that serve built-in models."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from pathlib import Path

from rubricate.core.models import Model
from rubricate.core.providers import Endpoint
from rubricate.core.readonly import readonly
from rubricate.core.replies import Completion
from rubricate.core.text import one_line
from rubricate.llm.child import Child
from rubricate.llm.failures import CallFailed, Transient
from rubricate.llm.local.catalog import CHOICES, ModelFile, find_choice, locate, next_choice

DEFAULT_CONTEXT = 8192
_MOST_LOADED = 2  # a model and its judge
_PACKAGES = ("xllamacpp", "huggingface_hub", "gguf")


@readonly
class _Server:
    child: Child
    url: str
    key: str


class LocalServers:
    """The running servers. Calls come one at a time, so none is in use when another starts."""

    def __init__(
        self,
        models_dir: Path,
        notify: Callable[[str], None],
        on_download: Callable[[str, int, int | None], None],
    ) -> None:
        self._models_dir = models_dir
        self._notify = notify
        self._on_download = on_download
        self._servers: dict[tuple[Path, int], asyncio.Task[_Server]] = {}
        """By file and context, with the most recently used last."""

    async def aclose(self) -> None:
        while self._servers:
            await _stop(self._servers.popitem()[1])

    def list_models(self) -> list[str]:
        _require_packages()
        return [choice.name.removeprefix("local:") for choice in CHOICES]

    async def complete(
        self, model: Model, call: Callable[[Endpoint], Awaitable[Completion]], patience: float
    ) -> Completion:
        """`patience` is how many seconds a server that is starting may go without progress."""
        server = await self._server_for(model, patience)
        try:
            return await call(Endpoint(model, server.url, server.key))
        except Transient as failure:
            if server.child.is_running:
                raise
            raise failure.as_final(
                f"{model.name} crashed, perhaps for lack of memory. Try again, or lower context."
            ) from failure

    async def _server_for(self, model: Model, patience: float) -> _Server:
        file = locate(f"local:{model.model}", self._models_dir)
        context = model.context or DEFAULT_CONTEXT
        for ended in [key for key, task in self._servers.items() if _has_ended(task)]:
            await _stop(self._servers.pop(ended))
        starting = self._servers.pop((file.path, context), None)
        if starting is None:
            if len(self._servers) >= _MOST_LOADED:
                await _stop(self._servers.pop(next(iter(self._servers))))
                self._notify("Built-in models are being swapped. --one-at-a-time would be faster.")
            starting = asyncio.create_task(self._start(model, file, context, patience))
        self._servers[file.path, context] = starting
        # Stopping one answer should not throw away a download that the next will need.
        return await asyncio.shield(starting)

    async def _start(self, model: Model, file: ModelFile, context: int, patience: float) -> _Server:
        _require_packages()
        name = f"local:{model.model}"
        key = secrets.token_urlsafe()
        orders = {
            "path": str(file.path),
            "repositories": file.repositories,
            "quant": file.quant,
            "context": context,
            "key": key,
            # The listed models are there to be quick on a CPU. Others keep their own habits.
            "thinking": find_choice(name) is None,
        }
        child = await Child.start("rubricate.llm.local.worker", orders)
        try:
            return _Server(child, await self._await_address(name, child, patience), key)
        except BaseException:
            await child.end()
            raise

    async def _await_address(self, name: str, child: Child, patience: float) -> str:
        while line := await _next_report(name, child, patience):
            match json.loads(line):
                case {"address": str(address)}:
                    return f"{address}/v1"
                case {"done": int(done), "total": total}:
                    self._on_download(name, done, total)
                case {"notice": str(notice)}:
                    self._notify(f"{name} {notice}.")
                case {"problem": str(problem)}:
                    raise _unavailable(name, problem)
        await child.wait()
        raise _unavailable(name, f"could not start: {one_line(child.last_error_line)}")


async def _next_report(name: str, child: Child, patience: float) -> bytes:
    try:
        return await asyncio.wait_for(child.output.readline(), patience)
    except TimeoutError:
        raise CallFailed(
            f"{name} made no progress in starting for {patience:g} s. Try again, or raise timeout "
            "in config.toml.",
            lasting=True,
        ) from None


def _unavailable(name: str, problem: str) -> CallFailed:
    smaller = next_choice(name)
    remedy = f"Try {smaller.name} ({smaller.size})" if smaller else "Try again, or another model"
    return CallFailed(f"{name} {problem.rstrip('.')}. {remedy}.", lasting=True)


def _require_packages() -> None:
    if not all(map(find_spec, _PACKAGES)):
        message = "The built-in model is not installed. Install Rubricate with its [local] extra."
        raise CallFailed(message, lasting=True)


def _has_ended(starting: asyncio.Task[_Server]) -> bool:
    return starting.done() and not (
        starting.exception() is None and starting.result().child.is_running
    )


async def _stop(starting: asyncio.Task[_Server]) -> None:
    starting.cancel()
    (outcome,) = await asyncio.gather(starting, return_exceptions=True)
    if isinstance(outcome, _Server):
        await outcome.child.end()
