"""Writes an audit's draws as a page or a sheet, for a grader who has no terminal."""

import hashlib
import io
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from rubricate.core.ids import digest
from rubricate.core.messages import Message, Text
from rubricate.core.readonly import readonly
from rubricate.core.records import Result, Status
from rubricate.core.suite import Criterion, Per
from rubricate.core.templates import FOLDER, template
from rubricate.core.text import visible
from rubricate.fixes.quoting import clipped, transcript
from rubricate.formats.audit_sheet import CANT_TELL, COLUMNS
from rubricate.grading.values import choices
from rubricate.grading.verdicts import Verdict
from rubricate.masking.results import secrets_of
from rubricate.masking.secrets import Masking
from rubricate.project.exports.html_answers import ShownStep, shown_step
from rubricate.project.exports.spreadsheet import csv_line
from rubricate.store import images
from rubricate.store.connection import Connection

_LONGEST_CELL = 32_000
"""Excel's limit is 32,767 units of UTF-16."""
_KEYS = {"met": "m", "not met": "x", "n/a": "a", CANT_TELL: "c"}
_KEYS |= {"first": "1", "second": "2", "tie": "=", "both bad": "0"}
_WIDTHS = (6, 90, 40, 14, 30)


@readonly
class Question:
    """One draw, with nothing of its verdicts or of who answered."""

    id: str
    sides: Sequence[Sequence[tuple[str, Message]]]
    """The messages of one answer or of two, each with the name of its speaker."""
    criterion: str
    words: Sequence[str]
    """The answers that it takes."""

    @property
    def is_too_long_for_a_cell(self) -> bool:
        return any(len(text) > room for text, room in self._texts())

    @property
    def conversation(self) -> str:
        return "\n\n".join(clipped(text, room) for text, room in self._texts())

    def _texts(self) -> Iterator[tuple[str, int]]:
        """Yield each side's text, with the characters of it that its share of a cell holds."""
        units = _LONGEST_CELL // len(self.sides)
        for side in self.sides:
            said = (f"{who}: {transcript(each, whole=True)}" for who, each in side)
            text = visible("\n\n".join(said))
            doubles = len(text.encode("utf-16-le")) // 2 - len(text)
            yield text, max(units - doubles, units // 2)

    @property
    def steps(self) -> Iterator[ShownStep]:
        for who, message in chain(*self.sides):
            for step in (shown_step(message.role, part) for part in message.steps):
                yield replace(step, label=who) if step.kind == message.role else step

    @property
    def choices(self) -> list[dict[str, str]]:
        return [{"word": word, "key": _KEYS.get(word, word)} for word in self.words]


def question(db: Connection, asked: Sequence[tuple[Result, Verdict]], masking: Masking) -> Question:
    """Ask about one answer, or about two, whose shared opening is shown once."""
    results, (result, verdict) = [each for each, _ in asked], asked[0]
    turn, secrets = verdict.answer.turn, secrets_of(masking, *results)
    speakers = ["First answer", "Second answer"] if len(asked) > 1 else ["Assistant"]
    sides: list[list[tuple[str, Message]]] = []
    for speaker, (each, on) in zip(speakers, asked, strict=True):
        said = [*each.conversation(on.answer.turn), Message("assistant", on.answer.parts)]
        if sides and said[:-1] == [*result.conversation(turn)]:
            said = said[-1:]
        said = [_unsigned(secrets.masked(images.filled(db, one)), results) for one in said]
        sides.append([*((one.role.title(), one) for one in said[:-1]), (speaker, said[-1])])
        if on.answer.status is Status.CUT_OFF:
            sides[-1].append(("Note", Message.of("user", "The answer was cut off here.")))
    if reference := result.test.turns[turn].reference:
        sides[-1].append(("Reference answer", Message.of("user", secrets.mask(reference))))
    words = [word.replace("-", " ") for word in choices(verdict.criterion)]
    wording = visible(secrets.mask(_wording(verdict.criterion, turn)))
    return Question(verdict.id, sides, wording, [*words, CANT_TELL])


def _unsigned(message: Message, results: Sequence[Result]) -> Message:
    """Hide a name such as gpt-4o where the text gives it. A plain word may be meant."""
    names = {name for each in results for name in (each.model, each.candidate.model)}
    names |= {answer.usage.served_by or "" for each in results for answer in each.answers}
    names |= {name.partition(":")[2].partition("@")[0] for name in names}
    telling = sorted((name for name in names if not name.isalpha() and len(name) > 3), reverse=True)
    if not telling:
        return message
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, telling))})(?!\w)", re.IGNORECASE)
    parts = (
        Text(pattern.sub("[the model]", part.content)) if isinstance(part, Text) else part
        for part in message.parts
    )
    return replace(message, parts=tuple(parts))


def _wording(criterion: Criterion, turn: int) -> str:
    if criterion.per is Per.PAIR:
        return "Which answer is better?\nSay first, second, tie or both bad."
    lines = [criterion.text]
    if turn and criterion.per is Per.TURN:
        lines.append("This is about the last answer alone.")
    if scale := criterion.scale:
        lines.append(f"Rate it from {scale.low} to {scale.high}.")
        lines += (f"{point}: {words}" for point, words in sorted(scale.words.items()))
    if criterion.when:
        lines.append(f"Answer n/a unless: {criterion.when}")
    return "\n".join(lines)


def _page(questions: Sequence[Question]) -> bytes:
    script = (FOLDER / "audit.js").read_text("utf-8")
    styles = ((FOLDER / name).read_text("utf-8") for name in ("report.css", "audit.css"))
    page = template("audit.html").render(
        questions=questions,
        key=digest(*(each.id for each in questions)),
        style="".join(styles),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return visible(page).encode()


def _rows(questions: Sequence[Question]) -> list[Sequence[str]]:
    def asked(each: Question) -> str:
        is_yes_or_no = "met" in each.words
        return f"{each.criterion}\n({' / '.join(each.words)})" if is_yes_or_no else each.criterion

    return [COLUMNS, *([each.id, each.conversation, asked(each), "", ""] for each in questions)]


def _csv(questions: Sequence[Question]) -> bytes:
    text = "".join(map(csv_line, _rows(questions)))
    return text.encode("utf-8-sig")  # without the mark, Excel misreads UTF-8


def _workbook(questions: Sequence[Question]) -> bytes:
    from openpyxl import Workbook  # slow to import
    from openpyxl.styles import Alignment
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title, sheet.freeze_panes = "Audit", "A2"
    for number, row in enumerate(_rows(questions), 1):
        for column, text in enumerate(row, 1):
            cell = sheet.cell(number, column, re.sub("[\ufffe\uffff]", "�", text) or None)
            cell.data_type = "s"  # or text that starts with = would be a formula
            cell.alignment = Alignment(wrap_text=column > 1, vertical="top")
    for letter, width in zip("ABCDE", _WIDTHS, strict=True):
        sheet.column_dimensions[letter].width = width
    for number, each in enumerate(questions, 2):
        if len(listed := ",".join(each.words)) < 255:  # Excel's limit for a list
            menu = DataValidation(type="list", formula1=f'"{listed}"', allow_blank=True)
            menu.add(f"D{number}")
            sheet.add_data_validation(menu)
    workbook.save(data := io.BytesIO())
    return data.getvalue()


WRITERS: dict[str, Callable[[Sequence[Question]], bytes]] = {
    ".html": _page,
    ".xlsx": _workbook,
    ".csv": _csv,
}
