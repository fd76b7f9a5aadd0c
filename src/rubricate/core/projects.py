"""A named project, and what it keeps from one session to the next."""

from dataclasses import field

from rubricate.core.candidates import Candidate
from rubricate.core.claims import Group
from rubricate.core.ids import new_id
from rubricate.core.judges import JudgeSetup
from rubricate.core.readonly import readonly
from rubricate.core.suite import Criterion

WEEK = "week"
"""The column that holds the week in which a conversation took place."""


@readonly(kw_only=True)
class ProjectCriterion:
    """A criterion that a person added to a session, as it was last worded."""

    criterion: Criterion
    category: str | None = None
    versions: tuple[str, ...]
    """Every wording that it has had."""
    void: bool = False
    author: str
    changed_at: str


@readonly
class Learned:
    """What people have found out in a project. It names no model, so it can be shared."""

    criteria: tuple[ProjectCriterion, ...] = ()
    groups: tuple[Group, ...] = ()
    fixed: dict[str, str] = field(default_factory=dict, hash=False)
    """When each failure was last proved fixed, by its criterion's version."""


@readonly(kw_only=True)
class ProjectInfo:
    id: str = field(default_factory=new_id)
    """It tells a copy of this project from another of the same name."""
    name: str
    kept: Learned = field(default_factory=Learned)
    """What it learned from sessions that are not here. The others are read as they stand."""
    judges: tuple[str, ...] = ()
    setups: dict[str, JudgeSetup] = field(default_factory=dict, hash=False)
    escalate: str | None = None
    app: Candidate | None = None
    """The model or app that the user last named, with its system prompt."""


@readonly
class SharedProject:
    """A project as an export has it. It has no judge or app, which a file must not choose."""

    id: str
    name: str
    learned: Learned
