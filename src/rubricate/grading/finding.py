"""Defines a finding: something wrong in an answer, a diff or a suite, that an agent could fix."""

import re
from collections.abc import Sequence
from dataclasses import field
from enum import StrEnum

from rubricate.core.claims import ClaimAddress, FailureClaim
from rubricate.core.findings import (
    Advice,
    Classification,
    Edit,
    Grounding,
    Scope,
    Severity,
    Verification,
)
from rubricate.core.opinions import Opinion
from rubricate.core.readonly import readonly
from rubricate.grading.opinions import standing_people


@readonly
class Voice:
    """Holds what one engine said."""

    engine: str
    summary: str


@readonly(kw_only=True)
class Setup:
    """Holds what an answer came from, which is where its fix belongs."""

    model: str | None
    """It is None where the model can't be asked again."""
    system: str | None
    """This is the system prompt that it was sent."""
    system_file: str | None
    suite_file: str | None
    from_file: bool = False
    """Its session came from an export, so `system_file` is a name and is never read."""


class Place(StrEnum):
    """Lists the kinds of place in which a miss is fixed."""

    SYSTEM_FILE = "system-file"
    FILE = "file"
    """This is any other file or folder that the suite names."""
    SUITE = "suite"
    """This is a system prompt that is written in the suite."""
    NEW_FILE = "new-file"
    """This is a system prompt that is yet to be written."""
    APP = "app"
    UNKNOWN = "unknown"
    """The answers were made elsewhere."""


@readonly
class Target:
    place: Place
    name: str | None = None
    folder: str | None = None
    text: str | None = None
    """This is the text as it stands now, if it can be read."""


@readonly(kw_only=True)
class MissedCriterion:
    failure_id: str
    """It names all of the session's misses of this criterion."""
    setup: Setup
    suite: str
    test: str
    turn: int
    model: str
    session: str
    conversation: tuple[tuple[str, str], ...]
    earlier_calls: tuple[str, ...]
    """These are the tool calls of the turns before this one."""
    answer: str
    """It includes the tool calls and their results, if it is a trace."""
    answer_notes: tuple[str, ...]
    criterion: str
    criterion_id: str
    when: str | None = None
    """This is the situation that the criterion is about, if it does not apply everywhere."""
    unwanted: bool
    """The criterion describes a fault, so it was missed by being MET."""
    still_hold: tuple[str, ...]
    quotes: tuple[str, ...]
    measurement: str | None
    output: str | None
    """This is what the answer's code printed when it was run."""
    line: int | None
    function: str | None
    fix_target: str | None
    reference: str | None = None
    rerun: str = ""
    """This is the command that proves a fix. It is filled in when a prompt is written."""


@readonly(kw_only=True)
class CodeDefect:
    pull_request: str
    file: str
    line: int
    end_line: int
    function: str | None
    hunk_range: str | None
    hunk: str
    cited_rows: tuple[int, ...] = ()
    code: str
    """Read from the file, never taken from an engine."""
    listing: str = ""
    """It numbers the code around every line that an engine cited, and marks those lines."""
    root: str | None = None
    issue_class: str
    explanation: str

    @property
    def removed(self) -> str:
        """Give the lines that the hunk took out. Those that it added are in `code`."""
        return "\n".join(row for row in self.hunk.split("\n") if row.startswith("-"))


@readonly(kw_only=True)
class WrongKey:
    file: str
    line: int | None
    test: str
    prompt: str
    criterion: str
    reworded: str | None
    """It is None where the criterion was voided."""


@readonly
class Passing:
    """Holds a criterion that some tests pass."""

    criterion: str
    unwanted: bool
    tests: int


@readonly(kw_only=True)
class Failure:
    """Holds one criterion's misses, or one wrong key, wherever a session has them."""

    tests: tuple[str, ...]
    """These are the ids of the tests that fail. Several may have the same id."""
    out_of: int
    """This is how many tests have the criterion."""
    misses: int = 0
    reviewed: int = 0
    """This is how many of the misses a person has confirmed."""
    candidates: tuple[str, ...] = ()
    """These candidates miss it."""
    models: tuple[str, ...] = ()
    """These are the same candidates, as they may be shown."""
    examples: tuple["Finding", ...]
    keep_passing: tuple[Passing, ...] = ()
    """The commonest comes first."""


@readonly(kw_only=True)
class Finding:
    id: str
    claims: tuple[ClaimAddress, ...]
    title: str
    subject: MissedCriterion | CodeDefect | WrongKey
    severity: Severity
    """It includes any change that a person made."""
    classification: Classification
    scope: Scope = Scope.LOCAL
    grounding: Grounding = Grounding.FOUND
    agreeing: tuple[Voice, ...] = ()
    seconding: tuple[Voice, ...] = ()
    """These are engines that confirmed it only when it was put to them."""
    dissenting: tuple[Voice, ...] = ()
    answered: int = 0
    """This is how many engines had their say. Those in `failed` are not counted."""
    failed: tuple[str, ...] = ()
    checked: bool = False
    real: bool | None = None
    """This is people's verdict."""
    people: tuple[str, ...] = ()
    note: str | None = None
    audit_only: bool = False
    resolved: bool | None = None
    """This is what a recheck found."""
    advice: Advice = field(default_factory=Advice)
    edit: Edit = field(default_factory=Edit)
    edit_claim: FailureClaim | None = None
    """This is what changes to it are stored on, if that is not its first claim."""
    failure: Failure | None = None
    """It is set where the finding stands for a whole failure. The rest is its first example's."""
    verification: Verification | None = None
    """Only the newest is kept here."""


def edit_of(opinions: Sequence[Opinion[Edit]]) -> Edit:
    """Give the newest changes that anyone made to a finding."""
    people = sorted(standing_people(opinions), key=lambda opinion: opinion.created_at)
    return (people[-1].value if people else None) or Edit()


def notes_of(people: Sequence[Opinion[bool]]) -> str | None:
    return "\n".join(dict.fromkeys(person.reason for person in people if person.reason)) or None


_LOOK_BACK = 400
_DEFINITION = re.compile(
    r"\b(?:def|function|fn|fun|sub|func(?: \([^)]*\))?) +(\w+)"
    r"|\b(?:const|let|var) (\w+) = (?:async )?(?:\([^)]*\) ?=>|function\b)"
    r"|^\s*(?:[\w<>\[\]*&:,]+ )*\*?(?!if\b|for\b|while\b|switch\b|catch\b)(\w+) ?\([^;]*\) ?\{\s*$"
)


def enclosing_function(lines: Sequence[str], line: int) -> str | None:
    return found[0] if (found := enclosing_definition(lines, line)) else None


def enclosing_definition(lines: Sequence[str], line: int) -> tuple[str, int] | None:
    """Give the name and line of the nearest definition that holds a line, counted from 1."""
    depth = None
    for number in range(min(line, len(lines)), max(0, line - _LOOK_BACK), -1):
        text = lines[number - 1]
        indent = len(text) - len(text.lstrip())
        if not text.strip() or (depth is not None and indent >= depth):
            continue
        if found := _DEFINITION.search(text[:200]):
            return found[1] or found[2] or found[3], number
        # A closing bracket may end a signature that begins at the same depth.
        depth = indent + 1 if text.lstrip()[0] in "){" else indent
    return None
