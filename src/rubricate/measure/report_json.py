"""A calibration as JSON."""

from typing import Any

from rubricate.core.codec import plain
from rubricate.grading.labels import AgreementRecord, Basis, ScaleRecord
from rubricate.grading.scales import ScaleAgreement, scale_agreement
from rubricate.grading.scorecard import DIMENSIONS
from rubricate.grading.statistics import Agreement, Interval
from rubricate.grading.trust import TRUSTED_SHARE
from rubricate.measure.means import Mean
from rubricate.measure.measure import CalibratedScale, Calibration
from rubricate.measure.population import PassRate
from rubricate.measure.report import headline

_NO_JUDGE = {None: ScaleRecord(Basis.PICKED, scale_agreement([]))}


def calibration_json(calibration: Calibration) -> dict[str, Any]:
    rates, wrong = calibration.pass_rates, calibration.wrong
    return {
        "session": calibration.session.id,
        "summary": headline(calibration),
        "judges": [
            {"name": judge.name, "version": judge.version}
            | _record(judge.here)
            | {"seconds": judge.seconds, "cost": judge.cost}
            | {"tuned": judge.tuned, "probability_predicts": judge.probability_predicts}
            | _spread("gain", judge.gain)
            | {"all_sessions": judge.everywhere and _record(judge.everywhere)}
            for judge in calibration.judges
        ],
        "panel": _record(calibration.panel),
        "unreviewed": {"verdicts": wrong.unreviewed, "reason": wrong.reason}
        | _spread("wrong", wrong.count),
        "pass_rate": _rate(rates[None]),
        "models": [{"model": model} | _rate(rate) for model, rate in rates.items() if model],
        "people": [{"names": names} | _figures(each) for names, each in calibration.people.items()],
        "people_on_votes": [
            {"names": names, "n": each.n} | _spread("accuracy", each.accuracy)
            for names, each in calibration.people_on_votes.items()
        ],
        "disagreements": [
            {
                "id": label.claim_id,
                "model": label.model,
                "test": label.test,
                "criterion": label.criterion,
                "panel": label.panel,
                "humans": label.people,
                "tied": label.truth is None,
                "settled": label.settled,
                "reason": label.reason,
            }
            for label in calibration.disagreements
        ],
        "scales": [
            _scale(each, name, record)
            for each in calibration.scales
            for name, record in (each.judges or _NO_JUDGE).items()
        ],
        "scorecards": [
            {"name": name, "dimension": each.id, "basis": record.basis} | _ratings(record.figures)
            for each in calibration.scales
            for name, record in each.judges.items()
            if each.id in DIMENSIONS
        ],
        "engines": [
            {"name": e.name, "accepted": e.real, "rejected": e.false, "reason": e.reason}
            | _spread("precision", e.precision)
            for e in calibration.engines
        ],
    }


def _spread(name: str, interval: Interval | None) -> dict[str, float | None]:
    """Give a figure and its interval's ends as three fields of JSON."""
    return {
        name: interval.value if interval else None,
        f"{name}_low": interval.low if interval else None,
        f"{name}_high": interval.high if interval else None,
    }


def _figures(figures: Agreement) -> dict[str, Any]:
    found = plain(figures)
    for name in ("accuracy", "kappa", "passes_a_miss", "fails_a_hit"):
        found |= _spread(name, found[name])
    return found


def _record(record: AgreementRecord) -> dict[str, Any]:
    passes, misses = record.caught.passes, record.caught.misses
    return {
        **_figures(record.figures),
        "basis": record.basis,
        "trust": record.caught.trust,
        **_spread("catches_passes", passes.interval),
        **_spread("catches_misses", misses.interval),
        "labels_needed": {
            "passes": passes.labels_needed(TRUSTED_SHARE),
            "misses": misses.labels_needed(TRUSTED_SHARE),
        },
        "tied": record.tied,
        "categories": {name: _figures(figures) for name, figures in record.by_category.items()},
    }


def _rate(rate: PassRate) -> dict[str, Any]:
    corrected = rate.corrected
    return {
        "judged": rate.machine.rate,
        "estimate": corrected and corrected.value,
        "low": corrected and corrected.low,
        "high": corrected and corrected.high,
        "audited": rate.audited,
        "undecided": rate.undecided,
        "reason": rate.reason,
    }


def _scale(rated: CalibratedScale, judge: str | None, record: ScaleRecord) -> dict[str, Any]:
    """Give the entry for one criterion and judge. With no judge, a criterion still has one."""
    return {
        "id": rated.id,
        "text": rated.text,
        "scale": [rated.scale.low, rated.scale.high],
        "judge": judge,
        "basis": record.basis,
        **_ratings(record.figures),
        "grid": [[*pair, count] for pair, count in sorted(record.figures.grid.items())],
        **_mean(rated.means[None]),
        "mean_basis": rated.basis,
        "models": [{"model": model} | _mean(mean) for model, mean in rated.means.items() if model],
        "people": [{"names": pair} | _ratings(figures) for pair, figures in rated.people.items()],
    }


def _ratings(figures: ScaleAgreement) -> dict[str, Any]:
    counts = {"n": figures.n, "changed": figures.changed, "error": figures.error}
    kappa = _spread("weighted_kappa", figures.weighted_kappa)
    return counts | kappa | _spread("bias", figures.bias) | {"reason": figures.reason}


def _mean(mean: Mean) -> dict[str, Any]:
    fields = {"judged": mean.judged, "labels": mean.labels, "mean_reason": mean.reason}
    return _spread("mean", mean.corrected) | fields
