"""Words the calibration of scales for people."""

from collections.abc import Iterator, Mapping, Sequence

from rubricate.core.text import counted
from rubricate.grading.labels import Basis
from rubricate.grading.scales import ScaleAgreement
from rubricate.grading.statistics import kappa_range
from rubricate.measure.means import Mean
from rubricate.measure.measure import CalibratedScale, Calibration
from rubricate.measure.wording import mean_range
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table, number
from rubricate.render.names import brief

_WIDEST_GRID = 21
_MOST_PEOPLE = 6
_BASES = {
    Basis.AUDIT: "blind",
    Basis.IMPORTED: "imported",
    Basis.PICKED: "picked labels",
    None: "between people",
}
_IMPORTED = "The true mean holds if the imported ratings are of answers chosen at random."
_PICKED = (
    "Picked labels were given with the judge's rating in view, which sways them. They show what "
    "you changed, and not whether the judge can be trusted."
)


def scales_headline(scales: Sequence[CalibratedScale]) -> str | None:
    for each in scales:
        for name, record in each.judges.items():
            if (bias := record.figures.bias) and record.basis is not Basis.PICKED:
                side = f"{abs(bias.value):.1f} points {'above' if bias.value > 0 else 'below'}"
                kappa = kappa_range(record.figures.weighted_kappa)
                return f"On '{each.text}', {name} rates {side} people, with weighted κ {kappa}."
    return None


def scales_report(calibration: Calibration) -> list[Block]:
    return [block for each in calibration.scales for block in _blocks(each, calibration.names)]


def _blocks(each: CalibratedScale, names: Mapping[str, str]) -> Iterator[Block]:
    yield Heading(f"{each.text} ({each.scale})")
    models = [model for model in names if model in each.means]
    rows = [_mean_row("all" if models[1:] else "", each.means[None])]
    if models[1:]:
        rows += [_mean_row(names[model], each.means[model]) for model in models]
    yield Table(["", "As judged", "True mean", "Labels"], rows)
    if each.basis is Basis.IMPORTED and (mean := each.means[None].corrected) and mean.width:
        yield Paragraph(_IMPORTED, "warn")
    judges = {brief(name): record for name, record in each.judges.items() if record.figures.n}
    rows = [_row(name, record.figures, record.basis) for name, record in judges.items()]
    for pair, figures in [*each.people.items()][:_MOST_PEOPLE]:
        rows.append(_row(" and ".join(pair), figures, None))
    if rows:
        yield Table(["Judge", "n", "Weighted κ", "Bias", "Error", ""], rows)
    if any(record.basis is Basis.PICKED for record in judges.values()):
        yield Paragraph(_PICKED, "muted")
    for name, record in judges.items():
        yield from _grid(name, record.figures, each.scale.points)


def _mean_row(name: str, mean: Mean) -> list[Cell]:
    true: Cell = mean_range(mean.corrected) if mean.corrected else (mean.reason or "", "muted")
    return [name, number(mean.judged, ".2f"), true, f"{mean.labels:,}"]


def _row(name: str, figures: ScaleAgreement, basis: Basis | None) -> list[Cell]:
    """Picked labels get no κ, since accepting every rating would make it perfect."""
    agrees = "" if basis is Basis.PICKED else kappa_range(figures.weighted_kappa)
    errs = mean_range(figures.bias, "+"), number(figures.error, ".2f")
    return [name, f"{figures.n:,}", agrees, *errs, (figures.reason or _BASES[basis], "muted")]


def _grid(name: str, figures: ScaleAgreement, points: range) -> Iterator[Block]:
    """A median that ends in .5 has a row or a column of its own."""
    said, true = (sorted({*points, *side}) for side in zip(*figures.grid, strict=True))
    if len(true) > _WIDEST_GRID:
        return

    def cell(judge: float, people: float) -> Cell:
        count = figures.grid[judge, people]
        return (f"{count:,}", "met" if judge == people else "") if count else ("·", "muted")

    rows = [[f"{name} {judge:g}", *(cell(judge, people) for people in true)] for judge in said]
    yield Table([f"People, on {counted(figures.n, 'answer')}:", *(f"{p:g}" for p in true)], rows)
