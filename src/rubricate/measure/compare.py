"""Gathers sessions' scores, verdicts and audit labels into a comparison."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.records import Result
from rubricate.core.sessions import ScoreRange, SessionInfo
from rubricate.measure import queries
from rubricate.measure.audit import Audit
from rubricate.measure.comparison import ComparedModel, ComparedRuns, ComparedTest, Comparison
from rubricate.measure.pairing import PlacedTest, line_up, on_shared_criteria
from rubricate.measure.population import Member
from rubricate.render.names import model_labels
from rubricate.runs.identities import model_identities
from rubricate.store import results, sessions, tallies
from rubricate.store.connection import Connection


def compare(db: Connection, chosen: Sequence[SessionInfo]) -> Comparison:
    columns = [column for session in chosen for column in _columns(db, session, chosen)]
    labels: dict[str, bool | None] = {}
    wordings: dict[str, str] = {}
    tests: list[list[PlacedTest]] = []
    cells: list[dict[int, ComparedRuns]] = []
    for session in chosen:
        audit = Audit(db, session)
        labels |= audit.population.fair(audit.labels(db))
        wordings |= queries.criterion_texts(db, session.id)
        placed = {
            position: PlacedTest(session.id, position, test)
            for position, test in queries.tests(db, session.id)
        }
        criteria = defaultdict(list)
        for member in audit.population.members.values():
            criteria[member.result_id].append(member)
        for column in (column for column in columns if column.session_id == session.id):
            cells.append(_runs(db, session, column.model, placed, criteria))
            tests.append([placed[position] for position in cells[-1]])
    rows = [_row(db, row, cells) for row in line_up(tests)]
    return Comparison(columns, rows, labels, wordings)


def _columns(
    db: Connection, session: SessionInfo, chosen: Sequence[SessionInfo]
) -> list[ComparedModel]:
    if not session.has_criteria:
        raise UserError(f"{short(session.id)} is a {session.kind} session, with no 0–5 scores.")
    by_model = tallies.by_model(db, session.id)
    labels = model_labels(by_model, session.settings.hide_models)
    identities = model_identities(db, session)
    prefix = f"{short(session.id)} " if len(chosen) > 1 else ""
    return [
        ComparedModel(
            prefix + labels[model],
            session.id,
            model,
            tally,
            tallies.by_group(db, session.id, model, "category"),
            identities.get(model),
        )
        for model, tally in by_model.items()
    ]


def _runs(
    db: Connection,
    session: SessionInfo,
    model: str,
    placed: Mapping[int, PlacedTest],
    criteria: Mapping[str, list[Member]],
) -> dict[int, ComparedRuns]:
    """One model's, by the test's position."""
    candidate = sessions.candidate(db, session.id, model)
    cells: dict[int, ComparedRuns] = defaultdict(ComparedRuns)
    for position, result_id, score, possible in queries.scores(db, session.id, model):
        runs = cells[position]
        _add_score(runs, score, possible)
        runs.result_ids.append(result_id)
        runs.criteria += criteria.get(result_id, ())
        if not session.settings.hide_models:  # a prompt would give its model away
            test = placed[position].test.asked_with(candidate.rival)
            runs.system = Result(
                id=result_id,
                session_id=session.id,
                position=position,
                test=test,
                candidate=candidate,
            ).system
    return cells


def _add_score(runs: ComparedRuns, score: float | None, possible: ScoreRange | None) -> None:
    if score is not None:
        runs.scores.append(score)
        runs.ranges.append(ScoreRange(score, score))
    elif possible:
        runs.ranges.append(possible)


def _row(
    db: Connection, row: Mapping[int, PlacedTest], columns: Sequence[Mapping[int, ComparedRuns]]
) -> ComparedTest:
    cells = [
        runs[row[index].position] if index in row else ComparedRuns()
        for index, runs in enumerate(columns)
    ]
    first, *others = row.values()
    alike = all(other is first for other in others) or (
        len({(test.asks, test.criteria) for test in row.values()}) == 1
        and len({frozenset(m.criterion_id for m in cells[i].criteria) for i in row}) == 1
    )
    unshared = 0 if alike else _keep_shared(db, cells)
    return ComparedTest(first.test.id, first.test.title, first.test.category, cells, unshared)


def _keep_shared(db: Connection, cells: Sequence[ComparedRuns]) -> int:
    """Score the runs again on the criteria that all have. Gives how many others there were."""
    whole = [results.get(db, result_id) for runs in cells for result_id in runs.result_ids]
    narrowed, unshared = on_shared_criteria(whole)
    by_id = {graded.result.id: graded for graded in narrowed}
    for runs in cells:
        own = [by_id[result_id] for result_id in runs.result_ids]
        kept = {verdict.id for graded in own for verdict in graded.verdicts()}
        runs.criteria = [member for member in runs.criteria if member.claim_id in kept]
        runs.scores, runs.ranges = [], []
        for graded in own:
            _add_score(runs, graded.score, graded.possible_scores())
    return unshared
