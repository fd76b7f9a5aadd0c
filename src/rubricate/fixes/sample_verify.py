"""Verifies in the sample session, which replays the answers recorded for one fix."""

from collections.abc import Iterator
from dataclasses import replace

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError
from rubricate.fixes.experiment import Side
from rubricate.fixes.setups import Setups
from rubricate.fixes.verify import FailureVerifier
from rubricate.grading.finding import MissedCriterion
from rubricate.runs.recording import recording


class _RecordedFix(Setups):
    def candidate(self, name: str, side: Side) -> Candidate:
        candidate = super().candidate(name, side)
        fixed = replace(candidate, system=recording().fixed_system, from_suite=True)
        return fixed if side is Side.NEW else candidate


class SampleVerifier(FailureVerifier):
    def _find_setups(self) -> Setups:
        miss = self._finding.subject
        assert isinstance(miss, MissedCriterion)
        if self._options.model or self._options.system_file:
            raise UserError(
                "The sample only replays, so it can't try your model or your system prompt. "
                "Verify without -m and --system."
            )
        if miss.criterion != recording().criterion or miss.unwanted:
            raise UserError(
                f"The sample has a recorded fix only for '{recording().criterion}'. "
                "Add that criterion, and verify its finding."
            )
        return _RecordedFix(self._workspace, self._original, self._finding, self._options)

    def _remarks(self) -> Iterator[str]:
        yield (
            "This is a model-written sample, and nothing of yours was tested. It replays answers "
            f'written for the system prompt "{recording().fixed_system}"'
        )
