"""Tries a changed system prompt on one answer, without moving its score."""

from dataclasses import replace
from pathlib import Path

from rubricate.core.messages import Message
from rubricate.runs.answers import store_answer, stream_answer
from rubricate.runs.jobs import session_panel
from rubricate.runs.judging import judge_turn
from rubricate.runs.runner import Runner
from rubricate.runs.stream import Stream


async def answer_under(runner: Runner, result_id: str, turn: int, system: tuple[Path, str]) -> None:
    """Ask a turn again under a file's system prompt, and grade the reply as a revision."""
    file, text = system
    panel = await session_panel(runner)
    async with runner.working_on(result_id) as graded:
        before = graded.turns[turn].answer
        asked = [each for each in graded.result.conversation(turn) if each.role != "system"]
        messages = [Message.of("system", text), *asked] if text else asked
        answer = await stream_answer(runner, graded.result, Stream(turn, revising=True), messages)
        request = f"The same question, with {file} as it now stands:\n\n{text}"
        revision = replace(answer, follows=before.follows, revises=before.id, request=request)
        graded = await store_answer(runner, graded, revision)
        await judge_turn(runner, panel, graded, graded.attempt(graded.result.answers[-1]))
