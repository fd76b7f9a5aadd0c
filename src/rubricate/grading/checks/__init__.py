"""Lets code decide what code can, and abstain where it cannot be sure.

`check_for` gives a criterion's check, which is written (`spec`) or derived (`english`).
Checks of prose read an answer through `passage` and `sentences`, and `scopes` applies them to its
parts. `combined` makes checks of other checks.
"""

from collections.abc import Mapping
from typing import Any

from rubricate.core.suite import Criterion
from rubricate.grading.checks.base import Check, CheckResult, Submission

__all__ = ["VERSION", "Check", "CheckResult", "Submission", "check_for", "parse_check"]

VERSION = "3"
"""It is stored with each outcome. Raise it whenever a check could decide an answer differently."""


def check_for(criterion: Criterion, prompt: str) -> Check | None:
    """Give the criterion's written check, or else any that is derived from its wording."""
    if criterion.scale:
        return None
    if criterion.check is not None:
        return parse_check(criterion.check)
    # The forms of wording import this package, and a command that checks nothing needs none.
    from rubricate.grading.checks.english import derive

    return derive(criterion.text, prompt)


def parse_check(spec: Mapping[str, Any]) -> Check:
    """Build what stands under `check:`, or raise a ValueError that says in a line what is wrong."""
    from rubricate.grading.checks.spec import read_spec  # late, since pydantic is slow to import

    return read_spec(spec).build()
