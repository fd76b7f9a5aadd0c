"""A trace's calls to models, and which of them continues which.

Each request repeats the conversation so far, so its content tells what it continues, even where
times are equal and ids are reused. Time decides only where a framework rewrote the history.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from rubricate.core.loose import mapping
from rubricate.core.messages import Message, Part, Role, Text, Thinking, ToolCall
from rubricate.formats.importers.conversations import NO_PROMPT
from rubricate.formats.importers.exchanges import (
    fingerprints,
    read_exchange,
    reply_messages,
    step_identity,
)
from rubricate.formats.importers.messages import plain_text
from rubricate.formats.importers.outcomes import Outcome, cut_short, outcome_of
from rubricate.formats.importers.spans import Scope, TraceSpan, mended

CUT_REPLY = "The trace holds only the start of the reply."


@dataclass(slots=True, kw_only=True, eq=False)
class ModelCall:
    span: TraceSpan
    scope: Scope
    system: list[Message]
    asked: list[Message]
    """The rest of the request, with one part in each message."""
    reply: list[Message]
    outcome: Outcome
    model: str | None
    tools: Any
    lacks_input: bool
    request: int = 0
    """The fingerprint of `asked`."""
    place: int = 0
    parent: "ModelCall | None" = None
    new: list[Message] = field(default_factory=list)
    """What the request adds to its parent's request and reply."""

    @property
    def parts(self) -> list[Part]:
        return [part for said in self.reply for part in said.parts]

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [part for part in self.parts if isinstance(part, ToolCall)]

    @property
    def tool_names(self) -> list[str]:
        return [call.name for call in self.tool_calls]

    @property
    def text(self) -> str:
        return next((said.text.strip() for said in reversed(self.reply) if said.text), "")

    @property
    def is_blank(self) -> bool:
        """Some instrumentation loses a streamed reply, or the arguments in it."""
        is_lost = not self.parts and not self.outcome.error
        return is_lost or any(call.arguments in ("", "{}") for call in self.tool_calls)


def read_call(span: TraceSpan, scope: Scope) -> ModelCall:
    (request, is_request_cut), (response, is_reply_cut) = mended(span.input), mended(span.output)
    chat = read_exchange(request, None)
    told = read_exchange(None, response)
    system = list(takewhile(lambda said: said.role == "system", chat.messages))
    rest = chat.messages[len(system) :]
    asked = [Message(said.role, (part,)) for said in rest for part in said.parts]
    # An agent's output may be its whole state, with the request in it again.
    reply = _after_last("user", reply_messages(response))
    outcome = _filled(span.outcome, replace(outcome_of(response), start=None))
    if any(said.parts for said in reply) and not outcome_of(response).error and outcome.ending:
        outcome = replace(outcome, error=None)  # what failed came after the reply
    if is_reply_cut or span.lacks_output:
        outcome = _filled(cut_short(CUT_REPLY), outcome)
    return ModelCall(
        span=span,
        scope=scope,
        system=system or [said for said in told.messages[:1] if said.role == "system"],
        asked=asked,
        reply=reply,
        outcome=outcome,
        model=plain_text(span.model or chat.model or told.model) or None,
        tools=span.tools or chat.tools or told.tools,
        lacks_input=span.lacks_input or is_request_cut,
        request=[0, *fingerprints(asked)][-1],
    )


def _filled(outcome: Outcome, other: Outcome) -> Outcome:
    lacking = (name for name in outcome.__dataclass_fields__ if getattr(outcome, name) is None)
    return replace(outcome, **{name: getattr(other, name) for name in lacking})


def distinct_calls(calls: Sequence[ModelCall]) -> list[ModelCall]:
    """Keep once each call that two layers of instrumentation recorded side by side."""
    whole = [call for call in calls if not call.is_blank and not call.outcome.error]
    answered = {(call.request, *names) for call in whole for names in ((), call.tool_names)}
    found: dict[Hashable, ModelCall] = {}
    for call in calls:
        if call.is_blank and (call.request, *call.tool_names) in answered:
            continue
        # A request that leaves the history to the server can come again, as when a job is polled.
        is_whole = any(said.role == "user" for said in call.asked) and not call.lacks_input
        key = (call.request, None if is_whole else call.span.order, *fingerprints(call.reply))
        if (first := found.setdefault(key, call)) is not call:
            first.outcome = _filled(first.outcome, call.outcome)
            first.model, first.tools = first.model or call.model, first.tools or call.tools
            first.system = first.system or call.system
            scopes = (first.scope, call.scope)
            first.scope = max(scopes, key=lambda scope: (scope.is_aside, bool(scope.with_output)))
            if any(each.call_id for each in call.tool_calls):
                first.reply, first.asked = call.reply, call.asked
    for place, call in enumerate(found.values()):
        call.place = place
    return list(found.values())


