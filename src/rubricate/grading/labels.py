"""Treats people's verdicts as evidence, and measures how judges and people agree with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import field, replace
from enum import StrEnum
from itertools import combinations
from typing import Any

from rubricate.core.claims import NA, Preference, Ruling
from rubricate.core.opinions import How, Source
from rubricate.core.readonly import readonly
from rubricate.core.suite import Scale
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import (
    blind_verdict,
    blind_votes,
    considered,
    first_given,
    first_labels,
    peoples_verdict,
    settlement,
)
from rubricate.grading.probability import is_held_out
from rubricate.grading.scales import (
    RatedPair,
    ScaleAgreement,
    closeness,
    is_number,
    scale_agreement,
)
from rubricate.grading.statistics import (
    FEWEST_LABELS,
    Agreement,
    Interval,
    Pair,
    agreement,
    paired,
)
from rubricate.grading.trust import Catch, catch_of
from rubricate.grading.verdicts import Verdict


class Basis(StrEnum):
    """The soundest comes first. Labels of different bases are never mixed in one figure."""

    AUDIT = "audit"
    IMPORTED = "imported"
    PICKED = "picked"


@readonly
class Label:
    result_id: str
    claim_id: str
    model: str
    test: str
    category: str | None
    criterion: str
    unwanted: bool
    basis: Basis
    truth: Ruling | None
    """It is None where people are tied."""
    weight: float
    origin: frozenset[str]
    """These are the opinions that it began as, so that a carried label counts once."""
    people: Mapping[str, Ruling]
    judges: Mapping[tuple[str, str], Ruling | None]
    """They are keyed by name and version. None means that a judge was asked and failed."""
    panel: Ruling | None
    first: Mapping[str, Ruling] = field(default_factory=dict)
    """This is what each grader said before hearing another."""
    settled: bool = False
    reason: str | None = None
    """This is why it was settled so."""
    voters: frozenset[tuple[str, str]] = frozenset()
    """These are the judges whose votes make `panel`."""
    probabilities: Mapping[tuple[str, str], float] = field(default_factory=dict)
    held_out: bool = False
    """No judge is tuned on its test."""
    criterion_id: str = ""
    scale: Scale | None = None
    """With a scale, each value is a rating."""

    @property
    def is_open(self) -> bool:
        """The graders disagree, and nobody has settled it."""
        return not self.settled and (self.truth is None or len(set(self.people.values())) > 1)

    def met(self, said: Ruling) -> bool:
        """Agreement is on whether there is a miss, so N/A counts with the good outcome."""
        return not self.unwanted if said is NA else said

    def closeness(self, said: Ruling | None) -> float:
        return closeness(said, self.truth, self.scale)

    def pair(self, said: Ruling, truth: Ruling) -> Pair:
        return Pair(self.met(said), self.met(truth), self.weight, self.unwanted)


def labels_of(
    graded: Graded, audit_weights: Mapping[str, float], *, votes: bool = False
) -> Iterator[Label]:
    """`audit_weights` holds, by claim id, how many criteria each audit label stands for.

    With `votes`, they are those on pairs. Each that was given blind stands for one.
    """
    for verdict in graded.votes() if votes else graded.audited():
        if (votes or verdict.id in audit_weights) and blind_votes(verdict.opinions):
            truth, weight = blind_verdict(verdict.opinions), audit_weights.get(verdict.id, 1)
            yield _label(graded, verdict, Basis.AUDIT, truth, weight)
        if people := considered(verdict.people):
            imported = any(first_given(person)[1] is How.IMPORTED for person in people)
            basis = Basis.IMPORTED if imported else Basis.PICKED
            yield _label(graded, verdict, basis, peoples_verdict(people), 1)


def as_judges_say(value: Any) -> Any:
    """To a judge, two bad answers are a tie."""
    return Preference.TIE if value is Preference.BOTH_BAD else value


def _label(graded: Graded, verdict: Verdict, basis: Basis, truth: Any, weight: float) -> Label:
    people, settled = considered(verdict.people), settlement(verdict.people)
    return Label(
        result_id=graded.result.id,
        claim_id=verdict.id,
        model=graded.result.model,
        test=graded.result.test.id,
        category=graded.result.test.category,
        criterion=verdict.criterion.text,
        unwanted=verdict.bad_outcome,
        basis=basis,
        truth=as_judges_say(truth),
        weight=weight,
        origin=frozenset(first_given(person)[0] for person in people),
        people={person.author: person.value for person in people if person.value is not None},
        judges={
            (o.author, o.version or ""): o.value
            # A failure never displaces a verdict, so the failures go in first.
            for o in sorted(verdict.opinions, key=lambda o: o.value is not None)
            if o.source is Source.JUDGE and o.how is not How.UNDO
        },
        panel=verdict.panel,
        first=first_labels(verdict.opinions),
        settled=settled is not None,
        reason=settled.reason if settled else None,
        voters=frozenset((judge.author, judge.version or "") for judge in verdict.judges),
        probabilities={
            (o.author, o.version or ""): o.probability
            for o in verdict.opinions
            if o.probability is not None
        },
        held_out=is_held_out(graded.result.test),
        criterion_id=verdict.criterion.id,
        scale=verdict.criterion.scale,
    )


@readonly
class Vote:
    """Reads one judge's verdict from a label. With no judge, it reads the panel's."""

    judge: tuple[str, str] | None = None
    held_out_only: bool = False

    def __call__(self, label: Label) -> Ruling | None:
        if not self.was_asked(label):
            return None
        return label.judges[self.judge] if self.judge else label.panel

    def was_asked(self, label: Label) -> bool:
        asked = self.judge in label.judges if self.judge else bool(label.voters)
        return asked and (label.held_out or not self.held_out_only)


@readonly
class AgreementRecord:
    basis: Basis
    figures: Agreement
    by_category: dict[str, Agreement]
    caught: Catch
    tied: int = 0
    """These are labels that are left out because the graders are tied on them."""
    graders: frozenset[str] = frozenset()
    """These are the people whose labels these are."""


def soundest(labels: Sequence[Label]) -> list[Label]:
    """Keep the labels of the soundest basis with enough for a figure, or else of the commonest."""
    counts = Counter(label.basis for label in labels if label.truth is not None)
    enough = (basis for basis in Basis if counts[basis] >= FEWEST_LABELS)
    chosen = next(enough, max(Basis, key=counts.__getitem__))
    return [label for label in labels if label.basis is chosen]


def record(labels: Iterable[Label], vote: Vote) -> AgreementRecord:
    asked = [label for label in labels if vote.was_asked(label) and not label.scale]
    chosen = soundest([label for label in asked if vote(label) is not None])
    everything, by_category = [], defaultdict(list)
    for label in chosen:
        if label.truth is not None and (said := vote(label)) is not None:
            pair = label.pair(said, label.truth)
            everything.append(pair)
            by_category[label.category].append(pair)
    return AgreementRecord(
        chosen[0].basis if chosen else Basis.PICKED,
        agreement(everything),
        {name: agreement(pairs) for name, pairs in by_category.items() if name},
        _caught(asked, vote),
        sum(label.truth is None for label in chosen),
        frozenset(name for label in chosen for name in label.people),
    )


@readonly
class ScaleRecord:
    basis: Basis
    figures: ScaleAgreement


def scale_record(labels: Iterable[Label], vote: Vote) -> ScaleRecord:
    """Measure a judge on the labels of one scale. An N/A on either side is left out."""
    chosen = soundest([each for each in labels if is_number(vote(each))])
    pairs = [
        RatedPair(said, label.truth, label.weight)
        for label in chosen
        if is_number(said := vote(label)) and is_number(label.truth)
    ]
    return ScaleRecord(chosen[0].basis if chosen else Basis.PICKED, scale_agreement(pairs))


def by_scale(labels: Iterable[Label]) -> dict[str, list[Label]]:
    """Group the labels that are ratings by their criterion's id."""
    groups = defaultdict(list)
    for label in labels:
        if label.scale:
            groups[label.criterion_id].append(label)
    return groups


