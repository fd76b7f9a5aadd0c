"""One conversation beside its scorecard."""

from collections.abc import Callable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from rubricate.core.messages import Message
from rubricate.core.records import Purpose, Result
from rubricate.grading.graded import Graded
from rubricate.project import scorecards, verdicts
from rubricate.render.lines import Line, spread
from rubricate.render.sections import Section, heading
from rubricate.rubric.scorecards.card import Entry, Scorecard, scorecard
from rubricate.rubric.scorecards.card_lines import (
    GROUPS,
    ORDER,
    card_notes,
    card_title,
    entry_lines,
)
from rubricate.rubric.scorecards.conversations import thinking_mode, transcript
from rubricate.rubric.scorecards.rubric import HIGHEST, LOWEST
from rubricate.runs.runner import Runner
from rubricate.runs.workspace import Workspace
from rubricate.tui import keys
from rubricate.tui.keys import Key
from rubricate.tui.screens.dialogs import TextDialog
from rubricate.tui.screens.pickers import choose_model, fetch
from rubricate.tui.screens.reading import text_screen
from rubricate.tui.screens.viewing import ViewingPage
from rubricate.tui.widgets.answer_pane import ConversationPane
from rubricate.tui.widgets.rows import Divider, Rows, RowsWithFooter

_ROOMY = 36
"""From this height, a blank line parts the dimensions, and each shows its anchor."""