def link(calls: Sequence[ModelCall]) -> None:
    """Give each call its parent, and what is new in its request."""
    prefixes: dict[Hashable, ModelCall] = {}
    for call in sorted(calls, key=lambda call: not call.outcome.error):
        prefixes[call.scope.is_aside, call.request, tuple(call.system)] = call
        if any(said.steps for said in call.reply):
            *_, whole = fingerprints([*call.asked, *call.reply])
            prefixes[call.scope.is_aside, whole] = call
    earlier: dict[Hashable, ModelCall] = {}
    for call in calls:
        parent, new = _by_prefix(call, prefixes)
        if parent is None or any(said.role == "assistant" for said in new):
            rival = _by_time(call, earlier)
            if rival and (parent is None or rival.place > parent.place):
                parent, new = rival, _after_last("assistant", call.asked)
        if parent and _can_continue(call, parent, new):
            call.parent, call.new = parent, [] if call.lacks_input else new
        else:
            call.new = [*call.system, *call.asked]
        is_new_turn = not call.parent.tool_calls if call.parent else len(call.asked) > 1
        if call.lacks_input and is_new_turn:
            call.new.append(Message.of("user", NO_PROMPT))
        last_steps = [step for said in call.reply for step in said.steps][-1:]
        keys = [*map(step_identity, last_steps), (call.model, *call.system)]
        for key in (*keys, str(mapping(call.span.output).get("id"))):
            earlier[call.scope.is_aside, key] = call


def _by_prefix(
    call: ModelCall, prefixes: dict[Hashable, ModelCall]
) -> tuple[ModelCall | None, list[Message]]:
    """Find the call whose request, with or without its reply, is the longest start of this one."""
    ends = [i + 1 for i, said in enumerate(call.asked) if said.role != "system" and said.steps]
    starts = list(zip(ends, fingerprints(call.asked), strict=True))
    for end, fingerprint in [] if call.lacks_input else reversed(starts):
        new = call.asked[end:]
        if parent := prefixes.get((call.scope.is_aside, fingerprint)):
            return parent, new
        parent = prefixes.get((call.scope.is_aside, fingerprint, tuple(call.system)))
        if parent and new and (new[0].role != "user" or parent.tool_calls):
            echo = list(takewhile(lambda said: said.role == "assistant", new))
            _mend_reply(parent, echo)
            return parent, new[len(echo) :]
    return None, []


def _mend_reply(call: ModelCall, echo: list[Message]) -> None:
    """Take what the trace lost of a reply from the next request, which repeats it."""
    repeated = [part.name for said in echo for part in said.parts if isinstance(part, ToolCall)]
    if call.is_blank and echo and call.tool_names in ([], repeated):
        thoughts = [part for part in call.parts if isinstance(part, Thinking)]
        said = [part for each in echo for part in each.steps]
        if not any(isinstance(part, Text) for part in said) and call.text:
            said.insert(0, Text(call.text))
        call.reply = [Message("assistant", (*thoughts, *said))]


def _by_time(call: ModelCall, earlier: dict[Hashable, ModelCall]) -> ModelCall | None:
    """Find the latest call that this one names or quotes, or else that left work unfinished."""
    is_aside = call.scope.is_aside
    if previous := mapping(call.span.input).get("previous_response_id"):
        return earlier.get((is_aside, str(previous)))
    said = [step for each in call.asked if each.role == "assistant" for step in each.steps]
    quoted = earlier.get((is_aside, step_identity(said[-1]))) if said else None
    if quoted and not call.lacks_input:
        return quoted
    latest = earlier.get((is_aside, (call.model, *call.system)))
    if latest is None or (all(each.role == "user" for each in call.asked) and not call.lacks_input):
        return None
    is_same_run = call.scope.agent is not None and call.scope.agent is latest.scope.agent
    return latest if latest.tool_calls or is_same_run or call.lacks_input else None


def _after_last(role: Role, messages: list[Message]) -> list[Message]:
    ends = (index + 1 for index, said in enumerate(messages) if said.role == role)
    return messages[max(ends, default=0) :]


def _can_continue(call: ModelCall, parent: ModelCall, new: list[Message]) -> bool:
    """A call that is shown a finished conversation under other instructions is about it."""
    if parent.tool_calls or call.system == parent.system or not call.system:
        return True
    return call.model == parent.model and any(said.role == "user" for said in new)
