"""Lays out a scorecard, the overview's charts, and a conversation in the overview's list."""

from collections.abc import Mapping, Sequence
from math import ceil

from rubricate.core.opinions import Shortened
from rubricate.core.text import counted, format_score
from rubricate.render.blocks import Bar, drawn, number
from rubricate.render.lines import Line, Piece, cropped, fit, length, paragraph, spread
from rubricate.render.names import brief
from rubricate.rubric.scorecards.card import Entry, Scorecard, flag_field
from rubricate.rubric.scorecards.report import Figures, flag_piece
from rubricate.rubric.scorecards.rubric import (
    ASPECTS,
    ASSESSABLE,
    DIMENSIONS,
    HIGHEST,
    NEGATIVE_FLAGS,
    POSITIVE_FLAGS,
    SCALE,
    SELF_CORRECTION,
    YES_OR_NO,
    anchor,
    dimension_of,
    overall,
)
from rubricate.rubric.scorecards.selection import MEASURES, CardLine

_INDENT = "    "
_LABEL = 16
_QUESTIONS = {ASSESSABLE: "can be checked", SELF_CORRECTION: "corrects itself"}


def _fields_of(dimension: str) -> list[str]:
    aspects = [f"{dimension}.{aspect}" for aspect in ASPECTS[dimension] if aspect != "overall"]
    return [overall(dimension), *aspects, *(f for f in YES_OR_NO if dimension_of(f) == dimension)]


GROUPS = [
    *map(_fields_of, ASPECTS),
    [flag_field(flag) for flag in (*NEGATIVE_FLAGS, *POSITIVE_FLAGS)],
]
ORDER = [field for group in GROUPS for field in group]
"""The fields as they are listed, each dimension under its overall score."""


def label(field: str) -> str:
    group, _, name = field.partition(".")
    return group.title() if name == "overall" else _QUESTIONS.get(field, name.replace("_", " "))


def said(value: float | bool | None) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else format_score(value)


def entry_lines(
    card: Scorecard, entry: Entry, grader: str, width: int, *, selected: bool, roomy: bool
) -> list[Line]:
    is_overall = entry.field.endswith(".overall")
    head: Line = [("▶ " if selected else "  ", "accent bold")]
    head += _score(entry, is_overall) if entry.is_score else _tick_box(entry)
    asides = _asides(entry)
    aside = next((each for each in asides if length([*head, each]) < width), asides[-1])
    remarks: list[Piece] = []
    if entry.is_score and entry.value is not None and (selected or (is_overall and roomy)):
        remarks.append((anchor(entry.field, entry.value), "italic"))
    if selected:
        remarks += _voices(card, entry, grader)
    remarks += [(f"✎ {person.reason}", "accent") for person in entry.people if person.reason]
    lines = [line for text, role in remarks for line in paragraph(text, role, width, _INDENT, 4)]
    return [spread(head, [aside] if aside[0] else [], width), *lines]


def _score(entry: Entry, is_overall: bool) -> Line:
    name = label(entry.field) if is_overall else f" {label(entry.field)}"
    role = "bold" if is_overall else ""
    bar = drawn(Bar(int(entry.value or 0) / HIGHEST, cells=HIGHEST))
    return [(name.ljust(_LABEL), role), (f"{said(entry.value):>3} ", "bold"), *bar]


def _tick_box(entry: Entry) -> Line:
    box = "[x]" if entry.value else "[?]" if entry.value is None and entry.votes else "[ ]"
    if entry.field in YES_OR_NO:
        return [(f" {box} {label(entry.field)}", "")]
    name, role = flag_piece(label(entry.field))
    return [(f" {box} {name}", f"{role} bold" if entry.value else "muted")]


def _asides(entry: Entry) -> list[Piece]:
    """Who has the last word on an entry, in wordings from the fullest to the briefest."""
    if entry.person is not None and entry.person == entry.machine:
        return [("✓ accepted", "accent"), ("✓", "accent")]
    if entry.person is not None:
        was = "by hand" if entry.machine is None else f"was {said(entry.machine)}"
        return [(f"✎ {was}", "warn bold"), ("✎", "warn bold")]
    if not entry.spread:
        return [("", "")]
    if entry.is_score:
        span = f"{min(entry.votes)}–{max(entry.votes)}"
    else:
        span = f"{sum(entry.votes)}/{len(entry.votes)}"
    return [(f"judges {span}", "warn"), (span, "warn"), ("±", "warn")]


def _voices(card: Scorecard, entry: Entry, grader: str) -> list[Piece]:
    """What each judge and person said, unless the line above already tells it all."""
    voices = [(o.author, o.value) for o in entry.people if o.value is not None]
    voices = [("you" if author == grader else author, value) for author, value in voices]
    voices += [(brief(j.author), vote) for j, vote in zip(card.cards, entry.votes, strict=True)]
    if len({value for _, value in voices}) < 2:
        return []
    return [(f"{said(value)} from {name}", "muted") for name, value in voices]


