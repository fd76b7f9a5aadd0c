"""The SQL behind calibration: the audit's strata, order and labels, triage, and comparisons."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from rubricate.core.claims import (
    NA,
    CriterionClaim,
    OverallClaim,
    PairClaim,
    Quality,
    Ruling,
    claim_id,
)
from rubricate.core.codec import dump, load
from rubricate.core.ids import now
from rubricate.core.opinions import How
from rubricate.core.readonly import readonly
from rubricate.core.sessions import ScoreRange
from rubricate.core.suite import Criterion, Scale, Test
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import blind_verdict, blind_words
from rubricate.measure.population import Member
from rubricate.measure.sampling import DESIGN, FIRST_DESIGN, Stratum, is_split, plan, thinned_pace
from rubricate.measure.triage import TriageRow
from rubricate.store.connection import Connection, DerivedTable, one_by_one
from rubricate.store.database import Database

FIRST_GRADER = ""
"""The name under which a draw is handed to whoever answers it first."""
_TRUTHS: dict[object, Ruling | None] = {None: None, 0: False, 1: True, NA: NA}
_TRIAGE = "claim_id, criterion_id, ifnull(checked, panel), signs, probability, person"
_LOOKED_AT = "verdicts WHERE session_id = ?1 AND labelled AND looked"
_VERDICTS = "results CROSS JOIN verdicts ON result_id = results.id WHERE results.session_id = ?1"
_LIVE = (
    "results CROSS JOIN verdicts ON result_id = results.id LEFT JOIN draws USING (claim_id) "
    "WHERE results.session_id = ?1"
)


@readonly
class DrawRecord:
    rank: float
    claim_id: str
    stratum: int


@readonly
class AuditRecord:
    """An audit as it is exported. What was handed out here was not handed out elsewhere."""

    seed: int
    created_at: str
    strata: list[Stratum]
    draws: list[DrawRecord]


@readonly
class HandedOut:
    """The draws whose answers count as blind. A backup keeps them, since a sheet may be out."""

    draws: list[str]
    by_name: list[tuple[str, str]]
    """Each is a claim's id, and the grader that it went to."""


def _strata(db: Connection, session_id: str) -> list[Stratum]:
    text = db.value("SELECT strata FROM audits WHERE session_id = ?", session_id)
    return load(list[Stratum], text or "[]")


@lru_cache(maxsize=4096)
def _signs(stored: str) -> tuple[str, ...]:
    return tuple(json.loads(stored))


def _said(stored: Any) -> Any:
    """A rating of 0 or 1 comes back as false or true, which count as those numbers."""
    return _TRUTHS.get(stored, stored)


def _optional_claims(db: Connection, session_id: str) -> set[str]:
    """Find the ids that the claims on optional criteria had before any rewording."""
    own = db.column(
        "SELECT answers.id || '-' || (own.key + 1) FROM tests "
        "CROSS JOIN results USING (session_id, position) "
        "CROSS JOIN answers ON result_id = results.id "
        "CROSS JOIN json_each(spec, '$.turns[' || answers.turn || '].criteria') AS own "
        "WHERE session_id = ? AND instr(spec, ?) AND json_extract(own.value, '$.optional')",
        *(session_id, '"optional":true'),
    )
    claims = set(own)
    for answer_id, stored in db.rows(
        "SELECT answers.id, criterion FROM added_criteria AS added "
        "CROSS JOIN results USING (session_id) CROSS JOIN answers ON result_id = results.id "
        "WHERE session_id = ? AND json_extract(criterion, '$.optional') "
        "AND results.position BETWEEN ifnull(added.position, 0) AND ifnull(added.position, 1e18) "
        "AND answers.turn = ifnull(added.turn, answers.turn)",
        session_id,
    ):
        added = load(Criterion, stored)
        claims |= {f"{answer_id}-{name}" for name in (added.wording_id, added.long_id)}
    return claims


