"""Holds what every job needs: the config, the database, and who is grading."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from rubricate.core.sessions import ReviewTarget, Settings
from rubricate.host.config import Config
from rubricate.store.database import Database

if TYPE_CHECKING:
    from rubricate.masking.secrets import Masking
    from rubricate.runs.bill import Bill


@dataclass(slots=True)
class Workspace:
    config: Config
    db: Database
    grader: str
    approve: "Callable[[Bill], Awaitable[int]] | None" = None
    """Asks the person how many conversations to judge. Without it, a bill is only announced."""

    def masking(self) -> "Masking":
        """Start on something that leaves the machine, with a count of its own."""
        from rubricate.masking.secrets import Masking  # late, so that the first frame need not wait

        return Masking(is_on=self.config.mask_secrets)

    def close(self) -> None:
        self.db.close()


def review_target(settings: Settings) -> ReviewTarget | None:
    """Give where a review's code is. One from an export is read only from inside its repository."""
    from rubricate.host import git  # late, so that the first frame need not wait

    target = settings.review
    if target and settings.from_file and target.root != str(git.find_root(Path.cwd())):
        return replace(target, root=None)
    return target
