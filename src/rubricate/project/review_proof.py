"""Proves the fix of one finding in a diff."""

from collections.abc import Iterator, Sequence

from rubricate.core.errors import UserError
from rubricate.core.findings import Grounding, Severity
from rubricate.core.opinions import Opinion
from rubricate.core.sessions import SessionInfo
from rubricate.fixes.proof import Outcome, OutcomeKind, Proof
from rubricate.fixes.report import location
from rubricate.fixes.verify import Options, record
from rubricate.grading.finding import CodeDefect, Finding
from rubricate.grading.verbs import stands
from rubricate.render.names import brief
from rubricate.review.code import CodeFile
from rubricate.review.findings import Review, lead_of
from rubricate.review.recheck import Recheck, working_tree
from rubricate.review.second_opinions import Cluster
from rubricate.review.start import code_of, load_review
from rubricate.runs.runner import Runner
from rubricate.runs.start import model_names
from rubricate.runs.workspace import Workspace


class DefectVerifier:
    """Rechecks a finding, and whatever else in its files a fix could have broken."""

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
        self._files = {file, *finding.advice.files}
        self._engines = model_names(workspace, [options.model] if options.model else [])
        self._rounds = options.repeat or 1

    async def run(self, runner: Runner) -> None:
        db, finding = runner.db.reader, self._finding
        votes: list[Opinion[bool]] = []
        outcomes: list[Outcome] = []
        reviewed = load_review(db, self.session)
        resolved = {each.id for each in reviewed.findings() if each.resolved}
        for _ in range(self._rounds):
            recheck = Recheck(runner, reviewed, self._engines)
            await recheck.run([self._own(reviewed), *self._at_risk(reviewed, resolved)])
            votes += recheck.votes.pop(self._own(reviewed)[0].address.id, [])
            errors = (vote.error for other in recheck.votes.values() for vote in other)
            failed = filter(None, (*recheck.unread, *errors))
            outcomes += [_outcome(OutcomeKind.UNDECIDED, finding, error) for error in failed]
            reviewed = load_review(db, self.session)
        outcomes += _outcomes(finding, votes)
        for other in map(reviewed.finding, self._at_risk(reviewed, resolved)):
            if stands(other) and other.severity in (Severity.BLOCKING, Severity.NON_BLOCKING):
                assert isinstance(other.subject, CodeDefect)
                outcomes.append(
                    _outcome(OutcomeKind.NEWLY_BROKEN, other, other.subject.explanation)
                )
        self.proof = Proof(
            finding.id,
            self.session.id,
            runner.masking.secrets(finding).masked(list(dict.fromkeys(outcomes))),
        )
        await record(runner, finding, finding.claims[0].claim, self.proof)

    def _own(self, reviewed: Review) -> Cluster:
        wanted = self._finding.claims[0]
        return next(c for c in reviewed.clusters if any(m.address == wanted for m in c))

    def _at_risk(self, reviewed: Review, resolved: set[str]) -> Iterator[Cluster]:
        """In the same files: the findings that came after this one, or had been resolved."""
        own = self._own(reviewed)
        found_at = own[0].opinion.created_at
        for members in reviewed.clusters:
            first = members[0]
            later = first.claim.from_recheck and first.opinion.created_at > found_at
            risky = members is not own and (later or first.address.id in resolved)
            if risky and lead_of(members).ground.file in self._files:
                yield members


def _outcomes(finding: Finding, votes: Sequence[Opinion[bool]]) -> list[Outcome]:
    """It is fixed only if every engine was heard, and none still sees it."""
    against = [
        _outcome(
            OutcomeKind.STILL_FAILING if vote.value else OutcomeKind.UNDECIDED, finding, _said(vote)
        )
        for vote in votes
        if vote.value is not False
    ]
    if not votes:
        return [
            _outcome(OutcomeKind.UNDECIDED, finding, "Its file is missing, so no engine was asked.")
        ]
    return against or [Outcome(OutcomeKind.FIXED, finding.id)]


def _said(vote: Opinion[bool]) -> str:
    return f"{brief(vote.author)}: {vote.reason or vote.error or 'It is still there.'}"


def _outcome(state: OutcomeKind, finding: Finding, reason: str) -> Outcome:
    about = f"{location(finding)}: {finding.title}"
    return Outcome(state, finding.id, criterion=about, reason=brief(reason or about))