def members(db: Connection, session_id: str, criterion_id: str | None = None) -> list[Member]:
    """List the live yes-or-no criteria, in test order. A new one has the stratum it will get."""
    strata, optional = _strata(db, session_id), _optional_claims(db, session_id)
    design = strata[0].design if strata else DESIGN

    @cache
    def unplanned(model: str, said: Ruling | None, bad: int, checked: bool, signs: str) -> Stratum:
        split = is_split(_signs(signs), design)
        return Stratum(model, said, split, bool(bad), len(strata), checked, design)

    found = []
    for *names, checked, exact, panel, bad, signs, index, rank, outcome, looked in db.rows(
        "SELECT claim_id, result_id, model, criterion_id, checked, exact, panel, bad_outcome, "
        f"signs, stratum, rank, outcome, looked FROM {_LIVE} AND (?2 IS NULL OR criterion_id = ?2) "
        "AND low IS NULL ORDER BY position, model, repeat, place",
        *(session_id, criterion_id),
    ):
        claim, result, model, criterion = names
        machine = _TRUTHS[panel if checked is None else checked]
        is_optional = not bad and claim.partition(".")[0] in optional
        if exact or (checked is not None and design == FIRST_DESIGN):
            stratum = None
        elif index is None:
            said = NA if is_optional and machine is False else machine
            stratum = unplanned(model, said, bad, checked is not None, signs)
        else:
            stratum = strata[index]
        state = machine, bool(bad), stratum, rank, outcome, bool(looked), is_optional
        found.append(Member(claim, result, model, criterion, *state))
    return found


def rated_members(
    db: Connection, session_id: str, criterion_id: str | None = None
) -> list[tuple[Member, Scale]]:
    """List the live criteria that have a scale, as `members` lists the others."""
    strata = _strata(db, session_id)
    design = strata[0].design if strata else DESIGN
    scale_of, found = cache(Scale), []

    @cache
    def unplanned(model: str, rating: float | None) -> Stratum:
        return Stratum(
            model, None, False, batch=len(strata), design=design, rated=True, rating=rating
        )

    for claim, result, model, criterion, panel, low, high, index, rank in db.rows(
        "SELECT claim_id, result_id, model, criterion_id, panel, low, high, stratum, rank "
        f"FROM {_LIVE} AND (?2 IS NULL OR criterion_id = ?2) AND low IS NOT NULL "
        "ORDER BY position, model, repeat, place",
        *(session_id, criterion_id),
    ):
        rating = None if panel == NA else panel
        stratum = unplanned(model, rating) if index is None else strata[index]
        member = Member(claim, result, model, criterion, rating, False, stratum, rank)
        found.append((member, scale_of(low, high)))
    return found


def freeze(database: Database, session_id: str, seed: int) -> None:
    """Start the audit, or extend it to criteria that were answered after it started."""
    db = database.reader
    if not db.value(f"SELECT 1 FROM {_LIVE} AND rank IS NULL AND NOT exact LIMIT 1", session_id):
        return
    due = [member for member in members(db, session_id) if member.rank is None]
    pace = thinned_pace((member.criterion_id, member.machine) for member in due)
    new = [
        (m.claim_id, replace(m.stratum, thinned=pace) if m.machine is NA else m.stratum)
        for m in due
        if m.stratum
    ]
    rated = (member for member, _ in rated_members(db, session_id))
    new += [(m.claim_id, m.stratum) for m in rated if m.stratum and m.rank is None]
    if not new:
        return
    # Every model's answer to one test and criterion is the same question.
    questions = f"SELECT claim_id, position || ' ' || repeat || ' ' || place FROM {_LIVE}"
    # The plan is made before the write begins, so that no one's verdict waits for it.
    strata, draws = _strata(db, session_id), plan(new, seed, dict(db.rows(questions, session_id)))
    added = {
        s: index for index, s in enumerate(dict.fromkeys(d.stratum for d in draws), len(strata))
    }
    records = [DrawRecord(d.rank, d.claim_id, added[d.stratum]) for d in draws]

    def store(db: Connection) -> None:
        db.rows(
            "INSERT INTO audits VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET strata = ?3",
            *(session_id, seed, dump([*strata, *added]), now()),
        )
        _add_draws(db, session_id, records)

    database.write_now(store)


def _add_draws(db: Connection, session_id: str, draws: list[DrawRecord]) -> None:
    for d in draws:
        db.rows(
            "INSERT INTO draws VALUES (?, ?, ?, ?, 0)", session_id, d.rank, d.claim_id, d.stratum
        )


def blind_labels(db: Connection, session_id: str) -> dict[str, Ruling | None]:
    rows = db.rows("SELECT claim_id, met FROM blind_labels WHERE session_id = ?", session_id)
    return {claim: _said(met) for claim, met in rows}


