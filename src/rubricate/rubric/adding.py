"""Says which tests a new criterion is for, and what may be typed as one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from rubricate.core.errors import UserError, near_miss
from rubricate.core.readonly import readonly
from rubricate.core.sessions import Kind, SessionInfo
from rubricate.core.suite import Criterion, Per
from rubricate.core.text import one_line, storable
from rubricate.grading.values import read_scale

MAX_WEIGHT = 1e6
MAX_CHARACTERS = 10_000


@readonly
class Reach:
    """Names one test, one category or, with neither, the whole session."""

    position: int | None = None
    category: str | None = None
    each_turn: bool = False
    """The person chose to have it judged on each turn, and not once for a conversation."""


EVERY_TEST = Reach()


def tests_named(test_id: str, known: Sequence[str]) -> list[int]:
    """Give the positions of the tests with an id, which imported rows may share."""
    if test_id not in known:
        raise UserError(f"This session has no test '{test_id}'.{near_miss(test_id, known)}")
    return [position for position, each in enumerate(known) if each == test_id]


def one_test(test_id: str, known: Sequence[str]) -> Reach:
    if len(positions := tests_named(test_id, known)) > 1:
        raise UserError(
            f"{len(positions):,} tests have the id '{test_id}'. Choose one in `rubricate open`."
        )
    return Reach(position=positions[0])


def one_category(name: str, known: Sequence[str]) -> Reach:
    alike = [each for each in known if each.casefold() == name.strip().casefold()]
    if name not in known and len(alike) != 1:
        listed = f" It has {one_line(', '.join(known))}." if known else " It has none."
        raise UserError(f"This session has no category '{name}'.{near_miss(name, known) or listed}")
    return Reach(category=name if name in known else alike[0])


def typed_criterion(
    text: str, weight: float = 1.0, per: Per = Per.CONVERSATION, when: str | None = None
) -> Criterion:
    if not text.strip():
        raise UserError("The criterion is empty. Say what a good answer does.")
    if when is not None and not when.strip():
        raise UserError("--when is empty. Say in which situation the criterion applies.")
    if len(text) + len(when or "") > MAX_CHARACTERS:
        raise UserError(f"The criterion is over the limit of {MAX_CHARACTERS:,} characters.")
    return Criterion(storable(text.strip()), weight, per=per, when=when and storable(when.strip()))


def with_scale(criterion: Criterion, ends: str, words: Sequence[str]) -> Criterion:
    """Give it a scale such as 1-5, with words such as `1=poor` for any of the points."""
    if criterion.weight != 1:
        raise UserError("A rating counts in no score, so it takes no weight.")
    described = {}
    for each in words:
        if not (found := re.fullmatch(r"\s*([0-9]{1,9})\s*[=:]\s*(\S.*)", each, re.DOTALL)):
            raise UserError(f"Give a point and its words, such as 1=poor, not '{one_line(each)}'.")
        described[int(found[1])] = storable(found[2].strip())
    try:
        return replace(criterion, scale=replace(read_scale(ends), words=described))
    except ValueError as error:
        raise UserError(f"The scale {error}") from None


def typed_weight(text: str) -> float:
    """Read a weight, which is 1 where nothing was typed."""
    with suppress(ValueError):
        if abs(weight := float(text.strip() or 1)) <= MAX_WEIGHT:
            return weight
    raise UserError(f"A weight is a number such as 2, 0.5 or -1, of at most {MAX_WEIGHT:,.0f}.")


def require_criteria(session: SessionInfo, *, rated: bool = False) -> None:
    """A scored file can have only criteria that are `rated`."""
    if session.kind is Kind.SCORECARDS and not rated:
        raise UserError(
            "A scored file takes only criteria with a --scale. `rubricate import FILE` takes any."
        )
    if not session.has_criteria and session.kind is not Kind.SCORECARDS:
        raise UserError(f"This is a {session.kind} session, which has no criteria.")
