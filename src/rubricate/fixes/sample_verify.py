"""Verifying in the sample session, which replays the answers recorded for one fix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rubricate.core.candidates import Candidate
from rubricate.core.errors import UserError
from rubricate.core.sessions import SessionInfo
from rubricate.core.suite import Suite
from rubricate.fixes.verify import FailureVerifier, Options, Rerun
from rubricate.grading.finding import Finding
from rubricate.runs.recording import recording
from rubricate.runs.workspace import Workspace
from rubricate.store import sessions
from rubricate.store.connection import Connection


class SampleVerifier(FailureVerifier):
    def __init__(
        self, workspace: Workspace, original: SessionInfo, finding: Finding, options: Options
    ) -> None:
        if options.model or options.system_file:
            raise UserError(
                "The sample only replays, so it can't try your model or your system prompt. "
                "Verify without -m and --system."
            )
        super().__init__(workspace, original, finding, options)
        if self._miss.criterion != recording().criterion or self._miss.unwanted:
            raise UserError(
                f"The sample has a recorded fix only for '{recording().criterion}'. "
                "Add that criterion, and verify its finding."
            )

    def _choose_candidates(self, db: Connection) -> dict[str, Candidate]:
        return {each.name: each for each in sessions.candidates(db, self._original.id)}

    def _candidate_now(self, candidate: Candidate, suite: Suite | None) -> Candidate:
        return replace(candidate, system=recording().fixed_system, from_suite=True)

    def _remarks(self, reruns: Sequence[Rerun]) -> Iterator[str]:
        yield (
            "This is a model-written sample, and nothing of yours was tested. It replays answers "
            f'written for the system prompt "{recording().fixed_system}"'
        )
        yield from super()._remarks(reruns)
