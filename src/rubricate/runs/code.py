"""Runs the code in stored answers, once the user has asked for that."""

import asyncio
import os
from weakref import WeakKeyDictionary

from rubricate.core.execution import SandboxFailed
from rubricate.grading import checks
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.verdicts import Verdict
from rubricate.runs.answers import checked
from rubricate.runs.runner import Runner, sweep
from rubricate.store import results

_AT_ONCE = min(4, max(1, (os.cpu_count() or 1) // 2))
"""Few, since a program that has to wait for a core could time out through no fault of its own."""
_places: WeakKeyDictionary[Runner, asyncio.Semaphore] = WeakKeyDictionary()


def runs_due(turn: GradedTurn) -> dict[Verdict, checks.Check]:
    """The checks that run code, and have not yet had a sandbox to run it in."""
    return {
        verdict: check
        for verdict in turn.live
        if turn.answer.usable
        and (verdict.check is None or verdict.check.output is None)
        and (check := checks.check_for(verdict.criterion, turn.turn.prompt))
        and check.runs_code
    }


async def run_code(runner: Runner, graded: Graded, turn: GradedTurn) -> Graded:
    """A sandbox that fails stores nothing, so the next job tries again."""
    is_allowed = runner.session.settings.run_code or runner.workspace.config.run_code
    if not (is_allowed and (due := runs_due(turn))):
        return graded
    from rubricate.host.sandbox import Sandbox

    sandbox = Sandbox(runner.workspace.config.code_timeout)
    try:
        for verdict, check in due.items():
            async with _places.setdefault(runner, asyncio.Semaphore(_AT_ONCE)):
                opinion = await asyncio.to_thread(checked, graded, verdict, check, sandbox.execute)
            graded = await runner.save(graded.result, [opinion])
    except SandboxFailed as failure:
        runner.fail(str(failure))
    finally:
        sandbox.cancelled.set()  # a cancelled job would otherwise wait for its thread
    return graded


async def run_stored_code(runner: Runner, first: str) -> None:
    """Run the code in every current answer, beginning with one result's."""

    async def run(result_id: str) -> None:
        async with runner.working_on(result_id) as graded:
            for turn in graded.turns:
                graded = await run_code(runner, graded, turn)

    queue = dict.fromkeys([first, *results.ids(runner.db.reader, runner.session.id)])
    await sweep(queue, run, _AT_ONCE)
