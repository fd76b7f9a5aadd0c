"""Works out the 0-5 score of a turn and of a test."""

from collections.abc import Sequence
from statistics import fmean

from rubricate.core.bands import TOP_SCORE
from rubricate.core.claims import Quality
from rubricate.core.opinions import Measured
from rubricate.core.readonly import readonly
from rubricate.grading.verdicts import Verdict


@readonly
class Cap:
    limit: int
    reason: str
    quality: Quality | None = None
    """This is the quality of the whole answer that is lacking, if that is the cause."""


@readonly
class TurnScore:
    earned: int
    caps: tuple[Cap, ...]

    @property
    def points(self) -> int:
        return min([self.earned, *(cap.limit for cap in self.caps)])

    @property
    def lowering_caps(self) -> list[Cap]:
        return [cap for cap in self.caps if cap.limit < self.earned]


def is_undecided(criteria: Sequence[Verdict]) -> bool:
    return any(
        v.undecided and not (v.void or v.is_rating or v.criterion.optional) for v in criteria
    )


def share_met(criteria: Sequence[Verdict]) -> float | None:
    """Divide the weight met by the positive weight, or give None where nothing counts."""
    applying = (v for v in criteria if not (v.void or v.is_rating or v.not_applicable))
    counting = [v for v in applying if v.met or not v.criterion.optional]
    met = sum(v.criterion.weight for v in counting if v.met)
    if possible := sum(v.criterion.weight for v in counting if v.criterion.weight > 0):
        return max(0.0, met / possible)
    if penalties := sum(v.criterion.weight for v in counting):
        return 1 - met / penalties
    return None


def points_for(share: float) -> int:
    share = round(share, 9)  # so that weights such as 0.1 land on the edge they add up to
    return sum((share >= 0.25, share >= 0.5, share >= 0.7, share > 0.85, share >= 1))


def is_constraint(verdict: Verdict, category: str | None) -> bool:
    name = (category or "").casefold().replace("-", " ").replace("_", " ")
    return (
        verdict.criterion.constraint
        or "instruction following" in name
        or ("creative" in name and verdict.check is not None)
    )


def score_turn(
    criteria: Sequence[Verdict], overall: Sequence[Verdict], category: str | None
) -> TurnScore | None:
    share = None if is_undecided(criteria) else share_met(criteria)
    if share is None:
        return None
    misses = [verdict for verdict in criteria if verdict.missed]
    lacking = {verdict.quality for verdict in overall if verdict.met is False}
    if not misses and not lacking:
        return TurnScore(points_for(share), ())
    checked = (verdict.check.detail for verdict in misses if verdict.check)
    is_invalid = any(isinstance(detail, Measured) and detail.syntax for detail in checked)
    caps = (
        (Quality.SOUND in lacking, Cap(1, "a critical error", Quality.SOUND)),
        (any(v.criterion.critical for v in misses), Cap(1, "a critical criterion is missed")),
        (is_invalid, Cap(2, "the code is not valid")),
        (Quality.CLEAR in lacking, Cap(3, "the explanation is unclear", Quality.CLEAR)),
        (any(is_constraint(v, category) for v in misses), Cap(3, "a constraint is missed")),
    )
    return TurnScore(points_for(share), tuple(cap for applies, cap in caps if applies))


def context_bonus(turns: Sequence[TurnScore], excellent: bool) -> float:
    """Give what excellent context handling adds to the mean of a test's turns."""
    if not excellent or any(turn.caps or turn.points < 2 for turn in turns):
        return 0
    return min(1, TOP_SCORE - fmean(turn.points for turn in turns))
