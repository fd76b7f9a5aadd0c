"""A suite's runs over time: their scores, and running it again."""

from collections import defaultdict
from dataclasses import replace

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.sessions import Listing, SessionInfo, Tally
from rubricate.core.suite import Suite
from rubricate.core.text import counted
from rubricate.render import names
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table
from rubricate.runs import start
from rubricate.runs.report import score_cells
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions
from rubricate.store.connection import Connection
from rubricate.store.writes import Progress, unwatched

_CAUTION = (
    "A change is from the row above, and may be noise. To test one, select both sessions with "
    "space on Home, and press M."
)


def scores_over_time(db: Connection, session: SessionInfo) -> list[Block]:
    """Each model's scores in every session of this one's suite, oldest first."""
    if not session.has_criteria:
        raise UserError("Only a suite's runs and imported answers have scores to follow.")
    runs: dict[str, list[tuple[Listing, Tally]]] = defaultdict(list)
    as_added = reversed(sessions.listing(db))
    for listing in sorted(as_added, key=lambda each: each.created_at):
        if _suite_of(sessions.find(db, listing.id)) == _suite_of(session):
            labels = names.model_labels(listing.by_model, listing.hide_models)
            for model, tally in listing.by_model.items():
                # One session's "model 1" is not another's.
                hidden = f" of {short(listing.id)}" if labels[model] not in model else ""
                runs[labels[model] + hidden].append((listing, tally))
    blocks: list[Block] = []
    for model, scored in runs.items():
        rows = [
            _row(db, session.title, *now, before)
            for now, before in zip(scored, [None, *scored], strict=False)
        ]
        columns = ["Started", "Session", "Score", "", "Change", "Notes"]
        blocks += [Heading(model), Table(columns, rows)]
    if all(len(scored) == 1 for scored in runs.values()):
        return [*blocks, Paragraph("There is one run so far. r on Home runs it again.", "muted")]
    return [*blocks, Paragraph(_CAUTION, "muted")]


def _suite_of(session: SessionInfo) -> tuple[object, ...]:
    """By its file where it has one, so that a renamed session stays with the others."""
    return session.kind, session.settings.verifies, session.settings.path or session.title


def _row(
    db: Connection, title: str, listing: Listing, tally: Tally, before: tuple[Listing, Tally] | None
) -> list[Cell]:
    change, notes = "", tally.gaps()
    if before:
        earlier, was = before
        if (now := tally.score_range) and (then := was.score_range):
            ends = (now.low - then.high, now.high - then.low)
            change = " to ".join(dict.fromkeys(f"{end:+.2f}" for end in ends))
        if tally.tests != was.tests:
            notes.append(f"{counted(tally.tests, 'test')}, not {was.tests:,}")
        elif sessions.source(db, listing.id) != sessions.source(db, earlier.id):
            notes.append("suite edited")
        if set(listing.judges) != set(earlier.judges):
            notes.append("other judges")
    name = f"{short(listing.id)} {'' if listing.title == title else listing.title}"
    return [names.started(listing), name, *score_cells(tally), change, (", ".join(notes), "warn")]


def run_again(
    workspace: Workspace, session: SessionInfo, edited: Suite | None, progress: Progress = unwatched
) -> SessionInfo:
    """A new session with the same models and judges, on the suite as `edited` or as it was run."""
    if not session.settings.live_models:
        raise UserError("No live model answered this session, so there is nothing to run again.")
    db, was = workspace.db.reader, session.settings
    candidates = [sessions.candidate(db, session.id, name) for name in was.models]
    suite = edited or _as_it_was_run(db, session)
    if edited:
        candidates = [_with_prompt_read_again(candidate, edited) for candidate in candidates]
    settings = replace(was, dropped=(), scorers=(), verifies=None, provisional=False)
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
    has_system = suite.system is not None
    return Candidate(candidate.name, candidate.model, suite.system, suite.system_file, has_system)
