"""`session.runs` finishes and steers a run, and says how it stands."""

import asyncio
from collections.abc import Sequence
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.execution import SandboxFailed
from rubricate.core.sessions import Kind, Tally
from rubricate.core.text import counted, one_line
from rubricate.grading.graded import Graded
from rubricate.host.confinement import sandbox_program
from rubricate.project.outcome import outcome
from rubricate.project.part import Part
from rubricate.render.blocks import Block
from rubricate.rubric import queries
from rubricate.rubric.jobs import judge_added, take_new_criteria, tell_file_changes
from rubricate.rubric.scorecards.jobs import score_all
from rubricate.rubric.scorecards.report import scoring_status
from rubricate.runs import jobs
from rubricate.runs.answers import run_stored_code, runs_due
from rubricate.runs.panel import with_judges
from rubricate.runs.runner import Job, Runner
from rubricate.runs.start import model_names
from rubricate.store import tallies


async def finish(runner: Runner) -> None:
    """Do whatever is missing or failed, and nothing else."""
    if runner.session.settings.review:
        from rubricate.review.jobs import review

        await review(runner)
    elif runner.session.has_criteria:
        if runner.session.kind is Kind.IMPORT:  # no model of ours will come to these answers
            await jobs.judge_session(runner)
        await jobs.answer_and_judge(runner)
    if runner.session.settings.scorers:
        await score_all(runner, runner.session.settings.scorers)


class Runs(Part):
    def resume(
        self,
        models: Sequence[str] = (),
        dropped: Sequence[str] = (),
        judges: Sequence[str] = (),
        *,
        new_criteria: bool = False,
        escalate: str | None = None,
        **limits: int | None,
    ) -> Job:
        """Make the job that changes who is called and any limits, and then finishes the session."""
        names = model_names(self._project, models)
        with_judges(self._project.config, self._info.settings, [*judges, *filter(None, [escalate])])
        if names or judges or escalate:
            self.require_open_to_models()

        async def job(runner: Runner) -> None:
            if changed := {name: limit for name, limit in limits.items() if limit}:
                await runner.change_settings(**changed)
            if dropped:
                await jobs.drop(runner, dropped)
            if names:
                await jobs.add_models(runner, names)
            await jobs.add_judges(runner.handle, judges, escalate)
            if self._info.project:
                catch_up = self._project.memory.catch_up
                self._session.reread(await asyncio.to_thread(catch_up, self._info))
            await (take_new_criteria if new_criteria else tell_file_changes)(runner)
            await finish(runner)
            await judge_added(runner)

        return job

    def require_open_to_models(self) -> None:
        if not self._info.has_criteria or self._session.settings.sample:
            raise UserError(
                "Models and judges can be added only to a suite's run or to imported answers."
            )

    def carry_on(self) -> None:
        self._session.require_idle()
        self._session.start(self.resume())

    def answer_again(self, result_id: str, turn: int) -> None:
        if result_id in self._session.streams:
            raise UserError("This test is being answered now. Stop it first.")
        self._session.start(partial(jobs.answer_again, result_id=result_id, turn=turn))

    def stop(self, result_id: str) -> None:
        if not (stream := self._session.streams.get(result_id)):
            raise UserError("Nothing is streaming here.")
        stream.stop()

    def run_code(self, first: Graded) -> None:
        """Run the code in the session's answers, this one first, and in those still to come."""

        async def job(runner: Runner) -> None:
            await runner.change_settings(run_code=True)
            await run_stored_code(runner, first.result.id)

        self._session.start(job)

    def status(self) -> str:
        """Say on one line how far the session has got."""
        total = tallies.total(self._db, self._info.id)
        parts = total.progress() if self._info.has_criteria else []
        if self._info.settings.review:
            parts.append(f"{total.answered:,}/{total.tests:,} replies")
        if self._info.settings.scorers:
            parts.append(str(scoring_status(self._db, self._info)))
        return " · ".join(parts)

    def outcome(self) -> list[Block]:
        return outcome(self._db, self._info)

    def is_unfinished(self) -> bool:
        return bool(tallies.total(self._db, self._session.id).pending)

    def has_errors_left(self) -> bool:
        """Say whether a job failed, or an earlier one left failures for `resume` to try."""
        settings = self._session.settings
        return bool(self._session.failures) or any(
            (tally.failed and model in settings.models)
            or (tally.judge_failures and tally.unjudged and settings.judges)
            for model, tally in self._session.tallies().items()
        )

    def shortfalls(self, least: float) -> list[str]:
        """Say why each model is under --fail-under. Failed or unjudged work never passes."""
        labels, dropped = self._session.model_labels(), self._info.settings.dropped
        return [
            f"{labels[model]} {reason} --fail-under {least:g}."
            for model, tally in self._session.tallies().items()
            if model not in dropped and (reason := _shortfall(tally, least))
        ]

    def under_min_rates(self) -> list[str]:
        """Say where a model is under a criterion's `min_rate`. Unfinished work never passes."""
        if not (least := queries.min_rates(self._db, self._info.id)):
            return []
        labels, dropped = self._session.model_labels(), self._info.settings.dropped
        reasons = [
            f"{labels[model]} is unfinished ({', '.join(tally.progress())}), "
            "so it can't be held to a min_rate."
            for model, tally in self._session.tallies().items()
            if model not in dropped and tally.answered < tally.tests
        ]
        for criterion in queries.rates(self._db, self._info.id):
            for model, counts in criterion.by_model.items():
                bounds, rate = counts.bounds, least.get(criterion.id)
                if model in dropped or not rate:
                    continue
                if bounds is None:
                    reasons.append(
                        f"“{one_line(criterion.label, 80)}” applies to no answer of "
                        f"{labels[model]}, so its min_rate can't be checked."
                    )
                elif counts.undecided or bounds[0] < rate:
                    undecided = f", with {counts.undecided:,} undecided" if counts.undecided else ""
                    reasons.append(
                        f"{labels[model]} passes “{one_line(criterion.label, 80)}” in "
                        f"{counts.passed:,} of {counted(counts.decided, 'answer')}{undecided}, "
                        f"which does not reach its min_rate of {rate:g}."
                    )
        return reasons


def _shortfall(tally: Tally, least: float) -> str | None:
    if tally.score is None:
        return "has no score to hold against"
    if tally.score < least:
        return f"scores {tally.score:.2f}, below"
    if tally.answered < tally.tests or tally.unjudged:
        return f"is unfinished ({', '.join(tally.progress())}), so it can't pass"
    return None


def require_code_to_run(graded: Graded) -> None:
    if not any(turn.answer.usable for turn in graded.turns):
        raise UserError("There is no finished answer here yet.")
    if not any(map(runs_due, graded.turns)):
        if any(each.check and each.check.output is not None for each in graded.verdicts()):
            raise UserError("This answer's code has been run.")
        raise UserError("No criterion here runs code. Add one such as “The Python code runs”.")
    try:
        sandbox_program()
    except SandboxFailed as failure:
        raise UserError(str(failure)) from None
