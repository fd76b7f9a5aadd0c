"""The table of current verdicts, which lists and rates are queried from."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from rubricate.core.codec import dump, dump_repeated
from rubricate.core.opinions import How, Opinion
from rubricate.core.suite import Turn
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import considered
from rubricate.grading.signs import is_exact, signs_of
from rubricate.grading.verdicts import Verdict
from rubricate.store.connection import Connection, DerivedTable


def _update(db: Connection, batch: Sequence[Graded]) -> None:
    answered = [graded for graded in batch if graded.result.answers]
    ids = dump([graded.result.id for graded in answered])
    db.rows("DELETE FROM verdicts WHERE result_id IN (SELECT value FROM json_each(?))", ids)
    db.insert_all("verdicts", [row for graded in answered for row in _rows(graded)])


def _rows(graded: Graded) -> Iterator[dict[str, object]]:
    result = graded.result
    on_card = card.overall if (card := graded.card) else []
    for place, verdict in enumerate((*on_card, *graded.verdicts()), -len(on_card)):
        yield {
            "result_id": result.id,
            "place": place,
            "claim_id": verdict.id,
            "session_id": result.session_id,
            **_columns(verdict, result.test.turns[verdict.answer.turn]),
        }


def append_alike(db: Connection, session_id: str, result_ids: list[str], verdict: Verdict) -> None:
    """Add a row like this undecided verdict's for the last answer of each result that has one."""
    columns = _columns(verdict, Turn(""))
    db.rows(
        f"INSERT INTO verdicts (result_id, place, claim_id, session_id, {', '.join(columns)}) "
        "SELECT result_id, "
        "(SELECT count(*) FROM verdicts WHERE result_id = answers.result_id AND place >= 0), "
        f"id || '-' || ?, ?{', ?' * len(columns)} FROM (SELECT result_id, id, max(turn) "
        "FROM answers WHERE result_id IN (SELECT value FROM json_each(?)) GROUP BY 1) AS answers",
        *(str(verdict.claim), session_id, *columns.values(), dump(result_ids)),
    )


def _columns(verdict: Verdict, turn: Turn) -> dict[str, object]:
    probabilities = [j.probability for j in verdict.judges if j.probability is not None]
    scale = verdict.criterion.scale
    voters = (j for j in verdict.judges if j.value is not None and j.how is not How.ESCALATED)
    return {
        "criterion_id": verdict.criterion.id,
        "wording": verdict.criterion.text,
        "low": scale and scale.low,
        "high": scale and scale.high,
        "outcome": verdict.outcome,
        "signs": dump_repeated(tuple(signs_of(verdict, turn))),
        "probability": fmean(probabilities) if probabilities else None,
        "exact": is_exact(verdict),
        "looked": verdict.person is not None and bool(considered(verdict.people)),
        "checked": verdict.checked,
        "panel": verdict.panel,
        "voters": ",".join(map(_voter, voters)),
        "split": verdict.split,
        "bad_outcome": verdict.bad_outcome,
        "person": verdict.person,
        "labelled": any(person.value is not None for person in verdict.people),
    }


def _voter(judge: Opinion[bool]) -> str:
    """Give a judge's version. An imported one has a new version in each file, so give its name."""
    return judge.version if judge.version and judge.how is not How.IMPORTED else judge.author


TABLE = DerivedTable(
    """
    -- One row for each live criterion of each current answer. A scorecard's overall scores have
    -- the places below 0. Where `low` and `high` give a scale, `panel` and `person` are ratings.
    CREATE TABLE verdicts (
        result_id TEXT NOT NULL REFERENCES results,
        place INTEGER NOT NULL,
        claim_id TEXT NOT NULL,
        session_id TEXT NOT NULL,
        criterion_id TEXT NOT NULL,
        wording TEXT NOT NULL,
        low INTEGER,
        high INTEGER,
        outcome TEXT,
        signs TEXT NOT NULL,
        probability REAL,
        exact INTEGER NOT NULL,
        looked INTEGER NOT NULL,
        checked INTEGER,
        panel INTEGER,
        voters TEXT NOT NULL,
        split INTEGER NOT NULL,
        bad_outcome INTEGER NOT NULL,
        person INTEGER,
        labelled INTEGER NOT NULL,
        PRIMARY KEY (result_id, place)
    ) WITHOUT ROWID;
    CREATE INDEX verdicts_labelled ON verdicts (session_id) WHERE labelled;
    """,
    _update,
)
