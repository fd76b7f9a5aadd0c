"""Writing a session to a file."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from rubricate.core.files import typed_path
from rubricate.project.session import Progress, Session
from rubricate.tui.page import Page
from rubricate.tui.screens.dialogs import TextDialog, confirm
from rubricate.tui.screens.progress import with_progress

_ENDINGS = """\
The name's ending chooses what is written:
.html or .md   a report to read
.csv           a row for each criterion
.json          everything, to import again
.xml           JUnit, for CI
.yaml          the tests, as a suite"""


def ask_where(page: Page, session: Session) -> None:
    async def write(path: Path) -> None:
        def work(progress: Progress) -> Awaitable[str]:
            form = "suite" if path.suffix.lower() in (".yaml", ".yml") else None
            export = partial(session.history.export, path, form)
            return asyncio.to_thread(export, progress=progress, confirmed=True)

        def done(masked: str) -> None:
            page.tell(f"{masked} Exported to {path}".lstrip())

        await with_progress(page, "Exporting", work, done)

    ask_for_path(
        page, TextDialog("Export to", _ENDINGS, f"{session.history.file_name()}.html"), write
    )


def ask_for_path(page: Page, dialog: TextDialog, write: Callable[[Path], Awaitable[None]]) -> None:
    """Write to the path that is typed, asking first where that would replace a file."""

    async def named(name: str) -> None:
        if not name:
            return
        if os.path.isfile(path := typed_path(name).absolute()):  # noqa: PTH113 (no raise)
            confirm(page, "Replace this file?", str(path), "replace it", partial(write, path))
        else:
            await write(path)

    page.ask(dialog, named)
