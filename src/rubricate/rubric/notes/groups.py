"""Puts notes in their groups, and words a group's criterion."""

from collections.abc import Iterable, Sequence

from rubricate.core.claims import Group
from rubricate.core.errors import UserError
from rubricate.core.readonly import readonly
from rubricate.grading.notes import Note

MAX_NAME = 200


@readonly
class Grouped:
    group: Group | None
    """None holds the notes that are in no group."""
    notes: Sequence[Note]

    @property
    def answers(self) -> int:
        return len({note.answer_id for note in self.notes})


def grouped(notes: Iterable[Note]) -> list[Grouped]:
    """Put the commonest failure first, and the notes in no group last."""
    by_name: dict[str | None, list[Note]] = {}
    for note in notes:
        by_name.setdefault(note.group.name if note.group else None, []).append(note)
    found = [Grouped(held[0].group, held) for held in by_name.values()]
    return sorted(found, key=lambda each: (each.group is None, -each.answers))


def tidy_name(name: str) -> str:
    return " ".join(name.split())


def group_named(name: str, notes: Iterable[Note], others: Iterable[Group] = ()) -> Group:
    """Find the notes' group of that name in any letter case, or else another, or make one."""
    if not (name := tidy_name(name)) or len(name) > MAX_NAME:
        raise UserError(f"A group's name has 1 to {MAX_NAME} characters.")
    known = (*(note.group for note in notes if note.group), *others)
    return next((each for each in known if each.name.casefold() == name.casefold()), Group(name))


def wording_for(group: Group) -> str:
    """Word a criterion that the group's answers miss."""
    return group.criterion or f"Is free of this failure: {group.name}"
