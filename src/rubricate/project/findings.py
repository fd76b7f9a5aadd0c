"""Findings and their fix prompts, from answers and from reviews of a diff."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rubricate.core.claims import ClaimAddress
from rubricate.core.errors import UserError
from rubricate.core.sessions import SessionInfo
from rubricate.fixes.failures import failure_by_id
from rubricate.fixes.findings import edit_marks, finding_marks, findings_of_turn
from rubricate.fixes.findings import prompt_of as prompt_of
from rubricate.fixes.findings import prompt_writer as prompt_writer
from rubricate.fixes.prompts import Fix, Joined
from rubricate.fixes.retry import answer_under
from rubricate.fixes.sample_verify import SampleVerifier
from rubricate.fixes.target import changed_system, find_target
from rubricate.fixes.verify import FailureVerifier, Options
from rubricate.fixes.verify import Verifier as Verifier
from rubricate.grading.finding import CodeDefect, Finding, MissedCriterion, Place, notes_of
from rubricate.grading.graded import Graded
from rubricate.grading.opinions import standing_people
from rubricate.masking.secrets import Masking
from rubricate.project.kinds import kind_of
from rubricate.project.review_proof import DefectVerifier
from rubricate.review.recheck import recheck
from rubricate.review.report import fails
from rubricate.review.start import load_review
from rubricate.review.start import start_review as start_review
from rubricate.runs import jobs
from rubricate.runs.marks import Change, record
from rubricate.runs.runner import Job, Runner
from rubricate.runs.start import model_names
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions


def fixes(
    workspace: Workspace,
    session: SessionInfo,
    masking: Masking | None = None,
    *,
    grouped: bool = False,
) -> Iterator[Fix]:
    kind, db = kind_of(session), workspace.db.reader
    found = kind.failures(db, session) if grouped else kind.findings(db, session)
    return map(prompt_writer(workspace, masking).fix, found)


def near(runner: Runner, position: int) -> tuple[list[Finding], str]:
    """As many findings as a screen needs around a test, and a few words on them all."""
    return kind_of(runner.session).findings_near(runner, position)


def failures_near(runner: Runner, finding: Finding | None) -> tuple[list[Finding], str]:
    """The same, with one finding for each failure."""
    return kind_of(runner.session).failures_near(runner, finding)


def of_turn(runner: Runner, graded: Graded, turn: int) -> list[tuple[int, Finding]]:
    """Each with the index of its criterion."""
    return findings_of_turn(runner.db.reader, runner.session, graded, turn)


def by_id(workspace: Workspace, finding_id: str, *, grouped: bool = False) -> Finding:
    """In any session. If `grouped`, a miss's id stands for its whole failure."""
    db = workspace.db.reader
    if found := failure_by_id(db, finding_id):
        return found
    graded, answer_id, claim = results.locate(db, finding_id)
    session = sessions.find(db, graded.result.session_id)
    address = ClaimAddress(graded.result.id, answer_id, claim)
    found = kind_of(session).finding_at(db, session, graded, address)
    if grouped and isinstance(found.subject, MissedCriterion):
        return by_id(workspace, found.subject.failure_id)
    return found


def all_prompts(workspace: Workspace, session: SessionInfo) -> Joined:
    """One for each failure, the commonest first, and as many as a clipboard takes."""
    found = kind_of(session).failures(workspace.db.reader, session)
    if (joined := prompt_writer(workspace).joined(found)) is None:
        raise UserError("No finding has a prompt.")
    return joined


async def mark(workspace: Workspace, finding: Finding, *, real: bool) -> Change:
    return await record(workspace, finding_marks(finding, real=real))


def own_note(workspace: Workspace, finding: Finding) -> str:
    first = finding.claims[0]
    said = results.get(workspace.db.reader, first.result_id).opinions.on(
        first.answer_id, first.claim
    )
    return notes_of([o for o in standing_people(said) if o.author == workspace.grader]) or ""


async def note(workspace: Workspace, finding: Finding, text: str) -> Change:
    return await record(workspace, finding_marks(finding, note=text or None))


async def edit(workspace: Workspace, finding: Finding, **changes: Any) -> Change:
    return await record(workspace, edit_marks(finding, replace(finding.edit, **changes)))


def send_fix(runner: Runner, finding: Finding) -> MissedCriterion:
    """Ask the model to correct a miss, and grade its reply.

    If its system prompt's file has changed, it is asked the same question under that instead.
    """
    first = finding.failure.examples[0] if finding.failure else finding
    miss, workspace = first.subject, runner.workspace
    if not isinstance(miss, MissedCriterion):
        raise UserError("A wrong key is fixed in the suite file, not by the model.")
    result_id, turn = first.claims[0].result_id, miss.turn
    if miss.setup.model and (system := changed_system(workspace.config, miss)):
        runner.start(partial(answer_under, system=system, result_id=result_id, turn=turn))
        return miss
    # The model can't change a file, so it is asked for a corrected answer.
    prompt = prompt_of(workspace, replace(first, subject=replace(miss, fix_target=None)))
    runner.start(partial(jobs.send_fix, fix_prompt=prompt, result_id=result_id, turn=turn))
    return miss


def needs_system_file(workspace: Workspace, miss: MissedCriterion) -> bool:
    """Whether its fix is a new system prompt, which `verify` must be given."""
    return find_target(workspace.config, miss).place is Place.NEW_FILE


def verifier(
    workspace: Workspace,
    finding: Finding,
    *,
    model: str | None = None,
    system_file: str | None = None,
    repeat: int | None = None,
) -> Verifier:
    """What proves a fix: `run` it on a runner for its `session`, and then read its `proof`."""
    db = workspace.db.reader
    session = sessions.find(db, results.get(db, finding.claims[0].result_id).result.session_id)
    if isinstance(finding.subject, MissedCriterion):
        whole = finding if finding.failure else by_id(workspace, finding.subject.failure_id)
        options = Options(model, system_file, repeat)
        kind = SampleVerifier if session.settings.sample else FailureVerifier
        return kind(workspace, session, whole, options)
    if isinstance(finding.subject, CodeDefect):
        return DefectVerifier(workspace, session, finding, Options(model, system_file, repeat))
    raise UserError("A wrong key is fixed in the suite. Check that with `rubricate lint`.")


def recheck_review(workspace: Workspace, engines: Sequence[str] = ()) -> Job:
    return partial(recheck, names=model_names(workspace, engines))


def review_fails(workspace: Workspace, session: SessionInfo, level: str) -> bool:
    return fails(load_review(workspace.db.reader, session), level)
