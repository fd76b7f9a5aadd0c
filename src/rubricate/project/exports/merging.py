"""Stores a JSON export. Its records are merged as a union, so twice is the same as once.

An export loses whatever would let it choose what is run, read or called.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rubricate.core.candidates import Candidate
from rubricate.core.codec import convert
from rubricate.core.errors import UserError
from rubricate.core.findings import Verification
from rubricate.core.ids import now
from rubricate.core.images import decode_image
from rubricate.core.judges import SETTINGS
from rubricate.core.opinions import Opinion
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Test
from rubricate.core.text import counted, one_line
from rubricate.fixes.findings import findings
from rubricate.fixes.prompts import PromptWriter
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import last_words
from rubricate.grading.values import allows
from rubricate.measure import queries
from rubricate.project.exports.export_file import (
    ID,
    ExportedResult,
    ExportFile,
    Head,
    History,
    check,
    has_verdicts_outside_history,
    require,
)
from rubricate.project.exports.json_export import FORMAT, export_json
from rubricate.project.exports.report import SessionReport
from rubricate.runs.start import is_scratch
from rubricate.store import images, results, sessions, writes
from rubricate.store.connection import Connection
from rubricate.store.database import Database
from rubricate.store.housekeeping import new_session
from rubricate.store.turns import write_in_turns


def merge(
    database: Database, export: ExportFile, on_result: Callable[[], None], *, is_backup: bool
) -> tuple[SessionInfo, list[str]]:
    """Give the session, and what the person should be told about the merge.

    A backup is an export that this database saved of one of the user's own sessions.
    """
    if (given := export.head["format"]) not in range(1, FORMAT + 1):
        raise UserError(
            f"{export.name} is in export format {one_line(repr(given), 20)}, and this Rubricate "
            f"reads up to format {FORMAT}. Upgrade to import it."
        )
    if "where" in export.head:
        raise UserError(f"{export.name} was exported with --where, so it is not a whole session.")
    merging = _Merge(export, on_result)
    try:
        return merging.into(database, is_backup=is_backup), merging.notes()
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, (*merging.place, *first['loc'])))}: {first['msg']}"
        raise UserError(f"{export.name}: {one_line(problem)}. Nothing was stored.") from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        problem = f"{'.'.join(merging.place) or 'session'}: {one_line(str(error))}"
        raise UserError(f"{export.name}: {problem}. Nothing was stored.") from error


class _Merge:
    def __init__(self, export: ExportFile, on_result: Callable[[], None]) -> None:
        self._export, self._on_result = export, on_result
        self._clashes = Counter[str]()
        self._has_edits = False
        self.place: tuple[str, ...] = ()
        """The part of the file that is being read, for an error to name."""

    def into(self, database: Database, *, is_backup: bool) -> SessionInfo:
        head = convert(Head, self._export.head)
        require(ID.fullmatch(head.session.id) and self._export.count, "it has no id, or no results")
        datetime.fromisoformat(head.session.created_at)
        if (session := sessions.get(database.reader, head.session.id)) is None:
            return self._as_new(database, head, is_backup=is_backup)
        # The turns of a merge can't be taken back, so the file is first proved sound and fitting.
        with database.scratch() as scratch:
            self._as_new(scratch, head, is_backup=False)
        for _, incoming in self._results():
            _require_fit(database.reader, session, incoming.history)
        self._on_result = lambda: None
        # A session that is already here keeps its settings, so a file adds no server to call.
        with database.long_writer() as db:
            self._store(db, session, head, _without_paths_or_servers)
        database.finish_refreshing()
        return session

    def _as_new(self, database: Database, head: Head, *, is_backup: bool) -> SessionInfo:
        session = _as_imported(head.session, is_backup=is_backup)
        if self._export.head["format"] < FORMAT:
            session = replace(session, settings=replace(session.settings, upgraded_at=now()))
        source = str(self._export.head["session"].get("source") or "")
        with new_session(database, session, source) as db:
            self._store(db, session, head, lambda incoming: incoming)
            if is_backup:
                with db.transaction():
                    sessions.add_source_files(db, session.id, map(Path, head.source_files))
                    if head.handed_out:
                        queries.hand_out_again(db, session.id, head.handed_out)
            self.place = ("results",)
            # Whatever would fail when the session is next shown fails now, and undoes the import.
            report = SessionReport(db, session, PromptWriter({}))
            found = report.review.findings() if report.review else findings(db, session)
            for _ in chain(found, export_json(report)):
                self._on_result()
        return session

    def _results(self) -> Iterator[tuple[int, ExportedResult]]:
        for index, fields in enumerate(self._export.results()):
            self._on_result()
            self.place = ("results", str(index))
            incoming = convert(ExportedResult, fields)
            check(incoming.history)
            self._has_edits |= has_verdicts_outside_history(incoming)
            yield index, incoming

    def _store(
        self,
        db: Connection,
        session: SessionInfo,
        head: Head,
        admit: Callable[[ExportedResult], ExportedResult],
    ) -> None:
        def store(numbered: tuple[int, ExportedResult]) -> None:
            index, incoming = numbered
            self.place = ("results", str(index))
            merged = _merge_result(db, session, admit(incoming))
            self._clashes.update(_clashing_authors(merged, incoming.history))

        self.place = ()
        self._clashes.clear()
        with db.transaction():
            _merge_head(db, session, head)
        write_in_turns(db, self._results(), store)

    def notes(self) -> list[str]:
        edits = "Not carried over: verdicts under `humans` that are not in `history`."
        return [edits] * self._has_edits + [
            f"The two copies differ on {counted(count, 'verdict')} by '{one_line(author)}', and "
            "the later one stands. If that is two people, each needs a name of their own with "
            "--grader."
            for author, count in self._clashes.items()
        ]


def _as_imported(session: SessionInfo, *, is_backup: bool) -> SessionInfo:
    """Give the session as it is stored. It keeps its paths and servers, to show and to export."""
    for setup in session.settings.setups.values():
        if others := sorted(setup.settings.keys() - SETTINGS):
            raise ValueError(f"a judge can't have the setting '{others[0]}'")
    # Only the user may ask for code to be run, and a provisional session would be cleared away.
    settings = replace(session.settings, run_code=False, provisional=False)
    if not is_backup:
        settings = replace(settings, from_file=True, allowed=())
    return replace(session, settings=settings, project=None)


def _without_paths_or_servers(incoming: ExportedResult) -> ExportedResult:
    """Fit a result to join a session of the user's own, whose paths and servers are trusted."""
    history = incoming.history
    candidate = history.candidate and replace(
        history.candidate, model=incoming.model, system_file=None
    )
    opinions = [*map(_without_setup, history.opinions)]
    return replace(incoming, history=replace(history, candidate=candidate, opinions=opinions))


