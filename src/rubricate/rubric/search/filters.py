"""Describes what to look for in a session, and what was found."""

import re
from collections.abc import Collection, Mapping
from dataclasses import field, fields, replace
from enum import StrEnum
from typing import Literal, NamedTuple

from rubricate.core.errors import UserError, near_miss
from rubricate.core.readonly import readonly
from rubricate.grading.scorecard import FLAGS, SCORES, YES_OR_NO

NUMBERS = (*(field.removesuffix(".overall") for field in SCORES), "confidence", "faults")
COUNTS = ("length", "tool_calls", "misses", "position")
"""Every result has these numbers. Its length is in turns, and its position is in the file."""
EXAMPLE = "quality>=7 has-bug -reviewed sort:-confidence"
CARD_STATES = ("scored", "doubtful", "failed", "reviewed", "unmapped", *YES_OR_NO)
FIELDS = ("criterion", "test", "answer", "thinking", "score", "week", "model")
"""Every session can be asked for these by NAME:VALUE, besides its columns."""

_TERM = re.compile(
    r"""
      sort: (?P<down>-)? (?P<order>[^\s,]+)
    | (?P<negated>-)? (?: "(?P<quoted>[^"]*)" | (?P<word>[^\s,:=<>]+) )
      (?: \s* (?P<sign>[<>]=?|[=:]) \s* (?: "(?P<phrase>[^"]*)" | (?P<value>[^\s,]*) ) )?
    | [^\s,]+
    """,
    re.VERBOSE,
)
_SPELLINGS = {"thinking_mode": "thinking", "tool-calls": "tool_calls"}
_NUMBER = re.compile(r"-?\d*\.?\d+")


class State(StrEnum):
    MISSED = "missed"
    UNREVIEWED = "unreviewed"
    TIED = "tied"
    OVERRIDDEN = "overridden"
    NOTED = "noted"
    GUESSED = "guessed"
    CLEAN = "clean"


class Term(NamedTuple):
    """Holds one typed condition."""

    text: str
    kind: Literal["number", "order", "state", "flag", "field"]
    name: str
    negated: bool = False
    """For an order, it means that the highest comes first."""
    sign: str = "="
    value: str = ""

    @property
    def needs_a_card(self) -> bool:
        return self.kind != "field" and self.name not in (*State, *COUNTS)


LONGEST_FIRST = Term("sort:-length", "order", "length", negated=True)


@readonly(kw_only=True)
class AnswerFilter:
    """Every part that is given must hold. Text is matched in any letter case."""

    state: State | None = None
    criterion: str | None = None
    """It is a criterion's id."""
    wording: str | None = None
    """It is part of a criterion's wording."""
    model: str | None = None
    column: tuple[str, str] | None = None
    """It is an imported column, or the category or difficulty, with its value."""
    test: str | None = None
    """It is part of a test's id, name, category or difficulty, or of an unnamed test's prompt."""
    answer: str | None = None
    """It is part of an answer's text."""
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
        """Say whether one model's answer to a test can match and another's not."""
        return bool(replace(self, column=None, test=None))


def read_filter(
    text: str, unmapped: Collection[str] = (), columns: Collection[str] = ()
) -> AnswerFilter:
    """Read terms that must all hold, such as those of EXAMPLE.

    A criterion and a state are about one verdict: `missed criterion:polite` misses that one.
    """
    terms = [_term(found, unmapped, columns) for found in _TERM.finditer(text)]
    plain = [term for term in terms if not term.negated]
    criterion = next((t for t in plain if (t.kind, t.name) == ("field", "criterion")), None)
    state = next((t for t in plain if t.kind == "state" and t.name in list(State)), None)
    return AnswerFilter(
        state=State(state.name) if state else None,
        wording=criterion.value if criterion else None,
        terms=tuple(term for term in terms if term not in (criterion, state)),
    )


def _term(found: re.Match[str], unmapped: Collection[str], columns: Collection[str]) -> Term:
    typed = found["order"] or found["word"] or found["quoted"] or ""
    name = typed.casefold().removesuffix(".overall")
    name = _SPELLINGS.get(name, name)
    sign, value = (found["sign"] or "").replace(":", "="), found["phrase"] or found["value"]
    term = Term(found[0], "field", name, bool(found["negated"] or found["down"]), sign, value or "")
    is_number = bool(value and _NUMBER.fullmatch(value))
    hint = ""
    if found["order"]:
        if name in (*NUMBERS, *COUNTS):
            return term._replace(kind="order")
    elif not sign:
        if name in (*State, *CARD_STATES):
            return term._replace(kind="state")
        if typed in FLAGS or typed in unmapped:
            return term._replace(kind="flag", name=typed)
    elif name in (*NUMBERS, *COUNTS):
        if is_number:
            return term._replace(kind="number")
    elif name == "thinking" and (sign, value) not in (("=", "slow"), ("=", "fast")):
        hint = " It is thinking:slow or thinking:fast."
    elif name in FIELDS or name in map(str.casefold, columns):
        takes_text = sign == "=" and name != "score"
        if value and (takes_text or (is_number and name not in ("criterion", "test", "answer"))):
            return term
        hint = f" Write it as {typed}{'>=3' if name == 'score' else ':VALUE'}."
    if not found["order"] and name.startswith(NUMBERS):
        hint = hint or " Compare it with a number, as in quality>=7."
    known = [*NUMBERS, *COUNTS, *State, *CARD_STATES, *FLAGS, *FIELDS, *unmapped, *columns]
    raise UserError(
        f"The filter can't use '{found[0]}'.{hint or near_miss(typed, {*known} - {typed})}"
    )


@readonly
class Matches:
    """Holds what matched when it was asked, so that grading never takes an answer out of it."""

    filter: AnswerFilter
    results: Mapping[int, list[str]]
    """These are the ids of the results, by their test's position, in order."""
    claims: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Where the filter is about claims, these are the ids of those that matched, by result."""

    @property
    def ids(self) -> list[str]:
        return [result_id for own in self.results.values() for result_id in own]
