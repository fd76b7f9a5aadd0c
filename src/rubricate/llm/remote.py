"""Calls a model over HTTP at its server's pace, rewording the request until it is taken."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from rubricate.core.codec import dump
from rubricate.core.images import in_prompts
from rubricate.core.models import Completion, Model, Wait
from rubricate.core.providers import Endpoint, server_of
from rubricate.llm.connections import Connections
from rubricate.llm.cut_prompts import PromptCount, lengthened
from rubricate.llm.dialect import Dialect, refused_setting
from rubricate.llm.failures import CallFailed, ContextOverflow, Refused, context_remedy, describe
from rubricate.llm.own_app import ask_app
from rubricate.llm.own_settings import cannot_run_with, check_thinking_was_off
from rubricate.llm.pacing import Pace
from rubricate.llm.protocols import ModelRequest, ollama
from rubricate.llm.reply import Original, Reply, ReplyKey, reply_key
from rubricate.llm.streaming import receive

T = TypeVar("T")

_LOAD_SECONDS = 0.5  # a model already in memory still reports a few tenths
_LOOKUP_SECONDS = 5.0


class SwapWatch:
    """Notices a server that keeps swapping models in and out of memory."""

    def __init__(self) -> None:
        self._loads: defaultdict[str, list[str]] = defaultdict(list)

    def is_reload(self, server: str, model: str, load_seconds: float) -> bool:
        """Whether this call brought back a model that another had pushed out."""
        loads = self._loads[server]
        # Calls that waited together for one load each report it.
        if load_seconds < _LOAD_SECONDS or loads[-1:] == [model]:
            return False
        was_loaded = model in loads
        loads.append(model)
        return was_loaded


class Remote:
    def __init__(
        self,
        notify: Callable[[str], None],
        on_wait: Callable[[str, Wait | None], None],
        *,
        patient: bool,
    ) -> None:
        self._patient = patient
        self._notify = notify
        self._on_wait = on_wait
        self._connections = Connections()
        self._paces: dict[str, Pace] = {}
        self._dialects: dict[Model, Dialect] = {}
        self._originals: defaultdict[Model, dict[ReplyKey, Original]] = defaultdict(dict)
        self._answered: set[Model] = set()
        self._swaps = SwapWatch()

    async def aclose(self) -> None:
        await self._connections.aclose()

    async def complete(self, endpoint: Endpoint, request: ModelRequest) -> Completion:
        """Reword the request until the server takes it, and remember the form that worked."""
        model = endpoint.model
        if model.provider == "app":
            ask = partial(ask_app, self._connections, endpoint, request)
            return (await self.paced(model, request, lambda _: ask())).completion()
        request = replace(request, originals=self._originals[model])
        dialect = known = self._dialects.get(model) or Dialect.usual(model)
        while True:
            if unsent := model.sampling.given().keys() & dialect.unsent_settings(request):
                raise cannot_run_with(
                    model, min(unsent), "its API has no such setting", lasting=True
                )
            try_once = partial(self._try_once, endpoint, dialect, request)
            try:
                reply = await self.paced(model, request, try_once)
                await self._check_prompt_was_read(endpoint, dialect, request, reply)
                await self._check_images_were_seen(endpoint, dialect, request, reply)
            except (Refused, ContextOverflow) as failure:
                if not (reworded := await self._after_failure(endpoint, dialect, request, failure)):
                    raise
            else:
                completion = reply.completion()
                if reply.meter.saw_thinking:
                    dialect = replace(dialect, thinks=True)
                if not (
                    reworded := await self._after_reply(endpoint, dialect, request, completion)
                ):
                    break
            dialect = reworded
        check_thinking_was_off(model, request, reply, completion)
        if dialect != known and not (completion.is_empty and not completion.cut_off):
            self._dialects[model] = dialect
        self._answered.add(model)
        if original := reply.original():
            key = reply_key(completion.text, completion.thinking, completion.tool_calls)
            self._originals[model][key] = original
        for name in dialect.unsent_settings(request):
            self._notify(f"{model.name} does not accept a test's {name}, so it runs without it.")
        return completion

    async def list_models(self, endpoint: Endpoint, patience: float) -> list[str]:
        wire = Dialect.usual(endpoint.model).wire
        url, headers = wire.models_url(endpoint), wire.headers(endpoint)
        listing = await self._connections.fetch(endpoint, url, headers, patience=patience)
        match listing:
            case {"data": list(entries)} | {"models": list(entries)} | list(entries):
                names = (e.get("id") or e.get("name") for e in entries if isinstance(e, dict))
                return sorted({name for name in names if isinstance(name, str)})
            case {"data": None} | {"models": None}:
                return []
        raise CallFailed(
            f"{endpoint.url} gave no list of models: {describe(endpoint, listing)}. Check the URL."
        )

    async def paced(
        self,
        model: Model,
        request: ModelRequest,
        try_once: Callable[[Callable[[], None]], Awaitable[T]],
    ) -> T:
        """Make a call in its server's turn, and try it again as `Pace` sees fit."""
        server = server_of(model)
        if server not in self._paces:
            self._paces[server] = Pace(_short(server), self._on_wait, patient=self._patient)
        return await self._paces[server].call(
            try_once,
            patience=request.patience,
            per_minute=model.requests_per_minute,
            may_come_back=model.provider != "local",  # nobody else will restart that one
        )

    async def _try_once(
        self,
        endpoint: Endpoint,
        dialect: Dialect,
        request: ModelRequest,
        on_progress: Callable[[], None],
    ) -> Reply:
        model = endpoint.model
        body = dialect.body(model, request)
        reply = Reply(model, request.emit, request.sampling.max_tokens)
        try:
            await receive(
                self._connections,
                endpoint,
                dialect.wire,
                body,
                reply,
                patience=request.patience,
                on_progress=on_progress,
            )
            # A model under test may decline, and that is its answer. A judge has then given none.
            if reply.is_refusal and request.schema:
                said = endpoint.quote(reply.completion().text)
                raise CallFailed(f"{model.name} gave a refusal: {said}.")
        except CallFailed as failure:
            reply.attach_to(failure)
            raise
        self._advise(model, reply)
        return reply

    async def _after_failure(
        self, endpoint: Endpoint, dialect: Dialect, request: ModelRequest, failure: CallFailed
    ) -> Dialect | None:
        """Find another form of the request that may do better, if there is one."""
        model = endpoint.model
        if not isinstance(failure, Refused):
            modest = dialect.asking_for_less(str(failure), model, request)
            return modest or await self._with_more_context(endpoint, dialect)
        reworded = dialect.avoiding(failure.objection, model, request)
        if not reworded and (setting := refused_setting(failure.objection, model)):
            # Once the model has answered, the objection can only be to this one request.
            lasting = model not in self._answered
            raise cannot_run_with(model, setting, failure.said, lasting=lasting) from failure
        return reworded

    async def _after_reply(
        self, endpoint: Endpoint, dialect: Dialect, request: ModelRequest, completion: Completion
    ) -> Dialect | None:
        if completion.full_context:
            return await self._with_more_context(endpoint, dialect)
        if completion.is_empty and not completion.cut_off and dialect.json_format(request):
            return dialect.with_plainer_format()
        return None

    async def _with_more_context(self, endpoint: Endpoint, dialect: Dialect) -> Dialect | None:
        """Ollama's default context is small. It is raised only if it is seen to be in use."""
        if dialect.protocol != "ollama" or dialect.context or endpoint.model.context:
            return None
        in_use = await self._ollamas_context(endpoint, dialect)
        if in_use and in_use < ollama.LEAST_CONTEXT:
            return replace(dialect, context=ollama.LEAST_CONTEXT)
        return None

    async def _ollamas_context(self, endpoint: Endpoint, dialect: Dialect) -> int | None:
        url, headers = ollama.loaded_models_url(endpoint), dialect.wire.headers(endpoint)
        with suppress(CallFailed):
            loaded = await self._connections.fetch(endpoint, url, headers, patience=_LOOKUP_SECONDS)
            return ollama.context_in_use(loaded, endpoint.model)
        return None

    async def _check_prompt_was_read(
        self, endpoint: Endpoint, dialect: Dialect, request: ModelRequest, reply: Reply
    ) -> None:
        """Fail a reply whose server dropped part of the prompt and did not say so."""
        if not (count := PromptCount.of(request.messages, reply)):
            return
        model = endpoint.model
        context = await self._ollamas_context(endpoint, dialect) if reply.is_from_ollama else None
        is_cut = count.shows_a_cut(context)
        # Ollama's other APIs don't give its name. A server that wants no key sends no bill.
        may_recount = reply.is_from_ollama or (not endpoint.key and count.is_believable)
        if not is_cut and may_recount and count.is_at_a_limit(context):
            with suppress(CallFailed):
                longer = partial(self._try_once, endpoint, dialect, lengthened(request))
                recount = (await self.paced(model, request, longer)).meter.input_tokens
                is_cut = recount == reply.meter.input_tokens
        if is_cut:
            is_ollamas_v1 = reply.is_from_ollama and model.provider != "ollama"
            remedy = "Use the ollama provider." if is_ollamas_v1 else context_remedy(model)
            raise ContextOverflow(
                f"The prompt is too long for {model.name}: its server read only {count.tokens:,} "
                f"tokens of {count.characters:,} characters. {remedy}"
            )

    async def _check_images_were_seen(
        self, endpoint: Endpoint, dialect: Dialect, request: ModelRequest, reply: Reply
    ) -> None:
        """Ollama answers without the images if its model can't see, and does not say so."""
        if not (reply.is_from_ollama and in_prompts(request.messages)):
            return
        url, headers = ollama.details_url(endpoint), dialect.wire.headers(endpoint)
        body, details = dump({"model": endpoint.model.model}), None
        with suppress(CallFailed):
            details = await self._connections.fetch(
                endpoint, url, headers, patience=_LOOKUP_SECONDS, body=body
            )
        match details:
            case {"capabilities": list(able)} if "vision" not in able:
                raise CallFailed(f"{endpoint.model.name} can't see images.")

    def _advise(self, model: Model, reply: Reply) -> None:
        server = server_of(model)
        if self._swaps.is_reload(server, model.model, reply.load_seconds):
            self._notify(f"{server} keeps swapping models. --one-at-a-time would be faster.")
        if reply.is_from_ollama and model.provider != "ollama":
            self._notify(
                f"{server} is Ollama, whose /v1 silently shortens long prompts. "
                "The ollama provider prevents that."
            )


def _short(server: str) -> str:
    return server.rpartition("://")[2].removesuffix(":443")
