"""Words a calibration for people."""

from collections.abc import Iterator, Sequence

from rubricate.core.ids import short
from rubricate.core.text import counted, one_line
from rubricate.grading.labels import AgreementRecord, Basis, Label
from rubricate.grading.opinions import LEARNED
from rubricate.grading.rates import rate_text
from rubricate.grading.statistics import Agreement, kappa_range, percent_range, points_range
from rubricate.grading.trust import TRUSTED_SHARE, Catch
from rubricate.grading.verdicts import verdict_word
from rubricate.measure.measure import Calibration, JudgeRecord
from rubricate.measure.scales_report import scales_headline, scales_report
from rubricate.measure.wording import uncounted_notes, wrong_verdicts_note
from rubricate.render.blocks import Block, Cell, Heading, Paragraph, Table, more, number, percent
from rubricate.render.names import brief, brief_names
from rubricate.runs.report import cautions

_BASES = {
    Basis.AUDIT: "from the blind audit, weighted to stand for every verdict",
    Basis.IMPORTED: "that were imported",
    Basis.PICKED: "that you picked with the verdict in view, which can mislead either way",
}
_TRUST = {
    "trustworthy": ("It is trustworthy enough to be left alone.", "met"),
    "needs review": ("It is not shown to be good enough to be left alone.", "warn"),
    "untrustworthy": ("It is untrustworthy: do not rely on its verdicts.", "miss"),
    "unknown": ("A blind audit will tell whether it can be left alone.", "muted"),
}
_PROBABILITY = {
    True: ("its probability predicts your labels, so triage ranks by it.", "muted"),
    False: (
        "its probability is of no use: it does not predict your labels, so it ranks nothing.",
        "warn",
    ),
    None: (
        "there are too few labels of each verdict to tell if its probability is of use.",
        "muted",
    ),
}
_RECORD = ("Labels", "Accuracy", "κ", "Verdict")
_ERRORS = ("Wrongly passes", "Wrongly fails", "TP", "FP", "FN", "TN", "Baseline")
_MOST_CATEGORIES = 5
_UNNAMED = "imported"
"""The importers' name for a grader who has none. They are too slow to import for one word."""


def _in_ten(share: float) -> str:
    if not share:
        return "none of the"
    return f"{round(share * 10)} in 10" if 0.05 < share < 0.95 else f"{share:.0%} of the"


def _who_votes(calibration: Calibration) -> str:
    if len(calibration.judges) == 1:
        return "This judge"
    named = _named(calibration).items()
    voting = [name for name, judge in named if (judge.name, judge.version) in calibration.voters]
    return f"The judge {voting[0]}" if len(voting) == 1 else "This panel"


def _has_only_trials(calibration: Calibration) -> bool:
    measured = any(judge.here.figures.n for judge in calibration.judges)
    return measured and not calibration.panel.figures.n


def _who_labelled(calibration: Calibration, record: AgreementRecord) -> str:
    """Labels that were imported with no grader's name are taken for the reader's own."""
    others = record.graders - {calibration.reader, _UNNAMED}
    return "people" if calibration.reader and others else "you"


def headline(calibration: Calibration, graders: str | None = None) -> str:
    """Sum the judges up in a sentence. `graders` is what to call those who gave the labels."""
    figures = calibration.panel.figures
    if figures.accuracy is None and (on_scales := scales_headline(calibration.scales)):
        return on_scales
    if _has_only_trials(calibration):
        return "No judge has a vote yet. Those below were only tried on your labels."
    if figures.accuracy is None:
        earlier = (
            f"Over all sessions, {brief(judge.name)} agrees with "
            f"{graders or _who_labelled(calibration, judge.everywhere)} on {accuracy} of "
            f"{counted(judge.everywhere.figures.n, 'label')}."
            for judge in calibration.judges
            if judge.everywhere and (accuracy := judge.everywhere.figures.accuracy)
        )
        if said := " ".join(earlier):
            return f"{said} This session has {figures.reason}."
        return f"There is no figure for the judges: {figures.reason}."
    faults, graders = [], graders or _who_labelled(calibration, calibration.panel)
    if figures.passes_a_miss is not None:
        faults.append(f"passes {_in_ten(figures.passes_a_miss.value)} answers that {graders} fail")
    if figures.fails_a_hit is not None:
        faults.append(f"fails {_in_ten(figures.fails_a_hit.value)} answers that {graders} pass")
    return f"{_who_votes(calibration)} {', and '.join(faults)}."


