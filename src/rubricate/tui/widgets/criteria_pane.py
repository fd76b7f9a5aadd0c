"""A turn's criteria, with the notes and columns that belong to its answer."""

from dataclasses import replace

from rubricate.core.claims import NoteClaim
from rubricate.grading.graded import Graded, GradedTurn
from rubricate.grading.notes import notes_on
from rubricate.grading.verdicts import Verdict
from rubricate.render.lines import Line, Piece, cropped, paragraph
from rubricate.runs.criteria_lines import (
    RowOptions,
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


class CriteriaPane(RowsWithFooter):
    def __init__(self) -> None:
        super().__init__()
        self._remarks: list[Piece] = []
        self._answer_id = ""

    def show_turn(
        self,
        graded: Graded,
        turn: GradedTurn,
        rows: list[Verdict],
        options: RowOptions,
        cursor: int,
    ) -> None:
        def draw(index: int, width: int, selected: bool) -> list[Line]:
            if not rows:
                return [Divider(line) for line in _without_criteria(about, width)]
            roomy = self.size.height >= _ROOMY
            joined = rows[index].is_rating and not rows[index].criterion.text.istitle()
            gap: list[Line] = [Divider()] if roomy and index > 0 and not joined else []
            return gap + criterion_lines(
                rows[index], replace(options, roomy=roomy), width, selected
            )

        if turn.answer.id != self._answer_id:
            self._answer_id = turn.answer.id
            self.rewind()
        about = _notes(graded, turn, options.grader)
        self._remarks = [(note, "warn") for note in score_notes(graded, turn)]
        if turn.card:
            self._remarks += card_notes(turn.card)
        if rows:
            self._remarks += about
        else:
            columns = graded.result.test.columns.items()
            about += [(f"{name}: {value}", "muted") for name, value in columns]
        self.show(max(1, len(rows)), draw, cursor)
        elsewhere = any(other.criteria for other in graded.turns)
        none = "No criteria on this turn" if elsewhere else "No criteria yet"
        hint = "a digit rates, 0 is 10" if rows and rows[cursor].criterion.scale else ""
        self.set_titles(turn_title(turn) if rows else none, hint)

    def footer(self, width: int, height: int) -> list[Line]:
        lines = [
            line for text, role in self._remarks for line in paragraph(text, role, width, most=2)
        ]
        return lines[: max(2, height // 3)]


def _notes(graded: Graded, turn: GradedTurn, grader: str) -> list[Piece]:
    """Those on the answer and its steps. A criterion's own are in its row."""
    pieces = []
    for note in notes_on(graded, turn.answer.id):
        if isinstance(note.claim, NoteClaim):
            step = "" if note.step is None else f"step {note.step + 1}: "
            author = "" if note.author == grader else f" ({note.author})"
            pieces.append((f"✎ {step}{note.text}{author}", "accent"))
    return pieces


def _without_criteria(about: list[Piece], width: int) -> list[Line]:
    lines = [
        cropped([(f" {key} ", "accent bold"), (does, "")], width) for key, does in _FIRST_STEPS
    ]
    for index, (text, role) in enumerate(about):
        lines += [[]] if index == 0 or role != about[index - 1][1] else []
        lines += paragraph(text, role, width, " ", 3 if role == "muted" else 12)
    return lines
