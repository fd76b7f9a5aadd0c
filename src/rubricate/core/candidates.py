"""The things that a session compares."""

from typing import Self

from rubricate.core.readonly import readonly


@readonly
class Candidate:
    """Who answers: a model or an app, with any system prompt of its own."""

    name: str
    """It is unique in its session. Screens, exports and tables show it as the model."""
    model: str
    """The model or the app, as the user named it."""
    system: str | None = None
    """It takes the place of each test's own."""
    system_file: str | None = None
    """The absolute path that `system` was read from."""
    from_suite: bool = False
    """`system` is the suite's default, so a test with a system prompt of its own keeps that."""
    rival: str | None = None
    """The name of the rival prompt that it is asked, where a suite has several."""

    @classmethod
    def of(cls, model: str) -> Self:
        return cls(model, model)
