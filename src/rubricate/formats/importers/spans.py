"""A trace's spans as one conversation, for the importers of traces.

Every call to the model repeats what came before, and a tool's own span repeats its call. So the
spans are gone through in order of time, and each step is kept where it first appears.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from rubricate.core.loose import first_of, mapping, parsed
from rubricate.core.messages import Context, Message, Part, ToolCall, ToolResult
from rubricate.core.rows import RowPlace
from rubricate.formats.importers.conversations import LoggedChat, NoAnswer
from rubricate.formats.importers.exchanges import read_exchange, step_identity
from rubricate.formats.importers.messages import plain_text, tool_call

SpanKind = Literal["model", "tool", "retrieval", "other"]


@dataclass(frozen=True, slots=True, kw_only=True)
class TraceSpan:
    place: RowPlace
    id: str
    parent: str
    start: str
    """A time in any form that sorts."""
    kind: SpanKind
    name: str
    input: Any = None
    output: Any = None
    model: str | None = None
    call_id: str | None = None
    ending: str | None = None
    error: str | None = None
    columns: dict[str, str] = field(default_factory=dict)


def conversation_in(trace_id: str, spans: Iterable[TraceSpan]) -> LoggedChat:
    ordered = sorted({span.id or id(span): span for span in spans}.values(), key=lambda s: s.start)
    calls = _innermost(ordered, lambda s: s.kind == "model" and s.input is not None)
    used = calls | _innermost(ordered, lambda s: s.kind == "retrieval" and bool(s.output))
    used |= {id(span) for span in ordered if span.kind == "tool"}
    steps = [span for span in ordered if id(span) in used]
    if not calls:
        steps = _within_outermost(ordered, steps)
    chat, timeline = LoggedChat(trace_id), _Timeline()
    for span in steps:
        if span.kind == "tool":
            timeline.add_tool(span)
        elif span.kind == "retrieval":
            timeline.add_documents(span)
        else:
            asked = read_exchange(span.input, None).messages
            call = read_exchange(None, span.output)
            timeline.add_request([m for m in call.messages if m.role == "system"][:1], asked)
            timeline.add_reply([m for m in call.messages if m.role != "system"], span.error)
            chat.model = span.model or call.model or chat.model
            chat.ending = span.ending or call.ending
            chat.error = call.error or (None if span.output else span.error)
    chat.messages = timeline.finished()
    for span in reversed(ordered):
        chat.columns |= span.columns
    return chat


def _innermost(spans: Sequence[TraceSpan], wanted: Callable[[TraceSpan], bool]) -> set[int]:
    """A framework and the client beneath it may each record the same call."""
    parents = {span.id: span.parent for span in spans}
    outer: set[str] = set()
    for span in filter(wanted, spans):
        above = span.parent
        while above and above not in outer:
            outer.add(above)
            above = parents.get(above, "")
    return {id(span) for span in spans if wanted(span) and span.id not in outer}


def _within_outermost(spans: Sequence[TraceSpan], steps: list[TraceSpan]) -> list[TraceSpan]:
    """With no model's messages recorded, the app's own input and output are the conversation."""
    for span in spans:
        if span.kind == "other" and span.input is not None and span.output is not None:
            return [replace(span, output=None), *steps, replace(span, input=None)]
    raise NoAnswer("is a trace in which no messages were recorded")


@dataclass(slots=True)
class _LoggedCall:
    call: ToolCall
    is_answered: bool = False


class _Timeline:
    def __init__(self) -> None:
        self._messages: list[Message] = []
        self._documents: list[Message] = []
        """Held back, since they are often retrieved before the request is first seen."""
        self._texts: Counter[tuple[str, tuple[str, str]]] = Counter()
        self._by_id: dict[str, _LoggedCall] = {}
        self._by_identity: dict[tuple[str, str], list[_LoggedCall]] = defaultdict(list)
        self._unanswered: list[_LoggedCall] = []

    def finished(self) -> list[Message]:
        return self._messages + self._documents

    def add_request(self, instructions: list[Message], messages: list[Message]) -> None:
        """Add what the request holds that is not here yet."""
        if not any(message.role == "system" for message in messages):
            messages = instructions + messages
        counts: Counter[tuple[str, tuple[str, str]]] = Counter()
        awaiting: list[_LoggedCall] = []
        for message in messages:
            new: list[Part] = []
            for step in message.steps:
                key = (message.role, step_identity(step))
                counts[key] += 1
                if isinstance(step, ToolCall):
                    known = self._known(step, counts[key])
                    awaiting.append(known or self._open(step))
                    is_new = known is None
                elif isinstance(step, ToolResult) and (logged := self._answered(step, awaiting)):
                    is_new = self._close(logged)
                else:
                    is_new = counts[key] > self._texts[key]
                    self._texts[key] += is_new
                if is_new:
                    new.append(step)
            if new:
                self._messages.append(Message(message.role, tuple(new)))

    def add_reply(self, messages: list[Message], error: str | None) -> None:
        if error and not messages:
            messages = [Message("assistant", ())]
        if not messages:
            return
        # An agent's output may be its whole state, with the request in it again.
        asked = max((i + 1 for i, m in enumerate(messages) if m.role == "user"), default=0)
        self.add_request([], messages[:asked])
        self._messages += self._documents
        self._documents = []
        for message in messages[asked:]:
            if message.role == "tool":
                self.add_request([], [message])
                continue
            parts = [p for p in message.parts if not self._is_logged(p)]
            self._messages.append(Message(message.role, tuple(parts)))
            for step in self._messages[-1].steps:
                if isinstance(step, ToolCall):
                    self._open(step)
                elif isinstance(step, ToolResult) and step.call_id in self._by_id:
                    self._close(self._by_id[step.call_id])  # a tool that the provider runs
                else:
                    self._texts[message.role, step_identity(step)] += 1

    def add_tool(self, span: TraceSpan) -> None:
        output = parsed(span.output)
        held = mapping(mapping(output).get("kwargs") or mapping(output).get("data") or output)
        call_id = span.call_id or held.get("tool_call_id")
        call = tool_call({"name": span.name, "arguments": span.input, "id": call_id})
        logged = self._by_id.get(call.call_id or "") or self._unanswered_like(call)
        if logged is None:
            logged = self._open(call)
            self._messages.append(Message("assistant", (call,)))
        if (span.output is not None or span.error) and self._close(logged):
            content = held.get("content") if "tool_call_id" in held else span.output
            text = plain_text(span.error if content is None else content)
            result = ToolResult(text, logged.call.name, logged.call.call_id, bool(span.error))
            self._messages.append(Message("tool", (result,)))
            self._texts["tool", step_identity(result)] += 1  # a later request may give it no id

    def add_documents(self, span: TraceSpan) -> None:
        found = parsed(span.output)
        found = mapping(found).get("documents", found)
        for document in found if isinstance(found, list) else [found]:
            fields = mapping(document)
            text = plain_text(first_of(fields, "content", "page_content", "text") or document)
            source = mapping(parsed(fields.get("metadata"))).get("source") or fields.get("id")
            self._documents.append(Message("tool", (Context(text, plain_text(source) or None),)))

    def _is_logged(self, part: Part) -> bool:
        """Some servers use one id again in every reply, so the call must be the same too."""
        logged = self._by_id.get(part.call_id or "") if isinstance(part, ToolCall) else None
        return logged is not None and logged.call == part

    def _known(self, call: ToolCall, nth: int) -> _LoggedCall | None:
        if call.call_id in self._by_id:
            return self._by_id[call.call_id]
        alike = self._by_identity[step_identity(call)]
        if len(alike) < nth or (call.call_id and alike[nth - 1].call.call_id):
            return None
        return alike[nth - 1]

    def _open(self, call: ToolCall) -> _LoggedCall:
        logged = _LoggedCall(call)
        self._by_identity[step_identity(call)].append(logged)
        self._unanswered.append(logged)
        if call.call_id:
            self._by_id[call.call_id] = logged
        return logged

    def _close(self, logged: _LoggedCall) -> bool:
        """Whether the call had no result until now."""
        was_open, logged.is_answered = not logged.is_answered, True
        if was_open:
            self._unanswered = [each for each in self._unanswered if each is not logged]
        return was_open

    def _answered(self, result: ToolResult, awaiting: list[_LoggedCall]) -> _LoggedCall | None:
        """The call that a result in a request answers: by its id, or else by its turn."""
        logged = self._by_id.get(result.call_id or "")
        named = (each for each in awaiting if result.name in (None, each.call.name))
        logged = logged or next(named, None)
        awaiting[:] = [each for each in awaiting if each is not logged]
        return logged

    def _unanswered_like(self, call: ToolCall) -> _LoggedCall | None:
        named = [each for each in self._unanswered if each.call.name == call.name]
        same = [each for each in named if step_identity(each.call) == step_identity(call)]
        return next(iter(same or named), None)
