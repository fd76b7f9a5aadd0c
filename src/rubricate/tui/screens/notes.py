"""A session's notes: search them, group them into failures, and make criteria of the groups."""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from functools import partial

from rubricate.core.claims import Group
from rubricate.core.errors import UserError
from rubricate.core.text import counted
from rubricate.grading.notes import Note
from rubricate.project.session import Session
from rubricate.render.lines import Line
from rubricate.rubric.adding import require_criteria, typed_criterion
from rubricate.rubric.notes.changes import CreatedCriterion
from rubricate.rubric.notes.groups import grouped, tidy_name, wording_for
from rubricate.rubric.notes.proposal import Proposal
from rubricate.rubric.notes.report import size
from rubricate.runs.marks import Change
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage
from rubricate.tui.screens.criterion_changes import judge
from rubricate.tui.screens.dialogs import Option, Picker, TextDialog
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.pickers import choose_model, fetch
from rubricate.tui.screens.placed_text import PlacedText, PlacedTextDialog, TextPlace
from rubricate.tui.screens.progress import with_progress
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.answer_pane import TurnStep
from rubricate.tui.widgets.browser import Selection
from rubricate.tui.widgets.note_list import NO_NOTES, Item, NoteList

_ANOTHER_MODEL = ""


class NotesScreen(SessionPage, ListPage, shared_keys=[keys.UNDO]):
    VIEW = "notes"
    rows: NoteList

    def __init__(self, session: Session, stored: Sequence[Note]) -> None:
        super().__init__(session)
        self.rows = NoteList()
        self._stored = stored

    def on_mount(self) -> None:
        self._show(self._stored)
        self.action_move(1)

    def title_row(self, width: int) -> Line:
        groups = len({note.group.name for note in self._stored if note.group})
        state = f"{counted(len(self._stored), 'note')} · {counted(groups, 'group')}"
        return self.title_beside(state, width)

    def reload(self) -> None:
        self.in_background(self.session.notes.stored, self._show)

    def _show(self, stored: Sequence[Note]) -> None:
        self._stored, listed = stored, self.rows
        listed.show_notes(
            stored, {} if self.session.hides_models() else self.session.model_labels()
        )
        proposed = counted(len(listed.proposal), "note")
        listed.set_titles(
            f"Notes with “{listed.search}”" if listed.search else "Notes",
            f"{proposed} marked ? are only proposed" if listed.proposal else "",
        )
        self._moved()
        self.top.redraw()

    def _moved(self) -> None:
        item, proposing = self.rows.item, bool(self.rows.proposal)
        in_group = bool(item and item.group)
        self.key_bar.offer(
            {
                "accept-group": proposing and in_group,
                "accept-groups": proposing,
                "make-criterion": in_group and not proposing,
                "group": item is not None,
                "rename": in_group,
                "ungroup": in_group and proposing,
                "propose": not proposing and any(not note.group for note in self._stored),
                "open": isinstance(item, Note),
                "search": bool(self._stored),
                "select": item is not None,
                "undo": self.can_undo,
            }
        )

    # Finding one's way

    def select_row(self, index: int) -> None:
        self.rows.select(index)
        self._moved()

    @Key("select", "space", "Select several notes to group", "select")
    def action_select(self) -> None:
        self.rows.tick()
        self._moved()

    @Key("search", "slash", "Search the notes", "search")
    def action_search(self) -> None:
        def passing(text: str) -> set[str]:
            with suppress(UserError):  # plain words
                return set(self.session.search.where(text).ids)
            return set()

        async def narrow(text: str) -> None:
            self.rows.search, self.rows.filtered = text, await self.app.in_thread(passing, text)
            self._show(self._stored)
            self.select_row(0)

        explanation = (
            "By a note's words, test, group or author, or by a filter such as plan:pro. "
            "Leave it empty to show them all."
        )
        self.ask(TextDialog("Search the notes", explanation, self.rows.search), narrow)

    def action_back(self) -> None:
        if self.rows.ticked:
            self.rows.ticked.clear()
        elif self.rows.search:
            self.rows.search = ""
        else:
            super().action_back()
            return
        self._show(self._stored)

    @Key("open", "enter", "Go to the note's place", "go there")
    def action_open(self) -> None:
        note = self.rows.item
        if not isinstance(note, Note):
            self.action_move(1)
        else:
            screen = GradingScreen(
                self.session, Selection(note.result_id, note.turn, 0, note.claim)
            )
            self.app.push_screen(screen)
            if screen.browser.turn.answer.id != note.answer_id:
                self.app.tell(
                    "That note is on another attempt at this answer. b shows the last one."
                )
            elif note.step is not None:
                place = TurnStep(note.turn, note.step)
                screen.call_after_refresh(screen.browser.answer.go_to_step, place)

    # Grouping

    def _chosen(self) -> Sequence[Note]:
        if not (chosen := self.rows.chosen()):
            raise UserError("No note is in view." if self._stored else NO_NOTES)
        return chosen

    def _group(self) -> tuple[Group, list[Note]]:
        held = self.rows.whole_group()
        if not (held and held[0].group):
            raise UserError("This is not in a group. g puts a note in one.")
        return held[0].group, held

    async def _save(self, change: Awaitable[Change], cursor: Item | None = None) -> None:
        before = self.rows.item
        self.remember(await self.app.saving(change), partial(self._go_to, before))
        self.rows.ticked.clear()
        self._show(await asyncio.to_thread(self.session.notes.stored))
        self._go_to(cursor)
        self.reload()  # or a reading that began before the change could be the last one shown

    def _go_to(self, item: Item | None) -> None:
        if (index := self.rows.index_of(item)) is not None:
            self.select_row(index)

    @Key("group", "g", "Put the note, or all under a heading, in a group", "group")
    def action_group(self) -> None:
        chosen = self._chosen()
        known = {each.group.name: each for each in grouped(self.rows.notes) if each.group}

        async def move(name: str) -> None:
            onward = self.rows.next_after(chosen)
            await self._save(self.session.notes.move(chosen, name, self.rows.notes), onward)
            self.tell(f"Put {counted(len(chosen), 'note')} in “{name}”.")

        names = dict.fromkeys(group.name for group in self.session.notes.project_groups())
        picker = _GroupPicker(
            f"Put {counted(len(chosen), 'note')} in a group",
            [Option(name, name, size(each)) for name, each in known.items()]
            + [Option(name, name, "from the project") for name in names if name not in known],
            "Choose a group, or type the name of a new failure.",
        )
        self.ask(picker, move)

    @Key("ungroup", "x", "Take it out of its group, or reject the proposal", "reject")
    async def action_ungroup(self) -> None:
        chosen = [note for note in self._chosen() if note.group]
        if not chosen:
            raise UserError("This is not in a group.")
        onward = self.rows.next_after(chosen)
        stored = [note for note in chosen if self.rows.proposal.pop(note.id, None) is None]
        if stored:
            await self._save(self.session.notes.move(stored, None), onward)
        else:
            self.rows.ticked.clear()
            self._show(self._stored)
            self._go_to(onward)

    @Key("rename", "e", "Rename the group, or merge it with another", "rename")
    def action_rename(self) -> None:
        group, held = self._group()
        dialog = TextDialog("Name this failure", "Another group's name merges the two.", group.name)
        self.ask(dialog, lambda name: self._save(self.session.notes.rename(held, name), held[0]))

    # A model's proposal

    @Key("propose", "l", "Have a model propose groups", "propose groups")
    def action_propose(self) -> None:
        if all(note.group for note in self._stored):
            raise UserError("Every note is in a group already." if self._stored else NO_NOTES)
        self.begin(self._propose)

    async def _propose(self) -> None:
        def proposed(outcome: tuple[Proposal, str | None]) -> None:
            self.rows.proposal, failure = outcome
            self.rows.search = ""
            self._show(self._stored)
            self.select_row(0)
            if failure:
                self.tell(f"Some notes got no proposal. {failure}", failure=True)

        if name := await self._choose_model():
            work = partial(self.session.notes.propose, name, self._stored)
            await with_progress(self, f"Asking {name}", work, proposed, interrupt=True)

    async def _choose_model(self) -> str | None:
        name: str | None = _ANOTHER_MODEL
        if judges := self.session.settings.judges:
            options = [Option(each, each, "this session's judge") for each in judges]
            options.append(Option(_ANOTHER_MODEL, "Another model…"))
            picker = Picker("Who proposes groups?", options, "It is sent the notes with no group.")
            name = await self.app.push_screen_wait(picker)
        if name == _ANOTHER_MODEL:
            return await choose_model(self.app, judge=False)
        return await fetch(self.app, name) if name else None

    @Key("accept-group", "a", "Accept this proposed group", "accept")
    async def action_accept_group(self) -> None:
        await self._accept(self._group()[1])

    @Key("accept-groups", "greater_than_sign", "Accept every proposed group", "accept all")
    async def action_accept_groups(self) -> None:
        await self._accept(self.rows.notes)

    async def _accept(self, among: Sequence[Note]) -> None:
        proposal = self.rows.proposal
        if not (accepted := [note for note in among if note.id in proposal]):
            raise UserError("Nothing is proposed here. l asks a model for groups.")
        onward = self.rows.next_after(accepted, (n for n in self.rows.notes if n.id in proposal))
        await self._save(self.session.notes.store_groups(accepted), onward)

    # From a group to a criterion

    @Key("make-criterion", "G", "Make the group into a criterion", "make a criterion")
    def action_make_criterion(self) -> None:
        require_criteria(self.session.info)
        group, held = self._group()

        async def make(given: PlacedText[None]) -> None:
            criterion = typed_criterion(given.text, given.weight, when=given.when)

            async def made(outcome: CreatedCriterion) -> None:
                added = "Added the criterion" if outcome.is_new else "The criterion was there"
                marked = counted(outcome.labelled, "answer")
                await judge(self, f"{added}, and marked {marked} as missing it.", criterion)

            work = partial(self.session.notes.make_criterion, held, criterion)
            await with_progress(self, "Adding the criterion", work, made)

        answers = counted(grouped(held)[0].answers, "answer")
        explanation = (
            f"Say what a good answer does. Every test gets this criterion, and the {answers} "
            "noted here will be marked as missing it."
        )
        places = [TextPlace(None, "", wording_for(group))]
        title = f"Make a criterion of “{group.name}”"
        self.ask(PlacedTextDialog(title, explanation, places, weighted=True), make)


class _GroupPicker(Picker):
    def narrowed(self, text: str) -> list[Option]:
        """A new group comes last, so that a few letters and Enter choose one that exists."""
        matches = super().narrowed(name := tidy_name(text))
        is_new = name and all(each.value.casefold() != name.casefold() for each in matches)
        return [*matches, Option(name, name, "a new group")] if is_new else matches