def _without_setup(opinion: Opinion[Any]) -> Opinion[Any]:
    """Drop a proof's model and file, which a fix prompt's command would repeat."""
    if not isinstance(opinion.value, Verification):
        return opinion
    return replace(opinion, value=replace(opinion.value, model=None, system_file=None))


def _clashing_authors(merged: Graded, history: History) -> Iterator[str]:
    """Yield a grader's name for each claim on which the two copies have different verdicts."""
    incoming = {opinion.id for opinion in history.opinions}
    for opinions in merged.opinions.groups.values():
        words = last_words(opinions)
        theirs = {o.author: o.value for o in words if o.id in incoming}
        ours = (o for o in words if o.id not in incoming)
        yield from (o.author for o in ours if theirs.get(o.author, o.value) != o.value)


def _merge_head(db: Connection, session: SessionInfo, head: Head) -> None:
    for judge in head.judge_versions:
        writes.add_judge(db, judge)
    writes.add_criteria(db, session.id, head.added_criteria)
    if audit := head.audit:
        strata = range(len(audit.strata))
        require(all(draw.stratum in strata for draw in audit.draws), "a draw has no stratum")
        queries.restore(db, session.id, audit)


def _merge_result(db: Connection, session: SessionInfo, incoming: ExportedResult) -> Graded:
    history = incoming.history
    images.keep(db, session.id, [decode_image(each, "An image") for each in incoming.images])
    position, test = _merge_test(db, session, history.position, history.test.asked_with(None))
    candidate = replace(history.candidate or Candidate.of(incoming.model), name=incoming.model)
    if incoming.logged_at:
        datetime.fromisoformat(incoming.logged_at)
    result = writes.add_result(
        db,
        session.id,
        position,
        test,
        candidate,
        incoming.repeat,
        incoming.logged_at,
        incoming.guesses,
    )
    if incoming.raw:
        writes.add_raw_records(db, {result.id: convert(list[Any], json.loads(incoming.raw))})
    answers = sorted(history.answers, key=lambda answer: (answer.turn, answer.revises is not None))
    merged = writes.append(db, result, [*answers, *history.opinions, *history.calls])
    stored = {answer.id for answer in merged.result.answers}
    require(all(a.id in stored for a in answers), "an answer is already in another session")
    if history.amendments:
        writes.amend_many(db, session.id, [(position, each) for each in history.amendments])
    for turn in map(merged.attempt, answers):
        for verdict in (*turn.criteria, *turn.ratings):
            given = (opinion.value for opinion in verdict.opinions if opinion.value is not None)
            fits = all(allows(verdict.criterion, value) for value in given)
            require(fits, f"a verdict is not one that '{verdict.criterion.text}' allows")
    return merged


def _merge_test(
    db: Connection, session: SessionInfo, position: int, test: Test
) -> tuple[int, Test]:
    """Give the test's place here, and its longer form if one copy has gained follow-up turns."""
    count = results.count_tests(db, session.id)
    require(0 <= position <= count, "the tests before it are missing")
    # In a session of tried prompts, each copy may have put a test of its own in one place.
    for place in [position, *range(count + 1)] if is_scratch(session) else [position]:
        if place == count:
            writes.put_test(db, session.id, place, test)
            return place, test
        ours = results.test_at(db, session.id, place)
        if longer := _longer(ours, test):
            if longer != ours:
                writes.extend_test(db, session.id, place, longer)
            return place, longer
    raise ValueError(f"the test '{test.id}' differs from the one stored here")


def _longer(ours: Test, theirs: Test) -> Test | None:
    """Give the longer of two copies of one test, or None if they are different tests."""
    shorter, longer = sorted((ours, theirs), key=lambda each: len(each.turns))
    return longer if shorter == replace(longer, turns=longer.turns[: len(shorter.turns)]) else None


def _require_fit(db: Connection, session: SessionInfo, history: History) -> None:
    """Raise whatever merging this result into the session would."""
    test = history.test.asked_with(None)
    if not is_scratch(session) and history.position < results.count_tests(db, session.id):
        ours = results.test_at(db, session.id, history.position)
        require(_longer(ours, test), f"the test '{test.id}' differs from the one stored here")
    owners = results.sessions_of(db, [answer.id for answer in history.answers])
    require(owners <= {session.id}, "an answer is already in another session")
