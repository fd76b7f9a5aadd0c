"""Random conversations, and each format's record of them."""

import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count

from tests.support.reading import lines

SYSTEM = {"role": "system", "content": "Be brief."}
START = 1_790_000_000


@dataclass
class Run:
    id: str
    name: str
    arguments: str
    result: str
    has_subagent: bool


@dataclass
class Turn:
    prompt: str
    rounds: list
    answer: str
    is_rewound: bool = False
    is_checked: bool = False


def conversation(random):
    """Make turns whose calls often repeat, in name, arguments, result and id."""
    serial, reuses_ids = count(), random.random() < 0.5

    def run(place):
        return Run(
            f"call_{place if reuses_ids else next(serial)}",
            random.choice(["status", "price"]),
            json.dumps({"item": random.randint(1, 2)}, separators=(",", ":")),
            random.choice(["running", "done", "4 euros"]),
            random.random() < 0.2,
        )

    def turn(**more):
        sizes = [random.randint(1, 3) for _ in range(random.randint(0, 3))]
        rounds = [list(map(run, range(size))) for size in sizes]
        return Turn(f"Question {next(serial)}?", rounds, f"Answer {next(serial)}.", **more)

    turns = []
    for _ in range(random.randint(1, 4)):
        turns += [turn(is_rewound=True)] if random.random() < 0.25 else []
        turns.append(turn(is_checked=random.random() < 0.3))
    return turns


def expected(turns):
    found = []
    for turn in turns:
        steps = []
        for runs in turn.rounds:
            steps += [("tool_call", f"{run.name} {run.arguments}") for run in runs]
            steps += [("tool_result", f"{run.name} {run.result}") for run in runs]
        found += [] if turn.is_rewound else [(turn.prompt, [*steps, ("text", turn.answer)])]
    return found


def iso(time):
    return datetime.fromtimestamp(time, UTC).isoformat()


def said(role, text):
    return {"role": role, "content": text}


def calling(runs):
    calls = [
        {"id": r.id, "type": "function", "function": {"name": r.name, "arguments": r.arguments}}
        for r in runs
    ]
    return {"role": "assistant", "tool_calls": calls}


@dataclass
class Span:
    id: str
    parent: str | None
    kind: str
    start: int
    asked: list = field(default_factory=list)
    reply: dict | None = None
    model: str = "main"
    run: Run | None = None


def spans_of(turns, random):
    """Trace the turns in OpenAI's messages, with a random choice of the ways that traces vary."""
    ids, clock = (f"s{n}" for n in count()), count(START)
    has_one_start, has_tool_spans = random.random() < 0.3, random.random() < 0.8
    doubling = random.choice([None, "beside", "beneath"])
    spans, history = [], [SYSTEM]

    def add(parent, kind, **more):
        spans.append(Span(next(ids), parent, kind, START if has_one_start else next(clock), **more))
        span = spans[-1]
        if doubling and kind in ("model", "tool"):
            above = span.id if doubling == "beneath" else parent
            spans.append(Span(next(ids), above, kind, span.start, **more))
        return span.id

    def side_call(parent, text, reply):
        asked = [said("system", "You help."), said("user", text)]
        add(parent, "model", asked=asked, reply=said("assistant", reply), model="small")

    last = turns[-1]
    root = add(None, "app", asked=[said("user", last.prompt)], reply=said("assistant", last.answer))
    for turn in turns:
        asked = [*history, said("user", turn.prompt)]
        for runs in turn.rounds:
            add(root, "model", asked=asked, reply=calling(runs))
            results = [said("tool", run.result) | {"tool_call_id": run.id} for run in runs]
            asked = [*asked, calling(runs), *results]
            for run in runs:
                parent = add(root, "tool", run=run) if has_tool_spans else root
                if run.has_subagent:
                    side_call(parent, run.arguments, run.result)
        add(root, "model", asked=asked, reply=said("assistant", turn.answer))
        if turn.is_checked:
            parent = random.choice([root, add(root, "check")])
            side_call(parent, random.choice([turn.prompt, f"Is it rude? {turn.answer}"]), "No.")
        history = history if turn.is_rewound else [*asked, said("assistant", turn.answer)]
    random.shuffle(spans)
    return spans


