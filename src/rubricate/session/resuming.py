"""Finishing a session of any kind."""

from rubricate.session.runner import Runner
from rubricate.session.running import answer_and_judge


async def finish(runner: Runner) -> None:
    """Do whatever is missing or failed, and nothing else."""
    await answer_and_judge(runner)
