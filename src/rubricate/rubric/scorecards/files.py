"""Brings a file of conversations into a session, and writes them out with their scores.

The file is read through once before anything is stored, and the session records what that
found. Its rows then go in a batch at a time, so the database is never locked for long, and a
session that was stopped midway knows what it lacks.
"""

import asyncio
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rubricate.core.candidates import Candidate
from rubricate.core.codec import dump, load
from rubricate.core.errors import UserError
from rubricate.core.files import files_in, open_file
from rubricate.core.ids import digest
from rubricate.core.messages import Message
from rubricate.core.readonly import readonly
from rubricate.core.rows import BadRow
from rubricate.core.sessions import Kind, SessionInfo, Settings
from rubricate.core.text import counted
from rubricate.core.writing import write_whole
from rubricate.grading.graded import Graded
from rubricate.masking.results import secrets_of
from rubricate.masking.secrets import Masking
from rubricate.render.names import is_graded, model_labels
from rubricate.runs.events import Changed
from rubricate.runs.runner import Runner
from rubricate.runs.scorecards.card import scorecard_json
from rubricate.runs.scorecards.conversations import as_scored, transcript
from rubricate.runs.start import store_session
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions, tallies, writes
from rubricate.store.connection import Connection

if TYPE_CHECKING:
    from rubricate.formats.importers.contract import ImportedResult
    from rubricate.formats.importers.formats import Reading

BATCH = 100


@readonly
class Manifest:
    """Records what a scored file held. It is stored as the session's source."""

    conversations: int
    skipped: int
    sha256: str
    columns: tuple[str, ...] = ()
    """They are as --column gave them."""


def start_file(
    workspace: Workspace,
    path: Path,
    settings: Settings,
    columns: Sequence[str],
    tell: Callable[[str], None],
) -> SessionInfo:
    """Store a session for the file, as yet without its rows: `store_missing` adds them."""
    if paired := next(filter(_holds_pairs, files_in(path) if path.is_dir() else [path]), None):
        tell(
            f"{paired} has two answers in each row, and `score` reads only one. "
            "To score both, `rubricate import` it, and then score that session."
        )
    manifest = _survey(path, tuple(columns), tell)
    settings = replace(settings, path=str(path.resolve()))
    session = SessionInfo(kind=Kind.SCORECARDS, title=path.name, settings=settings)
    return store_session(workspace, session, (), dump(manifest))


def manifest_of(db: Connection, session: SessionInfo) -> Manifest | None:
    if session.kind is not Kind.SCORECARDS:
        return None
    return load(Manifest, sessions.source(db, session.id))


async def store_missing(runner: Runner) -> None:
    session = runner.session
    manifest = manifest_of(runner.db.reader, session)
    stored = results.count_tests(runner.db.reader, session.id)
    if manifest is None or stored >= manifest.conversations:
        return
    path = Path(session.settings.path or "")
    if session.settings.own_path and await asyncio.to_thread(_sha256, path) == manifest.sha256:
        rows = _reading(path, manifest.columns).rows()
        usable = (as_scored(row) for row in rows if not isinstance(row, BadRow))
        remaining = islice(usable, stored, manifest.conversations)
        while batch := await asyncio.to_thread(lambda: list(islice(remaining, BATCH))):
            await runner.db.write(partial(_store, session, batch), durable=False)
            stored += len(batch)
            runner.emit(Changed(None))
    if lacking := manifest.conversations - stored:
        runner.fail(
            f"{path} has changed or gone, so this session lacks "
            f"{counted(lacking, 'conversation')}. Put it back and resume, or score it afresh."
        )


def _reading(path: Path, columns: Iterable[str]) -> "Reading":
    from rubricate.formats.importers.columns import column_choices
    from rubricate.formats.importers.formats import Reading

    return Reading(path, str(path), column_choices(columns))


def _holds_pairs(path: Path) -> bool:
    """Say whether `import` would read two answers from each row."""
    from rubricate.formats.importers import pairs
    from rubricate.formats.importers.contract import InputFile

    with suppress(UserError), open_file(path) as stream:  # a fault is reported when it is read
        return pairs.recognises(InputFile(stream, path.name, joins_graders=True))
    return False


def _survey(path: Path, columns: tuple[str, ...], tell: Callable[[str], None]) -> Manifest:
    sha256, reading = _sha256(path), _reading(path, columns)
    usable = skipped = 0
    # Held back until a row is usable, so that the wrong kind of file gets one line, not thousands.
    untold: list[BadRow] = []
    for row in reading.rows():
        if isinstance(row, BadRow):
            untold.append(row)
            skipped += 1
        else:
            usable += 1
        if usable:
            for bad in untold:
                tell(f"{path}: {bad}. Skipped.")
            untold.clear()
    if not usable:
        cause = f"{untold[0]}." if untold else "it has no rows."
        others = f" None of its {skipped:,} rows can be scored." if skipped > 1 else ""
        raise UserError(f"{path}: {cause}{others}")
    for note in reading.notes:
        tell(note)
    return Manifest(usable, skipped, sha256, columns)


def _sha256(path: Path) -> str:
    """Hash a file or a folder. One that can't be read gives an empty text."""
    try:
        if path.is_dir():
            return digest(*map(_sha256, files_in(path)))
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def _store(session: SessionInfo, batch: Sequence["ImportedResult"], db: Connection) -> None:
    for position, each in enumerate(batch, results.count_tests(db, session.id)):
        place, candidate = (session.id, position, each.test), Candidate.of(each.model)
        writes.put_test(db, *place)
        result = writes.add_result(db, *place, candidate, 1, each.logged_at, tuple(each.guesses))
        writes.append(db, result, each.answers)


def write_rows(
    db: Connection, session: SessionInfo, result_ids: Iterable[str], path: Path, masking: Masking
) -> None:
    """Write a JSON list where the name ends in .json, and otherwise JSON Lines."""
    hidden = hidden_names(db, session)

    def scored(result_id: str) -> str:
        graded = results.get(db, result_id)
        row = {**as_row(graded, hidden), "scorecard": scorecard_json(graded)}
        return dump(secrets_of(masking, graded.result).masked(row))

    with db.snapshot():
        rows = map(scored, result_ids)
        pieces = _listed(rows) if path.suffix.lower() == ".json" else (f"{row}\n" for row in rows)
        write_whole(path, pieces)


def _listed(rows: Iterable[str]) -> Iterator[str]:
    yield "["
    for index, row in enumerate(rows):
        yield f"{',' if index else ''}\n{row}"
    yield "\n]\n"


def hidden_names(db: Connection, session: SessionInfo) -> dict[str, str]:
    """Give what to call each model, or nothing if their names are not hidden."""
    by_model = tallies.by_model(db, session.id)
    is_hidden = session.settings.hide_models and not is_graded(by_model.values())
    return model_labels(by_model, hide=True) if is_hidden else {}


def as_row(graded: Graded, hidden: Mapping[str, str]) -> Mapping[str, Any]:
    """Give the row that was scored. A suite's answer came from none, so it takes OpenAI's form."""
    result, turn = graded.result, graded.last_answered
    if result.test.row:
        return result.test.row
    messages = transcript(result, turn.answer) if turn else result.conversation(0)
    model = hidden.get(result.model, result.model)
    return {"id": result.test.id, "model": model, "messages": list(map(_turn, messages))}


def _turn(message: Message) -> dict[str, str]:
    thinking = {"reasoning_content": message.thinking} if message.thinking else {}
    return {"role": message.role, "content": message.text, **thinking}
