"""From an id that a person typed to the claims that it stands for."""

from rubricate.domain.errors import UserError
from rubricate.session.marking import KEEP, Mark
from rubricate.store import results
from rubricate.store.connection import Connection


def marks_for(db: Connection, claim: str, value: bool | None, note: str | None) -> list[Mark]:
    """Clearing a verdict clears its note too, unless a new one is given."""
    result_id, answer_id, key = results.locate(db, claim)
    graded = results.get(db, result_id)
    kept = KEEP if note is None and value is not None else note
    if (verdict := graded.find(answer_id, key)) is None:
        raise UserError(f"No criterion has the id '{claim}'.")
    if not verdict.answer.usable:
        raise UserError(f"'{claim}' belongs to an answer that failed, so it can't be graded.")
    return [Mark(result_id, answer_id, key, value, kept)]