class CardPane(RowsWithFooter):
    def __init__(self) -> None:
        super().__init__()
        self._card: Scorecard | None = None

    def show_card(self, card: Scorecard | None, grader: str, *, scoring: bool) -> None:
        self._card = card
        if card is None:
            self.show(0, lambda index, width, selected: [])
            self.set_titles("No answer to score")
            return

        def draw(index: int, width: int, selected: bool) -> list[Line]:
            field, roomy = ORDER[index], self.size.height >= _ROOMY
            above: list[Line] = []
            if roomy and any(field == group[0] for group in GROUPS[1:]):
                above.append(Divider())
            if field == GROUPS[-1][0]:
                above.append(Divider([("  Flags", "bold")]))
            entry = card.entries[field]
            return above + entry_lines(card, entry, grader, width, selected=selected, roomy=roomy)

        self.show(len(ORDER), draw)
        self.set_titles(card_title(card, scoring), "1–9 or 0 types a score")

    def footer(self, width: int, height: int) -> list[Line]:
        return card_notes(self._card, width)[: height // 2] if self._card else []


def scorecard_screen(runner: Runner, graded: Graded) -> "ScorecardScreen":
    """Shows an answer's card, and has it scored if it has none."""
    scorecards.card_of(graded)
    queue = scorecards.same_model(runner.workspace, graded.result)
    return ScorecardScreen(runner, queue, queue.index(graded.result.id), score=True)


class ScorecardScreen(ViewingPage, shared_keys=[keys.UNDO, keys.PANE, keys.OVERVIEW, keys.NOTES]):
    AUTO_FOCUS = "CardPane"

    def __init__(
        self,
        runner: Runner,
        queue: Sequence[str],
        index: int,
        *,
        score: bool = False,
        on_move: Callable[[str], None] | None = None,
    ) -> None:
        """`queue` holds the results to move through. An overview beneath follows by `on_move`."""
        super().__init__(runner)
        self._queue, self._index, self._on_move = queue, index, on_move
        self._score_at_once = score
        self.conversation = ConversationPane()
        self.entries = CardPane()
        self._read()

    def body(self) -> ComposeResult:
        with Horizontal():
            yield self.conversation
            yield self.entries

    def on_mount(self) -> None:
        if self._score_at_once and self.card and not self.card.cards:
            self.action_scorecard()

    def results_in_view(self) -> list[Result]:
        return [self.graded.result]

    def title_row(self, width: int) -> Line:
        left = [(self.session.title, "bold"), (f" · {self.graded.result.test.id}", "")]
        place = f"{self._index + 1:,}/{len(self._queue):,}"
        return spread(left, [self.busy_sign, (place, "muted")], width)

    def _read(self) -> None:
        self.graded = verdicts.result(self.workspace, self._queue[self._index])
        self.card = scorecard(self.graded)
        result = self.graded.result
        answer = self.card.answer if self.card else None
        if answer is None:
            self._messages = result.conversation(0)
        elif answer.is_plain:
            self._messages = transcript(result, answer)
        else:  # a transcript would make text of its steps
            self._messages = [*result.conversation(answer.turn), Message("assistant", answer.parts)]

    def reload(self) -> None:
        self._read()
        self.conversation.show_messages(self._messages)
        self.conversation.set_titles("Conversation", f"{thinking_mode(self._messages)} thinking")
        scoring = self.graded.result.id in self.runner.judging
        self.entries.show_card(self.card, self.workspace.grader, scoring=scoring)
        self.top.redraw()

    def _go(self, index: int, row: int) -> None:
        self._index = index
        self.reload()
        self.entries.select(row)
        if self._on_move:
            self._on_move(self._queue[index])

    def action_move(self, step: int) -> None:
        if self.conversation.has_focus:
            self.conversation.scroll_lines(step)
        else:
            self.entries.select(self.entries.cursor + step)

    def action_page(self, step: int) -> None:
        self.conversation.scroll_pages(step)

    @keys.NEXT_TEST
    @keys.PREVIOUS_TEST
    def action_move_test(self, step: int) -> None:
        if 0 <= self._index + step < len(self._queue):
            self._go(self._index + step, 0)

    @Key("fold", "minus", "Open or fold the step")  # Space toggles a flag here
    def action_fold(self) -> None:
        super().action_fold()

    def on_rows_clicked(self, event: Rows.Clicked) -> None:
        self.entries.select(event.index)

    def _selected(self) -> tuple[Workspace, Graded, Entry]:
        entry = scorecards.card_of(self.graded).entries[ORDER[self.entries.cursor]]
        return self.workspace, self.graded, entry

    def _saved(self, change: verdicts.Change | None) -> None:
        self.remember(change, partial(self._go, self._index, self.entries.cursor))
        self.reload()

    @Key("accept", "a,enter", "Accept the judges' score or flag, and move on", "accept")
    async def action_accept(self) -> None:
        self._saved(await scorecards.accept(*self._selected()))
        self.entries.select(self.entries.cursor + 1)

    @Key("accept-rest", "A", "Accept the rest of this card")
    async def action_accept_rest(self) -> None:
        change, undecided = await scorecards.accept_rest(self.workspace, self.graded)
        self._saved(change)
        if undecided:
            self.entries.select(min(ORDER.index(entry.field) for entry in undecided))
            self.tell("The judges left this one open, so it needs your word.")
        elif self._index + 1 < len(self._queue):
            self.action_move_test(1)
        else:
            self.tell("That was the last scorecard. i shows the overview.")

    @Key("score-1", "1", "Score it 1", value=1)
    @Key("score-2", "2", "Score it 2", value=2)
    @Key("score-3", "3", "Score it 3", value=3)
    @Key("score-4", "4", "Score it 4", value=4)
    @Key("score-5", "5", "Score it 5", value=5)
    @Key("score-6", "6", "Score it 6", value=6)
    @Key("score-7", "7", "Score it 7", value=7)
    @Key("score-8", "8", "Score it 8", value=8)
    @Key("score-9", "9", "Score it 9", value=9)
    @Key("score-10", "0", "Score it 10", value=10)
    async def action_give(self, score: int) -> None:
        self._saved(await scorecards.give_score(*self._selected(), str(score)))

    @Key("override", "o,space", "Type another score, or toggle the flag", "change")
    async def action_override(self) -> None:
        *_, entry = selected = self._selected()
        if not entry.is_score:
            self._saved(await scorecards.toggle(*selected))
            return

        async def give(text: str) -> None:
            self._saved(await scorecards.give_score(*selected, text))

        explanation = f"{LOWEST} to {HIGHEST}. Leave it empty to clear yours."
        self.ask(TextDialog(f"Your score for {entry.field}", explanation), give)

    @keys.NOTE
    def action_note(self) -> None:
        *_, entry = selected = self._selected()
        mine = entry.said_by(self.workspace.grader)

        async def note(text: str) -> None:
            self._saved(await scorecards.note(*selected, text))

        self.ask(TextDialog("Note", entry.field, (mine and mine.reason) or ""), note)

    @Key("scorecard", "C", "Ask the judges that have given no card yet")
    def action_scorecard(self) -> None:
        self.begin(self._score)

    async def _score(self) -> None:
        graded, settings = self.graded, self.session.settings
        scorecards.require_scorable(self.session)
        scorecards.card_of(graded)
        if not (names := settings.scorers or settings.judges):
            picked = await choose_model(self.app, None, judge=True)
            if not (picked and (picked := await fetch(self.app, picked))):
                return
            names = (picked,)
        scorecards.score_answer(self.runner, graded, names)

    @Key("sent", "J", "Show exactly what each judge was sent, and its reply", "sent")
    def action_sent(self) -> None:
        answer = scorecards.card_of(self.graded).answer
        calls = verdicts.judge_calls(
            self.workspace, self.graded.result.id, answer, Purpose.SCORECARD
        )
        sections = []
        for call in calls:
            sections += [heading(f"Sent to {call.judge}"), Section(f"{call.sent}\n")]
            if call.reply:
                sections += [heading("Its reply"), Section(f"{call.reply}\n")]
            if call.error:
                sections.append(Section(f"! {call.error}\n", "miss"))
        for version in dict.fromkeys(call.version for call in calls):
            judge = scorecards.judge_version(self.workspace, version)
            sections += [heading(f"System prompt of {judge.name}"), Section(judge.instructions)]
        self.app.push_screen(text_screen("What the judges were sent", sections))
