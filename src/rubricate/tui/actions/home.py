"""What can be done to the session that is selected on Home."""

import asyncio
from dataclasses import replace
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import SessionInfo
from rubricate.core.text import counted
from rubricate.project import history, runs
from rubricate.project.criteria import Progress
from rubricate.render import names
from rubricate.tui.actions.export import ask_where
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.home import HomeScreen
from rubricate.tui.screens.pickers import choose_model, fetch
from rubricate.tui.screens.progress import with_progress
from rubricate.tui.screens.reading import ReadingScreen
from rubricate.tui.widgets.base import ReportView


def search(home: HomeScreen) -> None:
    async def narrow(text: str) -> None:
        home.search(text)

    explanation = "By title, model, judge, date or id. Leave it empty to show them all."
    home.ask(TextDialog("Search the sessions", explanation, home.sought), narrow)


def rename(home: HomeScreen) -> None:
    session = home.session

    async def store(title: str) -> None:
        renamed = await asyncio.to_thread(history.rename, home.app.workspace, session, title)
        if runner := home.app.runners.get(session.id):
            runner.session = replace(runner.session, title=renamed.title)
        home.reload()

    home.ask(TextDialog("Rename the session", value=session.title), store)


def delete(home: HomeScreen) -> None:
    session, listing = home.session, home.listing

    work = partial(asyncio.to_thread, history.delete, home.app.workspace, session)

    async def deleted(way_back: str) -> None:
        home.forget(session)
        home.tell(f"Deleted. To bring it back: {way_back}", lasting=True)

    async def confirmed(answer: str) -> None:
        if answer:
            await with_progress(home, "Saving an export, then deleting", work, deleted)

    options = [Option("", "No, keep it"), Option("yes", "Yes, delete it")]
    explanation = (
        f"{session.title} ({short(session.id)})\n{names.state(listing)}\n"
        "An export is saved first, so you can bring it back."
    )
    home.ask(Picker("Delete this session?", options, explanation), confirmed)


def export(home: HomeScreen) -> None:
    ask_where(home, home.session)


def scores_over_time(home: HomeScreen) -> None:
    view = ReportView()
    view.show(history.scores_over_time(home.app.workspace, home.session))
    home.app.push_screen(ReadingScreen(f"{home.session.title} · scores over time", view))


def run_again(home: HomeScreen) -> None:
    session, listing = home.session, home.listing
    if not session.settings.models or session.settings.sample or not session.has_criteria:
        raise UserError("No live model answered this session, so there is nothing to run again.")
    path = session.settings.own_path

    def store(source: str, progress: Progress) -> SessionInfo:
        edited = runs.open_suite(path) if path and source == "file" else None
        return history.run_again(home.app.workspace, session, edited, progress)

    async def started(new: SessionInfo) -> None:
        home.app.open_session(new, runs.finish)

    async def start(source: str) -> None:
        work = partial(asyncio.to_thread, partial(store, source))
        await with_progress(home, "Starting", work, started)

    tests = next(iter(listing.by_model.values())).tests // session.settings.repeat
    options = [Option("file", "The suite file as it is now", path)] if path else []
    options.append(
        Option("same", f"The same {counted(tests, 'test')}", "with this session's criteria")
    )
    explanation = f"A new session asks {names.models(listing)} again, with the same judges."
    home.ask(Picker("Run again", options, explanation), start)


def add_model(home: HomeScreen) -> None:
    app, session = home.app, home.session
    runs.require_open_to_models(session)
    if app.runner_for(session).busy:
        raise UserError("This session is still running. Add a model when it has finished.")

    async def choose() -> None:
        picked = await choose_model(app, None, judge=False)
        if picked and (name := await fetch(app, picked)):
            app.open_session(session, runs.resume(app.workspace, session, [name]))

    home.begin(choose)
