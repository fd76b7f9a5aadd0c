"""Stores a new session for a suite, or for prompts typed on the spot.

Typed prompts get a session of their own, so that no suite's average moves.
"""

import asyncio
import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError, near_miss
from rubricate.core.files import typed_path
from rubricate.core.messages import Message
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.core.suite import Criterion, Suite, Test, Turn
from rubricate.core.text import one_line
from rubricate.grading.graded import Graded
from rubricate.host.files import bundled
from rubricate.runs.candidates import SystemFile, candidates_for
from rubricate.runs.panel import named_judge
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions, writes
from rubricate.store.housekeeping import new_session
from rubricate.store.turns import write_in_turns


def bundled_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("suites").glob("*.yaml"))}


def suite_path(name: str) -> Path:
    """A file, or else a bundled suite."""
    path, known = typed_path(name), bundled_suites()
    if name in known and not path.is_file():
        return known[name]
    if not path.exists():
        beside = [str(file) for file in path.parent.glob("*") if file.stem == path.stem]
        hint = near_miss(name, [*known, *beside])
        hint = hint or f" The bundled suites are {' and '.join(known)}."
        raise UserError(f"There is no suite file '{name}'.{hint}")
    return path


def open_suite(name: str, only: Sequence[str] = ()) -> Suite:
    from rubricate.formats.suite.read import read_suite

    suite = read_suite(suite_path(name))
    ids = {test.id for test in suite.tests}
    for test_id in only:
        if test_id not in ids:
            raise UserError(f"{name} has no test '{test_id}'.{near_miss(test_id, ids)}")
    return replace(suite, tests=tuple(t for t in suite.tests if t.id in only)) if only else suite


def model_names(workspace: Workspace, names: Iterable[str]) -> tuple[str, ...]:
    """The names without repeats. A judge's file stands for its model.

    One that can't be understood raises, before anything is stored.
    """
    named = (named_judge(workspace.config, name) for name in names)
    return tuple(dict.fromkeys(setup.model if setup else name for name, setup in named))


def open_system_file(name: str) -> SystemFile:
    from rubricate.formats.suite.system_file import read_system_file

    path = typed_path(name)
    return SystemFile(Path(os.path.normpath(path.absolute())), read_system_file(path))


def start_suite(
    workspace: Workspace,
    suite: Suite,
    settings: Settings,
    candidates: Sequence[Candidate] = (),
    progress: writes.Progress = writes.unwatched,
) -> SessionInfo:
    """Without `candidates`, each of the settings' models answers under the suite's own prompt."""
    candidates = candidates or candidates_for(suite, settings.models)
    # The order in which the models were typed would give hidden names away.
    if settings.hide_models:
        candidates = random.sample(candidates, len(candidates))
    settings = replace(
        settings,
        models=tuple(candidate.name for candidate in candidates),
        path=suite.path,
        bands=suite.bands,
        fix_target=suite.fix_target,
    )
    session = SessionInfo(kind=Kind.SUITE, title=suite.name, settings=settings)

    def tests() -> Iterator[Test]:
        for done, test in enumerate(suite.tests):
            progress(done / len(suite.tests))
            yield test

    return store_session(workspace, session, tests(), suite.source, candidates)


def store_session(
    workspace: Workspace,
    session: SessionInfo,
    tests: Iterable[Test],
    source: str,
    candidates: Sequence[Candidate] = (),
) -> SessionInfo:
    with new_session(workspace.db, session, source) as db:
        write_in_turns(db, candidates, partial(sessions.add_candidate, db, session.id))
        write_in_turns(db, tests, lambda test: writes.add_tests(db, session, [test]))
    return session


OWN_PROMPTS = "tried prompts"


def typed_turn(prompt: str, criteria: str) -> Turn:
    """The criteria are one to a line."""
    lines = (line.strip().removeprefix("- ") for line in criteria.splitlines())
    return Turn(prompt.strip(), tuple(Criterion(line) for line in lines if line))


def typed_test(turn: Turn, number: int = 1, system: str | None = None) -> Test:
    return Test(f"try-{number}", (turn,), name=one_line(turn.prompt, 40), system=system)


def is_scratch(session: SessionInfo) -> bool:
    return session.kind is Kind.SUITE and session.settings.path is None


def own_suite_file(session: SessionInfo) -> str | None:
    """The user's YAML file that the session came from, which a test can be added to."""
    settings = session.settings
    name = settings.own_path if settings.path or settings.from_file else settings.tried_from
    if name is None or Path(name) in bundled_suites().values():
        return None
    return name if Path(name).suffix.lower() in (".yaml", ".yml") else None


def require_models(session: SessionInfo) -> None:
    if not session.settings.live_models:
        raise UserError("This session has no live model. Choose “Try a prompt” on the home screen.")


async def try_prompt(
    workspace: Workspace, session: SessionInfo, turn: Turn, system: str | None
) -> tuple[SessionInfo, int]:
    """The session that now holds the prompt, and its position there."""
    if not is_scratch(session):
        db, names = workspace.db.reader, session.settings.models
        candidates = [sessions.candidate(db, session.id, name) for name in names]
        return await _scratch(workspace, session, typed_test(turn, system=system), candidates), 0
    position = results.count_tests(workspace.db.reader, session.id)
    test = typed_test(turn, position + 1, system)
    await workspace.db.write(lambda db: writes.add_tests(db, session, [test]))
    return session, position


async def follow_up(
    workspace: Workspace, session: SessionInfo, graded: Graded, turn: Turn
) -> tuple[SessionInfo, int]:
    """A suite's own test is left as it is: its conversation goes on in a new session."""
    result = graded.result
    if is_scratch(session):
        test = replace(result.test, turns=(*result.test.turns, turn))
        await workspace.db.write(
            lambda db: writes.extend_test(db, session.id, result.position, test)
        )
        return session, result.position
    last = graded.turns[-1].answer
    history = (*result.conversation(last.turn), Message("assistant", tuple(last.steps)))
    test = replace(typed_test(turn), history=history, sampling=result.test.sampling)
    # The history holds the system prompt, so the candidate must not send it again.
    candidate = Candidate(result.model, result.candidate.model)
    return await _scratch(workspace, session, test, [candidate]), 0


async def _scratch(
    workspace: Workspace, like: SessionInfo, test: Test, candidates: Sequence[Candidate]
) -> SessionInfo:
    was = like.settings
    settings = Settings(
        judges=was.judges,
        setups=was.setups,
        escalate=was.escalate,
        max_tokens=was.max_tokens,
        concurrency=was.concurrency,
        hide_models=was.hide_models,
        tried_from=own_suite_file(like),
        from_file=was.from_file,
        allowed=was.allowed,
    )
    suite = Suite(OWN_PROMPTS, (test,))
    return await asyncio.to_thread(start_suite, workspace, suite, settings, candidates)


def as_amended(graded: Graded) -> Test:
    """The test with its criteria as they now stand, and the system prompt that it was sent."""
    turns = (replace(t.turn, criteria=tuple(v.criterion for v in t.live)) for t in graded.turns)
    return replace(graded.result.test, turns=tuple(turns), system=graded.result.system)
