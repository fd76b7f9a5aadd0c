"""A calibration as JSON."""

from typing import Any

from rubricate.core.codec import plain
from rubricate.grading.labels import AgreementRecord
from rubricate.grading.statistics import Agreement
from rubricate.grading.trust import TRUSTED_SHARE
from rubricate.measure.measure import Calibration
from rubricate.measure.population import PassRate
from rubricate.measure.report import headline
from rubricate.measure.scales_report import scales_json, scorecards_json
from rubricate.measure.wording import spread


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
            | spread("gain", judge.gain)
            | {"all_sessions": judge.everywhere and _record(judge.everywhere)}
            for judge in calibration.judges
        ],
        "panel": _record(calibration.panel),
        "unreviewed": {"verdicts": wrong.unreviewed, "reason": wrong.reason}
        | spread("wrong", wrong.count),
        "pass_rate": _rate(rates[None]),
        "models": [{"model": model} | _rate(rate) for model, rate in rates.items() if model],
        "people": [{"names": names} | _figures(each) for names, each in calibration.people.items()],
        "people_on_votes": [
            {"names": names, "n": each.n} | spread("accuracy", each.accuracy)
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
        "scales": scales_json(calibration.scales),
        "scorecards": scorecards_json(calibration.scales),
        "engines": [
            {"name": e.name, "accepted": e.real, "rejected": e.false, "reason": e.reason}
            | spread("precision", e.precision)
            for e in calibration.engines
        ],
    }


def _figures(figures: Agreement) -> dict[str, Any]:
    found = plain(figures)
    for name in ("accuracy", "kappa", "passes_a_miss", "fails_a_hit"):
        found |= spread(name, found[name])
    return found


def _record(record: AgreementRecord) -> dict[str, Any]:
    passes, misses = record.caught.passes, record.caught.misses
    return {
        **_figures(record.figures),
        "basis": record.basis,
        "trust": record.caught.trust,
        **spread("catches_passes", passes.interval),
        **spread("catches_misses", misses.interval),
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
