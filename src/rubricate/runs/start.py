"""Stores a new session for a suite."""

import os
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError, near_miss
from rubricate.core.files import typed_path
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.core.suite import Suite, Test
from rubricate.grading.graded import Graded
from rubricate.host.files import bundled
from rubricate.runs.candidates import SystemFile, candidates_for
from rubricate.runs.panel import named_judge
from rubricate.runs.workspace import Workspace
from rubricate.store import sessions, writes
from rubricate.store.housekeeping import new_session
from rubricate.store.turns import write_in_turns

_BATCH = 100
"""About this many results are written together."""


def bundled_suites() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("suites").glob("*.yaml"))}


def suite_path(name: str) -> Path:
    """Find a file, or else a bundled suite."""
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
    """Give the names without repeats. A judge's file stands for its model.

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
        unread, size = iter(tests), 1 + _BATCH // (len(candidates) * session.settings.repeat + 1)
        batches = iter(lambda: [*islice(unread, size)], [])
        write_in_turns(db, batches, partial(writes.add_tests, db, session))
    return session


def is_scratch(session: SessionInfo) -> bool:
    return session.kind is Kind.SUITE and session.settings.path is None


def own_suite_file(session: SessionInfo) -> str | None:
    """Give the user's YAML file that the session came from, which a test can be added to."""
    settings = session.settings
    name = settings.own_path if settings.path or settings.from_file else settings.tried_from
    if name is None or Path(name) in bundled_suites().values():
        return None
    return name if Path(name).suffix.lower() in (".yaml", ".yml") else None


def scratch_settings(like: SessionInfo) -> Settings:
    """Give the settings for a chat that is begun from a session."""
    was = like.settings
    return Settings(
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


def as_amended(graded: Graded) -> Test:
    """Give the test with its criteria as they now stand, and the system prompt that it was sent."""
    turns = (replace(t.turn, criteria=tuple(v.criterion for v in t.live)) for t in graded.turns)
    return replace(graded.result.test, turns=tuple(turns), system=graded.result.system)
