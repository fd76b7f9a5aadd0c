"""Findings as text to read or to pipe."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from rubricate.core.findings import Severity, Verb
from rubricate.core.ids import short
from rubricate.core.text import counted, one_line
from rubricate.fixes.prompts import Fix
from rubricate.grading.finding import CodeDefect, Finding, MissedCriterion
from rubricate.grading.verbs import Decision
from rubricate.render.lines import Line, cropped, paragraph, spread
from rubricate.render.names import brief

_NO_PROMPT = ("No prompt", "muted")


def location(finding: Finding) -> str:
    subject, failure = finding.subject, finding.failure
    if failure and isinstance(subject, MissedCriterion) and failure.out_of > 1:
        where = f" · {Path(subject.setup.system_file).name}" if subject.setup.system_file else ""
        return f"{len(failure.tests):,} of {counted(failure.out_of, 'test')}{where}"
    if isinstance(subject, MissedCriterion):
        return f"{subject.test} · {brief(subject.model)}"
    return f"{subject.file}:{subject.line}" if subject.line else subject.file


def _work(finding: Finding, verb: Verb) -> str:
    """Verbs tell a review's findings apart. Every miss has the same one, until it is changed."""
    is_usual = verb is Verb.APPLY_FIX and not isinstance(finding.subject, CodeDefect)
    return "To fix" if is_usual else verb


def finding_lines(finding: Finding, decision: Decision, width: int, selected: bool) -> list[Line]:
    """Lay a finding out as an item in a list."""
    role = "miss" if finding.severity is Severity.BLOCKING else "warn"
    verb = (_work(finding, decision.verb), f"{role} bold") if decision.verb else _NO_PROMPT
    states = {True: "✓ accepted", False: "✗ rejected", None: ""}
    state = "resolved" if finding.resolved else states[finding.real]
    there = "still there · " if finding.resolved is False else ""
    if finding.verification and finding.resolved is None:
        state = "✓ proved fixed" if finding.verification.passed else "✗ not proved"
    is_one = not (finding.failure and finding.failure.out_of > 1)
    agreeing = f" · {len(finding.agreeing)} of {finding.answered} agree"
    count = agreeing if is_one and finding.answered > 1 else ""
    severity = f" · {finding.severity}" if isinstance(finding.subject, CodeDefect) else ""
    return [
        spread([("▶ " if selected else "  ", "accent bold"), verb], [(state, "accent")], width),
        *paragraph(finding.title, "" if decision.verb else "muted", width, "  ", 2),
        cropped([(f"  {there}{location(finding)}{count}{severity}", "muted")], width),
    ]


def fixes_report(fixes: Iterable[Fix]) -> Iterator[str]:
    """Yield the prompts, then a one-line note for each finding that has none."""
    prompts, notes = 0, []
    for fix in fixes:
        finding = fix.finding
        name = one_line(f"{short(finding.id)} {location(finding)}: {finding.title}", 400)
        if finding.resolved is not None:
            name += " (resolved)" if finding.resolved else " (still there)"
        elif finding.verification:
            name += f" ({finding.verification.summary})"
        if fix.prompt:
            prompts += 1
            yield f"# {name}\n\n{fix.prompt}\n"
        else:
            notes.append(f"- {name} — {fix.note}")
    if notes:
        yield "\n".join(["# Suppressed", "", *notes, ""])
    yield f"{counted(prompts, 'fix prompt')}, {len(notes):,} suppressed."
