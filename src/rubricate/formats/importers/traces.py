"""A trace as one conversation, for the importers of traces.

The calls to models form threads. One thread is the conversation, and the rest, such as a subagent's
or a guardrail's, are steps of it. So are retrieved passages, and tools that the app ran itself.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rubricate.core.loose import first_of, mapping, parsed
from rubricate.core.messages import Context, Message
from rubricate.core.readonly import readonly
from rubricate.formats.importers.contract import InputFile
from rubricate.formats.importers.conversations import LoggedChat, NoAnswer, is_from_a_framework
from rubricate.formats.importers.exchanges import is_reply, reply_messages
from rubricate.formats.importers.messages import as_steps, part_text, plain_text
from rubricate.formats.importers.model_calls import (
    CUT_REPLY,
    ModelCall,
    distinct_calls,
    link,
    read_call,
)
from rubricate.formats.importers.outcomes import UNREAD_TIME, Outcome
from rubricate.formats.importers.spans import Scope, TraceSpan, innermost, scopes_of
from rubricate.formats.importers.tool_runs import ToolRun, requested, run_in, settle
from rubricate.formats.importers.trees import REWOUND, lineage

_OTHER_OUTPUT = "The trace's own output is not the model's last answer."
_WHICH_THREAD = "Several threads of calls could be the conversation, and the likeliest was taken."
_WHICH_BRANCH = "Several branches end at the same time, and the longest was taken."
_NOT_THE_USER = "A message in the user's role came up within an agent's run, and became a step."
_LATER_TURN = "A message in the user's role came after the trace's own input, and became a turn."
_LOST_INPUT = "The trace holds only part of a request."
_ANSWER_FIELDS = ("output", "answer", "final_output", "response", "result", "text", "content")
_CALLS_AS_TEXT = "Calling tools:\n["  # as smolagents repeats them

_Runs = dict[ModelCall, list[ToolRun]]


@readonly
class _SideStep:
    order: float
    messages: list[Message]
    outcomes: Sequence[Outcome] = ()


def conversation_in(trace_id: str, spans: Iterable[TraceSpan], file: InputFile) -> LoggedChat:
    chat = LoggedChat(trace_id)
    scopes = scopes_of(spans, chat.guesses)
    calls = _calls(scopes)
    link(calls)
    threads = _threads(calls)
    last = _last_call(threads, chat.guesses)
    main = lineage({call: call.parent for call in calls}, last)

    following = {call.parent: call for call in (*calls, *main) if call.parent}
    runs = {call: requested(call, following.get(call)) for call in dict.fromkeys((*main, *calls))}
    recorded = [run_in(span) for span in scopes if span.kind == "tool"]
    unasked = settle([run for each in runs.values() for run in each], recorded)

    own_thread = next(thread for thread in threads if last in thread)
    later = _after(last, own_thread)
    side = [thread for thread in (*threads, later) if thread and thread is not own_thread]
    _add_calls(chat, main, runs, _side_steps(scopes, unasked, side, runs))
    if all(call.outcome.input_tokens is None for call in calls):
        counted = (span.outcome for span in scopes if span.outcome.input_tokens is not None)
        total = max(counted, key=lambda each: each.input_tokens or 0, default=Outcome())
        chat.add([], replace(total, ending=None, error=None, start=None, end=None))

    kept = {*main, *later}
    for call in own_thread:
        if call not in kept and any(said.role == "assistant" for said in call.reply):
            file.left_out.add(REWOUND)
    chat.tools = next((call.tools for call in reversed(main) if call.tools), None)
    chat.time = min(filter(None, (span.outcome.start for span in scopes)), default=None)
    if chat.time is None:
        file.left_out.add("a trace's time", UNREAD_TIME)
    asked = [said.text.strip() for said in chat.messages if said.role == "user"]
    given = _texts(last.scope.with_input and last.scope.with_input.input)
    if given.intersection(asked) and asked[-1] not in given:
        chat.guesses.append(_LATER_TURN)
    for span in reversed(scopes):
        chat.columns |= span.columns
    return chat


def _calls(scopes: dict[TraceSpan, Scope]) -> list[ModelCall]:
    recorded = [span for span in scopes if span.kind == "model" and span.input is not None]
    calls = [read_call(span, scopes[span]) for span in innermost(scopes, recorded)]
    if all(call.scope.is_aside for call in calls):
        # With no model's messages to follow, the app's own input and output are the conversation.
        whole = (s for s in scopes if s.kind != "tool" and s.input and not scopes[s].with_input)
        apps = (s for s in whole if s.kind != "retrieval" and (s.output or s.outcome.error))
        if app := next(apps, None):
            calls.append(read_call(replace(app, order=float("inf")), Scope()))
    if not calls:
        raise NoAnswer("is a trace in which no messages were recorded")
    return distinct_calls(calls)


def _threads(calls: Sequence[ModelCall]) -> list[list[ModelCall]]:
    """Group the calls by the first call that they go back to. A parent precedes its children."""
    children = defaultdict(list)
    for call in calls:
        children[call.parent].append(call)
    threads: dict[Hashable, list[ModelCall]] = defaultdict(list)
    placed: set[ModelCall] = set()
    for first in (*children[None], *calls):
        if first not in placed:
            first.parent, thread = None, [first]
            for call in thread:
                thread += (child for child in children[call] if child is not first)
            # A first request that is made again starts another branch of the same thread.
            threads[first.request, first.model, first.scope.is_aside, *first.system] += thread
            placed.update(thread)
    return list(threads.values())


def _last_call(threads: list[list[ModelCall]], guesses: list[str]) -> ModelCall:
    """Choose the call that gave the conversation's last answer."""
    threads = [thread for thread in threads if not thread[0].scope.is_aside] or threads
    scopes = {call.scope for thread in threads for call in thread}
    # Only a span above every call speaks for the whole trace.
    output, asked = _only({s.with_output for s in scopes}), _only({s.with_input for s in scopes})
    answers, requests = _answers(output and output.output), _texts(asked and asked.input)

    def evidence(thread: list[ModelCall]) -> tuple[int, ...]:
        first = thread[0]
        # An agent may hand in its answer through a tool.
        handed_in = _texts([parsed(each.arguments) for each in thread[-1].tool_calls])
        return (
            any(_comparable(text) in answers for text in (*handed_in, *(c.text for c in thread))),
            any(said.role == "user" and said.text.strip() in requests for said in first.asked),
            -first.scope.agents,
            any(call.reply for call in thread),
        )

    def likelihood(thread: list[ModelCall]) -> tuple[object, ...]:
        uses_tools = any(call.tools or call.tool_calls for call in thread)
        size = len(thread[-1].asked) - len(thread[0].asked) + len(thread)
        return evidence(thread), uses_tools, size, len(thread[-1].text), thread[0].place

    *others, thread = sorted(threads, key=likelihood)
    if others and evidence(others[-1]) == evidence(thread):
        guesses.append(_WHICH_THREAD)
    followed = {call.parent for call in thread}
    ends = [call for call in thread if call not in followed]
    said = [call for call in thread if _comparable(call.text) in answers and not call.tool_calls]
    ends = [call for call in ends if call in said] or said or ends
    ends.sort(key=lambda call: (call.span.order, not call.outcome.error, len(call.asked)))
    if ends[1:] and ends[-2].span.order == ends[-1].span.order and not ends[-2].outcome.error:
        guesses.append(_WHICH_BRANCH)
    return ends[-1]


