"""Reading answers with their verdicts, and giving one's own."""

import re
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from rubricate.core.claims import Claim, ClaimAddress, ScoreClaim
from rubricate.core.errors import NotSaved, UserError
from rubricate.core.opinions import How
from rubricate.core.records import Answer, JudgeCall, Purpose
from rubricate.core.suite import TOP_SCORE
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.verdicts import Verdict
from rubricate.measure.reviewing import most_doubtful_in
from rubricate.project.kinds import kind_of
from rubricate.runs import queries
from rubricate.runs.jobs import judge_test
from rubricate.runs.marks import (
    KEEP,
    NO_ANSWER,
    amend,
    as_opinions,
    has_word,
    is_own_word,
    record,
    require_gradable,
)
from rubricate.runs.marks import Change as Change
from rubricate.runs.marks import Mark as Mark
from rubricate.runs.marks import criterion_ref as criterion_ref
from rubricate.runs.queries import TestLine as TestLine
from rubricate.runs.runner import Runner
from rubricate.runs.workspace import Workspace
from rubricate.store import results, sessions


def result(workspace: Workspace, result_id: str) -> Graded:
    return results.get(workspace.db.reader, result_id)


def count_tests(runner: Runner) -> int:
    return results.count_tests(runner.db.reader, runner.session.id)


def test_lines(runner: Runner, first: int, last: int) -> list[TestLine]:
    return queries.lines(runner.db.reader, runner.session.id, first, last)


def most_doubtful(runner: Runner, passed_over: Collection[str]) -> tuple[str, str] | None:
    """The result and claim ids of the unreviewed verdict that most deserves a look."""
    return most_doubtful_in(runner.db.reader, runner.session.id, passed_over)


def missed_by_all(peers: Sequence[Graded], turn: int) -> frozenset[Claim[bool]]:
    """The criteria of a turn that two or more models answered, and every one missed."""
    if len({peer.result.model for peer in peers}) < 2:
        return frozenset()
    missed = ({v.claim for v in peer.turns[turn].criteria if v.missed} for peer in peers)
    return frozenset(set.intersection(*missed))


def judge_calls(
    workspace: Workspace, result_id: str, answer: Answer, purpose: Purpose
) -> list[JudgeCall]:
    calls = results.calls(workspace.db.reader, result_id)
    if not (about := [c for c in calls if c.answer_id == answer.id and c.purpose is purpose]):
        raise UserError("No judge has been asked about this answer.")
    return about


def gradable(runner: Runner, graded: Graded, answer: Answer, verdict: Verdict | None) -> Verdict:
    """The verdict, if a person may grade it now. An answer that is being replaced may not be."""
    stream = runner.streams.get(graded.result.id)
    replacing = stream and not stream.revising and stream.turn == answer.turn
    if replacing or not answer.usable:
        raise NotSaved(NO_ANSWER)
    if verdict is None:
        raise UserError("This turn has no criteria. S gives the test your own score.")
    require_gradable(verdict)
    return verdict


async def mark(runner: Runner, graded: Graded, verdict: Verdict, value: int | None) -> Change:
    """Store true or false, or a point on the criterion's scale. None clears the grader's own."""
    gradable(runner, graded, verdict.answer, verdict)
    scale = verdict.criterion.scale
    if value is not None and not (
        type(value) is int and value in scale.points if scale else type(value) is bool
    ):
        raise NotSaved(how_to_grade(verdict))
    return await record(runner.workspace, [_mark(graded, verdict, value=value)])


async def rate(runner: Runner, graded: Graded, verdict: Verdict, text: str) -> Change:
    """Store a rating as it was typed. An empty one clears the grader's own."""
    if not re.fullmatch(r"[0-9]{0,9}", text):
        raise NotSaved(how_to_grade(verdict))
    return await mark(runner, graded, verdict, int(text) if text else None)


def how_to_grade(verdict: Verdict) -> str:
    if scale := verdict.criterion.scale:
        return f"Type a whole number from {scale.low} to {scale.high}."
    return "m marks it MET, and x NOT MET."


