"""Has a judge vote on pairs of answers. It sees each pair in both orders."""

import random
from collections.abc import Iterable, Sequence
from functools import partial

from rubricate.arena import queries
from rubricate.arena.judge_prompt import SCHEMA, pair_message, read_choice
from rubricate.arena.queries import Entry
from rubricate.arena.voting import down_to
from rubricate.core.claims import PairClaim, Preference
from rubricate.core.errors import UserError
from rubricate.core.images import in_prompts
from rubricate.core.opinions import Opinion, Picks
from rubricate.core.records import JudgeCall, Purpose, Result
from rubricate.grading.judge_prompt import LEAST_ROOM
from rubricate.grading.opinions import standing_judges
from rubricate.masking.results import masked_result, secrets_of
from rubricate.runs.bill import MOST_READ, Call, bill_for
from rubricate.runs.events import Notice
from rubricate.runs.judge_call import Judge, ask, record_judge, report_failure
from rubricate.runs.panel import pair_judge
from rubricate.runs.runner import Runner
from rubricate.store import results


async def judge_pairs(runner: Runner, names: Sequence[str]) -> None:
    """Ask about the pairs that people have voted on first, as those measure the judge."""
    db, session_id = runner.db.reader, runner.session.id
    voted = {
        (each.first, each.second): each.opinions for each in queries.voted_pairs(db, [session_id])
    }
    if not (pairs := dict.fromkeys([*voted, *queries.pairs(db, session_id)])):
        raise UserError("No test here has answers from two models, so there is no pair to judge.")
    work: list[Call] = []
    for judge in (pair_judge(runner.handle, name) for name in names):
        due = [pair for pair in pairs if not _has_voted(judge, voted.get(pair, ()))]
        read = random.Random(0).sample(due, min(len(due), MOST_READ))
        for pair in read:
            sides = [
                down_to(results.get(db, each.result_id).result, each.answer_id) for each in pair
            ]
            sent = judge.version.instructions + pair_message(sides, judge.room(LEAST_ROOM))
            work.append(Call(judge, 2 * len(due) / len(read), len(sent)))
    if work:
        runner.emit(Notice(str(bill_for(work, len(pairs)))))
    await vote_on(runner, names, pairs)


def _has_voted(judge: Judge, opinions: Sequence[Opinion[Preference]]) -> bool:
    return any(o.version == judge.version.id and o.value for o in standing_judges(opinions))


async def vote_on(
    runner: Runner, names: Sequence[str], pairs: Iterable[tuple[Entry, Entry]]
) -> None:
    judges = [await record_judge(runner, pair_judge(runner.handle, name)) for name in names]
    due = [(judge, *pair) for pair in pairs for judge in judges]
    width = runner.width(judge.model for judge in judges)
    await runner.judge_each(due, lambda each: _vote(runner, *each), width, "pairs")


async def _vote(runner: Runner, judge: Judge, first: Entry, second: Entry) -> None:
    graded, claim = results.get(runner.db.reader, first.result_id), PairClaim(second.answer_id)
    given = graded.opinions.on(first.answer_id, claim)
    if runner.has_given_up(judge.model) or _has_voted(judge, given):
        return
    both = (graded.result, results.get(runner.db.reader, second.result_id).result)
    secrets = secrets_of(runner.masking, *both)
    masked: Sequence[Result] = [masked_result(secrets, each) for each in both] if secrets else both
    sides = [down_to(masked[0], first.answer_id), down_to(masked[1], second.answer_id)]
    put = partial(ask, runner, judge, result_id=first.result_id, answer_id=first.answer_id)
    images = in_prompts(sides[0].conversation(sides[0].answers[-1].turn))
    calls: list[JudgeCall] = []
    choices: list[tuple[Preference, str]] = []
    room = judge.room(LEAST_ROOM)
    while len(choices) < 2:
        message = pair_message(sides[::-1] if choices else sides, room)
        asked = await put(
            purpose=Purpose.PAIR,
            message=message,
            schema=SCHEMA,
            read=read_choice,
            secrets=secrets,
            images=images,
        )
        calls += asked.calls
        if asked.value:
            choices.append(asked.value)
        elif asked.too_long and (size := min(room or len(message), len(message))) > LEAST_ROOM:
            room = max(LEAST_ROOM, size // 2)
        else:
            failed = judge.opinion(first.answer_id, claim, error=asked.error)
            await runner.save(graded.result, [*calls, failed])
            report_failure(runner, judge, asked.error or "")
            return
    (forward, reason), (backward, _) = choices
    is_steady = forward is backward.swapped
    picked = [forward, backward]
    vote = judge.opinion(
        first.answer_id,
        claim,
        value=forward if is_steady else Preference.TIE,
        reason=secrets.unmask(reason) if is_steady else "Its choice changed with the order.",
        detail=Picks(picked.count(Preference.FIRST), picked.count(Preference.SECOND)),
    )
    await runner.save(graded.result, [*calls, vote])
