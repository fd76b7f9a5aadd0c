"""Notes under their groups, narrowed by a search. It stores nothing."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from rubricate.grading.notes import Note, searched
from rubricate.render.lines import Line
from rubricate.rubric.notes.groups import Grouped, grouped
from rubricate.rubric.notes.lines import heading_lines, note_lines
from rubricate.rubric.notes.proposal import Proposal
from rubricate.tui.widgets.rows import Divider, Rows, pointer

Item = Grouped | Note
NO_NOTES = "No notes yet. Under Answers, n writes down what is wrong with an answer or a step."


class NoteList(Rows):
    def __init__(self) -> None:
        super().__init__(id="notes")
        self.notes: Sequence[Note] = ()
        """Every note, each in its stored group or else its proposed one."""
        self.proposal: Proposal = {}
        self.ticked: set[str] = set()
        self.search = ""
        self.filtered: Container[str] = ()
        """The results that pass `search` as a filter, whose notes show if none has its words."""
        self.items: list[Item] = []
        self._labels: dict[str, str] = {}

    @property
    def item(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def show_notes(self, stored: Sequence[Note], labels: dict[str, str]) -> None:
        """The cursor stays on its note or heading, wherever that goes."""
        loose = {note.id for note in stored if note.group is None}
        self.proposal = {key: group for key, group in self.proposal.items() if key in loose}
        self.notes = [
            replace(note, group=self.proposal[note.id]) if note.id in self.proposal else note
            for note in stored
        ]
        before, self._labels = self.item, labels
        found = searched(self.notes, self.search) if self.search else self.notes
        groups = grouped(found or [note for note in self.notes if note.result_id in self.filtered])
        self.items = []
        for group in groups:
            self.items += [group, *group.notes]
        unmatched = f"No note has “{self.search}”. Esc shows them all."
        self.when_empty = unmatched if self.notes else NO_NOTES
        self.show(len(self.items), self._draw_item, self.index_of(before))

    def index_of(self, item: Item | None) -> int | None:
        wanted = item and _identity(item)
        return next((i for i, each in enumerate(self.items) if _identity(each) == wanted), None)

    def chosen(self) -> Sequence[Note]:
        """Give the ticked notes in view, or else the note or the group at the cursor."""
        ticked = [n for n in self.items if isinstance(n, Note) and n.id in self.ticked]
        if ticked or (item := self.item) is None:
            return ticked
        return item.notes if isinstance(item, Grouped) else [item]

    def whole_group(self) -> list[Note]:
        """List the notes of any group at the cursor, whatever is searched for."""
        name = self.item.group.name if self.item and self.item.group else None
        return [note for note in self.notes if note.group and note.group.name == name]

    def next_after(self, leaving: Sequence[Note], among: Iterable[Note] | None = None) -> Note:
        """Choose where the cursor goes once some notes leave their places.

        That is the nearest left in its group, or `among` those given. With none, it follows them.
        """
        if among is None:
            among = (n for n in self.notes if self.item and n.group == self.item.group)
        left = {note.id for note in among} - {note.id for note in leaving}
        onward = (*self.items[self.cursor :], *reversed(self.items[: self.cursor]))
        return next((n for n in onward if isinstance(n, Note) and n.id in left), leaving[0])

    def tick(self) -> None:
        if (item := self.item) is not None:
            ids = {note.id for note in item.notes} if isinstance(item, Grouped) else {item.id}
            self.ticked = self.ticked - ids if ids <= self.ticked else self.ticked | ids
            self.select(self.cursor + isinstance(item, Note))

    def _draw_item(self, index: int, width: int, selected: bool) -> list[Line]:
        item, lead = self.items[index], pointer(selected)
        if isinstance(item, Grouped):
            proposed = all(note.id in self.proposal for note in item.notes)
            lines = heading_lines(item, lead, width - 1, proposed=proposed)
            return [Divider(), *lines] if index else lines
        sign = ("? " if item.id in self.proposal else "· ", "warn" if self.proposal else "muted")
        tick = ("● ", "accent bold") if item.id in self.ticked else sign
        return note_lines(item, self._labels, [lead, tick], width - 1, whole=selected)


def _identity(item: Item) -> tuple[str | None, ...]:
    if isinstance(item, Note):
        return item.id, item.author
    return (item.group.name if item.group else None,)
