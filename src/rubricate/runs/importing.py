"""Stores answers and verdicts from elsewhere as a session."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from rubricate.core.candidates import Candidate
from rubricate.core.claims import CriterionClaim, NoteClaim, PairClaim, Preference
from rubricate.core.codec import dump
from rubricate.core.ids import digest
from rubricate.core.opinions import How, Opinion, Source
from rubricate.core.records import Answer, Result
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.text import counted
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict, ImportedVote
from rubricate.formats.suite.tidying import GroupSpellings
from rubricate.grading.graded import Graded, grade
from rubricate.grading.reuse import fingerprints
from rubricate.runs.answers import checked_opinions, checks_due
from rubricate.runs.candidates import under_prompt
from rubricate.store import projects, sessions, writes
from rubricate.store.connection import Connection
from rubricate.store.database import Database
from rubricate.store.housekeeping import new_session
from rubricate.store.placing import Placer
from rubricate.store.repeats import finder, occasion
from rubricate.store.turns import write_in_turns

_BATCH = 200
"""About this many answers and verdicts are written together. A long text counts as several."""
_LONG_TEXT = 2_000


def store_import(
    database: Database,
    title: str,
    imported: Iterable[ImportedResult],
    files: Iterable[Path] = (),
    check_stopped: Callable[[], None] = lambda: None,
) -> SessionInfo:
    """Store the results as a new session. If `check_stopped` raises, nothing is stored."""
    session = SessionInfo(kind=Kind.IMPORT, title=title)
    with new_session(database, session) as db:
        writer = _Writer(db, session.id, check_stopped)
        write_in_turns(db, _batches(imported), writer.write)
        session = replace(session, settings=replace(session.settings, repeat=writer.repeats))
        with db.transaction():
            sessions.save_settings(db, session)
            sessions.add_source_files(db, session.id, files)
    return session


def _batches(imported: Iterable[ImportedResult]) -> Iterator[list[ImportedResult]]:
    """Group results so that no group holds the write lock for long."""
    batch, size = [], 0
    for each in imported:
        batch.append(each)
        for side in filter(None, (each, each.other)):
            size += len(side.labels) + len(side.votes)
            for turn, answer in zip(side.test.turns, side.answers, strict=False):
                length = len(turn.prompt) + len(answer.text)
                size += len(answer.parts) + len(turn.criteria) * (1 + length // _LONG_TEXT)
                size += length // _LONG_TEXT + 1
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    yield batch


class _Writer:
    def __init__(self, db: Connection, session_id: str, check_stopped: Callable[[], None]) -> None:
        self._db, self._session_id, self._check_stopped = db, session_id, check_stopped
        self._placer, self._groups = Placer(db, session_id), GroupSpellings()
        self._candidates: dict[tuple[str, str | None], Candidate] = {}
        self._paired: dict[str, tuple[str, str]] = {}
        self._placed: list[tuple[Result, ImportedResult]] = []
        self.repeats = 1
        """It is the most answers that one model has given to one test."""

    def write(self, batch: Sequence[ImportedResult]) -> None:
        db, votes = self._db, []
        self._placed = []
        for each in batch:
            if each.other:
                votes.append(self._place_pair(each, each.other))
            else:
                self._place(each)
        writes.add_whole(db, [_checked(result) for result, _ in self._placed])
        raw = {
            result.id: records
            for result, each in self._placed
            if (records := each.raw or (each.row and [each.row.fields]))
        }
        writes.add_raw_records(db, raw)
        for on_pair in votes:
            writes.append_opinions(db, on_pair)
        self._check_stopped()

    def _place_pair(
        self, each: ImportedResult, other: ImportedResult
    ) -> list[tuple[str, Opinion[Preference]]]:
        """Give the pair's votes, each with the id of the result that holds it."""
        (first, result_id), (second, other_result) = map(self._place_once, (each, other))
        holder = result_id if first < second else other_result
        votes = each.votes if first != second else ()
        return [(holder, _vote(self._session_id, first, second, vote)) for vote in votes]

    def _place_once(self, each: ImportedResult) -> tuple[str, str]:
        """Give the ids of a pair's answer and its result. One answer may be in many pairs."""
        said = (dump(answer.parts) for answer in each.answers)
        key = digest(dump(replace(each.test, columns={})), each.model, *said)
        if key not in self._paired:
            self._paired[key] = each.answers[-1].id, self._place(each).id
        return self._paired[key]

    def _place(self, each: ImportedResult) -> Result:
        session_id, candidate = self._session_id, self._candidate(each.model, each.prompt)
        position, test, repeat = self._placer.place(self._groups.settled(each.test), candidate.name)
        answers = _chained(each.answers)
        labels = (_opinion(session_id, answers[label.turn], label) for label in each.labels)
        notes = (_note(answers[-1], author, text) for author, text in each.notes)
        result = Result(
            id=writes.result_id_of(session_id, position, candidate.name, repeat),
            session_id=session_id,
            position=position,
            test=test.asked_with(candidate.rival),
            candidate=candidate,
            repeat=repeat,
            logged_at=each.logged_at,
            guesses=tuple(each.guesses),
            answers=answers,
            opinions=(*labels, *notes),
        )
        writes.add_place(self._db, result)
        self._placed.append((result, each))
        self.repeats = max(self.repeats, repeat)
        return result

    def _candidate(self, model: str, prompt: str | None) -> Candidate:
        if (model, prompt) not in self._candidates:
            candidate = self._candidates[model, prompt] = under_prompt(Candidate.of(model), prompt)
            sessions.add_candidate(self._db, self._session_id, candidate)
        return self._candidates[model, prompt]


