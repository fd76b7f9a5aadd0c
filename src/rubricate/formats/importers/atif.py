"""The Agent Trajectory Interchange Format, which Harbor and the agents that it runs write."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rubricate.core.loose import first_of, mapping, objects
from rubricate.core.messages import Context, Message
from rubricate.core.rows import BadRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import LoggedChat, as_columns, attempt
from rubricate.formats.importers.messages import plain_text, read_turns, result_parts
from rubricate.formats.importers.outcomes import moment, tokens_in

NAME = "an ATIF trajectory"


def recognises(file: InputFile) -> bool:
    return any(str(row.get("schema_version")).startswith("ATIF") for row in file.samples)


def read_file(file: InputFile) -> Results:
    for row in file.rows():
        if isinstance(row, BadRow):
            yield row
            continue
        for trajectory in _with_subagents(row.fields):
            yield attempt(row.place, _result, trajectory, file.id_at(row.place))


def _with_subagents(trajectory: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield trajectory
    for subagent in objects(trajectory.get("subagent_trajectories")):
        yield from _with_subagents(subagent)


def _result(trajectory: dict[str, Any], fallback_id: str) -> ImportedResult:
    agent, steps = mapping(trajectory.get("agent")), objects(trajectory.get("steps"))
    models = [agent.get("model_name"), *(step.get("model_name") for step in steps)]
    spare = {name: trajectory.get(name) for name in ("notes", "final_metrics", "extra")}
    chat = LoggedChat(
        id=plain_text(first_of(trajectory, "trajectory_id", "session_id")) or fallback_id,
        model=next(filter(None, models), agent.get("name")),
        tools=agent.get("tool_definitions"),
        columns=as_columns({"agent": agent.get("name"), "version": agent.get("version")} | spare),
        raw=[trajectory],
    )
    for step in steps:
        time = moment(step.get("timestamp"))
        spent = replace(tokens_in(step.get("metrics")), start=time, end=time)
        chat.add(_messages(step), spent)
        if step.get("is_copied_context"):
            chat.copied = len(chat.messages)
    return chat.result(needs_prompt=False)


def _messages(step: dict[str, Any]) -> Iterator[Message]:
    yield from read_turns([{"message": ""} | step | {"role": step.get("source")}])
    for result in objects(mapping(step.get("observation")).get("results")):
        content = first_of(result, "content", "subagent_trajectory_ref")
        if step.get("source") == "agent":
            block = {"content": content, "call_id": result.get("source_call_id")}
            yield Message("tool", result_parts(block))
        else:
            yield Message("tool", (Context(plain_text(content), "observation"),))
