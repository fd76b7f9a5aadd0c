"""Puts an experiment into words: what it will take, how each test stands, and what to do next."""

from collections.abc import Iterator

from rubricate.core.findings import Outcome
from rubricate.core.ids import short
from rubricate.core.records import Status
from rubricate.core.text import counted
from rubricate.fixes.experiment import ATTEMPT, FAILURE, Before, Case, Experiment, Run, count
from rubricate.fixes.plan import Plan
from rubricate.fixes.proof import State
from rubricate.grading.exact_test import Count
from rubricate.grading.statistics import wilson
from rubricate.grading.verdicts import Verdict
from rubricate.render.names import brief

_SOURCES = {
    Before.RUN_AGAIN: "the old setup, run again",
    Before.EARLIER_VERIFY: "from an earlier verify",
    Before.SESSION: "from the session's own run",
}


def states(plan: Plan) -> Iterator[tuple[Case, str, State]]:
    """Give each case and criterion that there is something to say about."""
    experiment = plan.experiment
    is_gone, is_proved = experiment.is_gone(), experiment.outcome is Outcome.PROVED
    for case in plan.replays:
        was_failing = case in experiment.failing
        for key in sorted(case.not_passed() | ({FAILURE} if was_failing else set())):
            missed, is_target = count(case.new, key).failed, was_failing and key == FAILURE
            if (case, key) in experiment.broken:
                yield case, key, State.NEWLY_BROKEN
            elif (case, key) in experiment.unsettled or (case.against(key).failed and not missed):
                yield case, key, State.FLAKY if is_proved and not is_target else State.UNDECIDED
            elif is_target and missed and not is_proved:
                yield case, key, State.STILL_FAILING
            elif is_target and is_gone and case.new:
                yield case, key, State.FIXED
            elif key == ATTEMPT and experiment.does_nothing:
                yield case, key, State.UNDECIDED
            elif missed and key not in case.recorded.missed and not experiment.broken:
                yield case, key, State.FLAKY


def why(verdict: Verdict | None, run: Run, key: str) -> str:
    """Say why one run did not pass one criterion. With no judge, an attempt has no verdict."""
    if verdict is None or (key == ATTEMPT and key in run.missed and not verdict.missed):
        return "It is a bare refusal, an error or a fragment."
    answer = verdict.answer
    if answer.status is not Status.COMPLETE and key in run.undecided:
        return answer.error or "The answer was cut off. Raise max_tokens, or have it say less."
    if key in run.undecided:
        errors = (judge.error for judge in verdict.judges if judge.error)
        absent = "No check decides it, and no judge. `rubricate resume -j` adds one."
        return next(errors, "The judges are tied." if verdict.judges else absent)
    if not verdict.missed:
        return "This same answer was at fault before, so it can't count as fixed."
    said = (*verdict.people, *([verdict.check] if verdict.check else []), *verdict.judges)
    given = (f"{brief(o.author)}: {o.reason}" for o in said if o.value is verdict.met and o.reason)
    return next(given, "No reason was given.")


def rates(plan: Plan) -> Iterator[str]:
    experiment = plan.experiment
    if source := _SOURCES.get(experiment.source):
        earlier = "".join(f" {short(each)}" for each in plan.earlier)
        yield f"Before: {_rate(experiment.before)}, {source}{earlier}."
    else:
        yield "Before: nothing to compare with, since the setup is unchanged or new to verify."
    unread = sum(FAILURE in run.undecided for case in experiment.measured for run in case.new)
    gap = f", with no verdict on {unread:,}" if unread else ""
    yield f"{'After' if source else 'Now'}: {_rate(experiment.after)}{gap}."
    rest = {*experiment.failing, *experiment.others} - {*experiment.measured}
    if checked := sum(bool(case.new) for case in rest):
        drawn = f", drawn at random from {counted(plan.tests, 'test')}" if plan.is_sample else ""
        yield f"Also run, to see what broke: {counted(checked, 'other turn')}{drawn}."


def summary(experiment: Experiment, reason: str | None) -> str:
    """Give the outcome and the next step. `reason` is why the first undecided run is so."""
    before, after, source = experiment.before, experiment.after, experiment.source
    change = (
        f"from {before.failed:,} of {counted(before.runs, 'run')} "
        f"to {after.failed:,} of {after.runs:,}"
    )
    match experiment.outcome:
        case Outcome.PROVED:
            return f"Proved: the failure fell {change}, and nothing broke."
        case Outcome.IMPROVED:
            step = "Improve the fix, and verify again." if after.failed else "That may be chance."
            return f"Improved, but not proved: the failure fell {change}. {step}"
        case Outcome.BROKE if any(key == ATTEMPT for _, key in experiment.broken):
            return "Broke: answers no longer attempt the request, and doing nothing is no fix."
        case Outcome.BROKE:
            return "Broke: what passed before now fails. Mend that, and verify again."
        case Outcome.UNDECIDED if experiment.lacks_verdicts:
            return f"Undecided: too many runs have no verdict. {reason} Then verify again."
        case Outcome.UNDECIDED if experiment.does_nothing:
            return "Undecided: most answers make no real attempt at the request. Mend that first."
        case Outcome.UNDECIDED:
            step = reason or "Verify without --repeat, so that runs are added until it is clear."
            return f"Undecided: a test may have broken. {step}"
        case Outcome.NOT_SHOWN if source is Before.NOWHERE:
            return (
                f"Not shown: the failure happens in {after.failed:,} of {after.runs:,} runs, "
                "and no change has been tried yet. Make the fix, and verify again."
            )
        case Outcome.NOT_SHOWN:
            return (
                f"Not shown: the failure went {change}, which proves no fall. "
                "Make or improve the fix, and verify again."
            )
    if source is Before.RUN_AGAIN:
        return (
            f"Not reproduced: the old setup passed all {before.runs:,} of its runs, so no fix can "
            "be proved. Verify with the model or app that failed, or with a larger --repeat."
        )
    return (
        f"Not reproduced: all {after.runs:,} runs passed, and too few earlier runs show the "
        "failure. If you have made a fix, undo it and verify, then make it again and verify."
    )


def _rate(count: Count) -> str:
    share = f", {wilson(count.rate, count.runs)}" if count.runs else ""
    return f"fails in {count.failed:,} of {counted(count.runs, 'run')}{share}"
