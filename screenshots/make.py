"""`python -m screenshots.make [FOLDER [COLUMNSxROWS]]` drives the app, and photographs it."""

import asyncio
import io
import os
import re
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from rubricate.project.project import Project
from rubricate.tui.app import Rubricate
from screenshots import scenes
from screenshots.camera import Camera, font_files


async def recording(camera: Camera) -> None:
    await camera.pilot.resize_terminal(104, 26)
    read = "Read each answer beside the judge's verdicts"
    await camera.film(read, seconds=2)
    await camera.film(read, "j", seconds=1.5)
    overrule = "Overrule a verdict that is wrong"
    await camera.film(overrule, "j", "j", seconds=2)
    await camera.film(overrule, "o", seconds=2)
    await camera.film("Name a failure in your own words", "G")
    await camera.film("See how often each failure happens", "enter", "F")
    await camera.film("Copy a fix prompt for your coding agent", "f")
    await camera.film("Check the judge, by grading a few answers blind", "B")
    await camera.film("Vote between models", "v")
    await camera.film("See them ranked", *"1212", "R")
    camera.save_film("tour")


async def grading(camera: Camera) -> None:
    await camera.press(*"}aaaaaaa")
    await camera.take("fix-prompt", "f")
    await camera.take("compare", "escape", "M")
    await camera.take("side-by-side", "j", "j", "enter")
    await camera.press("escape", "escape")
    camera.app.action_toggle_dark()
    await camera.take("grading-80x24-light", "]", "j", size=(80, 24))


async def reading(camera: Camera) -> None:
    await camera.take("rendered", *"]]]]]j", size=(160, 50))
    await camera.take("trace", "]", "}", "j", size=(100, 26))


async def review(camera: Camera) -> None:
    await camera.take("review")


async def scorecards(camera: Camera) -> None:
    await camera.take("scorecard-overview")
    await camera.take("scorecard", "enter")


async def auditing(camera: Camera) -> None:
    await camera.press("B")
    for _ in range(60):
        wanted, given = (re.search(rf"{lead} (\d+)", camera.text)[1] for lead in ("Gives", "="))
        await camera.pilot.press("m" if wanted == given else "x")
        await camera.pilot.pause()
    await camera.take("audit")
    await camera.take("calibration", "J")


TOURS = (
    (scenes.sample, recording),
    (scenes.sample, grading),
    (scenes.sample, reading),
    (scenes.review, review),
    (scenes.scorecards, scorecards),
    (scenes.simulated_labels, auditing),
)


async def _walk(tour: Callable[[Camera], Awaitable[None]], folder: Path, size: tuple) -> None:
    with closing(Project(grader="you")) as project:
        session = project.session()
        app = Rubricate(project, lambda app: app.open_session(session))
        async with app.run_test(size=size) as pilot:
            await pilot.pause()
            await tour(Camera(pilot, folder))


def main(folder: str = str(Path(__file__).parent), size: str = "132x30") -> None:
    font_files()
    Path(folder).mkdir(parents=True, exist_ok=True)
    for scene, tour in TOURS:
        with TemporaryDirectory() as home:
            os.environ["RUBRICATE_HOME"] = home
            with redirect_stdout(io.TextIOWrapper(io.BytesIO())):
                scene(Path(home))
            asyncio.run(_walk(tour, Path(folder), tuple(map(int, size.split("x")))))


if __name__ == "__main__":
    main(*sys.argv[1:])
