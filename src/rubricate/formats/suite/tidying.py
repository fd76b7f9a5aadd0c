"""What is settled in the same way for tests from every kind of file."""

from dataclasses import replace
from unicodedata import normalize

from rubricate.core.suite import Criterion, Test

AGREES_WITH_REFERENCE = Criterion("Agrees with the reference answer")


def with_reference_judged(test: Test) -> Test:
    """A reference with no criteria would never be judged, so it makes one."""
    if any(turn.criteria for turn in test.turns) or not any(t.reference for t in test.turns):
        return test
    criteria = (replace(AGREES_WITH_REFERENCE, line=test.line),)
    turns = (replace(turn, criteria=criteria) if turn.reference else turn for turn in test.turns)
    return replace(test, turns=tuple(turns))


class GroupSpellings:
    """It makes one group of `Support` and `SUPPORT `, under the spelling that came first."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, str], str] = {}

    def settled(self, test: Test) -> Test:
        category = self._spelling("category", test.category)
        difficulty = self._spelling("difficulty", test.difficulty)
        if (category, difficulty) == (test.category, test.difficulty):
            return test
        return replace(test, category=category, difficulty=difficulty)

    def _spelling(self, field: str, name: str | None) -> str | None:
        if not name:
            return name
        words = normalize("NFKC", name).casefold().strip().removesuffix(".").split()
        return self._first.setdefault((field, " ".join(words)), name)
