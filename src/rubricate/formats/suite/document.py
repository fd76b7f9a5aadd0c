"""YAML as plain values that remember their lines.

Every scalar stays the text that was typed, and no tag is acted on. Values are built straight
from the parser's events: a node tree would take many times the file's size in memory.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import yaml
from yaml.reader import Reader

from rubricate.core.codec import Unquoted
from rubricate.core.readonly import readonly
from rubricate.formats.suite.limits import (
    MAX_CHARACTERS,
    MAX_DEPTH,
    MAX_LINES,
    MAX_VALUES,
    separators,
    written_values,
)
from rubricate.formats.suite.problems import OnProblem, Problem, UnreadableError
from rubricate.formats.suite.schema import is_criterion_key

Location = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

Condense = Callable[[Location, Any, int], Any]
"""Given each list item's location, value and line, it returns what to keep in its place."""

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # PyYAML may be built without C
_ALIAS = re.compile(r"(?<=[\s,\[])\*([\w-]+)")
_FEW_ALIASES = 20_000
_NULLS = frozenset({"", "~", "null"})
_JSON_SCALAR = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?|[Tt]rue|[Ff]alse")
_DATA_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "merge")
}
_TOO_LARGE = (
    f"is over the limit of {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters, "
    "counting each alias as what it stands for. Split it."
)
_REMEDIES = (
    (r"^ *\t", "Indent with spaces, not tabs."),
    (r"^```", "Remove the Markdown code fence around the suite."),
    (r"(^ *-?|:)\xa0", "Replace the no-break spaces on or beside this line with ordinary ones."),
    (r"", "Check the indentation, and put text with special characters in quotes."),
)


class Fields(dict[str, Any]):
    """A mapping, with the line of each key."""

    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}


class Items(list[Any]):
    """A list, with the line of each item."""

    __slots__ = ("lines",)

    def __init__(self) -> None:
        self.lines: list[int] = []


def load(
    text: str, report: OnProblem, condense: Condense = lambda _, value, __: value
) -> "YamlDocument":
    if (written := written_values(text)) > MAX_VALUES:
        raise UnreadableError(1, _TOO_LARGE)
    if 2 * separators(text) > MAX_VALUES or text.count("*") > _FEW_ALIASES:
        _count_values(text, written)
    return YamlDocument(events(text), report, condense)


def _count_values(text: str, written: int) -> None:
    """Refuse early: counting is several times quicker than building tests up to the limit.

    An anchor's aliases are counted as soon as it ends, before the parser reaches them.
    """
    uses = Counter(_ALIAS.findall(text))
    values = repeated = 0
    opened: list[tuple[str | None, int]] = []
    for event in events(text):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            repeated += uses.pop(anchor, 0) * (values - before - 1)
        values += isinstance(event, yaml.NodeEvent)
        if max(values, written) + repeated > MAX_VALUES:
            raise UnreadableError(_line(event), _TOO_LARGE)
        if len(opened) > MAX_DEPTH:  # the parser slows as it goes deeper, and the builder refuses
            return


def events(text: str) -> Iterator[Any]:
    """Yield the parser's events, with its complaints put in a person's terms."""
    if text.count("\n") > MAX_LINES:
        raise UnreadableError(MAX_LINES, f"is over the limit of {MAX_LINES:,} lines. Split it.")
    if control := Reader.NON_PRINTABLE.search(text):
        code = f"{ord(control[0]):04X}"
        raise UnreadableError(
            text.count("\n", 0, control.start()) + 1,
            f'holds the control character U+{code}. Write it as "\\u{code}" in double quotes.',
        )
    try:
        yield from yaml.parse(MaskedText(text), _LOADER)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None


def line_of(value: Any, location: Sequence[str | int], line: int) -> int:
    """Give the line of what lies at `location` in a value on `line`, or of its nearest parent."""
    for step in location:
        match value, step:
            case Fields(), str(key) if key in value:
                line, value = value.lines[key], value[key]
            case Items(), int(index):
                line, value = value.lines[index], value[index]
    return line


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> UnreadableError:
    lines = text.split("\n")
    index = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    message = f"not valid YAML: {error.problem}"
    if error.context_mark and error.context_mark.line != index:
        message += f" {error.context} that starts on line {error.context_mark.line + 1}"
    # The parser often notices a fault one line late.
    nearby = "\n".join(lines[max(0, index - 1) : index + 2])
    remedy = next(remedy for sign, remedy in _REMEDIES if re.search(sign, nearby, re.MULTILINE))
    return UnreadableError(index + 1, f"{message}. {remedy}")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


