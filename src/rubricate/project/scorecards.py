"""`session.scorecards` asks for scores from 1 to 10, sums them up and exports them."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from rubricate.core.errors import UserError
from rubricate.core.records import JudgeVersion
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.project.exports.overwriting import require_not_a_source
from rubricate.project.part import Part
from rubricate.render.blocks import Block
from rubricate.rubric.scorecards import report
from rubricate.rubric.scorecards.files import write_rows
from rubricate.rubric.scorecards.jobs import require_scorable, score_all, score_one
from rubricate.runs.panel import with_judges
from rubricate.runs.runner import Job, Runner
from rubricate.store import results

NO_SCORER = "Name a judge with -j, such as -j local:smollm3."


class Scorecards(Part):
    def job(
        self,
        judges: Sequence[str],
        budget: int | None,
        concurrency: int | None,
        where: str | None = None,
    ) -> Job:
        """Make the job that gives the missing cards. With no judges, the session's own score."""
        require_scorable(self._info)
        typed = judges or self._info.settings.scorers
        names, settings = with_judges(self._project.config, self._info.settings, typed)
        if not names:
            raise UserError(NO_SCORER)

        def chosen() -> list[str]:
            return self._session.search.where(where or "", unscored=True).ids

        async def job(runner: Runner) -> None:
            # The judges join the session's scorers, so `resume` finishes what they leave.
            await runner.change_settings(
                setups=settings.setups,
                scorers=tuple(dict.fromkeys((*settings.scorers, *names))),
                budget=budget or settings.budget,
                concurrency=concurrency or settings.concurrency,
            )
            await score_all(runner, names, None if where is None else chosen)

        return job

    def score_answer(self, graded: Graded, judges: Sequence[str]) -> None:
        self._session.start(partial(score_one, result_id=graded.result.id, names=judges))

    def judge_version(self, version: str) -> JudgeVersion:
        return results.judge_version(self._db, version)

    def overview(self) -> list[Block]:
        return report.overview(self._db, self._info)

    def export_rows(self, path: Path, result_ids: Iterable[str] | None = None) -> None:
        """Write the given conversations with their scores, or all of them."""
        require_not_a_source(db := self._db, path)
        chosen = results.ids(db, self._info.id) if result_ids is None else result_ids
        write_rows(db, self._info, chosen, path, masking := self._project.masking())
        if masked := masking.report():
            self._project.tell(masked)

    def skipped_rows(self) -> int:
        return report.scoring_status(self._db, self._info).skipped


def require_answer(graded: Graded) -> GradedTurn:
    if (turn := graded.last_answered) is None:
        raise UserError("There is no finished answer to score here yet.")
    return turn
