"""Checking a judge: the blind audit, the calibration, and comparing models."""

from collections.abc import Sequence

from rubricate.core.errors import UserError
from rubricate.core.opinions import How
from rubricate.core.sessions import SessionInfo
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict
from rubricate.measure import audit as audits
from rubricate.measure import compare as comparing
from rubricate.measure import measure, queries
from rubricate.measure.audit import Audit as Audit
from rubricate.measure.audit import open_audit as open_audit
from rubricate.measure.comparison import Comparison
from rubricate.measure.comparison_report import conclusion
from rubricate.measure.measure import Calibration as Calibration
from rubricate.measure.population import PassRate
from rubricate.measure.report import judge_summary
from rubricate.measure.reviewing import require_disagreement
from rubricate.measure.wording import audit_status, wrong_verdicts_note
from rubricate.project.sessions import model_names_shown
from rubricate.render.blocks import Block, Heading, Paragraph
from rubricate.runs.marks import KEEP, Change, Mark, record, require_gradable
from rubricate.runs.workspace import Workspace
from rubricate.store import results
from rubricate.store.connection import Connection


def next_question(
    workspace: Workspace, audit: Audit, *, second: bool = False
) -> tuple[Graded, Verdict] | None:
    upcoming = audit.upcoming(workspace.db.reader, 1, workspace.grader if second else None)
    return question(workspace, upcoming[0]) if upcoming else None


def question(workspace: Workspace, claim_id: str) -> tuple[Graded, Verdict]:
    return audits.blind_question(workspace.db.reader, claim_id)


def draw(workspace: Workspace, audit: Audit, count: int, *, second: bool = False) -> list[str]:
    """Hand out the next claims, so that the first answer to each counts as blind.

    A second grader is handed the draws that others have answered.
    """
    grader = workspace.grader
    claims = audit.upcoming(workspace.db.reader, count, grader if second else None)

    def issue(db: Connection) -> None:
        if second:
            queries.issue_to(db, audit.session_id, claims, grader)
        else:
            queries.issue(db, claims)

    workspace.db.write_now(issue)
    return claims


async def label_blind(
    workspace: Workspace, graded: Graded, verdict: Verdict, met: bool | None
) -> Change:
    """None says that the grader can't tell."""
    return await record(workspace, [_mark(graded, verdict, met, How.AUDIT)])


def cant_tell_by_id(workspace: Workspace, claim_id: str, note: str | None) -> Mark:
    graded, verdict = _criterion_by_id(workspace, claim_id)
    if not audits.answers_a_draw(workspace.db.reader, verdict, workspace.grader):
        raise UserError("cant-tell answers a draw of `audit --draw`, and this id is no open draw.")
    return _mark(graded, verdict, None, How.AUDIT, note)


async def settle(workspace: Workspace, graded: Graded, verdict: Verdict, met: bool) -> Change:
    require_disagreement(verdict)
    return await record(workspace, [_mark(graded, verdict, met, How.SETTLED)])


def settle_by_id(workspace: Workspace, claim_id: str, met: bool | None, note: str | None) -> Mark:
    if met is None:
        raise UserError("A disagreement is settled as met or not-met.")
    graded, verdict = _criterion_by_id(workspace, claim_id)
    require_disagreement(verdict)
    return _mark(graded, verdict, met, How.SETTLED, note)


def _criterion_by_id(workspace: Workspace, claim_id: str) -> tuple[Graded, Verdict]:
    graded, answer_id, claim = results.locate(workspace.db.reader, claim_id)
    if (verdict := graded.find(answer_id, claim)) is None:
        raise UserError(f"No criterion has the id '{claim_id}'.")
    require_gradable(verdict)
    return graded, verdict


def _mark(
    graded: Graded, verdict: Verdict, met: bool | None, how: How, note: str | None = None
) -> Mark:
    kept = KEEP if note is None else note
    return Mark(graded.result.id, verdict.answer.id, verdict.claim, met, kept, how)


def when_to_stop(workspace: Workspace, session: SessionInfo) -> str | None:
    """About how many unreviewed verdicts are wrong, once an audit can tell."""
    with (db := workspace.db.reader).snapshot():
        begun = queries.seed_of(db, session.id) is not None
        return wrong_verdicts_note(Audit(db, session).wrong_verdicts(db)) if begun else None


def pass_rates(workspace: Workspace, audit: Audit) -> dict[str | None, PassRate]:
    return audit.pass_rates(workspace.db.reader)


def audit_result(
    workspace: Workspace, session: SessionInfo, audit: Audit, width: float, *, second: bool = False
) -> list[Block]:
    """What the audit has come to: the true pass rate, the judge's record, and which model wins."""
    names = model_names_shown(workspace, session)
    blocks: list[Block] = [Paragraph(audit.criterion, "bold")] if audit.criterion else []
    blocks += audit_status(pass_rates(workspace, audit), names, width)
    if not audit.upcoming(workspace.db.reader, 1, workspace.grader if second else None):
        blocks.append(Paragraph("Nothing is left to draw.", "muted"))
    if audit.criterion:
        return blocks
    if len(names) > 1:
        differences = compare(workspace, [session]).differences()
        if said := [Paragraph(conclusion(each)) for each in differences if each.corrected]:
            blocks += [Heading("Which model is better"), *said]
    return blocks + judge_summary(calibrate(workspace, session))


def calibrate(workspace: Workspace, session: SessionInfo) -> Calibration:
    with (db := workspace.db.reader).snapshot():
        return measure.calibrate(db, session)


def compare(workspace: Workspace, sessions: Sequence[SessionInfo]) -> Comparison:
    with (db := workspace.db.reader).snapshot():
        return comparing.compare(db, sessions)
