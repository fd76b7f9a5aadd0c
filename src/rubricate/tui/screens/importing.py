"""Importing a file or a folder from the home screen."""

import asyncio
import os
from functools import partial
from pathlib import Path

from rubricate.core.files import typed_path
from rubricate.core.text import counted
from rubricate.project.importing import Import, Imported, Stopped, UnknownColumns, UnnamedGrader
from rubricate.tui.page import Page
from rubricate.tui.screens.dialogs import NameDialog, Option, Picker
from rubricate.tui.screens.progress import ProgressDialog

_ENDINGS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".ndjson", ".eval")
_WHAT_IS_READ = (
    "A table of prompts and responses, a chat log, a trace, another tool's results or an export. "
    "Choose one, or type the path of a file or a folder."
)
_WHOSE = "Its labels are stored under this name. Clear it if they are your own."


def ask_for_path(page: Page, title: str = "Import answers", what: str = _WHAT_IS_READ) -> None:
    picker = Picker(title, _nearby(), what, typed=_typed)
    page.ask(picker, lambda path: _start(page, path, []))


def _nearby() -> list[Option]:
    paths = sorted(Path.cwd().glob("[!.]*"))
    files = [Option(p.name, p.name, "in this folder") for p in paths if p.suffix in _ENDINGS]
    return files + [Option(p.name, f"{p.name}/", "every file in it") for p in paths if p.is_dir()]


def _typed(text: str) -> Option | None:
    path = typed_path(text)
    if os.path.isdir(path):  # noqa: PTH112 (no raise)
        return Option(text, text, "every file in it")
    return Option(text, text, "this file") if os.path.isfile(path) else None  # noqa: PTH113


def _start(page: Page, path: str, columns: list[str], grader: str | None = None) -> None:
    page.begin(partial(_import, page, path, columns, grader))


async def _import(page: Page, path: str, columns: list[str], grader: str | None) -> None:
    app = page.app
    running = Import(app.project, typed_path(path), path, columns, grader=grader, asks=True)
    try:
        session, notes = await _run(page, running)
    except Stopped:
        app.tell("The import was stopped, and nothing was stored.")
    except UnnamedGrader:
        dialog = NameDialog("Who filled in this sheet?", _WHOSE, "expert")
        page.ask(dialog, lambda name: _start(page, path, columns, name or app.project.grader))
    except UnknownColumns as unknown:
        field, options = unknown.field, [Option(name, name) for name in unknown.columns]
        picker = Picker(f"Which column holds the {field}?", options, unknown.finding)
        page.ask(picker, lambda column: _start(page, path, [*columns, f"{field}={column}"]))
    else:
        if grader:
            await app.show_view("calibration", session)
        else:
            app.open_session(session)
        if notes:
            app.tell(" ".join(notes))


async def _run(page: Page, running: Import) -> Imported:
    def status() -> str:
        return f"{counted(running.answers, 'answer')} so far" if running.answers else "Reading…"

    dialog = ProgressDialog("Importing", status)
    await page.app.push_screen(dialog, lambda _: running.stop())
    try:
        return await asyncio.to_thread(running.run)
    finally:
        running.stop()  # or quitting the app would wait for the rest of the file
        if dialog.is_active:
            await dialog.dismiss()