def otlp(spans, attributes):
    def written(span):
        listed = [{"key": k, "value": {"stringValue": v}} for k, v in attributes(span).items()]
        return {
            "traceId": "t1",
            "spanId": span.id,
            "parentSpanId": span.parent,
            "startTimeUnixNano": f"{span.start}000000000",
            "endTimeUnixNano": f"{span.start}500000000",
            "attributes": listed,
        }

    return {"resourceSpans": [{"scopeSpans": [{"spans": list(map(written, spans))}]}]}


def plain_attributes(span):
    if span.kind == "app":
        return {"input.value": span.asked[0]["content"], "output.value": span.reply["content"]}
    return {"openinference.span.kind": "GUARDRAIL"}


def genai(span):
    def message(m):
        parts = [
            {"type": "tool_call", "id": c["id"]} | c["function"] for c in m.get("tool_calls", [])
        ]
        if m["role"] == "tool":
            parts = [
                {"type": "tool_call_response", "id": m["tool_call_id"], "response": m["content"]}
            ]
        return {"role": m["role"], "parts": parts or [{"type": "text", "content": m["content"]}]}

    if span.kind == "tool":
        return {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": span.run.name,
            "gen_ai.tool.call.id": span.run.id,
            "gen_ai.tool.call.arguments": span.run.arguments,
            "gen_ai.tool.call.result": span.run.result,
        }
    if span.kind != "model":
        return plain_attributes(span)
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": span.model,
        "gen_ai.input.messages": json.dumps(list(map(message, span.asked))),
        "gen_ai.output.messages": json.dumps([message(span.reply)]),
    }


def flattened(prefix, value, wrappers=()):
    if isinstance(value, list):
        name = dict(wrappers).get(prefix.rpartition(".")[2])
        value = {f"{i}.{name}" if name else str(i): item for i, item in enumerate(value)}
    if not isinstance(value, dict):
        return {} if value is None else {prefix: value}
    inner = (flattened(f"{prefix}.{key}", held, wrappers) for key, held in value.items())
    return {key: held for fields in inner for key, held in fields.items()}


def openinference(span):
    if span.kind == "tool":
        return {
            "openinference.span.kind": "TOOL",
            "tool.name": span.run.name,
            "input.value": span.run.arguments,
            "output.value": span.run.result,
        }
    if span.kind != "model":
        return plain_attributes(span)
    names = {"input_messages": "message", "output_messages": "message", "tool_calls": "tool_call"}
    held = {"input_messages": span.asked, "output_messages": [span.reply], "model_name": span.model}
    return {"openinference.span.kind": "LLM"} | flattened("llm", held, names)


def vercel(span):
    def calls(m):
        return [
            {"toolCallId": c["id"], "toolName": c["function"]["name"]}
            | {"input": json.loads(c["function"]["arguments"])}
            for c in m.get("tool_calls", [])
        ]

    def message(m):
        blocks = [{"type": "tool-call"} | call for call in calls(m)]
        if m["role"] == "tool":
            output = {"type": "text", "value": m["content"]}
            blocks = [{"type": "tool-result", "toolCallId": m["tool_call_id"], "output": output}]
        return said(m["role"], blocks or [{"type": "text", "text": m["content"]}])

    if span.kind == "tool":
        return {
            "ai.toolCall.name": span.run.name,
            "ai.toolCall.id": span.run.id,
            "ai.toolCall.args": span.run.arguments,
            "ai.toolCall.result": json.dumps(span.run.result),
        }
    if span.kind != "model":
        return plain_attributes(span)
    return {
        "ai.operationId": "ai.streamText.doStream",
        "ai.model.id": span.model,
        "ai.prompt.messages": json.dumps(list(map(message, span.asked))),
        "ai.response.text": span.reply.get("content", ""),
        "ai.response.toolCalls": json.dumps(calls(span.reply)),
        "ai.response.finishReason": "tool-calls" if calls(span.reply) else "stop",
    }


def langfuse(spans):
    types = {"model": "GENERATION", "tool": "TOOL", "check": "GUARDRAIL", "app": "SPAN"}
    observations = [
        {
            "id": span.id,
            "traceId": "t1",
            "parentObservationId": span.parent,
            "type": types[span.kind],
            "name": span.run.name if span.run else span.kind,
            "model": span.model,
            "startTime": iso(span.start),
            "input": span.run.arguments if span.run else span.asked or None,
            "output": span.run.result if span.run else span.reply,
        }
        for span in spans
    ]
    return {"trace": {"id": "t1"}, "observations": observations}


