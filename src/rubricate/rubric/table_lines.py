"""The table of criteria as a screen draws it."""

from collections.abc import Mapping
from os.path import commonprefix

from rubricate.grading.rates import CriterionRates, Outcomes, rate_text
from rubricate.render.blocks import Bar, drawn
from rubricate.render.lines import Line, Piece, fit, length, paragraph, spread

_LEAST_WORDING, _MOST_WORDING = 30, 90
_COUNTS = {"Missed": 8, "Undecided": 11}
_RATE, _BAR, _CORRECTED = 9, 12, 14
_NARROWEST_MODEL, _WIDEST_MODEL = 9, 26
_WIDTH_FOR_BAR = 100
_MOST_IN_DETAIL = 6


def header(labels: Mapping[str, str], width: int, audited: bool) -> Line:
    """`audited` makes room for corrected rates."""
    shown, room = _model_columns(labels, width - _CORRECTED if audited else width)
    names = [(name.rjust(room), "muted") for name in _told_apart([labels[m] for m in shown], room)]
    names += [("True rate".rjust(_CORRECTED), "muted")] if audited else []
    rate = ("Passes" if len(labels) == 1 else "All").rjust(_RATE) + " " * _bar_room(labels, width)
    counts = [(name.rjust(cells), "muted") for name, cells in _COUNTS.items()]
    return _row([("  Criterion", "muted")], [*names, (rate, "muted"), *counts], width)


def row(
    criterion: CriterionRates, labels: Mapping[str, str], lead: Piece, width: int, audited: bool
) -> Line:
    """Several candidates get a rate each, where one gets a bar."""
    shown, room = _model_columns(labels, width - _CORRECTED if audited else width)
    counts = criterion.counts
    cells = [_rate(criterion.by_model.get(model, Outcomes()), room) for model in shown]
    if audited:
        cells.append((str(criterion.corrected.get(None, "")).rjust(_CORRECTED), "accent bold"))
    cells.append(_rate(counts, _RATE, " bold"))
    if _bar_room(labels, width):
        cells += [("  ", ""), *_bar(counts)]
    cells += [
        (f"{counts.missed:,}".rjust(_COUNTS["Missed"]), "miss" if counts.missed else "muted"),
        (
            f"{counts.undecided:,}".rjust(_COUNTS["Undecided"]),
            "warn" if counts.undecided else "muted",
        ),
    ]
    return _row([lead, (criterion.label, "")], cells, width)


def detail(criterion: CriterionRates, labels: Mapping[str, str], width: int) -> list[Line]:
    """Draw the whole wording, and each candidate's counts."""
    lines = paragraph(criterion.label, "bold", width, "  ", most=3)
    shown = [model for model in labels if model in criterion.by_model]
    room = min(max(len(labels[model]) for model in shown), max(12, width - 61)) + 4
    for model in shown[:_MOST_IN_DETAIL]:
        counts = criterion.by_model[model]
        told = f"  {counts.passed:,} passed, {counts.missed:,} missed"
        told += f", {counts.undecided:,} undecided" if counts.undecided else ""
        told += f", {counts.not_applicable:,} N/A" if counts.not_applicable else ""
        if corrected := criterion.corrected.get(model):
            told = f"  true rate {corrected},{told[1:]}"
        name = spread([(f"  {labels[model]}", "")], [], room)
        lines.append(
            spread([*name, *_bar(counts), _rate(counts, _RATE), (told, "muted")], [], width)
        )
    if criterion.counts.undecided:
        told = "A range allows for the undecided answers either way. ctrl+r judges them."
        lines += paragraph(told, "warn", width, "  ", most=2)
    if rest := shown[_MOST_IN_DETAIL:]:
        lines.append([(f"  and {len(rest)} more, which `rubricate criteria` lists", "muted")])
    return lines


def _row(wording: Line, cells: Line, width: int) -> Line:
    """On a wide screen the numbers stay near the wording."""
    return spread(wording, cells, min(width - 1, _MOST_WORDING + length(cells)))


def _model_columns(labels: Mapping[str, str], width: int) -> tuple[list[str], int]:
    """List the candidates that get a column, and its width. Either all do or none does."""
    spare = (width - _LEAST_WORDING - _RATE - sum(_COUNTS.values())) // len(labels)
    if len(labels) == 1 or spare < _NARROWEST_MODEL:
        return [], 0
    longest = max(map(len, labels.values())) + 2
    return list(labels), max(_NARROWEST_MODEL, min(spare, longest, _WIDEST_MODEL))


def _told_apart(names: list[str], room: int) -> list[str]:
    """Names cut to fit their columns. Where that would make two alike, their shared start goes."""
    fitted = [fit(name, room - 2) for name in names]
    if len(set(fitted)) == len(names):
        return fitted
    shared = len(commonprefix(names))  # noqa: RUF071 (names, not paths)
    return [fit(f"…{name[shared:]}", room - 2) for name in names]


def _bar_room(labels: Mapping[str, str], width: int) -> int:
    return _BAR + 2 if len(labels) == 1 and width >= _WIDTH_FOR_BAR else 0


def _bar(counts: Outcomes) -> Line:
    if counts.rate is None:
        return [(" " * _BAR, "")]
    return drawn(Bar(counts.rate, counts.bounds if counts.undecided else None, _BAR))


def _rate(counts: Outcomes, cells: int, emphasis: str = "") -> Piece:
    role = "miss" if counts.missed else "met" if counts.passed and not counts.undecided else "muted"
    return rate_text(counts).rjust(cells), role + emphasis
