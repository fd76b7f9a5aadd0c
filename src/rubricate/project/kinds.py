"""What each kind of session does. This is the one place where a kind chooses behaviour."""

from collections.abc import Iterable

from rubricate.core.claims import ClaimAddress
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.opinions import How
from rubricate.core.sessions import Kind, SessionInfo, Tally
from rubricate.core.text import counted
from rubricate.fixes import findings as answer_findings
from rubricate.fixes.failures import Failures
from rubricate.grading.finding import Finding
from rubricate.grading.graded import Graded
from rubricate.measure.audit import answers_a_draw
from rubricate.render.blocks import Block
from rubricate.review.findings import gravest_first
from rubricate.review.jobs import review
from rubricate.review.report import overall_verdict, review_summary
from rubricate.review.start import load_review
from rubricate.rubric.scorecards.jobs import score_missing
from rubricate.rubric.scorecards.report import overview, scoring_status
from rubricate.runs.jobs import answer_and_judge, judge_stored, session_panel
from rubricate.runs.marks import Keep, Mark, require_gradable
from rubricate.runs.report import summary
from rubricate.runs.runner import Runner
from rubricate.store import tallies
from rubricate.store.connection import Connection

_REACH = 25
"""A suite's findings are read from this many results on each side of the one in view."""


class SuiteSession:
    """Models answer a suite's tests, and judges rule on its criteria."""

    async def finish(self, runner: Runner) -> None:
        """Do whatever is missing or failed, and nothing else."""
        await answer_and_judge(runner)

    def progress(self, total: Tally) -> list[str]:
        return total.progress()

    def summary(self, db: Connection, session: SessionInfo) -> list[Block]:
        return summary(db, session)

    def findings(self, db: Connection, session: SessionInfo) -> Iterable[Finding]:
        return answer_findings.findings(db, session)

    def findings_on(
        self, db: Connection, session: SessionInfo, graded: Graded
    ) -> Iterable[Finding]:
        """At least those that have a claim on this result."""
        return answer_findings.findings_of_result(db, session, graded)

    def findings_near(self, runner: Runner, position: int) -> tuple[list[Finding], str]:
        """As many as a screen needs around a test, and a few words on them all."""
        db, session = runner.db.reader, runner.session
        missed = counted(tallies.total(db, session.id).missed, "miss", "misses")
        return answer_findings.findings_near(db, session, position, _REACH), missed

    def failures(self, db: Connection, session: SessionInfo) -> Iterable[Finding]:
        """The findings, with all misses of one criterion as one."""
        return Failures(db, session)

    def failures_near(self, runner: Runner, finding: Finding | None) -> tuple[list[Finding], str]:
        failures = Failures(runner.db.reader, runner.session)
        return failures.near(finding, _REACH), counted(len(failures), "finding")

    def marks_by_id(
        self,
        db: Connection,
        session: SessionInfo,
        graded: Graded,
        address: ClaimAddress,
        value: bool | None,
        note: str | Keep | None,
        grader: str,
    ) -> list[Mark]:
        """What the `mark` command records."""
        if (verdict := graded.find(address.answer_id, address.claim)) is None:
            raise UserError(f"No criterion has the id '{short(address.id)}'.")
        require_gradable(verdict, clearing=value is None)
        if verdict.answer not in graded.result.current_answers() and value is not None:
            raise UserError(
                f"'{short(address.id)}' is on an attempt that no longer scores. "
                "Export the ids again."
            )
        is_blind = value is not None and answers_a_draw(db, verdict, grader)
        how = How.AUDIT if is_blind else How.IN_VIEW
        return [Mark(address.result_id, address.answer_id, address.claim, value, note, how)]

    def finding_at(
        self, db: Connection, session: SessionInfo, graded: Graded, address: ClaimAddress
    ) -> Finding:
        for finding in self.findings_on(db, session, graded):
            if address in finding.claims:
                return finding
        raise UserError(
            f"No finding has the id '{short(address.id)}'. `rubricate fixes` lists them."
        )


class ImportSession(SuiteSession):
    """Its answers were made elsewhere. Models may be added to it."""

    async def finish(self, runner: Runner) -> None:
        await judge_stored(runner, await session_panel(runner))
        await super().finish(runner)


class ScorecardsSession(SuiteSession):
    """A file of conversations, with no criteria. Any session can gain scorecards."""

    async def finish(self, runner: Runner) -> None:
        """It has nothing but its scorecards."""

    def progress(self, total: Tally) -> list[str]:
        return []

    def summary(self, db: Connection, session: SessionInfo) -> list[Block]:
        return []


class ReviewSession(SuiteSession):
    """Engines read the parts of a diff, and report defects."""

    async def finish(self, runner: Runner) -> None:
        await review(runner)

    def progress(self, total: Tally) -> list[str]:
        return [f"{total.answered:,}/{total.tests:,} replies"]

    def summary(self, db: Connection, session: SessionInfo) -> list[Block]:
        return review_summary(load_review(db, session))

    def findings(self, db: Connection, session: SessionInfo) -> Iterable[Finding]:
        return load_review(db, session).findings()

    def findings_on(
        self, db: Connection, session: SessionInfo, graded: Graded
    ) -> Iterable[Finding]:
        return self.findings(db, session)

    def findings_near(self, runner: Runner, position: int) -> tuple[list[Finding], str]:
        db, session = runner.db.reader, runner.session
        reviewed, total = load_review(db, session), tallies.total(db, session.id)
        found, state = sorted(reviewed.findings(), key=gravest_first), self.progress(total)
        if total.failed:
            state.append(f"{total.failed} failed")
        if not runner.busy:
            state.append(overall_verdict(reviewed, found))
        return found, " · ".join(state)

    def failures(self, db: Connection, session: SessionInfo) -> Iterable[Finding]:
        return self.findings(db, session)

    def failures_near(self, runner: Runner, finding: Finding | None) -> tuple[list[Finding], str]:
        return self.findings_near(runner, 0)

    def marks_by_id(
        self,
        db: Connection,
        session: SessionInfo,
        graded: Graded,
        address: ClaimAddress,
        value: bool | None,
        note: str | Keep | None,
        grader: str,
    ) -> list[Mark]:
        finding = self.finding_at(db, session, graded, address)
        return answer_findings.finding_marks(finding, real=value, note=note)


_KINDS = {
    Kind.SUITE: SuiteSession(),
    Kind.IMPORT: ImportSession(),
    Kind.SCORECARDS: ScorecardsSession(),
    Kind.REVIEW: ReviewSession(),
}


def kind_of(session: SessionInfo) -> SuiteSession:
    return _KINDS[session.kind]


async def finish(runner: Runner) -> None:
    await kind_of(runner.session).finish(runner)
    if runner.session.settings.scorers:
        await score_missing(runner)


def status(db: Connection, session: SessionInfo) -> str:
    """How far a session has got, on one line."""
    parts = kind_of(session).progress(tallies.total(db, session.id))
    if session.settings.scorers:
        parts.append(scoring_status(db, session))
    return " · ".join(parts)


def outcome(db: Connection, session: SessionInfo) -> list[Block]:
    """What a session came to."""
    blocks = kind_of(session).summary(db, session)
    return blocks + overview(db, session) if session.settings.scorers else blocks
