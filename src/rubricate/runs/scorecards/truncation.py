"""Fitting a conversation into a number of characters, with every gap marked and counted.

The system prompt, the first and last requests, and the last thinking and answer are kept first.
Other turns fill any room that is left, newest first. A long text keeps its start, its end and three
evenly spaced fragments.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from rubricate.core.messages import Message
from rubricate.grading.shortening import share, shorten

TextKind = Literal["instruction", "thinking", "response"]
TextId = tuple[int, TextKind]
"""A text's turn, counted from 0, and what it is there."""

LEAST_ROOM = 1_600
"""With less, the marks alone would crowd out the text."""

_SHARES: Mapping[TextKind, int] = {"instruction": 15, "thinking": 45, "response": 40}
_WORTH_KEEPING = 800
"""A lesser turn is left out sooner than have a text of it cut shorter than this."""


def fit_conversation(messages: Sequence[Message], room: int) -> str:
    """The turns as a judge reads them, in at most `room` characters."""
    texts = _texts(messages)
    if len(whole := _written(messages, texts)) <= room:
        return whole
    core = _core_turns(messages)
    needs = {part: len(text) for part, text in texts.items() if part[0] in core}
    marks = len(_written(messages, dict.fromkeys(needs, "")))
    limits = _share_by_kind(needs, room - marks)
    lesser = [turn for turn in reversed(range(len(messages))) if turn not in core]
    limits |= _share_among_lesser(messages, lesser, room - marks - sum(limits.values()))
    return _written(messages, {part: shorten(texts[part], limit) for part, limit in limits.items()})


def _omitted_turns(count: int) -> str:
    return f"[... {count} {'turn' if count == 1 else 'turns'} omitted ...]"


def _parts(turn: int, message: Message) -> dict[TextId, str]:
    if message.role != "assistant":
        return {(turn, "instruction"): message.text}
    thinking: dict[TextId, str] = {(turn, "thinking"): message.thinking} if message.thinking else {}
    return thinking | {(turn, "response"): message.text}


def _texts(messages: Sequence[Message]) -> dict[TextId, str]:
    return {part: text for turn, m in enumerate(messages) for part, text in _parts(turn, m).items()}


def _turn(turn: int, message: Message, texts: Mapping[TextId, str]) -> str:
    lines = [f"[TURN: {message.role}]"]
    for part in _parts(turn, message):
        lines += ["[COT]", texts[part], "[/COT]"] if part[1] == "thinking" else [texts[part]]
    return "\n".join(lines)


def _written(messages: Sequence[Message], texts: Mapping[TextId, str]) -> str:
    """The turns that have texts here, and a count in the place of each run that has none."""
    blocks, previous = [], -1
    for turn in sorted({turn for turn, _ in texts}):
        if turn > previous + 1:
            blocks.append(_omitted_turns(turn - previous - 1))
        blocks.append(_turn(turn, messages[turn], texts))
        previous = turn
    return "\n".join(blocks)


def _core_turns(messages: Sequence[Message]) -> set[int]:
    """The first request and the last answer, with what is needed to make sense of that answer."""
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
