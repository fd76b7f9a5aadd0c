"""`session.findings`: the misses in a session's answers, their fix prompts, and proving a fix."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.claims import ClaimAddress
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.text import counted
from rubricate.fixes import findings as answer_findings
from rubricate.fixes.failures import Failures
from rubricate.fixes.findings import edit_marks, finding_marks, findings_of_turn, prompt_writer
from rubricate.fixes.prompts import Fix, Joined, PromptWriter
from rubricate.fixes.sample_verify import SampleVerifier
from rubricate.fixes.setups import Options, remembered
from rubricate.fixes.target import changed_system, find_target
from rubricate.fixes.verify import FailureVerifier, Verifier
from rubricate.grading.finding import Finding, MissedCriterion, Place, notes_of
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import standing_people
from rubricate.masking.secrets import Masking
from rubricate.project.part import Part
from rubricate.runs import jobs
from rubricate.runs.marks import Change, record
from rubricate.store import results, tallies

_REACH = 25
"""Findings are read from this many results on each side of the one in view."""


class Findings(Part):
    def _all(self, *, grouped: bool) -> Iterable[Finding]:
        """If `grouped`, all misses of one criterion are one finding."""
        return (Failures if grouped else answer_findings.findings)(self._db, self._info)

    def _on(self, graded: Graded) -> Iterable[Finding]:
        return answer_findings.findings_of_result(self._db, self._info, graded)

    def near(self, position: int) -> tuple[list[Finding], str]:
        """Give as many findings as a screen needs around a test, and a few words on them all."""
        missed = counted(tallies.total(self._db, self._info.id).missed, "miss", "misses")
        return answer_findings.findings_near(self._db, self._info, position, _REACH), missed

    def failures_near(self, finding: Finding | None) -> tuple[list[Finding], str]:
        """Give the same, with one finding for each failure."""
        failures = Failures(self._db, self._info)
        return failures.near(finding, _REACH), counted(len(failures), "finding")

    def at(self, graded: Graded, address: ClaimAddress) -> Finding:
        for finding in self._on(graded):
            if address in finding.claims:
                return finding
        raise UserError(
            f"No finding has the id '{short(address.id)}'. `rubricate fixes` lists them."
        )

    def whole_failure(self, finding: Finding) -> Finding:
        """Give the finding that holds all the misses of this one's criterion."""
        if finding.failure or not isinstance(finding.subject, MissedCriterion):
            return finding
        return self._project.by_id.finding(finding.subject.failure_id)[1]

    def fixes(self, masking: Masking | None = None, *, grouped: bool = False) -> Iterator[Fix]:
        return map(self.writer(masking).fix, self._all(grouped=grouped))

    def writer(self, masking: Masking | None = None) -> PromptWriter:
        return prompt_writer(self._project, masking)

    def prompt(self, finding: Finding) -> str:
        fix = self.writer().fix(finding)
        if fix.prompt is None:
            raise UserError(f"This finding has no prompt. {fix.note}")
        return fix.prompt

    def of_turn(self, graded: Graded, turn: int) -> list[tuple[int, Finding]]:
        """Give each with the index of its criterion."""
        return findings_of_turn(self._db, self._info, graded, turn)

    def all_prompts(self) -> Joined:
        """Join one for each failure, the commonest first, and as many as a clipboard takes."""
        found = self._all(grouped=True)
        if (joined := self.writer().joined(found)) is None:
            raise UserError("No finding has a prompt.")
        return joined

    async def mark(self, finding: Finding, *, real: bool) -> Change:
        return await record(self._project, finding_marks(finding, real=real))

    def own_note(self, finding: Finding) -> str:
        first = finding.claims[0]
        said = results.get(self._db, first.result_id).opinions.on(first.answer_id, first.claim)
        return (
            notes_of([o for o in standing_people(said) if o.author == self._project.grader]) or ""
        )

    async def note(self, finding: Finding, text: str) -> Change:
        return await record(self._project, finding_marks(finding, note=text or None))

    async def edit(self, finding: Finding, **changes: Any) -> Change:
        return await record(self._project, edit_marks(finding, replace(finding.edit, **changes)))

    def send_fix(self, finding: Finding) -> MissedCriterion:
        """Ask the model to correct a miss, and grade its reply.

        If its system prompt's file has changed, it is asked the same question under that instead.
        """
        first = finding.failure.examples[0] if finding.failure else finding
        miss = first.subject
        if not isinstance(miss, MissedCriterion):
            raise UserError("A wrong key is fixed in the suite file, not by the model.")
        result_id, turn = first.claims[0].result_id, miss.turn
        system = None
        if miss.setup.model and (changed := changed_system(self._project.config, miss)):
            file, system = changed
            prompt = f"The same question, with {file} as it now stands:\n\n{system}"
        else:
            # The model can't change a file, so it is asked for a corrected answer.
            prompt = self.prompt(replace(first, subject=replace(miss, fix_target=None)))
        self._session.start(
            partial(jobs.send_fix, result_id=result_id, turn=turn, fix_prompt=prompt, system=system)
        )
        return miss

    def needs_system_file(self, miss: MissedCriterion) -> bool:
        """Say whether its fix is a new system prompt, which `verify` must be given."""
        return find_target(self._project.config, miss).place is Place.NEW_FILE

    def last_used(self) -> Options:
        return remembered(self._db, self._info)

    def verifier(self, finding: Finding, options: Options) -> Verifier:
        """Make what proves a fix. Run it in its own `session`, and then read its `proof`."""
        if not isinstance(finding.subject, MissedCriterion):
            raise UserError("A wrong key is fixed in the suite. Check that with `rubricate lint`.")
        kind = SampleVerifier if self._info.settings.sample else FailureVerifier
        return kind(self._project, self._info, self.whole_failure(finding), options)
