"""`session.criteria`: how each fares, adding one, and amending one on every test."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from rubricate.core.errors import UserError
from rubricate.core.models import Model
from rubricate.core.records import AddedCriterion
from rubricate.core.suite import Criterion
from rubricate.grading.checks import check_for
from rubricate.grading.graded import Graded
from rubricate.grading.judge_prompt import system_prompt, usual_instructions
from rubricate.grading.rates import CriterionRates, as_rows
from rubricate.grading.verdicts import Verdict
from rubricate.measure.audit import with_corrected_rates
from rubricate.project.part import Part
from rubricate.render.blocks import Block
from rubricate.rubric import changes, queries
from rubricate.rubric.adding import (
    EVERY_TEST,
    Reach,
    one_category,
    one_test,
    require_criteria,
    typed_criterion,
)
from rubricate.rubric.changes import AmendedEverywhere
from rubricate.rubric.report import criteria_report
from rubricate.runs import jobs
from rubricate.runs.bill import Bill, estimate
from rubricate.runs.judge_call import Judge, version_of
from rubricate.runs.panel import Panel, judge_from, seated, setup_of
from rubricate.runs.recording import recording
from rubricate.store import results
from rubricate.store.writes import Progress, unwatched


class Criteria(Part):
    def rates(self) -> list[CriterionRates]:
        """List them, worst first. It reads every verdict, so a screen calls it off the loop."""
        require_criteria(self._info, rated=True)
        db = self._db
        return with_corrected_rates(db, self._info, queries.rates(db, self._session.id))

    def rows(self) -> list[dict[str, Any]]:
        scoped = queries.with_scope(self._db, self._session.id)
        return as_rows(self.rates(), list(self._session.tallies()), scoped)

    def report(self) -> list[Block]:
        return criteria_report(self._db, self._info, self.rates())

    def first_miss(self, criterion_id: str) -> queries.Placed:
        for placed in queries.places(self._db, self._session.id, criterion_id):
            if placed.outcome == "missed":
                return placed
        raise UserError("No answer misses this criterion, so there is nothing to fix.")

    def named_reach(self, test_id: str | None, category: str | None) -> Reach:
        db = self._db
        if test_id is not None and category is not None:
            raise UserError("Name a test or a category, not both.")
        if test_id is not None:
            return one_test(test_id, queries.test_ids(db, self._session.id))
        if category is not None:
            return one_category(category, queries.categories(db, self._session.id))
        return EVERY_TEST

    def count_tests(self, reach: Reach) -> int:
        return len(results.positions(self._db, self._session.id, reach.position, reach.category))

    async def add(
        self,
        criterion: Criterion,
        reach: Reach = EVERY_TEST,
        progress: Progress = unwatched,
        *,
        chose_per: bool = False,
    ) -> bool:
        """Store it, and say whether any test lacked it. Nothing is judged yet."""
        require_criteria(self._info, rated=criterion.scale is not None)
        added = AddedCriterion(
            criterion=criterion,
            position=reach.position,
            category=reach.category,
            author=self._project.grader,
        )
        return await changes.add(
            self._project, self._session.id, added, progress, chose_per=chose_per
        )

    def can_judge(self, criterion: Criterion | None = None) -> bool:
        """Say whether a live judge, or else code or a recording, can decide a criterion."""
        if seated(self._info) and not self._session.settings.sample:
            return True
        return criterion is not None and (
            criterion.text == self.recorded_wording()
            or bool(not criterion.when and check_for(criterion, ""))
        )

    def bill(self) -> Bill:
        """Estimate what `resume` would take to judge, with one judge if the session has none."""
        session, settings = self._session, self._session.settings
        judges = [judge_from(session, name, setup_of(settings, name)) for name in settings.judges]
        unnamed = Model("", "cmd", "")
        usual = Judge(unnamed, version_of(unnamed, system_prompt(usual_instructions())))
        panel = Panel(judges or [usual], keeps_imported=settings.keeps_imported or not judges)
        return estimate(session, panel, list(results.ids(self._db, session.id)))

    def recorded_wording(self) -> str:
        """Give the criterion that the sample has verdicts for. In other sessions it is empty."""
        return recording().criterion if self._session.settings.sample else ""

    async def judge_stored(self, reach: Reach = EVERY_TEST, judges: Sequence[str] = ()) -> None:
        """Start judging what the stored answers lack. Any `judges` join the panel first."""
        await jobs.add_judges(self._session, judges)
        if reach.position is None:
            self._session.start(jobs.judge_session)
        else:
            self._session.start(partial(jobs.judge_test, position=reach.position))

    def is_shared(self, graded: Graded, verdict: Verdict) -> bool:
        return changes.is_shared(self._db, graded, verdict)

    async def amend(
        self, criterion_id: str, progress: Progress = unwatched, *, void: bool, note: str = ""
    ) -> AmendedEverywhere:
        """Void or restore a criterion on every test."""
        return await changes.amend_everywhere(
            self._project, self._info.id, criterion_id, progress, void=void, note=note or None
        )

    async def reword(
        self, criterion_id: str, text: str, progress: Progress = unwatched
    ) -> AmendedEverywhere:
        """The new wording is judged at once. The verdicts on the old one are kept."""
        text = typed_criterion(text).text
        change = await changes.amend_everywhere(
            self._project, self._info.id, criterion_id, progress, text=text, note=None
        )
        await self.judge_stored()
        return change