def answered_by_others(db: Connection, session_id: str, grader: str) -> list[str]:
    """List the draws that were answered blind, but not by this grader, in drawing order."""
    return db.column(
        "SELECT claim_id FROM blind_labels CROSS JOIN draws USING (claim_id) "
        "WHERE blind_labels.session_id = ? AND ? NOT IN (SELECT value FROM json_each(graders)) "
        "ORDER BY rank, claim_id",
        *(session_id, grader),
    )


def seed_of(db: Connection, session_id: str) -> int | None:
    seed: int | None = db.value("SELECT seed FROM audits WHERE session_id = ?", session_id)
    return seed


def issue(db: Connection, claims: Collection[str]) -> None:
    db.each("UPDATE draws SET issued = 1 WHERE claim_id = ?", [[claim] for claim in claims])


def issue_to(db: Connection, session_id: str, claims: Collection[str], grader: str) -> None:
    """A pair has no row in `draws`, so it is issued here to its first grader too."""
    for claim in claims:
        db.insert("second_draws", session_id=session_id, claim_id=claim, grader=grader)


def holders(db: Connection, claim_id: str) -> list[str]:
    """List the graders to whom a draw was handed."""
    return db.column(
        "SELECT grader FROM second_draws WHERE claim_id = ?1 "
        "UNION SELECT ?2 FROM draws WHERE claim_id = ?1 AND issued",
        *(claim_id, FIRST_GRADER),
    )


def handed_out(db: Connection, session_id: str) -> HandedOut:
    return HandedOut(
        db.column("SELECT claim_id FROM draws WHERE session_id = ? AND issued", session_id),
        db.rows("SELECT claim_id, grader FROM second_draws WHERE session_id = ?", session_id),
    )


def hand_out_again(db: Connection, session_id: str, handed: HandedOut) -> None:
    issue(db, handed.draws)
    for claim, grader in handed.by_name:
        issue_to(db, session_id, [claim], grader)


def exported(db: Connection, session_id: str) -> AuditRecord | None:
    if (seed := seed_of(db, session_id)) is None:
        return None
    sql = "SELECT rank, claim_id, stratum FROM draws WHERE session_id = ? ORDER BY rank, claim_id"
    draws = [DrawRecord(*draw) for draw in db.rows(sql, session_id)]
    created_at = db.value("SELECT created_at FROM audits WHERE session_id = ?", session_id)
    return AuditRecord(seed, created_at, _strata(db, session_id), draws)


def restore(db: Connection, session_id: str, audit: AuditRecord) -> None:
    """An audit that has started here keeps its own strata and order."""
    if db.rows(
        "INSERT INTO audits VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING seed",
        *(session_id, audit.seed, dump(audit.strata), audit.created_at),
    ):
        _add_draws(db, session_id, audit.draws)


def criterion_texts(db: Connection, session_id: str) -> dict[str, str]:
    """Give the wording of the live criteria, by id."""
    return dict(db.rows(f"SELECT DISTINCT criterion_id, wording FROM {_VERDICTS}", session_id))


def criterion_versions(db: Connection, session_id: str) -> dict[str, str]:
    """Give the hash of what each of a session's criteria asks, by its id."""
    sql = "SELECT id, version FROM criterion_versions WHERE session_id = ?"
    return dict(db.rows(sql, session_id))


def ruled_on_whole(db: Connection, result_ids: Sequence[str]) -> list[str]:
    """Give those of these results in which a judge's ruling on an answer may move the score."""
    return db.column(
        "SELECT DISTINCT result_id FROM json_each(?) CROSS JOIN answers "
        "ON result_id = json_each.value CROSS JOIN opinions ON answer_id = answers.id "
        "WHERE kind = ? AND source = 'judge' AND opinions.value = iif(claim = ?, 'true', 'false')",
        *(dump(result_ids), OverallClaim.kind, str(OverallClaim(Quality.CONTEXT))),
    )


def reviewed(db: Connection, session_id: str) -> list[TriageRow]:
    """List the verdicts that people gave with a look. An accept in bulk teaches nothing."""
    return [*map(_triage_row, db.rows(f"SELECT {_TRIAGE} FROM {_LOOKED_AT}", session_id))]


