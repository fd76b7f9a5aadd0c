"""A few tiny calls that show what a model and its server can do."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from rubricate.core.messages import Message, ToolResult
from rubricate.core.models import Model, Sampling
from rubricate.core.replies import Completion, Diagnosis
from rubricate.core.text import counted, one_line
from rubricate.core.tools import Tool
from rubricate.grading.judge_reply import object_schema
from rubricate.llm import failures
from rubricate.llm.client import Client
from rubricate.llm.connections import endpoint_for
from rubricate.llm.failures import CallFailed, NoKey, Silent, Transient

_FEW_TOKENS = 64
_TOKENS_TO_THINK = 4096
_COUNT = "Count from 1 to 5."
_SCHEMA = object_schema(answer={"type": "boolean"})
_TOOL = Tool(
    "get_weather",
    "Gives the weather in a city now.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)
_ABILITIES = ("streaming", "usage", "JSON schema", "tool calls", "log-probabilities")

_Verdict = tuple[bool, str]


class Doctor:
    def __init__(self, client: Client, model: Model) -> None:
        self._client = client
        # Its calls stay short, whatever limit the model's name gives.
        self._model = replace(model, named_settings=model.named_settings - {"max_tokens"})
        self._tokens = _FEW_TOKENS

    async def examine(self) -> AsyncIterator[Diagnosis]:
        """Check its server, its key and an answer, and then each of its abilities."""
        try:
            reply = await self._first_reply()
        except CallFailed as failure:
            for diagnosis in _unanswered(self._model, failure):
                yield diagnosis
            return
        for diagnosis in _answered(self._model, reply):
            yield diagnosis
        if self._model.provider in ("cmd", "app"):
            for ability in _ABILITIES:
                yield Diagnosis(ability, None, "does not apply to a program or an app")
            return
        yield Diagnosis("streaming", *_streaming(reply))
        yield Diagnosis("usage", *_usage(reply))
        yield await _tried("JSON schema", self._schema, "A judge is asked for JSON in words.")
        yield await _tried("tool calls", self._tools, "Use another model for a suite with tools.")
        yield await _tried("log-probabilities", self._odds, "Use another model to judge quickly.")

    async def _first_reply(self) -> Completion:
        reply = await self._ask(_COUNT)
        ran_out = reply.is_empty and reply.cut_off
        if ran_out or reply.thinking:
            self._tokens = _TOKENS_TO_THINK
        return await self._ask(_COUNT) if ran_out else reply

    async def _ask(self, text: str, *later: Message, **options: Any) -> Completion:
        messages = [Message.of("user", text), *later]
        sampling = Sampling(max_tokens=self._tokens)
        return await self._client.complete(self._model, messages, sampling=sampling, **options)

    async def _schema(self) -> _Verdict:
        # The question names no format, so only an enforced schema gives this shape.
        reply = await self._ask("Is snow white?", schema=_SCHEMA)
        try:
            document = json.loads(reply.text)
        except (ValueError, RecursionError):
            document = None
        match document:
            case {"answer": bool(), **others} if not others:
                return True, "is enforced"
        return False, "The server does not enforce one."

    async def _tools(self) -> _Verdict:
        question = f"What is the weather in Oslo now? Use {_TOOL.name}."
        reply = await self._ask(question, tools=[_TOOL])
        if not reply.tool_calls:
            return False, "The server took a tool, but the model did not call it."
        results = (ToolResult("Sunny", call.name, call.call_id) for call in reply.tool_calls)
        await self._ask(question, Message("assistant", (*reply.parts, *results)), tools=[_TOOL])
        return True, "it made a call, and took the result"

    async def _odds(self) -> _Verdict:
        reply = await self._ask("Is snow white? Answer Yes or No.", top_logprobs=3)
        if not reply.odds:
            return False, "The server gives none."
        return True, f"{len(reply.odds[0].logprobs)} for the first token"


async def _tried(ability: str, probe: Callable[[], Awaitable[_Verdict]], remedy: str) -> Diagnosis:
    try:
        works, detail = await probe()
    except (Transient, Silent) as failure:
        return Diagnosis(ability, None, f"could not be tried: {failure}")
    except CallFailed as failure:
        works, detail = False, str(failure)
    return Diagnosis(ability, works, detail if works else f"{detail} {remedy}")


def _answered(model: Model, reply: Completion) -> Sequence[Diagnosis]:
    if reply.is_empty:
        cause = reply.full_context or "try another reasoning level, or check the model's name."
        answer = Diagnosis("answer", False, f"It was empty: {cause}")
    else:
        detail = f'"{one_line(reply.text, 30)}" in {reply.usage.seconds:.1f} s'
        if model.context_field:
            detail += f", with {counted(len(reply.context), 'passage')} of context"
        if model.steps_field:
            detail += f", with {counted(len(reply.reported), 'message')} of steps"
        answer = Diagnosis("answer", True, detail)
    endpoint = None if model.provider in ("cmd", "local") else endpoint_for(model)
    reach = endpoint.url if endpoint else "it starts"
    key = f"{endpoint.key_env} is accepted" if endpoint and endpoint.key else "none needed"
    return [Diagnosis("reach", True, reach), Diagnosis("key", True, key), answer]


def _unanswered(model: Model, failure: CallFailed) -> Sequence[Diagnosis]:
    """Give the step that failed, and the others as far as the failure shows them."""
    subjects = ("reach", "key", "answer", *_ABILITIES)
    lines = {name: Diagnosis(name, None, "not tried") for name in subjects}
    is_away = isinstance(failure, failures.Unavailable | failures.Untrusted | Silent)
    if isinstance(failure, NoKey | failures.KeyRejected):
        failed = "key"
    elif model.provider in ("cmd", "local"):
        failed = "reach" if failure.lasting else "answer"
    else:
        failed = "reach" if is_away and not isinstance(failure, failures.Busy) else "answer"
    if failed != "reach" and not isinstance(failure, NoKey):
        lines["reach"] = Diagnosis("reach", True, "it responds")
        lines["key"] = replace(lines["key"], detail="not known")
    lines[failed] = Diagnosis(failed, False, str(failure))
    return list(lines.values())


def _streaming(reply: Completion) -> _Verdict:
    if reply.streamed:
        return True, "the answer came in pieces"
    return False, "The answer came whole. Runs work, but raise timeout if long answers fail."


def _usage(reply: Completion) -> _Verdict:
    usage = reply.usage
    if usage.input_tokens is None or usage.output_tokens is None:
        return False, "No tokens are counted. Turn usage on in the server to see speed and cost."
    cost = "" if usage.cost is None else f", ${usage.cost:.6f}"
    return True, f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out{cost}"
