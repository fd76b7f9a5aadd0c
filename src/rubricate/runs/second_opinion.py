"""Decides which verdicts are worth a second opinion."""

from collections.abc import Iterable, Mapping, Sequence

from rubricate.core.opinions import How
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import considered, majority
from rubricate.grading.probability import Scored, is_unsure, predicts
from rubricate.grading.verdicts import Verdict
from rubricate.runs.judge_call import Judge


def is_in_doubt(verdict: Verdict, thresholds: Mapping[str, float]) -> bool:
    """Say if the judges differ, or all are near their thresholds, and nobody has settled it."""
    voters = [judge for judge in verdict.judges if judge.value is not None]
    if verdict.person is not None or verdict.checked is not None or not voters:
        return False
    if any(judge.how is How.ESCALATED for judge in voters):
        return False
    return verdict.split or all(
        judge.probability is not None
        and judge.author in thresholds
        and is_unsure(judge.probability, thresholds[judge.author])
        for judge in voters
    )


def scored_labels(labelled: Iterable[Graded], judge: Judge) -> list[Scored]:
    """Give a quick judge's probability for each criterion that people have decided."""
    scored = []
    for graded in labelled:
        for verdict in graded.verdicts():
            truth = majority(person.value for person in considered(verdict.people))
            probability = judge.probability_in(verdict.opinions)
            if truth is not None and probability is not None:
                scored.append(Scored(probability, truth))
    return scored


def useful_thresholds(labelled: Sequence[Graded], judges: Iterable[Judge]) -> dict[str, float]:
    """Give the thresholds by judge, leaving out the uninformative judges."""
    return {
        judge.name: judge.threshold
        for judge in judges
        if judge.is_quick and predicts(scored_labels(labelled, judge)) is not False
    }
