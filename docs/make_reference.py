"""`python docs/make_reference.py` rewrites the tables of commands.md and keys.md from the code."""

from collections import defaultdict
from importlib import import_module
from pathlib import Path

import click
from textual.binding import Binding
from textual.keys import format_key

from rubricate.cli.catalog import JOBS
from rubricate.cli.main import cli
from rubricate.tui.keys import NO_KEY

_START, _END = "<!-- Written by docs/make_reference.py -->", "<!-- End -->"
_SHARED_OPTIONS = {"--db", "--grader", "--headless", "--project"}
_CLASSES = {
    "Home": "home.HomeScreen",
    "New session": "new_session.NewSessionScreen",
    "Grading": "grading.GradingScreen",
    "Voting": "arena.ArenaScreen",
    "Chat": "chat.ChatScreen",
    "Criteria": "criteria.CriteriaScreen",
    "Notes": "notes.NotesScreen",
    "Fixes": "findings.FindingsScreen",
    "Agreement": "calibration.CalibrationScreen",
    "Settling": "settle.SettleScreen",
    "Audit": "audit.AuditScreen",
    "Workbench": "workbench.WorkbenchScreen",
    "Summary": "results.ResultsScreen",
    "Compare": "matrix.MatrixScreen",
    "Trends": "trends.TrendsScreen",
}
SCREENS = {
    title: getattr(import_module(f"rubricate.tui.screens.{module}"), name)
    for title, (module, name) in ((title, path.split(".")) for title, path in _CLASSES.items())
}
_DIGITS = "`0` to `9`"
_MEANINGS = {
    "`a`": "Accept the verdict, finding, group or trial judge",
    "`B`": "Audit the judge, blind",
    "`c`": "Copy the answer or the results",
    "`D`": "Delete the session, after saving an export",
    "`e`": "Edit, reword or rename",
    "`E`": "Export the session, audit, judge or trends",
    "`f`": "Show the fix prompts",
    "`g`": "Group the notes or misses",
    "`G`": "Add a criterion",
    "`h`": "Follow the failures over time",
    "`i`": "Import answers, or an expert's sheet",
    "`l`": "Have a model propose groups or rules",
    "`M`": "Compare the models",
    "`n`": "Write a note",
    "`o`": "Override the verdict with its opposite",
    "`r`": "Run the suite, answer or trial again",
    "`s`": "Start or stop",
    "`S`": "Give your own score, or settle disagreements",
    "`T`": "Chat",
    "`x`": "Mark NOT MET, or reject",
    "`Y`": "Copy all the fix prompts",
    "`⏎`": "Open or accept",
    "`ctrl+r`": "Finish what is missing or failed",
    "`ctrl+n`": "Start a new session or conversation",
    "`space`": "Select, fold, or make this model the base",
    "`/`": "Search or filter",
    "`+`": "Add a model, judge or follow-up",
    "`del`": "Delete the session, or void the criterion",
    "`>`": "Accept the rest",
    "`]`": "Next test",
    "`[`": "Previous test",
    "`tab`": "Next pane or answer",
    "`→`": "Next answer, model or point",
    "`←`": "Previous answer, model or point",
    _DIGITS: "Rate, or vote for that answer. `0` is 10, or all bad",
}
"""What a key means, where the screens word it in different ways, or only for one screen."""


def _table(title, headings, rows):
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    lines.insert(1, "|---" * len(headings) + "|")
    return f"## {title}\n\n" + "\n".join(lines)


def _usage(parameter, context):
    if isinstance(parameter, click.Argument):
        return parameter.make_metavar(context).replace("...", "…")
    usage = parameter.opts[0]
    if not parameter.is_flag:
        usage += f" {parameter.make_metavar(context).strip('[]')}{'…' * parameter.multiple}"
    return usage if parameter.required else f"[{usage}]"


def _synopsis(name):
    context = click.Context(command := cli.get_command(click.Context(cli), name))
    own = (each for each in command.params if each.opts[0] not in _SHARED_OPTIONS)
    return " ".join([name, *(_usage(each, context) for each in own)]).replace("|", "\\|")


def _command_tables():
    for job, commands in JOBS.items():
        rows = [(f"`{_synopsis(name)}`", entry.summary) for name, entry in commands.items()]
        yield _table(job, ("Command", "Does"), rows)


def _shown(key):
    name = format_key(key)
    return _DIGITS if name.isdecimal() else "`` ` ``" if name == "`" else f"`{name}`"


def _key_row(key, bindings):
    said = {each.tooltip for each in bindings}
    ids = dict.fromkeys(each.id for each in bindings)
    return key, _MEANINGS[key] if key in _MEANINGS or len(said) > 1 else said.pop(), ", ".join(ids)


def _key_tables():
    letters, others, palette = defaultdict(list), defaultdict(list), {}
    for screen in SCREENS.values():
        for each in Binding.make_bindings(screen.BINDINGS):
            if each.key.startswith(NO_KEY):
                palette.setdefault(each.id, each.tooltip)
            elif each.id:
                is_letter = len(each.key) == 1 and each.key.isalpha()
                (letters if is_letter else others)[_shown(each.key)].append(each)
    in_order = sorted(letters, key=lambda key: (key.lower(), key.isupper()))
    headings = ("Key", "Does", "Ids")
    yield _table("Letters", headings, [_key_row(key, letters[key]) for key in in_order])
    yield _table("Other keys", headings, [_key_row(*each) for each in others.items()])
    yield _table("Only in the palette", ("Id", "Does"), sorted(palette.items()))


def pages():
    """Give each page's path and the text that it should have."""
    for name, tables in {"commands.md": _command_tables(), "keys.md": _key_tables()}.items():
        path = Path(__file__).with_name(name)
        before, rest = path.read_text("utf-8").split(_START)
        yield path, before + "\n\n".join([_START, *tables, _END]) + rest.split(_END)[1]


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
