"""What is stored about a finding: an engine's report, its place, and a person's edit."""

from dataclasses import field
from enum import StrEnum

from rubricate.core.readonly import readonly


class Severity(StrEnum):
    """The gravest comes first."""

    BLOCKING = "bug-blocking"
    NON_BLOCKING = "bug-non-blocking"
    SMELL = "smell"
    STYLE = "style"


class Classification(StrEnum):
    """The gravest comes first."""

    CRITICAL = "CRITICAL"
    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"
    INFO = "INFO"


class Scope(StrEnum):
    """The narrowest comes first."""

    LOCAL = "local"
    DESIGN = "design"
    CONTRACT = "contract"
    PREMISE = "premise"


class Verb(StrEnum):
    APPLY_FIX = "APPLY-FIX"
    REWRITE = "REWRITE"
    REVERT_AND_RESTART = "REVERT-AND-RESTART"
    BREAKING_FIX = "BREAKING-FIX"
    INVESTIGATE_FURTHER = "INVESTIGATE-FURTHER"
    DOWNGRADE = "DOWNGRADE"


class Grounding(StrEnum):
    """The best comes first."""

    FOUND = "found"
    NOT_NEAR = "not-near"
    """The quote is in the file, but far from the line that was named."""
    NOT_FOUND = "not-found"
    NO_FILE = "no-file"
    OUTSIDE = "outside"


class Closed(StrEnum):
    """Why a person set a finding aside."""

    REJECTED = "rejected"
    WONT_FIX = "won't fix"
    ALREADY_FIXED = "already fixed"


@readonly
class Edit:
    verb: Verb | None = None
    severity: Severity | None = None
    text: str | None = None
    closed: Closed | None = None


class Outcome(StrEnum):
    """What a `verify` found."""

    PROVED = "proved"
    IMPROVED = "improved"
    NOT_SHOWN = "not-shown"
    NOT_REPRODUCED = "not-reproduced"
    BROKE = "broke"
    UNDECIDED = "undecided"

    @property
    def can_be_before(self) -> bool:
        """A later fix is never held against runs that broke something, or that lack verdicts."""
        return self in (Outcome.NOT_SHOWN, Outcome.IMPROVED)


@readonly(kw_only=True)
class Verification:
    """What `verify` came to."""

    passed: bool
    summary: str
    report: str
    session: str
    """The session with this id holds the new answers."""
    model: str | None = None
    """With `system_file`, what the person gave in place of the session's own."""
    system_file: str | None = None
    outcome: Outcome | None = None
    """It is None in releases whose `verify` ran each test once."""
    criterion: str | None = None
    """The version of the criterion that failed."""


@readonly
class Advice:
    """What engines may add for the verbs' own sections. Nothing here is ever invented."""

    fix: str = ""
    files: tuple[str, ...] = ()
    lines_to_change: int = 0
    design_concern: str = ""
    spec_gap: str = ""
    user_impact: str = ""
    migration: str = ""
    rollback: str = ""
    trace: str = ""
    """How a run reaches the defect."""
    verification: str = ""
    ruled_out: tuple[tuple[str, str], ...] = ()
    """Alternatives, each with the evidence against it."""


@readonly(kw_only=True)
class DefectReport:
    """One finding, as one engine gave it."""

    file: str
    line: int
    end_line: int
    title: str
    issue_class: str
    severity: Severity
    classification: Classification
    scope: Scope
    evidence: str
    explanation: str
    advice: Advice = field(default_factory=Advice)


@readonly(kw_only=True)
class CodeLocation:
    """Where a report's code was found, read from the file and never taken from an engine."""

    status: Grounding
    file: str
    line: int
    end_line: int
    function: str | None = None
    code: str = ""
    first_line: int | None = None
    """The number of `code`'s first line. Release 1 did not store it."""
    hunk: str = ""
    hunk_range: str | None = None
    cited_rows: tuple[int, ...] = ()
    """Which of the hunk's rows lie between `line` and `end_line`."""
    versions: tuple[str, ...] = ()
    """Digests of the files that the report names: as reviewed, and as the working tree had them."""
