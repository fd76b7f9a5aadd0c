"""One finding: how it stands, its code, and its prompt."""

import re

from rubricate.core.findings import Verb
from rubricate.core.text import Span
from rubricate.fixes.prompts import PromptWriter
from rubricate.grading.finding import CodeDefect, Finding
from rubricate.grading.verbs import consensus_line
from rubricate.render.names import brief
from rubricate.render.sections import SOURCE, Section, heading
from rubricate.tui.widgets.text_view import TextView

_AS_WRITTEN = (
    "Your edit is copied as written, whatever the verb or the code is now. "
    "Save it empty to go back."
)


class FindingView(TextView):
    def __init__(self, writer: PromptWriter) -> None:
        super().__init__()
        self._writer = writer
        self._finding_id: str | None = None

    def show_finding(self, finding: Finding | None) -> None:
        before, self._finding_id = self._finding_id, finding.id if finding else None
        sections = self._sections_of(finding) if finding else []
        self.show(sections, keep_place=before == self._finding_id)
        if finding and isinstance(finding.subject, CodeDefect):
            hunk = next((i for i, each in enumerate(sections) if each.syntax == "diff"), 0)
            self.highlight(hunk, _cited(finding.subject))

    def _sections_of(self, finding: Finding) -> list[Section]:
        decision, subject = self._writer.decide(finding), finding.subject
        standing = consensus_line(finding)
        if is_code := isinstance(subject, CodeDefect):
            standing = f"{finding.severity} · {finding.classification} · {standing}"
        elif finding.edit.severity:
            standing = f"{finding.severity} · {standing}"
        sections = [heading(finding.title, "bold"), Section(standing, "muted")]
        # Every miss has the same verb, until it is changed.
        if is_code or decision.verb is not Verb.APPLY_FIX or finding.edit.verb:
            sections.append(Section(f"{decision.verb or 'No prompt'}: {decision.rule}", "warn"))
        if verified := finding.verification:
            role = "met bold" if verified.passed else "miss bold"
            sections += [heading(f"\n{verified.summary}", role), Section(verified.report)]
        if decision.verb and finding.edit.text:
            sections.append(Section(_AS_WRITTEN, "accent"))
        if finding.note:
            sections.append(Section(f"✎ {finding.note}", "accent"))
        if isinstance(subject, CodeDefect):
            code = subject.hunk or subject.code
            sections += [Section(f"\n{code}\n", syntax="diff" if subject.hunk else None)]
            sections.append(Section(subject.explanation))
            for voice in (*finding.agreeing, *finding.seconding, *finding.dissenting):
                sections += [heading(brief(voice.engine), "muted bold"), Section(voice.summary)]
        if decision.verb:
            edited = " (edited)" if finding.edit.text else ""
            body = Section(self._writer.body(finding), syntax=SOURCE)
            sections += [heading(f"\nFix prompt{edited}"), body]
        return sections


def _cited(defect: CodeDefect) -> list[Span]:
    """Find the cited code in the hunk's section, which opens with an empty line."""
    rows = list(re.finditer(r"^.[ \t]*(.*)$", f"\n{defect.hunk}", re.MULTILINE))
    return [row.span(1) for index, row in enumerate(rows) if index in defect.cited_rows]
