"""A report's two tables that lead to its answers: the worst criteria, and every test."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from rubricate.core.bands import TOP_SCORE
from rubricate.core.sessions import Tally
from rubricate.core.text import counted, format_score
from rubricate.grading.rates import CriterionRates
from rubricate.rubric.queries import places
from rubricate.runs.queries import TestLine
from rubricate.store.connection import Connection

_MOST_CRITERIA = 10


class MatrixEntry(NamedTuple):
    text: str
    remark: str = ""
    role: str = ""
    result_id: str | None = None
    """The answer that it leads to."""


class Matrix(NamedTuple):
    title: str
    explanation: str
    header: Sequence[str]
    rows: Iterable[tuple[str, list[list[MatrixEntry]]]]
    """A name, and a cell for each model. A cell has an entry for each repeat."""


def worst_criteria(
    db: Connection, session_id: str, listed: Sequence[CriterionRates], labels: Mapping[str, str]
) -> Matrix | None:
    """Tabulate the criteria that are missed most, or give None where nothing is missed."""
    if not (missed := [criterion for criterion in listed if criterion.counts.missed]):
        return None

    def cells(criterion: CriterionRates) -> list[list[MatrixEntry]]:
        misses = (p for p in places(db, session_id, criterion.id) if p.outcome == "missed")
        first = {placed.model: placed.result_id for placed in reversed([*misses])}
        return [_criterion_cell(criterion, model, first.get(model)) for model in labels]

    shown = missed[:_MOST_CRITERIA]
    explanation = "How many answers miss each."
    if len(missed) > len(shown):
        explanation += f" These are the worst of {len(missed):,}, which `rubricate criteria` lists."
    rows = [(criterion.label, cells(criterion)) for criterion in shown]
    return Matrix("Criteria that fail most", explanation, ["Criterion", *labels.values()], rows)


def _criterion_cell(criterion: CriterionRates, model: str, miss: str | None) -> list[MatrixEntry]:
    if (counts := criterion.by_model.get(model)) is None:
        return []
    remarks = [f"{counts.undecided:,} undecided"] if counts.undecided else []
    if corrected := criterion.corrected.get(model):
        remarks.append(f"audited pass rate {corrected}")
    text = f"{counts.missed:,} of {counts.decided:,} miss" if counts.decided else "–"
    return [MatrixEntry(text, ", ".join(remarks), "miss" if miss else "muted", miss)]


def every_test(
    lines: Iterable[TestLine], labels: Mapping[str, str], notes: Mapping[str, int]
) -> Matrix:
    """`notes` has how many there are on each result."""

    def rows() -> Iterator[tuple[str, list[list[MatrixEntry]]]]:
        for (_, title), own in groupby(lines, lambda line: (line.position, line.title)):
            cells = defaultdict(list)
            for line in own:
                cells[line.model].append(_result_entry(line, notes.get(line.result_id, 0)))
            yield title, [cells[model] for model in labels]

    return Matrix("Tests", "Each answer, with its score.", ["Test", *labels.values()], rows())


def _result_entry(line: TestLine, notes: int) -> MatrixEntry:
    tally = line.tally
    remarks = [*faults(tally), *([counted(notes, "note")] if notes else [])]
    text = f"{format_score(tally.score)}/{TOP_SCORE}" if tally.scored else "no score"
    return MatrixEntry(text, ", ".join(remarks), tone(tally), line.result_id)


def faults(tally: Tally) -> list[str]:
    """Say what is wrong with one result, or is missing from it."""
    found = {
        "failed": tally.failed,
        "not answered": tally.pending,
        "cut off": tally.cut_off,
        f"{tally.missed} missed": tally.missed,
        f"{tally.unjudged} undecided": tally.unjudged,
    }
    return [text for text, count in found.items() if count]


def tone(tally: Tally) -> str:
    if tally.missed or tally.failed:
        return "miss"
    if faults(tally):
        return "warn"
    return "met" if tally.passed else "muted"
