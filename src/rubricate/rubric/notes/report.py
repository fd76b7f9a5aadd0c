"""Writes notes as text, for the command line and the exports."""

from collections.abc import Iterable, Mapping, Sequence

from rubricate.core.text import counted
from rubricate.grading.notes import Note
from rubricate.render.blocks import Block, Heading, Paragraph, Table
from rubricate.rubric.notes.groups import Grouped, grouped

NO_GROUP = "In no group"


def within_answer(note: Note) -> str:
    """Say where on its answer a note is, or nothing if it is on the answer as a whole."""
    return f"step {note.step + 1}" if note.step is not None else note.about or ""


def place(note: Note, labels: Mapping[str, str]) -> str:
    """`labels` has what each of the session's models is called."""
    parts = (
        note.test,
        labels.get(note.model, "") if len(labels) > 1 else "",
        f"turn {note.turn + 1}" if note.turn else "",
        within_answer(note),
    )
    return " · ".join(part for part in parts if part)


def size(group: Grouped) -> str:
    return f"{counted(len(group.notes), 'note')} on {counted(group.answers, 'answer')}"


def note_line(note: Note) -> str:
    """Word a note that stands beside its answer."""
    where = f", on {within_answer(note)}" if within_answer(note) else ""
    group = f" (group: {note.group.name})" if note.group else ""
    return f"{note.author}{where}: {note.text}{group}"


def notes_report(notes: Sequence[Note], labels: Mapping[str, str]) -> list[Block]:
    """Show every note whole, under its group."""
    blocks: list[Block] = []
    for each in grouped(notes):
        blocks.append(Heading(f"{each.group.name if each.group else NO_GROUP} ({size(each)})"))
        if each.group and each.group.made:
            blocks.append(Paragraph(f"Criterion: {each.group.criterion}", "muted"))
        blocks += [Paragraph(f"{place(n, labels)} ({n.author}): {n.text}") for n in each.notes]
    return blocks


def groups_report(notes: Iterable[Note]) -> list[Block]:
    """Lay out the groups, or nothing where no note is in one."""
    rows = [
        [group.name, size(each), (group.made and group.criterion) or ""]
        for each in grouped(notes)
        if (group := each.group)
    ]
    table = Table(["Failure", "Seen in", "Criterion"], rows)
    return [Heading("Failures named in notes"), table] if rows else []
