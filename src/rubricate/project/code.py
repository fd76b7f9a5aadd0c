"""Running the code in stored answers."""

from rubricate.core.errors import UserError
from rubricate.core.execution import SandboxFailed
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.host.confinement import sandbox_program
from rubricate.runs.code import run_stored_code, runs_due
from rubricate.runs.runner import Runner


def require_code_to_run(graded: Graded) -> None:
    if not any(turn.answer.usable for turn in graded.turns):
        raise UserError("There is no finished answer here yet.")
    if not any(map(runs_due, graded.turns)):
        if any(map(_was_run, graded.turns)):
            raise UserError("This answer's code has been run.")
        raise UserError("No criterion here runs code. Add one such as “The Python code runs”.")
    try:
        sandbox_program()
    except SandboxFailed as failure:
        raise UserError(str(failure)) from None


def run_code(runner: Runner, first: Graded) -> None:
    """Run the code in the session's answers, this one first, and in those still to come."""

    async def job(runner: Runner) -> None:
        await runner.change_settings(run_code=True)
        await run_stored_code(runner, first.result.id)

    runner.start(job)


def _was_run(turn: GradedTurn) -> bool:
    return any(verdict.check and verdict.check.output is not None for verdict in turn.live)
