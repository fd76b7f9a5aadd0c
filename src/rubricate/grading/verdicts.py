"""Decides how a criterion now stands: a person outranks a check, and a check the judges."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from typing import Any, Literal, cast

from rubricate.core.claims import (
    NA,
    CriterionClaim,
    OverallClaim,
    PairClaim,
    Preference,
    Quality,
    RatingClaim,
    Ruling,
    claim_id,
)
from rubricate.core.ids import digest
from rubricate.core.messages import Excerpt
from rubricate.core.opinions import Opinion
from rubricate.core.records import Amendment, Answer
from rubricate.core.suite import Criterion, CriterionRef, Per
from rubricate.core.text import Span
from rubricate.grading.opinions import (
    majority,
    panels_verdict,
    peoples_verdict,
    peoples_vote,
    preferred,
    standing_check,
    standing_judges,
    standing_people,
)

OVERALL = {
    OverallClaim(Quality.SOUND): Criterion("The answer has no critical error"),
    OverallClaim(Quality.CLEAR): Criterion("The explanation is clear"),
    OverallClaim(Quality.CONTEXT): Criterion("Earlier turns are handled excellently"),
}
"""This is how each claim about an answer as a whole is worded."""
BETTER = Criterion("Is the better answer", per=Per.PAIR)
"""This is what a vote on two answers is about."""


class Doubt(IntEnum):
    """Says why a verdict deserves a look, least pressing first."""

    NONE = 0
    UNGROUNDED = 1
    SPLIT = 2
    CHECK_DISAGREES = 3
    NO_VERDICT = 4


def verdict_word(met: Ruling | Preference | float | None) -> str:
    if isinstance(met, Preference):
        return met.value
    if type(met) in (int, float):
        return f"{met:g}"
    return "no verdict" if met is None else "N/A" if met is NA else "MET" if met else "NOT MET"


def is_grounded(opinion: Opinion[bool]) -> bool | None:
    """Say whether a judge's quote is in the answer. None where it gave none."""
    return bool(opinion.excerpts) if opinion.evidence else None


def amended(
    ref: CriterionRef, criterion: Criterion, amendment: Amendment | None
) -> tuple[CriterionClaim, Criterion]:
    """Give a criterion's claim and wording, as they now stand."""
    if amendment is None or amendment.text is None:
        return CriterionClaim(ref), criterion
    # A written check encodes the old wording, so it goes too.
    reworded = replace(criterion, text=amendment.text, check=None)
    return CriterionClaim(ref, digest(amendment.text)[:6]), reworded


