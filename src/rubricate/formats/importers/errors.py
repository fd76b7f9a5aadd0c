"""Refusals that a caller acts on: a folder passes over the file, and the app asks for a column."""

from rubricate.core.errors import UserError


class UnknownFormat(UserError):
    def __init__(self, finding: str, way_in: str = "") -> None:
        super().__init__(f"{finding} {way_in}".strip())
        self.finding = finding
        """What the file is. That is all that is said of one file in a folder."""


class UnknownColumns(UnknownFormat):
    """A table that could be read, were it known which column holds a field."""

    def __init__(self, finding: str, way_in: str, field: str, columns: list[str]) -> None:
        super().__init__(finding, way_in)
        self.field = field
        self.columns = columns
