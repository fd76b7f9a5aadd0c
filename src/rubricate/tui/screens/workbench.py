"""Where a judge is changed, tried on the labelled answers, and promoted or saved."""

import asyncio
from functools import partial
from itertools import count
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import TextArea

from rubricate.core.errors import UserError
from rubricate.core.files import typed_path
from rubricate.core.judges import LearnedRule
from rubricate.core.opinions import Opinion
from rubricate.core.text import counted, visible
from rubricate.grading.graded import Graded
from rubricate.grading.verdicts import Verdict, verdict_word
from rubricate.judges.report import findings
from rubricate.judges.trial import Flip, Shift, Trial
from rubricate.project.session import Session
from rubricate.render.blocks import Paragraph, as_lines
from rubricate.render.lines import Line, Piece, cropped, led_by, spread
from rubricate.render.names import brief
from rubricate.render.sections import MARKDOWN, Section, heading
from rubricate.tui.keys import Key
from rubricate.tui.page import ListPage
from rubricate.tui.screens.dialogs import Dialog, NameDialog, Option, Picker, TextDialog
from rubricate.tui.screens.grading import GradingScreen
from rubricate.tui.screens.pickers import choose_model
from rubricate.tui.session_page import SessionPage
from rubricate.tui.widgets.base import Lines
from rubricate.tui.widgets.browser import selection_of
from rubricate.tui.widgets.rows import Rows, pointer
from rubricate.tui.widgets.text_view import TextView

_SHIFTS: dict[Shift, Piece] = {
    Shift.WORSE: ("▼ worse ", "miss bold"),
    Shift.BETTER: ("▲ better", "met bold"),
    Shift.WRONG: ("✗ wrong ", "warn"),
}
_ANOTHER = "\0"  # no judge's name can hold it


