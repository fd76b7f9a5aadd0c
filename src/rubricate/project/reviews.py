"""`session.findings` in a review: the defects in a diff, and rechecking them."""

from collections.abc import Iterable, Sequence
from functools import partial

from rubricate.core.errors import UserError
from rubricate.core.findings import Grounding, Outcome
from rubricate.core.opinions import Opinion
from rubricate.core.sessions import SessionInfo
from rubricate.fixes.proof import Detail, Proof, State, tests_in
from rubricate.fixes.report import location
from rubricate.fixes.setups import Options
from rubricate.fixes.verify import Verifier, record
from rubricate.grading.exact_test import Count
from rubricate.grading.finding import CodeDefect, Finding
from rubricate.grading.graded import Graded
from rubricate.project.findings import Findings
from rubricate.render.names import brief
from rubricate.review.code import CodeFile
from rubricate.review.coverage import unread_files
from rubricate.review.findings import gravest_first
from rubricate.review.recheck import brought_in, recheck, working_tree
from rubricate.review.report import overall_verdict
from rubricate.review.start import code_of, load_review
from rubricate.runs.runner import Job, Runner
from rubricate.runs.start import model_names
from rubricate.runs.workspace import Workspace
from rubricate.store import tallies

_OUTCOMES = {
    State.NEWLY_BROKEN: Outcome.BROKE,
    State.STILL_FAILING: Outcome.NOT_SHOWN,
    State.UNDECIDED: Outcome.UNDECIDED,
}


class ReviewFindings(Findings):
    def _all(self, *, grouped: bool) -> Iterable[Finding]:
        return load_review(self._db, self._info).findings()

    def _on(self, graded: Graded) -> Iterable[Finding]:
        return self._all(grouped=False)

    def near(self, position: int) -> tuple[list[Finding], str]:
        review = load_review(self._db, self._info)
        found, state = sorted(review.findings(), key=gravest_first), [self._session.runs.status()]
        if failed := tallies.total(self._db, self._info.id).failed:
            state.append(f"{failed} failed")
        if not self._session.busy:
            state.append(overall_verdict(review, found))
        return found, " · ".join(state)

    def failures_near(self, finding: Finding | None) -> tuple[list[Finding], str]:
        return self.near(0)

    def verifier(self, finding: Finding, options: Options) -> Verifier:
        return DefectVerifier(self._project, self._info, finding, options)

    def recheck(self, engines: Sequence[str] = ()) -> Job:
        return partial(recheck, names=model_names(self._project, engines))

    def fails(self, level: str) -> bool:
        """Say whether it is at a level of --fail-on, or worse. Unread code passes neither level."""
        review = load_review(self._db, self._info)
        allowed = ("APPROVE", "REQUEST CHANGES") if level == "block" else ("APPROVE",)
        return overall_verdict(review, review.findings()) not in allowed or not review.is_complete


class DefectVerifier:
    """Rechecks the review, and says what that shows of one finding."""

    proof: Proof

    def __init__(
        self, workspace: Workspace, session: SessionInfo, finding: Finding, options: Options
    ) -> None:
        assert isinstance(finding.subject, CodeDefect)
        if options.system_file:
            raise UserError("A finding in a diff has no system prompt. Leave out --system.")
        if finding.grounding in (Grounding.NO_FILE, Grounding.OUTSIDE):
            raise UserError(
                "This finding cites no file of the repository: nothing can be verified."
            )
        file = finding.subject.file
        if finding.subject.code and not isinstance(
            code_of(working_tree(session)).file(file), CodeFile
        ):
            raise UserError(f"{file} is missing. If its code has moved, review the change again.")
        self.session, self._finding = session, finding
        self._engines = model_names(workspace, [options.model] if options.model else [])
        self._rounds = options.repeat or 1

    async def run(self, runner: Runner) -> None:
        finding, db = self._finding, runner.db.reader
        resolved = {each.id for each in load_review(db, self.session).findings() if each.resolved}
        looks = [await recheck(runner, self._engines) for _ in range(self._rounds)]
        review = load_review(db, self.session)
        own = next(c for c in review.clusters if any(m.address == finding.claims[0] for m in c))
        votes = [vote for look in looks for vote in look.votes.pop(own[0].address.id, [])]
        doubts = [doubt for look in looks for doubt in look.failures()]
        doubts += [f"No engine has read {file}." for file in unread_files(review.skipped)]
        doubts += ["No engine has read a part of the diff."] if review.unread_parts() else []
        doubts += [] if votes else ["No engine was asked: it is set aside, or its file is missing."]
        details = [_detail(State.UNDECIDED, finding, doubt) for doubt in doubts]
        # It is fixed only if every engine was heard, and none still sees it.
        if against := [vote for vote in votes if vote.value is not False]:
            details += [_against(finding, vote) for vote in against]
        elif votes:
            details.append(Detail(State.FIXED, finding.id))
        for other in map(review.finding, brought_in(review, own, resolved)):
            assert isinstance(other.subject, CodeDefect)
            details.append(_detail(State.NEWLY_BROKEN, other, other.subject.explanation))
        masked = runner.masking.secrets(finding).masked(list(dict.fromkeys(details)))
        outcome, summary = _conclusion(masked)
        self.proof = Proof(
            finding_id=finding.id,
            session_id=self.session.id,
            outcome=outcome,
            summary=summary,
            before=Count(len(finding.agreeing), finding.answered),
            after=Count(sum(vote.value is True for vote in votes), len(votes)),
            details=masked,
        )
        await record(runner, finding, finding.claims[0].claim, self.proof)


def _conclusion(details: Sequence[Detail]) -> tuple[Outcome, str]:
    counts = {state: len(tests_in(details, state)) for state in (*_OUTCOMES, State.FIXED)}
    outcome = next((_OUTCOMES[state] for state in _OUTCOMES if counts[state]), Outcome.PROVED)
    shown = (state for state in State if counts.get(state) or state in list(State)[:3])
    counted = ", ".join(f"{counts[state]:,} {state}" for state in shown)
    return outcome, f"{'Proved' if outcome is Outcome.PROVED else 'Not proved'}: {counted}."


def _against(finding: Finding, vote: Opinion[bool]) -> Detail:
    said = f"{brief(vote.author)}: {vote.reason or vote.error or 'It is still there.'}"
    return _detail(State.STILL_FAILING if vote.value else State.UNDECIDED, finding, said)


def _detail(state: State, finding: Finding, reason: str) -> Detail:
    about = f"{location(finding)}: {finding.title}"
    return Detail(state, finding.id, criterion=about, reason=brief(reason or about))
