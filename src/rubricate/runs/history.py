"""Runs a session's suite again, as a new session."""

from dataclasses import replace

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Suite
from rubricate.runs import start
from rubricate.runs.candidates import under_suite
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions
from rubricate.store.connection import Connection
from rubricate.store.writes import Progress, unwatched


def run_again(
    workspace: Workspace, session: SessionInfo, edited: Suite | None, progress: Progress = unwatched
) -> SessionInfo:
    """Start a session with the same models and judges, on the suite as `edited` or as it was."""
    if not session.settings.live_models:
        raise UserError("No live model answered this session, so there is nothing to run again.")
    db, was = workspace.db.reader, session.settings
    candidates = [sessions.candidate(db, session.id, name) for name in was.models]
    suite = edited or _as_it_was_run(db, session)
    if edited:
        candidates = [_with_prompt_read_again(candidate, edited) for candidate in candidates]
    settings = replace(
        was, dropped=(), scorers=(), verifies=None, provisional=False, upgraded_at=None
    )
    return start.start_suite(workspace, suite, settings, candidates, progress)


def _as_it_was_run(db: Connection, session: SessionInfo) -> Suite:
    """Its criteria are as they now stand: added, reworded or voided."""
    each = results.first_of_each(db, session.id, range(results.count_tests(db, session.id)))
    tests = (replace(start.as_amended(one), system=one.result.test.system) for one in each)
    was, source = session.settings, sessions.source(db, session.id)
    return Suite(session.title, tuple(tests), was.path, source, was.bands, was.fix_target)


def _with_prompt_read_again(candidate: Candidate, suite: Suite) -> Candidate:
    if candidate.system_file and not candidate.from_suite:
        return replace(candidate, system=start.open_system_file(candidate.system_file).text)
    return under_suite(candidate, suite)
