"""`session.verdicts`: reading answers with their verdicts, and giving one's own."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from rubricate.core.bands import TOP_SCORE
from rubricate.core.claims import NA, Claim, Ruling, ScoreClaim
from rubricate.core.errors import NotSaved, UserError
from rubricate.core.opinions import How
from rubricate.core.records import Answer, JudgeCall, Purpose
from rubricate.grading.graded import Graded
from rubricate.grading.values import how_to_grade, read_value, require_allowed
from rubricate.grading.verdicts import Verdict
from rubricate.measure.reviewing import most_doubtful_in
from rubricate.project.part import Part
from rubricate.rubric.changes import amend
from rubricate.runs import queries
from rubricate.runs.hiding import lettered
from rubricate.runs.jobs import judge_test
from rubricate.runs.marks import (
    NO_ANSWER,
    Change,
    Mark,
    has_word,
    is_own_word,
    record,
    require_gradable,
)
from rubricate.runs.queries import TestLine
from rubricate.store import results


class Verdicts(Part):
    def result(self, result_id: str) -> Graded:
        return results.get(self._db, result_id)

    def count_tests(self) -> int:
        return results.count_tests(self._db, self._session.id)

    def test_lines(self, first: int, last: int) -> list[TestLine]:
        lines = queries.lines(self._db, self._session.id, first, last)
        return list(lettered(lines)) if self._session.hides_models() else lines

    def most_doubtful(self, passed_over: Collection[str]) -> tuple[str, str] | None:
        """Give the result and claim ids of the unreviewed verdict that most deserves a look."""
        return most_doubtful_in(self._db, self._session.id, passed_over)

    def judge_calls(self, result_id: str, answer: Answer, purpose: Purpose) -> list[JudgeCall]:
        calls = results.calls(self._db, result_id)
        return [call for call in calls if call.answer_id == answer.id and call.purpose is purpose]

    def gradable(self, graded: Graded, answer: Answer, verdict: Verdict | None) -> Verdict:
        """Give the verdict if it may be graded now, which it may not while it is being replaced."""
        stream = self._session.streams.get(graded.result.id)
        replacing = stream and not stream.revising and stream.turn == answer.turn
        if replacing or not answer.usable:
            raise NotSaved(NO_ANSWER)
        if verdict is None:
            raise UserError("This turn has no criteria. You can give the test a score of your own.")
        require_gradable(verdict)
        return verdict

    async def mark(self, graded: Graded, verdict: Verdict, value: int | Ruling | None) -> Change:
        """Store true, false or N/A, or a point on the scale. None clears the grader's own."""
        self.gradable(graded, verdict.answer, verdict)
        require_allowed(verdict, value)
        return await record(self._project, [mark_on(graded, verdict, value=value)])

    async def rate(self, graded: Graded, verdict: Verdict, text: str) -> Change:
        """Store a rating as it was typed. An empty one clears the grader's own."""
        return await self.mark(
            graded, verdict, read_value(verdict.criterion, text) if text else None
        )

    async def accept(self, graded: Graded, verdict: Verdict) -> Change | None:
        """Take the machine's verdict, unless the grader has given one of their own."""
        if is_own_word(verdict.said_by(self._project.grader), verdict.machine):
            return None
        return await self.mark(graded, verdict, _machine_verdict(verdict))

    async def override(self, graded: Graded, verdict: Verdict) -> Change:
        """Give the opposite of the machine's verdict, or toggle a flag. N/A becomes a miss."""
        was = verdict.value if verdict.is_rating else _machine_verdict(verdict)
        return await self.mark(graded, verdict, verdict.bad_outcome if was is NA else not was)

    async def accept_rest(
        self, graded: Graded, selected: Verdict
    ) -> tuple[Change | None, list[Verdict]]:
        """Accept the unreviewed criteria beside this one, or the unreviewed ratings if it is one.

        Also gives those that had nothing to accept.
        """
        turn = graded.turns[selected.answer.turn]
        beside = turn.ratings if selected.is_on_card else graded.shown(turn)
        rest = [v for v in beside if not v.void and not has_word(v.people)]
        marks = [mark_on(graded, v, value=v.machine, how=How.BULK) for v in rest if v.acceptable]
        change = await record(self._project, marks) if marks else None
        return change, [verdict for verdict in rest if not verdict.acceptable]

    async def note(self, graded: Graded, verdict: Verdict, text: str) -> Change:
        return await record(self._project, [mark_on(graded, verdict, note=text or None)])

    async def give_score(self, graded: Graded, text: str) -> Change:
        """Store a person's own score for a test, as they typed it. An empty one clears it."""
        require_answered(graded)
        if text not in ("", *map(str, range(TOP_SCORE + 1))):
            raise UserError(f"A score is a whole number from 0 to {TOP_SCORE}, not '{text}'.")
        last, score = graded.turns[-1].answer, int(text) if text else None
        return await record(self._project, [Mark(graded.result.id, last.id, ScoreClaim(), score)])

    async def void(self, graded: Graded, verdict: Verdict, why: str) -> Change:
        return await self._amend(graded, verdict, void=True, note=why or None)

    async def restore(self, graded: Graded, verdict: Verdict) -> Change:
        return await self._amend(graded, verdict, void=False, note=None)

    async def reword(self, graded: Graded, verdict: Verdict, text: str) -> Change | None:
        """Reword a criterion for every model, and have it judged again. None if nothing changed."""
        if text in ("", verdict.criterion.text):
            return None
        change = await self._amend(graded, verdict, void=False, text=text)
        self._session.start(partial(judge_test, position=graded.result.position))
        return change

    async def _amend(self, graded: Graded, verdict: Verdict, **changes: Any) -> Change:
        return await amend(self._project, self._info.id, lambda: [(graded, verdict)], **changes)


def missed_by_all(peers: Sequence[Graded], turn: int) -> frozenset[Claim[bool]]:
    """Give the criteria of a turn that two or more models answered, and every one missed."""
    if len({peer.result.model for peer in peers}) < 2:
        return frozenset()
    missed = ({v.claim for v in peer.turns[turn].criteria if v.missed} for peer in peers)
    return frozenset(set.intersection(*missed))


def require_answered(graded: Graded) -> None:
    if not graded.answered:
        raise UserError("Every turn needs an answer before the test can be scored.")


def mark_on(graded: Graded, verdict: Verdict, **change: Any) -> Mark:
    return Mark(graded.result.id, verdict.answer.id, verdict.claim, **change)


def _machine_verdict(verdict: Verdict) -> Any:
    if not verdict.acceptable:
        split = verdict.is_rating and verdict.split
        cause = "The judges are split here." if split else "There is no verdict here."
        raise NotSaved(f"{cause} {how_to_grade(verdict.criterion)}")
    return verdict.machine
