"""Writes what a judge is sent about one conversation. It never learns which model took part.

To fit a budget, the system prompt, the first and last requests, and the last thinking and answer
are kept first. Other turns fill any room that is left, newest first. A long text keeps its start,
its end and three evenly spaced fragments. Every gap is marked and counted.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from rubricate.core.codec import dump
from rubricate.core.markdown import code_blocks
from rubricate.core.messages import Message
from rubricate.core.templates import render
from rubricate.core.text import storable
from rubricate.core.tools import Tool
from rubricate.grading.shortening import share, shorten
from rubricate.runs.scorecards.conversations import thinking_mode

DEFAULT_BUDGET = 20_000
LEAST_BUDGET = 2_000
_META_PERCENT = 5

TextKind = Literal["instruction", "thinking", "response"]
TextId = tuple[int, TextKind]
"""It holds a text's turn, counted from 0, and what it is there."""

LEAST_ROOM = 1_600
"""With less, the marks alone would crowd out the text."""

_SHARES: Mapping[TextKind, int] = {"instruction": 15, "thinking": 45, "response": 40}
_WORTH_KEEPING = 800
"""A lesser turn is left out sooner than have a text of it cut shorter than this."""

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
    """Fit `budget` characters, unless the tags, which are never cut, leave too little room."""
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
    """Keep text from passing for a marker. Its length is kept, so that counts stay true."""
    return _MARKER_OPENING.sub(lambda found: _LOOKALIKES[found[0]], text)


def _inert_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return _MARKER_OPENING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def fit_conversation(messages: Sequence[Message], room: int) -> str:
    """Write the turns as a judge reads them, in at most `room` characters."""
    texts = {p: text for turn, m in enumerate(messages) for p, text in _parts(turn, m).items()}
    if len(whole := _written(messages, texts)) <= room:
        return whole
    core = _core_turns(messages)
    needs = {part: len(text) for part, text in texts.items() if part[0] in core}
    marks = len(_written(messages, dict.fromkeys(needs, "")))
    limits = _share_by_kind(needs, room - marks)
    lesser = [turn for turn in reversed(range(len(messages))) if turn not in core]
    limits |= _share_among_lesser(messages, lesser, room - marks - sum(limits.values()))
    return _written(messages, {part: shorten(texts[part], limit) for part, limit in limits.items()})


def _parts(turn: int, message: Message) -> dict[TextId, str]:
    if message.role != "assistant":
        return {(turn, "instruction"): message.text}
    thinking: dict[TextId, str] = {(turn, "thinking"): message.thinking} if message.thinking else {}
    return thinking | {(turn, "response"): message.text}


def _turn(turn: int, message: Message, texts: Mapping[TextId, str]) -> str:
    lines = [f"[TURN: {message.role}]"]
    for part in _parts(turn, message):
        lines += ["[COT]", texts[part], "[/COT]"] if part[1] == "thinking" else [texts[part]]
    return "\n".join(lines)


def _written(messages: Sequence[Message], texts: Mapping[TextId, str]) -> str:
    """Write the turns that have texts here, and a count in the place of each run that has none."""
    blocks, previous = [], -1
    for turn in sorted({turn for turn, _ in texts}):
        if omitted := turn - previous - 1:
            blocks.append(f"[... {omitted} {'turn' if omitted == 1 else 'turns'} omitted ...]")
        blocks.append(_turn(turn, messages[turn], texts))
        previous = turn
    return "\n".join(blocks)


def _core_turns(messages: Sequence[Message]) -> set[int]:
    """Choose the first request and the last answer, with what makes sense of that answer."""
    requests = [turn for turn, message in enumerate(messages) if message.role == "user"]
    thoughts = [turn for turn, message in enumerate(messages) if message.thinking]
    system = [0] if messages[0].role == "system" else []
    return {*system, *requests[:1], *requests[-1:], *thoughts[-1:], len(messages) - 1}


def _share_by_kind(needs: Mapping[TextId, int], room: int) -> dict[TextId, int]:
    by_kind = {kind: {p: need for p, need in needs.items() if p[1] == kind} for kind in _SHARES}
    rooms = share({kind: sum(parts.values()) for kind, parts in by_kind.items()}, room, _SHARES)
    return {p: n for kind, parts in by_kind.items() for p, n in share(parts, rooms[kind]).items()}


def _share_among_lesser(
    messages: Sequence[Message], turns: Iterable[int], room: int
) -> dict[TextId, int]:
    """Take turns for as long as each can have a useful length.

    They come newest first, so they only shorten a run of omitted turns, and never add a count.
    """
    needs: dict[TextId, int] = {}
    promised = 0
    for turn in turns:
        parts = _parts(turn, messages[turn])
        marks = len(_turn(turn, messages[turn], dict.fromkeys(parts, ""))) + len("\n")
        least = sum(min(len(text), _WORTH_KEEPING) for text in parts.values())
        if promised + least + marks > room:
            break
        room, promised = room - marks, promised + least
        needs |= {part: len(text) for part, text in parts.items()}
    return share(needs, room)
