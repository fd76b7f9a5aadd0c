"""Runs the sample session through the real jobs, with replies replayed from a file."""

import asyncio
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rubricate.core.messages import Message, ToolCall
from rubricate.core.models import Model
from rubricate.core.replies import Completion, StreamEvent, TextChunk, ThinkingChunk
from rubricate.core.sessions import Settings
from rubricate.llm.failures import CallFailed
from rubricate.runs.recording import JUDGES, RecordedReply, recording

UNPACED = 1
"""This is the `concurrency` of a sample session whose replies all come at once."""
_WORD_SECONDS = 0.03
_CRITERION = re.compile(r'<criterion id="(\d+)">(.*?)</criterion>', re.DOTALL)
_NOT_RECORDED = "The sample has no recorded reply to this. Start a session with a real model."


def replay_client(settings: Settings) -> "ReplayClient | None":
    """Give the client that stands in for the sample's models. Other sessions have none."""
    is_watched = settings.concurrency is None and not settings.verifies
    return ReplayClient(paced=is_watched) if settings.sample else None


class ReplayClient:
    def __init__(self, *, paced: bool) -> None:
        self._pause = _WORD_SECONDS if paced else 0

    def server(self, model: Model) -> str:
        return "sample"

    def limit(self, model: Model) -> int:
        return 2

    async def aclose(self) -> None:
        """It holds nothing open."""

    async def complete(
        self,
        model: Model,
        messages: Sequence[Message],
        *,
        on_event: Callable[[StreamEvent], None] | None = None,
        **options: object,
    ) -> Completion:
        asked = next(said.text for said in reversed(messages) if said.role == "user")
        calls_made = sum(isinstance(part, ToolCall) for part in messages[-1].parts)
        is_fixed = messages[0].text == recording().fixed_system
        for recorded in recording().replies:
            reply = recorded.reply
            is_asked = (recorded.model, recorded.prompt) == (model.model, asked)
            if on_event and is_asked and (is_fixed or not recorded.after_fix):
                return await self._stream([*reply.get("calls", ()), reply][calls_made], on_event)
            if model.name in JUDGES and f"{reply['text']}\n</answer-" in asked:
                return await self._judge(JUDGES.index(model.name), recorded, asked)
        raise CallFailed(_NOT_RECORDED)

    async def _stream(
        self, reply: Mapping[str, Any], on_event: Callable[[StreamEvent], None]
    ) -> Completion:
        thinking, text = reply.get("thinking", ""), reply.get("text", "")
        for kind, words in ((ThinkingChunk, thinking), (TextChunk, text)):
            for word in re.findall(r"\s*\S+", words):
                await asyncio.sleep(self._pause)
                on_event(kind(word))
        if "name" not in reply:
            return Completion(text, thinking)
        await asyncio.sleep(self._pause * 15)
        call = ToolCall(reply["name"], json.dumps(reply["arguments"]))
        return Completion(text, thinking, tool_calls=(call,))

    async def _judge(self, judge: int, recorded: RecordedReply, asked: str) -> Completion:
        await asyncio.sleep(self._pause * 8 * (judge + 1))
        verdicts = {}
        for number, criterion in _CRITERION.findall(asked):
            if criterion not in recorded.verdicts:
                raise CallFailed(_NOT_RECORDED)
            votes, evidence, *reasons = recorded.verdicts[criterion]
            verdicts[number] = {
                "evidence": evidence,
                "reason": reasons[-1] if votes.count(votes[judge]) == 1 else reasons[0],
                "verdict": "MET" if votes[judge] == "+" else "NOT MET",
            }
        reply = {"verdicts": verdicts, "context_handling": recorded.reply.get("context")}
        return Completion(json.dumps(reply))