def card_notes(card: Scorecard, width: int) -> list[Line]:
    """What bears on the whole card, to keep in view beneath it."""
    notes: list[Piece] = []
    if card.flags:
        notes.append((" ".join(flag_piece(flag)[0] for flag in card.flags), "bold"))
    if card.unmapped_flags:
        notes.append((f"Unmapped: {', '.join(card.unmapped_flags)}", "warn"))
    if card.doubtful:
        notes.append(("! Doubtful: quality is more than 2 above correctness", "warn"))
    for judge in card.cards:
        if isinstance(judge.detail, Shortened):
            read = counted(judge.detail.budget, "character")
            notes.append((f"✂ {brief(judge.author)} had room for only {read}", "warn"))
    notes += [(f"! {brief(j.author)} failed: {j.error}", "miss") for j in card.failures]
    lines = [line for text, role in notes for line in paragraph(text, role, width, most=4)]
    return [[("─" * width, "muted")], *lines] if lines else []


def card_title(card: Scorecard, scoring: bool) -> str:
    if card.confidence is None:
        return "◐ Scoring…" if scoring else "Not scored: C asks a judge"
    panel = f"Median of {len(card.cards)}" if card.cards[1:] else "Scores"
    return f"{'◐ ' if scoring else ''}{panel} · confidence {card.confidence:.2f}"


_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDE = 110
_BRIEF_MEASURES = ["Cplx", "Qual", "Reas", "Conf"]
_FLAG_ROWS = 2


def charts(found: Figures, width: int, height: int) -> list[Line]:
    """The dimensions' histograms side by side, each `height` rows tall, and the flag counts."""
    room = width // len(DIMENSIONS)
    step = max(2, min(5, (room - 2) // len(SCALE)))
    histograms = [_chart(found, dimension, step, height) for dimension in DIMENSIONS]
    lines = [
        [piece for line in row for piece in _padded(line, room)]
        for row in zip(*histograms, strict=True)
    ]
    lines += _flag_lines("Flags", found.flags, width, _FLAG_ROWS)
    return lines + _flag_lines("Unmapped", found.unmapped, width, 1)


def _chart(found: Figures, dimension: str, step: int, height: int) -> list[Line]:
    counts = found.histogram(dimension)
    # Rounded up, so that a single conversation among thousands still shows.
    levels = [ceil(count * height * 8 / (max(counts) or 1)) for count in counts]
    lines: list[Line] = [[(dimension.title(), "bold"), (f" mean {found.mean(dimension)}", "muted")]]
    for row in reversed(range(height)):
        blocks = (_EIGHTHS[max(0, min(8, level - row * 8))] for level in levels)
        lines.append([("".join(block * (step - 1) + " " for block in blocks), "accent")])
    return [*lines, [("".join(f"{point:^{step - 1}} " for point in SCALE).rstrip(), "muted")]]


def _flag_lines(title: str, counts: Mapping[str, int], width: int, most: int) -> list[Line]:
    """As many as fit, the most frequent first."""
    lead = len("Unmapped ")
    lines: list[Line] = [[(title.ljust(lead), "bold")]]
    for shown, (flag, count) in enumerate(counts.items()):
        name, role = flag_piece(flag)
        entry = [(fit(name, 30), role), (f" {count:,}  ", "")]
        rest = (f"+{len(counts) - shown:,} more", "muted")
        kept_for_rest = len(rest[0]) if len(lines) == most else 0
        if length([*lines[-1], *entry]) + kept_for_rest > width:
            if len(lines) == most:
                lines[-1].append(rest)
                break
            lines.append([(" " * lead, "")])
        lines[-1] += entry
    return lines if counts else []


def list_header(width: int) -> Line:
    names = [name.title() for name in MEASURES] if width >= _WIDE else _BRIEF_MEASURES
    numbers = [(name, "muted") for name in names]
    return _columns([("    Conversation", "muted")], numbers, [("Flags", "muted")], width)


def list_line(line: CardLine, model: str, width: int, *, selected: bool, scoring: bool) -> Line:
    sign, role = _sign(line, scoring)
    name: Line = [("▶ " if selected else "  ", "accent bold"), (f"{sign} ", role)]
    name.append((fit(line.test_id, max(12, width // 6)), "bold"))
    if model:
        name.append((f" {model}", "code"))
    if line.title != line.test_id:
        name.append((f" {line.title}", ""))
    numbers = [(format_score(score), "bold") for score in line.scores]
    numbers.append((number(line.confidence, ".2f"), ""))
    faults_first = sorted(line.flags, key=lambda flag: flag not in NEGATIVE_FLAGS)
    flags = [(f"{text} ", role) for text, role in map(flag_piece, faults_first)]
    return _columns(name, numbers, flags, width)


def _sign(line: CardLine, scoring: bool) -> Piece:
    if scoring:
        return "◐", "accent"
    if line.counts.failed:
        return "!", "miss bold"
    if line.counts.doubtful:
        return "?", "warn bold"
    if line.counts.reviewed:
        return "✓", "met"
    return ("·" if line.counts.scored else " "), "muted"


def _columns(name: Line, numbers: Sequence[Piece], flags: Line, width: int) -> Line:
    cell = len(" Complexity") if width >= _WIDE else len(" Cplx")
    figures = [(text.rjust(cell), role) for text, role in numbers]
    name_room = (width - length(figures)) * 3 // 5
    return cropped([*_padded(name, name_room), *figures, ("  ", ""), *flags], width)


def _padded(line: Line, width: int) -> Line:
    shown = cropped(line, width)
    return [*shown, (" " * (width - length(shown)), "")]