class Repeats:
    """Leaves out of an import the conversations that its project already has."""

    def __init__(self, database: Database, project: str | None) -> None:
        self._database, self._project, self._count = database, project, 0
        self.found_in: str | None = None
        """It is the id of the session that has the last one."""

    def left_out_of(self, imported: Iterable[ImportedResult]) -> Iterator[ImportedResult]:
        """One that brings a person's verdict, vote or note is kept. A trend counts it once."""
        db = self._database.reader
        earlier = projects.session_ids(db, self._project, Kind.IMPORT) if self._project else []
        sightings = finder(db, earlier)

        def seen_in(each: ImportedResult) -> str | None:
            sources = {one.source for one in each.labels} | {one.source for one in each.votes}
            if each.notes or Source.PERSON in sources or (each.other and not seen_in(each.other)):
                return None
            key = occasion(each.test.id, each.model, each.logged_at, each.test.columns)
            return sightings(_fingerprint(each)).get(key)

        for each in imported:
            if earlier and (found := seen_in(each)):
                self._count, self.found_in = self._count + 1, found
            else:
                yield each

    def notes(self) -> list[str]:
        left_out = counted(self._count, "conversation")
        return [f"Left out {left_out} that {self._project} already has."] * bool(self._count)


def _fingerprint(each: ImportedResult) -> str | None:
    answers, test = _chained(each.answers), each.test.asked_with(each.prompt)
    result = Result(id="", session_id="", position=0, test=test, candidate=Candidate.of(each.model))
    return fingerprints(result, answers)[answers[-1].id]


def _chained(answers: Sequence[Answer]) -> tuple[Answer, ...]:
    pairs = enumerate(pairwise(answers), 1)
    return answers[0], *(replace(each, turn=n, follows=before.id) for n, (before, each) in pairs)


def _checked(result: Result) -> Graded:
    graded = grade(result)
    usable = (turn for turn in graded.turns if turn.answer.usable)
    checked = [each for turn in usable for each in checked_opinions(graded, checks_due(turn))]
    return grade(replace(result, opinions=(*result.opinions, *checked))) if checked else graded


def _note(answer: Answer, author: str, text: str) -> Opinion[str]:
    return Opinion(
        answer_id=answer.id,
        claim=NoteClaim(),
        source=Source.PERSON,
        author=author,
        how=How.IMPORTED,
        value=text,
    )


def _vote(session_id: str, first: str, second: str, vote: ImportedVote) -> Opinion[Preference]:
    return Opinion(
        answer_id=min(first, second),
        claim=PairClaim(max(first, second)),
        source=vote.source,
        author=vote.author,
        version=None if vote.source is Source.PERSON else _version(session_id, vote.author),
        how=How.IMPORTED,
        value=vote.value if first < second else vote.value.swapped,
    )


@cache
def _version(session_id: str, author: str) -> str:
    return digest(session_id, author)


def _opinion(session_id: str, answer: Answer, label: ImportedVerdict) -> Opinion[int]:
    failed = label.met is None and label.source is Source.JUDGE
    return Opinion(
        answer_id=answer.id,
        claim=CriterionClaim(label.criterion),
        source=label.source,
        author=label.author,
        created_at=answer.created_at,
        # An imported judge's settings are unknown, so it is not pooled with others of its name.
        version=None if label.source is Source.PERSON else _version(session_id, label.author),
        how=How.IMPORTED,
        value=label.met,
        reason=None if failed else label.reason,
        error=(label.reason or "It gave no verdict.") if failed else None,
    )
