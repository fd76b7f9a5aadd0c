"""How a report opens: the decision, how sure it is, what was run and who checked it."""

from datetime import datetime

from rubricate.core.ids import short
from rubricate.core.opinions import Source
from rubricate.core.readonly import readonly
from rubricate.core.sessions import Kind, SessionInfo, Tally
from rubricate.core.text import counted
from rubricate.formats.importers.contract import UNNAMED
from rubricate.grading.rates import Outcomes, rate_text
from rubricate.measure.comparison_report import in_words
from rubricate.measure.measure import Calibration
from rubricate.measure.report import headline, trust
from rubricate.project.exports import queries
from rubricate.render.blocks import Paragraph
from rubricate.render.names import brief_names
from rubricate.review.findings import Review
from rubricate.review.report import overall_verdict
from rubricate.runs.identities import judge_identities, model_identities
from rubricate.runs.report import no_miss
from rubricate.store import results
from rubricate.store.connection import Connection


@readonly
class ReportDecision:
    text: str
    grounds: list[Paragraph]
    """How sure it is."""


def on_one_model(db: Connection, calibration: Calibration) -> ReportDecision:
    session, total = calibration.session, Tally.total(calibration.tallies.values())
    undecided, unreviewed = queries.unsure(db, session.id)
    outcomes = Outcomes(total.passed, total.missed, undecided)
    if not outcomes.decided:
        if total.rated or total.not_applicable:
            return ReportDecision("No pass rate: each verdict is a rating or N/A", [])
        lacks = "verdict" if total.criteria else "criterion"
        return ReportDecision(f"No decision yet: no answer has a {lacks}", [])
    counts = f"{total.passed:,} of {counted(outcomes.decided, 'verdict')} pass."
    rate = calibration.pass_rates[None]
    if interval := rate.by_labels:
        passing = f"The answers pass {interval.value:.0%} of criteria"
        sure = (
            f"That is corrected by {counted(rate.audited, 'blind audit label')}. "
            f"The 95% interval is {interval.low:.0%} to {interval.high:.0%}."
        )
        said = [Paragraph(sure), Paragraph(f"Uncorrected, {counts}", "muted")]
    else:
        passing, said = f"The answers pass {rate_text(outcomes)} of criteria", [Paragraph(counts)]
        if undecided:
            left_out = counted(undecided, "criterion", "criteria")
            said.append(Paragraph(f"The range allows for {left_out} with no verdict.", "warn"))
        if not calibration.judges:
            said.append(Paragraph("The verdicts are from checks or people, not a judge.", "muted"))
        elif unreviewed:
            passing += ", by the judge"
            why = rate.reason if rate.audited else "there has been no blind audit"
            said.append(Paragraph(f"The judge's errors are not corrected: {why}.", "warn"))
    if session.kind is Kind.IMPORT:
        return ReportDecision(no_miss(total), [Paragraph(f"{passing}."), *said])
    return ReportDecision(passing, said)


def on_review(review: Review) -> ReportDecision:
    findings = review.findings()
    checked = sum(finding.real is not None for finding in findings)
    said = f"{counted(len(findings), 'finding')}. A person has ruled on {checked:,}."
    return ReportDecision(overall_verdict(review, findings), [Paragraph(said)])


def facts(db: Connection, calibration: Calibration) -> dict[str, str]:
    """Say what was run, when, and who checked it, by a label for each."""
    session, total = calibration.session, Tally.total(calibration.tallies.values())
    judges = [*queries.authors(db, session.id, Source.JUDGE), *session.settings.scorers]
    started = datetime.fromisoformat(session.created_at).astimezone()
    found = {
        "Date": f"{started:%Y-%m-%d %H:%M %Z}, session {short(session.id)}",
        "Run": _run(db, session, in_words([*calibration.names.values()])),
        "Models": " ".join(model_identities(db, session).values()),
        "Judged by": in_words([*brief_names(judges).values()]),
        "Judges": " ".join(judge_identities(db, session)),
    }
    if session.has_criteria:
        found["Checked by"] = _checked_by(db, calibration, total)
    if calibration.panel.figures.accuracy:
        said = (paragraph.text for paragraph in trust(calibration))
        found["Trust"] = " ".join([headline(calibration, "people"), *said])
    return {label: text for label, text in found.items() if text}


def _run(db: Connection, session: SessionInfo, models: str) -> str:
    count = results.count_tests(db, session.id)
    if session.kind is Kind.REVIEW:
        return f"A diff in {counted(count, 'part')}, read by {models}"
    noun = "test" if session.has_criteria else "conversation"
    if models == UNNAMED:
        return f"{counted(count, noun)}, with imported answers"
    repeats = f", {session.settings.repeat} times each" if session.settings.repeat > 1 else ""
    return f"{counted(count, noun)}, answered by {models}{repeats}"


def _checked_by(db: Connection, calibration: Calibration, total: Tally) -> str:
    if not total.reviewed:
        return "No person has reviewed a verdict"
    people = in_words(queries.authors(db, calibration.session.id, Source.PERSON))
    said = f"{people}: reviewed {total.reviewed:,} of {counted(total.criteria, 'verdict')}"
    if audited := calibration.pass_rates[None].audited:
        said += f", {audited:,} of them in a blind audit"
    return f"{said}, and overrode {total.overridden:,}" if total.overridden else said
