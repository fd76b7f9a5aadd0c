"""A conversation's criteria, turn by turn, with its notes and columns."""

from dataclasses import replace

from rubricate.core.claims import NoteClaim
from rubricate.core.suite import Per
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.notes import notes_on
from rubricate.grading.verdicts import Verdict
from rubricate.render.lines import Line, Piece, cropped, paragraph
from rubricate.runs.criteria_lines import (
    RowOptions,
    badge,
    card_notes,
    criterion_lines,
    score_notes,
    turn_title,
)
from rubricate.tui.widgets.rows import Divider, RowsWithFooter

_ROOMY = 30
"""From this height, a blank line parts the criteria, and each shows a reason."""
_FIRST_STEPS = (
    ("n", "Note what is wrong"),
    ("G", "Add a criterion"),
    ("S", "Give your own score"),
    ("⏎", "Go to the next"),
)


def is_on_whole(verdict: Verdict) -> bool:
    return verdict.is_on_card or verdict.criterion.per is Per.CONVERSATION


class CriteriaPane(RowsWithFooter):
    def __init__(self) -> None:
        super().__init__()
        self._remarks: list[Piece] = []
        self._result_id = ""
        self._has_cursor = False

    def show_rows(
        self,
        graded: Graded,
        turn: GradedTurn,
        rows: list[Verdict],
        verdict: Verdict | None,
        options: RowOptions,
    ) -> None:
        """`rows` are those of every turn. The verdict is the selected one, and is of `turn`."""

        def draw(index: int, width: int, selected: bool) -> list[Line]:
            if not rows:
                return [Divider(line) for line in _without_criteria(about, width)]
            row, roomy = rows[index], self.size.height >= _ROOMY
            joined = row.is_on_card and not row.criterion.text.istitle()
            above: list[Line] = [Divider()] if roomy and index > 0 and not joined else []
            starts_part = not index or _part(rows[index - 1]) != _part(row)
            has_room = self.size.height > 2  # in a zoom's strip, a heading would hide the wording
            if starts_part and has_room and rows[0].answer.turn < len(graded.turns) - 1:
                above.append(Divider(cropped([(_part(row), "muted bold")], width)))
            common = options.missed_by_all if row.answer is turn.answer else frozenset()
            shown = replace(options, roomy=roomy, missed_by_all=common)
            return above + criterion_lines(row, shown, width, selected)

        if graded.result.id != self._result_id:
            self._result_id = graded.result.id
            self.rewind()
        about = _notes(graded, options.grader)
        self._remarks = [] if turn is graded.turns[-1] else _verdicts_on_whole(graded)
        self._remarks += [(note, "warn") for note in score_notes(graded, turn)]
        if turn.card:
            self._remarks += card_notes(turn.card)
        if rows:
            self._remarks += about
        else:
            columns = graded.result.test.columns.items()
            about += [(f"{name}: {value}", "muted") for name, value in columns]
        cursor = next((index for index, row in enumerate(rows) if row is verdict), None)
        self._has_cursor = cursor is not None
        self.show(max(1, len(rows)), draw, cursor)
        none = "No criteria on this turn" if rows else "No criteria yet"
        hint = "a digit rates" if verdict and verdict.criterion.scale else ""
        self.set_titles(turn_title(turn) if verdict else none, hint)

    def _is_selected(self, index: int) -> bool:
        return self._has_cursor and super()._is_selected(index)

    def footer(self, width: int, height: int) -> list[Line]:
        lines = [
            line for text, role in self._remarks for line in paragraph(text, role, width, most=2)
        ]
        return lines[: max(2, height // 3)]


def _part(verdict: Verdict) -> str:
    return "Whole conversation" if is_on_whole(verdict) else f"Turn {verdict.answer.turn + 1}"


def _verdicts_on_whole(graded: Graded) -> list[Piece]:
    """Their rows come last, so they are repeated below while an earlier turn is graded."""
    signed = ((badge(v), v.criterion.text) for v in graded.turns[-1].live if is_on_whole(v))
    return [(f"{word} {text}", role.removesuffix(" bold")) for (word, role), text in signed]


def _notes(graded: Graded, grader: str) -> list[Piece]:
    """Give the notes on the answers and their steps. A criterion's own are in its row."""
    current, pieces = {turn.answer.id for turn in graded.turns}, []
    for note in notes_on(graded):
        if isinstance(note.claim, NoteClaim) and note.answer_id in current:
            turn = f"{note.turn + 1}" if len(current) > 1 else ""
            if note.step is None:
                place = turn and f"turn {turn}: "
            else:
                place = f"step {turn and turn + '.'}{note.step + 1}: "
            author = "" if note.author == grader else f" ({note.author})"
            pieces.append((f"✎ {place}{note.text}{author}", "accent"))
    return pieces


def _without_criteria(about: list[Piece], width: int) -> list[Line]:
    lines = [
        cropped([(f" {key} ", "accent bold"), (does, "")], width) for key, does in _FIRST_STEPS
    ]
    for index, (text, role) in enumerate(about):
        lines += [[]] if index == 0 or role != about[index - 1][1] else []
        lines += paragraph(text, role, width, " ", 3 if role == "muted" else 12)
    return lines
