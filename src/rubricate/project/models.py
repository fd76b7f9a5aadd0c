"""Finding out about a server or a built-in model before a session depends on it."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from rubricate.core.errors import UserError
from rubricate.core.messages import Message
from rubricate.core.models import Model, Sampling
from rubricate.core.replies import Diagnosis
from rubricate.host.files import home
from rubricate.llm.failures import CallFailed
from rubricate.llm.local.catalog import CHOICES as CHOICES
from rubricate.llm.local.catalog import find_choice as find_choice
from rubricate.llm.local.catalog import is_downloaded
from rubricate.llm.local.catalog import judges_quickly as judges_quickly
from rubricate.llm.local.catalog import next_choice as next_choice
from rubricate.runs.events import Downloading, Event, Notice
from rubricate.runs.runner import import_client

if TYPE_CHECKING:
    from rubricate.llm.client import Client


def needs_download(name: str) -> bool:
    return name.startswith("local:") and not is_downloaded(name, home() / "models")


async def served_models(model: Model) -> list[str]:
    """List what this model's server offers."""
    async with _client(lambda _: None) as client:
        return await client.list_models(model)


async def try_model(model: Model, emit: Callable[[Event], None]) -> None:
    """Ask for a few tokens, which also fetches a built-in model."""
    async with _client(emit) as client:
        await client.complete(model, [Message.of("user", "Hi")], sampling=Sampling(max_tokens=16))


async def examine(model: Model, emit: Callable[[Event], None]) -> AsyncIterator[Diagnosis]:
    """Yield what works on a model, each thing as soon as it has been tried."""
    async with _client(emit) as client:
        from rubricate.llm.doctor import Doctor

        async for diagnosis in Doctor(client, model).examine():
            yield diagnosis


@asynccontextmanager
async def _client(emit: Callable[[Event], None]) -> AsyncIterator["Client"]:
    await import_client()
    from rubricate.llm.client import Client

    client = Client(
        home() / "models",
        on_notice=lambda text: emit(Notice(text)),
        on_download=lambda *progress: emit(Downloading(*progress)),
        patient=False,
    )
    try:
        yield client
    except CallFailed as failure:
        raise UserError(str(failure)) from failure
    finally:
        await client.aclose()
