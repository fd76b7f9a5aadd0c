"""Gathers sessions' scores, verdicts and audit labels into a comparison."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from rubricate.core.claims import CriterionClaim, Ruling
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.records import Amendment, Result
from rubricate.core.sessions import ScoreRange, SessionInfo
from rubricate.core.suite import Criterion, Test
from rubricate.grading.graded import Graded, grade
from rubricate.grading.opinions import considered
from rubricate.grading.verdicts import Verdict
from rubricate.measure import queries
from rubricate.measure.audit import Audit
from rubricate.measure.comparison import ComparedModel, ComparedRuns, ComparedTest, Comparison
from rubricate.measure.population import Member
from rubricate.render.names import model_labels
from rubricate.runs.identities import model_identities
from rubricate.store import results, sessions, tallies
from rubricate.store.connection import Connection


def compare(db: Connection, chosen: Sequence[SessionInfo]) -> Comparison:
    columns: list[ComparedModel] = []
    labels: dict[str, Ruling | None] = {}
    wordings: dict[str, str] = {}
    suites = [dict(queries.tests(db, session.id)) for session in chosen]
    cells: list[tuple[int, dict[int, ComparedRuns]]] = []
    versions: list[dict[str, str]] = []
    for index, (session, tests) in enumerate(zip(chosen, suites, strict=True)):
        audit = Audit(db, session)
        labels |= audit.population.fair(audit.labels(db))
        wordings |= queries.criterion_texts(db, session.id)
        criteria = defaultdict(list)
        for member in audit.population.members.values():
            criteria[member.result_id].append(member)
        for column in _columns(db, session, f"{short(session.id)} " if len(chosen) > 1 else ""):
            columns.append(column)
            cells.append((index, _runs(db, session, column.model, tests, criteria)))
            versions.append(queries.criterion_versions(db, session.id))
    rows = []
    for places in _line_up(suites):
        row = [runs[places[index]] if index in places else ComparedRuns() for index, runs in cells]
        paired = [suites[index][place] for index, place in places.items()]
        rows.append(_row(db, paired, row, versions))
    return Comparison(columns, rows, labels, wordings)


def _line_up(suites: Sequence[Mapping[int, Test]]) -> list[dict[int, int]]:
    """Group the tests that ask the same. Each group maps a suite's index to its test's position."""
    groups: list[tuple[Test, dict[int, int]]] = []
    for index, suite in enumerate(suites):
        unpaired = dict(suite)
        # A suite may ask one thing in several ways, so the tests that are unchanged pair first.
        for key in (_whole, attrgetter("prompt_hash")):
            free: dict[Hashable, deque[dict[int, int]]] = defaultdict(deque)
            for test, places in groups:
                if index not in places:
                    free[key(test)].append(places)
            for position, test in list(unpaired.items()) if free else ():
                if waiting := free[key(test)]:
                    waiting.popleft()[index] = position
                    del unpaired[position]
        groups += [(test, {index: position}) for position, test in unpaired.items()]
    return [places for _, places in groups]


def _whole(test: Test) -> Hashable:
    return test.prompt_hash, test.system, _criteria(test)


def _criteria(test: Test) -> Hashable:
    return tuple(tuple((c.version, _scored_as(c)) for c in turn.criteria) for turn in test.turns)


def _scored_as(criterion: Criterion) -> Hashable:
    """A criterion that weighs differently moves the score by itself, so it is another criterion."""
    return criterion.weight, criterion.critical, criterion.optional, criterion.constraint


def _columns(db: Connection, session: SessionInfo, prefix: str) -> list[ComparedModel]:
    if not session.has_criteria:
        raise UserError(f"{short(session.id)} is a {session.kind} session, with no 0–5 scores.")
    by_model = tallies.by_model(db, session.id)
    labels = model_labels(by_model, session.settings.hide_models)
    identities = model_identities(db, session)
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
    tests: Mapping[int, Test],
    criteria: Mapping[str, list[Member]],
) -> dict[int, ComparedRuns]:
    """Gather one model's runs, by the test's position."""
    candidate = sessions.candidate(db, session.id, model)
    cells: dict[int, ComparedRuns] = defaultdict(ComparedRuns)
    for position, result_id, score, possible in queries.scores(db, session.id, model):
        runs = cells[position]
        _add_score(runs, score, possible)
        runs.result_ids.append(result_id)
        runs.criteria += criteria.get(result_id, ())
        if not session.settings.hide_models:  # a prompt would give its model away
            test = tests[position].asked_with(candidate.rival)
            runs.system = Result(
                id=result_id,
                session_id=session.id,
                position=position,
                test=test,
                candidate=candidate,
            ).system
    # A run with a criterion that rests on a judge is already known to, so it need not be read.
    sure = {
        result_id: runs
        for runs in cells.values()
        if not any(m.is_unreviewed and not (m.stratum and m.stratum.checked) for m in runs.criteria)
        for result_id in runs.result_ids
    }
    for result_id in queries.ruled_on_whole(db, [*sure]):
        sure[result_id].rulings += _unreviewed_rulings(results.get(db, result_id))
    return cells


def _unreviewed_rulings(graded: Graded) -> int:
    """Count the judges' rulings on whole answers that move the score, and that nobody checked."""
    if graded.own is not None:
        return 0
    moving = (verdict for turn in graded.turns for verdict in graded.overall_that_matter(turn))
    return sum(verdict.value is not None and not considered(verdict.people) for verdict in moving)


