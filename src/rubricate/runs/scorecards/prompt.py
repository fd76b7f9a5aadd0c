"""What a judge is sent about one conversation. It never learns which model took part."""

import json
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from rubricate.core.codec import dump
from rubricate.core.markdown import code_blocks
from rubricate.core.messages import Message
from rubricate.core.templates import render
from rubricate.core.text import storable
from rubricate.core.tools import Tool
from rubricate.runs.scorecards.conversations import thinking_mode
from rubricate.runs.scorecards.truncation import LEAST_ROOM, fit_conversation

DEFAULT_BUDGET = 20_000
LEAST_BUDGET = 2_000
_META_PERCENT = 5

# HTML's own <meta charset=…> is left alone, or good code would look broken to the judge.
_MARKER_OPENING = re.compile(
    r"""
      <(?= \s*+ (?: /\s*+meta\b | meta\s*+> | /?\s*+conversation\b ) )
    | \[(?= \s*+ (?: /?\s*+cot\s*+\] | turn:\s*+(?:system|user|assistant|tool)
                   | \.{3}\s*+[\d,]++\s*+\w++\s++omitted ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LOOKALIKES = {"<": "‹", "[": "⟦"}


def scoring_message(
    messages: Sequence[Message],
    tags: Any,
    budget: int = DEFAULT_BUDGET,
    *,
    tools: Sequence[Tool] = (),
) -> str:
    """At most `budget` characters, unless the tags, which are never cut, leave too little room."""
    message = partial(
        render,
        "scorecard-message.md",
        thinking_mode=thinking_mode(messages),
        cot_chars=sum(len(m.thinking) for m in messages),
        response_chars=sum(len(m.text) for m in messages if m.role == "assistant"),
        turns=sum(m.role != "system" for m in messages),
        code_blocks=sum(len(code_blocks(m.text)) for m in messages),
        tags=_inert_json(tags),
    )
    meta = len(message(conversation=""))
    room = budget - max(meta, budget * _META_PERCENT // 100)
    inert = [
        Message.of(m.role, _inert(m.text), _inert(m.thinking)) for m in _with_tools(messages, tools)
    ]
    return storable(message(conversation=fit_conversation(inert, max(room, LEAST_ROOM))))


def _with_tools(messages: Sequence[Message], tools: Sequence[Tool]) -> Sequence[Message]:
    """A model reads its tools' definitions with its system prompt, and so does the judge."""
    if not tools:
        return messages
    has_system = messages[0].role == "system"
    offered = (
        dump({"name": tool.name, "description": tool.description, "parameters": tool.parameters})
        for tool in tools
    )
    lines = [*([messages[0].text] if has_system else []), "Tools offered:", *offered]
    return [Message.of("system", "\n".join(lines)), *messages[has_system:]]


def _inert(text: str) -> str:
    """Text that can't pass for a marker. Its length is kept, so that counts stay true."""
    return _MARKER_OPENING.sub(lambda found: _LOOKALIKES[found[0]], text)


def _inert_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _MARKER_OPENING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