@readonly
class _Anchored:
    """A value, and what each alias of it counts against the limits."""

    value: Any
    values: int
    characters: int
    depth: int


class YamlDocument:
    def __init__(self, stream: Iterator[Any], report: OnProblem, condense: Condense) -> None:
        self._events = stream
        self._report = report
        self._condense = condense
        self._anchors: dict[str, _Anchored] = {}
        self._values = 0
        self._characters = 0
        self._deepest = 0
        self.anchoring: set[str | int] = set()
        """The top-level keys under which an anchor is defined."""
        self.root = self._root()

    def _root(self) -> Any:
        """Read the text's one value, which is None if the text is empty."""
        root = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            if root is None:
                root = self._value(event, ())
            elif not isinstance(event, yaml.ScalarEvent) or event.value:
                raise UnreadableError(
                    _line(event), "a second YAML document starts here. Remove the '---' above it."
                )
        return root

    def _value(self, event: Any, location: Location) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, location)
        if event.anchor is None:
            return self._written(event, location)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        value = self._written(event, location)
        self._anchors[event.anchor] = _Anchored(
            value,
            self._values - values,
            self._characters - characters,
            self._deepest - len(location),
        )
        self.anchoring.update(location[:1])
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, location: Location) -> Any:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            raise UnreadableError(
                _line(event),
                f"*{event.anchor} names no anchor above it. If it is text, put it in quotes.",
            )
        self._count(event, anchored.values, anchored.characters, len(location) + anchored.depth)
        return anchored.value

    def _written(self, event: Any, location: Location) -> Any:
        if event.tag not in _DATA_TAGS:
            raise UnreadableError(
                _line(event),
                f"the tag '{event.tag}' is not allowed: a suite is only data. "
                "If it is text, put it in quotes.",
            )
        if isinstance(event, yaml.ScalarEvent):
            self._count(event, 1, len(event.value), len(location))
            if event.implicit[0] and event.value in _NULLS:
                return None
            if event.implicit[0] and _JSON_SCALAR.fullmatch(event.value):
                return Unquoted(event.value)
            return unmask(event.value, double_quoted=event.style == '"')
        self._count(event, 1, 0, len(location))
        is_list = isinstance(event, yaml.SequenceStartEvent)
        return self._items(location) if is_list else self._fields(location)

    def _items(self, location: Location) -> Items:
        items = Items()
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            here, line = (*location, len(items)), _line(event)
            items.append(self._condense(here, self._value(event, here), line))
            items.lines.append(line)
        return items

    def _fields(self, location: Location) -> Fields:
        fields, merged = Fields(), []
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key, line = self._value(event, (*location, "?")), _line(event)
            if not isinstance(key, str):
                message = "a key must be text. If this is a value, put it in quotes."
                raise UnreadableError(line, message)
            value = self._value(next(self._events), (*location, key))
            if key == "<<":
                sources = value if isinstance(value, list) else [value]
                if not all(isinstance(source, Fields) for source in sources):
                    raise UnreadableError(line, "<<: only mappings can be merged.")
                merged += sources
            elif key in fields:
                message = f"{key}: is repeated; it is first set on line {fields.lines[key]}."
                self._report(Problem(line, "error", message))
            else:
                fields[key], fields.lines[key] = value, line
        for source in merged:
            for key in source:
                fields.setdefault(key, source[key])
                fields.lines.setdefault(key, source.lines[key])
        return fields

    def _count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise UnreadableError(_line(event), f"is nested more than {MAX_DEPTH} levels deep.")
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise UnreadableError(_line(event), _TOO_LARGE)


