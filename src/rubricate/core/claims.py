"""The closed set of things that can be graded on an answer.

A claim's type says what value an opinion on it holds. Its `str` is the form in ids and in the
database, and `parse_claim` is the only reader of that form.
"""

import re
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache
from typing import Any, ClassVar, Final, Generic, TypeVar, cast

from rubricate.core.bands import TOP_SCORE
from rubricate.core.codec import convert, plain
from rubricate.core.findings import Edit, Verification
from rubricate.core.readonly import readonly
from rubricate.core.suite import CriterionRef

V = TypeVar("V")


class NotApplicable(StrEnum):
    NA = "n/a"


NA: Final = NotApplicable.NA
"""The criterion does not apply. That is a verdict, though neither a pass nor a miss."""
Ruling = bool | NotApplicable
"""MET, NOT MET or N/A."""


@readonly
class Claim(Generic[V]):
    kind: ClassVar[str]
    """It names the type in the database."""
    form: ClassVar[str]
    """It is written in this form, with its fields in braces."""
    value_type: ClassVar[type[Any]]

    def __str__(self) -> str:
        return self.form.format_map(plain(self))

    def read_value(self, stored: Any) -> V:
        """Read an opinion's value from its JSON. Raise ValueError if it is of another type."""
        return convert(cast("type[V]", self.value_type), stored)

    def as_json(self) -> str:
        return str(self)


@readonly
class YesOrNoClaim(Claim[bool]):
    def read_value(self, stored: Any) -> bool:
        if not isinstance(stored, bool):
            raise ValueError("a verdict is not true, false or null")
        return stored


@readonly
class CriterionClaim(Claim[Any]):
    """The answer meets a criterion. The value is a `Ruling`, or a point on its scale."""

    kind = "criterion"
    criterion: CriterionRef
    rewording: str | None = None
    """A digest of the new wording, which makes a new claim with no verdicts yet."""

    def __str__(self) -> str:
        name = _written(self.criterion)
        return f"{name}.{self.rewording}" if self.rewording else name

    def read_value(self, stored: Any) -> Any:
        if type(stored) is int:
            return stored
        return NA if stored == NA else YesOrNoClaim().read_value(stored)


class Quality(StrEnum):
    """What a judge says of an answer as a whole. MET is always the good outcome."""

    SOUND = "no-critical-error"
    CLEAR = "clear-explanation"
    CONTEXT = "excellent-context"


@readonly
class OverallClaim(YesOrNoClaim):
    """The answer as a whole has a quality."""

    kind = "overall"
    form = "{quality}"
    quality: Quality


@readonly
class ScoreClaim(Claim[int]):
    """A person's own score for a test, given on its last answer."""

    kind = "score"
    form = "score"

    def read_value(self, stored: Any) -> int:
        if stored not in range(TOP_SCORE + 1):
            raise ValueError(f"a score is not from 0 to {TOP_SCORE}")
        return int(stored)


@readonly
class CardClaim(Claim[dict[str, Any]]):
    """A judge's whole scorecard. It is stored as one, and read as a rating for each field."""

    kind = "card"
    form = "scorecard"

    def read_value(self, stored: Any) -> dict[str, Any]:
        if not isinstance(stored, dict):
            raise ValueError("a scorecard is not an object")
        return stored


@readonly
class RatingClaim(Claim[Any]):
    """A number or a flag that describes an answer, and neither passes nor misses it."""

    kind = "rating"
    form = "scorecard.{field}"
    field: str

    def read_value(self, stored: Any) -> int:
        if not isinstance(stored, int):
            raise ValueError("a scorecard's field is not a whole number, true or false")
        return stored


class Preference(StrEnum):
    """A vote on two answers."""

    FIRST = "first"
    SECOND = "second"
    TIE = "tie"
    BOTH_BAD = "both-bad"

    @property
    def swapped(self) -> "Preference":
        """Give the same vote, with the answers in the other order."""
        sides = {Preference.FIRST: Preference.SECOND, Preference.SECOND: Preference.FIRST}
        return sides.get(self, self)

    @property
    def share(self) -> float:
        """Give the first answer's part of the win."""
        return {Preference.FIRST: 1.0, Preference.SECOND: 0.0}.get(self, 0.5)


@readonly
class PairClaim(Claim[Any]):
    """The answer is better than another. Of the two, the one with the lower id is the first.

    The value is a `Preference`.
    """

    kind = "pair"
    form = "vs.{other}"
    other: str
    """The second answer's id."""

    def read_value(self, stored: Any) -> Preference:
        return Preference(stored)


@readonly
class DefectClaim(YesOrNoClaim):
    """A defect that an engine reported in a diff is real."""

    kind = "defect"
    number: str
    from_recheck: bool = False
    """It was reported on newer code than the diff."""

    def __str__(self) -> str:
        return f"{'r' if self.from_recheck else 'f'}{self.number}"