async def accept(runner: Runner, graded: Graded, verdict: Verdict) -> Change | None:
    """Take the machine's verdict, unless the grader has given one of their own."""
    if is_own_word(verdict.said_by(runner.workspace.grader), verdict.machine):
        return None
    return await mark(runner, graded, verdict, _machine_verdict(verdict))


async def override(runner: Runner, graded: Graded, verdict: Verdict) -> Change:
    """Give the opposite of the machine's verdict, or toggle a flag."""
    was = verdict.value if verdict.is_rating else _machine_verdict(verdict)
    return await mark(runner, graded, verdict, not was)


async def accept_rest(
    runner: Runner, graded: Graded, turn: GradedTurn
) -> tuple[Change | None, list[Verdict]]:
    """Accept what nobody has reviewed. Also gives the verdicts that had nothing to accept."""
    rest = [
        v for v in (*graded.shown(turn), *turn.ratings) if not v.void and not has_word(v.people)
    ]
    marks = [_mark(graded, v, value=v.machine, how=How.BULK) for v in rest if v.acceptable]
    change = await record(runner.workspace, marks) if marks else None
    return change, [verdict for verdict in rest if not verdict.acceptable]


async def note(runner: Runner, graded: Graded, verdict: Verdict, text: str) -> Change:
    return await record(runner.workspace, [_mark(graded, verdict, note=text or None)])


def require_answered(graded: Graded) -> None:
    if not graded.answered:
        raise UserError("Every turn needs an answer before the test can be scored.")


async def give_score(runner: Runner, graded: Graded, text: str) -> Change:
    """A person's own score for a test, as they typed it. An empty one clears it."""
    require_answered(graded)
    if text not in ("", *map(str, range(TOP_SCORE + 1))):
        raise UserError(f"A score is a whole number from 0 to {TOP_SCORE}, not '{text}'.")
    last, score = graded.turns[-1].answer, int(text) if text else None
    return await record(runner.workspace, [Mark(graded.result.id, last.id, ScoreClaim(), score)])


async def void(runner: Runner, graded: Graded, verdict: Verdict, why: str) -> Change:
    return await amend(runner.workspace, graded, verdict, void=True, note=why or None)


async def restore(runner: Runner, graded: Graded, verdict: Verdict) -> Change:
    return await amend(runner.workspace, graded, verdict, void=False, note=None)


async def reword(runner: Runner, graded: Graded, verdict: Verdict, text: str) -> Change | None:
    """Reword a criterion for every model, and have it judged again. None if nothing changed."""
    if text in ("", verdict.criterion.text):
        return None
    written = graded.result.criteria(verdict.answer.turn)[criterion_ref(verdict)]
    wording = None if text == written.text else text
    change = await amend(runner.workspace, graded, verdict, void=False, text=wording)
    runner.start(partial(judge_test, position=graded.result.position))
    return change


def marks_by_id(
    workspace: Workspace, claim_id: str, value: bool | None, note: str | None
) -> list[Mark]:
    """Clearing a verdict clears its note too, unless a new one is given."""
    db = workspace.db.reader
    graded, answer_id, claim = results.locate(db, claim_id)
    session = sessions.find(db, graded.result.session_id)
    address = ClaimAddress(graded.result.id, answer_id, claim)
    kept = KEEP if note is None and value is not None else note
    return kind_of(session).marks_by_id(db, session, graded, address, value, kept, workspace.grader)


def store_marks(workspace: Workspace, marks: Sequence[Mark]) -> None:
    """All of them, or none."""
    workspace.db.write_now(as_opinions(workspace.db.reader, workspace.grader, marks).store)


def _mark(graded: Graded, verdict: Verdict, **change: Any) -> Mark:
    return Mark(graded.result.id, verdict.answer.id, verdict.claim, **change)


def _machine_verdict(verdict: Verdict) -> Any:
    if not verdict.acceptable:
        split = verdict.is_rating and verdict.split
        cause = "The judges are split here." if split else "There is no verdict here."
        raise NotSaved(f"{cause} {how_to_grade(verdict)}")
    return verdict.machine
