"""An opinion on a claim: who gave it, how, its value, and the detail that goes with it."""

from collections.abc import Mapping
from dataclasses import field
from enum import StrEnum
from typing import Any, Generic, TypeVar

from rubricate.core.claims import CardClaim, Claim, DefectClaim, PairClaim, parse_claim
from rubricate.core.codec import convert, given
from rubricate.core.findings import CodeLocation, DefectReport
from rubricate.core.ids import new_id, now
from rubricate.core.messages import Excerpt
from rubricate.core.readonly import readonly

V = TypeVar("V")


class Source(StrEnum):
    PERSON = "person"
    CHECK = "check"
    JUDGE = "judge"


class How(StrEnum):
    """How an opinion came to be given, which decides what it is evidence of."""

    AUDIT = "audit"
    IN_VIEW = "in-view"
    BULK = "bulk"
    IMPORTED = "imported"
    CARRIED = "carried"
    SETTLED = "settled"
    """The last word on a disagreement between graders. It outranks their majority."""
    UNDO = "undo"
    """It takes back the opinion that it supersedes."""
    TRIAL = "trial"
    """It is from a judge that is being tried out, and so has no vote."""
    ESCALATED = "escalated"
    """A second opinion on a verdict that the panel left in doubt. It outranks the panel."""


@readonly
class Quoted:
    """Where a judge's quote is in the answer. With no excerpts, it is not there."""

    excerpts: tuple[Excerpt, ...]
    omitted: int = 0
    """Characters of the answer and its conversation for which the judge had no room."""
    turn: int | None = None
    """In a verdict on a conversation, the turn that it points to, which holds the excerpts."""

    def as_json(self) -> dict[str, object]:
        spans = [excerpt.as_json() for excerpt in self.excerpts]
        return given(spans=spans, omitted=self.omitted or None, turn=self.turn)


@readonly
class Measured:
    """What an exact check looked at."""

    excerpts: tuple[Excerpt, ...] = ()
    syntax: bool = False
    """It checked that code is valid."""
    output: str | None = None
    """What the answer's code printed. None unless the check had a sandbox to run it in."""
    turn: int | None = None
    """In a check on a conversation, the turn that decided it, which holds the excerpts."""

    def as_json(self) -> dict[str, object]:
        spans = [excerpt.as_json() for excerpt in self.excerpts]
        return given(spans=spans, syntax=self.syntax, output=self.output, turn=self.turn)


@readonly
class Carried:
    """The opinion in an earlier session that a person's verdict began as."""

    opinion_id: str
    how: How

    def as_json(self) -> dict[str, object]:
        return {"from": self.opinion_id, "how": self.how}


@readonly
class Shortened:
    """A judge had room for only this many characters of the conversation."""

    budget: int


@readonly
class Reported:
    """A defect as an engine gave it, and where that is in the code."""

    report: DefectReport
    ground: CodeLocation


@readonly
class Picks:
    """In the two orders of a pair, how often a judge chose the answer shown first, and second."""

    first: int
    second: int


Detail = Quoted | Measured | Carried | Shortened | Reported | Picks


@readonly(kw_only=True)
class Opinion(Generic[V]):
    """What a person, a check or a judge holds about one claim on one answer."""

    id: str = field(default_factory=new_id)
    answer_id: str
    claim: Claim[V]
    source: Source
    author: str
    version: str | None = None
    how: How | None = None
    value: V | None = None
    """None is no verdict: cleared, abstained or failed."""
    reason: str | None = None
    """A judge's reason, a check's measurement or a person's note."""
    evidence: str | None = None
    probability: float | None = None
    """A quick judge's probability of MET."""
    error: str | None = None
    detail: Detail | None = None
    supersedes: str | None = None
    created_at: str = field(default_factory=now)

    def taken_back(self) -> "Opinion[V]":
        """Make the opinion by which its author undoes this one."""
        return Opinion(
            answer_id=self.answer_id,
            claim=self.claim,
            source=self.source,
            author=self.author,
            version=self.version,
            how=How.UNDO,
            supersedes=self.id,
        )

    @property
    def excerpts(self) -> tuple[Excerpt, ...]:
        """Find where in the answer a judge's quote or a check's subject lies."""
        return self.detail.excerpts if isinstance(self.detail, Quoted | Measured) else ()

    @property
    def turn(self) -> int | None:
        """Give the turn that the excerpts lie in, if the opinion is on a whole conversation."""
        return self.detail.turn if isinstance(self.detail, Quoted | Measured) else None

    @property
    def omitted(self) -> int:
        """Say how many characters were left out of what a judge was shown."""
        return self.detail.omitted if isinstance(self.detail, Quoted) else 0

    @property
    def output(self) -> str | None:
        """Give what the answer's code printed, if this is a check that had a sandbox."""
        return self.detail.output if isinstance(self.detail, Measured) else None


def typed_fields(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Read an opinion's fields from JSON. Its claim and source decide the types of the rest."""
    claim, source = parse_claim(stored["claim"]), Source(stored["source"])
    how, value, detail = stored.get("how"), stored.get("value"), stored.get("detail")
    return {
        **stored,
        "claim": claim,
        "source": source,
        "how": None if how is None else How(how),
        "value": None if value is None else claim.read_value(value),
        "detail": _detail(claim, source, detail) if detail else None,
    }


def _detail(claim: Claim[Any], source: Source, stored: Mapping[str, Any]) -> Detail:
    if source is Source.PERSON:
        return Carried(stored["from"], How(stored["how"]))
    if isinstance(claim, DefectClaim):
        return convert(Reported, stored)
    if isinstance(claim, PairClaim):
        return convert(Picks, stored)
    if isinstance(claim, CardClaim):
        return convert(Shortened, stored)
    excerpts = tuple(Excerpt(*map(int, span)) for span in stored.get("spans", ()))
    turn = None if stored.get("turn") is None else int(stored["turn"])
    if source is Source.CHECK:
        output = stored.get("output")
        return Measured(excerpts, bool(stored.get("syntax")), output and str(output), turn)
    return Quoted(excerpts, int(stored.get("omitted", 0)), turn)
