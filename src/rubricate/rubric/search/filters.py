"""What to look for in a session, and what was found."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from rubricate.core.errors import UserError, near_miss
from rubricate.grading.scorecard import FLAGS, SCORES

NUMBERS = (*(field.removesuffix(".overall") for field in SCORES), "confidence", "faults")
COUNTS = ("length", "tool_calls", "misses", "position")
"""The numbers that every result has. Its length is in turns, and its position is in the file."""
EXAMPLE = "quality>=7 has-bug -reviewed sort:-confidence"
CARD_STATES = ("scored", "doubtful", "failed", "reviewed", "unmapped")

_TERM = re.compile(
    r"""
      (?P<name>[\w.]+) \s* (?P<sign>[<>]=?|=) \s* (?P<number>\d*\.?\d+) (?![^\s,])
    | sort: (?P<down>-)? (?P<order>[^\s,]+)
    | (?P<negated>-)? (?: "(?P<quoted>[^"]*)" | (?P<word>[^\s,]+) )
    """,
    re.VERBOSE,
)


class State(StrEnum):
    MISSED = "missed"
    UNREVIEWED = "unreviewed"
    TIED = "tied"
    OVERRIDDEN = "overridden"
    NOTED = "noted"
    GUESSED = "guessed"


class Term(NamedTuple):
    """One typed condition. `sign` compares a number, or is "-" to negate a name."""

    text: str
    kind: Literal["number", "order", "state", "flag"]
    name: str
    sign: str = ""
    number: float = 0


LONGEST_FIRST = Term("sort:-length", "order", "length", "-")


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerFilter:
    """Every part that is given must hold. Text is matched in any letter case."""

    state: State | None = None
    criterion: str | None = None
    """A criterion's id."""
    wording: str | None = None
    """Part of a criterion's wording."""
    model: str | None = None
    column: tuple[str, str] | None = None
    """An imported column, or the category or difficulty, with its value."""
    test: str | None = None
    """Part of a test's id, name, category or difficulty, or of an unnamed test's prompt."""
    answer: str | None = None
    """Part of an answer's text."""
    terms: tuple[Term, ...] = ()

    def __bool__(self) -> bool:
        return self != AnswerFilter()

    def __or__(self, other: "AnswerFilter") -> "AnswerFilter":
        """Where both give a part, the other's stands. Terms add up."""
        given = {part.name: value for part in fields(other) if (value := getattr(other, part.name))}
        return replace(replace(self, **given), terms=self.terms + other.terms)

    def __str__(self) -> str:
        parts = (
            self.state,
            self.criterion and "one criterion",
            self.wording and f"criterion “{self.wording}”",
            self.model and "one model",
            self.column and ": ".join(self.column),
            self.test,
            self.answer and f"“{self.answer}”",
            " ".join(term.text for term in self.terms),
        )
        return ", ".join(filter(None, parts))

    @property
    def order(self) -> Term | None:
        return next((term for term in reversed(self.terms) if term.kind == "order"), None)

    @property
    def tells_models_apart(self) -> bool:
        """Whether one model's answer to a test can match and another's not."""
        return bool(replace(self, column=None, test=None))


def read_filter(text: str, unmapped: Collection[str] = ()) -> AnswerFilter:
    """Read terms that must all hold, such as those of EXAMPLE."""
    return AnswerFilter(terms=tuple(_term(found, unmapped) for found in _TERM.finditer(text)))


def _term(found: re.Match[str], unmapped: Collection[str]) -> Term:
    name = found["word"] or found["quoted"] or ""
    if number := found["name"] or found["order"]:
        name = number.lower().removesuffix(".overall").replace("tool-calls", "tool_calls")
        if name in (*NUMBERS, *COUNTS) and found["order"]:
            return Term(found[0], "order", name, found["down"] or "")
        if name in (*NUMBERS, *COUNTS):
            return Term(found[0], "number", name, found["sign"], float(found["number"]))
    elif found["word"] in (*State, *CARD_STATES):
        return Term(found[0], "state", name, found["negated"] or "")
    elif name in FLAGS or name in unmapped:
        return Term(found[0], "flag", name, found["negated"] or "")
    hint = near_miss(name, [*NUMBERS, *COUNTS, *State, *CARD_STATES, *FLAGS, *unmapped])
    if not number and name.startswith(NUMBERS):
        hint = " Compare it with a number, as in quality>=7."
    raise UserError(f"The filter can't use '{found[0]}'.{hint}")


@dataclass(frozen=True, slots=True)
class Matches:
    """What matched when it was asked, so that grading an answer never takes it out of the list."""

    filter: AnswerFilter
    results: Mapping[int, list[str]]
    """The ids of the results, by their test's position, in order."""
    claims: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By result, the ids of the claims that matched, where the filter is about claims."""
