"""A session, and the counts that describe it."""

from collections.abc import Iterable
from dataclasses import field
from enum import StrEnum
from typing import NamedTuple

from rubricate.core.bands import TOP_SCORE, Band
from rubricate.core.errors import UserError
from rubricate.core.ids import new_id, now
from rubricate.core.judges import JudgeSetup
from rubricate.core.readonly import readonly

_LONGEST_PROJECT_NAME = 60

UNNAMED_MODEL = "unnamed"
"""Who answered in a conversation that does not say."""


class Kind(StrEnum):
    SUITE = "suite"
    IMPORT = "import"
    REVIEW = "review"
    SCORECARDS = "scorecards"


@readonly(kw_only=True)
class ReviewTarget:
    """Where a reviewed diff came from."""

    root: str | None
    """The repository, or None for a patch file read outside one."""
    revision: str | None = None
    """The commit that holds the new side, ":" for the index, or None for the working tree."""
    base: str | None = None
    """What a recheck holds the working tree against, to find the code that nobody has read."""
    audit_only: bool = False
    skipped: tuple[str, ...] = ()
    """Changed files that no engine is shown, each with the reason in brackets."""


@readonly(kw_only=True)
class Settings:
    """What `resume` needs to finish a session. Models are kept by name, so no key is stored."""

    models: tuple[str, ...] = ()
    judges: tuple[str, ...] = ()
    setups: dict[str, JudgeSetup] = field(default_factory=dict, hash=False)
    """The judges that a person has set up, by name, whether or not they are on the panel."""
    escalate: str | None = None
    """The judge that is asked only about verdicts in doubt."""
    options: dict[str, str] = field(default_factory=dict, hash=False)
    """Each candidate's `reasoning` and `extra`, as they are written after a model's name."""
    identities: dict[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """The real model and settings behind each candidate. There are more if the config changed."""
    scorers: tuple[str, ...] = ()
    """The judges that give scorecards."""
    dropped: tuple[str, ...] = ()
    """Names that are no longer called. What they gave is kept."""
    repeat: int = 1
    max_tokens: int | None = None
    concurrency: int | None = None
    one_at_a_time: bool = False
    hide_models: bool = False
    run_code: bool = False
    """The user asked for the code in answers to be run. No file sets it."""
    budget: int | None = None
    """Characters of a conversation that a scorer is sent."""
    path: str | None = None
    bands: tuple[Band, ...] = ()
    fix_target: str | None = None
    tried_from: str | None = None
    """In a session of typed prompts, the suite file of the session that they were typed in."""
    keeps_imported: bool = False
    """Its judges were named later, and pass over what an imported judge has decided."""
    verifies: str | None = None
    """The id of the failure whose fix this session was run to prove."""
    provisional: bool = False
    """Its `verify` has not ended. It is not listed, and if it is abandoned it is cleared away."""
    review: ReviewTarget | None = None
    sample: bool = False
    """The demo: its replies are replayed, and its labels say nothing about a real judge."""
    upgraded_at: str | None = None
    """When it was read from an older format. Earlier labels elsewhere don't move its figures."""
    from_file: bool = False
    """It came from an export, so the paths and servers that it names are someone else's choice."""
    allowed: tuple[str, ...] = ()
    """In a session from an export, the servers that the user has since named."""

    @property
    def own_path(self) -> str | None:
        """Give the file that the session came from, if Rubricate may read it."""
        return None if self.from_file or self.sample else self.path

    @property
    def live_models(self) -> tuple[str, ...]:
        """List the candidates that can be asked something new. The sample's only replay."""
        return () if self.sample else self.models


@readonly(kw_only=True)
class SessionInfo:
    """What a session is and how it is set up. Its results are in the store."""

    id: str = field(default_factory=new_id)
    kind: Kind
    title: str
    settings: Settings = field(default_factory=Settings)
    created_at: str = field(default_factory=now)
    project: str | None = None
    """The name of the project that owns it."""

    @property
    def has_criteria(self) -> bool:
        """Say whether it has criteria and 0-5 scores, unlike a review or a scored file."""
        return self.kind in (Kind.SUITE, Kind.IMPORT)

    def band(self, score: float) -> str | None:
        """Give the suite's name for a score. One between two bands takes the lower."""
        reached = [band for band in self.settings.bands if band.low <= score]
        return max(reached, key=lambda band: band.low).name if reached else None


class ScoreRange(NamedTuple):
    """A score with every undecided criterion missed, and with every one passed."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


class Tally(NamedTuple):
    """Counts that add up, for one result or for any group of them."""

    tests: int = 0
    turns: int = 0
    tool_calls: int = 0
    answered: int = 0
    failed: int = 0
    cut_off: int = 0
    criteria: int = 0
    reviewed: int = 0
    overridden: int = 0
    unjudged: int = 0
    """Criteria with no verdict, the tied ones among them."""
    tied: int = 0
    passed: int = 0
    missed: int = 0
    judge_failures: int = 0
    scored: int = 0
    score_sum: float = 0.0
    ranged: int = 0
    """Results with a range in place of a score. The next two are the sums of its ends."""
    low_sum: float = 0.0
    high_sum: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    priced: int = 0
    cost_sum: float = 0.0
    timed: int = 0
    speed_sum: float = 0.0
    started: int = 0
    """Answers whose first token was timed, which takes no count of tokens from the server."""
    first_token_sum: float = 0.0
    not_applicable: int = 0
    faulty: int = 0
    """Results with a miss."""
    clean: int = 0
    """Results that are answered to the end and fully judged, with no miss."""
    scaled: int = 0
    """This many of `criteria` have a scale, and so can't be missed."""
    rated: int = 0
    """This many of `scaled` have their rating."""
    unrated: int = 0
    """This many of `scaled` wait for one, and so are not N/A."""

    @staticmethod
    def total(tallies: Iterable["Tally"]) -> "Tally":
        return Tally(*map(sum, zip(*tallies, strict=True)))

    @property
    def pending(self) -> int:
        return self.tests - self.answered - self.failed

    @property
    def score(self) -> float | None:
        # Rounded, because the sum is kept by adding and taking away.
        return round(self.score_sum / self.scored, 9) + 0.0 if self.scored else None

    @property
    def score_range(self) -> ScoreRange | None:
        """Give the least and the most that the average can be, once every verdict is in."""
        if not (count := self.scored + self.ranged):
            return None
        # An answer that nobody has judged may get any score. One with no criteria never gets one.
        unjudged = min(self.answered - count, self.unjudged - self.ranged)
        low, high = self.low_sum, self.high_sum + TOP_SCORE * unjudged
        ends = ((self.score_sum + end) / (count + unjudged) for end in (low, high))
        return ScoreRange(*(round(end, 9) + 0.0 for end in ends))

    @property
    def clean_range(self) -> tuple[float, float] | None:
        """Give the least and most that the share with no miss can be, once every verdict is in."""
        if not (self.criteria > self.scaled and self.clean + self.faulty):
            return None
        return self.clean / self.tests, (self.tests - self.faulty) / self.tests

    @property
    def cost(self) -> float | None:
        return self.cost_sum if self.priced else None

    @property
    def tokens_per_second(self) -> float | None:
        return self.speed_sum / self.timed if self.timed else None

    @property
    def first_token_seconds(self) -> float | None:
        return self.first_token_sum / self.started if self.started else None

    def progress(self) -> list[str]:
        parts = {
            f"{self.answered:,}/{self.tests:,} answered": self.tests,
            f"{self.failed:,} failed": self.failed,
            f"{self.reviewed:,}/{self.criteria:,} reviewed": self.criteria,
            f"{self.unjudged - self.tied:,} not judged": self.unjudged - self.tied,
            f"{self.tied:,} tied": self.tied,
        }
        return [text for text, shown in parts.items() if shown]

    def gaps(self) -> list[str]:
        """List what an average over this tally leaves out or should be read with."""
        counts = {"not scored": self.tests - self.scored, "cut off": self.cut_off}
        return [f"{count:,} {label}" for label, count in counts.items() if count]


@readonly
class Listing:
    """A line of the session list. Cheap to build, since the first frame shows it."""

    id: str
    kind: Kind
    title: str
    created_at: str
    by_model: dict[str, Tally]
    judges: list[str]
    hide_models: bool

    @property
    def tally(self) -> Tally:
        return Tally.total(self.by_model.values())


def project_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not typed.isprintable() or not 0 < len(name) <= _LONGEST_PROJECT_NAME:
        raise UserError(f"A project's name has 1 to {_LONGEST_PROJECT_NAME} printable characters.")
    return name
