"""LangSmith's runs, as its API, its SDK and its exports list them. A trace is one conversation."""

from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.loose import first_of, mapping, objects, parsed
from rubricate.core.rows import FileRow
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import as_columns, keyed_rows, read_groups
from rubricate.formats.importers.messages import plain_text
from rubricate.formats.importers.outcomes import moment, tokens_in
from rubricate.formats.importers.spans import SPAN_KINDS, TraceSpan
from rubricate.formats.importers.traces import conversation_in

NAME = "LangSmith runs"


def recognises(file: InputFile) -> bool:
    return any("run_type" in row and row.keys() & {"inputs", "trace_id"} for row in file.samples)


def read_file(file: InputFile) -> Results:
    keyed = partial(keyed_rows, file, lambda run: first_of(run, "trace_id", "parent_run_id", "id"))
    return read_groups(keyed, partial(_result, file))


def _result(file: InputFile, trace_id: str, rows: list[FileRow]) -> ImportedResult:
    runs = [row.fields for row in rows]
    for run in runs:
        runs += ({"parent_run_id": run.get("id")} | each for each in objects(run.get("child_runs")))
    chat = conversation_in(trace_id, map(_span, runs), file)
    chat.raw = [row.fields for row in rows]
    return chat.result(needs_prompt=False)


def _span(run: dict[str, Any]) -> TraceSpan:
    kind = SPAN_KINDS.get(str(run.get("run_type")), "other")
    extra = mapping(parsed(run.get("extra")))
    settings, metadata = mapping(extra.get("invocation_params")), mapping(extra.get("metadata"))
    given, output = parsed(run.get("inputs")), parsed(run.get("outputs")) or None
    if mapping(output).keys() == {"output"}:  # how it wraps any value that is not an object
        output = mapping(output)["output"]
    start, end = moment(run.get("start_time")), moment(run.get("end_time"))
    error = plain_text(run.get("error")) or None
    spare = {name: run.get(name) for name in ("name", "session_id", "tags", "feedback_stats")}
    return TraceSpan(
        id=plain_text(run.get("id")),
        parent=plain_text(run.get("parent_run_id")),
        # A trace is one run of the app, for one request.
        kind="agent" if kind == "other" and not run.get("parent_run_id") else kind,
        name=plain_text(run.get("name")),
        input=mapping(given).get("prompts") or given,
        output=output,
        outcome=replace(tokens_in(run), error=error, start=start, end=end),
        order=start or 0,
        model=metadata.get("ls_model_name") or first_of(settings, "model", "model_name"),
        tools=settings.get("tools"),
        call_id=extra.get("tool_call_id"),
        columns={} if run.get("parent_run_id") else as_columns(spare | {"metadata": metadata}),
    )