def _after(last: ModelCall, thread: list[ModelCall]) -> list[ModelCall]:
    """List the calls that go on from the last answer, such as one that gives the chat a title."""
    found = {last: None}
    for call in thread:
        if call.parent in found:
            found[call] = None
    return list(found)[1:]


def _only(spans: set[TraceSpan | None]) -> TraceSpan | None:
    return spans.pop() if len(spans) == 1 else None


def _texts(value: Any) -> set[str]:
    """Collect every text within an input or an output, whose shape is the app's own."""
    if isinstance(value, dict):
        value = [held for name, held in value.items() if name not in ("role", "type")]
    if isinstance(value, list):
        return {text for each in value for text in _texts(each)}
    return {value.strip()} - {""} if isinstance(value, str) else set()


def _comparable(value: Any) -> str:
    return " ".join(plain_text(parsed(value)).split())


def _answers(output: Any) -> set[str]:
    """Collect what a model's last reply could be, if this is the app's output."""
    forms = [_answer_in(output)] if is_reply(output) else [output, *_texts(output)]
    return {*map(_comparable, forms)} - {""}


def _answer_in(output: Any) -> str:
    if is_reply(output):
        last = reply_messages(output)[-1:]
        return last[0].text if last and last[0].role == "assistant" else ""
    held = first_of(mapping(output), *_ANSWER_FIELDS)
    return plain_text(output) if held is None else _answer_in(held)


def _add_calls(
    chat: LoggedChat, main: list[ModelCall], runs: _Runs, side_steps: Iterable[_SideStep]
) -> None:
    """Add each call. A side step goes before the first reply that was asked for after it."""
    starts, before = sorted(call.span.order for call in main), defaultdict(list)
    for step in sorted(side_steps, key=lambda step: step.order):
        before[bisect_left(starts, step.order)].append(step)
    for index, call in enumerate(main):
        done = runs[call.parent] if call.parent else []
        asked = list(_asked(call, done, chat.guesses))
        aside = [said for step in before[index] for said in step.messages]
        is_new_turn = any(said.role == "user" for said in asked)
        between = asked + aside if is_new_turn else aside + asked
        spent = [outcome for step in before[index] for outcome in step.outcomes]
        outcome = replace(call.outcome, ending=call.outcome.ending or "stop")
        chat.add([*_results(done), *between, *call.reply], *spent, outcome)
        chat.model = call.model or chat.model
        chat.guesses += [_LOST_INPUT] if call.lacks_input else []
        chat.guesses += [CUT_REPLY] if call.outcome.error == CUT_REPLY else []
    _conclude(chat, main[-1], runs[main[-1]], before[len(main)])


