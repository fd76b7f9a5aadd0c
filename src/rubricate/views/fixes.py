"""Findings as text to read or to pipe."""

from collections.abc import Iterable, Iterator

from rubricate.domain.findings import Finding, MissedCriterion
from rubricate.domain.ids import short
from rubricate.domain.text import counted, one_line
from rubricate.fixes.prompts import Fix
from rubricate.fixes.secrets import mask


def location(finding: Finding) -> str:
    subject = finding.subject
    if isinstance(subject, MissedCriterion):
        return subject.test
    return f"{subject.file}:{subject.line}" if subject.line else subject.file


def fixes_report(fixes: Iterable[Fix]) -> Iterator[str]:
    """The prompts, then a one-line note for each finding that has none."""
    prompts, notes = 0, []
    for fix in fixes:
        finding = fix.finding
        name = one_line(mask(f"{short(finding.id)} {location(finding)}: {finding.title}"), 400)
        if finding.resolved is not None:
            name += " (resolved)" if finding.resolved else " (still there)"
        if fix.prompt:
            prompts += 1
            yield f"# {name}\n\n{fix.prompt}\n"
        else:
            notes.append(f"- {name} — {fix.note}")
    if notes:
        yield "\n".join(["# Suppressed", "", *notes, ""])
    yield f"{counted(prompts, 'fix prompt')}, {len(notes):,} suppressed."
