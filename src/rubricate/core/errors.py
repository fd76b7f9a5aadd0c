"""Failures that a person can act on, and so are never shown as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Its message names the cause, the place and, where there is one, the remedy."""


class NotSaved(UserError):
    """What a person said could not be stored."""


def near_miss(word: str, known: Iterable[str]) -> str:
    """Give a sentence to append to an error about a misspelt name, or nothing."""
    matches = get_close_matches(word, list(known), n=1)
    return f" Did you mean '{matches[0]}'?" if matches else ""