def _caught(asked: Sequence[Label], vote: Vote) -> Catch:
    """A criterion on which the judge failed, or the panel is tied, is not caught."""
    fair = soundest([label for label in asked if label.basis is not Basis.PICKED])
    pairs = []
    for label in fair:
        if (truth := label.truth) is not None:
            said = vote(label)
            pairs.append(label.pair(not label.met(truth) if said is None else said, truth))
    if asked and not fair:
        picked = "the labels were picked with the verdict in view, and not drawn by an audit"
        return replace(catch_of(pairs), reason=picked)
    return catch_of(pairs)


def counted_once(labels: Iterable[Label]) -> list[Label]:
    """Drop the later copies of labels that were carried from one session to another."""
    seen: set[tuple[Basis, frozenset[str]]] = set()
    kept = []
    for label in labels:
        if label.basis is Basis.AUDIT or (label.basis, label.origin) not in seen:
            seen.add((label.basis, label.origin))
            kept.append(label)
    return kept


def first_pairs(labels: Iterable[Label]) -> dict[tuple[str, str], list[Label]]:
    """Give each two graders with the labels that both gave, most first."""
    shared = defaultdict(list)
    for label in labels:
        if label.basis is not Basis.AUDIT:  # an audit label is listed under another basis too
            for names in combinations(sorted(label.first), 2):
                shared[names].append(label)
    return dict(sorted(shared.items(), key=lambda item: -len(item[1])))


def between_people(labels: Iterable[Label]) -> dict[tuple[str, str], Agreement]:
    """Compare their first verdicts. The first of the two graders stands as the truth."""
    return {
        (one, other): agreement([Pair(e.met(e.first[other]), e.met(e.first[one])) for e in shared])
        for (one, other), shared in first_pairs(e for e in labels if not e.scale).items()
    }


def shared_labels(labels: Iterable[Label], new: Vote, old: Vote) -> list[Label]:
    """Give the labels that two judges are compared on."""
    return soundest([each for each in labels if None not in (each.truth, new(each), old(each))])


def gain(labels: Sequence[Label], new: Vote, old: Vote) -> Interval | None:
    """Say how much more accurate one judge is, paired over answers, whose criteria move together.

    Where only one of them failed, the interval allows that it would have been wrong. Otherwise a
    judge could look better by failing on whatever is hard.
    """
    shared = shared_labels(labels, new, old)
    if len(shared) < FEWEST_LABELS or (found := _gain_on(shared, new, old)) is None:
        return None

    def with_failures_of(failing: Vote, other: Vote) -> Interval:
        failed = (
            each
            for each in labels
            if each.basis is shared[0].basis and None not in (each.truth, other(each))
            if failing.was_asked(each) and failing(each) is None
        )
        return _gain_on([*shared, *failed], new, old) or found

    low, high = with_failures_of(new, old).low, with_failures_of(old, new).high
    return Interval(found.value, min(found.low, low), max(found.high, high))


def _gain_on(labels: Iterable[Label], new: Vote, old: Vote) -> Interval | None:
    by_answer = defaultdict(list)
    for label in labels:
        by_answer[label.result_id].append(label)
    weights = [sum(label.weight for label in group) for group in by_answer.values()]
    differences = [
        sum(each.weight * (each.closeness(new(each)) - each.closeness(old(each))) for each in group)
        / weight
        for group, weight in zip(by_answer.values(), weights, strict=True)
    ]
    return paired(differences, weights)
