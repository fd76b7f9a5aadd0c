"""A config's prompts, as text or as chat messages, and filling in their `{{name}}`s.

A template that does anything more is a program, and is not run.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rubricate.core.codec import dump
from rubricate.core.messages import Message
from rubricate.core.suite import RivalPrompt
from rubricate.core.text import one_line
from rubricate.formats.suite.building import is_chat
from rubricate.formats.suite.limits import MAX_CHARACTERS
from rubricate.formats.suite.problems import LeftOut, NotCarried, UnreadableError
from rubricate.formats.suite.promptfoo.files import Folder, is_reference, parse_yaml

_ELSEWHERE = re.compile(
    r"exec:|(?:langfuse|portkey|helicone)://|[\w./*-]+\.(?:txt|md|j2|jsonl?|ya?ml|py|[cm]?[jt]s)"
    r"(?::\w+)?\Z"
)
_SHORT_LABEL = re.compile(r"[^{\n]{1,60}")
_SEPARATOR = re.compile(r"^---[ \t]*$", re.MULTILINE)
_YAML_CHAT = re.compile(r"\s*- +role:")


def as_chat(text: str) -> Any:
    """Give the messages that a text spells out in JSON or YAML, or else the text."""
    with suppress(ValueError, RecursionError, UnreadableError):
        value = parse_yaml(text) if _YAML_CHAT.match(text) else json.loads(text)
        if is_chat(value):
            return value
    return text


def read_prompts(written: Any, folder: Folder, left_out: LeftOut) -> dict[str, Any]:
    """Give each prompt's template, which is text or a list of messages, by its name."""
    labels, templates = [], []
    if isinstance(written, dict):
        written = [{"id": name, "label": label} for name, label in written.items()]
    for item in written if isinstance(written, list) and not is_chat(written) else [written]:
        fields = item if isinstance(item, dict) else {"raw": item}
        source, label = fields.get("raw") or fields.get("id"), fields.get("label")
        for key in sorted(fields.keys() - {"raw", "id", "label"}):
            left_out.add(f"a prompt's '{key}'")
        with left_out.attempt(f"the prompt '{one_line(str(source or ''), 60)}'"):
            for template in _templates(source, folder):
                labels.append(label if isinstance(label, str) else None)
                templates.append(template)
    return dict(zip(prompt_names(labels), templates, strict=True))


def prompt_names(labels: Sequence[str | None]) -> list[str]:
    """Name rival prompts apart. promptfoo's label for a prompt with none is its whole text."""
    numbered = [f"prompt {number}" for number in range(1, len(labels) + 1)]
    names = [
        label if label and _SHORT_LABEL.fullmatch(label) and labels.count(label) == 1 else name
        for label, name in zip(labels, numbered, strict=True)
    ]
    return names if len(set(names)) == len(names) else numbered


def rival_of(fields: Mapping[str, Any]) -> RivalPrompt:
    """Make a rival prompt from a test's `prompt`, `system` and `history`."""
    history = (Message.of(said["role"], said["content"]) for said in fields.get("history", ()))
    return RivalPrompt(fields["prompt"], fields.get("system"), tuple(history))


def _templates(source: Any, folder: Folder) -> list[Any]:
    if is_chat(source):
        return [source]
    if not isinstance(source, str):
        raise NotCarried("it is neither text nor messages")
    if is_reference(source) or _ELSEWHERE.match(source):
        return [template for path in folder.find(source) for template in _in_file(path, folder)]
    return [as_chat(source)]


def _in_file(path: Path, folder: Folder) -> list[Any]:
    text = folder.text(path)
    match path.suffix.lower():
        case ".txt":
            parts = _SEPARATOR.split(text)
        case ".jsonl":
            parts = text.split("\n")
        case ".yaml" | ".yml" if is_chat(messages := folder.data(path)):
            return [messages]
        case ".csv":
            raise NotCarried("prompts are not read from a table")
        case _:
            parts = [text]
    return [as_chat(part.strip()) for part in parts if part.strip()]


_PLACEHOLDER = re.compile(r"\{\{\s*+([^\W\d][\w.]*+)\s*+\}\}")
_LOGIC = re.compile(r"\{[{%#]")
_SUPPLIED_AT_RUN_TIME = ("env.", "_conversation")


def render(template: Any, variables: Mapping[str, Any], left_out: LeftOut) -> Any:
    """Fill in a text, or each text within a list or mapping."""
    return _TemplateFiller(variables, left_out).fill(template)


def lone_variable(template: Any, variables: Mapping[str, Any]) -> Any:
    """Give the value, as it is, of the variable that a template consists of, or else None."""
    found = _PLACEHOLDER.fullmatch(template.strip()) if isinstance(template, str) else None
    return _looked_up(found[1], variables) if found else None


def _looked_up(name: str, variables: Mapping[str, Any]) -> Any:
    value: Any = variables
    for step in name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    return value


class _TemplateFiller:
    def __init__(self, variables: Mapping[str, Any], left_out: LeftOut) -> None:
        self._variables = variables
        self._left_out = left_out
        self._room = MAX_CHARACTERS

    def fill(self, template: Any) -> Any:
        match template:
            case list():
                return [self.fill(item) for item in template]
            case dict():
                return {key: self.fill(item) for key, item in template.items()}
            case str() if _LOGIC.search(_PLACEHOLDER.sub(" ", template)):
                raise NotCarried("its template does more than fill in variables")
            case str():
                return _PLACEHOLDER.sub(self._in_template, template)
        return template

    def _in_template(self, placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if (value := self._value(name)) is not None:
            return _PLACEHOLDER.sub(self._in_variable, value)
        if name.startswith(_SUPPLIED_AT_RUN_TIME):
            raise NotCarried(f"promptfoo supplies '{name}' as it runs")
        self._left_out.add(f"the variable '{name}'", "it has no value, so it is left blank")
        return ""

    def _in_variable(self, placeholder: re.Match[str]) -> str:
        """A variable may name another. Any other braces in it are its own text."""
        value = self._value(placeholder[1])
        return placeholder[0] if value is None else value

    def _value(self, name: str) -> str | None:
        if (value := _looked_up(name, self._variables)) is None:
            return None
        text = value if isinstance(value, str) else dump(value)
        self._room -= len(text)
        if self._room < 0:
            raise NotCarried(f"it grows past {MAX_CHARACTERS:,} characters")
        return text
