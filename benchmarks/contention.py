"""Verdicts that are keyed in the app while another process imports 100,000 rows.

It fails unless every verdict is on the answer that was in view, and another connection can read it
within a second of its key.
"""

import asyncio
import json
import os
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

from textual.events import Key

from benchmarks.report import Row, show
from rubricate.cli.main import tune_interpreter
from rubricate.project.importing import Import
from rubricate.project.project import Project
from rubricate.project.session import Session
from rubricate.tui.app import Rubricate
from tests.support.terminal import RUBRICATE

ROWS = 100_000
_ANSWERS_TO_GRADE = 6_000
_BETWEEN_KEYS, _BETWEEN_BURSTS, _PATIENCE = 0.15, 1, 10
_X, _NEXT = ("x", "x"), ("right_square_bracket", "]")
_GRADED = """
    SELECT position FROM opinions JOIN answers ON answers.id = answer_id
    JOIN results ON results.id = result_id WHERE session_id = ?
    ORDER BY opinions.rowid
"""


def _write_rows(path: Path, count: int) -> Path:
    rows = (
        {"prompt": f"Where is order {n}?", "response": "It ships today.", "criteria": "Is polite"}
        for n in range(count)
    )
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


async def _type_during(importing: subprocess.Popen, app: Rubricate, pressed: list[float]) -> None:
    """Type at a person's pace, without waiting for the app, and note when each x is pressed."""
    while importing.poll() is None and 2 * (len(pressed) + 3) < _ANSWERS_TO_GRADE:
        for key in (_X, _NEXT) * 3:
            if key is _X:
                pressed.append(time.perf_counter())
            app.post_message(Key(*key))
            await asyncio.sleep(_BETWEEN_KEYS)
        await asyncio.sleep(_BETWEEN_BURSTS)


async def _grade(app: Rubricate, session: Session, rows: Path) -> list[Row]:
    """Watch through another connection, which sees a verdict only once it is committed."""
    pressed: list[float] = []
    saved: list[float] = []
    async with app.run_test(size=(120, 40)) as pilot:
        app.open_session(session)
        await pilot.pause(1)
        began = time.perf_counter()
        command = [*RUBRICATE, "import", str(rows)]
        with (
            closing(sqlite3.connect(app.project.db.path)) as db,
            subprocess.Popen(command, stdout=subprocess.DEVNULL) as importing,
        ):
            typing = asyncio.create_task(_type_during(importing, app, pressed))
            while not typing.done() or (
                len(saved) < len(pressed) and time.perf_counter() < pressed[-1] + _PATIENCE
            ):
                await asyncio.sleep(0.01)
                places = [place for (place,) in db.execute(_GRADED, [session.id])]
                saved += [time.perf_counter()] * (len(places) - len(saved))
        assert importing.returncode == 0, "the import failed"
    waits = [done - asked for asked, done in zip(pressed, saved, strict=False)]
    # An x moves on by itself, so with a ] after each, every second answer is graded.
    right = sum(place == 2 * number for number, place in enumerate(places))
    during = f"{len(pressed)} verdicts in {time.perf_counter() - began:.0f} s"
    return [
        Row(
            f"Longest time to save a verdict during an import of {ROWS:,} rows, in seconds",
            max(waits),
            1,
            f"median {median(waits):.2f} s",
        ),
        Row("Verdicts lost, or given to another answer", len(pressed) - right, 0, during),
    ]


def measure() -> Iterator[Row]:
    tune_interpreter()
    with (
        TemporaryDirectory() as home,
        mock.patch.dict(os.environ, RUBRICATE_HOME=home),
        closing(Project()) as project,
    ):
        mine = _write_rows(Path(home, "mine.jsonl"), _ANSWERS_TO_GRADE)
        session, _ = Import(project, mine, mine.name).run()
        rows = _write_rows(Path(home, "rows.jsonl"), ROWS)
        yield from asyncio.run(_grade(Rubricate(project), session, rows))


if __name__ == "__main__":
    show(measure())
