"""Lays out notes and their groups for a screen."""

from collections.abc import Mapping

from rubricate.grading.notes import Note
from rubricate.render.lines import Line, Piece, fit, length, paragraph, spread
from rubricate.rubric.notes.groups import Grouped
from rubricate.rubric.notes.report import NO_GROUP, place, size

_MOST_ROWS = 10
_TEST_SHARE = 5
_WIDEST_TEST = 30


def heading_lines(held: Grouped, lead: Piece, width: int, *, proposed: bool) -> list[Line]:
    group = held.group
    state = ("proposed · " if proposed else "", "warn")
    name = (group.name, "accent bold") if group else (NO_GROUP, "bold")
    lines = [spread([lead, name], [state, (size(held), "muted")], width)]
    if group and group.criterion:
        told = f"{'✓ Criterion' if group.made else 'Suggested criterion'}: {group.criterion}"
        lines += paragraph(told, "met" if group.made else "muted", width, "  ", most=2)
    return lines


def note_lines(
    note: Note, labels: Mapping[str, str], lead: Line, width: int, *, whole: bool
) -> list[Line]:
    """`lead` is four cells wide. Unless it is shown whole, a note has two rows and its test."""
    aside = "" if whole else "  " + fit(note.test, min(width // _TEST_SHARE, _WIDEST_TEST))
    room = width - 4 - length([(aside, "")])
    first, *rest = paragraph(note.text, "", room, most=_MOST_ROWS if whole else 2)
    lines = [spread([*lead, *first], [(aside[1:], "muted")], width)]
    lines += [[("    ", ""), *line] for line in rest]
    if whole:
        told = f"Test {place(note, labels)} · by {note.author}"
        lines += paragraph(told, "muted", width, "    ", most=2)
    return lines