@readonly
class ConfirmationClaim(YesOrNoClaim):
    """Another engine confirms a defect when it is put to it."""

    kind = "confirmation"
    form = "{defect}.confirmed"
    defect: DefectClaim


@readonly
class DuplicateClaim(Claim[str]):
    """A defect is one that another engine reported too. The value is that report's id, or ""."""

    kind = "duplicate"
    form = "{defect}.same-as"
    value_type = str
    defect: DefectClaim


@readonly
class RecheckClaim(YesOrNoClaim):
    """A defect is still in the code."""

    kind = "recheck"
    form = "{defect}.still-there"
    defect: DefectClaim


@readonly
class WrongKeyClaim(YesOrNoClaim):
    """A criterion is itself at fault, as a person says by voiding or rewording it."""

    kind = "wrong-key"
    criterion: CriterionRef

    def __str__(self) -> str:
        return f"{_written(self.criterion)}.key"


@readonly
class FailureClaim(YesOrNoClaim):
    """A criterion fails in a session. What is said of that is kept on one of the answers."""

    kind = "failure"
    form = "g{key}"
    key: str


@readonly
class VerificationClaim(Claim[Verification]):
    """The finding that another claim gives rise to has been fixed."""

    kind = "verification"
    form = "{finding}.verified"
    value_type = Verification
    finding: Claim[bool]


@readonly
class EditClaim(Claim[Edit]):
    """A person's changes to the finding that another claim gives rise to."""

    kind = "edit"
    form = "{finding}.edit"
    value_type = Edit
    finding: Claim[bool]


@readonly
class NoteClaim(Claim[str]):
    """A person's note on the answer, or on one of its steps."""

    kind = "note"
    step: int | None = None
    """An index into the answer's `steps`."""

    def __str__(self) -> str:
        return "note" if self.step is None else f"note.{self.step + 1}"

    def read_value(self, stored: Any) -> str:
        if not isinstance(stored, str):
            raise ValueError("a note is not text")
        return stored


@readonly
class Group:
    """A named failure, which notes are grouped into."""

    name: str
    criterion: str | None = None
    """The wording of the criterion that was made from it, or that a model suggests for it."""
    made: bool = False
    """The session has that criterion."""


@readonly
class GroupClaim(Claim[Group]):
    """The group of the note that was left on another claim."""

    kind = "group"
    form = "group.{noted}"
    value_type = Group
    noted: Claim[Any]


@readonly
class ClaimAddress:
    """A yes-or-no claim on one answer of one result."""

    result_id: str
    answer_id: str
    claim: Claim[bool]

    @property
    def id(self) -> str:
        return claim_id(self.answer_id, self.claim)


def claim_id(answer_id: str, claim: Claim[Any]) -> str:
    return f"{answer_id}-{claim}"


def _written(criterion: CriterionRef) -> str:
    return criterion if isinstance(criterion, str) else str(criterion + 1)


def _criterion(written: str) -> CriterionRef:
    return int(written) - 1 if written.isdecimal() else written


def _defect(written: str) -> DefectClaim:
    return DefectClaim(written[1:], from_recheck=written[0] == "r")


@lru_cache(maxsize=4096)
def parse_claim(written: str) -> Claim[Any]:
    """Give the claim that `str` wrote so. Raise ValueError for any other text."""
    for form, build in _FORMS.items():
        if found := re.fullmatch(form, written):
            return build(*found.groups())
    raise ValueError(f"'{written}' is not a claim")


_CRITERION = r"([1-9][0-9]{0,8}|c[0-9a-f]{8,20})"
_DEFECT = r"([fr][0-9a-f]+)"
_FORMS: dict[str, Callable[..., Claim[Any]]] = {
    rf"{_CRITERION}(?:\.([0-9a-f]{{6}}))?": lambda name, new: CriterionClaim(_criterion(name), new),
    rf"({'|'.join(Quality)})": lambda quality: OverallClaim(Quality(quality)),
    r"score": ScoreClaim,
    r"scorecard": CardClaim,
    r"scorecard\.(.+)": RatingClaim,
    r"vs\.([0-9a-f]{8,64})": PairClaim,
    _DEFECT: _defect,
    rf"{_DEFECT}\.confirmed": lambda defect: ConfirmationClaim(_defect(defect)),
    rf"{_DEFECT}\.still-there": lambda defect: RecheckClaim(_defect(defect)),
    rf"{_CRITERION}\.key": lambda name: WrongKeyClaim(_criterion(name)),
    r"note(?:\.([1-9][0-9]{0,8}))?": lambda step: NoteClaim(int(step) - 1 if step else None),
    r"group\.(.{1,80})": lambda noted: GroupClaim(parse_claim(noted)),
    rf"{_DEFECT}\.same-as": lambda defect: DuplicateClaim(_defect(defect)),
    r"g([0-9a-f]{7})": FailureClaim,
    r"(.{1,40})\.verified": lambda finding: VerificationClaim(parse_claim(finding)),
    r"(.{1,40})\.edit": lambda finding: EditClaim(parse_claim(finding)),
}
