"""Where a person's word is needed: the next verdict to review, and a disagreement to settle."""

from collections.abc import Collection

from rubricate.core.errors import UserError
from rubricate.grading.opinions import considered, first_labels
from rubricate.grading.verdicts import Verdict
from rubricate.measure import queries
from rubricate.measure.triage import most_doubtful
from rubricate.store import results
from rubricate.store.connection import Connection


def most_doubtful_in(
    db: Connection, session_id: str, passed_over: Collection[str]
) -> tuple[str, str] | None:
    """Give the result and claim ids of the unreviewed verdict that most deserves a look."""
    waiting = queries.unreviewed(db, session_id, passed_over)
    found = most_doubtful(waiting, queries.reviewed(db, session_id))
    return found and (results.locate(db, found.claim_id)[0].result.id, found.claim_id)


def require_disagreement(verdict: Verdict) -> None:
    """First labels count too, since a later change of mind leaves an audit's tie open."""
    now = {person.value for person in considered(verdict.people)}
    if len(now) < 2 and len(set(first_labels(verdict.opinions).values())) < 2:
        raise UserError("The graders do not disagree here, so there is nothing to settle.")
