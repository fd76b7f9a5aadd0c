"""A trace's spans, and where each stands in their tree."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic_core import from_json

from rubricate.core.loose import mapping, parsed
from rubricate.core.readonly import readonly
from rubricate.formats.importers.exchanges import is_reply
from rubricate.formats.importers.messages import are_turns, turns_field
from rubricate.formats.importers.outcomes import Outcome
from rubricate.formats.importers.trees import CYCLE

SpanKind = Literal["model", "tool", "retrieval", "agent", "check", "other"]
"""A check is a guardrail or an evaluator."""

_KINDS: dict[SpanKind, tuple[str, ...]] = {
    "model": (
        *("llm", "chat", "chat_model", "generation", "text_completion", "generate_content"),
        "completion",
    ),
    "tool": ("tool", "execute_tool"),
    "retrieval": ("retriever", "retrieval"),
    "agent": ("agent", "invoke_agent"),
    "check": ("guardrail", "evaluator", "reranker", "embedding", "embeddings"),
}
SPAN_KINDS = {word: kind for kind, words in _KINDS.items() for word in words}
"""By the words that the formats have for them, in small letters."""

_JSON_START = re.compile(r'[\s\[]*+\{\s*"')
_SAME_ID = "Two different spans have the same id, so what lies beneath each is a guess."


@dataclass(slots=True, kw_only=True, eq=False)
class TraceSpan:
    id: str
    parent: str
    kind: SpanKind
    name: str
    input: Any = None
    output: Any = None
    outcome: Outcome = field(default_factory=Outcome)
    order: float = 0
    """When it started, in any unit."""
    model: str | None = None
    tools: Any = None
    call_id: str | None = None
    lacks_input: bool = False
    """Whether the exporter dropped some of the input."""
    lacks_output: bool = False
    columns: dict[str, str] = field(default_factory=dict)


@readonly
class Scope:
    """What lies above a span."""

    is_aside: bool = False
    """Whether it works for a tool, a retriever or a check, and not for the user."""
    agents: int = 0
    agent: TraceSpan | None = None
    """The innermost."""
    with_input: TraceSpan | None = None
    """The outermost span that recorded its own input."""
    with_output: TraceSpan | None = None
    error: str | None = None

    def within(self, span: TraceSpan) -> "Scope":
        return replace(
            self,
            is_aside=self.is_aside or span.kind in ("tool", "retrieval", "check"),
            agents=self.agents + (span.kind == "agent"),
            agent=span if span.kind == "agent" else self.agent,
            with_input=self.with_input or (span if span.input else None),
            with_output=self.with_output or (span if span.output else None),
            error=self.error or span.outcome.error,
        )


def scopes_of(written: Iterable[TraceSpan], guesses: list[str]) -> dict[TraceSpan, Scope]:
    """Place each span, in order of time. One whose parent was not exported is a root."""
    spans = sorted(_distinct(written), key=lambda span: (span.order, span.outcome.end or 0))
    by_id = {span.id: span for span in spans if span.id}
    if len(by_id) < sum(bool(span.id) for span in spans):
        guesses.append(_SAME_ID)
    scopes: dict[TraceSpan, Scope] = {}
    for span in spans:
        unplaced: dict[TraceSpan, None] = {}
        above: TraceSpan | None = span
        while above and above not in scopes and above not in unplaced:
            unplaced[above] = None
            above = by_id.get(above.parent)
        if above in unplaced:
            guesses.append(CYCLE)
            scopes |= dict.fromkeys(unplaced, Scope())
            continue
        for each in reversed(unplaced):
            scopes[each], above = scopes[above].within(above) if above else Scope(), each
    return {span: scopes[span] for span in spans}


def innermost(spans: Iterable[TraceSpan], wanted: list[TraceSpan]) -> list[TraceSpan]:
    """A framework and the client beneath it may each record the same work."""
    parents = {span.id: span for span in spans if span.id}
    outer: set[TraceSpan] = set()
    for span in wanted:
        above = parents.get(span.parent)
        while above and above not in outer and above.kind not in ("tool", "check"):
            outer.add(above)
            above = parents.get(above.parent)
    return [span for span in wanted if span not in outer] or wanted


def mended(value: Any) -> tuple[Any, bool]:
    """Parse messages that an exporter's limit may have cut, and say whether it did."""
    value = parsed(value)
    if not isinstance(value, str) or not _JSON_START.match(value):
        return value, False
    try:
        start = from_json(value, allow_partial="trailing-strings")
    except ValueError:
        return value, False
    if are_turns(start) or is_reply(start) or turns_field(mapping(start)):
        return start, True
    try:
        json.JSONDecoder().raw_decode(value.lstrip())  # prose may follow a whole value
    except ValueError:
        return value, True
    return value, False


def _distinct(spans: Iterable[TraceSpan]) -> Iterable[TraceSpan]:
    """A span may be exported twice, or once when it starts and again when it ends."""
    found: dict[object, TraceSpan] = {}
    for span in spans:
        key = (span.id, span.order, span.kind, span.name) if span.id else span
        if (twin := found.get(key)) and twin.input and span.input and twin.input != span.input:
            key = span
        if span.output is not None or key not in found:
            found[key] = span
    return found.values()
