"""Calls a model over HTTP at its server's pace, rewording the request until it is taken."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rubricate.core.codec import dump
from rubricate.core.images import in_prompts
from rubricate.core.models import Model
from rubricate.core.providers import Endpoint
from rubricate.core.replies import Completion
from rubricate.core.thinking import TAG
from rubricate.llm.connections import Connections
from rubricate.llm.cut_prompts import PromptCount, lengthened
from rubricate.llm.dialect import Dialect, refused_setting
from rubricate.llm.failures import CallFailed, ContextOverflow, Refused, context_remedy
from rubricate.llm.pacing import Pace, T
from rubricate.llm.protocols import ModelRequest, ollama
from rubricate.llm.reply import Original, Reply, ReplyKey, reply_key
from rubricate.llm.streaming import receive

_LOAD_SECONDS = 0.5  # a model already in memory still reports a few tenths
_LOOKUP_SECONDS = 5.0


class Server:
    """What the calls to one server share: their turns, and what has been learnt of its models."""

    def __init__(self, name: str, limit: int, pace: Pace, notify: Callable[[str], None]) -> None:
        self.limit = limit
        self.slots = asyncio.Semaphore(limit)
        self.notify = notify
        self.connections = Connections()
        self.dialects: dict[Model, Dialect] = {}
        """Every model that has answered has one."""
        self.originals: defaultdict[Model, dict[ReplyKey, Original]] = defaultdict(dict)
        self._name = name
        self._pace = pace
        self._loads: list[str] = []

    def paced(
        self, request: ModelRequest, try_once: Callable[[Callable[[], None]], Awaitable[T]]
    ) -> Awaitable[T]:
        """Make a call in its turn, and try it again as `Pace` sees fit."""
        return self._pace.call(
            try_once,
            patience=request.patience,
            per_minute=request.model.requests_per_minute,
            may_come_back=request.model.provider != "local",  # nobody else will restart that one
        )

    def advise(self, model: Model, reply: Reply) -> None:
        """Tell the user if a reply shows a better way to use this server."""
        # Calls that waited together for one load each report it.
        if reply.load_seconds >= _LOAD_SECONDS and self._loads[-1:] != [model.model]:
            if model.model in self._loads:
                self.notify(f"{self._name} keeps swapping models. --one-at-a-time would be faster.")
            self._loads.append(model.model)
        if reply.is_from_ollama and model.provider != "ollama":
            self.notify(
                f"{self._name} is Ollama, whose /v1 silently shortens long prompts. "
                "The ollama provider prevents that."
            )


class RemoteCall:
    """It fails rather than let a model answer without a setting that its name stands for."""

    def __init__(self, server: Server, endpoint: Endpoint, request: ModelRequest) -> None:
        self._server = server
        self._endpoint = endpoint
        self._model = model = request.model
        self._request = replace(request, originals=server.originals[model])
        self._dialect = server.dialects.get(model) or Dialect.usual(model)

    async def complete(self) -> Completion:
        """Reword the request until the server takes it, and remember the form that worked."""
        server, model, request, known = self._server, self._model, self._request, self._dialect
        while True:
            unsent = self._dialect.unsent_settings(request)
            if own := model.sampling.given().keys() & unsent:
                raise self._cannot_run_with(min(own), "its API has no such setting", lasting=True)
            try:
                reply = await self._send(request)
                await self._check_prompt_was_read(reply)
                await self._check_images_were_seen(reply)
            except (Refused, ContextOverflow) as failure:
                if not (reworded := await self._after_failure(failure)):
                    raise
            else:
                completion = reply.completion()
                if reply.meter.saw_thinking:
                    self._dialect = replace(self._dialect, thinks=True)
                if not (reworded := await self._after_reply(completion)):
                    break
            self._dialect = reworded
        self._check_thinking_was_off(reply, completion)
        server.dialects.setdefault(model, known)
        if self._dialect != known and (completion.cut_off or not completion.is_empty):
            server.dialects[model] = self._dialect
        if original := reply.original():
            key = reply_key(completion.text, completion.thinking, completion.tool_calls)
            server.originals[model][key] = original
        for name in unsent:
            server.notify(f"{model.name} does not accept a test's {name}, so it runs without it.")
        return completion

    async def _send(self, request: ModelRequest) -> Reply:
        server = self._server
        try_once = partial(receive, server.connections, self._endpoint, self._dialect, request)
        reply = await server.paced(request, try_once)
        server.advise(self._model, reply)
        return reply

    async def _after_failure(self, failure: CallFailed) -> Dialect | None:
        """Find another form of the request that may do better, if there is one."""
        if not isinstance(failure, Refused):
            modest = self._dialect.asking_for_less(str(failure), self._request)
            return modest or await self._with_more_context()
        reworded = self._dialect.avoiding(failure.objection, self._request)
        if not reworded and (setting := refused_setting(failure.objection, self._model)):
            # Once the model has answered, the objection can only be to this one request.
            lasting = self._model not in self._server.dialects
            raise self._cannot_run_with(setting, failure.said, lasting=lasting) from failure
        return reworded

    async def _after_reply(self, completion: Completion) -> Dialect | None:
        if completion.full_context:
            return await self._with_more_context()
        if completion.is_empty and not completion.cut_off:
            return self._dialect.with_plainer_format(self._request)
        return None

    async def _with_more_context(self) -> Dialect | None:
        """Ollama's default context is small. It is raised only if it is seen to be in use."""
        if self._dialect.protocol != "ollama" or self._dialect.context or self._model.context:
            return None
        in_use = await self._ollamas_context()
        if in_use and in_use < ollama.LEAST_CONTEXT:
            return replace(self._dialect, context=ollama.LEAST_CONTEXT)
        return None

    async def _ollamas_context(self) -> int | None:
        return ollama.context_in_use(await self._ask_ollama("/api/ps"), self._model)

    async def _ask_ollama(self, path: str, body: str | None = None) -> object:
        endpoint, connections = self._endpoint, self._server.connections
        url, headers = ollama.address(endpoint, path), self._dialect.wire.headers(endpoint)
        with suppress(CallFailed):
            return await connections.fetch(endpoint, url, headers, _LOOKUP_SECONDS, body)
        return None

    async def _check_prompt_was_read(self, reply: Reply) -> None:
        """Fail a reply whose server dropped part of the prompt and did not say so."""
        if not (count := PromptCount.of(self._request, reply)):
            return
        context = await self._ollamas_context() if reply.is_from_ollama else None
        is_cut = count.shows_a_cut(context)
        # Ollama's other APIs don't give its name. A server that wants no key sends no bill.
        may_recount = reply.is_from_ollama or (not self._endpoint.key and count.is_believable)
        if not is_cut and may_recount and count.is_at_a_limit(context):
            with suppress(CallFailed):
                longer = await self._send(lengthened(self._request))
                is_cut = longer.meter.input_tokens == reply.meter.input_tokens
        if is_cut:
            model = self._model
            is_ollamas_v1 = reply.is_from_ollama and model.provider != "ollama"
            remedy = "Use the ollama provider." if is_ollamas_v1 else context_remedy(model)
            raise ContextOverflow(
                f"The prompt is too long for {model.name}: its server read only {count.tokens:,} "
                f"tokens of {count.characters:,} characters. {remedy}"
            )

    async def _check_images_were_seen(self, reply: Reply) -> None:
        """Ollama answers without the images if its model can't see, and does not say so."""
        if reply.is_from_ollama and in_prompts(self._request.messages):
            match await self._ask_ollama("/api/show", dump({"model": self._model.model})):
                case {"capabilities": list(able)} if "vision" not in able:
                    raise CallFailed(f"{self._model.name} can't see images.")

    def _check_thinking_was_off(self, reply: Reply, completion: Completion) -> None:
        """Fail a reply whose server took `reasoning = "off"` and ignored it."""
        model, request = self._model, self._request
        if model.reasoning != "off" or not completion.thinking:
            return
        # Notes on the way to an answer count as thinking too, as do tags that a prompt asks for.
        amid_tools = completion.tool_calls or (request.tools and model.provider == "anthropic")
        has_notes = amid_tools or reply.has_commentary
        if not has_notes and not any(TAG.search(message.text) for message in request.messages):
            failure = self._cannot_run_with("reasoning=off", "it thought all the same")
            reply.attach_to(failure)
            raise failure

    def _cannot_run_with(self, setting: str, why: str, *, lasting: bool = False) -> CallFailed:
        problem = f"{self._model.name} can't run with {setting}: {why}."
        return CallFailed(f"{problem} Change that setting, or leave it out.", lasting=lasting)
