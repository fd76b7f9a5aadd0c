"""How an interval and an audit are worded, for every report that shows them."""

from collections.abc import Mapping

from rubricate.core.text import counted
from rubricate.grading.statistics import Interval, percent_range
from rubricate.measure.estimates import labels_needed
from rubricate.measure.means import Mean
from rubricate.measure.population import PassRate, WrongVerdicts
from rubricate.render.blocks import Bar, Block, Heading, Paragraph, Table

DEFAULT_WIDTH = 0.1


def mean_range(mean: Interval | None, sign: str = "") -> str:
    if mean is None:
        return "–"
    ends = f" ({mean.low:{sign}.2f} to {mean.high:{sign}.2f})" if mean.width else ""
    return f"{mean.value:{sign}.2f}{ends}"


def mean_status(mean: Mean) -> list[Block]:
    heading = Heading(f"True mean, from {counted(mean.labels, 'label')}")
    if mean.corrected is None:
        return [heading, Paragraph(f"No figure: {mean.reason}.", "muted")]
    return [heading, Paragraph(mean_range(mean.corrected), "bold")]


def uncounted_notes(rate: PassRate) -> list[Block]:
    waiting = (
        f"Not counted until the skipped draws are answered: {counted(rate.waiting, 'label')}. "
        "Each criterion's own rate may already use them."
    )
    undecided = (
        f"{counted(rate.undecided, 'draw')} with no label (can't tell, or a tie) may go either "
        "way, which widens the interval."
    )
    notes = {waiting: rate.waiting, undecided: rate.undecided}
    return [Paragraph(note, "warn") for note, count in notes.items() if count]


def wrong_verdicts_note(wrong: WrongVerdicts) -> str | None:
    """Say when to stop reviewing. Give None without a figure, or with nothing left."""
    if wrong.count is None or not wrong.unreviewed:
        return None
    count, verdicts = wrong.count, counted(wrong.unreviewed, "unreviewed verdict")
    return (
        f"About {count.value:,.0f} ({count.low:,.0f}–{count.high:,.0f}) of the {verdicts} "
        f"{'is' if 1 in (count.value, wrong.unreviewed) else 'are'} wrong."
    )


def audit_status(
    rates: Mapping[str | None, PassRate], names: Mapping[str, str], width: float, cells: int = 30
) -> list[Block]:
    rate = rates[None]
    blocks: list[Block] = [Heading(f"True pass rate, from {counted(rate.audited, 'label')}")]
    if (interval := rate.corrected) is None:
        blocks.append(Paragraph(f"No figure: {rate.reason}.", "muted"))
    else:
        bar = Bar(interval.value, (interval.low, interval.high), cells)
        blocks += [Paragraph(percent_range(interval), "bold"), Table([""], [[bar]])]
    blocks += uncounted_notes(rate)
    if len(names) > 1 and interval:
        shown = [model for model in names if model in rates]
        rows = [[names[model], percent_range(rates[model].corrected)] for model in shown]
        blocks.append(Table(["", ""], rows))
    goal = f"±{width * 50:g} points"
    if interval and interval.width <= width:
        said = f"It is within {goal}, so you can stop." if interval.width else "It is exact."
        blocks.append(Paragraph(said, "met"))
    elif interval and (more := labels_needed(*rate.sample, width)):
        blocks.append(Paragraph(f"About {more:,} more for {goal}.", "muted"))
    return blocks
