"""Runs a session's jobs, and holds their client, locks and failures."""

import asyncio
import math
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.models import Model
from rubricate.core.records import Record, Result
from rubricate.core.replies import Completion, Wait
from rubricate.core.sessions import SessionInfo
from rubricate.grading.graded import Graded
from rubricate.host.files import home
from rubricate.llm.failures import CallFailed
from rubricate.runs.events import Changed, Crashed, Downloading, Notice
from rubricate.runs.handle import SessionHandle
from rubricate.runs.workspace import review_target
from rubricate.store import images, results, writes
from rubricate.store.database import lock_session

T = TypeVar("T")

_MANY_SAVES, _GATHERING_SECONDS = 50, 0.004
"""At this many a second, a save waits this long for others, since they cost less together."""


class ModelClient(Protocol):
    """Says what a runner needs of `llm.client.Client`."""

    @property
    def complete(self) -> Callable[..., Awaitable[Completion]]: ...

    def server(self, model: Model) -> str: ...

    def limit(self, model: Model) -> int: ...

    async def aclose(self) -> None: ...


class Runner:
    """Runs one session's jobs. Only a job is given it."""

    def __init__(self, handle: SessionHandle, client: ModelClient | None = None) -> None:
        """`client` takes the place of real models, as the demo's does."""
        self._client = client
        self.handle, self.workspace, self.db = handle, handle.workspace, handle.db
        self.emit, self.model = handle.emit, handle.model
        self.change_settings = handle.change_settings
        self.streams, self.judging = handle.streams, handle.judging
        self.failures: Counter[str] = Counter()
        """It counts how often each thing went wrong since the runner was last idle."""
        self.masking = self.workspace.masking()
        """It masks all that judges are sent."""
        self._jobs = 0
        self._background: set[asyncio.Task[None]] = set()
        self._held = ExitStack()
        self._given_up: dict[str, str] = {}
        self._result_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._unsaved: list[writes.Addition] = []
        self._saved_at = deque([-math.inf] * _MANY_SAVES, _MANY_SAVES)
        self._saving: asyncio.Task[dict[str, Graded]] | None = None

    @property
    def session(self) -> SessionInfo:
        return self.handle.info

    @property
    def busy(self) -> bool:
        return self._jobs > 0

    @property
    def client(self) -> ModelClient:
        if self._client is None:
            from rubricate.llm.client import Client

            target = review_target(self.session.settings)
            self._client = Client(
                home() / "models",
                concurrency=self.session.settings.concurrency,
                on_notice=lambda text: self.emit(Notice(text)),
                on_download=lambda *progress: self.emit(Downloading(*progress)),
                on_wait=self._note_wait,
                cwd=Path(target.root) if target and target.root else None,
            )
        return self._client

    def _note_wait(self, server: str, wait: Wait | None) -> None:
        if wait:
            self.handle.waits[server] = wait
        else:
            self.handle.waits.pop(server, None)

    def stop_jobs(self) -> None:
        """What they have stored is kept."""
        for task in self._background:
            task.cancel()

    async def aclose(self) -> None:
        self.stop_jobs()
        await self.jobs_done()
        if self._saving:  # a stopped job may have handed over an answer
            await asyncio.wait([self._saving])
        if self._client:
            await self._client.aclose()

    def fail(self, message: str) -> None:
        """Count a failure, and tell it the first time."""
        self.failures[message] += 1
        if self.failures[message] == 1:
            self.emit(Notice(message, failure=True))

    async def run(self, job: "Job") -> None:
        """Run a job. The session's lock is held while any does."""
        if not self.busy:
            self._held.enter_context(lock_session(self.db.path, self.session.id))
            self._given_up.clear()
            self.failures.clear()
        self._jobs += 1
        try:
            self.emit(Changed(None))
            await job(self)
            if self._jobs == 1 and (masked := self.masking.report(" in what the judges were sent")):
                self.masking.masked.clear()
                self.emit(Notice(masked))
        finally:
            self._jobs -= 1
            if not self.busy:
                self._held.close()
            self.emit(Changed(None))

    def start(self, job: "Job") -> None:
        """Run a job in the background. If it fails, the listeners are told."""

        async def load_then_work(runner: Runner) -> None:
            if self._client is None:
                await import_client()
            # Loading the exact checks would freeze a screen.
            await asyncio.to_thread(import_module, "rubricate.grading.checks.english")
            await job(runner)

        task = asyncio.create_task(self.run(load_then_work))
        self._background.add(task)
        task.add_done_callback(self._job_ended)

    def _job_ended(self, task: asyncio.Task[None]) -> None:
        self._background.discard(task)
        if not task.cancelled() and (error := task.exception()):
            told = isinstance(error, UserError)
            self.emit(Notice(str(error), failure=True) if told else Crashed(error))

    async def jobs_done(self) -> None:
        while self._background:
            await asyncio.wait(self._background)

    @asynccontextmanager
    async def working_on(self, result_id: str) -> AsyncIterator[Graded]:
        """Give a result as it now stands, which no other job touches meanwhile."""
        async with self._result_locks.setdefault(result_id, asyncio.Lock()):
            yield results.get(self.db.reader, result_id)

    def give_up(self, model: Model, why: str) -> None:
        """Call a model no more until the runner is next idle."""
        self._given_up[model.name] = why

    def has_given_up(self, model: Model) -> bool:
        return model.name in self._given_up

    async def complete(
        self, model: Model, messages: Sequence[Message], **options: Any
    ) -> Completion:
        """Call a model, unless it has already failed in a way that will not pass."""
        if self.has_given_up(model):
            raise CallFailed(self._given_up[model.name])
        try:
            return await self.call(model, messages, **options)
        except CallFailed as failure:
            if failure.lasting:
                self.give_up(model, str(failure))
            raise

    async def call(self, model: Model, messages: Sequence[Message], **options: Any) -> Completion:
        if self.session.settings.from_file:
            await self._require_allowed(model)
        messages = [images.filled(self.db.reader, message) for message in messages]
        return await self.client.complete(model, messages, **options)

    async def _require_allowed(self, model: Model) -> None:
        config, allowed = self.workspace.config, self.session.settings.allowed
        try:
            config.require_allowed(model, allowed)
        except UserError as refusal:
            raise CallFailed(str(refusal), lasting=True) from None
        if new := sorted(config.allowed - {*allowed}):
            await self.change_settings(allowed=(*allowed, *new))

    async def save(self, result: Result, records: Iterable[Record]) -> Graded:
        """Store what a machine said, in one transaction with any others that arrive beside it."""
        if self._saving is None:
            self._saving = asyncio.create_task(self._save_together())
        self._unsaved.append((result, list(records)))
        self._saved_at.append(time.monotonic())
        # Shielded, so that one task's cancelling loses neither its records nor the others'.
        graded = (await asyncio.shield(self._saving))[result.id]
        self.emit(Changed(result.id))
        return graded

    async def _save_together(self) -> dict[str, Graded]:
        """They can be had again, so they need not wait for the disk."""
        is_rushed = time.monotonic() - self._saved_at[0] < 1
        if is_rushed and len(self._result_locks) > len(self._unsaved):
            await asyncio.sleep(_GATHERING_SECONDS)
        batch, self._unsaved, self._saving = self._unsaved, [], None
        return await self.db.write(lambda db: writes.append_all(db, batch), durable=False)

    async def judge_each(
        self, items: Sequence[T], step: Callable[[T], Awaitable[object]], width: int, noun: str
    ) -> None:
        """Sweep the items, and count in the handle's `judged` those that are done."""
        done = count(1)

        async def counted(item: T) -> None:
            await step(item)
            self.handle.judged = f"{next(done):,}/{len(items):,} {noun} judged"

        try:
            await sweep(items, counted, width)
        finally:
            self.handle.judged = ""

    def width(self, models: Iterable[Model]) -> int:
        """Say how many results to have in hand to keep these models' servers full."""
        return sum({self.client.server(m): self.client.limit(m) for m in models}.values())


Job = Callable[[Runner], Awaitable[object]]


async def import_client() -> None:
    """Use a thread, since loading the HTTP libraries would freeze a screen for some tenths."""
    await asyncio.to_thread(import_module, "rubricate.llm.client")


async def together(work: Iterable[Awaitable[object]]) -> None:
    """Run all at once. The first exception ends the others, and is raised as itself."""
    waiting = list(work)
    if len(waiting) == 1:
        await waiting[0]
        return
    tasks = [asyncio.ensure_future(each) for each in waiting]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def sweep(items: Iterable[T], step: Callable[[T], Awaitable[object]], width: int) -> None:
    """Take each item through a step, in order, `width` at a time."""
    queue = iter(items)

    async def work() -> None:
        for item in queue:
            await step(item)
            await asyncio.sleep(0)  # a step with nothing to do never yields by itself

    await together(work() for _ in range(width))
