"""What every job needs: the config, the database, and who is grading."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rubricate.host.config import Config
from rubricate.store.database import Database

if TYPE_CHECKING:
    from rubricate.masking.secrets import Masking


@dataclass(slots=True)
class Workspace:
    config: Config
    db: Database
    grader: str

    def masking(self) -> "Masking":
        """Start on something that leaves the machine, with a count of its own."""
        from rubricate.masking.secrets import Masking  # late, so that the first frame need not wait

        return Masking(is_on=self.config.mask_secrets)

    def close(self) -> None:
        self.db.close()
