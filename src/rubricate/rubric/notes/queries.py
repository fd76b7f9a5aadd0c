"""Holds the SQL that lists a session's notes without loading its results."""

from rubricate.core.claims import Group, parse_claim
from rubricate.core.codec import dump, load
from rubricate.grading.graded import Graded
from rubricate.grading.notes import Note, has_people, notes_on
from rubricate.store.connection import Connection, DerivedTable, one_by_one


def of_session(db: Connection, session_id: str) -> list[Note]:
    """List a session's notes in test order."""
    rows = db.named_rows(
        "SELECT text, author, created_at, result_id, position, test, model, turn, answer_id, "
        "claim, about, grouped FROM notes "
        "JOIN results ON results.id = result_id WHERE notes.session_id = ? "
        "ORDER BY position, results.rowid, place",
        session_id,
    )
    for row in rows:
        grouped = row.pop("grouped")
        row.update(claim=parse_claim(row["claim"]), group=grouped and load(Group, grouped))
    return [Note(**row) for row in rows]


def groups_of(db: Connection, session_id: str) -> list[Group]:
    sql = "SELECT DISTINCT grouped FROM notes WHERE session_id = ? AND grouped IS NOT NULL"
    return [load(Group, each) for each in db.column(sql, session_id)]


def _update(db: Connection, graded: Graded) -> None:
    if not has_people(graded):
        return
    result = graded.result
    db.rows(
        "DELETE FROM notes WHERE session_id = ? AND result_id = ?", result.session_id, result.id
    )
    for place, note in enumerate(notes_on(graded)):
        db.insert(
            "notes",
            session_id=result.session_id,
            result_id=result.id,
            place=place,
            test=note.test,
            turn=note.turn,
            answer_id=note.answer_id,
            claim=str(note.claim),
            about=note.about,
            text=note.text,
            author=note.author,
            created_at=note.created_at,
            grouped=note.group and dump(note.group),
        )


TABLE = DerivedTable(
    """
    -- Each person's standing note on an answer, a step, a criterion or a scorecard's field.
    CREATE TABLE notes (
        session_id TEXT NOT NULL,
        result_id TEXT NOT NULL REFERENCES results,
        place INTEGER NOT NULL,
        test TEXT NOT NULL,
        turn INTEGER NOT NULL,
        answer_id TEXT NOT NULL,
        claim TEXT NOT NULL,
        about TEXT,
        text TEXT NOT NULL,
        author TEXT NOT NULL,
        created_at TEXT NOT NULL,
        grouped TEXT,
        PRIMARY KEY (session_id, result_id, place)
    ) WITHOUT ROWID;
    """,
    one_by_one(_update),
)
