"""What to look for in a session, and what was found."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum


class State(StrEnum):
    MISSED = "missed"
    UNREVIEWED = "unreviewed"
    TIED = "tied"
    OVERRIDDEN = "overridden"
    NOTED = "noted"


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

    def __bool__(self) -> bool:
        return self != AnswerFilter()

    def __or__(self, other: "AnswerFilter") -> "AnswerFilter":
        """Where both give a part, the other's stands."""
        given = {part.name: value for part in fields(other) if (value := getattr(other, part.name))}
        return replace(self, **given)

    def __str__(self) -> str:
        parts = (
            self.state,
            self.criterion and "one criterion",
            self.wording and f"criterion “{self.wording}”",
            self.model and "one model",
            self.column and ": ".join(self.column),
            self.test,
            self.answer and f"“{self.answer}”",
        )
        return ", ".join(filter(None, parts))

    @property
    def tells_models_apart(self) -> bool:
        """Whether one model's answer to a test can match and another's not."""
        return bool(replace(self, column=None, test=None))


@dataclass(frozen=True, slots=True)
class Matches:
    """What matched when it was asked, so that grading an answer never takes it out of the list."""

    filter: AnswerFilter
    results: Mapping[int, list[str]]
    """The ids of the results, by their test's position, in order."""
    claims: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """By result, the ids of the claims that matched, where the filter is about claims."""
