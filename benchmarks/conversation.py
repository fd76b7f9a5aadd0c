"""Opening and scrolling a conversation of 1,000 turns, each with a tool call and a verdict."""

import asyncio
import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.report import Row, show
from benchmarks.scale import Person, Timing
from rubricate.cli.main import tune_interpreter
from rubricate.core.messages import Text, ToolCall, ToolResult
from rubricate.core.opinions import Source
from rubricate.core.records import Answer, Status
from rubricate.core.suite import Criterion, Test, Turn
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict
from rubricate.project.project import Project
from rubricate.project.session import Session
from rubricate.runs.importing import store_import
from rubricate.tui.app import Rubricate
from rubricate.tui.collecting import only_when_idle

_LONGEST_STALL = 0.2
_TURNS, _MISSED = 1000, 700
_SCROLLING = ["pagedown"] * 30 + ["home", "pagedown", "end"] + ["pageup"] * 30
_STEPPING = ["full_stop"] * 8 + ["space", "space", "j", "j", "k"]


def _conversation(turns: int) -> ImportedResult:
    def answer(turn: int) -> Answer:
        found = json.dumps({"items": [{"id": f"{turn}-{n}", "price": n} for n in range(12)]})
        parts = (
            ToolCall("find_order", json.dumps({"order": turn})),
            ToolResult(found),
            Text(f"Order **{turn}** has twelve items. " + "It is on its way to you. " * 8),
        )
        return Answer(turn=turn, status=Status.COMPLETE, parts=parts)

    asked = tuple(Turn(f"Where is order {n}?", (Criterion("Is right"),)) for n in range(turns))
    verdicts = [ImportedVerdict(n, 0, Source.JUDGE, "j", n != _MISSED, "") for n in range(turns)]
    return ImportedResult(Test("chat", asked), "m", [*map(answer, range(turns))], verdicts)


def _stored(project: Project, turns: int) -> Session:
    store_import(project.db, f"{turns} turns", [_conversation(turns)])
    return project.session()


async def _timings(project: Project, short: Session, long: Session) -> list[Timing]:
    app = Rubricate(project, lambda app: app.open_session(short))  # which loads the screen's code
    async with app.run_test(size=(160, 45)):
        person = Person(app)
        await asyncio.sleep(1)
        watching = asyncio.create_task(person.watch())
        timings = [Timing("opening"), Timing("scrolling"), Timing("stepping and folding")]
        person.timing = timings[0]
        await asyncio.sleep(0.02)
        app.open_session(long)
        await asyncio.sleep(1.5)
        assert app.page.browser.selection.turn == _MISSED
        for person.timing, keys in zip(timings[1:], (_SCROLLING, _STEPPING), strict=True):
            for key in keys:
                await asyncio.sleep(0.02)
                await person.press(key)
            await person.settle()
        watching.cancel()
    return timings


def measure() -> list[Row]:
    tune_interpreter()
    with (
        only_when_idle(),
        TemporaryDirectory() as home,
        closing(Project(Path(home, "rubricate.db"))) as project,
    ):
        short, long = _stored(project, 2), _stored(project, _TURNS)
        return [
            Row(
                f"Longest freeze while {each.name}, over {_LONGEST_STALL} s",
                each.stall / _LONGEST_STALL,
                1,
                f"{each.stall:.3f} s, and {each.cpu:.3f} s of CPU",
            )
            for each in asyncio.run(_timings(project, short, long))
        ]


if __name__ == "__main__":
    show(measure())
