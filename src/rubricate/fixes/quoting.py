"""Quotes an answer, a trace or a file in a prompt: as text, and of bounded size."""

from collections.abc import Sequence

from rubricate.core.messages import HasParts, Step, Text, ToolCall, ToolResult, step_text

GAP = "[…]"
_LONGEST_RESULT = 300
_PER_MESSAGE = 40
"""This is about what a message's label and fence take."""


def transcript(said: HasParts, *, whole: bool = False) -> str:
    """Give a message's text or, for a trace, its numbered steps.

    Unless it is wanted `whole`, what tools returned is shortened, or it would crowd out the calls.
    """
    steps = said.steps
    if all(isinstance(step, Text) for step in steps):
        return said.text
    lines = []
    for number, step in enumerate(steps, 1):
        is_own = whole or isinstance(step, Text | ToolCall)
        text = step_text(step) if is_own else clipped(step_text(step), _LONGEST_RESULT)
        lines.append(f"{number}. {_label(step)}: {text}")
    return "\n".join(lines)


def _label(step: Step) -> str:
    if isinstance(step, Text):
        return "Says"
    if isinstance(step, ToolCall):
        return f"Calls {step.name}"
    if isinstance(step, ToolResult):
        return f"{step.name or 'The tool'} {'fails' if step.failed else 'returns'}"
    return step.kind.title()


def clipped(text: str, budget: int, quotes: Sequence[str] = ()) -> str:
    """Keep about `budget` characters: the start, the end, and the first quote in its setting."""
    focus = quotes[0][:200] if quotes else ""
    if len(text) <= budget:
        return text
    edge, at = budget // 4, text.find(focus) if focus else -1
    if at < 2 * edge - len(focus) or at >= len(text) - 2 * edge:
        return f"{text[: 2 * edge]}{GAP}{text[-2 * edge :]}"
    start = max(edge, at + len(focus) // 2 - edge)
    return GAP.join((text[:edge], text[start : start + 2 * edge], text[-edge:]))


def recent(
    conversation: Sequence[tuple[str, str]], budget: int
) -> tuple[int, list[tuple[str, str]]]:
    """Count the messages left out, and give the last ones that fit in about `budget` characters."""
    kept: list[tuple[str, str]] = []
    for role, text in reversed(conversation):
        if kept and budget < min(len(text), 200) + _PER_MESSAGE:
            break
        kept.append((role, clipped(text, budget)))
        budget -= len(kept[-1][1]) + _PER_MESSAGE
    return len(conversation) - len(kept), kept[::-1]
