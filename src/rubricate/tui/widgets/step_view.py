"""Text made of steps that fold, with evidence and search lit in any of them."""

from collections import defaultdict
from collections.abc import Hashable

from rubricate.core.text import Span
from rubricate.render.document import TextPosition
from rubricate.render.markdown import code_in
from rubricate.render.sections import MARKDOWN, SOURCE, matches
from rubricate.render.steps import Outline, StepId, ThinkingId
from rubricate.tui.widgets.text_view import TextView

StepSpan = tuple[StepId, Span]


class StepView(TextView):
    """A subclass fills the outline, and calls `refill` when what it shows has changed."""

    def __init__(self, *, id: str | None = None) -> None:  # noqa: A002
        super().__init__(id=id)
        self.outline = Outline({})
        self.current: Hashable = None
        """The stop that the person went to, or that holds the evidence."""
        self.opened: dict[Hashable, bool] = {}
        """The folds that the person opened or closed."""
        self._shows_thinking = False
        self._passages: list[StepSpan] = []
        self._unfolded: set[StepId] = set()
        """The steps that are open only to show what is lit."""
        self._prefers_source = False
        self._source_for_form: bool | None = None
        """Takes the place of the preference while a criterion about form is selected."""
        self._given_titles = ("", "")
        self._copied: TextPosition | None = None

    def fill(self, outline: Outline) -> None:
        raise NotImplementedError

    @property
    def is_growing(self) -> bool:
        return False

    @property
    def shows_source(self) -> bool:
        return self._prefers_source if self._source_for_form is None else self._source_for_form

    @property
    def has_steps(self) -> bool:
        return any(isinstance(stop, StepId) for stop in self.outline.stops)

    def start_afresh(self) -> None:
        """Forget the place and the folds, when another conversation is about to be shown."""
        self.current, self._copied, self.opened = None, None, {}
        self._passages, self._unfolded = [], set()

    def refill(self, *, keep_place: bool = True) -> None:
        unfolded: dict[Hashable, bool] = dict.fromkeys(self._unfolded, True)
        self.outline = Outline(
            unfolded | self.opened, self.current, self.shows_source, self._shows_thinking
        )
        self.fill(self.outline)
        self.show(self.outline.sections, keep_place=keep_place, growing=self.is_growing)
        if not keep_place:
            self.jump_to(0)
        self._redraw_marks()

    def _redraw_marks(self) -> None:
        self._relight()
        self.mark(self.outline.stops.get(self.current))
        self.set_titles(*self._given_titles)

    def set_titles(self, title: str, subtitle: str = "") -> None:
        self._given_titles = (title, subtitle)
        number = self.outline.numbers.get(self.current)
        notes = ["source" if self.shows_source else "", number and f"step {number}", subtitle]
        super().set_titles(title, " · ".join(filter(None, notes)))

    # What is lit

    def light(self, passages: list[StepSpan], *, is_about_form: bool = False) -> None:
        """Light the evidence, and go to it. A criterion about form is shown the source."""
        if is_about_form != (self._source_for_form is not None):
            self._source_for_form = True if is_about_form else None
            self.refill()
        if passages != self._passages:
            self._show_passages(passages, {step for step, _ in passages})

    def find(self, text: str) -> int:
        """Light the matches, go to the one after the last one shown, and count them."""
        steps = (section for section in self.sections if isinstance(section.key, StepId))
        found = [(s.key, span) for s, span in matches(steps, text) if isinstance(s.key, StepId)]
        shown = self._passages[0] if self._passages else None
        turn = found.index(shown) + 1 if shown in found else 0
        found = found[turn:] + found[:turn]
        self._show_passages(found, {step for step, _ in found[:1]})
        return len(found)

    def _show_passages(self, passages: list[StepSpan], steps: set[StepId]) -> None:
        if self._passages and self.current == self._passages[0][0]:
            self.current = None
        self._passages, was_unfolded = passages, self._unfolded
        self._unfolded = {
            s for s in steps if s in was_unfolded or self.outline.folds.get(s) is False
        }
        self.opened = {
            key: is_on for key, is_on in self.opened.items() if key not in self._unfolded
        }
        if passages and passages[0][0] in self.outline.stops:
            self.current = passages[0][0]
        if self._unfolded or was_unfolded:
            self.refill()
        else:
            self._redraw_marks()
        keys = [section.key for section in self.sections] if passages else []
        if passages and passages[0][0] in keys:
            step, (start, _) = passages[0]
            self.reveal(TextPosition(keys.index(step), start))

    def _relight(self) -> None:
        spans: dict[Hashable, list[Span]] = defaultdict(list)
        for step, span in self._passages:
            spans[step].append(span)
        sections = enumerate(self.sections if spans else ())
        self.set_highlights({index: spans[s.key] for index, s in sections if s.key in spans})

    # Steps and folds

    def move_step(self, by: int) -> bool:
        """Go to the next or previous step or thinking. False if there is none."""
        stops = list(self.outline.stops)
        if (start := self.stop_in_view()) is None:
            return False
        index = stops.index(start)
        # The first press forwards takes the stop at the top of the view.
        ahead = stops[:index][::-1] if by < 0 else stops[index + (start == self.current) :]
        stop = next((stop for stop in ahead if isinstance(stop, StepId | ThinkingId)), None)
        if stop is not None:
            self.go_to(stop)
        return stop is not None

    def go_to(self, stop: Hashable) -> None:
        """Make a stop current, and show as much of it as fits."""
        self.current = stop
        self.refill()
        if (first := self.outline.stops.get(stop)) is None:
            return
        after = next((n for n in self.outline.stops.values() if n > first), len(self.sections))
        start, end = TextPosition(first, 0), TextPosition(after - 1, 0)
        end = end._replace(offset=len(self.sections[end.section].text))
        if not (self.is_in_view(start) and self.is_in_view(end, margin=1)):
            self.jump_to_text(start, rows_above=min(2, self.size.height // 6))

    def toggle_step(self) -> bool:
        """Open or fold the current stop. False if it is not one that folds."""
        if (stop := self.stop_in_view()) not in self.outline.folds:
            return False
        self.toggle_fold(stop)
        return True

    def toggle_fold(self, key: Hashable) -> None:
        self.opened[key] = not self.outline.folds[key]
        self.go_to(key)

    def clicked(self, section: int) -> None:
        stops = {first: stop for stop, first in self.outline.stops.items()}
        if stops.get(section) in self.outline.folds:
            self.toggle_fold(stops[section])
        elif (key := self.sections[section].key) in self.outline.stops:
            self.current = key
            self.refill()

    def stop_in_view(self) -> Hashable:
        """Give the current stop or, if that was scrolled away, the one at the top of the view."""
        if not self.outline.stops:
            return None
        top, bottom = (
            self.document.position_at(self.scroll_offset.y + y).section
            for y in (0, self.size.height - 1)
        )
        stops = self.outline.stops
        above = [stop for stop, first in stops.items() if first <= top]
        in_view = above[-1:] + [stop for stop, first in stops.items() if top < first <= bottom]
        return self.current if self.current in in_view else next(iter(in_view or stops))

    def toggle_thinking(self) -> bool:
        """Goes to the first thinking, which may lie far below. False if there is none."""
        self._shows_thinking = not self._shows_thinking
        self.opened = {k: v for k, v in self.opened.items() if not isinstance(k, ThinkingId)}
        self.refill()
        rows = (first for stop, first in self.outline.stops.items() if isinstance(stop, ThinkingId))
        if (first := next(rows, None)) is not None:
            self.reveal(TextPosition(first, 0))
        return first is not None

    # Source and code

    def show_source(self, is_shown: bool) -> None:
        if self._source_for_form is None:
            self._prefers_source = is_shown
        else:
            self._source_for_form = is_shown
        self.refill()

    def next_code(self) -> tuple[str, str] | None:
        """Say what to copy, and what to call it.

        That is the current call or result, or else the first block of code from the top of the
        view, and then each that follows.
        """
        steps = [(n, s) for n, s in enumerate(self.sections) if isinstance(s.key, StepId)]
        prose = [(n, s) for n, s in steps if s.syntax in (MARKDOWN, SOURCE)]
        for index, section in steps:
            if section.key == self.current and section.text and (index, section) not in prose:
                return section.text, "This step"
        blocks = [
            (TextPosition(index, start), TextPosition(index, end), code)
            for index, section in prose
            for (start, end), code in code_in(section.text)
        ]
        if not blocks:
            return None
        starts = [start for start, _, _ in blocks]
        if self._copied in starts and self.is_in_view(self._copied):
            number = (starts.index(self._copied) + 1) % len(blocks)
        else:
            top = self.document.position_at(self.scroll_offset.y)
            number = next((n for n, block in enumerate(blocks) if block[1] >= top), len(blocks) - 1)
        self._copied = starts[number]
        self.reveal(self._copied)
        which = f" block {number + 1} of {len(blocks)}" if len(blocks) > 1 else ""
        return blocks[number][2], f"Code{which}"