def trust(calibration: Calibration) -> list[Paragraph]:
    """Say whether the judges can be left alone, by the test that `--fail-under 0.9` makes."""
    caught = calibration.panel.caught
    verdict = Paragraph(*_TRUST[caught.trust])
    if not calibration.judges or _has_only_trials(calibration):
        return [verdict]
    return [verdict, Paragraph(gate(caught, TRUSTED_SHARE))]


def disagreement_rows(calibration: Calibration, labels: Sequence[Label]) -> list[list[str]]:
    """Give each label's row: the panel's word, people's, the test and the criterion."""
    names = calibration.names
    return [
        [
            f"{'panel' if len(label.voters) > 1 else 'judge'} {verdict_word(label.panel)}",
            _people_said(label),
            f"{label.test} · {names[label.model]}" if len(names) > 1 else label.test,
            label.criterion,
        ]
        for label in labels
    ]


def _people_said(label: Label) -> str:
    if label.settled:
        why = f": {one_line(label.reason, 60)}" if label.reason else ""
        return f"settled {verdict_word(label.truth)}{why}"
    people = label.first if label.basis is Basis.AUDIT else label.people
    said = ", ".join(f"{name} {verdict_word(met)}" for name, met in people.items())
    return f"tied: {said}" if label.truth is None else said


def gate(catch: Catch, share: float) -> str:
    """Say whether the judges are shown to catch this share, and what it would take to show it."""
    shown = "shown" if catch.reaches(share) else "not shown"
    said = f"The judge is {shown} to catch {share * 100:g}% of both passes and misses"
    if catch.reason:
        said += f": {catch.reason}."
    else:
        said += (
            f". It catches {percent_range(catch.passes.interval)} of passes and "
            f"{percent_range(catch.misses.interval)} of misses, and each interval's lower end "
            "must reach it."
        )
    passes, misses = catch.passes.labels_needed(share), catch.misses.labels_needed(share)
    if not (passes or misses) or share == 1:
        return said
    if catch.falls_under(share):
        return f"{said} It falls short, so it needs improving rather than more labels."
    kinds = (passes, "more pass", "more passes"), (misses, "more miss", "more misses")
    wanted = " and ".join(counted(*kind) for kind in kinds if kind[0])
    return f"{said} That takes audit labels on {wanted}, if it gets them all right."


def calibration_report(calibration: Calibration, *, listed: int = 5) -> list[Block]:
    """`listed` is how many of the disagreements to list."""
    blocks: list[Block] = []
    if calibration.has_verdicts:
        rates = _pass_rates(calibration)
        if _records(calibration):
            blocks += [_ranking(calibration), *_lead(calibration, rates), *_notes(calibration)]
            blocks += _agreement(calibration)
        else:
            blocks += [*rates, *_lead(calibration), *_notes(calibration)]
    blocks += [*_people(calibration), *scales_report(calibration), *_engines(calibration)]
    if disputed := calibration.disagreements[:listed]:
        shown = zip(disputed, disagreement_rows(calibration, disputed), strict=True)
        rows: list[list[Cell]] = [[short(label.claim_id), *cells] for label, cells in shown]
        blocks += [
            Heading("Disagreements"),
            Table(["Id", "Judges", "People", "Test", "Criterion"], rows),
            *more(len(calibration.disagreements) - len(disputed), "the app and in --json"),
        ]
    return blocks or [Paragraph("There is no figure yet: nothing here has a verdict of yours.")]


