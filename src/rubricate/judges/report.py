"""Says what a trial showed, to a person and in a judge's file."""

from typing import Any

from rubricate.core.ids import now, short
from rubricate.core.judges import JudgeSetup
from rubricate.core.text import counted
from rubricate.grading.labels import AgreementRecord, Basis, ScaleRecord
from rubricate.grading.statistics import Interval, kappa_range, percent_range, points_range
from rubricate.judges.trial import ScaleTrial, Shift, Trial
from rubricate.render.blocks import Block, Heading, Paragraph
from rubricate.render.names import brief

_NO_USE = "Its probability does not predict your labels, so it is of no use to rank or escalate."


def trial_report(trial: Trial, setup: JudgeSetup) -> list[Block]:
    rules = [
        Paragraph(f"- {rule.text} (from {', '.join(map(short, rule.sources)) or 'you'})")
        for rule in setup.rules
        if not rule.struck_out
    ]
    return [Heading(brief(trial.judge.name)), *findings(trial), *rules]


def findings(trial: Trial) -> list[Paragraph]:
    said = [_gain(trial, trial.base.name)] if trial.base else []
    if trial.record.figures.n or not trial.scales:
        said.append(Paragraph(_agreement(trial)))
    said += [Paragraph(_on_scale(each)) for each in trial.scales]
    if "threshold" in trial.judge.version.settings:
        threshold = f"{trial.judge.threshold:.2f}"
        said.append(Paragraph(f"It says MET from a probability of {threshold}.", "muted"))
    if trial.probability_predicts is False:
        said.append(Paragraph(_NO_USE, "warn"))
    if trial.basis is Basis.PICKED and (trial.record.figures.accuracy or trial.scales):
        picked = "You chose which verdicts to label, so only an audit can show how good it is."
        said.append(Paragraph(picked, "muted"))
    return said


def _gain(trial: Trial, old: str) -> Paragraph:
    base, gain = "the usual threshold" if old == trial.judge.name else brief(old), trial.gain
    if gain is None:
        reason = None if trial.scales else trial.record.figures.reason
        why = reason or "it has too few of the same verdicts"
        return Paragraph(f"No comparison with {base} on the held-out tests: {why}.", "warn")
    lead, role = f"No clear difference from {base}", "bold"
    if trial.basis is Basis.PICKED and not gain.low <= 0 <= gain.high:
        # People pick the verdicts that look wrong, and on those even a random judge does better.
        lead = f"{'Closer to' if gain.low > 0 else 'Further from'} your picked labels than {base}"
    elif gain.low > 0:
        lead, role = f"Better than {base}", "met bold"
    elif gain.high < 0:
        lead, role = f"Worse than {base}", "miss bold"
    better, worse = (trial.held_out_shifts.count(s) for s in (Shift.BETTER, Shift.WORSE))
    points = points_range(gain)
    return Paragraph(f"{lead}: {points}, with {better:,} better and {worse:,} worse.", role)


def _agreement(trial: Trial) -> str:
    figures = trial.record.figures
    kind = "held-out label" if trial.base or trial.is_tuned else "label"
    if figures.accuracy is None:
        return f"No figure on your {kind}s: {figures.reason}."
    before = f" Before: {_figures(trial.base_record)}." if trial.base_record else ""
    return f"On {counted(figures.n, kind)}: {_figures(trial.record)}.{before}"


def _on_scale(trial: ScaleTrial) -> str:
    def words(record: ScaleRecord) -> str:
        if (bias := record.figures.bias) is None:
            return record.figures.reason or ""
        return f"weighted κ {kappa_range(record.figures.weighted_kappa)}, bias {bias.value:+.2f}"

    before = f" Before: {words(trial.base_record)}." if trial.base_record else ""
    count = counted(trial.record.figures.n, "rating")
    return f"{trial.text}, on {count}: {words(trial.record)}.{before}"


def _figures(record: AgreementRecord) -> str:
    accuracy, kappa = record.figures.accuracy, record.figures.kappa
    if accuracy is None:
        return "no figure"
    return f"{percent_range(accuracy)} right" + (f", κ {kappa_range(kappa)}" if kappa else "")


def measured_record(trial: Trial) -> dict[str, Any]:
    figures = trial.record.figures
    scales = [
        {
            "text": each.text,
            "labels": each.record.figures.n,
            "weighted_kappa": _rounded(each.record.figures.weighted_kappa),
            "bias": _rounded(each.record.figures.bias),
        }
        for each in trial.scales
    ]
    measured = {
        "date": now()[:10],
        "labels": figures.n + sum(each.record.figures.n for each in trial.scales),
        "labels_from": trial.basis.value if figures.n or scales else None,
        "held_out": bool(trial.base or trial.is_tuned),
        "accuracy": _rounded(figures.accuracy),
        "kappa": _rounded(figures.kappa),
        "scales": scales or None,
        "note": figures.reason if figures.n or not scales else None,
    }
    return {name: value for name, value in measured.items() if value is not None}


def _rounded(interval: Interval | None) -> dict[str, float] | None:
    names = ("value", "low", "high")
    return {name: round(getattr(interval, name), 3) for name in names} if interval else None
