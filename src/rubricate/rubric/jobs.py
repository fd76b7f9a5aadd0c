"""Reads the suite file again when a session is resumed, and judges the added criteria."""

import asyncio
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.text import counted
from rubricate.rubric.suite_changes import SuiteChanges, compare
from rubricate.runs.events import Notice
from rubricate.runs.jobs import judge_session
from rubricate.runs.marks import save
from rubricate.runs.panel import seated
from rubricate.runs.runner import Runner
from rubricate.store import results, sessions, tallies, writes


async def tell_file_changes(runner: Runner) -> None:
    """A session keeps what it began with, which the person who edited a file may not expect."""
    if said := await asyncio.to_thread(lambda: [*_suite_change(runner), *_prompt_changes(runner)]):
        runner.emit(Notice(" ".join(said)))


async def take_new_criteria(runner: Runner) -> None:
    session = runner.session
    if (path := _suite_path(session)) is None:
        raise UserError("This session was not run from a suite file, so it has none to read.")
    changes = await asyncio.to_thread(_changes, runner, path)
    await save(runner.workspace, lambda db: writes.add_criteria(db, session.id, changes.gained))
    runner.emit(Notice(f"Took {changes.new_criteria} from {path.name}."))


async def judge_added(runner: Runner) -> None:
    """Judge dropped models' answers on the added criteria, and say if there is no judge."""
    db, session = runner.db.reader, runner.session
    if not results.added_criteria(db, session.id):
        return
    by_model = tallies.by_model(db, session.id)
    if dropped := [name for name in session.settings.dropped if name in by_model]:
        await judge_session(runner, results.ids(db, session.id, dropped))
    if not seated(session) and tallies.total(db, session.id).unjudged:
        runner.emit(Notice("This session has no judge. `rubricate resume -j JUDGE` names one."))


def _suite_path(session: SessionInfo) -> Path | None:
    path = session.settings.own_path
    return Path(path) if path and session.kind is Kind.SUITE else None


def _changes(runner: Runner, path: Path) -> SuiteChanges:
    from rubricate.formats.suite.read import read_suite

    if not path.is_file():
        raise UserError(f"The suite file {path} is no longer there.")
    db, session_id = runner.db.reader, runner.session.id
    stored = results.first_of_each(db, session_id, results.positions(db, session_id))
    return compare(read_suite(path), stored, runner.workspace.grader)


def _suite_change(runner: Runner) -> list[str]:
    from rubricate.formats.suite.source import read_source

    path = _suite_path(runner.session)
    if path is None or not (source := sessions.source(runner.db.reader, runner.session.id)):
        return []
    said = [f"The suite file {path.name} has changed since this session began."]
    try:
        if not path.is_file() or read_source(path) == source:
            return []
        changes = _changes(runner, path)
    except (UserError, OSError) as error:
        return [*said, f"It can't be read now: {error}"]
    if changes.gained:
        said.append(f"It has {changes.new_criteria}, which `resume --new-criteria` takes.")
    if changes.asked_anew:
        tests = counted(changes.asked_anew, "test")
        said.append(f"The prompts changed in {tests}, and only a new run asks those.")
    return said


def _prompt_changes(runner: Runner) -> list[str]:
    from rubricate.formats.suite.system_file import read_system_file

    if runner.session.settings.from_file:
        return []
    said = []
    candidates = sessions.candidates(runner.db.reader, runner.session.id)
    for path, text in {c.system_file: c.system for c in candidates if c.system_file}.items():
        try:
            if read_system_file(Path(path)) != text:
                said.append(f"{Path(path).name} has changed, and this session keeps its old text.")
        except UserError:
            continue  # the session has its own copy, so it needs no file
    return said
