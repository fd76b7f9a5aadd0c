"""What a review came to."""

from collections import defaultdict
from collections.abc import Sequence

from rubricate.core.findings import Severity
from rubricate.core.ids import short
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.text import counted, one_line
from rubricate.grading.finding import Finding
from rubricate.grading.statistics import EngineRecord
from rubricate.grading.verbs import stands
from rubricate.render.blocks import Block, Cell, Paragraph, Table
from rubricate.review.coverage import unread_files
from rubricate.review.findings import Review
from rubricate.review.start import load_review
from rubricate.store import sessions
from rubricate.store.connection import Connection


def overall_verdict(review: Review, findings: Sequence[Finding]) -> str:
    """Code that no engine has read is never approved."""
    standing = {finding.severity for finding in findings if stands(finding)}
    if Severity.BLOCKING in standing:
        return "BLOCK"
    if Severity.NON_BLOCKING in standing:
        return "REQUEST CHANGES"
    return "APPROVE" if review.is_complete else "INCOMPLETE"


def review_summary(review: Review) -> list[Block]:
    session, findings = review.session, review.findings()
    rows: list[list[Cell]] = []
    blocks: list[Block] = []
    for engine in session.settings.models:
        answers = [g.turns[0].answer for g in review.results.values() if g.result.model == engine]
        own = [f.real for f in findings if any(voice.engine == engine for voice in f.agreeing)]
        real, false = own.count(True), own.count(False)
        right = f"{real} of {real + false}" if real + false else "–"
        parts_read = f"{sum(answer.usable for answer in answers)}/{len(answers)}"
        rows.append([engine, parts_read, str(len(own)), right])
        for error in dict.fromkeys(answer.error for answer in answers if answer.error):
            blocks.append(Paragraph(f"{engine} failed: {error}", "miss"))
    code = unread_files(review.skipped)
    others = [entry for entry in review.skipped if entry not in code]
    for lead, files, role in (("Unread code", code, "warn"), ("Not reviewed", others, "muted")):
        if files:
            blocks.append(Paragraph(f"{lead}: {one_line(', '.join(files), 2000)}", role))
    if unread := review.unread_parts():
        missing = f"{unread} of {counted(len(review.parts), 'part')}"
        blocks.append(
            Paragraph(f"No engine reviewed {missing}. `rubricate resume` tries again.", "warn")
        )
    return [
        Paragraph(f"{session.title} · session {short(session.id)}", "bold"),
        Table(["Engine", "Parts read", "Findings", "Right, by your verdicts"], rows),
        *blocks,
        Paragraph(f"Verdict: {overall_verdict(review, findings)}", "bold"),
    ]


def engine_records(db: Connection, session: SessionInfo) -> list[EngineRecord]:
    """Say how each engine of this review has fared, over all reviews."""
    verdicts: dict[tuple[str, str | None], list[bool | None]] = defaultdict(list)
    here = set()
    for listing in sessions.listing(db):
        if listing.kind is Kind.REVIEW:
            review = load_review(db, sessions.find(db, listing.id))
            for members in review.clusters:
                engines = {(member.opinion.author, member.opinion.version) for member in members}
                here |= engines if listing.id == session.id else set()
                for engine in engines:
                    verdicts[engine].append(review.finding(members).real)
    return [
        EngineRecord(engine[0], verdicts[engine].count(True), verdicts[engine].count(False))
        for engine in sorted(here, key=str)
    ]
