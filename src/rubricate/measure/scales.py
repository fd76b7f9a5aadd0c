"""A session's scales, calibrated: each judge against the people, and the corrected means."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from rubricate.core.readonly import readonly
from rubricate.core.suite import Scale
from rubricate.grading.labels import (
    Basis,
    Label,
    ScaleRecord,
    Vote,
    by_scale,
    first_pairs,
    scale_record,
)
from rubricate.grading.scales import RatedPair, ScaleAgreement, is_number, scale_agreement
from rubricate.measure import queries
from rubricate.measure.audit import Audit
from rubricate.measure.means import Mean, RatedPopulation
from rubricate.store.connection import Connection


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


def calibrated_scales(
    db: Connection, audit: Audit, labels: Sequence[Label]
) -> list[CalibratedScale]:
    groups, blind = by_scale(labels), audit.means(db)
    judges = {judge for own in groups.values() for label in own for judge in label.judges}
    tuned = {judge for judge in judges if queries.is_tuned(db, judge[1])}
    found = []
    for key, rated in audit.scales.items():
        own = groups.get(key, [])
        basis, means = _soundest_means(rated, blind[key], own)
        records = sorted(_judges(own, tuned), key=lambda item: -_kappa(item[1]))
        text, people = audit.texts[key], dict(_people(own))
        found.append(CalibratedScale(key, text, rated.scale, means, basis, dict(records), people))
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


def _judges(
    labels: Sequence[Label], tuned: Collection[tuple[str, str]]
) -> Iterator[tuple[str, ScaleRecord]]:
    judges = dict.fromkeys(judge for label in labels for judge in label.judges)
    names = [name for name, _ in judges]
    for name, version in judges:
        vote = Vote((name, version), held_out_only=(name, version) in tuned)
        shown = name if names.count(name) == 1 else f"{name} ({version[:6]})"
        yield shown, scale_record(labels, vote)


def _kappa(record: ScaleRecord) -> float:
    return record.figures.weighted_kappa.value if record.figures.weighted_kappa else -2


def _people(labels: Sequence[Label]) -> Iterator[tuple[tuple[str, str], ScaleAgreement]]:
    for (one, other), shared in first_pairs(labels).items():
        said = ((label.first[other], label.first[one]) for label in shared)
        pairs = [RatedPair(a, b) for a, b in said if is_number(a) and is_number(b)]
        yield (one, other), scale_agreement(pairs)