def trials_report(calibration: Calibration, findings: Sequence[Block]) -> list[Block]:
    """Rank the judges that were tried on the labels, and say what each trial found."""
    command = f"`rubricate calibrate {short(calibration.session.id)}`"
    return [
        _ranking(calibration),
        *_source(calibration),
        *findings,
        *_notes(calibration),
        *scales_report(calibration),
        Paragraph(f"{command} has every figure, and the disagreements.", "muted"),
    ]


def judge_summary(calibration: Calibration) -> list[Block]:
    if not calibration.has_verdicts:
        return scales_report(calibration)
    lead = [Heading("The judge"), *_lead(calibration)]
    return [*lead, *_people(calibration), *scales_report(calibration)]


def _source(calibration: Calibration) -> list[Block]:
    records = (calibration.panel, *(judge.here for judge in calibration.judges))
    if (record := next((each for each in records if each.figures.accuracy), None)) is None:
        return []
    source = f"From {counted(record.figures.n, 'label')} {_BASES[record.basis]}."
    return [Paragraph(f"{source} Ranges are 95% intervals.", "muted")]


def _lead(calibration: Calibration, rates: Sequence[Block] = ()) -> list[Block]:
    """Put the verdict, warnings and `rates` before the fine print, for a small screen's sake."""
    verdict, *fine_print = trust(calibration)
    blocks: list[Block] = [Paragraph(headline(calibration), "bold"), verdict]
    if tied := calibration.panel.tied:
        ties = f"The graders are tied on {counted(tied, 'more label')}, left out until settled"
        how = "`S` on the app's Judge tab, or `rubricate mark ID VERDICT --settle`"
        blocks.append(Paragraph(f"{ties}, which can flatter a judge. Use {how}.", "warn"))
    blocks += [Paragraph(caution, "warn") for caution in cautions(calibration.session)]
    blocks += [*rates, *fine_print, *_source(calibration)]
    if note := wrong_verdicts_note(calibration.wrong):
        blocks.append(Paragraph(note))
    return blocks


def _pass_rates(calibration: Calibration) -> list[Block]:
    names = calibration.names
    rows: list[list[Cell]] = [
        [
            names[model] if model else "all",
            rate_text(rate.machine),
            percent_range(rate.corrected) if rate.corrected else (rate.reason or "", "muted"),
            f"{rate.audited:,}",
        ]
        for model in ([*names, None] if len(names) > 1 else names)
        if (rate := calibration.pass_rates.get(model))
    ]
    if not rows:
        return []
    table = Table(["Model", "Passes as judged", "True rate", "Audit labels"], rows)
    notes = uncounted_notes(calibration.pass_rates[None])
    if calibration.criteria > 1:
        pooled = "These rates pool all the criteria. `rubricate criteria`, or F, gives each one's."
        notes = [Paragraph(pooled, "muted"), *notes]
    return [table, *notes]


def _named(calibration: Calibration) -> dict[str, JudgeRecord]:
    """Give each judge a short name, with its version where two share a name."""
    names = [judge.name for judge in calibration.judges]
    shown = brief_names(names)
    return {
        shown[j.name] + (f" ({j.version[:6]})" if names.count(j.name) > 1 else ""): j
        for j in calibration.judges
    }


def _records(calibration: Calibration) -> dict[str, AgreementRecord]:
    """Give each judge's record, and the panel's. There are none before the first label."""
    records = {name: judge.here for name, judge in _named(calibration).items()}
    if len(calibration.voters) > 1:
        records["the panel"] = calibration.panel
    return records if any(judge.here.figures.n for judge in calibration.judges) else {}


def _ranking(calibration: Calibration) -> Table:
    rows = [_row(name, record) for name, record in _records(calibration).items()]
    return Table(["Judge", *_RECORD], rows)