class Verdict:
    """Its values are true, false or `NA`, numbers on a scale, or a pair's `Preference`."""

    __slots__ = (
        *("answer", "claim", "criterion", "opinions", "amendment", "void", "is_rating"),
        *("check", "judges", "people", "checked", "panel", "person", "machine", "value", "met"),
    )

    def __init__(
        self,
        answer: Answer,
        claim: CriterionClaim | OverallClaim | RatingClaim | PairClaim,
        criterion: Criterion,
        opinions: Sequence[Opinion[bool]],
        amendment: Amendment | None = None,
    ) -> None:
        self.answer = answer
        self.claim = claim
        self.criterion = criterion
        self.opinions = opinions
        self.amendment = amendment
        self.check = standing_check(opinions)
        self.judges = standing_judges(opinions)
        self.people = standing_people(opinions)
        self.panel: Any
        self.person: Any
        if isinstance(claim, PairClaim):
            self.panel = preferred(cast(Preference | None, judge.value) for judge in self.judges)
            self.person = peoples_vote(self.people)
        else:
            self.panel = panels_verdict(self.judges)
            self.person = peoples_verdict(self.people) if self.people else None
        # With a `when`, the check decides only once the judges find that the criterion applies.
        is_waiting = bool(criterion.when) and not self._is_found_to_apply()
        self.checked = self.check.value if self.check and not is_waiting else None
        self.machine: Any = self.panel if self.checked is None else self.checked
        self.value: Any = self.machine if self.person is None else self.person
        self.void = amendment is not None and amendment.void
        self.is_rating = criterion.scale is not None or isinstance(claim, RatingClaim)
        """It describes the answer, and so counts in no score, pass rate or finding."""
        self.met: bool | None = None if self.value is NA or self.is_rating else self.value
        """A rating and N/A have none, and so are never a pass or a miss."""

    def _is_found_to_apply(self) -> bool:
        """Judges who are tied between MET and NOT MET still agree that it applies."""
        if self.panel is None:
            return bool(majority(vote is not NA for vote in self.votes))
        return self.panel is not NA

    @property
    def is_on_card(self) -> bool:
        return isinstance(self.claim, RatingClaim)

    @property
    def id(self) -> str:
        return claim_id(self.answer.id, self.claim)

    @property
    def quality(self) -> Quality | None:
        """Give the quality that it is about, or None for a criterion."""
        return self.claim.quality if isinstance(self.claim, OverallClaim) else None

    @property
    def reworded(self) -> bool:
        return self.amendment is not None and self.amendment.text is not None

    @property
    def added(self) -> bool:
        """The session gained this criterion after it began."""
        return isinstance(self.claim, CriterionClaim) and isinstance(self.claim.criterion, str)

    @property
    def spans_turns(self) -> bool:
        """It is on a whole conversation of several turns, and `answer` is only the last."""
        return self.criterion.per is Per.CONVERSATION and self.answer.turn > 0

    @property
    def asks(self) -> str:
        """Give the version that labels are found by. A conversation of one turn is that turn."""
        criterion = self.criterion
        is_one_turn = criterion.per is Per.CONVERSATION and not self.spans_turns
        return criterion.version_per(Per.TURN) if is_one_turn else criterion.version

    @property
    def not_applicable(self) -> bool:
        return self.value is NA

    @property
    def undecided(self) -> bool:
        """Nobody has given a verdict, or those who have are tied."""
        return self.value is None

    @property
    def acceptable(self) -> bool:
        """A tie is no verdict, and a median of 7.5 is no rating that a person can give."""
        return isinstance(self.machine, int) or self.machine is NA

    @property
    def decided_by(self) -> Literal["human", "check", "judges"] | None:
        if self.person is not None:
            return "human"
        if self.checked is not None:
            return "check"
        return None if self.panel is None else "judges"

    @property
    def bad_outcome(self) -> bool:
        """Give the verdict that counts as a miss: NOT MET, or MET on a negative weight."""
        return self.criterion.weight < 0

    @property
    def missed(self) -> bool:
        """An optional criterion that is not met is no miss."""
        if self.void or self.met is not self.bad_outcome:
            return False
        return self.bad_outcome or not self.criterion.optional

    @property
    def passed(self) -> bool:
        return not self.void and self.met is (not self.bad_outcome)

    @property
    def outcome(self) -> Literal["passed", "missed", "undecided", "not_applicable"] | None:
        """Give None for a rating, and for an optional criterion that is not met."""
        if self.not_applicable:
            return "not_applicable"
        if self.undecided:
            return "undecided"
        return "passed" if self.passed else "missed" if self.missed else None

    @property
    def overridden(self) -> bool:
        return None not in (self.person, self.machine) and self.person != self.machine

    @property
    def votes(self) -> list[Any]:
        return [judge.value for judge in self.judges if judge.value is not None]

    @property
    def split(self) -> bool:
        return len(set(self.votes)) > 1

    @property
    def doubt(self) -> Doubt:
        if self.machine is None:
            return Doubt.NO_VERDICT
        if self.checked is not None:
            return Doubt.CHECK_DISAGREES if self.panel is (not self.checked) else Doubt.NONE
        if self.split:
            return Doubt.SPLIT
        if any(is_grounded(judge) is False for judge in self.judges):
            return Doubt.UNGROUNDED
        return Doubt.NONE

    def said_by(self, person: str) -> Opinion[bool] | None:
        return next((opinion for opinion in self.people if opinion.author == person), None)

    @property
    def evidence_turn(self) -> int:
        """Give the turn that the evidence points to. Without any, it is the answer's own."""
        return next(map(self._turn_of, self._witnesses()), self.answer.turn)

    @property
    def shortened(self) -> bool:
        """The judges who decided it were not shown the whole conversation."""
        return self.decided_by == "judges" and any(judge.omitted for judge in self.judges)

    def excerpts(self, turn: int | None = None) -> list[Excerpt]:
        """List what to highlight in one turn's answer, which is by default `answer`."""
        wanted = self.answer.turn if turn is None else turn
        return [e for o in self._witnesses() if self._turn_of(o) == wanted for e in o.excerpts]

    def _witnesses(self) -> list[Opinion[bool]]:
        """Give the check if it points anywhere, or else the judges behind the machine's verdict."""
        agreeing = [judge for judge in self.judges if judge.value == self.machine]
        for opinions in ([self.check] if self.check else [], agreeing, self.judges):
            if pointing := [o for o in opinions if o.excerpts or o.turn is not None]:
                return sorted(pointing, key=lambda opinion: not opinion.excerpts)
        return []

    def _turn_of(self, opinion: Opinion[bool]) -> int:
        last = self.answer.turn
        return last if opinion.turn is None else max(0, min(opinion.turn, last))

    def spans(self) -> list[Span]:
        """List the excerpts that lie in the answer's text."""
        return self.answer.spans(self.excerpts())
