"""Storing answers and verdicts from elsewhere as a session, one result at a time."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from rubricate.core.candidates import Candidate
from rubricate.core.claims import CriterionClaim, NoteClaim
from rubricate.core.ids import digest
from rubricate.core.opinions import How, Opinion, Source
from rubricate.core.records import Answer, Result
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.formats.importers.contract import ImportedResult, ImportedVerdict
from rubricate.formats.suite.tidying import GroupSpellings
from rubricate.grading.graded import grade
from rubricate.grading.reuse import fingerprints
from rubricate.runs.answers import carry_labels, checked_opinions, checks_due
from rubricate.runs.candidates import under_prompt
from rubricate.store import results, sessions, writes
from rubricate.store.connection import Connection
from rubricate.store.database import Database
from rubricate.store.housekeeping import new_session
from rubricate.store.placing import Placer
from rubricate.store.turns import write_in_turns

_REMEMBERED = 100_000


def store_import(
    database: Database, title: str, imported: Iterable[ImportedResult], files: Iterable[Path] = ()
) -> SessionInfo:
    session = SessionInfo(kind=Kind.IMPORT, title=title)
    groups, ungraded, repeats = GroupSpellings(), set[str](), {1}
    with new_session(database, session) as db:
        placer = Placer(db, session.id)

        def store(each: ImportedResult) -> None:
            candidate = under_prompt(Candidate.of(each.model), each.prompt)
            position, test, repeat = placer.place(groups.settled(each.test), candidate.name)
            result = writes.add_result(db, session.id, position, test, candidate, repeat)
            _store(db, result, each, ungraded)
            repeats.add(repeat)

        write_in_turns(db, imported, store)
        session = replace(session, settings=replace(session.settings, repeat=max(repeats)))
        with db.transaction():
            sessions.save_settings(db, session)
            sessions.add_source_files(db, session.id, files)
    return session


def _store(db: Connection, result: Result, imported: ImportedResult, ungraded: set[str]) -> None:
    """`ungraded` has answers that nobody graded elsewhere: each copy slows the next search."""
    answers: list[Answer] = []
    for index, answer in enumerate(imported.answers):
        answers.append(replace(answer, turn=index, follows=answers[-1].id if answers else None))
    opinions: list[Opinion[Any]] = []
    opinions += (_opinion(result, answers[label.turn], label) for label in imported.labels)
    opinions += (_note(answers[-1], author, text) for author, text in imported.notes)
    for turn in grade(replace(result, answers=tuple(answers), opinions=tuple(opinions))).turns:
        if turn.answer.usable:
            opinions += checked_opinions(turn.answer, checks_due(turn))
    graded = writes.append(db, result, [*answers, *opinions])
    with_criteria = [each for each in answers if result.criteria(each.turn)]
    for answer_id, known_as in fingerprints(graded.result, with_criteria).items():
        if known_as and known_as not in ungraded:
            before = graded
            if results.labelled_twins(db, known_as, result.session_id):
                graded = carry_labels(db, graded, graded.result.answer(answer_id))
            if graded is before:
                ungraded.add(known_as)
    if len(ungraded) > _REMEMBERED:
        ungraded.clear()


def _note(answer: Answer, author: str, text: str) -> Opinion[str]:
    return Opinion(
        answer_id=answer.id,
        claim=NoteClaim(),
        source=Source.PERSON,
        author=author,
        how=How.IMPORTED,
        value=text,
    )


def _opinion(result: Result, answer: Answer, label: ImportedVerdict) -> Opinion[bool]:
    failed = label.met is None and label.source is Source.JUDGE
    return Opinion(
        answer_id=answer.id,
        claim=CriterionClaim(label.criterion),
        source=label.source,
        author=label.author,
        # An imported judge's settings are unknown, so it is not pooled with others of its name.
        version=None if label.source is Source.PERSON else digest(result.session_id, label.author),
        how=How.IMPORTED,
        value=label.met,
        reason=None if failed else label.reason,
        error=(label.reason or "It gave no verdict.") if failed else None,
    )