def langsmith(spans):
    return lines(
        *(
            {
                "id": span.id,
                "trace_id": "t1",
                "parent_run_id": span.parent,
                "run_type": {"model": "llm", "tool": "tool"}.get(span.kind, "chain"),
                "name": span.run.name if span.run else span.kind,
                "start_time": iso(span.start).removesuffix("+00:00"),
                "inputs": json.loads(span.run.arguments) if span.run else {"messages": span.asked},
                "outputs": {"output": span.run.result if span.run else span.reply},
                "extra": {"metadata": {"ls_model_name": span.model}},
            }
            for span in spans
        )
    )


def claude_code(turns, random):
    """Each block is a record, and each result hangs off its own call."""
    records, numbers = [], count()

    def add(parent, role, content, reply=None, **more):
        n = next(numbers)
        message = said(role, content) | ({"id": reply, "model": "main"} if reply else {})
        ids = {"uuid": f"u{n}", "parentUuid": parent, "sessionId": "s1"}
        records.append(ids | {"type": role, "timestamp": iso(START + n), "message": message} | more)
        return f"u{n}"

    head = None
    for turn in turns:
        at = add(head, "user", turn.prompt)
        for runs in turn.rounds:
            reply, calls = f"m{next(numbers)}", []
            for run in runs:
                use = {"type": "tool_use", "id": run.id, "name": run.name}
                at = add(at, "assistant", [use | {"input": json.loads(run.arguments)}], reply)
                calls.append(at)
            results = [
                add(
                    call,
                    "user",
                    [{"type": "tool_result", "tool_use_id": r.id, "content": r.result}],
                )
                for r, call in zip(runs, calls, strict=True)
            ]
            at = random.choice(results)
        at = add(at, "assistant", turn.answer, f"m{next(numbers)}")
        head = head if turn.is_rewound else at
    records += random.sample(records, random.randint(0, 2))
    random.shuffle(records)
    return lines(*records)


def codex(turns, _):
    records = [("session_meta", {"id": "s1"}), ("turn_context", {"model": "main"})]
    for turn in turns:
        items = [said("user", turn.prompt)]
        for runs in turn.rounds:
            items += [
                {"type": "function_call", "call_id": r.id, "name": r.name, "arguments": r.arguments}
                for r in runs
            ]
            items += [
                {"type": "function_call_output", "call_id": r.id, "output": r.result} for r in runs
            ]
        records += [("response_item", item) for item in (*items, said("assistant", turn.answer))]
        if turn.is_rewound:
            records.append(("event_msg", {"type": "thread_rolled_back", "num_turns": 1}))
    return lines(*({"timestamp": iso(START), "type": k, "payload": p} for k, p in records))


def gemini_cli(turns, random):
    """A reply is written before its calls have run, and again afterwards."""
    records, ids = [{"sessionId": "s1", "projectHash": "p", "startTime": iso(START)}], count()
    repeats_results = random.random() < 0.5

    def add(kind, content):
        records.append({"id": f"m{next(ids)}", "type": kind, "content": content, "model": "main"})
        return records[-1]

    for turn in turns:
        first = add("user", [{"text": turn.prompt}])
        for runs in turn.rounds:
            sent = [
                {"functionResponse": {"id": r.id, "name": r.name, "response": {"output": r.result}}}
                for r in runs
            ]
            calls = [
                {"id": r.id, "name": r.name, "args": json.loads(r.arguments), "result": sent}
                for r in runs
            ]
            records.append(add("gemini", "") | {"toolCalls": calls})
            if repeats_results:
                add("user", sent)
        add("gemini", turn.answer)
        records.append({"$rewindTo": first["id"]} if turn.is_rewound else {"$set": {"summary": ""}})
    return lines(*records)


WRITERS = {
    "GenAI": lambda *given: otlp(spans_of(*given), genai),
    "OpenInference": lambda *given: otlp(spans_of(*given), openinference),
    "Vercel AI SDK": lambda *given: otlp(spans_of(*given), vercel),
    "Langfuse": lambda *given: langfuse(spans_of(*given)),
    "LangSmith": lambda *given: langsmith(spans_of(*given)),
    "Claude Code": claude_code,
    "Codex": codex,
    "Gemini CLI": gemini_cli,
}
