"""Tries a changed system prompt on one answer, without moving its score."""

from pathlib import Path

from rubricate.runs.jobs import send_fix
from rubricate.runs.runner import Runner


async def answer_under(runner: Runner, result_id: str, turn: int, system: tuple[Path, str]) -> None:
    """Ask a turn again under a file's system prompt, and grade the reply as a revision."""
    file, text = system
    request = f"The same question, with {file} as it now stands:\n\n{text}"
    await send_fix(runner, result_id, turn, request, system=text)
