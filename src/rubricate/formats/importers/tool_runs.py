"""The results of a trace's tool calls, from the next request or from the tools' own spans."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from rubricate.core.loose import first_of, mapping, parsed
from rubricate.core.messages import Media, Part, ToolCall, ToolResult
from rubricate.formats.importers.exchanges import step_identity
from rubricate.formats.importers.messages import result_parts, tool_call
from rubricate.formats.importers.model_calls import ModelCall
from rubricate.formats.importers.spans import TraceSpan


@dataclass(slots=True, eq=False)
class ToolRun:
    """A tool's call and its result, as far as one record tells them."""

    call: ToolCall
    result: ToolResult | None = None
    media: Sequence[Media] = ()
    span: TraceSpan | None = None

    @property
    def outcome(self) -> tuple[str, str | None]:
        return self.call.name, self.result.content.strip() if self.result else None

    @property
    def result_parts(self) -> tuple[Part, ...]:
        if self.result is None:
            return ()
        return replace(self.result, name=self.call.name, call_id=self.call.call_id), *self.media


_Key = Callable[[ToolRun], Hashable]


def run_in(span: TraceSpan) -> ToolRun:
    # LangChain gives the whole message that goes back, and smolagents `args` and `kwargs`.
    output = mapping(parsed(span.output))
    held = mapping(first_of(output, "kwargs", "data", "output")) or output
    held = mapping(held.get("kwargs")) or held
    given = mapping(parsed(span.input))
    is_split = {"args", "kwargs"} <= given.keys()
    arguments = given["kwargs"] or given["args"] if is_split else span.input
    call_id = span.call_id or held.get("tool_call_id")
    call = tool_call({"name": span.name, "arguments": arguments, "id": call_id})
    if span.output is None and not span.outcome.error:
        return ToolRun(call, span=span)
    content = held.get("content") if "tool_call_id" in held else span.output
    result, *media = result_parts({"content": content, "error": span.outcome.error})
    return ToolRun(call, result, media, span)


def requested(call: ModelCall, following: ModelCall | None) -> list[ToolRun]:
    """List a reply's tool calls, and move their results out of the request that follows it."""
    answered = {p.call_id for m in call.reply for p in m.parts if isinstance(p, ToolResult)}
    runs = [ToolRun(each) for each in call.tool_calls if each.call_id not in answered]
    new = following.new if following else []
    results = (said.parts[0] for said in new if said.role == "tool")
    sent = [
        ToolRun(ToolCall(part.name or "", "", part.call_id), part)
        for part in results
        if isinstance(part, ToolResult)
    ]
    keys: list[_Key] = [
        lambda run: run.call.call_id and (run.call.call_id, run.call.name),
        lambda run: run.call.call_id,
        lambda run: run.call.name,
        lambda _: len(sent) == len(runs),
    ]
    pairs = _paired(runs, sent, keys)
    for run, told in pairs.items():
        run.result = told.result
    if following:
        moved = {id(told.result) for told in pairs.values()}
        following.new = [said for said in new if id(said.parts[0]) not in moved]
    return runs


def settle(runs: Sequence[ToolRun], recorded: Sequence[ToolRun]) -> list[ToolRun]:
    """Complete each requested run from its span, and return the spans that no model asked for."""
    keys: list[_Key] = [
        lambda run: (run.call.call_id, step_identity(run.call), run.outcome),
        lambda run: (step_identity(run.call), run.outcome),
        lambda run: run.result and run.outcome,
        lambda run: (run.call.call_id, step_identity(run.call)),
        lambda run: step_identity(run.call),
        lambda run: run.call.call_id,
        lambda run: run.call.name,
    ]
    pairs = _paired(runs, recorded, keys)
    for run, own in pairs.items():
        if run.result is None or (own.result and _is_quoted(own.result, run.result)):
            run.result, run.media = own.result, own.media
        elif own.result and own.result.failed:
            run.result = replace(run.result, failed=True)
        if not run.call.arguments:
            run.call = replace(run.call, arguments=own.call.arguments)
    return list(_unasked(recorded, [*runs, *pairs.values()]))


def _unasked(recorded: Iterable[ToolRun], asked: Iterable[ToolRun]) -> Iterable[ToolRun]:
    """A second layer of instrumentation records each run again."""
    known = {key for run in asked for key in (run.outcome, step_identity(run.call))}
    ends: dict[Hashable, float] = {}
    for run in recorded:
        key = (step_identity(run.call), run.outcome)
        if run.span and known.isdisjoint(key):
            if key not in ends or (run.span.outcome.start or 0) >= ends[key]:
                yield run
            ends[key] = run.span.outcome.end or 0


def _is_quoted(own: ToolResult, sent: ToolResult) -> bool:
    """A framework that sends results as prose puts its own words around them."""
    return not sent.call_id and bool(own.content) and own.content in sent.content


def _paired(
    runs: Sequence[ToolRun], others: Sequence[ToolRun], keys: Iterable[_Key]
) -> dict[ToolRun, ToolRun]:
    """Pair by each key in turn, the surest first. Those with equal keys pair in order."""
    pairs: dict[ToolRun, ToolRun] = {}
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[Hashable, deque[ToolRun]] = defaultdict(deque)
        for other in others:
            if other not in taken and (value := key(other)):
                waiting[value].append(other)
        for run in runs if waiting else ():
            if run not in pairs and (queue := waiting.get(key(run))):
                pairs[run] = queue.popleft()
    return pairs