def _agreement(calibration: Calibration) -> list[Block]:
    records, judges = _records(calibration), _named(calibration)
    errors = [_errors_row(name, record.figures) for name, record in records.items()]
    everywhere = [_row(name, each.everywhere) for name, each in judges.items() if each.everywhere]
    costs = [
        [name, number(judge.seconds, ".2f"), number(judge.cost, ".5f")]
        for name, judge in judges.items()
        if judge.seconds is not None
    ]
    categories = sorted(
        (accuracy.value, [category, name, f"{figures.n:,}", percent_range(accuracy)])
        for name, record in records.items()
        for category, figures in record.by_category.items()
        if (accuracy := figures.accuracy)
    )
    weakest = [row for _, row in categories[:_MOST_CATEGORIES]]
    return [
        Table(["Judge", *_ERRORS], errors),
        Paragraph("MET is positive. The baseline always gives the commonest label.", "muted"),
        Table(["Over all sessions", *_RECORD], everywhere),
        Table(["Judge", "Seconds a call", "Dollars a call"], costs),
        Table(["Weakest categories", "Judge", "Labels", "Accuracy"], weakest),
    ]


def _notes(calibration: Calibration) -> Iterator[Paragraph]:
    for name, judge in _named(calibration).items() if _records(calibration) else ():
        if judge.name.endswith(LEARNED):
            yield _gain(name, judge)
        if judge.tuned:
            yield Paragraph(
                f"{name} was tuned, so it is scored only on labels that tuning never saw."
            )
        if judge.has_probability:
            said, role = _PROBABILITY[judge.probability_predicts]
            yield Paragraph(f"{name}: {said}", role)


def _row(name: str, record: AgreementRecord) -> list[Cell]:
    figures, caught = record.figures, record.caught
    verdict = caught.reason or caught.trust
    if caught.reason and figures.n and record.basis is Basis.PICKED:
        verdict = "picked labels"
    return [*_figures_row(name, figures), (verdict, _TRUST[caught.trust][1])]


def _figures_row(name: str, figures: Agreement) -> list[Cell]:
    return [name, f"{figures.n:,}", percent_range(figures.accuracy), kappa_range(figures.kappa)]


def _errors_row(name: str, figures: Agreement) -> list[Cell]:
    counts = (f"{count:,.0f}" for count in (figures.tp, figures.fp, figures.fn, figures.tn))
    wrong = map(percent_range, (figures.passes_a_miss, figures.fails_a_hit))
    return [name, *wrong, *counts, percent(figures.baseline)]


def _gain(name: str, judge: JudgeRecord) -> Paragraph:
    if (gain := judge.gain) is None:
        return Paragraph(f"{name}: no measurable gain, with too few labels to compare.", "bold")
    outcome = "a gain" if gain.low > 0 else "worse" if gain.high < 0 else "no measurable gain"
    if gain.low > 0 and judge.here.basis is Basis.PICKED:
        outcome = "closer to the labels that you picked, though only an audit can show a gain"
    change = f"Accuracy {points_range(gain)}, on labels that it was not shown"
    return Paragraph(f"{name}: {outcome}. {change}.", "bold")


def _people(calibration: Calibration) -> list[Block]:
    rows = [
        _figures_row(" and ".join(names) + kind, figures)
        for kind, pairs in (("", calibration.people), (", on votes", calibration.people_on_votes))
        for names, figures in pairs.items()
    ]
    heading = Heading("Between people, by their first labels: the ceiling for any judge")
    return [heading, Table(["People", "n", "Agree", "κ"], rows[:10])] if rows else []


def _engines(calibration: Calibration) -> list[Block]:
    rows: list[list[Cell]] = [
        [e.name, str(e.real), str(e.false), percent_range(e.precision), (e.reason or "", "muted")]
        for e in calibration.engines
    ]
    table = Table(["Engine", "Accepted", "Rejected", "Precision", ""], rows)
    return [Heading("Review engines, over all reviews"), table] if rows else []
