"""Asks a model to group notes, and reads its reply. It names notes only by their numbers."""

from collections.abc import Sequence
from typing import Any

from rubricate.core.claims import Group
from rubricate.core.loose import list_items
from rubricate.core.messages import Message
from rubricate.core.templates import render
from rubricate.core.text import one_line
from rubricate.grading.judge_reply import object_schema
from rubricate.grading.loose_json import UnreadableReply, find_object
from rubricate.grading.notes import Note
from rubricate.rubric.notes.groups import MAX_NAME

BATCH = 40
"""One request has this many notes, which with `_NOTE_LENGTH` fits a context of 8,000 tokens."""
_NOTE_LENGTH = 400
_MOST_KNOWN = 40

Proposal = dict[str, Group]
"""It is keyed by note id, and is stored only once the person accepts it."""

_GROUP = object_schema(
    name={"type": "string"},
    criterion={"type": "string"},
    notes={"type": "array", "items": {"type": "integer"}},
)
SCHEMA = object_schema(groups={"type": "array", "items": _GROUP})


def request(notes: Sequence[Note], known: Sequence[Group]) -> list[Message]:
    texts = [one_line(note.text, _NOTE_LENGTH) for note in notes]
    names = [group.name for group in known[:_MOST_KNOWN]]
    return [Message.of("user", render("group-notes.md", notes=texts, known=names))]


def read_proposal(reply: str, notes: Sequence[Note], known: Sequence[Group]) -> Proposal:
    """A number that is no note's is passed over, and a note that is named twice stays in its first
    group. One that is left out is in no group, as before.
    """
    by_number = {str(number): note for number, note in enumerate(notes, 1)}
    groups = {group.name.casefold(): group for group in known}
    proposal: Proposal = {}
    for fields in list_items(find_object(reply, "groups")["groups"]):
        if not isinstance(fields, dict) or not (name := _text(fields.get("name"), MAX_NAME)):
            continue
        suggested = Group(name, _text(fields.get("criterion"), 1000) or None)
        group = groups.setdefault(name.casefold(), suggested)
        for number in map(str, list_items(fields.get("notes"))):
            if note := by_number.get(number.strip()):
                proposal.setdefault(note.id, group)
    if not proposal:
        raise UnreadableReply("the reply puts no note in a named group")
    return proposal


def _text(value: Any, limit: int) -> str:
    """A small model may copy the dots of the example, which name nothing."""
    is_worded = isinstance(value, str) and any(character.isalnum() for character in value)
    return one_line(value, limit) if is_worded else ""