def _add_score(runs: ComparedRuns, score: float | None, possible: ScoreRange | None) -> None:
    if score is not None:
        runs.scores.append(score)
        runs.ranges.append(ScoreRange(score, score))
    elif possible:
        runs.ranges.append(possible)


def _row(
    db: Connection,
    tests: Sequence[Test],
    cells: Sequence[ComparedRuns],
    versions: Sequence[Mapping[str, str]],
) -> ComparedTest:
    """An id says what a criterion asks only within one session, so each cell has its `versions`."""
    live = {
        frozenset((m.criterion_id, version_of.get(m.criterion_id)) for m in runs.criteria)
        for runs, version_of in zip(cells, versions, strict=True)
        if runs.result_ids
    }
    alike = len(tests) == 1 or len(live) == len({*map(_criteria, tests)}) == 1
    unshared = 0 if alike or not live else _keep_shared(db, cells)
    return ComparedTest(tests[0].id, tests[0].title, tests[0].category, cells, unshared)


def _keep_shared(db: Connection, cells: Sequence[ComparedRuns]) -> int:
    """Score the runs again on the criteria that all have, and count the other criteria."""
    whole = {each: results.get(db, each) for runs in cells for each in runs.result_ids}
    keys = [{key for key, _ in _live_criteria(graded)} for graded in whole.values()]
    shared = set.intersection(*keys)
    # "Is kind" and "Is kind." are one criterion, and go by the id that the first session gave it.
    ids: dict[Hashable, str] = {}
    for runs in cells:
        own = [_narrowed(whole[result_id], shared) for result_id in runs.result_ids]
        live = (each for graded in own for each in _live_criteria(graded))
        kept = {v.id: ids.setdefault(key, v.criterion.id) for key, v in live if v.answer.usable}
        runs.criteria = [
            m._replace(criterion_id=kept[m.claim_id]) for m in runs.criteria if m.claim_id in kept
        ]
        runs.scores, runs.ranges = [], []
        for graded in own:
            _add_score(runs, graded.score, graded.possible_scores())
    return len(set.union(*keys) - shared)


def _live_criteria(graded: Graded) -> list[tuple[Hashable, Verdict]]:
    verdicts = (verdict for turn in graded.turns for verdict in turn.live)
    return [((v.answer.turn, v.asks, _scored_as(v.criterion)), v) for v in verdicts]


def _narrowed(graded: Graded, shared: set[Hashable]) -> Graded:
    voided = [
        Amendment(turn=v.answer.turn, criterion=v.claim.criterion, void=True, author="")
        for key, v in _live_criteria(graded)
        if key not in shared and isinstance(v.claim, CriterionClaim)
    ]
    result = graded.result
    return grade(replace(result, amendments=(*result.amendments, *voided))) if voided else graded
