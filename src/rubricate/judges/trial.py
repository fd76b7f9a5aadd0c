"""How a judge did on the labelled answers, beside the judge that it was made from."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import partial

from rubricate.core.opinions import Opinion
from rubricate.core.readonly import readonly
from rubricate.grading.graded import Graded
from rubricate.grading.labels import (
    AgreementRecord,
    Basis,
    ScaleRecord,
    Vote,
    as_judges_say,
    by_scale,
    gain,
    labels_of,
    record,
    scale_record,
    shared_labels,
    soundest,
)
from rubricate.grading.opinions import considered
from rubricate.grading.probability import is_held_out, predicts
from rubricate.grading.scales import closeness
from rubricate.grading.statistics import Interval
from rubricate.grading.verdicts import Verdict
from rubricate.runs.judge_call import Judge
from rubricate.runs.second_opinion import scored_labels


class Shift(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    WRONG = "wrong"
    """With no change, or with nothing to compare."""


@readonly
class Flip:
    """A labelled verdict that changed, or that the judge gets wrong."""

    shift: Shift
    graded: Graded
    verdict: Verdict
    before: Opinion[bool] | None
    after: Opinion[bool]


@readonly
class ScaleTrial:
    text: str
    record: ScaleRecord
    base_record: ScaleRecord | None


@readonly
class Trial:
    judge: Judge
    base: Judge | None
    record: AgreementRecord
    """On the held-out labels if the judge was tuned, and otherwise on them all."""
    base_record: AgreementRecord | None
    scales: list[ScaleTrial]
    basis: Basis
    gain: Interval | None
    """Over the base, on the held-out labels: in accuracy, or closeness on a scale."""
    flips: list[Flip]
    """Only on the tuning half: to show the others would be to tune on them."""
    held_out_shifts: list[Shift]
    labels: int
    not_run: int
    """Labels on which the judge or its base has no verdict yet."""
    probability_predicts: bool | None
    is_tuned: bool


def tuning_half(labelled: Sequence[Graded]) -> list[Graded]:
    return [graded for graded in labelled if not is_held_out(graded.result.test)]


def trial_of(
    judge: Judge, base: Judge | None, labelled: Sequence[Graded], weights: Mapping[str, float]
) -> Trial:
    """`weights` holds, by claim id, how many criteria each audit label stands for."""
    held_out = [graded for graded in labelled if is_held_out(graded.result.test)]
    is_tuned = bool(judge.version.settings.get("tuned"))
    measured = held_out if base or is_tuned else labelled
    labels = [label for each in measured for label in labels_of(each, weights, votes=judge.votes)]
    vote = Vote((judge.name, judge.version.id))
    base_vote = Vote((base.name, base.version.id)) if base else None
    heard = [label for label in labels if vote(label) is not None]
    shared = shared_labels(labels, vote, base_vote) if base_vote else []
    decided = [verdict for graded in labelled for verdict in _decided(judge, graded)]
    flips = _flips(judge, base, tuning_half(labelled))
    compared = [judge, base] if base else [judge]
    return Trial(
        judge=judge,
        base=base,
        record=record(labels, vote),
        base_record=record(labels, base_vote) if base_vote else None,
        scales=[
            ScaleTrial(
                own[0].criterion,
                scale_record(own, vote),
                scale_record(own, base_vote) if base_vote else None,
            )
            for own in by_scale(heard).values()
        ],
        basis=next((label.basis for label in shared or soundest(heard)), Basis.PICKED),
        gain=gain(labels, vote, base_vote) if base_vote else None,
        flips=sorted(flips, key=lambda flip: list(Shift).index(flip.shift)),
        held_out_shifts=[flip.shift for flip in _flips(judge, base, held_out)],
        labels=len(decided),
        not_run=sum(any(_opinion_of(each, v) is None for each in compared) for v in decided),
        probability_predicts=predicts(scored_labels(labelled, judge)),
        is_tuned=is_tuned,
    )


def _decided(judge: Judge, graded: Graded) -> list[Verdict]:
    asked = (
        graded.audited() if judge.scores else graded.votes() if judge.votes else graded.verdicts()
    )
    return [v for v in asked if v.person is not None and considered(v.people)]


def _opinion_of(judge: Judge, verdict: Verdict) -> Opinion[bool] | None:
    given = (o for o in reversed(verdict.opinions) if o.version == judge.version.id)
    return next((opinion for opinion in given if opinion.value is not None), None)


def _flips(judge: Judge, base: Judge | None, labelled: Sequence[Graded]) -> Iterator[Flip]:
    for graded in labelled:
        for verdict in _decided(judge, graded):
            if (after := _opinion_of(judge, verdict)) is None:
                continue
            before = _opinion_of(base, verdict) if base else None
            truth = as_judges_say(verdict.person)
            near = partial(closeness, truth=truth, scale=verdict.criterion.scale)
            if before and (change := near(after.value) - near(before.value)):
                shift = Shift.BETTER if change > 0 else Shift.WORSE
                yield Flip(shift, graded, verdict, before, after)
            elif after.value != truth:
                yield Flip(Shift.WRONG, graded, verdict, before, after)
