"""An audit that is sent to a grader as a file, and whose labels come back in a sheet."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubricate.arena.ballots import rank
from rubricate.core.claims import PairClaim
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.opinions import How
from rubricate.core.text import counted, one_line
from rubricate.core.writing import write_whole
from rubricate.formats.audit_sheet import SheetRow
from rubricate.formats.importers.verdicts import verdict_in
from rubricate.grading.opinions import blind_words
from rubricate.grading.values import allows, read_value
from rubricate.grading.verdicts import Verdict
from rubricate.measure import queries
from rubricate.measure.audit import Audit
from rubricate.project.exports.audit_files import WRITERS, question
from rubricate.project.session import Session
from rubricate.project.verdicts import mark_on
from rubricate.runs.marks import KEEP, Mark, as_opinions, require_gradable
from rubricate.store import results

if TYPE_CHECKING:
    from rubricate.project.project import Project

MOST_DRAWS = 2_000

_THEN_IMPORT = "When the sheet comes back, run `rubricate import SHEET --grader NAME`."
_CANT_TELL = re.compile(r"(?:can\W?t|can ?not)\W+tell|unsure|not sure|don\W?t know|\?+", re.I)
_PLAIN_ANSWERS = ("yes", "y", "no", "n", "true", "false")


def require_sendable(path: Path, count: int) -> None:
    if path.suffix.lower() not in WRITERS:
        raise UserError(f"An audit is written as {', '.join(WRITERS)}. Give FILE such an ending.")
    if count > MOST_DRAWS:
        raise UserError(f"A file takes at most {MOST_DRAWS:,} draws.")
    if path.is_file() and path.stat().st_size:
        raise UserError(f"{path} exists, and may hold a grader's work. Name another file.")


def send(session: Session, claims: Sequence[str], path: Path, then: str = _THEN_IMPORT) -> str:
    """Write the draws to a file, and say what to do with it."""
    if not claims:
        raise UserError("Nothing is left to draw, so no file was written.")
    masking, asked = session.project.masking(), map(session.audit.question, claims)
    db = session.db.reader
    questions = [question(db, session.audit.sides(*each), masking) for each in asked]
    write_whole(path, [WRITERS[path.suffix.lower()](questions)])
    said = [f"Wrote {counted(len(claims), 'draw')} to {path}."]
    if path.suffix.lower() != ".html" and (cut := sum(q.is_too_long_for_a_cell for q in questions)):
        said.append(f"A cell is too short for {cut:,} of them, so send an .html file instead.")
    return " ".join([*said, then, masking.report()]).strip()


def receive(
    project: "Project",
    name: str,
    rows: Sequence[SheetRow],
    grader: str | None,
    *,
    in_app: bool = False,
) -> tuple[Session, list[str]]:
    """Store a sheet's blind labels, all or none. Without a `grader`, they are the user's own."""
    grader = (grader or "").strip() or None
    if not any(row.verdict for row in rows):
        raise UserError(f"{name} is an audit's sheet with no verdict filled in.")
    marks: dict[str, Mark] = {}
    new: list[Mark] = []
    for row in rows:
        try:
            mark, verdict = _mark(project, row)
            if marks.setdefault(verdict.id, mark).value != mark.value:
                raise UserError("An earlier row gives this draw another verdict.")
            if marks[verdict.id] is mark and _is_new(mark, verdict, project.grader, grader):
                new.append(mark)
        except UserError as error:
            place = f"row {row.line} (id '{one_line(short(row.id), 40)}')"
            raise UserError(f"{name}: {place}: {error} Nothing was stored.") from None
    author, db = grader or project.grader, project.db
    db.write_now(as_opinions(db.reader, author, new).store)
    session = project.session(results.get(db.reader, mark.result_id).result.session_id)
    labels = sum(each.value is not KEEP for each in new)
    said = [f"Stored {counted(labels, 'blind label')} by {author}."]
    if repeated := len(marks) - len(new):
        said.append(f"{counted(repeated, 'row')} had been imported before.")
    if are_votes := isinstance(mark.claim, PairClaim):
        waiting = sum(ballot.is_waiting for ballot in rank(db.reader, [session.info]).ballots)
    else:
        waiting = Audit(db.reader, session.info).pass_rates(db.reader)[None].waiting
    if waiting:
        said.append(
            f"{counted(waiting, 'label')} will count once the skipped draws are answered, since "
            "skipping would bias the estimate. `rubricate audit --draw N -o FILE` asks those first."
        )
    if in_app and not are_votes:  # The app goes on to show the result.
        return session, said
    command = "leaderboard" if are_votes else "calibrate"
    return session, [*said, f"`rubricate {command} {short(session.id)}` gives the result."]


def _mark(project: "Project", row: SheetRow) -> tuple[Mark, Verdict]:
    db = project.db.reader
    graded, answer_id, claim = results.locate(db, row.id)
    verdict = graded.find(answer_id, claim)
    if verdict is None:
        raise UserError("Its criterion has been reworded since the audit was sent.")
    if not queries.holders(db, verdict.id):
        raise UserError(
            "It is not a draw that `audit --draw` handed out from this database. If the session "
            "came here as an export, run the same `audit --draw` here first."
        )
    require_gradable(verdict)
    value = _value(verdict, row.verdict) if row.verdict else KEEP
    return mark_on(graded, verdict, value=value, how=How.AUDIT, note=row.note or KEEP), verdict


def _value(verdict: Verdict, typed: str) -> Any:
    criterion = verdict.criterion
    if _CANT_TELL.fullmatch(typed):
        return None
    # Where MET is the bad outcome, a word such as "pass" could mean either.
    is_plain = not verdict.bad_outcome or typed.lower() in _PLAIN_ANSWERS
    if allows(criterion, True) and is_plain and (met := verdict_in(typed)) is not None:
        return met
    return read_value(criterion, typed)


def _is_new(mark: Mark, verdict: Verdict, user: str, grader: str | None) -> bool:
    blind, said = blind_words(verdict.opinions), verdict.said_by(grader or user)
    if mark.value is not KEEP and blind.get(grader or user, KEEP) != mark.value:
        if grader is None and said and said.value not in (None, mark.value):
            raise UserError("You gave it another verdict. Say whose sheet it is with --grader.")
        return True
    return mark.note is not KEEP and mark.note != (said and said.reason)