def unreviewed(db: Connection, session_id: str, passed_over: Collection[str]) -> list[TriageRow]:
    """List them in test order. Of those that triage can't tell apart, only the first is read."""
    rows = db.rows(
        f"SELECT {_TRIAGE}, min((position << 40) + (results.rowid << 12) + place) AS earliest "
        f"FROM {_VERDICTS} AND person IS NULL AND place >= 0 "
        "AND claim_id NOT IN (SELECT value FROM json_each(?2)) "
        "GROUP BY signs, round(probability, 2), "
        f"iif(criterion_id IN (SELECT criterion_id FROM {_LOOKED_AT}), criterion_id, NULL) "
        "ORDER BY earliest",
        *(session_id, dump([*passed_over])),
    )
    return [_triage_row(row[:-1]) for row in rows]


def _triage_row(row: Sequence[Any]) -> TriageRow:
    claim, criterion, machine, signs, probability, person = row
    return TriageRow(claim, criterion, _said(machine), _signs(signs), probability, _said(person))


def judge_versions(db: Connection, session_id: str) -> list[tuple[str, str]]:
    """List the name and version of each judge that has been asked about a session's criteria."""
    return db.rows(
        "SELECT author, ifnull(version, '') FROM results "
        "CROSS JOIN answers ON result_id = results.id "
        "CROSS JOIN opinions ON answer_id = answers.id "
        "WHERE session_id = ? AND source = 'judge' AND opinions.kind = ? "
        "GROUP BY 1, 2 ORDER BY min(opinions.created_at), 1",
        *(session_id, CriterionClaim.kind),
    )


def tuned_versions(db: Connection) -> set[str]:
    """Find the judges that were fitted to labels."""
    return set(db.column("SELECT id FROM judges WHERE json_extract(settings, '$.tuned')"))


def names_of_judge(db: Connection, version: str) -> list[tuple[str, str]]:
    """List the other names and versions under which this very judge has been called."""
    return db.rows(
        "SELECT name, id FROM judges WHERE id != ?1 "
        "AND identity = (SELECT identity FROM judges WHERE id = ?1)",
        version,
    )


def labelled_sessions(db: Connection, version: str) -> list[str]:
    """List the real sessions in which this judge ruled on a labelled answer, oldest first."""
    return db.column(
        "SELECT id FROM sessions WHERE NOT hidden AND NOT json_extract(settings, '$.sample') "
        "AND id IN ("
        "  SELECT session_id FROM verdicts JOIN answers USING (result_id)"
        "  JOIN calls ON answer_id = answers.id WHERE labelled AND version = ?) ORDER BY rowid",
        version,
    )


def tests(db: Connection, session_id: str) -> list[tuple[int, Test]]:
    rows = db.rows("SELECT position, spec FROM tests WHERE session_id = ? ORDER BY 1", session_id)
    return [(position, load(Test, spec)) for position, spec in rows]


def scores(
    db: Connection, session_id: str, model: str
) -> list[tuple[int, str, float | None, ScoreRange | None]]:
    """List each result's position, id, and score or else possible scores, in test order."""
    rows = db.rows(
        "SELECT position, id, iif(scored, score_sum, NULL), ranged, low_sum, high_sum "
        "FROM results JOIN result_tallies ON result_id = id WHERE session_id = ? AND model = ? "
        "ORDER BY position, results.rowid",
        *(session_id, model),
    )
    return [
        (position, result_id, score, ScoreRange(low, high) if ranged else None)
        for position, result_id, score, ranged, low, high in rows
    ]


def _update_blind_labels(db: Connection, graded: Graded) -> None:
    result = graded.result
    blind = (o for o in result.opinions if o.how is How.AUDIT and type(o.claim) is not PairClaim)
    for answer_id, claim in {(o.answer_id, o.claim) for o in blind}:
        key = {"session_id": result.session_id, "claim_id": claim_id(answer_id, claim)}
        db.rows("DELETE FROM blind_labels WHERE session_id = ? AND claim_id = ?", *key.values())
        opinions = graded.opinions.on(answer_id, claim)
        if words := blind_words(opinions):
            db.insert("blind_labels", **key, met=blind_verdict(opinions), graders=dump([*words]))


TABLE = DerivedTable(
    """
    -- What people said in the audit, on any attempt. `met` is null where they are tied,
    -- or could not tell. `graders` is a JSON list of their names.
    CREATE TABLE blind_labels (
        session_id TEXT NOT NULL REFERENCES sessions,
        claim_id TEXT NOT NULL,
        met INTEGER,
        graders TEXT NOT NULL,
        PRIMARY KEY (session_id, claim_id)
    ) WITHOUT ROWID;
    """,
    one_by_one(_update_blind_labels),
)
