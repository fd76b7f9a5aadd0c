"""Lays out the table of criteria, for the command line and the reports."""

from collections.abc import Sequence

from rubricate.core.sessions import SessionInfo, Tally
from rubricate.core.text import counted
from rubricate.grading.rates import CriterionRates, Outcomes, rate_text
from rubricate.render.blocks import Bar, Block, Cell, Heading, Paragraph, Table
from rubricate.render.names import model_labels
from rubricate.rubric.queries import rates
from rubricate.store import tallies
from rubricate.store.connection import Connection


def criteria_report(
    db: Connection, session: SessionInfo, listed: Sequence[CriterionRates]
) -> list[Block]:
    """Lay out the pass rates, or nothing where no answer has a criterion."""
    by_model = tallies.by_model(db, session.id)
    labels = model_labels(by_model, session.settings.hide_models)
    rows: list[list[Cell]] = [
        [
            criterion.label,
            label if len(labels) > 1 else "",
            str(criterion.corrected.get(model, "")),
            *_cells(criterion.by_model[model]),
        ]
        for criterion in listed
        for model, label in labels.items()
        if model in criterion.by_model
    ]
    counts = ["Passed", "Missed", "Undecided", "N/A"]
    header = ["Criterion", "Model", "True rate", "Passes", "", *counts]
    blocks: list[Block] = [Heading("Criteria, worst first"), Table(header, rows)]
    if gap := unanswered(Tally.total(by_model.values())):
        blocks.append(Paragraph(gap, "warn"))
    return blocks if rows else []


def mean_ratings(db: Connection, session: SessionInfo) -> list[Block]:
    """Lay out the mean ratings, or nothing where no criterion has a scale."""
    by_model = tallies.by_model(db, session.id)
    if not any(tally.scaled for tally in by_model.values()):
        return []
    labels = model_labels(by_model, session.settings.hide_models)
    rows: list[list[Cell]] = [
        [
            each.label,
            labels[model] if len(labels) > 1 else "",
            f"{counts.mean:.2f}",
            f"{counts.rated:,}",
        ]
        for each in rates(db, session.id)
        for model, counts in each.by_model.items()
        if counts.mean is not None
    ]
    table = Table(["Criterion", "Model", "Mean", "Rated"], rows)
    return [Heading("Ratings, as they stand"), table] if rows else []


def unanswered(total: Tally) -> str:
    """Say what the counts leave out, if anything."""
    missing = total.tests - total.answered
    return f"Not counted: {counted(missing, 'answer')} failed or still to come." if missing else ""


def _cells(counts: Outcomes) -> list[Cell]:
    bounds = counts.bounds if counts.undecided else None
    return [
        rate_text(counts),
        "" if counts.rate is None else Bar(counts.rate, bounds),
        "" if counts.rated else f"{counts.passed:,}",
        "" if counts.rated else (f"{counts.missed:,}", "miss" if counts.missed else ""),
        (f"{counts.undecided:,}", "warn" if counts.undecided else ""),
        f"{counts.not_applicable:,}" if counts.not_applicable else "",
    ]
