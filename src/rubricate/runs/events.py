"""What a job tells those who listen to its session."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Changed:
    """A result's record has grown, or work on it has begun or ended."""

    result_id: str | None


@dataclass(frozen=True, slots=True)
class Streamed:
    result_id: str


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    failure: bool = False


@dataclass(frozen=True, slots=True)
class Downloading:
    model: str
    done: int
    total: int | None


@dataclass(frozen=True, slots=True)
class Crashed:
    """A job in the background ended on a fault of ours."""

    error: BaseException


Event = Changed | Streamed | Notice | Downloading | Crashed
