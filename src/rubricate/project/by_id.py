"""`project.by_id` acts on a printed id, in whichever session it is."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rubricate.core.claims import NA, ClaimAddress, CriterionClaim, PairClaim, Ruling
from rubricate.core.errors import UserError
from rubricate.core.ids import short
from rubricate.core.opinions import How
from rubricate.core.suite import Criterion
from rubricate.fixes.failures import failure_by_id
from rubricate.fixes.findings import finding_marks
from rubricate.grading.finding import Finding, MissedCriterion
from rubricate.grading.graded import Graded
from rubricate.grading.values import read_value
from rubricate.grading.verdicts import Verdict
from rubricate.measure.audit import answers_a_draw
from rubricate.measure.reviewing import require_disagreement
from rubricate.project.session import Session
from rubricate.project.verdicts import mark_on
from rubricate.runs.marks import KEEP, Mark, as_opinions, require_gradable
from rubricate.store import results

if TYPE_CHECKING:
    from rubricate.project.project import Project

_ONLY_CRITERIA = "Only a criterion can be marked n/a."
_IS_REAL = Criterion("The finding is real")


class ById:
    def __init__(self, project: "Project") -> None:
        self._project = project

    def finding(self, finding_id: str, *, grouped: bool = False) -> tuple[Session, Finding]:
        """If `grouped`, a miss's id stands for its whole failure."""
        if found := failure_by_id(self._project.db.reader, finding_id):
            first = results.get(self._project.db.reader, found.claims[0].result_id)
            return self._project.session(first.result.session_id), found
        session, graded, address = self._locate(finding_id)
        found = session.findings.at(graded, address)
        if grouped and isinstance(found.subject, MissedCriterion):
            return self.finding(found.subject.failure_id)
        return session, found

    def typed(
        self, claim_id: str, word: str, note: str | None, *, settle: bool = False
    ) -> list[Mark]:
        """Read a verdict, a rating, `clear` or `cant-tell`. An answer to a draw counts as blind."""
        plain = "-".join(word.lower().replace("_", " ").replace("'", "").split())
        if plain == "clear" and not settle:
            return self.marks(claim_id, None, note)
        session, graded, address = self._locate(claim_id)
        kept = KEEP if note is None else note
        if plain == "cant-tell" and not settle:
            if not self._is_drawn(verdict := self._gradable(graded, address)):
                raise UserError(
                    "cant-tell answers a draw of `audit --draw`, and this id is no open draw."
                )
            return [mark_on(graded, verdict, value=None, how=How.AUDIT, note=kept)]
        asked = _IS_REAL if session.settings.review else self._gradable(graded, address).criterion
        value = read_value(asked, word)
        if not settle:
            return self.marks(claim_id, value, note)
        require_disagreement(verdict := self._gradable(graded, address, value))
        return [mark_on(graded, verdict, value=value, how=How.SETTLED, note=kept)]

    def marks(self, claim_id: str, value: Ruling | None, note: str | None) -> list[Mark]:
        """Clearing a verdict clears its note too, unless a new one is given."""
        session, graded, address = self._locate(claim_id)
        kept = KEEP if note is None and value is not None else note
        if session.settings.review:
            if value is NA:
                raise UserError(_ONLY_CRITERIA)
            return finding_marks(session.findings.at(graded, address), real=value, note=kept)
        verdict = self._gradable(graded, address, value, clearing=value is None)
        if verdict.answer not in graded.result.current_answers() and value is not None:
            raise UserError(
                f"'{short(address.id)}' is on an attempt that no longer scores. "
                "Export the ids again."
            )
        how = How.AUDIT if value is not None and self._is_drawn(verdict) else How.IN_VIEW
        return [Mark(address.result_id, address.answer_id, address.claim, value, kept, how)]

    def store(self, marks: Sequence[Mark]) -> None:
        """Store all of them, or none."""
        db = self._project.db
        db.write_now(as_opinions(db.reader, self._project.grader, marks).store)

    def _locate(self, claim_id: str) -> tuple[Session, Graded, ClaimAddress]:
        graded, answer_id, claim = results.locate(self._project.db.reader, claim_id)
        session = self._project.session(graded.result.session_id)
        return session, graded, ClaimAddress(graded.result.id, answer_id, claim)

    def _is_drawn(self, verdict: Verdict) -> bool:
        return answers_a_draw(self._project.db.reader, verdict, self._project.grader)

    def _gradable(
        self,
        graded: Graded,
        address: ClaimAddress,
        value: Ruling | None = None,
        *,
        clearing: bool = False,
    ) -> Verdict:
        verdict = graded.find(address.answer_id, address.claim)
        is_new_pair = verdict and isinstance(verdict.claim, PairClaim) and not verdict.opinions
        if verdict is None or (is_new_pair and not self._is_drawn(verdict)):
            raise UserError(f"No criterion has the id '{short(address.id)}'.")
        require_gradable(verdict, clearing=clearing)
        if value is NA and not isinstance(verdict.claim, CriterionClaim):
            raise UserError(_ONLY_CRITERIA)
        return verdict
