"""Telling a model's thinking from its answer, when tags in the text are all that part them."""

import re
from typing import NamedTuple

CLOSING_TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "[unused16]": "[unused17]",
    "[THINK]": "[/THINK]",
    "<thought>": "</thought>",
    "<|channel>thought": "<channel|>",
    "<seed:think>": "</seed:think>",
    "◁think▷": "◁/think▷",
    "<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
}
_ORDINARY_XML = ("<thought>", "</thought>")
"""These mark thinking only where they open the reply, since an answer's own XML may hold them."""
TAGS = (*CLOSING_TAGS, *CLOSING_TAGS.values())
TAG = re.compile("|".join(map(re.escape, TAGS)))

# Code is matched only so that the search steps over the tags inside it. Markdown's rules won't do:
# thinking closes a fence with more on the line, as in "``` </think>", or leaves it open, so the
# search starts afresh at each tag.
_CODE_OR_TAG = re.compile(
    rf"""
      ^[ \t]*+(?P<fence>`{{3,}}+|~{{3,}}+)[^`\n]*+$ .*? (?:^[ \t]*+(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`++) [^\n]{{1,400}}? (?<!`)(?P=ticks)(?!`)
    | (?<!`)(?P<tag>{TAG.pattern})
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_JSON_OBJECT = re.compile(r'\s*\{\s*"')


class Split(NamedTuple):
    answer: str
    thinking: str
    still_thinking: bool = False


def split_thinking(text: str) -> tuple[str, str]:
    """Part the answer from the thinking. Text with no thinking comes back untouched."""
    parts = split_so_far(text)
    return parts.answer, parts.thinking


def split_so_far(text: str) -> Split:
    """Split text that may still be arriving.

    Thinking opens at the start of a line. A closing tag that comes before any other tag ends
    thinking that the chat template opened. Any other tag is just mentioned, and stays.
    """
    if not TAG.search(text) or _JSON_OBJECT.match(text):
        return Split(text, "")
    answers: list[str] = []
    thoughts: list[str] = []
    taken = searched = 0
    still_thinking = False
    while tag := _next_tag(text, searched):
        before = text[searched : tag.start()]
        is_first, follows_thinking = searched == 0, searched == taken
        searched = tag.end()
        opens_reply = follows_thinking and not before.strip()
        if tag[0] in _ORDINARY_XML and not opens_reply:
            continue
        if tag[0] not in CLOSING_TAGS:
            if is_first:
                thoughts.append(before)
                taken = searched
        elif before.rstrip(" \t").endswith("\n") or opens_reply:
            answers.append(text[taken : tag.start()])
            close = _closing(text, tag)
            if close is None:
                still_thinking = not "".join(answers).strip()
                thoughts += [text[searched:]] if still_thinking else []
                taken = len(text) if still_thinking else tag.start()
                break
            thoughts.append(text[searched : close.start()])
            taken = searched = close.end()
    if not thoughts:
        return Split(text, "")
    answer = "".join([*answers, text[taken:]]).lstrip()
    return Split(answer, "\n\n".join(filter(None, map(str.strip, thoughts))), still_thinking)


def _next_tag(text: str, start: int) -> re.Match[str] | None:
    return next((found for found in _CODE_OR_TAG.finditer(text, start) if found["tag"]), None)


def _closing(text: str, opening: re.Match[str]) -> re.Match[str] | None:
    wanted = CLOSING_TAGS[opening[0]]
    for found in _CODE_OR_TAG.finditer(text, opening.end()):
        if found["tag"] == wanted:
            return found
    # Thinking often leaves a code fence open, which would hide the end of it.
    return re.compile(f"(?<!`){re.escape(wanted)}").search(text, opening.end())
