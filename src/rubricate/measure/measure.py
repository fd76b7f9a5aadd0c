"""Gathers a session's labels, and works out its calibration."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from rubricate.core.readonly import readonly
from rubricate.core.replies import Usage
from rubricate.core.sessions import SessionInfo, Tally
from rubricate.core.suite import Scale
from rubricate.grading.labels import (
    AgreementRecord,
    Basis,
    Label,
    ScaleRecord,
    Vote,
    between_people,
    by_scale,
    counted_once,
    first_pairs,
    gain,
    labels_of,
    record,
    scale_record,
)
from rubricate.grading.opinions import LEARNED
from rubricate.grading.probability import Scored, predicts
from rubricate.grading.scales import RatedPair, ScaleAgreement, is_number, scale_agreement
from rubricate.grading.statistics import Agreement, EngineRecord, Interval
from rubricate.measure import queries
from rubricate.measure.audit import Audit
from rubricate.measure.means import Mean, RatedPopulation
from rubricate.measure.population import PassRate, WrongVerdicts
from rubricate.render.names import model_labels
from rubricate.store import results, sessions, tallies
from rubricate.store.connection import Connection


@readonly
class JudgeRecord:
    name: str
    version: str
    here: AgreementRecord
    everywhere: AgreementRecord | None
    """Pooled over sessions, where others add to it."""
    seconds: float | None
    """For one call, as is `cost`."""
    cost: float | None
    gain: Interval | None
    """For a judge that learned: its accuracy less that of the judge it came from."""
    tuned: bool
    """It was fitted to labels, so its figures are from those that tuning never sees."""
    has_probability: bool
    probability_predicts: bool | None
    """None with too few labels to tell."""


@readonly
class CalibratedScale:
    id: str
    text: str
    scale: Scale
    means: dict[str | None, Mean]
    """By model, and under None for all of them."""
    basis: Basis
    """The kind of label that the means come from."""
    judges: dict[str, ScaleRecord]
    """By name, best first."""
    people: dict[tuple[str, str], ScaleAgreement]


@readonly
class Calibration:
    session: SessionInfo
    tallies: dict[str, Tally]
    judges: list[JudgeRecord]
    """Best first."""
    panel: AgreementRecord
    voters: frozenset[tuple[str, str]]
    """The judges whose votes make `panel`, by name and version. Others were tried or replaced."""
    wrong: WrongVerdicts
    people: dict[tuple[str, str], Agreement]
    pass_rates: dict[str | None, PassRate]
    criteria: int
    """How many criteria the pass rates pool."""
    disagreements: list[Label]
    """Where people differ with the panel, or with each other."""
    people_on_votes: dict[tuple[str, str], Agreement]
    scales: list[CalibratedScale]
    engines: Sequence[EngineRecord]
    reader: str | None
    """The grader whom the report addresses. Without one, every label is taken for theirs."""

    @property
    def names(self) -> dict[str, str]:
        """Give the name to show for each model."""
        return model_labels(self.tallies, self.session.settings.hide_models)

    @property
    def has_verdicts(self) -> bool:
        """Say whether there is a yes or no to measure, or else nothing at all yet."""
        return self.session.has_criteria and (any(self.pass_rates[None].machine) or not self.scales)


def calibrate(
    db: Connection,
    session: SessionInfo,
    engines: Sequence[EngineRecord] = (),
    reader: str | None = None,
) -> Calibration:
    audit = Audit(db, session)
    labels = _labels(db, session, audit)
    judges = sorted(_judges(db, session, labels), key=_rank)
    voted = (results.get(db, result_id) for result_id in results.voted(db, session.id, people=2))
    votes = [label for graded in voted for label in labels_of(graded, {}, votes=True)]
    return Calibration(
        session=session,
        tallies=tallies.by_model(db, session.id),
        judges=judges,
        panel=_panel(db, labels),
        voters=frozenset(voter for label in labels for voter in label.voters),
        wrong=audit.wrong_verdicts(db),
        people=between_people(labels),
        pass_rates=audit.pass_rates(db),
        criteria=len(queries.criterion_texts(db, session.id)),
        disagreements=_disagreements([*labels, *(v for v in votes if v.is_open or v.settled)]),
        people_on_votes=between_people(votes),
        scales=_scales(db, audit, labels),
        engines=engines,
        reader=reader,
    )


def panel_record(db: Connection, session: SessionInfo) -> AgreementRecord:
    return _panel(db, _labels(db, session, Audit(db, session)))


def _panel(db: Connection, labels: list[Label]) -> AgreementRecord:
    """A judge that was fitted to labels is measured only on those that tuning never sees."""
    tuned = queries.tuned_versions(db)
    fair = (each for each in labels if each.held_out or tuned.isdisjoint(v for _, v in each.voters))
    return record(fair, Vote())


def _labels(db: Connection, session: SessionInfo, audit: Audit) -> list[Label]:
    weights = audit.weights(db)
    labelled = (results.get(db, result_id) for result_id in results.labelled(db, session.id))
    return [label for graded in labelled for label in labels_of(graded, weights)]


def _disagreements(labels: list[Label]) -> list[Label]:
    """List each disputed claim once, with those that wait to be settled first."""
    found: dict[str, Label] = {}
    for label in labels:
        if label.basis is Basis.AUDIT:
            disputed = label.truth is None
        else:
            people = [label.truth] if label.settled else label.people.values()
            said = {*people, label.panel} - {None}
            disputed = len(said) > 1 and not (label.scale and _are_close(said))
        if disputed or label.reason:
            found.setdefault(label.claim_id, label)
    return sorted(found.values(), key=lambda label: label.truth is not None)


def _are_close(ratings: Collection[object]) -> bool:
    """People seldom give the very same rating, so one point is no disagreement."""
    numbers = [rating for rating in ratings if is_number(rating)]
    return len(numbers) == len(ratings) and max(numbers) - min(numbers) <= 1


def _rank(judge: JudgeRecord) -> tuple[float, ...]:
    kappa, accuracy = judge.here.figures.kappa, judge.here.figures.accuracy
    agreement = -kappa.value if kappa else 2, -accuracy.value if accuracy else 1
    return *agreement, judge.seconds or 0, judge.cost or 0


def _judges(db: Connection, session: SessionInfo, labels: list[Label]) -> list[JudgeRecord]:
    usages: dict[str, list[Usage]] = defaultdict(list)
    here = {label.result_id for label in labels}
    for result_id in here:
        for call in results.calls(db, result_id):
            usages[call.version].append(call.usage)
    by_session = {session.id: labels}

    def labels_in(session_id: str) -> list[Label]:
        if session_id not in by_session:
            other = sessions.find(db, session_id)
            by_session[session_id] = _labels(db, other, Audit(db, other))
        return by_session[session_id]

    versions, tuned = queries.judge_versions(db, session.id), queries.tuned_versions(db)
    records = []
    for name, version in versions:
        vote = Vote((name, version), held_out_only=version in tuned)
        names = [(name, version), *queries.names_of_judge(db, version)]
        ruled = [
            replace(label, judges={(name, version): label.judges[called]})
            for called in names
            for session_id in queries.labelled_sessions(db, called[1])
            if called == (name, version) or session_id != session.id
            for label in labels_in(session_id)
            if called in label.judges
        ]
        is_pooled = any(label.result_id not in here for label in ruled)
        everywhere = record(counted_once(ruled), vote) if is_pooled else None
        before = [each for each in versions if each[0] + LEARNED == name]
        seconds = [usage.seconds for usage in usages[version] if usage.seconds is not None]
        costs = [usage.cost for usage in usages[version] if usage.cost is not None]
        scored = [
            Scored(label.probabilities[name, version], label.met(label.truth))
            for label in labels
            if (name, version) in label.probabilities
            and label.truth is not None
            and label.basis is not Basis.AUDIT  # an audit label is listed under another basis too
        ]
        records.append(
            JudgeRecord(
                name,
                version,
                record(labels, vote),
                everywhere,
                fmean(seconds) if seconds else None,
                fmean(costs) if costs else None,
                gain(labels, vote, Vote(before[-1])) if before else None,
                version in tuned,
                bool(scored),
                predicts(scored),
            )
        )
    return records


def _scales(db: Connection, audit: Audit, labels: Sequence[Label]) -> list[CalibratedScale]:
    groups, blind, tuned = by_scale(labels), audit.means(db), queries.tuned_versions(db)
    found = []
    for key, rated in audit.scales.items():
        own, text = groups.get(key, []), audit.texts[key]
        basis, means = _soundest_means(rated, blind[key], own)
        judges, people = _judges_on_scale(own, tuned), _people_on_scale(own)
        found.append(CalibratedScale(key, text, rated.scale, means, basis, judges, people))
    return found


def _soundest_means(
    rated: RatedPopulation, blind: dict[str | None, Mean], labels: Sequence[Label]
) -> tuple[Basis, dict[str | None, Mean]]:
    """Picked labels are no sample, so they give a mean only once every answer has one."""
    imported = {each.claim_id: each.truth for each in labels if each.basis is Basis.IMPORTED}
    every = {each.claim_id: each.truth for each in labels if each.basis is not Basis.AUDIT}
    options = {Basis.AUDIT: blind, Basis.IMPORTED: rated.means(imported)}
    if len(every) == len(rated.members):
        options[Basis.PICKED] = rated.means(every)

    def doubt(option: tuple[Basis, Mapping[str | None, Mean]]) -> int:
        corrected = option[1][None].corrected
        return 2 if corrected is None else int(corrected.width > 0)

    return min(options.items(), key=doubt)


def _judges_on_scale(labels: Sequence[Label], tuned: Collection[str]) -> dict[str, ScaleRecord]:
    judges = dict.fromkeys(judge for label in labels for judge in label.judges)
    names, records = [name for name, _ in judges], {}
    for name, version in judges:
        shown = name if names.count(name) == 1 else f"{name} ({version[:6]})"
        records[shown] = scale_record(labels, Vote((name, version), held_out_only=version in tuned))

    def rank(item: tuple[str, ScaleRecord]) -> float:
        return -kappa.value if (kappa := item[1].figures.weighted_kappa) else 2

    return dict(sorted(records.items(), key=rank))


def _people_on_scale(labels: Sequence[Label]) -> dict[tuple[str, str], ScaleAgreement]:
    found = {}
    for (one, other), shared in first_pairs(labels).items():
        said = ((label.first[other], label.first[one]) for label in shared)
        pairs = [RatedPair(a, b) for a, b in said if is_number(a) and is_number(b)]
        found[one, other] = scale_agreement(pairs)
    return found
