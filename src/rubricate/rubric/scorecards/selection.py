"""Which scorecards to list, and in what order."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from rubricate.core.errors import UserError, near_miss
from rubricate.rubric.scorecards.rubric import DIMENSIONS, FLAGS

MEASURES = (*DIMENSIONS, "confidence")
STATES = ("scored", "doubtful", "failed", "reviewed", "unmapped")
FAULTS = "faults"
"""The number of negative flags, which a list can be sorted by."""

_TERM = re.compile(
    r"""
      (?P<measure>\w+) \s* (?P<sign>[<>]=?|=) \s* (?P<number>\d*\.?\d+) (?![^\s,])
    | (?P<negated>-)? (?: "(?P<quoted>[^"]*)" | (?P<word>[^\s,]+) )
    """,
    re.VERBOSE,
)


class Bound(NamedTuple):
    measure: str
    sign: str
    number: float


class Required(NamedTuple):
    """A flag or a state that a row must have, or must lack."""

    name: str
    wanted: bool


@dataclass(frozen=True, slots=True)
class Filter:
    text: str = ""
    bounds: tuple[Bound, ...] = ()
    states: tuple[Required, ...] = ()
    flags: tuple[Required, ...] = ()


@dataclass(frozen=True, slots=True)
class Order:
    by: str | None = None
    """A measure or FAULTS. None is the session's own order."""
    descending: bool = False


def read_filter(text: str, unmapped: Collection[str] = ()) -> Filter:
    """From terms that must all hold, such as `quality>=7 -has-bug doubtful`."""
    bounds, states, flags = [], [], []
    for term in _TERM.finditer(text):
        name = term["measure"] or term["word"] or term["quoted"]
        if term["measure"] and name.lower() in MEASURES:
            bounds.append(Bound(name.lower(), term["sign"], float(term["number"])))
        elif term["word"] in STATES:
            states.append(Required(name, not term["negated"]))
        elif not term["measure"] and (name in FLAGS or name in unmapped):
            flags.append(Required(name, not term["negated"]))
        else:
            raise UserError(f"The filter can't use '{term[0]}'.{_hint(name, unmapped)}")
    return Filter(text.strip(), tuple(bounds), tuple(states), tuple(flags))


def flag_term(flag: str) -> str:
    """How a filter names a flag, which a judge may have spelt in any way."""
    return flag if re.fullmatch(r"\w[\w-]*", flag) and flag not in STATES else f'"{flag}"'


def _hint(name: str, unmapped: Collection[str]) -> str:
    if name.startswith(MEASURES):
        return " Compare it with a number, as in quality>=7."
    return near_miss(name, [*MEASURES, *STATES, *FLAGS, *unmapped])


class Counts(NamedTuple):
    scored: int
    doubtful: int
    failed: int
    reviewed: int


@dataclass(frozen=True, slots=True)
class CardLine:
    """One conversation in a list."""

    test_id: str
    title: str
    model: str
    scores: tuple[float | None, ...]
    """Each dimension's overall score."""
    confidence: float | None
    flags: list[str]
    counts: Counts