_COLON, _BACKSLASH = "\ufdd0", "\ufdd1"
# YAML 1.1 breaks lines at these three. Editors do not.
_MASKS = {":": _COLON, "\\": _BACKSLASH, "\x85": "\ufdd2", "\u2028": "\ufdd3", "\u2029": "\ufdd4"}
_MASK_BREAKS = {ord(character): _MASKS[character] for character in "\x85\u2028\u2029"}
_UNMASK = {ord(mask): character for character, mask in _MASKS.items()}

_UNQUOTED = r"""(?=[^\s"'{\[&*!|>#?])"""
_CRITERIA = re.compile(r"( *(?:- +)?)(?:evaluation_)?criteria *:\s*(?:&\S+\s*)?(?:#.*\s*)?$")
_ITEM = re.compile(rf" *- +{_UNQUOTED}")
# Never masked under a criterion: a field that is misspelt or misplaced must not pass for wording.
_FIELD = re.compile(r"( *)[a-z_]+ *:\s")
# Not where a comma leads to another key: that line may be part of a {flow: mapping}.
_PROSE_FIELD = re.compile(
    rf" *(?:- +)?(?:text|prompt|name|system|reference|content|description): +{_UNQUOTED}"
    r"""(?!.*, *["']?\w+["']?:\s)"""
)
# JSON writes an emoji as two escapes, which the parser takes one at a time and refuses.
_ESCAPED_PAIR = re.compile(r"\\(ud[89ab][0-9a-f]{2})\\(ud[c-f][0-9a-f]{2})", re.IGNORECASE)
_MASKED_PAIR = re.compile(f"{_BACKSLASH}(.{{5}}){_BACKSLASH}(.{{5}})")


class MaskedText:
    """A stream for the parser that hides the characters which a person meant as plain text.

    Each is swapped for a Unicode noncharacter, and `unmask` swaps it back in every value.
    Positions are kept, and a needless swap inside a quoted or block text does no harm.
    """

    def __init__(self, text: str) -> None:
        self._lines = _mask_colons(line[0] for line in re.finditer(r".*\n|.+", text))

    def read(self, size: int = -1) -> str:
        line = next(self._lines, "")
        if "\\" in line:
            line = _ESCAPED_PAIR.sub(rf"{_BACKSLASH}\1{_BACKSLASH}\2", line)
        return line if line.isascii() else line.translate(_MASK_BREAKS)


def unmask(value: str, *, double_quoted: bool) -> str:
    if value.isascii():
        return value
    if double_quoted:
        value = _MASKED_PAIR.sub(_decode_pair, value)
    return value.translate(_UNMASK)


def _decode_pair(masked: re.Match[str]) -> str:
    escapes = masked[0].translate(_UNMASK)
    return str(json.loads(f'"{escapes}"')) if _ESCAPED_PAIR.fullmatch(escapes) else escapes


def _mask_colons(lines: Iterator[str]) -> Iterator[str]:
    """Mask the colons in unquoted criteria, and in the values of fields that hold prose."""
    list_indent: int | None = None  # of the dashes in the list of criteria being read
    key_indent: int | None = None  # of a `criteria:` whose first item is still to come
    in_text = False
    for line, following in pairwise(chain(lines, [""])):
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if content.startswith(("#", "\n")):
            yield line
            continue
        if key_indent is not None and indent >= key_indent and content.startswith("-"):
            list_indent = indent
        key_indent = len(key[1]) if (key := _CRITERIA.match(line)) else None
        if list_indent is None or indent < list_indent:
            list_indent, in_text = None, False
        elif indent == list_indent:
            list_indent = indent if content.startswith("-") else None
            in_text = _starts_text(line, following)
        if in_text and not _FIELD.match(line):
            yield line.replace(":", _COLON)
        elif field := _PROSE_FIELD.match(line):
            yield field[0] + line[field.end() :].replace(":", _COLON)
        else:
            yield line


def _starts_text(line: str, following: str) -> bool:
    """Say whether a list item is a criterion's wording, rather than its first field."""
    item, next_field = _ITEM.match(line), _FIELD.match(following)
    if not item or (next_field and len(next_field[1]) == item.end()):
        return False
    key, colon, _ = line[item.end() :].partition(":")
    return not (colon and is_criterion_key(key.strip()))
