"""`session.audit`: the blind audit, the calibration, and comparing models."""

from collections.abc import Callable
from functools import partial

from rubricate.arena.voting import down_to, upcoming_pairs
from rubricate.core.claims import PairClaim
from rubricate.core.errors import UserError
from rubricate.core.opinions import How
from rubricate.core.records import Result
from rubricate.core.sessions import SessionInfo
from rubricate.grading.graded import Graded
from rubricate.grading.values import require_allowed
from rubricate.grading.verdicts import Verdict
from rubricate.measure import compare as comparing
from rubricate.measure import measure, queries
from rubricate.measure.audit import Audit, open_audit
from rubricate.measure.comparison import Comparison
from rubricate.measure.comparison_report import conclusion
from rubricate.measure.measure import Calibration
from rubricate.measure.report import judge_summary
from rubricate.measure.reviewing import require_disagreement
from rubricate.measure.wording import audit_status, mean_status, wrong_verdicts_note
from rubricate.project.part import Part
from rubricate.project.verdicts import mark_on
from rubricate.render.blocks import Block, Heading, Paragraph
from rubricate.review.report import engine_records
from rubricate.runs.marks import Change, record
from rubricate.store import results
from rubricate.store.connection import Connection


class Auditing(Part):
    def open(self, seed: int | None = None, criterion: str | None = None) -> Audit:
        """Start or continue the audit. By default, everyone with a copy draws alike."""
        if self._info.settings.review:
            raise UserError(f"This is a {self._info.kind} session, which has no criteria to audit.")
        return open_audit(self._project, self._info, seed, criterion)

    def next_question(self, audit: Audit, *, second: bool = False) -> tuple[Graded, Verdict] | None:
        upcoming = audit.upcoming(self._db, 1, self._project.grader if second else None)
        return self.question(upcoming[0]) if upcoming else None

    def question(self, claim_id: str) -> tuple[Graded, Verdict]:
        graded, answer_id, claim = results.locate(self._db, claim_id)
        if (verdict := graded.find(answer_id, claim)) is None:
            raise UserError("A criterion was reworded meanwhile. Open the audit again.")
        return graded, verdict

    def rival(self, verdict: Verdict) -> tuple[Graded, Verdict] | None:
        """For a vote, give the same question about its second answer."""
        if not isinstance(verdict.claim, PairClaim):
            return None
        graded, answer = results.rival(self._db, verdict.claim)
        return graded, graded.vote(answer, verdict.answer.id)

    def sides(self, graded: Graded, verdict: Verdict) -> list[tuple[Result, Verdict]]:
        """Give the answer that a draw asks about or, for a vote, both."""
        if not (rival := self.rival(verdict)):
            return [(graded.result, verdict)]
        return [(down_to(each.result, on.answer.id), on) for each, on in ((graded, verdict), rival)]

    def can_draw(self, audit: Audit) -> bool:
        """Say whether a verdict or a judged pair is left for a first grader."""
        return bool(
            audit.upcoming(self._db, 1)
            or upcoming_pairs(self._db, audit.session_id, None, unjudged=audit.is_of_votes)
        )

    def draw(self, audit: Audit, count: int, *, second: bool = False) -> list[str]:
        """Hand out the next claims, so that the first answer to each counts as blind.

        A second grader is handed the draws that others have answered. Pairs follow the criteria.
        """
        grader = self._project.grader if second else None
        claims = audit.upcoming(self._db, count, grader)
        if are_pairs := audit.is_of_votes or not (claims or audit.criterion):
            pairs = upcoming_pairs(self._db, audit.session_id, grader, unjudged=audit.is_of_votes)
            claims = pairs[:count]

        def issue(db: Connection) -> None:
            if second or are_pairs:
                queries.issue_to(db, audit.session_id, claims, grader or queries.FIRST_GRADER)
            else:
                queries.issue(db, claims)

        self._project.db.write_now(issue)
        return claims

    async def label(self, graded: Graded, verdict: Verdict, value: object) -> Change:
        """Store a blind label of any kind. None says that the grader can't tell."""
        require_allowed(verdict, value)
        return await record(self._project, [mark_on(graded, verdict, value=value, how=How.AUDIT)])

    async def settle(self, graded: Graded, verdict: Verdict, value: object) -> Change:
        require_allowed(verdict, value)
        require_disagreement(verdict)
        return await record(self._project, [mark_on(graded, verdict, value=value, how=How.SETTLED)])

    def when_to_stop(self) -> str | None:
        """Say about how many unreviewed verdicts are wrong, once an audit can tell."""
        with (db := self._db).snapshot():
            begun = queries.seed_of(db, self._session.id) is not None
            return wrong_verdicts_note(Audit(db, self._info).wrong_verdicts(db)) if begun else None

    def status(self, audit: Audit, verdict: Verdict, width: float) -> Callable[[int], list[Block]]:
        """Give the figure that a label on this verdict goes to narrow, for any number of cells."""
        if (key := verdict.criterion.id) in audit.scales:
            blocks = mean_status(audit.means(self._db)[key][None])
            return lambda _: blocks
        rates = audit.pass_rates(self._db)
        return partial(audit_status, rates, self._session.model_labels(), width)

    def result(self, audit: Audit, width: float, *, second: bool = False) -> list[Block]:
        """Report the true pass rate, the judge's record, and which model wins."""
        names = self._session.model_labels()
        blocks: list[Block] = [Paragraph(audit.criterion, "bold")] if audit.criterion else []
        if audit.population.members or not audit.scales:
            blocks += audit_status(audit.pass_rates(self._db), names, width)
        elif audit.criterion:
            (means,) = audit.means(self._db).values()
            blocks += mean_status(means[None])
        if not audit.upcoming(self._db, 1, self._project.grader if second else None):
            pairs = upcoming_pairs(self._db, audit.session_id, None, unjudged=False)
            left = "Only pairs are left: `audit --draw N`." if pairs else "Nothing is left to draw."
            blocks.append(Paragraph(left, "muted"))
        if audit.criterion:
            return blocks
        if len(names) > 1 and audit.population.members:
            differences = self.compare().differences()
            if said := [Paragraph(conclusion(each)) for each in differences if each.corrected]:
                blocks += [Heading("Which model is better"), *said]
        return blocks + judge_summary(self.calibrate())

    def calibrate(self) -> Calibration:
        with (db := self._db).snapshot():
            engines = engine_records(db, self._info) if self._session.settings.review else ()
            return measure.calibrate(db, self._info, engines, self._project.grader)

    def compare(self, *others: SessionInfo) -> Comparison:
        """Put this session's models beside each other, and beside those of `others`."""
        with (db := self._db).snapshot():
            return comparing.compare(db, [self._info, *others])