def _asked(call: ModelCall, done: list[ToolRun], guesses: list[str]) -> Iterator[Message]:
    """Yield what a request adds, apart from the calls and results that it only repeats."""
    results = [run.result.content for run in done if run.result]
    for said, is_frameworks in zip(call.new, _from_the_framework(call), strict=True):
        text = "".join(map(part_text, said.parts))
        is_report = said.role == "tool" or is_from_a_framework(said)
        is_repeat = is_report and results and all(result in text for result in results)
        if is_repeat or (call.parent and text.startswith(_CALLS_AS_TEXT)):
            continue
        # Calls that got no results are answered by whatever comes next.
        is_frameworks = is_frameworks or (said.role == "user" and bool(done) and not results)
        if is_frameworks and not is_report:
            guesses.append(_NOT_THE_USER)
        yield Message("tool", as_steps(said)) if is_frameworks else said


def _from_the_framework(call: ModelCall) -> list[bool]:
    """Say of each new message whether it has the user's role and is not the user's.

    A person speaks to an agent through its input, and not while it runs.
    """
    agent = call.scope.agent
    requests = _texts(agent and agent.input)

    def is_request(said: Message) -> bool:
        return said.role == "user" and any(text in said.text for text in requests)

    if call.parent and call.parent.scope.agent is agent and any(map(is_request, call.parent.asked)):
        return [said.role == "user" and said.text.strip() not in requests for said in call.new]
    end = len(call.new)
    asked = next((index for index in reversed(range(end)) if is_request(call.new[index])), end)
    replied = next(
        (index for index in range(asked, end) if call.new[index].role == "assistant"), end
    )
    return [said.role == "user" and index > replied for index, said in enumerate(call.new)]


def _results(runs: Iterable[ToolRun]) -> list[Message]:
    return [Message("tool", run.result_parts) for run in runs if run.result]


def _side_steps(
    scopes: dict[TraceSpan, Scope],
    unasked: Iterable[ToolRun],
    threads: Iterable[list[ModelCall]],
    runs: _Runs,
) -> Iterator[_SideStep]:
    for run in unasked:
        if run.span and not scopes[run.span].is_aside:
            said = [Message("assistant", (run.call,)), Message("tool", run.result_parts)]
            yield _SideStep(run.span.order, said)
    found = [span for span in scopes if span.kind == "retrieval" and span.output]
    for span in innermost(scopes, found):
        yield _SideStep(span.order, [Message("tool", tuple(_passages(span.output)))])
    for thread in threads:
        asked = [said for said in thread[0].new if said.role == "user"][-1:]
        said = [each for call in thread for each in (*call.reply, *_results(runs[call]))]
        lines = [f"{each.role}: {part_text(step)}" for each in asked + said for step in each.steps]
        step = Context("\n".join(lines), f"side call to {thread[0].model or 'a model'}")
        spent = [replace(call.outcome, ending=None, error=None) for call in thread]
        yield _SideStep(thread[0].span.order, [Message("tool", (step,))] if said else [], spent)


def _passages(output: Any) -> Iterator[Context]:
    found = parsed(output)
    found = first_of(mapping(found), "documents", "output") or found
    for document in found if isinstance(found, list) else [found]:
        fields = mapping(mapping(document).get("kwargs") or document)
        text = first_of(fields, "content", "page_content", "pageContent", "text")
        source = mapping(parsed(fields.get("metadata"))).get("source") or fields.get("id")
        yield Context(plain_text(text or document), plain_text(source) or None)


def _conclude(
    chat: LoggedChat, last: ModelCall, runs: list[ToolRun], side_steps: list[_SideStep]
) -> None:
    """Add what follows the last call, and hold its answer against what the spans above it say."""
    after = [*_results(runs), *(said for step in side_steps for said in step.messages)]
    chat.add(after, *(outcome for step in side_steps for outcome in step.outcomes))
    above = last.scope.with_output
    output = above and above.output
    is_final = bool(last.text) and not runs
    answer = _answer_in(output) if output and _comparable(last.text) not in _answers(output) else ""
    results = {part_text(part) for said in after for part in said.parts}
    if answer and (not is_final or answer in results):
        chat.add([Message.of("assistant", answer)])
        if last.outcome.error or not isinstance(parsed(answer), str):
            chat.guesses.append(_OTHER_OUTPUT)
    elif answer:
        chat.add([Message("tool", (Context(answer, "the trace's own output"),))])
        chat.guesses.append(_OTHER_OUTPUT)
    elif not is_final and not last.outcome.error and last.scope.error:
        chat.add([], Outcome(error=last.scope.error))
    elif not last.reply and not last.outcome.error and last.parent:
        chat.add([], Outcome(error="The last reply was not recorded."))