class InstructionsDialog(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+s", "save", priority=True)]

    def __init__(self, name: str, text: str) -> None:
        super().__init__(f"Instructions for {name}", "The reply's format is added for you.")
        self._text = TextArea(visible(text), compact=True, id="instructions")
        self._text.cursor_blink = False

    def compose(self) -> ComposeResult:
        with self.frame("ctrl+s save"):
            yield from self.explanation()
            yield self._text

    def action_save(self) -> None:
        self.dismiss(self._text.text)


class WorkbenchScreen(SessionPage, ListPage):
    VIEW = "workbench"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._judge = next(iter(session.judges.bench()), "")
        self._head, self.rows = Lines(id="charts"), Rows(id="findings")
        self._detail = TextView()
        self._items: list[LearnedRule | Flip] = []

    def body(self) -> ComposeResult:
        yield self._head
        with Horizontal():
            yield self.rows
            yield self._detail

    def title_row(self, width: int) -> Line:
        has_vote = self._judge in self.session.judges.panel()
        left = [
            ("Judge workbench", "bold"),
            (f" · {brief(self._judge)}" if self._judge else "", ""),
        ]
        state = "" if not self._judge else "on the panel" if has_vote else "no vote yet"
        return spread(left, [self.busy_sign, (state, "muted")], width)

    def reload(self) -> None:
        self.top.redraw()
        if self._judge:
            self.in_background(lambda: self.session.judges.measure(self._judge), self._show)
        else:
            self._say([Paragraph("This session has no judge. + chooses one to try.")])

    def _say(self, said: list[Paragraph]) -> None:
        self._head.show(lambda width: as_lines(said, width))
        self._head.refresh(layout=True)

    def _show(self, trial: Trial) -> None:
        if trial.judge.name != self._judge:
            return
        said = findings(trial) if trial.not_run < trial.labels else []
        if not trial.labels:
            said.append(Paragraph("Grade or audit some verdicts first: they are the test.", "warn"))
        elif trial.not_run:
            state = "are being judged" if self.session.busy else "are still to judge. r runs them"
            said.append(
                Paragraph(f"{trial.not_run:,} of {trial.labels:,} labels {state}.", "accent")
            )
        self._say(said)
        rules = self.session.judges.setup(self._judge).rules
        self._items = [*rules, *trial.flips]
        ids = [*map(str, range(len(rules))), *(flip.verdict.id for flip in trial.flips)]
        self.rows.show(len(self._items), self._draw, ids=ids)
        self.rows.set_titles(counted(len(trial.flips), "verdict"), "tuning half only")
        self._show_detail()

    def _draw(self, index: int, width: int, selected: bool) -> list[Line]:
        item = self._items[index]
        if isinstance(item, Flip):
            text = item.graded.result.test.turns[item.verdict.answer.turn].prompt
            return [cropped([pointer(selected), _SHIFTS[item.shift], (f" {text}", "")], width)]
        role = "muted strike" if item.struck_out else ""
        return led_by([pointer(selected), ("rule ", "accent")], item.text, role, width)

    def _show_detail(self) -> None:
        item = self._items[self.rows.cursor] if self._items else None
        if isinstance(item, Flip):
            title, sections = "Verdict", _flip_sections(item)
        elif item:
            cases = self.session.judges.sources(item.sources)
            title = f"Learned from {counted(len(cases), 'correction')}"
            sections = [part for case in cases for part in (*_case(*case), Section(""))]
        else:
            title = "Instructions"
            sections = [Section(self.session.judges.instructions(self._judge))]
        self._detail.show(sections)
        self._detail.set_titles(title)

    def select_row(self, index: int) -> None:
        if self._items:
            self.rows.select(index)
            self._show_detail()

    def action_page(self, step: int) -> None:
        self._detail.scroll_pages(step)

    def _put_on_bench(self, name: str) -> None:
        if name != self._judge:
            self._judge, self._items = name, []
            self.rows.show(0, self._draw)
        self.reload()

    def _require_judge(self) -> str:
        if not self._judge:
            raise UserError("Choose a judge first, with +.")
        return self._judge

    async def _draft(self) -> str | None:
        """Ask for a name to store a change under, since a judge with a vote never changes."""
        if self.session.judges.is_draft(self._require_judge()):
            return self._judge
        why = f"{brief(self._judge)} stays as it is, to be compared with."
        taken = self.session.judges.bench()
        offered = next(free for n in count(1) if (free := f"tuned-{n}") not in taken)
        name = await self.app.push_screen_wait(NameDialog("Name the new judge", why, offered))
        if name is not None:
            name = name or offered
            self.session.judges.require_new_name(name)
        return name

    @Key("edit", "e", "Edit the judge's instructions", "edit")
    def action_edit(self) -> None:
        async def edit() -> None:
            if draft := await self._draft():
                dialog = InstructionsDialog(draft, self.session.judges.instructions(self._judge))
                if (text := await self.app.push_screen_wait(dialog)) is not None:
                    await self.session.judges.edit_instructions(self._judge, draft, text)
                    self._put_on_bench(draft)

        self.begin(edit)

    @Key("run-trial", "r", "Run it over the labelled answers", "run")
    def action_run_trial(self) -> None:
        self.session.judges.run_trial(self._require_judge())

    @Key("learn-rules", "l", "Have it write rules from your corrections and notes", "learn rules")
    def action_learn_rules(self) -> None:
        async def learn() -> None:
            if draft := await self._draft():
                await self.session.judges.learn_rules(self._judge, draft)
                self._put_on_bench(draft)

        self.begin(learn)

    @Key("promote", "a", "Give it a vote, in place of another judge or beside them", "promote")
    def action_promote(self) -> None:
        name, panel = self._require_judge(), self.session.judges.panel()
        if name in panel:
            raise UserError(f"{brief(name)} is on the panel already.")

        options = [Option(each, f"In place of {brief(each)}") for each in panel]
        why = "It judges every answer. Your own verdicts are never touched."
        base = self.session.judges.setup(name).based_on
        picker = Picker("Promote", [*options, Option("", "Add it to the panel")], why, current=base)
        self.ask(picker, lambda replaced: self.session.judges.promote(name, replaced or None))

    @Key("save", "E", "Save it as a file, to use anywhere", "save")
    def action_save(self) -> None:
        name = self._require_judge()

        async def save(typed: str) -> None:
            path = typed_path(typed)
            await self.app.saving(asyncio.to_thread(self.session.judges.save, name, path))
            self.tell(f"Saved. Use it anywhere with -j {typed}")

        stem = name if name.replace("-", "").isalnum() else "my"
        self.ask(TextDialog("Save the judge", "It holds no key.", f"{stem}.judge.yaml"), save)

    @Key("choose-judge", "plus", "Choose a judge to work on", "judge")
    def action_choose_judge(self) -> None:
        async def choose() -> None:
            options = [Option(name, brief(name)) for name in self.session.judges.bench()]
            picker = Picker("Judge", [*options, Option(_ANOTHER, "Another…")], current=self._judge)
            name = await self.app.push_screen_wait(picker) if options else _ANOTHER
            if name == _ANOTHER and (name := await choose_model(self.app, judge=True)):
                name = await self.session.judges.bring(name)
            if name:
                self._put_on_bench(name)

        self.begin(choose)

    @Key("quick", "", "Switch between full and quick judging")
    def action_quick(self) -> None:
        async def switch() -> None:
            if draft := await self._draft():
                judging = await self.session.judges.switch_judging(self._judge, draft)
                self._put_on_bench(draft)
                self.tell(f"{draft} now judges {'quickly' if judging == 'quick' else 'in full'}.")

        self.begin(switch)

    @Key("open", "enter", "Go to this verdict's answer, or reword this rule")
    def action_open(self) -> None:
        if not self._items:
            return
        if isinstance(item := self._items[self.rows.cursor], Flip):
            selection = selection_of(item.graded, item.verdict.id)
            self.app.push_screen(GradingScreen(self.session, selection))
        else:
            self.begin(
                partial(self._change_rule, self.rows.cursor, TextDialog("Rule", value=item.text))
            )

    @Key("strike-out", "x", "Strike out the rule, or restore it")
    def action_strike_out(self) -> None:
        if not self._items or isinstance(self._items[self.rows.cursor], Flip):
            raise UserError("Only a rule can be struck out. l learns some.")
        self.begin(partial(self._change_rule, self.rows.cursor, None))

    async def _change_rule(self, index: int, rewording: TextDialog | None) -> None:
        if not (draft := await self._draft()):
            return
        if rewording is None or (text := await self.app.push_screen_wait(rewording)):
            await self.session.judges.edit_rule(
                self._judge, draft, index, text if rewording else None
            )
            self._put_on_bench(draft)


def _flip_sections(flip: Flip) -> list[Section]:
    said = [
        *_opinion_sections("Before", flip.before),
        *_opinion_sections("Now" if flip.before else "Judge", flip.after),
    ]
    first, *rest = _case(flip.graded, flip.verdict)
    return [first, rest[0], *said, *rest[1:]]


def _opinion_sections(label: str, opinion: Opinion[bool] | None) -> list[Section]:
    if opinion is None:
        return []
    likely = "" if opinion.probability is None else f" ({opinion.probability:.0%} likely met)"
    return [Section(f"{label}: {verdict_word(opinion.value)}{likely}. {opinion.reason or ''}")]


def _case(graded: Graded, verdict: Verdict) -> list[Section]:
    notes = " ".join(person.reason for person in verdict.people if person.reason)
    return [
        Section(verdict.criterion.text, "bold"),
        Section(f"You: {verdict_word(verdict.person)}. {notes}", "accent"),
        heading("Prompt", "muted bold"),
        Section(graded.result.test.turns[verdict.answer.turn].prompt, syntax=MARKDOWN),
        heading("Answer", "muted bold"),
        Section(verdict.answer.text, syntax=MARKDOWN),
    ]
