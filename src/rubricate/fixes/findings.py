"""Gathers the findings of graded answers, and records people's word on any finding."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import chain

from rubricate.core.claims import EditClaim
from rubricate.core.errors import UserError
from rubricate.core.findings import Closed, Edit
from rubricate.core.sessions import SessionInfo
from rubricate.fixes.misses import misses, wrong_keys
from rubricate.fixes.prompts import PromptWriter
from rubricate.fixes.queries import with_findings
from rubricate.fixes.setups import remembered
from rubricate.fixes.target import find_target
from rubricate.grading.finding import Finding, MissedCriterion, WrongKey
from rubricate.grading.graded import Graded
from rubricate.host.files import config_file, default_database
from rubricate.masking.results import secrets_of
from rubricate.masking.secrets import Masking, Secrets
from rubricate.runs.marks import KEEP, Keep, Mark
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions
from rubricate.store.connection import Connection


def prompt_writer(
    workspace: Workspace, masking: Masking | None = None, *, to_share: bool = False
) -> PromptWriter:
    """Prompts that are shared, as in an export, name none of Rubricate's files on this machine."""
    config, database = workspace.config, workspace.db.path.absolute()
    masking = masking or workspace.masking()

    def find_secrets(finding: Finding) -> Secrets:
        quoted = finding.failure.examples if finding.failure else [finding]
        ids = dict.fromkeys(claim.result_id for each in quoted for claim in each.claims)
        return secrets_of(masking, *(results.get(workspace.db.reader, each).result for each in ids))

    def remembers_model(miss: MissedCriterion) -> bool:
        db = workspace.db.reader
        session = sessions.find(db, miss.session)
        return session.settings.sample or (not to_share and bool(remembered(db, session).model))

    return PromptWriter(
        config.agents,
        config.templates.get("fix"),
        find_target=partial(find_target, config),
        find_secrets=find_secrets,
        remembers_model=remembers_model,
        database=None if to_share or database == default_database().absolute() else database,
        config_file=None if to_share else config_file(),
    )


def findings(db: Connection, session: SessionInfo) -> Iterator[Finding]:
    for result_id, _ in with_findings(db, session.id):
        yield from findings_of_result(db, session, results.get(db, result_id))


def findings_near(db: Connection, session: SessionInfo, position: int, reach: int) -> list[Finding]:
    """List the findings of up to `reach` results on each side of a test."""
    listed = with_findings(db, session.id)
    first, last = (bisect_left(listed, p, key=lambda row: row[1]) for p in (position, position + 1))
    near = listed[max(0, first - reach) : last + reach]
    found = (findings_of_result(db, session, results.get(db, result_id)) for result_id, _ in near)
    return list(chain.from_iterable(found))


def findings_of_result(db: Connection, session: SessionInfo, graded: Graded) -> list[Finding]:
    """A wrong key is listed under the test's first result alone."""
    return [
        finding
        for turn in range(len(graded.turns))
        for _, finding in findings_of_turn(db, session, graded, turn)
        if finding.claims[0].result_id == graded.result.id
    ]


def findings_of_turn(
    db: Connection, session: SessionInfo, graded: Graded, turn: int
) -> list[tuple[int, Finding]]:
    """Give each with its criterion's index. A miss comes before the same criterion's wrong key."""
    found = list(misses(session, graded, graded.turns[turn]))
    if graded.result.amendments:
        first = results.get(db, results.of_test(db, session.id, graded.result.position)[0])
        found += wrong_keys(session, first, first.turns[turn])
    return found


def finding_marks(
    finding: Finding, *, real: bool | Keep | None = KEEP, note: str | Keep | None = KEEP
) -> list[Mark]:
    """A verdict goes on each engine's own report, so that no later merge can orphan it."""
    subject, value = finding.subject, real
    if isinstance(subject, WrongKey):
        if real is KEEP:
            raise UserError("A wrong key's note is the one given when it was voided.")
        return edit_marks(finding, Edit(closed=None if real else Closed.REJECTED))
    if finding.failure and finding.failure.misses > 1 and real is not KEEP:
        raise UserError(
            f"A verdict is on one answer, and this failure has {finding.failure.misses:,}. "
            "g lists them one by one, or ctrl+p sets them all aside."
        )
    if isinstance(subject, MissedCriterion) and isinstance(real, bool):
        value = real == subject.unwanted
    return [Mark(c.result_id, c.answer_id, c.claim, value, note) for c in finding.claims]


def edit_marks(finding: Finding, edit: Edit) -> list[Mark]:
    first = finding.claims[0]
    claim = EditClaim(finding.edit_claim or first.claim)
    return [Mark(first.result_id, first.answer_id, claim, edit)]
