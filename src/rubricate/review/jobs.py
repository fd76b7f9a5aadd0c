"""A review's job: engines read each part of the diff, and then check each other's reports."""

import asyncio
from dataclasses import replace
from functools import partial

from rubricate.core.claims import DefectClaim
from rubricate.core.findings import CodeLocation, DefectReport
from rubricate.core.ids import new_id
from rubricate.core.messages import text_parts
from rubricate.core.opinions import Reported
from rubricate.core.records import Answer, Purpose, Status
from rubricate.review.code import Code
from rubricate.review.diff import parse_diff
from rubricate.review.engines import ask_for_second_opinions, load_engines, read_code
from rubricate.review.findings import EngineReport
from rubricate.review.grounding import ground, version
from rubricate.review.start import code_of, load_review
from rubricate.runs.judge_call import Judge
from rubricate.runs.runner import Runner, sweep, together
from rubricate.runs.workspace import review_target
from rubricate.store import results, sessions


async def review(runner: Runner) -> None:
    session, db = runner.session, runner.db.reader
    target = review_target(session.settings)
    assert target
    diff = await asyncio.to_thread(parse_diff, sessions.source(db, session.id))
    code = code_of(target, diff)
    working_tree = code_of(replace(target, revision=None))
    await together(
        sweep(
            results.ids(db, session.id, [engine.name]),
            partial(_review_part, runner, engine, code, working_tree),
            runner.width([engine.model]),
        )
        for engine in await load_engines(runner, session.settings.models)
    )
    reviewed = load_review(db, session)

    def readers(member: EngineReport) -> dict[str, str]:
        """Give those that read the same part. None has read the newer code of a recheck."""
        peers = () if member.claim.from_recheck else reviewed.peers(member)
        return {g.result.model: g.turns[0].turn.prompt for g in peers if g.answered}

    await ask_for_second_opinions(runner, reviewed, readers)


async def _review_part(
    runner: Runner, engine: Judge, code: Code, working_tree: Code, result_id: str
) -> None:
    def locate(report: DefectReport) -> CodeLocation:
        versions = version(report, code), version(report, working_tree)
        return replace(ground(report, code), versions=versions)

    async with runner.working_on(result_id) as graded:
        if graded.turns[0].answer.status is Status.COMPLETE:
            return
        answer_id, text = new_id(), graded.turns[0].turn.prompt
        reports, reading = await read_code(
            runner, engine, text, result_id=result_id, answer_id=answer_id, purpose=Purpose.REVIEW
        )
        grounds = await asyncio.to_thread(lambda: [*map(locate, reports)])
        in_part = Status.CUT_OFF if reports else Status.ERROR
        answer = Answer(
            id=answer_id,
            turn=0,
            status=in_part if reading.error else Status.COMPLETE,
            parts=text_parts(reading.calls[-1].reply),
            error=reading.error,
            usage=reading.calls[-1].usage,
        )
        opinions = [
            engine.opinion(
                answer_id, DefectClaim(str(n)), value=True, detail=Reported(report, found)
            )
            for n, (report, found) in enumerate(zip(reports, grounds, strict=True), 1)
        ]
        await runner.save(graded.result, [answer, *reading.calls, *opinions])
