"""The samples that lm-evaluation-harness writes with --log_samples."""

from functools import partial
from typing import Any

from rubricate.core.loose import number_in, parsed
from rubricate.core.messages import Message
from rubricate.core.rows import FileRow
from rubricate.core.suite import Criterion
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import LoggedChat, NoAnswer, as_columns, read_each
from rubricate.formats.importers.messages import answer_parts, are_turns, plain_text, read_turns

NAME = "lm-evaluation-harness samples"

_OWN_FIELDS = ("doc_id", "target", "arguments", "resps", "metrics")


def recognises(file: InputFile) -> bool:
    return any({"doc_id", "resps", "arguments"} <= row.keys() for row in file.samples)


def read_file(file: InputFile) -> Results:
    scales = {
        name
        for row in file.rows()
        if isinstance(row, FileRow)
        for name, value in _metrics(row.fields).items()
        if value not in (0, 1)
    }
    for name in sorted(scales):
        file.notes.append(f"The metric '{name}' is not only 0 and 1, so it gives no verdicts.")
    return read_each(file.rows(), partial(_result, scales))


def _metrics(sample: dict[str, Any]) -> dict[str, float]:
    """Older versions don't list them: they are the sample's only numbers."""
    numbers = {name: number_in(value) for name, value in _spare(sample).items()}
    return {name: number for name, number in numbers.items() if number is not None}


def _spare(sample: dict[str, Any]) -> dict[str, Any]:
    names = (name for name in sample if name not in _OWN_FIELDS and not name.endswith("_hash"))
    return {name: sample[name] for name in names}


def _first(value: Any) -> Any:
    """Newer versions number the arguments in their names, as in `gen_args_0` and `arg_0`."""
    while isinstance(value, list | dict) and value:
        value = value[min(value) if isinstance(value, dict) else 0]
    return value


def _result(scales: set[str], row: FileRow) -> ImportedResult:
    sample = row.fields
    match sample.get("resps"):
        case [[str(response), *_]] | [str(response)]:
            pass
        case _:
            raise NoAnswer("holds the likelihoods of choices, and no written answer")
    prompt = _first(sample.get("arguments"))
    turns = parsed(prompt)
    asked = read_turns(turns) if are_turns(turns) else [Message.of("user", plain_text(prompt))]
    metrics = {name: value for name, value in _metrics(sample).items() if name not in scales}
    spare = {name: value for name, value in _spare(sample).items() if name not in metrics}
    messages = [*asked, Message("assistant", answer_parts(response))]
    chat = LoggedChat(plain_text(sample.get("doc_id")), messages, columns=as_columns(spare))
    how = "" if sample.get("filter") in (None, "none") else f", with the filter {sample['filter']}"
    for name, value in metrics.items():
        criterion = Criterion(plain_text(f"Passes the metric {name}{how}"))
        chat.add_check(criterion, "lm-eval", value == 1)
    chat.reference, chat.row = plain_text(sample.get("target")) or None, row
    return chat.result()
