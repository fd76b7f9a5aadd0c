"""Sessions, and the tests and empty results that they start with."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from rubricate.domain.codec import dump, load
from rubricate.domain.errors import UserError
from rubricate.domain.ids import digest
from rubricate.domain.records import JudgeVersion, Result
from rubricate.domain.sessions import Kind, Session, Settings, Tally
from rubricate.domain.suite import Test
from rubricate.grading.graded import grade
from rubricate.store import standings
from rubricate.store.connection import Connection


@dataclass(frozen=True, slots=True)
class Listing:
    """A line of the session list. Cheap to build, since the first frame shows it."""

    id: str
    kind: Kind
    title: str
    created_at: str
    by_model: dict[str, Tally]
    judges: list[str]
    hide_models: bool

    @property
    def tally(self) -> Tally:
        return standings.added(self.by_model.values())


def add(db: Connection, session: Session, source: str = "") -> None:
    db.rows(
        "INSERT INTO sessions VALUES (?, ?, ?, ?, ?)",
        *(session.id, session.kind, session.title, dump(session.settings), session.created_at),
    )
    db.rows("INSERT INTO sources VALUES (?, ?)", session.id, source)


def save_settings(db: Connection, session: Session) -> None:
    db.rows("UPDATE sessions SET settings = ? WHERE id = ?", dump(session.settings), session.id)


def get(db: Connection, session_id: str) -> Session | None:
    for kind, title, settings, created_at in db.rows(
        "SELECT kind, title, settings, created_at FROM sessions WHERE id = ?", session_id
    ):
        return Session(
            id=session_id,
            kind=Kind(kind),
            title=title,
            settings=load(Settings, settings),
            created_at=created_at,
        )
    return None


def find(db: Connection, prefix: str | None = None, kind: Kind | None = None) -> Session:
    """The session whose id starts so, or else the one added last."""
    ids = db.column(
        "SELECT id FROM sessions WHERE substr(id, 1, length(?1)) = ?1 AND kind = ifnull(?2, kind) "
        "ORDER BY rowid DESC LIMIT 2",
        *((prefix or "").lower(), kind),
    )
    if prefix and len(ids) > 1:
        raise UserError(f"Several sessions start with '{prefix}'. Type more of the id.")
    if ids and (session := get(db, ids[0])):
        return session
    noun = f"{kind} session" if kind else "session"
    if prefix:
        raise UserError(f"No {noun} has the id '{prefix}'. `rubricate sessions` lists them.")
    raise UserError(f"There is no {noun} yet. Start one, or try `rubricate demo`.")


def listing(db: Connection) -> list[Listing]:
    """Every session, the one added last first."""
    listed = []
    for session_id, kind, title, text, created_at in db.rows(
        "SELECT id, kind, title, settings, created_at FROM sessions ORDER BY rowid DESC"
    ):
        settings = json.loads(text)
        by_model = standings.by_model(db, session_id)
        judges = list(dict.fromkeys(settings["judges"] + settings["scorers"]))
        hidden = settings["hide_models"]
        listed.append(Listing(session_id, Kind(kind), title, created_at, by_model, judges, hidden))
    return listed


def source(db: Connection, session_id: str) -> str:
    return str(db.value("SELECT text FROM sources WHERE session_id = ?", session_id))


def count_tests(db: Connection, session_id: str) -> int:
    last = db.value("SELECT max(position) FROM tests WHERE session_id = ?", session_id)
    return 0 if last is None else int(last) + 1


def test_at(db: Connection, session_id: str, position: int) -> Test:
    spec = db.value(
        "SELECT spec FROM tests WHERE session_id = ? AND position = ?", session_id, position
    )
    return load(Test, spec)


def put_test(db: Connection, session_id: str, position: int, test: Test) -> None:
    """Add a test, or store one that has gained a follow-up turn."""
    db.rows(
        "INSERT INTO tests VALUES (?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET spec = excluded.spec",
        *(session_id, position, test.id, test.title, test.category, test.difficulty, dump(test)),
    )


def add_result(
    db: Connection, session_id: str, position: int, test: Test, model: str, repeat: int = 1
) -> Result:
    """Add a result if it is not there. Its id follows from its place, so that copies merge."""
    result = Result(
        id=digest(session_id, str(position), model, str(repeat)),
        session_id=session_id,
        position=position,
        test=test,
        model=model,
        repeat=repeat,
    )
    if db.rows(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
        *(result.id, session_id, position, model, repeat),
    ):
        standings.update(db, grade(result))
    return result


def add_tests(db: Connection, session: Session, tests: Iterable[Test]) -> None:
    """Append tests, each with an empty result for every model and repeat."""
    for position, test in enumerate(tests, count_tests(db, session.id)):
        put_test(db, session.id, position, test)
        _add_results(db, session, position, test, session.settings.models)


def add_models(db: Connection, session: Session, models: Sequence[str]) -> None:
    """Store a session that has gained models, with their empty results."""
    save_settings(db, session)
    for position in range(count_tests(db, session.id)):
        _add_results(db, session, position, test_at(db, session.id, position), models)


def _add_results(
    db: Connection, session: Session, position: int, test: Test, models: Sequence[str]
) -> None:
    for model in models:
        for repeat in range(1, session.settings.repeat + 1):
            add_result(db, session.id, position, test, model, repeat)


def add_judge(db: Connection, judge: JudgeVersion) -> None:
    db.rows(
        "INSERT INTO judges VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
        *(judge.id, judge.name, dump(judge.settings), judge.instructions),
    )


def judge(db: Connection, version: str) -> JudgeVersion:
    name, settings, instructions = db.rows(
        "SELECT name, settings, instructions FROM judges WHERE id = ?", version
    )[0]
    return JudgeVersion(
        id=version, name=name, settings=json.loads(settings), instructions=instructions
    )
