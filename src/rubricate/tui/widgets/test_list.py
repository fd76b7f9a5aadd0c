"""A session's tests, read from the database a page at a time."""

import json
import re
from functools import lru_cache

from rubricate.core.records import Result
from rubricate.core.sessions import Tally
from rubricate.core.text import counted, format_score, one_line
from rubricate.grading.scorecard import DIMENSIONS
from rubricate.project.session import Session
from rubricate.render.lines import Line, Piece, fit, length, spread
from rubricate.rubric.search.filters import AnswerFilter, Matches
from rubricate.runs.queries import TestLine
from rubricate.tui.widgets.rows import Divider, Rows

_PAGE = 16
_LONGEST_ID = 12
_GREETING = re.compile(r"(?i)^(?:(?:hi|hey|hello|um|uh|so)(?: there)?[,.!…]+ +)+(?=\S)")


class TestPages:
    """Each test's results by position, fetched as they are asked for."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lines: dict[int, list[TestLine]] = {}
        self._openings: dict[int, str] = {}

    def __len__(self) -> int:
        return self._session.verdicts.count_tests()

    def __getitem__(self, position: int) -> list[TestLine]:
        if position not in self._lines:
            first = position - position % _PAGE
            self._lines |= {each: [] for each in range(first, first + _PAGE)}
            for line in self._session.verdicts.test_lines(first, first + _PAGE - 1):
                self._lines[line.position].append(line)
        return self._lines[position]

    def label(self, line: TestLine) -> str:
        """Give a test's name or else its prompt, after any id that is a word and not a number."""
        if line.position not in self._openings:
            first = line.position - line.position % _PAGE
            self._openings |= dict.fromkeys(range(first, first + _PAGE), "")
            found = self._session.search.openings(first, first + _PAGE - 1)
            self._openings |= {position: one_line(text or "") for position, text in found.items()}
        if not (opening := self._openings[line.position]):
            return line.title
        return opening if any(map(str.isdigit, line.title)) else f"{line.title} · {opening}"

    def forget(self) -> None:
        self._lines.clear()


class TestList(Rows):
    def __init__(self, session: Session) -> None:
        super().__init__(id="tests")
        self._session = session
        self.pages = TestPages(session)
        self._all = session.search.in_reading_order()
        self.positions = self._all
        self.matches: Matches | None = None
        self._column = ("", 1)

    @property
    def filter(self) -> AnswerFilter:
        return self.matches.filter if self.matches else AnswerFilter()

    def reload(self) -> None:
        self.pages.forget()
        if len(self._all) != len(self.pages):
            self._all = self._session.search.in_reading_order()
        if not self.matches:
            self.positions = self._all

    def show_only(self, matches: Matches | None) -> None:
        self.matches = matches
        self.positions = list(matches.results) if matches else self._all

    def _matching(self, position: int) -> list[TestLine]:
        lines = self.pages[position]
        ids = self.matches.results.get(position, ()) if self.matches else ()
        return [line for line in lines if line.result_id in ids] or lines

    def line_at(self, position: int) -> TestLine:
        """Give the result from the model on screen, or else the first that passes the filter."""
        lines = self._matching(position)
        return next((each for each in lines if (each.model, each.repeat) == self._column), lines[0])

    def first(self) -> TestLine:
        position = self.positions[0]
        return (
            self._matching(position)[0]
            if self.filter.tells_models_apart
            else self.line_at(position)
        )

    def neighbour(self, position: int, step: int) -> TestLine | None:
        """Give this model's next test, or under a filter of answers any model's next match."""
        index = self.positions.index(position) + step
        beside = self.positions[index] if 0 <= index < len(self.positions) else None
        if not self.filter.tells_models_apart:
            return None if beside is None else self.line_at(beside)
        here = self._matching(position)
        if 0 <= (other := here.index(self.line_at(position)) + step) < len(here):
            return here[other]
        return None if beside is None else self._matching(beside)[0 if step > 0 else -1]

    def line_of(self, result: Result) -> TestLine:
        return next(line for line in self.pages[result.position] if line.result_id == result.id)

    def show_at(self, result: Result) -> None:
        line, position = self.line_of(result), result.position
        self._column = (line.model, line.repeat)
        if self.matches and position not in self.matches.results:
            self.show_only(None)
        self.show(len(self.positions), self._draw_test, self.positions.index(position))
        self.set_titles(f"Tests: {self.filter}" if self.matches else "Tests")

    def _draw_test(self, index: int, width: int, selected: bool) -> list[Line]:
        line = self.line_at(self.positions[index])
        lines: list[Line] = []
        above = self.line_at(self.positions[index - 1]).category if index else None
        is_sorted = self.filter.order or not isinstance(self._all, range)
        if line.category and line.category != above and not is_sorted:
            lines.append(Divider([(fit(line.category, width), "muted bold")]))
        is_busy = line.result_id in self._session.streams or line.result_id in self._session.judging
        return [*lines, *_drawn(line, self.pages.label(line), width, selected, is_busy)]


@lru_cache(maxsize=256)
def _drawn(line: TestLine, label: str, width: int, selected: bool, is_busy: bool) -> list[Line]:
    """Every key draws the list again, and few of its rows have changed."""
    left = [("▶" if selected else " ", "accent bold"), ("◐", "accent") if is_busy else _sign(line)]
    score = "" if line.tally.score is None else format_score(line.tally.score)
    if not score and (numbers := json.loads(line.ratings)):
        score = " ".join(format_score(numbers[name]) for name in DIMENSIONS)
    right = [(score, "miss bold" if line.tally.missed else "bold")]
    if line.tally.turns == 1 and not line.tally.tool_calls:
        return [spread([*left, (f" {label}", "")], right, width)]
    left.append((f" {short_id(line.test_id)} ", "bold"))
    left.append((_length(line.tally, width - length(left + right) - 1), "muted"))
    about = _GREETING.sub("", label.removeprefix(f"{line.test_id} · "))
    return [spread(left, right, width), [(fit(f"   {about}", width), "")]]


def _sign(line: TestLine) -> Piece:
    tally, states = line.tally, json.loads(line.card_states)
    if tally.failed or tally.judge_failures or "failed" in states:
        return "!", "miss bold"
    if not tally.answered:
        return " ", ""
    if tally.unjudged or "doubtful" in states:
        return "?", "warn"
    if not tally.criteria and line.has_notes:
        return "✎", "accent"
    if tally.reviewed == tally.criteria and (
        tally.criteria or tally.scored or "reviewed" in states
    ):
        return "✓", "met"
    return ("✗", "miss") if tally.missed else ("·", "muted")


def short_id(test_id: str) -> str:
    """Keep both ends, since ids often share their start."""
    return test_id if len(test_id) <= _LONGEST_ID else f"{test_id[:3]}…{test_id[-5:]}"


def _length(tally: Tally, room: int) -> str:
    """Give both counts if there is room, and otherwise the one that says more."""
    turns, calls = counted(tally.turns, "turn"), counted(tally.tool_calls, "call")
    if tally.tool_calls and len(both := f"{turns}, {calls}") <= room:
        return both
    return turns if tally.turns > 1 else calls
