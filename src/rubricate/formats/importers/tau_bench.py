"""tau-bench's results: a run of one task in each row, with its messages under `traj`."""

from functools import partial

from rubricate.core.loose import mapping, number_in
from rubricate.core.rows import FileRow
from rubricate.core.suite import Criterion, Per
from rubricate.formats.importers.contract import ImportedResult, InputFile, Results
from rubricate.formats.importers.conversations import LoggedChat, as_columns, read_each
from rubricate.formats.importers.messages import NotAConversation, plain_text

NAME = "tau-bench results"

_REWARDED = Criterion("Completes the task, by tau-bench's reward", per=Per.CONVERSATION)


def recognises(file: InputFile) -> bool:
    return any(isinstance(row.get("traj"), list) for row in file.samples)


def read_file(file: InputFile) -> Results:
    return read_each(file.rows(), partial(_result, file))


def _result(file: InputFile, row: FileRow) -> ImportedResult:
    run = row.fields
    if not isinstance(run.get("traj"), list):
        raise NotAConversation('has no "traj"')
    task = mapping(mapping(run.get("info")).get("task"))
    spare = {name: run[name] for name in run if name not in ("traj", "info", "task_id", "model")}
    expected = {"expected actions": task.get("actions"), "expected outputs": task.get("outputs")}
    chat = LoggedChat(
        id=plain_text(run.get("task_id")) or file.id_at(row.place),
        model=run.get("model"),
        columns=as_columns(spare | {"instruction": task.get("instruction")} | expected),
        row=row,
    )
    chat.add_turns(run["traj"])
    if (reward := number_in(run.get("reward"))) in (0, 1):
        # The environment gives the reward by comparing end states, so it is no person's verdict.
        chat.add_check(_REWARDED, "tau-bench", reward == 1, f"reward {reward:g}")
    return chat.result()
