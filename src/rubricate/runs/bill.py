"""Works out what judging will take, and has it agreed, before any judge is called."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, product
from typing import NamedTuple

from rubricate.core.messages import HasParts, step_text
from rubricate.core.readonly import readonly
from rubricate.core.records import Status
from rubricate.core.text import counted
from rubricate.grading.graded import Graded
from rubricate.grading.judge_prompt import LEAST_ROOM, WINDOW, criteria_list
from rubricate.llm.prices import price_of
from rubricate.runs import queries
from rubricate.runs.events import Notice
from rubricate.runs.handle import SessionHandle
from rubricate.runs.judge_call import Judge
from rubricate.runs.judging import calls_due
from rubricate.runs.panel import Panel
from rubricate.store import results

MOST_CALLS, MOST_DOLLARS = 500, 1.0
"""Above either, the app asks first."""
TRIAL_SIZE = 50

MOST_READ = 100
"""Of more results than this, a random sample is read and the figures are scaled up."""
_CHARACTERS_PER_TOKEN = 3.5
_FRAME = 60
"""The tags around a message or a step take this many characters."""
_UNWRITTEN_ANSWER = 1_500
_REPLY_TOKENS, _VERDICT_TOKENS = 30, 70


class Call(NamedTuple):
    judge: Judge
    weight: float
    """It stands for this many calls."""
    characters: int
    reply_tokens: int = _VERDICT_TOKENS


@readonly
class Bill:
    calls: int
    tokens: int
    cost: float | None
    """It leaves out the judges whose price is not known, and is None if that is all of them."""
    is_all_priced: bool
    conversations: int

    @property
    def is_large(self) -> bool:
        return self.calls > MOST_CALLS or (self.cost or 0) > MOST_DOLLARS

    def __str__(self) -> str:
        tokens = int(float(f"{self.tokens:.2g}"))
        said = f"Judging takes {counted(self.calls, 'call')} and about {tokens:,} tokens"
        if self.cost is None:
            return f"{said}."
        cost = "under $0.01" if 0 < self.cost < 0.01 else f"about ${self.cost:,.2f}"
        return f"{said}: {cost}{'' if self.is_all_priced else ', for the judges with a price'}."


async def agreed(session: SessionHandle, panel: Panel, queue: list[str]) -> list[str]:
    """Tell the bill, and give the results to go on with: all, a random few or none."""
    if session.settings.sample or not panel.judges:
        return queue
    bill = await asyncio.to_thread(estimate, session, panel, queue)
    if not bill.calls:
        return queue
    if session.workspace.approve is None:
        session.emit(Notice(str(bill)))
        return queue
    if (count := await session.workspace.approve(bill)) >= bill.conversations:
        return queue
    due = await asyncio.to_thread(_some_due, session, panel, queue, count)
    return [result_id for result_id in queue if result_id in due]


def estimate(session: SessionHandle, panel: Panel, queue: Sequence[str]) -> Bill:
    """Count the first try of each call that is due. Second opinions can't be foreseen."""
    db = session.db.reader
    undecided = queries.undecided(db, session.id)
    weighed: list[tuple[float, Graded]] = []
    # The two kinds are sampled apart, so that the last few of a large session are not overlooked.
    for kind in (True, False):
        ids = [result_id for result_id in queue if (result_id in undecided) is kind]
        read = random.Random(0).sample(ids, min(len(ids), MOST_READ))
        weighed += [(len(ids) / len(read), results.get(db, result_id)) for result_id in read]
    work: list[Call] = []
    weights = {}
    for judge, (weight, graded) in product(panel.judges, weighed):
        for characters, reply in _calls(session, panel, judge, graded):
            work.append(Call(judge, weight, characters, reply))
            weights[graded.result.id] = weight
    return bill_for(work, round(sum(weights.values())))


def bill_for(work: Sequence[Call], conversations: int) -> Bill:
    """Add up the calls, which are listed judge by judge."""
    calls, tokens, costs = 0.0, 0.0, []
    for judge, run in groupby(work, lambda call: call.judge):
        own = list(run)
        count = sum(call.weight for call in own)
        sent = sum(call.weight * call.characters for call in own) / _CHARACTERS_PER_TOKEN
        written = sum(call.weight * call.reply_tokens for call in own)
        # A price may rise with the length of a call, so the average call is priced.
        each = price_of(judge.model, round(sent / count), round(written / count))
        costs.append(None if each is None else each * count)
        calls, tokens = calls + count, tokens + sent + written
    known = [cost for cost in costs if cost is not None]
    cost = sum(known) if known else None
    return Bill(round(calls), round(tokens), cost, known == costs, conversations)


def _some_due(session: SessionHandle, panel: Panel, queue: Sequence[str], count: int) -> set[str]:
    chosen: set[str] = set()
    for result_id in random.sample(queue, len(queue)):
        if len(chosen) == count:
            break
        graded = results.get(session.db.reader, result_id)
        if any(any(_calls(session, panel, judge, graded)) for judge in panel.judges):
            chosen.add(result_id)
    return chosen


def _calls(
    session: SessionHandle, panel: Panel, judge: Judge, graded: Graded
) -> Iterator[tuple[int, int]]:
    """Yield the characters that each call sends, and the tokens of its reply."""
    result = graded.result
    given = len(result.system or "") + sum(map(_size, result.test.history))
    sizes = (
        len(turn.turn.prompt)
        + _FRAME
        + (_UNWRITTEN_ANSWER if turn.answer.status is Status.PENDING else _size(turn.answer))
        for turn in graded.turns
    )
    before = [0, *accumulate(sizes)]
    for number, turn in enumerate(graded.turns):
        if not turn.answer.usable and result.model not in session.settings.models:
            continue
        for due in calls_due(panel, judge, turn):
            first = 1 if due[0].spans_turns else max(1, number - WINDOW)
            shown = given + before[1] + before[number + 1] - before[first]
            shown += len(turn.turn.reference or "")
            shown = min(shown, judge.room(LEAST_ROOM) or shown) + len(judge.version.instructions)
            if judge.is_quick:
                questions = sum(2 if verdict.criterion.when else 1 for verdict in due)
                yield from [(shown, 1)] * questions
            else:
                yield shown + len(criteria_list(due)), _REPLY_TOKENS + _VERDICT_TOKENS * len(due)


def _size(said: HasParts) -> int:
    return sum(len(step_text(step)) + _FRAME for step in said.steps)
