"""Defines what a job tells those who listen to its session."""

from rubricate.core.readonly import readonly


@readonly
class Changed:
    """A result's record has grown, or work on it has begun or ended."""

    result_id: str | None


@readonly
class Streamed:
    result_id: str


@readonly
class Notice:
    text: str
    failure: bool = False


@readonly
class Downloading:
    model: str
    done: int
    total: int | None


@readonly
class Crashed:
    """A job in the background ended on a fault of ours."""

    error: BaseException


Event = Changed | Streamed | Notice | Downloading | Crashed
